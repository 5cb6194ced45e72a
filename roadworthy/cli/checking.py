"""Feature files read without running behave, for the commands that need no more than their text."""

from collections.abc import Iterator
from typing import Any

from behave.configuration import Configuration

from roadworthy.api.session import hazard_tables
from roadworthy.assurance.analysis import read_analysis
from roadworthy.assurance.freshness import changes_since
from roadworthy.assurance.traceability import Listed, Traceability
from roadworthy.core.errors import Problems, RoadworthyError, located
from roadworthy.evaluation.options import FROM_CARD, Options, read_options
from roadworthy.evaluation.planning.applicability import (
    Dimensions,
    check_times,
    episodes_asked,
    lacking_lane,
    unbounded,
    unsettleable,
)
from roadworthy.evaluation.planning.enforced import shield_problems
from roadworthy.evaluation.stored import SUMMARY, read_summary
from roadworthy.language.features.project import FEATURES, Features, open_features, project_folder
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.vocabulary import Vocabulary


def behave_configuration(paths: list[str], defines: list[str]) -> Any:
    """As behave would have it for these arguments, behave.ini included."""
    return Configuration([*(f"--define={define}" for define in defines), "--", *paths])


def configured(paths: list[str] | None, defines: list[str] | None) -> tuple[Features, Options]:
    """The features that behave.ini selects, with their problems left in the suite, and its settings."""
    config = behave_configuration(paths or [FEATURES], defines or [])
    options = read_options(config.userdata)
    return open_features(config.paths, project_folder(config.paths[0]), config), options


def all_problems(features: Features, options: Options) -> list[RoadworthyError]:
    problems = list(features.suite.problems)
    for scenario in features.scenarios:
        try:
            problems += _further_problems(scenario, options, features.vocabulary)
        except RoadworthyError as error:
            problems.append(error)
    return Problems(problems).problems


def trace_hazards(features: Features, options: Options) -> tuple[Traceability, list[str]]:
    """With the verdicts of the last run, if there was one; and what was skipped in the tables."""
    tables, suite = hazard_tables(features.project, options), features.suite
    assert tables
    analysis = read_analysis(tables)
    if not analysis.hazards:
        raise RoadworthyError(
            " ".join(
                ["There is no hazard table. Put a CSV or xlsx file here; docs/hazards.md shows how.", *analysis.skipped]
            ),
            str(tables),
        )
    of_steps = [problem for scenario in suite.selected.values() for problem in scenario.problems]
    if unreadable := [problem for problem in suite.problems if problem not in of_steps and problem.where.count(":")]:
        raise unreadable[0]
    scenarios = [Listed.of_text(scenario.text) for scenario in [*suite.selected.values(), *suite.deselected]]
    if not (options.out / SUMMARY).exists():
        return Traceability(analysis.hazards, scenarios, []), analysis.skipped
    summary = read_summary(options.out)
    rows, not_run, changes = summary.results, summary.not_run, changes_since(summary, options.out)
    return Traceability(analysis.hazards, scenarios, rows, not_run, changes), analysis.skipped


def _further_problems(scenario: Scenario, options: Options, vocabulary: Vocabulary) -> Iterator[RoadworthyError]:
    yield from shield_problems(scenario, vocabulary)
    named = scenario.stated("road")
    road_id = named.value if named else options.road
    least, road = episodes_asked(scenario), Dimensions()
    if road_id == FROM_CARD:  # nothing is known of it without the agent
        return
    is_fixed = False
    if road_id != road.id or scenario.named("setting") or scenario.named("stage") or scenario.domain.traffic_behind:
        # highway-env takes over a second to import, so only features that say something about the road wait for it.
        from roadworthy.evaluation.planning.stated_road import stated_road
        from roadworthy.simulation.roads.catalogue import kind_of_road

        options.code.load()
        with located(named.where if named else f"-D road={road_id}"):
            kind_of_road(road_id)
        made = stated_road(scenario, road_id, {}, scenario.text.where).at_full_length()
        road, is_fixed = Dimensions.of(made), made.is_fixed_point
    check_times(scenario, road)
    if problem := lacking_lane(scenario, road, vocabulary):
        yield problem
    if is_fixed and not (options.sampled or scenario.domain.is_random):
        yield from unbounded(scenario)
    else:
        yield from unsettleable(scenario, options, least, road, vocabulary)
