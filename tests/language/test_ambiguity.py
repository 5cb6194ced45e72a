"""Steps with two readings, and steps whose meaning depends on the other steps of their scenario."""

import re

import pytest

from tests.scenes import constraint, scenario

LEAD = "Given a vehicle 100 m ahead at 20 m/s"
LEFT = "Given a vehicle 30 m ahead in the left lane at 15 m/s"
SAFE = "Then the agent does not collide"
ON_LEFT = "the agent starts in the left lane at 25 m/s"


# The step with two readings is in braces.
@pytest.mark.parametrize(
    "steps",
    [
        "Then {we never collide and the speed is below 9 m/s in 70% of episodes}",
        "Then {the gap is above 5 m, and the speed is below 9 m/s 90% of the time}",
        "Then {the ego keeps to 90 km/h and does not overtake while a vehicle is near}",
        "Then {the ego must not collide or brake while a vehicle is behind}",
        "Then {the gap is above 9 m and the ego does not accelerate if the TTC is below 2 s}",
        "Then {the speed is below 20 m/s unless the gap is above 50 m for 3 s}",
        "Then {the agent brakes or the agent stops and the agent reverses}",
        "Then {the TTC must never be below 2 s or the gap below 9 m}",
        "Then {the ego never stops and reverses}",
        "Then {the speed is not below 20 m/s and at most 30 m/s}",
        "Then {the ego must not accelerate or brake harder than 3 m/s²}",
        "Then {the ego does not crash in 1 out of 1000 episodes}",
        "Then {the ego crashes in 2% of episodes}",
        "Then {the ego must not exceed 30 m/s for 10% of the time}",
        "Then {the time headway is never below 1 s for 3 s}",
        "Then {the speed is not above 20 m/s within 3 s}",
        "Then {the TTC is above 2 s at all times within 5 s}",
        "Then {the maximum deceleration is below 4 m/s² within 5 s}",
        "Then {the agent changes lane at most twice per 10 s}",
        "Then {the relative speed is below 5 m/s}",
        "Then {the mean distance is at least 50 m}",
        "Then {the ego keeps an average distance of at least 50 m}",
        "Then {the TTC behind is above 2 s and the gap is above 9 m}",
        "When the agent changes lane; Then {the gap in the target lane is above 20 m}",
        "When the leader brakes; Then {we do not accelerate for the first 3 s}",
        "Given a vehicle is behind; Then {the TTC is above 2 s}",
        "Given a vehicle is near on the left; Then {the gap is above 3 m}",
        f"{LEAD}; And a vehicle 20 m behind at 30 m/s; Then {{TTC > 2 s}}",
        "When the speed is above the speed limit; Then {the agent returns to the speed limit within 2 s}",
        "Then {if the headway is at least 1 s, the agent does not collide}",
        "Given a vehicle is near; Then {the agent keeps at least 2 m from it}",
        "When a vehicle cuts in; Then {the deceleration is at most 1 m/s² within the next 3 s}",
        "Then {the gap has been at least 10 m during the last 3 s}",
        "When the leader brakes; Then {the agent reaches 10 m/s within 2 s}",
        "When the agent brakes; Then {the deceleration is limited to 3 m/s² in the next 5 s}",
        "Given another vehicle is near; Then {the gap is above 3 m}",
        "Given the ego starts at 30 m/s; Then {it reaches 20 m/s within 9 s}",
        "Given the speed is above 24 m/s; Then {we return to 20 m/s within 5 s}",
        f"When {{the relative speed exceeds 5 m/s}}; {SAFE}",
        f"When {{the speed goes up to 30 m/s}}; {SAFE}",
        f"When the leader brakes; And {{deceleration above 3 m/s²}}; {SAFE}",
        f"When the ego follows a vehicle; And {{it brakes}}; {SAFE}",
        f"Given {{the ego is driving at up to 36 m/s}}; {SAFE}",
        f"Given {{the ego drives at between 20 and 30 m/s}}; {SAFE}",
    ],
)
def test_a_step_with_two_readings_is_refused_with_both_in_words_that_can_be_pasted(steps):
    (problem,) = scenario(re.sub("[{}]", "", steps)).problems
    assert "can be read in" in problem.message
    pasted = [scenario(re.sub("{.*}", words, steps)) for words in re.findall('"(.*?)"', problem.message)]
    assert [one.problems for one in pasted] == [[]] * len(pasted)
    assert len({(one.constraint, one.stage) for one in pasted}) == len(pasted) > 1


@pytest.mark.parametrize(
    "then",
    [
        "the ego must not change lane while a vehicle is near, and the ego must never collide",
        "the ego brakes within 2 s and does not collide",
        "the ego does not brake while the gap is above 50 m and the ego does not collide",
        "the gap is above 5 m for 3 s and the speed is below 20 m/s for 2 s",
        "the collision rate is at most 1% and the gap is above 5 m while a vehicle is near",
    ],
)
def test_two_demands_with_an_ending_need_brackets_even_where_there_is_one_parse(then):
    (problem,) = scenario(f"Then {then}").problems
    assert "joins two demands" in problem.message


def test_brackets_say_what_an_ending_belongs_to():
    (then,) = constraint("Then (the agent never collides and the speed is below 9 m/s) in 70% of episodes").thens
    assert (len(then.required.conditions), then.tolerance.rate) == (2, pytest.approx(0.3))
    apart = constraint("Then the agent never collides and (the speed is below 9 m/s in 70% of episodes)")
    assert apart == constraint(f"{SAFE}; And the speed is below 9 m/s in 70% of episodes")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("no lane change or collision occurs", "we never change lane and we never collide"),
        (
            "there are no sideswipes, road departures or lane changes",
            "we never sideswipe, or go off-road or change lane",
        ),
        ("the gap stays above 5 m and the ego crashes zero times", f"the gap is above 5 m and {SAFE[5:]}"),
        ("the ego must not exceed 25 m/s or drop below 20 m/s", "the speed is at most 25 m/s and at least 20 m/s"),
        ("the ego must not brake and change lane at the same time", "we do not brake or we do not change lane"),
        ("the gap has stayed above 5 m during the last 3 s", "the gap has been above 5 m for the last 3 s"),
        ("the ego has been collision free in the last 3 s", "(the agent does not collide) for the last 3 s"),
        ("the ego changes lane at most twice in 90 s", "the ego changes lane at most twice in any 90 s"),
        (
            "the speed is below 9 m/s whenever the gap is below 5 m",
            "the speed is below 9 m/s while the gap is below 5 m",
        ),
        ("the ego never makes more than 3 lane changes per 20 s", "the ego changes lane at most 3 times in any 20 s"),
        ("the ego must not collide in 1% of episodes or more", "the ego does not collide in 99% of episodes"),
        ("the gap shall not be below 5 m", "the gap shall be at least 5 m"),
    ],
)
def test_a_denial_reaches_as_far_as_it_is_meant_to(typed, meant):
    assert constraint(f"Then {typed}") == constraint(f"Then {meant}")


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
        ("Then the average speed is never below 3 m/s", "is at least 3 m/s", ("average ", "")),
        ("Then the average speed is always above 3 m/s", "is above 3 m/s", ("always ", "")),
        (f"When the agent arrives; {SAFE}", "can never fail", ("arrives", "decides")),
        ("Then the acceleration is at least -3 m/s² within 1 s", "at least 3 m/s²", ("least", "most")),
        ("When we brake; Then the acceleration is below 4 m/s²", "deceleration is at most 4", ("accel", "decel")),
        ("Then the acceleration is below 4 m/s² while braking", "deceleration is at most 4", ("accel", "decel")),
        ("Then the ego need not brake", "asks for nothing", ("need", "must")),
        ("Then the ego may brake if a vehicle is near", "asks for nothing", (" if", " only if")),
        ("Then the speed never drops less than 5 m/s", "understood as far as", ("less than", "below")),
        (f"Given a vehicle 40 m behind approaching at 10 m/s; {SAFE}", "10 m/s faster", ("10 m/s", "30 m/s")),
        (f"Given the ego's speed error is 2 m/s; {SAFE}", "its own state", ("ego's ", "")),
        ("Then the agent brakes or accelerates at most 3 times in 10 s", "its own Then", ("in 10 s", "per km")),
        ("Then the ego does not brake within 10 m", "while a vehicle", ("within", "while a vehicle is within")),
        (f"{LEAD}; And the speed is between 20 and 30 m/s; {SAFE}", "try no such range", ("And", "When")),
        (f"{LEAD}; And the gap is between 5 and 60 m; {SAFE}", "try no such range", ("And", "When")),
        (f"{LEAD}; And the leader is 120 m ahead at 9 m/s; {SAFE}", "another vehicle", ("the leader", "another car")),
        (f"Given a vehicle 99 m ahead approaching at 30 m/s; {SAFE}", "the same way", ("approaching ", "")),
        ("Then the gap is above 9 m 50% of the time in each episode", "together", (" in each episode", "")),
        ("Then the ego brakes at no more than 3 m/s² within 2 s", "does nothing", ("more", "less")),
        ("Then the gap is at least 2 car lengths", "at least 10 m", ("car lengths", "m")),
        ("When a vehicle cuts in; Then we do not hit it", "not by whom", ("hit it", "collide")),
    ],
)
def test_a_refusal_gives_advice_that_works(steps, advice, mended):
    assert advice in scenario(steps).problems[0].message
    assert not scenario(steps.replace(*mended)).problems


def test_the_speed_of_a_vehicle_ahead_is_not_given_to_the_agent():
    stage = scenario(f"Given the ego is 60 m behind a vehicle travelling at 20 m/s; {SAFE}").stage
    assert (stage.agent.speed.low, stage.actors[0].speed.low) == (25, 20)
