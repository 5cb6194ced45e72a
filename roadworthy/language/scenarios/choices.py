"""The choices of all of a scenario's set-up steps, as one set-up."""

from collections.abc import Sequence
from dataclasses import replace

from roadworthy.core.constraint import Comparison, Condition, Holds, conjuncts
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.parameters import ZERO
from roadworthy.core.stage import AGENT, Actor
from roadworthy.language.meanings.quantities import Details
from roadworthy.language.meanings.setup import KIND_OF_ROAD, Choice
from roadworthy.language.scenarios.placement import (
    NO_LANE_AT_JUNCTION,
    USUAL_SPEED,
    is_at_junction,
    meant_by,
    place_agent,
    place_at_junction,
    place_vehicle,
    stray,
)
from roadworthy.language.scenarios.scenario import Scenario, Stated

_START, _TRAFFIC = ("stage", "the start"), ("stage", "the traffic")
_OUTER_LANES = (Holds("the agent is in the leftmost lane"), Holds("the agent is in the rightmost lane"))
Givens = Sequence[tuple[Condition, str]]  # the conditions, each with where it stands


class Choices:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._setup = scenario, scenario.setup
        self.vehicles: list[Stated] = []  # those that are staged in sentences, as Details

    def add(self, choice: Choice, where: str, source: int) -> None:
        """A scenario overrides its Background, but nothing may contradict its own neighbours."""
        if choice.topic == "vehicle":
            self._add_vehicle(Stated(choice.value, where, source))
            return
        if choice.topic == "start":
            for key in [key for key, one in self._setup.items() if key[0] == "start" and one.source < source]:
                del self._setup[key]
        earlier = self._setup.get((choice.topic, choice.name))
        if earlier and earlier.source == source and earlier.value != choice.value:
            what = "The start" if choice.topic == "start" else choice.name or f"The {choice.topic}"
            raise RoadworthyError(
                f"{what} is already set at {earlier.where}. Keep one of the two, or try both in a Scenario Outline.",
                where,
            )
        self._setup[choice.topic, choice.name] = Stated(choice.value, where, source)

    def _add_vehicle(self, vehicle: Stated) -> None:
        place = meant_by(vehicle.value, [one.value for one in self.vehicles])
        if place is None:
            self.vehicles.append(vehicle)
        else:
            more = Details(tuple(item for item in vehicle.value.said if item[0] != "determiner"))
            self.vehicles[place] = replace(self.vehicles[place], value=self.vehicles[place].value + more)

    def finish(self, givens: Givens) -> None:
        """Steps in one line name lanes by the agent's and the road's, which a later step may state."""
        setup = self._setup
        lane, speed = setup.pop(("start", "lane"), None), setup.pop(("start", "speed"), None)
        self._scenario.lane_is_stated = lane is not None
        self._choose_road()
        if any(one.approach for one in self._scenario.actors) or any(
            is_at_junction(one.value) for one in self.vehicles
        ):
            self._place_at_junction(lane, speed, givens)
        elif start := speed or lane or next(iter(self.vehicles), None):
            lanes = stated.value if (stated := setup.get(("setting", "lanes_count"))) else None
            with located((lane or start).where):
                agent = place_agent(lane.value if lane else None, speed.value if speed else USUAL_SPEED, lanes)
            _check_givens(givens, agent if lane is None else None, bool(self.vehicles), speed is not None)
            setup[_START] = replace(start, value=agent)
            by_side = lane is not None and lane.value in ("left", "right")
            for line in self.vehicles:
                with located(line.where):
                    actor = place_vehicle(line.value, agent, lanes, self._scenario.actors, by_side)
                setup[_TRAFFIC] = replace(line, value=(*self._scenario.actors, actor))

    def _choose_road(self) -> None:
        """A step such as "a roundabout" does, unless another names one of that kind."""
        if kind := self._setup.pop((KIND_OF_ROAD, ""), None):
            road = self._setup.setdefault(("road", ""), replace(kind, value=f"{kind.value}-v0"))
            if not road.value.startswith(kind.value):
                raise RoadworthyError(f'The road is "{road.value}", at {road.where}. Keep one of the two.', kind.where)

    def _place_at_junction(self, lane: Stated | None, speed: Stated | None, givens: Givens) -> None:
        if in_lane := next((one for one in self._scenario.actors if not one.approach), None):
            raise RoadworthyError(stray(f'"{in_lane.name}"').message, self._setup[_TRAFFIC].where)
        for line in self.vehicles:
            with located(line.where):
                actor = place_at_junction(line.value, self._scenario.actors)
            self._setup[_TRAFFIC] = replace(line, value=(*self._scenario.actors, actor))
        if lane:
            raise RoadworthyError(NO_LANE_AT_JUNCTION, lane.where)
        if speed:
            self._setup[_START] = replace(speed, value=Actor(AGENT, ZERO, speed.value))
        for condition, where in givens:
            if condition in _OUTER_LANES or "the lane" in _ranges_in(condition):
                raise RoadworthyError(
                    "This is a condition, and places nothing: at a junction the agent starts where the road puts it. "
                    'Write it with "When", or leave it out.',
                    where,
                )


def _ranges_in(condition: Condition) -> dict[str, float]:
    """The quantities that it limits from both sides, with their lower ends."""
    limits = [part for part in conjuncts(condition) if isinstance(part, Comparison)]
    capped = {one.quantity for one in limits if one.relation.sign < 0}
    return {one.quantity: one.value for one in limits if one.relation.sign > 0 and one.quantity in capped}


def _check_givens(givens: Givens, in_usual_lane: Actor | None, has_vehicles: bool, has_speed: bool) -> None:
    """On a stage, a condition can seem to place the agent or to try a range, and only select decisions."""
    tried = {"the gap ahead", "the speed of the vehicle ahead", *([] if has_speed else ["the speed"])}
    for condition, where in givens:
        ranges = _ranges_in(condition)
        if in_usual_lane and (
            condition in _OUTER_LANES or ranges.get("the lane", in_usual_lane.lane.low) != in_usual_lane.lane.low
        ):
            raise RoadworthyError(
                f"This is a condition, and the stage would start the agent in lane {in_usual_lane.lane.written()}. "
                'Say where it starts, as in "Given the agent starts in lane 0 at 25 m/s".',
                where,
            )
        if has_vehicles and tried & ranges.keys():
            raise RoadworthyError(
                "This would select decisions, and try no such range. To try it, put it in the line of the vehicle, "
                'or write "the agent starts at 20 to 30 m/s". To select, write it with "When".',
                where,
            )
