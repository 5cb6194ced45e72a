"""From a stage to the numbers with which either engine starts an episode of it."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from itertools import combinations

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.stage import RAMP, UNITS, Actor, Behaviour, Stage, Turn
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.roads.junctions import Approach, exit_after

START = 200.0  # m along the road, for the agent
ROAD_LENGTH = 10_000.0  # m
END_MARGIN = 1e-6  # m short of the end of a road, so that rounding does not decide on which tick it is reached
ROOM_FOR_ACTORS = 15.0  # m around one at a junction, from which the random traffic is taken away

_INTERSECTION_SPREAD = 25.0  # m: there the agent's start is Gaussian, and this is five standard deviations
_SIDES = {Behaviour.CUTS_OUT_LEFT: -1, Behaviour.CUTS_OUT_RIGHT: 1}


class Start(IntEnum):
    """The columns of an initial state, which is [episode, vehicle, Start] with the agent first."""

    X = 0  # m along its lane
    LANE = 1  # its place in highway-env's list
    SPEED = 2  # m/s; NaN leaves the agent the road's own
    SCRIPTED = 3  # 0 for one that drives normally
    MANOEUVRE_TICK = 4  # the number of ticks after which it brakes or steers
    MANOEUVRE_LANE = 5  # its target lane from then on; on a ramp, 1 if it cuts in
    BRAKING = 6  # m/s² from then on
    DESTINATION = 7  # in a network, its place among the road's exits


def initial_state(
    stage: Stage, drawn: Mapping[str, Floats], episodes: int, tick_seconds: float, approaches: Sequence[Approach] = ()
) -> Floats:
    """`drawn` has the values of the stage's ranges by name, each [episode]."""
    numbers = {one[:2]: drawn.get(one.name, np.full(episodes, float(one.span.low))) for one in stage.numbers()}
    vehicles = []
    for actor in (stage.agent, *stage.actors):
        lane, gap, speed, time, braking = (numbers.get((actor.name, aspect), np.zeros(episodes)) for aspect in UNITS)
        cutting_in = actor.behaviour is Behaviour.CUTS_IN
        new_lane = numbers[stage.agent.name, "lane"] if cutting_in else lane + _SIDES.get(actor.behaviour, 0)
        scripted = np.full(episodes, actor.behaviour is not Behaviour.NORMAL)
        x = START + (_centre(gap) if actor.gap else gap)
        if actor.approach:
            lane, x = _on_approach(next(one for one in approaches if one.name == actor.approach), gap)
            new_lane = np.full(episodes, cutting_in)
        elif stage.usual_speed:
            speed = np.full(episodes, np.nan)
        tick, way_out = (
            np.ceil(time / tick_seconds - ROUNDING),
            np.full(episodes, exit_after(actor.approach, actor.turn)),
        )
        vehicles.append([x, lane, speed, scripted, tick, new_lane, braking, way_out])
    return np.ascontiguousarray(np.array(vehicles, np.float64).transpose(2, 0, 1))


def _on_approach(approach: Approach, distance: Floats) -> tuple[Floats, Floats]:
    """The lane and the metres along it, so far before the junction."""
    places, lengths = np.array(approach.lanes).T
    starts = np.cumsum(lengths) - lengths
    which = np.searchsorted(starts[1:], approach.length - distance)
    return places[which], approach.length - distance - starts[which]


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
            raise _overlap(a.name, b.name)


def _extent(actor: Actor) -> Span:
    """Of its centre, from the agent's."""
    return Span(*_centre(np.array(actor.gap))) if actor.gap else Span(0, 0)


def _meet(a: Span, b: Span, reach: float = 0) -> bool:
    return a.low <= b.high + reach and b.low <= a.high + reach


def check_junction_stage(stage: Stage, road_id: str, approaches: Sequence[Approach], start: tuple[int, float]) -> None:
    """`start` is the agent's lane and its metres along it, in one episode."""
    by_name = {one.name: one for one in approaches}
    if not by_name:
        usable = "a merge, a roundabout or an intersection" if stage.at_junction else "highway-v0 and highway-fast-v0"
        raise RoadworthyError(f"This situation can be staged on {usable}, not on {road_id}.")
    if not stage.at_junction:
        raise RoadworthyError(
            f'On {road_id}, a vehicle is staged as in "Given a vehicle on the {approaches[-1].name} 60 m before the '
            'junction at 10 m/s". Lanes, and gaps to the agent, are for highway-v0 and highway-fast-v0.'
        )
    for actor in stage.actors:
        if actor.approach not in by_name:
            raise RoadworthyError(
                f'{road_id} has no {actor.approach}. Put "{actor.name}" on its {" or ".join(by_name)}.'
            )
        _check_on_approach(actor, by_name[actor.approach], start)
    for a, b in combinations(stage.actors, 2):
        if a.approach == b.approach and a.gap and b.gap and _meet(a.gap, b.gap, LENGTH):
            raise _overlap(a.name, b.name)


def _check_on_approach(actor: Actor, approach: Approach, start: tuple[int, float]) -> None:
    if actor.gap is None or actor.gap.low < 0 or actor.gap.high > approach.length:
        raise RoadworthyError(
            f'"{actor.name}" would start off the {approach.name}. '
            f"Put it 0 to {approach.length:.4g} m before the junction."
        )
    if actor.behaviour in _SIDES or (actor.behaviour is Behaviour.CUTS_IN and approach.name != RAMP):
        raise RoadworthyError(f'"{actor.name}" {actor.behaviour}, but the {approach.name} has no lane for that.')
    if actor.turn is not Turn.STRAIGHT and approach.name == RAMP:
        raise RoadworthyError(f'"{actor.name}" is {actor.turn}, but a ramp has no turning.')
    places, lengths = zip(*approach.lanes, strict=True)
    if start[0] in places:
        agent = sum(lengths[places.index(start[0]) :]) - start[1]
        spread = _INTERSECTION_SPREAD if len(places) == 1 else 0.0
        if _meet(actor.gap, Span(agent, agent), LENGTH + spread):
            raise RoadworthyError(
                f'"{actor.name}" could overlap the agent, which starts about {agent:.0f} m before the junction on the '
                f"{approach.name}. Move it further from there."
            )


def _overlap(a: str, b: str) -> RoadworthyError:
    return RoadworthyError(
        f'"{a}" and "{b}" would overlap or touch at the start. Each vehicle is {LENGTH:g} m long; '
        "move one, or narrow its range."
    )
