"""summary.json as typed models, and the summary of a run that saves nothing."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from roadworthy.assurance.analysis import read_analysis
from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.stored import read_summary
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.language.scenarios.texts import ScenarioText
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.publishing import Run, could_not_start, publish, summary_of
from tests.projects import ROOT

FROZEN = ROOT / "tests" / "first_release"
NO_TABLE = "There is no hazard table, so nothing shows that the scenarios cover the hazards."
IN_MEMORY = "It was evaluated in memory, so nothing ties this result to a file. Save it, and evaluate that."


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Of one scenario that was given as text, and passed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("roadworthy.evaluation.results.summarising.explain_result", lambda result: "")
    monkeypatch.setattr(Result, "verdict", Verdict.PASSED)
    result = Result(Scenario(ScenarioText("<text>", 2, "F", "S", "", (), ())), "a")
    return Run(Options(out=Path("reports"), evidence=False), results=[result])


@pytest.fixture
def content(run):
    return summary_of(replace(run, analysis=read_analysis(FROZEN / "highway_hara.csv"))).as_dict()


def read_back(content):
    Path("summary.json").write_text(json.dumps(content))
    return read_summary(Path("summary.json"))


def test_unknown_keys_and_integers_survive_a_round_trip(content):
    hazard = content["hazards"][0]
    for part in (content, content["provenance"], content["results"][0], hazard, hazard["rating"]):
        part["new"] = [1, {"b": 2.0}]
    assert json.dumps(read_back(content).as_dict(), sort_keys=True) == json.dumps(content, sort_keys=True)
    assert isinstance(content["results"][0]["km"], int)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content["results"].clear(),
        lambda content: content["results"][0].pop("thens"),
        lambda content: content["results"][0].update(verdict="fine"),
        lambda content: content["results"][0].update(rate_upper=float("nan")),
        lambda content: content["provenance"].pop("agent_files"),
        lambda content: content["provenance"]["agents"].clear(),
        lambda content: content["acceptance"]["a"]["reasons"].clear(),
        lambda content: content["results"][0].update(agent="b"),
    ],
)
def test_a_damaged_summary_gets_one_message(content, damage):
    damage(content)
    with pytest.raises(RoadworthyError, match="not a whole summary"):
        read_back(content)


def test_a_later_format_is_named_whatever_it_holds(run):
    with pytest.raises(RoadworthyError, match="later release"):
        read_back({"format": 2})


@pytest.mark.parametrize("places", [{}, {"features": "", "steps": "", "hazards": ""}])
def test_without_a_project_nothing_is_scanned_or_written(run, places):
    strays = {Path("stray.feature"), Path("stray.py"), Path("stray.csv")}
    for file in strays:
        file.touch()
    assert summary_of(replace(run, places=places)).acceptance["a"].reasons == [NO_TABLE]
    assert set(Path().iterdir()) == strays


def test_an_agent_in_memory_is_never_accepted(run):
    run.results = [*run.results, replace(run.results[0], agent="b", stored=False)]
    acceptance = summary_of(run).acceptance
    assert (acceptance["a"].reasons, acceptance["b"].reasons) == ([NO_TABLE], [IN_MEMORY, NO_TABLE])


def test_what_is_published_reads_back_the_same(tmp_path):
    run = Run(Options(out=tmp_path), results=[could_not_start("Why.")])
    assert publish(run).as_dict() == read_summary(tmp_path).as_dict() == summary_of(run).as_dict()
