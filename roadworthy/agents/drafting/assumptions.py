"""What a drafted card takes for granted, since the shapes in a model cannot show it."""

import inspect
import json
from collections.abc import Iterator
from typing import Any

from roadworthy.agents.cards.card import plain
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.road import make_road

_ROAD_SETTINGS = {
    "policy_frequency": "the decision rate, in Hz",
    "simulation_frequency": "the rate of the physics, in Hz",
    "lanes_count": "the lanes",
}
_UNITS = {"target_speeds": "the target speeds, in m/s", "features_range": "the ranges that scale the features"}


def assumptions(card: dict[str, Any]) -> Iterator[str]:
    """A line for each, with the value that the agent gets unless its card says otherwise."""
    yield _line("env", card["env"], "the road")
    try:
        env = env_of(make_road(card["env"], card["config"]))
    except RoadworthyError:  # the guess does not even run, as checking the card will say
        yield "the road's own decision rate, lanes, target speeds, features and ranges"
    else:
        env.reset(seed=0)  # the ranges are settled with the first observation
        yield from _of_road(env.unwrapped)
    yield _line("frame_stack", 1, "no VecFrameStack")
    if "vec_normalize" in card:
        yield _line("vec_normalize", card["vec_normalize"], "the statistics of VecNormalize")
    else:
        yield _line("vec_normalize", False, "no VecNormalize")
    yield "no other wrapper that changes observations or actions"


def _of_road(world: Any) -> Iterator[str]:
    for name, meaning in _ROAD_SETTINGS.items():
        if name in world.config:
            yield _line(name, world.config[name], meaning)
    for group, made in (("action", world.action_type), ("observation", world.observation_type)):
        yield f"{group}:"
        for name, value in (world.config[group] | _options(made)).items():
            yield "  " + _line(name, value, _UNITS.get(name))


def _options(made: Any) -> dict[str, Any]:
    """Of an observation or action type, with the defaults filled in."""
    names = (name for owner in type(made).__mro__[:-1] for name in inspect.signature(owner).parameters)
    return {name: getattr(made, name) for name in names if name != "env" and getattr(made, name, None) is not None}


def _line(name: str, value: Any, meaning: str | None) -> str:
    text = value if isinstance(value, str) else json.dumps(plain(value)).replace('"', "")
    return f"{name}: {text}  ({meaning})" if meaning else f"{name}: {text}"
