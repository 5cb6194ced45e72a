"""The tallies of a run under way, saved so that the same command can resume it."""

import hashlib
import io
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from roadworthy.core.checksums import read_checked, write_checked
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_atomically
from roadworthy.core.sources import Digests
from roadworthy.core.versions import fingerprint
from roadworthy.evaluation.options import Options
from roadworthy.monitoring.tallies.tally import RunTally

if TYPE_CHECKING:
    from roadworthy.evaluation.planning.plan import AgentRun

FOLDER = "unfinished"
EVERY_SECONDS = 2.0

_FRESH_SEED = "fresh-seed"
_PLAIN_DATA = (
    "monitoring.tallies.tally",
    "monitoring.statistics.bounds",
    "monitoring.statistics.cells",
    "monitoring.tallies.failure_kinds",
    "monitoring.tallies.distinct_episodes",
    "core.constraint",
    "core.trace",
    "core.units",
)
_CONTAINERS = {("collections", "Counter"), ("numpy", "dtype"), ("numpy._core.numeric", "_frombuffer")}


class Progress(NamedTuple):
    opening: RunTally  # of the first chunk
    total: RunTally


class _TallyUnpickler(pickle.Unpickler):
    """Builds nothing but tallies, so a file that somebody else put there cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in _CONTAINERS:
            return super().find_class(module, name)
        if module in (f"roadworthy.{ending}" for ending in _PLAIN_DATA) and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise pickle.UnpicklingError(name)


def with_unfinished_seed(options: Options) -> Options:
    """An interrupted run with seed=fresh goes on with the seed that it drew, whose results nobody has seen."""
    with suppress(OSError, ValueError):
        if options.fresh_seed:
            return options.but(seed=int((options.out / FOLDER / _FRESH_SEED).read_text()))
    return options


class Checkpoints:
    def __init__(self, options: Options, code: Digests) -> None:
        self._options, self._folder = options, options.out / FOLDER
        self._code = sorted(code.items())
        self._saved_at = time.monotonic()
        self._complete: set[Path] = set()

    def load(self, run: "AgentRun") -> Progress | None:
        try:
            saved = Progress(*_TallyUnpickler(io.BytesIO(read_checked(self._file(run)) or b"")).load())
        except Exception:  # none was saved, or it is damaged: the episodes are only driven again
            return None
        return saved if isinstance(saved.total, RunTally) else None

    def save(self, run: "AgentRun", progress: Progress, *, now: bool = False) -> None:
        # A function can load anything, so nothing tells whether it would still be the same agent.
        if run.runs_own_code or not run.agent.is_stored:
            return
        if now or time.monotonic() - self._saved_at >= EVERY_SECONDS:
            self._saved_at = time.monotonic()
            with suppress(RoadworthyError):  # a full disk may have room again by the end of the run
                if self._options.fresh_seed:
                    write_atomically(self._folder / _FRESH_SEED, str(self._options.seed))
                write_checked(self._file(run), pickle.dumps(tuple(progress), protocol=5))

    def complete(self, run: "AgentRun") -> None:
        self._complete.add(self._file(run))

    def discard(self) -> None:
        """Once the results are written. What is unfinished stays, for its own command to resume."""
        for path in self._complete:
            path.unlink(missing_ok=True)
        if self._options.fresh_seed:
            (self._folder / _FRESH_SEED).unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def _file(self, run: "AgentRun") -> Path:
        """Named after all that its tally depends on."""
        options, road = self._options, run.road
        agent = (run.agent.name, run.agent.digests, options.sampled, self._code, run.shield)
        episodes = (road.key, run.engine, options.seed, options.analyses(run.least_episodes))
        return (
            self._folder
            / f"{hashlib.sha256(repr((agent, episodes, run.constraints, fingerprint())).encode()).hexdigest()}.tally"
        )
