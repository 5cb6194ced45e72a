"""A model as a policy: a batch of observations in, a batch of actions out."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.agents.cards.preprocessing import Memory, Pipeline
from roadworthy.agents.networks.architecture import Architecture
from roadworthy.agents.networks.extractors import Extract
from roadworthy.agents.networks.network import Layer, Values
from roadworthy.core.arrays import Flags, Ints
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.jit import kernel
from roadworthy.core.policy import Masked, Observations, Turn
from roadworthy.core.streams import ACTION_NOISE

_NEAR_TIE = 1e-4  # of the best score's size plus one; far above the error of single precision
_LOG_DEVIATIONS = (-20, 2)  # SAC's limits


def check_finite(outputs: Values, turn: Turn) -> None:
    if not np.isfinite(outputs).all():
        seed = turn.seeds[~np.isfinite(outputs).all(axis=1)][0]
        raise RoadworthyError(
            f"The model gave NaN or infinity as an action, on seed {seed} at decision {turn.decision}."
        )


@kernel
def _best_of(scores: Values) -> tuple[Ints, Flags]:
    """For each row the place of the highest score, and whether another nearly ties with it."""
    actions, tied = np.zeros(len(scores), np.int64), np.empty(len(scores), np.bool_)
    for row in range(len(scores)):
        best = second = -np.inf
        for action in range(scores.shape[1]):
            score = scores[row, action]
            actions[row] = action if score > best else actions[row]
            best, second = max(best, score), max(second, min(best, score))
        tied[row] = second >= best - _NEAR_TIE * (1 + abs(best))
    return actions, tied


@dataclass(frozen=True)
class ModelPolicy:
    architecture: Architecture
    prepare: Pipeline
    extract: Extract
    sampled: bool = False
    _memory: Memory = field(default_factory=Memory)
    one_at_a_time = False

    def __post_init__(self) -> None:
        if not self.architecture.spaces.discrete:
            import torch  # noqa: F401 (its threads are limited around a chunk only if it is loaded by then)

    def __reduce__(self) -> tuple[Any, ...]:
        """So that a worker imports torch as it unpacks the policy."""
        return ModelPolicy, (self.architecture, self.prepare, self.extract, self.sampled)

    def act(self, observations: Observations, turn: Turn) -> NDArray[Any]:
        observations, allowed = observations if isinstance(observations, Masked) else (observations, None)
        if not self.architecture.spaces.discrete:
            return self._continuous(self._features(observations, turn), turn)
        features, scores = self.scored(observations, turn)
        check_finite(scores, turn)
        offsets = np.zeros_like(scores) if allowed is None else np.where(allowed, 0, -np.inf)
        if self.sampled:
            offsets = offsets + self._sampling_noise(scores.shape[1], turn)
        actions, tied = _best_of(scores + offsets)
        if tied.any():  # rounding differs with the size of a batch, so these are decided again in double precision
            exact = self.architecture.network(features[tied].astype(np.float64))
            actions[tied] = (exact + offsets[tied]).argmax(axis=1)
        return actions

    def scored(self, observations: Observations, turn: Turn) -> tuple[Values, Values]:
        """The network's inputs and outputs."""
        features = self._features(observations, turn)
        with np.errstate(all="ignore"):
            return features, self.architecture.network(features)

    def _features(self, observations: Observations, turn: Turn) -> Values:
        features = self.extract(self.prepare(observations, turn))
        with np.errstate(all="ignore"):
            return self._remembering(features, turn)

    def _remembering(self, features: Values, turn: Turn) -> Values:
        cells = self.architecture.cells
        if cells:
            state = self._memory.recall(turn, (len(cells), 2, cells[0].size), np.float32)
            for depth, cell in enumerate(cells):
                state[:, depth, 0], state[:, depth, 1] = cell(features, state[:, depth, 0], state[:, depth, 1])
                features = state[:, depth, 0]
            self._memory.keep(turn, state)
        return features

    def _sampling_noise(self, options: int, turn: Turn) -> Values:
        """What to add to the scores so that the best of them is a draw from the policy."""
        noise, rate = ACTION_NOISE.uniform(turn.seeds, turn.decision, options + 1), self.architecture.exploration_rate
        if rate is None:
            return np.asarray(-np.log(-np.log(noise[:, 1:])))  # Gumbel noise, which samples the softmax
        passed_over = np.arange(options) != noise[:, 1:].argmax(axis=1, keepdims=True)
        return np.where((noise[:, :1] < rate) & passed_over, -np.inf, 0)

    def _continuous(self, features: Values, turn: Turn) -> Values:
        """Through torch: the last bit of a continuous action is fed back, and grows over an episode."""
        import torch

        model = self.architecture
        means = self._torch_network(torch.from_numpy(features.copy()))
        check_finite(means.numpy(), turn)
        actions = means.clamp(-model.mean_limit, model.mean_limit)
        if self.sampled and (spread := model.log_deviation) is not None:
            if isinstance(spread, Layer):
                spread = np.clip(spread(model.network.latent(features)), *_LOG_DEVIATIONS)
            actions += torch.from_numpy(
                np.exp(spread) * ACTION_NOISE.normal(turn.seeds, turn.decision, actions.shape[1])
            ).float()
        # Stable-Baselines3 rescales a squashed action to the road's range, which is the same one but for rounding.
        return np.asarray((actions.tanh() + 1) - 1 if model.squashed else actions.clamp(-1, 1))

    @cached_property
    def _torch_network(self) -> Any:
        return self.architecture.network.in_torch()
