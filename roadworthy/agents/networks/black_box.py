"""A network that can only be run, such as an ONNX graph or a torch module, as a policy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.cards.preprocessing import Pipeline
from roadworthy.agents.networks.compatibility import Incompatible, actions_of
from roadworthy.agents.networks.extractors import Parts
from roadworthy.agents.networks.policy import check_finite
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, Observations, Turn
from roadworthy.simulation.roads.road import Road

Outputs = dict[str, NDArray[Any]]  # by name
Forward = Callable[[Parts], Outputs]

_TRIAL_ROWS = 3


def brief(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def trial_batch(pipeline: Pipeline, rows: int) -> Parts:
    generator = np.random.default_rng(0)
    return {key: generator.random((rows, *space.shape), np.float32) for key, space in pipeline.spaces.items()}


@dataclass(frozen=True)
class BlackBoxPolicy:
    prepare: Pipeline
    forward: Forward
    output: str
    takes_batches: bool
    action_space: spaces.Space[Any]
    one_at_a_time = False

    def act(self, observations: Observations, turn: Turn) -> Actions:
        parts, rows, space = self.prepare(observations, turn), len(turn.rows), self.action_space
        try:
            values = _run(self.forward, parts, self.output, self.takes_batches)
        except Exception as error:
            raise RoadworthyError(f"The model failed at decision {turn.decision} ({brief(error)}).") from None
        check_finite(values, turn)
        if not isinstance(space, spaces.Discrete):
            return np.asarray(values.clip(-1, 1).reshape(rows, *space.shape or ()), np.float32)
        if values.dtype.kind == "f":
            return np.asarray(values.argmax(axis=1))
        if (wrong := (values < 0) | (values >= space.n)).any():
            raise RoadworthyError(f"The model gave {values[wrong][0]}, which is no action in {space}. Check its card.")
        return values[:, 0].astype(np.int64)


def black_box_policy(
    pipeline: Pipeline, forward: Forward, road: Road, output: str | None, way_in: str
) -> BlackBoxPolicy:
    """Tries the network to learn how it answers. `way_in` says how to choose among several outputs."""
    single = trial_batch(pipeline, 1)
    try:
        outputs, again = forward(single), forward(single)
    except RoadworthyError:
        raise
    except Exception as error:
        shapes = " and ".join(str(space.shape) for space in pipeline.spaces.values())
        raise Incompatible(f"The model fails on {road.id}'s observations of shape {shapes} ({brief(error)}).") from None
    if output is not None and output not in outputs:
        raise RoadworthyError(f'The model has no output "{output}". Choose from: {", ".join(outputs)}.')
    offered = outputs if output is None else {output: outputs[output]}
    usable = [name for name, values in offered.items() if _could_act(values, road.action_space)]
    if not usable:
        given = " and ".join(f"{values.dtype} of shape {values.shape}" for values in offered.values())
        raise Incompatible(f"For one observation the model gives {given}, but {road.id} takes {actions_of(road)}.")
    if len(usable) > 1:
        raise RoadworthyError(f"Any of the outputs {', '.join(usable)} could be the action. {way_in}")
    (name,) = usable
    if not np.array_equal(outputs[name], again[name], equal_nan=True):
        raise RoadworthyError(
            "The model answers the same observation in two ways, so it draws numbers or has a memory. Run it in a "
            "function, and give that as the agent."
        )
    return BlackBoxPolicy(pipeline, forward, name, _takes_batches(pipeline, forward, name), road.action_space)


def _could_act(values: NDArray[Any], space: spaces.Space[Any]) -> bool:
    if values.squeeze().ndim > 1:
        return False
    if isinstance(space, spaces.Discrete):
        return (
            bool(values.size == space.n) if values.dtype.kind == "f" else values.dtype.kind in "iu" and values.size == 1
        )
    return values.dtype.kind == "f" and values.size == int(np.prod(space.shape or ()))


def _takes_batches(pipeline: Pipeline, forward: Forward, output: str) -> bool:
    """One that was built for a batch of 1 may fail on more, or mix the rows."""
    batch = trial_batch(pipeline, _TRIAL_ROWS)
    try:
        together, apart = (_run(forward, batch, output, at_once) for at_once in (True, False))
    except Exception:
        return False
    telling = (apart != apart[0]).any()  # equal answers would hide a mixing of rows
    return bool(telling and together.shape == apart.shape and np.allclose(together, apart, rtol=1e-4, atol=1e-6))


def _run(forward: Forward, parts: Parts, output: str, at_once: bool) -> NDArray[Any]:
    rows = len(next(iter(parts.values())))
    if at_once:
        return forward(parts)[output].reshape(rows, -1)
    singles = ({key: part[row : row + 1] for key, part in parts.items()} for row in range(rows))
    return np.stack([forward(single)[output].ravel() for single in singles])
