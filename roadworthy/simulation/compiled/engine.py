"""Many episodes of one road, stepped together by the compiled code; and the settings that it covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Ints
from roadworthy.core.domain import Domain, Size
from roadworthy.core.policy import Actions
from roadworthy.core.surroundings import ACCELERATION_LIMITS, MOST_AHEAD, MOST_BEHIND_SEEN, OTHER_COLUMNS, Surroundings
from roadworthy.core.trace import Command, Trace
from roadworthy.simulation.catalogue import is_highway_as_shipped
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.observation import kinematics
from roadworthy.simulation.compiled.recording import buffers_of
from roadworthy.simulation.compiled.reward import SCORING, scoring
from roadworthy.simulation.compiled.scene import AGENT, HIGHWAY, VECTOR, blank_scenes
from roadworthy.simulation.compiled.sensing import blank_sensors
from roadworthy.simulation.engine import AfterTick, Poses, Transition
from roadworthy.simulation.faults import FAULTS, are_lost, delay_ticks, fault_table
from roadworthy.simulation.initial_state import END_MARGIN, ROAD_LENGTH, initial_state
from roadworthy.simulation.road import Road
from roadworthy.simulation.traffic_behind import lane_crowding, vehicles_behind

_DRIVER = "highway_env.vehicle.behavior.IDMVehicle"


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


def _highway(road: Road, config: dict[str, Any], faults: NDArray[Any]) -> dict[str, Any]:
    """The fields of Highway, before any traffic behind is placed."""
    staged = len(road.stage.actors) + 1 if road.stage else 0
    return {
        "lanes": config["lanes_count"],
        "vehicles": config["vehicles_count"] + max(staged, 1),
        "slots": _slots(road),
        "staged": staged,
        "tick_seconds": road.tick_seconds,
        "end": ROAD_LENGTH - END_MARGIN if road.ends_with_road else np.inf,
        "traffic_collides": road.id != "highway-fast-v0",
        "self_driving": road.self_driving,
        "initial_lane": -1 if config["initial_lane_id"] is None else config["initial_lane_id"],
        "agent_spacing": config["ego_spacing"],
        "traffic_spacing": 1 / config["vehicles_density"],
        "lane_crowding": lane_crowding(config["lanes_count"]),
        "traffic_behind": road.domain.traffic_behind,
        "grip": faults["grip"],
    }


def _slots(road: Road) -> int:
    """With room for a ghost, where the sensors may see one."""
    vehicles = road.vehicles + 1 if road.domain.distorts_sensing else road.vehicles
    return -(-vehicles // VECTOR) * VECTOR


def _ring(road: Road, delay: Size) -> int:
    """The decisions for which something must be kept while it is delayed."""
    span = road.domain.size(delay)
    return int(delay_ticks(span.high, road.tick_seconds)) // road.ticks_per_decision + 2 if span else 1


class CompiledEngine:
    one_at_a_time = False

    def __init__(self, road: Road) -> None:
        self.road = road
        levels = np.arange(len(ACCELERATION_LIMITS))[:, None] * len(Command)
        self._commands = (levels + np.array(road.commands or [Command.IDLE], np.int64)).ravel()  # by applied action
        self._view = kinematics(road.config["observation"])
        self._ticks, self._shape = road.ticks_per_decision, road.observation_space.shape or ()
        self._varies = bool(road.stage) or road.domain != Domain()  # from one episode to the next
        self._loses_commands = road.domain.has(Size.LOST_SHARE)
        self._trace: Trace

    def reset(self, trace: Trace, rows: Ints) -> Any:
        if trace is not getattr(self, "_trace", None):
            self._begin(trace)
        if self._varies:
            self._set_conditions(rows)
        self._decisions[rows] = 0
        kernels.start(self._episodes, rows, self._buffers, trace.seeds[rows])
        trace.accompanied[rows] = self._episodes.highways["vehicles"][rows] > 1
        return self._advance(rows, 0).observations

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        decisions, applied, waiting = self._decisions[rows], actions, self._episodes.commands
        if self._loses_commands:
            lost = are_lost(self._episodes.faults["lost_share"][rows], self._trace.seeds[rows], decisions)
            applied = np.where(lost, self.road.idle_action, actions)
        waiting[rows, decisions % waiting.shape[1]] = self._commands[applied]
        for _ in range(self._ticks if after_tick else 1):
            out = self._advance(rows, 1 if after_tick else self._ticks)
            if after_tick:
                after_tick()
        self._decisions[rows] = decisions + 1
        if self._trace.channels:
            self._trace.note(rows, decisions, actions, applied, out.rewards)
        truncated = decisions + 1 >= self._lengths[rows]
        return Transition(out.observations, out.rewards, out.terminated, truncated, out.crashed, out.speed)

    def poses(self, row: int) -> Poses:
        scene = self._episodes.scenes[row]
        slots = scene["slot_of"][: self._episodes.highways["vehicles"][row]]
        columns = [scene[name][slots] for name in ("identity", "x", "y", "heading", "speed", "lane", "target_lane")]
        pushes = np.column_stack([scene["impact_x"][slots], scene["impact_y"][slots]])
        pushes[scene["impact_from"][slots] == 0] = np.nan
        return Poses._make((AGENT, *columns, scene["crashed"][slots] != 0, pushes))

    def surroundings(self, rows: Ints) -> Surroundings:
        scenes, others = self._episodes.scenes, self._episodes.others
        slots = scenes["slot_of"][rows, AGENT]
        own = [scenes[name][rows, slots] for name in ("x", "y", "heading", "speed", "target_lane", "target_speed")]
        latest = others[rows, self._decisions[rows] % others.shape[1]]
        return Surroundings(np.column_stack([*own, self._episodes.highways["lanes"][rows]]), latest)

    def _begin(self, trace: Trace) -> None:
        road, size = self.road, len(trace.seeds)
        self._trace, self._buffers = trace, buffers_of(trace)
        self._decisions, self._lengths = np.zeros(size, np.int64), np.full(size, road.max_decisions)
        listed = MOST_BEHIND_SEEN + MOST_AHEAD if road.guarded else 0
        self._episodes = kernels.Episodes(
            scenes=blank_scenes(size, _slots(road)),
            highways=np.zeros(size, HIGHWAY),
            scorings=np.zeros(size, SCORING),
            faults=np.zeros(size, FAULTS),
            commands=np.zeros((size, _ring(road, Size.ACTUATOR_DELAY)), np.int64),
            observations=np.zeros((size, _ring(road, Size.PERCEPTION_DELAY), *self._shape), np.float32),
            others=np.zeros((size, _ring(road, Size.PERCEPTION_DELAY), listed, OTHER_COLUMNS)),
            target_speeds=road.target_speeds,
            ticks_per_decision=self._ticks,
        )
        sensing = size if road.domain.distorts_sensing else 0
        self._sensors = blank_sensors(sensing, road.vehicles, _slots(road), road.sensing_reach)
        if not self._varies:
            self._set_conditions(np.arange(size))

    def _set_conditions(self, rows: Ints) -> None:
        road, episodes, seeds = self.road, self._episodes, self._trace.seeds[rows]
        drawn = self._trace.space.columns(self._trace.parameters[rows])
        config, faults = road.config_with(drawn), fault_table(road.domain, drawn, seeds, road.tick_seconds)
        episodes.faults[rows] = faults
        for table, fields in (
            (episodes.highways, _highway(road, config, faults)),
            (episodes.scorings, scoring(config)),
        ):
            for name, values in fields.items():
                table[name][rows] = values
        if "duration" in drawn:
            self._lengths[rows] = [road.decisions_in(duration) for duration in drawn["duration"].tolist()]
        if road.stage:
            starts = initial_state(road.stage, drawn, len(rows), road.tick_seconds)
            episodes.scenes["starts"][rows, : starts.shape[1]] = starts
        if road.domain.traffic_behind:
            episodes.scenes["behind"][rows] = vehicles_behind(seeds, config)
        if road.domain.distorts_sensing:
            self._sensors.memory[rows] = self._sensors.ghosts[rows] = 0

    def _advance(self, rows: Ints, ticks: int) -> kernels.Outputs:
        size = len(rows)
        flags, numbers = np.empty((2, size), np.bool_), np.empty((2, size))
        out = kernels.Outputs(np.empty((size, *self._shape), np.float32), numbers[0], flags[0], flags[1], numbers[1])
        kernels.advance(self._episodes, rows, self._buffers, self._view, self._sensors, ticks, out)
        return out
