"""An operating domain on highway-env itself: each episode's own settings, traffic behind, and faults.

The hooks are set on one environment and on the objects that it makes at each reset. The package is untouched.
"""

import copy
import math
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from highway_env.utils import class_from_path
from highway_env.vehicle.behavior import IDMVehicle
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats
from roadworthy.core.domain import Domain, Size
from roadworthy.simulation.physics import perception, traffic_behind
from roadworthy.simulation.physics.faults import fault_table, within_grip
from roadworthy.simulation.reference.staged_env import place_stage
from roadworthy.simulation.reference.surroundings import other_vehicles, things_on
from roadworthy.simulation.roads.geometry import LaneMap
from roadworthy.simulation.roads.road import Road


def env_of(road: Road) -> gymnasium.Env[Any, Any]:
    """highway-env's own environment for the road, with its stage and its domain."""
    return DomainEnv(road.plain_env(), road) if road.stage or road.domain != Domain() else road.plain_env()


def as_hook(method: Callable[..., None]) -> Callable[..., None]:
    """To foresee a vehicle, highway-env copies it with its road, and would copy the owner of a method too."""
    return lambda *arguments: method(*arguments)


class DomainEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The option "parameters" of `reset` gives the values of the ranges by name, in the place of those of the seed."""

    def __init__(self, env: gymnasium.Env[Any, Any], road: Road) -> None:
        super().__init__(env)
        self._road, self._seeds = road, np.zeros(1, np.int64)
        self._world: Any = env.unwrapped
        world: Any = self._world
        self._usual_reset, world._reset = world._reset, self._reset_with_domain
        self._define_usual_spaces, world.define_spaces = world.define_spaces, self._define_spaces

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        road, self._seeds = self._road, self._seeds + 1 if seed is None else np.array([seed])
        self._drawn = (options or {}).get("parameters") or road.space.columns(road.space.draw(self._seeds))
        self._faults = fault_table(road.domain, self._drawn, self._seeds, road.tick_seconds)
        self._tick = 0
        self._commands: dict[int, Any] = {}  # by the tick before which each takes effect
        self._observations: dict[int, Any] = {}  # by the tick on which each reaches the agent
        self._looks: dict[int, Floats] = {}  # by the same tick: x, y and heading of the agent, and of all it saw
        self._world.looks = self._looks
        self._sensors = _Sensors(self._world, road, self._faults)
        self._world.configure(road.settings_of_episode(self._drawn))
        return self.env.reset(seed=int(self._seeds[0]))

    def _reset_with_domain(self) -> None:
        self._usual_reset()
        world, road = self._world, self._road
        if road.stage:
            place_stage(world, road.stage, self._drawn)
        if road.domain.traffic_behind:
            self._add_traffic_behind()
        self._usual_act, world.road.act = world.road.act, as_hook(self._act)
        self._usual_step, world.road.step = world.road.step, as_hook(self._step)

    def _add_traffic_behind(self) -> None:
        world = self._world
        rear, lanes = min(vehicle.position[0] for vehicle in world.road.vehicles), world.road.network.lanes_list()
        driver = class_from_path(world.config["other_vehicles_type"])
        for distance, lane, speed, exponent in traffic_behind.vehicles_behind(self._seeds, world.config)[0]:
            if distance <= rear:
                vehicle = driver(world.road, lanes[int(lane)].position(rear - distance, 0), 0.0, speed)
                vehicle.DELTA, vehicle.check_collisions = exponent, self._road.id != "highway-fast-v0"
                world.road.vehicles.append(vehicle)

    def _define_spaces(self) -> None:
        self._define_usual_spaces()
        world, domain = self._world, self._road.domain
        if domain.has(Size.ACTUATOR_DELAY):
            self._obey, world.action_type.act = world.action_type.act, self._send
        if self._senses_late_or_wrongly:
            self._observe, world.observation_type.observe = world.observation_type.observe, self._received

    @property
    def _senses_late_or_wrongly(self) -> bool:
        return self._road.domain.distorts_sensing or self._road.domain.has(Size.PERCEPTION_DELAY)

    def _send(self, action: Any) -> None:
        self._commands[self._tick + int(self._faults["actuator_ticks"][0])] = copy.deepcopy(action)

    def _act(self) -> None:
        self._look_if_due()
        if self._tick in self._commands:
            self._obey(self._commands.pop(self._tick))
        self._usual_act()

    def _step(self, seconds: float) -> None:
        grip, agent = float(self._faults["grip"][0]), self._world.vehicle
        held = agent.action
        for vehicle in self._world.road.vehicles if grip < math.inf else ():
            vehicle.action = _limited(vehicle, grip, seconds)
        self._usual_step(seconds)
        if grip < math.inf:
            agent.action = held  # a continuous action lasts until the next, and is limited anew on each tick
        self._tick += 1

    def _look_if_due(self) -> None:
        arrival = self._tick + int(self._faults["perception_ticks"][0])
        due = self._tick > 0 and arrival % self._road.ticks_per_decision == 0
        if self._senses_late_or_wrongly and due and arrival not in self._looks:
            self._observations[arrival] = self._look(arrival)

    def _received(self) -> Any:
        """The latest observation that has arrived, which until a delay has passed is the first."""
        self._look_if_due()
        if self._tick == 0:
            self._observations = {0: self._look(0)}
        latest = max(tick for tick in self._observations if tick <= self._tick)
        self._observations = {tick: seen for tick, seen in self._observations.items() if tick >= latest}
        observation, self._world.perceived_vehicles = self._observations[latest]
        return copy.deepcopy(observation)

    def _look(self, arrival: int) -> Any:
        road = self._world.road
        truth = road.vehicles, road.objects
        if self._road.domain.distorts_sensing:
            road.vehicles, road.objects = self._sensors.perceive(self._tick)
        agent = self._world.vehicle
        others = [one for one in (*road.vehicles, *road.objects) if one.solid and one is not agent]
        self._looks[arrival] = np.array([(*one.position, one.heading) for one in (agent, *others)])
        try:
            return copy.deepcopy(self._observe()), other_vehicles(self._world)
        finally:
            road.vehicles, road.objects = truth


def _limited(vehicle: Any, grip: float, seconds: float) -> dict[str, float]:
    steering, wanted = float(vehicle.action["steering"]), float(vehicle.action["acceleration"])  # or they are singles
    slip = math.sin(math.atan(math.tan(steering) / 2))
    acceleration, held = within_grip(wanted, slip, vehicle.speed, vehicle.LENGTH, grip, seconds)
    if held != slip:
        steering = math.atan(2 * math.tan(math.asin(held)))
    return {"steering": steering, "acceleration": acceleration}


class _Sensors:
    """Of one episode. Obstacles are sensed as vehicles are."""

    def __init__(self, world: Any, road: Road, faults: NDArray[Any]) -> None:
        self._world, self._road, self._faults = world, road, faults
        self._identities: dict[Any, int] = {}
        self._memory, self._ghost = np.zeros((0, perception.MEMORY)), np.zeros(perception.GHOST_MEMORY)

    def perceive(self, tick: int) -> tuple[list[Any], list[Any]]:
        """Stand-ins for the vehicles and the objects, for highway-env's observer to look at."""
        agent, road = self._world.vehicle, self._world.road
        things = things_on(road)
        for thing in things:
            self._identities.setdefault(thing, len(self._identities))
        self._memory = np.pad(self._memory, ((0, len(self._identities) - len(self._memory)), (0, 0)))
        reach = self._road.sensing_reach
        near = [one for one in things if one is not agent and math.dist(one.position, agent.position) < reach]
        along = agent.lane.heading_at(agent.lane.local_coordinates(agent.position)[0])
        truth = [(0, *agent.position, along if self._road.has_lanes else agent.heading, agent.speed)]
        truth += [(self._identities[one], *one.position, one.heading, one.speed) for one in near]
        arguments = (self._leader(), self._faults, tick, self._road.tick_seconds, self._memory, self._ghost)
        by_identity = list(self._identities)
        vehicles, objects = [agent], [one for one in road.objects if not one.solid]
        for identity, x, y, heading, speed in perception.perceive_one(np.array(truth, np.float64), *arguments):
            if identity == perception.GHOST:
                vehicles.append(IDMVehicle(road, np.array([x, y]), heading, speed))
                continue
            real = by_identity[int(identity)]
            seen = copy.copy(real)
            seen.position, seen.heading, seen.speed = np.array([x, y]), heading, speed
            seen.lane_index = road.network.get_closest_lane_index(seen.position, heading)
            seen.lane = road.network.get_lane(seen.lane_index)
            (objects if real in road.objects else vehicles).append(seen)
        return vehicles, objects

    def _leader(self) -> int:
        agent, road = self._world.vehicle, self._world.road
        things = things_on(road)
        sightings = LaneMap(road.network).sightings(agent, things) if self._faults["dropout_seconds"][0] else ()
        ahead = [seen for seen in sightings if seen.lane_shift == 0 and seen.distance >= 0]
        return self._identities[min(ahead, key=lambda seen: seen.distance).vehicle] if ahead else -1
