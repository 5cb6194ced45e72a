"""The ranges from which each episode takes its own values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.streams import Stream


class Span(NamedTuple):
    """A number, or a range from which each episode draws one. In SI units."""

    low: float
    high: float

    @property
    def is_range(self) -> bool:
        return self.low < self.high

    def written(self, unit: str = "") -> str:
        numbers = f"{self.low:.15g} to {self.high:.15g}" if self.is_range else f"{self.low:.15g}"
        return f"{numbers} {unit}".strip()


ZERO = Span(0, 0)


@dataclass(frozen=True)
class Range:
    name: str
    span: Span
    unit: str
    whole: bool  # it takes whole numbers only, each as often
    stream: Stream
    of_judgement: bool = False  # it changes how an episode is judged, and not the episode

    def value_at(self, share: Floats) -> Floats:
        low, high = self.span
        if self.whole:
            return np.asarray(np.minimum(np.floor(low + share * (high + 1 - low)), high))
        return low + share * (high - low)

    def share_at(self, value: float) -> float:
        low, high = self.span
        return (value + 0.5 - low) / (high + 1 - low) if self.whole else (value - low) / (high - low)


@dataclass(frozen=True)
class ParameterSpace:
    """A point of it is [range], from 0 to 1 along each. Values are in SI units."""

    ranges: tuple[Range, ...] = ()

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.ranges]

    def draw(self, seeds: Ints) -> Floats:
        """[episode, range]: the values that these seeds take, evenly over each range."""
        points = np.zeros((len(seeds), len(self.ranges)))
        for place, one in enumerate(self.ranges):
            points[:, place] = one.stream.uniform(seeds)[:, 0]
        return self.values_at(points)

    def values_at(self, points: Floats) -> Floats:
        """Both are [episode, range]."""
        values = np.zeros(points.shape)
        for place, one in enumerate(self.ranges):
            values[:, place] = one.value_at(points[:, place])
        return values

    def by_name(self, values: Floats) -> dict[str, float]:
        """Of one episode."""
        return dict(zip(self.names, values.tolist(), strict=True))

    def columns(self, values: Floats) -> dict[str, Floats]:
        """Each is [episode]."""
        return dict(zip(self.names, values.T, strict=True))
