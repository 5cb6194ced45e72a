"""Lane changes by MOBIL (Kesting, Treiber and Helbing, 2007), with highway-env's politeness of zero."""

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.drivers import (
    LANE_CHANGE_DELAY,
    acceleration_behind,
    braking_behind,
    limited,
    manner_of,
)
from roadworthy.simulation.compiled.idm import desired_distance
from roadworthy.simulation.compiled.scene import Scene, Slots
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
def choose_lane(scene: Scene, world: World, slot: int, rivals: Slots) -> None:
    """Start or abandon a lane change. `rivals` has at least all the vehicles that are changing lane."""
    lane, target = scene.lane[slot], scene.target_lane[slot]
    if lane == target:
        if scene.timer[slot] > LANE_CHANGE_DELAY:
            scene.timer[slot] = 0.0
            _consider_side_lanes(scene, world, slot)
    elif lane - lane_number(world, lane) == target - lane_number(world, target):  # and not on the segment before
        scene.target_lane[slot] = lane if _target_is_contested(scene, world, slot, rivals) else target


@formula
def mind_target_lane(scene: Scene, world: World, slot: int) -> None:
    """Between two lanes, a driver keeps its distance from the leaders in both."""
    if scene.lane[slot] != scene.target_lane[slot]:
        braking = braking_behind(scene, world, slot, slot, leader_in(scene, world, slot, scene.target_lane[slot]))
        scene.acceleration[slot] = limited(scene.free_acceleration[slot] - max(braking, scene.braking[slot]))


@formula
def _consider_side_lanes(scene: Scene, world: World, slot: int) -> None:
    wanted, own = routed_side(scene, world, slot), scene.lane[slot]
    # What a driver needs to gain, or on its route to keep, leaves this for the braking behind its new leader.
    if wanted == ANY_SIDE:
        affordable = scene.braking[slot] - manner_of(scene, slot).least_gain
    else:
        affordable = scene.free_acceleration[slot] + MAX_IMPOSED_BRAKING
    if affordable < 0 or abs(scene.speed[slot]) < MIN_SPEED:
        return
    for side in (1, -1):  # if both lanes would do, highway-env takes the right one
        lane, exists = own + side, 0 <= lane_number(world, own) + side < lanes_abreast(world, own)
        if exists and (wanted == ANY_SIDE) | (wanted == side) and reachable(scene, world, slot, lane):
            braking = braking_behind(scene, world, slot, slot, leader_in(scene, world, slot, lane))
            if braking <= affordable and _is_safe(scene, world, slot, lane):
                scene.target_lane[slot] = lane
                return


@formula
def _is_safe(scene: Scene, world: World, slot: int, lane: Lane) -> bool:
    follower = follower_in(scene, world, slot, lane)
    return follower < 0 or acceleration_behind(scene, world, slot, follower) >= -MAX_IMPOSED_BRAKING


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
