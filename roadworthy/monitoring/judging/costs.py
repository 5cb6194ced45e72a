"""Constraints as costs for training, from the same judgements that give the verdicts."""

from collections.abc import Iterator, Sequence

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import Constraint, RunRequirement, Then
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Trace
from roadworthy.monitoring.judging.decisions import Triggers, find_triggers, judge
from roadworthy.monitoring.judging.windows import VIOLATED, Outcomes
from roadworthy.monitoring.signals import Clocks, Signals, signals_by_parameters
from roadworthy.monitoring.vocabulary import Vocabulary


def costs(trace: Trace, constraints: Sequence[Constraint], vocabulary: Vocabulary) -> list[Floats]:
    """For each Then of each constraint, [episode, decision]."""
    return [cost(*judged) for judged in triggered_thens(trace, constraints, vocabulary)]


def triggered_thens(
    trace: Trace, constraints: Sequence[Constraint], vocabulary: Vocabulary, clocks: Clocks | None = None
) -> Iterator[tuple[Then, Triggers, Signals]]:
    by_parameters = signals_by_parameters(trace, vocabulary, constraints, clocks)
    for constraint in constraints:
        signals = by_parameters[constraint.parameters]
        triggers = find_triggers(constraint, signals)
        for then in constraint.thens:
            yield then, triggers, signals


def cost(then: Then, triggers: Triggers, signals: Signals) -> Floats:
    """[episode, decision]

    A violation costs 1, at the decision during which it becomes certain. An average costs the share by which a
    decision falls short of it, which is negative where the decision does better.
    """
    trace = signals.trace
    if isinstance(then, RunRequirement):
        x, y, ranges = signals.vocabulary.averages[then.average].measure(signals)
        usual = max(abs(then.value), 1.0) * ranges.y_high / trace.limits.decisions
        shortfall: Floats = (then.value * y - x) / (then.relation.sign * usual)
        return shortfall
    outcomes, ticks, _ = judge(then, triggers, signals)
    return _violations_by_decision(outcomes, ticks, trace.ticks_per_decision)


@kernel
def _violations_by_decision(outcomes: Outcomes, ticks: Ints, ticks_per_decision: int) -> Floats:
    counts = np.zeros(outcomes.shape)
    for episode in range(outcomes.shape[0]):
        for decision in range(outcomes.shape[1]):
            if outcomes[episode, decision] == VIOLATED:
                counts[episode, (ticks[episode, decision] - 1) // ticks_per_decision] += 1
    return counts
