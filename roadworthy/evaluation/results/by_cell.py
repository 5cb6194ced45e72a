"""A result across its ranges: in words, for the summary, and as a map."""

import math
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.summary import Band, Bounds, RateMap, WorstCell
from roadworthy.monitoring.statistics.cell_scan import Cell, band_spans, pair_sums
from roadworthy.monitoring.statistics.worst_cell import CellFinding, bands
from roadworthy.monitoring.verdict import Verdict

_WORDS = {"lanes_count": "lanes", "vehicles_density": "traffic density", "vehicles_count": "other vehicles"}


class PairMap(NamedTuple):
    rows: list[Span]
    columns: list[Span]
    estimates: Floats  # [row, column], in SI units; NaN where nothing was judged


def pair_map(result: Result, place: int, rows: str, columns: str) -> PairMap:
    """Of the Then at `place`, over the bands of the two ranges with these names."""
    cells = result.tally.thens[place].cells if result.findings else None
    names = [axis.name for axis in cells.axes] if cells else []
    if cells is None or rows == columns or not {rows, columns} <= set(names):
        raise RoadworthyError(
            f'There is no map of "{rows}" by "{columns}". Name two of this run\'s ranges: {", ".join(names) or "none"}.'
        )
    first, second = names.index(rows), names.index(columns)
    x, y = pair_sums(cells, first, second)[:2]
    estimates = np.divide(x, y, out=np.full(x.shape, np.nan), where=y > 0)
    return PairMap(band_spans(cells.axes[first]), band_spans(cells.axes[second]), estimates)


def in_words(cell: Cell) -> str:
    return ", ".join(f"{range_in_words(axis.name)} {_short(span).written(axis.unit)}" for axis, span in cell)


def _short(span: Span) -> Span:
    """To a thousandth of its width."""
    decimals = max(0, 3 - math.floor(math.log10(span.high - span.low))) if span.is_range else 0
    return Span(round(span.low, decimals) + 0.0, round(span.high, decimals) + 0.0)


def keys_of_then(result: Result, place: int) -> dict[str, Any]:
    """Those of a ThenRow that only a run with ranges has."""
    tally = result.tally.thens[place]
    if tally.cells is None or result.totals.fixed:
        return {}
    share = min(tally.triggered.distinct_share, result.totals.driven.distinct_share)
    by_range = {
        axis.name: [Band(**one.cell[0][1]._asdict(), **_figures(one)) for one in bands(tally.cells, index, share)]
        for index, axis in enumerate(tally.cells.axes)
    }
    return {**_worst_cell(result, place), "bands": by_range, **_map(result, place, by_range)}


def _map(result: Result, place: int, by_range: dict[str, list[Band]]) -> dict[str, RateMap]:
    """Over the two ranges along which the estimate varies most."""

    def variation(name: str) -> float:
        estimates = [band.estimate for band in by_range[name] if band.estimate is not None]
        return max(estimates, default=0) - min(estimates, default=0)

    if len(by_range) < 2:
        return {}
    columns, rows = sorted(by_range, key=variation, reverse=True)[:2]
    found = pair_map(result, place, rows, columns)
    stored = RateMap(
        rows=rows,
        columns=columns,
        row_bands=[(span.low, span.high) for span in map(_short, found.rows)],
        column_bands=[(span.low, span.high) for span in map(_short, found.columns)],
        estimates=[[float(f"{one:.4g}") if math.isfinite(one) else None for one in row] for row in found.estimates],
    )
    return {"map": stored}


def range_in_words(name: str) -> str:
    return _WORDS.get(name, name)


def keys_of_row(result: Result) -> dict[str, Any]:
    """The Thens' units differ, so this is the worst cell of the Then that fared worst."""

    def gravity(place: int) -> tuple[int, bool, bool, int]:
        finding, violating = result.findings[place], result.tally.thens[place].counts.violating_episodes
        assert finding.cell is not None
        return list(Verdict).index(finding.verdict), finding.cell.beyond, finding.cell.suspect, violating

    places = [place for place, finding in enumerate(result.findings) if finding.cell]
    return _worst_cell(result, max(places, key=gravity)) if places else {}


def _worst_cell(result: Result, place: int) -> dict[str, WorstCell]:
    found = result.findings[place].cell
    if found is None:
        return {}
    cell = WorstCell(
        step=result.scenario.then_steps[place].text,
        where=in_words(found.cell),
        ranges={axis.name: Bounds(lower=span.low, upper=span.high) for axis, span in found.cell},
        beyond_tolerance=found.beyond,
        suspect=found.suspect,
        **_figures(found),
    )
    return {"worst_cell": cell}


def _figures(found: CellFinding) -> dict[str, Any]:
    values = {"estimate": found.estimate, **found.bounds._asdict()}
    return {"episodes": found.episodes, **{key: one if math.isfinite(one) else None for key, one in values.items()}}
