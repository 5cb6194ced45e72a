"""A staged situation on highway-env itself. What it does here is what the compiled engine must do."""

from typing import Any

import gymnasium
import numpy as np
from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.controller import ControlledVehicle

from roadworthy.arrays import Floats
from roadworthy.language.stage import Stage
from roadworthy.simulation.casting import Role, cast, drawn


class ScriptedVehicle(ControlledVehicle):  # type: ignore[misc]
    """Holds its speed and lane until its cue, whatever is in its way."""

    def __init__(self, road: Any, position: Floats, role: Floats, tick_seconds: float) -> None:
        super().__init__(road, position, 0.0, role[Role.SPEED])
        self._role, self._tick_seconds, self._ticks = role, tick_seconds, 0
        self._take_cue()

    def act(self, action: Any = None) -> None:
        braking = self._role[Role.BRAKING] * (self._ticks >= self._role[Role.CUE])
        acceleration = -min(braking, max(self.speed, 0.0) / self._tick_seconds)
        self.action = {"steering": self.steering_control(self.target_lane_index), "acceleration": acceleration}

    def step(self, dt: float) -> None:
        super().step(dt)
        self._ticks += 1
        self._take_cue()

    def _take_cue(self) -> None:
        if self._ticks >= self._role[Role.CUE]:
            self.target_lane_index = (*self.lane_index[:2], int(self._role[Role.CUE_LANE]))


class StagedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gymnasium.Env[Any, Any], stage: Stage) -> None:
        super().__init__(env)
        self._stage, self._seed = stage, 0
        self._world: Any = env.unwrapped
        # Within reset, so that the first observation is of the stage. This changes one object, not the package.
        world: Any = self._world
        self._usual_reset, world._reset = world._reset, self._staged_reset

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._seed = self._seed + 1 if seed is None else seed
        return self.env.reset(seed=self._seed, options=options)

    def _staged_reset(self) -> None:
        self._usual_reset()
        world, tick_seconds = self._world, 1 / self._world.config["simulation_frequency"]
        roles = cast(self._stage, drawn(self._stage, np.array([self._seed])), tick_seconds)[0]
        lanes = world.road.network.lanes_list()
        places = [lanes[int(role[Role.LANE])].position(role[Role.X], 0) for role in roles]
        shift, traffic = roles[:, Role.X].max() - world.vehicle.position[0], world.road.vehicles[1:]
        for vehicle in traffic:
            vehicle.position[0] += shift
        world.vehicle = world.action_type.vehicle_class(world.road, places[0], 0.0, roles[0, Role.SPEED])
        actors = [
            ScriptedVehicle(world.road, place, role, tick_seconds)
            if role[Role.SCRIPTED]
            else IDMVehicle(world.road, place, 0.0, role[Role.SPEED])
            for place, role in zip(places[1:], roles[1:], strict=True)
        ]
        for actor in actors:
            actor.check_collisions = world.spec.id != "highway-fast-v0"
        world.road.vehicles = [world.vehicle, *actors, *traffic]
