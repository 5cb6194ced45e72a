"""The advantages of whole episodes against those of Stable-Baselines3's own rollouts."""

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer

import roadworthy
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from roadworthy.training.rollouts import experience, explore

CONFIG = {"duration": 5, "vehicles_count": 6, "vehicles_density": 1.5}


def buffer_of(model, env, seed, actions):
    """One episode, as `collect_rollouts` treats it: a time-out adds the value of the final observation."""
    buffer = RolloutBuffer(len(actions), env.observation_space, env.action_space, "cpu", model.gae_lambda, model.gamma)
    env.seed(seed)
    observations = env.reset()

    def value(observed):
        return model.policy.predict_values(model.policy.obs_to_tensor(observed)[0]).detach()

    for decision, action in enumerate(actions[:, None]):
        following, rewards, dones, (info,) = env.step(action)
        if timed_out := info.get("TimeLimit.truncated"):
            rewards += model.gamma * value(info["terminal_observation"]).item()
        buffer.add(observations, action, rewards, np.array([decision == 0]), value(observations), torch.zeros(1))
        observations = following
    assert dones.all()
    buffer.compute_returns_and_advantage(value(observations), dones)
    return buffer, timed_out


@pytest.mark.parametrize("seeds", [np.arange(24), np.array([3])], ids=["together", "alone"])
def test_advantages_agree_with_stable_baselines3s_buffer(seeds):
    env = roadworthy.make_vec("highway-fast-v0", 1, config=CONFIG, api="sb3")
    model = PPO("MlpPolicy", env, gamma=0.9, gae_lambda=0.8, seed=0, device="cpu")
    rollout = explore(model, make_engine(make_road("highway-fast-v0", CONFIG)), seeds)
    trace = rollout.trace
    ours = experience(model, rollout, trace.rewards)
    episodes = zip(seeds.tolist(), rollout.actions, trace.decisions, strict=True)
    buffers, timed_out = zip(*(buffer_of(model, env, seed, actions[:n]) for seed, actions, n in episodes), strict=True)
    for name in ("values", "advantages", "returns"):
        theirs = np.concatenate([getattr(buffer, name).ravel() for buffer in buffers])
        np.testing.assert_allclose(getattr(ours, name), theirs, atol=1e-5, err_msg=name)
    assert len(set(timed_out)) == min(len(seeds), 2)
