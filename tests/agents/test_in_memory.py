import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import FlattenObservation, TransformObservation
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from roadworthy.agents.in_memory import agent_from
from roadworthy.agents.loaded import load
from roadworthy.simulation.roads.catalogue import make_env
from roadworthy.training.vector import make_vec
from tests.agents.driving import CONTINUOUS, OBSERVATIONS, SHORT, actions_of, episodes_of, outputs_of, refused
from tests.models import dense, save, untrained


def test_a_model_brings_its_road_statistics_and_stack(tmp_path):
    config = SHORT | {"policy_frequency": 2}
    env = DummyVecEnv([lambda: FlattenObservation(gymnasium.make("highway-fast-v0", config=config))])
    env = VecFrameStack(scaled := VecNormalize(env), 2)
    model = untrained(env=env, n_steps=8, batch_size=8, n_epochs=1).learn(8)
    scaled.save(tmp_path / "statistics.pkl")
    path = save(model, tmp_path / "agent.zip", config=config, frame_stack=2, vec_normalize="statistics.pkl")
    agent = agent_from(model)
    assert (agent.card.env, agent.card.config, agent.card.frame_stack) == ("highway-fast-v0", config, 2)
    assert (agent.source, agent.card_file, agent.is_stored) == (None, None, False)
    assert episodes_of(model, config) == episodes_of(path, config)
    with refused("trained under VecNormalize"):
        agent_from(type(model).load(path))


def test_a_model_on_the_compiled_engine_brings_its_road():
    model = untrained(env=make_vec("highway-fast-v0", 2, config={"lanes_count": 2}, api="sb3"))
    assert agent_from(model).card.config == {"lanes_count": 2}


def test_an_unknown_wrapper_is_refused_until_the_card_ignores_it():
    env = make_env("highway-fast-v0", {})
    model = untrained(env=TransformObservation(env, lambda seen: seen, env.observation_space))
    with refused('"ignore_wrappers: [TransformObservation]"'):
        agent_from(model)
    agent_from(model, card={"env": "highway-fast-v0", "ignore_wrappers": ["TransformObservation"]})


def test_a_custom_extractor_needs_no_code():
    class Extractor(BaseFeaturesExtractor):
        def __init__(self, space, activation):
            super().__init__(space, 8)
            self.layers = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(25, 8), activation())

        def forward(self, observations):
            return self.layers(observations)

    arguments = {"features_extractor_class": Extractor, "features_extractor_kwargs": {"activation": torch.nn.ELU}}
    model = untrained(policy_kwargs=arguments)
    np.testing.assert_array_equal(actions_of(model), model.predict(OBSERVATIONS, deterministic=True)[0])


def test_a_module_runs_in_eval_mode_and_is_left_as_it_was(capfd):
    module = torch.nn.Sequential(torch.nn.Dropout(0.5), torch.nn.BatchNorm1d(25), dense(25, 8, 5))
    before, generator = agent_from(module).digests, torch.get_rng_state()
    actions = actions_of(module)
    assert module.training and agent_from(module).digests == before
    assert torch.equal(generator, torch.get_rng_state()) and capfd.readouterr() == ("", "")
    np.testing.assert_array_equal(actions, outputs_of(module.eval()).argmax(axis=1))


def test_a_module_may_give_continuous_actions():
    module = dense(25, 8, 2)
    np.testing.assert_allclose(actions_of(module, CONTINUOUS), outputs_of(module).clip(-1, 1), atol=1e-6)


class Sampler(torch.nn.Module):
    def forward(self, observations):
        return torch.randint(5, (len(observations),))


@pytest.mark.parametrize(
    ("given", "arguments", "message"),
    [
        (Sampler(), {}, "draws"),
        (dense(25, 5), {"sampled": True}, "no distribution to sample from"),
        (dense(25, 3), {}, "takes one of 5 actions"),
        (dense(35, 5), {}, "fails on highway-fast-v0's observations of shape (5, 5)"),
        (dense(25, 5).state_dict(), {}, "does not show its activation"),
        ({"steps": 3}, {}, "is no agent"),
        (3, {}, "3 is no agent"),
        (lambda batch: 1, {"batched": True}, "must give an action for each"),
        (lambda seen: 1, {"card": {"env": "highway-v0", "frame_stack": 2}}, "A function gets raw observations"),
        ("random,idm", {}, "stands for 2 agents"),
    ],
)
def test_what_cannot_drive_is_refused(given, arguments, message):
    with refused(message):
        actions_of(given, **arguments)


def test_callables_and_loaded_agents_drive_as_the_file(tmp_path):
    model = untrained()
    path = save(model, tmp_path / "agent.zip")
    expected = episodes_of(path)
    assert episodes_of(load(path)) == expected
    assert episodes_of(load(path).predict) == expected
    for batched in (False, True):
        assert episodes_of(lambda seen: model.predict(seen, deterministic=True), batched=batched) == expected
    with refused("Give the model itself"):
        agent_from(model.predict)
    assert agent_from(path).is_stored and not agent_from(path, card={"env": "highway-v0"}).is_stored


def test_a_loaded_agent_stacks_frames_for_each_row(tmp_path):
    env = VecFrameStack(DummyVecEnv([lambda: make_env("highway-fast-v0", SHORT)] * 2), 3)
    model = untrained(env=env)
    agent = load(save(model, tmp_path / "agent.zip", config=SHORT, frame_stack=3))
    assert repr(agent) == "LoadedAgent('agent', road='highway-fast-v0')"
    stacked, starts = env.reset(), np.ones(2, bool)
    for _ in range(12):
        actions, _ = agent.predict(stacked[..., -5:], episode_start=starts)
        np.testing.assert_array_equal(actions, model.predict(stacked, deterministic=True)[0])
        stacked, _, starts, _ = env.step(actions)
    agent.reset()
    assert agent(agent.make_env().reset(seed=0)[0]) in range(5)
    with refused("takes raw observations"):
        agent(stacked)
