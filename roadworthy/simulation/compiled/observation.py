"""highway-env's Kinematics observation: a table of the agent and the vehicles nearest to it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints, Singles
from roadworthy.core.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.maths import clip, wrap_angle
from roadworthy.simulation.compiled.randomness import shuffle_partner
from roadworthy.simulation.compiled.scene import AGENT, LANE_WIDTH, MAX_SPEED, Highway, Scene

PERCEPTION = 5.0 * MAX_SPEED  # m
REAR_VIEW = 2 * LENGTH  # m, unless the agent is set to see behind
FEATURES = (
    *("x", "y", "vx", "vy"),  # relative to the agent, unless the observation is absolute
    *("presence", "heading", "cos_h", "sin_h", "cos_d", "sin_d", "long_off", "lat_off", "ang_off"),
)
_RELATIVE_FEATURES = 4
_Y = FEATURES.index("y")


class Kinematics(NamedTuple):
    features: Ints  # [column]: its place in FEATURES
    ranges: Floats  # [column, 2]: what is mapped to -1 and 1; NaN where the column stays as it is
    by_lanes: bool  # the range of y is that of one lane, and grows with the lanes of the episode
    limit: float  # on the size of a mapped value
    absolute: bool
    see_behind: bool
    shuffled: bool


def kinematics(options: Mapping[str, Any]) -> Kinematics:
    features = options.get("features") or ["presence", "x", "y", "vx", "vy"]
    extents = {"x": PERCEPTION, "y": LANE_WIDTH, "vx": 2 * MAX_SPEED, "vy": 2 * MAX_SPEED}
    ranges = options.get("features_range") or {name: (-extent, extent) for name, extent in extents.items()}
    mapped = ranges if options.get("normalize", True) else {}
    return Kinematics(
        features=np.array([FEATURES.index(name) for name in features]),
        ranges=np.array([mapped.get(name, (math.nan, math.nan)) for name in features], np.float64),
        by_lanes=not options.get("features_range"),
        limit=1.0 if options.get("clip", True) else math.inf,
        absolute=bool(options.get("absolute", False)),
        see_behind=bool(options.get("see_behind", False)),
        shuffled=options.get("order", "sorted") == "shuffled",
    )


@routine
def observe(scene: Scene, highway: Highway, vehicles: int, view: Kinematics, table: Singles) -> None:
    """Fill `table` [row, column]. Rows for which no vehicle is in view are zero."""
    rows, columns = table.shape
    if view.shuffled:
        seen = _first_in_view(scene, vehicles, view.see_behind, rows)
    else:
        seen = _nearest_in_view(scene, view.see_behind, rows)
    origin = _features(scene, scene.queue[0])
    for row in range(seen):
        values = _features(scene, scene.queue[row])
        for column in range(columns):
            feature = view.features[column]
            relative = row > 0 and feature < _RELATIVE_FEATURES and not view.absolute
            value = values[feature] - origin[feature] if relative else values[feature]
            low, high = view.ranges[column, 0], view.ranges[column, 1]
            if feature == _Y and view.by_lanes:
                low, high = low * highway.lanes, high * highway.lanes
            if not math.isnan(low):
                value = clip(-1 + (value - low) * 2 / (high - low), -view.limit, view.limit)
            table[row, column] = value
    for row in range(seen, rows):
        for column in range(columns):
            table[row, column] = 0
    if view.shuffled:
        for row in range(rows - 1, 1, -1):
            other = 1 + shuffle_partner(scene.generator, row - 1)
            for column in range(columns):
                table[row, column], table[other, column] = table[other, column], table[row, column]


@formula
def _features(scene: Scene, slot: int) -> tuple[float, ...]:
    """In the order of FEATURES. Nobody has a destination on these roads, so its direction is zero."""
    x, y, speed, heading = scene.x[slot], scene.y[slot], scene.speed[slot], scene.heading[slot]
    cos, sin, offset = scene.cos[slot], scene.sin[slot], y - scene.lane[slot] * LANE_WIDTH
    return x, y, speed * cos, speed * sin, 1.0, heading, cos, sin, 0.0, 0.0, x, offset, wrap_angle(heading)


@formula
def _in_view(scene: Scene, slot: int, see_behind: bool) -> bool:
    agent = scene.slot_of[AGENT]
    dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
    return bool(math.sqrt(dx * dx + dy * dy) < PERCEPTION and (see_behind or dx > -REAR_VIEW))


@routine
def _nearest_in_view(scene: Scene, see_behind: bool, rows: int) -> int:
    """Queue the agent and then the others by their distance along the road; return how many there are."""
    agent = np.int64(scene.slot_of[AGENT])
    scene.queue[0] = agent
    seen, ahead, behind, furthest = 1, agent + 1, agent - 1, 0.0
    while True:
        to_ahead = scene.x[ahead] - scene.x[agent]
        to_behind = scene.x[agent] - scene.x[behind] if behind >= 0 else math.inf
        distance = min(to_ahead, to_behind)
        if distance >= PERCEPTION or (seen >= rows and distance > furthest):
            return min(seen, rows)
        if to_behind < to_ahead:
            slot, behind = behind, behind - 1
        else:
            slot, ahead = ahead, ahead + 1
        if _in_view(scene, int(slot), see_behind):
            _enqueue(scene, int(slot), seen, distance)
            seen, furthest = seen + 1, distance


@formula
def _enqueue(scene: Scene, slot: int, place: int, distance: float) -> None:
    """Among vehicles exactly as far away, which staged ones can be, highway-env's list decides."""
    x = scene.x[scene.queue[0]]
    while (
        place > 1
        and abs(scene.x[scene.queue[place - 1]] - x) == distance
        and scene.identity[scene.queue[place - 1]] > scene.identity[slot]
    ):
        scene.queue[place] = scene.queue[place - 1]
        place -= 1
    scene.queue[place] = slot


@routine
def _first_in_view(scene: Scene, vehicles: int, see_behind: bool, rows: int) -> int:
    """The same in the order of highway-env's list, from which it takes the rows that it shuffles."""
    seen = 0
    for identity in range(vehicles):
        if seen < rows and _in_view(scene, scene.slot_of[identity], see_behind):
            scene.queue[seen] = scene.slot_of[identity]
            seen += 1
    return seen
