"""Observing through faulty sensors: what they perceive is put in a scene of its own, for the observer to look at."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.core.trace import Lane
from roadworthy.simulation.compiled.lanes import closest_lane
from roadworthy.simulation.compiled.maths import sin_cos
from roadworthy.simulation.compiled.recording import neighbour
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene, blank_scenes
from roadworthy.simulation.faults import Faults
from roadworthy.simulation.perception import COLUMNS, GHOST_MEMORY, HEADING, IDENTITY, MEMORY, SPEED, X, Y, perceive

_GENERATOR_WORDS = 6


class Sensors(NamedTuple):
    """With no memory, the sensors show the truth."""

    memory: Floats  # [row, identity, MEMORY]
    ghosts: Floats  # [row, GHOST_MEMORY]
    tables: Floats  # [2, vehicle, column]: room for the truth and for what is seen of it
    scenes: NDArray[Any]  # one, for what is seen
    reach: float  # m


def blank_sensors(rows: int, vehicles: int, slots: int, reach: float) -> Sensors:
    memory, ghosts = np.zeros((rows, vehicles, MEMORY)), np.zeros((rows, GHOST_MEMORY))
    return Sensors(memory, ghosts, np.zeros((2, vehicles + 1, COLUMNS)), blank_scenes(1, slots), reach)


@routine
def sense(scene: Scene, highway: Highway, faults: Faults, sensors: Sensors, row: int) -> int:
    """Fill the sensors' scene, and return how many vehicles it has, with the agent."""
    truth, seen, agent = sensors.tables[0], sensors.tables[1], int(scene.slot_of[AGENT])
    _describe(scene, agent, truth[0])
    truth[0, HEADING], near = 0.0, 1
    for identity in range(1, highway.vehicles):
        slot = int(scene.slot_of[identity])
        if (scene.x[slot] - scene.x[agent]) ** 2 + (scene.y[slot] - scene.y[agent]) ** 2 < sensors.reach**2:
            _describe(scene, slot, truth[near])
            near += 1
    leader = int(neighbour(scene, highway, Lane.OWN.value, 1)[3])
    memory, ghost = sensors.memory[row], sensors.ghosts[row]
    count = perceive(truth[:near], leader, faults, scene.ticks, highway.tick_seconds, memory, ghost, seen[1:]) + 1
    _describe(scene, agent, seen[0])
    _fill(sensors.scenes[0], seen, count, highway.lanes)
    return count


@formula
def _describe(scene: Scene, slot: int, row: Floats) -> None:
    row[IDENTITY], row[X], row[Y] = scene.identity[slot], scene.x[slot], scene.y[slot]
    row[HEADING], row[SPEED] = scene.heading[slot], scene.speed[slot]


@formula
def _fill(scene: Scene, seen: Floats, count: int, lanes: int) -> None:
    """Sorted along the road. A vehicle's identity there is its place in `seen`, as in highway-env's list."""
    for identity in range(count):
        slot = identity
        while slot > 0 and seen[scene.identity[slot - 1], X] > seen[identity, X]:
            scene.identity[slot] = scene.identity[slot - 1]
            slot -= 1
        scene.identity[slot] = identity
    for slot in range(count):
        vehicle = seen[scene.identity[slot]]
        scene.slot_of[scene.identity[slot]] = slot
        scene.x[slot], scene.y[slot], scene.speed[slot] = vehicle[X], vehicle[Y], vehicle[SPEED]
        scene.heading[slot], scene.lane[slot] = vehicle[HEADING], closest_lane(vehicle[Y], lanes)
        scene.sin[slot], scene.cos[slot] = sin_cos(vehicle[HEADING])
    scene.x[count] = math.inf


@formula
def copy_generator(source: Scene, target: Scene) -> None:
    """A shuffled observation draws from the episode's, whichever scene it looks at."""
    for word in range(_GENERATOR_WORDS):
        target.generator[word] = source.generator[word]
