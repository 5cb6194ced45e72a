"""A Then's sums along each range, and over each pair of ranges. Their size does not depend on the episodes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.parameters import ParameterSpace, Span
from roadworthy.monitoring.statistics.bounds import Ranges, Ratio

BANDS = 5
SLICES = 40  # of a range on its own
_PAIR_SLICES = 10
_MOST_FINELY_PAIRED = 12  # ranges; with more, pairs are kept by band only, since their number grows with the square


class Axis(NamedTuple):
    """A range, as plain data."""

    name: str
    unit: str
    low: float
    high: float
    whole: bool

    def edges(self, most: int) -> Floats:
        """Where each of up to `most` even slices begins, and where the last ends. A whole value v reaches to v + 1."""
        if not self.whole:
            return self.low + np.arange(most + 1) / most * (self.high - self.low)
        values = int(self.high - self.low) + 1
        slices = min(most, values)
        return self.low + np.ceil(np.arange(slices + 1) * values / slices)

    def slices_of(self, values: Floats, most: int) -> Ints:
        return np.searchsorted(self.edges(most)[1:-1], values, side="right")

    def span(self, start: int, stop: int, most: int) -> Span:
        """Of the slices from `start` up to `stop`."""
        low, high = (float(f"{edge:.12g}") for edge in self.edges(most)[[start, stop]])
        return Span(low, high - 1 if self.whole else high)


def pair_slices(axes: int) -> int:
    return _PAIR_SLICES if axes <= _MOST_FINELY_PAIRED else BANDS


@dataclass(frozen=True, eq=False)
class Cells:
    """The sums are those of a Ratio within `ranges`, or without them the violating episodes and the trials."""

    axes: tuple[Axis, ...]
    ranges: Ranges | None
    singles: Floats  # [sum, axis, slice]
    pairs: Floats  # [sum, pair of axes in the order of `combinations`, slice, slice]

    def __add__(self, other: "Cells") -> "Cells":
        return replace(self, singles=self.singles + other.singles, pairs=self.pairs + other.pairs)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Cells)
            and (self.axes, self.ranges) == (other.axes, other.ranges)
            and np.array_equal(self.singles, other.singles)
            and np.array_equal(self.pairs, other.pairs)
        )

    def __hash__(self) -> int:
        return hash((self.axes, self.ranges))


@dataclass(frozen=True)
class Placement:
    """Where some episodes lie, as indices into the flattened sums of Cells."""

    axes: tuple[Axis, ...]
    singles: Ints  # [episode, axis]
    pairs: Ints  # [episode, pair]

    @classmethod
    def of(cls, space: ParameterSpace, parameters: Floats) -> "Placement | None":
        """None where nothing varies."""
        columns = {
            Axis(one.name, one.unit, *one.span, one.whole): parameters[:, place]
            for place, one in enumerate(space.ranges)
            if one.span.is_range
        }
        if not columns:
            return None
        side = pair_slices(len(columns))
        fine, coarse = (
            np.stack([axis.slices_of(values, most) for axis, values in columns.items()], axis=1)
            for most in (SLICES, side)
        )
        first, second = _pairs(len(columns))
        pairs = (np.arange(len(first)) * side + coarse[:, first]) * side + coarse[:, second]
        return cls(tuple(columns), np.arange(len(columns)) * SLICES + fine, pairs)

    def share(self, violating: Any, trials: Any) -> Cells:
        """Both flag episodes."""
        return self._summed((violating, trials), None)

    def ratio(self, x: Floats, y: Floats, ranges: Ranges) -> Cells:
        return self._summed(Ratio.terms(x, y), ranges)

    def _summed(self, terms: tuple[Any, ...], ranges: Ranges | None) -> Cells:
        side = pair_slices(len(self.axes))
        return Cells(self.axes, ranges, _sums(self.singles, terms, SLICES), _sums(self.pairs, terms, side, side))


@lru_cache
def _pairs(axes: int) -> Ints:
    return np.array(list(combinations(range(axes), 2)), np.int64).reshape(-1, 2).T


def _sums(places: Ints, terms: tuple[Any, ...], *slices: int) -> Floats:
    groups = places.shape[1]
    sums = np.zeros((len(terms), groups, *slices))
    for total, term in zip(sums, terms, strict=True):
        rows = term.nonzero()[0]
        if len(rows):
            total.ravel()[:] = np.bincount(places[rows].ravel(), term[rows].repeat(groups), total.size)
    return sums
