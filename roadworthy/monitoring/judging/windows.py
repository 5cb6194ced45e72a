"""What became of each triggered decision: one sweep over the ticks, however long the windows are."""

import math

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import kernel

NOT_JUDGED, MET, VIOLATED, CUT_SHORT = range(4)

Outcomes = NDArray[np.int8]


@kernel
def follow_windows(holds: Flags, last_tick: Ints, opens: Ints, spans: Ints, patience: int) -> tuple[Outcomes, Ints]:
    """Look for `spans` ticks in a row on which the condition holds, starting within `patience` of `opens`.

    `holds` is [episode, tick]; `opens` and `spans` are [episode, decision], with `opens` 0 where there is
    no window. Returns the outcomes, and for violations the tick on which they became certain.
    """
    outcomes, ticks = np.zeros(opens.shape, np.int8), np.zeros(opens.shape, np.int64)
    for episode in range(opens.shape[0]):
        row, last = holds[episode], last_tick[episode]
        streak, seen = 0, 0  # it holds from `streak` up to just before `seen`, and no earlier start will do
        for decision in range(opens.shape[1]):
            first, span = opens[episode, decision], spans[episode, decision]
            if first == 0:
                continue
            streak = max(streak, first)
            seen = max(seen, streak)
            while seen <= last and seen < streak + span and streak < first + patience:
                seen += 1
                if not row[np.uint64(seen - 1)]:
                    streak = seen
            if streak >= first + patience:
                outcomes[episode, decision], ticks[episode, decision] = VIOLATED, streak - 1
            else:
                outcomes[episode, decision] = MET if seen >= streak + span else CUT_SHORT
    return outcomes, ticks


@kernel
def worst_margins(margins: Floats, last_tick: Ints, opens: Ints, spans: Ints, patience: int) -> tuple[Floats, Ints]:
    """For each episode, by how much its closest window was met, and the tick that decides that."""
    worst, worst_tick = np.full(len(opens), math.inf), np.zeros(len(opens), np.int64)
    for episode in range(opens.shape[0]):
        row, end = margins[episode], last_tick[episode] + 1
        covered = 0
        for decision in range(opens.shape[1]):
            first, span = opens[episode, decision], spans[episode, decision]
            if first == 0:
                continue
            best, best_tick = -math.inf, first
            for start in range(first, min(first + patience, end)):
                least, least_tick = math.inf, start
                # Without a choice of start, ticks that an earlier window covered cannot make it any worse.
                for tick in range(max(start, covered), min(start + span, end)):
                    if row[np.uint64(tick)] < least:
                        least, least_tick = row[np.uint64(tick)], tick
                        if least <= best:
                            break
                if least > best:
                    best, best_tick = least, least_tick
                if best >= worst[episode]:
                    break
            covered = first + span if patience == 1 else 0
            if best < worst[episode]:
                worst[episode], worst_tick[episode] = best, best_tick
    return worst, worst_tick


@kernel
def measured_episodes(
    valid: Flags, outcomes: Outcomes, last_tick: Ints, opens: Ints, spans: Ints, patience: int
) -> Flags:
    """[episode]: whether some window was violated, or was met with a `valid` tick in it."""
    found = np.zeros(len(opens), np.bool_)
    for episode in range(opens.shape[0]):
        tick = 0
        for decision in range(opens.shape[1]):
            first, span = opens[episode, decision], spans[episode, decision]
            if outcomes[episode, decision] == MET and span > 0:
                tick, end = max(tick, first), min(first + patience + span - 1, last_tick[episode] + 1)
                while tick < end and not valid[episode, tick]:
                    tick += 1
                found[episode] = tick < end
            if found[episode] or outcomes[episode, decision] == VIOLATED:
                found[episode] = True
                break
    return found


@kernel
def count_circumstances(bins: NDArray[np.uint8], outcomes: Outcomes, size: int) -> Ints:
    """[met or violated, circumstance, bin], from `bins` [circumstance, episode, decision] below `size`."""
    counts = np.zeros((2, len(bins), size), np.int64)
    for episode in range(outcomes.shape[0]):
        for decision in range(outcomes.shape[1]):
            outcome = outcomes[episode, decision]
            if outcome in (MET, VIOLATED):
                for circumstance in range(len(bins)):
                    counts[np.uint8(outcome == VIOLATED), circumstance, bins[circumstance, episode, decision]] += 1
    return counts
