"""Episodes on the compiled engine without end: as one finishes, the next takes its row."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike, NDArray

from roadworthy.core.arrays import Ints
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import put_rows
from roadworthy.core.trace import Trace
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.engine import Transition
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import Road
from roadworthy.training.scenario_costs import ScenarioCosts, StepCosts

MAX_RECORDING_BYTES = 2 * 2**30
_NO_ROWS = np.zeros(0, np.int64)


class EpisodeStream:
    def __init__(self, road: Road, size: int, seeds: Iterator[int], costs: ScenarioCosts | None = None) -> None:
        if lacking := uncovered(road):
            raise RoadworthyError(f"The compiled engine does not cover {lacking}. Use gymnasium.make for this road.")
        self.road = road
        self.upcoming = seeds
        self.rows = np.arange(size)
        self._engine = make_engine(road)
        self._costs = costs
        self._trace = _blank_trace(road, size, costs.channels(self._engine) if costs else ())
        self.seeds = self._trace.seeds  # of the episodes under way
        self._started, self._choices = False, int(getattr(road.action_space, "n", 0))

    def restart(self, rows: Ints) -> Any:
        self.seeds[rows] = list(islice(self.upcoming, len(rows)))
        if self._trace.space.ranges:
            self._trace.parameters[rows] = self._trace.space.draw(self.seeds[rows])
        if self._costs:
            self._trace.clear(rows)
        self._started |= len(rows) == len(self.rows)
        return self._engine.reset(self._trace, rows)

    def step(self, actions: ArrayLike, restarting: Ints = _NO_ROWS) -> tuple[Transition, StepCosts | None]:
        """The rows that are `restarting` give the start of their next episode instead of a step."""
        chosen = np.asarray(actions)
        if not self._started:
            raise RoadworthyError("Call reset() before step().")
        self._check(chosen)
        step = self._engine.step(self.rows, chosen)
        if len(restarting):
            put_rows(step.observations, restarting, self.restart(restarting))
            step.rewards[restarting], step.speed[restarting] = 0, self.road.survey.start_speed
            step.terminated[restarting] = step.truncated[restarting] = step.crashed[restarting] = False
            step.success[restarting] = False
        if self._costs is None:
            return step, None
        # Nothing is judged after a contact, and highway-env does not flag every one.
        step.truncated[self._trace.closed & ~step.terminated] = True
        return step, self._costs.step(self._trace, step.terminated | step.truncated)

    def infos(self, step: Transition) -> dict[str, NDArray[Any]]:
        success = {"is_success": step.success} if self.road.survey.reports_success else {}
        return {"crashed": step.crashed, "speed": step.speed, **success}

    def _check(self, actions: NDArray[Any]) -> None:
        space, size = self.road.action_space, len(self.rows)
        if isinstance(space, Discrete):
            whole = actions.shape == (size,) and actions.dtype.kind in "iu"
            # A negative number becomes a huge one.
            if whole and not np.count_nonzero(actions.astype(np.uint64) >= self._choices):
                return
            wanted = f"{size} whole numbers from 0 to {space.n - 1}"
        else:
            shape = size, *(space.shape or ())
            if actions.shape == shape and actions.dtype.kind in "iuf" and np.isfinite(actions).all():
                return
            wanted = f"an array of the shape {shape}, of finite numbers"
        raise RoadworthyError(f"step() takes {wanted}, not {actions!r:.80}.")


def _blank_trace(road: Road, size: int, channels: tuple[int, ...]) -> Trace:
    """With room for one decision more than an episode has, because a row that is restarting is stepped too."""
    roomy = replace(road, max_decisions=road.max_decisions + 1)
    row_bytes = 8 * (len(channels) * (roomy.extent.ticks + 1) + 3 * roomy.max_decisions)
    if channels and size * row_bytes > MAX_RECORDING_BYTES:
        raise RoadworthyError(
            f"The costs need a recording of {size:,} episodes of {road.extent.ticks:,} ticks, which takes "
            f"{size * row_bytes / 2**30:.1f} GiB; the limit is {MAX_RECORDING_BYTES / 2**30:g} GiB. "
            f"Lower num_envs to {MAX_RECORDING_BYTES // row_bytes:,}, or shorten the setting duration."
        )
    return replace(roomy.blank_trace(np.zeros(size, np.int64), channels), limits=road.limits)
