"""Where other vehicles are along the agent's lane on any highway-env road, around bends and across segments."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

LaneIndex = tuple[str, str, int]  # from node, to node, lane number on that segment

_JOIN = 3.0  # m: a lane that ends further than this from the start of the next merges into it from the side


class Sighting(NamedTuple):
    vehicle: Any
    lane_shift: int  # lanes to the right of the agent's
    distance: float  # m along the lane, centre to centre; negative behind
    speed: float  # m/s along the lane


class LaneMap:
    """The road network of one episode, with each lane joined to those before and after it."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._stretches: dict[Any, dict[tuple[str, str], list[tuple[LaneIndex, float]]]] = {}

    def sightings(self, agent: Any, vehicles: list[Any]) -> Iterator[Sighting]:
        """Every vehicle on the segments that the agent's lane runs through. On a loop, each is seen twice."""
        stretch = self._stretch(agent.lane_index, tuple(getattr(agent, "route", None) or ()))
        here = agent.lane.local_coordinates(agent.position)[0]
        for vehicle in vehicles:
            if vehicle is agent:
                continue
            for index, start in stretch.get(vehicle.lane_index[:2], ()):
                lane = self._network.get_lane(index)
                along = lane.local_coordinates(vehicle.position)[0]
                speed = vehicle.speed * np.cos(vehicle.heading - lane.heading_at(along))
                yield Sighting(vehicle, vehicle.lane_index[2] - index[2], start + along - here, speed)

    def lanes_between(self, old: LaneIndex, new: LaneIndex) -> int:
        """How many lanes `new` is to the right of where `old` leads, though numbers restart on each segment."""
        same_segment = self._stretch(old, ()).get(new[:2])
        if same_segment is None:  # a fork that the lane's default continuation does not take
            return 0
        return int(new[2] - same_segment[0][0][2])

    def _stretch(
        self, index: LaneIndex, route: tuple[Any, ...]
    ) -> dict[tuple[str, str], list[tuple[LaneIndex, float]]]:
        """For each segment ahead and behind: the lane that continues `index`, and where it starts."""
        if (index, route) not in self._stretches:
            stretch = {index[:2]: [(index, 0.0)]}
            for lane, start in [*self._onward(index, route), *self._backward(index)]:
                stretch.setdefault(lane[:2], []).append((lane, start))
            self._stretches[index, route] = stretch
        return self._stretches[index, route]

    def _onward(self, index: LaneIndex, route: tuple[Any, ...]) -> Iterator[tuple[LaneIndex, float]]:
        seen, start = {index[:2]}, 0.0
        while True:
            start += self._network.get_lane(index).length
            index = self._successor(index, route)
            if index[:2] in seen:
                return
            seen.add(index[:2])
            yield index, start

    def _backward(self, index: LaneIndex) -> Iterator[tuple[LaneIndex, float]]:
        seen, frontier = {index[:2]}, [(index, 0.0)]
        while frontier:
            index, start = frontier.pop(0)
            for earlier in self._predecessors(index):
                if earlier[:2] not in seen:
                    seen.add(earlier[:2])
                    frontier.append((earlier, start - self._network.get_lane(earlier).length))
                    yield frontier[-1]

    def _successor(self, index: LaneIndex, route: tuple[Any, ...]) -> LaneIndex:
        """The lane that highway-env would steer on to, or `index` itself where the road ends."""
        lane = self._network.get_lane(index)
        onward = [step for step in route if step[0] == index[1]][:1]
        following: LaneIndex = self._network.next_lane(index, onward, lane.position(lane.length, 0))
        # An intersection's exit shares a node with the entry beside it, but nobody drives on from one to the other.
        after = self._network.get_lane(following)
        turns_back = np.cos(after.heading_at(0) - lane.heading_at(lane.length)) < 0
        return index if turns_back else following

    def _predecessors(self, index: LaneIndex) -> list[LaneIndex]:
        origin = self._network.get_lane(index).position(0, 0)
        joins = sorted(
            (float(np.linalg.norm(lane.position(lane.length, 0) - origin)), earlier)
            for earlier, lane in self._network.lanes_dict().items()
            if earlier[1] == index[0]
        )
        return [earlier for distance, earlier in joins if distance < _JOIN]
