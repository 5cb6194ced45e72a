"""A constraint said back in canonical words, which read as the same constraint."""

import math
from collections.abc import Iterator
from dataclasses import replace

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Event,
    Exposure,
    Holds,
    Not,
    Past,
    Relation,
    Repeats,
    Requirement,
    RunRequirement,
    Then,
    Tolerance,
    literals,
    negation,
)
from roadworthy.core.units import Unit
from roadworthy.language.meanings.agent import CHANGES_LANE, SIZES
from roadworthy.language.meanings.vehicles import CUT_IN, LEADER_BRAKES, LEADER_DECELERATION
from roadworthy.language.parsing.lexicon import verb_forms
from roadworthy.monitoring.terms.goals import ENDS, as_outcome, to_the_end
from roadworthy.monitoring.vocabulary import Vocabulary

EVERY_DECISION = "the agent decides"
_NOW, _DENIED, _NEVER, _EARLIER = "is", "is not", "is never", "has been"
_SIZED = {size: act for act, size in SIZES.items()} | {LEADER_DECELERATION: LEADER_BRAKES}


def explain_condition(condition: Condition, vocabulary: Vocabulary, *, bracketed: bool = False) -> str:
    speaker = _Speaker(vocabulary)
    return speaker.part(condition) if bracketed else speaker.say(condition)


def explain_then(then: Then, vocabulary: Vocabulary, *, bracketed: bool = False, of_decision: bool = False) -> str:
    """`bracketed` readies it for a further ending. `of_decision` spells out the window of a Then that has none."""
    return _Speaker(vocabulary).then(then, bracketed, of_decision)


class _Speaker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._facts = vocabulary.facts

    def then(self, then: Then, bracketed: bool, of_decision: bool) -> str:
        if isinstance(then, RunRequirement):
            return (
                f"{then.average} is {then.relation.value} {_amount(then.value, then.unit)}" + " overall" * then.overall
            )
        outcome = as_outcome(then.required)
        if outcome:
            endings = [f"within {_seconds(outcome.deadline)}"] if outcome.deadline else []
        else:
            endings = list(self._window(then)) or ["during that decision"] * of_decision
        if then.excuse:
            endings.append(self._excuse(then, then.excuse))
        if then.settling:
            endings.append(f"after the first {_seconds(then.settling)} of the episode")
        if then.tolerance:
            endings.append(_tolerance(then.tolerance))
        say = self.part if endings or bracketed else self.say
        return " ".join([outcome.goal if outcome else say(then.required), *endings])

    def _window(self, then: Requirement) -> Iterator[str]:
        if then.at_that_moment:
            yield "at that moment"
        if then.within:
            # After a denial, "within" alone can mean never in that time.
            is_plain = then.lasting or not any(negated for _, negated in literals(then.required))
            yield f"{'' if is_plain else 'at some time '}within {_seconds(then.within)}"
        if then.lasting:
            yield f"{'and then for' if then.within else 'for the next'} {_seconds(then.lasting)}"
        if then.until:
            yield f"until {ENDS if then == to_the_end(then) else self.part(then.until)}"

    def _excuse(self, then: Requirement, excuse: Condition) -> str:
        match excuse:
            case Not(Holds(fact) as state) if not (self._facts[fact].momentary or _lasts_longer(fact)):
                if not (then.has_window or then.exposure is Exposure.TIME_JUDGED):
                    return f"while {self.say(state)}"
        return f"unless {self.part(excuse)}"

    def part(self, condition: Condition) -> str:
        is_joined = isinstance(condition, AllOf | AnyOf) and condition != ALWAYS and not _as_lane(condition)
        return f"({self.say(condition)})" if is_joined else self.say(condition)

    def say(self, condition: Condition) -> str:
        match condition:
            case AllOf(()):
                return EVERY_DECISION
            case AllOf(inners) | AnyOf(inners):
                joiner = " and " if isinstance(condition, AllOf) else " or "
                return _as_lane(condition) or joiner.join(map(self.part, inners))
            case Comparison() | Holds():
                return self._simple(condition, _NOW)
            case Not(Holds() as inner):
                return self._simple(inner, _DENIED)
            case Not(Past(Comparison() | Holds() as inner, seconds, longer=True)):
                return f"{self._simple(inner, _NEVER)} for more than {_seconds(seconds)}"
            case Not(Repeats(act, times, seconds)):
                stretch = f"in any {_seconds(seconds)}" if math.isfinite(seconds) else "per episode"
                count = {0: "less than once", 1: "at most once"}.get(times, f"at most {times} times")
                return f"{self.say(act)} {count} {stretch}"
            case Not(inner):
                return f"not ({self.say(inner)})"
            case Past():
                return self._past(condition)
            case Event(Comparison() as reached, on_entry=True):
                verb = "rises" if reached.relation.sign > 0 else "drops"
                to = " to" if reached.relation.value.startswith("at ") else ""
                return f"{reached.quantity} {verb}{to} {_limit(reached)}"
            case Event(AllOf((Holds(fact), Comparison() as size))) if fact == CUT_IN:
                return f"{CUT_IN} with {size.quantity} {_limit(size)}"
            case Event(Comparison() as size) | Event(AllOf((_, Comparison() as size))):
                return f"{_SIZED[size.quantity]} with {_limit(size).replace('above', 'more than')}"
        raise AssertionError(f"No step reads as {condition}")

    def _past(self, past: Past) -> str:
        inner = past.condition
        said = self._simple(inner, _EARLIER) if isinstance(inner, Comparison | Holds) else f"({self.say(inner)})"
        if past.longer:
            return f"{said} for more than the last {_seconds(past.seconds)}"
        return f"{said} {'for' if past.throughout else 'in'} the last {_seconds(past.seconds)}"

    def _simple(self, condition: Comparison | Holds, being: str) -> str:
        if isinstance(condition, Comparison):
            return f"{condition.quantity} {being} {_limit(condition)}"
        fact = self._facts[condition.fact]
        predicate = f"{fact.verb} {fact.rest}".strip()
        present, _, participle, _ = verb_forms(predicate)
        if being == _DENIED and fact.subject in ("a vehicle", "another vehicle"):
            return f"no vehicle {present}"
        if fact.verb == "be":
            return f"{fact.subject} {being} {fact.rest}"
        said = {_NOW: present, _DENIED: f"does not {predicate}", _NEVER: f"never {present}"}
        return f"{fact.subject} {said.get(being, f'has {participle}')}"


def _lasts_longer(fact: str) -> bool:
    """After "while", it would be read as the state that it begins."""
    return fact.startswith(CHANGES_LANE) or fact in SIZES


def _as_lane(condition: AllOf | AnyOf) -> str | None:
    is_in = isinstance(condition, AllOf)
    match condition if is_in else negation(condition):
        case AllOf((Comparison("the lane", Relation.AT_LEAST, lane, other=None) as low, high)):
            if high == replace(low, relation=Relation.AT_MOST):
                return f"the agent is {'' if is_in else 'not '}in lane {lane:g}"
    return None


def _limit(comparison: Comparison) -> str:
    relation, value, unit = comparison.relation.value, comparison.value, comparison.unit
    if comparison.other is None:
        return f"{relation} {_amount(value, unit)}"
    factor = "" if comparison.factor == 1 else f"{comparison.factor:.12g} times "
    offset = f" {'minus' if value < 0 else 'plus'} {_amount(abs(value), unit)}" if value else ""
    return f"{relation} {factor}{comparison.other}{offset}"


def _amount(value: float, unit: Unit) -> str:
    return f"{value / unit.size:.12g} {unit.symbol}".strip()


def _seconds(seconds: float) -> str:
    return f"{seconds:.12g} s"


def _tolerance(tolerance: Tolerance) -> str:
    percent = f"{100 - 100 * tolerance.rate:.12g}%"
    if tolerance.exposure is Exposure.TIME_JUDGED:
        return f"for at least {percent} of the time"
    if tolerance.exposure in (Exposure.TRIGGERED_EPISODES, Exposure.ALL_EPISODES):
        return f"in at least {percent} of {tolerance.exposure.value}"
    interval = 1 / tolerance.rate
    large, size, small = ("km", 1000, "m") if tolerance.exposure is Exposure.DISTANCE else ("h", 3600, "s")
    amount, unit = (interval / size, large) if round(interval / size, 9).is_integer() else (interval, small)
    number = f"{amount:.12g}"
    if len(number.partition(".")[2]) == 3:  # "1.125" could be read as thousands
        number += "0"
    return f"except once per {number} {unit}"
