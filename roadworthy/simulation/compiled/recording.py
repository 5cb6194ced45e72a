"""Writes a scene into the arrays of a Trace."""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.arrays import Flags, Floats, Ints
from roadworthy.jit import formula
from roadworthy.simulation.clearance import LENGTH, WIDTH, clearance
from roadworthy.simulation.compiled.lanes import on_road
from roadworthy.simulation.compiled.scene import AGENT, LANE_WIDTH, SPEED_LIMIT, Highway, Scene
from roadworthy.simulation.trace import NOBODY, Lane, Own, Side, Trace


class Tape(NamedTuple):
    """The fields of a Trace that are written on each tick. With no rows, nothing is recorded."""

    own: Floats
    around: Floats
    last_tick: Ints
    collided: Flags
    contact: Floats


def tape_of(trace: Trace) -> Tape:
    return Tape(trace.own, trace.around, trace.last_tick, trace.collided, trace.contact)


@formula
def record_agent(scene: Scene, highway: Highway, own: Floats, row: int, tick: int) -> None:
    slot, before = scene.slot_of[AGENT], max(tick - 1, 0)
    own[Own.SPEED.value, row, tick] = scene.speed[slot]
    own[Own.LANE_SPEED.value, row, tick] = scene.speed[slot] * scene.cos[slot]
    own[Own.HEADING.value, row, tick] = scene.heading[slot]
    own[Own.OFFSET.value, row, tick] = scene.y[slot] - scene.lane[slot] * LANE_WIDTH
    own[Own.LANE.value, row, tick] = scene.lane[slot]
    own[Own.LANE_MOVE.value, row, tick] = scene.lane[slot] - own[Own.LANE.value, row, before]
    own[Own.TARGET_LANE.value, row, tick] = scene.target_lane[slot]
    own[Own.TARGET_MOVE.value, row, tick] = scene.target_lane[slot] - own[Own.TARGET_LANE.value, row, before]
    own[Own.TARGET_SPEED.value, row, tick] = scene.target_speed[slot]
    own[Own.SPEED_LIMIT.value, row, tick] = SPEED_LIMIT
    own[Own.ON_ROAD.value, row, tick] = on_road(scene, slot)
    own[Own.LANES.value, row, tick] = highway.lanes
    own[Own.CROSSING_DISTANCE.value, row, tick] = own[Own.CROSSING_TIME.value, row, tick] = math.inf
    own[Own.CLEARANCE.value, row, tick] = 0.0 if scene.crashed[slot] else _least_clearance(scene, highway)


_clearance = formula(clearance)
_EXTENT = 1.5 * math.hypot(LENGTH, WIDTH)  # m; no clearance is less than the distance of the centres minus this


@formula
def _least_clearance(scene: Scene, highway: Highway) -> float:
    agent, least = np.int64(scene.slot_of[AGENT]), math.inf
    for step in (1, -1):
        slot = agent + step
        while 0 <= slot < highway.vehicles and abs(scene.x[slot] - scene.x[agent]) - _EXTENT < least:
            dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
            least = min(least, _clearance(dx, dy, scene.cos[agent], scene.sin[agent], scene.cos[slot], scene.sin[slot]))
            slot += step
    return least


@formula
def record_neighbours(scene: Scene, highway: Highway, around: Floats, row: int, tick: int) -> None:
    agent = np.int64(scene.slot_of[AGENT])
    for place in range(around.shape[0]):
        lane = scene.target_lane[agent] if place == Lane.TARGET.value else scene.lane[agent] + place - Lane.OWN.value
        for side in range(around.shape[1]):
            step = 1 if side == Side.AHEAD.value else -1
            slot = agent + step if 0 <= lane < highway.lanes else np.int64(-1)
            while 0 <= slot < highway.vehicles and scene.lane[slot] != lane:
                slot += step
            fields = _as_neighbour(scene, int(slot), int(agent)) if 0 <= slot < highway.vehicles else NOBODY
            for field in range(len(fields)):
                around[place, side, field, row, tick] = fields[field]


@formula
def _as_neighbour(scene: Scene, slot: int, agent: int) -> tuple[float, float, float, float]:
    gap = abs(scene.x[slot] - scene.x[agent]) - LENGTH
    return gap, scene.speed[slot] * scene.cos[slot], scene.acceleration[slot], float(scene.identity[slot])


@formula
def record_contact(scene: Scene, highway: Highway, contact: Floats, row: int) -> None:
    """Where the nearest other wreck is, as the agent sees it."""
    agent, least = scene.slot_of[AGENT], math.inf
    for slot in range(highway.vehicles):
        dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
        if slot != agent and scene.crashed[slot] and dx * dx + dy * dy < least:
            least = dx * dx + dy * dy
            contact[row, 0] = dx * scene.cos[agent] + dy * scene.sin[agent]
            contact[row, 1] = dy * scene.cos[agent] - dx * scene.sin[agent]
