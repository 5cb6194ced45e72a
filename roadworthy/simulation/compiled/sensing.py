"""Faulty sensors: what they perceive is put in a scene of its own, for any observer to look at."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.core.trace import IDENTITY_FIELD, Lane, Side
from roadworthy.simulation.compiled.recording import FIELDS, OWN_CHANNELS, SIDES
from roadworthy.simulation.compiled.scene import OBSTACLE, Scene, agent_slot, copy_vehicle, count_up
from roadworthy.simulation.compiled.vehicles.bicycle import face
from roadworthy.simulation.compiled.vehicles.drivers import put_vehicle
from roadworthy.simulation.compiled.world import World, arrange, is_sorted, lane_position, read_neighbours
from roadworthy.simulation.physics.faults import Faults
from roadworthy.simulation.physics.perception import (
    COLUMNS,
    GHOST,
    GHOST_MEMORY,
    HEADING,
    IDENTITY,
    MEMORY,
    SPEED,
    X,
    Y,
    perceive,
)

_LEADER = Lane.OWN * SIDES + Side.AHEAD  # its place among the neighbours
UNKNOWN = -1  # in `origin`


class Sensors(NamedTuple):
    faults: NDArray[Any]  # [row]
    memory: Floats  # [row, identity, MEMORY]
    ghosts: Floats  # [row, GHOST_MEMORY]
    tables: Floats  # [2, vehicle, column]: room for the truth and for what is seen of it
    reach: float  # m


def blank_sensors(faults: NDArray[Any], identities: int, reach: float) -> Sensors:
    memory, ghosts = np.zeros((len(faults), identities, MEMORY)), np.zeros((len(faults), GHOST_MEMORY))
    return Sensors(faults, memory, ghosts, np.zeros((2, identities + 1, COLUMNS)), reach)


@formula
def sense(scene: Scene, world: World, sensors: Sensors, row: int, perceived: Scene) -> None:
    truth, seen, agent, faults = sensors.tables[0], sensors.tables[1], agent_slot(scene), sensors.faults[row]
    _describe(scene, agent, truth[0])
    truth[0, HEADING], near = lane_position(scene, world, agent).heading, 1
    for slot in scene.slot_of[: scene.things]:
        distance_squared = (scene.x[slot] - scene.x[agent]) ** 2 + (scene.y[slot] - scene.y[agent]) ** 2
        if slot != agent and distance_squared < sensors.reach**2:
            _describe(scene, slot, truth[near])
            near += 1
    memory, ghost, leader = sensors.memory[row], sensors.ghosts[row], _leader(scene, world, faults)
    count = perceive(truth[:near], leader, faults, scene.ticks, scene.tick_seconds, memory, ghost, seen)
    _fill(scene, world, seen[:count], perceived)


@formula
def _leader(scene: Scene, world: World, faults: Faults) -> int:
    """Its identity, where a dropout needs it."""
    if not faults.dropout_seconds:
        return -1
    read_neighbours(scene, world, 1 << _LEADER, 0.0, scene.reading[OWN_CHANNELS:])
    return int(scene.reading[OWN_CHANNELS + _LEADER * FIELDS + IDENTITY_FIELD])


@formula
def _describe(scene: Scene, slot: int, row: Floats) -> None:
    row[IDENTITY], row[X], row[Y] = scene.identity[slot], scene.x[slot], scene.y[slot]
    row[HEADING], row[SPEED] = scene.heading[slot], scene.speed[slot]


@routine
def _fill(scene: Scene, world: World, seen: Floats, perceived: Scene) -> None:
    """The agent comes first in that scene's list, and any ghost last of the vehicles."""
    perceived.agent, perceived.speed_index, perceived.lanes_at_start = 0, scene.speed_index, scene.lanes_at_start
    perceived.wheel, perceived.world = scene.wheel, scene.world
    copy_vehicle(scene, agent_slot(scene), perceived, 0)
    count = vehicles = 1
    for obstacles in (False, True):
        vehicles = count
        for vehicle in seen:
            slot = UNKNOWN if vehicle[IDENTITY] == GHOST else _slot_with(scene, world, int(vehicle[IDENTITY]))
            if obstacles != (slot != UNKNOWN and scene.role[slot] == OBSTACLE):
                continue
            if slot == UNKNOWN:
                put_vehicle(perceived, count, vehicle[X], vehicle[Y], vehicle[HEADING], vehicle[SPEED])
            else:
                copy_vehicle(scene, slot, perceived, count)
                perceived.x[count], perceived.y[count], perceived.speed[count] = vehicle[X], vehicle[Y], vehicle[SPEED]
                perceived.heading[count] = vehicle[HEADING]
                face(perceived, count)
            count += 1
    for place in range(count):
        perceived.identity[place] = perceived.slot_of[place] = place
    count_up(perceived, vehicles, count)
    arrange(perceived, world)


@formula
def _slot_with(scene: Scene, world: World, identity: int) -> int:
    """Where nobody enters or leaves, an identity is a place."""
    place = identity if is_sorted(world) else 0
    while scene.identity[scene.slot_of[place]] != identity:
        place += 1
    return int(np.int64(scene.slot_of[place]))
