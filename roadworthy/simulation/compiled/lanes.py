"""Which lane a vehicle is in, and who is ahead of it and behind it."""

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.marks import queue_marked
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import LANE_WIDTH, Highway, Scene
from roadworthy.simulation.initial_state import ROAD_LENGTH

_NOTICED = LANE_WIDTH / 2 + 1.0  # m from a lane's centre, within which its drivers reckon with a vehicle


@formula
def closest_lane(y: float, lanes: int) -> float:
    return clip(np.ceil(y * (1 / LANE_WIDTH) - 0.5), 0.0, lanes - 1.0) + 0.0  # the sum turns -0.0 into 0.0


@formula
def along_road(x: float) -> bool:
    return (x >= -LENGTH) & (x < ROAD_LENGTH + LENGTH)


@formula
def on_road(scene: Scene, slot: int) -> bool:
    return abs(scene.y[slot] - scene.lane[slot] * LANE_WIDTH) <= LANE_WIDTH / 2 and along_road(scene.x[slot])


@formula
def reachable(scene: Scene, slot: int, lane: float) -> bool:
    close = abs(scene.y[slot] - lane * LANE_WIDTH) <= 2 * LANE_WIDTH
    return bool(close and 0 <= scene.x[slot] < ROAD_LENGTH + LENGTH)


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
def _belongs_behind(scene: Scene, a: int | np.uint32, b: int | np.uint32) -> bool:
    """Of two that are exactly level, the agent counts as behind."""
    return bool((scene.x[a] < scene.x[b]) | ((scene.x[a] == scene.x[b]) & (scene.identity[a] < scene.identity[b])))


@routine
def sort_along_road(scene: Scene, highway: Highway) -> None:
    """Insertion sort from each vehicle that has been overtaken, since few are on one tick."""
    overtaken = False
    for slot in range(highway.slots):
        scene.marked[slot] = _belongs_behind(scene, slot + 1, slot)
        overtaken |= _belongs_behind(scene, slot + 1, slot)
    if not overtaken:
        return
    scene.lanes_changed = True
    for turn in range(queue_marked(scene, highway)):
        start = scene.queue[turn] + 1
        while _move_back(scene, np.uint32(start)):  # one that has moved on may also have passed the next
            start += 1


@formula
def _move_back(scene: Scene, start: np.uint32) -> bool:
    """Into its place among those behind, which are in order. Returns whether it had to move."""
    slot, columns = start, scene.vehicles
    while slot > 0 and _belongs_behind(scene, slot, np.uint32(slot - 1)):
        behind = np.uint32(slot - 1)
        for column in range(len(columns)):
            columns[column, slot], columns[column, behind] = columns[column, behind], columns[column, slot]
        scene.slot_of[scene.identity[slot]] = slot
        scene.slot_of[scene.identity[behind]] = behind
        slot = behind
    return bool(slot != start)


@routine
def watch_leaders(scene: Scene, highway: Highway) -> None:
    """Note the position and velocity of the vehicle that each one follows in its own lane."""
    past_an_end = not (along_road(scene.x[0]) and along_road(scene.x[np.uint32(highway.vehicles - 1)]))
    if scene.lanes_changed or past_an_end:
        _find_leaders(scene, highway)
    scene.lanes_changed = past_an_end
    for slot in range(highway.slots):
        scene.vx[slot], scene.vy[slot] = scene.speed[slot] * scene.cos[slot], scene.speed[slot] * scene.sin[slot]
    for slot in range(highway.vehicles):
        leader = scene.leader[slot]
        scene.leader_x[slot], scene.leader_vx[slot], scene.leader_vy[slot] = (
            scene.x[leader],
            scene.vx[leader],
            scene.vy[leader],
        )


@formula
def _find_leaders(scene: Scene, highway: Highway) -> None:
    for slot in range(highway.slots):
        first, last = _noticing_lanes(scene.y[slot], highway.lanes)
        present = np.int32(along_road(scene.x[slot]))
        scene.first_lane[slot], scene.last_lane[slot] = first * present, last * present
        scene.lane[slot] = closest_lane(scene.y[slot], highway.lanes)
        scene.leader[slot] = np.int32(scene.lane[slot] + 1)  # for now, the lane in which to look
    for lane in range(highway.lanes + 2):
        scene.nearest[lane] = highway.vehicles  # the first spare slot
    for passed in range(highway.vehicles):
        place = np.uint32(highway.vehicles - 1 - passed)
        scene.leader[place] = scene.nearest[scene.leader[place]]
        scene.nearest[scene.first_lane[place]] = place
        scene.nearest[scene.last_lane[place]] = place


@formula
def _noticed_in(scene: Scene, slot: int, lane: float) -> bool:
    number, place = np.uint32(np.int32(lane + 1)), np.uint32(slot)
    return bool((scene.first_lane[place] == number) | (scene.last_lane[place] == number))


@formula
def leader_in(scene: Scene, highway: Highway, slot: int, lane: float) -> int:
    """The next vehicle ahead in `lane`. If there is none, the first spare slot, which is infinitely far."""
    other = slot + 1
    while other < highway.vehicles and not _noticed_in(scene, other, lane):
        other += 1
    return other


@formula
def follower_in(scene: Scene, slot: int, lane: float) -> int:
    """The next vehicle behind in `lane`, or -1."""
    other = slot - 1
    while other >= 0 and not _noticed_in(scene, other, lane):
        other -= 1
    return other
