"""The card beside a model: NAME.yaml, which says what the model was made for."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roadworthy.errors import RoadworthyError, nearest
from roadworthy.files import read_yaml


class Card(BaseModel):
    """Keys other than these are kept, and mean nothing to Roadworthy."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format: Literal[1] = 1
    env: str
    config: dict[str, Any] = {}
    vec_normalize: str | Literal[False] | None = None  # the file of statistics; false if only rewards were scaled
    frame_stack: Annotated[int, Field(ge=1, le=64)] = 1
    draft: bool = False  # `roadworthy card` had to guess


def agent_stem(model: Path) -> str:
    return model.stem if model.suffix.lower() in (".zip", ".py") else model.name


def card_path(model: Path) -> Path:
    """The card that the model has, or else the place for one."""
    options = [model.with_name(agent_stem(model) + suffix) for suffix in (".yaml", ".yml", ".YAML", ".YML")]
    return next((path for path in options if path.exists()), options[0])


def statistics_beside(model: Path) -> list[Path]:
    """Files that look like VecNormalize's statistics."""
    return sorted(path for path in model.parent.glob("*.pkl") if "norm" in path.name.casefold())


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
