"""A road with all its settings: everything that decides an episode, apart from the seed and the actions."""

import copy
import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import gymnasium
import numpy as np

from roadworthy.arrays import Ints
from roadworthy.errors import RoadworthyError
from roadworthy.language.stage import Stage
from roadworthy.simulation.casting import check_stage
from roadworthy.simulation.catalogue import HIGHWAYS, default_settings, make_env
from roadworthy.simulation.engine import AGENT_SETTINGS
from roadworthy.simulation.geometry import has_junctions
from roadworthy.simulation.settings import check_combination
from roadworthy.simulation.staged_env import StagedEnv
from roadworthy.simulation.trace import EVERYTHING, Command, Limits, Trace, blank_trace

MAX_TICKS = 200_000  # in one episode
OPEN_ENDED_SECONDS = 300  # the cap on roads that have no duration, such as merge-v0


@dataclass(frozen=True)
class Road:
    """Made by `make_road`. Two are equal when they have the same id and settings."""

    id: str
    changes: str  # JSON of the settings that differ from the road's defaults
    config: dict[str, Any] = field(compare=False)  # all settings
    observation_space: gymnasium.Space[Any] = field(compare=False)
    action_space: gymnasium.Space[Any] = field(compare=False)
    commands: tuple[Command, ...] = field(compare=False)  # of each action; empty unless they are meta-actions
    max_decisions: int = field(compare=False)
    has_junctions: bool = field(compare=False)
    action_masks: Callable[[Any], Any] | None = None  # from the environment to the actions that are allowed
    stage: Stage | None = None
    self_driving: bool = False  # highway-env's own driver model drives the agent's vehicle

    @property
    def ticks_per_decision(self) -> int:
        return _ticks_per_decision(self.config)

    @property
    def tick_seconds(self) -> float:
        return float(1 / self.config["simulation_frequency"])

    @property
    def vehicles(self) -> int:
        """On the straight roads, with the agent."""
        return int(self.config["vehicles_count"]) + 1 + (len(self.stage.actors) if self.stage else 0)

    @property
    def longest_seconds(self) -> float:
        return self.max_decisions * self.ticks_per_decision * self.tick_seconds

    def with_driver_model(self) -> "Road":
        return replace(self, self_driving=True, commands=())

    def make_env(self) -> gymnasium.Env[Any, Any]:
        env = make_env(self.id, json.loads(self.changes))
        return StagedEnv(env, self.stage) if self.stage else env

    @property
    def key(self) -> str:
        """The same in any process, for all that tells one road from another."""
        return repr((self.id, self.changes, self.stage, self.self_driving))

    @property
    def traffic(self) -> dict[str, Any]:
        """The road as a test: the settings that are not the agent's own, and its stage."""
        settings = {name: value for name, value in json.loads(self.changes).items() if name not in AGENT_SETTINGS}
        return settings | ({"staged": self.stage.steps()} if self.stage else {})

    def blank_trace(self, seeds: Ints, channels: tuple[int, ...] = EVERYTHING) -> Trace:
        action = np.zeros(self.action_space.shape or (), self.action_space.dtype)
        limits = Limits(self.max_decisions, *_reward_range(self.id, self.config))
        return blank_trace(seeds, limits, self.ticks_per_decision, self.tick_seconds, action, channels)


def make_road(road_id: str, settings: Mapping[str, Any] | None = None, stage: Stage | None = None) -> Road:
    """The road that `gym.make(road_id, config=settings)` gives, tried once so that it is known to work."""
    if stage and road_id not in HIGHWAYS:
        raise RoadworthyError(f"Situations can be staged on {' and '.join(HIGHWAYS)}, not on {road_id}.")
    defaults = default_settings(road_id)
    settings = {**(settings or {}), **({"vehicles_count": 0} if stage and not stage.random_traffic else {})}
    changes = {name: value for name, value in settings.items() if value != defaults.get(name)}
    road = _make_road(road_id, json.dumps(dict(sorted(changes.items())), default=str))
    if stage:
        check_stage(stage, road.config["lanes_count"])
    return replace(road, stage=stage)


def road_of(env: gymnasium.Env[Any, Any]) -> Road:
    """The road of an environment that somebody else made."""
    world: Any = env.unwrapped
    if world.spec is None or not hasattr(world, "config"):
        raise RoadworthyError("This needs a highway-env environment that gymnasium.make made.")
    road = make_road(world.spec.id, world.config | {"offscreen_rendering": True})
    if env.action_space != road.action_space:
        raise RoadworthyError("A wrapper has changed the actions of this environment. Put that one outside.")
    return road


@cache
def _make_road(road_id: str, changes: str) -> Road:
    config = default_settings(road_id) | json.loads(changes)
    check_combination(config)
    _count_decisions(config)
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            wrapped = make_env(road_id, json.loads(changes))
            wrapped.reset(seed=0)
            env: Any = wrapped.unwrapped
            env._reward(np.zeros(env.action_space.shape or (), env.action_space.dtype)[()])
    except Exception as error:
        raise RoadworthyError(
            f"highway-env cannot run {road_id} with the settings {changes} ({type(error).__name__}: {error}). "
            "Correct them."
        ) from None
    # Behind a wrapper that changes the actions, nothing tells which command an action stands for.
    names = getattr(env.action_type, "actions", {}) if wrapped.action_space == env.action_space else {}
    commands = tuple(Command[names[index]] for index in sorted(names))
    config = copy.deepcopy(env.config)  # some roads adjust their settings as they are made
    return Road(
        road_id,
        changes,
        config,
        wrapped.observation_space,
        wrapped.action_space,
        commands,
        _count_decisions(config),
        has_junctions(env.road.network),
    )


def _ticks_per_decision(config: Mapping[str, Any]) -> int:
    return int(config["simulation_frequency"] // config["policy_frequency"])


def _reward_range(road_id: str, config: Mapping[str, Any]) -> tuple[float, float]:
    """Of one decision. Each term of a reward lies between 0 and its weight."""
    weights = [value for name, value in config.items() if name.endswith("_reward") and not isinstance(value, bool)]
    low, high = sum(min(weight, 0) for weight in weights), sum(max(weight, 0) for weight in weights)
    if road_id not in HIGHWAYS:  # these rescale and add terms in ways of their own
        return 2 * low - 2, 2 * high + 2
    if not config["normalize_reward"]:
        return low, high
    worst, best = config["collision_reward"], config["high_speed_reward"] + config["right_lane_reward"]
    ends = [(end - worst) / (best - worst) for end in (low, high)]
    return min(ends), max(ends)


def _count_decisions(config: Mapping[str, Any]) -> int:
    """Decisions until the time is up, with the clock added up as highway-env does it, rounding and all."""
    duration = config.get("duration", OPEN_ENDED_SECONDS)
    if max(duration * config["policy_frequency"], 1) * _ticks_per_decision(config) > MAX_TICKS:
        raise RoadworthyError(
            f"An episode would last more than the limit of {MAX_TICKS:,} ticks. Lower duration or simulation_frequency."
        )
    decisions, clock = 0, 0.0
    while clock < duration:
        decisions, clock = decisions + 1, clock + 1 / config["policy_frequency"]
    return decisions
