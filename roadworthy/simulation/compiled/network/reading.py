"""Reads highway-env's own road network into a Network record."""

import math
from collections.abc import Sequence
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np
from highway_env.road.lane import CircularLane, SineLane
from highway_env.road.regulation import RegulatedRoad
from highway_env.vehicle.controller import ControlledVehicle

from roadworthy.core.arrays import Ints
from roadworthy.simulation.compiled.network.scene import CIRCULAR, GRID, NO_LANE, NOTICED, SINE, STRAIGHT
from roadworthy.simulation.compiled.records import fill
from roadworthy.simulation.compiled.scene import NO_ROUTE
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.roads.crossing import Crossings
from roadworthy.simulation.roads.geometry import LaneIndex, LaneMap, Way, has_junctions

Route = tuple[Any, ...]
_BULGE = 0.1  # of the metre or so between two points of a lane: the most by which it leaves their chord
_SHARED_DEPTH = 3  # segments, for the TimeToCollision observation


def plan_routes(road: Any, exits: Sequence[str]) -> tuple[dict[Route, int], Ints]:
    """Every route and every rest of one, with the number of its first leg; and that leg by [lane, exit]."""
    lanes, legs = road.network.lanes_dict(), {(): NO_ROUTE}
    first_legs = np.zeros((len(lanes), len(exits)), np.int64)
    for (place, index), (way_out, node) in product(enumerate(lanes), enumerate(exits)):
        route = tuple(ControlledVehicle.plan_route_to(SimpleNamespace(road=road, lane_index=index), node).route)
        for passed in range(len(route)):
            legs.setdefault(route[passed:], len(legs))
        first_legs[place, way_out] = legs[route]
    return legs, first_legs


class NetworkReader:
    """`record` is of the type Network, and blank. `road` is highway-env's."""

    def __init__(self, record: Any, road: Any) -> None:
        self._record, self._road, self._graph = record, road, road.network.graph
        self._lanes: dict[LaneIndex, Any] = road.network.lanes_dict()
        self._places = {index: place for place, index in enumerate(self._lanes)}
        self._legs: dict[Route, int] = {}

    def read(self, named: Sequence[LaneIndex], exits: Sequence[str]) -> None:
        record, obstacles = self._record, [(*one.position, one.heading) for one in self._road.objects]
        for place, (index, lane) in enumerate(self._lanes.items()):
            fill(record["lanes"], place, _shape(lane) | self._connections(index))
        record["lane_count"], record["has_priorities"] = len(self._lanes), isinstance(self._road, RegulatedRoad)
        record["named"][: len(named)] = [self._places[index] for index in named]
        record["obstacles"][: len(obstacles)], record["obstacle_count"] = np.reshape(obstacles, (-1, 3)), len(obstacles)
        self._lay_grid()
        self._legs, record["routes"][: len(self._lanes), : len(exits)] = plan_routes(self._road, exits)
        self._read_legs()
        self._read_ways()

    def read_shared_roads(self) -> None:
        segments, is_connected = [index for index in self._lanes if index[2] == 0], self._road.network.is_connected_road
        found: dict[tuple[Route, LaneIndex], int] = {}
        for (route, leg), own in product(self._legs.items(), segments):
            # A route counts only from the vehicle's segment, or from the end of one of the next.
            key = tuple(step[:2] for step in route[: _SHARED_DEPTH + 1]), own
            if key not in found:
                shared = (other for other in segments if is_connected(own, other, list(route), depth=_SHARED_DEPTH))
                found[key] = sum(1 << self._places[other] for other in shared)
            self._record["shared_roads"][leg, self._places[own]] = found[key]

    def _segment(self, step: Sequence[Any]) -> int:
        return self._places.get((step[0], step[1], 0), NO_LANE)

    def _connections(self, index: LaneIndex) -> dict[str, Any]:
        origin, end, number = index
        onward = [place for other, place in self._places.items() if other[0] == end]
        joined = [(index, 0.0)]
        if self._road.neighbour_vehicles_connected_lanes:
            joined += [(self._like(end, node, number), self._lanes[index].length) for node in self._graph.get(end, {})]
            before = [self._like(node, origin, number) for node, ends in self._graph.items() if origin in ends]
            joined += [(other, -self._lanes[other].length) for other in before]
        lanes, starts = np.zeros((2, self._record["lanes"]["joined_lanes"].shape[1]))
        lanes[: len(joined)], starts[: len(joined)] = [self._places[one] for one, _ in joined], [s for _, s in joined]
        return {
            "number": number,
            "abreast": len(self._graph[origin][end]),
            "opposite": self._segment((end, origin)),
            "first_onward": min(onward, default=0),
            "onward": len(onward),
            "joined": sum({1 << self._places[one] for one, _ in joined}),
            "joined_lanes": lanes,
            "joined_starts": starts,
        }

    def _like(self, origin: str, end: str, number: int) -> LaneIndex:
        return origin, end, number if number < len(self._graph[origin][end]) else 0

    def _lay_grid(self) -> None:
        """A lane is a candidate wherever its drivers could notice a vehicle, which goes a little past its ends."""
        record, lines, reaches = self._record, [], []
        for lane in self._lanes.values():
            marks = np.linspace(-LENGTH, lane.length + LENGTH, math.ceil(abs(lane.length) + 2 * LENGTH) + 1)
            lines.append(np.array([lane.position(mark, 0) for mark in marks]))
            reaches.append(lane.width / 2 + NOTICED + np.hypot(*np.diff(lines[-1], axis=0).T).max() * _BULGE)
        corner = np.concatenate(lines).min(axis=0) - max(reaches) - 1
        cells_per_metre = np.minimum(GRID / (np.concatenate(lines).max(axis=0) + max(reaches) + 1 - corner), 4.0)
        (record["grid_x"], record["grid_y"]), (record["cells_per_x"], record["cells_per_y"]) = corner, cells_per_metre
        record["near"], grid = min(lane.width for lane in self._lanes.values()) / 2 + NOTICED, record["candidates"]
        for place, (line, reach) in enumerate(zip(lines, reaches, strict=True)):
            ends = np.minimum(line[1:], line[:-1]) - reach, np.maximum(line[1:], line[:-1]) + reach
            boxes = np.hstack([(end - corner) * cells_per_metre for end in ends]).astype(int)
            for left, top, right, bottom in np.unique(boxes, axis=0).tolist():
                grid[left : right + 1, top : bottom + 1] |= 1 << place

    def _read_legs(self) -> None:
        for route, leg in list(self._legs.items())[1:]:
            last = self._lanes[route[-1][0], route[-1][1], route[-1][2] or 0]
            (x, y), number = last.position(last.length, 0), NO_LANE if route[0][2] is None else route[0][2]
            fields = {"segment": self._segment(route[0]), "number": number, "following": self._legs[route[1:]]}
            fill(self._record["legs"], leg, fields | {"end_x": x, "end_y": y})

    def _read_ways(self) -> None:
        """Many routes go on from a lane in the same way."""
        record, lane_map, places = self._record, LaneMap(self._road.network), self._places
        for old, new in product(self._lanes, repeat=2):
            record["shifts"][places[old], places[new]] = lane_map.lanes_between(old, new)
        ways: dict[Any, tuple[int, Way]] = {}
        for index, (route, leg) in product(self._lanes, self._legs.items()):
            way = Way(index, tuple(step[:2] for step in route))
            record["way_of"][places[index], leg] = ways.setdefault((index, *lane_map.onward(way)), (len(ways), way))[0]
        crossings, points = Crossings(lane_map) if has_junctions(self._road.network) else None, 0
        for place, way in ways.values():
            row = record["ways"][place]
            row["lanes"], row["is_last"] = NO_LANE, lane_map.is_dead_end(way)
            for segment, lanes in lane_map.stretch(way).items():
                for sighting, (lane, start) in enumerate(lanes):
                    cell = self._segment(segment), sighting
                    row["lanes"][cell], row["starts"][cell] = places[lane], start
            if crossings:
                path = crossings.path(way)
                row["segments"] = sum(1 << self._segment(segment) for segment in path.segments)
                row["first_point"], row["points"] = points, len(path.points)
                record["points"][points : (points := points + len(path.points))] = path.points


def _shape(lane: Any) -> dict[str, Any]:
    limit = math.inf if lane.speed_limit is None else lane.speed_limit
    fields = {name: getattr(lane, name) for name in ("length", "width", "priority", "forbidden")} | {
        "speed_limit": limit
    }
    if isinstance(lane, CircularLane):
        circle = {"radius": lane.radius, "phase": lane.start_phase, "turn": lane.direction}
        return fields | circle | {"shape": CIRCULAR, "x": lane.center[0], "y": lane.center[1]}
    (x, y), (cos, sin) = lane.start, lane.direction
    fields |= {"shape": STRAIGHT, "x": x, "y": y, "cos": cos, "sin": sin, "heading": lane.heading}
    if isinstance(lane, SineLane):
        fields |= {"shape": SINE, "amplitude": lane.amplitude, "pulsation": lane.pulsation, "phase": lane.phase}
    return fields
