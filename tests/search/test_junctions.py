"""Vehicles staged on a ramp or an arm, and hunts there."""

import shlex

import numpy as np
import pytest

from roadworthy.agents.baselines import Constant
from roadworthy.core.trace import ActionLog, Command
from roadworthy.evaluation.planning.stage_checks import harmless_actors
from roadworthy.evaluation.planning.stated_road import stated_road
from roadworthy.evaluation.results.labels import scope_of
from roadworthy.search.default_spaces import default_space
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.film import agent_place, film
from roadworthy.simulation.roads.road import make_road
from tests.language.test_setup_domain import understood
from tests.projects import NO_COLLISION
from tests.search.test_hunting import hunt


def road_with(road_id, *steps):
    return stated_road(understood(*steps), road_id, {}, "")


def feature(road_id, *steps, then="the agent does not collide"):
    givens = "".join(f"  And {step}\n" for step in steps)
    return f'Feature: F\n Scenario: S\n  Given the road "{road_id}"\n{givens}  Then {then}\n'


@pytest.mark.parametrize("road_id", ["intersection-v0", "roundabout-v0"])
@pytest.mark.parametrize(
    ("words", "comes_from", "leaves_to"),
    [
        ("from the left", "west", "east"),
        ("from the left turning left", "west", "north"),
        ("from the right turning right", "east", "north"),
        ("from the right turning left", "east", "south"),
        ("oncoming turning left", "north", "east"),
        ("on the north arm turning right", "north", "west"),
    ],
)
def test_sides_and_turns_are_those_of_a_driver(road_id, words, comes_from, leaves_to):
    # The agent waits in the south and faces up the screen, on which y runs downwards. So its left is the west.
    road = road_with(road_id, "the agent starts at 0 m/s", f"a vehicle {words} 15 m before the junction at 13 m/s")
    shot = film(road, "compiled", 0, ActionLog((road.commands.index(Command.IDLE),) * 11))
    start, end = shot.frames[0], [frame for frame in shot.frames if 1 in frame.identity][-1]

    def side(frame, place):
        x, y = frame.x[place], frame.y[place]
        return ("east" if x > 0 else "west") if abs(x) > abs(y) else ("south" if y > 0 else "north")

    assert (side(start, agent_place(start)), np.sin(start.heading[0])) == ("south", pytest.approx(-1))
    assert (side(start, 1), side(end, 1)) == (comes_from, leaves_to)
    assert len(shot.scenery.network.lanes_list()) == road.survey.all_lanes


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
def test_a_vehicle_from_the_ramp_is_hit_when_it_should_be(project, engine):
    # The ramp joins at 230 m. The vehicle starts at 210 m and the agent at 30 m, 20 m/s faster, with 5 m of body.
    step = "a vehicle on the ramp 20 m before the merge at 10 m/s cuts in after 2 s"
    outcome = project.run(feature("merge-v0", step), "-D", f"engine={engine}", "-D", "evidence=on")
    (row,) = outcome.rows
    assert (row["episodes"], row["thens"][0]["counterexample"]["time"]) == (1, pytest.approx(175 / 20, abs=0.2))
    (test,) = outcome.allure
    assert "It was avoidable" in test["descriptionHtml"]
    command = next(one for one in test["attachments"] if one["name"].startswith("Command"))
    words = shlex.split((outcome.out / "allure-results" / command["source"]).read_text())
    assert "the agent collides" in project.roadworthy(*words[1:]).output


def test_a_stage_on_an_intersection_is_no_fixed_point():
    step = "a vehicle from the left 30 m before the junction at 8 m/s"
    assert "a fixed stage with west, in" in scope_of(road_with("roundabout-v0", step))
    assert "a stage with west, in" in scope_of(road_with("intersection-v0", step))
    assert "west, its own traffic" in scope_of(road_with("intersection-v0", step, "random traffic as well"))


@pytest.mark.parametrize(
    ("steps", "speed", "alone"),
    [(["the agent starts at 5 m/s"], 5, False), (["no other traffic"], 8, True)],
)
def test_the_agent_alone_can_be_staged(steps, speed, alone):
    road = road_with("roundabout-v0", *steps)
    (start, *_) = film(road, "compiled", 0, ActionLog((1,))).frames
    assert (start.speed[0], len(start.x), road.stage.steps()) == (speed, 1 if alone else 5, steps)


RAMP = "a vehicle on the ramp 60 m before the junction at 20 m/s"


@pytest.mark.parametrize(
    ("road_id", "steps", "message"),
    [
        ("merge-v0", ["the agent starts in lane 0 at 25 m/s"], "its lane cannot be stated"),
        ("merge-v0", ["a vehicle 30 m ahead at 20 m/s"], "Lanes, and gaps to the agent, are for highway-v0"),
        ("highway-v0", [RAMP], "not on highway-v0"),
        ("roundabout-v0", [RAMP], "has no ramp"),
        ("merge-v0", [RAMP.replace("60", "300")], "0 to 230 m before the junction"),
        ("merge-v0", [f"{RAMP} turning left"], "a ramp has no turning"),
        (
            "intersection-v0",
            ["no other traffic", "the road settings:\n | setting | value |\n | spawn_probability | 0.3 |"],
            "A stage replaces the random traffic",
        ),
    ],
)
def test_a_stage_that_does_not_fit_the_road_is_refused(project, road_id, steps, message):
    project.run(feature(road_id, *steps)).assert_refused("features/test.feature:", message)
    project.roadworthy("check").assert_refused(message)


@pytest.mark.parametrize(
    ("road_id", "step", "note"),
    [
        ("merge-v0", RAMP, None),
        ("merge-v0", f"{RAMP} holds its speed", "never leaves the ramp"),
        ("merge-v0", RAMP.replace("60", "200"), "it is behind the agent"),
        ("intersection-v0", "a vehicle from the left 90 m before the junction at 5 m/s", "does not reach the junction"),
    ],
)
def test_a_vehicle_that_cannot_test_the_agent_is_noted(road_id, step, note):
    notes = list(harmless_actors(understood(step), road_with(road_id, step)))
    assert [note in one for one in notes] == ([True] if note else [])


@pytest.mark.parametrize("road_id", ["merge-v0", "merge-generic-v0", "roundabout-v0", "roundabout-generic-v0"])
def test_the_default_space_is_a_hazard_to_an_agent_that_does_nothing(road_id):
    road = make_road(road_id, stage=default_space(make_road(road_id)))
    idle = Constant(np.array(Command.IDLE.value))
    assert 0.02 < drive(make_engine(road), idle, np.arange(100)).collided.mean() < 0.9


@pytest.mark.parametrize(("road_id", "approach"), [("merge-v0", "| ramp"), ("intersection-v0", "| west arm")])
def test_a_hunt_writes_features_that_fail(project, road_id, approach):
    outcome = hunt(project, NO_COLLISION, "-D", f"road={road_id}", "--budget", 12)
    assert outcome.status == 1, outcome.output
    assert approach in (project.folder / "found" / "hunt.html").read_text()
    assert set(project.behave("found", "-D", "episodes=1", "-D", "evidence=off", "-D", "workers=1").verdicts) == {
        "failed"
    }


@pytest.mark.parametrize(
    ("road_id", "side", "turn", "apart"),
    [
        ("roundabout-v0", "west", "turning right", True),
        ("roundabout-v0", "north", "going straight on", True),
        ("roundabout-v0", "west", "going straight on", False),
        ("roundabout-v0", "east", "turning right", False),
        ("intersection-v0", "east", "turning right", True),
        ("intersection-v0", "north", "turning right", False),
    ],
)
def test_a_route_that_never_meets_the_agents_gets_a_note(road_id, side, turn, apart):
    step = f"a vehicle on the {side} arm 10 to 30 m before the junction at 9 m/s {turn}"
    assert ("never meets" in "".join(harmless_actors(understood(step), road_with(road_id, step)))) == apart
