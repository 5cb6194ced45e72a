"""A staged situation on highway-env itself. What it does here is what the compiled engine must do."""

from collections.abc import Mapping
from typing import Any

from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.controller import ControlledVehicle

from roadworthy.core.arrays import Floats
from roadworthy.core.stage import Stage
from roadworthy.simulation.initial_state import Start, initial_state


class ScriptedVehicle(ControlledVehicle):  # type: ignore[misc]
    """Holds its speed and lane until its manoeuvre, whatever is in its way."""

    def __init__(self, road: Any, position: Floats, start: Floats, tick_seconds: float) -> None:
        super().__init__(road, position, 0.0, start[Start.SPEED])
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


def place_stage(world: Any, stage: Stage, drawn: Mapping[str, Floats]) -> None:
    """In an environment that has just placed its own vehicles. `drawn` has the values of the ranges by name."""
    tick_seconds = 1 / world.config["simulation_frequency"]
    starts = initial_state(stage, drawn, 1, tick_seconds)[0]
    lanes = world.road.network.lanes_list()
    places = [lanes[int(start[Start.LANE])].position(start[Start.X], 0) for start in starts]
    shift, traffic = starts[:, Start.X].max() - world.vehicle.position[0], world.road.vehicles[1:]
    for vehicle in traffic:
        vehicle.position[0] += shift
    world.vehicle = world.action_type.vehicle_class(world.road, places[0], 0.0, starts[0, Start.SPEED])
    actors = [
        ScriptedVehicle(world.road, place, start, tick_seconds)
        if start[Start.SCRIPTED]
        else IDMVehicle(world.road, place, 0.0, start[Start.SPEED])
        for place, start in zip(places[1:], starts[1:], strict=True)
    ]
    for actor in actors:
        actor.check_collisions = world.spec.id != "highway-fast-v0"
    world.road.vehicles = [world.vehicle, *actors, *traffic]
