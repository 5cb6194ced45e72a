"""Allure's result files: one test for each scenario and agent, and what belongs to the whole run."""

import hashlib
import json
import mimetypes
import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import attrs
from allure_commons import model2 as allure
from allure_commons.mapping import labels_set, parse_tag

from roadworthy.assurance.tables.ratings import ALLURE_SEVERITIES
from roadworthy.assurance.traceability import Traceability
from roadworthy.evaluation.results.explanations import INCONCLUSIVE, explain
from roadworthy.evaluation.results.provenance import flattened
from roadworthy.evaluation.results.result import Attachment, Result
from roadworthy.evaluation.summary import Row, Summary
from roadworthy.language.scenarios.texts import StepText
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting import pages
from roadworthy.reporting.sign_off import sign_off

SIGN_OFF = "roadworthy-sign-off-attachment.html"
GLOBALS = "roadworthy-run-globals.json"
ENVIRONMENT, CATEGORIES = "environment.properties", "categories.json"
CATEGORY_RULES = (
    {"name": "Violated constraints", "matchedStatuses": ["failed"]},
    {"name": "Inconclusive", "matchedStatuses": ["broken"], "messageRegex": f"{INCONCLUSIVE}[\\s\\S]*"},
    {"name": "Could not be checked", "matchedStatuses": ["broken"], "messageRegex": f"(?!{INCONCLUSIVE})[\\s\\S]*"},
)

_OUR_FILE = re.compile(r"roadworthy-([0-9a-f]{32}|sign-off|run)-(result\.json|globals\.json|attachment\.\w+)")
_SIGNATURE = "Written by Roadworthy"  # in the two files whose names Allure fixes
_STATUS = {
    Verdict.PASSED: allure.Status.PASSED,
    Verdict.FAILED: allure.Status.FAILED,
    Verdict.INCONCLUSIVE: allure.Status.BROKEN,
    Verdict.ERROR: allure.Status.BROKEN,
}


def is_ours(path: Path) -> bool:
    if path.name in (ENVIRONMENT, CATEGORIES):
        return _SIGNATURE.encode() in path.read_bytes()
    return bool(_OUR_FILE.fullmatch(path.name))


def our_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.is_file() and is_ours(path))


def address_of(uuid: str) -> str:
    """Of a test, in the built report."""
    return hashlib.md5(uuid.encode(), usedforsecurity=False).hexdigest()


class AllureFiles:
    """`contents` has them by name."""

    def __init__(self, summary: Summary, started: float) -> None:
        self._summary, self._traced, self._started = summary, Traceability.of_summary(summary), round(started * 1000)
        categories = [rule | {"description": _SIGNATURE} for rule in CATEGORY_RULES]
        lines = [f"{_escaped(name)}={_escaped(value)}" for name, value in flattened(summary.provenance).items()]
        self.contents = {
            CATEGORIES: json.dumps(categories).encode(),
            ENVIRONMENT: "\n".join([f"# {_SIGNATURE}", *lines]).encode(),
        }

    def add_tests(self, results: Sequence[Result]) -> None:
        for place, (result, row) in enumerate(zip(results, self._summary.results, strict=True)):
            test = self._test(result, row)
            test.start = self._started + place  # Allure lists tests by their start
            test.stop = test.start + round(result.seconds * 1000)
            for step in test.steps:
                step.start, step.stop = test.start, test.stop if step is test.steps[-1] else test.start
            self._add_json(f"roadworthy-{row.id}-result.json", test)

    def add_overview(self, figures: Mapping[str, bytes]) -> None:
        links = {row.id: address_of(self._uuid(row)) for row in self._summary.results}
        day = date.fromtimestamp(self._started / 1000)
        self.contents[SIGN_OFF] = sign_off(self._summary, {}, figures, links, day).encode()
        attachments = [
            self._attach(Attachment(name, name.rsplit(".", 1)[1], content)) for name, content in figures.items()
        ]
        attachments.insert(0, allure.Attachment("Sign-off page", SIGN_OFF, "text/html"))
        shared = [allure.GlobalAttachment(one.name, one.source, one.type, self._started) for one in attachments]
        self._add_json(GLOBALS, allure.Globals(shared))

    def _uuid(self, row: Row) -> str:
        return f"{row.id}-{self._started}"

    def _add_json(self, name: str, item: Any) -> None:
        self.contents[name] = json.dumps(attrs.asdict(item, filter=lambda _, value: bool(value))).encode()

    def _attach(self, attachment: Attachment, owner: str = "") -> Any:
        """Each test gets its own copy, since Allure shows a shared file in only one of them."""
        digest = hashlib.sha256(f"{owner} {attachment.name}".encode()).hexdigest()[:32]
        name = f"roadworthy-{digest}-attachment.{attachment.suffix}"
        self.contents[name] = attachment.content
        return allure.Attachment(attachment.name, name, mimetypes.types_map[f".{attachment.suffix}"])

    def _test(self, result: Result, row: Row) -> Any:
        text, hazards = result.scenario.text, self._traced.hazards_of(result.scenario.text.tags)
        group = f"{hazards[0].id} {hazards[0].description} ({hazards[0].rating.label})" if hazards else text.feature
        tags = [parse_tag(tag) for tag in text.tags]
        labels = {
            "parentSuite": group,
            "suite": row.title,
            "feature": text.feature,
            "story": row.title,
            "framework": "behave",
        }
        labels |= {"epic": group, "severity": ALLURE_SEVERITIES[hazards[0].rating.level]} if hazards else {}
        own_labels = [tag for tag in tags if isinstance(tag, allure.Label) and tag.name not in labels]
        return allure.TestResult(
            uuid=self._uuid(row),
            historyId=row.id,
            testCaseId=row.id,
            name=f"{row.title} [{result.agent}]" if result.agent else row.title,
            fullName=f"{text.feature}: {text.title} [{result.agent}]",
            titlePath=[group, row.title],
            status=_STATUS[result.verdict],
            statusDetails=_details(result.verdict, row.message),
            descriptionHtml=pages.description(result, row, hazards),
            parameters=[
                allure.Parameter(name, value, excluded=name != "agent")
                for name, value in (("agent", row.agent), ("road", row.road), ("engine", row.engine))
                if value
            ],
            labels=[*(allure.Label(*label) for label in labels.items()), *labels_set(own_labels)],
            links=[tag for tag in tags if isinstance(tag, allure.Link)],
            steps=[_step(result, step) for step in text.steps],
            attachments=[self._attach(attachment, row.id) for attachment in result.attachments],
        )


def _escaped(text: str) -> str:
    return re.sub(r"([\\=: #!])", r"\\\1", " ".join(text.split()))


def _details(verdict: Verdict, message: str) -> Any:
    return allure.StatusDetails(message=INCONCLUSIVE + message if verdict is Verdict.INCONCLUSIVE else message)


def _step(result: Result, step: StepText) -> Any:
    (_, headings), *rows = step.table or [(0, [])]
    parameters = [allure.Parameter(cells[0], ", ".join(cells[1:])) for _, cells in rows if len(headings) > 1]
    shown = allure.TestStepResult(
        name=f"{step.keyword} {step.text}", parameters=parameters, status=allure.Status.PASSED
    )
    if not result.findings:
        shown.status = allure.Status.SKIPPED
    elif (place := result.worst_then_on(step.line)) is not None:
        verdict = result.findings[place].verdict
        shown.status, shown.statusDetails = _STATUS[verdict], _details(verdict, explain(result, place))
    return shown
