"""What a run prints: each scenario's findings, and a table of agents by constraints."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from roadworthy.assurance.acceptance import scope
from roadworthy.assurance.progress import little_driving
from roadworthy.core.constraint import RunRequirement
from roadworthy.core.wording import counted
from roadworthy.evaluation.results.explanations import explain, unjudged_accidents
from roadworthy.evaluation.results.labels import road_label, short_labels
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.summary import Decision, Summary, outline_title
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.terminal import say

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

STYLES = {Verdict.PASSED: "green", Verdict.FAILED: "red", Verdict.INCONCLUSIVE: "yellow", Verdict.ERROR: "magenta"}

_MARKS = {Verdict.PASSED: "ok", Verdict.FAILED: "FAIL", Verdict.INCONCLUSIVE: "open", Verdict.ERROR: "ERROR"}
_COLUMNS_PER_TABLE = 5


def print_findings(console: Console, results: Sequence[Result]) -> None:
    """Each scenario, with a line for each Then and agent."""
    for _, group in groupby(results, key=lambda result: id(result.scenario)):
        same = list(group)
        scenario = same[0].scenario
        console.print()
        say(console, Text.assemble((_title(same[0]), "bold"), (f"  {scenario.text.where}", "dim")))
        width = max(len(result.agent) for result in same)
        for place, step in enumerate(scenario.then_steps):
            judged = [result for result in same if result.findings]
            if judged:
                say(console, f"Then {step.text}", indent=2)
            for result in judged:
                _print_line(console, result.agent.ljust(width), result.findings[place].verdict, explain(result, place))
        for result in same:
            if not result.findings:
                _print_line(console, result.agent.ljust(width), Verdict.ERROR, result.error)
            elif result.verdict is Verdict.PASSED:
                _print_unjudged(console, result)


def _title(result: Result) -> str:
    return outline_title(result.scenario.text.title, dict(result.scenario.text.examples))


def _print_unjudged(console: Console, result: Result) -> None:
    accidents, episodes = result.totals.accidents, result.totals.episodes
    for sentence in unjudged_accidents(accidents.unjudged_collisions, accidents.unjudged_departures, episodes):
        say(console, f"But {result.agent} {sentence}.", "yellow", indent=2)


def _print_line(console: Console, agent: str, verdict: Verdict, message: str) -> None:
    lead = Text.assemble(f"    {agent}  ", (verdict.value, STYLES[verdict]), "  ")
    if console.is_terminal:
        line = Table.grid()
        line.add_column(no_wrap=True)
        line.add_row(lead, Text(message))
        console.print(line)
    else:
        say(console, lead + message)


def print_tables(console: Console, results: Sequence[Result]) -> None:
    """One for each road, and more where the constraints would not fit side by side."""
    scenarios = {id(result.scenario): _title(result) for result in results}
    labels = short_labels(scenarios)
    roads: dict[str, list[Result]] = {}
    for result in results:
        if result.road and result.totals.episodes:
            roads.setdefault(road_label(result.road.id, result.road.traffic), []).append(result)
    for road, on_road in roads.items():
        columns = list(dict.fromkeys(id(result.scenario) for result in on_road))
        for start in range(0, len(columns), _COLUMNS_PER_TABLE):
            shown = {key: labels[key] for key in columns[start : start + _COLUMNS_PER_TABLE]}
            console.print()
            say(console, f"Violations on {road}", "bold")
            console.print(_table([result for result in on_road if id(result.scenario) in shown], shown))
            for key, label in shown.items():
                say(console, f"{label}: {scenarios[key].removeprefix(label).lstrip(' :')}", "dim", indent=1)
        _print_shields(console, on_road)


def _print_shields(console: Console, results: Sequence[Result]) -> None:
    for (agent, shield), totals in {(one.agent, one.shield): one.totals for one in results if one.shield}.items():
        share = f"{totals.interventions:,} of {counted(totals.decisions, 'decision')}"
        say(console, f"The shield of {agent} intervened in {share}. It is set to: {shield}.", indent=1)


def _table(results: Sequence[Result], labels: dict[int, str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    table.add_column("agent", overflow="fold")
    for heading in (*labels.values(), "collisions", "mean reward"):
        table.add_column(Text(heading), justify="right", overflow="fold")
    rows: dict[tuple[str, Road | None, str], dict[int, Result]] = {}
    for result in results:
        rows.setdefault((result.agent, result.road, result.shield), {})[id(result.scenario)] = result
    for (agent, *_), cells in rows.items():
        totals = next(iter(cells.values())).totals
        marks = [_cell(cells[key]) if key in cells else Text() for key in labels]
        table.add_row(Text(agent), *marks, f"{totals.collisions:,}/{totals.episodes:,}", f"{totals.mean_reward:.2f}")
    return table


def _cell(result: Result) -> Text:
    whole_run = all(isinstance(then, RunRequirement) for then in result.scenario.constraint.thens)
    count = "" if whole_run else f"{result.tally.counts.violations:,} "
    return Text(f"{count}{_MARKS[result.verdict]:<4}", STYLES[result.verdict])


def print_totals(console: Console, results: Sequence[Result], deselected: int) -> None:
    verdicts = Counter(result.verdict for result in results)
    counts = Text(", ").join(Text(f"{verdicts[v]:,} {v.value}", STYLES[v]) for v in Verdict if verdicts[v])
    skipped = f"; {counted(deselected, 'scenario')} not selected" if deselected else ""
    console.print()
    say(console, Text.assemble(f"{counted(len(results), 'check')}: ", counts, skipped, "."))


def print_acceptance(
    console: Console, summary: Summary, decisions: Mapping[str, Decision], most_reasons: int | None = None
) -> None:
    for agent, decision in decisions.items():
        if decision.accepted:
            say(console, f"Accepted: {agent}, for {scope(summary, agent)}.", "green")
            if slow := little_driving(summary.results, agent):
                say(console, slow, "yellow", indent=2)
            for exception in (*decision.waivers, *decision.of_other_agents):
                say(console, exception, "yellow", indent=2)
            if (places := summary.provenance.places) and places.hazards:
                say(console, f'The hazard tables were read from "{places.hazards}".', indent=2)
            continue
        say(console, f"{agent} is not accepted:", "red")
        shown = decision.reasons[:most_reasons]
        for reason in shown:
            say(console, reason, indent=2)
        if more := len(decision.reasons) - len(shown):
            say(console, f"And {more:,} more, which `roadworthy accept` lists.", indent=2)
