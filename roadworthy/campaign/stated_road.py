"""The road settings that a scenario states, checked where they stand."""

from typing import Any

from roadworthy.errors import located
from roadworthy.language.scenario import Scenario
from roadworthy.simulation.settings import check_settings


def stated_settings(scenario: Scenario, road_id: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, stated in scenario.named("setting").items():
        with located(stated.where):
            settings |= check_settings(road_id, {name: stated.value})
    return settings
