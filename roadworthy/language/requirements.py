"""The grammar of a Then: a condition, when it must hold, and how often it may fail."""

from dataclasses import replace

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Holds,
    Not,
    Relation,
    Requirement,
    RunRequirement,
    Then,
    literals,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.conditions import RELATIONS, ConditionGrammar
from roadworthy.language.tolerances import has_denial, is_event, read_limit
from roadworthy.language.words import Phrases, Words
from roadworthy.monitoring.outcomes import ENDS, GOALS, Outcome
from roadworthy.monitoring.vocabulary import Average, Vocabulary

_GOALS = [Holds(goal) for goal in GOALS]


def read_settling(words: Words) -> float:
    return words.duration("a settling time") if words.accept("after the first") else 0.0


def to_the_end(then: Requirement) -> Requirement:
    """Until the episode ends. The last tick, which is that of a collision, is judged too."""
    return replace(then, until=AllOf((Holds(ENDS), then.required)))


class ThenGrammar:
    def __init__(self, vocabulary: Vocabulary, conditions: ConditionGrammar) -> None:
        self._vocabulary = vocabulary
        self._conditions = conditions
        self.averages = Phrases(
            {name: term for term in vocabulary.averages.values() for name in (term.name, *term.aliases)}
        )

    def read(self, words: Words) -> Then:
        if average := words.look_up(self.averages):
            return _on_average(words, average)
        settling = read_settling(words)
        return self._qualified(words, Requirement(self._conditions.read(words), settling=settling))

    def _qualified(self, words: Words, requirement: Requirement) -> Requirement:
        """Add the window, exception, settling time and tolerance: each at most once, in any order."""
        excuse, only_while = None, False
        while words.rest:
            if not requirement.tolerance and (limited := read_limit(words, requirement, self._vocabulary)):
                requirement = limited
            elif not requirement.settling and (settling := read_settling(words)):
                requirement = replace(requirement, settling=settling)
            elif excuse is None and words.accept("unless"):
                excuse = self._conditions.read(words)
            elif excuse is None and words.accept("while"):
                excuse, only_while = Not(self._conditions.read(words)), True
            elif not requirement.has_window and words.sees("for", "within", "until"):
                requirement = self._windowed(words, requirement)
            else:
                break
        if only_while and (requirement.has_window or requirement.tolerance):
            raise RoadworthyError('"while" cannot stand with a window or a tolerance. Move its condition to a Given.')
        requirement = _once_per_episode(requirement, excuse)
        condition = requirement.condition if excuse is None else AnyOf((requirement.condition, excuse))
        return replace(
            requirement, condition=_limited_both_ways(condition), excuse=excuse and _limited_both_ways(excuse)
        )

    def _windowed(self, words: Words, requirement: Requirement) -> Requirement:
        if words.accept("until"):
            until = self._conditions.read(words)
            return to_the_end(requirement) if until == Holds(ENDS) else replace(requirement, until=until)
        if words.accept("for", "for at least", "for the next"):
            return replace(requirement, lasting=words.duration("a window"))
        words.expect("within", "within the next")
        within = words.duration("a window")
        if words.accept("and then for", "and then for at least"):
            return replace(requirement, within=within, lasting=words.duration("a window"))
        if self._denies_events(requirement.condition):
            return replace(requirement, lasting=within)
        if has_denial(requirement.condition):
            raise RoadworthyError(
                '"not" with "within" could mean never in that time, or no longer by then. '
                'Use "for" for the first; for the second, say what must become true, without "not".'
            )
        return replace(requirement, within=within)

    def _denies_events(self, condition: Condition) -> bool:
        """Whether it reads like "does not collide", of which "within 3 s" means "for 3 s"."""
        if isinstance(condition, AllOf):
            return all(map(self._denies_events, condition.conditions))
        return isinstance(condition, Not) and is_event(condition.condition, self._vocabulary)


def _on_average(words: Words, average: Average) -> RunRequirement:
    denied = words.accept("is not", "is never", "does not drop", "does not fall", "never drops", "never falls")
    if words.accept("exceeds"):
        relation: Relation | None = Relation.ABOVE
    elif words.accept("does not exceed", "never exceeds"):
        relation = Relation.AT_MOST
    else:
        if not denied:
            words.expect("is", "stays", "remains")
        relation = words.look_up(RELATIONS)
    if relation is None:
        raise words.unexpected('"below", "above", "at least" or "at most"')
    value, unit = words.amount(average.dimension, average.name)
    if value >= average.highest:
        raise RoadworthyError(
            f"{average.name.capitalize()} counts nothing above {unit.show(average.highest)}, so this limit would "
            "not be tested. Lower it."
        )
    return RunRequirement(average.name, relation.opposite if denied else relation, value, unit)


def _once_per_episode(then: Requirement, excuse: Condition | None) -> Requirement:
    """A goal is to be reached at some time, where any other condition must hold on every tick."""
    goals = [
        atom.fact
        for atom, negated in literals(then.condition)
        if atom in _GOALS and isinstance(atom, Holds) and not negated
    ]
    if not goals:
        return then
    if then.condition not in _GOALS or then.lasting or then.until or excuse:
        raise RoadworthyError(
            f'"{goals[0]}" is judged once in each episode. Give it a Then of its own, with no exception, and no '
            f'window but "within".'
        )
    return replace(then, condition=Outcome(goals[0], then.within).condition, within=None)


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
