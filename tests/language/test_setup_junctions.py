"""Vehicles on a ramp or an arm, in sentences and in the table."""

import pytest

from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import Actor, Behaviour, Turn
from roadworthy.language.features.suite import read_suite
from roadworthy.language.printing.scenarios import explain_setup
from tests.scenes import GRAMMAR

HEAD = "the traffic:\n| vehicle | lane | gap | speed | behaviour |\n"
WEST = "a vehicle on the west arm 30 m before the junction at 8 m/s"


def read(*steps):
    lines = [step if step.startswith("|") else f"Given {step}" for step in steps]
    text = "\n".join(["Feature: F", "Scenario: S", *lines, "Then the agent does not collide"])
    (scenario,) = read_suite([text], GRAMMAR).selected.values()
    return scenario


@pytest.mark.parametrize(
    ("step", "approach", "behaviour", "turn"),
    [
        ("a car on the slip road 30 m before the merge at 8 m/s", "ramp", "cuts in", "going straight on"),
        ("a merging vehicle 30 m from the merge at 8 m/s drives normally", "ramp", "drives normally", Turn.STRAIGHT),
        ("a vehicle coming from the left 30 m from the roundabout at 8 m/s", "west arm", "holds speed", Turn.STRAIGHT),
        ("an oncoming car at 8 m/s, 30 m from the intersection, turns left", "north arm", "holds speed", Turn.LEFT),
        (
            "a vehicle is approaching from the right at 8 m/s, 30 m before the junction, turning right",
            "east arm",
            "holds speed",
            Turn.RIGHT,
        ),
        (
            f"{HEAD}| a | west arm | 30 m | 8 m/s | drives normally, turning left |",
            "west arm",
            "drives normally",
            Turn.LEFT,
        ),
        (
            f"{HEAD}| a | the east arm | 30 m from the junction | 8 m/s | turns right |",
            "east arm",
            "holds speed",
            Turn.RIGHT,
        ),
    ],
)
def test_a_vehicle_on_an_approach(step, approach, behaviour, turn):
    stage = read(step).stage
    (actor,) = stage.actors
    assert (actor.approach, actor.behaviour, actor.turn) == (approach, behaviour, turn)
    assert (actor.gap, actor.speed) == (Span(30, 30), Span(8, 8))
    assert (stage.at_junction, stage.usual_speed, stage.random_traffic) == (True, True, False)


def test_ranges_and_a_time():
    scenario = read("a vehicle on the ramp 60 to 100 m before the junction at 20 m/s cuts in after 2 s")
    expected = Actor("ramp", ZERO, Span(20, 20), Span(60, 100), Behaviour.CUTS_IN, Span(2, 2), approach="ramp")
    assert scenario.stage.actors == (expected,)


@pytest.mark.parametrize(
    "steps",
    [
        [WEST, f"{WEST.replace('30', '50 to 60')} turning left brakes at 2 m/s² after 1 to 2 s"],
        [WEST, "the agent starts at 5 to 9 m/s", "random traffic as well"],
        ["a stationary vehicle on the south arm 2 m before the junction"],
        ['the road "roundabout-v0"', "no other traffic"],
        ['the road "merge-v0"', "the agent is driving at 90 km/h"],
    ],
)
def test_what_is_said_back_reads_the_same(steps):
    first = read(*steps)
    assert first.stage.at_junction
    assert read(*explain_setup(first)).stage == first.stage


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([WEST, "the agent starts in lane 0 at 8 m/s"], "its lane cannot be stated"),
        ([WEST, "the agent is in the left lane at 8 m/s"], "its lane cannot be stated"),
        ([WEST, "the agent is in lane 0"], "places nothing"),
        ([WEST, "a vehicle 30 m ahead at 8 m/s"], "cannot go with vehicles on a ramp or an arm"),
        ([f"{HEAD}| a | 1 | 30 m | 8 m/s | holds speed |", WEST], "cannot go with vehicles on a ramp or an arm"),
        ([WEST, "the vehicle ahead brakes at 3 m/s² after 1 s"], "cannot go with vehicles on a ramp"),
        (["a vehicle on the ramp at 20 m/s"], "Say where the vehicle starts"),
        (["a vehicle on the ramp 60 m before the merge"], "Say how fast"),
        (["a vehicle 60 m before the junction at 8 m/s"], "Say where the vehicle comes from"),
        ([f"{WEST} from the right"], "two places"),
        ([f"{HEAD}| a | wets arm | 30 m | 8 m/s | holds speed |"], 'Did you mean "west arm"?'),
        ([f"{HEAD}| a | 1 | 30 m | 8 m/s | turning left |"], "Only a vehicle on an arm"),
    ],
)
def test_what_cannot_be_staged_is_refused(steps, message):
    assert message in " ".join(map(str, read(*steps).problems))
