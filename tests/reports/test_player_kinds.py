"""Failures by kind, and which episode stands for each."""

from functools import reduce
from operator import add

import numpy as np
import pytest

from roadworthy.agents.baselines import Random
from roadworthy.core.trace import ActionLog
from roadworthy.monitoring.statistics.cells import Axis
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.tallies.failure_kinds import FailureKinds, Representative
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.driving import drive
from roadworthy.simulation.roads.road import make_road
from tests.scenes import constraint, scene, tally

NO_COLLISION = "Then the agent does not collide"


def kinds(text, trace):
    return tally(text, trace).thens[0].kinds.largest_first()


@pytest.mark.parametrize(
    ("ahead", "command", "target_lane", "name"),
    [
        (5, "FASTER", 1, "Collision at the front, after choosing to accelerate"),
        (-5, "SLOWER", 1, "Collision at the rear, after choosing to brake"),
        (5, "IDLE", 1, "Collision at the front, while keeping going"),
        (1, "LANE_LEFT", [1, 1, 1, 0, 0], "Collision at the side, after a lane change began"),
        (1, "IDLE", [1, 0, 0, 0, 0], "Collision at the side, after a lane change began"),
        (5, "LANE_LEFT", 1, "Collision at the front, after choosing to steer, with no lane change"),
    ],
)
def test_a_kind_names_the_collision_and_the_act_before_it(ahead, command, target_lane, name):
    trace = scene(crash=4, contact=(ahead, 10), commands=["IDLE", command], target_lane=target_lane)
    assert [kind[:3] for kind in kinds(NO_COLLISION, trace)] == [(name, 1, 1)]


@pytest.mark.parametrize(("too_fast", "shown"), [([1, 9], 9), ([1, 3], 1), ([7, 11], 7)])
def test_an_episode_counts_once_by_its_first_violation_after_the_lead_in(too_fast, shown):
    speed = np.full(13, 20.0)
    speed[too_fast] = 31
    (kind,) = kinds("Then the speed is at most 30 m/s", scene(decisions=6, speed=speed))
    assert (kind.episodes, kind.representative.tick) == (1, shown)


@pytest.mark.parametrize(
    ("counts", "names"),
    [([90, 10, 0, 0, 0], ["0 to 10 m", "10 to 20 m"]), ([20] * 5, ["going"]), ([30, 20, 20, 20, 10], ["going"])],
)
def test_only_a_range_that_tells_something_splits_a_kind(counts, names):
    one = Representative(0, 0, 1, 0, ActionLog(()))
    groups = {(2, -1): (100, one)} | {(2, band): (20, one) for band in range(5)}
    groups |= {(2, 5 + band): (count, one) for band, count in enumerate(counts) if count}
    found = FailureKinds((Axis("speed", "m/s", 0, 5, False), Axis("gap", "m", 0, 50, False)), groups).largest_first()
    assert all(kind.name.endswith(name) for kind, name in zip(found, names, strict=True))
    assert sum(kind.episodes for kind in found) == 100


def test_kinds_add_up_however_the_episodes_are_split():
    road = make_road("highway-fast-v0")
    rule = constraint("When the agent chooses to change lane; Then the agent does not collide for 3 s")

    def then(seeds):
        trace = drive(CompiledEngine(road), Random(road.action_space), seeds)
        return tally_run(trace, [rule], STANDARD).tallies[0].thens[0]

    whole, parts = then(np.arange(200)), [then(seeds) for seeds in np.array_split(np.arange(200), 7)]
    assert reduce(add, parts).kinds == reduce(add, parts[::-1]).kinds == whole.kinds
    found = whole.kinds.largest_first()
    assert sum(kind.episodes for kind in found) == whole.counts.violating_episodes
    assert all(kind.representative.tick * road.tick_seconds >= 3 for kind in found[:3])
