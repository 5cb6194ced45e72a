"""Training never meets the test's episodes, and `make_vec` keeps to what its two libraries document."""

import gymnasium
import numpy as np
import pytest

import roadworthy
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Command
from roadworthy.evaluation.options import MAX_EPISODES, MAX_SEED

ROAD, BRIEF = "highway-fast-v0", {"duration": 2}


def seeds_met(seed):
    """Those of the first reset, and the later ones."""
    envs = roadworthy.make_vec(ROAD, 4, config=BRIEF, api="sb3")
    envs.seed(seed)
    envs.reset()
    first, met = envs.stream.seeds.tolist(), set()
    for _ in range(20):
        envs.step(np.ones(4, np.int64))
        met |= set(envs.stream.seeds.tolist())
    return first, met - set(first)


def test_past_the_first_reset_no_evaluation_and_no_other_seed_has_the_episodes():
    (first, later), (_, again), (_, other) = map(seeds_met, (0, 0, 1))
    assert (first, later) == ([0, 1, 2, 3], again)
    assert len(later) >= 40
    assert min(later) > MAX_SEED + MAX_EPISODES
    assert not later & other


def test_two_unseeded_vectors_differ():
    one, two = (roadworthy.make_vec(ROAD, 2).reset()[0] for _ in range(2))
    assert not np.array_equal(one, two)


def test_a_reset_can_leave_seeds_open_and_spare_environments():
    envs = roadworthy.make_vec(ROAD, 2)
    started, _ = envs.reset(seed=[1, None])
    np.testing.assert_array_equal(started[0], envs.reset(seed=1)[0][0])
    stepped = envs.step(np.ones(2, np.int64))[0]
    observations, infos = envs.reset(seed=[1, 9], options={"reset_mask": np.array([True, False])})
    np.testing.assert_array_equal(observations, [started[0], stepped[1]])
    assert infos["_speed"].tolist() == [True, False]


def test_options_are_refused_by_name():
    with pytest.raises(RoadworthyError, match="set_options"):
        roadworthy.make_vec(ROAD, 2, api="sb3").set_options({"config": BRIEF})


def test_the_exit_reports_its_success():
    config = {"vehicles_count": 0, "lanes_count": 2}
    ours, theirs = roadworthy.make_vec("exit-v0", 1, config=config), gymnasium.make("exit-v0", config=config)
    ours.reset(seed=0), theirs.reset(seed=0)
    pairs, over = [], False
    while not over:
        *_, terminated, truncated, info = theirs.step(Command.LANE_RIGHT.value)
        pairs.append((bool(ours.step(np.array([Command.LANE_RIGHT.value]))[4]["is_success"][0]), info["is_success"]))
        over = terminated or truncated
    assert set(pairs) == {(False, False), (True, True)}
