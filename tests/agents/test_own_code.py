"""Code runs only once the user names it, and then works in every worker."""

import importlib.util
import sys

import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.wrappers import ActionMasker

from roadworthy.simulation.roads.catalogue import make_env
from tests.models import plain_loop, save, untrained
from tests.projects import FULL_LENGTH, SPEED_LIMIT

SHORT = {"duration": 6, "vehicles_count": 5}
FEW = ("-D", "road=card", "-D", "episodes=4", "-D", "workers=2")


def imported(project, name, source):
    """The module, left unknown to the runs that are forked afterwards."""
    path = project.write(f"{name}.py", source)
    spec = importlib.util.spec_from_file_location(name, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    assert name not in sys.modules
    return module


def assert_like_plain_loop(outcome, predict):
    expected = plain_loop(predict, "highway-fast-v0", SHORT, range(4))
    assert {key: outcome.rows[0][key] for key in expected} == pytest.approx(expected)


def test_a_custom_feature_extractor(project):
    module = imported(
        project,
        "my_layers",
        """
        import torch
        from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

        class Pooled(BaseFeaturesExtractor):
            def __init__(self, space, width):
                super().__init__(space, width)
                self.each = torch.nn.Linear(space.shape[1], width)

            def forward(self, table):
                return self.each(table).max(dim=1).values
    """,
    )
    arguments = {"features_extractor_class": module.Pooled, "features_extractor_kwargs": {"width": 12}}
    model = untrained(config=SHORT, policy_kwargs=arguments)
    save(model, project.folder / "mine.zip", config=SHORT)
    project.run(SPEED_LIMIT, "-D", "agents=mine.zip").assert_refused("feature extractor Pooled", "-D code=")
    outcome = project.run(FULL_LENGTH, "-D", "agents=mine.zip", "-D", "code=my_layers.py", *FEW)
    assert_like_plain_loop(outcome, lambda seen: model.predict(seen, deterministic=True)[0])


def test_a_masked_policy(project):
    module = imported(project, "my_masks", "def action_masks(env):\n    return [False, True, False, False, True]")
    model = untrained(MaskablePPO, ActionMasker(make_env("highway-fast-v0", SHORT), module.action_masks))
    save(model, project.folder / "mine.zip", config=SHORT)
    project.run(SPEED_LIMIT, "-D", "agents=mine.zip").assert_refused("action masks", "-D code=")
    outcome = project.run(FULL_LENGTH, "-D", "agents=mine.zip", "-D", "code=my_masks.py", *FEW)
    masks = np.array(module.action_masks(None))
    assert_like_plain_loop(outcome, lambda seen: model.predict(seen, deterministic=True, action_masks=masks)[0])


def test_a_custom_road_and_driver(project):
    project.write(
        "my_road.py",
        """
        import pathlib
        import gymnasium
        from highway_env.envs import HighwayEnvFast
        from highway_env.vehicle.behavior import IDMVehicle

        pathlib.Path("imported").touch()

        class Timid(IDMVehicle):
            TIME_WANTED = 3

        class Generous(HighwayEnvFast):
            def _reward(self, action):
                return 7.0

        gymnasium.register("generous-v0", Generous)
    """,
    )
    config = SHORT | {"duration": 1, "other_vehicles_type": "my_road.Timid"}
    for env, message in [
        ("highway-fast-v0", "my_road.Timid"),
        ("my_road:generous-v0", "no road"),
        ("generous-v0", "no road"),
    ]:
        save(untrained(), project.folder / "mine.zip", env, config)
        project.run(FULL_LENGTH, "-D", "agents=mine.zip", *FEW).assert_refused(message, "-D code=")
    assert not (project.folder / "imported").exists()
    row = project.run(FULL_LENGTH, "-D", "agents=mine.zip", "-D", "code=my_road.py", *FEW).rows[0]
    assert (row["road"], row["engine"], row["mean_reward"]) == ("generous-v0", "highway-env", 7)


def test_a_callable_with_a_memory_sees_one_episode_at_a_time(project):
    module = imported(
        project,
        "my_agent",
        """
        class Counter:
            steps = 0

            def reset(self):
                self.steps = 0

            def __call__(self, observation):
                self.steps += 1
                return [4, 0, 3, 2][self.steps % 4]

        drive = Counter()
    """,
    )
    project.write("my_agent.yaml", f"env: highway-fast-v0\nconfig: {SHORT}")
    outcome = project.run(FULL_LENGTH, "-D", "agents=my_agent.py:drive", *FEW)
    totals = [module.drive.reset() or plain_loop(module.drive, "highway-fast-v0", SHORT, [seed]) for seed in range(4)]
    assert (outcome.rows[0]["agent"], outcome.rows[0]["engine"]) == ("my_agent:drive", "compiled")
    assert outcome.rows[0]["mean_reward"] == pytest.approx(np.mean([total["mean_reward"] for total in totals]))


@pytest.mark.parametrize(
    ("body", "message"),
    [("float('nan')", "gave nan on seed 0"), ("7", "no action in"), ("1 / 0", "bad.py:2: ZeroDivision")],
)
def test_one_bad_agent_does_not_cost_the_others_their_results(project, body, message):
    project.write("bad.py", f"def drive(observation):\n    return {body}")
    outcome = project.run(SPEED_LIMIT, "-D", "agents=always-brake,bad.py:drive,always-idle", "-D", "workers=2")
    assert (outcome.status, outcome.verdicts) == (1, ["passed", "error", "passed"])
    assert message in outcome.output
    assert "Traceback" not in outcome.output


def test_sampled_actions_are_shown(project):
    save(untrained(), project.folder / "mine.zip")
    greedy = project.run(SPEED_LIMIT, "-D", "agents=mine.zip").rows
    outcome = project.run(SPEED_LIMIT, "-D", "agents=mine.zip", "-D", "actions=sampled")
    assert "with sampled actions" in outcome.output
    assert outcome.summary["actions"] == "sampled"
    assert outcome.rows[0]["mean_reward"] != greedy[0]["mean_reward"]


def test_a_function_and_its_card_are_found_beside_the_feature_however_the_path_is_spelled(project):
    project.write("features/agents/drivers.py", "def drive(observation):\n    return 1")
    project.write("features/agents/drivers.yaml", "env: highway-fast-v0\nconfig: {policy_frequency: 5}")
    scenario = '  Scenario: S\n    Given the agent "{}:drive"\n    Then the delta-v is at most 40 m/s\n'
    feature = "Feature: F\n" + scenario.format("agents/drivers.py") + scenario.format("./features/agents/drivers.py")
    outcome = project.run(feature, "-D", "workers=2")
    assert outcome.verdicts == ["passed", "passed"]
    assert {(row["agent"], row["settings"]["policy_frequency"]) for row in outcome.rows} == {("drivers:drive", 5)}
