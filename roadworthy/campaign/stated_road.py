"""The road as a scenario states it, with each problem reported where it stands."""

from collections.abc import Mapping
from typing import Any

from roadworthy.errors import located
from roadworthy.language.scenario import Scenario
from roadworthy.simulation.road import Road, make_road
from roadworthy.simulation.settings import check_settings


def stated_settings(scenario: Scenario, road_id: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, stated in scenario.named("setting").items():
        with located(stated.where):
            settings |= check_settings(road_id, {name: stated.value})
    return settings


def stated_road(scenario: Scenario, road_id: str, inherited: Mapping[str, Any], where: str) -> Road:
    """`inherited` are the settings from the agent's card, and `where` is to blame if the scenario states nothing."""
    settings = {**inherited, **stated_settings(scenario, road_id)}
    with located(next((stated.where for stated in reversed(scenario.named("setting").values())), where)):
        road = make_road(road_id, settings)
    if scenario.stage is None:
        return road
    with located(next(reversed(scenario.named("stage").values())).where):
        return make_road(road_id, settings, scenario.stage)
