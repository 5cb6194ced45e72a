"""Many episodes of one road, stepped together by the compiled code.

An episode has four parts that vary separately: its world, its actuator, its observer, and the rules of its road.
"""

from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.domain import Domain, Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, map_parts, put_rows, rows_of
from roadworthy.core.surroundings import OTHER_COLUMNS, Surroundings
from roadworthy.core.trace import Trace
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.batch import Batch, ring_size
from roadworthy.simulation.compiled.coverage import rules_of
from roadworthy.simulation.compiled.observers.observing import make_observer
from roadworthy.simulation.compiled.recording import TraceBuffers, buffers_of
from roadworthy.simulation.compiled.vehicles.actuators import make_actuator
from roadworthy.simulation.compiled.worlds import Worlds
from roadworthy.simulation.engine import AfterTick, Poses, Transition
from roadworthy.simulation.physics.faults import are_lost
from roadworthy.simulation.roads.road import Road


class CompiledEngine:
    one_at_a_time = False

    def __init__(self, road: Road) -> None:
        self.road = road
        self._worlds, self._actuator, self._rules = Worlds(road), make_actuator(road), rules_of(road)
        self._observer = make_observer(road, self._worlds)
        self._period, self._target_speeds = road.ticks_per_decision, road.target_speeds
        self._varies = bool(road.stage) or road.domain != Domain()  # from one episode to the next
        self._loses_commands, self._distorts = road.domain.has(Size.LOST_SHARE), road.domain.distorts_sensing
        self._late_looks = ring_size(road, Size.PERCEPTION_DELAY)
        self._batch = Batch(road, self._worlds, 0)
        self._trace: Trace
        self._buffers: TraceBuffers

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Any:
        if trace is not getattr(self, "_trace", None):
            self._begin(trace)
        batch = self._batch
        if self._varies:
            batch.set_conditions(trace, rows)
        batch.decisions[rows] = 0
        self._call(kernels.start, rows, batch.settings, trace.seeds)
        if self._rules.lead_in:
            self._advance(rows, batch.settings["lead_in_ticks"].copy(), after_tick)
            self._call(kernels.admit, rows, batch.settings)
        self._advance(rows, batch.whole_decision)
        looked = self._look(rows)
        if self._late_looks > 1:  # the first stands until another arrives
            if batch.underway is None:
                shape = len(trace.seeds), self._late_looks
                batch.underway = map_parts(lambda part: np.zeros((*shape, *part.shape[1:]), part.dtype), looked)
            put_rows(batch.underway, rows, map_parts(lambda part: part[:, None], looked))
        return self._received(rows, looked)

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        batch, decisions, trace = self._batch, self._batch.decisions[rows], self._trace
        if trace.values is not self._buffers.values:  # it has been made longer
            self._buffers = buffers_of(trace)
        applied = self._unless_lost(rows, decisions, actions) if self._loses_commands else actions
        orders = self._actuator.orders(applied)
        kernels.send(batch.scenes, rows, orders, batch.orders)
        if self._late_looks == 1:
            self._advance(rows, batch.whole_decision, after_tick)
            looked = self._look(rows)
        else:
            delays = batch.faults["perception_ticks"]
            self._advance(rows, self._period - delays % self._period, after_tick)
            arrivals = (decisions + 1 + delays[rows] // self._period) % self._late_looks
            put_rows(batch.underway, (rows, arrivals), self._look(rows))
            self._advance(rows, delays % self._period, after_tick)
            looked = rows_of(batch.underway, (rows, (decisions + 1) % self._late_looks))
        numbers, flags = np.empty((2, len(rows))), np.empty((4, len(rows)), np.bool_)
        self._call(kernels.conclude, rows, batch.settings, orders, numbers, flags)
        rewards, speed, terminated, crashed, arrived = numbers[0], numbers[1], flags[0], flags[1], flags[2]
        batch.decisions[rows] = taken = decisions + 1
        truncated = taken >= batch.lengths[rows]
        if trace.channels:
            trace.note(rows, decisions, actions, applied, rewards)
            if self.road.survey.has_goal:
                trace.arrived[rows] = arrived & (terminated | truncated | trace.closed[rows]) & ~trace.collided[rows]
        return Transition(self._received(rows, looked), rewards, terminated, truncated, crashed, speed, flags[3])

    def poses(self, row: int) -> Poses:
        scene = self._batch.scenes[row]
        slots = scene["slot_of"][: scene["vehicles"]]
        columns = np.array([scene[name][slots] for name in ("x", "y", "heading", "speed", "lane", "target_lane")])
        identities, crashed = scene["identity"][slots], scene["crashed"][slots] != 0
        pushes = np.column_stack([scene["impact_x"][slots], scene["impact_y"][slots]])
        pushes[scene["impact_from"][slots] == 0] = np.nan
        agent = int(scene["identity"][scene["slot_of"][scene["agent"]]])
        return Poses._make((agent, identities, *columns, crashed, pushes, (scene["lateral_speed"], scene["yaw_rate"])))

    def surroundings(self, rows: Ints) -> Surroundings:
        scenes = self._batch.scenes
        slots = scenes["slot_of"][rows, 0]
        own = [scenes[name][rows, slots] for name in ("x", "y", "heading", "speed", "target_lane", "target_speed")]
        return Surroundings(np.column_stack([*own, scenes["lanes_at_start"][rows]]), self._batch.others[rows])

    def _begin(self, trace: Trace) -> None:
        self._trace, self._buffers, size = trace, buffers_of(trace), len(trace.seeds)
        if size != len(self._batch.decisions):
            self._batch = Batch(self.road, self._worlds, size)
            self._batch.set_conditions(trace, np.arange(size))

    def _unless_lost(self, rows: Ints, decisions: Ints, actions: Actions) -> Actions:
        """A lost meta-action is IDLE. Any other is the one before."""
        held, applied = self._batch.held, actions.copy()
        lost = are_lost(self._batch.faults["lost_share"][rows], self._trace.seeds[rows], decisions)
        held[rows if self.road.commands else rows[decisions == 0]] = self.road.idle_action
        applied[lost] = held[rows[lost]]
        held[rows] = applied
        return applied

    def _advance(self, rows: Ints, ticks: Ints, after_tick: AfterTick | None = None) -> None:
        """`ticks` is [row]."""
        if after_tick is None:
            self._call(kernels.advance, rows, ticks, self._batch.orders, self._target_speeds, self._buffers)
            return
        for passed in range(ticks[rows].max()):
            self._advance(rows, (ticks > passed).astype(np.int64))
            after_tick()

    def _look(self, rows: Ints) -> tuple[Any, Floats]:
        """The observations, and the other vehicles of the Surroundings."""
        if self._distorts:
            self._call(kernels.perceive, rows, self._batch.sensors, self._batch.seen)
        others = np.empty((len(rows), self._batch.others.shape[1], OTHER_COLUMNS))
        if self.road.guarded:
            kernels.list_others(self._batch.seen, rows, others)
        return self._observer.look(self._batch.scenes, self._batch.seen, rows), others

    def _received(self, rows: Ints, looked: tuple[Any, Floats]) -> Any:
        if self.road.guarded:
            self._batch.others[rows] = looked[1]
        return looked[0]

    def _call(self, kernel: Any, rows: Ints, *arguments: Any) -> None:
        try:
            kernel(self._batch.scenes, self._worlds.records, rows, *arguments)
        except OverflowError:
            raise RoadworthyError(
                f"More vehicles have gathered on {self.road.id} than the compiled engine has room for. "
                "Shorten the duration, or run with -D engine=highway-env."
            ) from None
