"""How the traffic accelerates: each driver by its own model, as a free acceleration less a braking for its leader.

A `driver` also reckons what others would do, and takes them to drive as it does itself.
"""

import math

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import clip, sin_cos
from roadworthy.simulation.compiled.randomness import uniform
from roadworthy.simulation.compiled.scene import DRIVER, OBSTACLE, VEHICLE_COLUMNS, Manner, Scene, slots_of
from roadworthy.simulation.compiled.vehicles import idm, linear
from roadworthy.simulation.compiled.world import World, distance_along, speed_limit

MAX_ACCELERATION = 6.0  # m/s², either way
LANE_CHANGE_DELAY = 1.0  # s between looks at the other lanes
USUAL_EXPONENT = 4.0


@formula
def put_vehicle(scene: Scene, slot: int, x: float, y: float, heading: float, speed: float) -> None:
    """A DRIVER by IDM, who wants to keep its speed. Its lanes and its identity are for the world to set."""
    scene.x[slot], scene.y[slot], scene.heading[slot], scene.slot_of[slot] = x, y, heading, slot
    scene.sin[slot], scene.cos[slot] = sin_cos(heading) if heading else (0.0, 1.0)
    scene.speed[slot] = scene.target_speed[slot] = speed
    scene.vx[slot], scene.vy[slot] = speed * scene.cos[slot], speed * scene.sin[slot]
    phase = (x + y) * math.pi / LANE_CHANGE_DELAY
    scene.timer[slot], scene.exponent[slot] = (phase - math.floor(phase)) * LANE_CHANGE_DELAY, USUAL_EXPONENT
    scene.role[slot], scene.acceleration[slot] = DRIVER, 0.0
    scene.crashed[slot] = scene.impact_from[slot] = 0
    for column in range(VEHICLE_COLUMNS, scene.moving_columns):
        scene.columns[column, slot] = 0


@formula
def join_traffic(scene: Scene, slot: int) -> None:
    """Make it of the class that the road's other vehicles have."""
    if scene.has_linear_traffic:
        linear.set_gains(scene, slot, scene.usual_gains)


@formula
def draw_behaviour(scene: Scene, slot: int) -> None:
    if is_linear(scene, slot):
        linear.draw_gains(scene, slot)
    scene.exponent[slot] = uniform(scene.generator, 3.5, 4.5)


@formula
def is_linear(scene: Scene, slot: int) -> bool:
    return bool(scene.has_linear_traffic and scene.linear[slot] != 0)


@formula
def manner_of(scene: Scene, driver: int) -> Manner:
    return _values(scene.linear_manner if is_linear(scene, driver) else scene.idm_manner)


@formula
def _values(record: Manner) -> Manner:
    """A loop that reads a record's single fields as it writes its columns is not vectorised."""
    return Manner(record.acceleration, record.closing_weight, record.jam_distance, record.time_gap, record.least_gain)


@formula
def braking_behind(scene: Scene, world: World, driver: int, slot: int, leader: int) -> float:
    distance, manner = distance_along(scene, world, slot, leader), _values(scene.idm_manner)
    if is_linear(scene, driver):
        return linear.braking(scene, driver, slot, leader, distance)
    return idm.braking(manner, idm.desired_distance(manner, scene, slot, scene.vx[leader], scene.vy[leader]), distance)


@formula
def can_follow(scene: Scene, world: World, driver: int, slot: int, most_braking: float) -> bool:
    """Whether the vehicle in `slot`, with the driver ahead, would brake no harder."""
    braking, manner = braking_behind(scene, world, driver, slot, driver), _values(scene.idm_manner)
    if is_linear(scene, driver):
        return linear.free_acceleration(scene, driver, slot) - braking >= -most_braking
    if scene.role[slot] == OBSTACLE:
        return True
    if braking > manner.acceleration + most_braking:  # which settles most cases without the power
        return False
    limit = speed_limit(scene, world, slot)
    term = idm.speed_term(scene.speed[slot], scene.target_speed[slot], limit, scene.exponent[driver])
    return idm.free_acceleration(manner, term) - braking >= -most_braking


@routine
def follow_leaders(scene: Scene, world: World) -> None:
    """Both terms for every vehicle. Short loops keep more of the processor busy than one long one."""
    manner, free = _values(scene.idm_manner), scene.free_acceleration
    for slot in range(slots_of(scene)):
        limit = speed_limit(scene, world, slot)
        free[slot] = idm.speed_term(scene.speed[slot], scene.target_speed[slot], limit, scene.exponent[slot])
    for slot in range(slots_of(scene)):
        free[slot] = idm.free_acceleration(manner, free[slot])
    for slot in range(slots_of(scene)):
        desired = idm.desired_distance(manner, scene, slot, scene.leader_vx[slot], scene.leader_vy[slot])
        scene.braking[slot] = idm.braking(manner, desired, scene.leader_distance[slot])
        scene.acceleration[slot] = limited(free[slot] - scene.braking[slot])
    for slot in range(scene.vehicles if scene.has_linear_traffic else 0):
        if scene.linear[slot]:
            free[slot] = linear.free_acceleration(scene, slot, slot)
            scene.braking[slot] = linear.braking(scene, slot, slot, scene.leader[slot], scene.leader_distance[slot])
            scene.acceleration[slot] = limited(free[slot] - scene.braking[slot])


@formula
def limited(acceleration: float) -> float:
    return clip(acceleration, -MAX_ACCELERATION, MAX_ACCELERATION)
