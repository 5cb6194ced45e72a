"""Allure's result files: one test for each scenario and agent."""

import hashlib
import html
import json
import re
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
from allure_commons import model2 as allure
from allure_commons.mapping import labels_set, parse_tag

from roadworthy.campaign.result import Result
from roadworthy.files import write_atomically
from roadworthy.language.scenario import StepText
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.sentences import explain, explain_result, percent
from roadworthy.reporting.summary import rate_bounds

RESULTS = "allure-results"
INCONCLUSIVE = "Inconclusive: "  # starts the message by which Allure sorts a test into that category

_OUR_FILE = re.compile(r"roadworthy-[0-9a-f]{32}-(result\.json|attachment\.\w+)")
_STATUS = {
    Verdict.PASSED: allure.Status.PASSED,
    Verdict.FAILED: allure.Status.FAILED,
    Verdict.INCONCLUSIVE: allure.Status.BROKEN,
    Verdict.ERROR: allure.Status.BROKEN,
}


def our_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("roadworthy-*") if _OUR_FILE.fullmatch(path.name))


def write_results(folder: Path, results: Sequence[Result], started: float, stopped: float) -> None:
    """Replaces the results of an earlier run, and leaves any other file alone."""
    files: dict[str, str] = {}
    for result in results:
        text = result.scenario.text
        identity = [Path(text.file).name, text.feature, text.title, result.agent]
        while f"roadworthy-{_digest(identity)}-result.json" in files:  # two scenarios with one title
            identity.append("again")
        test = _test(result, _digest(identity))
        test.start, test.stop = round(started * 1000), round(stopped * 1000)
        files[f"roadworthy-{test.historyId}-result.json"] = json.dumps(attrs.asdict(test, filter=lambda _, v: bool(v)))
    for name, content in files.items():
        write_atomically(folder / name, content)
    for path in our_files(folder):
        if path.name not in files:
            path.unlink()


def _digest(identity: list[str]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _details(verdict: Verdict, message: str) -> Any:
    return allure.StatusDetails(message=INCONCLUSIVE * (verdict is Verdict.INCONCLUSIVE) + message)


def _test(result: Result, identity: str) -> Any:
    text = result.scenario.text
    tags = [parse_tag(tag) for tag in text.tags]
    groups = {"feature": text.feature, "story": text.title, "parentSuite": text.feature, "suite": text.title}
    labels = [allure.Label(name, value) for name, value in {**groups, "framework": "behave"}.items()]
    conditions = {"agent": result.agent, "road": result.road, "engine": result.engine}
    return allure.TestResult(
        uuid=str(uuid.uuid4()),
        historyId=identity,
        testCaseId=identity,
        name=f"{text.title} [{result.agent}]" if result.agent else text.title,
        fullName=f"{text.feature}: {text.title} [{result.agent}] {identity[:8]}",
        titlePath=[text.feature, text.title],
        status=_STATUS[result.verdict],
        statusDetails=_details(result.verdict, explain_result(result)),
        descriptionHtml=_description(result),
        parameters=[
            allure.Parameter(name, value, excluded=name != "agent") for name, value in conditions.items() if value
        ],
        labels=labels + list(labels_set([tag for tag in tags if isinstance(tag, allure.Label)])),
        links=[tag for tag in tags if isinstance(tag, allure.Link)],
        steps=[_step(result, step) for step in text.steps],
    )


def _step(result: Result, step: StepText) -> Any:
    rows = [cells for _, cells in (step.table or [])[1:] if len(cells) == 2]
    shown = allure.TestStepResult(
        name=f"{step.keyword} {step.text}", parameters=[allure.Parameter(*cells) for cells in rows]
    )
    places = [place for place, then in enumerate(result.scenario.then_steps) if then is step]
    if not result.findings:
        shown.status = allure.Status.SKIPPED
    elif places:
        verdict = result.findings[places[0]].verdict
        shown.status, shown.statusDetails = _STATUS[verdict], _details(verdict, explain(result, places[0]))
    else:
        shown.status = allure.Status.PASSED
    return shown


def _description(result: Result) -> str:
    prose = html.escape(result.scenario.text.description)
    if not result.findings:
        return f"<p>{prose}</p>" if prose else ""
    totals, tally, counts = result.totals, result.tally, result.tally.counts
    lower, upper = rate_bounds(result)
    figures = {
        "Episodes": f"{totals.episodes:,}, on the {result.engine} engine",
        "Decisions": f"{totals.decisions:,}",
        "Given held": f"{tally.given:,}",
        "Given and When held": f"{tally.when:,}",
        "Violations": f"{counts.violations:,}",
        "Unfinished windows": f"{counts.unfinished:,}",
        "Triggered episodes": f"{counts.triggered_episodes:,}",
        "Violating episodes": f"{counts.violating_episodes:,}",
        "Rate of violating episodes, 95% bounds": f"{percent(lower)} to {percent(upper)}",
        "Collisions": f"{totals.collisions:,}",
        "Mean reward": f"{totals.mean_reward:.2f}",
        "Mean speed": f"{totals.mean_speed:.1f} m/s",
    }
    rows = "".join(f"<tr><td>{name}</td><td>{value}</td></tr>" for name, value in figures.items())
    return f"<p>{prose}</p><table>{rows}</table>"
