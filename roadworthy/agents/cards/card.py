"""The card beside a model: NAME.yaml, which says what the model was made for."""

import json
import pickle
import re
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roadworthy.agents.files.formats import MODEL_SUFFIXES, OTHER_SUFFIXES
from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.core.errors import RoadworthyError, located, nearest, suggestion
from roadworthy.core.files import read_yaml

_PICKLE_START_BYTES = 1_000_000  # enough to reach the fields of a subclass, past the bounds of an image
_SETTINGS_KEYS = ("env_kwargs", "env_config", "kwargs")
_WRAPPER_KEYS = ("wrapper", "wrappers", "env_wrapper", "env_wrappers", "vec_env_wrapper")
_MAX_DEPTH = 8  # YAML can refer to itself


class NetworkCard(BaseModel):
    """What a state_dict of dense layers does not show."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    activation: str
    key: str | None = None  # of the state_dict in a checkpoint
    prefix: str | None = None  # of the layers that choose the action
    layers: tuple[str, ...] = ()  # in the order in which they are applied
    ignore: tuple[str, ...] = ()  # entries that play no part in choosing it
    output: Literal["tanh", "clip"] | None = None  # what keeps continuous actions within -1 and 1


class OnnxCard(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    output: str  # the name of the one that holds the scores or actions


class Card(BaseModel):
    """Keys other than these are kept, and mean nothing to Roadworthy."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format: Literal[1] = 1
    env: str
    config: dict[str, Any] = {}
    vec_normalize: str | Literal[False] | None = None  # the file of statistics; false if only rewards were scaled
    frame_stack: Annotated[int, Field(ge=1, le=64)] = 1
    flatten: bool | None = None  # whether FlattenObservation came first, where the shapes do not show it
    grid_axes: Literal["xy", "yx"] | None = None  # of an OccupancyGrid; "yx" is that of highway-env before 1.9
    ignore_wrappers: tuple[str, ...] = ()  # those of training that changed neither observations nor actions
    network: NetworkCard | None = None
    onnx: OnnxCard | None = None
    draft: bool = False  # `roadworthy card` wrote it, and nobody has checked it


def plain(settings: Any) -> Any:
    """As a card's file would hold them, so that a tuple or an array equals its list."""
    return json.loads(json.dumps(settings, default=_plain_value))


def _plain_value(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def agent_stem(model: Path) -> str:
    return model.stem if model.suffix.lower() in (*MODEL_SUFFIXES, *OTHER_SUFFIXES, ".py") else model.name


def card_path(model: Path) -> Path:
    """The card that the model has, or else the place for one."""
    options = [model.with_name(agent_stem(model) + suffix) for suffix in (".yaml", ".yml", ".YAML", ".YML")]
    return next((path for path in options if path.exists()), options[0])


def statistics_beside(model: Path) -> list[Path]:
    """Files that look like VecNormalize's statistics. Those named most like the model come first."""
    found = sorted(path for path in model.parent.glob("*") if _looks_like_statistics(path))
    return sorted(found, key=lambda path: -SequenceMatcher(None, agent_stem(model), path.stem).ratio())


def is_of_another(statistics: Path, model: Path) -> bool:
    """Whether it is named after another model in the folder."""
    stems = (path.stem for path in model.parent.glob("*") if path.suffix.lower() in MODEL_SUFFIXES)
    name = statistics.stem
    named = [stem for stem in stems if stem in name and re.search(rf"(?<![^\W_]){re.escape(stem)}(?![^\W_])", name)]
    return bool(named) and max(named, key=len) != agent_stem(model)


def _looks_like_statistics(path: Path) -> bool:
    """By its content, whatever it is called; or by its name, in case it is damaged."""
    with suppress(OSError):
        if (
            path.suffix not in (*MODEL_SUFFIXES, ".yaml") and path.is_file()
        ):  # a folder may hold a thousand models and cards
            with path.open("rb") as file:
                start = file.read(_PICKLE_START_BYTES) if file.read(1) == pickle.PROTO else b""
            return b"VecNormalize" in start or b"norm_obs" in start or fnmatch(path.name.casefold(), "*norm*.pkl")
    return False


def read_card(path: Path, env: str | None = None) -> Card:
    with located(str(path)):
        return parse_card(read_yaml(path), env)


def parse_card(content: object, env: str | None = None) -> Card:
    """`env` is the road of a card that names none."""
    if not isinstance(content, Mapping):
        raise RoadworthyError('A card needs at least the line "env: highway-v0", with the id of its road.')
    fields = {str(key).strip().casefold(): value for key, value in content.items() if value is not None}
    if env:
        fields.setdefault("env", env)
    for key in sorted(fields.keys() - Card.model_fields.keys()):
        if match := nearest(key, Card.model_fields, 0.8):
            raise RoadworthyError(f'A card has no key "{key}". Did you mean "{match}"?')
        if key in NetworkCard.model_fields and key != "key" and "network" in fields:
            raise RoadworthyError(f'"{key}" would be ignored here. Indent it under "network:".')
        _refuse_ignored(key, fields[key])
    if isinstance(fields.get("vec_normalize"), Path):
        fields["vec_normalize"] = str(fields["vec_normalize"])
    try:
        return Card.model_validate(fields)
    except ValidationError as error:
        raise RoadworthyError(_first_problem(error)) from None


def _refuse_ignored(key: str, value: object) -> None:
    """A key of the user's own may hold anything but what decides how the agent drives."""
    if key in _WRAPPER_KEYS and value:
        raise RoadworthyError(
            f'"{key}" would be ignored: no wrapper is applied from a card. State frame_stack, flatten or '
            'vec_normalize, list those that change neither observations nor actions under "ignore_wrappers", or '
            "apply them in a function and name that as the agent."
        )
    if key in _SETTINGS_KEYS and value:
        raise RoadworthyError(f'"{key}" would be ignored. Put the road\'s settings directly under "config:".')
    if key != "training" and (setting := _agent_setting_in(value)):
        raise RoadworthyError(
            f'"{setting}" would be ignored under "{key}". Put it directly under "config:", or under "training:" if '
            "it is only a record."
        )


def _agent_setting_in(value: object, depth: int = 0) -> str | None:
    if isinstance(value, Mapping):
        if found := next((name for name in AGENT_SETTINGS if name in value), None):
            return found
        value = list(value.values())
    if not isinstance(value, list | tuple) or depth == _MAX_DEPTH:
        return None
    return next(filter(None, (_agent_setting_in(item, depth + 1) for item in value)), None)


def _first_problem(error: ValidationError) -> str:
    problem = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")  # a misspelt key is also missing
    key, inner = str(problem["loc"][0]), str(problem["loc"][-1])
    if problem["type"] == "extra_forbidden":
        known = NetworkCard.model_fields if key == "network" else OnnxCard.model_fields
        return f'The card\'s "{key}" has no key "{inner}". {suggestion(inner, known)}'
    if problem["type"] == "missing":
        example = {"env": "env: highway-v0", "network": "network: {activation: ReLU}", "onnx": "onnx: {output: NAME}"}
        return f'The card has no "{inner}". Add a line like "{example[key]}".'
    return f'The card\'s "{key}" is not usable. {problem["msg"]}.'
