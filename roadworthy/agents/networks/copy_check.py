"""Whether the copy of a Stable-Baselines3 model acts as the model does, which may have been edited in memory."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.code import Code
from roadworthy.agents.networks.architecture import Architecture
from roadworthy.agents.networks.extractors import build_extractor
from roadworthy.agents.networks.policy import ModelPolicy
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.isolation import single_threaded_torch
from roadworthy.core.policy import Turn

AS_FUNCTION = "Give a function instead: lambda observation: model.predict(observation, deterministic=True)."

_TRIALS = 192
_SCALES = (0.3, 1.0, 20.0)  # of observations that are normalised, standardised, and in metres
_TOLERANCE = 5e-3  # of the spread of the scores, or of a continuous action; a GPU rounds to about a fifth of this
_ROUNDING = 1e-5  # of the best score


def check_copy(algorithm: Any, architecture: Architecture, code: Code) -> None:
    space = algorithm.observation_space
    parts: dict[Any, Any] = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
    discrete = architecture.spaces.discrete
    if not all(isinstance(part, spaces.Box) for part in parts.values()):
        return  # no road takes it
    if not discrete and architecture.spaces.action_bounds not in ((-1, 1), ()):
        return  # nor this
    generator = np.random.default_rng(0)
    drawn = {key: _drawn(part, generator) for key, part in parts.items()}
    observations: Any = drawn.get(None, drawn)
    pipeline = Wrappers().pipeline(parts, flatten=False)
    copy = ModelPolicy(architecture, pipeline, build_extractor(architecture.extractor, pipeline.spaces, code)[0])
    rows = np.arange(_TRIALS)
    turn = Turn(rows, rows, 0)
    with single_threaded_torch():
        _, scores = copy.scored(observations, turn)
        if not np.isfinite(scores).all():
            return  # driving reports it, with the seed
        own = _predicted(algorithm, observations)
        if discrete:
            best = scores.max(axis=1)
            alike = best - scores[rows, own] <= _TOLERANCE * np.ptp(scores, axis=1) + _ROUNDING * np.abs(best)
        else:
            alike = (np.abs(copy.act(observations, turn) - own) <= _TOLERANCE).all(axis=1)
    if not alike.all():
        raise RoadworthyError(
            f"Its predict() differs from what its weights and policy_kwargs give, on {np.count_nonzero(~alike)} of "
            f"{_TRIALS} observations, as when a layer is swapped or a hook added. {AS_FUNCTION}"
        )


def _drawn(space: spaces.Box, generator: np.random.Generator) -> NDArray[Any]:
    shape = (_TRIALS, *space.shape)
    if np.issubdtype(space.dtype, np.integer):
        low, high = space.low.astype(np.int64), space.high.astype(np.int64)
        return generator.integers(low, high, shape, endpoint=True).astype(space.dtype)
    scales = np.resize(_SCALES, _TRIALS).reshape(-1, *(1 for _ in space.shape))
    return np.asarray(np.clip(generator.normal(size=shape) * scales, space.low, space.high), space.dtype)


def _predicted(algorithm: Any, observations: Any) -> NDArray[Any]:
    """predict() leaves the policy in eval mode, which training under way must not notice."""
    modes = {module: module.training for module in algorithm.policy.modules()}
    try:
        return np.asarray(algorithm.predict(observations, deterministic=True)[0])
    except Exception as error:
        raise RoadworthyError(f"Its own predict() fails ({type(error).__name__}: {error}). Fix the model.") from None
    finally:
        for module, training in modes.items():
            module.training = training
