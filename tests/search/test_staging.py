"""Staged situations, on cases worked out by hand."""

import shlex
import shutil

import pytest

from tests.projects import QUICK, ROOT

HEAD = "| vehicle | lane | gap | speed | behaviour |"


def staged(*rows, then="the agent does not collide", start="lane 1 at 25 m/s", more=""):
    table = "\n".join(f"   {row}" for row in (HEAD, *rows))
    stage = f"Given the agent starts in {start}\n  And the traffic:\n{table}\n  {more}"
    return f"Feature: F\n Scenario: S\n  {stage}\n  When the agent decides\n  Then {then}\n"


def example(project, feature, *arguments):
    outcome = project.run(feature, "-D", "road=highway-v0", "-D", "episodes=2", *arguments)
    assert outcome.rows[0]["thens"], outcome.output
    return outcome.rows[0]["thens"][0]["counterexample"]


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
@pytest.mark.parametrize(
    ("row", "then", "seconds"),
    [
        ("| lead | 1 | 40 m | 15 m/s | holds speed |", "the agent does not collide", 40 / 10),
        ("| wreck | 1 | 100 m | | stands still |", "the agent does not collide", 100 / 25),
        (
            "| lead | 1 | 18 m | 25 m/s | brakes at 1 s at 4 m/s² |",
            "the agent does not collide",
            1 + (2 * 18 / 4) ** 0.5,
        ),
        ("| rear | 1 | -20 m | 126 km/h | holds speed |", "the agent is not struck from behind", 20 / 10),
        ("| lead | 1 | 60 m | 20 m/s | brakes at 5 m/s² |", "the speed of the vehicle ahead is above 10 m/s", 10 / 5),
        ("| side | 0 | 30 m | 25 m/s | cuts in after 2 s |", "no vehicle cuts in", 2.5),
        ("| lead | 1 | 30 m | 25 m/s | cuts out after 2 s |", "the gap ahead is below 31 m", 2.5),
        ("| side | 2 | alongside | 25 m/s | cuts in at 1 s |", "the agent does not collide side by side", 1.4),
    ],
)
def test_the_first_violation_comes_when_it_should(project, engine, row, then, seconds):
    found = example(project, staged(row, then=then), "-D", f"engine={engine}")
    assert found["time"] == pytest.approx(seconds, abs=0.15)


def test_a_normal_driver_brakes_for_the_agent(project):
    assert example(project, staged("| rear | 1 | -40 m | 30 m/s | drives normally |")) is None


def test_ranges_are_drawn_evenly_from_the_seed(project):
    # The agent gains 10 m/s for 4 s, so it hits the leader where the gap is below 40 m: a quarter of the range.
    feature = staged(
        "| lead | 1 | 20 to 100 m | 15 m/s | holds speed |",
        more="And the road settings:\n | setting | value |\n | duration | 4 |",
    )
    first, second = (project.run(feature, "-D", "episodes=2000", "-D", f"seed={seed}").rows[0] for seed in (0, 50))
    assert first["collisions"] / 2000 == pytest.approx(0.25, abs=0.03)
    assert [seed for seed in first["violating_seeds"] if seed >= 50][:50] == second["violating_seeds"][:50]


def test_the_table_replaces_random_traffic_unless_both_are_asked_for(project):
    row = "| side | 0 | 30 m | 25 m/s | holds speed |"
    assert project.run(staged(row)).verdicts == ["passed"]
    assert project.run(staged(row, more="And random traffic as well")).verdicts == ["failed"]


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        (
            staged("| a | 1 | 20 to 60 m | 20 m/s | holds speed |", "| b | 1 | 64 m | 20 m/s | holds speed |"),
            '"a" and "b" would overlap',
        ),
        (staged("| a | 0 to 1 | alongside | 20 m/s | holds speed |"), '"agent" and "a" would overlap'),
        (staged("| a | 4 | 20 m | 20 m/s | holds speed |"), "would start off the road"),
        (staged("| a | 1 | -300 m | 20 m/s | holds speed |"), "would start off the road"),
        (staged("| a | 0 | 20 m | 20 m/s | cuts out |"), "where there is no lane"),
        (staged("| a | 1 | 20 m | 20 m/s | cuts in |"), "must start in another lane"),
        (staged("| a | 1 | 20 | 20 m/s | holds speed |"), 'In line 6, for "a": The number has no known unit'),
        (staged("| a | 1 | 20 m | 20 m/s | brakes after 2 s |"), "Say how hard"),
        (staged("| a | 1 | 20 m | 20 m/s | holds speed after 2 s |"), "Say what the vehicle does at that time"),
        (staged("| a | 1 | 20 m | 20 m/s | stands still |"), "has the speed 0"),
        (
            staged("| a | 1 | 20 m | 20 m/s | holds speed |", more='And the road "merge-v0"'),
            "On merge-v0, a vehicle is staged as in",
        ),
        (
            staged("| a | 1 | 20 m | 20 m/s | holds speed |").replace(
                "the agent starts in lane 1 at 25 m/s", "3 lanes"
            ),
            "needs a start",
        ),
    ],
)
def test_a_stage_that_cannot_be_is_refused(project, feature, message):
    project.run(feature).assert_refused("features/test.feature:", message)
    project.roadworthy("check").assert_refused(message)


@pytest.mark.parametrize(
    ("gap", "answer"),
    [("40 m", "It was avoidable. The last escape found starts at 3.0 s: steer"), ("1 m", "No escape was found")],
)
def test_the_report_says_whether_a_violation_was_avoidable_and_can_replay_it(project, gap, answer):
    outcome = project.run(staged(f"| lead | 1 | {gap} | 15 m/s | holds speed |"), "-D", "evidence=on")
    (test,) = outcome.allure
    assert (test["status"], answer in test["descriptionHtml"]) == ("failed", True)
    command = next(one for one in test["attachments"] if one["name"].startswith("Command"))
    words = shlex.split((outcome.out / "allure-results" / command["source"]).read_text())
    assert "the agent collides" in project.roadworthy(*words[1:]).output


def test_each_shipped_situation_is_a_hazard_to_an_agent_that_does_nothing(project):
    shutil.copytree(ROOT / "situations", project.folder / "situations")
    assert project.behave("situations", *QUICK, "-D", "episodes=50").verdicts == ["failed"] * 5
