"""`roadworthy compare`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.text import Text

from roadworthy.assurance.comparison import COLLISIONS, Difference, differences, gate, pair_up, regression, sides
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.units import read_number
from roadworthy.core.wording import figure, percent
from roadworthy.evaluation.results.labels import road_label
from roadworthy.evaluation.stored import read_summary
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting.console import STYLES
from roadworthy.reporting.terminal import say

SEEDS_LISTED = 20
_ENDINGS = {
    Verdict.PASSED: "the new agent is shown to be no worse, within {margin}",
    Verdict.FAILED: "the new agent is worse, by more than {margin} or by missing a requirement that the old one met",
    Verdict.INCONCLUSIVE: "this does not show that the new agent is no worse within {margin}",
}


def read_margin(text: str) -> float:
    """Only with its percent sign, since a bare 0.5 could mean a half or half a percent."""
    with located(f"--margin {text}"):
        if not text.strip().endswith("%") or not 0 < (points := read_number(text.strip()[:-1])) < 100:
            raise RoadworthyError("It must be a share of episodes between 0% and 100%. Write it like 0.5%.")
    return points / 100


def compare_all(console: Console, file: Path) -> None:
    """Prints the differences between every two agents of one run."""
    found = differences(pair_up(sides(read_summary(file)), None))
    _print_differences(console, found, [None] * len(found))


def run_gate(
    console: Console, old_file: Path, new_file: Path, old_agent: str | None, new_agent: str | None, margin: float
) -> Verdict:
    """Prints the differences between the two sides, and the verdict."""
    summaries = {file: read_summary(file) for file in dict.fromkeys([old_file, new_file])}
    with located(str(old_file)):
        old = sides(summaries[old_file], old_agent)
    with located(str(new_file)):
        new = sides(summaries[new_file], new_agent)
    pairs = pair_up(old, new)
    found = differences(pairs)
    verdicts = [gate(difference, margin, len(found)) for difference in found]
    _print_differences(console, found, verdicts)
    paired = {side.agent for side, _ in pairs}
    if new_agent is None and (missing := [agent for agent in old if agent not in paired]):
        say(console, f"Missing from the new summary: {', '.join(missing)}. Run them too, or choose one with --new.")
        verdicts.append(Verdict.INCONCLUSIVE)
    verdict = worst(verdicts)
    ending = _ENDINGS[verdict].format(margin=f"a margin of {percent(margin)} of episodes")
    say(console, f"Gate {verdict.value}: {ending}.", STYLES[verdict])
    return verdict


def _print_differences(console: Console, found: list[Difference], verdicts: Sequence[Verdict | None]) -> None:
    for (old, new), group in groupby(
        zip(found, verdicts, strict=True), lambda pair: (pair[0].old.agent, pair[0].new.agent)
    ):
        say(console, f"From {old} to {new}: episodes in violation", "bold")
        for difference, verdict in group:
            _print_difference(console, difference, verdict)
    console.print()
    say(
        console,
        f"{sum(one.real for one in found)} of {len(found)} differences are real (paired by seed, 95% over all).",
    )


def _print_difference(console: Console, difference: Difference, verdict: Verdict | None) -> None:
    (old, new), (lower, upper) = difference.rates, difference.bounds()
    finding = ("really worse" if new > old else "really better") if difference.real else "no difference shown"
    lead = Text.assemble((f"{verdict.value}  ", STYLES[verdict])) if verdict else Text()
    change = f"change {figure(100 * lower)} to {figure(100 * upper)} points, on {difference.episodes:,} seeds"
    if difference.repeats:
        change += f", which count as {difference.distinct:,} distinct"
    told = f"{percent(old)} to {percent(new)}, {finding} ({change})"
    if difference.measure != COLLISIONS and not difference.new.counts_violations:
        told = f"{difference.old.verdict} to {difference.new.verdict}, as a requirement on the whole run"
    road = road_label(difference.new.road, difference.new.traffic)
    say(console, lead + f"{difference.measure}: {told}, on {road}", indent=2)
    if verdict and regression(difference) is not Verdict.PASSED:
        before, now = difference.old.verdict, difference.new.verdict
        say(console, f"was {before}, is now {now}: {difference.new.message}", "dim", indent=4)
    if verdict and difference.newly_failing:
        more = len(difference.newly_failing) - SEEDS_LISTED
        seeds = ", ".join(map(str, difference.newly_failing[:SEEDS_LISTED]))
        if more > 0:
            seeds += f" and {more:,} more"
        say(console, f"newly failing seeds: {seeds}", "dim", indent=4)
