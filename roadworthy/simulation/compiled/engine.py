"""Many episodes of one road, stepped together by the compiled code; and the settings that it covers."""

from typing import Any

import numpy as np

from roadworthy.core.arrays import Ints
from roadworthy.core.policy import Actions
from roadworthy.core.trace import Command, Trace
from roadworthy.simulation.catalogue import is_highway_as_shipped
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.observation import kinematics
from roadworthy.simulation.compiled.recording import buffers_of
from roadworthy.simulation.compiled.reward import scoring
from roadworthy.simulation.compiled.scene import AGENT, VECTOR, Highway, blank_scenes
from roadworthy.simulation.engine import AfterTick, Poses, Transition
from roadworthy.simulation.initial_state import END_MARGIN, ROAD_LENGTH, initial_state
from roadworthy.simulation.road import Road

_DRIVER = "highway_env.vehicle.behavior.IDMVehicle"
_USUAL_TARGET_SPEEDS = (20, 25, 30)  # m/s


def uncovered(road: Road) -> str | None:
    """What the compiled engine lacks for this road, or None if it covers every setting."""
    config = road.config
    if not is_highway_as_shipped(road.id):
        return f"the road {road.id}"
    if road.alterations:
        return f"changes to highway-env ({'; '.join(road.alterations)})"
    if config["observation"]["type"] != "Kinematics":
        return f"the observation type {config['observation']['type']}"
    if config["action"]["type"] != "DiscreteMetaAction":
        return f"the action type {config['action']['type']}"
    if config["other_vehicles_type"] != _DRIVER:
        return f"traffic of the type {config['other_vehicles_type']}"
    return "action masks" if road.action_masks else None


def highway_of(road: Road) -> Highway:
    config = road.config
    return Highway(
        lanes=config["lanes_count"],
        vehicles=road.vehicles,
        slots=-(-road.vehicles // VECTOR) * VECTOR,
        staged=len(road.stage.actors) + 1 if road.stage else 0,
        tick_seconds=road.tick_seconds,
        end=ROAD_LENGTH - END_MARGIN if road.ends_with_road else np.inf,
        traffic_collides=road.id != "highway-fast-v0",
        self_driving=road.self_driving,
        initial_lane=-1 if config["initial_lane_id"] is None else config["initial_lane_id"],
        agent_spacing=float(config["ego_spacing"]),
        traffic_spacing=1 / config["vehicles_density"],
        lane_crowding=float(np.exp(-5 / 40 * config["lanes_count"])),
    )


class CompiledEngine:
    one_at_a_time = False

    def __init__(self, road: Road) -> None:
        self.road, config = road, road.config
        self._highway = highway_of(road)
        self._commands = np.array(road.commands or [Command.IDLE], np.int64)
        self._target_speeds = np.array(config["action"].get("target_speeds") or _USUAL_TARGET_SPEEDS, np.float64)
        self._view = kinematics(config["observation"], self._highway.lanes)
        self._scoring = scoring(config)
        self._ticks, self._shape = road.ticks_per_decision, road.observation_space.shape or ()
        self._begin(road.blank_trace(np.zeros(0, np.int64)))

    def reset(self, trace: Trace, rows: Ints) -> Any:
        if trace is not self._trace:
            self._begin(trace)
        if stage := self.road.stage:
            drawn = self.road.space.columns(trace.parameters[rows])
            starts = initial_state(stage, drawn, len(rows), self._highway.tick_seconds)
            self._scenes["starts"][rows, : self._highway.staged] = starts
        self._decisions[rows] = 0
        kernels.start(self._scenes, rows, self._highway, self._target_speeds, self._buffers, trace.seeds[rows])
        return self._assess(rows).observations

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        commands, decisions = self._commands[actions], self._decisions[rows]
        if after_tick is None:
            self._advance(rows, commands, self._ticks)
        else:
            for _ in range(self._ticks):
                self._advance(rows, commands, 1)
                commands = np.full(len(rows), Command.IDLE.value)
                after_tick()
        self._decisions[rows] = decisions + 1
        step = self._assess(rows)
        if self._trace.channels:
            self._trace.note(rows, decisions, actions, actions, step.rewards)
        return step

    def poses(self, row: int) -> Poses:
        scene = self._scenes[row]
        slots = scene["slot_of"][: self._highway.vehicles]
        columns = [scene[name][slots] for name in ("identity", "x", "y", "heading", "speed", "lane", "target_lane")]
        pushes = np.column_stack([scene["impact_x"][slots], scene["impact_y"][slots]])
        pushes[scene["impact_from"][slots] == 0] = np.nan
        return Poses._make((AGENT, *columns, scene["crashed"][slots] != 0, pushes))

    def _begin(self, trace: Trace) -> None:
        self._trace, self._buffers = trace, buffers_of(trace)
        self._scenes = blank_scenes(len(trace.seeds), self._highway.slots)
        self._decisions = np.zeros(len(trace.seeds), np.int64)
        trace.accompanied[:] = self._highway.vehicles > 1

    def _advance(self, rows: Ints, commands: Ints, ticks: int) -> None:
        kernels.advance(self._scenes, rows, self._highway, self._target_speeds, self._buffers, commands, ticks)

    def _assess(self, rows: Ints) -> Transition:
        """Once after each decision: a shuffled observation draws from the episode's generator."""
        size = len(rows)
        observations, rewards, speed = np.empty((size, *self._shape), np.float32), np.empty(size), np.empty(size)
        terminated, crashed = np.empty(size, np.bool_), np.empty(size, np.bool_)
        kernels.assess(
            self._scenes,
            rows,
            self._highway,
            self._view,
            self._scoring,
            observations,
            rewards,
            terminated,
            crashed,
            speed,
        )
        return Transition(
            observations, rewards, terminated, self._decisions[rows] >= self.road.max_decisions, crashed, speed
        )
