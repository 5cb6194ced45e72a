"""What an episode as a whole achieves."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Holds,
    Not,
    Past,
    Relation,
    Requirement,
    parts,
)
from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.terms.quantities import at_collision, is_present
from roadworthy.monitoring.terms.states_and_events import COLLIDES, STANDING
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs, Quantity

ARRIVES = "the agent arrives"
STOPS_IN_TIME = "the agent stops before the obstacle"
ENDS = "the episode ends"
ELAPSED = "the time since the start"
GOALS = (ARRIVES, STOPS_IN_TIME)


class Outcome(NamedTuple):
    goal: str
    deadline: float | None = None  # s from the start

    @property
    def condition(self) -> Condition:
        """It can fail only on the last tick, so it is judged once in each episode, however that ends."""
        reached: Condition = Holds(self.goal)
        if self.deadline:
            reached = AllOf((reached, Comparison(ELAPSED, Relation.AT_MOST, self.deadline, Dimension.TIME.si)))
        if self.goal == STOPS_IN_TIME:
            reached = AllOf((Past(reached, math.inf, throughout=False), Not(Holds(COLLIDES))))
        return AnyOf((Not(Holds(ENDS)), reached))


def as_outcome(condition: Condition) -> Outcome | None:
    deadline = next((part.value for part in parts(condition) if isinstance(part, Comparison)), None)
    return next((Outcome(goal, deadline) for goal in GOALS if Outcome(goal, deadline).condition == condition), None)


def to_the_end(then: Requirement) -> Requirement:
    """Until the episode ends. The last tick, which is that of a collision, is judged too."""
    return replace(then, until=AllOf((Holds(ENDS), then.required)))


def _ends(signals: Signals) -> Flags:
    trace = signals.trace
    return np.asarray((np.arange(trace.speed.shape[1]) == trace.last_tick[:, None]) & np.reshape(trace.over, (-1, 1)))


def _arrives(signals: Signals) -> Flags:
    return signals.fact(ENDS) & (signals.trace.arrived & ~signals.trace.collided)[:, None]


def _stands_behind_obstacle(signals: Signals) -> Flags:
    trace = signals.trace
    both_stand = (np.abs(trace.speed) <= STANDING) & (np.abs(trace.ahead().speed) <= STANDING)
    return np.asarray(both_stand & is_present(signals) & ~at_collision(signals))


def _elapsed(signals: Signals) -> Floats:
    trace = signals.trace
    ticks = np.reshape(trace.skipped, (-1, 1)) * trace.ticks_per_decision + np.arange(trace.speed.shape[1])
    return np.broadcast_to(ticks * trace.tick_seconds, trace.speed.shape)


OUTCOMES = (
    Quantity(ELAPSED, Dimension.TIME, "of the episode", _elapsed, lowest=0),
    Fact("the episode", "end", "", Kind.EVENT, "its last tick, for whatever reason", _ends, momentary=True),
    Fact(
        "the agent",
        "arrive",
        "",
        Kind.EVENT,
        "it reaches the road's own goal, on the road and without a collision; a Then judges this once in each episode",
        _arrives,
        needs=Needs.GOAL,
        quotes=(ELAPSED,),
        momentary=True,
    ),
    Fact(
        "the agent",
        "stop",
        "before the obstacle",
        Kind.EVENT,
        "it stands behind a standing vehicle; a Then asks for this once in each episode, and for no collision",
        _stands_behind_obstacle,
        needs=Needs.LANES,
        valid=is_present,
        quotes=("the speed", "the gap ahead"),
    ),
)
