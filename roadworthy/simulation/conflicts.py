"""Where two paths cross or join, and when vehicles on them would touch. Both engines run this one code.

A path is [point, (m along it, x, y)], with points at most a metre apart.
"""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.simulation.clearance import LENGTH

HORIZON = 10.0  # s, beyond which no collision is predicted

# A conflict is the least and the most of three numbers, over all pairs of places that are too close: the place on our
# path, that on theirs, and the first less the second.
_OURS, _THEIRS, _LEAD = 0, 2, 4
CONFLICT_SIZE = 6
_TOO_CLOSE = 2.5  # m between two paths, below which vehicles on them cannot pass each other
_STEP = 0.05  # s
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
        for step in range(int(first / _STEP), int(last / _STEP) + 1):
            if _touch(ours, theirs, step * _STEP):
                return step * _STEP
    return math.inf


@formula
def _touch(ours: Traveller, theirs: Traveller, seconds: float) -> bool:
    discs = _disc(theirs, seconds, -1), _disc(theirs, seconds, 0), _disc(theirs, seconds, 1)
    for place in range(-1, 2):
        x, y = _disc(ours, seconds, place)
        for other_x, other_y in discs:
            if (x - other_x) ** 2 + (y - other_y) ** 2 < _DISC_DIAMETER**2:
                return True
    return False


@routine
def _disc(traveller: Traveller, seconds: float, place: int) -> tuple[float, float]:
    """Past either end of its path, a vehicle goes straight on."""
    path, along = traveller.path, traveller.along + traveller.speed * seconds + place * _DISC_SPACING
    point = min(max(int(along - path[0, 0]), 0), len(path) - 2)
    while point < len(path) - 2 and path[point + 1, 0] <= along:
        point += 1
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
