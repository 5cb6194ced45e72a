"""Sentences as people type them: each means what it says, or is refused."""

from pathlib import Path

import pytest

from roadworthy.language.printing.scenarios import reading
from tests.scenes import constraint, scenario, scene, tally, vehicle, violations

LINES = Path(__file__).with_name("first_tries.txt").read_text(encoding="utf-8").splitlines()[2:]
TYPED = LINES[::2]
LEAD = "Given a vehicle 30 m ahead at 20 m/s"


def said_back(typed):
    understood = scenario(typed)
    assert not understood.problems, typed
    lines = reading(understood)
    return "; ".join(" ".join(line.split()) for line in lines if "| vehicle" not in line)


def test_first_tries_keep_their_meaning():
    assert {typed: said_back(typed) for typed in LINES[::2]} == dict(
        zip(LINES[::2], map(str.strip, LINES[1::2]), strict=True)
    )


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("Then TTC never under 1 s", "Then the time to collision is never below 1 s"),
        ("When follower within 20 m; Then we brake", "When the gap behind is at most 20 m; Then the agent brakes"),
        ("Then overtakes on the right in under 1% of episodes", "Then the ego undertakes in at most 1% of episodes"),
        ("When someone cuts in; Then we brake in 1 s", "When a vehicle cuts in; Then the agent brakes within 1 s"),
        ("Then the ego may go up to 30 m/s", "Then the speed is at most 30 m/s"),
        (
            "Then the average speed is between 20 and 30 m/s",
            "Then the average speed is at least 20 m/s; And the average speed is at most 30 m/s",
        ),
    ],
)
def test_notes_and_speech_mean_the_whole_sentence(typed, canonical):
    assert constraint(typed) == constraint(canonical)


@pytest.mark.parametrize(
    "steps",
    [
        "When leader brakes; And deceleration above 3 m/s²; Then no crash for 3 s",
        f"{LEAD}; And speed 25 m/s; Then no crash",
        f"{LEAD}; And changes lane; Then no crash",
        f"{LEAD}; Then the ego stops at least 2 m before it in 99% of episodes",
        "Then the ego must be able to brake at 6 m/s² or more",
        "Then the deceleration reaches at most 3 m/s² within 5 s",
        "Then the speed is above 20 m/s in the first 5 s",
        "Then the speed is above 20 m/s within 5 s of the start",
        "Then headway never below 1 s for 3 s",
        "Then gap 5 m",
        "When there is traffic behind; Then the ego does not brake",
        "Then the impact speed is above 5 m/s at most once per episode",
    ],
)
def test_what_has_two_readings_is_not_guessed(steps):
    assert scenario(steps).problems


def counted(count, trace):
    return violations(f"{count}; And the speed is never above 30 m/s for more than 9 s", trace)


def test_each_stretch_of_a_comparison_counts_once():
    trace = scene(decisions=4, speed=[31, 31, 31, 20, 31, 20, 20, 31, 31])  # from 0 s, at 2 s, and from 3.5 s
    assert counted("Then the speed is above 30 m/s at most 3 times per episode", trace) == 0
    assert counted("Then the speed is above 30 m/s at most twice per episode", trace) == 1
    assert counted("Then the speed rises above 30 m/s at most once per episode", trace) == 2
    assert counted("Then the speed is above 30 m/s at most once in any 1 s", trace) == 0


def test_a_count_of_stretches_needs_a_vehicle_to_measure():
    step = "Then the TTC drops below 2 s at most once per episode; And the TTC is never below 2 s for more than 9 s"
    assert tally(step, scene()).thens[0].measured.count == 0
    assert tally(step, scene(own_ahead=vehicle(50, 19))).thens[0].measured.count == 1
