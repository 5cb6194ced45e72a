"""From prepared observations to the features that the dense layers take."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.cards.preprocessing import is_image
from roadworthy.agents.code import Code
from roadworthy.agents.networks.network import Layer, Network
from roadworthy.core.arrays import Singles
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.isolation import generators_preserved

Parts = dict[str | None, NDArray[Any]]  # by key; None for an observation that has no keys
Extract = Callable[[Parts], Singles]

VEHICLE_SET = "<class 'roadworthy.agents.vehicle_set.VehicleSet'>"
REMEMBERED = 4  # the nearest vehicles of each earlier frame, which VehicleSet takes in
_MAGNIFICATION = 12  # of small differences, such as the few metres that decide whether a lane is free
_BUILT_IN = "stable_baselines3.common.torch_layers"


@dataclass(frozen=True)
class ExtractorRecipe:
    class_text: str  # as the file names the class; empty for the policy's default
    arguments: Any
    weights: dict[str, Singles]
    scales_images: bool
    known_class: type | None = None  # of a model in memory

    @property
    def custom_name(self) -> str | None:
        if self.class_text == VEHICLE_SET:
            return None
        match = re.fullmatch(r"<class '([\w.<>]+)\.(\w+)'>", self.class_text)
        return (
            None if not self.class_text or (match and match[1] == _BUILT_IN) else match[2] if match else self.class_text
        )


def build_extractor(recipe: ExtractorRecipe, shapes: dict[str | None, spaces.Box], code: Code) -> tuple[Extract, int]:
    """The function, and how many features it gives. Only extractors with layers of their own need torch."""
    if recipe.class_text == VEHICLE_SET:
        return _vehicle_set(recipe.weights, shapes)
    if not recipe.weights and not recipe.custom_name:
        divisors = {key: 255 if recipe.scales_images and is_image(space) else 1 for key, space in shapes.items()}
        return partial(_flattened, divisors), sum(int(np.prod(space.shape)) for space in shapes.values())
    import torch
    from stable_baselines3.common import torch_layers

    space: Any = shapes.get(None) or spaces.Dict([(str(key), part) for key, part in shapes.items()])
    usual = torch_layers.NatureCNN if None in shapes else torch_layers.CombinedExtractor
    builder: Any = (recipe.known_class or _named_class(recipe.custom_name, code)) if recipe.custom_name else usual
    try:
        arguments = ast.literal_eval(recipe.arguments) if isinstance(recipe.arguments, str) else recipe.arguments
        unscaled = {"normalized_image": True} if builder is usual and not recipe.scales_images else {}
        with generators_preserved():
            module = builder(space, **(unscaled | (arguments or {})))
        module.load_state_dict({name: torch.from_numpy(values) for name, values in recipe.weights.items()})
    except Exception as error:
        cause = " ".join(str(error).split())[:200]
        raise RoadworthyError(f"{builder.__name__} does not fit the model's weights and {space} ({cause}).") from None
    return partial(_through_torch, module.eval(), space, recipe.scales_images), int(module.features_dim)


def _vehicle_set(weights: dict[str, Singles], shapes: dict[str | None, spaces.Box]) -> tuple[Extract, int]:
    """In NumPy, since importing torch takes longer than a thousand episodes."""
    shape = shapes[None].shape if None in shapes else ()
    width, inputs = (*weights.get("first.weight", np.zeros((0, 0))).shape, 0, 0)[:2]
    expected = {"first.weight": (width, inputs), "second.weight": (width, width)}
    expected_biases = dict.fromkeys(("first.bias", "second.bias"), (width,))
    columns = inputs // 3
    whole = columns and inputs % 3 == 1 and len(shape) == 2 and shape[1] % columns == 0
    if not whole or {name: one.shape for name, one in weights.items()} != expected | expected_biases:
        raise RoadworthyError(f"VehicleSet does not fit the model's weights and observations of shape {shape}.")
    layers = [Layer(weights[f"{name}.weight"].T.copy(), weights[f"{name}.bias"]) for name in ("first", "second")]
    return partial(_pooled, Network((layers[0],), "ReLU", layers[1]), columns), width + columns


def vehicle_pairs(observations: NDArray[Any], columns: int) -> tuple[Singles, Singles]:
    """VehicleSet's inputs: [episode, vehicle, input], and the agent's latest row.

    A vehicle's inputs are its row, the same magnified, the agent's row, and the age of the frame.
    """
    frames = np.split(observations, observations.shape[2] // columns, axis=2)[::-1]
    sets = []
    for age, frame in enumerate(frames):
        others = frame[:, 1 : REMEMBERED + 1] if age else frame[:, 1:]
        pairs = np.empty((*others.shape[:2], 3 * columns + 1), np.float32)
        pairs[..., :columns], pairs[..., columns : 2 * columns] = others, np.clip(_MAGNIFICATION * others, -2, 2)
        pairs[..., 2 * columns : -1], pairs[..., -1] = frame[:, :1], age
        sets.append(pairs)
    return np.concatenate(sets, axis=1), np.array(frames[0][:, 0], np.float32)


def _pooled(network: Network, columns: int, parts: Parts) -> Singles:
    pairs, own = vehicle_pairs(parts[None], columns)
    each = network(pairs.swapaxes(0, 1).reshape(-1, pairs.shape[2])).reshape(pairs.shape[1], len(own), -1)
    return np.hstack([each.max(axis=0, initial=0), own])


def _named_class(name: str, code: Code) -> Any:
    import torch

    found = code.find(name)
    if not (isinstance(found, type) and issubclass(found, torch.nn.Module)):
        raise RoadworthyError(
            f"The model uses the feature extractor {name}, and no code from a model is run. "
            "Name the file that defines that class, with -D code=FILE.py."
        )
    return found


def _flattened(divisors: dict[str | None, int], parts: Parts) -> Singles:
    columns: list[NDArray[Any]] = [
        parts[key].reshape(len(parts[key]), -1).astype(np.float32, copy=False) for key in divisors
    ]
    columns = [column if by == 1 else column / by for column, by in zip(columns, divisors.values(), strict=True)]
    return columns[0] if len(columns) == 1 else np.hstack(columns)


def _through_torch(module: Any, space: spaces.Space[Any], scales_images: bool, parts: Parts) -> Singles:
    import torch
    from stable_baselines3.common.preprocessing import preprocess_obs

    tensors: Any = {key: torch.from_numpy(np.ascontiguousarray(part)) for key, part in parts.items()}
    with torch.no_grad():
        return np.asarray(module(preprocess_obs(tensors.get(None, tensors), space, scales_images)))
