"""The compiled engine against highway-env on every road, observation, action and traffic."""

import numba
import numpy as np
import pytest

from roadworthy.agents.baselines import Constant, Random
from roadworthy.core.domain import Domain
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, Actor, Stage
from roadworthy.simulation.compiled import randomness
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.compiled.network import lanes
from roadworthy.simulation.compiled.worlds import Worlds
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.lockstep import run_in_lockstep
from roadworthy.simulation.physics.conflicts import Traveller, conflict_of, time_to_cross
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.road import make_road
from tests.random_networks import ROADS, possible_kinds, random_controls, random_network


@pytest.mark.parametrize("family", ROADS)
def test_every_observation_and_action_agrees_on(family):
    rng, agreements = np.random.default_rng(list(ROADS).index(family)), []
    for kinds in sorted(set(possible_kinds(family))):
        road = random_network(rng, family, kinds)
        assert uncovered(road) is None
        agreements.append(run_in_lockstep(road, int(rng.integers(2**62)), random_controls(rng, road, 120)))
    assert max(agreement.largest_difference for agreement in agreements) < 1e-6
    assert sum(agreement.decisions for agreement in agreements) > 30


@pytest.mark.parametrize("road_id", ["merge-v0", "roundabout-v0", "intersection-v0", "racetrack-v0", "u-turn-v0"])
def test_both_engines_give_one_trace_without_being_kept_in_step(road_id):
    road = make_road(road_id, {"simulation_frequency": 10})
    seeds, policy = np.arange(4), Random(road.action_space)
    ours, theirs = drive(CompiledEngine(road), policy, seeds), drive(ReferenceEngine(road), policy, seeds)
    for name in ("last_tick", "collided", "arrived", "actions", "rewards"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6, err_msg=name)
    np.testing.assert_allclose(ours.speed, theirs.speed, atol=1e-6)


def test_a_long_wait_at_the_intersection_agrees_tick_by_tick():
    road = make_road("intersection-v0", {"duration": 22, "simulation_frequency": 5, "spawn_probability": 1})
    agreement = run_in_lockstep(road, 1, [0] * 22)
    assert (agreement.decisions, agreement.crawled) == (22, True)


def test_an_agent_that_hits_the_end_of_the_ramp_agrees():
    """It steers 4 m to the right, where the ramp ends in an obstacle at 310 m."""
    alone = Stage(Actor(AGENT, ZERO, ZERO), at_junction=True, usual_speed=True)
    road = make_road("merge-v0", {"action": {"type": "ContinuousAction", "longitudinal": False}}, alone)
    steering = np.array([[[0.0275], [-0.0275], *[[0.0]] * 9]], np.float32)
    trace = drive(CompiledEngine(road), Replay(steering), np.arange(1), decisions=11)
    assert trace.last_tick[0] * trace.tick_seconds == pytest.approx((310 - 30 - 3.5) / 30, abs=0.1)
    assert trace.contact[0] == pytest.approx([3.5, 30], abs=0.01)
    assert run_in_lockstep(road, 0, steering[0]).agent_crashed


@pytest.mark.parametrize("road_id", ["merge-v0", "roundabout-v1", "intersection-v0", "exit-v0"])
def test_the_driver_model_agrees_in_a_network(road_id):
    road = make_road(road_id, {"simulation_frequency": 5}).with_driver_model()
    assert run_in_lockstep(road, 2, [0] * 10).decisions > 3


@pytest.mark.parametrize("road_id", ["merge-v0", "roundabout-v0", "intersection-v0", "racetrack-large-v0", "exit-v0"])
def test_the_grid_gives_highway_envs_closest_lane_anywhere(road_id):
    road, rng = make_road(road_id), np.random.default_rng(0)
    network, worlds = env_of(road).unwrapped.road.network, Worlds(road)
    every_lane = network.lanes_list()
    near = [every_lane[place] for place in rng.integers(len(every_lane), size=300)]
    points = np.array([lane.position(rng.uniform(-8, lane.length + 8), rng.normal(0, 4)) for lane in near])
    poses = np.column_stack([points, rng.uniform(-4, 4, len(points))])
    found = closest_lanes(worlds.blank_scenes(1), worlds.records, poses)
    for (*position, heading), place in zip(poses, found, strict=True):
        distances = [lane.distance_with_heading(np.array(position), heading) for lane in every_lane]
        assert distances[place] == pytest.approx(min(distances), abs=1e-9)


@numba.njit
def closest_lanes(scenes, networks, poses):
    scene, found = scenes[0], np.zeros(len(poses), np.int64)
    for row in range(len(poses)):
        scene.x[0], scene.y[0], scene.heading[0] = poses[row, 0], poses[row, 1], poses[row, 2]
        lanes.locate(scene, networks[0], 0, 1)
        found[row] = scene.lane[0]
    return found


def test_gaussian_draws_and_pairs_are_numpys():
    @numba.njit
    def draw(count):
        state = np.zeros(randomness.STATE_WORDS, np.uint64)
        randomness.seed_generator(state, 7)
        return [randomness.normal(state) for _ in range(count)], [randomness.two_of(state, 4) for _ in range(50)]

    rng, (normals, pairs) = np.random.default_rng(7), draw(40_000)
    expected = rng.normal(size=40_000)
    assert np.abs(expected).max() > 3.66  # so that the ziggurat's tail was drawn
    np.testing.assert_allclose(normals, expected, rtol=1e-15)
    assert pairs == [tuple(rng.choice(4, size=2, replace=False)) for _ in range(50)]


@pytest.mark.parametrize(
    ("their_start", "expected"),
    [(30, 1.7), (0, np.inf), (60, np.nan)],
    ids=["both arrive together", "the other comes 3 s later", "the other has passed"],
)
def test_the_time_to_a_collision_at_a_right_angle(their_start, expected):
    """The front discs are 1.5 m ahead and touch at 2.2 m, so at 2.2 / sqrt(2) m from the crossing: after 1.69 s."""
    marks, zeros = np.arange(100.0), np.zeros(100)
    east, north = np.column_stack([marks, marks - 50, zeros]), np.column_stack([marks, zeros, marks - 50])
    conflict = conflict_of(east, north, False)
    seconds = time_to_cross(conflict, Traveller(east, 30.0, 10.0), Traveller(north, float(their_start), 10.0))
    assert seconds == pytest.approx(expected, nan_ok=True)


def test_a_range_that_reshapes_the_lanes_is_left_to_highway_env():
    domain = Domain((("roundabout_radius", Span(15, 25)),))
    assert "a range of roundabout_radius" in uncovered(make_road("roundabout-generic-v0", domain=domain))


@pytest.mark.parametrize(("lanes_count", "radius"), [(5, 20), (2, 400)])
def test_the_largest_roundabouts_fit(lanes_count, radius):
    road = make_road("roundabout-generic-v0", {"roundabout_lanes": lanes_count, "roundabout_radius": radius})
    assert uncovered(road) is None
    assert run_in_lockstep(road, 0, [1, 3]).decisions == 2


def test_more_vehicles_than_there_is_room_for_are_an_error(monkeypatch):
    road = make_road("exit-v0", {"vehicles_count": 60})
    monkeypatch.setattr("roadworthy.simulation.compiled.worlds.slots_needed", lambda road: 1)
    with pytest.raises(RoadworthyError, match="than the compiled engine has room for"):
        drive(CompiledEngine(road), Constant(np.array(1)), np.arange(1))
