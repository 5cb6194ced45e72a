"""Steps that the grammar can read, but that have a second reading among the other steps of their scenario."""

import re
from collections.abc import Sequence

from roadworthy.core.constraint import (
    AllOf,
    Comparison,
    Condition,
    Not,
    Requirement,
    RunRequirement,
    Then,
    literals,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.setup_text import plain
from roadworthy.language.stage_lines import StartLine, VehicleLine
from roadworthy.language.wording.obligation import ALL_ALONG
from roadworthy.monitoring.logic import can_hold
from roadworthy.monitoring.vocabulary import Vocabulary, facts_of, terms_of

_BY_IT = re.compile(r"\b(?:ahead of|in front of|behind|alongside|beside|next to|level with|(?:left|right) of) it\b")
_ABSOLUTE = re.compile(rf"\b(?:never|always|at no time|{ALL_ALONG})\b")
_JOINT = re.compile(r"(,?) (?:and|but) (?![-\d]|then )")
_ENDING = re.compile(r"\(|%|\b(?:unless|while|until|except|after the first)\b")
_AT_FIRST = re.compile(r"\b(?:for|during|in) the first\b|\bdrives? for\b.* without\b")
_NAMES_AHEAD = re.compile(r"ahead|front|lead|forward|following|rss|r157|interstate|obstacle|rule")


def check_referent(text: str, before: Sequence[str]) -> None:
    """Places are measured from the agent, so "behind it" must not be able to mean another vehicle."""
    typed = plain(text)
    found = _BY_IT.search(typed)
    if not found or typed.startswith("the agent "):
        return
    named = re.findall("vehicle|obstacle", " ".join([*map(plain, before), typed[: found.start()]]))
    if len(named) > 1:
        raise RoadworthyError(
            f'"{found[0]}" could be measured from the agent or from the vehicle before. Measure from the agent, '
            f'and write "{found[0].removesuffix("it")}the agent".'
        )


def check_likeness(text: str, earlier: Sequence[object]) -> None:
    """The same speed or lane means the agent's, so no vehicle that is staged `earlier` may have another."""
    typed, lines = plain(text), [one for one in earlier if isinstance(one, VehicleLine)]
    if re.search("the same speed(?! as the agent)", typed) and any(one.speed is not None for one in lines):
        raise RoadworthyError(
            "The same speed could be the agent's or that of the vehicle before. Write \"at the agent's speed\", "
            "or give the number."
        )
    if re.search("(?:the same|its) lane(?! as the agent)", typed) and any(one.lane != "own" for one in lines):
        raise RoadworthyError(
            "This lane could be the agent's or that of the vehicle before. Write \"in the agent's lane\", "
            '"in the left lane" or "in the right lane".'
        )


def check_side(text: str, start: StartLine, lanes: object) -> None:
    """A vehicle's left and right are seen from the agent, whereas those of the agent's start are the road's."""
    side = re.search(r"\bin the (left|right) lane", plain(text))
    if side and start.lane in ("left", "right") and (side[1] == start.lane or lanes != 2):
        raise RoadworthyError(
            f'"The {side[1]} lane" could be that of the road, or the one beside the agent. Write "in the agent\'s '
            f'lane", "in the adjacent {side[1]} lane" or "in lane 1"; 0 is the leftmost.'
        )


def check_then(text: str, then: Then, trigger: Condition, vocabulary: Vocabulary) -> None:
    typed = plain(text)
    if isinstance(then, RunRequirement):
        if _ABSOLUTE.search(typed):
            raise RoadworthyError(
                "An average is one number for the whole run, in which good episodes can hide bad ones. For that, "
                f'write "{then.average} is {then.relation.value} {then.unit.show(then.value)}". For a limit at all '
                'times, leave out "average".'
            )
        return
    _check_scope(typed, then, vocabulary)
    _check_direction(typed, then, trigger, vocabulary)
    check_sign(text, Not(then.required))
    if _AT_FIRST.search(typed) and can_hold(Not(trigger), vocabulary):
        raise RoadworthyError(
            'This time could count from the trigger, or from the start of the episode. Write "for the next 3 s", or '
            'add "Given the time since the start is below 3 s".'
        )


def check_sign(text: str, selected: Condition) -> None:
    """`selected` is what triggers or violates. A large relative speed is one of moving apart, and seldom meant."""
    if re.search(r"relative speed (?:ahead|behind)", plain(text)):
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
    if not _ENDING.search(first) and (joint[1] or _ABSOLUTE.search(first) or excuses_collision):
        raise RoadworthyError(
            "The ending could belong to all of this, or to its last part. Put brackets around all that it belongs "
            "to, or start a new line with And."
        )


def _check_direction(typed: str, then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    """Without a side, a gap is the one ahead."""
    situation = " ".join(term.name for term in terms_of(trigger, vocabulary))
    if "behind" not in situation or "ahead" in situation or _NAMES_AHEAD.search(typed):
        return
    for atom, _ in literals(then.required):
        if isinstance(atom, Comparison) and "ahead" in atom.quantity.split():
            raise RoadworthyError(
                f'The situation is about a vehicle behind. Write "{atom.quantity.replace("ahead", "behind")}" or '
                f'"{atom.quantity}".'
            )
