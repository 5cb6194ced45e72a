"""The TimeToCollision observation: when the agent would meet somebody, at three speeds and in three lanes."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Protocol

import numpy as np

from roadworthy.core.arrays import Floats, Singles
from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled.maths import not_zero
from roadworthy.simulation.compiled.observers.observer import View, observe
from roadworthy.simulation.compiled.randomness import State
from roadworthy.simulation.compiled.scene import Scene, agent_slot
from roadworthy.simulation.compiled.world import World, distance_along, lane_number, lanes_abreast, shares_road
from roadworthy.simulation.physics.clearance import LENGTH

MOST_SPEEDS = 256


class TimeToCollision(Protocol):
    target_speeds: Annotated[Floats, MOST_SPEEDS]
    top_speed_index: int
    cell_seconds: float


def time_to_collision(options: Mapping[str, Any], config: Mapping[str, Any]) -> View:
    speeds = config["action"].get("target_speeds") or [20, 25, 30]
    return TimeToCollision, {
        "target_speeds": np.resize(speeds, MOST_SPEEDS),
        "top_speed_index": len(speeds) - 1,
        "cell_seconds": 1 / config["policy_frequency"],
    }


@version_of(observe, TimeToCollision)
def _observe(scene: Scene, world: World, view: TimeToCollision, generator: State, grid: Singles) -> None:
    """`grid` is [speed, lane, time], each from one below the agent's own. A lane that the road lacks is full."""
    agent = agent_slot(scene)
    own, abreast = lane_number(world, scene.lane[agent]), lanes_abreast(world, scene.lane[agent])
    for side in range(3):
        grid[:, side] = 0 if 0 <= own + side - 1 < abreast else 1
    for slot in range(scene.vehicles):
        side = lane_number(world, scene.lane[slot]) - own + 1
        in_any_lane = lanes_abreast(world, scene.lane[slot]) != abreast
        if slot == agent or not (in_any_lane or 0 <= side < 3) or not shares_road(scene, world, agent, slot):
            continue
        distance = distance_along(scene, world, agent, slot)
        towards = scene.speed[slot] * (scene.cos[slot] * scene.cos[agent] + scene.sin[slot] * scene.sin[agent])
        for gear in range(3):
            speed = view.target_speeds[min(max(scene.speed_index + gear - 1, 0), view.top_speed_index)]
            for lane in range(3 if speed != scene.speed[slot] else 0):
                if in_any_lane or lane == side:
                    _mark(grid[gear, lane], distance, not_zero(speed - towards), view.cell_seconds)


@formula
def _mark(times: Singles, distance: float, closing: float, cell_seconds: float) -> None:
    """1 where the centres would meet, and a half where the bumpers would."""
    for margin, cost in ((0.0, 1.0), (-LENGTH, 0.5), (LENGTH, 0.5)):
        cells = (distance + margin) / closing / cell_seconds
        if 0 <= cells < len(times):
            for cell in range(int(cells), min(math.ceil(cells) + 1, len(times))):
                times[cell] = max(times[cell], cost)
