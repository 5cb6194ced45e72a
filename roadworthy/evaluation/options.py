"""The settings of a run, as given with -D, in behave.ini or to `evaluate`."""

import os
import re
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    WrapValidator,
)

from roadworthy.agents.code import Code
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.units import read_count
from roadworthy.simulation.engine import AUTO, COMPILED, HIGHWAY_ENV

FROM_CARD = "card"
DEFAULT_OUT = Path("reports")
MAX_EPISODES = 1_000_000_000
MAX_WORKERS = 1_024
MAX_SEED = 2**53 - MAX_EPISODES  # so that every seed is exact in any JSON reader
FRESH_SEEDS = range(2**40, 2**52)  # far above what people type, and below the seeds of training
FIRST_ANALYSIS = 1_000  # episodes after which episodes=auto first sees whether it can stop


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _whole(low: int, high: int, otherwise: str = "") -> BeforeValidator:
    def read(value: object) -> int:
        with suppress(RoadworthyError):
            if low <= (number := read_count(re.sub(r"(?<=\d)_(?=\d)", "", str(value)))) <= high:
                return number
        raise ValueError(f"It must be a whole number from {low} to {high:,}{otherwise}.")

    return BeforeValidator(read)


def _one_of(problem: str, *choices: str) -> BeforeValidator:
    def read(value: object) -> str:
        if (word := str(value).casefold()) not in choices:
            raise ValueError(f"{problem} {suggestion(word, choices)}")
        return word

    return BeforeValidator(read)


def _unless_auto(value: object, read: Callable[[object], int]) -> int | None:
    return None if str(value).casefold() == AUTO else read(value)


def _code(value: Any) -> Code:
    if isinstance(value, Code):
        return value
    entries = str(value).split(",") if isinstance(value, str | os.PathLike) else map(str, value)
    return Code(tuple(entry.strip() for entry in entries if entry.strip()))


def _csv(path: Path) -> Path:
    if path.suffix.casefold() != ".csv":
        raise ValueError('The table is CSV, so its name must end in ".csv".')
    return path


_Path = Annotated[Path, AfterValidator(Path.expanduser)]


class Options(BaseModel):
    """Each field but `fresh_seed` is a setting of that name."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    agents: str = ""
    # None runs until the tolerances are settled.
    episodes: Annotated[int | None, _whole(1, MAX_EPISODES, ', or "auto"'), WrapValidator(_unless_auto)] = 1_000
    max_episodes: Annotated[int, _whole(1, MAX_EPISODES)] = 1_000_000
    seed: Annotated[int, _whole(0, MAX_SEED, ', or "fresh"')] = 0
    fresh_seed: bool = False
    road: Annotated[str, AfterValidator(lambda name: FROM_CARD if name.casefold() == FROM_CARD else name)] = (
        "highway-v0"
    )
    engine: Annotated[str, _one_of("There is no such engine.", AUTO, COMPILED, HIGHWAY_ENV)] = AUTO
    actions: Annotated[str, _one_of("Actions cannot be chosen like that.", "greedy", "sampled")] = "greedy"
    code: Annotated[Code, PlainValidator(_code)] = Code()
    shield: str = ""  # FILE.py:NAME of the user's own, for the agents that are named with +shield
    workers: Annotated[int, _whole(1, MAX_WORKERS)] = Field(default_factory=available_cores)
    out: _Path = DEFAULT_OUT
    hazards: _Path | None = None  # None is the project's hazards/
    episode_table: Annotated[_Path, AfterValidator(_csv)] | None = None
    scheduler: str = ""  # the address of a Dask cluster
    evidence: bool = True  # replays and plots

    @property
    def sampled(self) -> bool:
        """Actions are drawn from the policy, and are not its best."""
        return self.actions == "sampled"

    def but(self, **changes: Any) -> "Options":
        """Unchecked, so that training can reach seeds that a user cannot."""
        return self.model_copy(update=changes)

    def analyses(self, least: int = 0) -> list[int]:
        """The numbers of episodes at which a run may end. A scenario can ask for at `least` so many."""
        if self.episodes is not None:
            return [max(self.episodes, least)]
        analyses = [max(min(FIRST_ANALYSIS, self.max_episodes), least)]
        while analyses[-1] < self.max_episodes:
            analyses.append(min(2 * analyses[-1], self.max_episodes))
        return analyses


def read_options(settings: Mapping[str, object], mark: str = "-D ") -> Options:
    """Names with a dot in them belong to behave and its formatters. `mark` stands before a setting in a message."""
    given = {
        name.strip().casefold(): value.strip() if isinstance(value, str) else value
        for name, value in settings.items()
        if "." not in name
    }
    names = Options.model_fields.keys() - {"fresh_seed"}
    for name, value in given.items():
        if name not in names:
            raise RoadworthyError(f'There is no setting "{name}". {suggestion(name, names)}', f"{mark}{name}={value}")
        if value == "" and name not in ("agents", "code"):
            raise RoadworthyError("The setting has no value. Give one, or leave it out.", f"{mark}{name}=")
    if str(given.get("seed")).casefold() == "fresh":
        given |= {"seed": secrets.choice(FRESH_SEEDS), "fresh_seed": True}
    try:
        return Options.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        name, cause = str(problem["loc"][0]), str(problem.get("ctx", {}).get("error", f"{problem['msg']}."))
        raise RoadworthyError(
            'It must be "on" or "off".' if name == "evidence" else cause, f"{mark}{name}={given[name]}"
        ) from None
