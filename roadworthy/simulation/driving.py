"""Whole episodes on either engine: driven by a policy, or replayed from their actions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, Observations, Overridden, Policy, Turn, rows_of
from roadworthy.core.trace import EVERYTHING, NotRecorded, Trace
from roadworthy.simulation.engine import AfterTick, Engine

Reading = TypeVar("Reading")
_FIRST_TICKS = 600  # that a trace has room for at first, since many episodes end long before their time is up


@dataclass(frozen=True)
class Replay:
    """A policy that takes given actions."""

    actions: Actions  # [row, decision, ...]
    one_at_a_time = False

    def act(self, observations: Observations, turn: Turn) -> Actions:
        return np.asarray(self.actions[turn.rows, turn.decision])


def drive(
    engine: Engine,
    policy: Policy,
    seeds: Ints,
    parameters: Floats | None = None,
    *,
    channels: tuple[int, ...] = EVERYTHING,
    decisions: int | None = None,
    watch: AfterTick | None = None,
) -> Trace:
    """One episode for each seed, for at most so many decisions.

    `parameters` [episode, range] take the place of those that the seeds draw. `watch` is called on every tick.
    """
    road = engine.road
    room = min(road.likely_decisions, max(_FIRST_TICKS // road.ticks_per_decision, 1))
    trace, every_row = road.blank_trace(seeds, channels, parameters, room), np.arange(len(seeds))
    for rows in every_row[:, None] if engine.one_at_a_time or policy.one_at_a_time else [every_row]:
        observations = engine.reset(trace, rows)
        if watch:
            watch()
        for decision in range(min(decisions or road.max_decisions, road.max_decisions)):
            if decision == trace.rewards.shape[1]:
                trace.make_room(min(4 * decision, road.max_decisions))
            turn = Turn(rows, seeds[rows], decision, engine.surroundings(rows) if road.guarded else None)
            answer = policy.act(observations, turn)
            step = engine.step(rows, answer.applied if isinstance(answer, Overridden) else answer, watch)
            if isinstance(answer, Overridden):
                trace.requested[rows, decision] = answer.requested
                trace.intervened[rows, decision] = answer.requested != answer.applied
            observations, ended = step.observations, step.terminated | step.truncated | trace.closed[rows]
            if ended.all():
                break
            if ended.any():
                rows, observations = rows[~ended], rows_of(observations, np.flatnonzero(~ended))
    return trace.finished(road.commands)


def replay(engine: Engine, seed: int, actions: Actions, watch: AfterTick | None = None) -> Trace:
    """One episode, as far as the actions go."""
    planned = np.asarray(actions, engine.road.action_space.dtype)
    return drive(engine, Replay(planned[None]), np.array([seed]), decisions=len(planned), watch=watch)


def channels_read(engine: Engine, read: Callable[[Trace], object]) -> tuple[int, ...]:
    """Those that `read` looks at in a short episode. Only the compiled engine is faster for recording fewer."""
    if engine.one_at_a_time:
        return EVERYTHING
    trace = replay(engine, 0, np.zeros((2, *(engine.road.action_space.shape or ()))))
    with suppress(RoadworthyError):  # it will recur, if it matters in the episodes that count
        read(trace)
    return tuple(sorted(trace.channels_read))


@dataclass(frozen=True)
class Recorder(Generic[Reading]):
    """Drives episodes for one function of their Trace, and records only the channels that it reads."""

    engine: Engine
    read: Callable[[Trace], Reading]

    def run(self, policy: Policy, seeds: Ints, parameters: Floats | None = None) -> Reading:
        try:
            return self.read(drive(self.engine, policy, seeds, parameters, channels=self._channels))
        except NotRecorded:  # a quantity that looks at more in some episodes than in the first
            return self.read(drive(self.engine, policy, seeds, parameters))

    @cached_property
    def _channels(self) -> tuple[int, ...]:
        return channels_read(self.engine, self.read)
