"""What is said of the agent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from roadworthy.core.constraint import (
    ALWAYS,
    Atom,
    Comparison,
    Condition,
    Event,
    Holds,
    Relation,
    all_of,
    any_of,
    literals,
    negation,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Side
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.amounts import PLAIN, SUBJECT, Amount, limit_at
from roadworthy.language.meanings.claims import Claim, Mood, Words, as_states, deny
from roadworthy.language.meanings.context import AGENT, AHEAD, VEHICLE, Antecedents
from roadworthy.language.meanings.quantities import AVERAGES, SPEED, Details, Measure, dimension_of
from roadworthy.language.meanings.vehicles import Vehicles
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.choices import ACCELERATING, BRAKING
from roadworthy.monitoring.terms.goals import ARRIVES, ENDS, GOALS, STOPS_IN_TIME
from roadworthy.monitoring.terms.states_and_events import CHANGING_LANE, COLLIDES
from roadworthy.monitoring.vocabulary import facts_of

CHANGES_LANE, FOLLOWING = "the agent changes lane", "the agent is following a vehicle"
RUNS_INTO, STOPS = "the agent runs into the vehicle ahead", "the agent stops"
_GOALS = [Holds(goal) for goal in GOALS]
_UNDER_WAY = {CHANGES_LANE: CHANGING_LANE, "the agent brakes": BRAKING, "the agent accelerates": ACCELERATING}
SIZES = {"the agent brakes": "the deceleration", "the agent accelerates": "the acceleration"}


@dataclass(frozen=True)
class Target:
    """A speed to be reached, from whichever side."""

    level: Comparison


def progressive(atom: Atom) -> Condition:
    """An act is chosen in one decision, and is under way for longer."""
    if isinstance(atom, Holds) and atom.fact.startswith(f"{CHANGES_LANE} "):
        raise Misfit(f'A lane change that is under way has no side. Write "{CHANGING_LANE}".')
    return Holds(_UNDER_WAY.get(atom.fact, atom.fact)) if isinstance(atom, Holds) else atom


class Agent(Vehicles):
    agent = AGENT
    decides = Claim(ALWAYS)
    in_leftmost_lane = Claim(Holds("the agent is in the leftmost lane"))
    in_rightmost_lane = Claim(Holds("the agent is in the rightmost lane"))
    overtakes_only_left = deny(Claim(Holds("the agent passes on the right")))

    def it_the_agent(self, it: Antecedents) -> str:
        """Where it could also be another vehicle, the step has a second parse."""
        if AGENT in it.named or VEHICLE not in it.named:
            return AGENT
        if self.context.clause == "then":
            raise RoadworthyError('"It" could be the agent or another vehicle. Name the one that is meant.')
        raise Misfit

    def the_vehicle(self, it: Antecedents) -> str:
        if VEHICLE in it.in_step or self.context.places:
            raise Misfit('"The vehicle" could be the agent or another. Write "the agent", or say where the vehicle is.')
        return AGENT

    def predicates_alone(self, claim: Claim) -> Claim:
        if self.context.named - {AGENT}:
            raise Misfit('Say what this is said of, as in "the agent".')
        return claim

    def of_agent(self, _: str, claim: Claim) -> Claim:
        return claim

    def in_progress(self, *claims: Claim) -> Claim:
        claim = self.either(claims).changed(progressive)
        if passing := next((fact for fact in facts_of(claim.condition, self.vocabulary) if fact.momentary), None):
            raise RoadworthyError(f'"{passing.name}" takes a single tick, so it is never under way. Write that.')
        return claim

    def never_at_all(self, claim: Claim) -> Claim:
        return self.in_mood(("must", "never"), claim)

    def neither_measure(self, first: Measure, second: Measure, said: Claim) -> Iterator[Claim]:
        said = replace(said, mood=said.mood & ~Mood.PERMITTED)
        for one, other in product(self.of_measure(first, said), self.of_measure(second, said)):
            yield self.neither(one, other)

    def goal_is_reached(self, words: Words) -> Claim:
        return self.in_mood(words, Holds(ARRIVES))

    def shield_intervenes(self, words: Words | None) -> Claim:
        return self.in_mood(words, Holds("the shield intervenes"))

    def episode_ends(self, words: Words | None) -> Claim:
        return self.in_mood(words, Holds(ENDS))

    def without(self, claim: Claim, avoided: Claim) -> Claim:
        if claim.condition == Holds(STOPS) and self.context.staged:
            claim = replace(claim, condition=Holds(STOPS_IN_TIME))
        if claim.condition in _GOALS and avoided.condition == Holds(COLLIDES):
            return claim  # it is reached only without one
        if claim.condition in _GOALS:
            return self.both([claim, self.avoids(avoided)])
        if not all(isinstance(atom, Comparison) or claim.has(Mood.LASTING) for atom, _ in literals(claim.bare)):
            raise Misfit("Put the act in a When, and what must not happen in the Then.")
        return Claim(all_of([claim.bare, negation(as_states(avoided.bare))]), claim.mood)

    def not_once(self, claim: Claim) -> Claim:
        return self.in_mood(("never",), claim)

    # Its speed

    def of_speed(self, claim: Claim | Condition) -> Claim:
        return self.about(SPEED, claim)

    def obeys(self, level: Comparison) -> Claim:
        return self.of_speed(limit_at(Relation.AT_MOST, level))

    def obeys_rule(self, amount: Amount) -> Claim:
        """As in "the two-second rule"."""
        return self.about("the time headway ahead", self.fixed_level(amount))

    def averages(self, limit: Condition) -> Claim:
        return self.about(AVERAGES[SPEED], limit)

    def is_on_average(self, measure: Measure, words: Words | None, limit: Condition) -> Iterator[Claim]:
        if measure.aspect:
            raise Misfit
        yield from self.of_measure(Measure(measure.stem, "mean", measure.details), self.in_mood(words, limit))

    def exact_speed(self, level: Comparison) -> Target:
        return Target(level)

    def reaches_speed(self, target: Condition | Target) -> Iterator[Claim]:
        if not isinstance(target, Target):
            yield self.of_speed(self.becomes(target))
            return
        yield self.accelerates_to(target)
        context, level = self.context, target.level
        is_open_road = not (context.triggered or context.staged) and math.isinf(context.top_speed) and level.value > 0
        if not is_open_road and (level.other or context.top_speed > level.value):  # it could come from above
            yield self.slows_to(target)

    def slows_to(self, target: Condition | Target) -> Claim:
        return self.of_speed(self.drops_to(target.level) if isinstance(target, Target) else self.drops(target))

    def accelerates_to(self, target: Condition | Target) -> Claim:
        return self.of_speed(self.rises_to(target.level) if isinstance(target, Target) else self.rises(target))

    def sized(self, act: Condition, limit: Condition) -> Claim:
        """As in "brakes at 6 m/s² or more"."""
        if not (isinstance(act, Holds) and act.fact in SIZES and isinstance(limit, Comparison)):
            raise Misfit
        if limit.unit.dimension in (Dimension.LENGTH, Dimension.TIME):
            raise Misfit  # that is meant as a window
        return Claim(Event(self.about(SIZES[act.fact], limit).condition))

    def hard_braking(self, limit: Condition) -> Claim:
        return self.sized(Holds("the agent brakes"), limit)

    def both_sized(self, first: Condition, second: Condition, limit: Condition) -> Claim:
        """The size in "accelerates or brakes at 2 m/s² or more" could be of both."""
        return self.either([self.sized(first, limit), self.sized(second, limit)])

    # Its lane

    def in_lane(self, digits: str) -> Claim:
        return self.about("the lane", self.exactly(Amount(digits, PLAIN)))

    def moves_to(self, place: Claim) -> Claim:
        if isinstance(place.condition, Comparison):
            raise Misfit
        return Claim(Event(place.condition, on_entry=True))

    # Other vehicles

    def _is_any(self, vehicle: Details) -> bool:
        """Whether it stands for whatever else is on the road."""
        is_any = not vehicle.is_definite and vehicle.keys() <= {"determiner", "noun", "other", "standing"}
        return vehicle["determiner"] != "no" and (is_any or (self.context.alone and vehicle.is_definite))

    def collides_with(self, vehicle: Details) -> Claim:
        if self._is_any(vehicle):
            return Claim(Holds(COLLIDES))
        if set(self.places(vehicle)) != {AHEAD} or (vehicle["side"] is None and self.context.cut_in):
            raise RoadworthyError(
                'A collision is told by where the agent is struck, and not by whom. Write "the agent collides", '
                '"is struck from behind" or "collides side by side".'
            )
        return Claim(Holds(RUNS_INTO))

    def runs_into(self, vehicle: Details) -> Claim:
        return Claim(Holds(RUNS_INTO)) if vehicle["side"] is Side.AHEAD else self.collides_with(vehicle)

    def rear_ends(self, vehicle: Details) -> Claim:
        if not self._is_any(vehicle) and set(self.places(vehicle)) != {AHEAD}:
            raise Misfit
        return Claim(Holds(RUNS_INTO))

    def overtakes(self, vehicle: Details | None, side: str | None) -> Claim:
        if vehicle and not self._is_any(vehicle):
            raise Misfit("Passing any vehicle counts. Leave out which.")
        sides = [side] if side else ["on the left", "on the right"]
        return Claim(any_of(Holds(f"the agent passes {one}") for one in sides))

    def stops_before(self, vehicle: Details) -> Claim:
        if not (vehicle["standing"] or set(self.places(vehicle)) == {AHEAD}):
            raise Misfit
        return Claim(Holds(STOPS_IN_TIME))

    def stops_short(self, limit: Condition, vehicle: Details) -> Claim:
        if not isinstance(limit, Comparison) or limit.relation.sign < 0:
            raise Misfit
        return self.both([self.stops_before(vehicle), self.about("the gap ahead", limit)])

    def from_vehicle(self, limit: Condition, vehicle: Details) -> Iterator[Claim]:
        stem = "time headway" if dimension_of(limit) is Dimension.TIME else "gap"
        yield from self.of_measure(Measure(stem, None, self.towards(vehicle)), limit)

    def behind_vehicle(self, limit: Condition, vehicle: Details) -> Iterator[Claim]:
        yield from self.from_vehicle(limit, vehicle + self.ahead)

    def ahead_of_vehicle(self, limit: Condition, vehicle: Details) -> Iterator[Claim]:
        yield from self.from_vehicle(limit, vehicle + self.behind)

    def from_lane_centre(self, limit: Condition) -> Claim:
        return self.about("the lateral offset", limit)

    def within_time_of_vehicle(self, seconds: float, vehicle: Details) -> Iterator[Claim]:
        yield from self.from_vehicle(Comparison(SUBJECT, Relation.AT_MOST, seconds, Dimension.TIME.si), vehicle)

    def follows_at(self, vehicle: Details, limit: Condition) -> Iterator[Claim]:
        yield from self.behind_vehicle(limit, vehicle)

    def following(self, vehicle: Details) -> Claim:
        pace = vehicle["pace"]
        plain = Details(tuple(item for item in vehicle.said if item != ("pace", "slower")))
        if set(self.places(plain + self.ahead)) != {AHEAD}:
            raise Misfit
        slower = self._limits(Details.of(pace=pace), AHEAD) if pace == "slower" else []
        return Claim(all_of([Holds(FOLLOWING), *slower]))

    def leading(self, vehicle: Details) -> Iterator[Claim]:
        yield from self.vehicle_is(vehicle, None, self.behind)

    def closing_in(self, vehicle: Details | None, limit: Condition) -> Iterator[Claim]:
        yield from self.of_measure(Measure("closing speed", None, self.ahead + vehicle), limit)

    def avoids(self, claim: Claim) -> Claim:
        """Unlike "does not", it reaches no further than its own object."""
        avoided = [Claim(negation(as_states(one.bare)), Mood.MARKED) for one in claim.parts or [claim]]
        return self.both(avoided, "or")
