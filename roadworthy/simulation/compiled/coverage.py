"""The roads and settings that the compiled engine covers."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from roadworthy.simulation.compiled.network.scene import CAPACITIES, MOST_LANES
from roadworthy.simulation.compiled.observers.features import MOST_COLUMNS
from roadworthy.simulation.compiled.observers.time_to_collision import MOST_SPEEDS
from roadworthy.simulation.compiled.roads import RULES
from roadworthy.simulation.compiled.roads.rules import Rules
from roadworthy.simulation.compiled.scene import SPARE_SLOTS
from roadworthy.simulation.roads.catalogue import HIGHWAYS, family_of, is_as_shipped
from roadworthy.simulation.roads.road import Road

DRIVERS = {f"highway_env.vehicle.behavior.{name}Vehicle" for name in ("IDM", "Linear", "Aggressive", "Defensive")}
MOST_LAYOUTS = 16  # of a network, among the episodes of one domain
MOST_LANE_METRES = 10_000  # in a network with a junction


def rules_of(road: Road) -> Rules:
    return RULES[family_of(road.id)]


def slots_needed(road: Road) -> int:
    """With room for a ghost and the spare ones."""
    rules, staged = rules_of(road), len(road.stage.actors) if road.stage else 0
    if road.id in HIGHWAYS:
        return road.vehicles + SPARE_SLOTS
    entering = min(road.max_decisions, CAPACITIES[-1] // 2) if rules.lead_in else 0
    return rules.most_vehicles(road.config) + staged + entering + road.survey.obstacles + SPARE_SLOTS + 1


def uncovered(road: Road) -> str | None:
    """What the compiled engine lacks for this road, or None if it covers every setting."""
    config = road.config
    if family_of(road.id) not in RULES or not is_as_shipped(road.id):
        return f"the road {road.id}"
    if road.alterations:
        return f"changes to highway-env ({'; '.join(road.alterations)})"
    if config["other_vehicles_type"] not in DRIVERS and not rules_of(road).idm_only:
        return f"traffic of the type {config['other_vehicles_type']}"
    if road.action_masks:
        return "action masks"
    network = None if road.id in HIGHWAYS else _lacking_in_network(road)
    return (
        network or next(_lacking_in_observation(config["observation"], config), None) or rules_of(road).lacking(config)
    )


def _lacking_in_network(road: Road) -> str | None:
    ranges = [one for one in road.domain.ranges if one.name in rules_of(road).layout]
    if continuous := next((one.name for one in ranges if not one.whole), None):
        return f"a range of {continuous}, which gives each episode lanes of its own"
    if math.prod(one.span.high - one.span.low + 1 for one in ranges) > MOST_LAYOUTS:
        return f"more than {MOST_LAYOUTS} layouts of the lanes"
    if road.survey.all_lanes > MOST_LANES:
        return f"a network of more than {MOST_LANES} lanes"
    if road.survey.has_junctions and road.survey.lane_metres > MOST_LANE_METRES:
        return f"a junction with more than {MOST_LANE_METRES:,} m of lanes"
    if slots_needed(road) > CAPACITIES[-1]:
        return f"more than {CAPACITIES[-1] - SPARE_SLOTS - 2} vehicles in a network"
    return None


def _lacking_in_observation(options: Mapping[str, Any], config: Mapping[str, Any]) -> Iterator[str]:
    parts = options.get("observation_configs", [])
    for part in parts.values() if isinstance(parts, dict) else parts:
        yield from _lacking_in_observation(part, config)
        if part.get("order") == "shuffled":
            yield f"a shuffled table in a {options['type']}"
    if options["type"] == "AttributesObservation":
        yield "the observation type AttributesObservation"
    if options["type"] == "GrayscaleObservation" and config["show_trajectories"]:
        yield "pictures with show_trajectories"
    if len(options.get("features") or ()) > MOST_COLUMNS:
        yield f"more than {MOST_COLUMNS} features"
    if options["type"] == "TimeToCollision" and len(config["action"].get("target_speeds") or ()) > MOST_SPEEDS:
        yield f"more than {MOST_SPEEDS} target speeds"
