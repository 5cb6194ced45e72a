"""What `roadworthy improve` trains without --recipe, which depends on the road that the features name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.core.errors import located
from roadworthy.evaluation.options import FROM_CARD, Options
from roadworthy.evaluation.planning.stated_road import stated_settings
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.simulation.roads.catalogue import HIGHWAYS, class_of_road
from roadworthy.simulation.roads.road import make_road
from roadworthy.training.recipes import DEFAULT_RECIPE, Recipe, read_recipes
from roadworthy.training.starting_point import road_of_start

_FOLDER = Path(__file__).with_name("by_road")
_OTHER = _FOLDER / "other.yaml"


def default_recipe(scenarios: Sequence[Scenario], options: Options, start: Path | None = None) -> Recipe:
    """The highway's if any scenario is on one, and otherwise that of the first scenario's road."""
    road_ids = [_road_of(scenario, options, start) for scenario in scenarios]
    if not road_ids or any(_kind(road_id) == "highway" for road_id in road_ids):
        return read_recipes(DEFAULT_RECIPE)[0]
    road_id, file = road_ids[0], _FOLDER / f"{_kind(road_ids[0])}.yaml"
    stated = {name: value for name, value in stated_settings(scenarios[0], road_id).items() if name in AGENT_SETTINGS}
    is_continuous = make_road(road_id).config["action"]["type"] != "DiscreteMetaAction"
    if not file.exists() or is_continuous or stated.keys() & {"observation", "action"}:
        file = _OTHER
    recipe = read_recipes(file)[0]
    with located(scenarios[0].text.where):
        return replace(recipe, road=make_road(road_id, recipe.road.settings | stated))


def _road_of(scenario: Scenario, options: Options, start: Path | None) -> str:
    named = scenario.stated("road")
    road_id: str = named.value if named else options.road
    if road_id == FROM_CARD:
        road_id = (road_of_start(start) if start else None) or HIGHWAYS[0]
    with located(named.where if named else f"-D road={options.road}"):
        class_of_road(road_id)
    return road_id


def _kind(road_id: str) -> str:
    """As highway-env names its module. A user's road is of its parent's kind."""
    modules = (parent.__module__ for parent in class_of_road(road_id).__mro__)
    return next(name for name in modules if name.startswith("highway_env.")).rsplit(".", 1)[-1].removesuffix("_env")
