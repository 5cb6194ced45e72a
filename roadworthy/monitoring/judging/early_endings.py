"""A limit on how long something lasts is a window too, so an accident that cuts the stretch short violates it."""

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.constraint import AllOf, AnyOf, Condition, Not, Past
from roadworthy.core.trace import Own, Trace
from roadworthy.monitoring.signals import Signals


def ended_off_road(trace: Trace) -> Flags:
    """[episode]: before its time was up, as on a racetrack."""
    off_road = trace[Own.ON_ROAD][np.arange(len(trace.last_tick)), trace.last_tick] == 0
    early = trace.skipped * trace.ticks_per_decision + trace.last_tick < trace.extent.ticks
    return np.asarray(off_road & early & trace.over & trace.has_lanes)


def satisfied(condition: Condition, signals: Signals) -> Flags:
    """[episode, tick]: where the condition of a Then is met."""
    trace, holds = signals.trace, signals.holds(condition)
    # Contact can itself end a stretch, so the tick before it counts as well.
    at_collision = _without_grace(condition, 2 * trace.tick_seconds)
    if at_collision == condition:
        return holds
    crash = (trace.collided | ended_off_road(trace))[:, None] & (np.arange(holds.shape[1]) == trace.last_tick[:, None])
    return np.where(crash, signals.holds(at_collision), holds)


def _without_grace(condition: Condition, seconds: float, negated: bool = False) -> Condition:
    """With each forbidden stretch too long already if it was under way in the last `seconds`."""
    match condition:
        case Not(inner):
            return Not(_without_grace(inner, seconds, not negated))
        case AllOf(inners) | AnyOf(inners):
            return type(condition)(tuple(_without_grace(inner, seconds, negated) for inner in inners))
        case Past(inner, longer=True) if negated:
            return Past(inner, seconds, throughout=False)
    return condition
