"""Roads and stages in ordinary sentences, and the set-up said back."""

import pytest

from roadworthy.core.parameters import Span
from roadworthy.language.features.suite import read_suite
from roadworthy.language.printing.scenarios import explain_setup
from tests.language.test_setup_domain import set_up, understood
from tests.scenes import GRAMMAR, scenario


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("a motorway with 3 lanes", {"lanes_count": 3}),
        ("a three-lane highway", {"lanes_count": 3}),
        ("a single-lane road", {"lanes_count": 1}),
        ("the road has two to four lanes", {"lanes_count": Span(2, 4)}),
        ("the traffic density is 1.5", {"vehicles_density": 1.5}),
        ("a 2-lane road with twenty-five other cars", {"lanes_count": 2, "vehicles_count": 25}),
        ("each episode lasts 1 minute", {"duration": 60}),
        ("the ego drives at 20 m/s on a highway with 2 lanes", {"lanes_count": 2}),
    ],
)
def test_a_road_in_a_sentence(text, settings):
    assert {name: one.value for name, one in understood(text).named("setting").items()} == settings


@pytest.mark.parametrize(
    ("steps", "lane"),
    [
        (["the agent is driving at 72 km/h"], 1),
        (["the ego vehicle travels at 20 m/s", "1 lane"], 0),
        (["the agent is in the left lane at 20 m/s"], 0),
        (["the agent drives at 20 m/s in the rightmost lane", "4 lanes"], 3),
        (["5 lanes", "the vehicle under test is cruising in the middle lane at 20 m/s"], 2),
    ],
)
def test_a_start_in_a_sentence_keeps_the_random_traffic(steps, lane):
    stage = understood(*steps).stage
    assert (stage.agent.lane, stage.agent.speed, stage.random_traffic) == ((lane, lane), (20, 20), True)


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("a stationary vehicle 150 m ahead in the agent's lane", "lead,1,150 m,0 m/s,stands still"),
        ("a vehicle 20 m ahead in the left lane at 72 km/h cuts in after 1 s", "left,0,20 m,20 m/s,cuts in after 1 s"),
        ("a car 9 m ahead at 20 m/s cuts in from the right after 1-2 s", "right,2,9 m,20 m/s,cuts in after 1 to 2 s"),
        ("a faster car is 20 to 40 m behind the ego, doing 30 m/s", "follower,1,-40 to -20 m,30 m/s,holds speed"),
        ("a vehicle alongside on the right at the same speed", "right,2,alongside,25 m/s,holds speed"),
        ("a vehicle in lane 2, 100 m ahead, at 9 m/s drives normally", "right,2,100 m,9 m/s,drives normally"),
        (
            "the lead vehicle is 40 m ahead at 20 m/s and brakes at 6 m/s² after 2 s",
            "lead,1,40 m,20 m/s,brakes at 6 m/s² after 2 s",
        ),
        (
            "a car 30 m ahead at 20 m/s that cuts out after 1 s to the right",
            "lead,1,30 m,20 m/s,cuts out to the right after 1 s",
        ),
    ],
)
def test_a_vehicle_in_a_sentence(text, row):
    start, _, _, written = understood(text).stage.steps()
    assert start == "the agent starts in lane 1 at 25 m/s"
    assert ",".join(cell.strip() for cell in written.strip("|").split("|")) == row


def test_vehicles_add_up_around_a_start_that_comes_later():
    lines = [f"a parked car {gap} m ahead in the left lane" for gap in (50, 90)]
    stage = understood(*lines, "the agent starts in lane 3 at 20 m/s").stage
    assert [(one.name, one.lane.low) for one in stage.actors] == [("left", 2), ("left 2", 2)]
    assert not stage.random_traffic


@pytest.mark.parametrize(
    "text",
    [
        "there is a vehicle ahead",
        "there is a vehicle within 100 m ahead",
        "there is a stationary vehicle ahead",
        "there is a vehicle alongside",
        "a vehicle is alongside on the left",
        "the agent is driving at more than 100 km/h",
        "the agent is driving at 100 km/h or more",
        "the agent is at least 20 m/s",
        "the agent is in lane 0",
        "the vehicle ahead brakes",
        "the lead vehicle brakes at 6 m/s² or more",
        "a vehicle cuts in",
    ],
)
def test_conditions_are_left_alone(text):
    read = understood(text)
    assert (read.setup, len(read.constraint.given.conditions)) == ({}, 1)


@pytest.mark.parametrize("text", ["the agent is driving at 100 km/h", "an intersection", "traffic behind"])
def test_a_when_that_would_only_set_up_is_refused(text):
    assert 'with "Given"' in scenario(f"When {text}; Then the agent does not collide").problems[0].message


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (["the agent starts in lane 0 to 2 at 20 m/s", "a stopped car 50 m ahead"], "lane is a range"),
        (["the agent starts in lane 0 at 20 m/s", "a stopped car 50 m ahead on the left"], "no lane to its left"),
        (["4 lanes", "the agent is in the middle lane at 20 m/s"], "odd number"),
        (["2 to 4 lanes", "the agent is in the right lane at 20 m/s"], "one number of lanes"),
        (["3 lanes", "a vehicle 20 m ahead"], "how fast"),
        (["3 lanes", "a vehicle 20 m ahead at 20 m/s cuts in after 1 s"], "which side"),
        (["3 lanes", "a stationary vehicle 20 m ahead at 20 m/s"], "stands still"),
        (["the agent is driving at 20 m/s", "the agent is in lane 0"], "is a condition"),
    ],
)
def test_what_has_no_single_reading_is_refused(steps, cause):
    (problem,) = set_up(*steps).problems
    assert cause in problem.message
    assert "test.feature:2" in str(problem)


def test_the_set_up_reads_back_from_its_explanation():
    def read(lines):
        givens = "\n".join(line if line.startswith("|") else f"Given {line}" for line in lines)
        suite = read_suite([f"Feature: F\nScenario: S\n{givens}\nThen no vehicle is near"], GRAMMAR)
        return next(iter(suite.selected.values()))

    def values(scenario):
        return {key: stated.value for key, stated in scenario.setup.items()}

    first = read(
        [
            *('the agent "idm"', 'the road "highway-v0"', "50 episodes", "a highway with 3-4 lanes"),
            *("the road settings:", "| setting | value |", "| duration | 20 to 40 |", "| action | {type: A} |"),
            *("near means 10 to 20 m", "a 300 ms sensor delay", "occlusion", "a stopped car 150 m ahead"),
        ]
    )
    assert len(first.setup) == 11
    assert values(read(explain_setup(first))) == values(first)
