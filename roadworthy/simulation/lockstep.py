"""One episode on both engines at once, compared after every tick."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from roadworthy.core.arrays import Flags
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import map_parts
from roadworthy.core.trace import Own
from roadworthy.simulation.compiled.coverage import rules_of
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.engine import Looks, Poses
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.initial_state import ROAD_LENGTH
from roadworthy.simulation.roads.road import Road

TOLERANCE = 1e-6
# highway-env's steering overshoots more with each tick below 25/7 m/s at 5 Hz, and below 0.82 m/s at 15 Hz.
CRAWL = 4.0  # m/s; below it rounding can grow until any two runs part ways

_TIE = 1e-9  # m
_PARALLEL = 1e-4  # rad
_REACH = 50.0  # m, from which no vehicle touches another within a tick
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
    looks: Looks = field(default_factory=dict)


def run_in_lockstep(road: Road, seed: int, actions: Iterable[Any]) -> Agreement:
    """Take the actions until they run out or the episode ends. Raises Disagreement at the first difference."""
    return _Lockstep(road, seed).run(actions)


def rests_on_last_bits(road: Road) -> bool:
    """They can choose a cell of the observation or who yields, and the dynamical model can amplify them."""
    return road.observes_cells or bool(rules_of(road).lead_in) or bool(road.config["action"].get("dynamical"))


class _Lockstep:
    def __init__(self, road: Road, seed: int) -> None:
        self._road, self._seed, self._tick = road, seed, 0
        self._compiled, self._reference = CompiledEngine(road), ReferenceEngine(road)
        self._ahead: deque[Poses] = deque()  # the ticks that only the compiled engine has taken yet
        self._agreement = Agreement()
        self._rests_on_last_bits = rests_on_last_bits(road)

    def run(self, actions: Iterable[Any]) -> Agreement:
        compiled, reference = self._compiled, self._reference
        ours, theirs = (self._road.blank_trace(np.array([self._seed])) for _ in range(2))
        first = compiled.reset(ours, _ROW, self._note_tick)
        self._compare_observations(first, reference.reset(theirs, _ROW, self._follow_tick))
        self._compare_vehicles(compiled.poses(0), reference.poses(0))
        for action in actions:
            planned = np.array([action], self._road.action_space.dtype)
            step = compiled.step(_ROW, planned, self._note_tick)
            expected = reference.step(_ROW, planned, self._follow_tick)
            self._agreement.decisions += 1
            self._compare_observations(step.observations, expected.observations)
            if self._road.guarded:
                for pair in zip(compiled.surroundings(_ROW), reference.surroundings(_ROW), strict=True):
                    self._compare("what the shield is told", *pair)
            self._compare("the reward", step.rewards, expected.rewards)
            ended = step.terminated | step.truncated
            self._compare("the end of the episode", ended, expected.terminated | expected.truncated)
            if ended[0] or theirs.closed[0]:
                break
        for channel in Own:
            self._compare(f"the recorded {channel.name.lower()}", ours[channel], theirs[channel])
        for name in ("values", "actions", "last_tick", "collided", "contact", "closed", "accompanied", "arrived"):
            self._compare(f'the recording "{name}"', getattr(ours, name), getattr(theirs, name))
        self._agreement.agent_crashed = bool(theirs.collided[0])
        self._agreement.looks = reference.looks()
        return self._agreement

    def _note_tick(self) -> None:
        self._ahead.append(self._compiled.poses(0))

    def _follow_tick(self) -> None:
        self._tick += 1
        ours, agreement = self._ahead.popleft(), self._agreement
        self._reference.take_tied_lanes(ours, _TIE)
        theirs = self._reference.poses(0)
        self._compare_vehicles(ours, theirs)
        tied = np.flatnonzero(_tied_pushes(ours, theirs) | _grazes(ours, theirs))
        self._reference.take_pushes(ours, tied)
        agreement.tied_pushes += len(tied)
        agreement.crawled |= bool((np.abs(ours.speed) < CRAWL).any())
        agreement.traffic_crashed |= bool(ours.crashed.any() and not ours.crashed[ours.identity == ours.agent].any())
        agreement.passed_road_end |= bool((ours.x > ROAD_LENGTH).any())
        if agreement.crawled or self._rests_on_last_bits:
            # highway-env takes its next tick from exactly where the compiled engine takes its own.
            self._reference.take_poses(ours)

    def _compare_vehicles(self, ours: Poses, theirs: Poses) -> None:
        self._compare("the number of vehicles", len(ours.x), len(theirs.x))
        for name in ("x", "y", "heading", "speed", "lane", "target_lane", "crashed"):
            a, b = (np.asarray(getattr(poses, name), np.float64) for poses in (ours, theirs))
            self._compare(f"a vehicle's {name.replace('_', ' ')}", a, b)
            self._agreement.largest_difference = max(
                self._agreement.largest_difference, float(np.abs(a - b).max(initial=0))
            )

    def _compare_observations(self, ours: Any, theirs: Any) -> None:
        if not self._road.self_driving:
            map_parts(self._compare_part, ours, theirs)

    def _compare_part(self, ours: Any, theirs: Any) -> None:
        # Two numbers within the tolerance can still round to neighbouring float32 values.
        self._compare("the observation", ours, theirs, np.nan_to_num(np.spacing(np.abs(ours, dtype=np.float32))))

    def _compare(self, what: str, ours: ArrayLike, theirs: ArrayLike, slack: Any = 0.0) -> None:
        a, b = np.asarray(ours, np.float64), np.asarray(theirs, np.float64)
        differing = ~np.isclose(a, b, rtol=0, atol=TOLERANCE + slack, equal_nan=True)
        if differing.any():
            raise Disagreement(
                f"The compiled engine disagrees with highway-env on {self._road.id}, seed {self._seed}, by "
                f"{self._tick * self._road.tick_seconds:.2f} s: {what} is {a[differing][0]:.9g} instead of "
                f"{b[differing][0]:.9g}. Its results are refused. Run with -D engine=highway-env."
            )


def _tied_pushes(ours: Poses, theirs: Poses) -> Flags:
    """Where two ways of pushing wrecks apart are equally short, the last bit chooses; either is right.

    That happens left or right when the two are exactly in line, and between their all but parallel edges.
    """
    size, difference = np.hypot(*ours.push.T), np.abs(ours.push - theirs.push)
    tied = (difference.max(axis=1) >= _TIE) & (np.abs(size - np.hypot(*theirs.push.T)) <= _TIE)
    for place in np.flatnonzero(tied):
        apart = np.column_stack([ours.x - ours.x[place], ours.y - ours.y[place]])
        in_line = (np.abs(apart @ ours.push[place]) < _TIE * size[place]) & (np.hypot(*apart.T) < _REACH)
        mirrored = in_line.sum() > 1 and np.abs(ours.push[place] + theirs.push[place]).max() < _TIE
        tied[place] = mirrored or difference[place].max() < _PARALLEL * size[place]
    return np.asarray(tied)


def _grazes(ours: Poses, theirs: Poses) -> Flags:
    """A push leaves two wrecks just touching, and the last bit chooses whether they then push by nothing.

    Such a push takes the place of a real one from a third wreck.
    """
    return np.asarray(ours.crashed & ((np.hypot(*ours.push.T) < _TIE) != (np.hypot(*theirs.push.T) < _TIE)))
