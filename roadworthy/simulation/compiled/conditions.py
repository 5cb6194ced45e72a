"""From a road's settings to the fields that the compiled code reads."""

import math
from collections.abc import Mapping
from typing import Any, get_type_hints

from highway_env.utils import class_from_path
from highway_env.vehicle.behavior import IDMVehicle, LinearVehicle
from numpy.typing import NDArray

from roadworthy.simulation.compiled.coverage import rules_of
from roadworthy.simulation.compiled.scene import MAX_SPEED, VEHICLE_COLUMNS, WITH_GAINS, WITH_JOURNEYS
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.road import Road

_ON_OPEN_ROADS, _IN_TOWN = (3.0, 5.0, 10.0), (6.0, 3.0, 7.0)  # the comfortable m/s² each way, and the jam distance in m


def scene_conditions(road: Road, faults: NDArray[Any]) -> dict[str, Any]:
    """Most fields of Conditions."""
    rules, action, stage = rules_of(road), road.config["action"], road.stage
    traffic = IDMVehicle if rules.idm_only else class_from_path(road.config["other_vehicles_type"])
    is_linear, on_highway = issubclass(traffic, LinearVehicle), road.id in HIGHWAYS
    fields = {
        "moving_columns": (WITH_GAINS if is_linear else VEHICLE_COLUMNS) if on_highway else WITH_JOURNEYS,
        "tick_seconds": road.tick_seconds,
        "ticks_per_decision": road.ticks_per_decision,
        "actuator_ticks": faults["actuator_ticks"],
        "friction": faults["grip"],
        "ends_with_road": road.ends_with_road,
        "self_driving": road.self_driving,
        "direct": not road.survey.commands,
        "dynamical": action.get("dynamical", False),
        "stated_speed_range": action.get("speed_range") or (-MAX_SPEED, MAX_SPEED),
        "has_linear_traffic": is_linear,
        "usual_gains": traffic.ACCELERATION_PARAMETERS if is_linear else 0,
        "idm_manner": _manner(IDMVehicle, in_town=rules.in_town and not is_linear),
        "linear_manner": _manner(traffic, in_town=rules.in_town),
        "staged": len(stage.actors) + 1 if stage else 0,
        "random_traffic": not stage or stage.random_traffic,
    }
    return fields | {"traffic_behind": road.domain.traffic_behind} if on_highway else fields


def _manner(driver: Any, *, in_town: bool) -> tuple[float, ...]:
    """The fields of a Manner. A town changes only the class of its own traffic."""
    acceleration, braking, jam_distance = _IN_TOWN if in_town else _ON_OPEN_ROADS
    closing_weight = 1 / (2 * math.sqrt(acceleration * braking))
    return acceleration, closing_weight, jam_distance, driver.TIME_WANTED, driver.LANE_CHANGE_MIN_ACC_GAIN


def road_settings(road: Road, config: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of the road's own settings. highway-env takes a weight that is not stated as 0."""
    rules = rules_of(road)
    return {name: config.get(name, 0) for name in get_type_hints(rules.settings)} | rules.derived(config)
