"""Puts a model on a road, and refuses it if its observations or actions are not the road's."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Protocol

import numpy as np
from gymnasium import spaces

from roadworthy.agents.cards.preprocessing import Pipeline, Wrappers
from roadworthy.agents.code import Code
from roadworthy.agents.networks.architecture import Architecture
from roadworthy.agents.networks.extractors import build_extractor
from roadworthy.agents.networks.policy import ModelPolicy
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Policy
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.road import Road

MASKS = "action_masks"


class Incompatible(RoadworthyError):
    """The model was trained with other observations or actions, which its card should state."""


class Drivable(Protocol):
    """A model of any kind."""

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[Policy, Road]: ...


def observation_parts(road: Road) -> dict[str | None, spaces.Box]:
    """By key, or under None for an observation that has no keys."""
    space = road.observation_space
    parts: dict[Any, Any] = dict(space.spaces) if isinstance(space, spaces.Dict) else {None: space}
    if not all(isinstance(part, spaces.Box) for part in parts.values()):
        raise Incompatible(f"The model takes arrays, but {road.id} gives {space}.")
    return parts


def pipeline_on(road: Road, wrappers: Wrappers, parts: dict[str | None, spaces.Box], flatten: bool) -> Pipeline:
    if wrappers.grid_axes == "yx" and not (_observes_grid(road) and len(set(parts[None].shape[1:])) == 1):
        raise RoadworthyError('"grid_axes: yx" is for a square OccupancyGrid, and this agent has none. Leave it out.')
    pipeline = wrappers.pipeline(parts, flatten)
    if wrappers.scalings.keys() - pipeline.spaces.keys():
        raise Incompatible(f"The VecNormalize statistics are for another kind of observation than {road.id} gives.")
    return pipeline


def _observes_grid(road: Road) -> bool:
    return bool(road.config["observation"]["type"] == "OccupancyGrid")


def flattens_first(wrappers: Wrappers, parts: dict[str | None, spaces.Box]) -> bool:
    """For a network with a flat input, whose file does not show what was done before."""
    if wrappers.flatten is not None:
        return wrappers.flatten
    if None not in parts or len(parts[None].shape) == 1:
        return True
    if None in wrappers.scalings:
        return wrappers.scalings[None].mean.ndim == 1
    if wrappers.frames > 1:
        raise RoadworthyError(
            'The order of the stacked frames is not known. In the card, add "flatten: true" if each observation was '
            'flattened before it was stacked, or "flatten: false" if VecFrameStack got it as it was.'
        )
    return False


def actions_of(road: Road) -> str:
    space = road.action_space
    if isinstance(space, spaces.Discrete):
        return _actions(int(space.n), discrete=True)
    return _actions(int(np.prod(space.shape or ())), discrete=False)


def refuse_sampling(what: str) -> NoReturn:
    raise RoadworthyError(f"{what} has no distribution to sample from. Use -D actions=greedy.")


@dataclass(frozen=True)
class Model:
    """One of Stable-Baselines3's."""

    architecture: Architecture
    wrappers: Wrappers = field(default_factory=Wrappers)

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[ModelPolicy, Road]:
        model = self.architecture
        if model.is_from_gym_0 and _observes_grid(road) and self.wrappers.grid_axes is None:
            raise RoadworthyError(
                "The model is from before Gymnasium 1.0, and highway-env 1.9 transposed the OccupancyGrid. In its "
                'card, add "grid_axes: yx" if it was trained on highway-env 1.8 or earlier, or else "grid_axes: xy".'
            )
        flatten = self.wrappers.flatten
        if flatten is None:
            flatten = len(model.spaces.observation_shape or ()) == 1
        pipeline = pipeline_on(road, self.wrappers, observation_parts(road) if flatten else self._parts(road), flatten)
        given = pipeline.spaces[None].shape if None in pipeline.spaces else _described(road.observation_space)
        if model.spaces.observation_shape not in (given, None):
            raise self._other_observations(road, given)
        extract, features = build_extractor(model.extractor, pipeline.spaces, code)
        if features != self._inputs:
            raise self._other_observations(road, given)
        self._check_actions(road, sampled)
        if model.algorithm == "MaskablePPO":
            road = replace(road, action_masks=_masks(road, code))
        return ModelPolicy(model, pipeline, extract, sampled), road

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
        stacked = f" in stacks of {self.wrappers.frames}" if self.wrappers.frames > 1 else ""
        return Incompatible(f"The model takes {self.observations}, but {road.id} gives {given}{stacked}.")

    def _check_actions(self, road: Road, sampled: bool) -> None:
        model, space = self.architecture, road.action_space
        discrete = isinstance(space, spaces.Discrete)
        offered = actions_of(road)
        if self.actions != offered:
            raise Incompatible(f"The model gives {self.actions}, but {road.id} takes {offered}.")
        if not discrete and model.spaces.action_bounds not in ((-1, 1), ()):
            raise RoadworthyError(
                f"The model's actions have the bounds {model.spaces.action_bounds}, not highway-env's -1 and 1, so it "
                "was trained behind a wrapper. Apply that in a function, and name it: -D agents=FILE.py:FUNCTION."
            )
        if sampled and not discrete and model.log_deviation is None:
            refuse_sampling(f"This {model.algorithm} model")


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
    if env_of(road).has_wrapper_attr(MASKS):
        return _masks_of_env
    raise RoadworthyError(
        f"The model was trained with action masks, and would drive wrongly without them. Define {MASKS}(env) "
        "in a file, and name that with -D code=FILE.py."
    )


def _masks_of_env(env: Any) -> Any:
    return env.get_wrapper_attr(MASKS)()
