"""Whether a Then had anything to measure: a vehicle to keep its distance from, and a tick that was not excused."""

from functools import reduce

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.constraint import AllOf, AnyOf, Condition, Not, Requirement, conjuncts
from roadworthy.monitoring.judging.decisions import Judgement
from roadworthy.monitoring.judging.windows import measured_episodes
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.terms.states_and_events import COLLIDES
from roadworthy.monitoring.vocabulary import Quantity, terms_of


def measured(then: Requirement, judgement: Judgement, signals: Signals) -> list[Flags]:
    """For each part of the Then that must hold on its own, [episode]: whether it could have failed there."""
    valid = [_valid(part, signals) for part in conjuncts(then.required)]
    if then.excuse:
        unexcused = ~_excused(then.excuse, signals)
        valid = [flags & unexcused for flags in valid]
    return [measured_episodes(flags, judgement.outcomes, *judgement.windows) for flags in valid]


def _excused(excuse: Condition, signals: Signals) -> Flags:
    """An excuse such as a low impact speed holds on every tick, but excuses only a collision."""
    at_impact = any(isinstance(term, Quantity) and term.at_impact for term in terms_of(excuse, signals.vocabulary))
    return signals.holds(excuse) & signals.fact(COLLIDES) if at_impact else signals.holds(excuse)


def _valid(condition: Condition, signals: Signals, negated: bool = False) -> Flags:
    """[episode, tick]"""
    if isinstance(condition, Not):
        return _valid(condition.condition, signals, not negated)
    if not isinstance(condition, AllOf | AnyOf):
        return signals.valid(condition)
    masks = [_valid(inner, signals, negated) for inner in condition.conditions]
    some: Flags = reduce(np.logical_or, masks, np.zeros(signals.trace.speed.shape, np.bool_))
    if isinstance(condition, AnyOf) != negated:  # an alternative that holds for want of a vehicle settles the tick
        for inner, mask in zip(condition.conditions, masks, strict=True):
            some &= mask | (signals.holds(inner) == negated)
    return some
