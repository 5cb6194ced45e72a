"""The worlds of a road: one record for each layout of its lanes that an episode can draw."""

import json
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.simulation.compiled.coverage import rules_of, slots_needed
from roadworthy.simulation.compiled.network import scene as network
from roadworthy.simulation.compiled.network.reading import NetworkReader
from roadworthy.simulation.compiled.records import blank_records, fill
from roadworthy.simulation.compiled.roads.rules import Rules
from roadworthy.simulation.compiled.straight import scene as straight
from roadworthy.simulation.roads.catalogue import HIGHWAYS, make_env
from roadworthy.simulation.roads.road import Road


class Worlds:
    def __init__(self, road: Road) -> None:
        self._road, self._is_highway = road, road.id in HIGHWAYS
        self._ranges = [one for one in road.domain.ranges if one.name in rules_of(road).layout]
        values = product(*(range(int(one.span.low), int(one.span.high) + 1) for one in self._ranges))
        self.layouts = [dict(zip((one.name for one in self._ranges), some, strict=True)) for some in values]
        self.records = self._highways() if self._is_highway else self._networks()

    def place(self, drawn: Mapping[str, Floats]) -> Any:
        """Of each episode's record."""
        place: Any = 0
        for one in self._ranges:
            place = place * (one.span.high - one.span.low + 1) + drawn[one.name] - one.span.low
        return place

    def blank_scenes(self, count: int) -> NDArray[Any]:
        fields = straight.HighwayScene if self._is_highway else network.NetworkScene
        capacities = straight.CAPACITIES if self._is_highway else network.CAPACITIES
        return blank_records(fields, count, next(one for one in capacities if one >= slots_needed(self._road)))

    def _highways(self) -> NDArray[Any]:
        road, records = self._road, blank_records(straight.Highway, len(self.layouts))
        fields = {
            "lanes": [(road.config | layout)["lanes_count"] for layout in self.layouts],
            "traffic_collides": road.id != "highway-fast-v0",
        }
        fill(records, slice(None), fields)
        return records

    def _networks(self) -> NDArray[Any]:
        road, rules = self._road, rules_of(self._road)
        names = (*rules.layout, "neighbour_vehicles_connected_lanes", "block_lane", "force_decision")
        shared = {name: road.config[name] for name in names if name in road.config}
        layouts = tuple(json.dumps(shared | layout) for layout in self.layouts)
        return _read_networks(road.id, rules, layouts, road.config["observation"]["type"] == "TimeToCollision")


@lru_cache(maxsize=8)
def _read_networks(road_id: str, rules: Rules, layouts: tuple[str, ...], with_shared_roads: bool) -> NDArray[Any]:
    records = blank_records(network.Network, len(layouts))
    for place, settings in enumerate(layouts):
        env: Any = make_env(road_id, json.loads(settings)).unwrapped
        reader = NetworkReader(records[place], env.road)
        reader.read(rules.named, rules.exits)
        if with_shared_roads:
            reader.read_shared_roads()
    return np.asarray(records)
