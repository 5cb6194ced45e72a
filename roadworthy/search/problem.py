"""What a hunt solves: one constraint, broken by one agent somewhere in the ranges of a road."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import Constraint
from roadworthy.core.parameters import ParameterSpace
from roadworthy.core.policy import Policy
from roadworthy.core.trace import ActionLog
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.escapes import Escape, find_escape
from roadworthy.search.scoring import Scores, score
from roadworthy.simulation.driving import Recorder, drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import Road

_TICKS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Failure:
    searched: Road  # with its ranges
    values: dict[str, float]  # of those
    seed: int
    tick: int
    actions: ActionLog
    collided: bool
    escape: Escape | None

    @property
    def road(self) -> Road:
        return self.searched.fixing(self.values)

    @property
    def vehicles(self) -> list[str]:
        """The names of the staged ones."""
        return [actor.name for actor in self.searched.stage.actors] if self.searched.stage else []


@dataclass(frozen=True)
class Problem:
    road: Road
    policy: Policy
    constraint: Constraint
    vocabulary: Vocabulary
    seed: int  # the first

    @property
    def varies_with_seed(self) -> bool:
        """If not, all episodes get one seed, so that the ranges alone tell them apart."""
        at_one_point = self.road.fixing({one.name: one.span.low for one in self.space.ranges})
        return not at_one_point.is_fixed_point or at_one_point.domain.is_random

    def seeds(self, used: int, count: int) -> Ints:
        return self.seed + used + np.arange(count) if self.varies_with_seed else np.full(count, self.seed)

    @cached_property
    def space(self) -> ParameterSpace:
        return self.road.space

    def try_points(self, points: Floats, seeds: Ints | None = None) -> Scores:
        """`points` is [episode, range], from 0 to 1."""
        seeds, values = np.full(len(points), self.seed) if seeds is None else seeds, self.space.values_at(points)
        batches = np.array_split(np.arange(len(points)), -(-len(points) // self._episodes_at_once))
        scores = [self._recorder.run(self.policy, seeds[batch], values[batch]) for batch in batches if len(batch)]
        return Scores(*map(np.concatenate, zip(*scores, strict=True)))

    def values_at(self, point: Floats) -> dict[str, float]:
        return self.space.by_name(self.space.values_at(point[None])[0])

    def failure_at(self, values: dict[str, float], seed: int, searched: Road | None = None) -> Failure | None:
        """With the answer to whether it was avoidable. `searched` is the road with fewer vehicles, if any."""
        road = (searched or self.road).fixing(values)
        trace = drive(make_engine(road), self.policy, np.array([seed]))
        violated, ticks, *_ = score(trace, self.constraint, self.vocabulary)
        if not violated[0]:
            return None
        actions = trace.action_log(0, int(ticks[0]))
        escape = find_escape(road, seed, actions.applied, self.constraint, self.vocabulary)
        collided = bool(trace.collided[0] and trace.last_tick[0] == ticks[0])
        return Failure(searched or self.road, values, seed, int(ticks[0]), actions, collided, escape)

    @property
    def _episodes_at_once(self) -> int:
        return max(min(_TICKS_AT_ONCE // self.road.extent.ticks, self.road.observations_at_once), 1)

    @cached_property
    def _recorder(self) -> Recorder[Scores]:
        crossings = self.road.survey.has_junctions
        read = partial(score, constraint=self.constraint, vocabulary=self.vocabulary, crossings=crossings)
        return Recorder(make_engine(self.road), read)
