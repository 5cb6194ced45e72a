"""`make_vec` against the two libraries' own vector environments over highway-env."""

import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from stable_baselines3.common.vec_env import DummyVecEnv

import roadworthy
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.road import make_road
from roadworthy.training.vec_env import _Seeded

CONFIG = {"duration": 4, "vehicles_count": 6, "vehicles_density": 2}
ACTIONS = np.random.default_rng(0).integers(5, size=(14, 3))


def references(first_seed):
    """Three highway-env environments whose episodes take their seeds in turn."""
    seeds = iter(range(first_seed, first_seed + 100))
    return [lambda: _Seeded(make_road("highway-fast-v0", CONFIG), seeds)] * 3


def test_gymnasiums_conventions():
    ours, theirs = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG), SyncVectorEnv(references(7))
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    ours = RecordEpisodeStatistics(ours)
    np.testing.assert_allclose(ours.reset(seed=7)[0], theirs.reset()[0], atol=1e-6)
    endings = np.zeros(2)
    for actions in ACTIONS:
        got, expected = ours.step(actions), theirs.step(actions)
        for mine, other in zip(got[:4], expected[:4], strict=True):
            np.testing.assert_allclose(mine, other, atol=1e-6)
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
        for row in np.flatnonzero(got[2]):
            np.testing.assert_allclose(
                infos[row]["terminal_observation"], their_infos[row]["terminal_observation"], atol=1e-6
            )
            assert infos[row]["TimeLimit.truncated"] == their_infos[row]["TimeLimit.truncated"]
            cut_off.add(infos[row]["TimeLimit.truncated"])
    assert cut_off == {True, False}


def test_misuse_is_refused():
    env = roadworthy.make_vec("highway-fast-v0", 3, config=CONFIG)
    with pytest.raises(RoadworthyError, match="reset"):
        env.step([0, 0, 0])
    env.reset()
    with pytest.raises(RoadworthyError, match="from 0 to 4"):
        env.step([0, 5, -1])
    with pytest.raises(RoadworthyError, match="does not cover the road merge-v0"):
        roadworthy.make_vec("merge-v0")
