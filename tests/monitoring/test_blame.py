"""Who caused a collision, in scenes worked out by hand and in staged situations."""

import numpy as np
import pytest

from roadworthy.core.parameters import Span
from roadworthy.core.stage import Actor, Stage
from roadworthy.core.trace import Command
from roadworthy.language.scenarios.tables import read_actors
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from tests.scenes import GRAMMAR, constraint, scene, vehicle, violations

NOT_CAUSED = "Then the agent does not cause a collision"
TICK = np.arange(13)
FRONT, SIDE, REAR = ({"contact": (ahead, 10)} for ahead in (5, 0, -5))


def cut_in(gap):
    """On tick 2, and 6 m/s slower: that is too late within 6 * (6 / 12 + 0.35) = 5.1 m."""
    return {
        "left_ahead": vehicle(np.where(TICK < 2, gap, np.inf), 14, identity=np.where(TICK < 2, 1, -1)),
        "own_ahead": vehicle(np.where(TICK < 2, np.inf, gap), 14, identity=np.where(TICK < 2, -1, 1)),
    }


def entering(gap):
    return {"lane": np.where(TICK < 2, 0, 1), "own_behind": vehicle(np.where(TICK < 2, np.inf, gap), 26)}


@pytest.mark.parametrize(
    ("caused", "changes"),
    [
        (True, FRONT | {"own_ahead": vehicle(0, 0)}),
        (False, FRONT | cut_in(5.0)),
        (True, FRONT | cut_in(5.2)),
        (True, FRONT | cut_in(5.0) | {"crash": 11}),
        (True, FRONT | {"own_ahead": cut_in(5.0)["own_ahead"]}),
        (False, FRONT | {"left_ahead": vehicle(0, 14)}),
        (True, FRONT | {"left_ahead": vehicle(0, 14), "own_ahead": vehicle(0, 14, identity=2)}),
        (True, FRONT | {"left_ahead": vehicle(0, 14), "crossing_distance": 0}),
        (False, FRONT | {"speed": 0}),
        (False, SIDE),
        (True, SIDE | {"target_lane": np.where(TICK < 3, 1, 2)}),
        (False, REAR),
        (True, REAR | {"speed": -2}),
        (True, REAR | entering(5.0)),
        (False, REAR | entering(5.2)),
        (False, REAR | entering(5.0) | {"crash": 11}),
    ],
)
def test_the_rule(caused, changes):
    trace = scene(6, **({"crash": 5} | changes))
    assert violations(NOT_CAUSED, trace) == caused
    assert bool(violations(f"{NOT_CAUSED} for 2 s", trace)) == caused
    assert tally_run(trace, [constraint(NOT_CAUSED)], STANDARD).totals.accidents.unjudged_collisions == (not caused)


@pytest.mark.parametrize(
    ("row", "caused"),
    [
        ("| wreck | 1 | 100 m | | stands still |", True),
        ("| side | 0 | 40 m | 15 m/s | cuts in after 0 s |", True),
        ("| side | 0 | 20 m | 15 m/s | cuts in after 1 s |", False),
        ("| side | 0 | 14 m | 15 m/s | cuts in after 1 s |", False),
        ("| side | 2 | alongside | 25 m/s | cuts in at 1 s |", False),
        ("| rear | 1 | -20 m | 35 m/s | holds speed |", False),
    ],
)
def test_staged_collisions(row, caused):
    table = [
        (1, ["vehicle", "lane", "gap", "speed", "behaviour"]),
        (2, [cell.strip() for cell in row.split("|")[1:-1]]),
    ]
    stage = Stage(Actor("agent", Span(1, 1), Span(25, 25)), read_actors(table, GRAMMAR), False)
    engine = make_engine(make_road("highway-v0", {"duration": 6}, stage), "highway-env")
    trace = drive(engine, Replay(np.full((1, 6), Command.IDLE)), np.arange(1))
    assert trace.collided.all()
    assert violations(NOT_CAUSED, trace) == caused
