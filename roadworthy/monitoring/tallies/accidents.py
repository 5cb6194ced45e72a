"""Collisions and departures from the road, and whether any scenario limits them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.constraint import Comparison, Constraint, Exposure, Holds, Not, Requirement, literals
from roadworthy.monitoring.judging.decisions import Judgement
from roadworthy.monitoring.judging.windows import VIOLATED
from roadworthy.monitoring.satisfiability import can_hold
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.tally import Accidents
from roadworthy.monitoring.terms.blame import CAUSES
from roadworthy.monitoring.terms.quantities import at_collision
from roadworthy.monitoring.vocabulary import LEAVES_THE_ROAD, Quantity, Vocabulary, facts_of, is_of_accident, terms_of

Judged = tuple[Constraint, Requirement, Flags]  # with the episodes that violated it


def left_the_road(signals: Signals) -> Flags:
    """For each episode. A crash can push a wreck off the road, which is no second accident."""
    off_road = signals.fact(LEAVES_THE_ROAD) & signals.trace.judged & ~at_collision(signals)
    return np.asarray(off_road.any(axis=1) & signals.trace.has_lanes)


def ended_in_accident(signals: Signals) -> Flags:
    """[episode]: in a collision, or off the road."""
    trace = signals.trace
    off_road = signals.fact(LEAVES_THE_ROAD)[np.arange(len(trace.seeds)), trace.last_tick]
    return np.asarray(trace.collided | (off_road & trace.has_lanes))


def accidents_judged(then: Requirement, judgement: Judgement, signals: Signals) -> Flags:
    """[episode]: where the Then counts the accident against the agent, or weighs its blame or its severity."""
    trace, vocabulary, windows = signals.trace, signals.vocabulary, judgement.windows
    judged = np.zeros(len(trace.seeds), np.bool_)
    is_about_them = any(is_of_accident(*literal, vocabulary) for literal in literals(then.required))
    if is_about_them or (_keeps_clear(then) and then.exposure is not Exposure.TIME_JUDGED):
        judged = np.asarray((judgement.outcomes == VIOLATED).any(axis=1))
    if weighs_collisions(then, vocabulary):
        watching = (windows.opens > 0) & (windows.opens + windows.spans >= trace.last_tick[:, None])
        judged |= trace.collided & watching.any(axis=1)
    return judged


def weighs_collisions(then: Requirement, vocabulary: Vocabulary) -> bool:
    """By their blame or their severity, so that one can be judged and be no violation."""
    severity = any(isinstance(term, Quantity) and term.at_impact for term in terms_of(then.condition, vocabulary))
    return severity or (then.excuse is None and (Holds(CAUSES), True) in literals(then.required))


def count_accidents(signals: Signals, judged: Sequence[Judged]) -> Accidents:
    """An accident is judged if it violates a Then that is about its kind, and that watches every decision."""
    trace, vocabulary = signals.trace, signals.vocabulary
    departed = left_the_road(signals)
    collisions, departures = trace.collided.copy(), departed.copy()
    for constraint, then, violating in judged:
        if then.exposure is Exposure.TIME_JUDGED or not _watches_every_decision(constraint, vocabulary):
            continue
        forbidden = facts_of(then.condition, vocabulary, denied=True)
        kinds = {fact.name for fact in forbidden if fact.collision}
        if kinds - {CAUSES} or _keeps_clear(then):
            collisions &= ~violating
        elif kinds:
            collisions &= ~(violating & signals.fact(CAUSES).any(axis=1))
        if any(fact.name == LEAVES_THE_ROAD for fact in forbidden):
            departures &= ~violating
    return Accidents(*(int(flags.sum()) for flags in (departed, collisions, departures)))


@lru_cache(maxsize=1024)
def _watches_every_decision(constraint: Constraint, vocabulary: Vocabulary) -> bool:
    return not can_hold(Not(constraint.trigger), vocabulary)


def _keeps_clear(then: Requirement) -> bool:
    return any(isinstance(atom, Comparison) and atom.quantity == "the clearance" for atom, _ in literals(then.required))
