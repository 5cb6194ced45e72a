"""`roadworthy hunt`."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from rich.console import Console
from threadpoolctl import threadpool_limits

from roadworthy.campaign.crosscheck import check_engine, confirm
from roadworthy.campaign.options import Options
from roadworthy.campaign.plan import Check, make_plan
from roadworthy.errors import RoadworthyError, located
from roadworthy.evidence.animation import Marks, as_gif, other_vehicle
from roadworthy.files import check_writable, short_path, write_together
from roadworthy.language.constraint import Requirement
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenario import Scenario
from roadworthy.language.stage import AGENT, Actor, Behaviour, Span, Stage
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting import pages
from roadworthy.reporting.terminal import counted, say
from roadworthy.search.escapes import can_search, describe
from roadworthy.search.hunting import Haul, hunt
from roadworthy.search.mapping import chosen_ranges, safety_map
from roadworthy.search.quarry import Failure, Quarry
from roadworthy.search.shrinking import distinct
from roadworthy.search.writing import feature_text, title_of
from roadworthy.simulation.compiled.engine import uncovered
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.film import film
from roadworthy.simulation.road import Road, make_road

DEFAULT_SECONDS = 12  # of an episode in the default space
REPORT = "hunt.html"


def default_space(lanes: int) -> Stage:
    """A leader that may brake, a neighbour that may cut in, one that blocks the other side, and a follower."""
    own, speeds = min(1, lanes - 1), Span(18, 28)

    def lane(shift: int) -> Span:
        return Span(own + shift, own + shift)

    actors = [
        Actor("lead", lane(0), speeds, Span(20, 80), Behaviour.BRAKES, time=Span(0, 5), braking=Span(0, 5)),
        Actor("left", lane(-1), speeds, Span(5, 60), Behaviour.CUTS_IN, time=Span(0, 12)),
        Actor("right", lane(1), speeds, Span(-30, 40), Behaviour.HOLDS_SPEED),
        Actor("follower", lane(0), speeds, Span(-60, -20)),
    ]
    return Stage(Actor(AGENT, lane(0), Span(20, 28)), tuple(one for one in actors if 0 <= one.lane.low < lanes))


@dataclass
class Catch:
    """One distinct failure, as the report shows it."""

    title: str
    alike: int
    verdict: str
    feature: str
    file: Path
    replay: bytes


@dataclass
class Outcome:
    scenario: str
    space: list[str]
    budget: int
    haul: Haul
    thens: list[str]  # as written, without the averages
    catches: list[Catch] = field(default_factory=list)
    picture: bytes | None = None

    @property
    def verdict(self) -> Verdict:
        """Of the search: passing means only that it put every Then to the test, and found nothing."""
        if self.haul.violating:
            return Verdict.FAILED
        return Verdict.PASSED if self.haul.judged.all() else Verdict.INCONCLUSIVE

    @property
    def sentence(self) -> str:
        haul = self.haul
        used = f"{haul.episodes:,} of a budget of {counted(self.budget, 'episode')}"
        if self.verdict is Verdict.INCONCLUSIVE and not haul.triggered:
            return (
                f"Inconclusive: its Given and When never occurred in {used}, so nothing was tested. "
                "Stage a situation in which they do."
            )
        if self.verdict is Verdict.INCONCLUSIVE:
            return (
                f'Inconclusive: "{self.thens[haul.judged.argmin()]}" never reached an outcome in {used}, though Given '
                f"and When occurred in {haul.triggered:,}. Lengthen the episodes, or stage the situation sooner."
            )
        if not haul.violating:
            return (
                f"Nothing was found in {used}. That is no proof that there is nothing to find. "
                f"It was put to the test in {haul.judged.min():,} of them."
            )
        unavoidable = len(haul.failures) - len(haul.avoidable)
        return (
            f"{haul.violating:,} violated, in {used}. Of the {len(haul.failures)} examined, {len(haul.avoidable)} were "
            f"avoidable, and for {unavoidable} no escape was found."
        )


def run_hunt(
    scenarios: Sequence[Scenario],
    vocabulary: Vocabulary,
    options: Options,
    budget: int,
    out: Path,
    mapped: list[str] | None,
    console: Console,
) -> Verdict:
    """Returns the worst verdict of any scenario. The scenarios share the budget."""
    searchable = [
        one.for_any_agent() for one in scenarios if any(isinstance(then, Requirement) for then in one.constraint.thens)
    ]
    if len(searchable) < len(scenarios):
        say(
            console,
            f"Note: a hunt leaves out averages: {counted(len(scenarios) - len(searchable), 'scenario')}.",
        )
    if not 0 < len(searchable) <= budget:
        raise RoadworthyError(
            "There is no scenario to hunt, or less than an episode for each. Add one, or raise --budget."
        )
    plan = make_plan(searchable, options, vocabulary)
    if problem := next(filter(None, [*plan.problems, *(check.problem for check in plan.checks)]), None):
        raise problem
    if len(plan.checks) > len(searchable):
        raise RoadworthyError("A hunt is for one agent. Name one file.", f"--agent {options.agents}")
    quarries = [_quarry(check, vocabulary, options.seed) for check in plan.checks]
    axes = [chosen_ranges(quarry.stage, mapped) for quarry in quarries]
    check_writable(out)
    outcomes, share = [], budget // len(quarries)
    with threadpool_limits(1):
        for check, quarry, ranges in zip(plan.checks, quarries, axes, strict=True):
            outcomes.append(_hunt_one(check, quarry, share, ranges, out))
            _print(console, outcomes[-1])
    files = {out / REPORT: pages.hunt(plan.checks[0].drive.agent.name, outcomes).encode()}
    for catch in (catch for outcome in outcomes for catch in outcome.catches if not catch.file.exists()):
        files |= {catch.file: catch.feature.encode(), catch.file.with_suffix(".gif"): catch.replay}
    write_together(files)
    say(console, f"The report is {out / REPORT}. Searched episodes say nothing of how often anything happens.")
    return worst([outcome.verdict for outcome in outcomes])


def _quarry(check: Check, vocabulary: Vocabulary, seed: int) -> Quarry:
    road = check.drive.road
    with located(check.scenario.text.where):
        if not can_search(road):
            lacking = uncovered(road) or ("an agent without actions" if road.self_driving else "episodes this large")
            raise RoadworthyError(f"A hunt runs on the compiled engine, and cannot cover {lacking}.")
        road = road if road.stage else _with_default_space(road, check.scenario)
        check_engine(road)
    return Quarry(road, check.drive.policy, check.scenario.constraint, vocabulary, seed)


def _with_default_space(road: Road, scenario: Scenario) -> Road:
    duration = {} if "duration" in scenario.named("setting") else {"duration": DEFAULT_SECONDS}
    staged = make_road(road.id, json.loads(road.changes) | duration, default_space(road.config["lanes_count"]))
    return staged.at_full_length()


def _hunt_one(check: Check, quarry: Quarry, budget: int, ranges: list[int], out: Path) -> Outcome:
    haul = hunt(quarry, budget, np.random.default_rng(quarry.seed))
    steps = zip(check.scenario.then_steps, quarry.constraint.thens, strict=True)
    thens = [step.text for step, then in steps if isinstance(then, Requirement)]
    outcome = Outcome(check.scenario.text.title, quarry.stage.steps(), budget, haul, thens)
    outcome.catches = [_catch(check, quarry, failure, alike, out) for failure, alike in distinct(quarry, haul.failures)]
    if len(ranges) == 2 and outcome.verdict is not Verdict.INCONCLUSIVE:  # or it would be green for want of a test
        outcome.picture = safety_map(quarry, ranges, next(iter(haul.avoidable or haul.failures), None))
    return outcome


def _catch(check: Check, quarry: Quarry, failure: Failure, alike: int, out: Path) -> Catch:
    """Both the failure and its escape are confirmed on highway-env."""
    for actions in (failure.actions, *([failure.escape.actions] if failure.escape else [])):
        confirm(failure.road, quarry.seed, actions)
    source = check.drive.agent.source
    agent = (
        short_path(source)
        if isinstance(source, Path)
        else source
        if isinstance(source, str)
        else f"{source.module}:{source.name}"
    )
    text = feature_text(failure, check.scenario, agent, Grammar(quarry.vocabulary))
    words = re.sub(r"\W+", "-", check.scenario.text.title.casefold())[:40].strip("-")
    shot = film(failure.road, COMPILED, quarry.seed, failure.actions)
    replay = as_gif(shot, Marks(0, failure.tick, True, other_vehicle(shot, failure.tick)))
    file = out / f"{words}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.feature"
    return Catch(title_of(failure), alike, describe(failure.escape), text, file, replay)


def _print(console: Console, outcome: Outcome) -> None:
    say(console, outcome.scenario, "bold")
    say(console, outcome.sentence, indent=2)
    for catch in outcome.catches:
        say(console, f"{catch.file}: {catch.title}. {catch.verdict}", indent=4)
