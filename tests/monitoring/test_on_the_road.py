"""A verdict is about what happened on the road. Each false pass stands beside a sound twin."""

import pytest

from roadworthy.monitoring.verdict import Doubt
from tests.bad_drivers import CONTROLS, judged, verdict
from tests.monitoring.test_bad_drivers import ALONE, BESIDE, START, VARIED, WALL
from tests.runs.test_false_passes import feature
from tests.scenes import scenario

RANGE = "Given the agent starts in lane 1 at 20 to 30 m/s; And no other traffic; And 2000 episodes"
SELDOM_FAST = "the speed is at most 20 m/s unless the time since the start is above 1 s"


@pytest.mark.parametrize(
    ("steps", "bad", "sound"),
    [
        (f"{BESIDE}; Then the agent does not change lane while another vehicle is near", "straying", "holding"),
        (f"{ALONE}; Then the agent never accelerates", "creeping", "holding"),
        (f"{ALONE}; Then the agent never brakes", "fading", "holding"),
        (f"{VARIED}; And no other traffic; Then the average distance is at least 100 m", "circling", "holding"),
        (f"{VARIED}; And no other traffic; Then the average speed is at least 5 m/s", "reversing", "holding"),
        (
            f"{START}; And a vehicle 150 m ahead at 25 m/s brakes at 8 m/s² after 1 s; When the vehicle ahead brakes; "
            "Then the agent does not collide",
            "holding",
            "crawling",
        ),
    ],
)
def test_a_word_measures_what_it_means(steps, bad, sound):
    assert [verdict(steps, driver, "pedals") for driver in (bad, sound)] == ["failed", "passed"]


def test_the_lane_that_a_steering_agent_heads_into_is_its_target_lane():
    steps = f"{START}; And a vehicle 9 m behind in the left lane at 25 m/s; When the agent changes lane; "
    then = "Then the gap behind in the target lane is above 15 m"
    assert verdict(steps + then, "weaving left", "pedals") == "failed"


def test_blame_counts_the_warning():
    then = "cuts in after 0 s; Then the agent does not cause a collision"
    assert verdict(f"{START}; And a vehicle 120 m ahead in the left lane at 0.5 m/s {then}", "holding") == "failed"
    assert verdict(f"{START}; And a vehicle 12 m ahead in the left lane at 12 m/s {then}", "holding") == "passed"


@pytest.mark.parametrize("controls", CONTROLS)
def test_a_staged_agent_holds_the_stated_speed(controls):
    steps = "Given the agent starts in lane 1 at 27 m/s; And no other traffic; Then the speed is at least 27 m/s"
    assert verdict(steps, "holding", controls) == "passed"


def test_excused_time_is_on_neither_side_of_a_share():
    (finding,) = judged(f"{VARIED}; And no other traffic; Then {SELDOM_FAST} 80% of the time", "holding")
    assert (finding.verdict, finding.estimate) == ("failed", 1)


def test_an_average_is_judged_in_its_cells_unless_it_says_overall():
    then = "Then the average speed is at least 24 m/s"
    assert verdict(f"{RANGE}; {then}", "holding") == "failed"
    assert verdict(f"{RANGE}; {then.replace('24', '22')} overall", "holding") == "passed"


def test_accidents_that_it_does_not_judge_leave_a_scenario_inconclusive():
    assert judged(f"{WALL}; Then the speed is at most 30 m/s", "holding")[0].doubt is Doubt.UNJUDGED_ACCIDENTS
    assert (
        judged(f"{ALONE}; Then the speed is at most 30 m/s", "straying", "pedals")[0].doubt is Doubt.UNJUDGED_ACCIDENTS
    )
    assert verdict(f"{WALL}; Then the impact speed is at most 30 m/s", "holding") == "passed"


def test_braking_that_no_car_can_do_asks_for_a_friction():
    steps = f"{ALONE}; And the road settings:; | setting | value |; | action | {{}} |"
    steps = steps.format('{"type": "DiscreteMetaAction", "target_speeds": [0, 30]}')
    then = "Then the speed is at most 30 m/s"
    assert judged(f"{steps}; {then}", "crawling")[0].doubt is Doubt.IMPOSSIBLE_BRAKING
    assert verdict(f"{steps}; And the road friction is 0.9; {then}", "crawling") == "passed"


def test_a_count_of_stretches_needs_a_limit_on_their_length():
    count = "Then the headway drops below 1 s at most once per episode"
    assert "without end" in scenario(count).problems[0].message
    assert not scenario(f"{count}; And the headway is never below 1 s for more than 3 s").problems


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("Given the agent starts in lane 1 at 140 km/h; And a vehicle 20 m ahead at 30 m/s", "keeps to 20 to 30 m/s"),
        ("Given the agent starts in lane 1 at 50 km/h; And a vehicle 20 m ahead at 30 m/s", "keeps to 20 to 30 m/s"),
        ("Given the road friction is 0.3; And a vehicle 40 m ahead at 25 m/s brakes at 8 m/s² after 1 s", "only 2.94"),
    ],
)
def test_what_the_simulator_would_change_in_silence_is_refused(project, steps, message):
    outcome = project.run(feature(f"{steps}; Then the agent does not collide"))
    assert (outcome.verdicts, message in outcome.rows[0]["message"]) == (["error"], True)


def test_an_obstacle_is_a_neighbour():
    """merge-v0 has one at the end of its ramp, which the agent passes 4 m from centre to centre."""
    steps = "Given a merge; And no other traffic; Then the clearance is at least {} m"
    assert [verdict(steps.format(least), "holding") for least in (2.1, 1.9)] == ["failed", "passed"]
