"""What a model file shows by itself, before it has a card."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from roadworthy.agents.cards.card import Card, NetworkCard
from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.drafting.guessing import Shapes
from roadworthy.agents.files.archive import read_archive
from roadworthy.agents.files.formats import Format, format_of
from roadworthy.agents.networks.architecture import recognise
from roadworthy.agents.networks.compatibility import MASKS, Drivable, Model
from roadworthy.agents.networks.dense import DenseModel, dense_network
from roadworthy.agents.networks.network import Network
from roadworthy.agents.networks.onnx_model import OnnxModel, observation_shape, read_onnx
from roadworthy.agents.networks.state_dict import read_checkpoint, state_dict_in
from roadworthy.core.errors import RoadworthyError

_SMALLEST_PICTURE = 32  # pixels a side; a grid of occupancy is smaller


@dataclass(frozen=True)
class Description:
    lines: list[str]
    shapes: Shapes
    model: Drivable | None
    needs: dict[str, Any] = field(default_factory=dict)  # keys of its card, with the likeliest values


def describe(path: Path, card: Card | None) -> Description:
    match format_of(path):
        case Format.STABLE_BASELINES:
            return _of_stable_baselines(path)
        case Format.STATE_DICT:
            return _of_state_dict(path, card.network if card else None)
        case Format.ONNX:
            return _of_onnx(path)


def _widths(network: Network) -> str:
    return ", ".join(str(len(layer.bias)) for layer in network.hidden) or "none"


def _of_stable_baselines(path: Path) -> Description:
    model = Model(found := recognise(read_archive(path)))
    lines = [
        f"{found.algorithm}, saved by Stable-Baselines3 {found.version}.",
        f"Its hidden layers: {_widths(found.network)} ({found.network.activation}).",
        f"It takes {model.observations}, and gives {model.actions}.",
    ]
    if found.normalised:
        lines.append("It needs its VecNormalize statistics: vec_normalize in the card.")
    if found.extractor.custom_name:
        lines.append(f"It needs the class {found.extractor.custom_name}: -D code=FILE.py.")
    if found.algorithm == "MaskablePPO":
        lines.append(f"It needs a function {MASKS}(env): -D code=FILE.py.")
    stated = found.spaces
    shapes = Shapes(
        stated.observation_shape,
        found.network.outputs,
        stated.discrete,
        stated.observation_keys,
        stated.observation_bounds,
        stated.pixels,
    )
    return Description(lines, shapes, model, {"vec_normalize": "vecnormalize.pkl"} if found.normalised else {})


def _of_state_dict(path: Path, stated: NetworkCard | None) -> Description:
    checkpoint, card = read_checkpoint(path), stated or NetworkCard(activation="ReLU")
    lines, needs = ["A PyTorch state_dict."], {"activation": "ReLU"}
    try:
        network = dense_network(state_dict_in(checkpoint, card), card)
    except RoadworthyError as error:
        if stated:
            raise
        return Description([*lines, error.message], Shapes(None, None), None, {"network": needs})
    lines += [
        f"Its hidden layers: {_widths(network)}.",
        f"It takes {network.inputs} numbers, and gives {network.outputs}.",
    ]
    if network.outputs <= 2:
        needs["output"] = "tanh"
    model = DenseModel(network, Wrappers(), "tanh")
    return Description(lines, Shapes((network.inputs,), network.outputs), model, {"network": needs})


def _of_onnx(path: Path) -> Description:
    graph = read_onnx(path)
    takes, gives = (
        ", ".join(f"{port.name} {port.shape}".replace("None", "any") for port in ports)
        for ports in (graph.inputs, graph.outputs)
    )
    shape, first = tuple(size or 1 for size in observation_shape(graph.inputs[0])), graph.outputs[0]
    shapes = Shapes(
        shape,
        first.shape[-1] if first.shape and first.dtype.startswith("float") else None,
        keys=tuple(port.name for port in graph.inputs) if len(graph.inputs) > 1 else (),
        pixels=len(shape) == 3 and min(shape[1:]) >= _SMALLEST_PICTURE,
    )
    return Description(
        ["An ONNX model.", f"It takes {takes}, and gives {gives}."], shapes, OnnxModel(graph, Wrappers())
    )
