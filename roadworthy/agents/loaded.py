"""An agent for your own loop: an observation in, an action out."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from roadworthy.agents.agent import Agent
from roadworthy.agents.code import Code
from roadworthy.agents.in_memory import agent_from
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.isolation import single_threaded_torch
from roadworthy.core.policy import Masked, Policy, Turn, map_parts
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings

Observation = ArrayLike | Mapping[str, ArrayLike]


@dataclass
class _Episode:
    policy: Policy
    seed: int
    sampled: bool
    decision: int = 0


class LoadedAgent:
    """It takes raw observations, and scales and stacks them itself. Call `reset()` when an episode starts."""

    def __init__(self, agent: Agent, code: Code = Code()) -> None:
        self.agent, self.code = agent, code
        card = agent.card
        with located(agent.card_where):
            road = make_road(card.env, check_settings(card.env, card.config, [])) if card else make_road("highway-v0")
        _, self._road = agent.on(road, code)
        self._episodes: list[_Episode] = []
        self._seeds = count()

    def __repr__(self) -> str:
        return f"LoadedAgent({self.agent.name!r}, road={self._road.id!r})"

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """highway-env, as the card sets it up."""
        return env_of(self._road)

    def reset(self) -> None:
        """Forgets stacked frames and recurrent state."""
        for episode in self._episodes:
            self._restart(episode)

    def __call__(self, observation: Observation) -> Any:
        action, _ = self.predict(observation)
        return action.item() if action.ndim == 0 else action

    def predict(
        self,
        observation: Observation,
        state: object = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = True,
        action_masks: ArrayLike | None = None,
    ) -> tuple[NDArray[Any], None]:
        """As in Stable-Baselines3, for one observation or a batch. The agent keeps the state of each row itself."""
        if self._road.self_driving:
            raise RoadworthyError(f"{self.agent.name} steers the vehicle itself and gives no actions. Use evaluate().")
        if self._road.action_masks and action_masks is None:
            raise RoadworthyError(f"{self.agent.name} was trained with action masks. Give action_masks= to predict().")
        batch, rows, single = self._as_batch(observation)
        starts = np.ravel(False if episode_start is None else episode_start)
        if len(starts) not in (1, rows):
            raise RoadworthyError(f"episode_start has {len(starts)} values for {rows} observations. Give one for each.")
        self._prepare(rows, sampled=not deterministic)
        actions = []
        with single_threaded_torch():
            for row, episode in enumerate(self._episodes):
                if starts[row % len(starts)]:
                    self._restart(episode)
                seen = _row(batch, row)
                if self._road.action_masks:
                    seen = Masked(seen, np.asarray(action_masks, np.bool_).reshape(rows, -1)[row : row + 1])
                turn = Turn(np.zeros(1, np.int64), np.array([episode.seed]), episode.decision)
                actions.append(episode.policy.act(seen, turn)[0])
                episode.decision += 1
        return np.asarray(actions[0] if single else actions), None

    def _restart(self, episode: _Episode) -> None:
        episode.seed, episode.decision = next(self._seeds), 0

    def _prepare(self, rows: int, sampled: bool) -> None:
        """A policy for each row, since episodes start at different times."""
        if len(self._episodes) == rows and self._episodes[0].sampled == sampled:
            return
        policies = [self.agent.on(self._road, self.code, sampled)[0] for _ in range(rows)]
        if rows > 1 and policies[0].one_at_a_time:
            raise RoadworthyError(f"{self.agent.name} drives one episode at a time. Give it one observation.")
        self._episodes = [_Episode(policy, next(self._seeds), sampled) for policy in policies]

    def _as_batch(self, observation: Observation) -> tuple[Any, int, bool]:
        """With the number of its rows, and whether a single observation was given."""
        space = self._road.observation_space
        wanted: Any = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
        given: Any = observation if isinstance(observation, Mapping) else {None: observation}
        try:
            parts = {key: np.asarray(given[key], part.dtype) for key, part in wanted.items()}
        except (KeyError, TypeError, ValueError):
            parts = {}
        single = all(part.shape == wanted[key].shape for key, part in parts.items())
        if single:
            parts = {key: part[None] for key, part in parts.items()}
        sizes = {len(part) if part.ndim and part.shape[1:] == wanted[key].shape else 0 for key, part in parts.items()}
        if len(sizes) != 1 or 0 in sizes:
            raise RoadworthyError(
                f"{self.agent.name} takes raw observations in {space}, or a batch of them, not {observation!r:.60}. "
                "make_env() gives an environment that fits."
            )
        return parts.get(None, parts), sizes.pop(), single


def _row(batch: Any, row: int) -> Any:
    return map_parts(lambda part: part[row : row + 1], batch)


def load(
    path_or_baseline: str | os.PathLike[str], *, card: Mapping[str, Any] | Path | None = None, code: str = ""
) -> LoadedAgent:
    """Reads a model without running code from it. `card` replaces the one beside it, and `code` is as in -D code."""
    own = Code(tuple(entry.strip() for entry in code.split(",") if entry.strip()))
    return LoadedAgent(agent_from(path_or_baseline, card=card, code=own), own)
