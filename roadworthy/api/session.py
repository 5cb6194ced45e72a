"""The steps around an evaluation that behave and `evaluate` share: what acceptance rests on, and the record."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from roadworthy.assurance.analysis import hazard_files, read_analysis
from roadworthy.assurance.tables.identifiers import tag_key
from roadworthy.core.errors import Problems, RoadworthyError
from roadworthy.core.files import files_in, looks_like_feature, short_path
from roadworthy.core.sources import digests
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.results.result import Result
from roadworthy.language.features.project import FEATURES, STEPS, Features
from roadworthy.language.features.suite import TEXT, Suite, read_unselected
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.reporting.publishing import Run

if TYPE_CHECKING:
    from roadworthy.agents.agent import Agent
    from roadworthy.evaluation.planning.plan import Plan
    from roadworthy.evaluation.running.evaluation import Evaluation


def hazard_tables(project: Path | None, options: Options) -> Path | None:
    """The project's hazards/ need not exist, but what the user names must."""
    if options.hazards and not options.hazards.exists():
        raise RoadworthyError("There is no such file or folder. Check the path.", f"-D hazards={options.hazards}")
    return options.hazards or (Path(short_path(project / "hazards")) if project else None)


def plan_run(run: Run, features: Features, agents: Sequence["Agent"] = ()) -> "Plan":
    """Notes in `run` what acceptance rests on, whichever scenarios were selected. Raises all the problems."""
    required = _read_project(run, features)
    from roadworthy.evaluation.planning.plan import (
        make_plan,  # takes seconds, which a mistake above should not wait for
    )

    plan = make_plan(features.scenarios, run.options, features.vocabulary, agents)
    if plan.problems:
        raise Problems(plan.problems)
    run.sources |= digests(plan.code)
    checked = {id(check.scenario.text) for check in plan.checks}
    lacking = [(scenario.text, plan.not_run_for(scenario)) for scenario in required]
    run.not_run = [(text, agents) for text, agents in lacking if agents or id(text) not in checked]
    return plan


def record_results(run: Run, evaluation: "Evaluation", results: Sequence[Result]) -> None:
    run.results, run.sources = results, digests(evaluation.files_read) | run.sources
    if run.analysis.hazards:  # or no agent could be accepted
        run.behaviour = evaluation.behaviour()


def _read_project(run: Run, features: Features) -> list[Scenario]:
    """Returns the scenarios that an acceptance needs, of each agent that they apply to."""
    suite, project = features.suite, features.project
    files = [*(Path(feature.filename) for feature in suite.features if feature.filename != TEXT), *features.code]
    run.places = {"features": "", "steps": "", "hazards": ""}
    run.deselected = [scenario.text for scenario in suite.deselected]
    if tables := hazard_tables(project, run.options):
        files += hazard_files(tables)
        run.places["hazards"] = str(tables)
    of_project, rest = [], Suite()
    if project:
        folder = Path(short_path(project / FEATURES))
        of_project = files_in(folder)
        files += [*filter(looks_like_feature, of_project), *(project / STEPS).glob("*.py")]
        run.places |= {"features": str(folder), "steps": short_path(project / STEPS)}
        rest = read_unselected(folder, suite, features.grammar, features.language)
    run.sources |= digests(files)
    run.analysis = read_analysis(tables) if tables else run.analysis
    run.problems = [f"Not run: {problem}" for problem in rest.problems] + run.analysis.unread
    own = {file.resolve() for file in of_project}
    constraints = {tag_key(name) for hazard in run.analysis.hazards for name in hazard.constraints}
    return [
        scenario
        for scenario in (*features.scenarios, *suite.deselected, *rest.deselected)
        if Path(scenario.text.file).resolve() in own or constraints & set(map(tag_key, scenario.text.tags))
    ]
