"""The Lidar observation: the distance to the nearest body in each direction, and the rate at which it grows."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from roadworthy.core.arrays import Singles
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled.maths import arctangent, sin_cos
from roadworthy.simulation.compiled.observers.observer import View, observe
from roadworthy.simulation.compiled.randomness import State
from roadworthy.simulation.compiled.scene import Scene, agent_slot, length_of
from roadworthy.simulation.compiled.world import World
from roadworthy.simulation.physics.clearance import WIDTH

_DISTANCE, _SPEED = range(2)


class Lidar(Protocol):
    reach: float  # m
    sector: float  # rad
    unit: float  # m, or m/s


def lidar(options: Mapping[str, Any], config: Mapping[str, Any]) -> View:
    reach, sector = options.get("maximum_range", 60), 2 * math.pi / options.get("cells", 16)
    return Lidar, {"reach": reach, "sector": sector, "unit": reach if options.get("normalize", True) else 1}


@version_of(observe, Lidar)
def _observe(scene: Scene, world: World, view: Lidar, generator: State, cells: Singles) -> None:
    cells[:] = view.reach
    agent = agent_slot(scene)
    for place in range(scene.things):
        slot = int(np.int64(scene.slot_of[place]))
        dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
        distance = math.sqrt(dx * dx + dy * dy)
        if slot != agent and distance <= view.reach:
            centre = math.floor(_bearing(view, dx, dy) / view.sector) % len(cells)
            _keep_nearer(scene, view, slot, cells, centre, distance - WIDTH / 2)
            _trace_body(scene, view, slot, dx, dy, cells)
    for cell in cells:
        cell[_DISTANCE], cell[_SPEED] = cell[_DISTANCE] / view.unit, cell[_SPEED] / view.unit


@formula
def _bearing(view: Lidar, dx: float, dy: float) -> float:
    """From the start of the first sector."""
    return arctangent(dy, dx) + view.sector / 2


@routine
def _trace_body(scene: Scene, view: Lidar, slot: int, dx: float, dy: float, cells: Singles) -> None:
    """With the rays of the sectors between its corners, or of all if those are in one."""
    cos, sin, half_length, least, most = (
        scene.cos[slot],
        scene.sin[slot],
        length_of(scene, slot) / 2,
        math.inf,
        -math.inf,
    )
    for ahead in (-half_length, half_length):
        for aside in (-WIDTH / 2, WIDTH / 2):
            bearing = _bearing(view, dx + cos * ahead - sin * aside, dy + sin * ahead + cos * aside)
            least, most = min(least, bearing), max(most, bearing)
    if least < -math.pi / 2 and most > math.pi / 2:
        least, most = most, least + 2 * math.pi
    first, last = math.floor(least / view.sector) % len(cells), math.floor(most / view.sector) % len(cells)
    for turn in range(first, last + 1 if first < last else last + 1 + len(cells)):
        cell = turn % len(cells)
        ray_sin, ray_cos = sin_cos(cell * view.sector)
        enters, leaves = _within(dx * cos + dy * sin, ray_cos * cos + ray_sin * sin, half_length)
        enters_aside, leaves_aside = _within(dy * cos - dx * sin, ray_sin * cos - ray_cos * sin, WIDTH / 2)
        if max(enters, enters_aside, 0.0) <= min(leaves, leaves_aside) and max(enters, enters_aside) <= view.reach:
            _keep_nearer(scene, view, slot, cells, cell, max(enters, enters_aside))


@formula
def _within(centre: float, pace: float, half: float) -> tuple[float, float]:
    """The metres of a ray between which it is within `half` of `centre` along one axis."""
    one, other = (centre - half) / pace, (centre + half) / pace
    return min(one, other), max(one, other)


@formula
def _keep_nearer(scene: Scene, view: Lidar, slot: int, cells: Singles, cell: int, distance: float) -> None:
    if distance <= cells[cell, _DISTANCE]:
        (sin, cos), agent = sin_cos(cell * view.sector), agent_slot(scene)
        cells[cell, _DISTANCE] = distance
        cells[cell, _SPEED] = (scene.vx[slot] - scene.vx[agent]) * cos + (scene.vy[slot] - scene.vy[agent]) * sin
