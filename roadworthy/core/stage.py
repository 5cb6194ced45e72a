"""A staged situation as plain data: where the agent starts, and which vehicles do what around it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from roadworthy.core.parameters import ZERO, Range, Span
from roadworthy.core.streams import stage_stream

MAX_ACTORS = 16
AGENT = "agent"
NARROW = 0.0101  # m, s, m/s or m/s²; a range of a hundredth or less makes no other situation
COLUMNS = ("vehicle", "lane", "gap", "speed", "behaviour")  # of the table of traffic
RAMP = "ramp"
ARMS = ("south arm", "west arm", "north arm", "east arm")  # as on the screen; the agent comes from the first
UNITS = {"lane": "", "gap": "m", "speed": "m/s", "time": "s", "braking": "m/s²"}


class Behaviour(StrEnum):
    NORMAL = "drives normally"
    HOLDS_SPEED = "holds speed"
    STANDS_STILL = "stands still"
    BRAKES = "brakes"
    CUTS_IN = "cuts in"
    CUTS_OUT_LEFT = "cuts out to the left"
    CUTS_OUT_RIGHT = "cuts out to the right"

    @property
    def timed(self) -> bool:
        return self not in (Behaviour.NORMAL, Behaviour.HOLDS_SPEED, Behaviour.STANDS_STILL)


class Turn(StrEnum):
    STRAIGHT = "going straight on"
    LEFT = "turning left"
    RIGHT = "turning right"


@dataclass(frozen=True)
class Actor:
    name: str
    lane: Span
    speed: Span
    gap: Span | None = None  # bumper to bumper, negative behind the agent; None is level with it
    behaviour: Behaviour = Behaviour.NORMAL
    time: Span = ZERO  # at which it brakes or steers
    braking: Span = ZERO
    approach: str = ""  # the ramp or an arm, in the place of a lane. The gap is then from its centre to the junction
    turn: Turn = Turn.STRAIGHT

    @property
    def conduct(self) -> str:
        if self.behaviour is Behaviour.BRAKES:
            return f"{self.behaviour} at {self.braking.written('m/s²')} after {self.time.written('s')}"
        if self.behaviour.timed:
            return f"{self.behaviour} after {self.time.written('s')}"
        return str(self.behaviour)

    @property
    def row(self) -> tuple[str, ...]:
        """In the table of traffic."""
        return (
            self.name.replace("|", "\\|"),
            self.approach or self.lane.written(""),
            self.gap.written("m") if self.gap else "alongside",
            self.speed.written("m/s"),
            self.conduct if self.turn is Turn.STRAIGHT else f"{self.conduct}, {self.turn}",
        )


class Variable(NamedTuple):
    """One number of a stage."""

    actor: str
    aspect: str  # a key of UNITS
    span: Span

    @property
    def name(self) -> str:
        return f"{self.actor} {self.aspect}"


@dataclass(frozen=True)
class Stage:
    agent: Actor
    actors: tuple[Actor, ...] = ()
    random_traffic: bool = False  # on a highway, it starts beyond the furthest actor
    at_junction: bool = False  # the actors are on approaches, and the agent starts where the road puts it
    usual_speed: bool = False  # and at the speed that the road gives it

    def numbers(self) -> Iterator[Variable]:
        for actor in (self.agent, *self.actors):
            yield from (Variable(actor.name, aspect, span) for aspect in UNITS if (span := getattr(actor, aspect)))

    @property
    def ranges(self) -> tuple[Range, ...]:
        varying = [variable for variable in self.numbers() if variable.span.is_range]
        return tuple(
            Range(one.name, one.span, UNITS[one.aspect], one.aspect == "lane", stage_stream(place, len(varying)))
            for place, one in enumerate(varying)
        )

    @property
    def is_fixed(self) -> bool:
        """Every seed stages the same. The road may still draw the agent's start: see `Road.is_fixed_point`."""
        return not self.random_traffic and all(one.span.high - one.span.low < NARROW for one in self.ranges)

    def fixing(self, values: Mapping[str, float]) -> "Stage":
        """With these values, by the names of their ranges. Names that it lacks are passed over."""
        vehicles = {actor.name: actor for actor in (self.agent, *self.actors)}
        for variable in self.numbers():
            if variable.name in values:
                change: dict[str, Any] = {variable.aspect: Span(values[variable.name], values[variable.name])}
                vehicles[variable.actor] = replace(vehicles[variable.actor], **change)
        agent, *actors = vehicles.values()
        return replace(self, agent=agent, actors=tuple(actors))

    def steps(self) -> list[str]:
        """As the lines of a scenario."""
        lane = "" if self.at_junction else f" in lane {self.agent.lane.written('')}"
        lines = [] if self.usual_speed else [f"the agent starts{lane} at {self.agent.speed.written('m/s')}"]
        rows = [one.row for one in self.actors]
        if not rows:
            return lines if self.random_traffic else [*lines, "no other traffic"]
        if self.random_traffic:
            lines.append("random traffic as well")
        rows.insert(0, COLUMNS)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        return [*lines, "the traffic:", *table]
