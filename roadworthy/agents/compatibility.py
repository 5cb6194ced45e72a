"""Puts a model on a road, and refuses it if its observations or actions are not the road's."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gymnasium import spaces

from roadworthy.agents.architecture import Architecture
from roadworthy.agents.code import Code
from roadworthy.agents.extractors import build_extractor
from roadworthy.agents.policy import ModelPolicy
from roadworthy.agents.preprocessing import Preprocessor
from roadworthy.agents.vec_normalize import Scaling
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.road import Road

MASKS = "action_masks"


class Incompatible(RoadworthyError):
    """The model was trained with other observations or actions, which its card should state."""


@dataclass(frozen=True)
class Model:
    architecture: Architecture
    scalings: dict[str | None, Scaling] = field(default_factory=dict)
    frames: int = 1

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[ModelPolicy, Road]:
        model = self.architecture
        preprocessors = {
            key: Preprocessor(part, self.scalings.get(key), self.frames) for key, part in self._parts(road).items()
        }
        if self.scalings.keys() - preprocessors.keys():
            raise Incompatible(f"The VecNormalize statistics are for another kind of observation than {road.id} gives.")
        given = preprocessors[None].space.shape if None in preprocessors else _described(road.observation_space)
        if model.spaces.observation_shape not in (given, None):
            raise self._other_observations(road, given)
        extract, features = build_extractor(
            model.extractor, {key: preprocessor.space for key, preprocessor in preprocessors.items()}, code
        )
        if features != self._inputs:
            raise self._other_observations(road, given)
        self._check_actions(road, sampled)
        if model.algorithm == "MaskablePPO":
            road = replace(road, action_masks=_masks(road, code))
        return ModelPolicy(model, preprocessors, extract, sampled), road

    @property
    def _inputs(self) -> int:
        cells = self.architecture.cells
        return len(cells[0].of_input.weights) if cells else self.architecture.network.inputs

    @property
    def observations(self) -> str:
        stated = self.architecture.spaces
        if stated.observation_keys:
            return f"observations with the keys {', '.join(stated.observation_keys)} ({self._inputs} features in all)"
        return f"observations of shape {stated.observation_shape or (self._inputs,)}"

    @property
    def actions(self) -> str:
        return _actions(self.architecture.network.outputs, self.architecture.spaces.discrete)

    def _parts(self, road: Road) -> dict[str | None, spaces.Box]:
        space, keys = road.observation_space, self.architecture.spaces.observation_keys
        parts: dict[str | None, Any] = {None: space}
        if isinstance(space, spaces.Dict):
            parts = {key: space[key] for key in keys} if set(keys) == set(space.spaces) else {}
        if (
            bool(keys) == (None in parts)
            or not parts
            or not all(isinstance(part, spaces.Box) for part in parts.values())
        ):
            raise self._other_observations(road, _described(space))
        return parts

    def _other_observations(self, road: Road, given: Any) -> Incompatible:
        stacked = f" in stacks of {self.frames}" * (self.frames > 1)
        return Incompatible(f"The model takes {self.observations}, but {road.id} gives {given}{stacked}.")

    def _check_actions(self, road: Road, sampled: bool) -> None:
        model, space = self.architecture, road.action_space
        discrete = isinstance(space, spaces.Discrete)
        offered = _actions(int(space.n if isinstance(space, spaces.Discrete) else np.prod(space.shape or ())), discrete)
        if self.actions != offered:
            raise Incompatible(f"The model gives {self.actions}, but {road.id} takes {offered}.")
        if not discrete and model.spaces.action_bounds not in ((-1, 1), ()):
            raise RoadworthyError(
                f"The model's actions have the bounds {model.spaces.action_bounds}, not highway-env's -1 and 1, so it "
                "was trained behind a wrapper. Apply that in a function, and name it: -D agents=FILE.py:FUNCTION."
            )
        if sampled and not discrete and model.log_deviation is None:
            raise RoadworthyError(
                f"This {model.algorithm} model has no distribution to sample from. Use -D actions=greedy."
            )


def _actions(count: int, discrete: bool) -> str:
    return f"one of {count} actions" if discrete else f"continuous actions of shape ({count},)"


def _described(space: spaces.Space[Any]) -> Any:
    return (
        {key: part.shape for key, part in space.spaces.items()}
        if isinstance(space, spaces.Dict)
        else space.shape or space
    )


def _masks(road: Road, code: Code) -> Callable[[Any], Any]:
    if callable(named := code.find(MASKS)):
        return named  # type: ignore[no-any-return]
    if road.make_env().has_wrapper_attr(MASKS):
        return _masks_of_env
    raise RoadworthyError(
        f"The model was trained with action masks, and would drive wrongly without them. Define {MASKS}(env) "
        "in a file, and name that with -D code=FILE.py."
    )


def _masks_of_env(env: Any) -> Any:
    return env.get_wrapper_attr(MASKS)()
