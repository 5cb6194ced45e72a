"""A start or a staged vehicle, as Details. They are placed once the whole scenario is read: see placement.py."""

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import Behaviour, Turn
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.context import VEHICLE, Antecedents
from roadworthy.language.meanings.quantities import Details
from roadworthy.language.meanings.setup import Choice, Choices, Range, Setup
from roadworthy.language.parsing.parser import Misfit

TOP_SPEED = 40.0  # m/s, highway-env's
_CONDUCTS = {
    **{behaviour.value: behaviour for behaviour in Behaviour},
    "stationary": Behaviour.STANDS_STILL,
    "braking": Behaviour.BRAKES,
    "cutting in": Behaviour.CUTS_IN,
}
_STAGING = {"gap", "headway", "speed", "faster by", "distance", "time", "braking"}  # without one, it is a condition


def in_any_order(value: Range, dimension: Dimension, what: str) -> Span:
    """ "-20 to -60 m" is a natural way to say it."""
    return Span(*sorted(end.value for end in value.checked(dimension, what)))


def speeds(value: Range) -> Span:
    span = in_any_order(value, Dimension.SPEED, "the speed")
    if span.low < 0 or span.high > TOP_SPEED:
        raise RoadworthyError(f"A speed must be from 0 to {TOP_SPEED:g} m/s.")
    return span


class Staging(Setup):
    """The last of the classes that give the productions their meanings, and so the one that has them all."""

    as_it_is = Details()
    starts = Details.of(starts=True)
    from_rest = Details.of(speed=ZERO, starts=True)
    from_the_left = Details.of(origin="left")
    from_the_right = Details.of(origin="right")
    at_agents_speed = Details.of(speed="the agent's")
    at_same_speed = Details.of(speed="the same")
    to_a_stop = Details((("to a stop", True), ("conduct", Behaviour.BRAKES)))
    cutting_in = Details.of(conduct=Behaviour.CUTS_IN)
    blocks = Details.of(standing=True, lane="own")

    def nothing(self) -> None:
        return None

    def lane_number(self, number: Range) -> Details:
        lanes = in_any_order(number, Dimension.NUMBER, "the lane")
        if lanes.low < 0 or not all(float(end).is_integer() for end in lanes):
            raise RoadworthyError("A lane is a whole number, and 0 is the leftmost.")
        return Details.of(lane=lanes)

    # The agent

    def at_speed(self, speed: Range) -> Details:
        if speed.dimension is not Dimension.SPEED:
            raise Misfit
        return Details.of(speed=speeds(speed))

    def on_road(self, choices: Choices) -> Details:
        return Details.of(road=choices)

    def agent_start(self, *details: Details | None) -> Choices:
        *own, followed = details
        said, vehicles = self.details(*own), []
        lane = said["lane"]
        if isinstance(lane, str) and lane not in ("left", "right", "middle", "leftmost", "rightmost"):
            raise Misfit
        if followed:
            keeps_pace = not followed.keys() & {"pace", "standing", "own speed"}
            if keeps_pace and said["speed"] is None and isinstance(followed["speed"], Span):
                said += Details.of(speed=followed["speed"])  # who follows a vehicle has its speed
            if keeps_pace and not followed.keys() & {"speed", "faster by"}:
                followed += self.at_agents_speed
            if not keeps_pace and said["speed"] is None and followed["speed"] and followed["own speed"] != "stated":
                raise RoadworthyError(
                    "The one speed could be the agent's or the vehicle's. Give each a step of its own."
                )
            vehicles = [*self.staged(followed + self.ahead)]
        # "The agent is in lane 0" is a condition. The left lane and the like are none.
        places_it = lane and (said["starts"] or lane in ("left", "right", "middle"))
        if said["speed"] is None and not (places_it or followed or (said["road"] and not lane)):
            raise Misfit
        start = [Choice("start", key, said[key]) for key in ("lane", "speed") if said[key] is not None]
        return self.several(said["road"] or (), (*start, *vehicles))

    def agent_follows(self, followed: Details) -> Choices:
        return self.agent_start(followed)

    def followed_at(self, vehicle: Details, gap: Range) -> Details:
        return vehicle + self.gap_of(gap)

    def behind_by(self, gap: Range, vehicle: Details, *details: Details) -> Details:
        return self.details(vehicle, self.gap_of(gap), *details, Details((("own speed", "stated"),)))

    def approached(self, vehicle: Details, *details: Details) -> Details:
        return self.details(vehicle, *details, Details((("own speed", "unsure"),)))

    def anybodys_speed(self, speed: Range) -> Choices:
        stated = self.stated_speed(speed)
        if VEHICLE in self.context.named:
            raise RoadworthyError("This could be the agent's speed or another vehicle's. Name the one that is meant.")
        return stated

    def initial_speed(self, speed: Range) -> Choices:
        return self.agent_start(self.at_speed(speed), None)

    def stated_speed(self, speed: Range) -> Choices:
        if speed.word:
            raise Misfit  # that is a comparison
        return self.initial_speed(speed)

    # Other vehicles

    def staged(self, vehicle: Details | Antecedents, *details: Details) -> Choices:
        subject = self.it_the_vehicle(vehicle) if isinstance(vehicle, Antecedents) else vehicle
        said = self.details(subject, *details)
        keys, conduct = [key for key, _ in said.said], said["conduct"]
        only_stages = conduct not in (None, Behaviour.BRAKES, Behaviour.CUTS_IN, Behaviour.STANDS_STILL)
        if (
            said["determiner"] in ("no", "every")
            or said["noun"] == "vehicles"
            or not (said.keys() & _STAGING or only_stages)
        ):
            raise Misfit
        if said.keys() & _STAGING == {"braking"} and not said["to a stop"]:
            raise Misfit('Hardly anything is exactly that size. Add "or more" or, to stage it, "after 2 s".')
        later = keys[keys.index("conduct") :] if conduct and conduct != Behaviour.STANDS_STILL else []
        if {"gap", "headway", "speed"} & set(later) and said["time"] not in (None, ZERO):
            raise RoadworthyError(
                'A gap and a speed are those at the start. Put them first, as in "a vehicle 20 m ahead in the left '
                'lane at 80 km/h cuts in after 1 s".'
            )
        if "lane" in later and conduct.timed and conduct is not Behaviour.BRAKES:
            raise Misfit('This could be the lane that it leaves or enters. Put its own lane first, or say "from".')
        return (Choice("vehicle", "", said),)

    def staged_after(self, seconds: Range, vehicle: Details | Antecedents, *details: Details) -> Choices:
        return self.staged(vehicle, *details, self.act_time(seconds))

    def staged_speed(self, vehicle: Details | Antecedents, *rest: Details | Range) -> Choices:
        return self.staged(vehicle, *(self.at_speed(one) if isinstance(one, Range) else one for one in rest))

    def gap_of(self, gap: Range) -> Details:
        is_time = gap.dimension is Dimension.TIME
        span = in_any_order(gap, Dimension.TIME if is_time else Dimension.LENGTH, "the gap")
        if gap.word == "up to":
            raise Misfit
        if span.low < 0:
            raise RoadworthyError('The gap must be above 0. Say "ahead", "behind" or "alongside" for its direction.')
        return Details.of(headway=span) if is_time else Details.of(gap=span)

    def gap_on_side(self, gap: Range, side: Details) -> Details:
        return self.gap_of(gap) + side

    def approach(self, name: str) -> Details:
        return Details.of(approach=name)

    def oncoming(self) -> Details:
        return self.approach("north arm")

    def before_junction(self, distance: Range) -> Details:
        return Details.of(distance=in_any_order(distance, Dimension.LENGTH, "the distance"))

    def at_rate_or_speed(self, value: Range) -> Details:
        """Their units tell them apart."""
        if value.word == "up to":
            raise Misfit
        if value.dimension is Dimension.ACCELERATION:
            return Details.of(braking=self._not_negative(value, Dimension.ACCELERATION))
        if value.dimension is Dimension.TIME:
            return self.act_time(value)
        if value.dimension is Dimension.LENGTH:
            return self.gap_of(value)
        return Details.of(speed=speeds(value))

    def act_time(self, seconds: Range) -> Details:
        return Details.of(time=self._not_negative(seconds, Dimension.TIME))

    def _not_negative(self, value: Range, dimension: Dimension) -> Span:
        span = in_any_order(value, dimension, "the time" if dimension is Dimension.TIME else "the braking")
        if span.low < 0:
            raise RoadworthyError("The time and the braking cannot be negative.")
        return span

    def faster_by(self, difference: Range) -> Details:
        return Details((("faster by", speeds(difference)),))

    def slower_by(self, difference: Range) -> Details:
        low, high = speeds(difference)
        return Details((("faster by", Span(-high, -low)),))

    def conduct(self, words: str) -> Details:
        if words in list(Turn):
            return Details.of(turn=Turn(words))
        return Details.of(conduct=_CONDUCTS.get(words, Behaviour.CUTS_OUT_LEFT))

    def behaviour_cell(self, *details: Details) -> Details:
        said = self.details(*details)
        if not said.keys() or said.keys() - {"conduct", "time", "braking", "turn", "to a stop"}:
            raise Misfit
        return said

    def cuts_out_later(self, seconds: Range, side: str) -> Details:
        return self.conduct(f"cuts out {side}") + self.act_time(seconds)
