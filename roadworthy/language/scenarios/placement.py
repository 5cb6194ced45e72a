"""From what the steps say of the agent's start and of other vehicles, to the actors of a stage."""

from collections.abc import Sequence

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, MAX_ACTORS, RAMP, Actor, Behaviour, Turn
from roadworthy.core.trace import Side
from roadworthy.language.meanings.quantities import Details
from roadworthy.language.meanings.staging import TOP_SPEED

NO_LANE_AT_JUNCTION = (
    "At a junction the agent starts where the road puts it, so its lane cannot be stated. "
    'Give only its speed, as in "Given the agent starts at 8 m/s".'
)
USUAL_SPEED = Span(25.0, 25.0)
_USUAL_LANE = 1.0
_OWN = (None, "own", "same")
_BESIDE = {"left": -1, "adjacent left": -1, "right": 1, "adjacent right": 1}
_ARMS = {"left": "west arm", "right": "east arm"}  # the agent comes from the south


def place_agent(lane: Span | str | None, speed: Span, lanes: object) -> Actor:
    """`lanes` is the setting `lanes_count`, where the scenario states it."""
    if lane is None:
        number = 0.0 if (lanes.low if isinstance(lanes, Span) else lanes) == 1 else _USUAL_LANE
        return Actor(AGENT, Span(number, number), speed)
    return Actor(AGENT, lane if isinstance(lane, Span) else _lane_called(lane, lanes), speed)


def _lane_called(name: str, lanes: object) -> Span:
    if name.startswith("left"):
        return ZERO
    if not isinstance(lanes, int) or (name == "middle" and lanes % 2 == 0):
        needed = "an odd" if name == "middle" else "one"
        raise RoadworthyError(
            f'"The {name} lane" needs {needed} number of lanes. Add "Given 3 lanes", or write "in lane 1"; '
            "0 is the leftmost."
        )
    number = float(lanes // 2 if name == "middle" else lanes - 1)
    return Span(number, number)


def is_at_junction(vehicle: Details) -> bool:
    return bool(vehicle.keys() & {"approach", "distance"})


def is_leader(vehicle: Details) -> bool:
    return vehicle["side"] is Side.AHEAD and vehicle["lane"] in _OWN and not vehicle["origin"]


def meant_by(vehicle: Details, earlier: Sequence[Details]) -> int | None:
    """Which of the earlier vehicles a step goes on to describe, as "the lead vehicle brakes ..." does, if any."""
    alike = [
        place
        for place, one in enumerate(earlier)
        if vehicle["side"] is None
        or (
            one["side"] is vehicle["side"] and (vehicle["lane"] or one["lane"] in _OWN or isinstance(one["lane"], Span))
        )
    ]
    if not vehicle.is_definite or not alike:
        return None
    if len(alike) > 1:
        raise RoadworthyError("This could be said of several staged vehicles. Add it to the line that stages the one.")
    if vehicle.keys() & earlier[alike[0]].keys() & {"gap", "headway", "conduct", "speed"}:
        raise RoadworthyError(
            'That is already said of this vehicle, and would not be replaced. For a second, write "another vehicle". '
            "To vary the first, stage it in each scenario."
        )
    return alike[0]


def conduct_of(vehicle: Details) -> tuple[Behaviour, Span, Span]:
    """With its time and its braking."""
    behaviour = vehicle["conduct"] or (Behaviour.STANDS_STILL if vehicle["standing"] else Behaviour.HOLDS_SPEED)
    if vehicle["standing"] and behaviour is not Behaviour.STANDS_STILL:
        raise RoadworthyError("A vehicle has one behaviour, and this one stands still. Keep one of the two.")
    if vehicle["time"] and not behaviour.timed:
        raise RoadworthyError('Say what the vehicle does at that time, as in "cuts in after 1 s".')
    if bool(vehicle["braking"]) != (behaviour is Behaviour.BRAKES):
        raise RoadworthyError('Say how hard it brakes, as in "brakes at 6 m/s² after 2 s". Nothing else takes a rate.')
    return behaviour, vehicle["time"] or ZERO, vehicle["braking"] or ZERO


def place_vehicle(vehicle: Details, agent: Actor, lanes: object, others: Sequence[Actor], by_side: bool) -> Actor:
    """`by_side` says that the agent starts in "the left lane" or "the right lane" of the road."""
    _check_room(others)
    if vehicle["turn"]:
        raise RoadworthyError(f'Only a vehicle on an arm can be {vehicle["turn"]}. Say which, as in "from the left".')
    conduct = conduct_of(vehicle)
    if len(vehicle.keys() & {"gap", "headway", "alongside"}) != 1 or bool(vehicle["alongside"]) != (
        vehicle["side"] is None
    ):
        raise RoadworthyError(
            'Say where the vehicle starts, once: "40 m ahead", "30 m behind" or "alongside". That can be on an '
            "earlier line."
        )
    speed = _speed(vehicle, agent, conduct[0], others)
    gap, lane = _gap(vehicle, agent.speed, speed), _lane(vehicle, agent, lanes, others, by_side)
    if (gap is None or conduct[0] is Behaviour.CUTS_IN or vehicle["adjacent"]) and lane == agent.lane:
        raise RoadworthyError('Say on which side the vehicle starts: "in the left lane" or "in the right lane".')
    if vehicle["origin"] and conduct[0] is not Behaviour.CUTS_IN:
        raise RoadworthyError('On a highway, only a cut-in comes from a side. Write "in the left lane", or the right.')
    if vehicle["approaching"] and (vehicle["side"] is not Side.BEHIND or speed.high <= agent.speed.low):
        raise RoadworthyError(
            "Vehicles drive the same way as the agent, and this one would not come closer. Give its own speed with "
            '"driving at 30 m/s", or the difference with "driving 10 m/s faster".'
        )
    if lane.high < agent.lane.low or lane.low > agent.lane.high:
        role = "left" if lane.high < agent.lane.low else "right"
    else:
        role = "follower" if gap and gap.high < 0 else "lead"
    return Actor(_free_name(role, others), lane, speed, gap, *conduct)


def _speed(vehicle: Details, agent: Actor, behaviour: Behaviour, others: Sequence[Actor]) -> Span:
    speed, faster_by = vehicle["speed"], vehicle["faster by"]
    if behaviour is Behaviour.STANDS_STILL:
        if faster_by or speed not in (None, ZERO):
            raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
        return ZERO
    if bool(speed) == bool(faster_by):
        raise RoadworthyError('Say how fast the vehicle starts, once: "at 80 km/h" or "at the agent\'s speed".')
    if speed == "the same" and any(one.speed != agent.speed for one in others):
        raise RoadworthyError(
            "The same speed could be the agent's or that of the vehicle before. Write \"at the agent's speed\", "
            "or give the number."
        )
    if not isinstance(speed, Span):
        if agent.speed.is_range:
            raise RoadworthyError("The agent's speed is a range, which this vehicle cannot follow. Give it its own.")
        speed = Span(*(agent.speed.low + end for end in faster_by or ZERO))
        if speed.low < 0 or speed.high > TOP_SPEED:
            raise RoadworthyError(f"With the agent's speed, this is not from 0 to {TOP_SPEED:g} m/s.")
    pace = vehicle["pace"]
    if (pace == "slower" and speed.low >= agent.speed.high) or (pace == "faster" and speed.high <= agent.speed.low):
        raise RoadworthyError(f"This vehicle is not {pace} than the agent, at {agent.speed.written('m/s')}.")
    return speed


def _gap(vehicle: Details, agents_speed: Span, speed: Span) -> Span | None:
    if vehicle["alongside"]:
        return None
    gap: Span = vehicle["gap"]
    if vehicle["headway"]:
        pace = agents_speed if vehicle["side"] is Side.AHEAD else speed
        if pace.is_range or pace.low == 0:
            raise RoadworthyError("A gap in seconds needs one speed above 0 for the vehicle behind. Give it in metres.")
        gap = Span(*(end * pace.low for end in vehicle["headway"]))
    if vehicle["side"] is Side.BEHIND and gap.low == 0:
        raise RoadworthyError('The gap behind must be above 0. For none, say "alongside".')
    return gap if vehicle["side"] is Side.AHEAD else Span(-gap.high, -gap.low)


def _lane(vehicle: Details, agent: Actor, lanes: object, others: Sequence[Actor], by_side: bool) -> Span:
    stated = vehicle["lane"]
    if origin := vehicle["origin"]:
        if stated not in (None, "adjacent", origin, f"adjacent {origin}"):
            raise RoadworthyError("The vehicle's lane is given twice. Keep one of the two.")
        stated = stated if stated == origin else f"adjacent {origin}"
    if isinstance(stated, Span):
        return stated
    if stated in ("middle", "leftmost", "rightmost"):
        return _lane_called(stated, lanes)
    if stated in ("adjacent", "target"):
        raise RoadworthyError('Say on which side the vehicle starts: "in the left lane" or "in the right lane".')
    if stated == "same" and any(one.lane != agent.lane for one in others):
        raise RoadworthyError(
            "This lane could be the agent's or that of the vehicle before. Write \"in the agent's lane\", "
            '"in the left lane" or "in the right lane".'
        )
    if stated in ("left", "right") and by_side and lanes != 2:
        raise RoadworthyError(
            f'"The {stated} lane" could be that of the road, or the one beside the agent. Write '
            f'"in the adjacent {stated} lane" or "in lane 1"; 0 is the leftmost.'
        )
    if agent.lane.is_range:
        raise RoadworthyError("The agent's lane is a range, which this vehicle cannot follow. Give the agent one lane.")
    lane = agent.lane.low + _BESIDE.get(stated, 0)
    if lane < 0:
        raise RoadworthyError("The agent starts in lane 0, which has no lane to its left. Start it further right.")
    return Span(lane, lane)


def place_at_junction(vehicle: Details, others: Sequence[Actor]) -> Actor:
    _check_room(others)
    if vehicle.keys() & {"gap", "headway", "alongside", "side", "lane", "adjacent", "faster by"}:
        raise stray("This vehicle")
    approaches = set(filter(None, [vehicle["approach"], _ARMS.get(vehicle["origin"])]))
    if len(approaches) > 1:
        raise RoadworthyError("This gives the vehicle two places to come from. Keep one.")
    if not approaches:
        raise RoadworthyError(
            'Say where the vehicle comes from: "on the ramp", "on the west arm", "from the left", "from the right" '
            'or "oncoming".'
        )
    if not vehicle["distance"]:
        raise RoadworthyError('Say where the vehicle starts, as in "60 m before the junction".')
    (approach,) = approaches
    if approach == RAMP and not (vehicle["conduct"] or vehicle["standing"]):  # or it would never leave the ramp
        vehicle += Details.of(conduct=Behaviour.CUTS_IN)
    conduct = conduct_of(vehicle)
    speed = vehicle["speed"] or (conduct[0] is Behaviour.STANDS_STILL and ZERO)
    if not isinstance(speed, Span):
        raise RoadworthyError('Say how fast the vehicle starts, as in "at 10 m/s".')
    if conduct[0] is Behaviour.STANDS_STILL and speed != ZERO:
        raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
    name, turn = _free_name(approach.removesuffix(" arm"), others), vehicle["turn"] or Turn.STRAIGHT
    return Actor(name, ZERO, speed, vehicle["distance"], *conduct, approach, turn)


def stray(name: str) -> RoadworthyError:
    return RoadworthyError(
        f"{name} is placed by a lane and a gap to the agent, which cannot go with vehicles on a ramp or an arm. "
        'Put it on one of those too, or leave it out and add "And random traffic as well".'
    )


def _check_room(others: Sequence[Actor]) -> None:
    if len(others) >= MAX_ACTORS:
        raise RoadworthyError(f"The stage has more than the limit of {MAX_ACTORS} vehicles.")


def _free_name(role: str, others: Sequence[Actor]) -> str:
    taken = {one.name.casefold() for one in others}
    return next(
        name for name in (role, *(f"{role} {count}" for count in range(2, MAX_ACTORS + 2))) if name not in taken
    )
