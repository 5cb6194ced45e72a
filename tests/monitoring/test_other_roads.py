"""What arriving, blame and open windows mean away from the highways, on both engines."""

import numpy as np
import pytest

import roadworthy
from roadworthy.core.errors import RoadworthyError

ENGINES = ("compiled", "highway-env")
STEERED = {"action": {"type": "ContinuousAction"}, "simulation_frequency": 5}


@pytest.fixture(autouse=True)
def _outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def row(agent, road, steps, **settings):
    text = f'Feature: F\nScenario: S\nGiven the road "{road}"\n{steps}\n'
    (found,) = roadworthy.evaluate(agent, text, **{"episodes": 2, "evidence": False} | settings).rows
    assert found.verdict != "error", found.message
    return found


def holding(*action):
    return lambda observation: np.array(action, np.float32)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("steering", "destination", "arrives"), [(0, "o2", True), (0, "o1", False), (0.012, "o2", False)]
)
def test_an_agent_arrives_only_on_the_way_out_that_is_named(engine, steering, destination, arrives):
    """Straight on is o2. The slight steering ends more than 10 m beside it, where highway-env still says arrived."""
    table = f"And the road settings:\n| setting | value |\n| destination | {destination} |"
    steps = f"And no other traffic\n{table}\nThen the agent arrives"
    card = {"env": "intersection-v0", "config": STEERED}
    found = row(holding(0, steering), "intersection-v0", steps, card=card, engine=engine)
    assert found.violating_episodes == (0 if arrives else found.episodes)


def test_pulling_out_into_traffic_on_the_ring_causes_the_collision():
    """The other is 4 m/s faster and never brakes, so it strikes the agent from behind."""
    vehicle = "And a vehicle from the left 0 to 10 m before the junction at 12 m/s"
    found = row("always-idle", "roundabout-v0", f"{vehicle}\nThen the agent does not cause a collision", episodes=20)
    assert found.violating_episodes == found.collisions == 20


def test_a_merge_has_no_crossing_traffic():
    text = 'Feature: F\nScenario: S\nGiven the road "merge-v0"\nThen the distance to crossing traffic is at least 2 m\n'
    (found,) = roadworthy.evaluate("always-idle", text, episodes=2, evidence=False).rows
    assert (found.verdict, 'use "the time to collision"' in found.message) == ("error", True)


@pytest.mark.parametrize(
    ("steps", "violated"),
    [
        ("Then the agent never leaves the road for more than 1 s", True),
        ("When the lateral offset rises above 0.5 m\nThen the lateral offset is above 30 m within 20 s", True),
        ("When the lateral offset rises above 0.5 m\nThen the agent does not collide for 20 s", False),
    ],
)
def test_running_off_a_racetrack_violates_what_it_cuts_short(steps, violated):
    alone = "And the road settings:\n| setting | value |\n| other_vehicles | 0 |\n"
    found = row(holding(0.05), "racetrack-v0", alone + steps, episodes=4)
    assert found.violating_episodes == (found.episodes if violated else 0)


@pytest.mark.parametrize(
    ("road", "config", "advice"),
    [
        ("intersection-v0", {"vehicles_count": 30}, "set by initial_vehicle_count and spawn_probability"),
        ("merge-v0", {"duration": 30}, "no duration"),
        ("roundabout-v0", STEERED, "an action of two numbers"),
    ],
)
def test_what_a_road_lacks_is_said(road, config, advice):
    with pytest.raises(RoadworthyError, match=advice):
        roadworthy.make_vec(road, 1, config=config)
