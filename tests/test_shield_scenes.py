"""The shield in scenes worked out by hand, under faults, and with fewer actions."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from highway_env.vehicle.objects import Obstacle

import roadworthy
from roadworthy.agents.baselines import Random
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import ACCELERATION_LIMITS, MOST_AHEAD, MOST_BEHIND_SEEN, Surroundings
from roadworthy.core.trace import Command
from roadworthy.language.features.project import read_features
from roadworthy.shield.guard import Guard, assumptions
from roadworthy.shield.policy import ShieldedPolicy
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from tests.test_shield import DECIDES, FAST, NO_COLLISION, feature, rows

LEFT, IDLE, RIGHT, FASTER, SLOWER = Command
FROM_STANDSTILL = {"action": {"type": "DiscreteMetaAction", "target_speeds": list(range(0, 41, 5))}}
WALL = """Given the road settings:
 | setting | value |
 | duration | 10 |
 | lanes_count | {lanes} |
And the agent starts in lane 0 at 25 m/s
And the traffic:
 | vehicle | lane | gap | speed | behaviour |
 | wall | 0 | {gap} m | {speed} m/s | holds speed |
"""


@pytest.fixture(autouse=True)
def _outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wall(steps, gap=120, speed=0, lanes=1, tag=""):
    return feature(WALL.format(gap=gap, speed=speed, lanes=lanes) + steps, tag=tag)


def guard():
    return Guard(make_road(FAST, FROM_STANDSTILL), assumptions())


def decide(shield, request, speed, vehicles, decision=0, x=0.0):
    """The command and the limit, in the left of two lanes. `vehicles` have x, y and speed, from the rear."""
    others = np.full((1, MOST_AHEAD + MOST_BEHIND_SEEN, 4), np.inf)
    others[0, : len(vehicles)] = np.reshape([(*vehicle, 0) for vehicle in vehicles], (-1, 4))
    seen, row = Surroundings(np.array([[x, 0, 0, speed, 0, speed, 2.0]]), others), np.zeros(1, np.int64)
    level, action = divmod(shield.apply(np.array([request]), seen, Turn(row, row, decision))[0], len(Command))
    return Command(action), ACCELERATION_LIMITS[level]


def test_it_passes_at_no_more_than_the_passing_speed():
    assert decide(guard(), IDLE, 30, [(15, 4, 19)]) == (IDLE, np.inf)
    assert decide(guard(), FASTER, 30, [(15, 4, 19)]) == (IDLE, np.inf)
    assert decide(guard(), FASTER, 30, [(15, 4, 0)]) == (FASTER, np.inf)  # one that stands does not pull out


def test_it_changes_lane_before_traffic_only_if_it_gets_there():
    assert decide(guard(), RIGHT, 2, []) == (RIGHT, np.inf)
    assert decide(guard(), RIGHT, 2, [(-90, 4, 10)]) == (IDLE, np.inf)


def test_it_makes_way_for_a_follower_that_would_have_to_brake_too_hard():
    # At 12 m/s faster that takes 6 m to respond and 24 m to brake, besides a length and the margin: 36.5 m.
    assert decide(guard(), IDLE, 20, [(-38, 0, 32)]) == (IDLE, np.inf)
    assert decide(guard(), IDLE, 20, [(-35, 0, 32)]) == (RIGHT, np.inf)


def test_a_vehicle_that_vanishes_is_kept_for_two_seconds_and_within_its_episode():
    shield = guard()
    seen = [[(0, 4, 20)], [], [], []]
    commands = [decide(shield, RIGHT, 20, now, second, 20.0 * second)[0] for second, now in enumerate(seen)]
    assert commands == [IDLE, IDLE, IDLE, RIGHT]
    assert [decide(shield, RIGHT, 20, now)[0] for now in ([(-20, 4, 30)], [])] == [IDLE, RIGHT]


@pytest.mark.parametrize(
    ("fault", "collisions"),
    [
        ("a sensor range of 30 m", 1),  # from 25 m/s, it takes 39 m to stop
        ("the vehicle ahead is missed for 9 s after 0 s", 1),
        ("the vehicle ahead is missed for 2 s after 1.5 s", 0),
        ("an actuator delay of 2 s", 1),
        ("an actuator delay of 2 s\nAnd the shield's reaction delay is 2 s", 0),
        ("the road friction is 0.35", 1),
        ("the road friction is 0.35\nAnd the shield's own braking is 3 m/s²", 0),
    ],
)
def test_it_stops_for_a_wall_only_as_far_as_the_faults_allow(fault, collisions):
    (row,) = rows("always-idle+shield", wall(f"And {fault}\n{NO_COLLISION}"), episodes=1, road=FAST)
    assert row.collisions == collisions


def test_it_brakes_for_a_ghost():
    empty = "Given the agent starts in lane 0 at 25 m/s\nAnd no other traffic\n"
    then = f"{DECIDES}\nThen the shield does not intervene"
    text = feature(empty + then, f"{empty}And a ghost vehicle appears once per 5 s\n{then}", tag="")
    assert [row.interventions > 0 for row in rows("always-idle+shield", text, road=FAST, episodes=5)] == [False, True]


@pytest.mark.parametrize(
    ("faults", "action"),
    [
        ("a perception delay of 1.2 s\nAnd an actuator delay of 0.4 s\nAnd 20% of commands are lost", {}),
        ("vehicles are missed 20% of the time\nAnd a position error of 1 m\nAnd a speed error of 1 m/s", {}),
        ("a ghost vehicle appears once per 4 s\nAnd vehicles hide those behind them", {"lateral": False}),
        ("the road friction is 0.4 to 0.9\nAnd traffic behind the agent as well", {"longitudinal": False}),
    ],
)
def test_both_engines_agree_under_faults_and_with_fewer_actions(faults, action):
    (scenario,) = read_features(feature(f"Given {faults}\n{NO_COLLISION}"), ()).scenarios
    settings = {"duration": 12, "vehicles_density": 1.5, "action": {"type": "DiscreteMetaAction", **action}}
    road = replace(make_road(FAST, settings, None, scenario.domain), guarded=True)
    compiled, reference = (
        drive(
            make_engine(road, name), ShieldedPolicy(Random(road.action_space), Guard(road, assumptions())), np.arange(2)
        )
        for name in ("compiled", "highway-env")
    )
    assert compiled.intervened.any()
    assert np.array_equal(compiled.actions, reference.actions)
    assert compiled.speed[compiled.reached] == pytest.approx(reference.speed[reference.reached])


@pytest.mark.parametrize("off", ["lateral", "longitudinal"])
def test_an_agent_with_fewer_actions_is_stopped_too(off):
    card = {"env": FAST, "config": {"action": {"type": "DiscreteMetaAction", off: False}}}
    (row,) = rows(lambda observation: 2, wall(NO_COLLISION, gap=150), card=card, shield=True, road=FAST, episodes=1)
    assert (row.collisions, row.interventions > 0) == (0, True)


@pytest.mark.parametrize(("tag", "collisions", "violations"), [("", 0, 1), ("@enforced", 1, 0)])
def test_a_ban_holds_even_where_only_a_lane_change_escapes(tag, collisions, violations):
    text = wall(f"{DECIDES}\nThen the agent does not change lane", gap=30, lanes=2, tag=tag)
    (row,) = rows("always-idle+shield", text, episodes=1)
    assert (row.collisions, row.violations) == (collisions, violations)


def test_a_speed_limit_in_one_lane_is_kept_from_the_first_moment_there():
    start = "Given the agent starts in lane 0 at 25 m/s\nAnd no other traffic\n"
    text = feature(f"{start}And the agent is in the rightmost lane\n{DECIDES}\nThen the speed is at most 21 m/s")
    (row,) = rows("random+shield", text, road=FAST)
    assert (row.verdict, row.violations) == ("passed", 0)


@pytest.mark.parametrize(
    ("steps", "violated"),
    [
        (f"{DECIDES}\nThen the agent does not choose to brake", False),
        (f"{DECIDES}\nThen the agent does not brake", True),
        ("When the agent brakes\nThen the deceleration is at most 1 m/s²", True),
    ],
)
def test_the_shields_braking_is_braking_but_not_a_choice(steps, violated):
    (row,) = rows("always-idle+shield", wall(steps), episodes=1, road=FAST)
    assert (row.violations > 0) == violated


def test_the_speed_and_not_its_target_tells_what_an_overridden_vehicle_does(tmp_path):
    # From 25 to 17 and 9 m/s, though FASTER raises the target at first. Then SLOWER aims at 20 m/s, and it speeds up.
    (tmp_path / "jolting.py").write_text("def jolt(seen, action):\n    return (3, -8) if seen.speed > 10 else 4\n")
    start = "Given the road settings:\n|setting|value|\n|duration|3|\nAnd the agent starts in lane 0 at 25 m/s\n"
    thens = (
        f"{start}And no other traffic\n{DECIDES}\nThen the agent does not {verb}" for verb in ("brake", "accelerate")
    )
    found = rows("always-idle", feature(*thens, tag=""), shield=f"{tmp_path}/jolting.py:jolt", road=FAST, episodes=1)
    assert [row.violations for row in found] == [2, 1]


def test_the_wrapper_stops_for_an_obstacle():
    env = roadworthy.ShieldWrapper(gymnasium.make(FAST, config={"lanes_count": 1, "vehicles_count": 0}))
    env.reset(seed=0)
    world = env.unwrapped
    world.road.objects.append(Obstacle(world.road, world.vehicle.position + np.array([120, 0])))
    last = [env.step(IDLE)[-1] for _ in range(12)][-1]
    assert not last["crashed"]
    assert last["speed"] < 2
