"""The compiled engine for other people's training code."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.language.features.project import FeatureSource
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.training.scenario_costs import ScenarioCosts
from roadworthy.training.seeds import training_seeds
from roadworthy.training.stream import EpisodeStream

if TYPE_CHECKING:
    from roadworthy.training.vec_env import HighwayVecEnv

MAX_ENVS = 65_536


@overload
def make_vec(
    road: str = ...,
    num_envs: int = ...,
    *,
    config: Mapping[str, Any] | None = ...,
    features: FeatureSource | None = ...,
    quantities: Sequence[Quantity] = ...,
    api: Literal["gymnasium"] = ...,
) -> "HighwayVectorEnv": ...


@overload
def make_vec(
    road: str = ...,
    num_envs: int = ...,
    *,
    config: Mapping[str, Any] | None = ...,
    features: FeatureSource | None = ...,
    quantities: Sequence[Quantity] = ...,
    api: Literal["sb3"],
) -> "HighwayVecEnv": ...


def make_vec(
    road: str = "highway-v0",
    num_envs: int = 64,
    *,
    config: Mapping[str, Any] | None = None,
    features: FeatureSource | None = None,
    quantities: Sequence[Quantity] = (),
    api: Literal["gymnasium", "sb3"] = "gymnasium",
) -> "HighwayVectorEnv | HighwayVecEnv":
    """`num_envs` episodes of `gym.make(road, config=config)` at once, as a Gymnasium VectorEnv or an SB3 VecEnv.

    Once seeded with s, episodes take the seeds s, s + 1, ... in the order in which they start. Until then they
    take seeds that no evaluation uses.

    The infos have highway-env's `crashed` and `speed`. With `features`, each episode is as if in a CostWrapper: a
    step's info also has `cost` and `costs`, and a contact that highway-env does not flag truncates the episode.
    """
    if api not in ("gymnasium", "sb3"):
        raise RoadworthyError(f'There is no api "{api}". {suggestion(api, ("gymnasium", "sb3"))}')
    if not 1 <= num_envs <= MAX_ENVS:
        raise RoadworthyError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs}.")
    if quantities and features is None:
        raise RoadworthyError("quantities has no effect without features. Give the features that use them.")
    made = make_road(road, check_settings(road, config or {}))
    costs = None if features is None else ScenarioCosts(made, features, quantities)
    stream = EpisodeStream(made, num_envs, training_seeds(0), costs)
    check_engine(made)
    if api == "gymnasium":
        return HighwayVectorEnv(stream)
    from roadworthy.training.vec_env import HighwayVecEnv  # imports torch

    return HighwayVecEnv(stream)


class HighwayVectorEnv(VectorEnv[Any, Any, Any]):
    """A finished episode restarts on the next step, which ignores its action and gives it no reward or cost."""

    def __init__(self, stream: EpisodeStream) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = len(stream.rows)
        self.single_observation_space, self.single_action_space = (
            stream.road.observation_space,
            stream.road.action_space,
        )
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._stream = stream
        self._ended = stream.rows[:0]
        self._everyone = np.ones(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options:
            raise RoadworthyError("reset() takes no options. Give the road's settings to make_vec as config.")
        if isinstance(seed, Sequence):
            if len(seed) != self.num_envs:
                raise RoadworthyError(f"reset() takes one seed, or {self.num_envs} of them, not {len(seed)}.")
            self._stream.upcoming = chain(seed, count(max(seed) + 1))
        elif seed is not None:
            self._stream.upcoming = count(seed)
        self._ended = self._stream.rows[:0]
        speed = np.full(self.num_envs, self._stream.road.survey.start_speed, np.float64)
        return self._stream.restart(self._stream.rows), self._info(np.zeros(self.num_envs, np.bool_), speed)

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Flags, Flags, dict[str, Any]]:
        (observations, rewards, terminated, truncated, crashed, speed), costs = self._stream.step(actions, self._ended)
        info = self._info(crashed, speed)
        if costs:
            stepped = self._everyone.copy()
            stepped[self._ended] = False
            by_title = {}
            for title, values in zip(costs.titles, costs.by_title, strict=True):
                by_title[title], by_title[f"_{title}"] = values, stepped.copy()
            info |= {"cost": costs.violations, "_cost": stepped, "costs": by_title, "_costs": stepped.copy()}
        self._ended = (terminated | truncated).nonzero()[0]
        return observations, rewards, terminated, truncated, info

    def _info(self, crashed: Flags, speed: Floats) -> dict[str, Any]:
        """By Gymnasium's convention, `_key` marks the episodes that have `key`."""
        return {"crashed": crashed, "_crashed": self._everyone.copy(), "speed": speed, "_speed": self._everyone.copy()}
