"""Steering towards the target lane, and the kinematic bicycle model that moves the vehicles."""

import math

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.linear import HEADING_GAIN, steering_angle
from roadworthy.simulation.compiled.maths import arcsine, clip, not_zero, sin_cos, wrap_angle
from roadworthy.simulation.compiled.scene import MAX_SPEED, Scene, whole_vectors
from roadworthy.simulation.faults import within_grip

LATERAL_GAIN = 1 / 0.6  # 1/s
PURSUIT = 0.1  # s ahead, where a driver takes the heading of its lane
MAX_STEERING = math.pi / 3  # rad
MAX_APPROACH = math.pi / 4  # rad, between the heading and the lane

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


@formula
def queue_turn(scene: Scene, turn: int, offset: float, lane_heading: float) -> None:
    """The vehicles that steer are copied side by side, so that their turns vectorise."""
    slot = scene.queue[turn]
    scene.turn_offset[turn], scene.turn_lane_heading[turn] = offset, lane_heading
    scene.turn_heading[turn], scene.turn_speed[turn] = scene.heading[slot], scene.speed[slot]
    scene.turn_control[turn] = 0.0 if scene.crashed[slot] else 1.0


@formula
def steer(scene: Scene, turns: int) -> None:
    """Set the step and the new heading of the queued vehicles. The friction limits all vehicles."""
    dt, grip, slip = scene.tick_seconds, scene.grip, scene.turn_slip_sin
    for turn in range(whole_vectors(turns)):
        slip[turn] = scene.turn_control[turn] * slip_sine(
            scene.turn_offset[turn], scene.turn_heading[turn], scene.turn_speed[turn], scene.turn_lane_heading[turn]
        )
    if scene.has_linear_traffic:
        _steer_linearly(scene, turns)
    if grip < math.inf:
        _limit_to_grip(scene, turns)
    for turn in range(whole_vectors(turns)):
        heading = scene.turn_heading[turn]
        scene.turn_heading[turn] += yaw_rate(scene.turn_speed[turn], slip[turn]) * dt
        # Rounded as in highway-env's sum of the two angles. At an intersection, such last bits decide who yields.
        slip[turn] = (heading + slip[turn]) - heading
        scene.turn_slip_cos[turn] = np.sqrt(1 - slip[turn] * slip[turn])
        scene.turn_sin[turn], scene.turn_cos[turn] = sin_cos(scene.turn_heading[turn])
    for turn in range(turns):
        slot = scene.queue[turn]
        scene.step_x[slot], scene.step_y[slot] = velocity(
            scene.turn_speed[turn], scene.cos[slot], scene.sin[slot], scene.turn_slip_cos[turn], slip[turn]
        )
        scene.heading[slot] = scene.turn_heading[turn]
        scene.cos[slot], scene.sin[slot] = scene.turn_cos[turn], scene.turn_sin[turn]


@routine
def _steer_linearly(scene: Scene, turns: int) -> None:
    for turn in range(turns):
        slot = scene.queue[turn]
        if scene.linear[slot] and not scene.crashed[slot]:
            angle = steering_angle(scene, slot, scene.turn_offset[turn], scene.turn_lane_heading[turn])
            scene.turn_slip_sin[turn] = slip_sine_of(clip(angle, -MAX_STEERING, MAX_STEERING))


@routine
def _limit_to_grip(scene: Scene, turns: int) -> None:
    grip, slip = scene.grip, scene.turn_slip_sin
    for slot in range(scene.slots):
        scene.acceleration[slot] = clip(scene.acceleration[slot], -grip, grip)
    for turn in range(turns):
        slot = scene.queue[turn]
        scene.acceleration[slot], slip[turn] = within_grip(
            scene.acceleration[slot], slip[turn], scene.turn_speed[turn], LENGTH, grip, scene.tick_seconds
        )


@formula
def accelerate(scene: Scene, slot: int) -> None:
    speed, dt = scene.speed[slot], scene.tick_seconds
    scene.acceleration[slot] = achieved(
        scene.acceleration[slot], speed, scene.crashed[slot] != 0, -MAX_SPEED, MAX_SPEED
    )
    scene.speed[slot] = speed + scene.acceleration[slot] * dt
    scene.timer[slot] += dt


@formula
def take_impact(scene: Scene, slot: int) -> None:
    scene.x[slot] += scene.impact_x[slot]
    scene.y[slot] += scene.impact_y[slot]
    scene.crashed[slot], scene.impact_from[slot] = 1, 0
