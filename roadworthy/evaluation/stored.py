"""The files in a run's folder, and reading a summary back."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.summary import FORMAT, Summary

SUMMARY = "summary.json"
PREVIOUS_SUMMARY = "summary.previous.json"
PAGE = "report/index.html"
RESULTS = "allure-results"
COMPARISON = "comparison"
FIGURES = ("table6", "figure5a", "figure5b", "reward_vs_violations")


def read_summary(path: Path) -> Summary:
    """From the file, or from the folder that holds it."""
    path = path / SUMMARY if path.is_dir() else path
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise RoadworthyError("A later release of Roadworthy wrote this summary. Upgrade to read it.", str(path))
        return Summary.model_validate(content)
    except OSError as error:
        raise RoadworthyError(f"The summary cannot be read: {error.strerror}.", str(path)) from None
    except (ValueError, LookupError, TypeError):
        raise RoadworthyError(f"This is not a whole {SUMMARY}. Run behave again to get one.", str(path)) from None


def pack_seeds(seeds: Sequence[int]) -> str:
    """Ascending seeds as the first and then the steps between them, which keeps thousands on one short line."""
    return " ".join(str(later - earlier) for earlier, later in pairwise([0, *seeds]))


def unpack_seeds(text: str) -> list[int]:
    return list(accumulate(map(int, text.split())))
