"""Problems that the user can fix, shown as one message without a traceback."""

import os
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class RoadworthyError(Exception):
    """Its text gives the cause and the fix; `where` is the file and line, once somebody knows them."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message, where)
        self.message = message
        self.where = where

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


@contextmanager
def located(where: str) -> Iterator[None]:
    """Give `where` to any error raised inside that has no place of its own yet."""
    try:
        yield
    except RoadworthyError as error:
        if error.where:
            raise
        raise RoadworthyError(error.message, where) from None


def nearest(word: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known word most like `word`, letter case aside, if any is alike enough."""
    spellings = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(word.casefold(), spellings, n=1, cutoff=likeness)
    return spellings[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    choices = sorted(known)
    match = nearest(word, choices)
    return f'Did you mean "{match}"?' if match else f"Choose from: {', '.join(choices)}."


def python_problem(error: Exception, file: Path | None) -> RoadworthyError:
    """An exception from the user's own code, as one message with the last line of `file` that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if file and Path(frame.filename).name == file.name]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    cause = str(error) if isinstance(error, RoadworthyError) else f"{type(error).__name__}: {error}. Fix the code."
    return RoadworthyError(cause, f"{os.path.relpath(file)}:{line or 1}" if file else "")


class Problems(RoadworthyError):
    """All that was found wrong before anything ran."""

    def __init__(self, problems: Iterable[RoadworthyError]) -> None:
        self.problems = list({str(problem): problem for problem in problems}.values())
        super().__init__("\n".join(map(str, self.problems)))
        self.args = (self.problems,)
