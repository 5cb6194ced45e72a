"""The card beside a model: NAME.yaml, which says what the model was made for."""

import pickle
from contextlib import suppress
from difflib import SequenceMatcher
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roadworthy.core.errors import RoadworthyError, nearest
from roadworthy.core.files import read_yaml

_PICKLE_START_BYTES = 1_000_000  # enough to reach the fields of a subclass, past the bounds of an image


class Card(BaseModel):
    """Keys other than these are kept, and mean nothing to Roadworthy."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format: Literal[1] = 1
    env: str
    config: dict[str, Any] = {}
    vec_normalize: str | Literal[False] | None = None  # the file of statistics; false if only rewards were scaled
    frame_stack: Annotated[int, Field(ge=1, le=64)] = 1
    draft: bool = False  # `roadworthy card` wrote it, and nobody has checked it


def agent_stem(model: Path) -> str:
    return model.stem if model.suffix.lower() in (".zip", ".py") else model.name


def card_path(model: Path) -> Path:
    """The card that the model has, or else the place for one."""
    options = [model.with_name(agent_stem(model) + suffix) for suffix in (".yaml", ".yml", ".YAML", ".YML")]
    return next((path for path in options if path.exists()), options[0])


def statistics_beside(model: Path) -> list[Path]:
    """Files that look like VecNormalize's statistics. Those named most like the model come first."""
    found = sorted(path for path in model.parent.glob("*") if _looks_like_statistics(path))
    return sorted(found, key=lambda path: -SequenceMatcher(None, agent_stem(model), path.stem).ratio())


def _looks_like_statistics(path: Path) -> bool:
    """By its content, whatever it is called; or by its name, in case it is damaged."""
    with suppress(OSError):
        if path.suffix not in (".zip", ".yaml") and path.is_file():  # a folder may hold a thousand models and cards
            with path.open("rb") as file:
                start = file.read(_PICKLE_START_BYTES) if file.read(1) == pickle.PROTO else b""
            return b"VecNormalize" in start or b"norm_obs" in start or fnmatch(path.name.casefold(), "*norm*.pkl")
    return False


def read_card(path: Path) -> Card:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise RoadworthyError('A card needs at least the line "env: highway-v0", with the id of its road.', str(path))
    fields = {str(key).strip().casefold(): value for key, value in content.items() if value is not None}
    for key in fields.keys() - Card.model_fields.keys():
        if match := nearest(key, Card.model_fields, 0.8):
            raise RoadworthyError(f'A card has no key "{key}". Did you mean "{match}"?', str(path))
    try:
        return Card.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise RoadworthyError(f'The card has no "{key}". Add a line like "env: highway-v0".', str(path)) from None
        raise RoadworthyError(f'The card\'s "{key}" is not usable. {problem["msg"]}.', str(path)) from None
