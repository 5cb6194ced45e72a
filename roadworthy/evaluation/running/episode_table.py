"""The table of episodes: a row for each, kept in memory or written to a file as the run goes."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

import pandas as pd

from roadworthy.core.constraint import Requirement
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import as_cell, as_csv, check_writable
from roadworthy.evaluation.planning.plan import AgentRun, Plan
from roadworthy.monitoring.tallies.episodes import EpisodeRecords

_MEASURES = ("decisions", "seconds", "metres", "reward", "collided")


class EpisodeTable:
    """After the agent, road, seed and measures come the values of any ranges, and each scenario's violations."""

    def __init__(self, plan: Plan) -> None:
        self._checks, self._file = plan.checks, plan.options.episode_table
        ranges = dict.fromkeys(name for run in plan.runs for name in run.road.space.names)
        self._columns = ["agent", "road", "seed", *_MEASURES, *ranges]
        self._titles: dict[int, str] = {}
        for scenario in {id(check.scenario): check.scenario for check in plan.checks}.values():
            if any(isinstance(then, Requirement) for then in scenario.constraint.thens):
                self._titles[id(scenario)] = _unused(scenario.text.title, self._columns)
                self._columns.append(self._titles[id(scenario)])
        self._frames: list[pd.DataFrame] = []
        self._draft: IO[bytes] | None = None
        self._is_whole = True
        if self._file:
            check_writable(self._file.parent)
            with self._writing():  # under a name of its own, since another run may be writing the same table
                self._draft = self._file.with_suffix(f".{uuid.uuid4().hex[:8]}.unfinished.csv").open("wb")
                self._draft.write(as_csv([self._columns]))

    def add(self, run: AgentRun, episodes: EpisodeRecords) -> None:
        columns: dict[str, Any] = {"agent": run.agent.name, "road": run.road.id, "seed": episodes.seeds}
        columns |= {name: getattr(episodes, name) for name in _MEASURES} | run.road.space.columns(episodes.parameters)
        for check in self._checks:
            if check.run is run and not check.problem and id(check.scenario) in self._titles:
                place = run.constraints.index(check.scenario.constraint)
                columns[self._titles[id(check.scenario)]] = episodes.violations[place]
        if self._draft is None:
            self._frames.append(pd.DataFrame(columns))
            return
        frame = pd.DataFrame(columns | {name: as_cell(columns[name]) for name in ("agent", "road")})
        with self._writing():
            frame.reindex(columns=self._columns).to_csv(self._draft, header=False, index=False, lineterminator="\r\n")
            self._draft.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._is_whole = False
            raise RoadworthyError(f"The file cannot be written: {error.strerror}.", str(self._file)) from None

    def close(self, *, complete: bool) -> None:
        """Only a complete table takes the place of an earlier one."""
        if self._draft and self._file:
            with suppress(RoadworthyError), self._writing():  # each chunk was flushed, and has reported any error
                self._draft.close()
            with self._writing():
                whole = complete and self._is_whole
                Path(self._draft.name).replace(self._file if whole else self._file.with_suffix(".unfinished.csv"))

    def frame(self) -> pd.DataFrame:
        if self._file:
            return pd.read_csv(self._file, header=0, names=self._columns, float_precision="round_trip")
        frame = pd.concat(self._frames, ignore_index=True) if self._frames else pd.DataFrame()
        return frame.reindex(columns=self._columns)


def _unused(title: str, taken: list[str]) -> str:
    return next(name for name in chain([title], (f"{title} ({n})" for n in count(2))) if name not in taken)
