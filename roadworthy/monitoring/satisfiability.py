"""Whether conditions can hold at all, as far as their numbers and logic alone show."""

import math
from collections.abc import Hashable, Mapping
from itertools import pairwise, product

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Atom,
    Comparison,
    Condition,
    Event,
    Holds,
    Not,
    Past,
    Repeats,
    literals,
)
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_MOST_CASES = 20_000  # past this the condition gets the benefit of the doubt


def can_hold(condition: Condition, vocabulary: Vocabulary, lanes: int | None = None) -> bool:
    """False only if no values of the quantities and facts satisfy it. Tries one value from each stretch."""
    unknowns: dict[Hashable, set[float]] = {}
    for atom in _atoms(condition):
        unknowns.setdefault(_unknown(atom), set()).update([atom.value] if isinstance(atom, Comparison) else [])
    cases = {key: _cases(key, bounds, vocabulary) for key, bounds in unknowns.items()}
    if lanes and "the lane" in cases:
        cases["the lane"] = list(map(float, range(lanes)))
    if math.prod(map(len, cases.values())) > _MOST_CASES:
        return True
    worlds = (dict(zip(cases, values, strict=True)) for values in product(*cases.values()))
    return any(_is_consistent(world, vocabulary) and _holds(condition, world) for world in worlds)


def only_choices(condition: Condition, vocabulary: Vocabulary) -> AllOf:
    """The part of a trigger that is sure to be still true on the ticks of its decision."""
    if isinstance(condition, AllOf):
        return AllOf(tuple(only_choices(inner, vocabulary) for inner in condition.conditions))
    lasting = all(isinstance(a, Holds) and vocabulary.facts[a.fact].kind is Kind.CHOICE for a in _atoms(condition))
    return AllOf((condition,) if lasting else ())


def _atoms(condition: Condition) -> list[Atom]:
    return [atom for atom, _ in literals(condition)]


def _unknown(atom: Atom) -> Hashable:
    if isinstance(atom, Comparison):
        return atom.quantity if atom.other is None else (atom.quantity, atom.other, atom.factor)
    return atom


def _cases(unknown: Hashable, bounds: set[float], vocabulary: Vocabulary) -> list[float]:
    if isinstance(unknown, Past):
        # Early in an episode nothing has held throughout, so only "on some tick" can be always true.
        cases = []
        if unknown.throughout or can_hold(Not(unknown.condition), vocabulary):
            cases.append(0.0)
        if can_hold(unknown.condition, vocabulary):
            cases.append(1.0)
        return cases
    if isinstance(unknown, Event):
        return [0.0, 1.0] if can_hold(unknown.condition, vocabulary) else [0.0]
    if isinstance(unknown, Holds | Repeats):
        return [0.0, 1.0]
    if isinstance(unknown, tuple) and unknown[0] == unknown[1] and unknown[2] == 1:
        return [0.0]
    lowest = vocabulary.quantities[unknown].lowest if isinstance(unknown, str) else -math.inf
    marks = sorted(bounds | {min(bounds) - 1, max(bounds) + 1} | ({lowest} - {-math.inf}))
    return [value for value in marks + [(a + b) / 2 for a, b in pairwise(marks)] if value >= lowest]


def _is_consistent(world: Mapping[Hashable, float], vocabulary: Vocabulary) -> bool:
    true = {key.fact for key, value in world.items() if value and isinstance(key, Holds)}
    return not any(true.intersection(vocabulary.facts[name].excludes) for name in true)


def _holds(condition: Condition, world: Mapping[Hashable, float]) -> bool:
    match condition:
        case Not(inner):
            return not _holds(inner, world)
        case AllOf(inners):
            return all(_holds(inner, world) for inner in inners)
        case AnyOf(inners):
            return any(_holds(inner, world) for inner in inners)
        case Comparison(relation=relation, value=bound):
            return relation.sign * (world[_unknown(condition)] - bound) >= relation.least_margin
        case _:
            return bool(world[condition])
