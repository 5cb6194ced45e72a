"""One-sided confidence bounds in which the episode is the unit, since its decisions are not independent.

Shares of episodes get exact Clopper-Pearson bounds. Averages and rates get a betting confidence sequence
(Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting", 2024).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats

ALPHA = 0.05  # the chance that one bound is wrong

# The mixture of constant bets: their sizes, as shares of the worst possible loss, and their weights.
_BETS = np.array([0.9, 0.7, *(0.5**n for n in range(1, 31))])
_WEIGHTS = np.array([3.0, 1.0, *(1 / (1 + n / 4) ** 2 for n in range(30))])
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())


class Interval(NamedTuple):
    lower: float
    upper: float


def clopper_pearson(events: float, trials: float, alpha: float = ALPHA) -> Interval:
    """Exact bounds on a probability. With no trials, nothing is known."""
    from scipy.special import betaincinv  # slow to import, and not needed to read a feature

    lower = betaincinv(events, trials - events + 1, alpha) if events > 0 else 0.0
    upper = betaincinv(events + 1, trials - events, 1 - alpha) if events < trials else 1.0
    return Interval(float(lower), float(upper))


class Ranges(NamedTuple):
    """What is known before any episode: x_low <= x <= x_high, 0 <= y <= y_high, and x <= ratio_high * y.

    x_low is 0 unless y is always 1. A finite ratio_high is x_high / y_high; with an infinite one, x is a count.
    """

    x_low: float
    x_high: float
    y_high: float
    ratio_high: float = math.inf


@dataclass(frozen=True)
class Ratio:
    """The sums over episodes that bound E[x] / E[y], such as seconds in violation over seconds judged.

    The bounds are a betting confidence sequence. To test a value r, let z be an episode's x - r * y, scaled so that
    z >= -1. If r is the true ratio, the capital process, the product of 1 + b * z over the episodes for a bet b,
    is a nonnegative martingale, and so is a mixture over bets. By Ville's inequality it ever reaches 1 / alpha with
    a chance of at most alpha, and r is rejected if it does. That holds for any distribution within the ranges, and
    for any number of interim analyses.

    Only sums are kept. They bound the capital's logarithm from below in two ways, and the larger counts:
    log(1 + b * z) >= b * z + (log(1 - b) + b) * z² for z >= -1, which suits episodes that are alike;
    and, the logarithm being concave, by moving each episode to the corners of its range, which suits rare events.
    """

    ranges: Ranges
    x: float = 0.0
    y: float = 0.0
    xx: float = 0.0
    xy: float = 0.0
    yy: float = 0.0
    episodes: float = 0.0
    eventful: float = 0.0  # episodes in which x is above 0

    @classmethod
    def of(cls, x: Floats, y: Floats, ranges: Ranges) -> "Ratio":
        return cls(ranges, *(float(terms.sum()) for terms in cls.terms(x, y)))

    @staticmethod
    def terms(x: Floats, y: Floats) -> tuple[Floats, ...]:
        """What each episode adds to each sum."""
        x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
        return x, y, x * x, x * y, y * y, np.ones(len(x)), (x > 0).astype(np.float64)

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(self.ranges, *(a + b for a, b in zip(self._sums, other._sums, strict=True)))

    def times(self, factor: float) -> "Ratio":
        """As if the same had been seen `factor` times as often."""
        return Ratio(self.ranges, *(value * factor for value in self._sums))

    @property
    def _sums(self) -> tuple[float, ...]:
        return self.x, self.y, self.xx, self.xy, self.yy, self.episodes, self.eventful

    @property
    def estimate(self) -> float:
        return self.x / self.y if self.y else math.nan

    def interval(self, analyses: int = 1) -> Interval:
        return Interval(self.lower(analyses), self.upper())

    def lower(self, analyses: int = 1, alpha: float = ALPHA) -> float:
        """The confidence sequence needs several events, so for a count a Clopper-Pearson bound gets half of alpha.

        That bound holds for one sample size only, so its half is split among the interim `analyses` (Bonferroni).
        """
        ranges = self.ranges
        is_count = math.isinf(ranges.ratio_high)
        alpha = alpha / 2 if is_count else alpha
        by_bets = ranges.x_low
        if self.y:
            by_bets = _boundary(lambda r: self._rules_out(r, 1, alpha), ranges.x_low, self.estimate)
        if not is_count:
            return by_bets
        return max(by_bets, self._lower_by_episodes(alpha / analyses))

    def exceeds(self, r: float, analyses: int, alpha: float) -> bool:
        """Whether `lower` is above r, without the cost of finding it."""
        if math.isfinite(self.ranges.ratio_high):
            return self.x > r * self.y and self._rules_out(r, 1, alpha)
        by_bets = self.x > r * self.y and self._rules_out(r, 1, alpha / 2)
        return by_bets or self._lower_by_episodes(alpha / 2 / analyses) > r

    def falls_short(self, r: float, alpha: float) -> bool:
        """The same for `upper` being below r."""
        return self.x < r * self.y and self._rules_out(r, -1, alpha)

    def _lower_by_episodes(self, alpha: float) -> float:
        return clopper_pearson(self.eventful, self.episodes, alpha).lower / self.ranges.y_high

    def upper(self, alpha: float = ALPHA) -> float:
        ranges = self.ranges
        if not self.y:
            return ranges.ratio_high
        ceiling = min(ranges.ratio_high, 1e6 * ranges.x_high / ranges.y_high)
        upper = _boundary(lambda r: self._rules_out(r, -1, alpha), ceiling, self.estimate)
        return ranges.ratio_high if upper == ceiling else upper

    def _rules_out(self, r: float, sign: int, alpha: float) -> bool:
        """Whether the true ratio is shown to be above r (sign 1) or below it (sign -1)."""
        x_low, x_high, y_high, ratio_high = self.ranges
        if sign > 0:
            worst_loss = r * y_high - x_low
        else:
            worst_loss = (ratio_high - r) * y_high if math.isfinite(ratio_high) else x_high
        if worst_loss <= 0:
            return True
        gain = sign * (self.x - r * self.y) / worst_loss
        spread = max(self.xx - 2 * r * self.xy + r * r * self.yy, 0.0) / worst_loss**2
        by_spread = _BETS * gain + (np.log1p(-_BETS) + _BETS) * spread
        x, y, episodes = np.array(self._corners()).T
        by_corners = np.log1p(_BETS[:, None] * np.maximum(sign * (x - r * y) / worst_loss, -1)) @ episodes
        return bool(np.logaddexp.reduce(_LOG_WEIGHTS + np.maximum(by_spread, by_corners)) >= -math.log(alpha))

    def _corners(self) -> list[tuple[float, float, float]]:
        """x, y and a number of episodes there, with the same sums. Those at (0, 0) neither win nor lose."""
        x_low, x_high, y_high, ratio_high = self.ranges
        whole = self.y / y_high
        if math.isfinite(ratio_high):
            high = (self.x - x_low * whole) / (x_high - x_low)
            return [(x_high, y_high, high), (x_low, y_high, whole - high)]
        both = self.xy / (x_high * y_high)
        return [(x_high, y_high, both), (x_high, 0, self.x / x_high - both), (0, y_high, whole - both)]


def _boundary(ruled_out: Callable[[float], bool], far: float, near: float) -> float:
    """By bisection, the value closest to `near` that is ruled out; `far` if none is."""
    for _ in range(70):
        middle = (far + near) / 2
        far, near = (middle, near) if ruled_out(middle) else (far, middle)
    return far
