"""One episode run again from its actions, with every vehicle recorded on every tick."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from highway_env.road.road import Road as Scenery
from highway_env.road.road import RoadNetwork
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.domain import Size
from roadworthy.core.trace import ActionLog, Own, Trace
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.crosscheck import confirm_once
from roadworthy.simulation.driving import replay
from roadworthy.simulation.engine import COMPILED, Engine, Looks, Poses
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.physics.faults import are_lost, fault_table
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.road import Road


@dataclass(frozen=True)
class Film:
    road: Road
    trace: Trace  # of one episode
    frames: list[Poses]  # by tick
    scenery: Any  # highway-env's Road, for its lanes and obstacles
    looks: Looks
    on_highway_env: bool = True  # it was run there, or confirmed there

    @cached_property
    def faults(self) -> NDArray[Any]:
        """A `fault_table` of its one episode."""
        trace = self.trace
        return fault_table(self.road.domain, trace.space.columns(trace.parameters), trace.seeds, trace.tick_seconds)

    @cached_property
    def lost(self) -> Flags:
        """[decision]: its command never reached the vehicle."""
        decisions = np.arange(self.trace.actions.shape[1])
        return are_lost(self.faults["lost_share"], self.trace.seeds.repeat(len(decisions)), decisions)

    def agent_path(self) -> Floats:
        """[tick, 2]"""
        return np.array([(frame.x[place], frame.y[place]) for frame in self.frames for place in [agent_place(frame)]])


def agent_place(poses: Poses) -> int:
    return int(np.flatnonzero(poses.identity == poses.agent)[0])


def film(road: Road, engine_name: str, seed: int, actions: ActionLog, *, confirm: bool = True) -> Film:
    """One from the compiled engine is confirmed first, and raises Disagreement if highway-env differs.

    What faulty sensors perceived comes from highway-env, so such an episode is confirmed in any case.
    """
    if engine_name != COMPILED:
        engine = ReferenceEngine(road)
        trace, frames = _record(engine, seed, actions)
        return Film(road, trace, frames, _scenery(road, trace), engine.looks(), on_highway_env=True)
    confirm = confirm or road.domain.distorts_sensing or road.domain.has(Size.PERCEPTION_DELAY)
    looks = confirm_once(road, seed, actions.applied) if confirm else {}
    trace, frames = _record(make_engine(road, COMPILED), seed, actions)
    return Film(road, trace, frames, _scenery(road, trace), looks, on_highway_env=confirm)


def _scenery(road: Road, trace: Trace) -> Any:
    if road.id in HIGHWAYS and not uncovered(road):  # a reset would take long to place all their vehicles
        return Scenery(RoadNetwork.straight_road_network(int(trace[Own.LANES][0, 0])))
    env: Any = env_of(road)
    env.reset(seed=int(trace.seeds[0]))
    return env.unwrapped.road


def _record(engine: Engine, seed: int, actions: ActionLog) -> tuple[Trace, list[Poses]]:
    commands, frames = engine.road.commands, []
    trace = replay(engine, seed, np.array(actions.applied), lambda: frames.append(engine.poses(0)))
    if actions.requested:
        trace.requested[0] = actions.requested[: trace.requested.shape[1]]
        trace = trace.finished(commands)
    trace.intervened[0] = np.isin(np.arange(trace.intervened.shape[1]), actions.intervened)
    if commands:  # only a shield limits the acceleration
        trace.intervened[0] |= trace.actions[0] >= len(commands)
    return trace, frames[: trace.last_tick[0] + 1]
