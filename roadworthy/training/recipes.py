"""The file that lists agents to train: a road, hyper-parameters that they share, and each one's own."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roadworthy.agents.networks.network import ACTIVATIONS
from roadworthy.core.errors import RoadworthyError, located, suggestion
from roadworthy.core.files import read_yaml
from roadworthy.simulation.roads.road import Road, make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.training.seeds import MAX_RUN_SEED

Model = TypeVar("Model", bound=BaseModel)

DEFAULT_RECIPE = Path(__file__).with_name("improve.yaml")

_Share = Annotated[float, Field(ge=0, le=1)]


class Hyperparameters(BaseModel):
    """Those of Stable-Baselines3's PPO go by its names."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: Annotated[int, Field(ge=0, lt=MAX_RUN_SEED)] = 0
    steps: Annotated[int, Field(ge=1, le=10**10)] = 100_000
    net_arch: Annotated[list[Annotated[int, Field(ge=1, le=4_096)]], Field(max_length=16)] = [256, 256]
    activation: Annotated[str, Field(pattern=f"^({'|'.join(ACTIVATIONS)})$")] = "Tanh"
    vehicle_set: Annotated[int, Field(ge=0, le=4_096)] = 0  # the width of that extractor; 0 flattens the observation
    look_ahead_coef: Annotated[float, Field(ge=0, le=100)] = 0.0  # of the loss on unsafe actions, in `improve`
    progress_share: _Share = 0.0  # of the reward in `improve` that is for the distance driven, and not the road's own
    frame_stack: Annotated[int, Field(ge=1, le=64)] = 1
    n_envs: Annotated[int, Field(ge=1, le=4_096)] = 16
    n_steps: Annotated[int, Field(ge=2, le=16_384)] = 128
    batch_size: Annotated[int, Field(ge=2)] = 256
    n_epochs: Annotated[int, Field(ge=1)] = 10
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 5e-4
    gamma: _Share = 0.8
    gae_lambda: _Share = 0.95
    clip_range: _Share = 0.2
    ent_coef: _Share = 0.0


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    env: str = "highway-v0"
    config: dict[str, Any] = {}
    common: dict[str, Any] = {}
    agents: Annotated[dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], dict[str, Any] | None], Field(min_length=1)]


@dataclass(frozen=True)
class Recipe:
    name: str
    road: Road
    hyperparameters: Hyperparameters

    def but(self, **changes: Any) -> "Recipe":
        """With those hyper-parameters that are not None."""
        given = {name: value for name, value in changes.items() if value is not None}
        return replace(self, hyperparameters=validated(Hyperparameters, self.hyperparameters.model_dump() | given))


def read_recipes(path: Path) -> list[Recipe]:
    with located(str(path)):
        file = validated(_File, read_yaml(path))
        road = make_road(file.env, check_settings(file.env, file.config))
        return [
            Recipe(name, road, validated(Hyperparameters, file.common | (own or {})))
            for name, own in file.agents.items()
        ]


def validated(model: type[Model], content: Any) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problem = next((item for item in error.errors() if item["type"] == "extra_forbidden"), error.errors()[0])
        key = ".".join(map(str, problem["loc"])) or "the file"
        if problem["type"] == "extra_forbidden":
            raise RoadworthyError(f'There is no key "{key}". {suggestion(key, model.model_fields)}') from None
        raise RoadworthyError(f'"{key}" is not usable. {problem["msg"]}.') from None
