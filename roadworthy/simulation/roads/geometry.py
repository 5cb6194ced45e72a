"""Where other vehicles are along the agent's lane on any highway-env road, around bends and across segments."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

LaneIndex = tuple[str, str, int]  # from node, to node, lane number on that segment
Stretch = dict[tuple[str, str], list[tuple[LaneIndex, float]]]

_JOIN = 3.0  # m: a lane that ends further than this from the start of the next merges into it from the side
_ACROSS = 10.0  # m, to the lane of the oncoming traffic at most


class Way(NamedTuple):
    """A lane, and the route that is planned from it."""

    lane: LaneIndex
    route: tuple[tuple[str, str], ...] = ()  # its segments

    @classmethod
    def of(cls, vehicle: Any) -> "Way":
        return cls(vehicle.lane_index, tuple(step[:2] for step in getattr(vehicle, "route", None) or ()))


class Sighting(NamedTuple):
    vehicle: Any
    lane_shift: int  # lanes to the right of the agent's
    distance: float  # m along the lane, centre to centre; negative behind
    lane_heading: float  # rad, where the vehicle is
    offset: float  # m to the right of the centre of its lane


def has_junctions(network: Any) -> bool:
    """A ramp makes none: it comes alongside, and its vehicles then change lane where they will."""
    segments = [(end, lanes) for onward in network.graph.values() for end, lanes in onward.items()]
    ends = [end for end, lanes in segments if not all(getattr(lane, "forbidden", False) for lane in lanes)]
    return len(set(ends)) < len(ends)


def has_oncoming_lanes(network: Any) -> bool:
    """Two that lie side by side, and lead in opposite directions."""
    ends = [(lane.position(0, 0), lane.position(lane.length, 0)) for lane in network.lanes_list()]
    return any(
        max(math.dist(start, other_end), math.dist(end, other_start)) < min(_ACROSS, math.dist(start, end) / 2)
        for (start, end), (other_start, other_end) in combinations(ends, 2)
    )


class LaneMap:
    """The road network of one episode, with each lane joined to those before and after it."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._stretches: dict[Way, Stretch] = {}
        self._successor, self._predecessors = cache(self._find_successor), cache(self._find_predecessors)

    def lane(self, index: LaneIndex) -> Any:
        return self._network.get_lane(index)

    def sightings(self, agent: Any, vehicles: list[Any]) -> Iterator[Sighting]:
        """Every vehicle on the segments that the agent's lane runs through. On a loop, each is seen twice."""
        stretch = self.stretch(Way.of(agent))
        here = agent.lane.local_coordinates(agent.position)[0]
        for vehicle in vehicles:
            if vehicle is agent:
                continue
            origin, end, number = vehicle.lane_index
            oncoming = (origin, end) not in stretch
            for index, start in stretch.get((end, origin) if oncoming else (origin, end), ()):
                lane = self.lane(index)
                along, offset = lane.local_coordinates(vehicle.position)
                # Oncoming traffic has lane numbers of its own, on the same tarmac.
                shift = round(offset / lane.width_at(along)) if oncoming else number - index[2]
                aside = offset - shift * lane.width_at(along)
                yield Sighting(vehicle, shift, start + along - here, lane.heading_at(along), aside)

    def lanes_between(self, old: LaneIndex, new: LaneIndex) -> int:
        """How many lanes `new` is to the right of where `old` leads, though numbers restart on each segment."""
        same_segment = self.stretch(Way(old)).get(new[:2])
        if same_segment is None:  # a fork that the lane's default continuation does not take
            return 0
        return int(new[2] - same_segment[0][0][2])

    def is_dead_end(self, way: Way) -> bool:
        return self._next(way.lane, way.route) == way.lane

    def onward(self, way: Way) -> Iterator[tuple[LaneIndex, float]]:
        """The lanes that follow, and how far each starts from the start of the first."""
        index, seen, start = way.lane, {way.lane[:2]}, 0.0
        while True:
            start += self.lane(index).length
            index = self._next(index, way.route)
            if index[:2] in seen:
                return
            seen.add(index[:2])
            yield index, start

    def stretch(self, way: Way) -> Stretch:
        """For each segment ahead and behind: the lane that continues this one, and where it starts."""
        if way not in self._stretches:
            stretch = {way.lane[:2]: [(way.lane, 0.0)]}
            for lane, start in [*self.onward(way), *self._backward(way.lane)]:
                stretch.setdefault(lane[:2], []).append((lane, start))
            self._stretches[way] = stretch
        return self._stretches[way]

    def _backward(self, index: LaneIndex) -> Iterator[tuple[LaneIndex, float]]:
        seen, frontier = {index[:2]}, [(index, 0.0)]
        while frontier:
            index, start = frontier.pop(0)
            for earlier in self._predecessors(index):
                if earlier[:2] not in seen:
                    seen.add(earlier[:2])
                    frontier.append((earlier, start - self.lane(earlier).length))
                    yield frontier[-1]

    def _next(self, index: LaneIndex, route: tuple[Any, ...]) -> LaneIndex:
        """The lane that highway-env would steer on to, or `index` itself where the road ends."""
        return self._successor(index, next((step for step in route if step[0] == index[1]), None))

    def _find_successor(self, index: LaneIndex, step: Any) -> LaneIndex:
        lane = self.lane(index)
        following: LaneIndex = self._network.next_lane(
            index, [(*step, None)] if step else [], lane.position(lane.length, 0)
        )
        return following if self._leads_on(index, following) else index

    def _find_predecessors(self, index: LaneIndex) -> list[LaneIndex]:
        origin = self.lane(index).position(0, 0)
        joins = sorted(
            (float(np.linalg.norm(lane.position(lane.length, 0) - origin)), earlier)
            for earlier, lane in self._network.lanes_dict().items()
            if earlier[1] == index[0] and self._leads_on(earlier, index)
        )
        return [earlier for distance, earlier in joins if distance < _JOIN]

    def _leads_on(self, index: LaneIndex, following: LaneIndex) -> bool:
        """An exit can share a node with the entry beside it, but nobody drives on from one to the other."""
        lane = self.lane(index)
        return math.cos(self.lane(following).heading_at(0) - lane.heading_at(lane.length)) > -0.5
