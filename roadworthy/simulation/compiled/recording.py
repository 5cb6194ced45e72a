"""Writes a scene into the arrays of a Trace, as far as the Trace has channels for it."""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import formula, routine
from roadworthy.core.trace import NOBODY, Lane, Own, Side, Trace, neighbour_channel
from roadworthy.simulation.clearance import LENGTH, WIDTH, clearance
from roadworthy.simulation.compiled.lanes import on_road
from roadworthy.simulation.compiled.scene import AGENT, LANE_WIDTH, SPEED_LIMIT, Highway, Scene
from roadworthy.simulation.first_contact import Body, Contact, first_contact, touched_unflagged

_OWN_CHANNELS, _SIDES, _FIELDS, _PLACES = len(Own), len(Side), len(NOBODY), len(Lane) * len(Side)
_DIAGONAL = math.hypot(LENGTH, WIDTH)
_clearance = formula(clearance)


class TraceBuffers(NamedTuple):
    """The parts of a Trace that are written on each tick. With no channels, nothing is recorded."""

    values: Floats
    channels: Ints
    places: int  # a bit for each lane and side in which a neighbour is wanted
    wants_clearance: bool
    last_tick: Ints
    collided: Flags
    contact: Floats
    closed: Flags


def buffers_of(trace: Trace) -> TraceBuffers:
    first = neighbour_channel(Lane.LEFT, Side.AHEAD)
    places = {(channel - first) // _FIELDS for channel in trace.channels if channel >= first}
    wanted = np.array(trace.channels, np.int64), sum(1 << place for place in places), Own.CLEARANCE in trace.channels
    return TraceBuffers(trace.values, *wanted, trace.last_tick, trace.collided, trace.contact, trace.closed)


@formula
def record(scene: Scene, highway: Highway, buffers: TraceBuffers, row: int, tick: int) -> None:
    _read(scene, highway, buffers.places, buffers.wants_clearance, tick > 0)
    agent = scene.slot_of[AGENT]
    if tick == 0:
        scene.foreseen[0] = math.nan
        buffers.collided[row] = buffers.closed[row] = False
    elif _collides(scene, highway):
        scene.reading[Own.CLEARANCE.value] = 0.0
        buffers.collided[row] = buffers.closed[row] = True
        _, _, buffers.contact[row, 0], buffers.contact[row, 1] = scene.foreseen
    elif scene.x[agent] + scene.vx[agent] * highway.tick_seconds >= highway.end:
        buffers.closed[row] = on_road(scene, agent)
    for place in range(len(buffers.channels)):
        buffers.values[place, np.uint64(row), np.uint64(tick)] = scene.reading[np.uint64(buffers.channels[place])]
    buffers.last_tick[row] = tick


@routine
def _read(scene: Scene, highway: Highway, places: int, wants_clearance: bool, moving: bool) -> None:
    slot, reading = scene.slot_of[AGENT], scene.reading
    reading[Own.LANE_MOVE.value] = scene.lane[slot] - reading[Own.LANE.value] if moving else 0.0
    reading[Own.TARGET_MOVE.value] = scene.target_lane[slot] - reading[Own.TARGET_LANE.value] if moving else 0.0
    reading[Own.SPEED.value] = scene.speed[slot]
    reading[Own.LANE_SPEED.value] = scene.vx[slot]
    reading[Own.HEADING.value] = scene.heading[slot]
    reading[Own.OFFSET.value] = scene.y[slot] - scene.lane[slot] * LANE_WIDTH
    reading[Own.LANE.value] = scene.lane[slot]
    reading[Own.TARGET_LANE.value] = scene.target_lane[slot]
    reading[Own.TARGET_SPEED.value] = scene.target_speed[slot]
    reading[Own.SPEED_LIMIT.value] = SPEED_LIMIT
    reading[Own.ON_ROAD.value] = on_road(scene, slot)
    reading[Own.LANES.value] = highway.lanes
    reading[Own.CROSSING_DISTANCE.value] = reading[Own.CROSSING_TIME.value] = math.inf
    if wants_clearance:
        reading[Own.CLEARANCE.value] = 0.0 if scene.crashed[slot] else _least_clearance(scene, highway)
    for place in range(_PLACES):
        if places >> place & 1:
            fields = neighbour(scene, highway, place // _SIDES, 1 if place % _SIDES == Side.AHEAD.value else -1)
            for field in range(_FIELDS):
                reading[_OWN_CHANNELS + place * _FIELDS + field] = fields[field]


@formula
def neighbour(scene: Scene, highway: Highway, which: int, step: int) -> tuple[float, float, float, float]:
    agent = scene.slot_of[AGENT]
    lane = scene.target_lane[agent] if which == Lane.TARGET.value else scene.lane[agent] + which - Lane.OWN.value
    slot, vehicles = np.uint32(agent + step), np.uint32(highway.vehicles)  # one step behind slot 0 is past the end
    if not 0 <= lane < highway.lanes:
        return NOBODY
    while slot < vehicles and scene.lane[slot] != lane:
        slot = np.uint32(slot + step)
    if slot >= vehicles:
        return NOBODY
    return (
        abs(scene.x[slot] - scene.x[agent]) - LENGTH,
        scene.vx[slot],
        scene.acceleration[slot],
        float(scene.identity[slot]),
    )


@formula
def _least_clearance(scene: Scene, highway: Highway) -> float:
    agent, vehicles, least = scene.slot_of[AGENT], np.uint32(highway.vehicles), math.inf
    for step in (1, -1):
        slot = np.uint32(agent + step)
        while slot < vehicles and abs(scene.x[slot] - scene.x[agent]) - 1.5 * _DIAGONAL < least:
            dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
            least = min(least, _clearance(dx, dy, scene.cos[agent], scene.sin[agent], scene.cos[slot], scene.sin[slot]))
            slot = np.uint32(slot + step)
    return least


@formula
def _body(scene: Scene, slot: int) -> Body:
    return Body(scene.x[slot], scene.y[slot], scene.cos[slot], scene.sin[slot], scene.speed[slot], LENGTH, WIDTH)


@formula
def _collides(scene: Scene, highway: Highway) -> bool:
    """If so, `foreseen` holds the first contact. highway-env flags most a tick after it has foreseen them."""
    agent, dt = scene.slot_of[AGENT], highway.tick_seconds
    if scene.crashed[agent]:
        if math.isnan(scene.foreseen[0]):
            _note_first_contact(scene, highway, -dt, 0.0)
        return True
    if scene.impact_from[agent]:
        _note_first_contact(scene, highway, 0.0, dt)
        return False
    for step in (1, -1):
        slot = np.uint32(agent + step)
        while slot < highway.vehicles and abs(scene.x[slot] - scene.x[agent]) <= _DIAGONAL + 2 * scene.top_speed * dt:
            if _touched_unflagged(scene, agent, int(slot), dt):
                _note_first_contact(scene, highway, -dt, 0.0)
                return True
            slot = np.uint32(slot + step)
    return False


@formula
def _touched_unflagged(scene: Scene, agent: int, slot: int, dt: float) -> bool:
    turned = abs(scene.sin[agent]) + abs(scene.sin[slot])
    if abs(scene.y[slot] - scene.y[agent]) > WIDTH + turned * (LENGTH / 2 + scene.top_speed * dt):
        return False  # clear sideways, as nearly all are
    return bool(touched_unflagged(_body(scene, agent), _body(scene, slot), scene.speed[agent], dt))


@routine
def _note_first_contact(scene: Scene, highway: Highway, earliest: float, latest: float) -> None:
    agent, first = scene.slot_of[AGENT], Contact(math.inf, math.inf, 0.0, 0.0)
    for slot in range(highway.vehicles):
        if slot != agent:
            contact = first_contact(_body(scene, agent), _body(scene, slot), earliest, latest)
            if (contact.miss, contact.seconds) < (first.miss, first.seconds):
                first = contact
    scene.foreseen[0], scene.foreseen[1], scene.foreseen[2], scene.foreseen[3] = first
