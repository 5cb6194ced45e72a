"""`roadworthy card`: what a model file needs, a draft of its card, and whether the card fits."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from roadworthy.agents.agent import load_agent
from roadworthy.agents.cards.card import agent_stem, card_path, read_card, statistics_beside
from roadworthy.agents.cards.rl_zoo import ZooRun
from roadworthy.agents.code import Code
from roadworthy.agents.drafting.assumptions import assumptions
from roadworthy.agents.drafting.description import Description, describe
from roadworthy.agents.drafting.guessing import NOT_SHOWN, guess_action, guess_observation
from roadworthy.agents.networks.compatibility import Drivable, Incompatible
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import write_atomically
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.roads.catalogue import default_settings
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings

_LIKELY_ROADS = ("highway-v0", "intersection-v0", "parking-v0", "racetrack-v0", "u-turn-v0", "two-way-v0", "exit-v0")
_HEADER = """\
# A draft. The shapes in a model do not show what it was trained with, and a wrong guess changes how it drives.
# Replace env and config with what was given to gym.make(env, config=config) in training, then delete the last line.
# As drafted, it assumes:
"""


def inspect_model(path: Path, road_id: str | None, code: Code) -> Iterator[str]:
    """Lines for the user. Drafts a card if there is none, and raises if the one there is does not fit."""
    code.load()
    card_file = card_path(path)
    card = read_card(card_file) if card_file.exists() else None
    with located(str(path)):
        found = describe(path, card)
    yield from found.lines
    if card is None and ZooRun.of(path) is None:
        draft = _draft(found, path, road_id, code)
        assumed = "".join(f"#   {line}\n" for line in assumptions(draft))
        text = _HEADER + assumed + yaml.safe_dump(draft, sort_keys=False, default_flow_style=None)
        write_atomically(card_file, text)
        yield f"It had no card, so this draft is now in {card_file}:\n\n{text}"
        yield from _questions(draft)
        yield 'Correct what it assumes, delete "draft: true", and run this command again.'
        return
    agent = load_agent(path, agent_stem(path))
    assert agent.card is not None
    leftovers: list[str] = []
    with located(agent.card_where):
        tested_on = road_id or agent.card.env
        _, road = agent.on(make_road(tested_on, check_settings(tested_on, agent.card.config, leftovers)), code)
    lacking = uncovered(road)
    engine = (
        f"highway-env itself, since the compiled engine does not cover {lacking}" if lacking else "the compiled engine"
    )
    if leftovers:
        yield f"{road.id} does not use these settings of the card: {', '.join(leftovers)}."
    yield f"The shapes fit {road.id} as {agent.card_where} sets it up. It will run on {engine}."
    yield "Shapes cannot show a wrong road, decision rate, target speed, feature or range: those rest on the card."


def _draft(found: Description, path: Path, road_id: str | None, code: Code) -> dict[str, Any]:
    roads = [road_id] if road_id else _LIKELY_ROADS
    fitting = next((name for name in roads if found.model and _fits(found.model, name, code)), None)
    guessed = {"observation": guess_observation(found.shapes), "action": guess_action(found.shapes)}
    config = {} if fitting else {name: value for name, value in guessed.items() if value}
    card: dict[str, Any] = {"env": fitting or roads[0], "config": config, **found.needs}
    if statistics := statistics_beside(path):
        card["vec_normalize"] = statistics[0].name
    return card | {"draft": True}


def _fits(model: Drivable, road_id: str, code: Code) -> bool:
    road = make_road(road_id)
    try:
        model.on(road, code)
    except RoadworthyError as error:
        return not isinstance(error, Incompatible)  # the shapes fit, but it needs code
    return True


def _questions(draft: dict[str, Any]) -> Iterator[str]:
    settings = default_settings(draft["env"]) | draft["config"]
    kind = settings["observation"]["type"]
    yield f"Its observation looks like {kind}. The file does not show these, so state them as in training:"
    yield f"  observation: {NOT_SHOWN.get(kind, 'its options')}"
    if settings["action"]["type"] == "DiscreteMetaAction":
        yield "  action: target_speeds"
    else:
        yield "  action: acceleration_range, steering_range, longitudinal, lateral, dynamical"
    yield "  the road: env, policy_frequency, lanes_count"
    if "network" in draft:
        yield f"  network: {', '.join(draft['network'])}"
