"""What a tolerance on the time or the distance divides by what, in each episode."""

import math

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import ALWAYS, Constraint, Exposure, Not, Requirement
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Extent
from roadworthy.monitoring.judging.decisions import Judgement
from roadworthy.monitoring.judging.early_endings import satisfied
from roadworthy.monitoring.signals import Signals, previous
from roadworthy.monitoring.statistics.bounds import Ranges
from roadworthy.monitoring.terms.averages import metres_by_decision
from roadworthy.monitoring.vocabulary import (
    Fact,
    Kind,
    Vocabulary,
    acts_of,
    forbids_only_collisions,
    is_triggered_by_acts,
)

_MOST_EVENTS = 2  # of one kind in a second, over a whole episode


def driven(exposure: Exposure, extent: Extent) -> float:
    """The most seconds or metres of an episode."""
    return extent.seconds if exposure is Exposure.DURATION else extent.metres


def ranges_of(then: Requirement, constraint: Constraint, extent: Extent, vocabulary: Vocabulary) -> Ranges:
    assert then.tolerance
    if then.tolerance.exposure is Exposure.TIME_JUDGED:
        return Ranges(0, extent.ticks, extent.ticks, 1)
    longest, decisions = driven(then.tolerance.exposure, extent), extent.limits.decisions
    if forbids_only_collisions(then, vocabulary):
        return Ranges(0, 1, longest)
    acts = acts_of(then, vocabulary)
    if any(fact.kind is Kind.EVENT for fact in acts):
        most = max(decisions, math.ceil(_MOST_EVENTS * extent.seconds))
    else:
        most = decisions if acts or is_triggered_by_acts(constraint, vocabulary) else (decisions + 1) // 2
    return Ranges(0, max(most, math.floor(longest * then.tolerance.rate) + 1), longest)


def occurrences(
    then: Requirement, constraint: Constraint, violated: Flags, judgement: Judgement, signals: Signals
) -> Ints:
    """[episode]. Choices and events count one by one, and a state once for each unbroken run of decisions."""
    assert then.tolerance
    trace, vocabulary = signals.trace, signals.vocabulary
    if forbids_only_collisions(then, vocabulary):  # one collision is one, however many windows it is in
        return np.asarray(violated.any(axis=1), np.int64)
    if is_triggered_by_acts(constraint, vocabulary):
        count = violated.sum(axis=1)
    else:
        count = violated[:, 0] + (violated[:, 1:] & ~violated[:, :-1]).sum(axis=1)
    if acts := acts_of(then, vocabulary):
        count = np.maximum(count, _forbidden_acts(then, acts, judgement, signals))
    # A run that outlasts the tolerance's own interval counts again, or a violation without end would be just one.
    lengths: Floats | float = trace.ticks_per_decision * trace.tick_seconds
    if then.tolerance.exposure is Exposure.DISTANCE:
        lengths = np.abs(metres_by_decision(trace))
    intervals = np.floor((violated * lengths).sum(axis=1) * then.tolerance.rate + 1e-9).astype(np.int64)
    return np.asarray(np.maximum(count, intervals + violated.any(axis=1)))


def ticks_in_violation(
    then: Requirement, violated: Flags, finished: Flags, judgement: Judgement, signals: Signals
) -> tuple[Ints, Ints]:
    """[episode]: those, and the ticks judged and not excused. A window's outcome counts for its whole decision."""
    trace, windows = signals.trace, judgement.windows
    period = trace.ticks_per_decision
    counts = ~satisfied(then.excuse or Not(ALWAYS), signals)
    if then.has_window:
        counted = violated | (finished & np.take_along_axis(counts, windows.opens, axis=1))
        return violated.sum(axis=1) * period, counted.sum(axis=1) * period
    failing, judged = _count_ticks(satisfied(then.condition, signals), counts, windows.opens, trace.ends)
    blamed = (violated & (windows.opens == 0)).sum(axis=1)  # a collision in the settling time is one bad tick
    return failing + blamed, judged + blamed


@kernel
def _count_ticks(holds: Flags, counts: Flags, opens: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """[episode]: from where each decision opens to its end, the ticks on which it does not hold, and all that count."""
    failing, judged = np.zeros(len(opens), np.int64), np.zeros(len(opens), np.int64)
    for episode in range(opens.shape[0]):
        for decision in range(opens.shape[1]):
            first = opens[episode, decision]
            for tick in range(first, ends[episode, decision] if first else 0):
                failing[episode] += not holds[episode, np.uint64(tick)]
                judged[episode] += counts[episode, np.uint64(tick)]
    return failing, judged


def check_within(ranges: Ranges, x: Floats | Ints, y: Floats | Ints, what: str) -> None:
    slack = 1e-6
    highest = ranges.ratio_high * y if math.isfinite(ranges.ratio_high) else ranges.x_high
    if x.min() < ranges.x_low - slack or (x > highest + slack).any() or y.max() > ranges.y_high + slack:
        raise RoadworthyError(
            f"On this road an episode can leave the range that is known for {what}, so it has no honest confidence "
            'bound. State a limit on each tick instead, with "in at least 99% of episodes" if need be.'
        )


def _forbidden_acts(then: Requirement, acts: list[Fact], judgement: Judgement, signals: Signals) -> Ints:
    """[episode]: how often one of them broke the condition inside a window."""
    trace, windows = signals.trace, judgement.windows
    closes = np.zeros(trace.speed.shape, np.int64)  # the tick after the last of a window that opens on this one
    np.put_along_axis(closes, windows.opens, (windows.opens + windows.spans) * (windows.opens > 0), axis=1)
    inside = np.arange(trace.speed.shape[1]) < np.maximum.accumulate(closes, axis=1)
    failing = inside & trace.judged & ~satisfied(then.condition, signals)
    begins = ~previous(failing)
    for fact in acts:
        if fact.momentary:
            begins |= signals.fact(fact.name)
        elif fact.kind is Kind.CHOICE:
            begins[:, trace.first_ticks] = True
    return np.asarray((failing & begins).sum(axis=1))
