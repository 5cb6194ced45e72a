"""What the environment of a Stable-Baselines3 model in memory shows of its training."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

import gymnasium
import numpy as np

from roadworthy.agents.known_wrappers import FLATTEN, check_wrappers
from roadworthy.agents.preprocessing import Wrappers
from roadworthy.agents.vec_normalize import Scaling
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.engine import AGENT_SETTINGS
from roadworthy.simulation.road import make_road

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

    def card(self) -> dict[str, Any]:
        if road := getattr(getattr(self._base, "stream", None), "road", None):
            return {"env": road.id, "config": json.loads(road.changes)}
        if not self._base.has_attr("config") or None in (specs := self._specs()):
            raise RoadworthyError('Its environment does not show its road. State it: card={"env": ..., "config": ...}.')
        configs = self._base.get_attr("config")
        if any(str(one[name]) != str(configs[0][name]) for one in configs for name in AGENT_SETTINGS):
            raise RoadworthyError("Its environments differ in observation, action or decision rate. Choose with card=.")
        config = json.loads(json.dumps(configs[0], default=lambda value: np.asarray(value).tolist()))
        config.pop("offscreen_rendering", None)
        return {"env": specs[0].id, "config": json.loads(make_road(specs[0].id, config).changes)}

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
