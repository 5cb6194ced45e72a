"""The work that a worker does: one chunk of seeds through an engine and the monitors."""

import operator
import pickle
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import cloudpickle
import numpy as np

from roadworthy.agents.baselines import Constant
from roadworthy.agents.function import FunctionPolicy
from roadworthy.arrays import Ints
from roadworthy.errors import RoadworthyError
from roadworthy.language.constraint import Constraint
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.monitoring.counting import tally_pass
from roadworthy.monitoring.tally import PassTally
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.engine import COMPILED, Engine, Policy
from roadworthy.simulation.reference import ReferenceEngine
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import NotRecorded

_MOST_EPISODES = 125  # in a chunk: enough to keep the network's matrix products efficient
_MOST_TICKS = 200_000  # in a chunk, which keeps its trace under 100 MB


@dataclass(frozen=True)
class Job:
    road: Road
    engine: str
    policy: Policy
    constraints: tuple[Constraint, ...]
    vocabulary: Vocabulary

    def chunks(self, seeds: range) -> Iterator[range]:
        """They depend on the road alone, so that no result depends on the number of workers."""
        ticks = self.road.max_decisions * self.road.ticks_per_decision
        size = max(1, min(_MOST_EPISODES, _MOST_TICKS // ticks)) if self.engine == COMPILED else 1
        return (seeds[start : start + size] for start in range(0, len(seeds), size))

    def run(self, seeds: range) -> PassTally:
        every = np.arange(seeds.start, seeds.stop)
        batches = every[:, None] if isinstance(self.policy, FunctionPolicy) else [every]
        return reduce(operator.add, map(self._tally, batches))

    def _tally(self, seeds: Ints) -> PassTally:
        try:
            return tally_pass(self._engine.drive(self.policy, seeds), self.constraints, self.vocabulary)
        except NotRecorded:  # a quantity that looks at more in some episodes than in the first
            return tally_pass(CompiledEngine(self.road).drive(self.policy, seeds), self.constraints, self.vocabulary)

    def packed(self) -> bytes:
        """By cloudpickle, which can also send the functions that a project defines under steps/."""
        return bytes(cloudpickle.dumps(replace(self)))

    @cached_property
    def _engine(self) -> Engine:
        """The compiled one records only what the constraints read of a first episode."""
        if self.engine != COMPILED:
            return ReferenceEngine(self.road)
        trace = CompiledEngine(self.road).drive(Constant(np.array(0)), np.arange(1))
        with suppress(RoadworthyError):  # it will recur, if it matters in the episodes that count
            tally_pass(trace, self.constraints, self.vocabulary)
        return CompiledEngine(self.road, tuple(sorted(trace.channels_read)))


@lru_cache(maxsize=2)
def _unpacked(packed_job: bytes) -> Job:
    job: Job = pickle.loads(packed_job)
    return job


def run_chunk(packed_job: bytes, seeds: range) -> PassTally:
    return _unpacked(packed_job).run(seeds)


def is_deterministic(packed_job: bytes, seeds: range) -> bool:
    """For a function on a fixed stage: its episodes are alike, and it draws from neither generator that is seeded."""
    job = _unpacked(packed_job)
    assert job.road.stage
    ranges = job.road.stage.ranges
    stage = job.road.stage.fixing(ranges, [variable.span.low for variable in ranges])
    alike = replace(job, road=replace(job.road, stage=stage)).run(seeds).totals.driven.distinct == 1
    untouched = random.Random(seeds[-1]).random(), np.random.RandomState(seeds[-1] % 2**32).random_sample()
    return alike and (random.random(), np.random.random()) == untouched  # noqa: NPY002
