"""The enforced scenarios, judged by the monitors on the prediction of each action."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import AllOf, AnyOf, Comparison, Condition, Constraint, Requirement, conjuncts, parts
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import TARGET_LANE, Surroundings, Y
from roadworthy.core.trace import EVERYTHING, Limits, Trace, blank_trace
from roadworthy.monitoring.judging.decisions import find_triggers, judge
from roadworthy.monitoring.judging.windows import VIOLATED
from roadworthy.monitoring.signals import NEVER, Clocks, Signals, signals_by_parameters
from roadworthy.monitoring.terms.quantities import TARGET_MOVED
from roadworthy.monitoring.terms.states_and_events import OFF_CENTRE, SETTLED
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.shield.enforceable import SPEED, is_always_guarded
from roadworthy.shield.look_ahead import Vehicle
from roadworthy.shield.prediction import foresee
from roadworthy.simulation.compiled.scene import LANE_WIDTH

CONDUCT, DISTANCE = range(2)  # of a rule: whether it is in the agent's hands alone, or in the traffic's too
_FARTHEST = 1e6  # beyond a limit, so that an infinite bound still ranks
_DIGITS = 6  # of an excess, so that a rounding error decides nothing
_MEMORY = np.dtype(
    [("target_lane", np.float64), ("since_move", np.int64), ("changing", np.bool_), ("limited", np.bool_)]
)


class Rule(NamedTuple):
    kind: int
    constraint: Constraint
    then: Requirement
    is_zone: bool  # a speed limit wherever a Given holds, so the vehicle has to be slow enough as it gets there
    limit: Condition | None  # without its excuse; None for a ban


class Violations(NamedTuple):
    """Each is [kind, episode, rank]."""

    ticks: Ints
    excess: Floats  # beyond the limits, summed over those ticks. Far from a limit, only this tells options apart


def rules_of(constraints: Sequence[Constraint]) -> list[Rule]:
    """Each part of each Then. A limit applies from the start, so as to hold once it is judged."""
    rules = []
    for constraint in constraints:
        for then in constraint.thens:
            assert isinstance(then, Requirement)
            for part in [] if is_always_guarded(then) else conjuncts(then.required):
                limited = {one.quantity for one in parts(part) if isinstance(one, Comparison)}
                condition = AnyOf((part, then.excuse)) if then.excuse else AllOf((part,))
                required = Requirement(condition, settling=0.0 if limited else then.settling)
                is_zone = limited == {SPEED} and not conjuncts(constraint.when) and bool(conjuncts(constraint.given))
                kind = CONDUCT if limited <= {SPEED} else DISTANCE
                rules.append(Rule(kind, constraint, required, is_zone, part if limited else None))
    return rules


def _excess(limit: Condition, counted: Ints, signals: Signals) -> Floats:
    """[episode], over the ticks that are `counted` [episode, tick]."""
    beyond = sum(np.clip(np.nan_to_num(-margin), 0.0, _FARTHEST) for _, margin in signals.margins(limit))
    return np.asarray((counted * beyond).sum(axis=1))


class Enforcer:
    def __init__(
        self, constraints: Sequence[Constraint], vocabulary: Vocabulary, commands: Ints, vehicle: Vehicle
    ) -> None:
        self.rules = rules_of(constraints)
        self._constraints, self._vocabulary, self._commands, self._vehicle = constraints, vocabulary, commands, vehicle
        self._memory = np.zeros(0, _MEMORY)  # by row
        self._channels: tuple[int, ...] | None = None

    def observe(self, turn: Turn, seen: Surroundings, limited: Flags) -> None:
        """Once for each decision. It goes by what the vehicle did, since a command can be lost."""
        if (lacking := turn.rows[-1] + 1 - len(self._memory)) > 0:
            self._memory = np.concatenate([self._memory, np.zeros(lacking, _MEMORY)])
        memory, target, period = self._memory[turn.rows], seen.own[:, TARGET_LANE], self._vehicle.ticks_per_decision
        if turn.decision == 0:
            memory["target_lane"], memory["since_move"], memory["changing"] = target, NEVER, False
        moved = memory["target_lane"] != target
        memory["since_move"] = np.where(moved, period - 1, memory["since_move"] + period)
        memory["changing"] = (moved | memory["changing"]) & (np.abs(seen.own[:, Y] - target * LANE_WIDTH) > OFF_CENTRE)
        memory["target_lane"], memory["limited"] = target, limited
        self._memory[turn.rows] = memory

    def violations(self, seen: Surroundings, rows: Ints, decision: int, requested: Ints, options: Ints) -> Violations:
        """With each of the `options` [episode, rank]."""
        ranks = options.shape[1]
        memory = self._memory[rows].repeat(ranks)
        trace = self._predicted(seen, requested.repeat(ranks), options, decision)
        trace = replace(trace, limited_before=memory["limited"])
        clocks = Clocks({TARGET_MOVED: memory["since_move"], SETTLED: np.where(memory["changing"], NEVER, 0)})
        by_parameters = signals_by_parameters(trace, self._vocabulary, self._constraints, clocks)
        ticks, excess = np.zeros((2, options.size), np.int64), np.zeros((2, options.size))
        for kind, constraint, rule, is_zone, limit in self.rules:
            signals = by_parameters[constraint.parameters]
            violated = judge(rule, find_triggers(constraint, signals), signals).outcomes[:, 0] == VIOLATED
            broken = ~signals.holds(rule.condition)
            counted = (violated[:, None] & broken).astype(np.int64)
            counted[:, 0] = 0  # no action changes the present
            if is_zone:
                counted[:, -1] += signals.holds(constraint.given)[:, -1] & broken[:, -1]
            ticks[kind] += counted.sum(axis=1)
            if limit and counted.any():
                excess[kind] += _excess(limit, counted, signals)
        self._channels = self._channels or tuple(sorted(trace.channels_read))
        return Violations(ticks.reshape(2, *options.shape), excess.round(_DIGITS).reshape(2, *options.shape))

    def _predicted(self, seen: Surroundings, requested: Ints, options: Ints, decision: int) -> Trace:
        vehicle, channels = self._vehicle, self._channels or EVERYTHING
        period, seeds = vehicle.ticks_per_decision, np.zeros(options.size, np.int64)
        trace = blank_trace(seeds, Limits(1, 0, 0), period, vehicle.tick_seconds, np.array(0), channels)
        foresee(seen.own, seen.others, options, self._commands, vehicle, np.array(channels), trace.values)
        trace.last_tick[:] = period
        trace.actions[:, 0] = options.ravel()
        commands = self._commands[requested][:, None]
        return replace(trace, commands=commands, meta_actions=len(self._commands), skipped=decision)
