"""From a stage to the numbers with which either engine starts an episode of it."""

from enum import IntEnum
from itertools import combinations

import numpy as np

from roadworthy.arrays import Floats, Ints
from roadworthy.errors import RoadworthyError
from roadworthy.language.constraint import ROUNDING
from roadworthy.language.stage import UNITS, Actor, Behaviour, Span, Stage
from roadworthy.simulation.clearance import LENGTH
from roadworthy.simulation.noise import uniform_noise

START = 200.0  # m along the road, for the agent
ROAD_LENGTH = 10_000.0  # m
END_MARGIN = 1e-6  # m short of the end of a road, so that rounding does not decide on which tick it is reached

_OWN_STREAM = 2**40  # a decision that no episode reaches, so that no agent draws the same numbers
_SIDES = {Behaviour.CUTS_OUT_LEFT: -1, Behaviour.CUTS_OUT_RIGHT: 1}


class Role(IntEnum):
    """The columns of a cast, which is [episode, vehicle, Role] with the agent first."""

    X = 0  # m
    LANE = 1
    SPEED = 2  # m/s
    SCRIPTED = 3  # 0 for one that drives normally
    CUE = 4  # the number of ticks after which it brakes or steers
    CUE_LANE = 5  # its target lane from then on
    BRAKING = 6  # m/s² from then on


def drawn(stage: Stage, seeds: Ints) -> Floats:
    """[episode, range]: where in each range an episode lies, from 0 to 1."""
    return uniform_noise(seeds, _OWN_STREAM, len(stage.ranges))


def values_at(stage: Stage, points: Floats) -> Floats:
    """[episode, range], in SI units. Each lane of a range is equally likely."""
    low, high = np.array([variable.span for variable in stage.ranges], np.float64).reshape(-1, 2).T
    whole = np.array([variable.aspect == "lane" for variable in stage.ranges], np.bool_)
    return np.where(whole, np.minimum(np.floor(low + points * (high + 1 - low)), high), low + points * (high - low))


def cast(stage: Stage, points: Floats, tick_seconds: float) -> Floats:
    numbers = {variable[:2]: np.full(len(points), float(variable.span.low)) for variable in stage.numbers()}
    numbers |= {variable[:2]: column for variable, column in zip(stage.ranges, values_at(stage, points).T, strict=True)}
    vehicles = []
    for actor in (stage.agent, *stage.actors):
        lane, gap, speed, time, braking = (numbers.get((actor.name, aspect), np.zeros(len(points))) for aspect in UNITS)
        cutting_in = actor.behaviour is Behaviour.CUTS_IN
        cue_lane = numbers[stage.agent.name, "lane"] if cutting_in else lane + _SIDES.get(actor.behaviour, 0)
        scripted = np.full(len(points), actor.behaviour is not Behaviour.NORMAL)
        x = START + (_centre(gap) if actor.gap else gap)
        vehicles.append([x, lane, speed, scripted, np.ceil(time / tick_seconds - ROUNDING), cue_lane, braking])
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
