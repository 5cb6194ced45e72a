"""The costs of episodes that are still being driven, from their latest decisions alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import ALWAYS, Constraint, Requirement
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Command, Extent, Trace
from roadworthy.monitoring.judging.costs import cost, triggered_thens
from roadworthy.monitoring.judging.decisions import Triggers, judge
from roadworthy.monitoring.judging.horizon import horizon, uses_own_quantity
from roadworthy.monitoring.judging.windows import CUT_SHORT, NOT_JUDGED, VIOLATED
from roadworthy.monitoring.signals import NEVER, Clocks, Signals
from roadworthy.monitoring.vocabulary import Vocabulary


class OnlineMonitor:
    """Gives what `costs` would give for whole episodes, a decision at a time.

    The work of a step depends on the longest window and look-back, and not on the age of the episodes. The
    exception is a constraint with a project's own quantity, which is judged on the whole episode so far.
    """

    def __init__(
        self, constraints: Sequence[Constraint], vocabulary: Vocabulary, extent: Extent, commands: Sequence[Command]
    ) -> None:
        own = np.array([uses_own_quantity(one, vocabulary) for one in constraints])
        own_by_then = own.repeat([len(one.thens) for one in constraints])
        self._thens = len(own_by_then)
        self._groups = []
        for kind in np.unique(own):
            members = [one for one, its_kind in zip(constraints, own, strict=True) if its_kind == kind]
            self._groups.append((np.flatnonzero(own_by_then == kind), _Group(members, vocabulary, extent, commands)))

    def step(self, trace: Trace, over: Flags) -> Floats:
        """[Then, episode]: the cost of each row's latest decision, or 0 where it has taken none.

        Since the last call, each row must have taken exactly one decision or been restarted, or both in turn.
        """
        found = np.empty((self._thens, len(over)))
        for places, group in self._groups:
            found[places] = group.step(trace, over)
        return found


class _Group:
    """Constraints that are judged on the same stretch of the trace, and so share their signals."""

    def __init__(
        self, constraints: Sequence[Constraint], vocabulary: Vocabulary, extent: Extent, commands: Sequence[Command]
    ) -> None:
        self._constraints, self._vocabulary = constraints, vocabulary
        self._horizon = max(horizon(one, vocabulary, extent) for one in constraints)
        self._commands = np.array(commands, np.int64)
        self._clocks = Clocks()
        self._untils = [
            _Until(then) if isinstance(then, Requirement) and then.until is not None else None
            for constraint in constraints
            for then in constraint.thens
        ]

    def step(self, trace: Trace, over: Flags) -> list[Floats]:
        period = trace.ticks_per_decision
        decisions = (trace.last_tick + (period - 1)) // period
        width = min(self._horizon, max(int(decisions.max()), 1))
        skipped = np.maximum(decisions - width, 0)
        recent = _cut(trace, skipped, width, over, self._commands)
        # Where a row skips decisions, it skips one more than at the last step.
        self._clocks = Clocks(
            {name: np.where(skipped > 0, ticks[:, period], NEVER) for name, ticks in self._clocks.readings.items()}
        )
        latest = np.arange(0, len(over) * width, width) + np.maximum(decisions - skipped - 1, 0)
        thens = triggered_thens(recent, self._constraints, self._vocabulary, self._clocks)
        return [
            until.step(triggers, signals, latest) if until else cost(then, triggers, signals).take(latest)
            for (then, triggers, signals), until in zip(thens, self._untils, strict=True)
        ]


class _Until:
    """Such windows can stay open for any time. Those still open share one fate, so it is enough to count them."""

    def __init__(self, requirement: Requirement) -> None:
        self._requirement = requirement
        self._once_open = replace(requirement, settling=0.0)
        self._once_excused = replace(self._once_open, condition=ALWAYS)  # by the settling time: only a collision counts
        self._open = self._excused = np.zeros(1, np.int64)

    def step(self, triggers: Triggers, signals: Signals, latest: Ints) -> Floats:
        """`latest` [episode] has the place of each latest decision in a flattened [episode, decision]."""
        trace = signals.trace
        goes_on = trace.decisions + trace.skipped > 1
        from_start = Triggers(trace.taken, trace.first_ticks * trace.taken)

        def outcome(requirement: Requirement, opened: Triggers) -> Ints:
            return np.asarray(judge(requirement, opened, signals).outcomes.take(latest))

        def follow(count: Ints, requirement: Requirement) -> tuple[Ints, Ints]:
            """How many of the older windows were violated in this decision, and how many are still open."""
            fate = outcome(requirement, from_start)
            return np.where(goes_on & (fate == VIOLATED), count, 0), np.where(goes_on & (fate == CUT_SHORT), count, 0)

        newest = outcome(self._requirement, triggers)
        violated, still_open = follow(self._open, self._once_open)
        self._open = still_open + (newest == CUT_SHORT)
        if self._requirement.settling:
            blamed, still_open = follow(self._excused, self._once_excused)
            self._excused = still_open + ((newest == NOT_JUDGED) & (outcome(self._once_excused, triggers) == CUT_SHORT))
            violated = violated + blamed
        return np.asarray(violated + (newest == VIOLATED), np.float64)


def _cut(trace: Trace, skipped: Ints, width: int, over: Flags, commands: Ints) -> Trace:
    """`width` decisions of each row, after its `skipped` ones."""
    period, room = trace.ticks_per_decision, trace.rewards.shape[1]
    places = (np.arange(0, len(over) * room, room) + skipped)[:, None] + np.arange(width)
    requested, actions = (
        whole.reshape(-1, *whole.shape[2:]).take(places, axis=0) for whole in (trace.requested, trace.actions)
    )
    first_ticks = skipped * period
    return replace(
        trace,
        values=_ticks_from(trace.values, first_ticks, width * period + 1),
        last_tick=trace.last_tick - first_ticks,
        requested=requested,
        actions=actions,
        intervened=trace.intervened.take(places),
        commands=commands.take(requested) if len(commands) else None,
        rewards=trace.rewards.take(places),
        over=over,
        skipped=skipped,
    )


@kernel
def _ticks_from(values: Floats, first_ticks: Ints, ticks: int) -> Floats:
    kept = np.empty((values.shape[0], values.shape[1], ticks))
    for channel in range(values.shape[0]):
        for episode in range(values.shape[1]):
            first = np.uint64(first_ticks[episode])
            for tick in range(ticks):
                kept[channel, episode, tick] = values[channel, episode, first + np.uint64(tick)]
    return kept
