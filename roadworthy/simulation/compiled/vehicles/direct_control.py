"""The agent's vehicle where it gives an acceleration and a steering angle, by the kinematic or the dynamical model."""

import math
from typing import NamedTuple

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import clip, sin_cos
from roadworthy.simulation.compiled.scene import DIRECT, MAX_SPEED, Scene
from roadworthy.simulation.compiled.vehicles.bicycle import achieved, face, slip_sine_of, velocity, yaw_rate
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH
from roadworthy.simulation.physics.faults import within_grip

# The dynamical model, for a mass of 1 kg.
AXLE = LENGTH / 2  # m from the centre
INERTIA = (LENGTH**2 + WIDTH**2) / 12  # m²
CORNERING_STIFFNESS = 2 * 15.0  # m/s² for each radian of slip, of one axle
MAX_YAW_RATE = 2 * math.pi  # rad/s
ROLLING = 1.0  # m/s, below which the tyres only damp

Rates = tuple[float, float, float, float, float]  # x, y, heading, lateral speed and yaw rate, or their derivatives


class Motion(NamedTuple):
    x: float  # m
    y: float
    heading: float  # rad
    speed: float  # m/s
    lateral_speed: float
    yaw_rate: float  # rad/s
    acceleration: float  # m/s². Once one of these two has been limited, it stays so until the next action
    steering: float  # rad
    crashed: bool
    pushed: bool


@formula
def take_controls(scene: Scene, slot: int) -> None:
    """At the start of an episode. Drivers by IDM take such a vehicle to want to stand."""
    scene.role[slot], scene.target_speed[slot] = DIRECT, 0.0
    scene.pedal = scene.wheel = scene.lateral_speed = scene.yaw_rate = 0.0
    scene.lowest_speed, scene.highest_speed = -MAX_SPEED, MAX_SPEED


@formula
def set_controls(scene: Scene, acceleration: float, steering: float) -> None:
    scene.pedal, scene.wheel = acceleration, steering
    scene.lowest_speed, scene.highest_speed = scene.stated_speed_range[0], scene.stated_speed_range[1]


@routine
def motion_of(scene: Scene, slot: int) -> Motion:
    """With the controls as far as the friction allows them."""
    acceleration, steering, speed = scene.pedal, scene.wheel, scene.speed[slot]
    if scene.grip < math.inf:
        slip = slip_sine_of(steering)
        acceleration, held = within_grip(acceleration, slip, speed, LENGTH, scene.grip, scene.tick_seconds)
        steering = steering if held == slip else math.atan(2 * math.tan(math.asin(held)))
    x, y, heading = scene.x[slot], scene.y[slot], scene.heading[slot]
    crashed, pushed = scene.crashed[slot] != 0, scene.impact_from[slot] != 0
    return Motion(x, y, heading, speed, scene.lateral_speed, scene.yaw_rate, acceleration, steering, crashed, pushed)


@formula
def put_motion(scene: Scene, slot: int, motion: Motion) -> None:
    scene.x[slot], scene.y[slot], scene.heading[slot] = motion.x, motion.y, motion.heading
    scene.speed[slot], scene.acceleration[slot] = motion.speed, motion.acceleration
    face(scene, slot)
    scene.crashed[slot], scene.impact_from[slot] = motion.crashed, 0
    scene.lateral_speed, scene.yaw_rate = motion.lateral_speed, motion.yaw_rate
    if scene.grip == math.inf:  # otherwise the controls are limited anew on each tick
        scene.pedal, scene.wheel = motion.acceleration, motion.steering


@routine
def moved(scene: Scene, slot: int, old: Motion, dt: float) -> Motion:
    """No contact pushes a vehicle of the dynamical model."""
    acceleration = achieved(old.acceleration, old.speed, old.crashed, scene.lowest_speed, scene.highest_speed)
    steering, speed = 0.0 if old.crashed else old.steering, old.speed + acceleration * dt
    if scene.dynamical:
        steering = clip(steering, -math.pi / 2, math.pi / 2)
        state = old.x, old.y, old.heading, old.lateral_speed, clip(old.yaw_rate, -MAX_YAW_RATE, MAX_YAW_RATE)
        x, y, heading, lateral, yaw = _runge_kutta(state, old.speed, acceleration, steering, dt)
        return Motion(x, y, heading, speed, lateral, yaw, acceleration, steering, old.crashed, False)
    slip, (sin, cos) = slip_sine_of(steering), sin_cos(old.heading)
    vx, vy = velocity(old.speed, cos, sin, math.sqrt(1 - slip * slip), slip)
    x, y, heading = old.x + vx * dt, old.y + vy * dt, old.heading + yaw_rate(old.speed, slip) * dt
    if old.pushed:
        x, y = x + scene.impact_x[slot], y + scene.impact_y[slot]
    return Motion(x, y, heading, speed, 0.0, 0.0, acceleration, steering, old.crashed or old.pushed, False)


@formula
def _runge_kutta(state: Rates, speed: float, acceleration: float, steering: float, dt: float) -> Rates:
    first = _derivatives(state, speed, steering)
    second = _derivatives(_after(state, first, dt / 2), speed + acceleration * dt / 2, steering)
    third = _derivatives(_after(state, second, dt / 2), speed + acceleration * dt / 2, steering)
    fourth = _derivatives(_after(state, third, dt), speed + acceleration * dt, steering)
    return _after(state, _after(_after(_after(first, second, 2.0), third, 2.0), fourth, 1.0), dt / 6)


@formula
def _after(a: Rates, b: Rates, dt: float) -> Rates:
    return a[0] + b[0] * dt, a[1] + b[1] * dt, a[2] + b[2] * dt, a[3] + b[3] * dt, a[4] + b[4] * dt


@routine
def _derivatives(state: Rates, speed: float, steering: float) -> Rates:
    _, _, heading, lateral, yaw = state
    if abs(speed) < ROLLING:
        front, rear = -lateral - INERTIA / AXLE * yaw, -lateral + INERTIA / AXLE * yaw
    else:
        front = CORNERING_STIFFNESS * (steering - math.atan2(lateral + AXLE * yaw, speed))
        rear = CORNERING_STIFFNESS * -math.atan2(lateral - AXLE * yaw, speed)
    sin, cos = sin_cos(heading)
    vx, vy = cos * speed - sin * lateral, sin * speed + cos * lateral
    return vx, vy, yaw, front + rear - yaw * speed, AXLE * (front - rear) / INERTIA
