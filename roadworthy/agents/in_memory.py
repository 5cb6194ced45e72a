"""Whatever Python code hands over as an agent. Models are copied, so neither side can change the other's."""

import copy
import hashlib
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from roadworthy.agents.agent import Agent, check_raw, dense_model, load_agent
from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.cards.stated_card import GivenCard, StatedCard
from roadworthy.agents.cards.training_env import TrainingEnv
from roadworthy.agents.code import Code
from roadworthy.agents.discovery import agent_names, bare, find_agents
from roadworthy.agents.files.archive import Archive, as_arrays
from roadworthy.agents.function import Function, GivenFunction
from roadworthy.agents.networks.architecture import Architecture, recognise
from roadworthy.agents.networks.compatibility import Drivable, Model
from roadworthy.agents.networks.copy_check import AS_FUNCTION, check_copy
from roadworthy.agents.networks.state_dict import state_dicts
from roadworthy.agents.networks.torch_model import TorchModel
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.sources import digests

_LIBRARIES = ("stable_baselines3.", "sb3_contrib.")
_SAVED_FIELDS = (  # what `recognise` reads of a saved model
    *("policy_class", "policy_kwargs", "observation_space", "action_space", "use_sde", "exploration_rate"),
    *("_last_obs", "_last_original_obs", "clip_range", "cg_max_steps", "policy_delay"),
)


def agent_from(
    given: object,
    *,
    name: str | None = None,
    card: Mapping[str, Any] | Path | None = None,
    batched: bool = False,
    code: Code = Code(),
) -> Agent:
    """From a path, a baseline, "file.py:function", a Stable-Baselines3 model, a torch module, weights or a callable."""
    code.load()
    owner = getattr(given, "__self__", given)  # of a method
    if isinstance(loaded := getattr(owner, "agent", None), Agent):  # a LoadedAgent
        if card is not None:
            raise RoadworthyError("A loaded agent already has its card. Give card= to load_agent instead.")
        return replace(loaded, name=name or loaded.name)
    if isinstance(given, str | os.PathLike):
        return _named(os.fspath(given), name, card, batched)
    name = name or ("state_dict" if isinstance(given, Mapping) else getattr(given, "__name__", type(given).__name__))
    with located(name):
        if _is_a(given, "stable_baselines3.common.base_class", "BaseAlgorithm"):
            return _of_algorithm(given, name, card, code)
        stated = StatedCard.given(card, name)
        if _is_a(owner, "stable_baselines3.common.base_class", "BaseAlgorithm"):
            raise RoadworthyError("A model's predict() samples, and lacks its wrappers. Give the model itself.")
        if _is_a(owner, "stable_baselines3.common.policies", "BasePolicy"):
            raise RoadworthyError("This is a model's policy, which samples when it is called. Give the model itself.")
        if _is_a(given, "torch.nn", "Module"):
            return _with_weights(name, stated, TorchModel.of(given, stated.wrappers()), given.state_dict())  # type: ignore[attr-defined]
        if isinstance(given, Mapping):
            if not any(state_dicts(given)):
                raise RoadworthyError("A dictionary without layers is no agent. Give a module, or its state_dict().")
            return _with_weights(name, stated, dense_model(copy.deepcopy(given), stated), given)
        if isinstance(given, type) or not callable(given):
            raise RoadworthyError(
                f"{given!r:.60} is no agent. Give a path, a baseline, a Stable-Baselines3 model, a torch module, or a "
                "function from an observation to an action."
            )
    check_raw(stated)
    return Agent(name, None, stated.file, stated.card, function=GivenFunction(given, name, batched))


def _is_a(given: object, module: str, name: str) -> bool:
    """Without importing torch for an agent that does not need it."""
    return module in sys.modules and isinstance(given, getattr(sys.modules[module], name))


def _named(text: str, name: str | None, card: GivenCard | None, batched: bool) -> Agent:
    names = agent_names(find_agents(text))
    if len(names) > 1:
        raise RoadworthyError(f'"{text}" stands for {len(names)} agents: {", ".join(names.values())}. Name one.')
    ((source, own_name),) = names.items()
    agent = load_agent(source, name or own_name, card)
    if batched and isinstance(function := bare(source), Function):
        return replace(agent, function=GivenFunction(function.load(), agent.name, batched))
    return agent


def _of_algorithm(algorithm: Any, name: str, given: GivenCard | None, code: Code) -> Agent:
    architecture = _architecture(algorithm)
    env = None if algorithm.get_env() is None else TrainingEnv(algorithm.get_env())
    stated = StatedCard.given(given, name, env.road_id if env else None)
    if architecture.normalised and not (env and env.is_normalised):
        stated.require_statistics("FILE.pkl")
    wrappers = stated.wrappers()
    if env:
        wrappers = _joined(stated, wrappers, env.wrappers(stated.card.ignore_wrappers if stated.card else ()))
        stated = replace(stated, card=env.card(stated.card).model_copy(update={"frame_stack": wrappers.frames}))
    check_copy(algorithm, architecture, code)
    agent = _with_weights(name, stated, Model(architecture, wrappers), algorithm.policy.state_dict())
    return replace(agent, notes=env.notes(name)) if env else agent


def _joined(stated: StatedCard, said: Wrappers, seen: Wrappers) -> Wrappers:
    """What the card says and what the environment shows, which must agree."""
    card = stated.card
    if card and card.vec_normalize is False and seen.scalings:
        raise RoadworthyError(
            'Its environment scales observations, but the card says "vec_normalize: false". Remove that.'
        )
    if (
        card
        and card.vec_normalize
        and not all(key in said.scalings and one.is_like(said.scalings[key]) for key, one in seen.scalings.items())
    ):
        raise RoadworthyError(
            f"Its environment has other statistics than {card.vec_normalize}. Leave vec_normalize out of the card."
        )
    if card and "frame_stack" in card.model_fields_set and said.frames != seen.frames:
        raise RoadworthyError(
            f"Its environment has the frame_stack {seen.frames}, but the card says {said.frames}. "
            "Leave that out of the card."
        )
    return replace(said, scalings=said.scalings or seen.scalings, frames=seen.frames)


def _architecture(algorithm: Any) -> Architecture:
    from stable_baselines3 import __version__
    from stable_baselines3.common.save_util import data_to_json

    policy_class = type(algorithm.policy)
    for part in (policy_class, algorithm.predict):
        if not part.__module__.startswith(_LIBRARIES):
            raise RoadworthyError(
                f"{part.__qualname__} is your own, so Roadworthy cannot tell how it acts. {AS_FUNCTION}"
            )
    fields = {name: value for name, value in vars(algorithm).items() if name in _SAVED_FIELDS}
    arguments = dict(algorithm.policy_kwargs)
    extractor_arguments = arguments.pop("features_extractor_kwargs", None)
    data = json.loads(data_to_json(fields | {"policy_kwargs": arguments}))
    found = recognise(Archive(data, as_arrays(algorithm.policy.state_dict()), __version__))
    known_class = arguments.get("features_extractor_class")
    return replace(found, extractor=replace(found.extractor, arguments=extractor_arguments, known_class=known_class))


def _with_weights(name: str, stated: StatedCard, model: Drivable, weights: Mapping[Any, Any]) -> Agent:
    digest = hashlib.sha256()
    for key, tensor in weights.items():
        if hasattr(tensor, "detach"):
            digest.update(f"{key}{tuple(tensor.shape)}".encode() + tensor.detach().cpu().double().numpy().tobytes())
    files = digests(stated.files)
    by_name = (("weights", digest.hexdigest()), *((Path(path).name, str(value)) for path, value in files.items()))
    return Agent(name, None, stated.file, stated.card, model, by_name, files)
