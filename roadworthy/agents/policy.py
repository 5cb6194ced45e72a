"""A model as a policy: a batch of observations in, a batch of actions out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.agents.architecture import Architecture
from roadworthy.agents.extractors import Extract
from roadworthy.agents.network import Layer, Values
from roadworthy.agents.senses import Memory, Sense
from roadworthy.arrays import Ints
from roadworthy.errors import RoadworthyError
from roadworthy.simulation.engine import Masked, Observations
from roadworthy.simulation.noise import normal_noise, uniform_noise

_NEAR_TIE = 1e-4  # of the best score's size plus one; far above the error of single precision
_LOG_DEVIATIONS = (-20, 2)  # SAC's limits


@dataclass(frozen=True)
class ModelPolicy:
    architecture: Architecture
    senses: dict[str | None, Sense]
    extract: Extract
    sampled: bool = False
    _memory: Memory = field(default_factory=Memory)

    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        observations, allowed = observations if isinstance(observations, Masked) else (observations, None)
        raw: Any = observations if isinstance(observations, dict) else {None: observations}
        features = self.extract({key: sense(raw[key], seeds, decision) for key, sense in self.senses.items()})
        with np.errstate(all="ignore"):
            features = self._remembering(features, seeds, decision)
            scores = self.architecture.network(features)
        if not np.isfinite(scores).all():
            seed = seeds[~np.isfinite(scores).all(axis=1)][0]
            raise RoadworthyError(
                f"The model gave NaN or infinity as an action, on seed {seed} at decision {decision}."
            )
        if not self.architecture.spaces.discrete:
            return self._continuous(features, seeds, decision)
        handicap = np.zeros((1, 1), np.float32) if allowed is None else np.where(allowed, 0, -np.inf)
        if self.sampled:
            handicap = handicap + self._luck(scores.shape[1], seeds, decision)
        return self._best(scores + handicap, features, handicap)

    def _remembering(self, features: Values, seeds: Ints, decision: int) -> Values:
        cells = self.architecture.cells
        if cells:
            state = self._memory.recall(seeds, decision, (len(cells), 2, cells[0].size), np.float32)
            for depth, cell in enumerate(cells):
                state[:, depth, 0], state[:, depth, 1] = cell(features, state[:, depth, 0], state[:, depth, 1])
                features = state[:, depth, 0]
            self._memory.keep(seeds, state)
        return features

    def _luck(self, options: int, seeds: Ints, decision: int) -> Values:
        """What to add to the scores so that the best of them is a draw from the policy."""
        noise, rate = uniform_noise(seeds, decision, options + 1), self.architecture.exploration_rate
        if rate is None:
            return np.asarray(-np.log(-np.log(noise[:, 1:])))  # Gumbel noise, which samples the softmax
        passed_over = np.arange(options) != noise[:, 1:].argmax(axis=1, keepdims=True)
        return np.where((noise[:, :1] < rate) & passed_over, -np.inf, 0)

    def _best(self, scores: Values, features: Values, handicap: Values) -> Ints:
        """Rounding differs with the size of a batch, so near-ties are decided again in double precision."""
        actions: Ints = scores.argmax(axis=1)
        best = scores[np.arange(len(scores)), actions][:, None]
        close = scores >= best - _NEAR_TIE * (1 + np.abs(best))
        if np.count_nonzero(close) > len(close):
            tied = close.sum(axis=1) > 1
            exact = self.architecture.network(features[tied].astype(np.float64))
            actions[tied] = (exact + np.broadcast_to(handicap, scores.shape)[tied]).argmax(axis=1)
        return actions

    def _continuous(self, features: Values, seeds: Ints, decision: int) -> Values:
        """Through torch: the last bit of a continuous action is fed back, and grows over an episode."""
        import torch

        model = self.architecture
        actions = self._torch_network(torch.from_numpy(features.copy())).clamp(-model.mean_limit, model.mean_limit)
        if self.sampled and (spread := model.log_deviation) is not None:
            if isinstance(spread, Layer):
                spread = np.clip(spread(model.network.latent(features)), *_LOG_DEVIATIONS)
            actions += torch.from_numpy(np.exp(spread) * normal_noise(seeds, decision, actions.shape[1])).float()
        # Stable-Baselines3 rescales a squashed action to the road's range, which is the same one but for rounding.
        return np.asarray((actions.tanh() + 1) - 1 if model.squashed else actions.clamp(-1, 1))

    @cached_property
    def _torch_network(self) -> Any:
        return self.architecture.network.in_torch()
