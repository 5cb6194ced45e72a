"""The settings of a run, as given with -D or in behave.ini."""

import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roadworthy.agents.code import Code
from roadworthy.core.errors import RoadworthyError, located, suggestion
from roadworthy.core.units import read_count
from roadworthy.simulation.engine import AUTO, COMPILED, HIGHWAY_ENV

FROM_CARD = "card"
MAX_EPISODES = 1_000_000_000
MAX_WORKERS = 1_024
MAX_SEED = 2**53 - MAX_EPISODES  # so that every seed is exact in any JSON reader
FRESH_SEEDS = range(2**40, 2**52)  # far above what people type, and below the seeds of training
FIRST_ANALYSIS = 1_000  # episodes after which episodes=auto first sees whether it can stop


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Options:
    agents: str = ""
    episodes: int | None = 1_000  # None runs until the tolerances are settled
    max_episodes: int = 1_000_000
    seed: int = 0
    fresh_seed: bool = False
    road: str = "highway-v0"
    engine: str = AUTO
    sampled: bool = False  # actions are drawn from the policy, not its best
    code: Code = field(default_factory=Code)
    workers: int = field(default_factory=available_cores)
    out: Path = Path("reports")
    hazards: Path | None = None  # None is the project's hazards/
    scheduler: str = ""  # the address of a Dask cluster
    evidence: bool = True  # replays and plots

    def analyses(self, least: int = 0) -> list[int]:
        """The numbers of episodes at which a pass may end. A scenario can ask for at `least` so many."""
        if self.episodes is not None:
            return [max(self.episodes, least)]
        analyses = [max(min(FIRST_ANALYSIS, self.max_episodes), least)]
        while analyses[-1] < self.max_episodes:
            analyses.append(min(2 * analyses[-1], self.max_episodes))
        return analyses


_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_ACTIONS = ("greedy", "sampled")
_NAMES = (
    "agents",
    "episodes",
    "max_episodes",
    "seed",
    "road",
    "engine",
    "actions",
    "code",
    "workers",
    "out",
    "hazards",
    "evidence",
    "scheduler",
)


def read_options(userdata: Mapping[str, str]) -> Options:
    """Names with a dot in them belong to behave and its formatters."""
    values = {name.strip().casefold(): text.strip() for name, text in userdata.items() if "." not in name}
    options: dict[str, Any] = {}
    for name, text in values.items():
        with located(f"-D {name}={text}"):
            if name not in _NAMES:
                raise RoadworthyError(f'There is no setting "{name}". {suggestion(name, _NAMES)}')
            options |= _read(name, text)
    return Options(**options)


def _read(name: str, text: str) -> dict[str, Any]:
    word = text.casefold()
    if not text and name not in ("agents", "code"):
        raise RoadworthyError("The setting has no value. Give one, or leave it out.")
    match name, word:
        case "episodes", "auto":
            return {name: None}
        case "seed", "fresh":
            return {name: secrets.choice(FRESH_SEEDS), "fresh_seed": True}
        case "episodes" | "max_episodes", _:
            return {name: _whole(text, 1, MAX_EPISODES, ', or "auto"' * (name == "episodes"))}
        case "seed", _:
            return {name: _whole(text, 0, MAX_SEED, ', or "fresh"')}
        case "workers", _:
            return {name: _whole(text, 1, MAX_WORKERS)}
        case "engine", _ if word not in (AUTO, COMPILED, HIGHWAY_ENV):
            raise RoadworthyError(f"There is no such engine. {suggestion(word, (AUTO, COMPILED, HIGHWAY_ENV))}")
        case ("engine", _) | ("road", "card"):
            return {name: word}
        case "actions", _:
            if word not in _ACTIONS:
                raise RoadworthyError(f"Actions cannot be chosen like that. {suggestion(word, _ACTIONS)}")
            return {"sampled": word == "sampled"}
        case "code", _:
            return {name: Code(tuple(entry.strip() for entry in text.split(",") if entry.strip()))}
        case "evidence", _:
            if word not in _SWITCH:
                raise RoadworthyError('It must be "on" or "off".')
            return {name: _SWITCH[word]}
        case "out" | "hazards", _:
            return {name: Path(text).expanduser()}
        case _:
            return {name: text}


def _whole(text: str, low: int, high: int, otherwise: str = "") -> int:
    with suppress(RoadworthyError):
        if low <= (number := read_count(re.sub(r"(?<=\d)_(?=\d)", "", text))) <= high:
            return number
    raise RoadworthyError(f"It must be a whole number from {low} to {high:,}{otherwise}.")
