"""A constraint said back in canonical words, which read as the same constraint."""

import math
from collections.abc import Iterator

from roadworthy.core.constraint import (
    ALWAYS,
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
    Repeats,
    Requirement,
    RunRequirement,
    Then,
    Tolerance,
)
from roadworthy.core.units import Unit
from roadworthy.language.conditions import CUT_IN, EVERY_DECISION, SIZES
from roadworthy.language.conjugation import Mood, Tense, sayings
from roadworthy.language.explaining_setup import explain_setup
from roadworthy.language.requirements import to_the_end
from roadworthy.language.scenario import MAY_NOT_OCCUR, Scenario
from roadworthy.monitoring.outcomes import ENDS, as_outcome
from roadworthy.monitoring.vocabulary import Vocabulary

_NOW, _DENIED = Mood(Tense.PRESENT), Mood(Tense.PRESENT, negated=True)
_NEVER, _EARLIER = Mood(Tense.PRESENT, negated=True, never=True), Mood(Tense.PAST)
_BEING = {_NOW: "is", _DENIED: "is not", _NEVER: "is never", _EARLIER: "has been"}


def explain_scenario(scenario: Scenario, vocabulary: Vocabulary, default_road: str = "") -> str:
    tag = f" @{MAY_NOT_OCCUR}" if scenario.constraint.may_not_occur else ""
    lines = explain_setup(scenario, vocabulary, default_road)
    setup = [f"  {line}" if line.startswith("|") else f"Given {line}" for line in lines]
    steps = [*setup, *explain_constraint(scenario.constraint, vocabulary)]
    return "\n".join([f"{scenario.text.where}: {scenario.text.title}{tag}", *(f"  {step}" for step in steps), ""])


def explain_constraint(constraint: Constraint, vocabulary: Vocabulary) -> Iterator[str]:
    """Its steps, without the parameters, which belong to the set-up."""
    speaker = _Speaker(vocabulary)
    for keyword, trigger in (("Given", constraint.given), ("When", constraint.when)):
        for condition in trigger.conditions if isinstance(trigger, AllOf) else [trigger]:
            yield f"{keyword} {speaker.say(condition)}"
    for then in constraint.thens:
        yield f"Then {speaker.then(then)}"


def explain_then(then: Then, vocabulary: Vocabulary) -> str:
    return _Speaker(vocabulary).then(then)


class _Speaker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._facts = vocabulary.facts

    def then(self, then: Then) -> str:
        if isinstance(then, RunRequirement):
            return f"{then.average} is {then.relation.value} {_amount(then.value, then.unit)}"
        if outcome := as_outcome(then.required):
            words = [outcome.goal, *([f"within {_seconds(outcome.deadline)}"] if outcome.deadline else [])]
        else:
            required, has_ending = self.say(then.required), then.excuse or then.tolerance or then.settling
            words = [f"({required})" if has_ending and _is_joined(then.required) else required, *self._window(then)]
        if isinstance(then.excuse, Not) and not (then.has_window or then.tolerance):
            words.append(f"while {self.say(then.excuse.condition)}")
        elif then.excuse:
            words.append(f"unless {self.say(then.excuse)}")
        if then.settling:
            words.append(f"after the first {_seconds(then.settling)}")
        if then.tolerance:
            words.append(_tolerance(then.tolerance))
        return " ".join(words)

    def _window(self, then: Requirement) -> Iterator[str]:
        if then.within:
            yield f"within {_seconds(then.within)}"
        if then.lasting:
            yield f"{'and then for' if then.within else 'for the next'} {_seconds(then.lasting)}"
        if then.until:
            yield f"until {ENDS if then == to_the_end(then) else self.say(then.until)}"

    def say(self, condition: Condition) -> str:
        match condition:
            case AllOf(()):
                return EVERY_DECISION
            case AllOf(inners) | AnyOf(inners):
                joiner = " and " if isinstance(condition, AllOf) else " or "
                return joiner.join(f"({self.say(one)})" if _is_joined(one) else self.say(one) for one in inners)
            case Comparison() | Holds():
                return self._simple(condition, _NOW)
            case Not(Comparison() | Holds() as inner):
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
                act_name = next(name for name, quantity in SIZES.items() if quantity == size.quantity)
                return f"{act_name} with {_limit(size).replace('above', 'more than')}"
        raise AssertionError(f"No step reads as {condition}")

    def _past(self, past: Past) -> str:
        inner = past.condition
        said = self._simple(inner, _EARLIER) if isinstance(inner, Comparison | Holds) else f"({self.say(inner)})"
        if past.longer:
            return f"{said} for more than the last {_seconds(past.seconds)}"
        return f"{said} {'for' if past.throughout else 'in'} the last {_seconds(past.seconds)}"

    def _simple(self, condition: Comparison | Holds, mood: Mood) -> str:
        if isinstance(condition, Comparison):
            return f"{condition.quantity} {_BEING[mood]} {_limit(condition)}"
        fact = self._facts[condition.fact]
        forms = [text for text, its_mood in sayings(fact) if its_mood == mood]
        if mood == _NOW:
            return fact.name
        preferred = " has " if mood == _EARLIER else "no vehicle "
        return next((text for text in forms if preferred in text), forms[0])


def _is_joined(condition: Condition) -> bool:
    return isinstance(condition, AllOf | AnyOf) and condition != ALWAYS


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
