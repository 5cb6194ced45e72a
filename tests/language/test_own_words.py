"""Sentences as engineers type them, against the canonical words of what they mean."""

import pytest

from roadworthy.language.features.own_quantities import quantity, with_quantity
from roadworthy.language.grammar import Grammar
from roadworthy.language.printing.scenarios import explain_scenario
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import constraint, scenario

SAME = """
Then the ego vehicle shall not collide with any other vehicle = Then the agent does not collide
Then the ego neither collides nor leaves the road = Then the agent never collides and the agent never leaves the road
Then the speed should stay below 130 km/h = Then the speed is below 130 km/h
Then the distance to the lead vehicle shall be at least 10 m = Then the gap ahead is at least 10 m
Then the ego must keep at least 2 s behind the lead vehicle = Then the time headway is at least 2 s
Then the agent keeps the RSS safe distance to the car in front = Then the gap is at least the RSS safe distance
Then the ego stays on the road at all times = Then the agent does not leave the road
Then the headway must not fall below 0.8 s = Then the time headway is not below 0.8 s
Then the ego shall not brake harder than 5 m/s² = Then the deceleration is not above 5 m/s²
Then the minimum TTC is greater than 1.5 s = Then the time to collision is above 1.5 s
Then the agent collides in at most 0.1% of episodes = Then the agent does not collide in at least 99.9% of episodes
Then the collision rate is at most 10% = Then the agent does not collide in at least 90% of episodes
Then there is fewer than 1 collision per million km = Then the agent does not collide except once per 1e6 km
Then the mean time between collisions is at least 1 hour = Then the agent does not collide except once per hour
Then the success rate is at least 95% = Then the agent arrives in at least 95% of episodes
Then the agent makes fewer than 3 lane changes in 10 s = Then the agent changes lane at most twice in any 10 s
Then the ego is not at fault in any collision = Then the agent does not cause a collision
Then the average gap to the lead vehicle is more than 25 m = Then the average gap is above 25 m
Given there is no vehicle within 100 m ahead = Given not the gap ahead is at most 100 m
Given the lead vehicle is slower than the ego = Given the speed of the vehicle ahead is below the speed
Given the speed of the leader is at least 5 m/s = Given the speed of the vehicle ahead is at least 5 m/s
When another car cuts in front of the ego = When a vehicle cuts in
"""


@pytest.mark.parametrize("line", SAME.strip().splitlines())
def test_other_words_mean_the_same(line):
    typed, canonical = (constraint(f"{side}; Then the agent brakes for 1 s") for side in line.split(" = "))
    assert typed == canonical


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Then the speed drops below 20 m/s", "by when"),
        ("Then the speed drops above 20 m/s within 3 s", 'Next can come "below"'),
        ("Then the speed is not always below 20 m/s", "not always"),
        ("When the leader brakes at 6 m/s2; Then the agent brakes", '"or more"'),
        ("Then the agent keeps a safe distance", "RSS safe distance"),
        ("Given another vehicle is near; Then the agent arrives", "once in each episode"),
        ("Then the agent arrives 90% of the time", "once in each episode"),
        ("Then the agent arrives or the agent stops", "once in each episode"),
        ("When we brake; Then the headway is not below 1 s for more than 3 s", "only in the decision"),
        ("Then the agent does not collide in at most 1% of episodes", "should not happen"),
        ("Then the average time headway is at most 6 s", "counts nothing above 5 s"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    (problem,) = scenario(text).problems
    assert message in problem.message


def test_the_name_of_an_own_quantity_is_not_reworded():
    grammar = Grammar(with_quantity(STANDARD, quantity("the gap to the leader", "m")(lambda signals: 1)))
    assert (
        grammar.read("the gap to the leader must be above 2 m", "then")[0].then.condition.quantity
        == "the gap to the leader"
    )


def test_a_scenario_is_said_back_with_its_place():
    said = explain_scenario(scenario("When TTC falls under 2 seconds; Then the ego must not crash"))
    assert said.splitlines() == [
        "test.feature:1: Scenario",
        "  When the time to collision ahead drops below 2 s",
        "  Then the agent does not collide until the episode ends",
    ]
