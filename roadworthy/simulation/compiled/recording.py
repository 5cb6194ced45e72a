"""Writes a scene into the arrays of a Trace, as far as the Trace has channels for it."""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import formula, routine
from roadworthy.core.trace import NOBODY, Lane, Own, Side, Trace, neighbour_channel
from roadworthy.simulation.compiled.contact import DIAGONAL
from roadworthy.simulation.compiled.maths import sin_cos
from roadworthy.simulation.compiled.scene import DIRECT, Scene, agent_slot, length_of
from roadworthy.simulation.compiled.world import (
    LanePosition,
    World,
    crossing_traffic,
    is_last_lane,
    is_sorted,
    lane_length,
    lane_number,
    lane_position,
    lane_width,
    lanes_abreast,
    lanes_between,
    on_road,
    read_neighbours,
    speed_limit,
)
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH, clearance, side_entered
from roadworthy.simulation.physics.first_contact import Body, Contact, first_contact, touched_unflagged
from roadworthy.simulation.roads.initial_state import END_MARGIN

OWN_CHANNELS, SIDES, FIELDS, PLACES = len(Own), len(Side), len(NOBODY), len(Lane) * len(Side)
_clearance, _side_entered = formula(clearance), formula(side_entered)


class TraceBuffers(NamedTuple):
    """The parts of a Trace that are written on each tick. With no channels, nothing is recorded."""

    values: Floats
    channels: Ints
    places: int  # a bit for each lane and side in which a neighbour is wanted
    wants_clearance: bool
    wants_crossing: bool
    last_tick: Ints
    collided: Flags
    contact: Floats
    closed: Flags
    accompanied: Flags


def buffers_of(trace: Trace) -> TraceBuffers:
    first, channels = neighbour_channel(Lane.LEFT, Side.AHEAD), trace.channels
    places = sum(1 << place for place in {(channel - first) // FIELDS for channel in channels if channel >= first})
    crossing = Own.CROSSING_DISTANCE in channels or Own.CROSSING_TIME in channels
    wanted = np.array(channels, np.int64), places, Own.CLEARANCE in channels, crossing
    return TraceBuffers(
        trace.values, *wanted, trace.last_tick, trace.collided, trace.contact, trace.closed, trace.accompanied
    )


@formula
def shift_of(place: int, target_shift: float) -> float:
    """How many lanes to the right of the agent's the neighbour of that place is."""
    return target_shift if place // SIDES == Lane.TARGET.value else float(place // SIDES - Lane.OWN.value)


@formula
def record(scene: Scene, world: World, buffers: TraceBuffers, row: int) -> None:
    agent, tick = agent_slot(scene), scene.ticks
    if tick == 0:
        scene.foreseen[0], scene.recorded_lane, scene.recorded_target_lane = (
            math.nan,
            scene.lane[agent],
            scene.lane[agent],
        )
        buffers.collided[row] = buffers.closed[row] = buffers.accompanied[row] = False
    leaving = _read(scene, world, buffers.places, buffers.wants_clearance, buffers.wants_crossing)
    if tick > 0:
        buffers.accompanied[row] |= scene.things > 1
        if _collides(scene, world):
            scene.reading[Own.CLEARANCE.value] = 0.0
            buffers.collided[row] = buffers.closed[row] = True
            _, _, buffers.contact[row, 0], buffers.contact[row, 1] = scene.foreseen
        elif leaving and scene.ends_with_road:
            buffers.closed[row] = on_road(scene, world, agent) and is_last_lane(scene, world)
    for place in range(len(buffers.channels)):
        buffers.values[place, np.uint64(row), np.uint64(tick)] = scene.reading[np.uint64(buffers.channels[place])]
    buffers.last_tick[row] = tick


@routine
def _read(scene: Scene, world: World, places: int, wants_clearance: bool, wants_crossing: bool) -> bool:
    """Returns whether the agent is about to pass the end of its lane."""
    slot, reading = agent_slot(scene), scene.reading
    lane, target, speed = scene.lane[slot], scene.target_lane[slot], scene.speed[slot]
    position, steers = lane_position(scene, world, slot), scene.role[slot] == DIRECT
    if steers:
        target = lane + _side_headed_for(scene, world, slot, position)
    target_shift = lanes_between(world, lane, target)
    reading[Own.LANE_MOVE.value] = lanes_between(world, scene.recorded_lane, lane)
    draws_back = steers and not target_shift and not reading[Own.LANE_MOVE.value]
    reading[Own.TARGET_MOVE.value] = 0.0 if draws_back else lanes_between(world, scene.recorded_target_lane, target)
    scene.recorded_lane, scene.recorded_target_lane = lane, target
    reading[Own.SPEED.value] = speed
    reading[Own.LANE_SPEED.value] = speed_along(scene, slot, position.heading)
    reading[Own.HEADING.value] = scene.heading[slot]
    reading[Own.OFFSET.value] = position.offset
    reading[Own.LANE.value] = lane_number(world, lane)
    reading[Own.TARGET_LANE.value] = lane_number(world, lane) + target_shift
    reading[Own.TARGET_SPEED.value] = speed if steers else scene.target_speed[slot]
    reading[Own.SPEED_LIMIT.value] = speed_limit(scene, world, slot)
    reading[Own.ON_ROAD.value] = on_road(scene, world, slot)
    reading[Own.LANES.value] = lanes_abreast(world, lane)
    if wants_crossing:
        reading[Own.CROSSING_DISTANCE.value], reading[Own.CROSSING_TIME.value] = crossing_traffic(scene, world)
    if wants_clearance:
        reading[Own.CLEARANCE.value] = 0.0 if scene.crashed[slot] else _least_clearance(scene, world)
    if places:
        read_neighbours(scene, world, places, target_shift, reading[OWN_CHANNELS:])
    reached = position.along + reading[Own.LANE_SPEED.value] * scene.tick_seconds
    return bool(reached >= lane_length(world, lane) - END_MARGIN)


@formula
def _side_headed_for(scene: Scene, world: World, slot: int, position: LanePosition) -> int:
    lane, (sin, cos) = scene.lane[slot], sin_cos(scene.heading[slot] - position.heading)
    before = -lanes_between(world, scene.recorded_target_lane, lane)
    side: int = _side_entered(position.offset, lane_width(world, lane), cos, sin, scene.speed[slot], before)
    return side if 0 <= lane_number(world, lane) + side < lanes_abreast(world, lane) else 0


@formula
def speed_along(scene: Scene, slot: int, heading: float) -> float:
    return float(scene.speed[slot] * sin_cos(scene.heading[slot] - heading)[1] if heading else scene.vx[slot])


@formula
def _least_clearance(scene: Scene, world: World) -> float:
    agent, least = agent_slot(scene), math.inf
    for step in (1, -1):
        slot = np.uint32(agent + step)  # one step behind slot 0 is past the end
        while slot < scene.things:
            dx, dy = scene.x[slot] - scene.x[agent], scene.y[slot] - scene.y[agent]
            if abs(dx) - 1.5 * DIAGONAL < least:
                cos, sin, length = scene.cos[agent], scene.sin[agent], length_of(scene, int(slot))
                least = min(least, _clearance(dx, dy, cos, sin, scene.cos[slot], scene.sin[slot], length, WIDTH))
            elif is_sorted(world):
                break
            slot = np.uint32(slot + step)
    return least


@formula
def _body(scene: Scene, slot: int) -> Body:
    cos, sin = scene.cos[slot], scene.sin[slot]
    return Body(scene.x[slot], scene.y[slot], cos, sin, scene.speed[slot], length_of(scene, slot), WIDTH)


@formula
def _collides(scene: Scene, world: World) -> bool:
    """If so, `foreseen` holds the first contact. highway-env flags most a tick after it has foreseen them."""
    agent, dt = agent_slot(scene), scene.tick_seconds
    if scene.crashed[agent]:
        if math.isnan(scene.foreseen[0]):
            _note_first_contact(scene, -dt, 0.0)
        return True
    if scene.impact_from[agent]:
        _note_first_contact(scene, 0.0, dt)
        return False
    scene.foreseen[0], reach = math.nan, DIAGONAL + 2 * scene.top_speed * dt
    for step in (1, -1):
        slot = np.uint32(agent + step)
        while slot < scene.things:
            if abs(scene.x[slot] - scene.x[agent]) > reach:
                if is_sorted(world):
                    break
            elif _is_in_line(scene, agent, int(slot)) and _touched_unflagged(scene, agent, int(slot)):
                _note_first_contact(scene, -dt, 0.0)
                return True
            slot = np.uint32(slot + step)
    return False


@formula
def _is_in_line(scene: Scene, agent: int, slot: int) -> bool:
    """False if the two were clear of each other in y all through the last tick, as nearly all are."""
    turned = abs(scene.sin[agent]) + abs(scene.sin[slot])
    return bool(
        abs(scene.y[slot] - scene.y[agent]) <= WIDTH + turned * (LENGTH / 2 + scene.top_speed * scene.tick_seconds)
    )


@routine
def _touched_unflagged(scene: Scene, agent: int, slot: int) -> bool:
    first = slot if scene.identity[slot] < scene.identity[agent] else agent
    return bool(touched_unflagged(_body(scene, agent), _body(scene, slot), scene.speed[first], scene.tick_seconds))


@routine
def _note_first_contact(scene: Scene, earliest: float, latest: float) -> None:
    agent, first = agent_slot(scene), Contact(math.inf, math.inf, 0.0, 0.0)
    for slot in range(scene.things):
        if slot != agent:
            contact = first_contact(_body(scene, agent), _body(scene, slot), earliest, latest)
            if contact.miss < first.miss or (contact.miss == first.miss and contact.seconds < first.seconds):
                first = contact
    if first.miss > latest - earliest:  # no body is near
        first = Contact(math.inf, math.inf, 0.0, abs(scene.speed[agent]))
    scene.foreseen[0], scene.foreseen[1], scene.foreseen[2], scene.foreseen[3] = first
