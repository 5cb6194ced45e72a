"""What `roadworthy.evaluate` returns."""

import io
import os
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from roadworthy.core.isolation import generators_preserved
from roadworthy.evaluation.options import DEFAULT_OUT
from roadworthy.evaluation.planning.plan import Plan
from roadworthy.evaluation.running.episode_table import EpisodeTable
from roadworthy.evaluation.running.evaluation import unwatched
from roadworthy.evaluation.running.workers import Workers
from roadworthy.evaluation.stored import SUMMARY
from roadworthy.evaluation.summary import Row, Summary
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting.console import print_findings, print_tables, print_totals
from roadworthy.reporting.pages import render
from roadworthy.reporting.publishing import Run, publish, summary_of
from roadworthy.reporting.terminal import make_console, print_outline


class EvaluationResult:
    """True only if it passed, so `assert result` is safe. Printed, it reads as behave's output does."""

    def __init__(self, run: Run, plan: Plan, episodes: EpisodeTable) -> None:
        self._run, self._plan, self._episodes = run, plan, episodes

    @property
    def verdict(self) -> Verdict:
        """The worst of any scenario and agent."""
        return worst([result.verdict for result in self._run.results])

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def notes(self) -> list[str]:
        """What was assumed or is worth knowing, such as that an agent had no card."""
        return list(self._plan.notes)

    @property
    def rows(self) -> list[Row]:
        """One for each scenario and agent, with the keys of the summary's rows as attributes."""
        return list(self._summary.results)

    @property
    def summary(self) -> dict[str, Any]:
        """What summary.json would hold."""
        return self._summary.as_dict()

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """One row for each episode, with each scenario's violating decisions under its title."""
        return self._episodes.frame()

    def assert_passed(self) -> None:
        """For pytest. An inconclusive scenario has not passed."""
        __tracebackhide__ = True
        if not self.passed:
            raise AssertionError(f"\n{self}")

    def save(self, out: str | os.PathLike[str] = DEFAULT_OUT) -> Path:
        """As a run, for `roadworthy report`, `accept` and `compare`. Returns its summary.json."""
        options = self._run.options.but(out=Path(out).expanduser())
        results = self._run.results
        if options.evidence:
            from roadworthy.reporting.attachments import with_evidence  # matplotlib is slow to import

            with generators_preserved(), closing(Workers(options.workers, options.code)) as workers:
                results = with_evidence(results, self._plan.vocabulary, options, workers, unwatched)
        publish(replace(self._run, options=options, results=results))
        return options.out / SUMMARY

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        console = make_console(text := io.StringIO())
        print_outline(console, self._plan.outline(), self._plan.notes)
        print_findings(console, self._run.results)
        print_tables(console, self._run.results)
        print_totals(console, self._run.results, 0)
        return text.getvalue().rstrip()

    def __repr__(self) -> str:
        verdicts = Counter(result.verdict for result in self._run.results)
        return f"<EvaluationResult: {', '.join(f'{verdicts[one]} {one}' for one in Verdict if verdicts[one])}>"

    def _repr_html_(self) -> str:
        return render(
            "notebook.html", verdict=self.verdict, outline=self._plan.outline(), notes=self.notes, rows=self.rows
        )

    @cached_property
    def _summary(self) -> Summary:
        return summary_of(self._run)
