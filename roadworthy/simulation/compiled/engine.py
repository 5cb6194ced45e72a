"""Many episodes of one road, stepped together by the compiled code.

An episode has four parts that vary separately: its world, its actuator, its observer, and the rules of its road.
"""

from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.domain import Domain, Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, map_parts, put_rows, rows_of
from roadworthy.core.surroundings import MOST_AHEAD, MOST_BEHIND_SEEN, OTHER_COLUMNS, Surroundings
from roadworthy.core.trace import Trace
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.actuators import make_actuator
from roadworthy.simulation.compiled.conditions import road_settings, scene_conditions
from roadworthy.simulation.compiled.coverage import rules_of, slots_needed
from roadworthy.simulation.compiled.observing import make_observer
from roadworthy.simulation.compiled.recording import buffers_of
from roadworthy.simulation.compiled.records import blank_records, fill
from roadworthy.simulation.compiled.sensing import blank_sensors
from roadworthy.simulation.compiled.worlds import Worlds
from roadworthy.simulation.engine import AfterTick, Poses, Transition
from roadworthy.simulation.faults import FAULTS, are_lost, delay_ticks, fault_table
from roadworthy.simulation.initial_state import initial_state
from roadworthy.simulation.road import Road
from roadworthy.simulation.traffic_behind import vehicles_behind


def _ring(road: Road, delay: Size) -> int:
    """The decisions for which something must be kept while it is delayed."""
    span = road.domain.size(delay)
    return int(delay_ticks(span.high, road.tick_seconds)) // road.ticks_per_decision + 2 if span else 1


class CompiledEngine:
    one_at_a_time = False

    def __init__(self, road: Road) -> None:
        self.road = road
        self._worlds, self._actuator, self._rules = Worlds(road), make_actuator(road), rules_of(road)
        self._observer = make_observer(road, self._worlds)
        self._period, self._target_speeds = road.ticks_per_decision, road.target_speeds
        self._varies = bool(road.stage) or road.domain != Domain()  # from one episode to the next
        self._loses_commands, self._distorts = road.domain.has(Size.LOST_SHARE), road.domain.distorts_sensing
        self._late_looks = _ring(road, Size.PERCEPTION_DELAY)
        self._size = 0
        self._trace: Trace
        self._underway: Any  # what has been seen and has yet to reach the agent: [row, decision in a ring, ...]

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Any:
        if trace is not getattr(self, "_trace", None):
            self._begin(trace)
        if self._varies:
            self._set_conditions(rows)
        self._decisions[rows] = 0
        self._call(kernels.start, rows, self._settings, trace.seeds)
        if self._rules.lead_in:
            self._advance(rows, self._settings["lead_in_ticks"].copy(), after_tick)
            self._call(kernels.admit, rows, self._settings)
        self._advance(rows, self._whole_decision)
        looked = self._look(rows)
        if self._late_looks > 1:  # the first stands until another arrives
            if self._underway is None:
                shape = len(trace.seeds), self._late_looks
                self._underway = map_parts(lambda part: np.zeros((*shape, *part.shape[1:]), part.dtype), looked)
            put_rows(self._underway, rows, map_parts(lambda part: part[:, None], looked))
        return self._received(rows, looked)

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        decisions, trace = self._decisions[rows], self._trace
        if trace.values is not self._buffers.values:  # it has been made longer
            self._buffers = buffers_of(trace)
        applied = self._unless_lost(rows, decisions, actions) if self._loses_commands else actions
        orders = self._actuator.orders(applied)
        kernels.send(self._scenes, rows, orders, self._orders)
        if self._late_looks == 1:
            self._advance(rows, self._whole_decision, after_tick)
            looked = self._look(rows)
        else:
            delays = self._faults["perception_ticks"]
            self._advance(rows, self._period - delays % self._period, after_tick)
            arrivals = (decisions + 1 + delays[rows] // self._period) % self._late_looks
            put_rows(self._underway, (rows, arrivals), self._look(rows))
            self._advance(rows, delays % self._period, after_tick)
            looked = rows_of(self._underway, (rows, (decisions + 1) % self._late_looks))
        numbers, flags = np.empty((2, len(rows))), np.empty((3, len(rows)), np.bool_)
        self._call(kernels.conclude, rows, self._settings, orders, numbers, flags)
        rewards, speed, terminated, crashed, arrived = numbers[0], numbers[1], flags[0], flags[1], flags[2]
        self._decisions[rows] = taken = decisions + 1
        truncated = taken >= self._lengths[rows]
        if trace.channels:
            trace.note(rows, decisions, actions, applied, rewards)
            if self.road.survey.has_goal:
                trace.arrived[rows] = arrived & (terminated | truncated | trace.closed[rows]) & ~trace.collided[rows]
        return Transition(self._received(rows, looked), rewards, terminated, truncated, crashed, speed)

    def poses(self, row: int) -> Poses:
        scene = self._scenes[row]
        slots = scene["slot_of"][: scene["vehicles"]]
        columns = np.array([scene[name][slots] for name in ("x", "y", "heading", "speed", "lane", "target_lane")])
        identities, crashed = scene["identity"][slots], scene["crashed"][slots] != 0
        pushes = np.column_stack([scene["impact_x"][slots], scene["impact_y"][slots]])
        pushes[scene["impact_from"][slots] == 0] = np.nan
        agent = int(scene["identity"][scene["slot_of"][scene["agent"]]])
        return Poses._make((agent, identities, *columns, crashed, pushes, (scene["lateral_speed"], scene["yaw_rate"])))

    def surroundings(self, rows: Ints) -> Surroundings:
        scenes = self._scenes
        slots = scenes["slot_of"][rows, 0]
        own = [scenes[name][rows, slots] for name in ("x", "y", "heading", "speed", "target_lane", "target_speed")]
        return Surroundings(np.column_stack([*own, scenes["lanes_at_start"][rows]]), self._others[rows])

    def _begin(self, trace: Trace) -> None:
        road, size = self.road, len(trace.seeds)
        self._trace, self._buffers = trace, buffers_of(trace)
        self._decisions = np.zeros(size, np.int64)
        if size == self._size:  # an episode that starts sets all that it reads
            return
        self._size = size
        self._scenes = self._seen = self._worlds.blank_scenes(size)
        self._settings, self._faults = blank_records(self._rules.settings, size), np.zeros(size, FAULTS)
        self._lengths = np.full(size, road.max_decisions)
        self._whole_decision, self._orders = (
            np.full(size, self._period),
            np.zeros((size, _ring(road, Size.ACTUATOR_DELAY), 2)),
        )
        self._held = np.zeros((size, *(road.action_space.shape or ())), road.action_space.dtype)
        self._others = np.zeros((size, MOST_BEHIND_SEEN + MOST_AHEAD if road.guarded else 0, OTHER_COLUMNS))
        self._underway = None
        if self._distorts:
            entering = road.max_decisions if self._rules.lead_in else 0
            self._seen = self._worlds.blank_scenes(size)
            self._sensors = blank_sensors(self._faults, slots_needed(road) + entering, road.sensing_reach)
        if not self._varies:
            self._set_conditions(np.arange(size))

    def _set_conditions(self, rows: Ints) -> None:
        road, seeds = self.road, self._trace.seeds[rows]
        drawn = self._trace.space.columns(self._trace.parameters[rows])
        config, faults = road.config_with(drawn), fault_table(road.domain, drawn, seeds, road.tick_seconds)
        conditions = scene_conditions(road, faults) | {"world": self._worlds.place(drawn)}
        self._faults[rows] = faults
        fill(self._settings, rows, road_settings(road, config))
        fill(self._scenes, rows, conditions)
        if "duration" in drawn:
            self._lengths[rows] = [road.decisions_in(duration) for duration in drawn["duration"].tolist()]
        if road.stage:
            starts = initial_state(road.stage, drawn, len(rows), road.tick_seconds, road.survey.approaches)
            self._scenes["starts"][rows, : starts.shape[1]] = starts
        if road.domain.traffic_behind:
            self._scenes["behind"][rows] = vehicles_behind(seeds, config)
        if self._distorts:
            fill(self._seen, rows, conditions | {"staged": 0})
            self._sensors.memory[rows] = self._sensors.ghosts[rows] = 0

    def _unless_lost(self, rows: Ints, decisions: Ints, actions: Actions) -> Actions:
        """A lost meta-action is IDLE. Any other is the one before."""
        lost, applied = are_lost(self._faults["lost_share"][rows], self._trace.seeds[rows], decisions), actions.copy()
        self._held[rows[(decisions == 0) | bool(self.road.commands)]] = self.road.idle_action
        applied[lost] = self._held[rows[lost]]
        self._held[rows] = applied
        return applied

    def _advance(self, rows: Ints, ticks: Ints, after_tick: AfterTick | None = None) -> None:
        """`ticks` is [row]."""
        if after_tick is None:
            self._call(kernels.advance, rows, ticks, self._orders, self._target_speeds, self._buffers)
            return
        for passed in range(ticks[rows].max()):
            self._advance(rows, (ticks > passed).astype(np.int64))
            after_tick()

    def _look(self, rows: Ints) -> tuple[Any, Floats]:
        """The observations, and the other vehicles of the Surroundings."""
        if self._distorts:
            self._call(kernels.perceive, rows, self._sensors, self._seen)
        others = np.empty((len(rows), self._others.shape[1], OTHER_COLUMNS))
        if self.road.guarded:
            kernels.list_others(self._seen, rows, others)
        return self._observer.look(self._scenes, self._seen, rows), others

    def _received(self, rows: Ints, looked: tuple[Any, Floats]) -> Any:
        if self.road.guarded:
            self._others[rows] = looked[1]
        return looked[0]

    def _call(self, kernel: Any, rows: Ints, *arguments: Any) -> None:
        try:
            kernel(self._scenes, self._worlds.records, rows, *arguments)
        except OverflowError:
            raise RoadworthyError(
                f"More vehicles have gathered on {self.road.id} than the compiled engine has room for. "
                "Shorten the duration, or run with -D engine=highway-env."
            ) from None
