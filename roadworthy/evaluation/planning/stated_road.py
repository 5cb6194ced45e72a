"""The road as a scenario states it, with each problem reported where it stands."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from roadworthy.core.domain import Domain
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.stage import Stage
from roadworthy.language.meanings.setup import TRAFFIC_BEHIND
from roadworthy.language.scenarios.placement import NO_LANE_AT_JUNCTION
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.simulation.roads.catalogue import default_settings
from roadworthy.simulation.roads.road import WITHOUT_TRAFFIC, Road, make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.simulation.roads.survey import DRAWING

_OF_TRAFFIC = ("vehicles_density", "other_vehicles_type")


def stated_settings(scenario: Scenario, road_id: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, stated in scenario.named("setting").items():
        with located(stated.where):
            for value in _ends(scenario, name) or [stated.value]:
                settings |= check_settings(road_id, {name: value})
    return settings


def _ends(scenario: Scenario, setting: str) -> list[float]:
    """Of its range, if it is one."""
    ranges = (one for one in scenario.domain.ranges if one.name == setting)
    return [int(end) if one.whole else end for one in ranges for end in one.span]


def stated_road(scenario: Scenario, road_id: str, inherited: Mapping[str, Any], where: str) -> Road:
    """`inherited` are the settings from the agent's card, and `where` is to blame if the scenario states nothing."""
    settings = {**inherited, **stated_settings(scenario, road_id)}
    with located(next((stated.where for stated in reversed(scenario.named("setting").values())), where)):
        road = make_road(road_id, settings, domain=replace(scenario.domain, traffic_behind=False))
    if scenario.domain.traffic_behind:
        with located(scenario.named("fault")[TRAFFIC_BEHIND].where):
            road = make_road(road_id, settings, domain=scenario.domain)
    if road.survey.approaches and scenario.lane_is_stated and not scenario.actors:
        raise RoadworthyError(NO_LANE_AT_JUNCTION, scenario.named("stage")["the start"].where)
    if stage := scenario.stage_on(has_junction=bool(road.survey.approaches)):
        with located(next(reversed(scenario.named("stage").values())).where):
            road = make_road(road_id, settings, stage, scenario.domain)
    _refuse_idle_settings(scenario, road)
    return road


def overridden_by(stage: Stage, domain: Domain) -> dict[str, str]:
    """The settings that have no effect beside this stage, each with what to do instead."""
    overridden = dict.fromkeys(("initial_lane_id", "ego_spacing"), "The stage places the agent. Leave this out.")
    if not stage.random_traffic:
        advice = 'A stage replaces the random traffic. Add "And random traffic as well", or leave this out.'
        overridden |= dict.fromkeys((*WITHOUT_TRAFFIC, "incoming_vehicle_destination"), advice)
        if not domain.traffic_behind:
            overridden |= dict.fromkeys(_OF_TRAFFIC, advice)
    return overridden


def _refuse_idle_settings(scenario: Scenario, road: Road) -> None:
    """The report would state them as tested."""
    overridden, defaults = overridden_by(road.stage, road.domain) if road.stage else {}, default_settings(road.id)
    for name, stated in scenario.named("setting").items():
        if name in overridden and (name, stated.value) not in WITHOUT_TRAFFIC.items():
            advice = overridden[name]
        elif (
            name in road.survey.effective_settings
            or stated.value == defaults.get(name)
            or (name in _OF_TRAFFIC and road.domain.traffic_behind)
        ):
            continue
        elif name in _OF_TRAFFIC and road.config.get("vehicles_count") == 0:
            advice = "There are no other vehicles. Add some, or leave this out."
        elif name in DRAWING:
            advice = "It shapes only the pictures of a GrayscaleObservation. Leave it out."
        else:
            advice = f"{road.id} never reads it. Leave it out."
        raise RoadworthyError(f'The setting "{name}" would have no effect. {advice}', stated.where)
    asked = scenario.named("stage").get("random traffic")
    if asked and asked.value and road.config.get("vehicles_count") == 0 and road.survey.vehicles == 1:
        raise RoadworthyError("There would be no random traffic, since the road has 0 other vehicles.", asked.where)
