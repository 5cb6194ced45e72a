"""The conditions under which an agent is tested, as plain data: ranges of settings, and faults."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum

from roadworthy.core.parameters import Range, Span
from roadworthy.core.streams import Stream


class Size(Enum):
    """A number that a fault has. Each value is its name in reports, and its SI unit."""

    POSITION_ERROR = ("position error", "m")  # a standard deviation, along each axis
    POSITION_GROWTH = ("position error per distance", "m/m")
    POSITION_PERSISTENCE = ("position error persistence", "s")  # over which its correlation falls to 1/e
    SPEED_ERROR = ("speed error", "m/s")
    SPEED_GROWTH = ("speed error per distance", "m/s/m")
    SPEED_PERSISTENCE = ("speed error persistence", "s")
    SENSOR_RANGE = ("sensor range", "m")
    MISSED_SHARE = ("share of vehicles missed", "")
    MISSED_SECONDS = ("mean time missed", "s")  # without it, each observation is missed or not on its own
    DROPOUT_START = ("dropout start", "s")
    DROPOUT_SECONDS = ("dropout time", "s")
    GHOST_INTERVAL = ("mean time between ghosts", "s")
    GHOST_SECONDS = ("ghost time", "s")
    PERCEPTION_DELAY = ("perception delay", "s")
    ACTUATOR_DELAY = ("actuator delay", "s")
    LOST_SHARE = ("share of commands lost", "")
    FRICTION = ("road friction", "")

    @property
    def label(self) -> str:
        return self.value[0]

    @property
    def unit(self) -> str:
        return self.value[1]


_RANDOM_SENSING = (
    *(Size.POSITION_ERROR, Size.POSITION_GROWTH, Size.SPEED_ERROR, Size.SPEED_GROWTH),
    *(Size.MISSED_SHARE, Size.GHOST_INTERVAL),
)
UNLIMITED_GRIP = "No friction is stated, so the grip is unlimited, and a lane change peaks at 34 m/s² sideways."
USUAL_GHOST_SECONDS = 1.0
AGENT_SETTINGS = ("observation", "action", "policy_frequency")  # what belongs to the agent, not to the road
WHOLE_SETTINGS = ("lanes_count", "vehicles_count", "initial_lane_id")
_REAL_SETTINGS = ("duration", "ego_spacing", "vehicles_density")

# The words for each size. Those that start with a comma or a space go on with the step before them.
_WORDING = {
    Size.POSITION_ERROR: "a position error of {} m",
    Size.POSITION_GROWTH: ", growing by {} m per 100 m",
    Size.POSITION_PERSISTENCE: ", persisting for {} s",
    Size.SPEED_ERROR: "a speed error of {} m/s",
    Size.SPEED_GROWTH: ", growing by {} m/s per 100 m",
    Size.SPEED_PERSISTENCE: ", persisting for {} s",
    Size.SENSOR_RANGE: "a sensor range of {} m",
    Size.MISSED_SHARE: "vehicles are missed {}% of the time",
    Size.MISSED_SECONDS: ", for {} s on average",
    Size.DROPOUT_SECONDS: "the vehicle ahead is missed for {} s",
    Size.DROPOUT_START: " after {} s",
    Size.GHOST_INTERVAL: "a ghost vehicle appears once per {} s",
    Size.GHOST_SECONDS: ", for {} s",
    Size.PERCEPTION_DELAY: "a perception delay of {} s",
    Size.ACTUATOR_DELAY: "an actuator delay of {} s",
    Size.LOST_SHARE: "{}% of commands are lost",
    Size.FRICTION: "the road friction is {}",
}
_IN_HUNDREDTHS = (Size.POSITION_GROWTH, Size.SPEED_GROWTH, Size.MISSED_SHARE, Size.LOST_SHARE)


@dataclass(frozen=True)
class Domain:
    """Each tuple is sorted by name. A Span that is no range is a fixed value."""

    settings: tuple[tuple[str, Span], ...] = ()  # of the road, where they are ranges
    parameters: tuple[tuple[str, Span], ...] = ()  # of the vocabulary, such as the near distance, where they are ranges
    faults: tuple[tuple[Size, Span], ...] = ()
    occlusion: bool = False  # vehicles hide those behind them
    traffic_behind: bool = False

    def size(self, size: Size) -> Span | None:
        return dict(self.faults).get(size)

    def has(self, *sizes: Size) -> bool:
        """Whether any of them can be above 0."""
        return any(size in sizes and span.high > 0 for size, span in self.faults)

    @property
    def distorts_sensing(self) -> bool:
        """What is seen of other vehicles, and not only when."""
        return self.occlusion or self.has(*_RANDOM_SENSING, Size.SENSOR_RANGE, Size.DROPOUT_SECONDS)

    @property
    def is_random(self) -> bool:
        """Whether two seeds get other conditions."""
        varies = any(one.span.is_range for one in self.ranges)
        return varies or self.traffic_behind or self.has(*_RANDOM_SENSING, Size.LOST_SHARE)

    @property
    def ranges(self) -> tuple[Range, ...]:
        """Each has its own stream, so adding one changes no other's draws."""
        described = [
            *((name, span, "s" if name == "duration" else "", _is_whole(name, span)) for name, span in self.settings),
            *((name, span, "", False) for name, span in self.parameters),
            *((size.label, span, size.unit, False) for size, span in self.faults if span.is_range),
        ]
        judging = dict(self.parameters)
        return tuple(Range(*fields, Stream.named(fields[0]), fields[0] in judging) for fields in described)

    def fixing(self, values: Mapping[str, float]) -> "Domain":
        """With these values, by the names of their ranges."""

        def fixed(name: str, span: Span) -> Span:
            return Span(values[name], values[name]) if name in values else span

        return replace(
            self,
            settings=tuple((name, fixed(name, span)) for name, span in self.settings),
            parameters=tuple((name, fixed(name, span)) for name, span in self.parameters),
            faults=tuple((size, fixed(size.label, span)) for size, span in self.faults),
        )

    def steps(self) -> list[str]:
        """The faults, occlusion and traffic behind, as Givens that read back to the very same numbers."""
        steps = ["traffic behind the agent as well"] if self.traffic_behind else []
        for size, wording in _WORDING.items():
            if span := self.size(size):
                words = wording.format(in_full(span, 2 if size in _IN_HUNDREDTHS else 0))
                steps.append(steps.pop() + words if wording.startswith((",", " ")) else words)
        return [*steps, "vehicles hide those behind them"] if self.occlusion else steps


def in_full(span: Span, shift: int = 0) -> str:
    """With every digit that tells one float from the next, and the point moved `shift` places to the right."""
    ends = [Decimal(repr(float(end))).scaleb(shift).normalize() for end in (span if span.is_range else span[:1])]
    return " to ".join(format(end, "f" if abs(end.adjusted()) < 16 else "e") for end in ends)


def _is_whole(setting: str, span: Span) -> bool:
    """Other roads' counts, such as `initial_vehicle_count`, are told by their names."""
    counts = setting in WHOLE_SETTINGS or any(word in setting for word in ("count", "lanes", "vehicles"))
    return counts and setting not in _REAL_SETTINGS and all(float(end).is_integer() for end in span)
