"""What the environment of a Stable-Baselines3 model in memory shows of its training."""

import json
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from highway_env.envs.common.abstract import AbstractEnv

from roadworthy.agents.cards.card import Card, plain
from roadworthy.agents.cards.known_wrappers import FLATTEN, check_wrappers, reward_notes
from roadworthy.agents.cards.preprocessing import Wrappers
from roadworthy.agents.files.vec_normalize import Scaling
from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.roads.catalogue import class_of_road, default_settings, own_handling
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import misplaced

_OWN_WRAPPERS = ("OwnConstants", "StagedEnv")


class TrainingEnv:
    def __init__(self, env: Any) -> None:
        self._vec_wrappers: list[Any] = []
        while "venv" in vars(env):
            self._vec_wrappers.append(env)
            env = env.venv
        self._base = env

    @property
    def is_normalised(self) -> bool:
        return self._only("VecNormalize") is not None

    def wrappers(self, ignored: Collection[str]) -> Wrappers:
        names = list(self._gymnasium_wrappers())
        outer = [type(one).__name__ for one in self._vec_wrappers]
        check_wrappers([*names, *outer], (*ignored, *_OWN_WRAPPERS, "VecNormalize", "VecFrameStack"))
        normalize, stack = self._only("VecNormalize"), self._only("VecFrameStack")
        frames = stack.stacked_obs.n_stack if stack else 1
        return Wrappers(_scalings(normalize) if normalize else {}, frames, True if FLATTEN in names else None)

    def notes(self, agent: str) -> tuple[str, ...]:
        of_rewards = []
        for env in getattr(self._base, "envs", ()):
            while isinstance(env, gymnasium.Wrapper):
                of_rewards += [type(env).__name__] * isinstance(env, gymnasium.RewardWrapper)
                env = env.env
        return reward_notes(agent, self._gymnasium_wrappers(), of_rewards)

    @property
    def road_id(self) -> str | None:
        return self._roads[0][0] if self._roads else None

    def card(self, given: Card | None) -> Card:
        """What the environment shows, with the given card laid over it."""
        if self._roads and self.road_id is None:
            self._check_unregistered()
        if given is None and self.road_id is None:
            raise RoadworthyError('Its environment does not show its road. State it: card={"env": ..., "config": ...}.')
        card = given or Card(env=str(self.road_id))
        if not self._roads:
            return card
        fitting = [road for road in self._roads if not _contradiction(card, *road)]
        if not fitting:
            raise RoadworthyError(f"{_contradiction(card, *self._roads[0])} Leave that out of the card.")
        config = fitting[0][1]
        among = fitting if given else self._roads
        if any(other[name] != config[name] for _, other in among for name in AGENT_SETTINGS):
            raise RoadworthyError("Its environments differ in observation, action or decision rate. Choose with card=.")
        if class_of_road(card.env).__module__.startswith("highway_env."):  # which ignored these in training too
            known = default_settings(card.env)
            config = {name: value for name, value in config.items() if name in known or not misplaced(name)}
        return card.model_copy(update={"config": json.loads(make_road(card.env, config).changes) | card.config})

    @cached_property
    def _roads(self) -> list[tuple[str | None, dict[str, Any]]]:
        """The id and the settings of each environment; none unless they are highway-env's."""
        if road := getattr(getattr(self._base, "stream", None), "road", None):
            return [(road.id, plain(default_settings(road.id)) | json.loads(road.changes))]
        configs = self._base.get_attr("config") if self._base.has_attr("config") else []
        if not configs or not all(isinstance(one, dict) and one.keys() >= set(AGENT_SETTINGS) for one in configs):
            return []
        return [
            (spec and spec.id, {name: plain(value) for name, value in config.items() if name != "offscreen_rendering"})
            for spec, config in zip(self._specs(), configs, strict=True)
        ]

    def _check_unregistered(self) -> None:
        """A card could only name another road for it."""
        if envs := getattr(self._base, "envs", None):
            classes = [type(env.unwrapped) for env in envs]
        else:  # in other processes, which give only a name
            names = {name for text in self._base.env_method("__str__") for name in re.findall(r"(\w+) instance>", text)}
            classes = [one for one in _subclasses(AbstractEnv) if one.__name__ in names]
        for one in classes:
            if issubclass(one, AbstractEnv) and (own := own_handling(one)):
                raise RoadworthyError(
                    f"Its environment, {one.__name__}, has its own {' and '.join(own)}, which no other road has. "
                    "Register it with gymnasium.register, make it with gymnasium.make, and run with -D road=card."
                )

    def _specs(self) -> list[Any]:
        if envs := getattr(self._base, "envs", None):
            return [env.unwrapped.spec for env in envs]
        return list(self._base.get_attr("spec"))

    def _only(self, name: str) -> Any:
        found = [one for one in self._vec_wrappers if type(one).__name__ == name]
        if len(found) > 1:
            raise RoadworthyError(
                f"Its environment is wrapped in {name} twice. Apply both in a function, and give that."
            )
        return found[0] if found else None

    def _gymnasium_wrappers(self) -> Iterator[str]:
        if hasattr(self._base, "stream"):
            return
        if not hasattr(self._base, "envs"):  # they are in other processes, and name their wrappers as <A<B<Env...
            for text in self._base.env_method("__str__"):
                yield from re.findall(r"<(\w+)(?=<\w+[< ])", text)
            return
        for env in self._base.envs:
            while isinstance(env, gymnasium.Wrapper):
                if not _leaves_driving_alone(type(env)):
                    yield type(env).__name__
                env = env.env


def _contradiction(card: Card, road_id: str | None, config: dict[str, Any]) -> str | None:
    if road_id not in (card.env, None):
        return f"Its environment is {road_id}, but the card says {card.env}."
    for name, value in plain(card.config).items():
        if config.get(name, value) != value:
            return f"Its environment has the {name} {config[name]}, but the card says {value}."
    return None


def _subclasses(parent: type[Any]) -> list[type]:
    return [parent, *(one for child in parent.__subclasses__() for one in _subclasses(child))]


def _leaves_driving_alone(wrapper: type[gymnasium.Wrapper[Any, Any, Any, Any]]) -> bool:
    only_rewards = wrapper.step is gymnasium.RewardWrapper.step and wrapper.reset is gymnasium.Wrapper.reset
    return only_rewards or wrapper.__module__.startswith("roadworthy.")


def _scalings(normalize: Any) -> dict[str | None, Scaling]:
    if not normalize.norm_obs:
        return {}
    moments = normalize.obs_rms if isinstance(normalize.obs_rms, dict) else {None: normalize.obs_rms}
    return {
        key: Scaling(
            np.array(one.mean, np.float64),
            np.sqrt(np.array(one.var, np.float64) + normalize.epsilon),
            float(normalize.clip_obs),
        )
        for key, one in moments.items()
    }
