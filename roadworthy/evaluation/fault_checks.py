"""A fault that could have no effect would be reported as tested, so it is refused."""

import math
from typing import TYPE_CHECKING

from roadworthy.core.constraint import ROUNDING, AllOf
from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO
from roadworthy.core.trace import Extent
from roadworthy.monitoring.vocabulary import Vocabulary, terms_of

if TYPE_CHECKING:
    from roadworthy.simulation.road import Road

from roadworthy.language.scenario import Scenario

_DELAYS = (Size.PERCEPTION_DELAY, Size.ACTUATOR_DELAY)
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
    if road.self_driving and (domain.distorts_sensing or domain.has(*_DELAYS, Size.LOST_SHARE)):
        cause = "idm drives on the true state of the road, so no fault of a sensor or actuator reaches it."
        return RoadworthyError(f"{cause} Use another agent for this scenario.", where)
    if domain.distorts_sensing and road.config["observation"]["type"] in _OF_ITSELF_ONLY:
        cause = "This agent's observation shows no other vehicle, so a fault of its sensors would have no effect."
        return RoadworthyError(f"{cause} Leave it out.", where)
    start, seconds = domain.size(Size.DROPOUT_START), domain.size(Size.DROPOUT_SECONDS)
    delay = domain.size(Size.PERCEPTION_DELAY) or ZERO
    if start and seconds and seconds.high and not (start.is_range or delay.is_range):
        period = road.ticks_per_decision * road.tick_seconds
        late = math.ceil(delay.low / road.tick_seconds - ROUNDING) * road.tick_seconds
        wait = -(start.low + late - ROUNDING) % period if start.low else 0
        if wait >= seconds.high:
            return RoadworthyError(
                f"The agent looks once in {period:.3g} s, and this dropout falls between two looks. "
                "Lengthen it, or give its start a range.",
                scenario.where_of(Size.DROPOUT_SECONDS),
            )
    return None


def judges_comfort_without_friction(scenario: Scenario, road: "Road", vocabulary: Vocabulary) -> bool:
    names = {term.name for term in terms_of(AllOf(tuple(scenario.constraint.parts)), vocabulary)}
    return bool(names & {"the lateral acceleration", "the lateral jerk"}) and not road.domain.has(Size.FRICTION)
