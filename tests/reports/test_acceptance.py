"""Acceptance, as summary.json, the console, the page and `roadworthy accept` all give it."""

import shutil
import subprocess

import pytest

from tests.models import save, untrained
from tests.projects import QUICK, ROOT

HARA = "hazard id,hazard,S,E,C,constraint id\nH-1,Crash,S3,E4,C3,SC-1\n"
SAFE = "Feature: F\n @SC-1\n Scenario: Safe\n  Then the agent does not collide in at least 90% of episodes\n"
LIMIT = "Feature: G\n @SC-1\n Scenario: Limit\n  Then the speed is at most 30 m/s\n"
IDM = ("-D", "agents=idm", "-D", "episodes=320")


@pytest.fixture
def rated(project):
    project.write("hazards/hara.csv", HARA)
    return project


def page(project):
    return (project.folder / "reports/allure-results/roadworthy-sign-off-attachment.html").read_text()


def reasons(project, outcome, agent="idm"):
    """Why it is not accepted, once all four are seen to agree."""
    decision, command = outcome.summary["acceptance"][agent], project.roadworthy("accept", "--agent", agent)
    assert decision["accepted"] == (not decision["reasons"]) == (command.status == 0)
    assert all((f"Accepted: {agent}" in text) == decision["accepted"] for text in (outcome.output, page(project)))
    assert all(reason in command.output for reason in decision["reasons"])
    return " ".join(decision["reasons"])


def test_the_sentence_that_accepts_says_for_what(rated):
    outcome = rated.run(SAFE, *IDM)
    assert reasons(rated, outcome) == ""
    scope = "highway-fast-v0 with 3 lanes, 20 other vehicles at density 1, in episodes of up to 30 s"
    assert all(scope in text for text in (outcome.output, page(rated), rated.roadworthy("accept").output))


@pytest.mark.parametrize(
    "selection",
    [
        ["features/test.feature"],
        ["features/test.feature:3"],
        ["features", "--exclude", "more"],
        ["features", "-n", "Safe"],
    ],
)
@pytest.mark.parametrize("tag", ["@SC-1", ""])
def test_every_scenario_of_the_project_must_have_run(rated, selection, tag):
    rated.write("features/test.feature", SAFE)
    rated.write("features/deeper/more.feature", LIMIT.replace("@SC-1", tag))
    outcome = rated.behave(*selection, *QUICK, *IDM)
    assert outcome.status == 0
    assert '"Limit" (features/deeper/more.feature:3) was not run' in reasons(rated, outcome)
    assert "Not selected: Limit" in page(rated)


def test_an_unreadable_feature_that_was_not_selected_still_counts(rated):
    rated.write("features/test.feature", SAFE)
    rated.write("features/more.feature", "Feture: G")
    assert "features/more.feature:1" in reasons(rated, rated.behave("features/test.feature", *QUICK, *IDM))


def test_a_scenario_that_names_another_agent_is_that_agents_alone(rated):
    rated.write("features/more.feature", LIMIT.replace("Then", 'Given the agent "always-brake"\n  Then'))
    outcome = rated.run(SAFE, *IDM)
    assert reasons(rated, outcome) == ""
    assert '"Safe" (features/test.feature:3) was not run' in reasons(rated, outcome, "always-brake")
    assert rated.roadworthy("accept").status == 1
    assert 'Did you mean "idm"?' in rated.roadworthy("accept", "--agent", "idn").output


@pytest.mark.parametrize(
    ("episodes", "more", "accepted"), [(300, "", True), (299, "", False), (900, "Given 0 other vehicles", False)]
)
def test_a_constraint_without_a_tolerance_needs_300_distinct_episodes(rated, episodes, more, accepted):
    outcome = rated.run(LIMIT.replace("Then", f"{more}\n  Then"), *IDM, "-D", f"episodes={episodes}")
    assert outcome.status == 0
    assert (
        ("no bound behind it" not in reasons(rated, outcome)) == accepted == ("too little evidence" not in page(rated))
    )


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("1%", ""),
        ("0.1%", "is bounded only at 0.932%"),
        ("1 per 10 km", ""),
        ("1e-7/h", "is bounded only at one episode in"),
    ],
)
def test_a_hazards_own_target_rate_must_be_shown(rated, target, reason):
    rated.write("hazards/hara.csv", HARA.replace("id\nH", "id,target rate\nH").replace("SC-1", f"SC-1,{target}"))
    found = reasons(rated, rated.run(SAFE, *IDM))
    assert (reason in found, bool(found)) == (True, bool(reason))


@pytest.mark.parametrize(
    "steps",
    [
        "Given the speed is below 26 m/s\n  When the gap ahead is above 60 m\n  Then the agent does not collide",
        "Then the agent is not struck from behind",
        "Then the impact speed is below 100 km/h",
        "Then the clearance is at least 0.01 m 50% of the time",
    ],
)
def test_no_collision_goes_unjudged(rated, steps):
    outcome = rated.run(f"Feature: F\n @SC-1\n Scenario: S\n  {steps}", "-D", "episodes=2000")
    assert outcome.verdicts == ["passed" if "impact speed" in steps else "inconclusive"]
    said = f"collided in {outcome.rows[0]['collisions']:,} of 2,000 episodes, and no scenario limits that"
    assert said in reasons(rated, outcome, "always-idle")
    assert f"But always-idle {said}" in outcome.output or outcome.verdicts == ["inconclusive"]


def test_collisions_must_be_limited_on_the_road_where_they_happen(rated):
    crowded = " Scenario: Crowded\n  Given a traffic density of 3\n  Then the speed is at most 30 m/s"
    assert "at density 3" in reasons(
        rated, rated.run(SAFE + crowded, *IDM, "-D", "agents=always-brake"), "always-brake"
    )


def test_driving_on_the_grass_is_not_accepted(rated):
    rated.write("mine.py", "def drive(seen):\n    return [0.0, -0.2 if seen[0][4] > -0.05 else 0.0]")
    rated.write("mine.yaml", "env: highway-fast-v0\nconfig:\n  action: {type: ContinuousAction}")
    settings = "Given 1 other vehicle\n  And 1 lane\n  Then"
    outcome = rated.run(SAFE.replace("Then", settings), "-D", "agents=mine.py:drive", "-D", "episodes=30")
    assert outcome.verdicts == ["inconclusive"]
    assert "left the road in 30 of 30 episodes" in reasons(rated, outcome, "mine:drive")


def test_a_hazard_without_a_constraint_is_a_gap(rated):
    rated.write("hazards/hara.csv", HARA + "H-2,Skid,S3,E4,C3,\n")
    assert reasons(rated, rated.run(SAFE, *IDM)) == "H-2 (ASIL D) has no constraint."
    said = rated.roadworthy("hazards").output
    assert ("H-2 (ASIL D) has no constraint" in said, "Every constraint" in said) == (True, False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.zip", "another model"),
        ("mine.yaml", "env: highway-v0"),
        ("hazards/hara.csv", HARA + "H-2,Skid,S3,E4,C3,SC-1\n"),
        ("hazards/more.csv", HARA.replace("H-1", "H-2")),
        ("features/test.feature", SAFE),
        ("features/more.feature", SAFE),
        ("steps/more.py", ""),
        ("limits/__init__.py", "TOP = 1"),
        ("late.py", "TOP = 1"),
        ("limit.txt", "1"),
    ],
)
def test_a_change_on_disk_puts_an_acceptance_out_of_date(rated, name, content):
    save(untrained(), rated.folder / "mine.zip", env=None)
    for written, text in {"limits/__init__.py": "", "late.py": "", "limit.txt": "9"}.items():
        rated.write(written, text)
    rated.write("steps/mine.py", "import limits\nopen('limit.txt').read()\ndef later():\n    import late")
    lenient = SAFE.replace("Then", "Given 1 other vehicle\n  Then").replace("90%", "10%")
    assert reasons(rated, rated.run(lenient, "-D", "agents=mine.zip"), "mine") == ""
    rated.write(name, content)
    for command in ("accept", "hazards"):
        outcome = rated.roadworthy(command)
        assert f"Out of date: {name}" in outcome.output
        assert "Accepted" not in outcome.output
        assert "passed" not in outcome.output
    assert rated.roadworthy("accept").status == 1


def test_a_file_that_is_edited_during_the_run_is_not_what_ran(rated):
    rated.write("environment.py", "def after_all(context):\n    open('hazards/hara.csv', 'a').write('\\n')")
    assert "hazards/hara.csv has changed" in reasons(rated, rated.run(SAFE, *IDM))


def test_an_acceptance_holds_for_a_project_that_was_moved_and_from_any_folder(rated, tmp_path_factory):
    rated.run(SAFE, *IDM)
    moved = shutil.copytree(rated.folder, tmp_path_factory.mktemp("elsewhere") / "project")
    rated.write("features/test.feature", LIMIT)
    assert [rated.roadworthy("accept", out).status for out in ("reports", moved / "reports")] == [1, 0]


@pytest.mark.parametrize("arguments", [("-D", "agents=always-idle"), ("--tags", "(@a"), ("-D", "episodes=none")])
def test_no_old_pass_outlives_the_next_run(rated, arguments):
    rated.run(SAFE, *IDM, "--junit", "--junit-directory", "ci")
    old_page = rated.write("reports/report/index.html", page(rated))
    outcome = rated.run(SAFE, *arguments)
    assert "Traceback" not in outcome.output
    assert (outcome.status, rated.roadworthy("accept").status, "passed" in outcome.verdicts) == (1, 1, False)
    assert "Out of date" in old_page.read_text()
    assert "Accepted" not in old_page.read_text() + page(rated)
    assert 'failures="0" errors="0"' not in (rated.folder / "ci/TESTS-roadworthy.xml").read_text()


def test_results_are_withdrawn_without_being_lost(rated):
    rated.run(SAFE, *IDM)
    assert rated.roadworthy("withdraw").verdicts == ["error"]
    assert rated.roadworthy("accept", "reports/summary.previous.json").status == 0


@pytest.mark.skipif(not shutil.which("npx"), reason="needs Node.js")
def test_the_page_is_built_from_what_is_on_disk_now(rated):
    rated.run(SAFE, *IDM)
    rated.write("hazards/hara.csv", HARA + "H-2,Skid,S3,E4,C3,SC-2\n")
    assert "Out of date: hazards/hara.csv" in rated.roadworthy("report").output
    built = (rated.folder / "reports/report/index.html").read_text()
    assert ("idm is not accepted" in built, "Accepted: idm" in built) == (True, False)


def test_make_report_ends_with_the_acceptance():
    recipe = subprocess.run(["make", "-n", "report"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert 'roadworthy accept "reports" || status=1' in recipe


def test_a_harmless_scenario_does_not_meet_a_target_for_another(rated):
    rated.write("hazards/hara.csv", HARA.replace("id\n", "id,target rate\n").replace("SC-1", "SC-1,1%"))
    stage = (
        " @SC-1\n Scenario: Lead\n  Given the agent starts in lane 1 at 25 m/s\n  And the traffic:\n"
        "   | vehicle | lane | gap | speed | behaviour |\n   | lead | 1 | 40 to 60 m | {} m/s | holds speed |\n"
        "  Then the agent does not collide in at least 60% of episodes\n"
    )
    outcome = rated.run("Feature: F\n" + stage.format(26) + stage.format("23 to 30"), "-D", "episodes=400")
    assert outcome.status == 0
    assert "beyond its target" in reasons(rated, outcome, "always-idle")


def test_no_tolerance_accepts_an_agent_that_mostly_collides(rated):
    outcome = rated.run(SAFE.replace("90%", "0.999%"), "-D", "episodes=400")
    assert outcome.status == 0
    assert "collided in most episodes" in reasons(rated, outcome, "always-idle")
