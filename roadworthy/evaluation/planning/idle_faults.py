"""Faults that are stated and cannot act: those of size 0, and those of sensors with nothing to sense."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from roadworthy.core.domain import Domain, Size

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

# For each fault: the sizes of which one must be above 0, and those that only shape it.
_OF_SENSING = {
    (Size.POSITION_ERROR, Size.POSITION_GROWTH): (Size.POSITION_PERSISTENCE,),
    (Size.SPEED_ERROR, Size.SPEED_GROWTH): (Size.SPEED_PERSISTENCE,),
    (Size.SENSOR_RANGE,): (),
    (Size.MISSED_SHARE,): (Size.MISSED_SECONDS,),
    (Size.DROPOUT_SECONDS,): (Size.DROPOUT_START,),
}
_FAULTS: dict[tuple[Size, ...], tuple[Size, ...]] = {
    **_OF_SENSING,
    (Size.GHOST_SECONDS,): (Size.GHOST_INTERVAL,),
    (Size.PERCEPTION_DELAY,): (),
    (Size.ACTUATOR_DELAY,): (),
    (Size.LOST_SHARE,): (),
}
_COUNTS = ("vehicles_count", "other_vehicles", "initial_vehicle_count")  # settings, of different roads


def most_other_vehicles(road: "Road") -> float:
    """Infinite where the road's own traffic has no known number."""
    staged = len(road.stage.actors) if road.stage else 0
    if road.domain.traffic_behind:
        return math.inf
    if road.stage and not road.stage.random_traffic:
        return staged
    asks_for_none = any(road.config.get(count) == 0 for count in _COUNTS)
    if asks_for_none and road.survey.vehicles == 1 and not road.config.get("spawn_probability"):
        return staged
    return math.inf


def zero_sizes(domain: Domain) -> list[Size]:
    """The first size of each fault that is 0 in every episode."""
    return [sizes[0] for sizes in _FAULTS if domain.size(sizes[0]) and not domain.has(*sizes)]


def sizes_with_nothing_to_sense(road: "Road") -> list[Size]:
    """The first size of each such fault."""
    return [sizes[0] for sizes in _OF_SENSING if road.domain.has(*sizes)] if is_empty(road) else []


def is_empty(road: "Road") -> bool:
    """Of all that a sensor could show."""
    has_ghosts = road.domain.has(Size.GHOST_INTERVAL) and Size.GHOST_SECONDS not in zero_sizes(road.domain)
    return not (most_other_vehicles(road) or road.survey.obstacles or has_ghosts)


def without_idle_faults(road: "Road") -> Domain:
    """It gives the same episodes."""
    idle = {*zero_sizes(road.domain), *sizes_with_nothing_to_sense(road)}
    dropped = {size for sizes, shaping in _FAULTS.items() if sizes[0] in idle for size in (*sizes, *shaping)}
    faults = tuple(fault for fault in road.domain.faults if fault[0] not in dropped)
    return replace(road.domain, faults=faults, occlusion=road.domain.occlusion and not is_empty(road))
