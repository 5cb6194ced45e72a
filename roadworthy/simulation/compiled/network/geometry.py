"""Straight, sine and circular lanes."""

import math

from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import arctangent, sin_cos, wrap_angle
from roadworthy.simulation.compiled.network.scene import CIRCULAR, SINE, STRAIGHT, Lane
from roadworthy.simulation.physics.clearance import LENGTH


@formula
def coordinates(lane: Lane, x: float, y: float) -> tuple[float, float]:
    """m along the lane, and to the right of its centre."""
    if lane.shape == STRAIGHT:
        return _on_axis(lane, x, y)
    return _curved_coordinates(lane, x, y)


@formula
def _on_axis(lane: Lane, x: float, y: float) -> tuple[float, float]:
    dx, dy = x - lane.x, y - lane.y
    return dx * lane.cos + dy * lane.sin, dy * lane.cos - dx * lane.sin


@routine
def _curved_coordinates(lane: Lane, x: float, y: float) -> tuple[float, float]:
    if lane.shape == SINE:
        along, offset = _on_axis(lane, x, y)
        return along, offset - lane.amplitude * sin_cos(lane.pulsation * along + lane.phase)[0]
    along = lane.turn * wrap_angle(arctangent(y - lane.y, x - lane.x) - lane.phase) * lane.radius
    return along, offset_from_circle(lane, x, y)


@formula
def offset_from_circle(lane: Lane, x: float, y: float) -> float:
    return lane.turn * (lane.radius - math.sqrt((x - lane.x) ** 2 + (y - lane.y) ** 2))


@formula
def heading_at(lane: Lane, along: float) -> float:
    if lane.shape == STRAIGHT:
        return lane.heading
    if lane.shape == CIRCULAR:
        return lane.turn * along / lane.radius + lane.phase + math.pi / 2 * lane.turn
    return _sine_heading(lane, along)


@routine
def _sine_heading(lane: Lane, along: float) -> float:
    slope = lane.amplitude * lane.pulsation * sin_cos(lane.pulsation * along + lane.phase)[1]
    return lane.heading + arctangent(slope, 1.0)


@routine
def point_at(lane: Lane, along: float) -> tuple[float, float]:
    """On its centre line."""
    if lane.shape == CIRCULAR:
        sin, cos = sin_cos(lane.turn * along / lane.radius + lane.phase)
        return lane.x + lane.radius * cos, lane.y + lane.radius * sin
    offset = lane.amplitude * sin_cos(lane.pulsation * along + lane.phase)[0] if lane.shape == SINE else 0.0
    return lane.x + along * lane.cos - offset * lane.sin, lane.y + along * lane.sin + offset * lane.cos


@formula
def distance_from(lane: Lane, along: float, offset: float) -> float:
    """As highway-env measures it: sideways, and then past either end."""
    return abs(offset) + max(along - lane.length, 0.0) + max(-along, 0.0)


@formula
def is_within(lane: Lane, along: float, offset: float, margin: float) -> bool:
    return (abs(offset) <= lane.width / 2 + margin) & (along >= -LENGTH) & (along < lane.length + LENGTH)
