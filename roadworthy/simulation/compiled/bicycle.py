"""Steering towards the target lane, and the kinematic bicycle model that moves every vehicle."""

import math

import numpy as np

from roadworthy.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.lanes import closest_lane
from roadworthy.simulation.compiled.maths import arcsine, clip, not_zero, sin_cos, wrap_angle
from roadworthy.simulation.compiled.scene import LANE_WIDTH, MAX_SPEED, Highway, Scene

LATERAL_GAIN = 1 / 0.6  # 1/s
HEADING_GAIN = 1 / 0.2  # 1/s
MAX_STEERING = math.pi / 3  # rad
MAX_APPROACH = math.pi / 4  # rad, between the heading and the lane

_MAX_APPROACH_SINE = math.sin(MAX_APPROACH)
_MAX_SLIP_SINE = math.sin(math.atan(math.tan(MAX_STEERING) / 2))


@formula
def slip_sine(offset: float, heading: float, speed: float) -> float:
    """The sine of the slip angle that steers a vehicle `offset` metres off its target lane back to it.

    highway-env turns the slip angle into a steering angle, limits that, and turns it back. The two
    conversions cancel, and the limit applies to the sine just as well.
    """
    pace = 1 / not_zero(speed)
    wanted_heading = arcsine(clip(-LATERAL_GAIN * offset * pace, -_MAX_APPROACH_SINE, _MAX_APPROACH_SINE))
    turn_rate = HEADING_GAIN * wrap_angle(wanted_heading - heading)
    return clip(LENGTH / 2 * pace * turn_rate, -_MAX_SLIP_SINE, _MAX_SLIP_SINE)


@formula
def _achieved(acceleration: float, speed: float, crashed: bool) -> float:
    """A wreck rolls to a halt, and a vehicle past the top speed is pulled back to it."""
    wanted = -speed if crashed else acceleration
    highest = MAX_SPEED - speed if speed > MAX_SPEED else math.inf
    lowest = -MAX_SPEED - speed if speed < -MAX_SPEED else -math.inf
    return clip(wanted, lowest, highest)


@routine
def move(scene: Scene, highway: Highway) -> None:
    """One tick for every vehicle. Several short loops keep more of the processor busy than one long one."""
    dt = highway.tick_seconds
    for slot in range(highway.slots):
        offset = scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH
        steered = slip_sine(offset, scene.heading[slot], scene.speed[slot])
        scene.slip[slot] = 0.0 if scene.crashed[slot] else steered
    for slot in range(highway.slots):
        speed, slip_sin = scene.speed[slot], scene.slip[slot]
        slip_cos = np.sqrt(1 - slip_sin * slip_sin)
        x = scene.x[slot] + speed * (scene.cos[slot] * slip_cos - scene.sin[slot] * slip_sin) * dt
        y = scene.y[slot] + speed * (scene.sin[slot] * slip_cos + scene.cos[slot] * slip_sin) * dt
        scene.x[slot], scene.y[slot] = x + scene.impact_x[slot], y + scene.impact_y[slot]
        scene.heading[slot] += speed * slip_sin * (2 / LENGTH) * dt
        scene.acceleration[slot] = _achieved(scene.acceleration[slot], speed, scene.crashed[slot] != 0)
        scene.speed[slot] = speed + scene.acceleration[slot] * dt
        scene.crashed[slot] |= scene.impact_from[slot] != 0
        scene.impact_x[slot], scene.impact_y[slot], scene.impact_from[slot] = 0.0, 0.0, 0
        scene.timer[slot] += dt
    for slot in range(highway.slots):
        scene.sin[slot], scene.cos[slot] = sin_cos(scene.heading[slot])
        scene.lane[slot] = closest_lane(scene.y[slot], highway.lanes)
