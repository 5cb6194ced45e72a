"""A hunt: each scenario searched for violations, and the distinct ones written down as features."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from roadworthy.agents.function import Function
from roadworthy.core.constraint import Requirement
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.isolation import single_threaded
from roadworthy.core.wording import counted
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import Check, make_plan
from roadworthy.evaluation.planning.stage_checks import harmless_actors
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.tallies.accidents import weighs_collisions
from roadworthy.monitoring.verdict import Verdict
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.default_spaces import default_space
from roadworthy.search.escapes import can_search, describe
from roadworthy.search.feature_writing import enforced_text, feature_text, title_of
from roadworthy.search.mapping import FailureMap, chosen_ranges, map_failures
from roadworthy.search.optimising import SearchResult, search
from roadworthy.search.problem import Failure, Problem
from roadworthy.search.shrinking import distinct
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.crosscheck import check_engine, confirm_once
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.film import Film, film
from roadworthy.simulation.roads.road import Road, make_road

DEFAULT_SECONDS = 12  # of an episode in the default space of a highway


@dataclass
class DistinctFailure:
    """One distinct failure, as the report shows it."""

    title: str
    alike: int
    verdict: str
    feature: str
    file_name: str
    film: Film
    failure: Failure


@dataclass
class Outcome:
    scenario: str
    space: list[str]
    budget: int
    searched: SearchResult
    thens: list[str]  # as written, without the averages
    problem: Problem
    steps: list[str]  # the scenario's, as written
    tags: tuple[str, ...]
    distinct: list[DistinctFailure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on staged vehicles that may test nothing
    failure_map: FailureMap | None = None
    mapped: int | None = None  # the place in `distinct` of the failure that the map passes through

    @property
    def verdict(self) -> Verdict:
        """Of the search: passing means only that it put every Then to the test, and found nothing."""
        if self.searched.violating:
            return Verdict.FAILED
        return Verdict.PASSED if self.searched.judged.all() and not self._is_cut_short else Verdict.INCONCLUSIVE

    @property
    def _is_cut_short(self) -> bool:
        """Most episodes had an accident that no Then is about."""
        thens = [then for then in self.problem.constraint.thens if isinstance(then, Requirement)]
        is_weighed = any(weighs_collisions(then, self.problem.vocabulary) for then in thens)
        return 2 * (self.searched.departures + (0 if is_weighed else self.searched.collisions)) > self.searched.episodes

    @property
    def accidents(self) -> str:
        """Where nothing was violated, which would otherwise read as if nothing had happened."""
        searched = self.searched
        counts = {"collided": searched.collisions, "left the road": searched.departures}
        happened = " and ".join(f"{what} in {count:,}" for what, count in counts.items() if count)
        if searched.violating or not happened:
            return ""
        episodes = counted(searched.episodes, "searched episode")
        return f"But the agent {happened} of {episodes}, which this scenario does not count as a violation."

    @property
    def sentence(self) -> str:
        searched = self.searched
        used = f"{searched.episodes:,} of a budget of {counted(self.budget, 'episode')}"
        if self.verdict is Verdict.INCONCLUSIVE and not searched.triggered:
            return (
                f"Inconclusive: its Given and When never occurred in {used}, so nothing was tested. "
                "Stage a situation in which they do."
            )
        if self.verdict is Verdict.INCONCLUSIVE and searched.judged.all():
            return (
                f"Inconclusive: nothing was found in {used}, but most had an accident that this scenario does not "
                'judge. Add "And the agent does not collide", or "does not leave the road".'
            )
        if self.verdict is Verdict.INCONCLUSIVE:
            return (
                f'Inconclusive: "{self.thens[searched.judged.argmin()]}" never reached an outcome in {used}, though '
                f"Given and When occurred in {searched.triggered:,}. Lengthen the episodes, or stage the situation "
                "sooner."
            )
        if not searched.violating:
            return (
                f"Nothing was found in {used}. That is no proof that there is nothing to find. "
                f"It was put to the test in {searched.judged.min():,} of them."
            )
        unavoidable = len(searched.failures) - len(searched.avoidable)
        return (
            f"{searched.violating:,} violated, in {used}. Of the {len(searched.failures)} examined, "
            f"{len(searched.avoidable)} were avoidable, and for {unavoidable} no escape was found."
        )


def is_searchable(scenario: Scenario) -> bool:
    """An average has no single episode that violates it."""
    return any(isinstance(then, Requirement) for then in scenario.constraint.thens)


class Hunt:
    """The scenarios share the budget. `mapped` names the two ranges of the maps, if the user has chosen them."""

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        vocabulary: Vocabulary,
        options: Options,
        budget: int,
        mapped: Sequence[str],
    ) -> None:
        searchable = [one.for_any_agent() for one in scenarios if is_searchable(one)]
        if not 0 < len(searchable) <= budget:
            raise RoadworthyError(
                "There is no scenario to hunt, or less than an episode for each. Add one, or raise --budget."
            )
        plan = make_plan(searchable, options, vocabulary)
        plan.insist()
        if len(plan.checks) > len(searchable):
            raise RoadworthyError("A hunt is for one agent. Name one file.", f"--agent {options.agents}")
        self.agent = plan.checks[0].run.agent
        self._checks, self._share = plan.checks, budget // len(searchable)
        self._problems = [_problem(check, vocabulary, options.seed) for check in plan.checks]
        self._axes = [chosen_ranges(problem.road, mapped) for problem in self._problems]
        self._mapped = mapped

    def outcomes(self) -> Iterator[Outcome]:
        with single_threaded():
            for check, problem, axes in zip(self._checks, self._problems, self._axes, strict=True):
                yield _hunt_one(check, problem, self._share, axes, self._mapped, self._shield_text(check))

    def _shield_text(self, check: Check) -> str:
        """What a written feature needs besides its scenario, to be driven behind the same shield."""
        if not self.agent.shielded or _own_shield(check):
            return ""
        enforced = [
            one for one in self._checks if one is not check and one.scenario.is_enforced and not _own_shield(one)
        ]
        return "".join(enforced_text(one.scenario, self.agent.spelling) for one in enforced)


def _own_shield(check: Check) -> str:
    own = check.run.shield.own if check.run.shield else None
    return f"{own.module}:{own.name}" if isinstance(own, Function) else ""


def _problem(check: Check, vocabulary: Vocabulary, seed: int) -> Problem:
    road = check.run.road
    with located(check.scenario.text.where):
        if not can_search(road):
            lacking = uncovered(road) or ("an agent without actions" if road.self_driving else "episodes this large")
            raise RoadworthyError(f"A hunt runs on the compiled engine, and cannot cover {lacking}.")
        if not (road.stage or road.domain.settings or road.domain.traffic_behind):
            road = _with_default_space(road, check.scenario)
        check_engine(road)
    return Problem(road, check.run.policy, check.scenario.constraint, vocabulary, seed)


def _with_default_space(road: Road, scenario: Scenario) -> Road:
    """A road that cannot be staged is searched by its seeds."""
    stage, stated = default_space(road), scenario.named("setting")
    if stage is None:
        return road
    duration = {} if "duration" in stated or stage.at_junction else {"duration": DEFAULT_SECONDS}
    staged = make_road(road.id, json.loads(road.changes) | duration, stage, road.domain).at_full_length()
    return replace(staged, guarded=road.guarded)


def _space_in_words(road: Road) -> list[str]:
    ranges = [f"{name} {span.written()}" for name, span in (*road.domain.settings, *road.domain.parameters)]
    return [*ranges, *road.domain.steps(), *(road.stage.steps() if road.stage else ["random traffic"])]


def _hunt_one(
    check: Check, problem: Problem, budget: int, axes: list[int], names: Sequence[str], shield_text: str
) -> Outcome:
    searched = search(problem, budget, np.random.default_rng(problem.seed))
    steps = zip(check.scenario.then_steps, problem.constraint.thens, strict=True)
    thens = [step.text for step, then in steps if isinstance(then, Requirement)]
    text, space = check.scenario.text, _space_in_words(problem.road)
    if check.run.shield:
        space.append(f"behind a shield: {check.run.shield.description()}")
    outcome = Outcome(text.title, space, budget, searched, thens, problem, text.wording, tuple(text.tags))
    outcome.notes = list(harmless_actors(check.scenario, check.run.road))
    outcome.distinct = [_written(check, problem, *alike, shield_text) for alike in distinct(problem, searched.failures)]
    if len(axes) == 2 and outcome.verdict is not Verdict.INCONCLUSIVE:  # or it would be green for want of a test
        outcome.mapped, outcome.failure_map = _map(outcome, axes, names)
    return outcome


def _map(outcome: Outcome, axes: list[int], names: Sequence[str]) -> tuple[int | None, FailureMap]:
    """Through the first failure shown that has kept the ranges to map, and with its place."""
    for place, failure in enumerate(shown.failure for shown in outcome.distinct):
        kept = {one.name.casefold() for one in failure.searched.space.ranges}
        if kept.issuperset(map(str.casefold, names)) and len(own := chosen_ranges(failure.searched, names)) == 2:
            return place, map_failures(replace(outcome.problem, road=failure.searched), own, failure)
    found = outcome.searched.avoidable or outcome.searched.failures
    return None, map_failures(outcome.problem, axes, next(iter(found), None))


def _written(check: Check, problem: Problem, failure: Failure, alike: int, shield_text: str) -> DistinctFailure:
    """Both the failure and its escape are confirmed on highway-env."""
    shot = film(failure.road, COMPILED, failure.seed, failure.actions)
    if failure.escape:
        confirm_once(failure.road, failure.seed, failure.escape.actions)
    agent = check.run.agent.spelling
    text = feature_text(
        failure, check.scenario, agent, problem.vocabulary, problem.varies_with_seed, _own_shield(check)
    )
    text += shield_text
    words = re.sub(r"\W+", "-", check.scenario.text.title.casefold())[:40].strip("-")
    name = f"{words}-{hashlib.sha256(text.encode()).hexdigest()[:8]}.feature"
    return DistinctFailure(title_of(failure), alike, describe(failure.escape), text, name, shot, failure)
