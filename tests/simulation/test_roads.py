"""Every road of highway-env, and the geometry of those that bend, join and cross."""

from dataclasses import replace

import numpy as np
import pytest
from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.controller import ControlledVehicle

from roadworthy.agents.baselines import Constant, Random
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Own
from roadworthy.simulation.driving import drive
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.catalogue import make_env, road_ids
from roadworthy.simulation.roads.crossing import Crossings
from roadworthy.simulation.roads.geometry import LaneMap
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from tests.scenes import tally


def assert_like_gymnasium(road_id, settings):
    road = replace(make_road(road_id, check_settings(road_id, settings)), max_decisions=2)
    trace = drive(ReferenceEngine(road), Random(road.action_space), np.array([1]))
    env = make_env(road_id, settings)
    env.reset(seed=1)
    rewards = [env.step(action)[1] for action in trace.actions[0]]
    np.testing.assert_allclose(trace.rewards[0], rewards)
    assert trace.collided[0] == env.unwrapped.vehicle.crashed
    assert trace.collided[0] or trace.speed[0, -1] == env.unwrapped.vehicle.speed


@pytest.mark.parametrize("road_id", [name for name in road_ids() if "multi-agent" not in name])
def test_every_single_agent_road_runs_as_in_gymnasium(road_id):
    if road_id == "random-road-v0":
        pytest.importorskip("noise", reason="needs highway-env's extra random-road, which has no wheels")
    assert_like_gymnasium(road_id, {})


@pytest.mark.parametrize(
    "settings",
    [
        *({"observation": {"type": kind}} for kind in ("TimeToCollision", "OccupancyGrid", "LidarObservation")),
        {
            "observation": {
                "type": "TupleObservation",
                "observation_configs": [{"type": "Kinematics"}, {"type": "LidarObservation"}],
            }
        },
        *({"action": {"type": kind}} for kind in ("ContinuousAction", "DiscreteAction")),
        {"action": {"type": "ContinuousAction", "dynamical": True}},
        {"other_vehicles_type": "highway_env.vehicle.behavior.AggressiveVehicle"},
    ],
)
def test_other_observations_actions_and_drivers_run(settings):
    assert_like_gymnasium("highway-fast-v0", settings)


@pytest.mark.parametrize("road_id", [name for name in road_ids() if "multi-agent" in name])
def test_several_controlled_vehicles_are_refused(road_id):
    with pytest.raises(RoadworthyError, match="one agent driving one vehicle"):
        make_road(road_id)


def placed(road_id, *places):
    """Vehicles at (lane, metres along it, speed), and the map of their road."""
    road = make_env(road_id, {}).unwrapped.road
    return [IDMVehicle.make_on_lane(road, *place) for place in places], LaneMap(road.network)


def seen(road_id, *places):
    vehicles, lanes = placed(road_id, *places)
    return [(s.lane_shift, round(s.distance, 6)) for s in lanes.sightings(vehicles[0], vehicles)]


def test_the_vehicle_ahead_is_kept_across_segments():
    # The first segment of merge-v0 is 230 m long, and the second 80 m.
    others = [(("b", "c", 1), 10, 20), (("b", "c", 2), 30, 20), (("c", "d", 0), 5, 20)]
    assert seen("merge-v0", (("a", "b", 1), 220, 20), *others) == [(0, 20), (1, 40), (-1, 95)]
    assert seen("merge-v0", (("c", "d", 1), 5, 20), (("b", "c", 1), 70, 20), (("b", "c", 2), 70, 20)) == [
        (0, -15),
        (1, -15),
    ]


def test_a_gap_follows_the_bend():
    vehicles, lanes = placed("u-turn-v0", (("b", "c", 1), 5, 10), (("b", "c", 1), 55, 10))
    assert next(lanes.sightings(vehicles[0], vehicles)).distance == pytest.approx(50)
    assert np.linalg.norm(vehicles[0].position - vehicles[1].position) < 45


def test_oncoming_traffic_is_ahead_in_the_lane_that_it_uses():
    assert seen("two-way-v0", (("a", "b", 0), 100, 20), (("b", "a", 0), 600, 20)) == [(0, 100)]
    assert seen("two-way-v0", (("a", "b", 1), 100, 20), (("b", "a", 0), 600, 20)) == [(-1, 100)]


@pytest.mark.parametrize(
    ("road_id", "action"), [("merge-v0", 1), ("exit-v0", 4), ("u-turn-v0", 4), ("intersection-v0", 1)]
)
def test_a_new_segment_is_no_lane_change(road_id, action):
    road = make_road(road_id, {"simulation_frequency": 5})
    trace = drive(ReferenceEngine(road), Constant(np.array(action)), np.arange(1))
    assert not trace[Own.TARGET_MOVE].any()


def crossing(*places_and_destinations):
    vehicles, lanes = placed("intersection-v0", *(place for place, _ in places_and_destinations))
    for vehicle, (_, destination) in zip(vehicles, places_and_destinations, strict=True):
        ControlledVehicle.plan_route_to(vehicle, destination)
    return Crossings(lanes).nearest(vehicles[0], vehicles)


def test_crossing_traffic_has_a_distance_and_a_time_to_collision():
    # Entries are 100 m long and end 11 m from the centre; the paths from the south and the west cross at (2, 2).
    northbound = (("o0", "ir0", 0), 79, 10), "o2"  # 30 m from that point
    distance, time = crossing(northbound, ((("o1", "ir1", 0), 83, 10), "o3"))  # 30 m as well
    assert distance == pytest.approx(np.hypot(30, 30) - 5)
    assert time == pytest.approx((30 - 3.2) / 10, abs=0.1)
    assert crossing(northbound, ((("o1", "ir1", 0), 43, 10), "o3")) == (pytest.approx(np.hypot(30, 70) - 5), np.inf)


@pytest.mark.parametrize(
    "other", [((("o2", "ir2", 0), 80, 10), "o0"), ((("o0", "ir0", 0), 90, 5), "o2"), ((("il3", "o3", 0), 20, 10), "o3")]
)
def test_oncoming_leading_and_departed_vehicles_do_not_cross(other):
    assert crossing(((("o0", "ir0", 0), 79, 10), "o2"), other) == (np.inf, np.inf)


@pytest.mark.parametrize(
    ("action", "happens", "does_not"),
    [
        ([0.5, 0], "accelerates", "brakes"),
        ([-1, 0], "reverses", "changes lane right"),
        ([0, 0.02], "changes lane right", "brakes"),
        ([0, 0.02], "leaves the road", "changes lane left"),
    ],
)
def test_a_continuous_agent_is_judged_by_its_motion(action, happens, does_not):
    settings = {"action": {"type": "ContinuousAction"}, "vehicles_count": 0, "duration": 6, "initial_lane_id": 0}
    trace = drive(ReferenceEngine(make_road("highway-fast-v0", settings)), Constant(np.array(action)), np.arange(1))
    assert tally(f"When the agent {happens}; Then the agent does not collide", trace).when > 0
    assert tally(f"When the agent {does_not}; Then the agent does not collide", trace).when == 0
