import re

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
    assert (project.folder / "found" / "hunt.html").read_text().count("<img") == 2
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
    hunt(project, NO_COLLISION, "-D", "road=merge-v0").assert_refused("cannot cover the road merge-v0")
