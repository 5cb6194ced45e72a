"""The work that a worker does: one chunk of seeds through an engine and the monitors."""

import pickle
import random
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import numpy as np

from roadworthy.core.constraint import Constraint
from roadworthy.core.policy import Policy
from roadworthy.core.sources import noting_sources
from roadworthy.monitoring.tallies.counting import monitor
from roadworthy.monitoring.tallies.episodes import EpisodeRecords
from roadworthy.monitoring.tallies.tally import RunTally
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.simulation.driving import Recorder
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import Road

_USUAL_EPISODES = 125  # in a chunk: enough to keep the network's matrix products efficient
_LEAST_WORK, _MOST_EPISODES = 4_000_000, 1000  # ticks of vehicles: short episodes take more, to outweigh the tallying
_MOST_TICKS = 600_000  # in a chunk, which keeps its trace under 250 MB


class ChunkResult(NamedTuple):
    tally: RunTally
    episodes: EpisodeRecords
    files: set[Path]  # the user's own, which their code read while it drove


@dataclass(frozen=True)
class Job:
    road: Road
    engine: str
    policy: Policy
    constraints: tuple[Constraint, ...]
    vocabulary: Vocabulary
    runs_own_code: bool = False

    def chunks(self, seeds: range) -> Iterator[range]:
        """They depend on the road alone, so that no result depends on the number of workers."""
        ticks = self.road.likely_decisions * self.road.ticks_per_decision
        size = 1
        if self.engine == COMPILED:
            most = _USUAL_EPISODES if self.runs_own_code else _LEAST_WORK // (self.road.vehicles * ticks)
            size = max(
                1, min(max(most, _USUAL_EPISODES), _MOST_EPISODES, _MOST_TICKS // ticks, self.road.observations_at_once)
            )
        return (seeds[start : start + size] for start in range(0, len(seeds), size))

    def run(self, seeds: range) -> ChunkResult:
        files: set[Path] = set()
        with noting_sources(files) if self.runs_own_code else nullcontext():
            tally, episodes = self._recorder.run(self.policy, np.arange(seeds.start, seeds.stop))
        return ChunkResult(tally, episodes, files)

    def packed(self) -> bytes:
        """By cloudpickle, which can also send the functions that a project defines under steps/."""
        return bytes(cloudpickle.dumps(replace(self)))

    @cached_property
    def _recorder(self) -> Recorder[tuple[RunTally, EpisodeRecords]]:
        read = partial(monitor, constraints=self.constraints, vocabulary=self.vocabulary)
        return Recorder(make_engine(self.road, self.engine), read)


@lru_cache(maxsize=2)
def _unpacked(packed_job: bytes) -> Job:
    job: Job = pickle.loads(packed_job)
    return job


def run_chunk(packed_job: bytes, seeds: range) -> ChunkResult:
    return _unpacked(packed_job).run(seeds)


def is_deterministic(packed_job: bytes, seeds: range) -> bool:
    """For a function on a fixed stage: its episodes are alike, and it draws from neither generator that is seeded."""
    job = _unpacked(packed_job)
    road = job.road.fixing({one.name: one.span.low for one in job.road.space.ranges})
    alike = replace(job, road=road).run(seeds).tally.totals.driven.distinct == 1
    untouched = random.Random(seeds[-1]).random(), np.random.RandomState(seeds[-1] % 2**32).random_sample()
    return alike and (random.random(), np.random.random()) == untouched  # noqa: NPY002
