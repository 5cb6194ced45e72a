"""A staged situation on highway-env itself. What it does here is what the compiled engine must do."""

import math
from collections.abc import Mapping
from typing import Any

from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.controller import ControlledVehicle

from roadworthy.core.arrays import Floats
from roadworthy.core.stage import Stage
from roadworthy.simulation.roads.initial_state import ROOM_FOR_ACTORS, Start, initial_state
from roadworthy.simulation.roads.junctions import approaches_of, junction_of


class ScriptedVehicle(ControlledVehicle):  # type: ignore[misc]
    """Holds its speed and lane until its manoeuvre, whatever is in its way."""

    def __init__(self, road: Any, position: Floats, heading: float, start: Floats, tick_seconds: float) -> None:
        super().__init__(road, position, heading, start[Start.SPEED])
        self._start, self._tick_seconds, self._ticks = start, tick_seconds, 0
        self._begin_manoeuvre()

    def act(self, action: Any = None) -> None:
        braking = self._start[Start.BRAKING] if self._ticks >= self._start[Start.MANOEUVRE_TICK] else 0.0
        acceleration = -min(braking, max(self.speed, 0.0) / self._tick_seconds)
        self.action = {"steering": self.steering_control(self.target_lane_index), "acceleration": acceleration}

    def step(self, dt: float) -> None:
        super().step(dt)
        self._ticks += 1
        self._begin_manoeuvre()

    def _begin_manoeuvre(self) -> None:
        if self._ticks >= self._start[Start.MANOEUVRE_TICK]:
            self.target_lane_index = (*self.lane_index[:2], int(self._start[Start.MANOEUVRE_LANE]))


class ApproachingVehicle(ScriptedVehicle):
    """Follows its route. One that cuts in from a ramp does so as soon as it has a lane on its left."""

    def act(self, action: Any = None) -> None:
        self.follow_road()
        origin, end, number = self.target_lane_index
        cutting_in = self._start[Start.MANOEUVRE_LANE] and self._ticks >= self._start[Start.MANOEUVRE_TICK]
        if cutting_in and number > 0 and self.road.network.get_lane(self.target_lane_index).forbidden:
            self.target_lane_index = origin, end, number - 1
        super().act()

    def _begin_manoeuvre(self) -> None:
        pass


def place_stage(world: Any, stage: Stage, drawn: Mapping[str, Floats]) -> None:
    """In an environment that has just placed its own vehicles. `drawn` has the values of the ranges by name."""
    tick_seconds = 1 / world.config["simulation_frequency"]
    starts = initial_state(stage, drawn, 1, tick_seconds, approaches_of(world.road.network))[0]
    if stage.at_junction:
        _place_at_junction(world, starts, tick_seconds, random_traffic=stage.random_traffic)
    else:
        _place_on_highway(world, starts, tick_seconds)


def _agent(world: Any, position: Floats, heading: float, speed: float) -> Any:
    """It holds the stated speed until it asks for another, where highway-env would take the nearest target speed."""
    agent = world.action_type.vehicle_class(world.road, position, heading, speed)
    if hasattr(agent, "target_speed"):
        agent.target_speed = speed
    return agent


def _place_at_junction(world: Any, starts: Floats, tick_seconds: float, *, random_traffic: bool) -> None:
    road, agent, junction = world.road, world.vehicle, junction_of(world.road.network)
    assert junction is not None
    if not math.isnan(starts[0, Start.SPEED]):
        route = getattr(agent, "route", None)
        world.vehicle = _agent(world, agent.position, agent.heading, starts[0, Start.SPEED])
        world.vehicle.route = route
    actors = []
    for start in starts[1:]:
        lane = road.network.lanes_list()[int(start[Start.LANE])]
        pose = road, lane.position(start[Start.X], 0), lane.heading_at(start[Start.X])
        scripted = start[Start.SCRIPTED]
        actor = ApproachingVehicle(*pose, start, tick_seconds) if scripted else IDMVehicle(*pose, start[Start.SPEED])
        actor.target_speed = actor.speed or actor.lane.speed_limit  # a merge's reward divides by it
        actors.append(actor.plan_route_to(junction.exits[int(start[Start.DESTINATION])]))

    def stays(vehicle: Any) -> bool:
        return random_traffic and all(math.dist(vehicle.position, one.position) >= ROOM_FOR_ACTORS for one in actors)

    kept = [world.vehicle if one is agent else one for one in road.vehicles if one is agent or stays(one)]
    road.vehicles = [*kept, *actors]


def _place_on_highway(world: Any, starts: Floats, tick_seconds: float) -> None:
    lanes = world.road.network.lanes_list()
    places = [lanes[int(start[Start.LANE])].position(start[Start.X], 0) for start in starts]
    shift, traffic = starts[:, Start.X].max() - world.vehicle.position[0], world.road.vehicles[1:]
    for vehicle in traffic:
        vehicle.position[0] += shift
    world.vehicle = _agent(world, places[0], 0.0, starts[0, Start.SPEED])
    actors = [
        ScriptedVehicle(world.road, place, 0.0, start, tick_seconds)
        if start[Start.SCRIPTED]
        else IDMVehicle(world.road, place, 0.0, start[Start.SPEED])
        for place, start in zip(places[1:], starts[1:], strict=True)
    ]
    for actor in actors:
        actor.check_collisions = world.spec.id != "highway-fast-v0"
    world.road.vehicles = [world.vehicle, *actors, *traffic]
