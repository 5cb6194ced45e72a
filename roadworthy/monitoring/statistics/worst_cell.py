"""Whether a Then is beyond its limit somewhere in the ranges, and where it fares worst."""

import math
from dataclasses import dataclass

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import ROUNDING, RunRequirement, Then
from roadworthy.monitoring.statistics.bounds import ALPHA, Interval, Ranges, Ratio, clopper_pearson
from roadworthy.monitoring.statistics.cell_scan import Cell, band_spans, band_sums, scan_of
from roadworthy.monitoring.statistics.cells import Cells

ALPHA_OF_CELLS = ALPHA / 2  # which they share equally; the lower bound over the whole run has the rest
SUSPICION = 0.01  # a cell that is beyond the tolerance at this level, unshared, keeps episodes=auto going

# episodes=auto looks for a corner of a twentieth of the domain at ten times the tolerance.
_CORNER = 10 / 20  # what that adds to the overall rate, as a share of the tolerance
_EVENTS_TO_SHOW = 15  # expected in the corner, with which it is at least suspect in nearly every run


@dataclass(frozen=True)
class CellFinding:
    cell: Cell
    episodes: int
    estimate: float
    bounds: Interval
    beyond: bool = False  # shown to be beyond the tolerance
    suspect: bool = False  # it looks so, but is not shown to be


def worst_cell(then: Then, cells: Cells, distinct_share: float, analyses: int) -> CellFinding | None:
    """Its bounds allow for its being picked among all cells. None if nothing was judged."""
    scan = scan_of(cells.axes)
    sums = scan.sums(cells)
    alpha = ALPHA_OF_CELLS / sums.shape[1]
    sign = -then.relation.sign if isinstance(then, RunRequirement) else 1
    order = _worst_first(sums, cells, sign)
    if not len(order):
        return None
    beyond = suspect = None
    if (rate := _limit_in_cells(then)) is not None:
        worse = order[sign * (sums[0, order] - rate * sums[1, order]) > 0]
        suspect = _first_beyond(worse, sums, cells.ranges, rate, sign, SUSPICION, 1)
        if suspect is not None or alpha > SUSPICION:
            beyond = _first_beyond(worse, sums, cells.ranges, rate, sign, alpha, analyses)
    place = next(one for one in (beyond, suspect, int(order[0])) if one is not None)
    return CellFinding(
        scan.cell(place),
        *_measured(sums[:, place], cells.ranges, distinct_share, alpha, analyses),
        beyond=beyond is not None,
        suspect=beyond is None and suspect is not None,
    )


def _limit_in_cells(then: Then) -> float | None:
    if isinstance(then, RunRequirement):
        return None if then.overall else then.value
    return then.tolerance.rate if then.tolerance else None


def may_hide_corner(cells: Cells, upper: float, tolerance: float) -> bool:
    """Whether a run is too short for such a corner to stand out, while its `upper` bound leaves room for one."""
    x, y, *squares = cells.singles[:, 0].sum(axis=1).tolist()
    event = squares[0] / x if squares and x else 1.0  # how much one eventful episode adds to x
    return upper > _CORNER * tolerance and (not x or _CORNER * tolerance * y < _EVENTS_TO_SHOW * event)


def bands(cells: Cells, axis: int, distinct_share: float) -> list[CellFinding]:
    """Each with plain bounds, on which no verdict rests."""
    return [
        CellFinding(((cells.axes[axis], span),), *_measured(sums, cells.ranges, distinct_share, ALPHA, 1))
        for span, sums in zip(band_spans(cells.axes[axis]), band_sums(cells, axis).T, strict=True)
    ]


def _measured(
    sums: Floats, ranges: Ranges | None, distinct_share: float, alpha: float, analyses: int
) -> tuple[int, float, Interval]:
    if ranges:
        ratio = Ratio(ranges, *sums.tolist())
        distinct = ratio.times(distinct_share)
        return round(ratio.episodes), ratio.estimate, Interval(ratio.lower(analyses, alpha), distinct.upper(alpha))
    violating, trials = sums.tolist()
    lower = clopper_pearson(violating, trials, alpha / analyses).lower
    upper = clopper_pearson(violating * distinct_share, trials * distinct_share, alpha / analyses).upper
    return round(trials), violating / trials if trials else math.nan, Interval(lower, upper)


def _first_beyond(
    places: Ints, sums: Floats, ranges: Ranges | None, rate: float, sign: float, alpha: float, analyses: int
) -> int | None:
    from scipy.special import betainc  # slow to import, and not needed to read a feature

    if ranges:
        for place in places:
            ratio = Ratio(ranges, *sums[:, place].tolist())
            if ratio.exceeds(rate, analyses, alpha) if sign > 0 else ratio.falls_short(rate, alpha):
                return int(place)
        return None
    violating, trials = sums[:, places]
    return next(map(int, places[betainc(violating, trials - violating + 1, rate) < alpha / analyses]), None)


def _worst_first(sums: Floats, cells: Cells, sign: float) -> Ints:
    """The cells in which something was judged. `sign` is 1 where more is worse.

    Those worse than the whole run come first, by their estimate less two standard errors, so that a cell of a few
    episodes does not lead by chance. Where all are alike, the least tried leads.
    """
    judged = np.flatnonzero(sums[1] > 0)
    if not len(judged):
        return judged
    whole = cells.singles[:, 0].sum(axis=1, keepdims=True)
    y, estimate = sums[1, judged], sums[0, judged] / sums[1, judged]
    excess = sign * (estimate - whole[0] / whole[1])
    worse = excess > ROUNDING * np.abs(estimate)
    usual = _residual_squares(whole) / whole[5 if cells.ranges else 1]  # of one episode, for cells that show no spread
    error = np.sqrt(_residual_squares(sums[:, judged]) + usual) / y
    return judged[np.lexsort((y, np.where(worse, 2 * error - excess, np.inf)))]


def _residual_squares(sums: Floats) -> Floats:
    """The sum over episodes of (x - estimate * y)². A flag is its own square."""
    x, y = sums[:2]
    xx, xy, yy = sums[2:5] if len(sums) > 2 else (x, x, y)
    return np.asarray(np.maximum(xx - 2 * x / y * xy + (x / y) ** 2 * yy, 0))
