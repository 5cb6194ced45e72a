"""The compiled engine for other people's training code."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.policy import map_parts, put_rows
from roadworthy.language.features.project import FeatureSource
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.simulation.crosscheck import check_engine
from roadworthy.simulation.roads.road import make_road
from roadworthy.simulation.roads.settings import check_settings
from roadworthy.training.scenario_costs import ScenarioCosts
from roadworthy.training.seeds import vector_seeds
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

    A reset with the seed s starts the episodes s, s + 1, ..., as in Gymnasium. All later ones take seeds that no
    evaluation uses, and that follow from s.

    The infos have highway-env's `crashed`, `speed` and any `is_success`. With `features`, each episode is as if in a
    CostWrapper: a step's info also has `cost` and `costs`, and a contact that highway-env does not flag truncates the
    episode.
    """
    if api not in ("gymnasium", "sb3"):
        raise RoadworthyError(f'There is no api "{api}". {suggestion(api, ("gymnasium", "sb3"))}')
    if not 1 <= num_envs <= MAX_ENVS:
        raise RoadworthyError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {num_envs}.")
    if quantities and features is None:
        raise RoadworthyError("quantities has no effect without features. Give the features that use them.")
    made = make_road(road, check_settings(road, config or {}))
    costs = None if features is None else ScenarioCosts(made, features, quantities)
    stream = EpisodeStream(made, num_envs, vector_seeds(), costs)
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
        self._observations: Any = None  # the latest
        self._everyone = np.ones(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if unknown := sorted((options or {}).keys() - {"reset_mask"}):
            raise RoadworthyError(f'reset() has no option "{unknown[0]}". Give settings to make_vec as config.')
        mask = np.asarray((options or {}).get("reset_mask", self._everyone))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_ or not mask.any():
            raise RoadworthyError(f"reset_mask must be an array of {self.num_envs} booleans, of which some are true.")
        if self._observations is None and not mask.all():
            raise RoadworthyError("Call reset() without a reset_mask first.")
        rows = mask.nonzero()[0]
        if seed is not None:
            seeds = range(seed, seed + self.num_envs) if isinstance(seed, int | np.integer) else seed
            if len(seeds) != self.num_envs:
                raise RoadworthyError(f"reset() takes one seed, or {self.num_envs} of them, not {len(seeds)}.")
            self._stream.upcoming = vector_seeds([seeds[row] for row in rows.tolist()])
        self._ended, started = np.setdiff1d(self._ended, rows), self._stream.restart(rows)
        if mask.all():
            self._observations = started
        else:
            self._observations = map_parts(np.copy, self._observations)
            put_rows(self._observations, rows, started)
        speed = np.full(self.num_envs, self._stream.road.survey.start_speed, np.float64)
        return self._observations, _info({"crashed": np.zeros(self.num_envs, np.bool_), "speed": speed}, mask)

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Flags, Flags, dict[str, Any]]:
        step, costs = self._stream.step(actions, self._ended)
        info = _info(self._stream.infos(step), self._everyone)
        if costs:
            stepped = self._everyone.copy()
            stepped[self._ended] = False
            by_title = {}
            for title, values in zip(costs.titles, costs.by_title, strict=True):
                by_title[title], by_title[f"_{title}"] = values, stepped.copy()
            info |= {"cost": costs.violations, "_cost": stepped, "costs": by_title, "_costs": stepped.copy()}
        self._observations, self._ended = step.observations, (step.terminated | step.truncated).nonzero()[0]
        return step.observations, step.rewards, step.terminated, step.truncated, info


def _info(values: dict[str, Any], rows: Flags) -> dict[str, Any]:
    """By Gymnasium's convention, `_key` marks the episodes that have `key`."""
    return values | {f"_{key}": rows.copy() for key in values}
