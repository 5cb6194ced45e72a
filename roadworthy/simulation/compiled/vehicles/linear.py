"""The model of highway-env's linear, aggressive and defensive drivers, which is linear in their gains."""

import math

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import not_zero, wrap_angle
from roadworthy.simulation.compiled.randomness import uniform
from roadworthy.simulation.compiled.scene import DIRECT, Scene
from roadworthy.simulation.physics.clearance import LENGTH

HEADING_GAIN = 1 / 0.2  # 1/s
OFFSET_GAIN = HEADING_GAIN / 0.6  # 1/s²


@formula
def free_acceleration(scene: Scene, driver: int, slot: int) -> float:
    """Of the vehicle in `slot`, as the `driver` reckons it."""
    lacking = scene.target_speed[slot] - scene.speed[slot] if scene.role[slot] < DIRECT else 0.0
    return float(scene.speed_gain[driver] * lacking)


@formula
def braking(scene: Scene, driver: int, slot: int, leader: int, distance: float) -> float:
    if distance == math.inf:
        return 0.0
    manner, speed = scene.linear_manner, scene.speed[slot]
    closing = max(speed - scene.speed[leader], 0.0)
    lacking = max(manner.jam_distance + max(speed, 0.0) * manner.time_gap - distance, 0.0)
    return float(scene.closing_gain[driver] * closing + scene.distance_gain[driver] * lacking)


@formula
def steering_angle(scene: Scene, slot: int, offset: float, lane_heading: float) -> float:
    speed = not_zero(scene.speed[slot])
    turn, shift = wrap_angle(lane_heading - scene.heading[slot]) * LENGTH / speed, -offset * LENGTH / speed**2
    return float(scene.heading_gain[slot] * turn + scene.offset_gain[slot] * shift)


@formula
def set_gains(scene: Scene, slot: int, gains: Floats) -> None:
    scene.linear[slot], scene.heading_gain[slot], scene.offset_gain[slot] = 1, HEADING_GAIN, OFFSET_GAIN
    scene.speed_gain[slot], scene.closing_gain[slot], scene.distance_gain[slot] = gains[0], gains[1], gains[2]


@routine
def draw_gains(scene: Scene, slot: int) -> None:
    """From the same ranges for all three classes."""
    scene.speed_gain[slot] = uniform(scene.generator, 0.15, 0.45)
    scene.closing_gain[slot] = uniform(scene.generator, 0.15, 0.45)
    scene.distance_gain[slot] = uniform(scene.generator, 1.0, 3.0)
    scene.heading_gain[slot] = uniform(scene.generator, HEADING_GAIN - 0.07, HEADING_GAIN + 0.07)
    scene.offset_gain[slot] = uniform(scene.generator, OFFSET_GAIN - 1.5, OFFSET_GAIN + 1.5)
