"""The settings that a model's shapes suggest, and those that they leave open."""

from typing import Any, NamedTuple

from roadworthy.simulation.roads.settings import MAX_VEHICLES

_FEATURES = ["presence", "x", "y", "vx", "vy", "cos_h", "sin_h", "heading", "long_off", "lat_off", "ang_off"]
_GRID_FEATURES = ["presence", "vx", "vy", "on_road", "x", "y", "cos_h", "sin_h", "heading", "long_off", "lat_off"]
_GRID_STEP = 5  # m, highway-env's default
_GOAL_KEYS = {"observation", "achieved_goal", "desired_goal"}
_GOAL_FEATURES = ["x", "y", "vx", "vy", "cos_h", "sin_h"]

NOT_SHOWN = {
    "Kinematics": "features, features_range, absolute, normalize, order, see_behind",
    "ExitObservation": "features, features_range, absolute, normalize, clip",
    "OccupancyGrid": "features, features_range, grid_size, grid_step, absolute, align_to_vehicle_axes",
    "TimeToCollision": "horizon (the last axis is horizon times policy_frequency)",
    "LidarObservation": "maximum_range",
    "GrayscaleObservation": "weights, scaling, centering_position",
    "KinematicsGoal": "features, scales, normalize",
    "AttributesObservation": "attributes",
}


class Shapes(NamedTuple):
    """What a file shows; None or empty where it does not."""

    observation: tuple[int, ...] | None
    outputs: int | None
    discrete: bool | None = None
    keys: tuple[str, ...] = ()
    bounds: tuple[float, ...] = ()  # the finite ones of the observation
    pixels: bool = False


def guess_observation(shapes: Shapes) -> dict[str, Any] | None:
    if set(shapes.keys) == _GOAL_KEYS:
        return {
            "type": "KinematicsGoal",
            "features": _GOAL_FEATURES,
            "scales": [100, 100, 5, 5, 1, 1],
            "normalize": False,
        }
    if shapes.keys:
        return {"type": "AttributesObservation", "attributes": list(shapes.keys)}
    match shapes.observation:
        case (frames, width, height) if shapes.pixels:
            picture = {"observation_shape": [width, height], "stack_size": frames, "weights": [0.2989, 0.587, 0.114]}
            return {"type": "GrayscaleObservation", **picture}
        case (3, 3, horizon):
            return {"type": "TimeToCollision", "horizon": horizon}
        case (layers, along, across) if layers <= len(_GRID_FEATURES):
            size = [[-cells * _GRID_STEP / 2, cells * _GRID_STEP / 2] for cells in (along, across)]
            grid = {"features": _GRID_FEATURES[:layers], "grid_size": size, "grid_step": [_GRID_STEP, _GRID_STEP]}
            return {"type": "OccupancyGrid", **grid}
        case (cells, 2) if shapes.bounds or shapes.discrete is None:
            reach = max(shapes.bounds, default=1)
            unscaled = {} if reach == 1 else {"normalize": False, "maximum_range": reach}
            return {"type": "LidarObservation", "cells": cells, **unscaled}
        case (rows, columns) if columns <= len(_FEATURES) and rows <= MAX_VEHICLES:
            return {"type": "Kinematics", "vehicles_count": rows, "features": _FEATURES[:columns]}
        case (size,):
            columns = next((width for width in (5, 7, 6, 4, 8) if size % width == 0), 0)
            return guess_observation(Shapes((size // columns, columns), None)) if columns else None
    return None


def guess_action(shapes: Shapes) -> dict[str, Any] | None:
    outputs = shapes.outputs
    if outputs is None:
        return None
    if shapes.discrete is False or (shapes.discrete is None and outputs <= 2):
        return {"type": "ContinuousAction", "longitudinal": outputs == 2}
    if outputs == 3:
        return {"type": "DiscreteMetaAction", "lateral": False}
    if outputs == 5:
        return None
    per_axis = round(outputs**0.5)
    if per_axis**2 == outputs:
        return {"type": "DiscreteAction", "actions_per_axis": per_axis}
    return {"type": "DiscreteAction", "actions_per_axis": outputs, "longitudinal": False}
