"""Checks on road settings, which highway-env itself would ignore, misread or choke on."""

import inspect
import math
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Literal

from highway_env.envs.common import action, observation
from highway_env.vehicle import kinematics
from pydantic import ConfigDict, Field, StrictBool, TypeAdapter, ValidationError

from roadworthy.core.errors import RoadworthyError, nearest, suggestion
from roadworthy.simulation.roads.catalogue import default_settings, road_ids
from roadworthy.simulation.roads.drivers import SHIPPED_DRIVERS

MAX_VEHICLES = 2_000
MAX_LANES = 100
MAX_GRID_CELLS = 1_000_000
MAX_FREQUENCY = 1_000  # Hz

_ONE_VEHICLE = "Roadworthy judges one agent driving one vehicle. Use a single-agent road with controlled_vehicles: 1."
_USUAL_GRID = ((-27.5, 27.5), (-27.5, 27.5))  # m
_NEAR_MISS = 0.85  # the likeness at which a card's unknown key is taken for a typing mistake
_UNLISTED = {"on_road_reward": 0.0}  # read by the roads, but missing from their defaults

_Number = Annotated[float, Field(allow_inf_nan=False, strict=True)]
_Positive = Annotated[_Number, Field(gt=0)]
_Count = Annotated[int, Field(ge=0, le=MAX_VEHICLES, strict=True)]
_Frequency = Annotated[_Positive, Field(le=MAX_FREQUENCY)]
_Range = tuple[_Number, _Number]
_TYPES: dict[str, Any] = {
    "lanes_count": Annotated[int, Field(ge=1, le=MAX_LANES, strict=True)],
    "vehicles_count": _Count,
    "other_vehicles": _Count,
    "initial_vehicle_count": _Count,
    "initial_lane_id": Annotated[int, Field(ge=0, strict=True)] | None,
    "vehicles_density": _Positive,
    "ego_spacing": _Positive,
    "duration": _Positive,
    "simulation_frequency": _Frequency,
    "policy_frequency": _Frequency,
    "reward_speed_range": _Range,
    "features": list[str] | None,
    "features_range": dict[str, _Range] | None,
    "target_speeds": Annotated[list[_Number], Field(min_length=2)] | None,
    "order": Literal["sorted", "shuffled"],
    "cells": _Count,
    "grid_size": tuple[_Range, _Range] | None,
    "grid_step": tuple[_Positive, _Positive] | None,
    "observation_configs": list[Any] | dict[str, Any],
    "stack_size": Annotated[int, Field(ge=1, le=64)],
    "observation_shape": tuple[_Count, _Count],
    "actions_per_axis": Annotated[int, Field(ge=2, le=100)],
    "no_lanes": Annotated[int, Field(ge=0, le=MAX_LANES)],
    "roundabout_lanes": Annotated[int, Field(ge=1, le=MAX_LANES)],
}
_CLASSES = {
    "observation": {
        name: getattr(observation, class_name)
        for name, class_name in {
            "Kinematics": "KinematicObservation",
            "TimeToCollision": "TimeToCollisionObservation",
            "OccupancyGrid": "OccupancyGridObservation",
            "KinematicsGoal": "KinematicsGoalObservation",
            **{name: name for name in dir(observation) if name.endswith("Observation")},
        }.items()
    },
    "action": {name: getattr(action, name) for name in ("DiscreteMetaAction", "DiscreteAction", "ContinuousAction")},
}


def check_settings(road_id: str, settings: Mapping[str, Any], leftovers: list[str] | None = None) -> dict[str, Any]:
    """The settings that the road uses, each checked on its own.

    A key that the road does not know is an error. Cards often carry such keys: given a `leftovers` list,
    those that are no near miss of a real one are noted there and dropped.
    """
    defaults = _UNLISTED | default_settings(road_id)
    for name in settings:
        if name not in defaults and (advice := _instead(name, defaults, leftovers) or misplaced(name)):
            raise RoadworthyError(f'{road_id} would ignore "{name}" here. {advice}')
    used = _known(settings, defaults, road_id, leftovers)
    for name, value in used.items():
        if name in _CLASSES:
            used[name] = _check_typed_group(name, value, leftovers)
        else:
            _check_value(name, value, defaults[name])
    return used


def _instead(name: str, defaults: Mapping[str, Any], leftovers: list[str] | None) -> str | None:
    """For a common setting that a feature states and this road lacks."""
    if leftovers is not None:
        return None
    if name == "duration":
        return "Its episodes have no duration that can be set."
    if name != "vehicles_count":
        return None
    own = [one for one in ("initial_vehicle_count", "spawn_probability", "other_vehicles") if one in defaults]
    traffic = f"Its traffic is set by {' and '.join(own)}." if own else "Its traffic is fixed."
    return f'{traffic} The rows of a table go under "observation", beside its "type".'


def misplaced(name: str) -> str | None:
    """Where it belongs, for a name that is no setting of the road."""
    if name == "config":
        return "Move what it holds up one level."
    for group, kinds in _CLASSES.items():
        if any(name in _options_of(kind) for kind in kinds.values()):
            return f'Put it under "{group}", beside its "type", or remove it if training ignored it too.'
    return None


@cache
def _options_of(kind: type) -> dict[str, Any]:
    """Of an observation or action type, with their defaults."""
    return {
        name: parameter.default
        for owner in reversed(kind.__mro__[:-1])
        for name, parameter in inspect.signature(owner).parameters.items()
        if name not in ("env", "kwargs")
    }


def check_combination(config: Mapping[str, Any]) -> None:
    """Refuse a complete configuration under which the agent's driving would not be what is tested."""
    if config["policy_frequency"] > config["simulation_frequency"]:
        raise RoadworthyError(
            f"policy_frequency ({config['policy_frequency']}) is above simulation_frequency "
            f"({config['simulation_frequency']}), so nothing would ever move. Raise simulation_frequency."
        )
    if config["manual_control"]:
        raise RoadworthyError("manual_control makes highway-env ignore the agent. Set it to false.")
    if config.get("controlled_vehicles", 1) != 1:
        raise RoadworthyError(f"controlled_vehicles is {config['controlled_vehicles']}. {_ONE_VEHICLE}")
    if (config.get("initial_lane_id") or 0) >= config.get("lanes_count", MAX_LANES):
        raise RoadworthyError(
            f"initial_lane_id is {config['initial_lane_id']}, but the lanes are 0 to {config['lanes_count'] - 1}."
        )


def _known(
    settings: Mapping[str, Any], known: Iterable[str], owner: str, leftovers: list[str] | None
) -> dict[str, Any]:
    names = list(known)
    for name in settings:
        if name in names:
            continue
        if leftovers is None or (name not in _settings_of_any_road() and nearest(name, names, _NEAR_MISS)):
            raise RoadworthyError(f'{owner} has no setting "{name}". {suggestion(name, names)}')
        leftovers.append(name)
    return {name: value for name, value in settings.items() if name in names}


@cache
def _settings_of_any_road() -> frozenset[str]:
    return frozenset(name for road_id in road_ids() for name in default_settings(road_id))


def _check_typed_group(group: str, value: Any, leftovers: list[str] | None) -> dict[str, Any]:
    """`observation` or `action`: a type with its options, which replaces the road's default as a whole."""
    if not isinstance(value, dict) or "type" not in value:
        usual = next(iter(_CLASSES[group]))
        raise RoadworthyError(
            f'"{group}" has no "type". It replaces the default {group} as a whole, so add one, such as "type: {usual}".'
        )
    kind = str(value["type"])
    if kind.startswith("MultiAgent"):
        raise RoadworthyError(f"{kind} is for several controlled vehicles. {_ONE_VEHICLE}")
    if kind not in _CLASSES[group]:
        raise RoadworthyError(f'"{kind}" is not a usable {group} type. {suggestion(kind, _CLASSES[group])}')
    defaults = _options_of(_CLASSES[group][kind])
    options = _known({str(key): item for key, item in value.items()}, ["type", *defaults], kind, leftovers)
    for name in options.keys() - {"type"}:
        _check_value(name, options[name], defaults[name])
    inner = options.get("observation_configs", [])
    for nested in inner.values() if isinstance(inner, dict) else inner:
        _check_typed_group(group, nested, leftovers)
    if kind == "OccupancyGrid":
        _check_grid(options.get("grid_size") or _USUAL_GRID, options.get("grid_step") or (5, 5))
    return options


def _check_grid(ranges: Any, steps: Any) -> None:
    if math.prod((high - low) / step for (low, high), step in zip(ranges, steps, strict=True)) > MAX_GRID_CELLS:
        raise RoadworthyError(f"The grid has more than the limit of {MAX_GRID_CELLS:,} cells. Widen grid_step.")


def _check_value(name: str, value: Any, default: Any) -> None:
    if name == "other_vehicles_type":
        return _check_driver(value)
    usual_types = {bool: StrictBool | Literal[0, 1], int: _Number, float: _Number}
    expected = _TYPES.get(name, usual_types.get(type(default), Any))
    try:
        TypeAdapter(expected, config=ConfigDict(arbitrary_types_allowed=True)).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input", "It")
        raise RoadworthyError(f'The setting "{name}" cannot be {value!r:.80}. {reason}.') from None
    ranges = {
        "reward_speed_range": [value],
        "features_range": (value or {}).values() if isinstance(value, dict) else [],
    }
    if name == "target_speeds" and value:
        ranges[name] = [(value[0], value[-1])]
    if any(low == high for low, high in ranges.get(name, [])):
        raise RoadworthyError(f'The setting "{name}" has a range whose ends are equal: {value!r:.80}. Widen it.')
    return None


def _check_driver(path: Any) -> None:
    """highway-env imports whatever this path names, so it must name a vehicle that is already loaded."""
    module, _, name = str(path).rpartition(".")
    driver = vars(sys.modules[module]).get(name) if module in sys.modules else None
    if not (isinstance(driver, type) and issubclass(driver, kinematics.Vehicle)):
        raise RoadworthyError(
            f'other_vehicles_type must be a driver of highway-env, not "{path}". '
            f"{suggestion(str(path), SHIPPED_DRIVERS)} For a class of your own, name its file with -D code=FILE.py."
        )
