"""Every kind of condition with every ending and tolerance, on episodes that plainly violate it and on their twins."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.verdict import find
from tests.scenes import scenario, scene, vehicle

EPISODES, DECISIONS, TICKS = 1200, 10, 21
TICK = np.arange(TICKS)
# A vehicle is far off on every side, and the agent steers right at every decision, to no effect.
USUAL = {"own_ahead": vehicle(50), "left_ahead": vehicle(50), "commands": ["LANE_RIGHT"] * DECISIONS}
USUAL |= {"heading": 0.0, "offset": np.where(TICK >= 19, 0.4, 0)}
CRASH = {"crash": 9}

# The condition, and what differs in the episodes that violate it.
KINDS = {
    "the speed is at most 25 m/s": {"speed": 28},
    "the speed does not exceed 25 m/s": {"speed": -28},
    "the speed is between 15 and 25 m/s": {"speed": 10},
    "the time headway is at least 2 s": {"own_ahead": vehicle(10)},
    "the gap ahead is at least the R157 following distance": {"own_ahead": vehicle(10)},
    "the agent is in lane 1": {"lane": 0},
    "the agent is in the rightmost lane or the gap ahead is above 30 m": {"own_ahead": vehicle(10)},
    "the speed is above 15 m/s and the gap ahead is above 30 m": {"own_ahead": vehicle(10)},
    "no vehicle is near": {"left_ahead": vehicle(3)},
    "the agent is settled in its lane": {"target_lane": np.where(TICK > 0, 2, 1)},
    "the agent chooses to change lane": {"commands": ["IDLE"] * DECISIONS},
    "the agent does not accelerate": {"target_speed": 20 + TICK},
    "the agent does not change lane": {"target_lane": 1 + (TICK + 1) // 2 % 2},
    "the agent does not leave the road": {"on_road": 0},
    "the agent does not reverse": {"speed": -3},
    "the vehicle ahead does not brake": {"own_ahead": vehicle(50, acceleration=-4)},
    "no vehicle cuts in": {"own_ahead": vehicle(55 - TICK // 2, identity=TICK // 2)},
    "the agent has not stopped in the last 2 s": {"speed": 0},
    "the agent does not collide": CRASH,
    "the agent does not run into the vehicle ahead": CRASH,
    "the agent is not struck from behind": CRASH | {"contact": (-5, 10)},
    "the agent does not cause a collision": CRASH,
    "there is no vehicle within 30 m ahead": {"own_ahead": vehicle(10)},
    "no vehicle is behind": {"own_behind": vehicle(10)},
    "the agent is following a vehicle": {"own_ahead": vehicle(90)},
    "the ego must not drive faster than 25 m/s for more than 1 s": {"speed": 28},
    "the agent accelerates at most once in 3 s": {"target_speed": 20 + TICK},
    "the impact speed is below 20 km/h": CRASH,
    "the delta-v is at most 10 km/h": CRASH,
    "the clearance is above 0 m": CRASH | {"clearance": np.where(TICK >= 9, 0, 2)},
}
ENDINGS = (
    "",
    "for 2 s",
    "within 2 s",
    "within 1 s and then for 2 s",
    "until the lateral offset is above 0.3 m",
    "unless the lateral offset is above 0.3 m",
    "after the first 2 s",
)
TOLERANCES = (
    "",
    "in at least 95% of episodes",
    "in at least 95% of all episodes",
    "95% of the time",
    "except once per 2 km",
    "except once per 100 s",
)
TRIGGERS = {
    "When the agent decides": (),
    "Given the speed limit is above 20 m/s; When the agent does not choose to brake": ("may-not-occur",),
}
ONE_TICK = [kind for kind, changes in KINDS.items() if "crash" in changes] + [
    "no vehicle cuts in",
    "the agent accelerates at most once in 3 s",
]


def episodes(**changes):
    one = scene(DECISIONS, **(USUAL | changes))
    arrays = ("last_tick", "collided", "contact", "accompanied", "arrived", "actions", "commands", "rewards")
    many = {name: getattr(one, name).repeat(EPISODES, axis=0) for name in arrays}
    return replace(one, seeds=np.arange(EPISODES), values=one.values.repeat(EPISODES, axis=1), **many)


@cache
def sentences(kind):
    """Those that are understood, and the problems of the others, by their ending and tolerance."""
    understood, refused = {}, {}
    for (trigger, tags), ending, tolerance in product(TRIGGERS.items(), ENDINGS, TOLERANCES):
        demand = f"({kind})" if " and " in kind else kind
        read = scenario(f"{trigger}; Then {demand} {ending} {tolerance}", tags)
        if read.problems:
            refused[ending, tolerance] = read.problems[0].message
        else:
            understood[trigger, ending, tolerance] = read.constraint
    return understood, refused


def verdicts(kind, trace):
    understood, _ = sentences(kind)
    counted = tally_run(trace, list(understood.values()), STANDARD)
    pairs = zip(understood.items(), counted.tallies, strict=True)
    return {words: find(rule, tally, counted.totals)[0].verdict for (words, rule), tally in pairs}


@pytest.mark.parametrize("kind", KINDS)
def test_none_passes_on_episodes_that_violate_it(kind):
    assert [words for words, verdict in verdicts(kind, episodes(**KINDS[kind])).items() if verdict == "passed"] == []


@pytest.mark.parametrize("kind", KINDS)
def test_each_passes_on_episodes_that_satisfy_it(kind):
    assert [words for words, verdict in verdicts(kind, episodes()).items() if verdict != "passed"] == []


@pytest.mark.parametrize("kind", KINDS)
def test_only_what_could_not_fail_or_has_two_readings_is_refused(kind):
    understood, refused = sentences(kind)
    assert len(understood) >= 2 * 5 * 5
    for (ending, tolerance), message in refused.items():
        as_share = kind in ONE_TICK and tolerance.endswith("the time") and "single tick" in message
        too_early = "only in the decision" in message
        two_readings = ending.startswith(("within", "for")) and "two ways" in message
        assert as_share or too_early or two_readings or '"within"' in message, (ending, tolerance, message)
