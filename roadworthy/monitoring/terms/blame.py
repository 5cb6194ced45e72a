"""Whether the agent caused its collision, by a short rule after RSS and UN R157."""

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.trace import Lane, Neighbour, Own, Side
from roadworthy.monitoring.signals import Signals, previous, ticks_in
from roadworthy.monitoring.terms.quantities import has_company, pair
from roadworthy.monitoring.terms.safe_distances import r157_cut_in_time
from roadworthy.monitoring.terms.states_and_events import CHANGING_LANE, COLLIDES, HALF_LENGTH, STANDING
from roadworthy.monitoring.vocabulary import Fact, Kind

CAUSES = "the agent causes a collision"
AFTERMATH = 3.0  # s for which entering a lane too late bears the blame
WANDERING = 0.375  # m from the centre of its lane, past which UN R157 takes a vehicle to be moving over
TOUCHING = 1.0  # m along the lane; bodies at an angle meet before their gap is 0

_SIDE_LANES = (Lane.LEFT, Lane.RIGHT)


def _causes(signals: Signals) -> Flags:
    trace = signals.trace
    speed = previous(trace.speed)
    if not trace.has_lanes:
        return np.asarray(signals.fact(COLLIDES) & (np.abs(speed) > STANDING))
    in_front, warned = trace.contact[:, :1] >= HALF_LENGTH, _warned(signals)
    runs_into = (speed > STANDING) & ~_cut_off(signals, warned) & ~_meets_intruder(signals)
    in_the_way = (
        (speed < -STANDING) | _cut_off_follower(signals) | ((speed > STANDING) & _meets_crossing_traffic(signals))
    )
    changing_lane = _now_or_just_before(signals.fact(CHANGING_LANE))
    ignored = (speed > STANDING) & (trace.contact[:, :1] >= -HALF_LENGTH) & _now_or_just_before(warned)
    return np.asarray(signals.fact(COLLIDES) & (changing_lane | ignored | np.where(in_front, runs_into, in_the_way)))


def _warned(signals: Signals) -> Flags:
    """A vehicle is moving over from a side lane, and was already doing so when it could still be avoided."""
    trace, intruding, in_time = signals.trace, [], []
    for lane, inwards in zip(_SIDE_LANES, (1, -1), strict=True):
        ahead, behind = (inwards * Neighbour(trace, lane, side).offset >= WANDERING for side in Side)
        intruding.append(ahead | (behind & (trace.behind(lane).gap < 0)))
        in_time.append(ahead & ~_too_close(signals, Side.AHEAD, lane))
    since_clear = signals.clocks.since("nobody was coming over", ~np.any(intruding, axis=0))
    return signals.clocks.since("somebody came over in time", np.any(in_time, axis=0)) < since_clear


def _too_close(signals: Signals, side: Side, lane: Lane = Lane.OWN) -> Flags:
    """For whichever is behind to avoid a collision."""
    two = pair(signals, lane, side)
    return two.gap <= np.maximum(two.closing_speed, 0) * r157_cut_in_time(two.closing_speed)


def _cut_off(signals: Signals, warned: Flags) -> Flags:
    """The vehicle ahead has just come from a side lane, too late to avoid."""
    trace = signals.trace
    ahead = trace.ahead().identity
    beside = [previous(Neighbour(trace, lane, side).identity) for lane in _SIDE_LANES for side in Side]
    is_new = ahead != previous(ahead)
    enters = is_new & np.any(ahead == np.array(beside), axis=0) & (trace[Own.LANE_MOVE] == 0)
    too_late = enters & _too_close(signals, Side.AHEAD) & ~previous(warned)
    ticks = signals.clocks.since("a vehicle cut in too late", too_late)
    still_ahead = ticks <= signals.clocks.since("the vehicle ahead changed", is_new)
    return _now_or_just_before(still_ahead & (ticks < ticks_in(AFTERMATH, trace.tick_seconds)))


def _meets_intruder(signals: Signals) -> Flags:
    """The only thing within reach is a moving vehicle whose centre is still in a side lane."""
    trace = signals.trace

    def within_reach(lane: Lane) -> Flags:
        two = pair(signals, lane)
        return two.gap <= TOUCHING + np.maximum(two.closing_speed, 0) * trace.tick_seconds

    beside = np.any([within_reach(lane) & (trace.ahead(lane).speed > STANDING) for lane in _SIDE_LANES], axis=0)
    elsewhere = _now_or_just_before(within_reach(Lane.OWN)) | _meets_crossing_traffic(signals)
    return _now_or_just_before(np.asarray(beside)) & ~elsewhere


def _meets_crossing_traffic(signals: Signals) -> Flags:
    trace = signals.trace
    return _now_or_just_before(trace[Own.CROSSING_DISTANCE] <= TOUCHING + np.abs(trace.speed) * trace.tick_seconds)


def _cut_off_follower(signals: Signals) -> Flags:
    trace = signals.trace
    behind = trace.behind().identity
    joins = np.isfinite(previous(trace[Own.CROSSING_DISTANCE])) & (behind != previous(behind))
    # One that joins another's path, as on a roundabout, had to give way however far off the other was.
    too_late = joins | ((trace[Own.LANE_MOVE] != 0) & _too_close(signals, Side.BEHIND))
    return signals.clocks.since("the agent cut in too late", too_late) < ticks_in(AFTERMATH, trace.tick_seconds)


def _now_or_just_before(flags: Flags) -> Flags:
    """By the tick of a collision, the impact may have moved the vehicles."""
    return np.asarray(flags | previous(flags))


BLAME = Fact(
    "the agent",
    "cause",
    "a collision",
    Kind.EVENT,
    "it runs into something that did not cut in too late to avoid, or it moves into another's path",
    _causes,
    valid=has_company,
    momentary=True,
    collision=True,
)
