"""A staged situation as plain data: where the agent starts, and which vehicles do what around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

MAX_ACTORS = 16
AGENT = "agent"
NARROW = 0.0101  # m, s, m/s or m/s²; a range of a hundredth or less makes no other situation
COLUMNS = ("vehicle", "lane", "gap", "speed", "behaviour")  # of the table of traffic
UNITS = {"lane": "", "gap": "m", "speed": "m/s", "time": "s", "braking": "m/s²"}


class Span(NamedTuple):
    """A number, or a range from which each episode draws one. In SI units."""

    low: float
    high: float

    def written(self, unit: str) -> str:
        numbers = f"{self.low:.15g}" if self.low == self.high else f"{self.low:.15g} to {self.high:.15g}"
        return f"{numbers} {unit}".strip()


ZERO = Span(0, 0)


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


@dataclass(frozen=True)
class Actor:
    name: str
    lane: Span
    speed: Span
    gap: Span | None = None  # bumper to bumper, negative behind the agent; None is level with it
    behaviour: Behaviour = Behaviour.NORMAL
    time: Span = ZERO  # at which it brakes or steers
    braking: Span = ZERO

    @property
    def conduct(self) -> str:
        rate = f" at {self.braking.written('m/s²')}" * (self.behaviour is Behaviour.BRAKES)
        return f"{self.behaviour}{rate}" + f" after {self.time.written('s')}" * self.behaviour.timed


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
    random_traffic: bool = False  # it starts beyond the furthest actor

    def numbers(self) -> Iterator[Variable]:
        for actor in (self.agent, *self.actors):
            yield from (Variable(actor.name, aspect, span) for aspect in UNITS if (span := getattr(actor, aspect)))

    @property
    def ranges(self) -> list[Variable]:
        return [variable for variable in self.numbers() if variable.span.low < variable.span.high]

    @property
    def is_fixed(self) -> bool:
        """A test point: every seed stages the same."""
        return not self.random_traffic and all(high - low < NARROW for _, _, (low, high) in self.ranges)

    def fixing(self, variables: Sequence[Variable], values: Sequence[float]) -> "Stage":
        cast = {actor.name: actor for actor in (self.agent, *self.actors)}
        for variable, value in zip(variables, values, strict=True):
            change: dict[str, Any] = {variable.aspect: Span(float(value), float(value))}
            cast[variable.actor] = replace(cast[variable.actor], **change)
        agent, *actors = cast.values()
        return replace(self, agent=agent, actors=tuple(actors))

    def steps(self) -> list[str]:
        """As the lines of a scenario."""
        lines = [f"the agent starts in lane {self.agent.lane.written('')} at {self.agent.speed.written('m/s')}"]
        rows = [
            (
                one.name.replace("|", "\\|"),
                one.lane.written(""),
                one.gap.written("m") if one.gap else "alongside",
                one.speed.written("m/s"),
                one.conduct,
            )
            for one in self.actors
        ]
        if not rows:
            return lines + ["no other traffic"] * (not self.random_traffic)
        rows.insert(0, COLUMNS)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
        return [*lines, *["random traffic as well"] * self.random_traffic, "the traffic:", *table]
