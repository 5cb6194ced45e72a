"""One episode run again from its actions, with every vehicle recorded on every tick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roadworthy.arrays import Floats
from roadworthy.simulation.compiled.batch import Batch
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.reference import Episode, start_episode
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import Command, Trace

Poses = dict[int, tuple[float, float, float]]  # x, y and heading by identity


@dataclass(frozen=True)
class Film:
    trace: Trace  # of one episode
    frames: list[Poses]  # by tick
    agent: int  # its identity
    scenery: Any  # highway-env's Road, for its lanes and obstacles

    def agent_path(self) -> Floats:
        return np.array([frame[self.agent][:2] for frame in self.frames])


def film(road: Road, engine: str, seed: int, actions: Sequence[Any]) -> Film:
    trace = road.blank_trace(np.array([seed]))
    episode = start_episode(road, road.make_env(), trace, 0)
    agent = episode.identity(episode.world.vehicle)
    if engine == COMPILED:
        trace = road.blank_trace(trace.seeds)
        frames = _compiled_frames(road, trace, actions)
    else:
        frames = _reference_frames(episode, [np.asarray(action, trace.actions.dtype)[()] for action in actions])
    return Film(trace.finished(road.commands), frames[: trace.last_tick[0] + 1], agent, episode.world.road)


def _reference_frames(episode: Episode, actions: Sequence[Any]) -> list[Poses]:
    frames: list[Poses] = []

    def capture() -> None:
        frames.append({episode.identity(v): (*v.position, v.heading) for v in episode.world.road.vehicles})

    episode.after_tick = capture
    capture()
    for action in actions:
        if not episode.ended:
            episode.step(action)
    return frames


def _compiled_frames(road: Road, trace: Trace, actions: Sequence[int]) -> list[Poses]:
    batch, row = Batch(road, 1, trace), np.zeros(1, np.int64)
    batch.reset(row, trace.seeds)

    def poses() -> Poses:
        identity, *columns = (
            batch.scenes[name][0, : batch.highway.vehicles].tolist() for name in ("identity", "x", "y", "heading")
        )
        return dict(zip(identity, zip(*columns, strict=True), strict=True))

    frames = [poses()]
    trace.actions[0, : len(actions)] = actions
    for action in actions:
        for tick in range(road.ticks_per_decision):
            batch.advance(row, np.array([Command.IDLE if tick else batch.commands[action]], np.int64), 1)
            frames.append(poses())
    return frames
