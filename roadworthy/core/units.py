"""Numbers and units as people type them."""

import math
import re
from dataclasses import dataclass
from enum import Enum

from roadworthy.core.errors import RoadworthyError

GRAVITY = 9.80665  # m/s²


class Dimension(Enum):
    """Each value says what it is called, and gives its SI unit."""

    LENGTH = ("a distance", "m")
    TIME = ("a time", "s")
    SPEED = ("a speed", "m/s")
    ACCELERATION = ("an acceleration", "m/s²")
    JERK = ("a jerk", "m/s³")
    ANGLE = ("an angle", "rad")
    NUMBER = ("a plain number", "")

    @property
    def noun(self) -> str:
        return self.value[0]

    @property
    def si(self) -> "Unit":
        return Unit(self.value[1], self, 1.0)


@dataclass(frozen=True)
class Unit:
    symbol: str
    dimension: Dimension
    size: float  # in the SI unit

    def show(self, si_value: float) -> str:
        if math.isinf(si_value):
            return "infinite" if si_value > 0 else "minus infinity"
        value = round(si_value / self.size, 4) + 0.0
        return f"{value:,.0f} {self.symbol}".strip() if abs(value) >= 1000 else f"{value:.4g} {self.symbol}".strip()


def _metres(rest: str = "") -> list[str]:
    return [f"{word}{rest}" for word in ("metre", "metres", "meter", "meters")]


# The first spelling is the symbol. Text is matched in lower case, with ² and ³ as plain digits.
UNIT_SPELLINGS: dict[Unit, list[str]] = {
    Unit(spellings[0], dimension, size): spellings
    for dimension, size, spellings in [
        (Dimension.LENGTH, 1.0, ["m", *_metres()]),
        (Dimension.LENGTH, 0.001, ["mm"]),
        (Dimension.LENGTH, 0.01, ["cm"]),
        (Dimension.LENGTH, 1000.0, ["km", *(f"kilo{word}" for word in _metres())]),
        (Dimension.LENGTH, 0.3048, ["ft", "foot", "feet"]),
        (Dimension.LENGTH, 1609.344, ["mi", "mile", "miles"]),
        (Dimension.TIME, 1.0, ["s", "sec", "secs", "second", "seconds"]),
        (Dimension.TIME, 0.001, ["ms", "millisecond", "milliseconds"]),
        (Dimension.TIME, 60.0, ["min", "minute", "minutes"]),
        (Dimension.TIME, 3600.0, ["h", "hour", "hours"]),
        (Dimension.SPEED, 1.0, ["m/s", *_metres(" per second")]),
        (Dimension.SPEED, 1 / 3.6, ["km/h", "kph", "kmh", *(f"kilo{word}" for word in _metres(" per hour"))]),
        (Dimension.SPEED, 0.44704, ["mph", "miles per hour"]),
        (Dimension.SPEED, 0.3048, ["ft/s"]),
        (Dimension.ACCELERATION, 1.0, ["m/s²", "m/s^2", "m/s/s", *_metres(" per second squared")]),
        (Dimension.ACCELERATION, GRAVITY, ["g"]),
        (Dimension.JERK, 1.0, ["m/s³", "m/s^3"]),
        (Dimension.ANGLE, 1.0, ["rad", "radians"]),
        (Dimension.ANGLE, math.pi / 180, ["degrees", "degree", "deg", "°"]),
    ]
}

NUMBER = r"[-+]?(?:\d+(?:[.,]\d+| \d{3}(?!\d))*|\.\d+)(?:e[-+]?\d+)?"
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+")


def read_number(text: str, *, large: bool = False) -> float:
    """A comma is a decimal mark or groups thousands, whichever alone makes sense; else it is refused.

    `large` says that the number counts episodes or kilometres, where "1,500" is never one and a half.
    """
    digits = text.replace(" ", "")
    grouped = _GROUPED.fullmatch(digits)
    if grouped and (large or digits.endswith(",000") or digits.count(",") > 1 or "." in digits):
        digits = digits.replace(",", "")
    elif grouped or (large and _GROUPED_BY_POINTS.fullmatch(digits)):
        whole, decimal = re.sub("[.,]", "", digits), digits.replace(",", ".").rstrip("0").rstrip(".")
        raise RoadworthyError(f'"{text}" could mean {whole} or {decimal}. Write the one that you mean like that.')
    try:
        value = float(digits.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise RoadworthyError(f'"{text}" is not a number. Write it like 1500 or 1.5.')
    return value


def read_count(text: str) -> int:
    value = read_number(text, large=True)
    if value < 0 or not value.is_integer():
        raise RoadworthyError(f'"{text}" is not a whole number. Write it like 1000.')
    return int(value)
