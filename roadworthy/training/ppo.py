"""Stable-Baselines3's PPO: set up from a recipe, and saved with its card."""

import io
import json
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import yaml
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack

from roadworthy.agents.vehicle_set import VehicleSet
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import write_together
from roadworthy.core.versions import versions
from roadworthy.simulation.roads.road import Road
from roadworthy.training.recipes import Hyperparameters, Recipe
from roadworthy.training.seeds import training_seeds
from roadworthy.training.vec_env import training_env

_NOT_PPOS = {
    "seed",
    "steps",
    "net_arch",
    "activation",
    "n_envs",
    "vehicle_set",
    "look_ahead_coef",
    "progress_share",
    "frame_stack",
}


def new_model(hyperparameters: Hyperparameters, env: VecEnv) -> PPO:
    torch.set_num_threads(1)  # small networks gain nothing from more, and the result would depend on their number
    # PPO's own `seed` would also seed the episodes, with the low seeds that evaluations use.
    set_random_seed(hyperparameters.seed)
    arguments = hyperparameters.model_dump(exclude=_NOT_PPOS)
    network: dict[str, Any] = {
        "net_arch": hyperparameters.net_arch,
        "activation_fn": getattr(torch.nn, hyperparameters.activation),
    }
    if width := hyperparameters.vehicle_set:
        if len(env.observation_space.shape or ()) != 2:
            raise RoadworthyError("vehicle_set needs a Kinematics observation. Set it to 0 in the recipe.")
        sizes = {"width": width, "frames": hyperparameters.frame_stack}
        network |= {"features_extractor_class": VehicleSet, "features_extractor_kwargs": sizes}
    if hyperparameters.frame_stack > 1:
        env = VecFrameStack(env, hyperparameters.frame_stack)
    policy = "MultiInputPolicy" if env.observation_space.shape is None else "MlpPolicy"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")
        return PPO(policy, env, policy_kwargs=network, device="cpu", **arguments)


def train(recipe: Recipe, folder: Path, report_progress: Callable[[int], None] = lambda steps: None) -> Path:
    settings = recipe.hyperparameters
    model = new_model(settings, training_env(recipe.road, settings.n_envs, training_seeds(settings.seed)))

    def on_step(*_: Any) -> bool:
        report_progress(model.num_timesteps)
        return True

    model.learn(settings.steps, on_step)
    path = folder / f"{recipe.name}.zip"
    save_agent(model, recipe.road, path, settings)
    return path


def save_agent(model: PPO, road: Road, path: Path, hyperparameters: Hyperparameters, **more: Any) -> None:
    """Without the optimiser's moments, which are two thirds of the file and which driving does not need."""
    optimiser, packed = model.policy.optimizer, io.BytesIO()
    moments, optimiser.state = optimiser.state, defaultdict(dict)
    model.save(packed)
    optimiser.state = moments
    training = {
        "algorithm": "PPO",
        "seed": hyperparameters.seed,
        "hyperparameters": hyperparameters.model_dump(exclude={"seed"}),
        **more,
        "versions": versions(),
    }
    card = {"format": 1, "env": road.id, "config": json.loads(road.changes), "training": training}
    if hyperparameters.frame_stack > 1:
        card["frame_stack"] = hyperparameters.frame_stack
    card_text = yaml.safe_dump(card, sort_keys=False, default_flow_style=None)
    write_together({path: packed.getvalue(), path.with_suffix(".yaml"): card_text.encode()})
