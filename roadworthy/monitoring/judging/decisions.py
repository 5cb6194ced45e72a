"""A constraint against a Trace: which decisions triggered it, and how each of those turned out."""

from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import Constraint, Holds, Not, Requirement
from roadworthy.core.jit import kernel
from roadworthy.monitoring.judging.early_endings import ended_off_road, satisfied
from roadworthy.monitoring.judging.windows import (
    CUT_SHORT,
    NOT_JUDGED,
    VIOLATED,
    Outcomes,
    follow_windows,
    worst_margins,
)
from roadworthy.monitoring.signals import Signals, ticks_in, ticks_since
from roadworthy.monitoring.terms.blame import CAUSES
from roadworthy.monitoring.vocabulary import facts_of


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
    onsets = signals.onset(constraint.given, as_given=True), signals.onset(constraint.when)
    return Triggers(*_triggers(*onsets, trace.last_tick, trace.ticks_per_decision))


@kernel
def _triggers(given_onset: Ints, when_onset: Ints, last_tick: Ints, period: int) -> tuple[Flags, Ints]:
    given, opens = np.empty(given_onset.shape, np.bool_), np.empty(given_onset.shape, np.int64)
    for episode in range(given_onset.shape[0]):
        for decision in range(given_onset.shape[1]):
            first, onset = decision * period + 1, when_onset[episode, decision]
            holds = (given_onset[episode, decision] == 0) & (first <= last_tick[episode])
            given[episode, decision] = holds
            opens[episode, decision] = first + onset if holds & (onset < period) else 0
    return given, opens


def judge(requirement: Requirement, triggers: Triggers, signals: Signals) -> Judgement:
    trace = signals.trace
    windows = unexcused = _windows(requirement, triggers.opens, signals)
    if requirement.settling:
        settled = np.full(len(trace.seeds), ticks_in(requirement.settling, trace.tick_seconds) + 1)
        settled -= trace.skipped * trace.ticks_per_decision
        opens = _after_settling(triggers.opens, settled, trace.last_tick, trace.ticks_per_decision)
        windows = _windows(requirement, opens, signals)
    outcomes, ticks = follow_windows(satisfied(requirement.condition, signals), *windows)
    blamed = trace.collided
    if requirement.required == Not(Holds(CAUSES)):  # or any collision that cut a window short would count as caused
        blamed = np.asarray(signals.fact(CAUSES).any(axis=1))
    elif requirement.has_window and not any(
        fact.collision for fact in facts_of(requirement.required, signals.vocabulary)
    ):
        blamed = blamed | ended_off_road(trace)
    _blame_collisions(outcomes, ticks, blamed, *unexcused)
    return Judgement(outcomes, ticks, windows)


@kernel
def _after_settling(opens: Ints, settled: Ints, last_tick: Ints, period: int) -> Ints:
    """No window opens before the tick `settled` [episode], and decisions that end before it are excused."""
    later = np.zeros(opens.shape, np.int64)
    for episode in range(opens.shape[0]):
        for decision in range(opens.shape[1]):
            if opens[episode, decision] and settled[episode] <= min((decision + 1) * period, last_tick[episode]):
                later[episode, decision] = max(opens[episode, decision], settled[episode])
    return later


@kernel
def _blame_collisions(
    outcomes: Outcomes, ticks: Ints, collided: Flags, last_tick: Ints, opens: Ints, spans: Ints, patience: int
) -> None:
    """A collision violates the windows that it cuts short, also those that the settling time has excused."""
    for episode in range(opens.shape[0]):
        if not collided[episode]:
            continue
        for decision in range(opens.shape[1]):
            outcome, first = outcomes[episode, decision], opens[episode, decision]
            excused = first > 0 and outcome == NOT_JUDGED
            closes = first + spans[episode, decision] + patience - 1
            if outcome == CUT_SHORT or (excused and last_tick[episode] < closes):
                outcomes[episode, decision], ticks[episode, decision] = VIOLATED, last_tick[episode]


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
    if requirement.until is not None:
        ticks_to_release = ticks_since((signals.holds(requirement.until) & trace.judged)[:, ::-1])[:, ::-1]
        spans = np.take_along_axis(ticks_to_release, opens, axis=1)
    elif requirement.has_window:
        spans = np.full(opens.shape, ticks_in(requirement.lasting or trace.tick_seconds, trace.tick_seconds))
    else:
        spans = trace.ends - opens
    return Windows(
        trace.last_tick, opens, spans, ticks_in(requirement.within or trace.tick_seconds, trace.tick_seconds)
    )
