"""The model that `roadworthy improve` starts from: a new one, or the weights of an existing agent."""

from dataclasses import replace
from pathlib import Path

import torch
from stable_baselines3 import PPO

from roadworthy.agents.agent import load_agent
from roadworthy.agents.archive import read_archive
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.simulation.road import make_road
from roadworthy.simulation.settings import check_settings
from roadworthy.training.recipes import Recipe


def recipe_from(start: Path, recipe: Recipe) -> Recipe:
    """With the observation, actions and network of the agent, which its weights only make sense with."""
    agent = load_agent(start, start.name)
    assert agent.model is not None
    found, card = agent.model.architecture, agent.card
    plain = not (
        agent.model.scalings
        or agent.model.frames > 1
        or found.extractor.weights
        or found.extractor.custom_name
        or found.squashed
    )
    if found.algorithm not in ("PPO", "A2C") or not plain or found.spaces.observation_keys:
        raise RoadworthyError(
            "Training can only start from a PPO or A2C model with a plain MlpPolicy. Leave --start out.", str(start)
        )
    with located(agent.card_where):
        road = make_road(card.env, check_settings(card.env, card.config, [])) if card else make_road(recipe.road.id)
    agent.on(road)
    network = {"net_arch": [len(layer.bias) for layer in found.network.hidden], "activation": found.network.activation}
    return replace(recipe, road=road, hyperparameters=recipe.hyperparameters.model_copy(update=network))


def take_weights(model: PPO, start: Path) -> None:
    """Only those that choose actions: the value of a state changes once violations cost something."""
    agent = load_agent(start, start.name)
    assert agent.model is not None
    network, policy = agent.model.architecture.network, model.policy
    linears = [
        module
        for module in (*policy.mlp_extractor.policy_net, policy.action_net)
        if isinstance(module, torch.nn.Linear)
    ]
    for linear, layer in zip(linears, (*network.hidden, network.output), strict=True):
        linear.load_state_dict({"weight": torch.from_numpy(layer.weights.T), "bias": torch.from_numpy(layer.bias)})
    if (spread := read_archive(start).weights.get("log_std")) is not None and spread.ndim == 1:
        policy.log_std.data[:] = torch.from_numpy(spread)
