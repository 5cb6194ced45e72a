"""Limits, faults and staged vehicles that would test nothing."""

import pytest

from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.evaluation.results.tested_conditions import kinds_on
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import scenario, scene, vehicle, violations

ALONE = "Given the agent starts in lane 1 at 25 m/s; And no other traffic"


def planned(steps):
    """The problems and the notes, on a road of 30 decisions with 5 ticks each."""
    understood = scenario(f"{steps}; Then the agent does not collide")
    assert not understood.problems
    plan = make_plan([understood], Options(agents="random", road="highway-fast-v0", episodes=200), STANDARD)
    problems = [*plan.problems, *(check.problem for check in plan.checks if check.problem)]
    return " ".join(map(str, problems)), " ".join(plan.notes)


@pytest.mark.parametrize(
    ("gaps", "crash", "expected"),
    [([50, 50, 5, 2, 2], 3, 1), ([50, 50, 5, 2, 2], None, 0), ([50, 5, 50, 50, 50], 4, 0)],
)
def test_a_collision_violates_the_stretch_that_it_cuts_short(gaps, crash, expected):
    trace = scene(crash=crash, own_ahead=vehicle(gaps))
    assert violations("Then the gap is never below 10 m for more than 1.5 s", trace) == expected


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("Then the time to collision is never below 1 s for more than 30 s", "Nothing can last more than 30 s"),
        ("Given the vehicle ahead is missed for 0.5 s after 2.1 to 2.3 s", "between two looks"),
        ("Given the vehicle ahead is missed for 3 s after 29.5 s", "after the last"),
        ("Given the vehicle ahead is missed for 0.5 s after 2 s; And a perception delay of 0.1 to 0.4 s", "two looks"),
        ("Given a position error of 0 m, persisting for 1 s", "position error is 0"),
        ("Given 0% of commands are lost", "lost is 0"),
        ("Given an actuator delay of 0 ms", "delay is 0"),
        ("Given a ghost vehicle appears once per 10 s, for 0 s", "ghost time is 0"),
        (f"{ALONE}; And a sensor range of 20 m", "alone on the road"),
        (f"{ALONE}; And vehicles hide those behind them", "alone on the road"),
        ("Given 0 other vehicles; And a speed error of 1 m/s", "alone on the road"),
        ("Given a sensor range of 300 to 500 m", "nothing beyond 200 m"),
        ("Given a ghost vehicle appears once per 100 hours", "Given 12000 episodes"),
    ],
)
def test_what_could_have_no_effect_is_refused(steps, cause):
    assert cause in planned(steps)[0]


@pytest.mark.parametrize(
    ("steps", "note"),
    [
        ("Given a perception delay of 10 to 190 ms", "simulated as 0.2 s"),
        ("Given an actuator delay of 300 ms", "simulated as 0.4 s"),
        ("Given a vehicle 20 m ahead in the left lane at 20 m/s cuts in after 10 s", "behind the agent"),
        ("Given a vehicle 20 m ahead in the left lane at 25 m/s cuts in after 29.5 s", "the last second"),
        ("Given a stopped vehicle 1000 m ahead", "even at 30 m/s"),
        ("Given a stopped vehicle 800 m ahead", "unless the agent speeds up"),
    ],
)
def test_what_may_have_little_effect_gets_a_note(steps, note):
    problems, notes = planned(steps)
    assert not problems
    assert note in notes


@pytest.mark.parametrize(
    "steps",
    [
        "Given the vehicle ahead is missed for 0.5 s after 2.1 to 2.6 s",
        "Given a perception delay of 0 to 600 ms; And an actuator delay of 400 ms",
        "Given a vehicle 20 m ahead in the left lane at 20 m/s cuts in after 1 s",
    ],
)
def test_what_has_an_effect_is_left_alone(steps):
    assert planned(steps) == ("", "")


def test_a_reaction_is_reported_at_its_step_and_a_capped_average_says_so(project):
    text = (
        "Feature: F\n Scenario: A\n  Then whenever the gap drops below 20 m, the ego brakes within 1 s\n"
        " Scenario: B\n  Then the average time to collision is above 19 s\n"
    )
    outcome = project.run(text, "-D", "agents=always-idle", "-D", "episodes=20")
    assert "Anything above 20 s counts as that much." in str(outcome.rows[1])
    reaction = next(one for one in outcome.allure if one["name"].startswith("A"))
    assert "failed" in [step["status"] for step in reaction["steps"] if "whenever" in step["name"]]


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        ("Given the road friction is 9", []),
        ("Given the road friction is 0.4 to 2", ["limited grip"]),
        ("Given a position error of 1% of the distance", ["sensor noise"]),
        (f"{ALONE}; And a ghost vehicle appears once per 10 s; And a speed error of 1 m/s", ["ghost vehicles"]),
        ("Given a stopped vehicle 90 m ahead; And vehicles hide those behind them", []),
        ("Given a stopped vehicle 90 m ahead; And a sensor range of 50 m", ["a limited sensor range"]),
    ],
)
def test_only_a_fault_that_can_act_counts_as_checked(steps, kinds):
    understood = scenario(f"{steps}; Then the agent does not collide")
    (check,) = make_plan([understood], Options(agents="random", road="highway-fast-v0"), STANDARD).checks
    assert (check.problem, kinds_on(check.run.road)) == (None, kinds)


def test_a_row_of_an_outline_may_have_a_size_of_0(project):
    steps = "Given a position error of <e> m\n Then the delta-v is below 40 m/s\n Examples:\n | e |\n | 0 |\n | 1 |"
    outcome = project.run(f"Feature: F\n Scenario Outline: Noise\n {steps}")
    assert [(row["verdict"], row["tested"]) for row in outcome.rows] == [("passed", []), ("passed", ["sensor noise"])]
