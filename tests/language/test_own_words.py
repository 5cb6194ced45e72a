"""Sentences as engineers type them, against the canonical words of what they mean."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from roadworthy.language.features.own_quantities import quantity, with_quantity
from roadworthy.language.grammar import Grammar
from roadworthy.language.printing.scenarios import explain_constraint, explain_scenario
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
    typed, canonical = (constraint(f"{side}; Then the agent brakes") for side in line.split(" = "))
    assert typed == canonical


@pytest.mark.parametrize(
    "step", ["the time headway is never below 1 s for 3 s", "the agent does not change lane more than twice in 10 s"]
)
def test_two_readings_are_refused_with_both(step):
    (problem,) = scenario(f"Then {step}").problems
    first, second = (constraint(f"Then {reading}") for reading in re.findall('"(.*?)"', problem.message))
    assert first != second


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Then the speed drops below 20 m/s", "by when"),
        ("Then the speed drops above 20 m/s within 3 s", "drops below"),
        ("Then the speed is not always below 20 m/s", "Unknown step"),
        ("When the leader brakes at 6 m/s2; Then the agent brakes", '"or more"'),
        ("Then the agent keeps a safe distance", "several safe distances"),
        ("Given another vehicle is near; Then the agent arrives", "once in each episode"),
        ("Then the agent arrives 90% of the time", "once in each episode"),
        ("Then the agent arrives or the agent stops", "once in each episode"),
        ("When a vehicle cuts in; Then the headway is never below 1 s for more than 3 s", "for how long"),
        ("Then the agent does not collide in at most 1% of episodes", "should not happen"),
        ("Then the average time headway is at most 6 s", "counts nothing above 5 s"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    (problem,) = scenario(text).problems
    assert message in problem.message


def test_the_name_of_an_own_quantity_is_not_reworded():
    grammar = Grammar(with_quantity(STANDARD, quantity("the gap to the leader", "m")(lambda signals: 1)))
    assert grammar.then("the gap to the leader must be above 2 m").condition.quantity == "the gap to the leader"


def test_a_scenario_is_said_back_with_its_place():
    said = explain_scenario(scenario("When TTC falls under 2 seconds; Then the ego must not crash"), STANDARD)
    assert said.splitlines() == [
        "test.feature:1: Scenario",
        "  When the time to collision ahead drops below 2 s",
        "  Then the agent does not collide until the episode ends",
    ]


def joined(*strategies):
    return st.tuples(*strategies).map(" ".join)


def one_of(text):
    return st.sampled_from(text.split("|"))


LIMITS = joined(one_of("below|above|at least|at most"), one_of("72 km/h|12.5 m/s|2 times the speed limit minus 5 mph"))
ATOMS = st.one_of(
    st.sampled_from(list(STANDARD.facts)),
    joined(one_of("the speed|the speed of the leader"), one_of("is|is not|becomes"), LIMITS),
    one_of(
        "the leader brakes at 6 m/s2 or more|the agent brakes harder than 0.3 g|there is no car within 9 m behind|"
        "the agent is in lane 1|the gap is between 5 and 9 m|the agent has not stopped for 2 s|"
        "the gap is never below 5 m for more than 2 s|the gap has been below 5 m for more than 2 s"
    ),
)
CONDITIONS = st.recursive(
    ATOMS,
    lambda inner: (
        joined(inner, one_of("and|or"), inner).map("({})".format)
        | inner.map("not ({})".format)
        | joined(inner.map("({})".format), one_of("in the last 2 s|for the last 1.5 s"))
    ),
    max_leaves=3,
)
THENS = joined(
    CONDITIONS | one_of("the agent brakes at most twice in 5 s|the agent arrives"),
    one_of("|for 3 s|within 2 s|within 2 s and then for 1 s|until the agent stops"),
    one_of("|unless the speed is below 3 m/s|after the first 2 s"),
    one_of("|in 99.9% of episodes|in at most 2% of all episodes|99% of the time|except 3 times per 7 km"),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(CONDITIONS | st.just("the agent decides"), THENS)
def test_the_explanation_reads_back_as_the_same_constraint(when, then):
    def rounded(one):
        return re.sub(r"\d+\.\d+(e-\d+)?", lambda number: f"{float(number[0]):.9g}", repr(one))

    typed = scenario(f"When {when}; Then {then}")
    assume(not typed.problems)
    assert rounded(constraint("\n".join(explain_constraint(typed.constraint, STANDARD)))) == rounded(typed.constraint)
