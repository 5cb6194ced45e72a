"""Whole episodes as PPO's experience. A window's outcome is known only later, so episodes are not cut up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer

from roadworthy.core.arrays import Floats, Ints, Singles
from roadworthy.core.policy import Actions, Observations, Turn
from roadworthy.core.trace import Trace
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engine import Engine


@dataclass(frozen=True)
class Rollout:
    trace: Trace
    observations: Singles  # [episode, decision, ...]
    actions: NDArray[Any]  # as drawn, before any clipping


class _Explorer:
    """Samples the model's actions, and keeps what it saw and drew."""

    one_at_a_time = False

    def __init__(self, model: PPO) -> None:
        self._model = model
        self.steps: list[tuple[Ints, int, Singles, Actions]] = []

    def act(self, observations: Observations, turn: Turn) -> Actions:
        seen = np.array(observations, np.float32)
        with torch.no_grad():
            drawn = self._model.policy.get_distribution(torch.from_numpy(seen)).sample().numpy()
        self.steps.append((turn.rows, turn.decision, seen, drawn))
        return np.clip(drawn, -1, 1) if isinstance(self._model.action_space, spaces.Box) else drawn


def explore(model: PPO, engine: Engine, seeds: Ints) -> Rollout:
    explorer = _Explorer(model)
    trace = drive(engine, explorer, seeds)
    observations = np.zeros((*trace.rewards.shape, *(model.observation_space.shape or ())), np.float32)
    actions = np.zeros_like(trace.actions)
    for rows, decision, seen, drawn in explorer.steps:
        observations[rows, decision], actions[rows, decision] = seen, drawn
    return Rollout(trace, observations, actions)


class Experience(NamedTuple):
    """One entry for each decision, under the names that Stable-Baselines3's buffer has for them."""

    observations: Singles
    actions: NDArray[Any]
    values: Floats
    log_probs: Floats
    advantages: Floats
    returns: Floats


def experience(model: PPO, rollout: Rollout, rewards: Floats) -> Experience:
    """With generalised advantage estimates for `rewards` [episode, decision]."""
    trace, taken = rollout.trace, rollout.trace.taken
    observations, actions = rollout.observations[taken], rollout.actions[taken]
    with torch.no_grad():
        flat_values, log_probs, _ = model.policy.evaluate_actions(
            torch.from_numpy(observations), torch.from_numpy(actions)
        )
    values = np.zeros((len(taken), taken.shape[1] + 1))
    values[:, :-1][taken] = flat_values.numpy().ravel()
    # Where only the time ran out, driving would have gone on much as it was.
    ran_out = np.flatnonzero((trace.decisions == trace.limits.decisions) & ~trace.collided)
    values[ran_out, -1] = values[ran_out, -2]
    td_errors = (rewards + model.gamma * values[:, 1:] - values[:, :-1]) * taken
    for decision in reversed(range(taken.shape[1] - 1)):
        td_errors[:, decision] += model.gamma * model.gae_lambda * td_errors[:, decision + 1]
    advantages, values = td_errors[taken], values[:, :-1][taken]
    return Experience(observations, actions, values, log_probs.numpy(), advantages, advantages + values)


def learn_from(model: PPO, experiences: Sequence[Experience]) -> None:
    """One update by Stable-Baselines3's own PPO."""
    joined = Experience(*map(np.concatenate, zip(*experiences, strict=True)))
    size = len(joined.values)
    usable = size - size % model.batch_size or size  # a last small batch would be a noisy step
    kept = torch.randperm(size)[:usable].numpy()
    buffer = RolloutBuffer(usable, model.observation_space, model.action_space, "cpu")
    for name, column in joined._asdict().items():
        getattr(buffer, name)[:] = column[kept].reshape(getattr(buffer, name).shape)
    buffer.full = True
    model.rollout_buffer, model.num_timesteps = buffer, model.num_timesteps + size
    model.train()
