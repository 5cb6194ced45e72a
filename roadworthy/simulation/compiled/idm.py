"""The Intelligent Driver Model (Treiber, Hennecke and Helbing, 2000), with highway-env's parameters."""

import math

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.compiled.maths import clip, exponential, log_ratio, not_zero
from roadworthy.simulation.compiled.scene import SPEED_LIMIT, Highway, Scene

COMFORTABLE_ACCELERATION = 3.0  # m/s²
COMFORTABLE_BRAKING = 5.0  # m/s²
MAX_ACCELERATION = 6.0  # m/s², either way
JAM_DISTANCE = 5.0 + LENGTH  # m, centre to centre
TIME_GAP = 1.5  # s

_CLOSING_WEIGHT = 1 / (2 * math.sqrt(COMFORTABLE_ACCELERATION * COMFORTABLE_BRAKING))  # s²/m


@formula
def _speed_term(speed: float, target_speed: float, exponent: float) -> float:
    """The logarithm of (speed / target speed) ** exponent."""
    return exponent * log_ratio(clip(speed, 1e-30, math.inf), clip(target_speed, 0.01, SPEED_LIMIT))


@formula
def _free(speed_term: float) -> float:
    return COMFORTABLE_ACCELERATION * (1 - exponential(speed_term))


@formula
def free_acceleration(speed: float, target_speed: float, exponent: float) -> float:
    """The acceleration on an empty road."""
    return _free(_speed_term(speed, target_speed, exponent))


@formula
def _desired_distance(scene: Scene, slot: int, leader_vx: float, leader_vy: float) -> float:
    speed = scene.speed[slot]
    closing = speed - (leader_vx * scene.cos[slot] + leader_vy * scene.sin[slot])
    return float(JAM_DISTANCE + speed * TIME_GAP + speed * closing * _CLOSING_WEIGHT)


@formula
def desired_distance(scene: Scene, slot: int, leader: int) -> float:
    return _desired_distance(scene, slot, scene.vx[leader], scene.vy[leader])


@formula
def _braking(desired: float, actual: float) -> float:
    ratio = desired / not_zero(actual)
    return COMFORTABLE_ACCELERATION * (ratio * ratio)


@formula
def braking_behind(scene: Scene, slot: int, leader: int) -> float:
    """What following `leader` takes off the free acceleration."""
    return _braking(desired_distance(scene, slot, leader), scene.x[leader] - scene.x[slot])


@routine
def follow_leaders(scene: Scene, highway: Highway) -> None:
    """Both terms of the model for every vehicle. Short loops keep more of the processor busy than one long one."""
    for slot in range(highway.slots):
        scene.free_acceleration[slot] = _speed_term(scene.speed[slot], scene.target_speed[slot], scene.exponent[slot])
    for slot in range(highway.slots):
        scene.free_acceleration[slot] = _free(scene.free_acceleration[slot])
    for slot in range(highway.slots):
        desired = _desired_distance(scene, slot, scene.leader_vx[slot], scene.leader_vy[slot])
        scene.braking[slot] = _braking(desired, scene.leader_x[slot] - scene.x[slot])
        scene.acceleration[slot] = limited(scene.free_acceleration[slot] - scene.braking[slot])


@formula
def limited(acceleration: float) -> float:
    return clip(acceleration, -MAX_ACCELERATION, MAX_ACCELERATION)
