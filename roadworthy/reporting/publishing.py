"""Writes all the files of a run, together or not at all."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from roadworthy.assurance.acceptance import decide
from roadworthy.assurance.analysis import Analysis
from roadworthy.assurance.ranking import rankings
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_together
from roadworthy.core.sources import Digests
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.provenance import provenance
from roadworthy.evaluation.result import Result
from roadworthy.evaluation.stored import (
    COMPARISON,
    FIGURES,
    PAGE,
    PREVIOUS_SUMMARY,
    RESULTS,
    SUMMARY,
    Row,
    Summary,
    read_summary,
)
from roadworthy.evaluation.summarising import summarise
from roadworthy.language.scenario import Scenario, ScenarioText
from roadworthy.reporting.allure_results import AllureFiles, is_ours, our_files
from roadworthy.reporting.junit import JUNIT, junit_xml

_REPLACED_PAGE = b"""<!doctype html>
<title>Out of date</title>
<section id="sign-off">
<h1>Out of date</h1>
<p>behave has run since this page was built. <code>roadworthy report</code> builds it from the new results.</p>
</section>
"""


@dataclass
class Run:
    """What there is to report, filled in as the run goes."""

    options: Options
    started: float = field(default_factory=time.time)
    results: Sequence[Result] = ()
    deselected: Sequence[ScenarioText] = ()  # of the files that were given
    not_run: Sequence[tuple[ScenarioText, list[str]]] = ()  # with the agents whose acceptance needs them
    problems: Sequence[str] = ()  # of the project's features that were not selected
    analysis: Analysis = field(default_factory=lambda: Analysis([], []))
    sources: Digests = field(default_factory=dict)  # the files that it was read from, as they were then
    places: dict[str, str] = field(default_factory=dict)  # where the features, steps and hazards lie
    allure_folders: list[Path] = field(default_factory=list)  # besides the usual one
    junit_folder: Path | None = None


def could_not_start(message: str) -> Result:
    """In the place of the scenarios, where none is known."""
    return Result(Scenario(ScenarioText("", 0, "Roadworthy", "The run could not start", "", (), ())), error=message)


def publish(run: Run) -> Summary:
    """Replaces all that an earlier run wrote, so that no old pass is left standing. Leaves any other file alone."""
    out, earlier = run.options.out, _earlier_summary(run.options.out)
    summary = _summary(run, earlier.get("copies", {}))
    figures = _figures(summary["results"]) if run.options.evidence else {}
    allure = AllureFiles(summary, run.started)
    allure.add_tests(run.results)
    allure.add_overview(figures)
    files = {out / COMPARISON / name: content for name, content in figures.items()}
    stale = [out / COMPARISON / f"{name}.{suffix}" for name in FIGURES for suffix in ("csv", "png")]
    for folder in {out / RESULTS, *map(Path, summary["copies"]["allure"])}:
        files |= {
            folder / name: text
            for name, text in allure.contents.items()
            if not (folder / name).exists() or is_ours(folder / name)
        }
        stale += our_files(folder)
    files |= {Path(folder, JUNIT): junit_xml(summary) for folder in summary["copies"]["junit"]}
    if (out / PAGE).is_file() and b'id="sign-off"' in (out / PAGE).read_bytes():
        files[out / PAGE] = _REPLACED_PAGE
    # A run that simulated nothing must not destroy an old result.
    if not any(result.findings for result in run.results) and any(
        row["episodes"] for row in earlier.get("results", [])
    ):
        files[out / PREVIOUS_SUMMARY] = (out / SUMMARY).read_bytes()
    files[out / SUMMARY] = (json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()
    write_together(files)
    for path in {path.absolute() for path in stale} - {path.absolute() for path in files}:
        path.unlink(missing_ok=True)
    return summary


def _summary(run: Run, earlier_copies: dict[str, list[str]]) -> Summary:
    out = run.options.out
    places = run.places and run.places | {"run_from": _way_back(out)}
    summary = summarise(
        run.results, run.options, provenance(run.results, run.options, run.sources) | {"places": places}
    )
    junit = [folder for folder in (*earlier_copies.get("junit", []), str(out)) if Path(folder, JUNIT).exists()]
    allure = [folder for folder in earlier_copies.get("allure", []) if our_files(Path(folder))]
    summary |= {
        "deselected": [{"feature": text.feature, "scenario": text.title} for text in run.deselected],
        "not_run": [_listed(text) | {"agents": agents} for text, agents in run.not_run],
        "hazards": [asdict(hazard) for hazard in run.analysis.hazards],
        "skipped_in_hazard_tables": run.analysis.skipped,
        "copies": {
            "junit": sorted({str(folder) for folder in (*junit, run.junit_folder) if folder}),
            "allure": sorted(set(map(str, (*allure, *run.allure_folders)))),
        },
    }
    return summary | {"acceptance": decide(summary, out, run.problems)}


def _way_back(out: Path) -> str:
    with suppress(ValueError):  # on another drive
        return os.path.relpath(Path.cwd(), out.resolve())
    return str(Path.cwd())


def _listed(text: ScenarioText) -> dict[str, Any]:
    place = {"feature": text.feature, "scenario": text.title, "file": text.file, "line": text.line}
    return place | {"tags": list(text.tags), "steps": text.wording}


def _figures(rows: list[Row]) -> dict[str, bytes]:
    ranked = rankings(rows)
    if not ranked or len(ranked[0].standings) < 2:
        return {}
    from roadworthy.reporting.figures import comparison_files  # matplotlib is slow to import

    return comparison_files(ranked[0])


def _earlier_summary(out: Path) -> Summary:
    try:
        return read_summary(out / SUMMARY)
    except RoadworthyError:
        return {}
