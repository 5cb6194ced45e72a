"""The order along the road, and who is ahead of a vehicle and behind it."""

import math

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.core.trace import NOBODY, Side
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.recording import FIELDS, PLACES, SIDES, shift_of
from roadworthy.simulation.compiled.scene import DIRECT, LANE_WIDTH, agent_slot
from roadworthy.simulation.compiled.straight.lanes import along_road, closest_lane
from roadworthy.simulation.compiled.straight.marks import queue_marked
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene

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
def moves_over(offset: float, shift: float) -> bool:
    """Lanes, and the bands in which they notice a vehicle, all end a whole number of metres from a lane's centre."""
    return bool(np.trunc(offset) != np.trunc(offset + shift))


@formula
def _belongs_behind(scene: HighwayScene, a: int | np.uint32, b: int | np.uint32) -> bool:
    """Of two that are exactly level, the agent counts as behind."""
    return bool((scene.x[a] < scene.x[b]) | ((scene.x[a] == scene.x[b]) & (scene.identity[a] < scene.identity[b])))


@routine
def sort_along_road(scene: HighwayScene) -> None:
    """Insertion sort from each vehicle that has been overtaken, since few are on one tick."""
    overtaken = False
    for slot in range(scene.slots):
        scene.marked[slot] = _belongs_behind(scene, slot + 1, slot)
        overtaken |= _belongs_behind(scene, slot + 1, slot)
    if not overtaken:
        return
    scene.lanes_changed = True
    for turn in range(queue_marked(scene)):
        start = scene.queue[turn] + 1
        while _move_back(scene, np.uint32(start)):  # one that has moved on may also have passed the next
            start += 1


@formula
def _move_back(scene: HighwayScene, start: np.uint32) -> bool:
    """Into its place among those behind, which are in order. Returns whether it had to move."""
    slot, memory = start, scene.columns
    while slot > 0 and _belongs_behind(scene, slot, np.uint32(slot - 1)):
        behind = np.uint32(slot - 1)
        for column in range(scene.moving_columns):
            memory[column, slot], memory[column, behind] = memory[column, behind], memory[column, slot]
        scene.slot_of[scene.identity[slot]] = slot
        scene.slot_of[scene.identity[behind]] = behind
        slot = behind
    return bool(slot != start)


@routine
def watch_leaders(scene: HighwayScene, highway: Highway) -> None:
    """Note the distance and the velocity of the vehicle that each one follows in its own lane."""
    past_an_end = not (along_road(scene.x[0]) and along_road(scene.x[np.uint32(scene.vehicles - 1)]))
    if scene.lanes_changed or past_an_end or scene.direct:
        _find_leaders(scene, highway.lanes)
    scene.lanes_changed = past_an_end
    for slot in range(scene.slots):
        scene.vx[slot], scene.vy[slot] = scene.speed[slot] * scene.cos[slot], scene.speed[slot] * scene.sin[slot]
    for slot in range(scene.vehicles):
        leader = scene.leader[slot]
        scene.leader_distance[slot] = scene.x[leader] - scene.x[slot]
        scene.leader_vx[slot], scene.leader_vy[slot] = scene.vx[leader], scene.vy[leader]


@formula
def _find_leaders(scene: HighwayScene, lanes: int) -> None:
    vehicles, agent = scene.vehicles, agent_slot(scene)
    for slot in range(scene.slots):
        first, last = _noticing_lanes(scene.y[slot], lanes)
        present = np.int32(along_road(scene.x[slot]))
        scene.first_lane[slot], scene.last_lane[slot] = first * present, last * present
        scene.lane[slot] = closest_lane(scene.y[slot], lanes)
        scene.leader[slot] = np.int32(scene.lane[slot] + 1)  # for now, the lane in which to look
    if scene.role[agent] == DIRECT:
        scene.target_lane[agent] = scene.lane[agent]
    for lane in range(lanes + 2):
        scene.nearest[lane] = vehicles  # the first spare slot
    for passed in range(vehicles):
        place = np.uint32(vehicles - 1 - passed)
        scene.leader[place] = scene.nearest[scene.leader[place]]
        scene.nearest[scene.first_lane[place]] = place
        scene.nearest[scene.last_lane[place]] = place


@formula
def _noticed_in(scene: HighwayScene, slot: int, lane: float) -> bool:
    number, place = np.uint32(np.int32(lane + 1)), np.uint32(slot)
    return bool((scene.first_lane[place] == number) | (scene.last_lane[place] == number))


@version_of(world.leader_in, Highway)
def _leader_in(scene: HighwayScene, highway: Highway, slot: int, lane: float) -> int:
    other = slot + 1
    while other < scene.vehicles and not _noticed_in(scene, other, lane):
        other += 1
    return other


@version_of(world.follower_in, Highway)
def _follower_in(scene: HighwayScene, highway: Highway, slot: int, lane: float) -> int:
    other = slot - 1
    while other >= 0 and not _noticed_in(scene, other, lane):
        other -= 1
    return other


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
def _neighbour(scene: HighwayScene, lane: float, step: int) -> tuple[float, float, float, float]:
    agent, vehicles = agent_slot(scene), np.uint32(scene.vehicles)
    slot = np.uint32(agent + step)  # one step behind slot 0 is past the end
    while slot < vehicles and scene.lane[slot] != lane:
        slot = np.uint32(slot + step)
    if slot >= vehicles:
        return NOBODY
    gap = abs(scene.x[slot] - scene.x[agent]) - LENGTH
    return gap, scene.vx[slot], scene.acceleration[slot], float(scene.identity[slot])


@version_of(world.crossing_traffic, Highway)
def _crossing_traffic(scene: HighwayScene, highway: Highway) -> tuple[float, float]:
    return math.inf, math.inf
