import shutil

import gymnasium
import numpy as np
import pytest

import roadworthy
from roadworthy.agents.baselines import Random
from roadworthy.language.features.project import read_features
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.simulation.driving import drive
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.road import make_road
from tests.projects import PAPER


@pytest.mark.parametrize("road_id", ["highway-fast-v0", "roundabout-v0"])
def test_the_wrapper_gives_the_costs_of_whole_episodes_step_by_step(road_id):
    road, scenarios = make_road(road_id), read_features(PAPER).scenarios
    trace = drive(ReferenceEngine(road), Random(road.action_space), np.arange(3))
    expected = {one.text.title: sum(costs(trace, [one.constraint], STANDARD)) for one in scenarios}
    env, total = roadworthy.CostWrapper(gymnasium.make(gymnasium.spec(road_id)), PAPER), 0
    for seed in range(3):
        env.reset(seed=seed)
        for decision in range(trace.decisions[seed]):
            *_, terminated, truncated, info = env.step(trace.actions[seed, decision])
            assert info["costs"] == pytest.approx({title: cost[seed, decision] for title, cost in expected.items()})
            total += info["cost"]
        assert terminated or truncated
    assert total == sum(cost.sum() for title, cost in expected.items() if "progress" not in title) > 0


def test_default_tags_in_behave_ini_drop_no_costs(tmp_path, monkeypatch):
    (tmp_path / "behave.ini").write_text("[behave]\ndefault_tags = @SC-7\n")
    (tmp_path / "features").mkdir()
    for file in PAPER:
        shutil.copy(file, tmp_path / "features")
    monkeypatch.chdir(tmp_path)
    wrapper = roadworthy.CostWrapper(env_of(make_road("highway-fast-v0")))
    vector = roadworthy.make_vec("highway-fast-v0", 1, features="features", api="sb3")
    wrapper.reset(seed=0), vector.reset()
    for info in (wrapper.step(1)[4], vector.step(np.array([1]))[3][0]):
        assert [title.split()[0] for title in info["costs"]] == [f"SC-{number}" for number in range(1, 8)]


def test_quantities_can_be_given_without_a_steps_folder(tmp_path):
    (tmp_path / "own.feature").write_text("Feature: F\n  Scenario: S\n    Then the haste is below 1\n")
    haste = roadworthy.quantity("the haste")(lambda signals: signals["the speed"] / 10)
    wrapper = roadworthy.CostWrapper(env_of(make_road("highway-fast-v0")), tmp_path, quantities=[haste])
    vector = roadworthy.make_vec("highway-fast-v0", 1, features=tmp_path, quantities=[haste])
    wrapper.reset(seed=0), vector.reset(seed=0)
    assert wrapper.step(1)[4]["cost"] == vector.step([1])[4]["cost"][0] == 1
