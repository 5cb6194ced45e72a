"""behave's formatters, as far as they are ours."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from behave.formatter._registry import select_formatter_class
from behave.formatter.base import Formatter, StreamOpener

from roadworthy.evaluation.results.result import Result
from roadworthy.reporting.console import print_findings, print_tables
from roadworthy.reporting.terminal import make_console


class ConsoleFormatter(Formatter):
    name = "roadworthy"
    description = "Each Then's verdict for each agent, and a table of agents by constraints."

    def report(self, results: Sequence[Result]) -> None:
        console = make_console(self.open())
        print_findings(console, results)
        print_tables(console, results)
        self.close_stream()


class AllureFormatter(Formatter):
    """Names a further folder for Allure's results, which the runner writes along with all its other files.

    allure-behave's formatter is taken to mean the same. Left to itself it would drop Rules, take agents for
    retries and miss errors in hooks.
    """

    name = "allure"
    description = "Allure results: one test for each scenario and agent."


def _requested(config: Any) -> Iterator[tuple[Any, Any]]:
    openers = chain(config.outputs, repeat(StreamOpener(stream=sys.stdout)))
    return zip(map(select_formatter_class, config.format), openers, strict=False)


def allure_folders(config: Any) -> list[Path]:
    return [
        Path(opener.name)
        for kind, opener in _requested(config)
        if kind.__name__ == AllureFormatter.__name__ and opener.name
    ]


def make_formatters(config: Any) -> list[Any]:
    """Those asked for, and ours for the console unless another one writes there."""
    wanted = [(kind, opener) for kind, opener in _requested(config) if kind.__name__ != AllureFormatter.__name__]
    if all(opener.name for _, opener in wanted):
        wanted.append((ConsoleFormatter, StreamOpener(stream=sys.stdout)))
    return [kind(opener, config) for kind, opener in wanted]
