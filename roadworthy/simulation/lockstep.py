"""One episode on both engines at once, compared after every tick."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roadworthy.errors import RoadworthyError
from roadworthy.simulation.compiled.batch import Batch
from roadworthy.simulation.reference import start_episode
from roadworthy.simulation.road import Road
from roadworthy.simulation.trace import Command, Own

TOLERANCE = 1e-6
CRAWL = 1.0  # m/s; below it highway-env's steering amplifies rounding until any two runs part ways

_TIE = 1e-9  # m
_PARALLEL = 1e-4  # rad
_ROW = np.zeros(1, np.int64)


class Disagreement(RoadworthyError):
    """The compiled engine did not do what highway-env does."""


@dataclass
class Agreement:
    """What an episode that agreed went through."""

    decisions: int = 0
    largest_difference: float = 0.0  # of any position, heading or speed
    agent_crashed: bool = False
    traffic_crashed: bool = False  # among themselves, with the agent still driving
    crawled: bool = False
    passed_road_end: bool = False
    tied_pushes: int = 0


def run_in_lockstep(road: Road, seed: int, actions: Iterable[int]) -> Agreement:
    """Take the actions until they run out or the episode ends. Raises Disagreement at the first difference."""
    return _Lockstep(road, seed).run(actions)


class _Lockstep:
    def __init__(self, road: Road, seed: int) -> None:
        seeds = np.array([seed])
        self._road, self._seed = road, seed
        self._traces = road.blank_trace(seeds), road.blank_trace(seeds)
        self._batch = Batch(road, 1, self._traces[0])
        self._scene = self._batch.scenes[0]
        self._episode = start_episode(road, road.make_env(), self._traces[1], 0)
        self._episode.after_tick = self._follow_tick
        self._vehicles = self._episode.world.road.vehicles
        self._command = Command.IDLE
        self._agreement = Agreement()

    def run(self, actions: Iterable[int]) -> Agreement:
        episode, (ours, theirs) = self._episode, self._traces
        self._compare_observation(self._batch.reset(_ROW, ours.seeds)[0])
        self._compare_vehicles()
        for action in actions:
            self._command = Command(self._batch.commands[action])
            episode.step(action)
            observations, rewards, terminated = self._batch.assess(_ROW)
            self._compare_observation(observations[0])
            self._compare("the reward", rewards[0], theirs.rewards[0, episode.decision - 1])
            ended = terminated[0] or episode.decision == self._road.max_decisions
            self._compare(
                "the end of the episode", ended, episode.world._is_terminated() or episode.world._is_truncated()
            )
            if episode.ended:
                break
        for channel in Own:
            self._compare(f"the recorded {channel.name.lower()}", ours[channel], theirs[channel])
        for name in ("values", "last_tick", "collided", "contact", "closed", "accompanied"):
            self._compare(f'the recording "{name}"', getattr(ours, name), getattr(theirs, name))
        self._agreement.decisions = episode.decision
        self._agreement.agent_crashed = bool(theirs.collided[0])
        return self._agreement

    def _follow_tick(self) -> None:
        self._batch.advance(_ROW, np.array([self._command], np.int64), 1)
        self._command = Command.IDLE
        self._compare_vehicles()
        self._settle_tied_pushes()
        self._settle_grazes()
        agreement, crashed = self._agreement, self._column("crashed")
        agreement.crawled |= bool(np.abs(self._column("speed")).min() < CRAWL)
        agreement.traffic_crashed |= bool(crashed.any() and not crashed[0])
        agreement.passed_road_end |= bool(self._column("x").max() > self._vehicles[0].lane.length)
        if agreement.crawled:
            self._restart_from_compiled_state()

    def _column(self, name: str) -> Any:
        """A property of the compiled engine's vehicles, in the order of highway-env's list."""
        return self._scene[name][self._scene["slot_of"][: len(self._vehicles)]]

    def _compare_vehicles(self) -> None:
        names = ("x", "y", "heading", "speed", "lane", "target_lane", "crashed")
        states = [
            (*v.position, v.heading, v.speed, v.lane_index[2], v.target_lane_index[2], v.crashed)
            for v in self._vehicles
        ]
        for name, theirs in zip(names, np.array(states, np.float64).T, strict=True):
            ours = self._column(name)
            self._compare(f"a vehicle's {name.replace('_', ' ')}", ours, theirs)
            largest = float(np.abs(ours - theirs).max())
            self._agreement.largest_difference = max(self._agreement.largest_difference, largest)

    def _compare_observation(self, ours: Any) -> None:
        # Two numbers within the tolerance can still round to neighbouring float32 values.
        self._compare("the observation", ours, self._episode.observation, np.spacing(np.abs(ours)))

    def _compare(self, what: str, ours: ArrayLike, theirs: ArrayLike, slack: Any = 0.0) -> None:
        a, b = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
        differing = ~np.isclose(a, b, rtol=0, atol=TOLERANCE + slack)
        if differing.any():
            raise Disagreement(
                f"The compiled engine disagrees with highway-env on {self._road.id}, seed {self._seed}, by "
                f"{self._episode.tick * self._road.tick_seconds:.2f} s: {what} is {a[differing][0]:.9g} instead of "
                f"{b[differing][0]:.9g}. Its results are refused. Run with -D engine=highway-env."
            )

    def _settle_tied_pushes(self) -> None:
        """Where two ways of pushing wrecks apart are equally short, the last bit chooses; either is right.

        That happens left or right when the two are exactly in line, and between their all but parallel edges.
        """
        y, sources = self._column("y"), self._column("impact_from") - 1
        for index in np.flatnonzero(sources >= 0):
            ours = np.array([self._column("impact_x")[index], self._column("impact_y")[index]])
            theirs = self._vehicles[index].impact
            if theirs is None or np.abs(ours - theirs).max() < _TIE or abs(np.hypot(*ours) - np.hypot(*theirs)) > _TIE:
                continue
            mirrored = abs(y[index] - y[sources[index]]) < _TIE and abs(ours[0] - theirs[0]) < _TIE
            if mirrored or np.abs(ours - theirs).max() < _PARALLEL * np.hypot(*ours):
                self._vehicles[index].impact = ours
                self._agreement.tied_pushes += 1

    def _settle_grazes(self) -> None:
        """A push leaves two wrecks just touching, and the last bit chooses whether they then push by nothing.

        Such a push takes the place of a real one from a third wreck.
        """
        for index in np.flatnonzero(self._column("crashed")):
            ours = np.array([self._column("impact_x")[index], self._column("impact_y")[index]])
            pushes = (ours if self._column("impact_from")[index] else None, self._vehicles[index].impact)
            grazes = [push is not None and np.hypot(*push) < _TIE for push in pushes]
            if grazes[0] != grazes[1]:
                self._vehicles[index].impact = pushes[0]
                self._agreement.tied_pushes += 1

    def _restart_from_compiled_state(self) -> None:
        """So that highway-env takes its next tick from exactly where the compiled engine takes its own."""
        columns = [self._column(name) for name in ("x", "y", "heading", "speed")]
        for vehicle, x, y, heading, speed in zip(self._vehicles, *columns, strict=True):
            vehicle.position[:] = x, y
            vehicle.heading, vehicle.speed = heading, speed
