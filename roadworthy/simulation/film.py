"""One episode run again from its actions, with every vehicle recorded on every tick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.domain import Size
from roadworthy.core.trace import Command, Trace
from roadworthy.simulation.driving import replay
from roadworthy.simulation.engine import Poses
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.reference import ReferenceEngine
from roadworthy.simulation.road import Road


@dataclass(frozen=True)
class Film:
    trace: Trace  # of one episode
    frames: list[Poses]  # by tick
    scenery: Any  # highway-env's Road, for its lanes and obstacles
    commands: tuple[Command, ...] = ()  # of each action

    def agent_path(self) -> Floats:
        """[tick, 2]"""
        return np.array([(frame.x[place], frame.y[place]) for frame in self.frames for place in [agent_place(frame)]])


def agent_place(poses: Poses) -> int:
    return int(np.flatnonzero(poses.identity == poses.agent)[0])


def film(
    road: Road,
    engine_name: str,
    seed: int,
    actions: Sequence[Any],
    requested: Sequence[Any] = (),
    intervened: Sequence[int] = (),
) -> Film:
    """`actions` are those that were applied, and `requested` what the agent gave if that was something else.

    `intervened` are the decisions at which a shield made the difference.
    """
    engine, frames = make_engine(road, engine_name), []
    trace = replay(engine, seed, np.array(actions), lambda: frames.append(engine.poses(0)))
    if requested:
        trace.requested[0] = requested[: trace.requested.shape[1]]
        trace = trace.finished(road.commands)
    trace.intervened[0] = np.isin(np.arange(trace.intervened.shape[1]), intervened)
    if road.commands:  # only a shield limits the acceleration
        trace.intervened[0] |= trace.actions[0] >= len(road.commands)
    env: Any = road.make_env()
    env.reset(seed=seed)
    return Film(trace, frames[: trace.last_tick[0] + 1], env.unwrapped.road, road.commands)


def perceived(road: Road, seed: int, actions: Sequence[Any]) -> dict[int, Floats]:
    """By the tick of arrival, [thing, 3]: x, y and heading, the agent's first. Empty without a fault of sensing."""
    if road.self_driving or not (road.domain.distorts_sensing or road.domain.has(Size.PERCEPTION_DELAY)):
        return {}
    engine = ReferenceEngine(road)
    replay(engine, seed, np.array(actions))
    return engine.looks()
