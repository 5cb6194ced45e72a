"""`make_vec` against the two libraries' own vector environments over highway-env."""

from functools import partial

import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from stable_baselines3.common.vec_env import DummyVecEnv

import roadworthy
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import map_parts
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.road import make_road
from roadworthy.training.seeds import vector_seeds
from roadworthy.training.vec_env import _Seeded
from tests.projects import PAPER

CONFIG = {"duration": 4, "vehicles_count": 6, "vehicles_density": 2}
ACTIONS = np.random.default_rng(0).integers(5, size=(14, 3))
MOTION = ("crashed", "_crashed", "speed", "_speed")


def references(first_seed):
    """Three highway-env environments whose episodes take their seeds in turn."""
    seeds = vector_seeds(range(first_seed, first_seed + 3))
    return [lambda: _Seeded(make_road("highway-fast-v0", CONFIG), seeds)] * 3


def assert_same_infos(ours, theirs, keys):
    for key in keys:
        if isinstance(theirs[key], dict):
            assert ours[key].keys() == theirs[key].keys()
            assert_same_infos(ours[key], theirs[key], theirs[key])
        else:
            np.testing.assert_allclose(ours[key], theirs[key], atol=1e-6, err_msg=key)


def test_gymnasiums_conventions():
    ours, theirs = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG), SyncVectorEnv(references(7))
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    ours = RecordEpisodeStatistics(ours)
    got, expected = ours.reset(seed=7), theirs.reset()
    np.testing.assert_allclose(got[0], expected[0], atol=1e-6)
    assert_same_infos(got[1], expected[1], MOTION)
    endings = np.zeros(2)
    for actions in ACTIONS:
        got, expected = ours.step(actions), theirs.step(actions)
        for mine, other in zip(got[:4], expected[:4], strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
        assert_same_infos(got[4], expected[4], MOTION)
        endings += got[2].sum(), got[3].sum()
    assert endings.all()


def test_stable_baselines3s_conventions():
    ours, theirs = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG, api="sb3"), DummyVecEnv(references(7))
    ours.seed(7)
    np.testing.assert_allclose(ours.reset(), theirs.reset(), atol=1e-6)
    cut_off = set()
    for actions in ACTIONS:
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        for mine, other in zip(got, expected, strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
        for mine, other in zip([*infos, *ours.reset_infos], [*their_infos, *theirs.reset_infos], strict=True):
            assert_same_infos(mine, other, ("crashed", "speed"))
        for row in np.flatnonzero(got[2]):
            np.testing.assert_allclose(
                infos[row]["terminal_observation"], their_infos[row]["terminal_observation"], atol=1e-6
            )
            assert infos[row]["TimeLimit.truncated"] == their_infos[row]["TimeLimit.truncated"]
            cut_off.add(infos[row]["TimeLimit.truncated"])
    assert cut_off == {True, False}


def wrapped_references(first_seed, features):
    return [lambda make=make: roadworthy.CostWrapper(make(), features) for make in references(first_seed)]


@pytest.fixture(params=["shipped", "the mean reward is at least 3", "the stopping distance is below 50 m"])
def features(request, tmp_path):
    if request.param == "shipped":
        return PAPER
    (tmp_path / "steps").mkdir()
    (tmp_path / "steps" / "own.py").write_text(
        "import roadworthy\n"
        "stopping = roadworthy.quantity('the stopping distance', 'm')(lambda s: s['the speed'] ** 2 / 12)\n"
    )
    (tmp_path / "one.feature").write_text(f"Feature: F\n  Scenario: S\n    Then {request.param}\n")
    return tmp_path / "one.feature"


def test_gymnasiums_infos_have_the_wrappers_costs(features):
    ours = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG, features=features)
    theirs, costs = SyncVectorEnv(wrapped_references(7, features)), []
    ours.reset(seed=7), theirs.reset()
    for actions in ACTIONS:
        (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        for mine, other in zip(got, expected, strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
        if "cost" in their_info:
            assert_same_infos(info, their_info, (*MOTION, "cost", "_cost", "costs", "_costs"))
        costs += [values for title, values in info["costs"].items() if not title.startswith("_")]
        assert not costs[-1][~info["_cost"]].any()
    assert np.any(costs)


def test_stable_baselines3s_infos_have_the_wrappers_costs(features):
    ours = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG, features=features, api="sb3")
    theirs = DummyVecEnv(wrapped_references(7, features))
    ours.seed(7), ours.reset(), theirs.reset()
    for actions in ACTIONS:
        for mine, other in zip(ours.step(actions)[3], theirs.step(actions)[3], strict=True):
            assert_same_infos(mine, other, ("crashed", "speed", "cost", "costs"))


def test_a_contact_that_highway_env_does_not_flag_truncates_as_in_the_wrapper():
    config = {"vehicles_density": 2, "simulation_frequency": 2, "vehicles_count": 8}
    config["action"] = {"type": "DiscreteMetaAction", "target_speeds": [-20, -10]}  # it misses contact in reverse
    env = roadworthy.make_vec("highway-fast-v0", 256, config=config, features=PAPER)
    actions = np.random.default_rng(0).integers(5, size=256)
    env.reset(seed=0)
    _, _, terminated, truncated, info = env.step(actions)
    seed = int(np.flatnonzero(truncated & ~terminated)[0])
    wrapper = roadworthy.CostWrapper(env_of(make_road("highway-fast-v0", config)), PAPER)
    wrapper.reset(seed=seed)
    *_, its_terminated, its_truncated, its_info = wrapper.step(actions[seed])
    assert (its_terminated, its_truncated) == (False, True)
    assert its_info["cost"] == info["cost"][seed] > 0


def test_costs_that_cannot_be_given_are_refused():
    with pytest.raises(RoadworthyError, match=r"the limit is 2 GiB\. Lower num_envs to"):
        roadworthy.make_vec("highway-v0", 65_536, config={"duration": 400}, features=PAPER)
    with pytest.raises(RoadworthyError, match="would never close"):
        roadworthy.make_vec("highway-fast-v0", 3, config={"duration": 2}, features=PAPER)
    with pytest.raises(RoadworthyError, match="without features"):
        roadworthy.make_vec(quantities=[roadworthy.quantity("the answer")(lambda _: 42)])


def test_misuse_is_refused():
    env = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG)
    with pytest.raises(RoadworthyError, match="reset"):
        env.step([0, 0, 0])
    env.reset()
    with pytest.raises(RoadworthyError, match="from 0 to 4"):
        env.step([0, 5, -1])
    with pytest.raises(RoadworthyError, match="does not cover the road parking-v0"):
        roadworthy.make_vec("parking-v0")


PICTURE = {"type": "GrayscaleObservation", "observation_shape": (32, 16), "stack_size": 2, "weights": [0.3, 0.6, 0.1]}
BOTH = {"type": "DictObservation", "observation_configs": {"table": {"type": "Kinematics"}, "picture": PICTURE}}


@pytest.mark.parametrize(
    ("road_id", "config"), [("intersection-v1", {"initial_vehicle_count": 3}), ("roundabout-v0", {"observation": BOTH})]
)
def test_a_network_with_other_actions_or_observations_and_costs(road_id, config):
    config, seeds = config | {"duration": 2}, vector_seeds([7])
    features = "Feature: F\nScenario: Slow\nThen the speed is below 9 m/s"
    ours = roadworthy.make_vec(road_id, 1, config=config, features=features, api="sb3")
    theirs = DummyVecEnv([lambda: roadworthy.CostWrapper(_Seeded(make_road(road_id, config), seeds), features)])
    assert_close = partial(np.testing.assert_allclose, atol=1e-5)
    ours.seed(7)
    map_parts(assert_close, ours.reset(), theirs.reset())
    actions, cost = np.array([[0.5, 0.01]], np.float32) if road_id == "intersection-v1" else np.array([3]), 0
    for _ in range(3):
        (*got, (info,)), (*expected, (their_info,)) = ours.step(actions), theirs.step(actions)
        map_parts(assert_close, tuple(got), tuple(expected))
        assert info["cost"] == their_info["cost"]
        cost += info["cost"]
    assert cost > 0
