"""What a road turns out to be, once highway-env has made it."""

import copy
import inspect
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np

from roadworthy.core.trace import USUAL_TOP_SPEED, Command
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.geometry import has_junctions, has_oncoming_lanes
from roadworthy.simulation.roads.goals import has_goal
from roadworthy.simulation.roads.junctions import Approach, approaches_of

DRAWING = ("scaling", "centering_position", "show_trajectories")  # they shape the pictures that an agent sees
_READ_WHILE_DRIVING = ("simulation_frequency", "policy_frequency", "manual_control")


@dataclass(frozen=True)
class Survey:
    config: dict[str, Any]  # all settings
    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    commands: tuple[Command, ...]  # of each action; empty unless they are meta-actions
    has_controls: bool  # the actions are highway-env's own accelerations and steering angles
    has_junctions: bool
    has_oncoming_lanes: bool
    lanes: int  # the most that lie side by side
    lanes_at_start: int
    start_speed: float  # m/s
    traffic_speed: float  # m/s, of the others at the start of one episode, or else of the agent
    top_speed: float  # m/s, forwards
    follows_lanes: bool  # the agent's vehicle steers itself to a target lane
    effective_settings: frozenset[str]
    has_goal: bool
    reports_success: bool  # in its info
    vehicles: int  # at the start of one episode, with the agent
    obstacles: int
    all_lanes: int
    lane_metres: float
    approaches: tuple[Approach, ...]
    start: tuple[int, float]  # the place of the agent's lane in highway-env's list, and its metres along it


class _WatchedSettings(dict[str, Any]):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(settings)
        self.read: set[str] = set()

    def __getitem__(self, name: str) -> Any:
        self.read.add(name)
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None) -> Any:
        self.read.add(name)
        return super().get(name, default)


def survey(road_id: str, env: gymnasium.Env[Any, Any]) -> Survey:
    """Raises whatever highway-env does with settings that it cannot run."""
    world: Any = env.unwrapped
    world.config = settings = _WatchedSettings(world.config)
    env.reset(seed=0)
    agent, network = world.vehicle, world.road.network
    lanes_at_start, start_speed = len(network.all_side_lanes(agent.lane_index)), float(agent.speed)
    vehicles = len(world.road.vehicles)
    speeds = [one.speed for one in world.road.vehicles if one is not agent] or [start_speed]
    start = list(network.lanes_dict()).index(agent.lane_index), float(agent.lane.local_coordinates(agent.position)[0])
    if road_id in HIGHWAYS:  # a step of many vehicles takes seconds, and these are all of it that reads a setting
        with np.errstate(all="ignore"):
            reward, _, _ = world._reward(None), world._is_terminated(), world._is_truncated()
    else:
        reward = env.step(np.zeros(env.action_space.shape or (), env.action_space.dtype)[()])[1]
    if not math.isfinite(reward):
        raise ValueError(f"the reward is {reward}")
    # Behind a wrapper that changes the actions, nothing tells which command an action stands for.
    is_unwrapped = env.action_space == world.action_space
    names = getattr(world.action_type, "actions", {}) if is_unwrapped else {}
    return Survey(
        config=copy.deepcopy(dict(settings.items())),  # some roads adjust their settings as they are made
        observation_space=env.observation_space,
        action_space=env.action_space,
        commands=tuple(Command[names[index]] for index in sorted(names)),
        has_controls=is_unwrapped and world.config["action"]["type"] in ("ContinuousAction", "DiscreteAction"),
        has_junctions=has_junctions(network),
        has_oncoming_lanes=has_oncoming_lanes(network),
        lanes=max(len(lanes) for onward in network.graph.values() for lanes in onward.values()),
        lanes_at_start=lanes_at_start,
        start_speed=start_speed,
        traffic_speed=round(float(np.mean(speeds)), 1),
        top_speed=_top_speed(world),
        follows_lanes=hasattr(agent, "target_lane_index"),
        has_goal=has_goal(world),
        reports_success=hasattr(world, "_is_success"),
        vehicles=vehicles,
        obstacles=len(world.road.objects),
        all_lanes=len(network.lanes_list()),
        lane_metres=sum(lane.length for lane in network.lanes_list()),
        approaches=approaches_of(network),
        start=start,
        effective_settings=_effective_settings(env, settings),
    )


def _top_speed(world: Any) -> float:
    """A vehicle past its limit is pulled back, so it gets beyond it by one tick's acceleration at most."""
    agent, actions, tick_seconds = world.vehicle, world.action_type, 1 / world.config["simulation_frequency"]
    limit = max(getattr(actions, "speed_range", None) or [agent.MAX_SPEED])
    if hasattr(agent, "target_speeds"):
        gain, target = agent.KP_A * tick_seconds, max(agent.target_speeds)
        highest = max(gain * target, limit + gain * (target - limit))
    else:
        highest = limit + max(getattr(actions, "acceleration_range", [0])) * tick_seconds
    return float(max(highest, USUAL_TOP_SPEED))


def _effective_settings(env: Any, settings: _WatchedSettings) -> frozenset[str]:
    """Those that were read, and those that the user's own classes name and so may read later in an episode."""
    used = settings.read | set(_READ_WHILE_DRIVING)
    if "Grayscale" in str(settings["observation"]):
        used |= set(DRAWING)
    else:
        used -= set(DRAWING)
    classes = list(type(env.unwrapped).__mro__)
    while isinstance(env, gymnasium.Wrapper):
        classes, env = [*classes, type(env)], env.env
    for kind in classes:
        if kind.__module__.partition(".")[0] not in ("highway_env", "gymnasium", "roadworthy", "typing"):
            with suppress(OSError, TypeError):
                source = inspect.getsource(kind)
                used |= {name for name in settings if name in source}
    return frozenset(used)
