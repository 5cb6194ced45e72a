"""`roadworthy card`: what a model file needs, a draft of its card, and whether the card fits."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from roadworthy.agents.agent import load_agent
from roadworthy.agents.architecture import recognise
from roadworthy.agents.archive import read_archive
from roadworthy.agents.assumptions import assumptions
from roadworthy.agents.card import agent_stem, card_path, statistics_beside
from roadworthy.agents.code import Code
from roadworthy.agents.compatibility import MASKS, Incompatible, Model
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.files import write_atomically
from roadworthy.simulation.compiled.engine import uncovered
from roadworthy.simulation.road import make_road
from roadworthy.simulation.settings import MAX_VEHICLES, check_settings

_LIKELY_ROADS = ("highway-v0", "intersection-v0", "parking-v0", "racetrack-v0", "u-turn-v0", "two-way-v0", "exit-v0")
_USUAL_FEATURES = ["presence", "x", "y", "vx", "vy", "cos_h", "sin_h", "heading", "long_off", "lat_off", "ang_off"]
_HEADER = """\
# A draft. The shapes in a model do not show what it was trained with, and a wrong guess changes how it drives.
# Replace env and config with what was given to gym.make(env, config=config) in training, then delete the last line.
# As drafted, it assumes:
"""


def inspect_model(path: Path, road_id: str | None, code: Code) -> Iterator[str]:
    """Lines for the user. Drafts a card if there is none, and raises if the one there is does not fit."""
    code.load()
    with located(str(path)):
        model = Model(recognise(read_archive(path)))
    yield from _description(model)
    card_file = card_path(path)
    if not card_file.exists():
        draft = _draft(model, path, road_id, code)
        assumed = "".join(f"#   {line}\n" for line in assumptions(draft))
        text = _HEADER + assumed + yaml.safe_dump(draft, sort_keys=False, default_flow_style=None)
        write_atomically(card_file, text)
        yield f"It had no card, so this draft is now in {card_file}:\n\n{text}"
        yield 'Correct what it assumes, delete "draft: true", and run this command again.'
        return
    agent = load_agent(path, agent_stem(path))
    assert agent.card is not None
    leftovers: list[str] = []
    with located(str(card_file)):
        tested_on = road_id or agent.card.env
        _, road = agent.on(make_road(tested_on, check_settings(tested_on, agent.card.config, leftovers)), code)
    lacking = uncovered(road)
    engine = (
        f"highway-env itself, since the compiled engine does not cover {lacking}" if lacking else "the compiled engine"
    )
    if leftovers:
        yield f"{road.id} does not use these settings of the card: {', '.join(leftovers)}."
    yield f"The shapes fit {road.id} as {card_file} sets it up. It will run on {engine}."
    yield "Shapes cannot show a wrong road, decision rate, target speed, feature or range: those rest on the card."


def _description(model: Model) -> Iterator[str]:
    found = model.architecture
    widths = ", ".join(str(len(layer.bias)) for layer in found.network.hidden) or "none"
    yield f"{found.algorithm}, saved by Stable-Baselines3 {found.version}."
    yield f"Its hidden layers: {widths} ({found.network.activation})."
    yield f"It takes {model.observations}, and gives {model.actions}."
    if found.normalised:
        yield "It needs its VecNormalize statistics: vec_normalize in the card."
    if found.extractor.custom_name:
        yield f"It needs the class {found.extractor.custom_name}: -D code=FILE.py."
    if found.algorithm == "MaskablePPO":
        yield f"It needs a function {MASKS}(env): -D code=FILE.py."


def _draft(model: Model, path: Path, road_id: str | None, code: Code) -> dict[str, Any]:
    fitting = next((name for name in ([road_id] if road_id else _LIKELY_ROADS) if _fits(model, name, code)), None)
    card: dict[str, Any] = {"env": fitting or road_id or _LIKELY_ROADS[0], "config": {} if fitting else _guess(model)}
    statistics = statistics_beside(path)
    if model.architecture.normalised or statistics:
        card["vec_normalize"] = statistics[0].name if statistics else "vecnormalize.pkl"
    return card | {"draft": True}


def _fits(model: Model, road_id: str, code: Code) -> bool:
    road = make_road(road_id)
    try:
        model.on(road, code)
    except RoadworthyError as error:
        return not isinstance(error, Incompatible)  # the shapes fit, but it needs code
    return True


def _guess(model: Model) -> dict[str, Any]:
    stated, outputs = model.architecture.spaces, model.architecture.network.outputs
    config: dict[str, Any] = {}
    match stated.observation_shape:
        case (rows, columns) if columns <= len(_USUAL_FEATURES) and rows <= MAX_VEHICLES:
            config["observation"] = {
                "type": "Kinematics",
                "vehicles_count": rows,
                "features": _USUAL_FEATURES[:columns],
            }
        case (frames, width, height) if model.architecture.extractor.weights:
            picture = {"observation_shape": [width, height], "stack_size": frames, "weights": [0.2989, 0.587, 0.114]}
            config["observation"] = {"type": "GrayscaleObservation", **picture}
    if not stated.discrete:
        config["action"] = {"type": "ContinuousAction", "longitudinal": outputs == 2}
    elif outputs != 5:
        config["action"] = (
            {"type": "DiscreteMetaAction", "lateral": False} if outputs == 3 else {"type": "DiscreteAction"}
        )
    return config
