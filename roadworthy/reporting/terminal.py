"""Printing to a terminal or a log: messages and a progress bar."""

import io
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO

from rich.console import Console
from rich.padding import Padding
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

_LOG_WIDTH = 130
_LOG_SECONDS = 10  # between lines of progress, where there is no terminal to draw a bar on


def make_console(stream: IO[str]) -> Console:
    """Markup is off, so that brackets in users' titles stay text. In a log, a message stays on one line."""
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")  # for a title that the terminal has no letters for
    plain = not stream.isatty()
    return Console(file=stream, markup=False, emoji=False, highlight=False, width=_LOG_WIDTH if plain else None)


def say(console: Console, text: str | Text, style: str = "", indent: int = 0) -> None:
    if console.is_terminal and indent:
        console.print(Padding(text, (0, 0, 0, indent), expand=False), style=style)
    else:
        console.print(Text(" " * indent) + text, style=style, soft_wrap=True)


@contextmanager
def progress(name: str) -> Iterator[Callable[[str, int, int], None]]:
    """Goes to the real standard error, since behave captures what a step prints."""
    console = make_console(sys.__stderr__ or sys.stderr)
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # No thread redraws the bar, because worker processes are forked while it shows.
    bar = Progress(
        *columns,
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal,
    )
    task, shown, shown_at = bar.add_task(name), "", -math.inf

    def report_progress(stage: str, done: int, planned: int) -> None:
        nonlocal shown, shown_at
        bar.update(task, description=f"{name}: {stage}", completed=done, total=planned)
        if stage == shown and time.monotonic() - shown_at < (0.1 if console.is_terminal else _LOG_SECONDS):
            return
        shown, shown_at = stage, time.monotonic()
        bar.refresh()
        if not console.is_terminal:
            say(console, f"{name}: {stage}, {done:,} of {planned:,}" if done else f"{name}: {stage}")

    with bar:
        yield report_progress


def print_outline(console: Console, outline: str, notes: Iterable[str]) -> None:
    say(console, outline)
    for note in notes:
        say(console, f"Note: {note}")
