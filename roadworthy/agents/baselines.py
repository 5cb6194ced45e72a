"""Agents that have learned nothing, to put beside those that have."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.names import DRIVER_MODEL
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, Observations, Policy, Turn
from roadworthy.core.streams import ACTION_NOISE
from roadworthy.core.trace import Command
from roadworthy.simulation.controls import nearest_actions
from roadworthy.simulation.roads.road import Road


@dataclass(frozen=True)
class Constant:
    action: NDArray[Any]
    one_at_a_time = False

    def act(self, observations: Observations, turn: Turn) -> Actions:
        return np.repeat(self.action[None], len(turn.rows), axis=0)


@dataclass(frozen=True)
class Random:
    space: spaces.Space[Any]
    one_at_a_time = False

    def act(self, observations: Observations, turn: Turn) -> Actions:
        if isinstance(self.space, spaces.Box):
            noise = ACTION_NOISE.uniform(turn.seeds, turn.decision, len(self.space.low))
            return np.asarray(self.space.low + noise * (self.space.high - self.space.low), np.float32)
        assert isinstance(self.space, spaces.Discrete)
        return np.asarray(ACTION_NOISE.uniform(turn.seeds, turn.decision)[:, 0] * self.space.n, np.int64)


def baseline_on(name: str, road: Road) -> tuple[Policy, Road]:
    if name == "random":
        return Random(road.action_space), road
    if name == "always-idle" and isinstance(road.action_space, spaces.Box):
        return Constant(np.zeros(road.action_space.shape, np.float32)), road
    if name == "always-idle" and road.survey.has_controls:
        return Constant(nearest_actions(road, np.zeros(1), np.zeros(1))[0]), road
    command = Command.SLOWER if name == "always-brake" else Command.IDLE
    if command not in road.commands:
        raise RoadworthyError(
            f'"{name}" needs the meta-action {command.name}, which {road.id} does not offer with these settings. '
            'Use "random", or a DiscreteMetaAction.'
        )
    if name == DRIVER_MODEL:
        return Constant(np.array(0)), road.with_driver_model()
    return Constant(np.array(road.commands.index(command))), road
