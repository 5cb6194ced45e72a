"""The OccupancyGrid observation: cells around the agent, with a layer for each feature and one for the road."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.observers.features import MOST_COLUMNS, VY, columns, feature_of, normalised
from roadworthy.simulation.compiled.observers.observer import View, observe
from roadworthy.simulation.compiled.randomness import State
from roadworthy.simulation.compiled.scene import MAX_SPEED, Scene, agent_slot
from roadworthy.simulation.compiled.world import World, along_lane, lane_count, lane_length, lane_point

ROAD_REACH = 100.0  # m along each lane, both ways
_STEEPEST = 2.0  # m that a point of a lane moves, at most, for each metre along it


class OccupancyGrid(Protocol):
    features: Annotated[Ints, MOST_COLUMNS]
    ranges: Annotated[Floats, MOST_COLUMNS, 2]
    road_layers: int  # a bit for each
    position_ranges: Annotated[Floats, 2, 2]  # through which x and y are rounded; NaN without
    corner: Annotated[Floats, 2]  # m from the agent
    step: Annotated[Floats, 2]
    radius: float  # m from the agent, within which all cells lie
    limit: float  # on the size of a value
    aligned: bool  # with the agent, and not the map
    as_image: bool


def occupancy_grid(options: Mapping[str, Any], config: Mapping[str, Any]) -> View:
    stated = {name: value for name, value in options.items() if value is not None}
    features, size = (
        stated.get("features", ["presence", "vx", "vy", "on_road"]),
        stated.get("grid_size", [[-27.5, 27.5]] * 2),
    )
    ranges = stated.get("features_range") or dict.fromkeys(["vx", "vy"], (-2 * MAX_SPEED, 2 * MAX_SPEED))
    return OccupancyGrid, columns(features, ranges) | {
        "road_layers": sum(1 << layer for layer, name in enumerate(features) if name == "on_road"),
        "position_ranges": columns(["x", "y"], ranges)["ranges"][:2],
        "corner": np.array(size)[:, 0],
        "step": stated.get("grid_step", [5, 5]),
        "radius": np.hypot(*np.abs(size).max(axis=1)) + 1e-6,
        "limit": 1.0 if stated.get("clip", True) or stated.get("as_image") else math.inf,
        "aligned": stated.get("align_to_vehicle_axes", False),
        "as_image": stated.get("as_image", False),
    }


@version_of(observe, OccupancyGrid)
def _observe(scene: Scene, world: World, view: OccupancyGrid, generator: State, grid: NDArray[Any]) -> None:
    """`grid` is [layer, x, y]. Of the vehicles in one cell, the first in highway-env's list is shown."""
    grid[:] = 0
    agent = agent_slot(scene)
    for place in range(scene.vehicles - 1, -1, -1):
        slot = int(np.int64(scene.slot_of[place]))
        dx = _through_range(scene.x[slot] - scene.x[agent], view.position_ranges[0])
        column, row = _cell(scene, view, dx, _through_range(scene.y[slot] - scene.y[agent], view.position_ranges[1]))
        for layer in range(len(grid) if _has_cell(grid, column, row) else 0):
            feature, low, high = view.features[layer], view.ranges[layer, 0], view.ranges[layer, 1]
            if feature >= 0:
                origin = feature_of(scene, world, agent, feature) if feature <= VY else 0.0
                value = feature_of(scene, world, slot, feature) - origin
                grid[layer, column, row] = _shown(view, value if math.isnan(low) else normalised(value, low, high))
    for layer in range(len(grid)):
        for lane in range(lane_count(world) if view.road_layers >> layer & 1 else 0):
            _draw_lane(scene, world, view, lane, grid, layer)


@routine
def _draw_lane(scene: Scene, world: World, view: OccupancyGrid, lane: int, grid: NDArray[Any], layer: int) -> None:
    """By points along it, spaced and rounded as highway-env's. Those that cannot reach the grid are passed over."""
    agent, length, spacing = agent_slot(scene), lane_length(world, lane), min(view.step[0], view.step[1])
    x, y = scene.x[agent], scene.y[agent]
    origin = along_lane(world, lane, x, y)
    first = origin - ROAD_REACH
    points, step = math.ceil((origin + ROAD_REACH - first) / spacing), (first + spacing) - first
    point = min(max(int(-first / step) - 1, 0), points - 1)  # all before it are at the start of the lane too
    while point < points:
        along = clip(first + point * step, 0.0, length)
        lane_x, lane_y = lane_point(world, lane, along)
        beyond = math.sqrt((lane_x - x) ** 2 + (lane_y - y) ** 2) - view.radius
        column, row = _cell(scene, view, lane_x - x, lane_y - y)
        if _has_cell(grid, column, row):
            grid[layer, column, row] = _shown(view, 1.0)
        point = points if along == length else point + max(int(beyond / (_STEEPEST * spacing)), 1)


@formula
def _through_range(value: float, ends: Floats) -> float:
    low, high = ends[0], ends[1]
    return value if math.isnan(low) else float(low + (normalised(value, low, high) + 1) * (high - low) / 2)


@formula
def _cell(scene: Scene, view: OccupancyGrid, dx: float, dy: float) -> tuple[int, int]:
    if view.aligned:
        cos, sin = scene.cos[agent_slot(scene)], scene.sin[agent_slot(scene)]
        dx, dy = cos * dx + sin * dy, cos * dy - sin * dx
    return math.floor((dx - view.corner[0]) / view.step[0]), math.floor((dy - view.corner[1]) / view.step[1])


@formula
def _has_cell(grid: NDArray[Any], column: int, row: int) -> bool:
    return bool(0 <= column < grid.shape[1] and 0 <= row < grid.shape[2])


@formula
def _shown(view: OccupancyGrid, value: float) -> float:
    value = clip(value, -view.limit, view.limit)
    return (value + 1) / 2 * 255 if view.as_image else value
