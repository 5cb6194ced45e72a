"""Hazards that are waived or verified elsewhere, and assumptions."""

import pytest

from roadworthy.assurance.analysis import read_analysis
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Waiver
from tests.reports.test_acceptance import IDM, SAFE, page, reasons

HEADINGS = "hazard id,hazard,S,E,C,constraint id,status,assumptions,approved by,approved on\n"
APPROVAL = "Safety board", "2026-03-31"
SIGNED = ",".join(("", *APPROVAL))


def analysis(folder, rows):
    (folder / "hara.csv").write_text(HEADINGS + rows)
    return read_analysis(folder / "hara.csv")


@pytest.mark.parametrize(
    ("status", "waiver"),
    [
        ("waived: no pedestrians here", Waiver("waived", "no pedestrians here", *APPROVAL)),
        ("Verified elsewhere - TR-12", Waiver("verified elsewhere", "TR-12", *APPROVAL)),
        *((other, None) for other in ("closed", "verified", "not waived: x y", "waived if fenced", "waived?")),
    ],
)
def test_only_unmistakable_words_waive(tmp_path, status, waiver):
    read = analysis(tmp_path, f"H-1,Crash,3,4,3,SC-1,{status},Dry road{SIGNED}")
    assert (read.hazards[0].waiver, read.hazards[0].assumptions) == (waiver, ("Dry road",))
    assert any('"status"' in note for note in read.skipped) == (waiver is None)


@pytest.mark.parametrize("status", ["waived", "Waived:", "waived: n/a"])
def test_a_waiver_needs_a_reason(tmp_path, status):
    (hazard,) = analysis(tmp_path, f"H-1,Crash,3,4,3,SC-1,{status},{SIGNED}").hazards
    assert (hazard.waiver, "only with a reason" in hazard.unsettled[0]) == (None, True)


@pytest.mark.parametrize("statuses", [("waived: fenced", ""), ("", "waived: fenced")])
def test_one_row_does_not_waive_another(tmp_path, statuses):
    with pytest.raises(RoadworthyError, match="only some of its rows"):
        analysis(tmp_path, "H-1,Crash,3,4,3,SC-1,{},\n,,,,,SC-2,{},".format(*statuses))


def test_an_acceptance_names_its_exceptions_everywhere(project):
    rows = f"H-1,Crash,3,4,3,SC-1,,Dry\nH-2,Sun,3,4,3,SC-2,waived: tunnel only,{SIGNED}"
    project.write("hazards/hara.csv", HEADINGS + rows)
    outcome = project.run(SAFE, *IDM)
    said = "H-2 (ASIL D) is waived: tunnel only (approved by Safety board on 2026-03-31)"
    assert reasons(project, outcome) == ""
    assert outcome.summary["acceptance"]["idm"]["waivers"] == [said]
    shown = [outcome.output, project.roadworthy("accept").output, project.roadworthy("hazards").output]
    assert all(said in text for text in [*shown, page(project).partition("</header>")[0]])
    assert "H-1 assumes: Dry" in page(project)


@pytest.mark.parametrize(("limit", "said"), [(1, '"Slow" failed'), (40, "no bound behind it")])
def test_a_waiver_hides_nothing_that_a_scenario_shows(project, limit, said):
    project.write("hazards/hara.csv", HEADINGS + "H-1,Speed,3,4,3,SC-1,waived: closed track," + SIGNED)
    outcome = project.run(f"Feature: F\n @SC-1\n Scenario: Slow\n  Then the speed is at most {limit} m/s", *IDM[:2])
    assert said in reasons(project, outcome)
