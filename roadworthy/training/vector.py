"""The compiled engine for other people's training code."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from roadworthy.core.arrays import Flags, Floats, Singles
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.simulation.road import make_road
from roadworthy.simulation.settings import check_settings
from roadworthy.training.seeds import training_seeds
from roadworthy.training.stream import EpisodeStream

if TYPE_CHECKING:
    from roadworthy.training.vec_env import HighwayVecEnv

MAX_ENVS = 65_536


def make_vec(
    road: str = "highway-v0",
    num_envs: int = 64,
    *,
    config: Mapping[str, Any] | None = None,
    api: Literal["gymnasium", "sb3"] = "gymnasium",
) -> "HighwayVectorEnv | HighwayVecEnv":
    """`num_envs` episodes of `gym.make(road, config=config)` at once, as a Gymnasium VectorEnv or an SB3 VecEnv.

    Once seeded with s, episodes take the seeds s, s + 1, ... in the order in which they start. Until then they
    take seeds that no evaluation uses.
    """
    if api not in ("gymnasium", "sb3"):
        raise RoadworthyError(f'There is no api "{api}". {suggestion(api, ("gymnasium", "sb3"))}')
    if not 1 <= num_envs <= MAX_ENVS:
        raise RoadworthyError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs}.")
    stream = EpisodeStream(make_road(road, check_settings(road, config or {})), num_envs, training_seeds(0))
    check_engine(stream.road)
    if api == "gymnasium":
        return HighwayVectorEnv(stream)
    from roadworthy.training.vec_env import HighwayVecEnv  # imports torch

    return HighwayVecEnv(stream)


class HighwayVectorEnv(VectorEnv[Any, Any, Any]):
    """A finished episode restarts on the next step, which ignores its action and gives it no reward."""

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

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        if options:
            raise RoadworthyError("reset() takes no options. Give the road's settings to make_vec as config.")
        if isinstance(seed, Sequence):
            if len(seed) != self.num_envs:
                raise RoadworthyError(f"reset() takes one seed, or {self.num_envs} of them, not {len(seed)}.")
            self._stream.upcoming = chain(seed, count(max(seed) + 1))
        elif seed is not None:
            self._stream.upcoming = count(seed)
        self._ended = self._stream.rows[:0]
        return self._stream.restart(self._stream.rows), {}

    def step(self, actions: ArrayLike) -> tuple[Singles, Floats, Flags, Flags, dict[str, Any]]:
        observations, rewards, terminated, truncated, *_ = self._stream.step(actions)
        ended = self._ended
        if len(ended):
            observations[ended], rewards[ended] = self._stream.restart(ended), 0
            terminated[ended] = truncated[ended] = False
        self._ended = np.flatnonzero(terminated | truncated)
        return observations, rewards, terminated, truncated, {}
