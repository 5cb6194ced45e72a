"""What is kept of any number of episodes. Tallies are small, and `+` merges them associatively."""

import operator
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Self

from roadworthy.core.arrays import Ints
from roadworthy.core.constraint import Comparison
from roadworthy.core.trace import ActionLog
from roadworthy.monitoring.statistics.bounds import Ratio
from roadworthy.monitoring.statistics.cells import Cells
from roadworthy.monitoring.tallies.distinct_episodes import Episodes
from roadworthy.monitoring.tallies.failure_kinds import FailureKinds

SEEDS_KEPT = 10_000  # the lowest that violate, for pairing two runs seed by seed
IMPACT_STEP = 0.1  # m/s


def merged_by(rule: Callable[[Any, Any], Any], default: Any = None) -> Any:
    return field(default=default, metadata={"merge": rule})


def lowest_seeds(a: tuple[int, ...], b: tuple[int, ...]) -> tuple[int, ...]:
    if not b or (len(a) == SEEDS_KEPT and a[-1] < b[0]):
        return a
    return tuple(sorted(a + b)[:SEEDS_KEPT])


def _pairwise(rule: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: tuple(rule(x, y) for x, y in zip(a, b, strict=True))


@dataclass(frozen=True)
class Mergeable:
    """Fields are added, unless they name another rule. None gives way to any value."""

    def __add__(self, other: Self) -> Self:
        merged = {}
        for item in fields(self):
            a, b = getattr(self, item.name), getattr(other, item.name)
            rule = item.metadata.get("merge", operator.add)
            merged[item.name] = b if a is None else a if b is None else rule(a, b)
        return type(self)(**merged)


@dataclass(frozen=True, order=True)
class Counterexample:
    """Ordered so that the least is the violation that comes soonest after the start of its episode."""

    tick: int
    seed: int
    triggered_at: float = field(compare=False)  # s
    seconds: float = field(compare=False)
    measured: str = field(compare=False)  # what was so on that tick
    actions: ActionLog = field(compare=False)  # up to that tick
    values: tuple[tuple[str, float], ...] = field(compare=False, default=())  # of the ranges, by name


@dataclass(frozen=True, order=True)
class Margin:
    """Ordered so that the least is the closest call. It is negative past the bound, and infinite if unknown."""

    margin: float
    seed: int
    seconds: float
    value: float
    comparison: Comparison = field(compare=False)


@dataclass(frozen=True)
class Margins(Mergeable):
    worst: Margin = field(metadata={"merge": min})
    bins: Counter[int]  # episodes by their worst margin; see circumstances.py


@dataclass(frozen=True)
class Counts(Mergeable):
    violations: int = 0
    unfinished: int = 0
    triggered_episodes: int = 0
    violating_episodes: int = 0
    violating_seeds: tuple[int, ...] = merged_by(lowest_seeds, ())


@dataclass(frozen=True)
class ThenTally(Mergeable):
    counts: Counts = Counts()
    ratio: Ratio | None = None  # of a tolerance on exposure, or of an average
    margins: tuple[Margins, ...] = merged_by(_pairwise(operator.add), ())  # one for each comparison
    counterexample: Counterexample | None = merged_by(min)
    finished: int = 0  # triggers that reached an outcome
    triggered: Episodes = field(default_factory=Episodes)
    # Those in which there was something to measure, for each part of the Then that must hold on its own.
    measured_parts: tuple[Episodes, ...] = merged_by(_pairwise(operator.add), ())
    cells: Cells | None = None  # where the road has ranges
    kinds: FailureKinds | None = None  # where there are violations

    @property
    def measured(self) -> Episodes:
        return min(self.measured_parts, key=lambda episodes: episodes.distinct, default=self.triggered)


@dataclass(frozen=True)
class Tally(Mergeable):
    """Of one constraint. `counts` takes its Thens together."""

    given: int = 0
    when: int = 0
    given_episodes: Episodes = field(default_factory=Episodes)
    when_episodes: int = 0
    counts: Counts = Counts()
    thens: tuple[ThenTally, ...] = merged_by(_pairwise(operator.add), ())
    per_metre: Ratio | None = None  # violating episodes
    per_second: Ratio | None = None
    given_time: Ratio | None = None  # no violation, over the ticks of the decisions at which the Given held
    unjudged_accidents: int = 0  # episodes with one that none of its Thens is about
    circumstances: Ints | None = field(default=None, compare=False)  # [met or violated, circumstance, bin]


@dataclass(frozen=True)
class Accidents(Mergeable):
    """Numbers of episodes. What is unjudged, no scenario that watches every decision limits."""

    departures: int = 0  # from the road
    unjudged_collisions: int = 0
    unjudged_departures: int = 0


@dataclass(frozen=True)
class Totals(Mergeable):
    """Of one agent's run on a road, whatever its constraints."""

    driven: Episodes = field(default_factory=Episodes)
    decisions: int = 0
    collisions: int = 0
    interventions: int = 0  # decisions at which a shield changed the action
    reward: float = 0.0
    seconds: float = 0.0
    metres: float = 0.0  # along the road
    hardest_braking: float = merged_by(max, 0.0)  # m/s²
    has_friction: bool = merged_by(operator.or_, False)
    collisions_per_metre: Ratio | None = None
    collision_seeds: tuple[int, ...] = merged_by(lowest_seeds, ())
    impacts: Counter[int] = field(default_factory=Counter)  # collisions by impact speed, in IMPACT_STEPs
    accidents: Accidents = Accidents()
    fixed: bool = merged_by(operator.or_, False)  # a test point: its one episode is all that there is

    @property
    def episodes(self) -> int:
        return self.driven.count

    @property
    def mean_reward(self) -> float:
        return self.reward / self.episodes

    @property
    def mean_speed(self) -> float:
        return self.metres / self.seconds


@dataclass(frozen=True)
class RunTally(Mergeable):
    totals: Totals
    tallies: tuple[Tally, ...] = merged_by(_pairwise(operator.add), ())
