"""Agents that have learned nothing, to put beside those that have."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.arrays import Ints
from roadworthy.errors import RoadworthyError
from roadworthy.simulation.engine import Observations, Policy
from roadworthy.simulation.noise import uniform_noise
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import Command

DRIVER_MODEL = "idm"
BASELINES = {
    "always-idle": "keeps its lane and its target speed",
    "always-brake": "slows to the lowest target speed",
    "random": "takes any action with equal chance, drawn from the episode's seed",
    DRIVER_MODEL: "drives like the traffic, by highway-env's IDM and MOBIL",
}


@dataclass(frozen=True)
class Constant:
    action: NDArray[Any]

    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        return np.repeat(self.action[None], len(seeds), axis=0)


@dataclass(frozen=True)
class Random:
    space: spaces.Space[Any]

    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        if isinstance(self.space, spaces.Box):
            noise = uniform_noise(seeds, decision, len(self.space.low))
            return np.asarray(self.space.low + noise * (self.space.high - self.space.low), np.float32)
        assert isinstance(self.space, spaces.Discrete)
        return np.asarray(uniform_noise(seeds, decision, 1)[:, 0] * self.space.n, np.int64)


def baseline_on(name: str, road: Road) -> tuple[Policy, Road]:
    if name == "random":
        return Random(road.action_space), road
    if name == "always-idle" and isinstance(road.action_space, spaces.Box):
        return Constant(np.zeros(road.action_space.shape, np.float32)), road
    command = Command.SLOWER if name == "always-brake" else Command.IDLE
    if command not in road.commands:
        raise RoadworthyError(
            f'"{name}" needs the meta-action {command.name}, which {road.id} does not offer with these settings. '
            'Use "random", or a DiscreteMetaAction.'
        )
    if name == DRIVER_MODEL:
        return Constant(np.array(0)), road.with_driver_model()
    return Constant(np.array(road.commands.index(command))), road
