"""Escapes for agents with pedals and a wheel, on scenes worked out by hand."""

import numpy as np
import pytest

from roadworthy.core.parameters import Span
from roadworthy.core.stage import AGENT, Actor, Behaviour, Stage
from roadworthy.core.trace import Own
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.search.escapes import find_escape
from roadworthy.simulation.controls import nearest_actions
from roadworthy.simulation.driving import replay
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from tests.projects import NO_COLLISION
from tests.scenes import constraint
from tests.search.test_hunting import hunt


def escape_from_a_wall(action, lanes):
    """At 20 m/s, the agent would hit it after 4.75 s. Braking at 5 m/s² takes 40 m, so must start by 2.75 s."""
    lane = Span(0, 0)
    wall = Actor("wall", lane, Span(0, 0), Span(95, 95), Behaviour.STANDS_STILL)
    settings = {"action": action, "lanes_count": lanes, "policy_frequency": 1 if lanes == 1 else 5}
    road = make_road("highway-v0", settings, Stage(Actor(AGENT, lane, Span(20, 20)), (wall,)))
    idle = nearest_actions(road, np.zeros(24), np.zeros(24))[: 5 if lanes == 1 else 24].tolist()
    escape = find_escape(road, 0, idle, constraint("Then the agent does not collide"), STANDARD)
    trace = replay(make_engine(road, "highway-env"), 0, escape.actions)
    assert not trace.collided[0]
    assert trace[Own.ON_ROAD].all()
    return escape, trace


@pytest.mark.parametrize("kind", ["ContinuousAction", "DiscreteAction"])
@pytest.mark.parametrize("lateral", [True, False])
def test_on_one_lane_the_escape_is_to_stop_and_not_to_leave_the_road_or_reverse(kind, lateral):
    escape, trace = escape_from_a_wall({"type": kind, "lateral": lateral}, lanes=1)
    assert (escape.seconds, escape.manoeuvre) == (pytest.approx(2), "brake")
    assert trace.speed[0, -1] == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("dynamical", [True, False])
def test_with_a_wheel_alone_the_escape_is_the_next_lane(dynamical):
    action = {"type": "ContinuousAction", "longitudinal": False, "dynamical": dynamical}
    escape, trace = escape_from_a_wall(action, lanes=2)
    assert escape.manoeuvre == "steer right, then follow the lane"
    assert (trace[Own.LANE][0, -1], trace[Own.OFFSET][0, -1]) == (1, pytest.approx(0, abs=0.1))


def test_a_hunt_on_a_racetrack_searches_the_seeds(project):
    feature = NO_COLLISION.replace("collide", "leave the road")
    outcome = hunt(project, feature, "-D", "road=racetrack-v0", "--budget", 3)
    assert outcome.status == 1, outcome.output
    assert "follow the lane" in " ".join(outcome.output.split())
    again = project.behave("found", "-D", "episodes=1", "-D", "evidence=off", "-D", "workers=1")
    assert set(again.verdicts) == {"failed"}
