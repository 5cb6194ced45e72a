"""A constraint against a Trace: which decisions triggered it, and how each of those turned out."""

from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import Constraint, Requirement
from roadworthy.monitoring.signals import Signals, ticks_in, ticks_since
from roadworthy.monitoring.windows import CUT_SHORT, NOT_JUDGED, VIOLATED, Outcomes, follow_windows, worst_margins


class Triggers(NamedTuple):
    """Each array is [episode, decision]."""

    given: Flags
    opens: Ints  # the tick from which Given and When hold; 0 where they do not


class Windows(NamedTuple):
    """In the order of the arguments of the functions in windows.py."""

    last_tick: Ints
    opens: Ints
    spans: Ints
    patience: int


class Judgement(NamedTuple):
    """`outcomes` and `ticks` are [episode, decision]. CUT_SHORT is left only where no collision did it."""

    outcomes: Outcomes
    ticks: Ints  # on which each violation became certain
    windows: Windows


def find_triggers(constraint: Constraint, signals: Signals) -> Triggers:
    trace = signals.trace
    given = (signals.onset(constraint.given, as_given=True) == 0) & trace.taken
    onset = signals.onset(constraint.when)
    return Triggers(given, (trace.first_ticks + onset) * (given & (onset < trace.ticks_per_decision)))


def judge(requirement: Requirement, triggers: Triggers, signals: Signals) -> Judgement:
    trace, opens = signals.trace, triggers.opens
    last = trace.last_tick[:, None]
    windows = _windows(requirement, opens, signals)
    blamed = np.zeros(opens.shape, np.bool_)
    if requirement.settling:
        settled = ticks_in(requirement.settling, trace.tick_seconds) + 1 - trace.skipped_ticks
        excused = (opens > 0) & (settled > np.minimum(trace.first_ticks + trace.ticks_per_decision - 1, last))
        # The settling time excuses the state in which an episode starts, but never a collision.
        blamed = excused & trace.collided[:, None] & (last < opens + windows.spans + windows.patience - 1)
        windows = _windows(requirement, np.maximum(opens, settled) * ((opens > 0) & ~excused), signals)
    outcomes, ticks = follow_windows(signals.holds(requirement.condition), *windows)
    crashed = blamed | ((outcomes == CUT_SHORT) & trace.collided[:, None])
    np.copyto(outcomes, VIOLATED, where=crashed)
    np.copyto(ticks, last, where=crashed)
    return Judgement(outcomes, ticks, windows)


def episode_margins(margins: Floats, judgement: Judgement) -> tuple[Floats, Ints]:
    """From a margin on each tick to the worst of each episode, and the tick that decides it."""
    windows = judgement.windows
    if windows.patience > 1:  # a recovery that the end of the episode cut short says nothing
        windows = windows._replace(opens=windows.opens * (judgement.outcomes != CUT_SHORT))
    return worst_margins(np.ascontiguousarray(margins), *windows)


def judged_together(judgements: list[Judgement]) -> Outcomes:
    """Of several Thens: violated if one is, or else unfinished if one is."""
    if len(judgements) == 1:
        return judgements[0].outcomes
    outcomes = np.stack([judgement.outcomes for judgement in judgements])
    return np.where((outcomes == VIOLATED).any(axis=0), np.int8(VIOLATED), outcomes.max(axis=0, initial=NOT_JUDGED))


def _windows(requirement: Requirement, opens: Ints, signals: Signals) -> Windows:
    trace = signals.trace
    last = trace.last_tick[:, None]
    if requirement.until is not None:
        ticks_to_release = ticks_since((signals.holds(requirement.until) & trace.judged)[:, ::-1])[:, ::-1]
        spans = np.take_along_axis(ticks_to_release, opens, axis=1)
    elif requirement.has_window:
        spans = np.full(opens.shape, ticks_in(requirement.lasting or trace.tick_seconds, trace.tick_seconds))
    else:
        spans = np.minimum(trace.first_ticks + trace.ticks_per_decision, last + 1) - opens
    return Windows(
        trace.last_tick, opens, spans, ticks_in(requirement.within or trace.tick_seconds, trace.tick_seconds)
    )
