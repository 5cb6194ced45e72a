"""Steps whose meaning depends on the other steps of their scenario."""

import pytest

from tests.scenes import constraint, scenario, scene, vehicle, violations

LEAD = "Given a vehicle 100 m ahead at 20 m/s"
LEFT = "Given a vehicle 30 m ahead in the left lane at 15 m/s"
SAFE = "Then the agent does not collide"
ON_LEFT = "the agent starts in the left lane at 25 m/s"


@pytest.mark.parametrize(
    ("steps", "advice", "mended"),
    [
        (f"{LEAD}; And a vehicle 30 m behind it at 9 m/s; {SAFE}", "behind the agent", ("d it", "d the agent")),
        (f"{LEAD} and a stopped car 30 m ahead of it; {SAFE}", "ahead of the agent", ("of it", "of the agent")),
        (f"{LEAD}; And a vehicle 60 m ahead at the same speed; {SAFE}", "agent's speed", ("same", "agent's")),
        (f"{LEFT}; And a stopped car 60 m ahead in the same lane; {SAFE}", "agent's lane", ("same", "agent's")),
        (
            f"Given 3 lanes; And {ON_LEFT}; And a stopped car 60 m ahead in the right lane; {SAFE}",
            "adjacent right lane",
            ("the right", "the adjacent right"),
        ),
        ("Then we never collide and the speed is below 9 m/s in 70% of episodes", "brackets", (" and", "; And")),
        ("Then the gap is above 5 m, and the speed is below 9 m/s 90% of the time", "brackets", (", and", " and")),
        (f"{SAFE} and the gap is above 9 m while the speed is above 22 m/s", "brackets", (" and", "; And")),
        (
            "When the leader brakes; Then we do not accelerate for the first 3 s",
            "for the next 3 s",
            ("first", "next"),
        ),
        ("Then the average speed is never below 3 m/s", "is at least 3 m/s", ("average ", "")),
        ("Then the average speed is always above 3 m/s", "is above 3 m/s", ("always ", "")),
        ("Given a vehicle is behind; Then the TTC is above 2 s", "collision behind", ("TTC", "TTC behind")),
        ("Then the relative speed is below 5 m/s", "the closing speed", ("relative", "closing")),
        (f"When the relative speed exceeds 5 m/s; {SAFE}", "the closing speed", ("speed", "speed ahead")),
        (f"When the agent arrives; {SAFE}", "can never fail", ("arrives", "decides")),
        ("Then we stop within 80 m", "a stationary vehicle 80 m ahead", ("80 m", "8 s")),
    ],
)
def test_a_second_reading_is_refused_and_the_advice_works(steps, advice, mended):
    assert advice in scenario(steps).problems[0].message
    assert not scenario(steps.replace(*mended)).problems


def test_brackets_give_an_ending_to_all_the_parts():
    (then,) = constraint("Then (the agent never collides and the speed is below 9 m/s) in 70% of episodes").thens
    assert (len(then.required.conditions), then.tolerance.rate) == (2, pytest.approx(0.3))


def test_a_collision_long_after_an_event_violates_but_not_long_after_a_choice():
    braking_once = vehicle(30, acceleration=[0, -3, 0, 0, 0, 0, 0, 0, 0])
    crashed = scene(decisions=4, crash=8, own_ahead=braking_once, commands=["SLOWER", "IDLE", "IDLE", "IDLE"])
    assert violations(f"When the vehicle ahead brakes; {SAFE}", crashed) == 1
    assert violations(f"When the vehicle ahead brakes; {SAFE} for 1 s", crashed) == 0
    assert violations(f"When the agent chooses to brake; {SAFE}", crashed) == 0
    assert violations(f"When the vehicle ahead brakes; {SAFE}", scene(decisions=4, own_ahead=braking_once)) == 0
