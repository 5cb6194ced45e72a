"""The cells that are examined: bands, pairs of bands, and windows that slide across their borders.

Bands alone would dilute a corner that is narrower than one, or that lies between two. Which cells there are
depends on the ranges only, never on the episodes.
"""

from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.parameters import Span
from roadworthy.monitoring.statistics.cells import BANDS, SLICES, Axis, Cells, pair_slices

_WIDTHS = (0.05, 0.075)  # of a window, as a share of its range
_PAIR_WIDTHS = (0.2, 0.3)

Run = tuple[int, int]  # of slices, from the first up to the second
Cell = tuple[tuple[Axis, Span], ...]  # in one range or in two


class Scan(NamedTuple):
    """Each cell is a rectangle in one table of `Cells.singles`, or of `Cells.pairs`."""

    axes: tuple[Axis, ...]
    singles: Ints  # [cell, (axis, start, stop)]
    pairs: Ints  # [cell, (pair, start, stop, start, stop)]

    def sums(self, cells: Cells) -> Floats:
        """[sum, cell], with the singles first."""
        return np.concatenate([_over_runs(cells.singles, self.singles), _over_rectangles(cells.pairs, self.pairs)], 1)

    def cell(self, place: int) -> Cell:
        if place < len(self.singles):
            axis, start, stop = self.singles[place]
            return ((self.axes[axis], self.axes[axis].span(start, stop, SLICES)),)
        pair, top, bottom, left, right = self.pairs[place - len(self.singles)]
        (first, second), side = list(combinations(self.axes, 2))[pair], pair_slices(len(self.axes))
        return (first, first.span(top, bottom, side)), (second, second.span(left, right, side))


@lru_cache(maxsize=8)
def scan_of(axes: tuple[Axis, ...]) -> Scan:
    singles = [
        (place, *run)
        for place, axis in enumerate(axes)
        for run in sorted(set(_bands(axis, SLICES)).union(*(_windows(axis, SLICES, width) for width in _WIDTHS)))
    ]
    side = pair_slices(len(axes))
    widths = _PAIR_WIDTHS if side > BANDS else ()
    kinds = [[_bands(axis, side), *(_windows(axis, side, width) for width in widths)] for axis in axes]
    pairs = [
        (place, *rectangle)
        for place, both in enumerate(combinations(kinds, 2))
        for rectangle in sorted({a + b for rows, columns in zip(*both, strict=True) for a in rows for b in columns})
    ]
    return Scan(axes, np.array(singles), np.array(pairs, np.int64).reshape(-1, 5))


def band_spans(axis: Axis) -> list[Span]:
    return [axis.span(*run, SLICES) for run in _bands(axis, SLICES)]


def band_sums(cells: Cells, axis: int) -> Floats:
    """[sum, band]"""
    return _over_runs(cells.singles, np.array([(axis, *run) for run in _bands(cells.axes[axis], SLICES)]))


def pair_sums(cells: Cells, first: int, second: int) -> Floats:
    """[sum, band of the first, band of the second]"""
    if first > second:
        return pair_sums(cells, second, first).swapaxes(1, 2)
    pair = list(combinations(range(len(cells.axes)), 2)).index((first, second))
    rows, columns = (_bands(cells.axes[axis], pair_slices(len(cells.axes))) for axis in (first, second))
    rectangles = np.array([(pair, *row, *column) for row in rows for column in columns])
    return _over_rectangles(cells.pairs, rectangles).reshape(-1, len(rows), len(columns))


def _bands(axis: Axis, slices: int) -> list[Run]:
    return list(pairwise(np.abs(axis.edges(slices)[:, None] - axis.edges(BANDS)).argmin(axis=0).tolist()))


def _windows(axis: Axis, most: int, share: float) -> list[Run]:
    slices = len(axis.edges(most)) - 1
    width = max(1, round(share * slices))
    return [(start, start + width) for start in range(slices - width + 1)]


def _over_runs(tables: Floats, runs: Ints) -> Floats:
    table, start, stop = runs.T
    slices = np.arange(tables.shape[2])
    return np.asarray((tables[:, table] * ((start[:, None] <= slices) & (slices < stop[:, None]))).sum(axis=2))


def _over_rectangles(tables: Floats, rectangles: Ints) -> Floats:
    """By adding, since differences of cumulative sums would leave rounding errors in empty cells."""
    table, top, bottom, left, right = rectangles.T
    sums = np.zeros((len(tables), len(table)))
    for down in range((bottom - top).max(initial=0)):
        for across in range((right - left).max()):
            inside = np.flatnonzero((top + down < bottom) & (left + across < right))
            sums[:, inside] += tables[:, table[inside], top[inside] + down, left[inside] + across]
    return sums
