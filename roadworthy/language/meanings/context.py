"""What the earlier steps of a scenario have spoken of, to which a step can refer."""

import math
from dataclasses import dataclass

from roadworthy.core.trace import Lane, Side
from roadworthy.monitoring.vocabulary import Vocabulary

AGENT, VEHICLE, QUANTITY = "agent", "vehicle", "quantity"  # what "it" can stand for
Place = tuple[Lane, Side]
AHEAD = (Lane.OWN, Side.AHEAD)


@dataclass(frozen=True)
class Context:
    clause: str = "then"
    is_sole: bool = True  # the step is its scenario's only When or Then
    places: frozenset[Place] = frozenset()  # of the other vehicles that were named or staged
    named: frozenset[str] = frozenset()  # the kinds of thing in the last step that had any
    quantity: str | None = None  # the one that the last step compared
    triggered: bool = False  # there is a Given or When that selects decisions
    top_speed: float = math.inf  # that the agent has as it starts, or whenever the scenario is triggered
    staged: bool = False  # there is a staged vehicle
    cut_in: bool = False  # the vehicle ahead may be one that has only just come from the side
    alone: bool = False  # one staged vehicle is the only other on the road


class InContext:
    def __init__(self, vocabulary: Vocabulary, context: Context) -> None:
        self.vocabulary, self.context = vocabulary, context


@dataclass(frozen=True)
class Antecedents:
    """What an "it" could stand for: the things in its own step before it, and those in the step before."""

    named: frozenset[str]
    in_step: tuple[str, ...]
