"""The grammar of a Then: a condition, when it must hold, and how often it may fail."""

from dataclasses import replace

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Exposure,
    Holds,
    Not,
    Requirement,
    RunRequirement,
    Then,
    Tolerance,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.conditions import RELATIONS, ConditionGrammar
from roadworthy.language.words import UNITS, Phrases, Words
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_SHARES = Phrases(
    {
        **dict.fromkeys(["of episodes", "of the episodes", "of triggered episodes"], Exposure.TRIGGERED_EPISODES),
        "of all episodes": Exposure.ALL_EPISODES,
        "of the time": Exposure.TIME_JUDGED,
    }
)
_TIMES = Phrases({"once": 1.0, "twice": 2.0})
_DRIVEN = {Dimension.LENGTH: Exposure.DISTANCE, Dimension.TIME: Exposure.DURATION}


def read_settling(words: Words) -> float:
    return words.duration("a settling time") if words.accept("after the first") else 0.0


class ThenGrammar:
    def __init__(self, vocabulary: Vocabulary, conditions: ConditionGrammar) -> None:
        self._vocabulary = vocabulary
        self._conditions = conditions
        self.averages = Phrases(
            {name: term for term in vocabulary.averages.values() for name in (term.name, *term.aliases)}
        )

    def read(self, words: Words) -> Then:
        if average := words.look_up(self.averages):
            words.expect("is")
            relation = words.look_up(RELATIONS)
            if relation is None:
                raise words.unexpected('"below", "above", "at least" or "at most"')
            return RunRequirement(average.name, relation, *words.amount(average.dimension, average.name))
        settling = read_settling(words)
        return self._qualified(words, Requirement(self._conditions.read(words), settling=settling))

    def _qualified(self, words: Words, requirement: Requirement) -> Requirement:
        """Add the window, exception, settling time and tolerance: each at most once, in any order."""
        excuse = None
        while words.rest:
            if not requirement.tolerance and words.sees("at most") and "per" in words.rest:
                requirement = self._as_violation(words, requirement)
            elif not requirement.tolerance and (tolerance := _tolerance(words, requirement.condition)):
                requirement = replace(requirement, tolerance=tolerance)
            elif not requirement.settling and (settling := read_settling(words)):
                requirement = replace(requirement, settling=settling)
            elif excuse is None and words.accept("unless"):
                excuse = self._conditions.read(words)
            elif not requirement.has_window and words.sees("for", "within", "until"):
                requirement = self._windowed(words, requirement)
            else:
                break
        condition = requirement.condition if excuse is None else AnyOf((requirement.condition, excuse))
        return replace(
            requirement, condition=_limited_both_ways(condition), excuse=excuse and _limited_both_ways(excuse)
        )

    def _as_violation(self, words: Words, requirement: Requirement) -> Requirement:
        """A step such as "collides at most once per 1,000 km" names the violation, not what must hold."""
        if requirement.has_window or not self._is_event(requirement.condition):
            raise RoadworthyError(
                '"at most once per ..." must follow an event, as in "the agent collides at most once per 1,000 km". '
                'After what must hold, write "except once per ...".'
            )
        words.expect("at most")
        return replace(requirement, condition=Not(requirement.condition), tolerance=_frequency(words))

    def _windowed(self, words: Words, requirement: Requirement) -> Requirement:
        if words.accept("until"):
            return replace(requirement, until=self._conditions.read(words))
        if words.accept("for", "for at least", "for the next"):
            return replace(requirement, lasting=words.duration("a window"))
        words.expect("within", "within the next")
        within = words.duration("a window")
        if words.accept("and then for", "and then for at least"):
            return replace(requirement, within=within, lasting=words.duration("a window"))
        if self._denies_events(requirement.condition):
            return replace(requirement, lasting=within)
        if _has_denial(requirement.condition):
            raise RoadworthyError(
                '"not" with "within" could mean never in that time, or no longer by then. '
                'Use "for" for the first; for the second, say what must become true, without "not".'
            )
        return replace(requirement, within=within)

    def _denies_events(self, condition: Condition) -> bool:
        """Whether it reads like "does not collide", of which "within 3 s" means "for 3 s"."""
        if isinstance(condition, AllOf):
            return all(map(self._denies_events, condition.conditions))
        return isinstance(condition, Not) and self._is_event(condition.condition)

    def _is_event(self, condition: Condition) -> bool:
        if isinstance(condition, AnyOf):
            return all(map(self._is_event, condition.conditions))
        return isinstance(condition, Holds) and self._vocabulary.facts[condition.fact].kind is not Kind.STATE


def _limited_both_ways(condition: Condition, negated: bool = False) -> Condition:
    """A limit on the speed holds in reverse too, whereas a least speed is met only forwards."""
    match condition:
        case Not(inner):
            return Not(_limited_both_ways(inner, not negated))
        case AllOf(inners) | AnyOf(inners):
            return type(condition)(tuple(_limited_both_ways(inner, negated) for inner in inners))
        case Comparison("the speed", relation, value, other=other) if other or value > 0:
            return replace(condition, unsigned=(relation.sign < 0) != negated)
    return condition


def _has_denial(condition: Condition) -> bool:
    if isinstance(condition, AllOf | AnyOf):
        return any(map(_has_denial, condition.conditions))
    return isinstance(condition, Not)


def _tolerance(words: Words, condition: Condition) -> Tolerance | None:
    start = words.position
    words.accept("in", "for", "in at least", "for at least", "at least")
    if words.sees_number() and words.rest[1:2] in [("%",), ("percent",)]:
        return _share(words)
    words.position = start
    marked = words.accept("except", "except at most") or (isinstance(condition, Not) and words.accept("more than"))
    if marked and (words.sees("once", "twice") or words.rest[1:2] == ("times",)):
        return _frequency(words)
    words.position = start
    return None


def _share(words: Words) -> Tolerance:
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
    return Tolerance(exposure, (100 - percent) / 100)


def _frequency(words: Words) -> Tolerance:
    times = words.look_up(_TIMES)
    if times is None:
        times = words.number()
        words.expect("times")
    words.expect("per", "every", "in")
    amount = words.number(large=True) if words.sees_number() else 1.0
    amount *= 1e6 if words.accept("million") else 1
    unit = words.look_up(UNITS)
    if unit is None or unit.dimension not in _DRIVEN or min(times, amount) <= 0:
        raise RoadworthyError('Write a tolerance like "except once per 1,000 km" or "except 3 times per 10 hours".')
    return Tolerance(_DRIVEN[unit.dimension], times / (amount * unit.size))
