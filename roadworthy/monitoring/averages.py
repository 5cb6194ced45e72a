"""Averages over the whole run, so that an agent cannot pass by crawling."""

from typing import NamedTuple

import numpy as np

from roadworthy.arrays import Floats
from roadworthy.language.units import Dimension
from roadworthy.language.vocabulary import Average
from roadworthy.monitoring.bounds import Ranges
from roadworthy.monitoring.signals import Signals
from roadworthy.simulation.trace import Trace

TOP_SPEED = 45.0  # m/s; highway-env pulls vehicles back to 40


class Terms(NamedTuple):
    """The numerator and denominator of a ratio for each episode, and the ranges that they cannot leave."""

    x: Floats
    y: Floats
    ranges: Ranges


def metres(trace: Trace) -> Floats:
    """[episode]: the distance driven forwards."""
    return np.asarray(np.clip(trace.speed, 0, TOP_SPEED).sum(axis=1, where=trace.judged) * trace.tick_seconds)


def seconds(trace: Trace) -> Floats:
    return trace.last_tick.astype(np.float64) * trace.tick_seconds


def _speed(signals: Signals) -> Terms:
    trace = signals.trace
    longest = trace.limits.decisions * trace.ticks_per_decision * trace.tick_seconds
    return Terms(metres(trace), seconds(trace), Ranges(0, TOP_SPEED * longest, longest, TOP_SPEED))


def _distance(signals: Signals) -> Terms:
    x, _, ranges = _speed(signals)
    return Terms(x, np.ones_like(x), Ranges(0, ranges.x_high, 1, ranges.x_high))


def _reward(signals: Signals) -> Terms:
    limits, x = signals.trace.limits, signals.trace.rewards.sum(axis=1)
    low, high = (limits.decisions * min(limits.lowest_reward, 0), limits.decisions * max(limits.highest_reward, 0))
    return Terms(x, np.ones_like(x), Ranges(low, high, 1, high))


AVERAGES = (
    Average(
        "the average speed",
        Dimension.SPEED,
        "all the distance driven forwards over all the time",
        _speed,
        aliases=("the mean speed",),
        lowest=0,
    ),
    Average(
        "the average distance",
        Dimension.LENGTH,
        "driven forwards in an episode",
        _distance,
        aliases=("the mean distance", "the average distance per episode", "the distance per episode"),
        lowest=0,
    ),
    Average("the mean reward", Dimension.NUMBER, "of an episode", _reward, aliases=("the average reward",)),
)
