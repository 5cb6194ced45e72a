"""The compiled engine against the installed highway-env."""

import gymnasium
import numpy as np
import pytest

from roadworthy.agents.baselines import Constant, Random
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.driving import drive
from roadworthy.simulation.lockstep import run_in_lockstep
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.road import make_road
from tests.random_roads import KINDS, random_actions, random_road
from tests.scenes import scenario

INTERVAL_VEHICLE = "highway_env.vehicle.uncertainty.prediction.IntervalVehicle"
MUST_OCCUR = {
    "ordinary": ["agent_crashed"],
    "dense": ["agent_crashed", "traffic_crashed"],
    "standstill": ["crawled"],
    "road end": ["passed_road_end"],
    "staged": ["agent_crashed", "crawled"],
    "domain": ["agent_crashed"],
    "faults": ["agent_crashed"],
    "staged with faults": ["agent_crashed"],
}


@pytest.mark.parametrize("kind", KINDS)
def test_random_settings_seeds_and_actions_give_the_same_episodes(kind):
    rng = np.random.default_rng(KINDS.index(kind))
    agreements = []
    for _ in range(40 if kind == "staged" else 14):
        road = random_road(rng, kind)
        agreements.append(run_in_lockstep(road, int(rng.integers(2**62)), random_actions(rng, road, kind)))
    assert max(agreement.largest_difference for agreement in agreements) < 1e-6
    for happening in MUST_OCCUR[kind]:
        assert any(getattr(agreement, happening) for agreement in agreements), happening


def test_the_default_highway_agrees():
    assert run_in_lockstep(make_road("highway-v0"), 3, [4, 0, 1, 2, 4, 3, 1, 4]).decisions > 3


def test_a_slow_cut_in_agrees_at_5_hz():
    stage = scenario("Given a vehicle 90 to 100 m ahead in the left lane at 2 m/s cuts in after 0.2 s").stage
    road = make_road("highway-fast-v0", stage=stage)
    assert run_in_lockstep(road, 25, [2] + [1] * 29).decisions == 30


def test_heavy_traffic_beyond_the_small_record_agrees():
    road = make_road("highway-fast-v0", {"vehicles_count": 130, "vehicles_density": 2, "ego_spacing": 4})
    assert run_in_lockstep(road, 1, [4, 2, 0]).decisions == 3


def test_the_driver_model_agrees():
    road = make_road("highway-fast-v0", {"vehicles_count": 10}).with_driver_model()
    assert [run_in_lockstep(road, seed, [0] * 30).decisions for seed in range(3)] == [30] * 3


@pytest.mark.parametrize("seed", [0, 42, 2**32, 2**62 + 5])
def test_reset_gives_the_vehicles_of_a_plain_gymnasium_reset(seed):
    road = make_road("highway-v0")
    env, engine = gymnasium.make("highway-v0"), CompiledEngine(road)
    expected, _ = env.reset(seed=seed)
    observed = engine.reset(road.blank_trace(np.array([seed])), np.array([0]))[0]
    vehicles = env.unwrapped.road.vehicles
    np.testing.assert_array_equal(observed, expected)
    np.testing.assert_allclose(engine.poses(0).x, [v.position[0] for v in vehicles], rtol=1e-15)
    np.testing.assert_allclose(engine._batch.scenes["exponent"][0, 1:51], [v.DELTA for v in vehicles[1:]], rtol=1e-15)


def test_both_engines_give_one_trace_for_a_batch():
    road = make_road("highway-fast-v0", {"policy_frequency": 2, "duration": 8, "vehicles_count": 8})
    seeds, policy = np.arange(10, 16), Random(road.action_space)
    ours, theirs = drive(CompiledEngine(road), policy, seeds), drive(ReferenceEngine(road), policy, seeds)
    assert 0 < ours.collided.sum() < len(seeds)
    for name in ("values", "last_tick", "collided", "contact", "closed", "actions", "commands", "rewards"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-6, err_msg=name)


def test_an_episode_does_not_depend_on_its_batch():
    road = make_road("highway-v0")
    engine, policy = CompiledEngine(road), Random(road.action_space)
    together, alone = drive(engine, policy, np.arange(9)), drive(engine, policy, np.array([5]))
    np.testing.assert_array_equal(together.values[:, 5, : alone.values.shape[-1]], alone.values[:, 0])


def test_time_is_counted_in_ticks_when_the_frequencies_do_not_divide():
    road = make_road("highway-fast-v0", {"policy_frequency": 2, "duration": 10, "vehicles_count": 0})
    trace = drive(CompiledEngine(road), Constant(np.array(1)), np.arange(1))
    assert (trace.decisions[0], trace.last_tick[0] * trace.tick_seconds) == (20, 8.0)


@pytest.mark.parametrize(
    ("road_id", "settings", "lacking"),
    [
        ("highway-v0", {"lanes_count": 2}, None),
        ("merge-v0", {"action": {"type": "DiscreteAction"}, "observation": {"type": "OccupancyGrid"}}, None),
        ("parking-v0", {}, "the road parking-v0"),
        ("lane-keeping-v0", {}, "the road lane-keeping-v0"),
        ("racetrack-oval-v0", {"length": 0}, "an oval of a random size"),
        ("roundabout-generic-v0", {"roundabout_lanes": 6}, "a network of more than 63 lanes"),
        ("exit-v0", {"vehicles_count": 250, "lanes_count": 2}, "more than 246 vehicles in a network"),
        ("highway-v0", {"other_vehicles_type": INTERVAL_VEHICLE}, f"traffic of the type {INTERVAL_VEHICLE}"),
    ],
)
def test_the_engine_says_what_it_does_not_cover(road_id, settings, lacking):
    assert uncovered(make_road(road_id, settings)) == lacking
