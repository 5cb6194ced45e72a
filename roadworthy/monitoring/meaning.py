"""What a Constraint means, for one episode, in plain loops. This is the specification.

The fast monitor, the costs for training and the shield's enforcement are tested against it. It takes as given the
value of each quantity and fact on each tick, which terms/ defines; verdict.py makes a verdict of many episodes.

Tick 0 is the start. Decision d is taken in the state of tick d * period, and drives the `period` ticks after that.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from roadworthy.core.constraint import (
    ROUNDING,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Constraint,
    Event,
    Exposure,
    Holds,
    Not,
    Past,
    Relation,
    Repeats,
    Requirement,
)
from roadworthy.monitoring.terms.blame import CAUSES
from roadworthy.monitoring.vocabulary import (
    Kind,
    Vocabulary,
    acts_of,
    facts_of,
    forbids_only_collisions,
    is_triggered_by_acts,
)


class Outcome(Enum):
    NOT_JUDGED = "not judged"
    MET = "met"
    VIOLATED = "violated"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Episode:
    vocabulary: Vocabulary
    value: Callable[[str, int], float]  # of a quantity on a tick, in SI units
    fact: Callable[[str, int], bool]
    tick_seconds: float
    period: int  # ticks in a decision
    last_tick: int  # that of the collision, if there is one
    metres: Callable[[int], float]  # along the road in a decision
    collided: bool = False
    ended_off_road: bool = False  # before its time was up

    def ticks(self, seconds: float) -> int:
        """Rounded up."""
        return math.ceil(min(seconds / self.tick_seconds, 2**40) - ROUNDING)

    def ticks_of(self, decision: int) -> range:
        return range(decision * self.period + 1, min((decision + 1) * self.period, self.last_tick) + 1)

    @property
    def decisions(self) -> range:
        return range(math.ceil(self.last_tick / self.period))


# Conditions


def holds(condition: Condition, episode: Episode, tick: int) -> bool:
    match condition:
        case Comparison(quantity, relation, value, _, other, factor, unsigned):
            left = abs(episode.value(quantity, tick)) if unsigned else episode.value(quantity, tick)
            right = factor * episode.value(other, tick) + value if other else value
            if left == right or abs(left - right) < ROUNDING:
                return relation in (Relation.AT_LEAST, Relation.AT_MOST)
            return left > right if relation in (Relation.AT_LEAST, Relation.ABOVE) else left < right
        case Holds(fact):
            return episode.fact(fact, tick)
        case Not(inner):
            return not holds(inner, episode, tick)
        case AllOf(inners):
            return all(holds(inner, episode, tick) for inner in inners)
        case AnyOf(inners):
            return any(holds(inner, episode, tick) for inner in inners)
        case Event(inner, on_entry):
            return holds(inner, episode, tick) and not (on_entry and holds(inner, episode, max(tick - 1, 0)))
        case Past(inner, seconds, throughout, longer):
            ticks = math.floor(seconds / episode.tick_seconds + ROUNDING) + 1 if longer else episode.ticks(seconds)
            earlier = [holds(inner, episode, one) for one in range(max(tick - ticks + 1, 0), tick + 1)]
            return tick >= ticks and all(earlier) if throughout else any(earlier)
        case Repeats(inner, times, seconds):
            stretch = range(max(tick - episode.ticks(seconds) + 1, 1), tick + 1)
            return begins(inner, episode, tick) and sum(begins(inner, episode, one) for one in stretch) > times


def begins(act: Holds | Comparison, episode: Episode, tick: int) -> bool:
    """A choice counts at each decision, an event of one tick each time, and anything that lasts, once."""
    if tick == 0 or not holds(act, episode, tick):
        return False
    fact = episode.vocabulary.facts[act.fact] if isinstance(act, Holds) else None
    if fact and fact.kind is Kind.CHOICE:
        return (tick - 1) % episode.period == 0
    return bool(fact and fact.momentary) or tick == 1 or not holds(act, episode, tick - 1)


# Given and When


def onset(condition: Condition, episode: Episode, decision: int, *, is_given: bool) -> int | None:
    """The first tick of the decision from which the condition triggers it, or None if it does not."""
    ticks = episode.ticks_of(decision)
    if isinstance(condition, Not):
        return ticks[0] if onset(condition.condition, episode, decision, is_given=is_given) is None else None
    if isinstance(condition, AllOf | AnyOf):
        onsets = [onset(inner, episode, decision, is_given=is_given) for inner in condition.conditions]
        found = [tick for tick in onsets if tick is not None]
        if isinstance(condition, AnyOf):
            return min(found, default=None)
        return max(found, default=ticks[0]) if len(found) == len(onsets) else None
    kind = episode.vocabulary.facts[condition.fact].kind if isinstance(condition, Holds) else Kind.STATE
    if kind is Kind.EVENT or isinstance(condition, Event):
        if is_given:  # since the decision before
            before = episode.ticks_of(decision - 1) if decision else [0]
            return ticks[0] if any(holds(condition, episode, tick) for tick in before) else None
        return next((tick for tick in ticks if holds(condition, episode, tick)), None)
    # A state is that in which the agent decides. A choice shows on the ticks that it drives.
    return ticks[0] if holds(condition, episode, ticks[0] - (kind is Kind.STATE)) else None


def triggered_at(constraint: Constraint, episode: Episode, decision: int) -> int | None:
    if onset(constraint.given, episode, decision, is_given=True) is None:
        return None
    return onset(constraint.when, episode, decision, is_given=False)


# Then


def satisfied(condition: Condition, episode: Episode, tick: int, denied: bool = False) -> bool:
    """As `holds`, but an accident that ends the episode counts as making too long a stretch that is under way."""
    match condition:
        case Not(inner):
            return not satisfied(inner, episode, tick, not denied)
        case AllOf(inners) | AnyOf(inners):
            found = [satisfied(inner, episode, tick, denied) for inner in inners]
            return all(found) if isinstance(condition, AllOf) else any(found)
        case Past(inner, longer=True) if denied and tick == episode.last_tick:
            if episode.collided or episode.ended_off_road:  # contact itself can end the stretch a tick early
                return holds(inner, episode, tick) or holds(inner, episode, tick - 1)
    return holds(condition, episode, tick)


def window(then: Requirement, episode: Episode, decision: int, first: int) -> tuple[int, float]:
    """For how many ticks from `first` the condition may wait to begin, and on how many it must then hold."""
    patience = episode.ticks(then.within) if then.within else 1
    if then.until is not None:
        release = (tick for tick in range(first, episode.last_tick + 1) if holds(then.until, episode, tick))
        return patience, next(release, math.inf) - first
    if then.has_window:
        return patience, episode.ticks(then.lasting) if then.lasting else 1
    return patience, episode.ticks_of(decision).stop - first


def ends_in_violation(then: Requirement, episode: Episode) -> bool:
    """Whether the way in which the episode ended violates a window of this Then that is still open."""
    if then.required == Not(Holds(CAUSES)):
        return episode.fact(CAUSES, episode.last_tick)
    of_collisions = any(fact.collision for fact in facts_of(then.required, episode.vocabulary))
    return episode.collided or (episode.ended_off_road and then.has_window and not of_collisions)


def opens_at(constraint: Constraint, then: Requirement, episode: Episode, decision: int) -> int | None:
    """No window opens in the settling time, and a decision that ends within that is excused."""
    first = triggered_at(constraint, episode, decision)
    if first is None:
        return None
    first = max(first, episode.ticks(then.settling) + 1)
    return first if first in episode.ticks_of(decision) else None


def outcome(constraint: Constraint, then: Requirement, episode: Episode, decision: int) -> Outcome:
    trigger, first = triggered_at(constraint, episode, decision), opens_at(constraint, then, episode, decision)
    if trigger is None:
        return Outcome.NOT_JUDGED
    if first is None:  # the settling time never excuses an accident within the window
        patience, length = window(then, episode, decision, trigger)
        is_within = episode.last_tick < trigger + patience - 1 + length
        return Outcome.VIOLATED if is_within and ends_in_violation(then, episode) else Outcome.NOT_JUDGED
    patience, length = window(then, episode, decision, first)
    for start in range(first, first + patience):
        seen = range(start, int(min(start + length, episode.last_tick + 1)))
        if all(satisfied(then.condition, episode, tick) for tick in seen):
            if start + length <= episode.last_tick + 1:
                return Outcome.MET
            return Outcome.VIOLATED if ends_in_violation(then, episode) else Outcome.UNFINISHED
    return Outcome.VIOLATED


# Tolerances


def is_excused(then: Requirement, episode: Episode, tick: int) -> bool:
    """Such time is on neither side of a share."""
    return then.excuse is not None and satisfied(then.excuse, episode, tick)


def exposure(constraint: Constraint, then: Requirement, episode: Episode) -> tuple[float, float]:
    """What the episode adds to the violations, and to what they are divided by. No tolerance means none at all."""
    outcomes = [outcome(constraint, then, episode, decision) for decision in episode.decisions]
    violated = [decision for decision in episode.decisions if outcomes[decision] is Outcome.VIOLATED]
    judged = [decision for decision in episode.decisions if outcomes[decision] in (Outcome.MET, Outcome.VIOLATED)]
    if then.exposure in (None, Exposure.TRIGGERED_EPISODES, Exposure.ALL_EPISODES):
        return bool(violated), bool(judged) or then.exposure is Exposure.ALL_EPISODES
    if then.exposure is Exposure.TIME_JUDGED and then.has_window:
        met = [opens_at(constraint, then, episode, decision) for decision in judged if decision not in violated]
        counted = len(violated) + sum(not is_excused(then, episode, first or 0) for first in met)
        return len(violated) * episode.period, counted * episode.period
    if then.exposure is Exposure.TIME_JUDGED:
        failing: list[bool] = []
        for decision in judged:
            first = opens_at(constraint, then, episode, decision)
            ticks = range(first, episode.ticks_of(decision).stop) if first else []
            counted_ticks = [tick for tick in ticks if not is_excused(then, episode, tick)]
            failing += [not satisfied(then.condition, episode, tick) for tick in counted_ticks]
            failing += [True] * (not ticks)  # an accident in the settling time
        return sum(failing), len(failing)
    if then.exposure is Exposure.DISTANCE:
        lengths = [episode.metres(decision) for decision in episode.decisions]
        return occurrences(constraint, then, episode, violated, lengths), max(sum(lengths), 0)
    lengths = [episode.period * episode.tick_seconds] * len(outcomes)
    return occurrences(constraint, then, episode, violated, lengths), episode.last_tick * episode.tick_seconds


def occurrences(
    constraint: Constraint, then: Requirement, episode: Episode, violated: list[int], lengths: list[float]
) -> int:
    """For "except once per": the largest of three counts, unless it is of collisions, of which there is one at most."""
    assert then.tolerance
    vocabulary = episode.vocabulary
    if not violated or forbids_only_collisions(then, vocabulary):
        return int(bool(violated))
    # Each trigger that is an act counts, and otherwise each unbroken run of violated decisions.
    by_acts = is_triggered_by_acts(constraint, vocabulary)
    runs = sum(by_acts or decision - 1 not in violated for decision in violated)
    # A violation counts again for each of the tolerance's own intervals that it outlasts.
    intervals = 1 + math.floor(sum(abs(lengths[decision]) for decision in violated) * then.tolerance.rate + ROUNDING)
    # Each act that the Then is about counts, if it breaks the condition inside a window.
    inside = set()
    for decision in episode.decisions:
        if first := opens_at(constraint, then, episode, decision):
            stop = min(first + window(then, episode, decision, first)[1], episode.last_tick + 1)
            inside |= set(range(first, int(stop)))
    failing = {tick for tick in inside if not satisfied(then.condition, episode, tick)}
    acts = acts_of(then, vocabulary)
    each_time = [Holds(fact.name) for fact in acts if fact.momentary]
    each_decision = any(fact.kind is Kind.CHOICE for fact in acts)
    broken = sum(
        tick - 1 not in failing
        or any(holds(act, episode, tick) for act in each_time)
        or (each_decision and (tick - 1) % episode.period == 0)
        for tick in failing
    )
    return max(runs, intervals, broken if acts else 0)
