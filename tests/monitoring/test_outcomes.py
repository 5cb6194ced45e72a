"""Goals, durations, counts, crossings and capped averages, on scenes with ticks of half a second."""

import numpy as np
import pytest

from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.verdict import find
from tests.scenes import constraint, scene, tally, vehicle, violations

TICK = np.arange(13)
STOPPING = {"speed": np.where(TICK < 6, 5, 0), "own_ahead": vehicle(4, 0)}


@pytest.mark.parametrize(
    ("then", "changes", "violated"),
    [
        ("arrives", {"arrived": True}, 0),
        ("arrives", {}, 1),
        ("arrives", {"crash": 3}, 1),
        ("arrives", {"crash": 3, "arrived": True}, 1),
        ("arrives within 6 s", {"arrived": True}, 0),
        ("arrives within 2 s", {"arrived": True}, 1),
        ("stops before the obstacle", STOPPING, 0),
        ("stops before the obstacle within 2 s", STOPPING, 1),
        ("stops before the obstacle", STOPPING | {"crash": 9}, 1),
        ("stops before the obstacle", STOPPING | {"speed": 1}, 1),
        ("stops before the obstacle", {"speed": 0}, 1),
    ],
)
def test_a_goal_is_judged_once_and_is_never_unfinished(then, changes, violated):
    counts = tally(f"Then the agent {then}", scene(6, **changes)).counts
    assert (counts.violations, counts.unfinished, counts.triggered_episodes) == (violated, 0, 1)


@pytest.mark.parametrize(("ticks", "violated"), [(4, 0), (5, 1)])
def test_a_stretch_may_last_just_as_long_as_its_limit(ticks, violated):
    trace = scene(6, speed=np.where((TICK > 2) & (2 + ticks >= TICK), 30, 20))
    assert violations("Then the speed is never above 25 m/s for more than 2 s", trace) == violated


@pytest.mark.parametrize(("stretch", "violated"), [("in 4 s", 0), ("in 5 s", 1), ("per episode", 1)])
def test_a_count_is_taken_in_every_stretch(stretch, violated):
    trace = scene(6, commands=["SLOWER", "IDLE"] * 3)
    assert violations(f"Then the agent chooses to brake at most twice {stretch}", trace) == violated


def test_a_crossing_triggers_once_and_a_size_counts_between_decisions():
    trace = scene(6, speed=np.where(TICK < 3, 20, 10), own_ahead=vehicle(30, acceleration=np.where(TICK == 5, -6, -2)))
    for when, count in [
        ("the speed drops below 15 m/s", 1),
        ("the speed is below 15 m/s", 4),
        ("the leader brakes at 6 m/s2 or more", 1),
        ("the leader brakes harder than 6 m/s2", 0),
    ]:
        assert tally(f"When {when}; Then the agent does not collide", trace).when == count


def test_an_average_headway_is_capped_and_leaves_out_the_empty_road():
    gaps = np.select([TICK <= 4, TICK <= 8], [20, 400], np.inf)
    then = "Then the average time headway is at least 1 s"
    assert tally(then, scene(6, own_ahead=vehicle(gaps))).thens[0].ratio.estimate == pytest.approx((1 + 5) / 2)
    for rule in map(constraint, (then, then.replace("least", "most"))):
        run = tally_run(scene(6), [rule], STANDARD)
        assert find(rule, run.tallies[0], run.totals)[0].verdict == "inconclusive"
