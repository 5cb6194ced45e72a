"""Writes all the files of a run, together or not at all."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from roadworthy.campaign.options import Options
from roadworthy.campaign.result import Result
from roadworthy.comparing.ranking import rankings
from roadworthy.errors import RoadworthyError
from roadworthy.files import write_together
from roadworthy.hazards.table import Hazard
from roadworthy.hazards.traceability import Traceability
from roadworthy.language.scenario import ScenarioText
from roadworthy.reporting.allure_results import AllureFiles, is_ours, our_files
from roadworthy.reporting.junit import JUNIT, junit_xml
from roadworthy.reporting.provenance import provenance
from roadworthy.reporting.stored import COMPARISON, FIGURES, PREVIOUS_SUMMARY, RESULTS, SUMMARY, Row, read_summary
from roadworthy.reporting.summary import summarise


@dataclass
class Run:
    """What there is to report, filled in as the run goes."""

    options: Options
    started: float
    results: Sequence[Result] = ()
    deselected: Sequence[ScenarioText] = ()
    hazards: Sequence[Hazard] = ()
    sources: list[Path] = field(default_factory=list)  # the files that it was read from
    allure_folders: list[Path] = field(default_factory=list)  # besides the usual one
    junit_folder: Path | None = None


def publish(run: Run) -> Traceability:
    """Replaces what an earlier run wrote, and leaves any other file alone."""
    out = run.options.out
    summary = summarise(run.results, run.deselected, run.options, provenance(run.results, run.options, run.sources))
    scenarios = [*dict.fromkeys(result.scenario.text for result in run.results), *run.deselected]
    traced = Traceability(run.hazards, scenarios, summary["results"])
    figures = _figures(summary["results"]) if run.options.evidence else {}
    allure = AllureFiles(summary, traced, run.started)
    allure.add_tests(run.results)
    allure.add_overview(figures)
    files = {out / COMPARISON / name: content for name, content in figures.items()}
    stale = [out / COMPARISON / f"{name}.{suffix}" for name in FIGURES for suffix in ("csv", "png")]
    for folder in {out / RESULTS, *run.allure_folders}:
        files |= {
            folder / name: text
            for name, text in allure.contents.items()
            if not (folder / name).exists() or is_ours(folder / name)
        }
        stale += our_files(folder)
    if run.junit_folder:
        files[run.junit_folder / JUNIT] = junit_xml(summary)
    # A run that simulated nothing must not leave an old pass standing, nor destroy an old result.
    if not any(result.findings for result in run.results) and _has_findings(out / SUMMARY):
        files[out / PREVIOUS_SUMMARY] = (out / SUMMARY).read_bytes()
    files[out / SUMMARY] = (json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()
    write_together(files)
    for path in {path.absolute() for path in stale} - {path.absolute() for path in files}:
        path.unlink(missing_ok=True)
    return traced


def _figures(rows: list[Row]) -> dict[str, bytes]:
    ranked = rankings(rows)
    if not ranked or len(ranked[0].standings) < 2:
        return {}
    from roadworthy.comparing.figures import comparison_files  # matplotlib is slow to import

    return comparison_files(ranked[0])


def _has_findings(path: Path) -> bool:
    try:
        return any(row["episodes"] for row in read_summary(path)["results"])
    except RoadworthyError:
        return False
