"""A fault that could have no effect would be reported as tested, so it is refused."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from roadworthy.core.constraint import ROUNDING, AllOf
from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.trace import Extent
from roadworthy.evaluation.planning.idle_faults import is_empty, sizes_with_nothing_to_sense, zero_sizes
from roadworthy.language.meanings.setup import OCCLUSION
from roadworthy.monitoring.signals import ticks_in
from roadworthy.monitoring.vocabulary import Vocabulary, terms_of

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

from roadworthy.language.scenarios.scenario import Scenario

_DELAYS = (Size.PERCEPTION_DELAY, Size.ACTUATOR_DELAY)
_KINEMATICS_REACH = 200.0  # m, highway-env's PERCEPTION_DISTANCE
_OF_ITSELF_ONLY = ("KinematicsGoal", "AttributesObservation")  # observations that show no other vehicle


def check_fault_times(scenario: Scenario, extent: Extent) -> None:
    domain = scenario.domain
    duration = dict(domain.settings).get("duration")
    shortest = min(duration.low, extent.seconds) if duration else extent.seconds
    for size in (*_DELAYS, Size.DROPOUT_START):
        if (span := domain.size(size)) and span.high >= shortest:
            raise RoadworthyError(
                f"The {size.label} of {span.written('s')} does not fit in an episode of {shortest:.4g} s. "
                "Shorten it, or raise the setting duration.",
                scenario.where_of(size),
            )


def unreached_fault(scenario: Scenario, road: "Road") -> RoadworthyError | None:
    """For this agent on this road."""
    domain, where = road.domain, next((one.where for one in scenario.named("fault").values()), "")
    if idle := _idle_fault(scenario, road):
        return idle
    if road.self_driving and (domain.distorts_sensing or domain.has(*_DELAYS, Size.LOST_SHARE)):
        cause = "idm drives on the true state of the road, so no fault of a sensor or actuator reaches it."
        return RoadworthyError(f"{cause} Use another agent for this scenario.", where)
    if domain.distorts_sensing and road.config["observation"]["type"] in _OF_ITSELF_ONLY:
        cause = "This agent's observation shows no other vehicle, so a fault of its sensors would have no effect."
        return RoadworthyError(f"{cause} Leave it out.", where)
    sight = domain.size(Size.SENSOR_RANGE)
    if sight and road.config["observation"]["type"] == "Kinematics" and sight.low >= _KINEMATICS_REACH:
        return RoadworthyError(
            f"This agent's observation shows nothing beyond {_KINEMATICS_REACH:g} m, so a sensor range of "
            f"{sight.written('m')} would have no effect. Shorten it.",
            scenario.where_of(Size.SENSOR_RANGE),
        )
    if domain.has(Size.DROPOUT_SECONDS) and not _dropout_covers_a_look(road):
        period = road.ticks_per_decision * road.tick_seconds
        return RoadworthyError(
            f"The agent looks once in {period:.3g} s, and this dropout falls between two looks or after the last. "
            "Lengthen it, or move its start.",
            scenario.where_of(Size.DROPOUT_SECONDS),
        )
    return None


def _idle_fault(scenario: Scenario, road: "Road") -> RoadworthyError | None:
    """In an Outline, a row with a size of 0 is what the others are compared with."""
    if scenario.text.outline is None and (zero := zero_sizes(road.domain)):
        message = f"The {zero[0].label} is 0, so this fault would have no effect. Raise it, or leave the step out."
        return RoadworthyError(message, scenario.where_of(zero[0]))
    steps = [scenario.where_of(size) for size in sizes_with_nothing_to_sense(road)]
    if road.domain.occlusion and is_empty(road):
        steps.append(scenario.named("fault")[OCCLUSION].where)
    if steps:
        cause = "The agent is alone on the road, so a fault of its sensors would have no effect."
        return RoadworthyError(f"{cause} Add traffic, or leave the fault out.", steps[0])
    return None


def _dropout_covers_a_look(road: "Road") -> bool:
    """For some draw. A delayed look shows an earlier tick."""
    start, seconds, delay = (
        road.domain.size(size) or ZERO for size in (Size.DROPOUT_START, Size.DROPOUT_SECONDS, Size.PERCEPTION_DELAY)
    )
    least, most = _delay_ticks(delay, road.tick_seconds)
    first = start.low + 2 * ROUNDING if start.is_range else start.low  # the very end of a range is never drawn
    return any(
        first
        <= max(decision * road.ticks_per_decision - late, 0) * road.tick_seconds + ROUNDING
        < start.high + seconds.high
        for late in range(least, most + 1)
        for decision in range(road.limits.decisions)
    )


def _delay_ticks(delay: Span, tick_seconds: float) -> tuple[int, int]:
    """The fewest and the most that are drawn."""
    most = ticks_in(delay.high, tick_seconds)
    return min(math.floor(delay.low / tick_seconds + ROUNDING) + 1, most), most


def rounded_delays(scenario: Scenario, road: "Road") -> Iterator[str]:
    tick = road.tick_seconds
    for size in _DELAYS:
        delay = road.domain.size(size) or ZERO
        least, most = _delay_ticks(delay, tick)
        if most * tick - delay.high > ROUNDING or (delay.is_range and most - least < 2):
            simulated = f"{most * tick:.3g} s" if least == most else f"{least * tick:.3g} to {most * tick:.3g} s"
            yield (
                f"{scenario.where_of(size)}: The {size.label} of {delay.written('s')} is simulated as {simulated}, "
                f"in whole ticks of {tick:.3g} s. Raise simulation_frequency for finer steps."
            )


def unseen_ghost(scenario: Scenario, road: "Road", episodes: int) -> RoadworthyError | None:
    interval, seconds = road.domain.size(Size.GHOST_INTERVAL), road.extent.seconds
    if interval is None or episodes * seconds >= interval.low:
        return None
    return RoadworthyError(
        f"Less than one ghost vehicle is to be expected in {episodes * seconds:,.0f} s of driving. Make it more "
        f'frequent, or add "Given {math.ceil(interval.low / seconds)} episodes" or more.',
        scenario.where_of(Size.GHOST_INTERVAL),
    )


def judges_comfort_without_friction(scenario: Scenario, road: "Road", vocabulary: Vocabulary) -> bool:
    names = {term.name for term in terms_of(AllOf(tuple(scenario.constraint.parts)), vocabulary)}
    return bool(names & {"the lateral acceleration", "the lateral jerk"}) and not road.domain.has(Size.FRICTION)
