"""Triggers and Thens that the grammar can read, but that have a second reading in their scenario."""

import re

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Exposure,
    Not,
    Requirement,
    RunRequirement,
    Then,
    literals,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.language.aftermath import ABSOLUTE, LASTING
from roadworthy.language.setup_text import plain
from roadworthy.language.texts import StepText
from roadworthy.monitoring.logic import can_hold
from roadworthy.monitoring.vocabulary import Vocabulary, facts_of, terms_of

_OF_EPISODES = (Exposure.TRIGGERED_EPISODES, Exposure.ALL_EPISODES)
_JOINT = re.compile(r"(,?) (?:and|but) (?![-\d]|then )")
_ENDING = re.compile(r"\(|%|\b(?:unless|while|until|except|after the first)\b")
_AT_FIRST = re.compile(r"\b(?:for|during|in) the first\b|\bdrives? for\b.* without\b")
_DENIAL_BEFORE_OR = re.compile(r"[^(]*(?:\b(?:never|at no time|(?:shall|must|should|may|can|will) ?not)\b|n't).* or ")
_DENIAL = re.compile(r"\b(?:not|never)\b|n't")
_BOUNDED = re.compile(
    r"\b(?:except(?: in| for)?|at least|at most|than|over|under|below|above|exceeds?) \S+ ?(?:%|out of|in \d|of \d)"
    r"|\b(?:rate|probability)\b"
)
_REACHES = re.compile(r"\b(?:reach(?:es)?|returns? to|regains?|resumes?|attains?|achieves?|back to)(?: a speed of)? \d")
_IS_AHEAD = re.compile(r"ahead(?! in)|following|cuts in")
_ELSEWHERE = re.compile(r"(?<!from )behind|near on|ahead in")
_NAMES_AHEAD = re.compile(r"ahead|front|lead|cut|forward|following|rss|r157|interstate|obstacle|rule")


def check_trigger(step: StepText, condition: Condition, before: Condition, vocabulary: Vocabulary) -> None:
    typed = plain(step.text)
    if step.clause == "given" and re.match(r"the agent \D*\bup to \S+ ?(?:km/h|kph|m/s|mph)$", typed):
        raise RoadworthyError(
            'This would select decisions, and try no speeds. To try them, write "the agent starts at 20 to 36 m/s". '
            'To select, write "the speed is at most 36 m/s".'
        )
    _check_sign(typed, condition)
    _check_direction(typed, condition, before, vocabulary)


def check_target(text: str, then: Then, trigger: Condition, start: Span, vocabulary: Vocabulary) -> None:
    """To reach a speed is to be at least that fast, which says nothing for an agent that comes from above."""
    if not (isinstance(then, Requirement) and then.within and _REACHES.search(plain(text))):
        return
    target = then.required
    if not (isinstance(target, Comparison) and target.quantity == "the speed" and target.relation.sign > 0):
        return
    if start.low > target.value or not can_hold(AllOf((trigger, Not(target))), vocabulary):
        speed = target.unit.show(target.value)
        raise RoadworthyError(
            f'The agent is faster than that to begin with. Write "the speed is at most {speed}" or "at least {speed}".'
        )


def check_then(text: str, then: Then, trigger: Condition, vocabulary: Vocabulary, *, has_follower: bool) -> None:
    typed = plain(text)
    if isinstance(then, RunRequirement):
        if ABSOLUTE.search(typed):
            raise RoadworthyError(
                "An average is one number for the whole run, in which good episodes can hide bad ones. For that, "
                f'write "{then.average} is {then.relation.value} {then.unit.show(then.value)}". For a limit at all '
                'times, leave out "average".'
            )
        return
    _check_scope(typed, then, vocabulary)
    _check_denial(typed, then)
    _check_tolerance(typed, then)
    _check_deadline(typed, then)
    _check_direction(typed, then.required, trigger, vocabulary, has_follower=has_follower)
    _check_sign(typed, Not(then.required))
    if _AT_FIRST.search(typed) and can_hold(Not(trigger), vocabulary):
        raise RoadworthyError(
            'This time could count from the trigger, or from the start of the episode. Write "for the next 3 s", or '
            'add "Given the time since the start is below 3 s".'
        )


def _check_sign(typed: str, selected: Condition) -> None:
    """`selected` is what triggers or violates. A large relative speed is one of moving apart, and seldom meant."""
    if re.search(r"relative speed (?:ahead|behind)", typed):
        return
    limits = [
        (atom, (atom.relation.sign > 0) != negated)
        for atom, negated in literals(selected)
        if isinstance(atom, Comparison) and atom.quantity.startswith("the relative speed ahead")
    ]
    if len(limits) == 1 and limits[0][1] and limits[0][0].value > 0:
        raise RoadworthyError(
            'The relative speed is negative while the agent closes in. For closing in, write "the closing speed". '
            'For moving apart, write "the relative speed ahead".'
        )


def _check_scope(typed: str, then: Requirement, vocabulary: Vocabulary) -> None:
    """An ending weakens all the parts of a Then, which must not surprise."""
    joint = _JOINT.search(typed)
    if not (joint and isinstance(then.required, AllOf) and (then.tolerance or then.excuse or then.settling)):
        return
    first = typed[: joint.start()]
    excuses_collision = then.excuse and any(fact.collision for fact in facts_of(then.required, vocabulary))
    if not _ENDING.search(first) and (joint[1] or ABSOLUTE.search(first) or excuses_collision):
        raise RoadworthyError(
            "The ending could belong to all of this, or to its last part. Put brackets around all that it belongs "
            "to, or start a new line with And."
        )


def _check_denial(typed: str, then: Requirement) -> None:
    if isinstance(then.required, AnyOf) and _DENIAL_BEFORE_OR.match(typed):
        first, *others = then.required.conditions
        if isinstance(first, Not) and not all(isinstance(other, Not) for other in others):
            raise RoadworthyError(
                'The denial could also cover what follows "or". To forbid both, start a new line with And. To allow '
                'an exception, write "unless".'
            )


def _check_tolerance(typed: str, then: Requirement) -> None:
    if then.tolerance is None:
        return
    if then.exposure not in _OF_EPISODES and re.search(r"\b(?:in (?:each|every|any|an)|per) episode\b", typed):
        raise RoadworthyError(
            "A share of the time, or a rate, is taken over all episodes together. For that, leave out the episode. "
            'For each one, limit a stretch or a count: "never ... for more than 2 s", "at most 3 times per episode".'
        )
    is_share = then.exposure in (*_OF_EPISODES, Exposure.TIME_JUDGED)
    if is_share and then.tolerance.rate > 0.5 and _DENIAL.search(typed) and not _BOUNDED.search(typed):
        percent = f"{100 * (1 - then.tolerance.rate):.10g}%"
        raise RoadworthyError(
            f'This can be read in two ways. If it may fail that often, write "except in {percent}". If it must hold '
            f'only that often, write "in at least {percent}".'
        )


def _check_deadline(typed: str, then: Requirement) -> None:
    """With "within", one tick is enough."""
    if not then.within or then.lasting:
        return
    if LASTING.search(typed):
        raise RoadworthyError(
            f'This can be read in two ways. For all of that time, write "for the next {then.within:g} s". For some '
            f'moment in it, write "is ... within {then.within:g} s".'
        )
    match then.required:
        case Comparison(quantity, relation) if relation.sign < 0 and re.search(r"(?:brak|celerat)es?\b", typed):
            raise RoadworthyError(
                f'This holds if the agent does nothing. Ask for the act within that time, and limit "{quantity}" in '
                "a Then of its own."
            )
        case Comparison("the acceleration", relation, value, unit) if relation.sign > 0 and value < 0:
            raise RoadworthyError(
                f'This holds without any braking. Write "the deceleration is at least {unit.show(-value)}".'
            )


def _check_direction(
    typed: str, condition: Condition, trigger: Condition, vocabulary: Vocabulary, *, has_follower: bool = False
) -> None:
    """Without a side, a gap is the one ahead."""
    situation = [term.name for term in terms_of(trigger, vocabulary)]
    named = [*situation, *(term.name for term in terms_of(condition, vocabulary))]
    if _NAMES_AHEAD.search(typed) or any(map(_IS_AHEAD.search, situation)):
        return
    if not (has_follower or any(map(_ELSEWHERE.search, named))):
        return
    for atom, _ in literals(condition):
        if isinstance(atom, Comparison) and atom.quantity.endswith(" ahead"):
            raise RoadworthyError(
                f'The scenario speaks of a vehicle behind or beside. Write "{atom.quantity}", '
                f'"{atom.quantity.replace("ahead", "behind")}" or, for any side, "the clearance".'
            )
