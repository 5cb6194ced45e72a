"""Writes all the files of a run, together or not at all."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roadworthy.assurance.acceptance import decide
from roadworthy.assurance.analysis import Analysis
from roadworthy.assurance.ranking import rankings
from roadworthy.assurance.record import entries, folders_of_record
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_together
from roadworthy.core.sources import Digests
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.results.provenance import provenance
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.results.summarising import as_written, summarise
from roadworthy.evaluation.stored import COMPARISON, FIGURES, PAGE, PREVIOUS_SUMMARY, RESULTS, SUMMARY, read_summary
from roadworthy.evaluation.summary import Behaviour, Copies, Deselected, NotRun, Places, Row, Summary
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.language.scenarios.texts import ScenarioText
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
    problems: Sequence[str] = ()  # of the project's features and tables that were not read or run
    analysis: Analysis = field(default_factory=lambda: Analysis([], []))
    sources: Digests = field(default_factory=dict)  # the files that it was read from, as they were then
    places: dict[str, str] = field(default_factory=dict)  # where the features, steps and hazards lie, if anywhere
    behaviour: dict[str, Behaviour] = field(default_factory=dict)
    allure_folders: list[Path] = field(default_factory=list)  # besides the usual one
    junit_folder: Path | None = None


def could_not_start(message: str) -> Result:
    """In the place of the scenarios, where none is known."""
    return Result(Scenario(ScenarioText("", 0, "Roadworthy", "The run could not start", "", (), ())), error=message)


def publish(run: Run) -> Summary:
    """Replaces all that an earlier run wrote, so that no old pass is left standing. Leaves any other file alone."""
    out, earlier = run.options.out, _earlier_summary(run.options.out)
    summary = summary_of(run)
    summary = summary.model_copy(update={"copies": _all_copies(summary.copies, earlier, out)})
    figures = _figures(summary.results) if run.options.evidence else {}
    allure = AllureFiles(summary, run.started)
    allure.add_tests(run.results)
    allure.add_overview(figures)
    files = {out / COMPARISON / name: content for name, content in figures.items()}
    stale = [out / COMPARISON / f"{name}.{suffix}" for name in FIGURES for suffix in ("csv", "png")]
    for folder in {out / RESULTS, *map(Path, summary.copies.allure)}:
        files |= {
            folder / name: text
            for name, text in allure.contents.items()
            if not (folder / name).exists() or is_ours(folder / name)
        }
        stale += our_files(folder)
    files |= {Path(folder, JUNIT): junit_xml(summary) for folder in summary.copies.junit}
    if (out / PAGE).is_file() and b'id="sign-off"' in (out / PAGE).read_bytes():
        files[out / PAGE] = _REPLACED_PAGE
    # A run that simulated nothing must not destroy an old result.
    simulated = any(result.findings for result in run.results)
    if not simulated and earlier and any(row.episodes for row in earlier.results):
        files[out / PREVIOUS_SUMMARY] = (out / SUMMARY).read_bytes()
    files[out / SUMMARY] = (
        json.dumps(summary.as_dict(), indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    ).encode()
    write_together(files)
    for folder in folders_of_record(summary, out):
        with suppress(RoadworthyError):  # the project may be read-only
            write_together({folder / name: text.encode() for name, text in entries(summary).items()})
    for path in {path.absolute() for path in stale} - {path.absolute() for path in files}:
        path.unlink(missing_ok=True)
    return summary


def summary_of(run: Run) -> Summary:
    """With acceptance. It writes nothing."""
    out = run.options.out
    places = Places(**run.places, run_from=_way_back(out)) if run.places else Places()
    junit = [str(run.junit_folder)] if run.junit_folder else []
    made_from = provenance(run.results, run.options, run.sources, places)
    if run.behaviour:
        made_from = made_from.model_copy(update={"behaviour": run.behaviour})
    summary = summarise(run.results, run.options, made_from)
    summary = summary.model_copy(
        update={
            "deselected": [
                Deselected(feature=text.feature, scenario=text.title, **_values(text)) for text in run.deselected
            ],
            "not_run": [NotRun(**as_written(text), **_values(text), agents=agents) for text, agents in run.not_run],
            "hazards": run.analysis.hazards,
            "skipped_in_hazard_tables": run.analysis.skipped,
            "copies": Copies(junit=junit, allure=sorted(set(map(str, run.allure_folders)))),
        }
    )
    in_memory = {result.agent for result in run.results if not result.stored}
    return summary.model_copy(update={"acceptance": decide(summary, out, run.problems, in_memory)})


def _values(text: ScenarioText) -> dict[str, Any]:
    return {"values": dict(text.examples)} if text.examples else {}


def _all_copies(asked: Copies, earlier: Summary | None, out: Path) -> Copies:
    """With the folders where an earlier run's results still lie, since those must be replaced too."""
    before = earlier.copies if earlier else Copies()
    junit = [folder for folder in (*before.junit, str(out)) if Path(folder, JUNIT).exists()]
    allure = [folder for folder in before.allure if our_files(Path(folder))]
    return Copies(junit=sorted({*junit, *asked.junit}), allure=sorted({*allure, *asked.allure}))


def _way_back(out: Path) -> str:
    with suppress(ValueError):  # on another drive
        return os.path.relpath(Path.cwd(), out.resolve())
    return str(Path.cwd())


def _figures(rows: list[Row]) -> dict[str, bytes]:
    ranked = rankings(rows)
    if not ranked or len(ranked[0].standings) < 2:
        return {}
    from roadworthy.reporting.figures import comparison_files  # matplotlib is slow to import

    return comparison_files(ranked[0])


def _earlier_summary(out: Path) -> Summary | None:
    try:
        return read_summary(out / SUMMARY)
    except RoadworthyError:
        return None
