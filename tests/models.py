"""Small Stable-Baselines3 models, made on the spot."""

import json
import warnings
import zipfile
from itertools import pairwise

import torch
import yaml
from stable_baselines3 import PPO

from roadworthy.simulation.roads.catalogue import make_env


def untrained(algorithm=PPO, env="highway-fast-v0", config=None, policy="MlpPolicy", seed=0, **arguments):
    """With weights large enough for its actions to vary."""
    env = make_env(env, config or {}) if isinstance(env, str) else env
    model = algorithm(policy, env, seed=seed, device="cpu", **arguments)
    with torch.no_grad():
        for name, weights in model.policy.named_parameters():
            if "log_std" not in name:
                weights.normal_(std=1.5 / max(weights[0].numel(), 9) ** 0.5)
    return model


def save(model, path, env="highway-fast-v0", config=None, **card):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        model.save(file)
    if env:
        card_path = path.with_name(path.name.removesuffix(".zip") + ".yaml")
        card_path.write_text(yaml.safe_dump({"env": env, "config": config or {}, **card}))
    return path


def rewrite(path, edit_data=None, **members):
    """Change the JSON in a saved model, or replace files in it (`policy` stands for policy.pth)."""
    with zipfile.ZipFile(path) as file:
        contents = {name: file.read(name) for name in file.namelist()}
    if edit_data:
        data = json.loads(contents["data"])
        edit_data(data)
        contents["data"] = json.dumps(data)
    contents |= {f"{name}.pth": content for name, content in members.items()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in contents.items():
            file.writestr(name, content)


def plain_loop(predict, env, config, seeds):
    """Rewards, crashes and lengths of episodes, as any gymnasium user would get them."""
    env, episodes = make_env(env, config or {}), []
    for seed in seeds:
        (observation, info), total, steps, over = env.reset(seed=seed), 0.0, 0, False
        while not over:
            observation, reward, terminated, truncated, info = env.step(predict(observation))
            total, steps, over = total + reward, steps + 1, terminated or truncated
        episodes.append((total, info["crashed"], steps))
    rewards, crashes, lengths = zip(*episodes, strict=True)
    return {"mean_reward": sum(rewards) / len(rewards), "collisions": sum(crashes), "decisions": sum(lengths)}


def write_card(path, env="highway-fast-v0", **card):
    path.with_suffix(".yaml").write_text(yaml.safe_dump({"env": env, **card}))
    return path


def save_weights(content, path, config=None, **network):
    torch.save(content, path)
    return write_card(path, config=config or {}, network={"activation": "ReLU", **network})


def export(module, path, shape=(1, 5, 5), dynamic=False, **card):
    axes = {"observation": {0: "batch"}} if dynamic else None
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module, (torch.zeros(shape),), path, input_names=["observation"], dynamic_axes=axes, dynamo=False
        )
    return write_card(path, **card)


def dense(*widths, bias=True, seed=0):
    torch.manual_seed(seed)
    layers = [torch.nn.Linear(*pair, bias=bias) for pair in pairwise(widths)]
    for layer in layers:
        torch.nn.init.normal_(layer.weight, std=1.5 / layer.in_features**0.5)
    return torch.nn.Sequential(*[part for layer in layers for part in (layer, torch.nn.ReLU())][:-1])
