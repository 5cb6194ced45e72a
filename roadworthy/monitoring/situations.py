"""States of the traffic around the agent, and events in it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from roadworthy.arrays import Flags
from roadworthy.language.constraint import ROUNDING
from roadworthy.language.setup import NEAR
from roadworthy.language.units import Dimension
from roadworthy.language.vocabulary import Fact, Kind, Measure, Needs, Parameter
from roadworthy.monitoring.signals import Signals, previous
from roadworthy.simulation.trace import Lane, Neighbour, Own, Side

COLLIDES = "the agent collides"
CHANGING_LANE = "the agent is changing lane"
LOOK_AHEAD = "the look-ahead distance"
BRAKING_THRESHOLD = "the braking threshold"

STANDING = 0.1  # m/s
OFF_CENTRE = 0.5  # m; a lane change is not over until the agent is closer than this to the lane's centre
HALF_LENGTH = 2.5  # m; a vehicle whose centre is past the agent's bumper is in front of it or behind it

PARAMETERS = (
    Parameter(NEAR, Dimension.LENGTH, "the gap up to which a vehicle is near", 13.0, may_be_zero=True),
    Parameter(LOOK_AHEAD, Dimension.LENGTH, "the gap up to which cutting in and braking ahead count", 60.0),
    Parameter(BRAKING_THRESHOLD, Dimension.ACCELERATION, "from which the vehicle ahead brakes", 1.0),
)

_BESIDE = (Lane.LEFT, Lane.OWN, Lane.RIGHT)


def _near(signals: Signals, lanes: Iterable[Lane], sides: Iterable[Side]) -> Flags:
    reach = signals[NEAR] + ROUNDING
    gaps = (Neighbour(signals.trace, lane, side).gap for lane, side in product(lanes, sides))
    return np.asarray(np.logical_or.reduce([gap <= reach for gap in gaps]))


def _changing_lane(signals: Signals) -> Flags:
    trace = signals.trace
    return np.asarray((trace[Own.TARGET_LANE] != trace[Own.LANE]) | (np.abs(trace[Own.OFFSET]) > OFF_CENTRE))


def _cuts_in(signals: Signals) -> Flags:
    """Somebody else is ahead now, nearer than the last one was, and the agent has not changed lane."""
    ahead = signals.trace.ahead()
    newcomer = (ahead.identity != previous(ahead.identity)) & (ahead.gap < previous(ahead.gap))
    return np.asarray(newcomer & (signals.trace[Own.LANE_MOVE] == 0) & (ahead.gap <= signals[LOOK_AHEAD]))


def _leader_brakes(signals: Signals) -> Flags:
    ahead = signals.trace.ahead()
    return (ahead.acceleration <= ROUNDING - signals[BRAKING_THRESHOLD]) & (ahead.gap <= signals[LOOK_AHEAD])


def _passes(signals: Signals, lane: Lane) -> Flags:
    """The vehicle that was next ahead in that lane is now next behind."""
    behind = signals.trace.behind(lane).identity
    return np.asarray((behind >= 0) & (behind == previous(signals.trace.ahead(lane).identity)))


def _collides(signals: Signals) -> Flags:
    trace = signals.trace
    flags = np.zeros(trace.speed.shape, np.bool_)
    flags[trace.collided, trace.last_tick[trace.collided]] = True
    return flags


def _contact(signals: Signals, low: float, high: float) -> Flags:
    ahead = signals.trace.contact[:, :1]
    return signals.fact(COLLIDES) & (low <= ahead) & (ahead < high)


def _state(subject: str, rest: str, meaning: str, measure: Measure, *aliases: str) -> Fact:
    return Fact(subject, "be", rest, Kind.STATE, meaning, measure, aliases, Needs.LANES)


def _event(
    phrase: str, meaning: str, measure: Measure, needs: Needs = Needs.NOTHING, subject: str = "the agent"
) -> Fact:
    verb, _, rest = phrase.partition(" ")
    return Fact(subject, verb, rest, Kind.EVENT, meaning, measure, needs=needs)


def _near_state(where: str, meaning: str, lanes: tuple[Lane, ...], sides: tuple[Side, ...]) -> Fact:
    return _state("another vehicle", f"near {where}".strip(), meaning, partial(_near, lanes=lanes, sides=sides))


STATES = (
    _near_state("", "in the agent's lane or one beside it, within the near distance", _BESIDE, tuple(Side)),
    _near_state("ahead", "the same, ahead in the agent's lane", (Lane.OWN,), (Side.AHEAD,)),
    _near_state("behind", "the same, behind in the agent's lane", (Lane.OWN,), (Side.BEHIND,)),
    _near_state("on the left", "the same, in the lane to the left", (Lane.LEFT,), tuple(Side)),
    _near_state("on the right", "the same, in the lane to the right", (Lane.RIGHT,), tuple(Side)),
    _state(
        "the agent",
        "changing lane",
        f"it is not in its target lane, or more than {OFF_CENTRE} m off the lane's centre",
        _changing_lane,
        "changing lanes",
    ),
    _state("the agent", "settled in its lane", "the opposite of changing lane", lambda s: ~s.fact(CHANGING_LANE)),
    _state("the agent", "in the leftmost lane", "it has no lane to its left", lambda s: s.trace[Own.LANE] == 0),
    _state(
        "the agent",
        "in the rightmost lane",
        "it has no lane to its right",
        lambda s: s.trace[Own.LANE] == s.trace[Own.LANES] - 1,
    ),
)

COLLISIONS = (
    replace(_event("collide", "highway-env flags the crash", _collides), approach="the clearance"),
    _event(
        "run into the vehicle ahead",
        "a collision with something whose centre is ahead of the agent's front bumper",
        partial(_contact, low=HALF_LENGTH, high=np.inf),
    ),
    _event(
        "be struck from behind",
        "a collision with something whose centre is behind the agent's rear bumper",
        partial(_contact, low=-np.inf, high=-HALF_LENGTH),
    ),
    _event("collide side by side", "any other collision", partial(_contact, low=-HALF_LENGTH, high=HALF_LENGTH)),
    _event(
        "collide while changing lane",
        "a collision of any of these kinds during a lane change",
        lambda s: s.fact(COLLIDES) & (s.fact(CHANGING_LANE) | previous(s.fact(CHANGING_LANE))),
        Needs.LANES,
    ),
)

EVENTS = (
    *COLLISIONS,
    _event(
        "cut in",
        "it enters the agent's lane and becomes the vehicle ahead, within the look-ahead distance",
        _cuts_in,
        Needs.LANES,
        subject="a vehicle",
    ),
    _event(
        "brake",
        "it is within the look-ahead distance and slows by the braking threshold or more",
        _leader_brakes,
        Needs.LANES,
        subject="the vehicle ahead",
    ),
    _event(
        "pass on the right", "it draws level with a vehicle to its left", partial(_passes, lane=Lane.LEFT), Needs.LANES
    ),
    _event(
        "pass on the left", "it draws level with a vehicle to its right", partial(_passes, lane=Lane.RIGHT), Needs.LANES
    ),
    _event("leave the road", "its centre is off the road", lambda s: s.trace[Own.ON_ROAD] == 0, Needs.LANES),
    _event("reverse", f"it moves backwards at more than {STANDING} m/s", lambda s: s.trace.speed < -STANDING),
    _event("stop", f"it moves at {STANDING} m/s or less", lambda s: np.abs(s.trace.speed) <= STANDING),
)
