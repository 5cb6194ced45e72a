"""The Intelligent Driver Model (Treiber, Hennecke and Helbing, 2000)."""

import math

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.maths import clip, exponential, log_ratio, not_zero
from roadworthy.simulation.compiled.scene import Manner, Scene


@formula
def speed_term(speed: float, target_speed: float, speed_limit: float, exponent: float) -> float:
    """The logarithm of (speed / target speed) ** exponent."""
    aim = clip(abs(clip(target_speed, 0.0, speed_limit)), 0.01, math.inf)
    return exponent * log_ratio(clip(speed, 1e-30, math.inf), aim)


@formula
def free_acceleration(manner: Manner, term: float) -> float:
    """On an empty road, from the `speed_term`."""
    return manner.acceleration * (1 - exponential(term))


@formula
def desired_distance(manner: Manner, scene: Scene, slot: int, leader_vx: float, leader_vy: float) -> float:
    speed = scene.speed[slot]
    closing = speed - (leader_vx * scene.cos[slot] + leader_vy * scene.sin[slot])
    return float(manner.jam_distance + speed * manner.time_gap + speed * closing * manner.closing_weight)


@formula
def braking(manner: Manner, desired: float, actual: float) -> float:
    """What a leader takes off the free acceleration."""
    ratio = desired / not_zero(actual)
    return manner.acceleration * (ratio * ratio)
