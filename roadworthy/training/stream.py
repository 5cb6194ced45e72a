"""Episodes on the compiled engine without end: as one finishes, the next takes its row."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from roadworthy.core.arrays import Ints, Singles
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.compiled.engine import uncovered
from roadworthy.simulation.engine import Transition
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.road import Road


class EpisodeStream:
    def __init__(self, road: Road, size: int, seeds: Iterator[int]) -> None:
        if lacking := uncovered(road):
            raise RoadworthyError(f"The compiled engine does not cover {lacking}. Use gymnasium.make for this road.")
        self.road = road
        self.upcoming = seeds
        self.rows = np.arange(size)
        self._engine = make_engine(road)
        self._trace = road.blank_trace(np.zeros(size, np.int64), channels=())
        self.seeds = self._trace.seeds  # of the episodes under way
        self._started = False

    def restart(self, rows: Ints) -> Singles:
        self.seeds[rows] = list(islice(self.upcoming, len(rows)))
        self._trace.parameters[rows] = self.road.space.draw(self.seeds[rows])
        self._started |= len(rows) == len(self.rows)
        observations: Singles = self._engine.reset(self._trace, rows)
        return observations

    def step(self, actions: ArrayLike) -> Transition:
        chosen = np.asarray(actions)
        if not self._started:
            raise RoadworthyError("Call reset() before step().")
        valid = chosen.shape == self.rows.shape and chosen.dtype.kind in "iu"
        if not valid or chosen.min() < 0 or chosen.max() >= len(self.road.commands):
            raise RoadworthyError(
                f"step() takes {len(self.rows)} whole numbers from 0 to {len(self.road.commands) - 1}, "
                f"not {chosen!r:.80}."
            )
        return self._engine.step(self.rows, chosen)
