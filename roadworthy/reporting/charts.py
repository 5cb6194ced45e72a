"""Panels that share a horizontal axis, as SVG. A study draws 150 of these, and matplotlib takes 75 ms for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.wording import figure
from roadworthy.reporting import colours
from roadworthy.reporting.pages import render

WIDTH, LEFT, RIGHT = 800, 90, 780  # px

_ABOVE, _AXIS = 30, 36  # px for a panel's title, and for an axis with its label
_INSET = 0.06  # of a panel's height, so that no line lies on its edge


class Box(NamedTuple):
    style: str
    x: float
    y: float
    width: float
    height: float


def round_ticks(values: Sequence[float], steps: int = 4) -> list[float]:
    """They enclose the values in about so many steps."""
    low = min(values)
    high = max(values) if max(values) > low else low + 1
    decade = 10.0 ** math.floor(math.log10((high - low) / steps))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if steps * decade * factor >= high - low)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _labelled(ticks: Sequence[float]) -> dict[float, str]:
    """With as many digits as it takes to tell them apart."""
    labels = {tick: figure(tick) for tick in ticks}
    return labels if len(set(labels.values())) == len(ticks) else {tick: f"{tick:.10g}" for tick in ticks}


@dataclass
class Panel:
    """What is drawn is given in the units of its axes, and kept in px."""

    title: str
    across: tuple[float, float]
    up: tuple[float, float]
    y_ticks: dict[float, str]
    height: int = 80
    x_label: str = ""  # without one, it has no axis of its own
    boxes: list[Box] = field(default_factory=list)
    lines: list[tuple[str, str]] = field(default_factory=list)  # the style and the path of each

    @classmethod
    def around(cls, title: str, across: tuple[float, float], values: Sequence[float], height: int = 80) -> "Panel":
        ticks = round_ticks(values, 3)
        return cls(title, across, (ticks[0], ticks[-1]), _labelled(ticks), height)

    @property
    def x_ticks(self) -> dict[float, str]:
        low, high = self.across
        return _labelled([tick for tick in round_ticks(self.across, 10) if low <= tick <= high])

    @property
    def room(self) -> int:
        return _ABOVE + self.height + (_AXIS if self.x_label else 0)

    def x(self, value: float) -> float:
        low, high = self.across
        return round(LEFT + (RIGHT - LEFT) * (min(max(value, low), high) - low) / (high - low), 1)

    def y(self, value: float) -> float:
        low, high = self.up
        share = min(max((value - low) / (high - low), -1e3), 1e3)
        return round(self.height * (1 - _INSET - (1 - 2 * _INSET) * share), 1)

    def box(self, style: str, left: float, right: float, up: tuple[float, float] | None = None) -> None:
        """Of the panel's whole height, unless `up` says otherwise."""
        top, bottom = sorted(map(self.y, up)) if up else (0, self.height)
        self.boxes.append(Box(style, self.x(left), top, round(self.x(right) - self.x(left), 1), round(bottom - top, 1)))

    def mark(self, style: str, at: float) -> None:
        self.lines.append((style, f"M{self.x(at)} 0V{self.height}"))

    def plot(self, style: str, xs: Floats, ys: Floats) -> None:
        """It is broken where there is no value."""
        known = np.isfinite(ys)
        joined = np.append(False, known[:-1])
        on_a_level = joined & (ys == np.append(np.nan, ys[:-1])) & (ys == np.append(ys[1:], np.nan))
        points = zip(*(column[known & ~on_a_level].tolist() for column in (xs, ys, joined)), strict=True)
        moves = (("L{} {}" if goes_on else "M{} {}h0").format(self.x(x), self.y(y)) for x, y, goes_on in points)
        self.lines.append((style, "".join(moves)))


def as_svg(panels: Sequence[Panel]) -> bytes:
    places = np.cumsum([0, *(panel.room for panel in panels)]).tolist()
    sizes = {"width": WIDTH, "height": places[-1] + 4, "left": LEFT, "right": RIGHT}
    placed = [(panel, place + _ABOVE) for panel, place in zip(panels, places, strict=False)]
    return render("chart.svg", panels=placed, colours=colours, **sizes).encode()
