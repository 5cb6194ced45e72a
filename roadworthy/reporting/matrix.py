"""The traceability matrix on the console."""

from itertools import product

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from roadworthy.assurance.traceability import Coverage, Traceability, waivers, without_scenario
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.console import STYLES
from roadworthy.reporting.terminal import say


def print_matrix(console: Console, traced: Traceability) -> None:
    table = Table("hazard", "constraint", "scenario", "verdicts", box=box.SIMPLE_HEAD, show_edge=False, leading=1)
    for hazard in traced.hazards:
        lead = Text.assemble((f"{hazard.id} ({hazard.rating.label})\n", "bold"), hazard.description)
        for constraint in hazard.constraints or ["none"]:
            cells = [
                (Text(one.title), _verdicts(traced.agents_by_state(one))) for one in traced.scenarios_of(constraint)
            ]
            for scenario, verdicts in cells or [(Text(without_scenario(hazard), "yellow"), Text())]:
                table.add_row(lead, Text(constraint), scenario, verdicts)
                lead = Text()
    console.print(table)
    for change in dict.fromkeys(change for changes in traced.out_of_date.values() for change in changes):
        say(console, change, "yellow")
    for waiver in waivers(traced.hazards):
        say(console, waiver, "yellow")
    for hazard in traced.unconstrained():
        say(console, f"{hazard.id} ({hazard.rating.label}) has no constraint ({hazard.where}).", "yellow")
    for name, hazard in traced.uncovered().items():
        say(console, f"{name} has no scenario ({hazard.where}).", "yellow")
    for hazard, agent in product(traced.hazards, traced.agents):
        for name in hazard.constraints if not traced.out_of_date.get(agent) else ():
            if lack := traced.lack_of_evidence(hazard, name, agent):
                say(console, f"For {agent}, {name} {lack}.", "yellow")
    for tag in traced.stray_tags():
        say(console, f"@{tag} has no row in the hazard table.", "yellow")


def _verdicts(groups: dict[Verdict | Coverage, list[str]]) -> Text:
    lines = [
        Text.assemble((f"{state}: ", STYLES[state] if isinstance(state, Verdict) else "yellow"), ", ".join(agents))
        for state, agents in groups.items()
    ]
    return Text("\n").join(lines) if lines else Text(Coverage.NOT_RUN, "yellow")
