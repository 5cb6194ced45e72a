"""The files in a run's folder, and reading a summary back."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from roadworthy.core.errors import RoadworthyError

FORMAT = 1
SUMMARY = "summary.json"
PREVIOUS_SUMMARY = "summary.previous.json"
PAGE = "report/index.html"
RESULTS = "allure-results"
COMPARISON = "comparison"
FIGURES = ("table6", "figure5a", "figure5b", "reward_vs_violations")

Summary = dict[str, Any]
Row = dict[str, Any]

_ROW_KEYS = {"scenario", "agent", "verdict", "constraint", "paired_seeds", "collision_seeds", "traffic", "thens"}


def read_summary(path: Path) -> Summary:
    """From the file, or from the folder that holds it."""
    path = path / SUMMARY if path.is_dir() else path
    try:
        summary: Summary = json.loads(path.read_bytes())
        if summary["format"] > FORMAT:
            raise RoadworthyError("A later release of Roadworthy wrote this summary. Upgrade to read it.", str(path))
        if summary["results"] and "seed" in summary and all(row.keys() >= _ROW_KEYS for row in summary["results"]):
            return summary
    except OSError as error:
        raise RoadworthyError(f"The summary cannot be read: {error.strerror}.", str(path)) from None
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise RoadworthyError(f"This is not a whole {SUMMARY}. Run behave again to get one.", str(path))


def traffic_of(row: Row) -> dict[str, Any]:
    """The road as a test: its id, and the settings that are not the agent's own."""
    return {"road": row["road"], **row["traffic"]}


def counts_violations(row: Row) -> bool:
    """A scenario that only has requirements on the whole run has none to count, even when it fails."""
    return any("shortfall" not in then for then in row["thens"])


def pack_seeds(seeds: Sequence[int]) -> str:
    """Ascending seeds as the first and then the steps between them, which keeps thousands on one short line."""
    return " ".join(str(later - earlier) for earlier, later in pairwise([0, *seeds]))


def unpack_seeds(text: str) -> list[int]:
    return list(accumulate(map(int, text.split())))
