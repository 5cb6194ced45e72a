"""What a scenario says, as plain data. Values are in SI units; quantities and facts go by their names."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from roadworthy.language.units import Unit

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


Condition = Comparison | Holds | Not | AllOf | AnyOf | Past
ALWAYS = AllOf(())


def parts(condition: Condition) -> Iterator[Condition]:
    """The condition, and everything inside it."""
    yield condition
    if isinstance(condition, Not | Past):
        yield from parts(condition.condition)
    elif isinstance(condition, AllOf | AnyOf):
        for inner in condition.conditions:
            yield from parts(inner)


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

    No `within` means at once. No `lasting` means up to `until`; for one tick after a `within`; or else for
    the rest of the decision.
    """

    condition: Condition
    within: float | None = None
    lasting: float | None = None
    until: Condition | None = None
    settling: float = 0.0
    tolerance: Tolerance | None = None

    @property
    def has_window(self) -> bool:
        return not (self.within is None and self.lasting is None and self.until is None)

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


Then = Requirement | RunRequirement


@dataclass(frozen=True)
class Constraint:
    given: Condition
    when: Condition
    thens: tuple[Then, ...]
    parameters: tuple[tuple[str, float], ...] = ()  # those that the scenario sets, by name
    may_not_occur: bool = False

    @property
    def parts(self) -> list[Condition]:
        required = [part for then in self.thens if isinstance(then, Requirement) for part in then.parts]
        return [*parts(self.given), *parts(self.when), *required]
