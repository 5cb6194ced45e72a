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
        ("Then the TTC must never be below 2 s or the gap below 9 m", "unless", ("or the gap", "; And gap never")),
        (
            "Then the ego must not collide in 1% of episodes or more",
            "except in 1%",
            ("1% of episodes or more", "over 1% of episodes"),
        ),
        ("Then the ego does not crash in 1 out of 1000 episodes", "except in 0.1%", ("in 1 out", "in 999 out")),
        ("When a vehicle cuts in; Then we do not collide and the gap is above 5 m", "next 5 s", (" and", "; And")),
        ("Then the TTC is above 2 s at all times within 5 s", "for the next 5 s", ("within", "for the next")),
        ("Then the maximum deceleration is below 4 m/s² within 5 s", "for the next 5 s", ("within", "for the next")),
        ("Then the acceleration is at least -3 m/s² within 1 s", "at least 3 m/s²", ("least", "most")),
        (f"Given a vehicle 40 m behind closing at 30 m/s; {SAFE}", "10 m/s faster", ("closing", "driving")),
        (f"Given a vehicle 40 m behind approaching at 10 m/s; {SAFE}", "10 m/s faster", ("10 m/s", "30 m/s")),
        ("Then the TTC behind is above 2 s and the gap is above 9 m", "the gap behind", ("gap", "gap behind")),
        ("Given a vehicle is near on the left; Then the gap is above 3 m", "the clearance", ("gap", "clearance")),
        (f"Given a vehicle is near behind; And the TTC is below 3 s; {SAFE}", "behind", ("TTC", "TTC behind")),
        ("Given the speed is above 24 m/s; Then we return to 20 m/s within 5 s", "at most 20", ("above", "below")),
        ("Given the ego starts at 30 m/s; Then it reaches 20 m/s within 9 s", "at most 20", ("30", "10")),
        (f"Given the ego is driving at up to 36 m/s; {SAFE}", "20 to 36 m/s", ("up", "20")),
        (f"Given the ego's speed error is 2 m/s; {SAFE}", "a speed error", ("ego's ", "")),
        ("Then the ego does not collide after changing lane", "for how long", ("collide", "collide for 3 s")),
        ("Then the agent brakes or the agent accelerates at most 3 times in 10 s", "its own Then", (" in ", " per ")),
        ("Then the ego does not brake within 10 m", "while a vehicle", ("within", "while a vehicle is within")),
        (f"{LEAD}; And the speed is between 20 and 30 m/s; {SAFE}", "try no such range", ("And", "When")),
        (f"{LEAD}; And the gap is between 5 and 60 m; {SAFE}", "try no such range", ("And", "When")),
        (f"{LEAD}; And the leader is 120 m ahead at 9 m/s; {SAFE}", "another vehicle", ("the leader", "another car")),
        (f"{LEAD}; And a vehicle 20 m behind at 30 m/s; Then TTC > 2 s", "behind", ("TTC", "TTC behind")),
        (f"Given a vehicle 99 m ahead approaching at 30 m/s; {SAFE}", "the same way", ("approaching ", "")),
        ("When a vehicle cuts in; Then we never change lane", "for how long", ("lane", "lane for 5 s")),
        ("Then the gap is above 9 m 50% of the time in each episode", "together", (" in each episode", "")),
        ("Then the ego must not exceed 30 m/s for 10% of the time", "except in 10%", ("for", "except in")),
        ("Then the ego brakes at no more than 3 m/s² within 2 s", "does nothing", ("more", "less")),
        ("Then the gap is at least 2 car lengths", "one number in m", ("car lengths", "m")),
        ("Then we stop within 80 m", "a stationary vehicle 80 m ahead", ("80 m", "8 s")),
    ],
)
def test_a_second_reading_is_refused_and_the_advice_works(steps, advice, mended):
    assert advice in scenario(steps).problems[0].message
    assert not scenario(steps.replace(*mended)).problems


def test_brackets_give_an_ending_to_all_the_parts():
    (then,) = constraint("Then (the agent never collides and the speed is below 9 m/s) in 70% of episodes").thens
    assert (len(then.required.conditions), then.tolerance.rate) == (2, pytest.approx(0.3))


@pytest.mark.parametrize(
    ("then", "lasts"),
    [
        ("the TTC never drops below 1 s", True),
        ("the gap remains above 5 m", True),
        ("the delta-v is below 3 m/s", True),
        ("the gap is above 5 m", False),
        ("the TTC must not go below 1 s", True),
        ("the gap is not below 5 m", False),
        ("the agent does not accelerate", False),
    ],
)
def test_what_speaks_of_more_than_the_moment_lasts_after_an_event(then, lasts):
    typed, to_the_end = (
        constraint(f"When a vehicle cuts in; Then {then}{end}") for end in ("", " until the episode ends")
    )
    assert (typed == to_the_end) == lasts


def test_a_trigger_inside_the_then_has_the_same_aftermath():
    assert constraint("Then if a vehicle cuts in, we do not collide") == constraint(f"When a vehicle cuts in; {SAFE}")


def test_driving_between_two_speeds_is_a_range_of_starts():
    speed = scenario(f"Given the ego drives between 20 and 30 m/s; {SAFE}").stage.agent.speed
    assert (speed.low, speed.high) == (20, 30)


def test_the_speed_of_a_vehicle_ahead_is_not_given_to_the_agent():
    stage = scenario(f"Given the ego is 60 m behind a vehicle travelling at 20 m/s; {SAFE}").stage
    assert (stage.agent.speed.low, stage.actors[0].speed.low) == (25, 20)


def test_a_collision_long_after_an_event_violates_but_not_long_after_a_choice():
    braking_once = vehicle(30, acceleration=[0, -3, 0, 0, 0, 0, 0, 0, 0])
    crashed = scene(decisions=4, crash=8, own_ahead=braking_once, commands=["SLOWER", "IDLE", "IDLE", "IDLE"])
    assert violations(f"When the vehicle ahead brakes; {SAFE}", crashed) == 1
    assert violations(f"When the vehicle ahead brakes; {SAFE} for 1 s", crashed) == 0
    assert violations(f"When the agent chooses to brake; {SAFE}", crashed) == 0
    assert violations(f"When the vehicle ahead brakes; {SAFE}", scene(decisions=4, own_ahead=braking_once)) == 0
