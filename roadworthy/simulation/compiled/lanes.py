"""Which lane a vehicle is in, and who is ahead of it and behind it."""

import numpy as np

from roadworthy.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import LANE_WIDTH, ROAD_LENGTH, Highway, Scene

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


@routine
def sort_along_road(scene: Scene, highway: Highway) -> None:
    """Insertion sort, since few vehicles overtake in one tick."""
    for start in range(1, highway.vehicles):
        slot = np.uint32(start)
        while slot > 0 and scene.x[slot] < scene.x[np.uint32(slot - 1)]:
            behind, columns = np.uint32(slot - 1), scene.vehicles
            for column in range(len(columns)):
                columns[column, slot], columns[column, behind] = (columns[column, behind], columns[column, slot])
            scene.slot_of[scene.identity[slot]] = slot
            scene.slot_of[scene.identity[behind]] = behind
            slot = behind


@routine
def find_leaders(scene: Scene, highway: Highway) -> None:
    """Note the position and velocity of the vehicle that each one follows in its own lane."""
    for slot in range(highway.slots):
        first = clip(np.ceil((scene.y[slot] - _NOTICED) * (1 / LANE_WIDTH)) + 1, 0.0, highway.lanes + 1.0)
        last = clip(np.floor((scene.y[slot] + _NOTICED) * (1 / LANE_WIDTH)) + 1, 0.0, highway.lanes + 1.0)
        present = along_road(scene.x[slot])
        scene.first_lane[slot] = np.int32(first if present else 0.0)
        scene.last_lane[slot] = np.int32(last if present else 0.0)
        scene.leader[slot] = np.int32(scene.lane[slot] + 1)  # for now, the lane in which to look
    for lane in range(highway.lanes + 2):
        scene.nearest[lane] = highway.vehicles  # the first spare slot
    for passed in range(highway.vehicles):
        place = np.uint32(highway.vehicles - 1 - passed)
        leader = scene.nearest[scene.leader[place]]
        scene.leader_x[place] = scene.x[leader]
        scene.leader_vx[place] = scene.speed[leader] * scene.cos[leader]
        scene.leader_vy[place] = scene.speed[leader] * scene.sin[leader]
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
