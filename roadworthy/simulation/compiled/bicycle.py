"""Steering towards the target lane, and the kinematic bicycle model that moves every vehicle."""

import math

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.lanes import moves_over
from roadworthy.simulation.compiled.marks import queue_marked
from roadworthy.simulation.compiled.maths import arcsine, clip, not_zero, sin_cos, wrap_angle
from roadworthy.simulation.compiled.scene import LANE_WIDTH, MAX_SPEED, Highway, Scene, whole_vectors
from roadworthy.simulation.faults import within_grip

LATERAL_GAIN = 1 / 0.6  # 1/s
HEADING_GAIN = 1 / 0.2  # 1/s
MAX_STEERING = math.pi / 3  # rad
MAX_APPROACH = math.pi / 4  # rad, between the heading and the lane

_MAX_APPROACH_SINE = math.sin(MAX_APPROACH)
_MAX_SLIP_SINE = math.sin(math.atan(math.tan(MAX_STEERING) / 2))
# m, rad. A vehicle this close to its lane's centre line is not steered, which leaves most with nothing to work
# out. It is a few times the rounding error of a position along the road.
_SETTLED = 1e-12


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
    """One tick for every vehicle."""
    dt, pushed = highway.tick_seconds, False
    for slot in range(highway.slots):
        pushed |= scene.impact_from[slot] != 0
        offset = scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH
        unsettled = abs(offset) + abs(scene.heading[slot]) > _SETTLED
        scene.marked[slot] = unsettled | (scene.impact_from[slot] != 0)
        scene.forward[slot] = scene.speed[slot]
    if highway.grip < math.inf:
        for slot in range(highway.slots):
            scene.acceleration[slot] = clip(scene.acceleration[slot], -highway.grip, highway.grip)
    steering = queue_marked(scene, highway)
    _steer(scene, highway, steering)
    for slot in range(highway.slots):
        speed = scene.speed[slot]
        scene.x[slot] += scene.forward[slot] * dt
        scene.acceleration[slot] = _achieved(scene.acceleration[slot], speed, scene.crashed[slot] != 0)
        scene.speed[slot] = speed + scene.acceleration[slot] * dt
        scene.timer[slot] += dt
    for turn in range(steering if pushed else 0):
        if scene.impact_from[scene.queue[turn]]:
            _take_impact(scene, scene.queue[turn])


@formula
def _steer(scene: Scene, highway: Highway, steering: int) -> None:
    """Turn the queued vehicles and move them sideways. They are copied side by side, so that this vectorises too."""
    dt = highway.tick_seconds
    for turn in range(steering):
        slot = scene.queue[turn]
        scene.turn_offset[turn] = scene.y[slot] - scene.target_lane[slot] * LANE_WIDTH
        scene.turn_heading[turn], scene.turn_speed[turn] = scene.heading[slot], scene.speed[slot]
        scene.turn_control[turn] = 0.0 if scene.crashed[slot] else 1.0
    for turn in range(whole_vectors(steering)):
        speed = scene.turn_speed[turn]
        slip = scene.turn_control[turn] * slip_sine(scene.turn_offset[turn], scene.turn_heading[turn], speed)
        scene.turn_slip_sin[turn] = slip
    for turn in range(steering if highway.grip < math.inf else 0):
        slot = scene.queue[turn]
        scene.acceleration[slot], scene.turn_slip_sin[turn] = within_grip(
            scene.acceleration[slot], scene.turn_slip_sin[turn], scene.turn_speed[turn], LENGTH, highway.grip, dt
        )
    for turn in range(whole_vectors(steering)):
        scene.turn_heading[turn] += scene.turn_speed[turn] * scene.turn_slip_sin[turn] * (2 / LENGTH) * dt
        scene.turn_slip_cos[turn] = np.sqrt(1 - scene.turn_slip_sin[turn] * scene.turn_slip_sin[turn])
        scene.turn_sin[turn], scene.turn_cos[turn] = sin_cos(scene.turn_heading[turn])
    for turn in range(steering):
        slot, speed = scene.queue[turn], scene.turn_speed[turn]
        cos, sin, slip_cos, slip_sin = (
            scene.cos[slot],
            scene.sin[slot],
            scene.turn_slip_cos[turn],
            scene.turn_slip_sin[turn],
        )
        scene.forward[slot] = speed * (cos * slip_cos - sin * slip_sin)
        shift = speed * (sin * slip_cos + cos * slip_sin) * dt
        scene.lanes_changed |= moves_over(scene.y[slot] - scene.lane[slot] * LANE_WIDTH, shift)
        scene.y[slot] += shift
        scene.heading[slot], scene.cos[slot], scene.sin[slot] = (
            scene.turn_heading[turn],
            scene.turn_cos[turn],
            scene.turn_sin[turn],
        )


@formula
def _take_impact(scene: Scene, slot: int) -> None:
    scene.x[slot] += scene.impact_x[slot]
    scene.y[slot] += scene.impact_y[slot]
    scene.crashed[slot], scene.impact_from[slot] = 1, 0
    scene.lanes_changed = True
