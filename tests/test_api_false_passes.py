"""Ways in which another agent than the user's could be tested from Python without a word."""

from pathlib import Path

import gymnasium
import pytest
import torch
import yaml
from highway_env.envs import HighwayEnvFast
from sb3_contrib import QRDQN, MaskablePPO, RecurrentPPO
from stable_baselines3 import DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from roadworthy import SafetyCallback, evaluate
from roadworthy.agents.in_memory import agent_from
from roadworthy.api.keywords import with_keywords
from roadworthy.core.sources import with_imports
from roadworthy.simulation.roads.catalogue import make_env
from tests.agents.driving import refused
from tests.models import dense, save, untrained
from tests.projects import NO_COLLISION

ROAD = "highway-fast-v0"
OWN = {"observation": {"type": "Kinematics", "absolute": True}, "policy_frequency": 5}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(agent, **settings):
    return evaluate(agent, NO_COLLISION, **{"road": ROAD, "episodes": 2} | settings)


def trained_with(config, **arguments):
    return untrained(env=gymnasium.make(ROAD, config=config), **arguments)


@pytest.mark.parametrize("card", [{"env": ROAD}, {"ignore_wrappers": ["Foo"]}, {"config": {"policy_frequency": 5}}])
def test_a_card_is_laid_over_what_the_environment_shows(card):
    assert agent_from(trained_with(OWN), card=card).card.config == OWN


@pytest.mark.parametrize(
    "card",
    [
        {"env": "highway-v0"},
        {"frame_stack": 2},
        {"config": {"policy_frequency": 1}},
        {"config": {"observation": {"type": "Kinematics"}}},
    ],
)
def test_a_card_that_contradicts_the_environment_is_refused(card):
    with refused("but the card says"):
        agent_from(trained_with(OWN), card=card)


def test_other_statistics_than_the_environments_are_refused():
    env = VecNormalize(DummyVecEnv([lambda: gymnasium.make(ROAD)]))
    env.save("old.pkl")
    agent_from(model := untrained(env=env), card={"vec_normalize": "old.pkl"})
    env.reset()
    with refused("other statistics"):
        agent_from(model, card={"vec_normalize": "old.pkl"})


def test_a_card_chooses_among_environments_that_differ():
    model = untrained(env=DummyVecEnv([lambda: gymnasium.make(ROAD), lambda: gymnasium.make(ROAD, config=OWN)]))
    with refused("environments differ"):
        agent_from(model, card={"env": ROAD})
    assert agent_from(model, card={"config": {"policy_frequency": 5}}).card.config == OWN


def test_the_callback_keeps_the_environments_settings_beside_a_given_card():
    env = VecFrameStack(DummyVecEnv([lambda: gymnasium.make(ROAD, config=OWN)]), 2)
    callback = SafetyCallback(NO_COLLISION, keep="kept.zip", card={"env": ROAD}, road=ROAD, episodes=2)
    untrained(env=env, n_steps=8, batch_size=8, n_epochs=1).learn(8, callback)
    assert yaml.safe_load(Path("kept.yaml").read_text()) == {"format": 1, "env": ROAD, "config": OWN, "frame_stack": 2}


def test_a_card_in_the_place_of_the_files_own_is_noted(tmp_path):
    path = save(untrained(), tmp_path / "mine.zip", config=OWN)
    assert "drops or changes its observation, policy_frequency." in str(checked(path, card={"env": ROAD}).notes)
    assert "drops" not in str(checked(path, card={"env": ROAD, "config": OWN}).notes)


@pytest.mark.parametrize(
    ("card", "fix"),
    [
        ({"env_kwargs": {"config": {"lanes_count": 2}}}, 'directly under "config:"'),
        ({"env_config": OWN}, 'directly under "config:"'),
        ({"kwargs": OWN}, 'directly under "config:"'),
        ({"setup": [{"road": OWN}]}, 'directly under "config:"'),
        ({"env_wrapper": ["mine.Wrapper"]}, "ignore_wrappers"),
        ({"wrappers": ["mine.Wrapper"]}, "ignore_wrappers"),
        ({"config": {"target_speeds": [10, 40]}}, 'under "action"'),
        ({"config": {"features": ["x"]}}, 'under "observation"'),
        ({"config": {"config": OWN}}, "up one level"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(card, fix):
    with refused(fix):
        checked(lambda seen: 1, card={"env": ROAD} | card)


def test_records_and_what_training_ignored_are_not_refused():
    checked(lambda seen: 1, card={"env": ROAD, "training": OWN, "author": {"name": "A"}})
    assert agent_from(trained_with({"target_speeds": [10, 40]})).card.config == {}


@pytest.mark.parametrize("config", [{}, {"action": {"type": "ContinuousAction"}}])
@pytest.mark.parametrize("edit", ["activation", "hook"])
def test_a_model_edited_in_memory_is_refused(config, edit):
    model = trained_with(config)
    model.policy.set_training_mode(True)
    agent_from(model)
    assert model.policy.training
    if edit == "hook":
        model.policy.action_net.register_forward_hook(lambda layer, inputs, outputs: -outputs)
    else:
        model.policy.mlp_extractor.policy_net[1] = torch.nn.ReLU()
    with refused("Give a function instead"):
        agent_from(model)


PEDAL = {"action": {"type": "ContinuousAction"}}
PICTURE = {"type": "GrayscaleObservation", "observation_shape": (40, 40), "stack_size": 2, "weights": [0.3, 0.6, 0.1]}


@pytest.mark.parametrize(
    ("algorithm", "policy", "config", "arguments"),
    [
        (DQN, "MlpPolicy", {}, {"buffer_size": 1}),
        (QRDQN, "MlpPolicy", {}, {"buffer_size": 1}),
        (MaskablePPO, "MlpPolicy", {}, {}),
        (RecurrentPPO, "MlpLstmPolicy", {}, {}),
        (RecurrentPPO, "MlpLstmPolicy", PEDAL, {}),
        (SAC, "MlpPolicy", PEDAL, {"buffer_size": 1, "use_sde": True}),
        (TD3, "MlpPolicy", PEDAL, {"buffer_size": 1}),
        (PPO, "CnnPolicy", {"observation": PICTURE}, {}),
    ],
)
def test_a_model_that_was_not_edited_equals_its_copy(algorithm, policy, config, arguments):
    agent_from(algorithm(policy, make_env(ROAD, config), seed=0, **arguments))


def test_a_model_of_several_inputs_equals_its_copy():
    agent_from(SAC("MultiInputPolicy", make_env("parking-v0", {}), seed=0, buffer_size=1))


class Mirrored(HighwayEnvFast):
    def step(self, action):
        return super().step(4 - int(action))


def test_an_agent_made_for_a_road_with_its_own_step_is_tested_only_there(monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec("mirrored-v0", Mirrored)
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    model = untrained(env=gymnasium.make(spec.id))
    with refused('road="card"'):
        checked(model)
    assert set(checked(model, road="card", episodes=1).episodes.road) == {spec.id}
    with refused("Register it"):
        checked(untrained(env=Mirrored()), card={"env": ROAD})
    assert agent_from(untrained(env=HighwayEnvFast(OWN)), card={"env": ROAD}).card.config == OWN


def test_settings_are_written_as_keywords():
    result = evaluate(
        "always-idle",
        "Feature: F\n Scenario: S\n  Then the agent does not collide in at least 99% of episodes",
        road=ROAD,
        episodes=2,
    )
    assert 'episodes="auto"' in str(result.notes) and "-D" not in str(result)
    written = with_keywords("Use -D max_episodes=20, or -D agents=FILE.py:FUNCTION.")
    assert written == 'Use max_episodes=20, or agent="FILE.py:FUNCTION".'


def test_a_state_dict_drives_as_its_file():
    weights, card = dense(25, 8, 5).state_dict(), {"env": ROAD, "network": {"activation": "Tanh"}}
    torch.save(weights, "weights.pt")
    assert checked(weights, card=card).episodes.reward.equals(checked("weights.pt", card=card).episodes.reward)


def test_statistics_named_after_another_model_are_not_noted(tmp_path):
    plain, scaled = (save(untrained(), tmp_path / name) for name in ("ppo.zip", "ppo_2.zip"))
    VecNormalize(DummyVecEnv([lambda: gymnasium.make(ROAD)])).save("ppo_2.vecnormalize.pkl")
    assert ["lies beside" in str(checked(path).notes) for path in (plain, scaled)] == [False, True]


def test_a_second_checkout_of_roadworthy_is_not_the_users_code(tmp_path, monkeypatch):
    (package := tmp_path / "roadworthy" / "roadworthy").mkdir(parents=True)
    (package / "__init__.py").touch()
    (helper := package.with_name("helper.py")).touch()
    (mine := tmp_path / "mine.py").write_text("import roadworthy, helper")
    monkeypatch.syspath_prepend(package.parent)
    assert with_imports([mine]) == {mine, helper}
