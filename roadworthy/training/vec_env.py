"""The compiled engine as a Stable-Baselines3 VecEnv, and highway-env itself for the roads that it lacks."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import DummyVecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from roadworthy.core.arrays import Ints
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import map_parts, put_rows, rows_of
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.roads.road import Road
from roadworthy.training.seeds import vector_seeds
from roadworthy.training.stream import EpisodeStream


class HighwayVecEnv(VecEnv):
    """A finished episode restarts in the same step, and leaves its last observation in the step's info."""

    render_mode = None

    def __init__(self, stream: EpisodeStream) -> None:
        self.stream = stream
        self._actions: NDArray[Any] = np.zeros(0)
        super().__init__(len(stream.rows), stream.road.observation_space, stream.road.action_space)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """The next reset starts the episodes from `seed` upwards. Later ones are none that an evaluation uses."""
        seeds = [None] * self.num_envs if seed is None else range(seed, seed + self.num_envs)
        self.stream.upcoming = vector_seeds(seeds)
        return seeds

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        if any(options or ()):
            raise RoadworthyError("set_options() is not offered. Give the road's settings to make_vec as config.")

    def reset(self) -> Any:
        return self._restart(self.stream.rows)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        step, costs = self.stream.step(self._actions)
        observations, terminated, dones = step.observations, step.terminated, step.terminated | step.truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for key, values in self.stream.infos(step).items():
            for info, value in zip(infos, values.tolist(), strict=True):
                info[key] = value
        if costs:
            by_title = map(dict, map(partial(zip, costs.titles), costs.by_title.T.tolist()))
            for info, violations, its_costs in zip(infos, costs.violations.tolist(), by_title, strict=True):
                info["cost"], info["costs"] = violations, its_costs
        ended = np.flatnonzero(dones)
        for row in ended.tolist():
            infos[row]["terminal_observation"] = map_parts(np.copy, rows_of(observations, row))
            infos[row]["TimeLimit.truncated"] = not terminated[row]
        if len(ended):
            put_rows(observations, ended, self._restart(ended))
        return observations, step.rewards.astype(np.float32), dones, infos

    def _restart(self, rows: Ints) -> Any:
        speed = self.stream.road.survey.start_speed
        for row in rows.tolist():
            self.reset_infos[row] = {"crashed": False, "speed": speed}
        return self.stream.restart(rows)

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"The compiled engine has no environment objects on which to set {attr_name}.")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        raise AttributeError(f"The compiled engine has no environment objects on which to call {method_name}.")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class _Seeded(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Starts each episode from the next of the given seeds, and ends it at the road's limit."""

    def __init__(self, road: Road, seeds: Iterator[int]) -> None:
        super().__init__(gymnasium.wrappers.TimeLimit(env_of(road), road.max_decisions))
        self._seeds = seeds

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        return self.env.reset(seed=next(self._seeds), options=options)


def training_env(road: Road, size: int, seeds: Iterator[int]) -> VecEnv:
    if uncovered(road):
        return DummyVecEnv([partial(_Seeded, road, seeds)] * size)
    return HighwayVecEnv(EpisodeStream(road, size, seeds))
