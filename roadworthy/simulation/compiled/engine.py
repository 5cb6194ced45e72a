"""Whole episodes on the compiled engine, and the settings that it covers."""

import numpy as np

from roadworthy.arrays import Floats, Ints
from roadworthy.simulation.catalogue import is_highway_as_shipped
from roadworthy.simulation.compiled.batch import Batch
from roadworthy.simulation.engine import Policy
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import EVERYTHING, Trace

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


class CompiledEngine:
    def __init__(self, road: Road, channels: tuple[int, ...] = EVERYTHING) -> None:
        self._road, self._channels = road, channels

    def drive(self, policy: Policy, seeds: Ints, points: Floats | None = None) -> Trace:
        """With `points` in the ranges of the road's stage, the seeds need not differ."""
        trace = self._road.blank_trace(seeds, self._channels)
        batch = Batch(self._road, len(seeds), trace)
        rows, going = np.arange(len(seeds)), np.ones(len(seeds), np.bool_)
        observations = batch.reset(rows, seeds, points)
        for decision in range(self._road.max_decisions):
            actions = policy.act(observations, seeds[rows], decision)
            stepped = rows[going]
            observations[going], rewards, terminated = batch.step(stepped, actions[going])
            trace.actions[stepped, decision], trace.rewards[stepped, decision] = actions[going], rewards
            going[going] = ~(terminated | trace.closed[stepped])
            if not going.any():
                break
            if points is None:  # a policy knows episodes by their seeds, so equal ones must keep their rows
                rows, observations, going = rows[going], observations[going], going[going]
        return trace.finished(self._road.commands)

    def follow(self, seed: int, plans: Ints) -> Trace:
        """One episode for each sequence of actions in `plans` [plan, decision], all from one start."""
        trace = self._road.blank_trace(np.full(len(plans), seed), self._channels)
        batch = Batch(self._road, len(plans), trace)
        batch.reset(np.arange(len(plans)), trace.seeds)
        trace.actions[:, : plans.shape[1]] = plans
        for actions in plans.T:
            rows = np.flatnonzero(~trace.closed)
            batch.advance(rows, batch.commands[actions[rows]], self._road.ticks_per_decision)
        return trace.finished(self._road.commands)
