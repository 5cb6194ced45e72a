import re
import sys

import pytest

from tests.projects import NO_COLLISION, STUDY
from tests.search.test_staging import staged

SHORT = "And the road settings:\n | setting | value |\n | duration | 4 |"
# An agent that holds 25 m/s hits the leader only if the gap is below 4 s times the difference in speed: a corner
# of 1 m by 0.25 m/s, which is 1 episode in 5,000.
CORNER = staged(
    "| lead | 1 | 39 to 100 m | 15 to 25 m/s | holds speed |",
    "| bystander | 3 | 10 to 50 m | 20 to 30 m/s | holds speed |",
    then="the agent does not collide in at least 90% of episodes",
    more=SHORT,
)


def hunt(project, feature, *arguments):
    project.write("features/test.feature", feature)
    return project.roadworthy("hunt", "features", "--agent", "always-idle", "--budget", 400, *arguments)


def test_a_rare_failure_is_found_shrunk_and_written_as_a_feature_that_fails(project):
    outcome = hunt(project, CORNER, "--map", "lead speed", "lead gap")
    assert outcome.status == 1
    (found,) = (project.folder / "found").glob("*.feature")
    text = found.read_text()
    assert re.search(r"\| lead +\| 1 +\| (39|39.5|40) m +\| 15 m/s \| holds speed \|", text), text
    assert "bystander" not in text
    assert "It was avoidable" in text
    assert found.with_suffix(".gif").exists()
    assert (project.folder / "found" / "hunt.html").read_text().count("<img") == 1
    again = project.behave("found", "-D", "episodes=1", "-D", "engine=highway-env", "-D", "evidence=off")
    assert again.verdicts == ["failed"]


def test_finding_nothing_is_reported_with_the_budget_and_not_as_proof(project):
    outcome = hunt(project, CORNER.replace("39 to", "45 to"))
    assert outcome.status == 0
    assert "Nothing was found in 400 of a budget of 400 episodes. That is no proof" in outcome.output
    assert not outcome.out.exists()


def test_failures_without_an_escape_are_told_apart(project):
    feature = staged("| wall | 0 | 5 to 120 m | 0 m/s | stands still |", start="lane 0 at 25 m/s", more=SHORT)
    said = hunt(project, feature).output
    assert "avoidable, with wall" in said
    assert "no escape found, with wall" in said


def test_the_default_space_serves_a_scenario_without_a_stage(project):
    outcome = hunt(project, NO_COLLISION, "--agent", STUDY / "ppo-01.zip", "--budget", 100)
    assert outcome.status == 1
    assert set(project.behave("found", "-D", "episodes=1", "-D", "evidence=off").verdicts) == {"failed"}


def test_a_hunt_refuses_what_it_cannot_do(project):
    hunt(project, CORNER, "--map", "lead gab", "lead speed").assert_refused('Did you mean "lead gap"?')
    hunt(project, NO_COLLISION, "-D", "road=parking-v0").assert_refused("cannot cover the road parking-v0")


FAR = staged("| lead | 1 | 80 to 100 m | 24 to 25 m/s | holds speed |", then="THEN", more=SHORT)


def far(steps):
    return re.sub(r"(When the agent decides\s+)?Then THEN", steps, FAR)


NEVER = far("When the agent chooses to accelerate\nThen the agent does not collide")


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (NEVER, "its Given and When never occurred in 400 of a budget of 400 episodes"),
        (far("And the speed is above 35 m/s\nThen the agent does not collide"), "never occurred"),
    ],
)
def test_a_hunt_that_tests_nothing_says_so(project, feature, message):
    outcome = hunt(project, feature)
    page = (project.folder / "found" / "hunt.html").read_text()
    assert outcome.status == 3
    assert message in " ".join(outcome.output.split())
    assert message in page
    assert "Nothing was found" not in outcome.output + page
    assert "<img" not in page


def test_a_then_that_never_reaches_an_outcome_is_named(project):
    # The agent is within 75 m of this leader only after 2 s, when less than the window is left of the episode.
    feature = staged("| lead | 1 | 99 to 100 m | 15 m/s | holds speed |", then="THEN", more=SHORT)
    steps = "When the gap ahead is below 75 m\nThen the agent does not collide\nAnd the speed is below 5 m/s within 3 s"
    outcome = hunt(project, re.sub(r"(When the agent decides\s+)?Then THEN", steps, feature))
    assert outcome.status == 3
    assert '"the speed is below 5 m/s within 3 s" never reached an outcome' in " ".join(outcome.output.split())


@pytest.mark.parametrize(("then", "status"), [("the speed is at most 40 m/s", 3), ("the speed is at most 9 m/s", 1)])
def test_only_a_violation_outweighs_a_scenario_that_was_not_tested(project, then, status):
    project.write("features/other.feature", far(f"Then {then}"))
    outcome = hunt(project, NEVER, "--budget", 4)
    assert (outcome.status, "never occurred" in outcome.output) == (status, True)


def test_a_failure_behind_a_shield_is_written_with_what_that_enforced(project):
    # At this distance only a lane change escapes, which the shield makes unless it is banned.
    feature = staged("| wall | 0 | 25 to 30 m | 0 m/s | stands still |", start="lane 0 at 25 m/s", more=SHORT)
    ban = f"@enforced\nScenario: Ban\n{SHORT.replace('And', 'Given')}\nThen the agent does not change lane\n"
    arguments = ("--agent", "always-idle+shield", "--budget", 20)
    assert hunt(project, feature, *arguments).status == 0
    assert hunt(project, f"{feature}\n{ban}", *arguments).status == 1
    again = project.behave("found", "-D", "episodes=1", "-D", "evidence=off")
    assert again.verdicts[0] == "failed"
    assert 'enforcing "Ban"' in again.rows[0]["shield"]


def test_a_failure_behind_a_shield_of_ones_own_names_it_and_cannot_pass_without_it(project):
    feature = staged("| wall | 0 | 80 to 90 m | 0 m/s | stands still |", start="lane 0 at 25 m/s", more=SHORT)
    project.write("lax.py", "def allow(seen, action):\n    return action\n")
    arguments = ("--agent", "always-idle+shield", "--budget", 20, "-D", "shield=lax.py:allow")
    assert hunt(project, feature, *arguments).status == 1
    again = project.behave("found", "-D", "episodes=1", "-D", "evidence=off")
    assert (again.verdicts, "lax:allow" in again.rows[0]["shield"]) == (["failed"], True)
    (project.folder / "lax.py").unlink()
    assert project.behave("found", "-D", "episodes=1", "-D", "evidence=off").verdicts == ["error"]


def test_a_written_feature_leaves_out_the_faults_that_shrinking_made_idle(project):
    faults = f"And a position error of 1 m\n And 0 to 1% of commands are lost\n {SHORT}"
    lead = "| lead | 1 | 90 m | 25 m/s | holds speed |"
    assert hunt(project, staged(lead, then="the speed is below 20 m/s", more=faults), "--budget", 24).status == 1
    assert set(project.behave("found", "-D", "episodes=1", "-D", "evidence=off").verdicts) == {"failed"}


def test_finding_nothing_does_not_hide_collisions_or_a_vehicle_out_of_reach(project):
    rows = "| wall | 1 | 20 to 30 m | 0 m/s | stands still |", "| far | 2 | 900 m | 0 m/s | stands still |"
    outcome = hunt(project, staged(*rows, then="the speed is below 35 m/s", more=SHORT), "--budget", 30)
    assert outcome.status == 3
    for text in (outcome.output, (project.folder / "found" / "hunt.html").read_text()):
        assert "But the agent collided in 30 of 30 searched episodes" in text
        assert "cannot be reached in 4 s" in text


def test_a_then_that_outlasts_its_event_is_written_with_its_window(project):
    steps = (
        "Given each episode lasts 8 s",
        "And a vehicle 20 to 40 m ahead in the left lane at 18 m/s cuts in after 1 s",
    )
    lines = ("Feature: F", "Scenario: S", *steps, "When a vehicle cuts in", "Then the TTC never drops below 1 s")
    assert hunt(project, "\n".join(lines)).status == 1
    found = next((project.folder / "found").glob("*.feature"))
    assert "Then the time to collision ahead is at least 1 s until the episode ends" in found.read_text()
    assert project.run(found.read_text()).verdicts == ["failed"]


def test_a_hunt_in_which_most_episodes_end_in_an_unjudged_accident_is_inconclusive(project):
    wall = "Feature: F\n Scenario: S\n  Given a stationary vehicle 40 to 60 m ahead\n  Then the {} is below 40 m/s"
    assert [hunt(project, wall.format(what)).status for what in ("speed", "impact speed")] == [3, 0]


def test_a_file_is_written_before_it_is_named(project):
    def interrupt():
        import roadworthy.cli.hunting

        roadworthy.cli.hunting.write_hunt = lambda *_: sys.exit(130)

    project.write("features/test.feature", CORNER)
    said = project.roadworthy("hunt", "features", "--agent", "always-idle", "--budget", 400, before=interrupt).output
    (named,) = re.findall(r"found/\S+\.feature", said)
    assert (project.folder / named).exists()
