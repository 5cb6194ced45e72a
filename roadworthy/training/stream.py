"""Episodes on the compiled engine without end: as one finishes, the next takes its row."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from roadworthy.arrays import Flags, Floats, Ints, Singles
from roadworthy.errors import RoadworthyError
from roadworthy.simulation.compiled.batch import Batch
from roadworthy.simulation.compiled.engine import uncovered
from roadworthy.simulation.road import Road


class Transition(NamedTuple):
    """Each has one entry for each row. As in highway-env, an episode can be both terminated and truncated."""

    observations: Singles
    rewards: Floats
    terminated: Flags
    truncated: Flags


class EpisodeStream:
    def __init__(self, road: Road, size: int, seeds: Iterator[int]) -> None:
        if lacking := uncovered(road):
            raise RoadworthyError(f"The compiled engine does not cover {lacking}. Use gymnasium.make for this road.")
        self.road = road
        self.upcoming = seeds
        self.rows = np.arange(size)
        self.seeds = np.zeros(size, np.int64)  # of the episodes under way
        self._batch = Batch(road, size)
        self._decisions = np.zeros(size, np.int64)
        self._started = False

    def restart(self, rows: Ints) -> Singles:
        self.seeds[rows] = list(islice(self.upcoming, len(rows)))
        self._decisions[rows] = 0
        self._started |= len(rows) == len(self.rows)
        return self._batch.reset(rows, self.seeds[rows])

    def step(self, actions: ArrayLike) -> Transition:
        chosen = np.asarray(actions)
        if not self._started:
            raise RoadworthyError("Call reset() before step().")
        valid = chosen.shape == self.rows.shape and chosen.dtype.kind in "iu"
        if not valid or chosen.min() < 0 or chosen.max() >= len(self._batch.commands):
            raise RoadworthyError(
                f"step() takes {len(self.rows)} whole numbers from 0 to {len(self._batch.commands) - 1}, "
                f"not {chosen!r:.80}."
            )
        self._decisions += 1
        return Transition(*self._batch.step(self.rows, chosen), self._decisions >= self.road.max_decisions)
