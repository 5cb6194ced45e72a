"""What a hunt solves: one constraint, broken by one agent somewhere in the ranges of a road."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import Constraint
from roadworthy.core.parameters import ParameterSpace
from roadworthy.core.policy import Policy
from roadworthy.core.stage import Stage
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.escapes import Escape, find_escape
from roadworthy.search.scoring import Scores, score
from roadworthy.simulation.driving import Recorder, drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.road import Road

_TICKS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Failure:
    searched: Road  # with its ranges
    values: dict[str, float]  # of those
    tick: int
    actions: tuple[int, ...]
    collided: bool
    escape: Escape | None

    @property
    def road(self) -> Road:
        return self.searched.fixing(self.values)

    @property
    def stage(self) -> Stage:
        stage = self.road.stage
        assert stage
        return stage


@dataclass(frozen=True)
class Problem:
    road: Road
    policy: Policy
    constraint: Constraint
    vocabulary: Vocabulary
    seed: int  # of every episode, so that the ranges alone tell them apart

    @cached_property
    def space(self) -> ParameterSpace:
        return self.road.space

    def try_points(self, points: Floats) -> Scores:
        """`points` is [episode, range], from 0 to 1."""
        batches = np.array_split(
            self.space.values_at(points), -(-len(points) * self.road.extent.ticks // _TICKS_AT_ONCE)
        )
        scores = [self._recorder.run(self.policy, np.full(len(batch), self.seed), batch) for batch in batches]
        return Scores(*map(np.concatenate, zip(*scores, strict=True)))

    def values_at(self, point: Floats) -> dict[str, float]:
        return self.space.by_name(self.space.values_at(point[None])[0])

    def failure_at(self, values: dict[str, float], searched: Road | None = None) -> Failure | None:
        """With the answer to whether it was avoidable. `searched` is the road with fewer vehicles, if any."""
        road = (searched or self.road).fixing(values)
        trace = drive(make_engine(road), self.policy, np.array([self.seed]))
        violated, ticks, *_ = score(trace, self.constraint, self.vocabulary)
        if not violated[0]:
            return None
        actions = tuple(trace.actions[0, : -(-ticks[0] // trace.ticks_per_decision)].tolist())
        escape = find_escape(road, self.seed, actions, self.constraint, self.vocabulary)
        collided = bool(trace.collided[0] and trace.last_tick[0] == ticks[0])
        return Failure(searched or self.road, values, int(ticks[0]), actions, collided, escape)

    @cached_property
    def _recorder(self) -> Recorder[Scores]:
        return Recorder(make_engine(self.road), partial(score, constraint=self.constraint, vocabulary=self.vocabulary))
