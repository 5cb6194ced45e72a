"""The kinds of condition that can be tested, and which of them a road has."""

from enum import StrEnum
from typing import TYPE_CHECKING

from roadworthy.core.domain import Size
from roadworthy.evaluation.planning.idle_faults import most_other_vehicles, without_idle_faults

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road


class Kind(StrEnum):
    LANES = "other numbers of lanes"
    DENSITY = "other traffic densities"
    BEHIND = "traffic from behind"
    STAGES = "staged situations"
    NOISE = "sensor noise"
    RANGE = "a limited sensor range"
    OCCLUSION = "occlusion"
    MISSES = "missed vehicles"
    GHOSTS = "ghost vehicles"
    PERCEPTION_DELAY = "a perception delay"
    ACTUATOR_DELAY = "an actuator delay"
    LOST_COMMANDS = "lost commands"
    GRIP = "limited grip"


FAULTS = {
    Kind.NOISE: (Size.POSITION_ERROR, Size.POSITION_GROWTH, Size.SPEED_ERROR, Size.SPEED_GROWTH),
    Kind.RANGE: (Size.SENSOR_RANGE,),
    Kind.OCCLUSION: (),
    Kind.MISSES: (Size.MISSED_SHARE, Size.DROPOUT_SECONDS),
    Kind.GHOSTS: (Size.GHOST_INTERVAL,),
    Kind.PERCEPTION_DELAY: (Size.PERCEPTION_DELAY,),
    Kind.ACTUATOR_DELAY: (Size.ACTUATOR_DELAY,),
    Kind.LOST_COMMANDS: (Size.LOST_SHARE,),
    Kind.GRIP: (Size.FRICTION,),
}
_VEHICLES_NEEDED = {Kind.NOISE: 1, Kind.RANGE: 1, Kind.MISSES: 1, Kind.OCCLUSION: 2}
_MOST_REAL_FRICTION = 1.5  # beyond any road tyre on dry asphalt


def kinds_on(road: "Road") -> list[str]:
    """Without lanes and densities, which may also differ from one road of a run to the next."""
    domain, others = without_idle_faults(road), most_other_vehicles(road)
    friction = domain.size(Size.FRICTION)
    has = {kind: domain.has(*sizes) for kind, sizes in FAULTS.items()}
    has |= {Kind.OCCLUSION: domain.occlusion, Kind.BEHIND: domain.traffic_behind}
    has[Kind.GRIP] = friction is not None and friction.low <= _MOST_REAL_FRICTION
    return [kind.value for kind, present in has.items() if present and others >= _VEHICLES_NEEDED.get(kind, 0)]


def amounts_on(road: "Road") -> dict[str, str]:
    """The number of lanes and the density, where the road has them. Each may be a range in words."""
    config = road.config | road.settings
    names = {"lanes": "lanes_count", "density": "vehicles_density"}
    stated = {word: config[name] for word, name in names.items() if name in config}
    return {word: value if isinstance(value, str) else f"{value:g}" for word, value in stated.items()}
