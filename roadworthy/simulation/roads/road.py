"""A road with all its settings: everything that decides an episode, apart from the seed and the actions."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

import gymnasium
import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.domain import AGENT_SETTINGS, Domain, Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, ParameterSpace
from roadworthy.core.stage import Stage
from roadworthy.core.trace import EVERYTHING, Command, Extent, Limits, Trace, blank_trace
from roadworthy.simulation.physics.faults import delay_ticks
from roadworthy.simulation.physics.traffic_behind import MOST_BEHIND
from roadworthy.simulation.roads.catalogue import (
    HIGHWAYS,
    default_settings,
    family_of,
    is_as_shipped,
    kind_of_road,
    make_env,
    step_limit,
)
from roadworthy.simulation.roads.class_constants import Constants, changed_constants, describe_changes
from roadworthy.simulation.roads.driver_model import KeptTargetSpeeds
from roadworthy.simulation.roads.initial_state import check_junction_stage, check_stage
from roadworthy.simulation.roads.settings import check_combination
from roadworthy.simulation.roads.survey import DRAWING, Survey, survey

MAX_TICKS = 200_000  # in one episode
_MOST_OBSERVED = 2**22  # numbers in the observations of one batch of episodes
_KINEMATIC_REACH = 250.0  # m; highway-env shows vehicles up to 200 m
_USUAL_TARGET_SPEEDS = (20, 25, 30)  # m/s
WITHOUT_TRAFFIC = {"vehicles_count": 0, "initial_vehicle_count": 0, "spawn_probability": 0}
_MERGE_LENGTH = 400.0  # m
OPEN_ENDED_SECONDS = 300  # the cap on roads that have no duration, such as merge-v0


@dataclass(frozen=True)
class Road:
    """Made by `make_road`. Two are equal when they have the same id and settings."""

    id: str
    changes: str  # JSON of the settings that differ from the road's defaults
    survey: Survey = field(compare=False)
    max_decisions: int
    alterations: tuple[str, ...] = ()  # what the user's code has changed in highway-env, in words
    constants: Constants = field(default_factory=dict, compare=False)  # those among them, to set in any process
    ends_with_road: bool = False  # an episode ends where the tarmac does
    action_masks: Callable[[Any], Any] | None = None  # from the environment to the actions that are allowed
    stage: Stage | None = None
    domain: Domain = field(default_factory=Domain)
    guarded: bool = False  # a shield or a trainer is told the Surroundings at each decision
    self_driving: bool = False  # highway-env's own driver model drives the agent's vehicle

    @property
    def config(self) -> dict[str, Any]:
        return self.survey.config

    @property
    def observation_space(self) -> gymnasium.Space[Any]:
        return self.survey.observation_space

    @property
    def action_space(self) -> gymnasium.Space[Any]:
        return self.survey.action_space

    @property
    def commands(self) -> tuple[Command, ...]:
        """Of each action; empty unless they are meta-actions."""
        return () if self.self_driving else self.survey.commands

    @property
    def ticks_per_decision(self) -> int:
        return _ticks_per_decision(self.config)

    @property
    def tick_seconds(self) -> float:
        return float(1 / self.config["simulation_frequency"])

    @property
    def vehicles(self) -> int:
        """With the agent: the most on the highways, and elsewhere a usual number."""
        staged, behind = len(self.stage.actors) if self.stage else 0, MOST_BEHIND if self.domain.traffic_behind else 0
        usual = int(self.config["vehicles_count"]) + 1 if self.id in HIGHWAYS else self.survey.vehicles
        return usual + staged + behind

    @property
    def target_speeds(self) -> Floats:
        return np.array(self.config["action"].get("target_speeds") or _USUAL_TARGET_SPEEDS, np.float64)

    @property
    def sensing_reach(self) -> float:
        """m, beyond which the observation shows nothing, even with an error."""
        return _KINEMATIC_REACH if self.config["observation"]["type"] == "Kinematics" else math.inf

    @property
    def observes_cells(self) -> bool:
        """Whether the observation has cells or pixels, between which the last bit of a position can choose."""
        return any(
            name in str(self.config["observation"]) for name in ("OccupancyGrid", "TimeToCollision", "Grayscale")
        )

    @property
    def observations_at_once(self) -> int:
        """How many episodes' observations fit in memory, with the copies that an agent makes of them in floats."""
        return max(_MOST_OBSERVED // max(gymnasium.spaces.flatdim(self.observation_space), 1), 1)

    def least(self, setting: str) -> Any:
        """`config` has the high end of each range."""
        span = dict(self.domain.settings).get(setting)
        return span.low if span else self.config.get(setting)

    def config_with(self, drawn: Mapping[str, Floats]) -> dict[str, Any]:
        """In which each setting that is a range is [episode]."""
        return self.config | {name: drawn[name] for name, _ in self.domain.settings}

    def settings_of_episode(self, drawn: Mapping[str, Floats]) -> dict[str, Any]:
        """For highway-env, those that are ranges."""
        whole = {one.name for one in self.domain.ranges if one.whole}
        settings: dict[str, Any] = {name: float(drawn[name][0]) for name, _ in self.domain.settings}
        if "duration" in settings:
            settings["duration"] = self._duration_for(self.decisions_in(settings["duration"]), settings["duration"])
        return settings | {name: int(settings[name]) for name in whole}

    def decisions_in(self, duration: float) -> int:
        """Of an episode with that value of the setting."""
        by_clock = _decisions_by_clock(self.config | {"duration": duration})
        whole = math.ceil(duration / self.tick_seconds / self.ticks_per_decision - ROUNDING)
        return min(max(by_clock, whole) if self.ends_with_road else by_clock, self.max_decisions)

    def _duration_for(self, decisions: int, stated: float) -> float:
        """With which highway-env's clock lets so many be taken."""
        if decisions > _decisions_by_clock(self.config | {"duration": stated}):
            return float((decisions - 0.5) / self.config["policy_frequency"])
        return stated

    @property
    def idle_action(self) -> Any:
        """What stands in for a lost command, where there is no earlier one to repeat."""
        if isinstance(self.action_space, gymnasium.spaces.Discrete):
            return self.commands.index(Command.IDLE) if self.commands else int(self.action_space.n) // 2
        return np.zeros(self.action_space.shape or (), self.action_space.dtype)

    @property
    def likely_decisions(self) -> int:
        """The most of an episode, but for bad luck. A merge has no duration, and is soon passed."""
        if family_of(self.id) != "merge" or not self.commands or min(self.target_speeds) <= 0:
            return self.max_decisions
        seconds = _MERGE_LENGTH / min(self.target_speeds)
        return min(math.ceil(seconds / self.tick_seconds / self.ticks_per_decision), self.max_decisions)

    @property
    def extent(self) -> Extent:
        return Extent(self.tick_seconds, self.ticks_per_decision, self.limits)

    @property
    def has_lanes(self) -> bool:
        return kind_of_road(self.id) != "parking_env"

    @property
    def may_repeat(self) -> bool:
        """Whether two seeds can give the same episode. In the random traffic of a highway they never do."""
        return self.id not in HIGHWAYS or self.stage is not None or not self.least("vehicles_count")

    @property
    def is_fixed_point(self) -> bool:
        """Whether every seed starts alike. An intersection draws the agent's start, and a user's road may."""
        if self.stage is None or not self.stage.is_fixed:
            return False
        return not self.stage.at_junction or (is_as_shipped(self.id) and kind_of_road(self.id) != "intersection_env")

    @property
    def limits(self) -> Limits:
        weights = {name: span for name, span in self.domain.settings if name.endswith("_reward")}
        corners = [self.config | dict(zip(weights, ends, strict=True)) for ends in product(*weights.values())]
        rewards = [reward for config in corners for reward in _reward_range(self.id, config)]
        return Limits(self.max_decisions, min(rewards), max(rewards), self.survey.top_speed)

    def with_driver_model(self) -> "Road":
        """The driver looks at no observation, and highway-env cannot make a TimeToCollision one for it."""
        road = self.observing_kinematics() if "TimeToCollision" in str(self.config["observation"]) else self
        return replace(road, self_driving=True)

    def observing_kinematics(self) -> "Road":
        plain = make_road(self.id, json.loads(self.changes) | {"observation": {"type": "Kinematics"}})
        return replace(self, changes=plain.changes, survey=plain.survey)

    def at_full_length(self) -> "Road":
        """The same test at any decision rate: an episode drives its whole duration, and ends where the road does.

        highway-env's clock counts 1 / policy_frequency for a decision, but moves the vehicles for a whole number
        of ticks, which can be half as long.
        """
        seconds = self.config.get("duration", OPEN_ENDED_SECONDS)
        by_clock = _decisions_by_clock(self.config)
        if steps := step_limit(self.id):
            seconds, by_clock = min(seconds, steps / default_settings(self.id)["policy_frequency"]), 1
        _check_length(seconds / self.tick_seconds)
        decisions = math.ceil(seconds / self.tick_seconds / self.ticks_per_decision - ROUNDING)
        return replace(self, max_decisions=max(decisions, by_clock), ends_with_road=True)

    def plain_env(self) -> gymnasium.Env[Any, Any]:
        """Without the stage and the domain, which the reference engine's `env_of` adds."""
        settings = json.loads(self.changes)
        if "duration" in self.config:
            settings["duration"] = self._duration_for(self.max_decisions, self.config["duration"])
        env = make_env(self.id, settings, self.constants, step_limit(self.id) and self.max_decisions)
        if self.self_driving and kind_of_road(self.id) == "two_way_env":
            return KeptTargetSpeeds(env)
        return env

    @property
    def key(self) -> str:
        """The same in any process, for all that tells one road from another."""
        length = (self.max_decisions, self.ends_with_road)
        return repr((self.id, self.changes, self.alterations, length, self.stage, self.domain, self.self_driving))

    @property
    def settings(self) -> dict[str, Any]:
        """Those that differ from the road's defaults. A range is given in words."""
        whole = {one.name for one in self.domain.ranges if one.whole}
        settings: dict[str, Any] = json.loads(self.changes)
        for name, span in self.domain.settings:
            settings[name] = span.written() if span.is_range else int(span.low) if name in whole else span.low
        return dict(sorted(settings.items()))

    @property
    def traffic(self) -> dict[str, Any]:
        """The road as a test: the settings that are not the agent's own, its faults and its stage."""
        traffic = {name: value for name, value in self.settings.items() if name not in (*AGENT_SETTINGS, *DRAWING)}
        if conditions := self.domain.steps():
            traffic["conditions"] = conditions
        traffic |= {name: span.written() for name, span in self.domain.parameters}
        if self.alterations:
            traffic["changed in highway-env"] = list(self.alterations)
        if self.stage:
            traffic["staged"] = self.stage.steps()
        if self.stage and self.stage.at_junction and not self.stage.random_traffic:
            traffic = {name: value for name, value in traffic.items() if name not in WITHOUT_TRAFFIC}
        return traffic

    @property
    def space(self) -> ParameterSpace:
        return ParameterSpace((*self.domain.ranges, *(self.stage.ranges if self.stage else ())))

    def fixing(self, values: Mapping[str, float]) -> "Road":
        """With these values in the place of their ranges."""
        return replace(self, stage=self.stage and self.stage.fixing(values), domain=self.domain.fixing(values))

    def blank_trace(
        self,
        seeds: Ints,
        channels: tuple[int, ...] = EVERYTHING,
        parameters: Floats | None = None,
        room: int | None = None,
    ) -> Trace:
        action = np.zeros(self.action_space.shape or (), self.action_space.dtype)
        trace = blank_trace(seeds, self.limits, self.ticks_per_decision, self.tick_seconds, action, channels, room)
        delay, actors = self.domain.size(Size.ACTUATOR_DELAY) or ZERO, self.stage.actors if self.stage else ()
        return replace(
            trace,
            space=self.space,
            parameters=self.space.draw(seeds) if parameters is None else parameters,
            may_repeat=self.may_repeat,
            follows_lanes=self.survey.follows_lanes,
            has_lanes=self.has_lanes,
            one_way=self.has_lanes and (self.survey.follows_lanes or not self.survey.has_oncoming_lanes),
            has_friction=self.domain.has(Size.FRICTION),
            is_staged=bool(actors),
            staged_braking=min((one.braking.low for one in actors if one.braking.high), default=math.inf),
            meta_actions=len(self.commands),
            actuator_lag=-(-int(delay_ticks(delay.high, self.tick_seconds)) // self.ticks_per_decision),
        )


def make_road(
    road_id: str, settings: Mapping[str, Any] | None = None, stage: Stage | None = None, domain: Domain | None = None
) -> Road:
    """The road that `gym.make(road_id, config=settings)` gives, tried once so that it is known to work.

    It is tried at both ends of the domain's ranges, which take the place of those settings.
    """
    domain = domain or Domain()
    if domain.traffic_behind and road_id not in HIGHWAYS:
        raise RoadworthyError(f"Traffic can be added behind the agent on {' and '.join(HIGHWAYS)}, not on {road_id}.")
    if domain.settings:
        kinds = {one.name: int if one.whole else float for one in domain.ranges}
        low, high = ({name: kinds[name](span[end]) for name, span in domain.settings} for end in (0, 1))
        narrowest = low | {name: high[name] for name in high.keys() & {"initial_lane_id"}}
        other_end = make_road(road_id, {**(settings or {}), **narrowest}, stage)
        settings = {**(settings or {}), **high}
    defaults = default_settings(road_id)
    alone = WITHOUT_TRAFFIC if stage and not stage.random_traffic else {}
    settings = {**(settings or {}), **{name: value for name, value in alone.items() if name in defaults}}
    changes = {name: value for name, value in settings.items() if value != defaults.get(name)}
    road = _make_road(road_id, json.dumps(dict(sorted(changes.items())), default=str), describe_changes())
    if stage and (stage.at_junction or road_id not in HIGHWAYS):
        check_junction_stage(stage, road_id, road.survey.approaches, road.survey.start)
        if domain.settings and other_end.survey.approaches != road.survey.approaches:
            raise RoadworthyError("A range that reshapes the junction cannot go with staged vehicles. Give one value.")
    elif stage:
        check_stage(stage, road.config["lanes_count"])
    return replace(road, stage=stage, domain=domain)


def road_of(env: gymnasium.Env[Any, Any], but: Mapping[str, Any] | None = None) -> Road:
    """The road of an environment that somebody else made, `but` for some settings."""
    world: Any = env.unwrapped
    if world.spec is None or not hasattr(world, "config"):
        raise RoadworthyError("This needs a highway-env environment that gymnasium.make made.")
    road = make_road(world.spec.id, world.config | {"offscreen_rendering": True, **(but or {})})
    if env.action_space != road.action_space:
        raise RoadworthyError("A wrapper has changed the actions of this environment. Put that one outside.")
    return road


@cache
def _make_road(road_id: str, changes: str, alterations: tuple[str, ...]) -> Road:
    config, constants = default_settings(road_id) | json.loads(changes), changed_constants()
    check_combination(config)
    _decisions_by_clock(config)
    try:
        found = survey(road_id, make_env(road_id, json.loads(changes), constants))
    except Exception as error:
        if "truth value of an array" in str(error):
            raise RoadworthyError(
                f"highway-env's reward on {road_id} fails for an action of two numbers. Use a DiscreteAction, or turn "
                "longitudinal or lateral off."
            ) from None
        raise RoadworthyError(
            f"highway-env cannot run {road_id} with the settings {changes} ({type(error).__name__}: {error}). "
            "Correct them."
        ) from None
    decisions = _decisions_by_clock(found.config)
    return Road(road_id, changes, found, min(decisions, step_limit(road_id) or decisions), alterations, constants)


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


def _check_length(ticks: float) -> None:
    if ticks > MAX_TICKS:
        raise RoadworthyError(
            f"An episode would last more than the limit of {MAX_TICKS:,} ticks. Lower duration or simulation_frequency."
        )


def _decisions_by_clock(config: Mapping[str, Any]) -> int:
    """Decisions until the time is up, with the clock added up as highway-env does it, rounding and all."""
    duration = config.get("duration", OPEN_ENDED_SECONDS)
    _check_length(max(duration * config["policy_frequency"], 1) * _ticks_per_decision(config))
    decisions, clock = 0, 0.0
    while clock < duration:
        decisions, clock = decisions + 1, clock + 1 / config["policy_frequency"]
    return decisions
