"""A vehicle that the sensors stop reporting is taken to drive on for a while, since none just vanishes."""

import math

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import formula, kernel, routine
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import OTHER_COLUMNS, VX, Surroundings, X, Y
from roadworthy.simulation.compiled.scene import LANE_WIDTH

COASTING = 2.0  # s for which a lost vehicle is kept, and one decision at least

_UNSEEN = OTHER_COLUMNS  # a track's last column: the decisions for which it has been lost
_MOST_TRACKS = 16
_BEHIND, _AHEAD = 30.0, 100.0  # m, between which vehicles are tracked
_GATE = 2.0  # m from where a vehicle is expected, for the sensors' errors
_SURPRISE = 9.0  # m/s², the most by which it may have sped up or slowed down meanwhile


class Tracker:
    def __init__(self, decision_seconds: float) -> None:
        self._seconds = decision_seconds
        self._tracks = np.zeros((0, _MOST_TRACKS, OTHER_COLUMNS + 1))  # by row; X is infinite past the last

    def completed(self, seen: Surroundings, turn: Turn) -> Surroundings:
        """With the vehicles that were lost lately. Call it once for each decision."""
        if (lacking := turn.rows[-1] + 1 - len(self._tracks)) > 0:
            self._tracks = np.pad(self._tracks, ((0, lacking), (0, 0), (0, 0)))
        if turn.decision == 0:
            self._tracks[turn.rows, 0, X] = math.inf
        others = seen.others.copy()
        _track(seen.own, others, self._tracks, turn.rows, self._seconds)
        return Surroundings(seen.own, others)


@kernel
def _track(own: Floats, others: Floats, tracks: Floats, rows: Ints, seconds: float) -> None:
    flags, lost = np.empty((2, others.shape[1]), np.bool_), np.empty(tracks.shape[1:])
    for place, row in enumerate(rows):
        seen, kept = others[place], tracks[row]
        missing = _find_lost(kept, seen, seconds, flags, lost)
        count = 0
        for index in range(len(seen)):
            if seen[index, X] > own[place, X] + _AHEAD or count == len(kept):
                break
            if seen[index, X] > own[place, X] - _BEHIND:
                for column in range(OTHER_COLUMNS):
                    kept[count, column] = seen[index, column]
                kept[count, _UNSEEN], count = 0, count + 1
        for index in range(missing):
            _insert(lost[index], seen)
            if count < len(kept):
                kept[count], count = lost[index], count + 1
        if count < len(kept):
            kept[count, X] = math.inf


@routine
def _find_lost(tracks: Floats, seen: Floats, seconds: float, flags: Flags, lost: Floats) -> int:
    """Fill `lost` with the tracks that match nothing seen, moved on by a decision, and return how many."""
    flags[:], count = False, 0
    matched, taken = flags[0], flags[1]
    for manoeuvred in (False, True):  # so that a lost track does not take the detection of its neighbour
        for index in range(len(tracks)):
            track = tracks[index]
            if track[X] == math.inf:
                break
            if matched[index]:
                continue
            x, elapsed = track[X] + track[VX] * seconds, (track[_UNSEEN] + 1) * seconds
            nearest = _nearest(x, track[Y], elapsed * manoeuvred, seen, taken)
            if nearest >= 0:
                matched[index] = taken[nearest] = True
            elif manoeuvred and (track[_UNSEEN] == 0 or elapsed <= COASTING):
                _copy(track, lost[count])
                lost[count, X], lost[count, _UNSEEN] = x, track[_UNSEEN] + 1
                count += 1
    return count


@formula
def _nearest(x: float, y: float, manoeuvring: float, seen: Floats, taken: Flags) -> int:
    """The place in `seen` of one that so many seconds of manoeuvring could have brought from there, or -1."""
    along, across = _GATE + _SURPRISE * manoeuvring**2 / 2, _GATE + LANE_WIDTH * min(2 * manoeuvring, 1.0)
    best, least = -1, math.inf
    for index in range(len(seen)):
        if seen[index, X] > x + along:
            break
        dx, dy = abs(seen[index, X] - x), abs(seen[index, Y] - y)
        if dx <= along and dy <= across and not taken[index] and dx + dy < least:
            best, least = index, dx + dy
    return best


@routine
def _insert(track: Floats, seen: Floats) -> None:
    """In its place along the road. In a full table, the furthest ahead makes room."""
    index = len(seen) - 1
    while index > 0 and seen[index - 1, X] > track[X]:
        _copy(seen[index - 1], seen[index])
        index -= 1
    _copy(track, seen[index])


@formula
def _copy(source: Floats, target: Floats) -> None:
    """As many columns as `target` has. An assignment of the whole row would make an array."""
    for column in range(len(target)):
        target[column] = source[column]
