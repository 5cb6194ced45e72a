"""The Kinematics observation, and the exit road's: a table of the agent and the vehicles nearest to it."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Protocol

import numpy as np

from roadworthy.core.arrays import Floats, Ints, Singles
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.observers.features import (
    COS_D,
    MOST_COLUMNS,
    SIN_D,
    VY,
    X,
    Y,
    columns,
    feature_of,
    normalised,
)
from roadworthy.simulation.compiled.observers.observer import View, observe
from roadworthy.simulation.compiled.randomness import State, shuffle_partner
from roadworthy.simulation.compiled.scene import LANE_WIDTH, MAX_SPEED, OBSTACLE, Scene, agent_slot
from roadworthy.simulation.compiled.world import World, distance_along, is_sorted
from roadworthy.simulation.physics.clearance import LENGTH

PERCEPTION = 5.0 * MAX_SPEED  # m
REAR_VIEW = 2 * LENGTH  # m, unless the agent is set to see behind
_EXIT_LANE_START = 400.0  # m


class Kinematics(Protocol):
    features: Annotated[Ints, MOST_COLUMNS]
    ranges: Annotated[Floats, MOST_COLUMNS, 2]
    by_lanes: bool  # the range of y is that of one lane, and grows with the lanes at the start
    limit: float  # on the size of a normalised value
    own_origin: float  # m, from which the agent's own x is measured
    absolute: bool
    see_behind: bool
    sees_obstacles: bool
    sees_intentions: bool
    nearest_first: bool  # or else the rows are taken in the order of highway-env's list
    shuffled: bool


def kinematics(options: Mapping[str, Any], config: Mapping[str, Any]) -> View:
    extents = {"x": PERCEPTION, "y": LANE_WIDTH, "vx": 2 * MAX_SPEED, "vy": 2 * MAX_SPEED}
    ranges = options.get("features_range") or {name: (-extent, extent) for name, extent in extents.items()}
    features, shuffled = (
        options.get("features") or ["presence", "x", "y", "vx", "vy"],
        options.get("order") == "shuffled",
    )
    is_exit = options["type"] == "ExitObservation"
    return Kinematics, columns(features, ranges if options.get("normalize", True) else {}) | {
        "by_lanes": not options.get("features_range"),
        "limit": 1.0 if options.get("clip", True) else math.inf,
        "own_origin": _EXIT_LANE_START if is_exit else 0.0,
        "absolute": options.get("absolute", False),
        "see_behind": options.get("see_behind", False),
        "sees_obstacles": options.get("include_obstacles", True) and not is_exit,
        "sees_intentions": options.get("observe_intentions", False),
        "nearest_first": is_exit or not shuffled,
        "shuffled": shuffled,
    }


@version_of(observe, Kinematics)
def _observe(scene: Scene, world: World, view: Kinematics, generator: State, table: Singles) -> None:
    """`table` is [row, column]. Rows for which no vehicle is in view are zero."""
    rows, agent = len(table), agent_slot(scene)
    scene.queue[0] = agent
    if is_sorted(world) and view.nearest_first:
        seen = _queue_outwards(scene, world, view, rows)
    else:
        seen = _queue_in_view(scene, world, view, rows)
    for column in range(table.shape[1]):
        feature, low, high = view.features[column], view.ranges[column, 0], view.ranges[column, 1]
        if feature == Y and view.by_lanes:
            low, high = low * scene.lanes_at_start, high * scene.lanes_at_start
        own = feature_of(scene, world, agent, feature)
        origin = own if feature <= VY and not view.absolute else 0.0
        hidden = COS_D <= feature <= SIN_D and not view.sees_intentions
        table[0, column] = _shown(own - view.own_origin if feature == X else own, low, high, view.limit)
        for row in range(1, seen):
            value = 0.0 if hidden else feature_of(scene, world, int(np.int64(scene.queue[row])), feature) - origin
            table[row, column] = _shown(value, low, high, view.limit)
        for row in range(seen, rows):
            table[row, column] = 0
    for row in range(rows - 1 if view.shuffled else 0, 1, -1):
        other = 1 + shuffle_partner(generator, row - 1)
        for column in range(table.shape[1]):
            table[row, column], table[other, column] = table[other, column], table[row, column]


@formula
def _shown(value: float, low: float, high: float, limit: float) -> float:
    return value if math.isnan(low) else clip(normalised(value, low, high), -limit, limit)


@formula
def _in_view(scene: Scene, view: Kinematics, slot: int, distance: float) -> bool:
    """`distance` is along the agent's lane."""
    dx, dy = scene.x[slot] - scene.x[scene.queue[0]], scene.y[slot] - scene.y[scene.queue[0]]
    if math.sqrt(dx * dx + dy * dy) >= PERCEPTION:
        return False
    if scene.role[slot] == OBSTACLE:
        return view.sees_obstacles and distance > -REAR_VIEW
    return view.see_behind or distance > -REAR_VIEW


@routine
def _queue_in_view(scene: Scene, world: World, view: Kinematics, rows: int) -> int:
    """Queue the others after the agent, and return how many rows they all fill."""
    agent, seen, distances = agent_slot(scene), 1, scene.distances
    for place in range(scene.things):
        slot = int(np.int64(scene.slot_of[place]))
        distance = distance_along(scene, world, agent, slot)
        if slot != agent and _in_view(scene, view, slot, distance):
            _enqueue(scene, distances, slot, seen, abs(distance) if view.nearest_first else 0.0)
            seen += 1
    return min(seen, rows)


@routine
def _queue_outwards(scene: Scene, world: World, view: Kinematics, rows: int) -> int:
    """The same where the slots are sorted, so that most need no look."""
    agent, distances = agent_slot(scene), scene.distances
    seen, ahead, behind, furthest = 1, agent + 1, agent - 1, 0.0
    while True:
        to_ahead = scene.x[ahead] - scene.x[agent]
        to_behind = scene.x[agent] - scene.x[behind] if behind >= 0 else math.inf
        distance = min(to_ahead, to_behind)
        if distance >= PERCEPTION or (seen >= rows and distance > furthest):
            return min(seen, rows)
        if to_behind < to_ahead:
            slot, behind = behind, behind - 1 if view.see_behind or to_behind < REAR_VIEW else -1
        else:
            slot, ahead = ahead, ahead + 1
        if _in_view(scene, view, slot, scene.x[slot] - scene.x[agent]):
            _enqueue(scene, distances, slot, seen, distance)
            seen, furthest = seen + 1, distance


@formula
def _enqueue(scene: Scene, distances: Floats, slot: int, place: int, distance: float) -> None:
    """Among vehicles exactly as far away, which staged ones can be, highway-env's list decides."""
    while place > 1 and (
        distances[place - 1] > distance
        or (distances[place - 1] == distance and scene.identity[scene.queue[place - 1]] > scene.identity[slot])
    ):
        scene.queue[place], distances[place] = scene.queue[place - 1], distances[place - 1]
        place -= 1
    scene.queue[place], distances[place] = slot, distance
