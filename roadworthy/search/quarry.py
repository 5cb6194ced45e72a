"""What a hunt is after: one constraint, broken by one agent somewhere in the ranges of a stage."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roadworthy.agents.function import FunctionPolicy
from roadworthy.arrays import Floats
from roadworthy.language.constraint import Constraint
from roadworthy.language.stage import Stage
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.search.escapes import Escape, find_escape
from roadworthy.search.scoring import Scores, score
from roadworthy.simulation.casting import values_at
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.engine import Policy
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import Trace

_TICKS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Failure:
    road: Road  # its stage has no ranges left
    tick: int
    actions: tuple[int, ...]
    collided: bool
    escape: Escape | None

    @property
    def stage(self) -> Stage:
        assert self.road.stage
        return self.road.stage


@dataclass(frozen=True)
class Quarry:
    road: Road
    policy: Policy
    constraint: Constraint
    vocabulary: Vocabulary
    seed: int  # of every episode, so that the ranges alone tell them apart

    @cached_property
    def stage(self) -> Stage:
        assert self.road.stage
        return self.road.stage

    def try_points(self, points: Floats) -> Scores:
        """`points` is [episode, range], from 0 to 1."""
        ticks = self.road.max_decisions * self.road.ticks_per_decision
        batches = (
            points[:, None]
            if isinstance(self.policy, FunctionPolicy)
            else np.array_split(points, -(-len(points) * ticks // _TICKS_AT_ONCE))
        )
        scores = [score(self._drive(self.road, batch), self.constraint, self.vocabulary) for batch in batches]
        return Scores(*map(np.concatenate, zip(*scores, strict=True)))

    def stage_at(self, point: Floats) -> Stage:
        return self.stage.fixing(self.stage.ranges, values_at(self.stage, point[None])[0].tolist())

    def failure_in(self, stage: Stage) -> Failure | None:
        """With the answer to whether it was avoidable."""
        road = replace(self.road, stage=stage)
        trace = self._drive(road, np.zeros((1, 0)))
        violated, ticks, *_ = score(trace, self.constraint, self.vocabulary)
        if not violated[0]:
            return None
        actions = tuple(trace.actions[0, : -(-ticks[0] // trace.ticks_per_decision)].tolist())
        escape = find_escape(road, self.seed, actions, self.constraint, self.vocabulary)
        return Failure(road, int(ticks[0]), actions, bool(trace.collided[0] and trace.last_tick[0] == ticks[0]), escape)

    def _drive(self, road: Road, points: Floats) -> Trace:
        return CompiledEngine(road).drive(self.policy, np.full(len(points), self.seed), points)
