"""The moment at which two bodies first touch, between two ticks. Both engines use these formulas."""

import math
from typing import NamedTuple

from roadworthy.core.jit import shared
from roadworthy.simulation.physics.clearance import LENGTH

_STILL = 1e-9  # m/s
_INSTANT = 1e-9  # s


class Body(NamedTuple):
    """A rectangle that moves along its heading."""

    x: float  # m
    y: float
    cos: float  # of the heading
    sin: float
    speed: float  # m/s
    length: float  # m
    width: float


class Contact(NamedTuple):
    """Ordered so that the least is with the body that the agent touches first."""

    miss: float  # s by which the two fail to be in one place at one time; 0 if they touch
    seconds: float  # from now
    ahead: float  # m from the agent's centre to the other's, along the agent's heading
    impact_speed: float  # m/s, the size of the relative velocity


NO_CONTACT = Contact(math.inf, math.inf, 0.0, 0.0)


@shared
def _relative_velocity(agent: Body, other: Body) -> tuple[float, float]:
    return other.speed * other.cos - agent.speed * agent.cos, other.speed * other.sin - agent.speed * agent.sin


@shared
def _half_shadow(body: Body, axis_x: float, axis_y: float) -> float:
    along, across = body.cos * axis_x + body.sin * axis_y, body.cos * axis_y - body.sin * axis_x
    return (body.length * abs(along) + body.width * abs(across)) / 2


@shared
def _overlap(agent: Body, other: Body, earliest: float, latest: float) -> tuple[float, float]:
    """From when until when no axis separates them, if both hold their velocities. Never, if the first is later."""
    vx, vy = _relative_velocity(agent, other)
    axes = (agent.cos, agent.sin), (-agent.sin, agent.cos), (other.cos, other.sin), (-other.sin, other.cos)
    for axis_x, axis_y in axes:
        reach = _half_shadow(agent, axis_x, axis_y) + _half_shadow(other, axis_x, axis_y)
        distance, drift = (other.x - agent.x) * axis_x + (other.y - agent.y) * axis_y, vx * axis_x + vy * axis_y
        if abs(drift) > _STILL:
            one, another = (-reach - distance) / drift, (reach - distance) / drift
            earliest, latest = max(earliest, min(one, another)), min(latest, max(one, another))
        elif abs(distance) > reach + _STILL:
            latest = -math.inf
    return earliest, latest


@shared
def first_contact(agent: Body, other: Body, earliest: float, latest: float) -> Contact:
    """Between two times, in seconds from now."""
    begins, ends = _overlap(agent, other, earliest, latest)
    seconds, (vx, vy) = min(begins, latest), _relative_velocity(agent, other)
    dx, dy = other.x - agent.x + vx * seconds, other.y - agent.y + vy * seconds
    # Of something longer than a vehicle, such as a wall, the nearest vehicle's length counts.
    spare = max(other.length - LENGTH, 0.0) / 2
    slide = min(max(dx * other.cos + dy * other.sin, -spare), spare)
    ahead = (dx - slide * other.cos) * agent.cos + (dy - slide * other.sin) * agent.sin
    return Contact(max(begins - ends, 0.0), seconds, ahead, math.hypot(vx, vy))


@shared
def touched_unflagged(agent: Body, other: Body, leading_speed: float, tick_seconds: float) -> bool:
    """Whether they overlap, or passed through each other on the last tick where highway-env did not look.

    It looks only as far as `leading_speed`, that of the one first in its list, carries in a tick. So it misses
    contact in reverse, and a vehicle that runs right through a slower one.
    """
    vx, vy = _relative_velocity(agent, other)
    dx, dy = other.x - agent.x, other.y - agent.y
    radii = (math.sqrt(agent.length**2 + agent.width**2) + math.sqrt(other.length**2 + other.width**2)) / 2
    if math.sqrt(dx * dx + dy * dy) > radii + math.sqrt(vx * vx + vy * vy) * tick_seconds:
        return False
    begins, ends = _overlap(agent, other, -tick_seconds, 0.0)
    unseen = math.hypot(dx - vx * tick_seconds, dy - vy * tick_seconds) > radii + leading_speed * tick_seconds
    return ends - begins > _INSTANT and (ends == 0 or unseen)
