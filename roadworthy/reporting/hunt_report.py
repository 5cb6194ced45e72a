"""What a hunt shows and leaves: lines on the console, a page, and a feature file with a replay for each failure."""

from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from roadworthy.core.files import write_together
from roadworthy.reporting.animation import Marks, as_gif, other_vehicle
from roadworthy.reporting.failure_map import map_picture
from roadworthy.reporting.pages import render
from roadworthy.reporting.terminal import say
from roadworthy.search.hunt import Outcome

PAGE = "hunt.html"


def print_outcome(console: Console, outcome: Outcome, out: Path) -> None:
    say(console, outcome.scenario, "bold")
    say(console, outcome.sentence, indent=2)
    for failure in outcome.distinct:
        say(console, f"{out / failure.file_name}: {failure.title}. {failure.verdict}", indent=4)


def write_hunt(agent: str, outcomes: Sequence[Outcome], out: Path) -> Path:
    """A feature file that is there already stays as it is. Returns the page."""
    failures = [failure for outcome in outcomes for failure in outcome.distinct]
    replays = {
        one.file_name: as_gif(one.film, Marks(0, one.tick, True, other_vehicle(one.film, one.tick))) for one in failures
    }
    maps = [outcome.failure_map and map_picture(outcome.failure_map) for outcome in outcomes]
    files = {
        out / PAGE: render("hunt.html", agent=agent, outcomes=outcomes, maps=maps, replays=replays, out=out).encode()
    }
    for failure in failures:
        if not (file := out / failure.file_name).exists():
            files |= {file: failure.feature.encode(), file.with_suffix(".gif"): replays[failure.file_name]}
    write_together(files)
    return out / PAGE
