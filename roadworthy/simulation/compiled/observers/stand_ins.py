"""For an observation that is not compiled: highway-env's own observer looks at stand-ins for the compiled vehicles."""

import copy
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from highway_env.envs.common.observation import observation_factory
from highway_env.vehicle.behavior import IDMVehicle, LinearVehicle
from highway_env.vehicle.controller import ControlledVehicle
from highway_env.vehicle.objects import Obstacle
from numpy.typing import NDArray

from roadworthy.core.arrays import Ints
from roadworthy.core.policy import map_parts
from roadworthy.simulation.compiled.coverage import rules_of
from roadworthy.simulation.compiled.network.reading import plan_routes
from roadworthy.simulation.compiled.scene import GUIDED, OBSTACLE
from roadworthy.simulation.roads.catalogue import make_env
from roadworthy.simulation.roads.road import Road

_COLUMNS = ("heading", "speed", "lane", "role", "crashed", "linear", "route")


class BorrowedObserver:
    def __init__(self, road: Road, layouts: Sequence[dict[str, int]]) -> None:
        self._road, self._layouts = road, layouts
        self._sets: dict[int, _Set] = {}  # by world
        self._observers: dict[int, Any] = {}  # by row, since one may remember earlier frames

    def look(self, scenes: NDArray[Any], seen: NDArray[Any], rows: Ints) -> Any:
        observations = [self._look(row, scenes[row], seen[row]) for row in rows.tolist()]
        return map_parts(lambda *parts: np.stack(parts), *observations)

    def _look(self, row: int, scene: Any, seen: Any) -> Any:
        place = int(scene["world"])
        if place not in self._sets:
            self._sets[place] = _Set(self._road, self._layouts[place])
        env = self._sets[place].showing(seen)
        if scene["ticks"] == 0:
            env.observation_type = self._observers[row] = observation_factory(env, env.config["observation"])
            env.observation_type.space()  # highway-env asks for it first, which some answer by a look
        env.observation_type = self._observers[row]
        return map_parts(np.array, env.observation_type.observe())


class _Set:
    """An environment that is never stepped."""

    def __init__(self, road: Road, layout: dict[str, int]) -> None:
        env: Any = make_env(road.id, json.loads(road.changes) | layout).unwrapped
        self._env, scenery, origin = env, env.road, np.zeros(2)
        self._lanes = list(scenery.network.lanes_dict().items())
        self._routes = [list(route) for route in plan_routes(scenery, rules_of(road).exits)[0]]
        self._agent = env.vehicle
        self._models = {
            kind: kind(scenery, origin) for kind in (IDMVehicle, LinearVehicle, ControlledVehicle, Obstacle)
        }
        self._stand_ins: dict[tuple[type, int], Any] = {}

    def showing(self, scene: Any) -> Any:
        slots, things = scene["slot_of"][: scene["things"]], []
        positions = np.column_stack([scene["x"][slots], scene["y"][slots]])
        states = zip(*(scene[name][slots].tolist() for name in _COLUMNS), strict=True)
        for place, (heading, speed, lane, role, crashed, linear, route) in enumerate(states):
            thing = self._agent if place == scene["agent"] else self._stand_in(place, role, linear)
            thing.position, thing.heading, thing.speed, thing.crashed = positions[place], heading, speed, bool(crashed)
            (thing.lane_index, thing.lane), thing.route = self._lanes[int(lane)], self._routes[route]
            things.append(thing)
        self._agent.speed_index, self._agent.action["steering"] = int(scene["speed_index"]), float(scene["wheel"])
        self._env.road.vehicles, self._env.road.objects = things[: scene["vehicles"]], things[scene["vehicles"] :]
        return self._env

    def _stand_in(self, place: int, role: int, linear: int) -> Any:
        """The class decides the colour."""
        kind = {OBSTACLE: Obstacle, GUIDED: ControlledVehicle}.get(role, LinearVehicle if linear else IDMVehicle)
        if (kind, place) not in self._stand_ins:
            self._stand_ins[kind, place] = copy.copy(self._models[kind])
        return self._stand_ins[kind, place]
