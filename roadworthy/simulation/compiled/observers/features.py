"""What highway-env's tables and grids can show of a vehicle."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import wrap_angle
from roadworthy.simulation.compiled.scene import OBSTACLE, Scene
from roadworthy.simulation.compiled.world import World, destination, lane_position

FEATURES = (
    *("x", "y", "vx", "vy"),  # relative to the agent, unless the observation is absolute
    *("presence", "cos_h", "sin_h", "cos_d", "sin_d", "heading", "long_off", "lat_off", "ang_off"),
)
X, Y, VX, VY, PRESENCE, COS_H, SIN_H, COS_D, SIN_D, HEADING, LONG_OFF, LAT_OFF, ANG_OFF = range(len(FEATURES))
MOST_COLUMNS = 32


def columns(features: Sequence[str], ranges: Mapping[str, Any]) -> dict[str, Any]:
    """`features` [column], -1 for one that no vehicle has; and `ranges` [column, 2], NaN for one without."""
    places, ends = np.zeros(MOST_COLUMNS, np.int64), np.zeros((MOST_COLUMNS, 2))
    places[: len(features)] = [FEATURES.index(name) if name in FEATURES else -1 for name in features]
    ends[: len(features)] = [ranges.get(name, (math.nan, math.nan)) for name in features]
    return {"features": places, "ranges": ends}


@formula
def feature_of(scene: Scene, world: World, slot: int, feature: int) -> float:
    if feature <= Y:
        return float(scene.x[slot] if feature == X else scene.y[slot])
    if feature <= VY:  # whatever a faulty sensor makes of an obstacle's speed
        return float(0.0 if scene.role[slot] == OBSTACLE else scene.vx[slot] if feature == VX else scene.vy[slot])
    if feature <= SIN_H:
        return float((1.0, scene.cos[slot], scene.sin[slot])[feature - PRESENCE])
    return _rare_feature(scene, world, slot, feature)


@routine
def _rare_feature(scene: Scene, world: World, slot: int, feature: int) -> float:
    if feature <= SIN_D:
        x, y = destination(scene, world, slot)
        dx, dy = x - scene.x[slot], y - scene.y[slot]
        return float((dx if feature == COS_D else dy) / math.sqrt(dx * dx + dy * dy) if dx or dy else 0.0)
    if scene.role[slot] == OBSTACLE:  # highway-env leaves these out for one
        return math.nan
    along, offset, lane_heading = lane_position(scene, world, slot)
    return float(
        (scene.heading[slot], along, offset, wrap_angle(scene.heading[slot] - lane_heading))[feature - HEADING]
    )


@formula
def normalised(value: float, low: float, high: float) -> float:
    """-1 at `low` and 1 at `high`."""
    return -1 + (value - low) * 2 / (high - low)
