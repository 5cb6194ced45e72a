"""Whole episodes on the compiled engine, and the settings that it covers."""

import numpy as np

from roadworthy.arrays import Ints
from roadworthy.simulation.catalogue import HIGHWAYS
from roadworthy.simulation.compiled.batch import Batch
from roadworthy.simulation.engine import Policy
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import EVERYTHING, Trace

_DRIVER = "highway_env.vehicle.behavior.IDMVehicle"


def uncovered(road: Road) -> str | None:
    """What the compiled engine lacks for this road, or None if it covers every setting."""
    config = road.config
    if road.id not in HIGHWAYS:
        return f"the road {road.id}"
    if config["observation"]["type"] != "Kinematics":
        return f"the observation type {config['observation']['type']}"
    if config["action"]["type"] != "DiscreteMetaAction":
        return f"the action type {config['action']['type']}"
    if config["other_vehicles_type"] != _DRIVER:
        return f"traffic of the type {config['other_vehicles_type']}"
    return "action masks" if road.action_masks else None


class CompiledEngine:
    def __init__(self, road: Road, channels: tuple[int, ...] = EVERYTHING) -> None:
        self._road, self._channels = road, channels

    def drive(self, policy: Policy, seeds: Ints) -> Trace:
        trace = self._road.blank_trace(seeds, self._channels)
        batch = Batch(self._road, len(seeds), trace)
        running = np.arange(len(seeds))
        observations = batch.reset(running, seeds)
        for decision in range(self._road.max_decisions):
            actions = policy.act(observations, seeds[running], decision)
            observations, rewards, terminated = batch.step(running, actions)
            trace.actions[running, decision] = actions
            trace.rewards[running, decision] = rewards
            running, observations = running[~terminated], observations[~terminated]
            if not len(running):
                break
        return trace.finished(self._road.commands)
