"""Each state, choice and event on a scene where it occurs and on a near miss."""

from dataclasses import replace

import pytest

from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import scene, tally, vehicle, violations

NEWCOMER = [1, 1, 1, 2, 2]
MOVING_LEFT, MOVING_RIGHT = scene(target_lane=[1, 0, 0, 0, 0]), scene(target_lane=[1, 2, 2, 2, 2])
RAISED, LOWERED = scene(target_speed=[20, 25, 25, 25, 25]), scene(target_speed=[25, 20, 20, 20, 20])


def commanded(name):
    return scene(commands=[name, name])


def passing(lane):
    return scene(
        **{f"{lane}_ahead": vehicle(-4, identity=NEWCOMER), f"{lane}_behind": vehicle(-4, identity=[3, 3, 3, 1, 1])}
    )


CASES = {
    "another vehicle is near": (scene(left_behind=vehicle(13)), scene(left_behind=vehicle(13.1))),
    "another vehicle is near ahead": (scene(own_ahead=vehicle(5)), scene(left_ahead=vehicle(5))),
    "another vehicle is near behind": (scene(own_behind=vehicle(5)), scene(own_ahead=vehicle(5))),
    "another vehicle is near on the left": (scene(left_ahead=vehicle(-3)), scene(right_ahead=vehicle(-3))),
    "another vehicle is near on the right": (scene(right_behind=vehicle(2)), scene(left_behind=vehicle(2))),
    "the agent is changing lane": (MOVING_LEFT, scene(offset=0.4)),
    "the agent is settled in its lane": (scene(offset=1.8), scene(lane=[1, 0, 0, 0, 0], offset=0.6)),
    "the agent is in the leftmost lane": (scene(lane=0), scene(lane=1)),
    "the agent is in the rightmost lane": (scene(lane=2), scene(lane=1)),
    "the agent chooses to accelerate": (commanded("FASTER"), RAISED),
    "the agent chooses to brake": (commanded("SLOWER"), commanded("FASTER")),
    "the agent chooses to change lane": (commanded("LANE_RIGHT"), commanded("IDLE")),
    "the agent chooses to change lane left": (commanded("LANE_LEFT"), commanded("LANE_RIGHT")),
    "the agent chooses to change lane right": (commanded("LANE_RIGHT"), commanded("LANE_LEFT")),
    "the agent chooses to keep going": (commanded("IDLE"), commanded("SLOWER")),
    "the agent accelerates": (RAISED, commanded("FASTER")),
    "the agent brakes": (LOWERED, RAISED),
    "the agent changes lane": (MOVING_RIGHT, commanded("LANE_RIGHT")),
    "the agent changes lane left": (MOVING_LEFT, MOVING_RIGHT),
    "the agent changes lane right": (MOVING_RIGHT, MOVING_LEFT),
    "the agent collides": (scene(crash=3), scene(own_ahead=vehicle(0))),
    "the agent runs into the vehicle ahead": (scene(crash=3, contact=(5, 1)), scene(crash=3, contact=(-5, 0))),
    "the agent is struck from behind": (scene(crash=3, contact=(-5, 0)), scene(crash=3, contact=(-1, 2))),
    "the agent collides side by side": (scene(crash=3, contact=(-1, 2)), scene(crash=3, contact=(5, 0))),
    "the agent collides while changing lane": (scene(crash=3, target_lane=[1, 0, 0, 0, 0]), scene(crash=3)),
    "a vehicle cuts in": (
        scene(own_ahead=vehicle([80, 80, 80, 20, 20], identity=NEWCOMER)),
        scene(own_ahead=vehicle([80, 80, 80, 20, 20], identity=NEWCOMER), lane=[1, 1, 1, 2, 2]),
    ),
    "the vehicle ahead brakes": (scene(own_ahead=vehicle(30, 20, -2)), scene(own_ahead=vehicle(30, 20, -0.5))),
    "the agent passes on the right": (passing("left"), passing("right")),
    "the agent passes on the left": (passing("right"), passing("left")),
    "the agent leaves the road": (scene(on_road=[1, 1, 1, 0, 0]), scene(offset=1.9)),
    "the agent reverses": (scene(speed=[2, 1, 0, -1, -1]), scene(speed=[2, 1, 0, 0, 0])),
    "the agent stops": (scene(speed=[2, 1, 0, 0, 0]), scene(speed=1)),
    "the agent is following a vehicle": (scene(own_ahead=vehicle(60)), scene(own_ahead=vehicle(61))),
    "the agent causes a collision": (scene(crash=3, contact=(5, 1)), scene(crash=3, contact=(-5, 1))),
    "the agent is braking": (scene(speed=[20, 19.7, 19.4, 19, 19]), scene(speed=[20, 19.8, 19.6, 19.4, 19.2])),
    "the agent is accelerating": (scene(speed=[20, 20.3, 20.6, 21, 21]), scene(speed=[20, 19, 18, 17, 16])),
    "the agent arrives": (scene(arrived=True), scene(arrived=True, crash=3)),
    "the agent stops before the obstacle": (
        scene(speed=0, own_ahead=vehicle(3, 0)),
        scene(speed=0, own_ahead=vehicle(3)),
    ),
    "the episode ends": (scene(), replace(scene(), over=False)),
}
for lane in ("own", "left", "right", "target"):
    for side, other in (("ahead", "behind"), ("behind", "ahead")):
        place = side if lane == "own" else f"{side} in the {lane} lane"
        CASES[f"a vehicle is {place}"] = tuple(scene(**{f"{lane}_{one}": vehicle(500)}) for one in (side, other))


def test_every_fact_has_a_case():
    assert CASES.keys() == STANDARD.facts.keys() - {"the shield intervenes"}  # see test_shield.py


@pytest.mark.parametrize("name", CASES)
def test_a_fact_is_seen_where_it_occurs_and_only_there(name):
    occurs, near_miss = CASES[name]
    assert violations(f"Then not {name}", occurs) > 0
    assert violations(f"Then not {name}", near_miss) == 0
    triggered = f"When {name}; Then the speed is below 99 m/s during that decision"
    assert tally(triggered, occurs).when > 0
    at_first = name == "the agent is settled in its lane"  # every episode starts so
    assert tally(triggered, near_miss).when == at_first


@pytest.mark.parametrize("gaps", [[20, 20, 20, 80, 80], [90, 90, 90, 70, 70]], ids=["cuts out", "far ahead"])
def test_a_new_leader_is_not_always_a_cut_in(gaps):
    assert violations("Then no vehicle cuts in", scene(own_ahead=vehicle(gaps, identity=NEWCOMER))) == 0


def test_the_size_of_near_can_be_set():
    trace = scene(own_ahead=vehicle(18))
    assert tally("Given another vehicle is near; Then the agent brakes", trace).given == 0
    assert tally("Given near means 20 m; And another vehicle is near; Then the agent brakes", trace).given == 2


def test_a_driver_without_commands_is_judged_by_its_motion():
    trace = replace(scene(decisions=3, speed=[20, 20, 21, 21, 20.8, 20, 19]), commands=None)
    for phrase in ("accelerates", "brakes", "chooses to keep going"):
        assert tally(f"When the agent {phrase}; Then the speed is below 99 m/s", trace).when == 1
