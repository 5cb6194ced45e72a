"""Every kind of Stable-Baselines3 model drives as it does in the library's own loop."""

import copy
import os
import pickle

import numpy as np
import pytest
from sb3_contrib import RecurrentPPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

from roadworthy.agents.agent import load_agent
from roadworthy.agents.files.vec_normalize import read_statistics
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Turn
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.catalogue import make_env
from roadworthy.simulation.roads.road import make_road
from tests.agents.test_loading import Touch
from tests.models import save, untrained

SHORT = {"duration": 5, "vehicles_count": 4}
CONTINUOUS = SHORT | {"action": {"type": "ContinuousAction"}}
GREY = {"type": "GrayscaleObservation", "observation_shape": [64, 40], "stack_size": 2, "weights": [0.3, 0.6, 0.1]}
PICTURES = SHORT | {"observation": GREY | {"scaling": 1.5}}
PARKING = {"duration": 1}
OFF_POLICY = {"buffer_size": 10, "policy_kwargs": {"net_arch": [16, 16]}}
SEEDS = np.arange(3)


def assert_drives_like(model, path, vec_env, road):
    """`vec_env` holds one environment, wrapped as in training."""
    policy, road = load_agent(path, "agent").on(road)
    # A convolution rounds otherwise in a batch, and highway-env shows it one picture at a time, as `predict` has.
    trace = drive(make_engine(road, "highway-env" if "Grayscale" in road.changes else "auto"), policy, SEEDS)
    taken = []
    for row, seed in enumerate(SEEDS):
        vec_env.seed(int(seed))
        observation, state = vec_env.reset(), None
        for decision in range(trace.decisions[row]):
            action, state = model.predict(observation, state, np.array([decision == 0]), deterministic=True)
            np.testing.assert_allclose(trace.actions[row, decision], action[0], atol=1e-5 if state else 0, rtol=0)
            observation, _, done, _ = vec_env.step(trace.actions[row : row + 1, decision])
            taken.append(tuple(np.ravel(action)))
        assert done[0]
    return set(taken)


def one_env(env, config):
    return DummyVecEnv([lambda: make_env(env, config)])


@pytest.mark.parametrize(
    ("algorithm", "policy", "env", "config", "arguments"),
    [
        (PPO, "MlpPolicy", "highway-fast-v0", CONTINUOUS, {}),
        (PPO, "MlpPolicy", "highway-fast-v0", CONTINUOUS, {"use_sde": True, "policy_kwargs": {"squash_output": True}}),
        (A2C, "MlpPolicy", "highway-fast-v0", CONTINUOUS, {}),
        (SAC, "MlpPolicy", "highway-fast-v0", CONTINUOUS, OFF_POLICY),
        (SAC, "MlpPolicy", "highway-fast-v0", CONTINUOUS, OFF_POLICY | {"use_sde": True}),
        (TD3, "MlpPolicy", "highway-fast-v0", CONTINUOUS, OFF_POLICY),
        (DDPG, "MlpPolicy", "highway-fast-v0", CONTINUOUS, OFF_POLICY),
        (SAC, "MultiInputPolicy", "parking-v0", PARKING, OFF_POLICY),
        (PPO, "MultiInputPolicy", "parking-v0", PARKING, {}),
        (DQN, "CnnPolicy", "highway-fast-v0", PICTURES, OFF_POLICY),
        (PPO, "MlpPolicy", "highway-fast-v0", PICTURES, {}),
        (
            PPO,
            "CnnPolicy",
            "highway-fast-v0",
            PICTURES | CONTINUOUS,
            {"policy_kwargs": {"share_features_extractor": False, "features_extractor_kwargs": {"features_dim": 8}}},
        ),
        (RecurrentPPO, "MlpLstmPolicy", "highway-fast-v0", SHORT, {"policy_kwargs": {"n_lstm_layers": 2}}),
        (RecurrentPPO, "MlpLstmPolicy", "highway-fast-v0", CONTINUOUS, {}),
    ],
)
def test_actions_are_those_of_predict(tmp_path, algorithm, policy, env, config, arguments):
    model = untrained(algorithm, env, config, policy, **copy.deepcopy(arguments))
    path = save(model, tmp_path / "agent.zip", env, config)
    assert load_agent(path, "agent").model.architecture.algorithm == algorithm.__name__
    assert assert_drives_like(model, path, one_env(env, config), make_road(env, config))


def normalised(env):
    return VecNormalize(env, clip_obs=2.0)


def stacked(env):
    return VecFrameStack(env, 3)


@pytest.mark.parametrize(
    ("wrappers", "env", "config"),
    [
        ([normalised], "highway-fast-v0", SHORT),
        ([stacked], "highway-fast-v0", SHORT),
        ([normalised, stacked], "highway-fast-v0", CONTINUOUS),
        ([stacked, normalised], "highway-fast-v0", CONTINUOUS),
        ([normalised, stacked], "parking-v0", PARKING),
    ],
)
def test_scaling_and_stacking_are_applied_as_in_training(tmp_path, wrappers, env, config):
    vec_env, card = one_env(env, config), {"frame_stack": 3 if stacked in wrappers else 1}
    for wrap in wrappers:
        vec_env = wrap(vec_env)
    model = untrained(
        PPO, vec_env, policy="MultiInputPolicy" if "parking" in env else "MlpPolicy", n_steps=16, batch_size=16
    )
    model.learn(16)
    if statistics := model.get_vec_normalize_env():
        statistics.training = False
        statistics.save(tmp_path / "stats.pkl")
        with pytest.raises(RoadworthyError, match="trained under VecNormalize"):
            load_agent(save(model, tmp_path / "agent.zip", env, config, **card), "agent")
        card["vec_normalize"] = "stats.pkl"
    path = save(model, tmp_path / "agent.zip", env, config, **card)
    assert len(assert_drives_like(model, path, vec_env, make_road(env, config))) > 1


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_statistics_are_read_without_running_their_pickle(tmp_path, protocol):
    statistics = normalised(one_env("highway-fast-v0", SHORT))
    statistics.reset()
    statistics.payload = Touch(tmp_path / "created")
    (tmp_path / "stats.pkl").write_bytes(pickle.dumps(statistics, protocol))
    np.testing.assert_array_equal(read_statistics(tmp_path / "stats.pkl")[None].mean, statistics.obs_rms.mean)
    assert not (tmp_path / "created").exists()


def test_an_agent_that_sees_pictures_is_not_blinded_by_sdls_dummy_driver(monkeypatch):
    monkeypatch.setitem(os.environ, "SDL_VIDEODRIVER", "dummy")
    picture, _ = env_of(make_road("highway-fast-v0", PICTURES)).reset(seed=0)
    assert len(np.unique(picture[-1])) > 2


@pytest.mark.parametrize(("algorithm", "config"), [(PPO, SHORT), (DQN, SHORT), (PPO, CONTINUOUS), (SAC, CONTINUOUS)])
def test_sampled_actions_are_seeded_and_follow_the_models_distribution(tmp_path, algorithm, config):
    model = untrained(algorithm, config=config)
    model.exploration_rate = 0.3
    policy, _ = load_agent(save(model, tmp_path / "a.zip"), "a").on(make_road("highway-fast-v0", config), sampled=True)
    observations, seeds = np.full((4000, 5, 5), 0.3, np.float32), np.arange(4000)
    ours = policy.act(observations, Turn(seeds, seeds, 2))
    np.testing.assert_allclose(policy.act(observations[7:9], Turn(np.arange(2), seeds[7:9], 2)), ours[7:9], atol=1e-5)
    batches = np.split(observations, 2000 if algorithm is DQN else 1)  # DQN explores with a whole batch or not at all
    theirs = np.concatenate([model.predict(batch, deterministic=False)[0] for batch in batches])
    np.testing.assert_allclose([ours.mean(0), ours.std(0)], [theirs.mean(0), theirs.std(0)], atol=0.1)
