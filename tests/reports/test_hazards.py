from tests.projects import ROOT

HARA = """hazard id,hazard,S,E,C,constraint id,constraint
H-1,과속,S3,E4,C2,SC-1,Keep the limit
H-2,"Stalling, in a lane",S1,E2,C1,SC-2,Do not stop
"""
PASSING = "Feature: F\n @SC-1\n Scenario: Limit\n  Given each episode lasts 4 s\n  Then the speed is at most 30 m/s\n"


def test_allure_groups_a_test_under_its_hazard(project):
    project.write("hazards/hara.csv", HARA)
    labels = {label["name"]: label["value"] for label in project.run(PASSING).allure[0]["labels"]}
    assert (labels["severity"], labels["parentSuite"]) == ("critical", "H-1 과속 (ASIL C)")


def test_without_a_table_nobody_is_accepted(project):
    outcome = project.run(PASSING, "-D", "agents=idm")
    assert outcome.status == 0
    assert outcome.summary["acceptance"]["idm"]["reasons"][0].startswith("There is no hazard table")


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
