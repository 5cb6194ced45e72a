"""Traffic whose path crosses or joins the agent's, as at an intersection or a roundabout."""

import math
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.simulation.physics.conflicts import Traveller, conflict_of, time_to_cross
from roadworthy.simulation.roads.geometry import LaneIndex, LaneMap, Way

_REACH = 200.0  # m of path looked at, after the end of a vehicle's present lane
_LEAD_IN = 5  # m of path before its start


class Path(NamedTuple):
    points: Floats  # [point, (m from the start of the vehicle's present lane, x, y)]
    segments: frozenset[tuple[str, str]]


class Crossings:
    def __init__(self, lanes: LaneMap) -> None:
        self._lanes = lanes
        self._centre_lines: dict[LaneIndex, Floats] = {}
        self._paths: dict[Way, Path] = {}
        self._conflicts: dict[tuple[Way, Way], Floats] = {}

    def nearest(self, agent: Any, vehicles: list[Any]) -> tuple[float, float]:
        """The least distance to a vehicle that has yet to cross the agent's path, and the least time to collision."""
        distance = time = math.inf
        ours = self._traveller(agent)
        for other in vehicles:
            seconds = time_to_cross(self._conflict(Way.of(agent), Way.of(other)), ours, self._traveller(other))
            if not math.isnan(seconds):
                apart = math.dist(other.position, agent.position) - (agent.LENGTH + other.LENGTH) / 2
                distance, time = min(distance, max(apart, 0.0)), min(time, seconds)
        return distance, time

    def path(self, way: Way) -> Path:
        if way not in self._paths:
            reach = self._lanes.lane(way.lane).length + _REACH
            onward = [(index, start) for index, start in self._lanes.onward(way) if start < reach]
            points = [self._centre_line(index)[_LEAD_IN:] + np.array([start, 0, 0]) for index, start in onward]
            segments = frozenset([way.lane[:2], *(index[:2] for index, _ in onward)])
            self._paths[way] = Path(np.concatenate([self._centre_line(way.lane), *points]), segments)
        return self._paths[way]

    def _traveller(self, vehicle: Any) -> Traveller:
        along = vehicle.lane.local_coordinates(vehicle.position)[0]
        return Traveller(self.path(Way.of(vehicle)).points, float(along), float(vehicle.speed))

    def _conflict(self, ours: Way, theirs: Way) -> Floats:
        if (ours, theirs) not in self._conflicts:
            a, b = self.path(ours), self.path(theirs)
            following = theirs.lane[:2] in a.segments or ours.lane[:2] in b.segments
            self._conflicts[ours, theirs] = conflict_of(a.points, b.points, following)
        return self._conflicts[ours, theirs]

    def _centre_line(self, index: LaneIndex) -> Floats:
        if index not in self._centre_lines:
            lane = self._lanes.lane(index)
            marks = np.arange(-_LEAD_IN, lane.length - 1e-6)
            self._centre_lines[index] = np.array([(mark, *lane.position(mark, 0)) for mark in marks])
        return self._centre_lines[index]
