"""How often a Then may fail, or something may happen: shares, rates and counts."""

import math
from dataclasses import replace

from roadworthy.core.constraint import (
    ROUNDING,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Exposure,
    Holds,
    Not,
    Repeats,
    Requirement,
    Tolerance,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.words import UNITS, Phrases, Words
from roadworthy.monitoring.vocabulary import Kind, Vocabulary, facts_of

_SHARES = Phrases(
    {
        **dict.fromkeys(["of episodes", "of the episodes", "of triggered episodes"], Exposure.TRIGGERED_EPISODES),
        "of all episodes": Exposure.ALL_EPISODES,
        "of the time": Exposure.TIME_JUDGED,
    }
)
_TIMES = Phrases({"once": 1.0, "twice": 2.0})
_MULTIPLES = Phrases({"thousand": 1e3, "million": 1e6, "billion": 1e9})
_DRIVEN = {Dimension.LENGTH: Exposure.DISTANCE, Dimension.TIME: Exposure.DURATION}
_LONGEST_WINDOW = 60.0  # s
_AT_MOST = ("at most", "no more than", "less than", "under", "below")


def read_limit(words: Words, then: Requirement, vocabulary: Vocabulary) -> Requirement | None:
    """The Then with the tolerance or count that the text goes on with, if it does."""
    start = words.position
    limited = _with_share(words, then)
    if limited is None:
        words.position = start
        limited = _with_frequency(words, then, vocabulary)
    if limited is None:
        words.position = start
    return limited


def is_event(condition: Condition, vocabulary: Vocabulary) -> bool:
    if isinstance(condition, AnyOf):
        return all(is_event(inner, vocabulary) for inner in condition.conditions)
    return isinstance(condition, Holds) and vocabulary.facts[condition.fact].kind is not Kind.STATE


def has_denial(condition: Condition) -> bool:
    if isinstance(condition, AllOf | AnyOf):
        return any(map(has_denial, condition.conditions))
    return isinstance(condition, Not)


def _with_share(words: Words, then: Requirement) -> Requirement | None:
    excepted = words.accept("except")
    words.accept("in", "for")
    at_most = words.accept(*_AT_MOST)
    more = not at_most and words.accept("more than", "over")
    at_least = not (at_most or more) and words.accept("at least")
    if not (words.sees_number() and words.rest[1:2] in [("%",), ("percent",)]) or (excepted and (more or at_least)):
        return None
    percent = words.number()
    words.position += 1
    exposure = words.look_up(_SHARES)
    if exposure is None:
        raise words.unexpected('"of episodes", "of all episodes" or "of the time"')
    if not 0 < percent < 100:
        raise RoadworthyError(
            f"A tolerance of {percent:g}% cannot be tested. It must lie between 0% and 100%; "
            "to allow no violation at all, leave it out."
        )
    # "does not collide in more than 99% of episodes" is hardly meant to allow that many.
    if more and has_denial(then.condition) and (percent >= 50 or not isinstance(then.condition, Not)):
        raise RoadworthyError(
            f'"not" with "more than" can be read in two ways. If it must hold that often, write "in at least '
            f'{percent:g}%"; if it may fail that often, "except in {percent:g}%".'
        )
    if at_most and not excepted:
        then = _forbidding(then)
    if at_most or excepted or (more and has_denial(then.condition)):
        percent = round(100 - percent, 12)
    return replace(then, tolerance=Tolerance(exposure, (100 - percent) / 100))


def _forbidding(then: Requirement) -> Requirement:
    """A step such as "collides in at most 1% of episodes" names the violation, and not what must hold."""
    if has_denial(then.condition) or isinstance(then.condition, AllOf) or then.lasting or then.until:
        raise RoadworthyError(
            '"at most" must follow one thing that should not happen, as in "the agent collides in at most 1% of '
            'episodes". After what must hold, write "in at least 99% of episodes".'
        )
    return replace(then, condition=Not(then.condition), within=None, lasting=then.within)


def _with_frequency(words: Words, then: Requirement, vocabulary: Vocabulary) -> Requirement | None:
    start, fewer = words.position, words.sees("less than", "under", "below")
    excepted = words.accept("except", "except at most")
    denied = not excepted and isinstance(then.condition, Not) and words.accept("more than")
    if not (excepted or denied or words.accept(*_AT_MOST)):
        return None
    if not (words.sees("once", "twice") or words.rest[1:2] in [("times",), ("time",)]):
        return None
    times = words.look_up(_TIMES)
    if times is None:
        times = words.number()
        words.position += 1
    if excepted:
        _check_short_span(words, times, then.condition, vocabulary, countable=False)
        return replace(then, tolerance=_rate(words, times))
    act = then.condition.condition if denied and isinstance(then.condition, Not) else then.condition
    is_stretch = isinstance(act, Comparison) and not vocabulary.quantities[act.quantity].at_impact
    if not denied and (then.has_window or not (is_stretch or is_event(act, vocabulary))):
        raise RoadworthyError(
            '"at most once per ..." must follow an event, as in "the agent collides at most once per 1,000 km". '
            'After what must hold, write "except once per ...".'
        )
    is_act = is_event(act, vocabulary) and isinstance(act, Holds) and not vocabulary.facts[act.fact].collision
    countable = is_act or is_stretch
    if countable and denied and words.sees_amount(Dimension.TIME, "in"):
        raise _count_or_rate(words, " ".join(words.rest[1:]))
    if (
        isinstance(act, AnyOf)
        and not any(fact.collision for fact in facts_of(act, vocabulary))
        and words.sees_amount(Dimension.TIME, "in")
    ):
        raise RoadworthyError('A count in a window is of one thing. Give each its own Then, or write "per" for a rate.')
    if not (countable and isinstance(act, Holds | Comparison) and (seconds := _stretch(words))):
        _check_short_span(words, times, act, vocabulary, countable=countable)
        return replace(then, condition=Not(act), tolerance=_rate(words, times))
    if not times.is_integer() or times < 1:
        words.position = start
        raise words.unexpected("a whole number of times")
    return replace(then, condition=Not(Repeats(act, int(times) - 1 if fewer else int(times), seconds)))


def _check_short_span(words: Words, times: float, act: Condition, vocabulary: Vocabulary, *, countable: bool) -> None:
    """With "in" or "every", a span that could fit in an episode may be meant as a window."""
    if not words.sees("in", "every"):
        return
    start = words.position
    rate = _rate(words, times)
    words.position = start
    if rate.exposure is not Exposure.DURATION or times / rate.rate > _LONGEST_WINDOW + ROUNDING:
        return
    if any(fact.collision for fact in facts_of(act, vocabulary)):
        raise RoadworthyError(
            "An episode ends at its first collision, so a count of collisions in a window can never fail. "
            'Write "the agent collides in at most 1% of episodes" or "... at most once per 10 hours".'
        )
    if countable:
        raise _count_or_rate(words, f"{times / rate.rate:g} s")


def _count_or_rate(words: Words, span: str) -> RoadworthyError:
    before = " ".join(words.words[: words.position])
    return RoadworthyError(
        f'This can be read in two ways. For a count in every such stretch, write "{before} in any {span}". '
        f'For a rate over all the driving, write "{before} per {span}".'
    )


def _stretch(words: Words) -> float | None:
    """The seconds over which a count is taken."""
    if words.accept("per episode", "in an episode", "in any episode", "in each episode", "in one episode"):
        return math.inf
    starts = ("in", "in any", "in a", "within", "within any", "within a")
    if not words.sees_amount(Dimension.TIME, *starts):
        return None
    words.expect(*starts)
    seconds = words.duration("a window")
    words.accept("window", "period", "interval")
    return seconds


def _rate(words: Words, times: float) -> Tolerance:
    words.expect("per", "every", "in", "in a")
    amount = words.number(large=True) if words.sees_number() else 1.0
    amount *= words.look_up(_MULTIPLES) or 1
    unit = words.look_up(UNITS)
    if unit is None or unit.dimension not in _DRIVEN or min(times, amount) <= 0:
        raise RoadworthyError('Write a tolerance like "except once per 1,000 km" or "except 3 times per 10 hours".')
    words.accept("driven", "of driving", "of driving time")
    return Tolerance(_DRIVEN[unit.dimension], times / (amount * unit.size))
