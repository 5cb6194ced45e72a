"""`roadworthy hunt`."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from roadworthy.core.files import check_writable
from roadworthy.core.wording import counted
from roadworthy.evaluation.options import Options
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.reporting.hunt_report import print_outcome, write_failures, write_hunt
from roadworthy.reporting.terminal import say
from roadworthy.search.hunt import Hunt, is_searchable


def run_hunt(
    scenarios: Sequence[Scenario],
    vocabulary: Vocabulary,
    options: Options,
    budget: int,
    out: Path,
    mapped: Sequence[str],
    console: Console,
) -> Verdict:
    """Returns the worst verdict of any scenario."""
    if averages := sum(not is_searchable(scenario) for scenario in scenarios):
        say(console, f"Note: a hunt leaves out averages: {counted(averages, 'scenario')}.")
    hunt, outcomes = Hunt(scenarios, vocabulary, options, budget, mapped), []
    check_writable(out)
    for outcome in hunt.outcomes():
        write_failures(outcome, out)
        print_outcome(console, outcome, out)
        outcomes.append(outcome)
    page = write_hunt(hunt.agent, outcomes, out)
    say(console, f"The report is {page}. Searched episodes say nothing of how often anything happens.")
    return worst([outcome.verdict for outcome in outcomes])
