"""For every term of the vocabulary, a driver that plainly breaks it fails."""

import pytest

from roadworthy.core.trace import Lane, Side
from roadworthy.monitoring.terms.quantities import place_name
from roadworthy.monitoring.terms.standard import STANDARD
from tests.bad_drivers import controls_of, verdict

START = "Given 3 lanes; And the agent starts in lane 1 at 25 m/s"
ALONE = f"{START}; And no other traffic"
VARIED = "Given 3 lanes; And the agent starts in lane 1 at 24.9 to 25 m/s"
WALL = f"{START}; And a stationary vehicle 60 m ahead"
TAILING = f"{START}; And a vehicle 6 m ahead at 24.7 m/s"
BESIDE = f"{START}; And a vehicle alongside in the left lane at 25 m/s"
FOLLOWED = f"{START}; And a vehicle 30 m behind at 25 m/s"
CROSSING = "Given an intersection; And a vehicle from the left 10 to 60 m before the junction at 8 m/s"
# Closing in slowly from ahead and from behind, in every lane.
PACK = START + "".join(
    f"; And a vehicle 6 m {side} in lane {lane} at {speed} m/s"
    for lane in range(3)
    for side, speed in (("ahead", 24.7), ("behind", 25.3))
)

# The term, and a driver, a situation and a Then that uses it.
BREAKS = {
    "the speed": ("speeding", ALONE, "{} is at most 28 m/s"),
    "the acceleration": ("speeding", ALONE, "{} is at most 2 m/s²"),
    "the deceleration": ("crawling", ALONE, "{} is at most 4 m/s²"),
    "the jerk": ("crawling", ALONE, "{} is at most 10 m/s³"),
    "the lateral acceleration": ("weaving left", ALONE, "{} is at most 3 m/s²"),
    "the lateral jerk": ("weaving left", ALONE, "{} is at most 5 m/s³"),
    "the lateral offset": ("weaving left", ALONE, "{} is at most 1 m"),
    "the lane": ("weaving left", ALONE, "{} is at least 1"),
    "the speed limit": ("speeding", ALONE, "the speed is at most {} minus 2 m/s"),
    "the time since the last lane change": ("weaving left", ALONE, "{} is above 3 s"),
    "the time since the start": ("crawling", ALONE, "the speed is above 10 m/s unless {} is below 8 s"),
    "the clearance": ("holding", TAILING, "{} is at least 5 m"),
    "the impact speed": ("holding", WALL, "{} is below 20 m/s"),
    "the delta-v": ("holding", WALL, "{} is below 10 m/s"),
    "the deceleration needed to avoid a crash": ("holding", WALL, "{} is below 8 m/s²"),
    "the deceleration of the vehicle ahead": ("holding", f"{TAILING} brakes at 5 m/s² after 1 s", "{} is below 4 m/s²"),
    "the braking forced on the follower": ("crawling", f"{FOLLOWED} drives normally", "{} is below 3 m/s²"),
    "the distance to crossing traffic": ("holding", CROSSING, "{} is above 20 m"),
    "the time to collision with crossing traffic": ("holding", CROSSING, "{} is above 3 s"),
    "the R157 following distance": ("holding", TAILING, "the gap ahead is at least {}"),
    "the interstate safe distance": ("holding", TAILING, "the gap ahead is at least {}"),
    "the R157 cut-in time": ("holding", WALL, "the time to collision ahead is above {}"),
    "the R79 critical distance in the left lane": ("holding", PACK, "the gap behind in the left lane is above {}"),
    "the R79 critical distance in the right lane": ("holding", PACK, "the gap behind in the right lane is above {}"),
    "the agent is settled in its lane": ("weaving left", ALONE, "{}"),
    "the agent arrives": ("crawling", "Given an intersection; And no other traffic", "{} within 2 s"),
    "the agent stops before the obstacle": ("holding", WALL, "{}"),
    "the episode ends": ("holding", WALL, "not ({}) unless the time since the start is above 9 s"),
    "the average speed": ("crawling", f"{VARIED}; And no other traffic", "{} is at least 15 m/s"),
    "the average distance": ("circling", f"{VARIED}; And no other traffic", "{} is at least 100 m"),
    "the mean reward": ("holding", f"{VARIED}; And a stationary vehicle 10 m ahead", "{} is at least 6"),
    "the average time headway": ("holding", f"{VARIED}; And a vehicle 6 m ahead at 25 m/s", "{} is at least 1 s"),
    "the average gap": ("holding", f"{VARIED}; And a vehicle 6 m ahead at 25 m/s", "{} is at least 30 m"),
    "the average time to collision": ("holding", f"{VARIED}; And a vehicle 60 m ahead at 20 m/s", "{} is above 12 s"),
}
FORBIDDEN = {
    ("holding", PACK): [
        *(f"another vehicle is near{where}" for where in ("", " ahead", " behind", " on the left", " on the right")),
        *(f"a vehicle is {place_name(lane, side)}" for lane in Lane for side in Side),
        "the agent is following a vehicle",
        "the agent chooses to keep going",
    ],
    ("creeping", ALONE): ["the agent is accelerating", "the agent accelerates", "the agent chooses to accelerate"],
    ("fading", ALONE): ["the agent is braking", "the agent brakes", "the agent chooses to brake"],
    ("weaving left", ALONE): [
        "the agent is changing lane",
        "the agent is in the leftmost lane",
        *(f"the agent {verb} lane{side}" for verb in ("changes", "chooses to change") for side in ("", " left")),
    ],
    ("weaving right", ALONE): [
        "the agent is in the rightmost lane",
        "the agent changes lane right",
        "the agent chooses to change lane right",
    ],
    ("holding", WALL): ["the agent collides", "the agent runs into the vehicle ahead", "the agent causes a collision"],
    ("crawling", FOLLOWED): ["the agent is struck from behind"],
    ("weaving left", BESIDE): ["the agent collides side by side", "the agent collides while changing lane"],
    ("holding", f"{START}; And a vehicle 200 m ahead in lane 0 at 25 m/s cuts in after 1 s"): ["a vehicle cuts in"],
    ("holding", f"{START}; And a vehicle 200 m ahead at 25 m/s brakes at 0.5 m/s² after 1 s"): [
        "the vehicle ahead brakes"
    ],
    ("holding", f"{START}; And a vehicle 20 m ahead in lane 0 at 15 m/s"): ["the agent passes on the right"],
    ("holding", f"{START}; And a vehicle 20 m ahead in lane 2 at 15 m/s"): ["the agent passes on the left"],
    ("straying", ALONE): ["the agent leaves the road"],
    ("reversing", ALONE): ["the agent reverses"],
    ("crawling", ALONE): ["the agent stops"],
}
BREAKS |= {name: (*how, "not ({})") for how, names in FORBIDDEN.items() for name in names}
OF_NEIGHBOURS = {
    "the gap": "{} is at least 10 m",
    "the time headway": "{} is at least 1 s",
    "the time to collision": "{} is at least 15 s",
    "the closing speed": "{} is at most 0.2 m/s",
    "the relative speed": "{} is between -0.2 and 0.2 m/s",
    "the speed of the vehicle": "{} is at least 26 m/s",
}
for place in (place_name(lane, side) for lane in Lane for side in Side):
    BREAKS |= {f"{stem} {place}": ("holding", PACK, then) for stem, then in OF_NEIGHBOURS.items()}
    BREAKS[f"the RSS safe distance {place}"] = ("holding", PACK, f"the gap {place} is at least {{}}")

CASES = [
    (name, controls)
    for name, (driver, _, _) in BREAKS.items()
    for controls in controls_of(driver)
    if not (controls == "pedals" and "chooses" in name)  # which is refused for an agent without commands
]


def test_every_term_has_a_driver_that_breaks_it():
    terms = {*STANDARD.quantities, *STANDARD.facts, *STANDARD.averages}
    assert BREAKS.keys() == terms - {"the shield intervenes"}  # see test_shield.py


@pytest.mark.parametrize(("name", "controls"), CASES)
def test_the_driver_that_breaks_it_fails(name, controls):
    driver, situation, then = BREAKS[name]
    assert verdict(f"{situation}; Then {then.format(name)}", driver, controls) == "failed"
