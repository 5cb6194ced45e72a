"""States of the traffic around the agent, and events in it."""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.trace import Lane, Neighbour, Own, Side
from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import Signals, previous
from roadworthy.monitoring.terms.quantities import at_collision, has_company, is_present, ticks_since_target_moved
from roadworthy.monitoring.vocabulary import Fact, Kind, Measure, Needs, Parameter

COLLIDES = "the agent collides"
CHANGING_LANE = "the agent is changing lane"
SETTLED = "the agent was settled"  # a clock
NEAR = "the near distance"
LOOK_AHEAD = "the look-ahead distance"
BRAKING_THRESHOLD = "the braking threshold"

STANDING = 0.1  # m/s
OFF_CENTRE = 0.5  # m; a lane change is not over until the agent is closer than this to the lane's centre
HALF_LENGTH = 2.5  # m; a vehicle whose centre is past the agent's bumper is in front of it or behind it

PARAMETERS = (
    Parameter(NEAR, Dimension.LENGTH, "the gap up to which a vehicle is near", 13.0, may_be_zero=True),
    Parameter(
        LOOK_AHEAD,
        Dimension.LENGTH,
        "the gap up to which following counts, and off a stage cutting in and braking ahead",
        60.0,
    ),
    Parameter(BRAKING_THRESHOLD, Dimension.ACCELERATION, "from which the vehicle ahead brakes", 1.0),
)

_BESIDE = (Lane.LEFT, Lane.OWN, Lane.RIGHT)
_SEVERAL_LANES = Needs.LANES | Needs.SIDE_LANES


def _near(signals: Signals, lanes: Iterable[Lane], sides: Iterable[Side]) -> Flags:
    reach = signals[NEAR] + ROUNDING
    gaps = (Neighbour(signals.trace, lane, side).gap for lane, side in product(lanes, sides))
    return reduce(np.logical_or, [gap <= reach for gap in gaps])


def _any_present(signals: Signals, lanes: Iterable[Lane], sides: Iterable[Side] = Side) -> Flags:
    return np.asarray(np.logical_or.reduce([is_present(signals, *place) for place in product(lanes, sides)]))


def _changing_lane(signals: Signals) -> Flags:
    trace = signals.trace
    unsettled = (trace[Own.TARGET_LANE] != trace[Own.LANE]) | (np.abs(trace[Own.OFFSET]) > OFF_CENTRE)
    if not trace.follows_lanes:
        return np.asarray(unsettled)
    # highway-env's steering also strays on a bend, so it counts only from a move of the target lane.
    return ticks_since_target_moved(signals) < signals.clocks.since(SETTLED, ~unsettled)


def _reach(signals: Signals) -> Floats | float:
    """What was staged to happen counts however far off it does."""
    return signals[LOOK_AHEAD] if LOOK_AHEAD in signals.stated or not signals.trace.is_staged else np.inf


def _cuts_in(signals: Signals) -> Flags:
    """Somebody else is ahead now, nearer than the last one was, and the agent has not changed lane."""
    ahead = signals.trace.ahead()
    newcomer = (ahead.identity != previous(ahead.identity)) & (ahead.gap < previous(ahead.gap))
    return np.asarray(newcomer & (signals.trace[Own.LANE_MOVE] == 0) & (ahead.gap <= _reach(signals)))


def _leader_brakes(signals: Signals) -> Flags:
    ahead, threshold = signals.trace.ahead(), signals[BRAKING_THRESHOLD]
    if BRAKING_THRESHOLD not in signals.stated:
        threshold = np.minimum(threshold, max(signals.trace.staged_braking, 2 * ROUNDING))
    return (ahead.acceleration <= ROUNDING - threshold) & (ahead.gap <= _reach(signals))


def _passes(signals: Signals, lane: Lane) -> Flags:
    """The vehicle that was next ahead in that lane is now next behind."""
    behind = signals.trace.behind(lane).identity
    return np.asarray((behind >= 0) & (behind == previous(signals.trace.ahead(lane).identity)))


def _contact(signals: Signals, low: float, high: float) -> Flags:
    ahead = signals.trace.contact[:, :1]
    return signals.fact(COLLIDES) & (low <= ahead) & (ahead < high)


def _state(subject: str, rest: str, meaning: str, measure: Measure, needs: Needs, **more: Any) -> Fact:
    return Fact(subject, "be", rest, Kind.STATE, meaning, measure, needs=needs, **more)


def _event(phrase: str, meaning: str, measure: Measure, subject: str = "the agent", **more: Any) -> Fact:
    verb, _, rest = phrase.partition(" ")
    return Fact(subject, verb, rest, Kind.EVENT, meaning, measure, **more)


def _near_state(where: str, meaning: str, lanes: tuple[Lane, ...], sides: tuple[Side, ...], quoted: str) -> Fact:
    return _state(
        "another vehicle",
        f"near {where}".strip(),
        meaning,
        partial(_near, lanes=lanes, sides=sides),
        Needs.LANES if Lane.OWN in lanes else _SEVERAL_LANES,
        valid=partial(_any_present, lanes=lanes, sides=sides),
        parameters=(NEAR,),
        quotes=(quoted,),
    )


def _lane_state(rest: str, meaning: str, measure: Measure, *quotes: str) -> Fact:
    return _state("the agent", rest, meaning, measure, _SEVERAL_LANES, quotes=quotes)


def _collision(phrase: str, meaning: str, measure: Measure, **more: Any) -> Fact:
    return _event(phrase, meaning, measure, valid=has_company, momentary=True, collision=True, **more)


def _passing(side: str, lane: Lane) -> Fact:
    return _event(
        f"pass on the {side}",
        f"it draws level with a vehicle to its {lane.name.lower()}",
        partial(_passes, lane=lane),
        needs=_SEVERAL_LANES,
        valid=partial(_any_present, lanes=(lane,)),
        quotes=(f"the relative speed behind in the {lane.name.lower()} lane",),
        momentary=True,
    )


_EITHER = tuple(Side)
STATES = (
    _near_state(
        "", "in the agent's lane or one beside it, within the near distance", _BESIDE, _EITHER, "the clearance"
    ),
    _near_state("ahead", "the same, ahead in the agent's lane", (Lane.OWN,), (Side.AHEAD,), "the gap ahead"),
    _near_state("behind", "the same, behind in the agent's lane", (Lane.OWN,), (Side.BEHIND,), "the gap behind"),
    _near_state("on the left", "the same, in the lane to the left", (Lane.LEFT,), _EITHER, "the clearance"),
    _near_state("on the right", "the same, in the lane to the right", (Lane.RIGHT,), _EITHER, "the clearance"),
    _lane_state(
        "changing lane",
        f"from a move of its target lane until it is within {OFF_CENTRE} m of that lane's centre; for an agent that "
        "steers by itself, whenever it is further off a lane's centre than that",
        _changing_lane,
        "the lane",
        "the lateral offset",
    ),
    _state(
        "the agent",
        "settled in its lane",
        "the opposite of changing lane",
        lambda s: ~s.fact(CHANGING_LANE),
        Needs.LANES,
        quotes=("the lane", "the lateral offset"),
    ),
    _lane_state("in the leftmost lane", "it has no lane to its left", lambda s: s.trace[Own.LANE] == 0, "the lane"),
    _lane_state(
        "in the rightmost lane",
        "it has no lane to its right",
        lambda s: s.trace[Own.LANE] == s.trace[Own.LANES] - 1,
        "the lane",
    ),
)

COLLISIONS = (
    _collision("collide", "highway-env flags a crash, or the bodies overlap", at_collision, approach="the clearance"),
    _collision(
        "run into the vehicle ahead",
        "a collision with something whose centre is ahead of the agent's front bumper at first contact",
        partial(_contact, low=HALF_LENGTH, high=np.inf),
    ),
    _collision(
        "be struck from behind",
        "a collision with something whose centre is behind the agent's rear bumper at first contact",
        partial(_contact, low=-np.inf, high=-HALF_LENGTH),
    ),
    _collision("collide side by side", "any other collision", partial(_contact, low=-HALF_LENGTH, high=HALF_LENGTH)),
    _collision(
        "collide while changing lane",
        "a collision of any of these kinds during a lane change",
        lambda s: s.fact(COLLIDES) & (s.fact(CHANGING_LANE) | previous(s.fact(CHANGING_LANE))),
        needs=_SEVERAL_LANES,
    ),
)

EVENTS = (
    *COLLISIONS,
    _event(
        "cut in",
        "it enters the agent's lane and becomes the vehicle ahead, on a stage or within the look-ahead distance",
        _cuts_in,
        subject="a vehicle",
        needs=_SEVERAL_LANES,
        valid=has_company,
        parameters=(LOOK_AHEAD,),
        quotes=("the gap ahead",),
        momentary=True,
    ),
    _event(
        "brake",
        "it slows by the braking threshold or as staged, on a stage or within the look-ahead distance",
        _leader_brakes,
        subject="the vehicle ahead",
        needs=Needs.LANES,
        valid=is_present,
        parameters=(LOOK_AHEAD, BRAKING_THRESHOLD),
        quotes=("the deceleration of the vehicle ahead",),
    ),
    _passing("right", Lane.LEFT),
    _passing("left", Lane.RIGHT),
    _event(
        "leave the road",
        "its centre is off the road",
        lambda s: s.trace[Own.ON_ROAD] == 0,
        needs=Needs.LANES,
        quotes=("the lateral offset", "the speed"),
    ),
    _event("reverse", f"it moves backwards at more than {STANDING} m/s", lambda s: s.trace.speed < -STANDING),
    _event("stop", f"it moves at {STANDING} m/s or less", lambda s: np.abs(s.trace.speed) <= STANDING),
)
