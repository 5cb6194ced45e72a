"""The roads that highway-env and the user's code register, and how to make one that nothing has influenced."""

import copy
import inspect
import os
import re
from functools import cache
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator
from highway_env.envs.common.abstract import AbstractEnv

from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.simulation.roads.class_constants import Constants, OwnConstants, in_force

HIGHWAYS = ("highway-v0", "highway-fast-v0")

# Straight multi-lane roads: an agent made for one can be tested on the others.
_MOTORWAYS = {"highway_env", "merge_env", "exit_env"}
_STEP_LIMITS = {"two-way-v0": 15}
_HANDLING = ("step", "reset", "define_spaces", "_simulate")


def road_ids() -> list[str]:
    """Whatever Gymnasium did not register itself, highway-env or the user's own code did."""
    return [key for key, spec in gymnasium.registry.items() if _is_road(spec)]


def _is_road(spec: EnvSpec) -> bool:
    entry = spec.entry_point if isinstance(spec.entry_point, str) else getattr(spec.entry_point, "__module__", "")
    return spec.entry_point is not None and not entry.startswith("gymnasium.")


def _spec(road_id: str) -> EnvSpec:
    # An id such as "module:Name" would make gymnasium import that module, so only known ids get through.
    if road_id not in road_ids():
        raise RoadworthyError(
            f'highway-env has no road "{road_id}". {suggestion(road_id, road_ids())} '
            "For one of your own, name the file that registers it with -D code=FILE.py."
        )
    return gymnasium.registry[road_id]


def _creator(spec: EnvSpec) -> Any:
    return load_env_creator(spec.entry_point) if isinstance(spec.entry_point, str) else spec.entry_point


def _takes_config(creator: Any) -> bool:
    return isinstance(creator, type) and "config" in inspect.signature(creator).parameters


@cache
def _class_and_defaults(road_id: str) -> tuple[type, dict[str, Any]]:
    spec = _spec(road_id)
    creator = _creator(spec)
    if _takes_config(creator) and issubclass(creator, AbstractEnv):
        return creator, creator.default_config() | spec.kwargs.get("config", {})
    with in_force({}):
        env: Any = gymnasium.make(spec, disable_env_checker=True).unwrapped
    if not isinstance(env, AbstractEnv):
        raise RoadworthyError(f'"{road_id}" is not built on highway-env, so its vehicles cannot be watched.')
    return type(env), env.config


def default_settings(road_id: str) -> dict[str, Any]:
    return copy.deepcopy(_class_and_defaults(road_id)[1])


def kind_of_road(road_id: str) -> str:
    """Roads of one kind pose one task, whatever their version or size. A user's road is of its parent's kind."""
    ancestors = (parent.__module__ for parent in _class_and_defaults(road_id)[0].__mro__)
    module = next(name for name in ancestors if name.startswith("highway_env.")).rsplit(".", 1)[-1]
    return "motorway" if module in _MOTORWAYS else module


def class_of_road(road_id: str) -> type:
    return _class_and_defaults(road_id)[0]


def own_handling(road_class: type) -> list[str]:
    """The methods between an agent and its vehicle that the user's subclass overrides."""
    owners = {name: next(one for one in road_class.__mro__ if name in vars(one)) for name in _HANDLING}
    return [name for name, owner in owners.items() if not owner.__module__.startswith("highway_env.")]


def step_limit(road_id: str) -> int | None:
    """The decisions after which Gymnasium's TimeLimit ends an episode."""
    return _spec(road_id).max_episode_steps


def is_as_shipped(road_id: str) -> bool:
    """The user's code can register something else under the same id."""
    spec = _spec(road_id)
    module, _, name = str(spec.entry_point).partition(":")
    if spec.kwargs or spec.additional_wrappers or not module.startswith("highway_env.envs."):
        return False
    words = re.findall("[A-Z][a-z]*", name.removeprefix("ConnectedLane").removeprefix("Continuous").replace("Env", ""))
    return family_of(road_id) == "-".join(words).lower() and spec.max_episode_steps == _STEP_LIMITS.get(road_id)


def family_of(road_id: str) -> str:
    """The id without its version."""
    return gymnasium.registry[road_id].name


def _with_tuples(settings: Any) -> Any:
    """YAML and JSON have only lists, but the size of a picture must be a tuple."""
    if isinstance(settings, dict):
        return {
            key: tuple(value) if key == "observation_shape" else _with_tuples(value) for key, value in settings.items()
        }
    return [_with_tuples(item) for item in settings] if isinstance(settings, list) else settings


def make_env(
    road_id: str, settings: dict[str, Any], constants: Constants | None = None, steps: int | None = None
) -> gymnasium.Env[Any, Any]:
    """`steps` takes the place of the road's own TimeLimit."""
    if os.environ.get("SDL_VIDEODRIVER") == "dummy":  # with which highway-env draws black frames, also for agents
        os.environ["SDL_VIDEODRIVER"] = "offscreen"
    spec, settings, own = _spec(road_id), _with_tuples(settings), dict(constants or {})
    with in_force(own):
        if _takes_config(_creator(spec)):
            config = spec.kwargs.get("config", {}) | settings
            env = gymnasium.make(spec, steps, disable_env_checker=True, config=config)
        else:
            env = gymnasium.make(spec, steps, disable_env_checker=True)
            env.reset(options={"config": settings})
    return OwnConstants(env, own)
