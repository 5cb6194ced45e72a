"""Distances and times that published rules demand, as quantities to compare the real ones with."""

from dataclasses import replace

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.trace import Lane, Side
from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.terms.quantities import Pair, for_each_neighbour, is_present, pair
from roadworthy.monitoring.vocabulary import Needs, Parameter, Quantity

KMH = 1 / 3.6  # m/s

# The defaults are those that Intel's ad-rss-lib suggests.
RSS_PARAMETERS = (
    Parameter("the RSS response time", Dimension.TIME, "before the agent brakes", 1.0, may_be_zero=True),
    Parameter("the RSS response time of others", Dimension.TIME, "before a follower brakes", 2.0, may_be_zero=True),
    Parameter(
        "the RSS acceleration", Dimension.ACCELERATION, "the rear vehicle's most until then", 3.5, may_be_zero=True
    ),
    Parameter("the RSS minimum braking", Dimension.ACCELERATION, "its least after that time", 4.0),
    Parameter("the RSS maximum braking", Dimension.ACCELERATION, "the front vehicle's most", 8.0),
)

_R157_SPEEDS = np.array([7.2, 10, 20, 30, 40, 50, 60]) * KMH
_R157_TIME_GAPS = np.array([1.0, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6])  # s
_R157_LEAST_DISTANCE = 2.0  # m
_R157_BRAKING = 6.0  # m/s²
_R157_DELAY = 0.35  # s

_R79_FOLLOWER_CAP = 130 * KMH
_R79_DELAY = 0.4  # s
_R79_BRAKING = 3.0  # m/s²
_R79_TIME_GAP = 1.0  # s

_INTERSTATE_BRAKING = 10.0  # m/s²
_INTERSTATE_LEADER_BRAKING = 10.5  # m/s²
_INTERSTATE_REACTION = 0.4  # s


def _rss_parameters(side: int) -> tuple[str, ...]:
    """The response time is that of whichever is behind."""
    own, others, *rest = (parameter.name for parameter in RSS_PARAMETERS)
    return (own if side == Side.AHEAD else others, *rest)


def _rss(signals: Signals, pair: Pair) -> Floats:
    response, acceleration, least_braking, most_braking = (signals[name] for name in _rss_parameters(pair.side))
    rear, front = np.maximum(pair.rear_speed, 0), np.maximum(pair.front_speed, 0)
    responding = rear * response + acceleration * response**2 / 2
    stopping = (rear + response * acceleration) ** 2 / (2 * least_braking) - front**2 / (2 * most_braking)
    return np.where(pair.present, np.maximum(responding + stopping, 0), 0.0)


def _r157_distance(signals: Signals) -> Floats:
    speed = signals["the speed"]
    time_gap: Floats = np.interp(speed, _R157_SPEEDS, _R157_TIME_GAPS)
    return np.maximum(speed * time_gap, _R157_LEAST_DISTANCE)


def r157_cut_in_time(closing_speed: Floats) -> Floats:
    return np.maximum(closing_speed, 0) / (2 * _R157_BRAKING) + _R157_DELAY


def _r79(signals: Signals, lane: Lane) -> Floats:
    behind = pair(signals, lane, Side.BEHIND)
    closing: Floats = np.maximum(np.minimum(behind.rear_speed, _R79_FOLLOWER_CAP) - behind.front_speed, 0)
    return closing * _R79_DELAY + closing**2 / (2 * _R79_BRAKING) + behind.front_speed * _R79_TIME_GAP


def _interstate(signals: Signals) -> Floats:
    ahead = pair(signals)
    own = ahead.rear_speed**2 / (2 * _INTERSTATE_BRAKING) + _INTERSTATE_REACTION * ahead.rear_speed
    return np.where(ahead.present, np.maximum(own - ahead.front_speed**2 / (2 * _INTERSTATE_LEADER_BRAKING), 0), 0.0)


def _r79_in(lane: Lane) -> Quantity:
    return Quantity(
        f"the R79 critical distance in the {lane.name.lower()} lane",
        Dimension.LENGTH,
        'to the vehicle behind in that lane; also "in the right lane"' if lane is Lane.LEFT else "",
        lambda signals: _r79(signals, lane),
        needs=Needs.LANES | Needs.SIDE_LANES,
        valid=lambda signals: is_present(signals, lane, Side.BEHIND),
    )


_RSS_DISTANCES = for_each_neighbour(
    "the RSS safe distance",
    Dimension.LENGTH,
    "the longitudinal safe distance of RSS; 0 if there is no vehicle",
    _rss,
    lowest=0,
)


SAFE_DISTANCES = (
    *(replace(one, parameters=_rss_parameters(one.neighbour[1])) for one in _RSS_DISTANCES if one.neighbour),
    Quantity(
        "the R157 following distance",
        Dimension.LENGTH,
        "UN R157's least gap at the agent's speed; above 60 km/h, where its table ends, 1.6 s",
        _r157_distance,
        lowest=_R157_LEAST_DISTANCE,
    ),
    Quantity(
        "the R157 cut-in time",
        Dimension.TIME,
        "the time to collision above which UN R157 expects a cut-in to be survived",
        lambda signals: r157_cut_in_time(signals["the closing speed ahead"]),
        lowest=_R157_DELAY,
        needs=Needs.LANES,
        valid=is_present,
    ),
    _r79_in(Lane.LEFT),
    _r79_in(Lane.RIGHT),
    Quantity(
        "the interstate safe distance",
        Dimension.LENGTH,
        "the safe distance ahead of the interstate rule G1; 0 if there is no vehicle",
        _interstate,
        lowest=0,
        needs=Needs.LANES,
        valid=is_present,
    ),
)
