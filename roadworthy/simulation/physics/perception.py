"""What faulty sensors make of the vehicles around the agent. Both engines run this one code.

Each vehicle draws its random numbers by its identity and the tick, so none depends on what else is seen.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.core.streams import at_place, scrambled, uniform_from
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH
from roadworthy.simulation.physics.faults import Faults

GHOST = -1  # its identity
GHOST_NEAREST, GHOST_FURTHEST = 20.0, 60.0  # m ahead of the agent as it appears, centre to centre
_TRACKING = 1.0  # s of a vehicle's path from which its heading is told, so that an error of position turns it too
_MOST_IDENTITIES = 2**20

IDENTITY, X, Y, HEADING, SPEED = range(5)  # the columns of a table of vehicles
COLUMNS = 5
_KNOWN, _SEEN_AT, _ERROR_X, _ERROR_Y, _ERROR_SPEED, _ERROR_ASIDE, _MISSED = range(7)  # of the memory of one
MEMORY = 7
_COUNT, _NEXT_AT, _UNTIL, _PLACED_AT, _GHOST_X, _GHOST_Y, _GHOST_HEADING, _GHOST_SPEED = range(8)  # of the ghost's
GHOST_MEMORY = 8

_scrambled, _at_place, _uniform_from = formula(scrambled), formula(at_place), formula(uniform_from)


@routine
def perceive(
    truth: Floats,
    leader: int,
    faults: Faults,
    tick: int,
    tick_seconds: float,
    memory: Floats,
    ghost: Floats,
    seen: Floats,
) -> int:
    """Fill `seen` from `truth`, in its order and with any ghost last, and return how many rows it has.

    Both are [vehicle, column]. Row 0 of `truth` is the agent with the heading of its lane, and is left out of `seen`.
    `leader` is the identity of the vehicle ahead. `memory` [identity, MEMORY] and `ghost` start as zeros.
    """
    now, count = tick * tick_seconds, 0
    in_dropout = 0 <= now + ROUNDING - faults.dropout_start < faults.dropout_seconds
    for row in range(1, len(truth)):
        identity = int(truth[row, IDENTITY])
        own = memory[identity]
        _remember(own, faults, tick * _MOST_IDENTITIES + identity, now)
        distance = math.sqrt((truth[row, X] - truth[0, X]) ** 2 + (truth[row, Y] - truth[0, Y]) ** 2)
        if own[_MISSED] or distance > faults.sensor_range or (in_dropout and identity == leader):
            continue
        if faults.occlusion and _is_hidden(truth, row):
            continue
        spread = faults.position_error + faults.position_growth * distance
        speed_spread = faults.speed_error + faults.speed_growth * distance
        aside = spread * own[_ERROR_Y] / _TRACKING + speed_spread * own[_ERROR_ASIDE]
        seen[count, IDENTITY] = identity
        slope = aside / max(abs(truth[row, SPEED]), LENGTH / _TRACKING)
        seen[count, HEADING] = truth[row, HEADING] + math.atan(slope)
        seen[count, X], seen[count, Y] = truth[row, X] + spread * own[_ERROR_X], truth[row, Y] + spread * own[_ERROR_Y]
        seen[count, SPEED] = (truth[row, SPEED] + speed_spread * own[_ERROR_SPEED]) * math.sqrt(1 + slope * slope)
        count += 1
    if faults.ghost_interval < math.inf and _follow_ghost(ghost, truth[0], faults, now):
        travelled = ghost[_GHOST_SPEED] * (now - ghost[_PLACED_AT])
        seen[count, IDENTITY], seen[count, HEADING], seen[count, SPEED] = (
            GHOST,
            ghost[_GHOST_HEADING],
            ghost[_GHOST_SPEED],
        )
        seen[count, X] = ghost[_GHOST_X] + travelled * math.cos(ghost[_GHOST_HEADING])
        seen[count, Y] = ghost[_GHOST_Y] + travelled * math.sin(ghost[_GHOST_HEADING])
        count += 1
    return count


@kernel
def perceive_one(
    truth: Floats,
    leader: int,
    faults: NDArray[Any],
    tick: int,
    tick_seconds: float,
    memory: Floats,
    ghost: Floats,
) -> Floats:
    """The same for Python, with a `fault_table` of one episode."""
    seen = np.empty(truth.shape)
    return seen[: perceive(truth, leader, faults[0], tick, tick_seconds, memory, ghost, seen)]


@formula
def _uniform(sequence: np.uint64, place: int) -> float:
    return float(_uniform_from(_scrambled(_at_place(sequence, np.uint64(place)))))


@routine
def _normal_pair(sequence: np.uint64, place: int) -> tuple[float, float]:
    """By Box and Muller's method."""
    radius, angle = (
        math.sqrt(-2 * math.log(_uniform(sequence, 2 * place))),
        math.tau * _uniform(sequence, 2 * place + 1),
    )
    return radius * math.cos(angle), radius * math.sin(angle)


@formula
def _correlation(elapsed: float, persistence: float) -> float:
    return math.exp(-elapsed / persistence) if persistence > 0 else 0.0


@formula
def _remember(own: Floats, faults: Faults, place: int, now: float) -> None:
    """Errors follow a Gauss-Markov process of variance 1, and misses a Markov chain. Both are exact at any interval."""
    elapsed = now - own[_SEEN_AT] if own[_KNOWN] else math.inf
    own[_KNOWN], own[_SEEN_AT] = 1, now
    if faults.position_error + faults.position_growth > 0:
        kept, (x, y) = _correlation(elapsed, faults.position_persistence), _normal_pair(faults.position_noise, place)
        fresh = math.sqrt(1 - kept * kept)
        own[_ERROR_X], own[_ERROR_Y] = kept * own[_ERROR_X] + fresh * x, kept * own[_ERROR_Y] + fresh * y
    if faults.speed_error + faults.speed_growth > 0:
        kept, (speed, aside) = _correlation(elapsed, faults.speed_persistence), _normal_pair(faults.speed_noise, place)
        fresh = math.sqrt(1 - kept * kept)
        own[_ERROR_SPEED] = kept * own[_ERROR_SPEED] + fresh * speed
        own[_ERROR_ASIDE] = kept * own[_ERROR_ASIDE] + fresh * aside
    if faults.missed_share > 0:
        share = faults.missed_share
        chance = share + (own[_MISSED] - share) * _correlation(elapsed, faults.missed_seconds * (1 - share))
        own[_MISSED] = _uniform(faults.miss_noise, place) < chance


@routine
def _is_hidden(truth: Floats, row: int) -> bool:
    """Whether the line from the agent's centre to this vehicle's passes through the body of a third."""
    sight_x, sight_y = truth[row, X] - truth[0, X], truth[row, Y] - truth[0, Y]
    for other in range(1, len(truth)):
        x, y = truth[0, X] - truth[other, X], truth[0, Y] - truth[other, Y]
        if other == row or abs(x * sight_y - y * sight_x) > LENGTH * (abs(sight_x) + abs(sight_y)):
            continue
        cos, sin = math.cos(truth[other, HEADING]), math.sin(truth[other, HEADING])
        enters, leaves = _within(x * cos + y * sin, sight_x * cos + sight_y * sin, LENGTH / 2)
        enters_aside, leaves_aside = _within(y * cos - x * sin, sight_y * cos - sight_x * sin, WIDTH / 2)
        if max(enters, enters_aside, 0.0) < min(leaves, leaves_aside, 1.0):
            return True
    return False


@formula
def _within(start: float, change: float, half: float) -> tuple[float, float]:
    """The shares of a line between which it is within `half` of 0 along one axis."""
    if change == 0:
        return (0.0, 1.0) if abs(start) < half else (1.0, 0.0)
    one, other = (-half - start) / change, (half - start) / change
    return min(one, other), max(one, other)


@routine
def _follow_ghost(ghost: Floats, agent: Floats, faults: Faults, now: float) -> bool:
    """Whether one is there. They come as a Poisson process, in the agent's path, and slower than the agent."""
    while ghost[_NEXT_AT] <= now:
        place = 3 * int(ghost[_COUNT])
        if ghost[_COUNT]:
            ahead = GHOST_NEAREST + (GHOST_FURTHEST - GHOST_NEAREST) * _uniform(faults.ghost_noise, place + 1)
            ghost[_UNTIL], ghost[_PLACED_AT] = ghost[_NEXT_AT] + faults.ghost_seconds, now
            ghost[_GHOST_X] = agent[X] + ahead * math.cos(agent[HEADING])
            ghost[_GHOST_Y] = agent[Y] + ahead * math.sin(agent[HEADING])
            ghost[_GHOST_HEADING] = agent[HEADING]
            ghost[_GHOST_SPEED] = abs(agent[SPEED]) * _uniform(faults.ghost_noise, place + 2)
        ghost[_NEXT_AT] -= max(faults.ghost_interval, 1e-3) * math.log(_uniform(faults.ghost_noise, place))
        ghost[_COUNT] += 1
    return bool(now < ghost[_UNTIL])
