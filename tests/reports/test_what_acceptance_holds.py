"""What stands in the way of an acceptance, each beside a sound twin."""

import pytest

from roadworthy.assurance.analysis import read_analysis
from roadworthy.core.errors import RoadworthyError
from tests.reports.test_acceptance import HARA, IDM, SAFE, page, reasons

BRAKING = "def drive(observation):\n    return 4"
WAIVED = "hazard id,hazard,S,E,C,constraint id,status,approved by,approved on\nH-2,Glare,S3,E4,C3,SC-2,{}\n"


def table(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return read_analysis(tmp_path)


@pytest.mark.parametrize("target", ["at least 500 km between collisions", "MTBF > 500 h", "0 collisions", "1%; or so"])
def test_a_target_that_cannot_be_read_is_left_unsettled(tmp_path, target):
    (hazard,) = table(tmp_path, HARA.replace("id\nH", "id,target rate\nH").replace("SC-1", f"SC-1,{target}")).hazards
    assert "cannot be read" in hazard.unsettled[0]


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        ("waived: the route is fenced,Safety board,2026-03-31", True),
        ("verified elsewhere: track test 12,Safety board,31.03.2026", True),
        ("waived: approval pending,,", False),
        ("waived: fenced,Safety board,soon", False),
        ("waived: fenced,Safety board,2999-01-01", False),
        ("waived: fenced,-,2026-03-31", False),
        ("waived,Safety board,2026-03-31", False),
    ],
)
def test_a_waiver_counts_only_with_who_approved_it_and_when(project, cells, counts):
    project.write("hazards/hara.csv", HARA)
    project.write("hazards/waived.csv", WAIVED.format(cells))
    assert ("counts only with" not in reasons(project, project.run(SAFE, *IDM))) == counts
    assert ("approved by Safety board on 2026-03-31" in page(project)) == counts


def test_a_grid_of_unsafe_control_actions_is_not_passed_over(project):
    project.write("hazards/hara.csv", HARA)
    project.write("hazards/legend.csv", "Class,Meaning\nS3,Fatal\n")
    assert not reasons(project, project.run(SAFE, *IDM))
    project.write("hazards/grid.csv", "Control action,Not given,Given\nSteer,It stays behind a wreck,It swerves\n")
    assert "grid.csv may state hazards in row 2" in reasons(project, project.run(SAFE, *IDM))


def test_a_reference_to_a_constraint_is_that_constraint(tmp_path):
    read = table(tmp_path, "Hazard,Safety constraint,ASIL\nH-1: Late,SC-1: It is in time,B\nH-2: Weak,See: SC-1,B\n")
    assert [list(hazard.constraints) for hazard in read.hazards] == [["SC-1"], ["SC-1"]]


def test_a_table_on_its_side_is_to_be_transposed(tmp_path):
    with pytest.raises(RoadworthyError, match="Transpose"):
        table(tmp_path, "Hazard ID,H-1,H-2\nHazard,Swerves,Stops\nASIL,C,B\nSafety goal,SG-1: Stay,SG-2: Go\n")


@pytest.mark.parametrize(("target", "is_met"), [("33%", False), ("49%", True)])
def test_a_target_holds_for_the_hazard_as_a_whole(project, target, is_met):
    """A fifth of the episodes start above 28 m/s, and another fifth below 22 m/s."""
    project.write("hazards/hara.csv", f"hazard id,hazard,ASIL,constraint id,target rate\nH-1,Pace,B,SC-1 SC-2,{target}")
    scenarios = "".join(
        f" @SC-{number}\n Scenario: S{number}\n  Given the agent starts in lane 1 at 20 to 30 m/s\n"
        f"  And no other traffic\n  Then the speed is {limit} in at least 0.1% of episodes\n"
        for number, limit in ((1, "below 28 m/s"), (2, "above 22 m/s"))
    )
    outcome = project.run(f"Feature: F\n{scenarios}", "-D", "episodes=1000")
    assert outcome.verdicts == ["passed", "passed"]
    assert ("by its constraints together" not in reasons(project, outcome, "always-idle")) == is_met


def test_the_decision_names_a_scenario_of_another_agent(project):
    project.write("hazards/hara.csv", HARA)
    other = ' @SC-1\n Scenario: Hard\n  Given the agent "always-brake"\n  Then the delta-v is below 40 m/s\n'
    decision = project.run(SAFE + other, *IDM).summary["acceptance"]["idm"]
    assert decision["accepted"]
    assert decision["of_other_agents"] == ['"Hard" (features/test.feature:6) names another agent, and was not run.']
    assert "names another agent" in project.roadworthy("accept", "--agent", "idm").output


def test_an_acceptance_is_tied_to_how_a_function_acts(project):
    project.write("hazards/hara.csv", HARA)
    project.write("action", "4")
    unseen = "import subprocess\nACTION = int(subprocess.check_output(['cat', 'action']))\n"
    project.write("mine.py", unseen + BRAKING.replace("4", "ACTION"))
    assert not reasons(project, project.run(SAFE, *IDM, "-D", "agents=mine.py:drive"), "mine:drive")
    project.write("action", "3")
    now = project.roadworthy("accept")
    assert (now.status, "no longer acts as it did" in now.output) == (1, True)


def test_a_failure_of_the_same_files_is_not_forgotten(project):
    project.write("hazards/hara.csv", HARA)
    project.write("mine.py", BRAKING)
    never, mine = SAFE.replace(" in at least 90% of episodes", ""), ("-D", "agents=mine.py:drive")
    assert project.run(never, *mine, "-D", "episodes=600", "-D", "out=elsewhere").status == 1
    lucky = project.run(never, *mine, "-D", "episodes=2")
    assert lucky.verdicts == ["passed"]
    assert "on record in reports/failures/" in reasons(project, lucky, "mine:drive")
    project.write("mine.py", f"{BRAKING}  # another agent")
    assert "on record" not in reasons(project, project.run(never, *mine, "-D", "episodes=2"), "mine:drive")


def test_crawling_is_judged_against_the_traffic(project):
    project.write("hazards/hara.csv", HARA)
    project.write("mine.py", BRAKING)
    project.write(
        "mine.yaml", "env: highway-fast-v0\nconfig: {action: {type: DiscreteMetaAction, target_speeds: [8, 25]}}"
    )
    slow = SAFE.replace("  Then", "  Given the road friction is 1\n  Then")
    outcome = project.run(slow, *IDM, "-D", "agents=mine.py:drive")
    assert "where the traffic starts at 22." in reasons(project, outcome, "mine:drive")
