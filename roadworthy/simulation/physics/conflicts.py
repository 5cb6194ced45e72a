"""Where two paths cross or join, and when vehicles on them would touch. Both engines run this one code.

A path is [point, (m along it, x, y)], with points at most a metre apart.
"""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.simulation.physics.clearance import LENGTH

HORIZON = 10.0  # s, beyond which no collision is predicted

# A conflict is the least and the most of three numbers, over all pairs of places that are too close: the place on our
# path, that on theirs, and the first less the second.
_OURS, _THEIRS, _LEAD = 0, 2, 4
CONFLICT_SIZE = 6
_TOO_CLOSE = 2.5  # m between two paths, below which vehicles on them cannot pass each other
_STEP, _STEPS_AT_ONCE = 0.05, 10  # s; and how many of them one test can rule out
_DISC_SPACING, _DISC_DIAMETER = 1.5, 2.2  # m: three discs stand in for a body
_SLACK = _DISC_SPACING + 1.0  # m from the nearest of those places, at most, to the centre of a vehicle that touches


class Traveller(NamedTuple):
    path: Floats
    along: float  # m
    speed: float  # m/s, which it holds


@routine
def find_conflict(ours: Floats, theirs: Floats, following: bool, conflict: Floats) -> None:
    """Vehicles that follow each other have none."""
    for least in (_OURS, _THEIRS, _LEAD):
        conflict[least], conflict[least + 1] = math.inf, -math.inf
    for a in range(0 if following else len(ours)):
        for b in range(len(theirs)):
            if (ours[a, 1] - theirs[b, 1]) ** 2 + (ours[a, 2] - theirs[b, 2]) ** 2 < _TOO_CLOSE**2:
                for least, place in ((_OURS, ours[a, 0]), (_THEIRS, theirs[b, 0]), (_LEAD, ours[a, 0] - theirs[b, 0])):
                    conflict[least], conflict[least + 1] = min(conflict[least], place), max(conflict[least + 1], place)


@formula
def has_yet_to_cross(conflict: Floats, ours: float, theirs: float) -> bool:
    """Whether neither vehicle's rear has passed the last place of the conflict."""
    return bool(conflict[_OURS + 1] > ours - LENGTH / 2 and conflict[_THEIRS + 1] > theirs - LENGTH / 2)


@routine
def time_to_touch(conflict: Floats, ours: Traveller, theirs: Traveller) -> float:
    """Only the times at which both are at the conflict are looked at."""
    first, last = 0.0, HORIZON - _STEP / 2
    for least, along, speed, slack in (
        (_OURS, ours.along, ours.speed, _SLACK),
        (_THEIRS, theirs.along, theirs.speed, _SLACK),
        (_LEAD, ours.along - theirs.along, ours.speed - theirs.speed, _SLACK + _DISC_SPACING),
    ):
        pace = 1 / (speed if abs(speed) > 1e-9 else 1e-9)
        one, other = (conflict[least] - slack - along) * pace, (conflict[least + 1] + slack - along) * pace
        first, last = max(first, min(one, other)), min(last, max(one, other))
    if first <= last:
        end = int(last / _STEP) + 1
        for start in range(int(first / _STEP), end, _STEPS_AT_ONCE):
            stop = min(start + _STEPS_AT_ONCE, end)
            for step in range(start, stop if _may_touch(ours, theirs, start * _STEP, stop * _STEP) else start):
                if _touch(ours, theirs, step * _STEP):
                    return step * _STEP
    return math.inf


@formula
def _may_touch(ours: Traveller, theirs: Traveller, first: float, last: float) -> bool:
    """False if they stay far apart between those times, as most do whose paths meet more than once."""
    a, b = _box_around(ours, first, last), _box_around(theirs, first, last)
    return max(a[0] - b[1], b[0] - a[1], 0.0) ** 2 + max(a[2] - b[3], b[2] - a[3], 0.0) ** 2 <= _DISC_DIAMETER**2


@routine
def _box_around(traveller: Traveller, first: float, last: float) -> tuple[float, float, float, float]:
    """The least and the most x, and then y, of the centres of its discs between those times."""
    path, one, other = traveller.path, traveller.speed * first, traveller.speed * last
    rear, front = traveller.along + min(one, other) - _DISC_SPACING, traveller.along + max(one, other) + _DISC_SPACING
    (x, y), (end_x, end_y) = _place(path, rear), _place(path, front)
    left, right, top, bottom = min(x, end_x), max(x, end_x), min(y, end_y), max(y, end_y)
    for point in range(_point_before(path, rear) + 1, _point_before(path, front) + 1):
        x, y = path[point, 1], path[point, 2]
        left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
    return left, right, top, bottom


@formula
def _touch(ours: Traveller, theirs: Traveller, seconds: float) -> bool:
    discs = _disc(theirs, seconds, -1), _disc(theirs, seconds, 0), _disc(theirs, seconds, 1)
    for place in range(-1, 2):
        x, y = _disc(ours, seconds, place)
        for other_x, other_y in discs:
            if (x - other_x) ** 2 + (y - other_y) ** 2 < _DISC_DIAMETER**2:
                return True
    return False


@formula
def _disc(traveller: Traveller, seconds: float, place: int) -> tuple[float, float]:
    return _place(traveller.path, traveller.along + traveller.speed * seconds + place * _DISC_SPACING)


@formula
def _point_before(path: Floats, along: float) -> int:
    point = min(max(int(along - path[0, 0]), 0), len(path) - 2)
    while point < len(path) - 2 and path[point + 1, 0] <= along:
        point += 1
    return point


@formula
def _place(path: Floats, along: float) -> tuple[float, float]:
    """Past either end of its path, a vehicle goes straight on."""
    point = _point_before(path, along)
    share = (along - path[point, 0]) / (path[point + 1, 0] - path[point, 0])
    x, y = path[point, 1], path[point, 2]
    return x + share * (path[point + 1, 1] - x), y + share * (path[point + 1, 2] - y)


@kernel
def conflict_of(ours: Floats, theirs: Floats, following: bool) -> Floats:
    """For Python, as is the next."""
    conflict = np.empty(CONFLICT_SIZE)
    find_conflict(ours, theirs, following, conflict)
    return conflict


@kernel
def time_to_cross(conflict: Floats, ours: Traveller, theirs: Traveller) -> float:
    """NaN once either has passed the conflict."""
    return time_to_touch(conflict, ours, theirs) if has_yet_to_cross(conflict, ours.along, theirs.along) else math.nan
