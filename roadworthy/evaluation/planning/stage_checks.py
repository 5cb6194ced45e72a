"""Staged vehicles that, by the numbers alone, may never test the agent."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from roadworthy.core.constraint import ROUNDING
from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.stage import ARMS, RAMP, Actor, Behaviour, Turn
from roadworthy.core.units import GRAVITY
from roadworthy.language.meanings.staging import TOP_SPEED
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.simulation.roads.junctions import INTERSECTION, exit_after

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

_LENGTH = 5.0  # m, of a vehicle
_USUAL_TOP_TARGET = 30.0  # m/s, of highway-env's meta-actions
_LAST_MOMENT = 1.0  # s
# The agent goes round from the south arm to the north, and these keep to the other half of the ring.
_OTHER_HALF = (("west arm", Turn.RIGHT), ("north arm", Turn.RIGHT), ("north arm", Turn.STRAIGHT))


def unstageable(scenario: Scenario, road: "Road") -> RoadworthyError | None:
    """What the simulator would change in silence, so that another test were run than the stated one."""
    stage, friction = road.stage, road.domain.size(Size.FRICTION)
    if stage is None:
        return None
    held, start = _speeds_held(road), stage.agent.speed
    if not stage.usual_speed and not held.low - ROUNDING <= start.low <= start.high <= held.high + ROUNDING:
        return RoadworthyError(
            f"This agent's vehicle keeps to {held.written('m/s')}, so the simulator would take it from "
            f"{start.written('m/s')} to that by itself. Start it within that, or give it other speeds in its card.",
            next((one.where for one in scenario.named("start").values()), scenario.text.where),
        )
    for actor in stage.actors:
        where = scenario.named("stage")["the traffic"].where
        if friction and actor.braking.high > friction.low * GRAVITY + ROUNDING:
            return RoadworthyError(
                f'"{actor.name}" {actor.conduct}, but a friction of {friction.low:g} allows only '
                f"{friction.low * GRAVITY:.3g} m/s². Lower the braking, or raise the friction.",
                where,
            )
    return None


def _speeds_held(road: "Road") -> Span:
    action = road.config["action"]
    if road.commands and action.get("longitudinal", True):
        return Span(float(min(road.target_speeds)), float(max(road.target_speeds)))
    return Span(*action.get("speed_range") or (-TOP_SPEED, TOP_SPEED))


def harmless_actors(scenario: Scenario, road: "Road") -> Iterator[str]:
    for actor in road.stage.actors if road.stage else ():
        if doubt := _late(actor, actor.time.high, road) or _out_of_the_way(actor, road):
            where = scenario.named("stage")["the traffic"].where
            yield f'{where}: "{actor.name}" {doubt}, so a pass may say nothing about it.'


def is_harmless_stage(road: "Road") -> bool:
    """Whether that is so of every vehicle that the agent could meet."""
    stage = road.stage
    if stage is None or stage.random_traffic or not stage.actors:
        return False
    return all(_late(actor, actor.time.low, road) or _out_of_the_way(actor, road) for actor in stage.actors)


def _out_of_the_way(actor: Actor, road: "Road") -> str | None:
    assert road.stage
    stage, seconds = road.stage, road.extent.seconds
    if stage.at_junction:
        return _short_of_junction(actor, seconds) or _left_behind(actor, road) or _apart(actor, road)
    return _passed(actor, stage.agent) or _far(actor, stage.agent, seconds, _top_speed(road))


def _top_speed(road: "Road") -> float:
    if not road.commands:
        return road.limits.top_speed
    targets = road.config["action"].get("target_speeds")
    return _USUAL_TOP_TARGET if targets is None else float(max(targets))


def _late(actor: Actor, time: float, road: "Road") -> str | None:
    seconds = road.extent.seconds
    if actor.behaviour.timed and time >= seconds - _LAST_MOMENT:
        return f"{actor.conduct}, which can be as late as the last second of {seconds:.4g} s"
    return None


def _short_of_junction(actor: Actor, seconds: float) -> str | None:
    if actor.gap is None or actor.approach == ARMS[0]:  # the agent's own arm
        return None
    if actor.approach == RAMP and actor.behaviour not in (Behaviour.CUTS_IN, Behaviour.NORMAL):
        return f"{actor.conduct} and never leaves the ramp"
    reach = actor.speed.high * seconds
    if actor.behaviour is Behaviour.BRAKES and actor.braking.low > 0:
        reach = min(reach, actor.speed.high * actor.time.high + actor.speed.high**2 / (2 * actor.braking.low))
    if actor.gap.low - _LENGTH / 2 > reach:
        return f"does not reach the junction in {seconds:.4g} s"
    return None


def _apart(actor: Actor, road: "Road") -> str | None:
    """At an intersection, a right turn crosses no route, and joins only that to the same exit."""
    apart = road.id.startswith("roundabout") and (actor.approach, actor.turn) in _OTHER_HALF
    if road.id.startswith("intersection") and actor.approach in ARMS[1:] and actor.turn is Turn.RIGHT:
        its_exit, destination = INTERSECTION.exits[exit_after(actor.approach, actor.turn)], road.config["destination"]
        apart = destination in INTERSECTION.exits and destination != its_exit
    return f"is {actor.turn} from the {actor.approach}, on a route that never meets the agent's" if apart else None


def _left_behind(actor: Actor, road: "Road") -> str | None:
    """The ramp starts level with the main road, so its length is also the agent's way to the junction."""
    if road.stage is None or actor.gap is None or actor.behaviour is not Behaviour.CUTS_IN or not actor.speed.high:
        return None
    agent_speed = road.survey.start_speed if road.stage.usual_speed else road.stage.agent.speed.low
    lead = road.survey.approaches[0].length - road.survey.start[1] - actor.gap.low
    times = [max(time, actor.gap.low / actor.speed.high) for time in actor.time]
    if all(lead + (actor.speed.high - agent_speed) * time < -_LENGTH for time in times):
        return f"{actor.conduct}, when at the starting speeds it is behind the agent"
    return None


def _passed(actor: Actor, agent: Actor) -> str | None:
    if actor.behaviour is not Behaviour.CUTS_IN:
        return None
    lead = 0.0  # m, between the centres
    if actor.gap:
        lead = actor.gap.high + (_LENGTH if actor.gap.high >= 0 else -_LENGTH)
    if all(lead + (actor.speed.high - agent.speed.low) * time < 0 for time in actor.time):
        return f"{actor.conduct}, when at the starting speeds it is behind the agent"
    return None


def _far(actor: Actor, agent: Actor, seconds: float, top_speed: float) -> str | None:
    if actor.gap is None or actor.gap.low <= 0:
        return None
    may_slow = actor.behaviour in (Behaviour.BRAKES, Behaviour.NORMAL)
    furthest = actor.gap.low + (0 if may_slow else actor.speed.low * seconds)
    top_speed = max(top_speed, agent.speed.high)
    if furthest > top_speed * seconds:
        return f"cannot be reached in {seconds:.4g} s, even at {top_speed:.3g} m/s"
    if actor.gap.low > agent.speed.high * seconds:
        return f"is not reached in {seconds:.4g} s unless the agent speeds up"
    return None
