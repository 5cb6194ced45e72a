"""The order along the road, and who is ahead of a vehicle and behind it."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.core.trace import NOBODY, Side
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.recording import FIELDS, PLACES, SIDES, shift_of
from roadworthy.simulation.compiled.scene import DIRECT, LANE_WIDTH, VEHICLE_COLUMNS, WITH_GAINS, agent_slot, slots_of
from roadworthy.simulation.compiled.straight.lanes import along_road, closest_lane
from roadworthy.simulation.compiled.straight.marks import queue_marked
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.physics.clearance import LENGTH

_WORD = 64  # bits
_NOTICED = LANE_WIDTH / 2 + 1.0  # m from a lane's centre, within which its drivers reckon with a vehicle


@version_of(world.is_sorted, Highway)
def _is_sorted(highway: Highway) -> bool:
    return True


@formula
def _noticing_lanes(y: float, lanes: int) -> tuple[np.int32, np.int32]:
    """The first and the last, each plus 1."""
    first = clip(np.ceil((y - _NOTICED) * (1 / LANE_WIDTH)) + 1, 0.0, lanes + 1.0)
    last = clip(np.floor((y + _NOTICED) * (1 / LANE_WIDTH)) + 1, 0.0, lanes + 1.0)
    return np.int32(first), np.int32(last)


@formula
def band_of(scene: HighwayScene, slot: int) -> float:
    """Lanes, and the bands in which they notice a vehicle, all end a whole number of metres from a lane's centre."""
    return float(np.trunc(scene.y[slot] - scene.lane[slot] * LANE_WIDTH))


@formula
def _belongs_behind(scene: HighwayScene, a: int | np.uint32, b: int | np.uint32) -> bool:
    """Of two that are exactly level, the agent counts as behind."""
    return bool((scene.x[a] < scene.x[b]) | ((scene.x[a] == scene.x[b]) & (scene.identity[a] < scene.identity[b])))


@routine
def sort_along_road(scene: HighwayScene) -> None:
    """Insertion sort from each vehicle that has been overtaken, since few are on one tick."""
    for slot in range(slots_of(scene)):
        scene.marked[slot] = _belongs_behind(scene, slot + 1, slot)
    for turn in range(queue_marked(scene)):
        scene.lanes_changed = True
        start = scene.queue[turn] + 1
        while _move_back(scene, np.uint32(start)):  # one that has moved on may also have passed the next
            start += 1


@formula
def _move_back(scene: HighwayScene, start: np.uint32) -> bool:
    """Into its place among those behind, which are in order. Returns whether it had to move."""
    slot = start
    while slot > 0 and _belongs_behind(scene, slot, np.uint32(slot - 1)):
        behind = np.uint32(slot - 1)
        _swap(scene, slot, behind, 0, VEHICLE_COLUMNS)
        if scene.has_linear_traffic:
            _swap(scene, slot, behind, VEHICLE_COLUMNS, WITH_GAINS)
        scene.slot_of[scene.identity[slot]] = slot
        scene.slot_of[scene.identity[behind]] = behind
        slot = behind
    return bool(slot != start)


@formula
def _swap(scene: HighwayScene, a: np.uint32, b: np.uint32, first_column: int, end: int) -> None:
    for column in range(first_column, end):
        scene.columns[column, a], scene.columns[column, b] = scene.columns[column, b], scene.columns[column, a]


@routine
def watch_leaders(scene: HighwayScene, highway: Highway) -> None:
    """Note the distance and the velocity of the vehicle that each one follows in its own lane."""
    past_an_end = not (along_road(scene.x[0]) and along_road(scene.x[np.uint32(scene.vehicles - 1)]))
    moved_over = False
    for slot in range(slots_of(scene)):
        moved_over |= band_of(scene, slot) != scene.band[slot]
    if scene.lanes_changed or past_an_end or moved_over:
        _find_leaders(scene, highway.lanes)
    scene.lanes_changed = past_an_end
    for slot in range(scene.vehicles):
        leader = scene.leader[slot]
        scene.leader_distance[slot] = scene.x[leader] - scene.x[slot]
        scene.leader_vx[slot], scene.leader_vy[slot] = scene.vx[leader], scene.vy[leader]


@formula
def _find_leaders(scene: HighwayScene, lanes: int) -> None:
    vehicles, agent = scene.vehicles, agent_slot(scene)
    for slot in range(slots_of(scene)):
        first, last = _noticing_lanes(scene.y[slot], lanes)
        present = np.int32(along_road(scene.x[slot]))
        scene.first_lane[slot], scene.last_lane[slot] = first * present, last * present
        scene.lane[slot] = closest_lane(scene.y[slot], lanes)
        scene.band[slot] = band_of(scene, slot)
    if scene.role[agent] == DIRECT:
        scene.target_lane[agent] = scene.lane[agent]
    for word in range(vehicles // _WORD + 1):
        for lane in range(lanes + 2):
            scene.noticed[word, lane] = _bit(vehicles) if word == vehicles // _WORD else 0  # the first spare slot
    for slot in range(vehicles):
        scene.noticed[slot // _WORD, scene.first_lane[slot]] |= _bit(slot)
        scene.noticed[slot // _WORD, scene.last_lane[slot]] |= _bit(slot)
    for slot in range(vehicles):
        scene.leader[slot] = _next_noticed(scene, slot, scene.lane[slot])


@formula
def _bit(slot: int) -> np.uint64:
    return np.uint64(1) << np.uint64(slot & _WORD - 1)


@formula
def _next_noticed(scene: HighwayScene, slot: int, lane: float) -> int:
    word, column = np.uint64(slot + 1) // np.uint64(_WORD), np.uint32(np.int32(lane) + 1)
    bits = scene.noticed[word, column] & -_bit(slot + 1)
    while not bits:
        word += np.uint64(1)
        bits = scene.noticed[word, column]
    return int(np.int64(word) * _WORD + np.int64(trailing_zeros(bits)))


@version_of(world.leader_in, Highway)
def _leader_in(scene: HighwayScene, highway: Highway, slot: int, lane: float) -> int:
    return _next_noticed(scene, slot, lane)


@version_of(world.follower_in, Highway)
def _follower_in(scene: HighwayScene, highway: Highway, slot: int, lane: float) -> int:
    word, column = slot // _WORD, np.uint32(np.int32(lane) + 1)
    bits = scene.noticed[word, column] & _bit(slot) - np.uint64(1)
    while word > 0 and not bits:
        word -= 1
        bits = scene.noticed[word, column]
    return int((word + 1) * _WORD - 1 - np.int64(leading_zeros(bits)))


@version_of(world.read_neighbours, Highway)
def _read_neighbours(scene: HighwayScene, highway: Highway, places: int, target_shift: float, fields: Floats) -> None:
    for place in range(PLACES):
        if places >> place & 1:
            lane = scene.lane[agent_slot(scene)] + shift_of(place, target_shift)
            step = 1 if place % SIDES == Side.AHEAD.value else -1
            found = _neighbour(scene, lane, step) if 0 <= lane < highway.lanes else NOBODY
            for field in range(FIELDS):
                fields[place * FIELDS + field] = found[field]


@formula
def _neighbour(scene: HighwayScene, lane: float, step: int) -> tuple[float, float, float, float, float]:
    agent, vehicles = agent_slot(scene), np.uint32(scene.vehicles)
    slot = np.uint32(agent + step)  # one step behind slot 0 is past the end
    while slot < vehicles and scene.lane[slot] != lane:
        slot = np.uint32(slot + step)
    if slot >= vehicles:
        return NOBODY
    gap, offset = abs(scene.x[slot] - scene.x[agent]) - LENGTH, scene.y[slot] - lane * LANE_WIDTH
    return gap, scene.vx[slot], scene.acceleration[slot], float(scene.identity[slot]), offset


@version_of(world.crossing_traffic, Highway)
def _crossing_traffic(scene: HighwayScene, highway: Highway) -> tuple[float, float]:
    return math.inf, math.inf
