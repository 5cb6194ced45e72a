"""What a scenario says, as plain data. Values are in SI units; quantities and facts go by their names."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

from roadworthy.core.units import Unit

ROUNDING = 1e-9  # two values closer than this are equal


class Relation(Enum):
    BELOW = "below"
    AT_MOST = "at most"
    AT_LEAST = "at least"
    ABOVE = "above"

    @property
    def sign(self) -> int:
        """1 if larger values satisfy it, -1 if smaller ones do."""
        return 1 if self in (Relation.AT_LEAST, Relation.ABOVE) else -1

    @property
    def opposite(self) -> "Relation":
        """The one that holds just where this does not."""
        order = list(Relation)
        return order[(order.index(self) + 2) % len(order)]

    @property
    def least_margin(self) -> float:
        """How far to the right side of the bound a value must be."""
        return ROUNDING if self in (Relation.BELOW, Relation.ABOVE) else -ROUNDING


@dataclass(frozen=True)
class Comparison:
    """`quantity` against `factor * other + value`, or against `value` alone if there is no other quantity."""

    quantity: str
    relation: Relation
    value: float
    unit: Unit  # as typed, for showing measured values
    other: str | None = None
    factor: float = 1.0
    unsigned: bool = False  # the quantity counts by its size


@dataclass(frozen=True)
class Holds:
    fact: str


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class AllOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class Past:
    """The condition held on some tick of the last `seconds`, or on every one."""

    condition: "Condition"
    seconds: float
    throughout: bool
    longer: bool = False  # throughout more than `seconds`


@dataclass(frozen=True)
class Event:
    """In a Given or When: the condition counts on any tick, and not only at the moment of deciding."""

    condition: "Condition"
    on_entry: bool = False  # only on a tick before which it did not hold


@dataclass(frozen=True)
class Repeats:
    """A choice, event or stretch of a comparison begins, and so has done more than `times` in the last `seconds`."""

    condition: Holds | Comparison
    times: int
    seconds: float  # infinite for the whole episode


Atom = Comparison | Holds | Past | Event | Repeats
Condition = Atom | Not | AllOf | AnyOf
ALWAYS = AllOf(())


def all_of(conditions: Iterable[Condition]) -> Condition:
    """With these three, wordings that differ only in their brackets and denials give one tree."""
    inners = [inner for one in conditions for inner in (one.conditions if isinstance(one, AllOf) else [one])]
    return inners[0] if len(inners) == 1 else AllOf(tuple(inners))


def any_of(conditions: Iterable[Condition]) -> Condition:
    inners = [inner for one in conditions for inner in (one.conditions if isinstance(one, AnyOf) else [one])]
    return inners[0] if len(inners) == 1 else AnyOf(tuple(inners))


def negation(condition: Condition) -> Condition:
    """The denial goes to the atoms, and "not below" is "at least"."""
    match condition:
        case Not(inner):
            return inner
        case Comparison(relation=relation):
            return replace(condition, relation=relation.opposite)
        case AllOf(inners) if inners:
            return any_of(map(negation, inners))
        case AnyOf(inners):
            return all_of(map(negation, inners))
    return Not(condition)


def parts(condition: Condition) -> Iterator[Condition]:
    """The condition, and everything inside it."""
    yield condition
    if isinstance(condition, Not | Past | Event | Repeats):
        yield from parts(condition.condition)
    elif isinstance(condition, AllOf | AnyOf):
        for inner in condition.conditions:
            yield from parts(inner)


def literals(condition: Condition, negated: bool = False) -> Iterator[tuple[Atom, bool]]:
    """What it is joined from, each with whether it stands under a denial."""
    if isinstance(condition, Not):
        yield from literals(condition.condition, not negated)
    elif isinstance(condition, AllOf | AnyOf):
        for inner in condition.conditions:
            yield from literals(inner, negated)
    else:
        yield condition, negated


def conjuncts(condition: Condition) -> list[Condition]:
    """The conditions that must each hold for it to."""
    match condition:
        case AllOf(inners):
            return [part for inner in inners for part in conjuncts(inner)]
        case Not(AnyOf(inners)):
            return [part for inner in inners for part in conjuncts(Not(inner))]
        case Not(Not(inner)):
            return conjuncts(inner)
    return [condition]


class Exposure(Enum):
    """What violations are divided by."""

    TRIGGERED_EPISODES = "episodes"
    ALL_EPISODES = "all episodes"
    TIME_JUDGED = "the time"
    DISTANCE = "distance"
    DURATION = "duration"


@dataclass(frozen=True)
class Tolerance:
    exposure: Exposure
    rate: float  # the highest allowed: a share, or occurrences per metre or per second


@dataclass(frozen=True)
class Requirement:
    """A Then. From the trigger, `condition` must begin to hold `within` a time and then go on for `lasting`.

    No `within` means at once. No `lasting` means up to `until`; for one tick after a `within` or `at_that_moment`;
    or else for the rest of the decision. monitoring/meaning.py has the whole meaning.
    """

    condition: Condition
    within: float | None = None
    lasting: float | None = None
    until: Condition | None = None
    settling: float = 0.0
    tolerance: Tolerance | None = None
    excuse: Condition | None = None  # what follows "unless"; it is also the second alternative of `condition`
    at_that_moment: bool = False

    @property
    def required(self) -> Condition:
        """The condition without its excuse."""
        return self.condition.conditions[0] if self.excuse and isinstance(self.condition, AnyOf) else self.condition

    @property
    def exposure(self) -> Exposure | None:
        return self.tolerance.exposure if self.tolerance else None

    @property
    def of_all_episodes(self) -> bool:
        """Whether its trials are all episodes, and not only the triggered ones."""
        return self.exposure is Exposure.ALL_EPISODES

    @property
    def has_window(self) -> bool:
        return self.at_that_moment or not (self.within is None and self.lasting is None and self.until is None)

    @property
    def parts(self) -> list[Condition]:
        return [*parts(self.condition), *parts(self.until or ALWAYS)]


@dataclass(frozen=True)
class RunRequirement:
    """A Then about an average over the whole run."""

    average: str
    relation: Relation
    value: float
    unit: Unit
    overall: bool = False  # and not also in each cell of the ranges


Then = Requirement | RunRequirement


@dataclass(frozen=True)
class Constraint:
    given: Condition
    when: Condition
    thens: tuple[Then, ...]
    parameters: tuple[tuple[str, float], ...] = ()  # those that the scenario sets, by name
    may_not_occur: bool = False

    @property
    def trigger(self) -> Condition:
        return AllOf((self.given, self.when))

    @property
    def of_all_episodes(self) -> bool:
        """Whether every Then that counts violations takes all episodes as its trials."""
        counting = [then for then in self.thens if isinstance(then, Requirement)]
        return bool(counting) and all(then.of_all_episodes for then in counting)

    @property
    def parts(self) -> list[Condition]:
        required = [part for then in self.thens if isinstance(then, Requirement) for part in then.parts]
        return [*parts(self.given), *parts(self.when), *required]
