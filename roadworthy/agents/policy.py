"""A model as a policy: a batch of observations in, a batch of actions out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.architecture import Architecture
from roadworthy.agents.network import Network
from roadworthy.arrays import Ints
from roadworthy.errors import RoadworthyError
from roadworthy.simulation.engine import Observations
from roadworthy.simulation.road import Road

_NEAR_TIE = 1e-3  # of the best score's size plus one; far above the error of single precision


@dataclass(frozen=True)
class ModelPolicy:
    network: Network
    action_space: spaces.Space[Any]

    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        features = np.asarray(observations, np.float32).reshape(len(seeds), -1)
        with np.errstate(all="ignore"):
            scores = self.network(features)
        if not np.isfinite(scores).all():
            seed = seeds[~np.isfinite(scores).all(axis=1)][0]
            raise RoadworthyError(
                f"The model gave NaN or infinity as an action, on seed {seed} at decision {decision}."
            )
        if isinstance(self.action_space, spaces.Box):
            return np.clip(scores, self.action_space.low, self.action_space.high)
        return self._best(scores, features)

    def _best(self, scores: NDArray[Any], features: NDArray[Any]) -> NDArray[Any]:
        """Rounding differs with the size of a batch, so near-ties are decided again in double precision."""
        actions: Ints = scores.argmax(axis=1)
        best = scores[np.arange(len(scores)), actions][:, None]
        close = scores >= best - _NEAR_TIE * (1 + np.abs(best))
        if np.count_nonzero(close) > len(close):
            tied = close.sum(axis=1) > 1
            actions[tied] = self.network(features[tied].astype(np.float64)).argmax(axis=1)
        return actions


def fit_to_road(architecture: Architecture, road: Road, advice: str) -> ModelPolicy:
    """Refuses a model whose observations or actions are not the road's. `advice` says how to mend that."""
    network, shape = architecture.network, road.observation_space.shape
    if shape is None or architecture.observation_shape not in (shape, None) or network.inputs != np.prod(shape):
        taken = architecture.observation_shape or (network.inputs,)
        raise RoadworthyError(
            f"The model takes observations of shape {taken}, but {road.id} gives {shape or road.observation_space}. "
            f"{advice}"
        )
    space = road.action_space
    offered = int(space.n) if isinstance(space, spaces.Discrete) else int(np.prod(space.shape or ()))
    ours, theirs = (
        _actions(network.outputs, architecture.discrete),
        _actions(offered, isinstance(space, spaces.Discrete)),
    )
    if ours != theirs:
        raise RoadworthyError(f"The model gives {ours}, but {road.id} takes {theirs}. {advice}")
    return ModelPolicy(network, space)


def _actions(count: int, discrete: bool) -> str:
    return f"one of {count} actions" if discrete else f"continuous actions of shape ({count},)"
