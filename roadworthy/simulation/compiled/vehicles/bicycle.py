"""Steering towards the target lane, and the kinematic bicycle model that moves the vehicles."""

import math

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import arcsine, clip, not_zero, sin_cos, wrap_angle
from roadworthy.simulation.compiled.scene import MAX_SPEED, Scene, slots_of
from roadworthy.simulation.compiled.vehicles.linear import HEADING_GAIN, steering_angle
from roadworthy.simulation.compiled.world import World, aim
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.physics.faults import within_grip

LATERAL_GAIN = 1 / 0.6  # 1/s
PURSUIT = 0.1  # s ahead, where a driver takes the heading of its lane
MAX_STEERING = math.pi / 3  # rad
MAX_APPROACH = math.pi / 4  # rad, between the heading and the lane

_within_grip = formula(within_grip)
_MAX_APPROACH_SINE = math.sin(MAX_APPROACH)
_MAX_SLIP_SINE = math.sin(math.atan(math.tan(MAX_STEERING) / 2))


@formula
def slip_sine(offset: float, heading: float, speed: float, lane_heading: float = 0.0) -> float:
    """The sine of the slip angle that steers a vehicle `offset` metres off its target lane back to it.

    highway-env turns the slip angle into a steering angle, limits that, and turns it back. The two
    conversions cancel, and the limit applies to the sine just as well.
    """
    pace = 1 / not_zero(speed)
    approach = arcsine(clip(-LATERAL_GAIN * offset * pace, -_MAX_APPROACH_SINE, _MAX_APPROACH_SINE))
    turn_rate = HEADING_GAIN * wrap_angle(lane_heading + approach - heading)
    return clip(LENGTH / 2 * pace * turn_rate, -_MAX_SLIP_SINE, _MAX_SLIP_SINE)


@routine
def slip_sine_of(steering: float) -> float:
    tangent = math.tan(steering)
    return tangent / math.sqrt(4 + tangent * tangent)


@formula
def velocity(speed: float, cos: float, sin: float, slip_cos: float, slip_sin: float) -> tuple[float, float]:
    return speed * (cos * slip_cos - sin * slip_sin), speed * (sin * slip_cos + cos * slip_sin)


@formula
def yaw_rate(speed: float, slip_sin: float) -> float:
    return speed * slip_sin * (2 / LENGTH)


@formula
def achieved(acceleration: float, speed: float, crashed: bool, lowest: float, highest: float) -> float:
    """A wreck rolls to a halt, and a vehicle past its range of speeds is pulled back to it."""
    wanted = -speed if crashed else acceleration
    return clip(
        wanted, lowest - speed if speed < lowest else -math.inf, highest - speed if speed > highest else math.inf
    )


@routine
def move(scene: Scene, world: World) -> None:
    """One tick for every vehicle. A wreck does not steer."""
    dt, slips, pushed = scene.tick_seconds, scene.slip_sin, 0
    for slot in range(slots_of(scene)):
        offset, lane_heading = aim(scene, world, slot)
        slip = slip_sine(offset, scene.heading[slot], scene.speed[slot], lane_heading)
        slips[slot] = 0.0 if scene.crashed[slot] else slip
    if scene.has_linear_traffic:
        _steer_linearly(scene, world)
    if scene.grip < math.inf:
        _limit_to_grip(scene)
    for slot in range(slots_of(scene)):
        heading, speed, crashed = scene.heading[slot], scene.speed[slot], scene.crashed[slot] != 0
        # Rounded as in highway-env's sum of the two angles. At an intersection, such last bits decide who yields.
        slip = (heading + slips[slot]) - heading
        vx, vy = velocity(speed, scene.cos[slot], scene.sin[slot], np.sqrt(1 - slip * slip), slip)
        scene.x[slot] += vx * dt
        scene.y[slot] += vy * dt
        scene.heading[slot] += yaw_rate(speed, slips[slot]) * dt
        scene.acceleration[slot] = achieved(scene.acceleration[slot], speed, crashed, -MAX_SPEED, MAX_SPEED)
        scene.speed[slot] += scene.acceleration[slot] * dt
        scene.timer[slot] += dt
        pushed |= scene.impact_from[slot]
    for slot in range(slots_of(scene)):
        face(scene, slot)
    if pushed:
        _take_impacts(scene)


@formula
def face(scene: Scene, slot: int) -> None:
    """Work out what follows from the heading and the speed."""
    sin, cos = scene.sin[slot], scene.cos[slot] = sin_cos(scene.heading[slot])
    scene.vx[slot], scene.vy[slot] = scene.speed[slot] * cos, scene.speed[slot] * sin


@routine
def _steer_linearly(scene: Scene, world: World) -> None:
    for slot in range(scene.vehicles):
        if scene.linear[slot] and not scene.crashed[slot]:
            offset, lane_heading = aim(scene, world, slot)
            angle = steering_angle(scene, slot, offset, lane_heading)
            scene.slip_sin[slot] = slip_sine_of(clip(angle, -MAX_STEERING, MAX_STEERING))


@routine
def _limit_to_grip(scene: Scene) -> None:
    grip, dt = scene.grip, scene.tick_seconds
    for slot in range(slots_of(scene)):
        scene.acceleration[slot], scene.slip_sin[slot] = _within_grip(
            scene.acceleration[slot], scene.slip_sin[slot], scene.speed[slot], LENGTH, grip, dt
        )


@routine
def _take_impacts(scene: Scene) -> None:
    for slot in range(scene.vehicles):
        if scene.impact_from[slot]:
            scene.x[slot] += scene.impact_x[slot]
            scene.y[slot] += scene.impact_y[slot]
            scene.crashed[slot], scene.impact_from[slot] = 1, 0
