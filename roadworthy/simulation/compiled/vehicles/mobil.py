"""Lane changes by MOBIL (Kesting, Treiber and Helbing, 2007), with highway-env's politeness of zero."""

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.scene import DRIVER, Scene, Slots
from roadworthy.simulation.compiled.vehicles.drivers import (
    LANE_CHANGE_DELAY,
    braking_behind,
    can_follow,
    limited,
    manner_of,
)
from roadworthy.simulation.compiled.vehicles.idm import desired_distance
from roadworthy.simulation.compiled.world import (
    ANY_SIDE,
    Lane,
    World,
    distance_along,
    follower_in,
    lane_number,
    lanes_abreast,
    leader_in,
    reachable,
    routed_side,
)

MAX_IMPOSED_BRAKING = 2.0  # m/s²
MIN_SPEED = 1.0  # m/s


@formula
def is_due_to_look(scene: Scene, slot: int) -> bool:
    """If so, its timer starts again."""
    due = (scene.timer[slot] > LANE_CHANGE_DELAY) & (scene.lane[slot] == scene.target_lane[slot])
    scene.timer[slot] = 0.0 if due else scene.timer[slot]
    return bool(due & (scene.role[slot] == DRIVER) & (scene.crashed[slot] == 0) & (abs(scene.speed[slot]) >= MIN_SPEED))


@formula
def look_at_side_lanes(scene: Scene, world: World, slots: Slots) -> None:
    """Set their `chosen_side`, which does not depend on what others choose.

    Most looks come to nothing and no processor can guess which, so the first test is made for all without a branch.
    """
    for slot in slots:
        scene.chosen_side[slot] = _is_worthwhile(scene, world, slot, -1) | _is_worthwhile(scene, world, slot, 1) << 1
    for slot in slots:
        sides, scene.chosen_side[slot] = scene.chosen_side[slot], 0
        while sides:  # if both lanes would do, highway-env takes the right one
            side, sides = (1, sides - 2) if sides > 1 else (-1, 0)
            lane = scene.lane[slot] + side
            if reachable(scene, world, slot, lane) and _is_safe(scene, world, slot, lane):
                scene.chosen_side[slot], sides = side, 0


@formula
def choose_lane(scene: Scene, world: World, slot: int, rivals: Slots) -> None:
    """Start or abandon a lane change. `rivals` has at least all the vehicles that are changing lane."""
    lane, target = scene.lane[slot], scene.target_lane[slot]
    if lane == target:
        scene.target_lane[slot] = lane + scene.chosen_side[slot]
    elif lane - lane_number(world, lane) == target - lane_number(world, target):  # and not on the segment before
        scene.target_lane[slot] = lane if _target_is_contested(scene, world, slot, rivals) else target


@formula
def mind_target_lane(scene: Scene, world: World, slot: int) -> None:
    """Between two lanes, a driver keeps its distance from the leaders in both."""
    if scene.lane[slot] != scene.target_lane[slot]:
        braking = braking_behind(scene, world, slot, slot, leader_in(scene, world, slot, scene.target_lane[slot]))
        scene.acceleration[slot] = limited(scene.free_acceleration[slot] - max(braking, scene.braking[slot]))


@formula
def _is_worthwhile(scene: Scene, world: World, slot: int, side: int) -> bool:
    """A driver wants to gain by a lane change. On its route, it only wants not to brake hard."""
    own, wanted = scene.lane[slot], routed_side(scene, world, slot)
    number = lane_number(world, own) + side
    exists = (number >= 0) & (number < lanes_abreast(world, own))
    braking = braking_behind(scene, world, slot, slot, leader_in(scene, world, slot, own + side))
    if wanted == ANY_SIDE:
        return bool(exists & (scene.braking[slot] - braking >= manner_of(scene, slot).least_gain))
    return bool(exists & (wanted == side) & (scene.free_acceleration[slot] - braking >= -MAX_IMPOSED_BRAKING))


@formula
def _is_safe(scene: Scene, world: World, slot: int, lane: Lane) -> bool:
    follower = follower_in(scene, world, slot, lane)
    return follower < 0 or can_follow(scene, world, slot, follower, MAX_IMPOSED_BRAKING)


@formula
def _target_is_contested(scene: Scene, world: World, slot: int, rivals: Slots) -> bool:
    """Whether somebody close ahead is moving into the same lane."""
    target, manner = scene.target_lane[slot], manner_of(scene, slot)
    for other in rivals:
        if scene.target_lane[other] == target and scene.lane[other] != target and other != slot:
            desired = desired_distance(manner, scene, slot, scene.vx[other], scene.vy[other])
            if 0 < distance_along(scene, world, slot, other) < desired:
                return True
    return False
