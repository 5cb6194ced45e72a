"""What a hunt searches where a scenario stages nothing."""

from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, ARMS, RAMP, Actor, Behaviour, Stage, Turn
from roadworthy.simulation.roads.catalogue import HIGHWAYS, kind_of_road
from roadworthy.simulation.roads.road import Road

_, _WEST, _NORTH, _EAST = ARMS


def default_space(road: Road) -> Stage | None:
    """None for a road on which nothing can be staged."""
    if road.id in HIGHWAYS:
        return _on_highway(road.config["lanes_count"])
    if not road.survey.approaches:
        return None
    if road.survey.approaches[0].name == RAMP:
        actors = _on_ramp(road.survey.approaches[0].length)
    else:
        actors = _at_intersection() if kind_of_road(road.id) == "intersection_env" else _at_roundabout()
    # The road's traffic stays: many failures there need a queue, or a vehicle on the ring or the main road.
    return Stage(Actor(AGENT, ZERO, ZERO), actors, random_traffic=True, at_junction=True, usual_speed=True)


def _on_highway(lanes: int) -> Stage:
    """A leader that may brake, a neighbour that may cut in, one that blocks the other side, and a follower."""
    own, speeds = min(1, lanes - 1), Span(18, 28)

    def lane(shift: int) -> Span:
        return Span(own + shift, own + shift)

    actors = [
        Actor("lead", lane(0), speeds, Span(20, 80), Behaviour.BRAKES, time=Span(0, 5), braking=Span(0, 5)),
        Actor("left", lane(-1), speeds, Span(5, 60), Behaviour.CUTS_IN, time=Span(0, 12)),
        Actor("right", lane(1), speeds, Span(-30, 40), Behaviour.HOLDS_SPEED),
        Actor("follower", lane(0), speeds, Span(-60, -20)),
    ]
    return Stage(Actor(AGENT, lane(0), Span(20, 28)), tuple(one for one in actors if 0 <= one.lane.low < lanes))


def _on_ramp(length: float) -> tuple[Actor, ...]:
    """A slow vehicle that merges ahead of the agent, and a fast one that merges beside it."""
    near, middle, far = (round(share * length) for share in (0.25, 0.6, 0.95))
    slow = Actor("slow", ZERO, Span(12, 22), Span(near, middle), Behaviour.CUTS_IN, Span(0, 8), approach=RAMP)
    fast = Actor("fast", ZERO, Span(20, 30), Span(middle + 10, far), Behaviour.CUTS_IN, Span(0, 8), approach=RAMP)
    return (slow, fast) if middle + 10 < far else (slow,)


def _at_roundabout() -> tuple[Actor, ...]:
    """Two that come round past the agent's entry, and one that enters ahead of it."""
    speeds = Span(8, 18)
    return (
        Actor("west", ZERO, speeds, Span(0, 40), approach=_WEST),
        Actor("north", ZERO, speeds, Span(0, 30), approach=_NORTH, turn=Turn.LEFT),
        Actor("east", ZERO, speeds, Span(20, 90), approach=_EAST),
    )


def _at_intersection() -> tuple[Actor, ...]:
    """One from each other arm. The one from the left gives way to nobody."""
    speeds, gaps = Span(5, 10), Span(10, 70)
    return (
        Actor("west", ZERO, speeds, gaps, Behaviour.HOLDS_SPEED, approach=_WEST),
        Actor("north", ZERO, speeds, gaps, approach=_NORTH),
        Actor("east", ZERO, speeds, gaps, approach=_EAST),
    )
