"""The kinds of term that steps are composed from. terms/standard.py gathers the terms themselves."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Any

from roadworthy.core.constraint import (
    Atom,
    Comparison,
    Condition,
    Constraint,
    Event,
    Holds,
    Repeats,
    Requirement,
    literals,
    parts,
)
from roadworthy.core.units import Dimension

Measure = Callable[[Any], Any]  # from the Signals of a Trace
LEAVES_THE_ROAD = "the agent leaves the road"


class Needs(Flag):
    """What an agent and its road must have for a term to mean anything."""

    NOTHING = 0
    COMMANDS = auto()
    SPEED_CONTROL = auto()
    STEERING = auto()
    LANES = auto()
    CROSSINGS = auto()
    SIDE_LANES = auto()
    GOAL = auto()
    SHIELD = auto()


@dataclass(frozen=True)
class Quantity:
    """A number on every tick: `measure` gives [episode, tick] in SI units."""

    name: str
    dimension: Dimension
    meaning: str  # empty for the members of a family that another member describes
    measure: Measure
    lowest: float = -math.inf
    needs: Needs = Needs.NOTHING
    neighbour: tuple[int, int] | None = None  # the lane and side of the vehicle that it is measured against
    valid: Measure | None = None  # the ticks on which there is something to measure; None is all of them
    parameters: tuple[str, ...] | None = ()  # those that it reads; None if that is not known
    at_impact: bool = False  # 0 on every tick but that of a collision
    zero_at_contact: bool = False  # it reaches 0 only as the agent collides
    signed_speed: bool = False  # between two vehicles, so that a hard impact can make it negative


class Kind(Enum):
    STATE = "state"  # of one moment
    EVENT = "event"  # comes about on some tick
    CHOICE = "choice"  # of a decision, and so true on all its ticks or none


@dataclass(frozen=True)
class Fact:
    """True or false on every tick. It reads "subject verb rest", and the verb is conjugated as steps need."""

    subject: str
    verb: str
    rest: str
    kind: Kind
    meaning: str
    measure: Measure
    needs: Needs = Needs.NOTHING
    excludes: tuple[str, ...] = ()  # names of facts that cannot hold with it
    approach: str | None = None  # a quantity that falls to zero as this comes about, and so is its margin
    valid: Measure | None = None  # the ticks on which it could have gone either way; None is all of them
    parameters: tuple[str, ...] = ()  # those that it reads
    quotes: tuple[str, ...] = ()  # the quantities that tell how it stood
    momentary: bool = False  # an event of a single tick
    collision: bool = False

    @property
    def name(self) -> str:
        return f"{self.subject} {third_person(self.verb)} {self.rest}".strip()


def third_person(verb: str) -> str:
    if verb in ("be", "have"):
        return "is" if verb == "be" else "has"
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return f"{verb[:-1]}ies"
    return f"{verb}es" if verb.endswith(("s", "sh", "ch", "o")) else f"{verb}s"


@dataclass(frozen=True)
class Parameter:
    """A number that a feature can set, and that the terms read."""

    name: str
    dimension: Dimension
    meaning: str
    default: float
    may_be_zero: bool = False


@dataclass(frozen=True)
class Average:
    """A ratio of two sums over the whole run: `measure` gives both terms, each [episode, decision]."""

    name: str
    dimension: Dimension
    meaning: str
    measure: Measure
    lowest: float = -math.inf
    highest: float = math.inf


Term = Quantity | Fact | Parameter | Average


class Vocabulary:
    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = tuple(terms)
        self.quantities = {term.name: term for term in self.terms if isinstance(term, Quantity)}
        self.facts = {term.name: term for term in self.terms if isinstance(term, Fact)}
        self.parameters = {term.name: term for term in self.terms if isinstance(term, Parameter)}
        self.averages = {term.name: term for term in self.terms if isinstance(term, Average)}


def terms_of(condition: Condition, vocabulary: Vocabulary) -> list[Quantity | Fact]:
    terms: list[Quantity | Fact] = []
    for part in parts(condition):
        if isinstance(part, Holds):
            terms.append(vocabulary.facts[part.fact])
        elif isinstance(part, Comparison):
            terms += [vocabulary.quantities[name] for name in (part.quantity, part.other) if name]
    return terms


def limits_collision(atom: Atom, negated: bool, vocabulary: Vocabulary) -> bool:
    """Whether it forbids one, or limits its severity."""
    if isinstance(atom, Holds):
        return negated and vocabulary.facts[atom.fact].collision
    quantity = vocabulary.quantities.get(atom.quantity) if isinstance(atom, Comparison) else None
    return quantity is not None and quantity.at_impact


def is_of_accident(atom: Atom, negated: bool, vocabulary: Vocabulary) -> bool:
    """Whether it forbids a collision or leaving the road, or limits the severity of a collision."""
    return limits_collision(atom, negated, vocabulary) or (negated and atom == Holds(LEAVES_THE_ROAD))


def forbids_accidents(condition: Condition, vocabulary: Vocabulary) -> bool:
    """And does nothing else."""
    return all(is_of_accident(atom, negated, vocabulary) for atom, negated in literals(condition))


def comes_about(trigger: Condition, vocabulary: Vocabulary, *, by_choice: bool) -> bool:
    """Whether it rests on an event or, with `by_choice`, also on a choice."""
    if any(isinstance(atom, Event) and not negated for atom, negated in literals(trigger)):
        return True
    kinds = (Kind.EVENT, Kind.CHOICE) if by_choice else (Kind.EVENT,)
    return any(fact.kind in kinds for fact in facts_of(trigger, vocabulary, denied=False))


def facts_of(condition: Condition, vocabulary: Vocabulary, *, denied: bool | None = None) -> list[Fact]:
    """Those of the present tick. With `denied`, only those that stand under a denial, or only the others."""
    return [
        vocabulary.facts[atom.fact]
        for atom, negated in literals(condition)
        if isinstance(atom, Holds) and denied in (None, negated)
    ]


def forbids_only_collisions(then: Requirement, vocabulary: Vocabulary) -> bool:
    return all(limits_collision(atom, negated, vocabulary) for atom, negated in literals(then.required))


def acts_of(then: Requirement, vocabulary: Vocabulary) -> list[Fact]:
    """The choices and events that it forbids or demands. With "within" it is about a situation, not about them."""
    counted = [atom.condition for atom, _ in literals(then.required) if isinstance(atom, Repeats)]
    facts = [fact for condition in (then.required, *counted) for fact in facts_of(condition, vocabulary)]
    return [] if then.within else [fact for fact in facts if fact.kind is not Kind.STATE]


def is_triggered_by_acts(constraint: Constraint, vocabulary: Vocabulary) -> bool:
    if any(isinstance(atom, Event) and atom.on_entry for atom, _ in literals(constraint.trigger)):
        return True
    return any(fact.kind is Kind.CHOICE or fact.momentary for fact in facts_of(constraint.trigger, vocabulary))
