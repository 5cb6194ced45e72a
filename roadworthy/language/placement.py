"""From a start and vehicles in one line each to the actors of a stage."""

from collections.abc import Sequence

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.stage import AGENT, MAX_ACTORS, Actor, Behaviour
from roadworthy.language.stage_lines import StartLine, VehicleLine
from roadworthy.language.staging import TOP_SPEED

NO_LANE_AT_JUNCTION = (
    "At a junction the agent starts where the road puts it, so its lane cannot be stated. "
    'Give only its speed, as in "Given the agent starts at 8 m/s".'
)
_USUAL_LANE = 1.0


def place_agent(start: StartLine, lanes: object) -> Actor:
    """`lanes` is the setting `lanes_count`, where the scenario states it."""
    if isinstance(start.lane, Span):
        return Actor(AGENT, start.lane, start.speed)
    if start.lane is None:
        lane = 0.0 if (lanes.low if isinstance(lanes, Span) else lanes) == 1 else _USUAL_LANE
    else:
        lane = _lane_called(start.lane, lanes)
    return Actor(AGENT, Span(lane, lane), start.speed)


def place_vehicle(line: VehicleLine, agent: Actor, lanes: object, others: Sequence[Actor]) -> Actor:
    check_room(others)
    if (line.speed is None or line.is_relative) and agent.speed.is_range:
        raise RoadworthyError("The agent's speed is a range, which this vehicle cannot follow. Give it its own speed.")
    lane, speed = _lane(line.lane, agent, lanes), line.speed or agent.speed
    if line.is_relative:
        speed = Span(agent.speed.low + speed.low, agent.speed.low + speed.high)
        if speed.low < 0 or speed.high > TOP_SPEED:
            raise RoadworthyError(f"With the agent's speed, this is not from 0 to {TOP_SPEED:g} m/s.")
    gap = line.gap
    if gap and line.is_headway:
        pace = agent.speed if gap.low >= 0 else speed
        if pace.is_range or pace.low == 0:
            raise RoadworthyError("A gap in seconds needs one speed above 0 for the vehicle behind. Give it in metres.")
        gap = Span(gap.low * pace.low, gap.high * pace.low)
    return Actor(_name(line, lane, agent, others), lane, speed, gap, *line.conduct)


def check_room(others: Sequence[Actor]) -> None:
    if len(others) >= MAX_ACTORS:
        raise RoadworthyError(f"The stage has more than the limit of {MAX_ACTORS} vehicles.")


def check_junction_only(actors: Sequence[Actor]) -> None:
    """For a stage that has a vehicle on a ramp or an arm."""
    if stray := next((one for one in actors if not one.approach), None):
        raise RoadworthyError(
            f'"{stray.name}" is placed by a lane and a gap to the agent, which cannot go with vehicles on a ramp or '
            'an arm. Put it on one of those too, or leave it out and add "And random traffic as well".'
        )


def find_leader(staged: Sequence[VehicleLine | Actor]) -> int:
    """Which of them a later step means by "the vehicle ahead"."""
    lines = [line for line in staged if isinstance(line, VehicleLine)]
    if len(lines) < len(staged):
        raise RoadworthyError("On a ramp or an arm, add the behaviour to the line that stages the vehicle.")
    ahead = [place for place, line in enumerate(lines) if line.is_leader]
    if len(ahead) != 1 or any(not isinstance(line.lane, str) or line.lane == "middle" for line in lines):
        raise RoadworthyError(
            "This needs one vehicle ahead in the agent's lane on an earlier line, as in \"Given a lead vehicle 40 m "
            'ahead at 20 m/s". Or add the behaviour to the line that stages the vehicle.'
        )
    if lines[ahead[0]].conduct[0] is not Behaviour.HOLDS_SPEED:
        raise RoadworthyError("The vehicle ahead already has a behaviour. Keep one of the two.")
    return ahead[0]


def _lane(stated: Span | str, agent: Actor, lanes: object) -> Span:
    if isinstance(stated, Span):
        return stated
    if stated == "middle":
        lane = _lane_called(stated, lanes)
    elif agent.lane.is_range:
        raise RoadworthyError("The agent's lane is a range, which this vehicle cannot follow. Give the agent one lane.")
    else:
        lane = agent.lane.low + {"own": 0, "left": -1, "right": 1}[stated]
    if lane < 0:
        raise RoadworthyError("The agent starts in lane 0, which has no lane to its left. Start it further right.")
    return Span(lane, lane)


def _lane_called(name: str, lanes: object) -> float:
    if name == "left":
        return 0.0
    if not isinstance(lanes, int) or (name == "middle" and lanes % 2 == 0):
        needed = "an odd" if name == "middle" else "one"
        raise RoadworthyError(
            f'"The {name} lane" needs {needed} number of lanes. Add "Given 3 lanes", or write "in lane 1"; '
            "0 is the leftmost."
        )
    return float(lanes // 2 if name == "middle" else lanes - 1)


def _name(line: VehicleLine, lane: Span, agent: Actor, others: Sequence[Actor]) -> str:
    if lane.high < agent.lane.low:
        role = "left"
    elif lane.low > agent.lane.high:
        role = "right"
    else:
        role = "follower" if line.gap and line.gap.high < 0 else "lead"
    return free_name(role, others)


def free_name(role: str, others: Sequence[Actor]) -> str:
    taken = {one.name.casefold() for one in others}
    return next(
        name for name in (role, *(f"{role} {count}" for count in range(2, MAX_ACTORS + 2))) if name not in taken
    )
