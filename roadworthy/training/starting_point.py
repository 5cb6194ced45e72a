"""The model that `roadworthy improve` starts from: a new one, or the weights of an existing agent."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO

from roadworthy.agents.agent import Agent, load_agent
from roadworthy.agents.cards.card import card_path
from roadworthy.agents.networks.architecture import Architecture
from roadworthy.agents.networks.compatibility import Model
from roadworthy.agents.networks.extractors import VEHICLE_SET
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.sources import digests
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.training.recipes import Recipe


def _load(start: Path) -> tuple[Agent, Architecture]:
    return _load_once(start, tuple(digests([start, card_path(start)]).items()))


@lru_cache(maxsize=1)
def _load_once(start: Path, _contents: Hashable) -> tuple[Agent, Architecture]:
    agent = load_agent(start, start.name)
    if not isinstance(agent.model, Model) or not _is_plain(agent.model):
        raise RoadworthyError(
            "Training can only start from a PPO or A2C model with a plain MlpPolicy. Leave --start out.", str(start)
        )
    return agent, agent.model.architecture


def _is_plain(model: Model) -> bool:
    found = model.architecture
    wrapped = model.wrappers.scalings
    layered = found.extractor.weights and found.extractor.class_text != VEHICLE_SET
    extracted = layered or found.extractor.custom_name or found.spaces.observation_keys
    return found.algorithm in ("PPO", "A2C") and not (wrapped or extracted or found.squashed)


def road_of_start(start: Path) -> str | None:
    """The one that its card names."""
    card = _load(start)[0].card
    return card.env if card else None


def recipe_from(start: Path, recipe: Recipe) -> Recipe:
    """With the observation, actions and network of the agent, which its weights only make sense with."""
    agent, found = _load(start)
    card = agent.card
    with located(agent.card_where):
        road = make_road(card.env, check_settings(card.env, card.config, [])) if card else make_road(recipe.road.id)
    agent.on(road)
    network: dict[str, Any] = {
        "net_arch": [len(layer.bias) for layer in found.network.hidden],
        "activation": found.network.activation,
    }
    network["frame_stack"] = card.frame_stack if card else 1
    network["vehicle_set"] = len(found.extractor.weights.get("first.bias", ()))
    return replace(recipe, road=road, hyperparameters=recipe.hyperparameters.model_copy(update=network))


def take_weights(model: PPO, start: Path) -> None:
    """Only those that choose actions: the value of a state changes once violations cost something."""
    _, found = _load(start)
    network, policy = found.network, model.policy
    linears = [
        module
        for module in (*policy.mlp_extractor.policy_net, policy.action_net)
        if isinstance(module, torch.nn.Linear)
    ]
    for linear, layer in zip(linears, (*network.hidden, network.output), strict=True):
        linear.load_state_dict(layer.in_torch().state_dict())
    policy.features_extractor.load_state_dict(
        {name: torch.from_numpy(one) for name, one in found.extractor.weights.items()}
    )
    if isinstance(spread := found.log_deviation, np.ndarray) and spread.ndim == 1:
        policy.log_std.data[:] = torch.from_numpy(spread)
