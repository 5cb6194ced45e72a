"""Averages over the whole run, so that an agent cannot pass by crawling."""

from functools import partial
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Own, Trace
from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import Clocks, Signals, by_decision, previous
from roadworthy.monitoring.statistics.bounds import Ranges
from roadworthy.monitoring.terms.quantities import is_present
from roadworthy.monitoring.vocabulary import Average


class Terms(NamedTuple):
    """The numerator and denominator of a ratio, [episode, decision], and the ranges of their sums over an episode."""

    x: Floats
    y: Floats
    ranges: Ranges


def metres_by_decision(trace: Trace, clocks: Clocks | None = None) -> Floats:
    """Along the road, and negative against it. Where no lane tells the way, away from the start."""
    speed = trace[Own.LANE_SPEED]
    if not trace.one_way:
        clocks, heading = clocks or Clocks(), trace[Own.HEADING]
        x, y = (clocks.total(part.__name__, trace.speed * part(heading)) for part in (np.cos, np.sin))
        speed = np.hypot(x, y) - previous(np.hypot(x, y))
    return _metres(speed, trace.last_tick, trace.ticks_per_decision, trace.tick_seconds)


@kernel
def _metres(speed: Floats, last_tick: Ints, period: int, tick_seconds: float) -> Floats:
    metres = np.empty((speed.shape[0], (speed.shape[1] - 1) // period))
    for episode in range(metres.shape[0]):
        for decision in range(metres.shape[1]):
            total = 0.0
            for tick in range(decision * period + 1, min((decision + 1) * period, last_tick[episode]) + 1):
                total += speed[episode, np.uint64(tick)]
            metres[episode, decision] = total * tick_seconds
    return metres


def metres(trace: Trace) -> Floats:
    """[episode]: how much further along the road it ends than it began, if at all."""
    return np.asarray(np.maximum(metres_by_decision(trace).sum(axis=1), 0.0))


def seconds(trace: Trace) -> Floats:
    return trace.last_tick.astype(np.float64) * trace.tick_seconds


def _speed(signals: Signals) -> Terms:
    trace = signals.trace
    longest, top_speed = trace.extent.seconds, trace.limits.top_speed
    x, ticks = metres_by_decision(trace, signals.clocks), np.maximum(trace.ends - trace.first_ticks, 0)
    return Terms(x, ticks * trace.tick_seconds, Ranges(0, top_speed * longest, longest, top_speed))


def _per_episode(trace: Trace, x: Floats, low: float, high: float) -> Terms:
    """Each decision is an equal share of a whole episode, and the last also takes those that an early end cut off."""
    share = trace.taken / trace.limits.decisions
    cut_off = 1 - (trace.skipped + trace.decisions) / trace.limits.decisions
    share[np.arange(len(share)), trace.decisions - 1] += np.where(trace.over, cut_off, 0)
    return Terms(x, share, Ranges(low, high, 1, high))


def _distance(signals: Signals) -> Terms:
    x, _, ranges = _speed(signals)
    return _per_episode(signals.trace, x, 0, ranges.x_high)


def _reward(signals: Signals) -> Terms:
    limits = signals.trace.limits
    low, high = limits.decisions * min(limits.lowest_reward, 0), limits.decisions * max(limits.highest_reward, 0)
    return _per_episode(signals.trace, signals.trace.rewards, low, high)


def _while_following(signals: Signals, quantity: str, cap: float) -> Terms:
    """An empty road ahead is left out, or it would make up for tailgating."""
    trace = signals.trace
    weights = (is_present(signals) & trace.judged) * trace.tick_seconds
    values = np.where(weights > 0, np.minimum(signals[quantity], cap), 0.0)
    x, y = (by_decision(one, trace.ticks_per_decision).sum(axis=2) for one in (values * weights, weights))
    return Terms(x, y, Ranges(0, cap * trace.extent.seconds, trace.extent.seconds, cap))


def _capped(name: str, dimension: Dimension, cap: float) -> Average:
    shown = dimension.si.show(cap)
    meaning = f"over the time with a vehicle ahead; anything above {shown}, infinity too, counts as {shown}"
    measure = partial(_while_following, quantity=f"the {name} ahead", cap=cap)
    return Average(f"the average {name}", dimension, meaning, measure, lowest=0, highest=cap)


PROGRESS = _SPEED, _DISTANCE = "the average speed", "the average distance"

AVERAGES = (
    Average(
        _SPEED,
        Dimension.SPEED,
        "all the progress along the road over all the time",
        _speed,
        lowest=0,
    ),
    Average(
        _DISTANCE,
        Dimension.LENGTH,
        "the progress along the road in an episode; driving back takes from it",
        _distance,
        lowest=0,
    ),
    Average("the mean reward", Dimension.NUMBER, "of an episode", _reward),
    _capped("time headway", Dimension.TIME, 5.0),
    _capped("time to collision", Dimension.TIME, 20.0),
    _capped("gap", Dimension.LENGTH, 150.0),
)
