"""A plain state_dict of dense layers as a model."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from gymnasium import spaces

from roadworthy.agents.cards.card import NetworkCard
from roadworthy.agents.cards.preprocessing import Wrappers, is_image
from roadworthy.agents.code import Code
from roadworthy.agents.networks.architecture import Architecture, Spaces
from roadworthy.agents.networks.compatibility import Model, flattens_first, observation_parts, refuse_sampling
from roadworthy.agents.networks.extractors import ExtractorRecipe
from roadworthy.agents.networks.layer_order import fits, inferred_order, is_within, stable_baselines_order
from roadworthy.agents.networks.network import ACTIVATIONS, Layer, Network
from roadworthy.core.arrays import Singles
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.policy import Policy
from roadworthy.simulation.roads.road import Road

_ONLY_TRAINS = re.compile(r"(^|\.)(\w*log_?std|critic\w*|\w+_target)(\.|$)")


def dense_layers(weights: dict[str, Singles]) -> dict[str, Layer]:
    layers = {}
    for name, matrix in weights.items():
        module, _, part = name.rpartition(".")
        if part == "weight" and matrix.ndim == 2:
            bias = weights.get(f"{name.removesuffix('weight')}bias", np.zeros(len(matrix), np.float32))
            if bias.shape == matrix.shape[:1]:
                layers[module] = Layer(np.ascontiguousarray(matrix.T), bias)
    return layers


def dense_network(weights: dict[str, Singles], card: NetworkCard) -> Network:
    activation = next((name for name in ACTIVATIONS if name.casefold() == card.activation.casefold()), None)
    if activation is None:
        raise RoadworthyError(
            f'The activation "{card.activation}" is not known. {suggestion(card.activation, ACTIVATIONS)}'
        )
    weights = {name: one for name, one in weights.items() if not any(is_within(name, part) for part in card.ignore)}
    layers = dense_layers(weights)
    for name in weights:
        module, _, part = name.rpartition(".")
        if not ((module in layers and part in ("weight", "bias")) or _ONLY_TRAINS.search(name)):
            raise RoadworthyError(
                f'"{name}" is not part of a dense layer. Export the network to ONNX, or add '
                f'"ignore: [{module or name}]" under "network" if that plays no part in choosing the action.'
            )
    chosen = [layers[name] for name in _order(layers, card)]
    return Network(tuple(chosen[:-1]), activation, chosen[-1])


def _order(layers: dict[str, Layer], card: NetworkCard) -> list[str]:
    prefix = f"{card.prefix.removesuffix('.')}." if card.prefix else ""
    within = {name: layer for name, layer in layers.items() if f"{name}.".startswith(prefix)}
    if not within:
        raise RoadworthyError(f'No dense layer lies under "{prefix}". The file has: {", ".join(layers) or "none"}.')
    if not card.layers:
        return stable_baselines_order(within) or inferred_order(within)
    order = [name if name in within else prefix + name for name in card.layers]
    for name in order:
        if name not in within:
            raise RoadworthyError(f'There is no dense layer "{name}". {suggestion(name, within)}')
    for first, second in pairwise(order):
        if not fits(layers[first], layers[second]):
            raise RoadworthyError(
                f'"{first}" gives {len(layers[first].bias)} values, but "{second}" takes '
                f'{len(layers[second].weights)}. Correct "layers" in the card.'
            )
    return order


@dataclass(frozen=True)
class DenseModel:
    network: Network
    wrappers: Wrappers
    output: str | None  # "tanh" or "clip", for continuous actions

    def on(self, road: Road, code: Code, sampled: bool = False) -> tuple[Policy, Road]:
        if sampled:
            refuse_sampling("A state_dict")
        parts, discrete = observation_parts(road), isinstance(road.action_space, spaces.Discrete)
        flatten = flattens_first(self.wrappers, parts)
        keys = () if flatten else tuple(key for key in parts if key is not None)
        architecture = Architecture(
            is_from_gym_0=False,
            algorithm="dense",
            version="",
            spaces=Spaces(None, keys, discrete, ()),
            extractor=ExtractorRecipe("", None, {}, scales_images=False),
            cells=(),
            network=self.network,
            mean_limit=np.inf,
            squashed=self.output == "tanh",
            log_deviation=None,
            exploration_rate=None,
            normalised=False,
        )
        driving = Model(architecture, replace(self.wrappers, flatten=flatten)).on(road, code)
        if any(map(is_image, parts.values())):
            raise RoadworthyError("A state_dict does not show how pixels were scaled. Export the network to ONNX.")
        if not discrete and self.output is None:
            raise RoadworthyError(
                'A state_dict does not show how its continuous actions are bounded. Under "network", add '
                '"output: tanh" if tanh follows the last layer, or "output: clip" if nothing does.'
            )
        return driving
