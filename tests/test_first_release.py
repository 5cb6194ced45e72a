"""What users stored with earlier releases opens whole. The files of those are never regenerated."""

import json
import shutil

from roadworthy.agents.cards.card import read_card
from roadworthy.assurance.analysis import read_analysis
from roadworthy.evaluation.stored import read_summary
from roadworthy.reporting.sign_off import sign_off
from tests.projects import PAPER, ROOT

FROZEN = ROOT / "tests" / "first_release"


def test_its_card():
    card = read_card(FROZEN / "card.yaml")
    assert (card.env, card.config["action"]["target_speeds"]) == ("highway-v0", [5, 10, 15, 20, 25, 30])
    assert card.model_extra["training"]["kept_after_steps"] == 1_210_846


def test_its_hazard_table():
    hazards = read_analysis(FROZEN / "highway_hara.csv").hazards
    assert [(one.id, one.rating.label[-1], *one.constraints) for one in hazards] == [
        ("H-1", "C", "SC-1"),
        ("H-2", "D", "SC-2"),
        ("H-3", "B", "SC-3"),
        ("H-4", "D", "SC-4", "SC-6"),
        ("H-5", "B", "SC-5"),
        ("H-6", "A", "SC-7"),
    ]


def test_its_summary_is_read_whole_compared_and_shown_but_accepts_nobody(project):
    stored = json.loads((FROZEN / "summary.json").read_text())
    summary = read_summary(FROZEN)
    assert json.dumps(summary.as_dict(), sort_keys=True) == json.dumps(stored, sort_keys=True)
    gate = project.roadworthy("compare", FROZEN, "--old", "release", "--new", "always-idle")
    assert (gate.status, "really worse" in gate.output) == (1, True)
    verdict = project.roadworthy("accept", FROZEN, "--agent", "release")
    assert (verdict.status, "An earlier release made this run" in verdict.output) == (1, True)
    page = sign_off(summary, {}, {}, {row["id"]: "" for row in stored["results"]})
    assert "No agent is accepted" in page
    assert all(row["scenario"] in page for row in stored["results"])
    shutil.copytree(FROZEN, project.folder / "reports")
    for file in PAPER:
        project.write(f"features/{file.name}", file.read_text())
    assert project.roadworthy("hazards", "-D", f"hazards={FROZEN / 'highway_hara.csv'}").status == 0


def test_what_the_second_release_stored_opens_whole():
    frozen = FROZEN.with_name("second_release")
    stored, summary = json.loads((frozen / "summary.json").read_text()), read_summary(frozen)
    written = summary.as_dict()
    for hazard in written["hazards"]:  # with the keys that have been added since
        assert hazard.pop("unsettled") == []
        assert not hazard["waiver"] or hazard["waiver"].pop("approved_by") == hazard["waiver"].pop("approved_on") == ""
    assert written == stored
    assert "track test TR-12" in sign_off(summary, {}, {}, {row.id: "" for row in summary.results})
    assert read_card(frozen / "card.yaml").config["observation"]["vehicles_count"] == 11
    collision, cut_in, glare = read_analysis(frozen / "hara.csv").hazards
    assert (collision.targets[0].rate, collision.assumptions) == (0.1, ("Dry road",))
    assert ("as low as practicable" in cut_in.unsettled[0], "track test TR-12" in glare.unsettled[0]) == (True, True)
