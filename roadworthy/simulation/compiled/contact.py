"""Collisions between rectangles, now and within the next tick, by separating axes."""

import math

import numpy as np

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.scene import OBSTACLE, OBSTACLE_LENGTH, Scene, length_of, slots_of
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH

DIAGONAL = math.hypot(LENGTH, WIDTH)  # m
_OBSTACLE_REACH = (DIAGONAL + math.hypot(OBSTACLE_LENGTH, WIDTH)) / 2  # m
_ROUNDING = 1e-6  # m of room left by the quick test, so that it never decides a close case


@formula
def note_top_speed(scene: Scene) -> None:
    """A bound on all speeds, in whole m/s because the maximum of integers vectorises and that of floats does not."""
    top = np.int32(0)
    for slot in range(slots_of(scene)):
        top = max(top, np.int32(abs(scene.speed[slot])))
    scene.top_speed = float(top + 1)


@formula
def may_touch(scene: Scene, a: int, b: int) -> bool:
    """False if b stays clear of a sideways, which is how nearly all neighbours pass each other."""
    sin_between = scene.sin[b] * scene.cos[a] - scene.cos[b] * scene.sin[a]
    beside = (scene.y[b] - scene.y[a]) * scene.cos[a] - (scene.x[b] - scene.x[a]) * scene.sin[a]
    needed = WIDTH + _ROUNDING + abs(sin_between) * (LENGTH / 2 + abs(scene.speed[b]) * scene.tick_seconds)
    return bool(abs(beside) <= needed)


@routine
def examine(scene: Scene, a: int, b: int) -> None:
    """Flag the two if they overlap, and push them apart if they are about to. `a` is first in highway-env's list."""
    dx, dy, dt, fixed = scene.x[a] - scene.x[b], scene.y[a] - scene.y[b], scene.tick_seconds, scene.role[b] == OBSTACLE
    if math.sqrt(dx * dx + dy * dy) > (_OBSTACLE_REACH if fixed else DIAGONAL) + scene.speed[a] * dt:
        return
    # Rounded as highway-env does: staged vehicles can meet exactly on a tick.
    drift_x, drift_y = scene.vx[a] * dt - scene.vx[b] * dt, scene.vy[a] * dt - scene.vy[b] * dt
    overlapping = True
    least, push_x, push_y = math.inf, 0.0, 0.0
    for edge in range(8):
        axis_x, axis_y = _edge_normal(scene, a if edge < 4 else b, edge % 4)
        low_a, high_a = _shadow(scene, a, axis_x, axis_y)
        low_b, high_b = _shadow(scene, b, axis_x, axis_y)
        overlapping &= separation(low_a, high_a, low_b, high_b) <= 0
        drift = drift_x * axis_x + drift_y * axis_y
        apart = separation(low_a + min(drift, 0.0), high_a + max(drift, 0.0), low_b, high_b)
        if apart > 0:
            return
        if -apart < least:
            least = -apart
            away = least if dx * axis_x + dy * axis_y > 0 else -least
            push_x, push_y = away * axis_x, away * axis_y
    if fixed:
        _push(scene, a, b, push_x, push_y)
    else:
        _push(scene, a, b, push_x / 2, push_y / 2)
        _push(scene, b, a, -push_x / 2, -push_y / 2)
    if overlapping:
        scene.crashed[a] = scene.crashed[b] = 1


@formula
def _edge_normal(scene: Scene, slot: int, edge: int) -> tuple[float, float]:
    """Of the rear, right, front and left edge, in the order in which highway-env settles ties."""
    cos, sin = scene.cos[slot], scene.sin[slot]
    sign = 1.0 if edge >= 2 else -1.0
    return (sign * cos, sign * sin) if edge % 2 == 0 else (sign * sin, -sign * cos)


@formula
def _shadow(scene: Scene, slot: int, axis_x: float, axis_y: float) -> tuple[float, float]:
    """The interval that a vehicle covers along an axis."""
    cos, sin = scene.cos[slot], scene.sin[slot]
    centre = scene.x[slot] * axis_x + scene.y[slot] * axis_y
    half = length_of(scene, slot) / 2 * abs(cos * axis_x + sin * axis_y) + WIDTH / 2 * abs(cos * axis_y - sin * axis_x)
    return centre - half, centre + half


@formula
def separation(low_a: float, high_a: float, low_b: float, high_b: float) -> float:
    """Of two intervals; negative where they overlap."""
    return low_b - high_a if low_a < low_b else low_a - high_b


@formula
def _push(scene: Scene, slot: int, by: int, x: float, y: float) -> None:
    """Of several pushes in one tick, the one from the vehicle latest in highway-env's list counts."""
    if scene.identity[by] >= scene.impact_from[slot]:
        scene.impact_x[slot], scene.impact_y[slot], scene.impact_from[slot] = x, y, scene.identity[by] + 1
