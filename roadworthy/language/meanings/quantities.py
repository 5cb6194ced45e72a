"""Which quantity some words name, and what is said of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Atom,
    Comparison,
    Condition,
    Event,
    Relation,
    all_of,
    conjuncts,
    literals,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Lane, Side
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.amounts import PERCENT, SUBJECT, Amount, Amounts, check_unit, limit_at, mirrored
from roadworthy.language.meanings.claims import Claim, Mood, Words
from roadworthy.language.meanings.context import AHEAD, QUANTITY, VEHICLE, Antecedents, Place
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.quantities import place_name

SPEED, CLEARANCE = "the speed", "the clearance"
AVERAGES = {
    SPEED: "the average speed",
    "the gap ahead": "the average gap",
    "the time headway ahead": "the average time headway",
    "the time to collision ahead": "the average time to collision",
}
LANES = {
    **dict.fromkeys(["own", "same"], (Lane.OWN,)),
    **dict.fromkeys(["left", "adjacent left"], (Lane.LEFT,)),
    **dict.fromkeys(["right", "adjacent right"], (Lane.RIGHT,)),
    "adjacent": (Lane.LEFT, Lane.RIGHT),
    "target": (Lane.TARGET,),
}
_SPACINGS = ("gap", "distance", "time headway", "time to collision", "clearance")  # of which more is safer
_NAMING = {"side", "lane", "determiner", "noun", "other", "nearest"}  # details that only say which vehicle


def dimension_of(limit: Condition) -> Dimension:
    return next(part.unit.dimension for part in parts(limit) if isinstance(part, Comparison))


@dataclass(frozen=True)
class Details:
    """What is said of a vehicle or a quantity, in the order in which it was said."""

    said: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, **said: Any) -> "Details":
        return cls(tuple(said.items()))

    def __add__(self, other: "Details | None") -> "Details":
        said = dict(self.said)
        for key, value in other.said if other else ():
            if said.setdefault(key, value) != value:
                raise Misfit(f"The {key} is given twice. Keep one of the two.")
        return Details(tuple(said.items()))

    def __getitem__(self, key: str) -> Any:
        return dict(self.said).get(key)

    def keys(self) -> set[str]:
        return {key for key, _ in self.said}

    @property
    def is_definite(self) -> bool:
        return self["determiner"] == "the" or (self["determiner"] is None and self["noun"] != "vehicles")

    @property
    def lanes(self) -> tuple[Lane, ...]:
        if (self["lane"] or "own") not in LANES:
            raise Misfit(
                "Other vehicles are measured in the agent's own, left, right or target lane. Name one of those."
            )
        return LANES[self["lane"] or "own"]


@dataclass(frozen=True)
class Measure:
    stem: str
    aspect: str | None = None
    details: Details = Details()


class Quantities(Amounts):
    the_agents = Details.of(owner="agent")
    agents_speed = Comparison(SUBJECT, Relation.AT_LEAST, 0.0, Dimension.SPEED.si, SPEED)

    def details(self, *details: Details | None) -> Details:
        return sum(filter(None, details), Details())

    def measure(self, owner: Details | None, aspect: str | None, stem: str, *details: Details) -> Measure:
        if aspect in ("rear", "front"):
            aspect, details = None, (*details, Details.of(side=Side.AHEAD if aspect == "front" else Side.BEHIND))
        return Measure(stem, aspect, self.details(owner, *details))

    def its_measure(self, it: Antecedents, aspect: str | None, stem: str, *details: Details) -> Measure:
        if VEHICLE in it.named:
            raise RoadworthyError("\"Its\" could be the agent's or another vehicle's. Name the one that is meant.")
        return self.measure(None, aspect, stem, *details)

    def noted_measure(self, stem: str) -> Measure:
        """In a note after a step about another vehicle, "speed" could be that one's."""
        if VEHICLE not in self.context.named or self.context.clause == "then":
            raise Misfit
        return Measure(stem, None, self.vehicles(Details.of(determiner="the", noun="vehicle")))

    def agents_measure(self, aspect: str, stem: str) -> Measure:
        return self.measure(None, aspect, stem)

    def magnitude(self, measure: Measure) -> Measure:
        if measure.aspect:
            raise Misfit
        return replace(measure, aspect="absolute")

    def it_the_quantity(self, it: Antecedents) -> Measure:
        if QUANTITY in it.in_step:
            raise RoadworthyError('"It" could be the agent or a quantity. Name the one that is meant.')
        if QUANTITY not in it.named or not self.context.quantity:
            raise Misfit
        return Measure(self.context.quantity)

    def vehicles(self, *vehicle: Details) -> Details:
        return self.details(*vehicle, Details.of(owner="vehicle"))

    def towards(self, vehicle: Details) -> Details:
        return vehicle + Details.of(towards=True)

    def towards_leader(self, vehicle: Details) -> Details:
        return self.towards(vehicle + Details.of(side=Side.AHEAD))

    def places(self, vehicle: Details) -> Iterator[Place]:
        """Each that one vehicle, so described, could be in."""
        described = vehicle.keys() - _NAMING - {"owner", "towards"}
        if vehicle["determiner"] == "no" or (described and not (self.context.staged and vehicle.is_definite)):
            raise Misfit("The vehicle that is measured is the next one, whatever it does. Say only where it is.")
        if vehicle["side"] is not None or vehicle["lane"]:
            sides = Side if vehicle["side"] is None else [vehicle["side"]]
            yield from ((lane, side) for lane in vehicle.lanes for side in sides)
        elif vehicle["noun"] is None:  # "the gap" is the one ahead, unless the scenario has spoken of another
            yield from sorted({AHEAD, *self.context.places})
        elif vehicle.is_definite and self.context.places:
            yield from sorted(self.context.places)
        else:
            raise Misfit('Say which vehicle is meant, as in "the vehicle ahead". For any vehicle, use "the clearance".')

    def names(self, measure: Measure) -> Iterator[str]:
        """Each quantity or average that the words could name."""
        stem, details, quantities = measure.stem, measure.details, self.vocabulary.quantities
        of_nothing_else = details.keys() <= {"owner"} and details["owner"] != "vehicle"
        if measure.aspect in ("average", "mean"):
            if stem == "reward" and of_nothing_else:
                yield "the mean reward"
                return
            if stem == "distance" and of_nothing_else:
                yield "the average distance"
                if measure.aspect == "average":
                    return
            yield from map(self.averaged, self.names(replace(measure, aspect=None)))
        elif own := next((name for name in (stem, f"the {stem}") if name in quantities and of_nothing_else), None):
            yield own
        elif stem in ("gap", "distance", "clearance") and self._is_any_vehicle(details):
            yield CLEARANCE
        elif f"the {stem} in the left lane" in quantities:
            yield from (self._known(f"the {stem} in the {lane.name.lower()} lane") for lane in details.lanes)
        else:
            family = "gap" if stem == "distance" else stem
            if f"the {stem}" in quantities and details["owner"] == "vehicle":
                family = f"{stem} of the vehicle"
            for place in self.places(details):
                yield self._known(f"the {family} {place_name(*place)}")
                # Its sign is negative while the agent closes in, which few mean unless they say "ahead".
                is_signed = measure.aspect or (details["side"] is not None and not details["towards"])
                if stem == "relative speed" and place[1] is Side.AHEAD and not is_signed:
                    yield f"the closing speed {place_name(*place)}"

    def _is_any_vehicle(self, vehicle: Details) -> bool:
        is_any = vehicle["nearest"] or not vehicle.is_definite
        return bool(is_any and vehicle.keys() <= _NAMING - {"side", "lane"} | {"owner", "towards"})

    def _known(self, name: str) -> str:
        if name not in self.vocabulary.quantities:
            raise Misfit(f'"{name}" cannot be tested: it is not measured. `roadworthy phrases` lists what is.')
        return name

    def averaged(self, name: str) -> str:
        if name not in AVERAGES:
            raise Misfit(f"The average of {name} cannot be tested. There are: {', '.join(self.vocabulary.averages)}.")
        return AVERAGES[name]

    def about(self, name: str, claim: Claim | Condition) -> Claim:
        """Says it of that quantity."""
        term = self.vocabulary.quantities.get(name) or self.vocabulary.averages[name]

        def filled(atom: Atom) -> Condition:
            if isinstance(atom, Event) and isinstance(atom.condition, Comparison):
                return replace(atom, condition=filled(atom.condition))
            if not isinstance(atom, Comparison) or atom.quantity != SUBJECT:
                return atom
            if atom.other and atom.unit.dimension is not term.dimension:
                kinds = f"{term.dimension.noun}, but {atom.other} is {atom.unit.dimension.noun}"
                raise Misfit(f"{name.capitalize()} is {kinds}. Compare quantities of one kind.")
            check_unit(atom.unit, term.dimension, name)
            if atom.value < 0 and not atom.other and name.startswith("the deceleration"):
                raise RoadworthyError("A deceleration is positive when braking. Leave out the minus sign.")
            return replace(atom, quantity=name)

        claim = claim if isinstance(claim, Claim) else Claim(claim)
        match claim.condition:
            case AllOf((Comparison(value=low), Comparison() as high)) if low == -high.value < 0 <= term.lowest:
                claim = Claim(high, claim.mood, claim.endings)  # "within 3 m/s²" of what is never negative
        return claim.changed(filled)

    def of_measure(self, measure: Measure, claim: Claim | Condition) -> Iterator[Claim]:
        limit = claim.condition if isinstance(claim, Claim) else claim
        if measure.stem == "gap" and dimension_of(limit) is Dimension.TIME:
            measure = replace(measure, stem="time headway")  # "a gap of 2 s"
        for name in self.names(measure):
            said = self.about(name, claim)
            if measure.aspect == "absolute" and self.vocabulary.quantities[name].lowest < 0:
                said = said.changed(self._either_sign)
            elif measure.aspect in ("maximum", "minimum"):
                sign = 1 if measure.aspect == "minimum" else -1
                limits = [part for one in conjuncts(said.condition) for part, _ in literals(one)]
                if not all(isinstance(one, Comparison) and one.relation.sign == sign for one in limits):
                    raise RoadworthyError(
                        "This cannot be tested: a maximum takes only an upper limit, and a minimum only a lower one. "
                        'To ask that a value is reached, write "is at least ... within 10 s".'
                    )
                said = said.said(Mood.ABSOLUTE | Mood.LASTING)
            yield said

    def _either_sign(self, limit: Atom) -> Condition:
        if not isinstance(limit, Comparison) or limit.other:
            raise Misfit
        ends = (mirrored(replace(limit, value=-limit.value)), limit)
        return AllOf(ends) if limit.relation.sign < 0 else AnyOf(ends)

    def _level_of(self, name: str) -> Comparison:
        return Comparison(SUBJECT, Relation.AT_LEAST, 0.0, self.vocabulary.quantities[name].dimension.si, name)

    def measured_level(self, measure: Measure) -> Iterator[Comparison]:
        if measure.aspect:
            raise Misfit
        yield from map(self._level_of, self.names(measure))

    def vehicles_speed(self, vehicle: Details) -> Iterator[Comparison]:
        yield from self.measured_level(Measure("speed", None, self.vehicles(vehicle)))

    # What is said of a quantity

    def in_mood(self, words: Words | None, claim: Claim | Condition) -> Claim:
        return super().in_mood(words, claim if isinstance(claim, Claim) else Claim(claim))

    def quantity_state(self, limit: Condition) -> Claim:
        return Claim(limit)

    def exceeds(self, level: Comparison) -> Claim:
        return Claim(limit_at(Relation.ABOVE, level))

    def exceeds_by(self, level: Comparison, by: Condition) -> Claim:
        if not isinstance(by, Comparison) or by.other:
            raise Misfit
        excess = Amount(repr(by.value / by.unit.size), by.unit)
        return Claim(self.offset_limit(by.relation, excess, Relation.ABOVE, level))

    def _crosses(self, limit: Condition, sign: int = 0) -> Claim:
        if not isinstance(limit, Comparison) or limit.relation.sign == -sign:
            raise Misfit('A change is not measured, but the value reached is: "drops below" or "rises above".')
        return Claim(Event(limit, on_entry=True))

    def becomes(self, limit: Condition) -> Claim:
        return self._crosses(limit)

    def drops(self, limit: Condition) -> Claim:
        return self._crosses(limit, -1)

    def rises(self, limit: Condition) -> Claim:
        return self._crosses(limit, 1)

    def drops_below(self, level: Comparison) -> Claim:
        return self._crosses(limit_at(Relation.BELOW, level))

    def rises_above(self, level: Comparison) -> Claim:
        return self._crosses(limit_at(Relation.ABOVE, level))

    def drops_to(self, level: Comparison) -> Claim:
        return self._crosses(limit_at(Relation.AT_MOST, level))

    def rises_to(self, level: Comparison) -> Claim:
        return self._crosses(limit_at(Relation.AT_LEAST, level))

    def reaches_or_beyond(self, level: Comparison, relation: Relation) -> Claim:
        return self._crosses(limit_at(relation, level))

    def back_to(self, level: Comparison) -> Claim:
        """Of a distance or a time, which has fallen short."""
        if level.unit.dimension not in (Dimension.LENGTH, Dimension.TIME):
            raise Misfit('Say from which side, with "at least" or "at most".')
        return Claim(limit_at(Relation.AT_LEAST, level))

    def limited_to(self, level: Comparison) -> Claim:
        return Claim(limit_at(Relation.AT_MOST, level))

    def keeps(self, claim: Claim | Condition) -> Claim:
        return self.in_mood(("stays",), claim)

    def exactly(self, amount: Amount) -> Claim:
        if amount.unit.dimension is not Dimension.NUMBER or (amount.unit is PERCENT and amount.value):
            raise Misfit('Hardly anything is exactly that. Add "at least" or "at most".')
        return Claim(self.equal_to(self.fixed_level(amount)))

    # As in "keeps a gap of at least 20 m"

    def measure_within(self, measure: Measure, limit: Condition, more: Details | None = None) -> Iterator[Claim]:
        # What is kept is no distance that is driven.
        aspect = "mean" if measure.aspect == "average" else measure.aspect
        yield from self.of_measure(Measure(measure.stem, aspect, measure.details + more), limit)

    def limit_of_measure(self, limit: Condition, measure: Measure) -> Iterator[Claim]:
        yield from self.measure_within(measure, limit)

    def least_of(self, measure: Measure, amount: Amount, more: Details | None = None) -> Iterator[Claim]:
        if measure.aspect not in ("maximum", "minimum") and measure.stem not in _SPACINGS:
            raise Misfit('Hardly anything is exactly that. Add "at least" or "at most".')
        relation = Relation.AT_MOST if measure.aspect == "maximum" else Relation.AT_LEAST
        yield from self.measure_within(measure, limit_at(relation, self.fixed_level(amount)), more)

    def so_much(self, amount: Amount, measure: Measure) -> Iterator[Claim]:
        yield from self.least_of(measure, amount)

    def safe_distance(self, measure: Measure) -> Iterator[Claim]:
        """To keep one is to have at least that gap."""
        for level in self.measured_level(measure):
            assert level.other
            if not level.other.startswith(("the RSS safe", "the R157 following", "the interstate safe")):
                raise Misfit
            place = self.vocabulary.quantities[level.other].neighbour or AHEAD
            yield self.about(f"the gap {place_name(Lane(place[0]), Side(place[1]))}", level)

    def is_kept(self, claim: Claim, words: Words) -> Claim:
        return self.in_mood(words, self.keeps(claim))

    def is_restored(self, claim: Claim, words: Words) -> Claim:
        return self.in_mood(words, claim)

    def is_violated(self, measure: Measure, words: Words) -> Iterator[Claim]:
        for kept in self.safe_distance(measure):
            assert isinstance(kept.condition, Comparison)
            yield self.in_mood(words, all_of([limit_at(Relation.BELOW, kept.condition)]))
