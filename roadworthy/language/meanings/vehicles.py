"""Conditions on other vehicles: where one is, and what it does."""

from collections.abc import Iterator

from roadworthy.core.constraint import (
    AllOf,
    Comparison,
    Condition,
    Event,
    Holds,
    Relation,
    all_of,
    any_of,
    negation,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Lane, Side
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.amounts import SUBJECT, Amount, limit_at
from roadworthy.language.meanings.claims import Claim, Words, after_no
from roadworthy.language.meanings.context import AHEAD, VEHICLE, Antecedents, Place
from roadworthy.language.meanings.quantities import CLEARANCE, Details, Quantities, dimension_of
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.quantities import place_name
from roadworthy.monitoring.terms.states_and_events import BRAKING_THRESHOLD, STANDING

LEADER_BRAKES, CUT_IN = "the vehicle ahead brakes", "a vehicle cuts in"
LEADER_DECELERATION = "the deceleration of the vehicle ahead"
_WORDS = {
    **dict.fromkeys(["lead", "leader"], Details.of(side=Side.AHEAD)),
    **dict.fromkeys(["following", "follower"], Details.of(side=Side.BEHIND)),
    **dict.fromkeys(["stationary", "obstacle"], Details.of(standing=True)),
    **{word: Details.of(pace=word) for word in ("slow", "fast", "slower", "faster")},
    "adjacent": Details.of(adjacent=True),
    "oncoming": Details.of(approach="north arm"),
    "merging": Details.of(approach="ramp"),
    "other": Details.of(other=True),
    "nearest": Details.of(nearest=True),
    "anybody": Details.of(determiner="any"),
    "nobody": Details.of(determiner="no"),
}
_PLAIN = {"determiner", "noun", "other"}
_STANDS = AllOf(
    tuple(
        Comparison(SUBJECT, relation, sign * STANDING, Dimension.SPEED.si)
        for relation, sign in ((Relation.AT_LEAST, -1), (Relation.AT_MOST, 1))
    )
)


class Vehicles(Quantities):
    ahead = Details.of(side=Side.AHEAD)
    behind = Details.of(side=Side.BEHIND)
    own_lane = Details.of(lane="own")
    same_lane = Details.of(lane="same")
    on_the_left = Details.of(lane="adjacent left")
    on_the_right = Details.of(lane="adjacent right")
    on_either_side = Details.of(lane="adjacent")
    on_both_sides = Details.of(lane="adjacent", both=True)
    near = Details.of(near=True)
    alongside = Details.of(alongside=True)
    standing = Details.of(standing=True)
    approaching = Details.of(approaching=True)
    approaching_from_behind = approaching + behind
    cuts_in = Holds(CUT_IN)

    def described(self, determiner: str | None, *words: str) -> Details:
        noun = Details.of(noun="vehicles" if words[-1] == "vehicles" else "vehicle")
        determined = Details.of(determiner=determiner) if determiner else None
        return self.details(determined, *(_WORDS.get(word) for word in words), noun)

    def it_the_vehicle(self, it: Antecedents) -> Details:
        if VEHICLE not in it.named and not (self.context.staged and not it.named - {"agent"}):
            raise Misfit
        return Details.of(determiner="the", noun="vehicle")

    def ahead_of_it(self, it: Antecedents, side: Side = Side.AHEAD) -> Details:
        if self.context.places or it.in_step.count(VEHICLE) > 1:
            word = "ahead of" if side is Side.AHEAD else "behind"
            raise RoadworthyError(
                f'"{word} it" could be measured from the agent or from another vehicle. Measure from the agent, and '
                f'write "{word} the agent".'
            )
        return Details.of(side=side)

    def behind_it(self, it: Antecedents) -> Details:
        return self.ahead_of_it(it, Side.BEHIND)

    def named_lane(self, name: str) -> Details:
        return Details.of(lane=name.removesuffix(" lane"))

    def limited(self, limit: Condition) -> Details:
        return Details.of(**{"speed" if dimension_of(limit) is Dimension.SPEED else "distance": limit})

    # Where one is

    def vehicle_is(self, vehicle: Details, words: Words | None, *whereabouts: Details) -> Iterator[Claim]:
        said = self.details(*whereabouts)
        if vehicle["nearest"] and vehicle["side"] is None and said.keys() == {"distance"}:
            yield self.in_mood(words, self.about(CLEARANCE, said["distance"]))
            return
        if vehicle.is_definite and said.keys() & {"distance", "speed", "standing"}:
            # This speaks of that vehicle's gap or speed, and not of whether there is one.
            placing = Details(tuple(item for item in said.said if item[0] in ("side", "lane")))
            if said.keys() - {"side", "lane", "distance", "speed", "standing"}:
                raise Misfit
            for place in self.places(vehicle + placing):
                yield self.in_mood(words, all_of(self._limits(said, place)))
            return
        if vehicle.is_definite and vehicle["side"] is None:
            raise Misfit
        yield self._of_some(vehicle, words, self._presence(vehicle + said))

    def _of_some(self, vehicle: Details, words: Words | None, condition: Condition) -> Claim:
        if vehicle["determiner"] == "every":
            raise Misfit('Say it of no vehicle, as in "no vehicle is within 5 m".')
        return self.in_mood(after_no(words) if vehicle["determiner"] == "no" else words, condition)

    def there_is_vehicle(self, words: Words, vehicle: Details, *whereabouts: Details) -> Iterator[Claim]:
        yield from self.vehicle_is(vehicle, words, *whereabouts)

    agent_has_vehicle = there_is_vehicle

    def vehicle_noted(self, vehicle: Details, *whereabouts: Details) -> Iterator[Claim]:
        yield from self.vehicle_is(vehicle, None, *whereabouts)

    def _limits(self, said: Details, place: Place) -> list[Condition]:
        name, limits = place_name(*place), []
        if distance := said["distance"]:
            stem = "the time headway" if dimension_of(distance) is Dimension.TIME else "the gap"
            limits.append(self.about(f"{stem} {name}", distance).condition)
        if said["alongside"]:
            limits.append(Comparison(f"the gap {name}", Relation.AT_MOST, 0.0, Dimension.LENGTH.si))
        paces = {"slower": Relation.BELOW, "faster": Relation.ABOVE}
        relations = {paces.get(said["pace"]), said["approaching"] and (Relation.BELOW, Relation.ABOVE)[place[1]]}
        speeds: list[Condition] = [
            limit_at(relation, self.agents_speed) for relation in Relation if relation in relations
        ]
        speeds += filter(None, [said["speed"], said["standing"] and _STANDS])
        return limits + [self.about(f"the speed of the vehicle {name}", speed).condition for speed in speeds]

    def _presence(self, said: Details) -> Condition:
        """No side means either, and a distance alone, all around."""
        if said["pace"] in ("slow", "fast") or said["approach"] or said["adjacent"]:
            raise Misfit('Say where it is and how fast, as in "a vehicle ahead is slower than 60 km/h".')
        if said["both"] and said["determiner"] == "no":
            raise RoadworthyError('This could deny each side, or both at once. Write "on either side".')
        if said["both"]:
            one_side = tuple(item for item in said.said if item[0] not in ("both", "lane"))
            return all_of(self._presence(Details(one_side) + self.named_lane(lane)) for lane in ("left", "right"))
        distance, asked = said["distance"], said.keys() - _PLAIN
        if distance and not (isinstance(distance, Comparison) and distance.relation.sign < 0):
            raise Misfit('Only the next vehicle is measured. Write "no vehicle is within ...", or limit "the gap".')
        if asked == {"distance"}:
            return self.about(CLEARANCE, distance).condition
        if said["near"]:
            return self._near(said, asked)
        if not asked & {"side", "lane", "alongside"}:
            raise Misfit('Say where the vehicle is, as in "ahead" or "within 20 m in the left lane".')
        lanes = (Lane.LEFT, Lane.RIGHT) if said["alongside"] and not said["lane"] else said.lanes
        places = [(lane, side) for lane in lanes for side in Side if said["side"] in (None, side)]
        exists = asked.isdisjoint({"distance", "alongside", "standing"})
        return any_of(
            all_of([*[Holds(f"a vehicle is {place_name(*place)}")] * exists, *self._limits(said, place)])
            for place in places
        )

    def _near(self, said: Details, asked: set[str]) -> Condition:
        if asked == {"near"}:
            return Holds("another vehicle is near")
        if asked == {"near", "side"}:
            return Holds(f"another vehicle is near {said['side'].name.lower()}")
        if asked == {"near", "lane"} and set(said.lanes) <= {Lane.LEFT, Lane.RIGHT}:
            return any_of(Holds(f"another vehicle is near on the {lane.name.lower()}") for lane in said.lanes)
        raise Misfit('"Near" takes a side or a lane, and nothing else. Give a distance, as in "within 13 m".')

    def lane_is_clear(
        self, lane: Details, side: Details | None, words: Words, reach: Amount | None, later_side: Details | None
    ) -> Claim:
        said = self.details(lane, side, later_side)
        if said.lanes == (Lane.OWN,):
            said += self.ahead
        if reach is None:
            raise Misfit('Say how far, as in "is clear for 50 m".')
        within = limit_at(Relation.AT_MOST, self.fixed_level(reach.of(Dimension.LENGTH, "the reach")))
        return self.in_mood(words, negation(self._presence(said + Details.of(distance=within))))

    # What one does

    def vehicle_does(self, vehicle: Details, words: Words | None, condition: Condition) -> Claim:
        if Holds(CUT_IN) in parts(condition):
            if vehicle.keys() - _PLAIN:
                raise Misfit("Any vehicle's cut-in counts, whatever its lane or speed. Leave those out.")
        elif set(self.places(vehicle)) != {AHEAD}:
            raise RoadworthyError("This cannot be tested: of other vehicles, only that ahead is watched for this.")
        return self._of_some(vehicle, words, condition)

    def exact_size(self, _: Amount) -> Condition:
        raise Misfit('Hardly anything is exactly that size. Add "or more" or "or less".')

    def leader_brakes(self, limit: Condition | None) -> Condition:
        if limit is None:
            return Holds(LEADER_BRAKES)
        size = self.about(LEADER_DECELERATION, limit).condition
        threshold = self.vocabulary.parameters[BRAKING_THRESHOLD].default
        if not isinstance(size, Comparison) or size.relation.sign < 0 or size.value < threshold:
            raise RoadworthyError(
                f'Braking is told by a least size of {threshold:g} m/s² or more. Compare "{LEADER_DECELERATION}".'
            )
        return Event(AllOf((Holds(LEADER_BRAKES), size)))

    def cuts_in_within(self, limit: Condition) -> Condition:
        return self.cuts_in_with(self.about("the gap ahead", limit))

    def cuts_in_with(self, held: Claim) -> Condition:
        if not isinstance(held.bare, Comparison):
            raise Misfit
        return Event(AllOf((Holds(CUT_IN), held.bare)))

    def leader_stops(self) -> Condition:
        stands = Comparison(SUBJECT, Relation.AT_MOST, STANDING, Dimension.SPEED.si)
        return self.about("the speed of the vehicle ahead", Event(stands, on_entry=True)).condition
