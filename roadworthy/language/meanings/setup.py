"""Set-up steps: the Givens that choose an agent, a road, a number of episodes, a fault or a parameter."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.trace import Side
from roadworthy.core.units import Dimension, Unit, read_count
from roadworthy.language.meanings.amounts import PERCENT, PLAIN, Amount
from roadworthy.language.meanings.demands import Steps
from roadworthy.language.meanings.quantities import Details
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.states_and_events import NEAR
from roadworthy.monitoring.vocabulary import Parameter

KIND_OF_ROAD, OCCLUSION, TRAFFIC_BEHIND = "kind of road", "occlusion", "traffic behind"
USE_OUTLINE = "Use a Scenario Outline to try several values."
_DIMENSIONS = {dimension.si.symbol: dimension for dimension in Dimension}
_FAULTS = {  # by the grammar's word, each with its name and its first size
    "position error": ("the position error", Size.POSITION_ERROR),
    "speed error": ("the speed error", Size.SPEED_ERROR),
    "sensor range": ("the sensor range", Size.SENSOR_RANGE),
    "perception delay": ("the perception delay", Size.PERCEPTION_DELAY),
    "actuator delay": ("the actuator delay", Size.ACTUATOR_DELAY),
    "miss rate": ("the share of vehicles missed", Size.MISSED_SHARE),
    "command loss": ("the share of commands lost", Size.LOST_SHARE),
    "road friction": ("the road friction", Size.FRICTION),
}
_FEATURES = {
    Size.POSITION_ERROR: {"growth": Size.POSITION_GROWTH, "persistence": Size.POSITION_PERSISTENCE},
    Size.SPEED_ERROR: {"growth": Size.SPEED_GROWTH, "persistence": Size.SPEED_PERSISTENCE},
}
_SHARES = (Size.MISSED_SHARE, Size.LOST_SHARE)
_ABOVE_ZERO = (Size.FRICTION, Size.SENSOR_RANGE, Size.GHOST_INTERVAL)


@dataclass(frozen=True)
class Choice:
    """One thing that a set-up step settles."""

    topic: str  # table, agent, shield, road, episodes, setting, stage, start, vehicle, parameter or fault
    name: str  # which, where a topic has several
    value: Any
    line: int | None = None  # in a table


Choices = tuple[Choice, ...]


class Range(NamedTuple):
    """A number, or two from which each episode draws."""

    low: Amount
    high: Amount
    word: str = ""  # "between" or "up to", with which it could also be a comparison

    @property
    def dimension(self) -> Dimension:
        return self.high.unit.dimension

    def checked(self, dimension: Dimension, what: str) -> list[Amount]:
        return [end.of(dimension, what) for end in (self.low, self.high)]

    def span(self, dimension: Dimension, what: str) -> Span:
        return rising((end.value for end in self.checked(dimension, what)), what)

    def counts(self, what: str) -> Span:
        return rising((read_count(end.digits) for end in self.checked(Dimension.NUMBER, what)), what)


def rising(ends: Iterable[float], what: str) -> Span:
    low, high = ends
    if low > high:
        raise RoadworthyError(f"The range for {what} is empty, since it ends below its start. Put the lower end first.")
    return Span(low + 0.0, high + 0.0)


def setting_from(span: Span) -> Span | float:
    """A range with equal ends is the plain number."""
    if span.is_range:
        return span
    return int(span.low) if float(span.low).is_integer() else span.low


class Setup(Steps):
    any_road = ()
    random_traffic = (Choice("stage", "random traffic", True),)
    no_other_traffic = (Choice("stage", "random traffic", False),)
    traffic_behind = (Choice("fault", TRAFFIC_BEHIND, ()),)
    occlusion = (Choice("fault", OCCLUSION, ()),)
    of_the_distance = Details((("of the distance", True),))
    one = Range(Amount("1", PLAIN), Amount("1", PLAIN))

    def several(self, *steps: Choices) -> Choices:
        """The word "motorway" chooses the road only where it stands alone."""
        choices = [choice for step in steps for choice in step]
        if len(choices) > 1:
            choices = [one for one in choices if (one.topic, one.value) != (KIND_OF_ROAD, "highway")]
        if not choices:
            raise Misfit('This sets nothing up. Say more, as in "a road with 3 lanes".')
        return tuple(sorted(choices, key=lambda one: (one.topic, one.name)))

    def surroundings(self, *parts: Choices) -> Choices:
        return tuple(choice for part in parts for choice in part)

    def table(self, name: str, *_: str) -> Choices:
        return (Choice("table", name, None),)

    def naming(self, topic: str, name: str) -> Choices:
        return (Choice(topic, "", name),)

    def single(self, amount: Amount) -> Range:
        return Range(amount, amount)

    def range(self, low: Amount, high: Amount, word: str = "") -> Range:
        """One unit serves both ends."""
        unit = low.unit if high.unit is PLAIN else high.unit
        low, high = (end._replace(unit=unit) if end.unit is PLAIN else end for end in (low, high))
        return Range(low, high, word)

    def range_between(self, low: Amount, high: Amount) -> Range:
        return self.range(low, high, "between")

    def from_zero(self, high: Amount) -> Range:
        return self.range(Amount("0", PLAIN), high, "up to")

    def one_unit(self, unit: Unit) -> Range:
        return self.single(Amount("1", unit))

    # The road

    def kind_of_road(self, kind: str | None = None) -> Choices:
        return (Choice(KIND_OF_ROAD, "", kind.removesuffix(" lot")),) if kind else ()

    def _setting(self, name: str, value: Span | float) -> Choices:
        return (Choice("setting", name, value),)

    def lanes(self, count: Range, kind: str | None = None) -> Choices:
        return *self.kind_of_road(kind), *self._setting("lanes_count", setting_from(count.counts("the lanes")))

    def empty_road(self, kind: str | None = None) -> Choices:
        return *self.kind_of_road(kind), *self._setting("vehicles_count", 0)

    def other_vehicles(self, count: Range) -> Choices:
        return self._setting("vehicles_count", setting_from(count.counts("the other vehicles")))

    def episodes(self, count: Range) -> Choices:
        span = count.counts("the episodes")
        if span.is_range:
            raise RoadworthyError(f"The number of episodes cannot be a range. {USE_OUTLINE}")
        return (Choice("episodes", "", setting_from(span)),)

    def duration(self, seconds: Range) -> Choices:
        return self._setting("duration", setting_from(seconds.span(Dimension.TIME, "the duration")))

    def density(self, density: Range) -> Choices:
        span = density.span(Dimension.NUMBER, "the traffic density")
        return self._setting("vehicles_density", span if span.is_range else span.low)

    def near_means(self, distance: Range) -> Choices:
        return self.parameter(self.vocabulary.parameters[NEAR], distance)

    def parameter(self, parameter: Parameter, value: Range) -> Choices:
        span = value.span(parameter.dimension, parameter.name)
        if span.low < 0 or (span.low == 0 and not parameter.may_be_zero):
            raise RoadworthyError(f"{parameter.name[0].upper()}{parameter.name[1:]} must be above 0.")
        return (Choice("parameter", parameter.name, span if span.is_range else span.low),)

    def so_much_setting(self, value: Range, name: str, *features: Details) -> Choices:
        return self.setting_of(name, value, *features)

    def setting_of(self, name: str, value: Range, *features: Details) -> Choices:
        said = self.details(*features)
        if name not in _FAULTS and not said.keys():
            counts = {"lanes": self.lanes, "vehicles": self.other_vehicles, "episodes": self.episodes}
            read = {**counts, "traffic density": self.density, "duration": self.duration}
            return read[name.removeprefix("number of ")](value)
        if said.keys() and name not in ("position error", "speed error"):
            raise Misfit("Only an error of position or speed grows or persists.")
        kind, size = _FAULTS[name]
        if said["of the distance"]:  # it has no part that is the same at every distance
            value, said = self.single(Amount("0", _DIMENSIONS[size.unit].si)), said + self.growth_by_share(value)
        sizes = {size: self._size(size, value)}
        if said["growth"]:
            sizes[_FEATURES[size]["growth"]] = self._growth(size, *said["growth"])
        if said["persistence"]:
            sizes[_FEATURES[size]["persistence"]] = self._size(_FEATURES[size]["persistence"], said["persistence"])
        return (Choice("fault", kind, tuple(sizes.items())),)

    # Faults

    def growth(self, error: Range, digits: str | None, unit: Unit) -> Details:
        return Details.of(growth=(error, Amount(digits or "1", unit).of(Dimension.LENGTH, "the distance")))

    def growth_by_share(self, share: Range) -> Details:
        if share.high.unit is not PERCENT:
            raise Misfit
        low, high = (end._replace(unit=Dimension.LENGTH.si) for end in (share.low, share.high))
        return self.growth(Range(low, high), "100", Dimension.LENGTH.si)

    def persistence(self, seconds: Range) -> Details:
        return Details.of(persistence=seconds)

    def _growth(self, size: Size, error: Range, distance: Amount) -> Span:
        ends = error.checked(_DIMENSIONS[size.unit], f"the {size.label}")
        if distance.exact <= 0 or ends[0].exact < 0:
            raise RoadworthyError('An error grows by 0 or more, over a distance above 0, as in "by 1 m per 100 m".')
        return rising((float(end.exact / distance.exact) for end in ends), f"the {size.label}")

    def _size(self, size: Size, value: Range) -> Span:
        what = f"the {size.label}"
        is_percent = size in _SHARES and value.high.unit is PERCENT
        ends = [value.low, value.high] if is_percent else value.checked(_DIMENSIONS[size.unit], what)
        low, high = (float(end.exact) for end in ends)
        if size in _ABOVE_ZERO and min(low, high) <= 0:
            raise (Misfit if value.word == "up to" else RoadworthyError)(f"The {size.label} must be above 0. Raise it.")
        if min(low, high) < 0:
            raise RoadworthyError(f"The {size.label} cannot be negative. Write 0 or more.")
        if size in _SHARES and (max(low, high) > 1 or (high == 1 and not is_percent)):
            raise RoadworthyError(f'The {size.label} cannot be above 100%. Write it like "5%".')
        return rising((low, high), what)

    def _fault(self, name: str, sizes: dict[Size, Range | None]) -> Choices:
        return (Choice("fault", name, tuple((size, self._size(size, one)) for size, one in sizes.items() if one)),)

    def missed(self, share: Range, seconds: Range | None) -> Choices:
        return self._fault(_FAULTS["miss rate"][0], {Size.MISSED_SHARE: share, Size.MISSED_SECONDS: seconds})

    def dropout_for(self, seconds: Range) -> Details:
        return Details.of(length=seconds)

    def dropout_after(self, seconds: Range) -> Details:
        return Details.of(start=seconds)

    def dropout(self, vehicle: Details, *times: Details) -> Choices:
        said = self.details(*times)
        if vehicle["side"] is not Side.AHEAD or vehicle.keys() - {"side", "noun", "determiner"} or len(said.keys()) < 2:
            raise Misfit('Say which, how long and when, as in "the vehicle ahead is missed for 1 s after 2 s".')
        return self._fault("the dropout", {Size.DROPOUT_START: said["start"], Size.DROPOUT_SECONDS: said["length"]})

    def ghost(self, interval: Range, seconds: Range | None) -> Choices:
        return self._fault("the ghost vehicle", {Size.GHOST_INTERVAL: interval, Size.GHOST_SECONDS: seconds})

    def sensor_range(self, reach: Range) -> Choices:
        return self.setting_of("sensor range", reach)

    def perception_delay(self, seconds: Range) -> Choices:
        return self.setting_of("perception delay", seconds)

    def actuator_delay(self, seconds: Range) -> Choices:
        return self.setting_of("actuator delay", seconds)

    def commands_lost(self, share: Range) -> Choices:
        return self.setting_of("command loss", share)
