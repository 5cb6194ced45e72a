"""Lane changes by MOBIL (Kesting, Treiber and Helbing, 2007), with highway-env's politeness of zero."""

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.idm import braking_behind, desired_distance, free_acceleration, limited
from roadworthy.simulation.compiled.lanes import follower_in, leader_in, reachable
from roadworthy.simulation.compiled.marks import queue_marked
from roadworthy.simulation.compiled.scene import Highway, Scene

DELAY = 1.0  # s between looks at the other lanes
MIN_GAIN = 0.2  # m/s²
MAX_IMPOSED_BRAKING = 2.0  # m/s²
MIN_SPEED = 1.0  # m/s


@routine
def change_lanes(scene: Scene, highway: Highway) -> None:
    """Start and abandon lane changes. A driver sees what those before it in highway-env's list just decided."""
    under_way = False
    for slot in range(highway.slots):
        under_way |= scene.lane[slot] != scene.target_lane[slot]
        scene.marked[slot] = (scene.lane[slot] != scene.target_lane[slot]) | (scene.timer[slot] > DELAY)
    waiting = queue_marked(scene, highway)
    if under_way:  # only a change that is under way depends on what others have just decided
        _sort_by_identity(scene, waiting)
    for turn in range(waiting):
        slot = scene.queue[turn]
        if scene.crashed[slot] or scene.steered[slot]:
            scene.timer[slot] = 0.0
            continue
        if scene.lane[slot] == scene.target_lane[slot]:
            scene.timer[slot] = 0.0
            _consider_side_lanes(scene, highway, slot)
        elif _target_is_contested(scene, slot, waiting):
            scene.target_lane[slot] = scene.lane[slot]
        if scene.lane[slot] != scene.target_lane[slot]:
            _mind_target_lane(scene, highway, slot)


@formula
def _sort_by_identity(scene: Scene, waiting: int) -> None:
    for turn in range(1, waiting):
        slot, place = scene.queue[turn], turn
        while place > 0 and scene.identity[scene.queue[place - 1]] > scene.identity[slot]:
            scene.queue[place] = scene.queue[place - 1]
            place -= 1
        scene.queue[place] = slot


@formula
def _consider_side_lanes(scene: Scene, highway: Highway, slot: int) -> None:
    # The gain is at most the braking for the present leader, which settles many cases without a look around.
    if scene.braking[slot] < MIN_GAIN or abs(scene.speed[slot]) < MIN_SPEED:
        return
    for side in (1.0, -1.0):  # if both lanes would do, highway-env takes the right one
        lane = scene.lane[slot] + side
        possible = 0 <= lane < highway.lanes and reachable(scene, slot, lane)
        if possible and _is_worthwhile(scene, highway, slot, lane) and _is_safe(scene, slot, lane):
            scene.target_lane[slot] = lane
            return


@formula
def _is_worthwhile(scene: Scene, highway: Highway, slot: int, lane: float) -> bool:
    new_leader = leader_in(scene, highway, slot, lane)
    return bool(scene.braking[slot] - braking_behind(scene, slot, new_leader) >= MIN_GAIN)


@formula
def _is_safe(scene: Scene, slot: int, lane: float) -> bool:
    follower = follower_in(scene, slot, lane)
    if follower < 0:
        return True
    # The driver imagines the follower with its own exponent, not the follower's.
    free = free_acceleration(scene.speed[follower], scene.target_speed[follower], scene.exponent[slot])
    return free - braking_behind(scene, follower, slot) >= -MAX_IMPOSED_BRAKING


@formula
def _target_is_contested(scene: Scene, slot: int, waiting: int) -> bool:
    """Whether somebody close ahead is moving into the same lane. Whoever is moving is in the queue."""
    target = scene.target_lane[slot]
    for turn in range(waiting):
        other = scene.queue[turn]
        rival = scene.target_lane[other] == target and scene.lane[other] != target
        if rival and 0 < scene.x[other] - scene.x[slot] < desired_distance(scene, slot, other):
            return True
    return False


@formula
def _mind_target_lane(scene: Scene, highway: Highway, slot: int) -> None:
    """Between two lanes, a driver keeps its distance from the leaders in both."""
    braking = braking_behind(scene, slot, leader_in(scene, highway, slot, scene.target_lane[slot]))
    scene.acceleration[slot] = limited(scene.free_acceleration[slot] - max(braking, scene.braking[slot]))
