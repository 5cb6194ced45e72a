"""Constraints as costs for training, from the same judgements that give the verdicts."""

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import Constraint, RunRequirement
from roadworthy.monitoring.judging import find_triggers, judge
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.windows import VIOLATED


def costs(constraint: Constraint, signals: Signals) -> list[Floats]:
    """For each Then, [episode, decision].

    A violation costs 1, at the decision during which it becomes certain. An average costs the share by which a
    decision falls short of it, which is negative where the decision does better.
    """
    trace, triggers, found = signals.trace, find_triggers(constraint, signals), []
    for then in constraint.thens:
        if isinstance(then, RunRequirement):
            x, y, ranges = signals.vocabulary.averages[then.average].measure(signals)
            usual = max(abs(then.value), 1.0) * ranges.y_high / trace.limits.decisions
            found.append(then.relation.sign * (then.value * y - x) / usual)
            continue
        outcomes, ticks, _ = judge(then, triggers, signals)
        episodes, decisions = np.nonzero(outcomes == VIOLATED)
        cost = np.zeros(outcomes.shape)
        np.add.at(cost, (episodes, (ticks[episodes, decisions] - 1) // trace.ticks_per_decision), 1)
        found.append(cost)
    return found
