"""Traffic whose path crosses or joins the agent's, as at an intersection or a roundabout."""

from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.simulation.geometry import LaneMap, Way

HORIZON = 10.0  # s, beyond which no collision is predicted

_REACH = 200.0  # m of path looked at, after the end of a vehicle's present lane
_CONFLICT = 2.5  # m between two paths, below which vehicles on them cannot pass each other
_TIMES = np.arange(0, HORIZON, 0.05)
_DISCS = np.array([-1.5, 0.0, 1.5])  # m along a vehicle: three discs stand in for its body
_DISC_DIAMETER = 2.2  # m


class _Path(NamedTuple):
    along: Floats  # [point]: m from the start of the vehicle's present lane
    points: Any  # [point], complex: x + iy
    segments: frozenset[tuple[str, str]]


class Crossings:
    def __init__(self, lanes: LaneMap) -> None:
        self._lanes = lanes
        self._paths: dict[Way, _Path] = {}
        self._conflicts: dict[tuple[Way, Way], tuple[Floats, Floats]] = {}

    def nearest(self, agent: Any, vehicles: list[Any]) -> tuple[float, float]:
        """The least distance to a vehicle that has yet to cross the agent's path, and the least time to collision."""
        distance = time = np.inf
        way, here = Way.of(agent), agent.lane.local_coordinates(agent.position)[0]
        for other in vehicles:
            ours, theirs = self._conflict(way, other_way := Way.of(other))
            if not len(ours):
                continue
            there = other.lane.local_coordinates(other.position)[0]
            if ((ours > here - agent.LENGTH / 2) & (theirs > there - other.LENGTH / 2)).any():
                apart = np.linalg.norm(other.position - agent.position) - (agent.LENGTH + other.LENGTH) / 2
                bodies = (
                    self._discs(way, here, agent.speed)[:, :, None],
                    self._discs(other_way, there, other.speed)[:, None],
                )
                touching = (np.abs(bodies[0] - bodies[1]) < _DISC_DIAMETER).any(axis=(1, 2))
                distance, time = min(distance, max(apart, 0.0)), min(time, _TIMES[touching].min(initial=np.inf))
        return float(distance), float(time)

    def _discs(self, way: Way, start: float, speed: float) -> Any:
        """[time, disc]: where a vehicle will be if it holds its speed along its path."""
        path = self._path(way)
        return np.interp(start + speed * _TIMES[:, None] + _DISCS, path.along, path.points)

    def _conflict(self, ours: Way, theirs: Way) -> tuple[Floats, Floats]:
        """The pairs of places on two paths that are too close. Vehicles that follow each other have none."""
        if (ours, theirs) not in self._conflicts:
            a, b = self._path(ours), self._path(theirs)
            following = theirs.lane[:2] in a.segments or ours.lane[:2] in b.segments
            close = np.zeros((0, 0), np.bool_) if following else np.abs(a.points[:, None] - b.points) < _CONFLICT
            on_ours, on_theirs = np.nonzero(close)
            self._conflicts[ours, theirs] = a.along[on_ours], b.along[on_theirs]
        return self._conflicts[ours, theirs]

    def _path(self, way: Way) -> _Path:
        if way not in self._paths:
            first = self._lanes.lane(way.lane)
            lanes = [
                (way.lane, 0.0),
                *((i, start) for i, start in self._lanes.onward(way) if start < first.length + _REACH),
            ]
            along, points = [], []
            for index, start in lanes:
                lane = self._lanes.lane(index)
                marks = np.arange(-5.0 * (index == way.lane), lane.length)
                along.append(start + marks)
                points += [complex(*lane.position(mark, 0)) for mark in marks]
            self._paths[way] = _Path(
                np.concatenate(along), np.array(points), frozenset(index[:2] for index, _ in lanes)
            )
        return self._paths[way]
