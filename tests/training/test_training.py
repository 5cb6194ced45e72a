import numpy as np
import pytest
import yaml
from stable_baselines3 import PPO

from roadworthy.evaluation.options import MAX_EPISODES, MAX_SEED
from roadworthy.training.recipes import Hyperparameters, read_recipes
from roadworthy.training.seeds import training_seeds
from tests.projects import ROOT, SPEED_LIMIT, STUDY

RECIPES = """
    env: highway-fast-v0
    common: {steps: 256, n_envs: 4, n_steps: 32, batch_size: 64, net_arch: [8]}
    agents:
      one: {}
      two: {learning_rate: 0.01}
"""


def test_trained_agents_are_reproducible_load_in_plain_ppo_and_run(project):
    project.write("tiny.yaml", RECIPES)
    assert project.roadworthy("train", "tiny.yaml").status == 0
    assert project.roadworthy("train", "tiny.yaml", "--only", "two", "--out", "again").status == 0
    one, two, again = (PPO.load(project.folder / name) for name in ("tiny/one", "tiny/two", "again/two"))
    np.testing.assert_array_equal(two.policy.parameters_to_vector(), again.policy.parameters_to_vector())
    assert (one.num_timesteps, two.learning_rate) == (256, 0.01)
    assert project.run(SPEED_LIMIT, "-D", "agents=tiny").verdicts == ["passed", "passed"]


def test_training_overwrites_nothing_unasked_and_names_a_bad_key(project):
    project.write("tiny.yaml", RECIPES)
    mine = project.write("tiny/two.zip", "mine")
    project.roadworthy("train", "tiny.yaml").assert_refused("tiny/two.zip", "--overwrite")
    assert mine.read_text() == "mine"
    project.write("tiny.yaml", RECIPES.replace("learning_rate", "learningrate"))
    project.roadworthy("train", "tiny.yaml").assert_refused("tiny.yaml", 'Did you mean "learning_rate"?')


def test_no_evaluation_can_use_a_training_seed():
    assert next(training_seeds(0)) > MAX_SEED + MAX_EPISODES


@pytest.mark.parametrize("recipe", read_recipes(ROOT / "models" / "study.yaml"), ids=lambda recipe: recipe.name)
def test_each_study_agent_is_small_plain_and_as_its_recipe_says(recipe):
    path, settings = STUDY / f"{recipe.name}.zip", recipe.hyperparameters
    model, card = PPO.load(path), yaml.safe_load(path.with_suffix(".yaml").read_text())
    assert path.stat().st_size < 1_000_000
    assert (card["env"], card["config"]) == ("highway-v0", {})
    assert Hyperparameters(**card["training"]["hyperparameters"], seed=card["training"]["seed"]) == settings
    assert (model.gamma, model.learning_rate) == (settings.gamma, settings.learning_rate)
    assert model.num_timesteps >= settings.steps
