"""Requirements that are told, reactions in one line, and the refusals that say what to write."""

import pytest

from tests.scenes import constraint, scenario

LEAD = "Given a lead vehicle 40 m ahead at 20 m/s"
SAME = """
Then the agent crashes in at most 2 out of 100 episodes = Then the agent does not collide in at least 98% of episodes
Then at least 99% of episodes are collision-free with 95% confidence = Then the collision rate is at most 1%
Then there is at most one collision in 500 episodes = Then the collision rate is at most 0.2%
Then no lane change takes longer than 5 s = Then the agent is never changing lane for more than 5 s
Then the ego is never closer than 5 m to the leader = Then the gap is never below 5 m
Then the ego spends at most 5% of its time with a gap below 9 m = Then the gap is not below 9 m 95% of the time
Then the agent obeys the two-second rule = Then the time headway is at least 2 s
Then the ego never exceeds the speed limit by more than 10% = Then the speed is never above 1.1 times the speed limit
Then the speed is within 2 m/s of 25 m/s = Then the speed is between 23 and 27 m/s
Then lane changes are at least 5 seconds apart = Then the agent changes lane at most once in any 5 s
Then every lane change is completed within 4 s = Then the agent is never changing lane for more than 4 s
Then the ego reaches 25 m/s within 10 s = Then the speed is at least 25 m/s within 10 s
Then the ego spends at most 20% of the time changing lane = Then the agent is not changing lane 80% of the time
Then if the leader brakes, the ego brakes within 1 s = When the vehicle ahead brakes; Then the agent brakes within 1 s
Then the ego brakes within 1 s of a cut-in = When a vehicle cuts in; Then the agent brakes within 1 s
Then the ego restores a gap of 9 m within 5 s = Then the gap is at least 9 m within 5 s
Then the ego never changes lane when the gap is below 9 m = When the gap is below 9 m; Then the ego never changes lane
"""


@pytest.mark.parametrize("line", SAME.strip().splitlines())
def test_a_paraphrase_means_the_plain_steps(line):
    typed, canonical = map(constraint, line.split(" = "))
    assert typed == canonical


def test_the_target_lane_is_judged_after_the_decision():
    step = "Then the ego does not change lanes {} a vehicle is within 10 m in the target lane"
    assert constraint(step.format("when")) == constraint(step.format("while"))


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        (f"{LEAD}; And the lead vehicle brakes at 6 m/s² after 3 s", f"{LEAD} brakes at 6 m/s² after 3 s"),
        ("Given the initial speed of the ego is 20 m/s", "Given the agent starts in lane 1 at 20 m/s"),
        (
            "Given 3 lanes; And the ego starts in the right lane",
            "Given 3 lanes; And the ego starts in lane 2 at 25 m/s",
        ),
        ("Given Gaussian noise with a standard deviation of 0.5 m", "Given a position error of 0.5 m"),
        ("Given the sensor drops 10% of detections", "Given vehicles are missed 10% of the time"),
    ],
)
def test_other_words_set_up_the_same(typed, canonical):
    ours, theirs = (scenario(f"{steps}; Then the agent does not collide") for steps in (typed, canonical))
    assert not ours.problems
    assert (ours.stage, ours.domain) == (theirs.stage, theirs.domain)


@pytest.mark.parametrize(
    ("steps", "advice"),
    [
        ("Then the agent collides at most 2 times in 10 s", "can never fail"),
        ("Then the agent does not collide except twice every 10 s", "can never fail"),
        ("Then the agent changes lane at most 4 times a minute", "4 times in any 60 s"),
        ("Given a pedestrian 50 m ahead", "cannot be tested. There are no people"),
        ("When the ego enters the intersection; Then the speed is below 9 m/s", "cannot be tested"),
        ("Then the collision rate is below 1% with 99% confidence", "always at 95%"),
        ("Then the agent brakes; And if a vehicle cuts in, the ego brakes within 1 s", '"When a vehicle cuts in"'),
        ("Then if a vehicle cuts in, the ego does not accelerate", "for how long"),
        ("Then if the leader brakes, it brakes within 1 s", "the agent or another vehicle"),
        ("Given the lead vehicle brakes at 6 m/s² after 3 s", "on an earlier line"),
        (f"{LEAD}; When the leader brakes at 6 m/s² after 3 s; Then the speed is below 5 m/s", 'with "Given"'),
        ("Given dense traffic", "a traffic density of 1.5"),
        ("Given the road is wet", "the road friction is 0.6"),
        ("Given aggressive drivers", "other_vehicles_type"),
    ],
)
def test_a_refusal_says_what_to_write(steps, advice):
    assert advice in scenario(steps).problems[0].message
