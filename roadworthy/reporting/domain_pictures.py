"""A Then across its ranges, laid out for the page: a map over two of them, and a curve for each fault's size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from roadworthy.core.domain import Size
from roadworthy.core.wording import figure
from roadworthy.evaluation.results.by_cell import range_in_words
from roadworthy.evaluation.summary import Band, Limit, Row, ThenRow
from roadworthy.reporting.charts import round_ticks

LEFT, RIGHT, TOP, BOTTOM = 46, 308, 12, 140  # of a curve's plot, in the units of its SVG

_FAULTS = {size.label for size in Size}


class Point(NamedTuple):
    x: float
    y: float
    lower: float
    upper: float


class Curve(NamedTuple):
    axis: str
    points: list[Point]
    limit: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


class Tile(NamedTuple):
    text: str
    shade: int  # from 0 to 100, the worst
    is_beyond: bool


class Map(NamedTuple):
    row_axis: str
    column_axis: str
    columns: list[str]
    rows: list[tuple[str, list[Tile]]]


class Picture(NamedTuple):
    row: Row
    then: ThenRow
    map: Map | None
    curves: list[Curve]


def pictures_of(rows: Sequence[Row]) -> Iterator[Picture]:
    """A stage that was never violated has nothing to show."""
    for row in rows:
        for then in row.thens:
            is_blank = row.is_staged and not then.violations and then.shortfall is None
            if then.limit is None or is_blank:
                continue
            names = [name for name in then.bands if name in _FAULTS or len(then.bands) == 1]
            curves = [_curve(_axis(name, row), then.bands[name], then.limit) for name in names]
            if then.map or any(curves):
                yield Picture(row, then, _map(row, then, then.limit), list(filter(None, curves)))


def _axis(name: str, row: Row) -> str:
    unit = row.range_units.get(name)
    return f"{range_in_words(name)} ({unit})" if unit else range_in_words(name)


def _span(low: float, high: float) -> str:
    return figure(low) if low == high else f"{figure(low)} to {figure(high)}"


def _map(row: Row, then: ThenRow, limit: Limit) -> Map | None:
    if then.map is None:
        return None
    sign = 1 if limit.is_upper else -1
    known = [sign * value for line in then.map.estimates for value in line if value is not None]
    best, worst = min([*known, sign * limit.value]), max([*known, sign * limit.value])

    def tile(value: float | None) -> Tile:
        if value is None:
            return Tile("?", 0, False)
        shade = round(100 * (sign * value - best) / (worst - best)) if worst > best else 0
        return Tile(figure(value * limit.scale), shade, sign * (value - limit.value) > 0)

    lines = zip(then.map.row_bands, then.map.estimates, strict=True)
    return Map(
        _axis(then.map.rows, row),
        _axis(then.map.columns, row),
        [_span(*band) for band in then.map.column_bands],
        [(_span(*band), list(map(tile, line))) for band, line in lines],
    )


def _curve(axis: str, bands: Sequence[Band], limit: Limit) -> Curve | None:
    values = [value for band in bands for value in (band.estimate, band.lower, band.upper) if value is not None]
    if not values or bands[0].low == bands[-1].high:
        return None
    first, last = bands[0].low, bands[-1].high
    ticks = [tick / limit.scale for tick in round_ticks([value * limit.scale for value in (*values, limit.value)])]
    lowest, highest = ticks[0], ticks[-1]

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (value - first) / (last - first), 1)

    def y(value: float | None, unbounded: float = 0) -> float:
        share = ((unbounded if value is None else value) - lowest) / (highest - lowest)
        return round(BOTTOM - (BOTTOM - TOP) * share, 1)

    points = [
        Point(x((band.low + band.high) / 2), y(band.estimate), y(band.lower, lowest), y(band.upper, highest))
        for band in bands
        if band.estimate is not None and band.episodes
    ]
    x_ticks = [(x(value), figure(value)) for value in (first, (first + last) / 2, last)]
    y_ticks = [(y(value), figure(value * limit.scale)) for value in ticks]
    return Curve(axis, points, y(limit.value), x_ticks, y_ticks)
