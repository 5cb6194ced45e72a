"""behave formatters for the console and for Allure. The runner hands them the results of the whole run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behave.formatter.base import Formatter

from roadworthy.campaign.result import Result
from roadworthy.reporting.allure_results import write_results
from roadworthy.reporting.console import print_findings, print_tables
from roadworthy.reporting.terminal import make_console


@dataclass(frozen=True)
class Run:
    results: list[Result]
    started: float
    stopped: float


class ConsoleFormatter(Formatter):
    name = "roadworthy"
    description = "Each Then's verdict for each agent, and a table of agents by constraints."

    def report(self, run: Run) -> None:
        console = make_console(self.open())
        print_findings(console, run.results)
        print_tables(console, run.results)
        self.close_stream()


class AllureFormatter(Formatter):
    """Stands in for allure-behave's, which drops Rules, takes agents for retries and misses errors in hooks."""

    name = "allure"
    description = "Allure results: one test for each scenario and agent."

    def __init__(self, stream_opener: Any, config: Any) -> None:
        super().__init__(stream_opener, config)
        self.folder = Path(stream_opener.name)

    def report(self, run: Run) -> None:
        write_results(self.folder, run.results, run.started, run.stopped)
