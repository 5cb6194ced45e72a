import itertools

import openpyxl
import pytest

from roadworthy.errors import RoadworthyError
from roadworthy.hazards.ratings import asil
from roadworthy.hazards.table import read_hazards
from tests.projects import ROOT

HARA = """hazard id,hazard,S,E,C,constraint id,constraint
H-1,과속,S3,E4,C2,SC-1,Keep the limit
H-2,"Stalling, in a lane",S1,E2,C1,SC-2,Do not stop
"""
PASSING = "Feature: F\n @SC-1\n Scenario: Limit\n  Then the speed is at most 30 m/s\n"


def read(tmp_path, text, name="table.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(h.id, h.description, h.rating.label, h.constraints) for h in read_hazards(tmp_path)]


def test_asil_follows_the_table_of_iso_26262():
    rated = [asil(*classes) for classes in itertools.product(range(1, 4), range(1, 5), range(1, 4))]
    assert [rated.count(level) for level in ("QM", "A", "B", "C", "D")] == [18, 8, 6, 3, 1]
    assert (asil(3, 4, 3), asil(2, 4, 2), asil(1, 3, 3), asil(3, 4, 0)) == ("D", "B", "A", "QM")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace(",", ";").replace("; in", ", in").replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t").replace("\t in", ", in"),
        lambda text: "Hazard analysis, revision 3\n,,,\n\n" + text.replace("\n", "\n,,,,,,\n"),
        lambda text: text.replace("hazard id,hazard,S,E,C", "Hazard_ID , HAZARD,Severity (S),exposure,c").replace(
            "S3", "s 3"
        ),
        lambda text: text.replace("S3,E4,C2", "3,4.0,2"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    assert read(tmp_path, saved(HARA)) == [
        ("H-1", "과속", "ASIL C", {"SC-1": "Keep the limit"}),
        ("H-2", "Stalling, in a lane", "QM", {"SC-2": "Do not stop"}),
    ]


def test_a_workbook_with_a_cover_merged_cells_and_all_three_methods(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Cover"])
    sheets = {
        "HARA": [
            ["Title"],
            ["ID", "Hazard", "S", "E", "C", "Safety constraint"],
            ["H-1", "Crash", 3, 4, 3, "SC-1: A"],
            [None] * 5 + ["SC-2: B"],
        ],
        "FMEA": [
            ["Failure mode", "Severity", "Occurrence", "Detection", "Tag"],
            ["F-1 Late braking", 9, 3, 4, "SC-3, SC-4"],
        ],
        "STPA": [
            ["ID", "Control action", "Type", "Context", "Constraint ID"],
            ["U-1", "Brake", "Provided too late", "closing", "@SC-5"],
        ],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "all.xlsx")
    assert read(tmp_path, b"lock", "~$all.xlsx") == [
        ("H-1", "Crash", "ASIL D", {"SC-1": "A", "SC-2": "B"}),
        ("F-1", "Late braking", "RPN 108", {"SC-3": "", "SC-4": ""}),
        ("U-1", "Brake, wrong timing, closing", "STPA", {"SC-5": ""}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HARA.replace("S3", "S4"), r"table.csv:2: The severity is \"S4\"\. It must be from S0 to S3"),
        (HARA.replace("E4", ""), "table.csv:2: The exposure"),
        (HARA.replace("H-2", "H-1"), "table.csv:3: .* is another hazard at"),
        (HARA.replace('"', ""), "table.csv:3: The row has more cells"),
        (HARA.replace(",C,", ",X,"), 'no column "controllability"'),
        (
            HARA.replace("C,con", "C,ASIL,con").replace("C2,", "C2,B,").replace("C1,", "C1,QM,"),
            "give C, but the ASIL is",
        ),
        (HARA.splitlines()[0], "no hazard"),
        ("a,b\n1,2", "No row has the headings"),
        (HARA.encode("cp949"), "not UTF-8"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(tmp_path, text, message):
    with pytest.raises(RoadworthyError, match=message):
        read(tmp_path, text)


def sign_off(outcome):
    return (outcome.out / "allure-results" / "roadworthy-sign-off-attachment.html").read_text()


def test_an_agent_is_accepted_only_when_each_rated_hazard_has_passing_scenarios(project):
    assert "Accepted" not in sign_off(project.run(PASSING))
    project.write("hazards/hara.csv", HARA)
    outcome = project.run(PASSING)
    assert "Accepted: always-idle" in sign_off(outcome)
    labels = {label["name"]: label["value"] for label in outcome.allure[0]["labels"]}
    assert (labels["severity"], labels["parentSuite"]) == ("critical", "H-1 과속 (ASIL C)")
    second = PASSING + " @SC-1 @slow\n Scenario: Also\n  Then the speed is at most 31 m/s"
    assert "is not accepted" in (page := sign_off(project.run(second, "--tags", "not @slow")))
    assert "Not selected: Also" in page
    project.write("hazards/hara.csv", HARA.replace("S1,E2,C1", "S1,E4,C2"))
    outcome = project.run(PASSING)
    assert outcome.status == 0
    assert "is not accepted" in sign_off(outcome)


def test_the_matrix_names_its_gaps_and_its_drafts_cannot_pass(project):
    project.write("hazards/hara.csv", HARA)
    project.run(PASSING + " @SC-9\n Scenario: Stray\n  Then the speed is at most 31 m/s")
    said = project.roadworthy("hazards", "--draft", "features/drafts.feature").output
    assert all(text in said for text in ("passed: always-idle", "SC-2 has no scenario", "@SC-9 has no row"))
    project.run(PASSING).assert_refused("drafts.feature:4: This scenario is a draft")
    project.write("features/test.feature", PASSING.replace("30", "20"))
    assert "passed" not in project.roadworthy("hazards").output


def test_the_shipped_table_covers_the_shipped_features(project):
    said = project.roadworthy("hazards", ROOT / "features").output
    assert "Every constraint has a scenario" in said
    assert "has no row" not in said
