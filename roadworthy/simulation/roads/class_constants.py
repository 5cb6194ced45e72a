"""highway-env keeps its models' parameters as constants of classes, which any code in the process can change."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from functools import cache
from importlib import import_module
from types import FunctionType
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from highway_env.vehicle.objects import RoadObject

Constants = dict[tuple[type, str], Any]  # by class and name

_MODULES = (
    *(f"vehicle.{name}" for name in ("objects", "kinematics", "controller", "behavior", "dynamics")),
    *(f"road.{name}" for name in ("lane", "road", "regulation")),
    *(f"envs.common.{name}" for name in ("abstract", "action", "observation")),
    *(f"envs.{name}_env" for name in ("highway", "merge", "roundabout", "intersection", "racetrack", "exit")),
    *("envs.two_way_env", "envs.u_turn_env", "envs.common.finite_mdp", "vehicle.graphics", "utils"),
)
# Making an intersection sets these on the class of its drivers, for every later road of the process.
_LEFT_BY_INTERSECTIONS = {"DISTANCE_WANTED": 7, "COMFORT_ACC_MAX": 6, "COMFORT_ACC_MIN": -3}
_UNSET = object()


@cache
def _as_shipped() -> dict[Any, Mapping[str, Any]]:
    """The attributes of each module and class, from a second run of its source that nobody has touched."""
    shipped: dict[Any, Mapping[str, Any]] = {}
    for name in _MODULES:
        module: Any = import_module(f"highway_env.{name}")
        names = {"__name__": module.__name__, "__package__": module.__package__}
        exec(module.__spec__.loader.get_code(module.__name__), names)
        own = {key: value for key, value in names.items() if getattr(value, "__module__", "") == module.__name__}
        shipped[module] = {key: value for key, value in own.items() if isinstance(value, FunctionType)}
        for key, value in own.items():
            if isinstance(value, type) and not issubclass(value, Enum):
                shipped[getattr(module, key)] = vars(value)
    return shipped


def _code(attribute: Any) -> Any:
    function = getattr(attribute, "fget", None) or getattr(attribute, "__func__", attribute)
    return getattr(function, "__code__", None)


def changed_constants() -> Constants:
    """Those that the user's code has set."""
    leftovers = _without_leftovers()
    return {
        (owner, name): value
        for owner, shipped in _as_shipped().items()
        for name, value in vars(owner).items()
        if isinstance(owner, type) and name.isupper() and (owner, name) not in leftovers
        if not np.array_equal(value, shipped.get(name, np.nan))
    }


def describe_changes() -> tuple[str, ...]:
    """Each constant that the user's code has set, and each function that it has replaced."""
    changes = [f"{owner.__name__}.{name} = {value}" for (owner, name), value in changed_constants().items()]
    for owner, shipped in _as_shipped().items():
        for name in vars(owner) if isinstance(owner, type) else shipped:
            if _code(vars(owner).get(name)) != _code(shipped.get(name)):
                changes.append(f"{owner.__name__}.{name} is replaced")
        changes += [f"{owner.__name__}.{name} is replaced" for name in _swapped_vehicles(owner)]
    return tuple(sorted(changes))


def _swapped_vehicles(owner: Any) -> list[str]:
    """The names in a module of highway-env that now stand for a class of vehicle from elsewhere."""
    classes = {name: value for name, value in vars(owner).items() if isinstance(value, type)}
    return [name for name, value in classes.items() if issubclass(value, RoadObject) and not _is_shipped(value)]


def _is_shipped(owner: type) -> bool:
    return owner.__module__.startswith("highway_env.")


def _vehicle_classes(parent: Any = RoadObject) -> list[type]:
    return [parent, *(kin for child in parent.__subclasses__() for kin in _vehicle_classes(child))]


def _without_leftovers() -> Constants:
    """What to set, so as to undo an intersection that somebody else made."""
    return {
        (owner, name): _as_shipped().get(owner, {}).get(name, _UNSET)
        for owner in _vehicle_classes()
        if _is_shipped(owner) and all(vars(owner).get(name) == value for name, value in _LEFT_BY_INTERSECTIONS.items())
        for name in _LEFT_BY_INTERSECTIONS
    }


def _set(constants: Constants) -> Constants:
    """Returns what undoes it."""
    before = {(owner, name): vars(owner).get(name, _UNSET) for owner, name in constants}
    for (owner, name), value in constants.items():
        if value is not _UNSET:
            setattr(owner, name, value)
        elif name in vars(owner):
            delattr(owner, name)
    return before


@contextmanager
def in_force(own: Constants) -> Iterator[None]:
    """Inside, `own` holds, and takes in what is set on any class of vehicle. Outside, nothing has changed."""
    undo = _set(_without_leftovers() | own)
    before = {owner: dict(vars(owner)) for owner in _vehicle_classes()}
    try:
        with np.errstate(invalid="ignore"):  # an OccupancyGrid as an image casts its empty cells from NaN
            yield
    finally:
        for owner, attributes in before.items():
            for name, value in vars(owner).items():
                if attributes.get(name, _UNSET) is not value and name.isupper():
                    own[owner, name] = value
                    undo.setdefault((owner, name), attributes.get(name, _UNSET))
        _set(undo)


class OwnConstants(gymnasium.Wrapper[Any, Any, Any, Any]):
    """An environment as if it were alone in its process: what it sets lasts for it, and for no other."""

    def __init__(self, env: gymnasium.Env[Any, Any], constants: Constants) -> None:
        super().__init__(env)
        self._constants = constants

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        with in_force(self._constants):
            return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        with in_force(self._constants):
            return self.env.step(action)
