"""What a hunt shows and leaves: lines on the console, a page, and a feature file with a replay for each failure."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup
from rich.console import Console

from roadworthy.agents.agent import Agent
from roadworthy.core.files import write_together
from roadworthy.core.trace import ActionLog
from roadworthy.core.wording import counted
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting.animation import Marks, as_gif
from roadworthy.reporting.failure_map import map_picture
from roadworthy.reporting.pages import render
from roadworthy.reporting.player import asset, player_assets, players_html
from roadworthy.reporting.replay_data import FilmedFailure, replay_data
from roadworthy.reporting.terminal import say
from roadworthy.search.hunt import DistinctFailure, Outcome
from roadworthy.search.problem import Problem
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.film import film

PAGE = "hunt.html"

_RESULTS = {Verdict.FAILED: "violated", Verdict.PASSED: "nothing found", Verdict.INCONCLUSIVE: "not tested"}
_HEADLINES = _RESULTS | {Verdict.PASSED: "with nothing found"}


def print_outcome(console: Console, outcome: Outcome, out: Path) -> None:
    say(console, outcome.scenario, "bold")
    say(console, outcome.sentence, indent=2)
    if outcome.accidents:
        say(console, outcome.accidents, "yellow", indent=2)
    for note in outcome.notes:
        say(console, f"Note: {note}", "yellow", indent=2)
    for failure in outcome.distinct:
        say(console, f"{out / failure.file_name}: {failure.title}. {failure.verdict}", indent=4)


def write_failures(outcome: Outcome, out: Path) -> None:
    """A feature file that is there already stays as it is."""
    problem = outcome.problem
    for one in outcome.distinct:
        if not (file := out / one.file_name).exists():
            filmed = FilmedFailure.find(one.film, problem.constraint, problem.vocabulary, one.failure.tick)
            marks = Marks(0, one.failure.tick, True, filmed.other if filmed else None)
            write_together({file: one.feature.encode(), file.with_suffix(".gif"): as_gif(one.film, marks)})


def write_hunt(agent: Agent, outcomes: Sequence[Outcome], out: Path) -> Path:
    """Returns the page."""
    page = render(
        "hunt.html",
        agent=agent,
        outcomes=outcomes,
        out=out,
        verdict=worst([outcome.verdict for outcome in outcomes]),
        headline=_headline(outcomes),
        results=_RESULTS,
        maps=[outcome.failure_map and map_picture(outcome.failure_map) for outcome in outcomes],
        players={one.file_name: _player(one, outcome.problem) for outcome in outcomes for one in outcome.distinct},
        style=asset("page.css"),
        player_assets=player_assets(),
    )
    write_together({out / PAGE: page.encode()})
    return out / PAGE


def _headline(outcomes: Sequence[Outcome]) -> str:
    verdicts = [outcome.verdict for outcome in outcomes]
    found = [f"{verdicts.count(verdict)} {word}" for verdict, word in _HEADLINES.items() if verdict in verdicts]
    return f"Of {counted(len(outcomes), 'scenario')}: {', '.join(found)}."


def _player(shown: DistinctFailure, problem: Problem) -> Markup:
    failure, escape = shown.failure, shown.failure.escape
    filmed = FilmedFailure.find(shown.film, problem.constraint, problem.vocabulary, failure.tick)
    if not filmed:
        return players_html({"replays": [{"title": "", "caption": f"It has no replay. {shown.verdict}", "data": None}]})
    if escape:
        shot = film(failure.road, COMPILED, failure.seed, ActionLog(escape.actions))
        data = replay_data(filmed, shot, escape.seconds)
    else:
        data = replay_data(filmed)
    caption = f"At {filmed.example.seconds:.2f} s, {filmed.example.measured}. {shown.verdict}"
    return players_html({"replays": [{"title": "", "caption": caption, "data": data}]})
