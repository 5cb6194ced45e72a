"""Many episodes of one road, stepped together by the compiled code."""

from typing import NamedTuple

import numpy as np

from roadworthy.arrays import Flags, Floats, Ints, Singles
from roadworthy.simulation.casting import END_MARGIN, ROAD_LENGTH, cast, drawn
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.observation import kinematics
from roadworthy.simulation.compiled.recording import tape_of
from roadworthy.simulation.compiled.reward import scoring
from roadworthy.simulation.compiled.scene import VECTOR, Highway, blank_scenes
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import Command, Trace

_USUAL_TARGET_SPEEDS = (20, 25, 30)  # m/s


class Assessment(NamedTuple):
    """With one entry for each of the rows asked for."""

    observations: Singles
    rewards: Floats
    terminated: Flags


class Batch:
    """`size` episodes that start and advance independently; row r is recorded in row r of `trace`, if given."""

    def __init__(self, road: Road, size: int, trace: Trace | None = None) -> None:
        config = road.config
        staged = len(road.stage.actors) + 1 if road.stage else 0
        self.highway = Highway(
            lanes=config["lanes_count"],
            vehicles=road.vehicles,
            slots=-(-road.vehicles // VECTOR) * VECTOR,
            staged=staged,
            tick_seconds=road.tick_seconds,
            end=ROAD_LENGTH - END_MARGIN if road.ends_with_road else np.inf,
            traffic_collides=road.id != "highway-fast-v0",
            self_driving=road.self_driving,
            initial_lane=-1 if config["initial_lane_id"] is None else config["initial_lane_id"],
            agent_spacing=float(config["ego_spacing"]),
            traffic_spacing=1 / config["vehicles_density"],
            lane_crowding=float(np.exp(-5 / 40 * config["lanes_count"])),
        )
        self.scenes = blank_scenes(size, self.highway.slots)
        self.commands = np.array(road.commands or [Command.IDLE], np.int64)
        self._road = road
        self._target_speeds = np.array(config["action"].get("target_speeds") or _USUAL_TARGET_SPEEDS, np.float64)
        self._view = kinematics(config["observation"], self.highway.lanes)
        self._scoring = scoring(config)
        if trace:
            trace.accompanied[:] = road.vehicles > 1
        self._tape = tape_of(trace or road.blank_trace(np.zeros(0, np.int64)))

    def reset(self, rows: Ints, seeds: Ints, points: Floats | None = None) -> Singles:
        """`points` say where in the stage's ranges each episode lies, which otherwise its seed does."""
        if stage := self._road.stage:
            roles = cast(stage, drawn(stage, seeds) if points is None else points, self.highway.tick_seconds)
            self.scenes["roles"][rows, : self.highway.staged] = roles
        kernels.start(self.scenes, rows, self.highway, self._target_speeds, self._tape, seeds)
        return self.assess(rows).observations

    def step(self, rows: Ints, actions: Ints) -> Assessment:
        self.advance(rows, self.commands[actions], self._road.ticks_per_decision)
        return self.assess(rows)

    def advance(self, rows: Ints, commands: Ints, ticks: int) -> None:
        kernels.advance(self.scenes, rows, self.highway, self._target_speeds, self._tape, commands, ticks)

    def assess(self, rows: Ints) -> Assessment:
        """Call it once after each decision: a shuffled observation draws from the episode's generator."""
        shape = (len(rows), *(self._road.observation_space.shape or ()))
        result = Assessment(np.empty(shape, np.float32), np.empty(len(rows)), np.empty(len(rows), np.bool_))
        kernels.assess(self.scenes, rows, self.highway, self._view, self._scoring, *result)
        return result
