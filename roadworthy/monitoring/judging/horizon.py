"""How much of an episode's past bears on the cost of its latest decision."""

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Condition,
    Constraint,
    Event,
    Not,
    Past,
    Repeats,
    Requirement,
    parts,
)
from roadworthy.core.trace import Extent
from roadworthy.monitoring.signals import ticks_in
from roadworthy.monitoring.vocabulary import Kind, Vocabulary, facts_of, terms_of

TERM_TICKS = 2  # the furthest that a built-in term looks back without a clock: the jerk is a second difference


def uses_own_quantity(constraint: Constraint, vocabulary: Vocabulary) -> bool:
    """A project's own quantity may read any channel, and look back any distance."""
    return any(term.parameters is None for term in terms_of(AllOf(tuple(constraint.parts)), vocabulary))


def horizon(constraint: Constraint, vocabulary: Vocabulary, extent: Extent) -> int:
    """In decisions, with the latest. It leaves out `until`, whose older windows are counted instead."""
    if uses_own_quantity(constraint, vocabulary):
        return extent.limits.decisions
    period, tick_seconds = extent.ticks_per_decision, extent.tick_seconds
    context = _look_back(AllOf(tuple(constraint.parts)), tick_seconds)
    of_events = any(fact.kind is Kind.EVENT for fact in facts_of(constraint.given, vocabulary))
    if of_events or any(isinstance(part, Event) for part in parts(constraint.given)):
        context += period  # a Given's event lies in the decision before
    window = max((_window(then, tick_seconds) for then in constraint.thens if isinstance(then, Requirement)), default=0)
    return min(1 + -(-window // period) + -(-context // period), extent.limits.decisions)


def _window(requirement: Requirement, tick_seconds: float) -> int:
    """The ticks that it can stay open after the one on which it opens."""
    return sum(ticks_in(seconds, tick_seconds) - 1 for seconds in (requirement.within, requirement.lasting) if seconds)


def _look_back(condition: Condition, tick_seconds: float) -> int:
    """In ticks."""
    match condition:
        case Event(inner):
            return 1 + _look_back(inner, tick_seconds)
        case Past(inner, seconds, longer=True):
            return 1 + ticks_in(seconds, tick_seconds) + _look_back(inner, tick_seconds)
        case Past(inner, seconds) | Repeats(inner, _, seconds):
            return ticks_in(seconds, tick_seconds) + _look_back(inner, tick_seconds)
        case Not(inner):
            return _look_back(inner, tick_seconds)
        case AllOf(inners) | AnyOf(inners):
            return max((_look_back(inner, tick_seconds) for inner in inners), default=0)
    return TERM_TICKS
