"""From a stage to the numbers with which either engine starts an episode of it."""

from collections.abc import Mapping
from enum import IntEnum
from itertools import combinations

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.stage import UNITS, Actor, Behaviour, Stage
from roadworthy.simulation.clearance import LENGTH

START = 200.0  # m along the road, for the agent
ROAD_LENGTH = 10_000.0  # m
END_MARGIN = 1e-6  # m short of the end of a road, so that rounding does not decide on which tick it is reached

_SIDES = {Behaviour.CUTS_OUT_LEFT: -1, Behaviour.CUTS_OUT_RIGHT: 1}


class Start(IntEnum):
    """The columns of an initial state, which is [episode, vehicle, Role] with the agent first."""

    X = 0  # m
    LANE = 1
    SPEED = 2  # m/s
    SCRIPTED = 3  # 0 for one that drives normally
    MANOEUVRE_TICK = 4  # the number of ticks after which it brakes or steers
    MANOEUVRE_LANE = 5  # its target lane from then on
    BRAKING = 6  # m/s² from then on


def initial_state(stage: Stage, drawn: Mapping[str, Floats], episodes: int, tick_seconds: float) -> Floats:
    """`drawn` has the values of the stage's ranges by name, each [episode]."""
    numbers = {one[:2]: drawn.get(one.name, np.full(episodes, float(one.span.low))) for one in stage.numbers()}
    vehicles = []
    for actor in (stage.agent, *stage.actors):
        lane, gap, speed, time, braking = (numbers.get((actor.name, aspect), np.zeros(episodes)) for aspect in UNITS)
        cutting_in = actor.behaviour is Behaviour.CUTS_IN
        new_lane = numbers[stage.agent.name, "lane"] if cutting_in else lane + _SIDES.get(actor.behaviour, 0)
        scripted = np.full(episodes, actor.behaviour is not Behaviour.NORMAL)
        x = START + (_centre(gap) if actor.gap else gap)
        vehicles.append([x, lane, speed, scripted, np.ceil(time / tick_seconds - ROUNDING), new_lane, braking])
    return np.ascontiguousarray(np.array(vehicles, np.float64).transpose(2, 0, 1))


def _centre(gap: Floats) -> Floats:
    return gap + np.where(gap < 0, -LENGTH, LENGTH)


def check_stage(stage: Stage, lanes: int) -> None:
    """For every value of every range."""
    vehicles = (stage.agent, *stage.actors)
    for actor in vehicles:
        side, (nearest, furthest) = _SIDES.get(actor.behaviour, 0), _extent(actor)
        if actor.lane.high >= lanes or not 0 <= START + nearest <= START + furthest <= ROAD_LENGTH / 2:
            raise RoadworthyError(
                f'"{actor.name}" would start off the road. The lanes are 0 to {lanes - 1}, and a gap can be from '
                f"{LENGTH - START:g} m to {ROAD_LENGTH / 2 - START - LENGTH:g} m."
            )
        if not 0 <= actor.lane.low + side <= actor.lane.high + side < lanes:
            raise RoadworthyError(f'"{actor.name}" {actor.behaviour}, where there is no lane. Name the other side.')
        if actor.behaviour is Behaviour.CUTS_IN and _meet(actor.lane, stage.agent.lane):
            raise RoadworthyError(f'"{actor.name}" cuts in, so it must start in another lane than the agent.')
    for a, b in combinations(vehicles, 2):
        if _meet(a.lane, b.lane) and _meet(_extent(a), _extent(b), LENGTH):
            raise RoadworthyError(
                f'"{a.name}" and "{b.name}" would overlap or touch at the start. Each vehicle is {LENGTH:g} m long; '
                "move one, or narrow its range."
            )


def _extent(actor: Actor) -> Span:
    """Of its centre, from the agent's."""
    return Span(*_centre(np.array(actor.gap))) if actor.gap else Span(0, 0)


def _meet(a: Span, b: Span, reach: float = 0) -> bool:
    return a.low <= b.high + reach and b.low <= a.high + reach
