"""Whole episodes as PPO's experience. A window's outcome is known only later, so episodes are not cut up."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3 import PPO

from roadworthy.core.arrays import Flags, Floats, Ints, Singles
from roadworthy.core.policy import Actions, Observations, Turn
from roadworthy.core.surroundings import Surroundings
from roadworthy.core.trace import Trace
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engine import AfterTick, Engine, Poses, Transition
from roadworthy.simulation.roads.road import Road
from roadworthy.training.unsafe_actions import unsafe_actions


class Rollout(NamedTuple):
    trace: Trace
    observations: Singles  # [episode, decision, ...]
    actions: NDArray[Any]  # as drawn, before any clipping
    unsafe: Flags  # [episode, decision, action], by the look-ahead; all false where there is none
    final_observations: Singles  # [episode, ...]: after the last decision
    timed_out: Flags  # [episode]: only the time or the road ran out, and driving would have gone on


class _Explorer:
    """Samples the model's actions, and keeps what it saw and drew."""

    one_at_a_time = False

    def __init__(self, model: PPO, road: Road, episodes: int) -> None:
        self._policy, self._road, shape = model.policy, road, (episodes, road.max_decisions)
        self.observations = np.zeros((*shape, *(model.observation_space.shape or ())), np.float32)
        self._shape = self.observations.shape[2:]
        frames = math.prod(self._shape) // math.prod(road.observation_space.shape or ())
        self._earlier: deque[tuple[Ints, Floats]] = deque(maxlen=frames - 1)  # the rows, and their other vehicles
        self.actions = np.zeros((*shape, *(model.action_space.shape or ())), model.action_space.dtype)
        self.unsafe = np.zeros((*shape, max(len(road.commands), 1)), np.bool_)

    def act(self, observations: Observations, turn: Turn) -> Actions:
        place = turn.rows, turn.decision
        seen = stacked(
            self.observations[turn.rows, turn.decision - 1] if turn.decision else None, observations, self._shape
        )
        with torch.inference_mode():
            if isinstance(self._policy.action_space, spaces.Box):
                drawn = self._policy.get_distribution(torch.from_numpy(seen)).sample().numpy()
            else:  # torch's own distributions take longer than the network
                latent = self._policy.mlp_extractor.forward_actor(
                    self._policy.pi_features_extractor(torch.from_numpy(seen))
                )
                logits = self._policy.action_net(latent)
                drawn = (logits - torch.empty_like(logits).exponential_().log()).argmax(1).numpy()
        self.observations[place], self.actions[place] = seen, drawn
        if turn.surroundings:
            self.unsafe[place] = unsafe_actions(turn.surroundings, self._road, self._seen_before(turn))
            self._earlier.appendleft((turn.rows, turn.surroundings.others))
        return np.clip(drawn, -1, 1) if isinstance(self._policy.action_space, spaces.Box) else drawn

    def _seen_before(self, turn: Turn) -> list[Floats] | None:
        """The other vehicles in each earlier frame that the agent sees, the latest first. None if it stacks none."""
        if turn.decision == 0:
            self._earlier.clear()
        earlier = [others[np.searchsorted(rows, turn.rows)] for rows, others in self._earlier]
        return earlier if self._earlier.maxlen else None


def stacked(earlier: Singles | None, latest: Any, shape: tuple[int, ...]) -> Singles:
    """As VecFrameStack does it, along the last axis. `shape` is that of one whole stack."""
    stack, columns = np.zeros((len(latest), *shape), np.float32), latest.shape[-1]
    if earlier is not None:
        stack[..., :-columns] = earlier[..., columns:]
    stack[..., -columns:] = latest
    return stack


class _Endings:
    """An engine that keeps how each episode's last step turned out."""

    def __init__(self, engine: Engine, episodes: int, shape: tuple[int, ...]) -> None:
        self._engine, self.road, self.one_at_a_time = engine, engine.road, engine.one_at_a_time
        self.observations = np.zeros((episodes, *shape), np.float32)
        self.terminated = np.zeros(episodes, np.bool_)

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Any:
        return self._engine.reset(trace, rows, after_tick)

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        step = self._engine.step(rows, actions, after_tick)
        self.observations[rows], self.terminated[rows] = step.observations, step.terminated
        return step

    def poses(self, row: int) -> Poses:
        return self._engine.poses(row)

    def surroundings(self, rows: Ints) -> Surroundings:
        return self._engine.surroundings(rows)


def explore(model: PPO, engine: Engine, seeds: Ints) -> Rollout:
    shape = model.observation_space.shape or ()
    explorer, endings = (
        _Explorer(model, engine.road, len(seeds)),
        _Endings(engine, len(seeds), engine.road.observation_space.shape or ()),
    )
    trace = drive(endings, explorer, seeds)
    kept = (one[:, : trace.rewards.shape[1]] for one in (explorer.observations, explorer.actions, explorer.unsafe))
    final = stacked(explorer.observations[np.arange(len(seeds)), trace.decisions - 1], endings.observations, shape)
    return Rollout._make((trace, *kept, final, ~endings.terminated & ~trace.collided))


class Experience(NamedTuple):
    """One entry for each decision, under the names that Stable-Baselines3's buffer has for them."""

    observations: Singles
    actions: NDArray[Any]
    values: Floats
    log_probs: Floats
    advantages: Floats
    returns: Floats
    unsafe: Flags


def experience(model: PPO, rollout: Rollout, rewards: Floats) -> Experience:
    """With generalised advantage estimates for `rewards` [episode, decision]."""
    trace, taken = rollout.trace, rollout.trace.taken
    observations, actions = rollout.observations[taken], rollout.actions[taken]
    with torch.no_grad():
        flat_values, log_probs, _ = model.policy.evaluate_actions(
            torch.from_numpy(observations), torch.from_numpy(actions)
        )
        final_values = model.policy.predict_values(torch.from_numpy(rollout.final_observations)).numpy().ravel()
    values = np.zeros((len(taken), taken.shape[1] + 1))
    values[:, :-1][taken] = flat_values.numpy().ravel()
    values[np.arange(len(taken)), trace.decisions] = np.where(rollout.timed_out, final_values, 0)
    td_errors = (rewards + model.gamma * values[:, 1:] - values[:, :-1]) * taken
    for decision in reversed(range(taken.shape[1] - 1)):
        td_errors[:, decision] += model.gamma * model.gae_lambda * td_errors[:, decision + 1]
    advantages, values = td_errors[taken], values[:, :-1][taken]
    return Experience(
        observations, actions, values, log_probs.numpy(), advantages, advantages + values, rollout.unsafe[taken]
    )
