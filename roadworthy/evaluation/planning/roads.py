"""Which road an agent is tested on. The road is the test, so an agent does not choose its own traffic."""

from collections.abc import Callable
from typing import Any

from roadworthy.agents.agent import Agent
from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.evaluation.options import FROM_CARD
from roadworthy.evaluation.planning.observation_scale import as_trained
from roadworthy.evaluation.planning.stated_road import stated_road, stated_settings
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.simulation.roads.catalogue import class_of_road, default_settings, kind_of_road, own_handling
from roadworthy.simulation.roads.road import Road, make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.simulation.roads.survey import DRAWING

Notify = Callable[[str], None]


def choose_road(scenario: Scenario, agent: Agent, default_road: str, notify: Notify) -> Road:
    named = scenario.stated("road")
    road_id, where = (named.value, named.where) if named else (default_road, f"-D road={default_road}")
    card_settings = _card_settings(agent, notify)
    on_own_road = road_id == FROM_CARD
    if on_own_road:
        road_id, settings, where = (agent.card.env if agent.card else "highway-v0", card_settings, agent.card_where)
    else:
        with located(where):
            kind_of_road(road_id)
        settings = _agents_share(agent, card_settings, road_id, notify)
    if agent.card is None and agent.card_file:
        notify(f"{agent.name} has no card ({agent.card_where}), so it gets the defaults of {road_id}.")
    elif agent.card is None and agent.source is None:
        notify(
            f"{agent.name} has no card, so it gets the defaults of {road_id}. Say what it was trained with in card=."
        )
    own_settings = stated_settings(scenario, road_id)
    for name in sorted(own_settings.keys() & settings.keys() & set(AGENT_SETTINGS)):
        if own_settings[name] != settings[name]:
            notify(f"{scenario.named('setting')[name].where} gives {agent.name} another {name} than its card does.")
    if not on_own_road and agent.card and agent.card.env == road_id:
        _note_other_traffic(agent, card_settings, {*settings, *own_settings}, notify)
    where = agent.card_where if settings else where
    road = stated_road(scenario, road_id, settings, where)
    if agent.card and "observation" not in own_settings:
        with located(agent.card_where):
            trained_on = make_road(agent.card.env, card_settings)
        observation = as_trained(road.config["observation"], trained_on, road)
        road = stated_road(scenario, road_id, settings | {"observation": observation}, where)
    with located(where):
        return road if on_own_road else road.at_full_length()


def _note_other_traffic(agent: Agent, card_settings: dict[str, Any], taken: set[str], notify: Notify) -> None:
    """Of the card's settings, those that neither it nor the scenario brings to the test."""
    usual = default_settings(agent.card.env) if agent.card else {}
    of_pictures = {*DRAWING, "offscreen_rendering", "screen_width", "screen_height", "real_time_rendering"}
    dropped = [
        f"{name} {value} (here {usual[name]})"
        for name, value in sorted(card_settings.items())
        if name not in taken | of_pictures and usual.get(name, value) != value
    ]
    if dropped:
        notify(
            f"{agent.name} was trained with other traffic or rewards than it is tested with: {', '.join(dropped)}. "
            "-D road=card would use its own."
        )


def _card_settings(agent: Agent, notify: Notify) -> dict[str, Any]:
    if agent.card is None:
        return {}
    leftovers: list[str] = []
    with located(agent.card_where):
        settings = check_settings(agent.card.env, agent.card.config, leftovers)
        if stray := sorted((agent.card.model_extra or {}).keys() & default_settings(agent.card.env).keys()):
            raise RoadworthyError(
                f'"{stray[0]}" is a road setting, and would be ignored here. Indent it under "config:".'
            )
    if leftovers:
        notify(f"{agent.card_where} has settings that {agent.card.env} does not use: {', '.join(leftovers)}.")
    return settings


def _agents_share(agent: Agent, card_settings: dict[str, Any], road_id: str, notify: Notify) -> dict[str, Any]:
    if agent.card is None:
        return {}
    made_for = agent.card.env
    if kind_of_road(made_for) != kind_of_road(road_id):
        raise RoadworthyError(
            f"{agent.name} was made for {made_for}, which is another kind of road than {road_id}. "
            "Run with -D road=card to test it on its own.",
            agent.card_where,
        )
    own, tested = class_of_road(made_for), class_of_road(road_id)
    if lost := [name for name in own_handling(own) if getattr(own, name) is not getattr(tested, name)]:
        raise RoadworthyError(
            f"{agent.name} was made for {made_for}, which has its own {' and '.join(lost)}, and would drive without "
            f"that on {road_id}. Run with -D road=card to test it on its own road.",
            agent.card_where,
        )
    if made_for != road_id:
        notify(f"{agent.name} was made for {made_for} and is tested on {road_id}; -D road=card would use its own road.")
    settings = default_settings(made_for) | card_settings
    pictured = ("show_trajectories",) if "Grayscale" in str(settings["observation"]) else ()
    return {name: settings[name] for name in (*AGENT_SETTINGS, *pictured)}
