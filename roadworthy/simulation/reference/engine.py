"""The reference engine: highway-env itself, watched after each of its physics steps."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from highway_env.vehicle.behavior import IDMVehicle
from highway_env.vehicle.dynamics import BicycleVehicle

from roadworthy.core.arrays import Ints
from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions, Masked, Observations, map_parts
from roadworthy.core.surroundings import ACCELERATION_LIMITS, Surroundings, held_to
from roadworthy.core.trace import NOBODY, Lane, Own, Side, Trace
from roadworthy.simulation.engine import AfterTick, Looks, Poses, Transition
from roadworthy.simulation.physics.clearance import clearance, side_entered
from roadworthy.simulation.physics.faults import are_lost, fault_table
from roadworthy.simulation.physics.first_contact import NO_CONTACT, Body, Contact, first_contact, touched_unflagged
from roadworthy.simulation.reference.domain_env import as_hook, env_of
from roadworthy.simulation.reference.surroundings import surroundings_on, things_on
from roadworthy.simulation.roads.crossing import Crossings
from roadworthy.simulation.roads.geometry import LaneMap, Sighting, Way
from roadworthy.simulation.roads.goals import has_arrived
from roadworthy.simulation.roads.initial_state import END_MARGIN
from roadworthy.simulation.roads.road import Road


class ReferenceEngine:
    one_at_a_time = True

    def __init__(self, road: Road) -> None:
        self.road = road
        self._env = env_of(road)
        self._world: Any = self._env.unwrapped
        self._identity: Callable[[Any], int]

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Observations:
        (row,) = rows.tolist()
        drawn = self.road.space.columns(trace.parameters[rows])
        self._identity = lambda vehicle: 0
        with _watching_lead_in(self._world, after_tick):
            seed, options = int(trace.seeds[row]), {"parameters": drawn} if drawn else None
            observation, _ = self._env.reset(seed=seed, options=options)
        self._episode = Episode(self.road, self._env, trace, row)
        self._identity = self._episode.identity
        return self._batch_of_one(observation)

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        self._episode.after_tick = after_tick
        observation, reward, terminated, truncated, info = self._episode.step(actions[0])
        agent, truncated = self._world.vehicle, truncated or self._episode.decision == self.road.max_decisions
        values = (reward, bool(terminated), bool(truncated), bool(agent.crashed), agent.speed)
        arrays = [np.array([value]) for value in (*values, bool(info.get("is_success")))]
        return Transition(self._batch_of_one(observation), *arrays)

    def poses(self, row: int) -> Poses:
        world, identity = self._world, self._identity
        vehicles, places = world.road.vehicles, {index: n for n, index in enumerate(world.road.network.lanes_dict())}
        states = [
            (*one.position, one.heading, one.speed, places[one.lane_index], places.get(_target_lane(one), 0))
            for one in vehicles
        ]
        x, y, heading, speed, lane, target_lane = np.array(states, np.float64).reshape(-1, 6).T
        identities, crashed = np.array([identity(one) for one in vehicles]), np.array([one.crashed for one in vehicles])
        pushes = np.reshape([(np.nan, np.nan) if one.impact is None else one.impact for one in vehicles], (-1, 2))
        skid = getattr(world.vehicle, "lateral_speed", 0.0), getattr(world.vehicle, "yaw_rate", 0.0)
        return Poses(
            identity(world.vehicle), identities, x, y, heading, speed, lane, target_lane, crashed, pushes, skid
        )

    def surroundings(self, rows: Ints) -> Surroundings:
        return surroundings_on(self._world)

    def looks(self) -> Looks:
        """Of this episode."""
        return getattr(self._world, "looks", {})

    def take_pushes(self, poses: Poses, places: Ints) -> None:
        """For the cross-check, where rounding alone has chosen between two."""
        for place in places:
            push = poses.push[place]
            self._world.road.vehicles[place].impact = None if np.isnan(push[0]) else push.copy()

    def take_poses(self, poses: Poses) -> None:
        """For the cross-check, where highway-env amplifies rounding."""
        for place, vehicle in enumerate(self._world.road.vehicles):
            vehicle.position[:] = poses.x[place], poses.y[place]
            vehicle.heading, vehicle.speed = poses.heading[place], poses.speed[place]
            if isinstance(vehicle, BicycleVehicle):
                vehicle.lateral_speed, vehicle.yaw_rate = poses.skid

    def take_tied_lanes(self, poses: Poses, tie: float) -> None:
        """For the cross-check, where two lanes are equally close to a vehicle."""
        lanes = list(self._world.road.network.lanes_dict().items())
        for vehicle, place in zip(self._world.road.vehicles, poses.lane, strict=False):
            (index, lane), pose = lanes[int(place)], (vehicle.position, vehicle.heading)
            if (
                lane is not vehicle.lane
                and lane.distance_with_heading(*pose) - vehicle.lane.distance_with_heading(*pose) < tie
            ):
                vehicle.lane_index, vehicle.lane = index, lane

    def _batch_of_one(self, observation: Any) -> Observations:
        batch: Observations = map_parts(lambda part: np.asarray(part)[None], observation)
        masks = self.road.action_masks
        return Masked(batch, np.asarray(masks(self._env), np.bool_)[None]) if masks else batch


@contextmanager
def _watching_lead_in(world: Any, after_tick: AfterTick | None) -> Iterator[None]:
    """An intersection steps its new road in the course of a reset."""
    if after_tick is None or not hasattr(world, "_make_vehicles"):
        yield
        return
    make_vehicles = world._make_vehicles

    def watched(*arguments: Any) -> None:
        physics_step = world.road.step

        def step(seconds: float) -> None:
            physics_step(seconds)
            after_tick()

        world.road.step = step
        make_vehicles(*arguments)
        del world.road.step

    world._make_vehicles = watched
    try:
        yield
    finally:
        del world._make_vehicles


def _target_lane(vehicle: Any) -> Any:
    return getattr(vehicle, "target_lane_index", vehicle.lane_index)


class Episode:
    """One episode on an environment that has just been reset, written to one row of a trace as it is stepped."""

    def __init__(self, road: Road, env: Any, trace: Trace, row: int) -> None:
        self.decision = self.tick = 0
        self.ended = False
        self.world = env.unwrapped
        if road.self_driving:
            self._hand_over_to_driver_model()
        self.after_tick: AfterTick | None = None
        self._road, self._env, self._trace, self._row = road, env, trace, row
        self._map = LaneMap(self.world.road.network)
        self._crossings = Crossings(self._map) if road.survey.has_junctions else None
        self._identities: dict[Any, int] = {thing: n for n, thing in enumerate(things_on(self.world.road))}
        self._lanes = self.world.vehicle.lane_index, _target_lane(self.world.vehicle)
        self._foreseen: Contact | None = None
        drawn, seeds = trace.space.columns(trace.parameters[[row]]), trace.seeds[[row]]
        self._faults = fault_table(road.domain, drawn, seeds, road.tick_seconds)
        self._limit = math.inf  # on the agent's acceleration
        self._limits: dict[int, float] = {}  # by the tick after which each takes effect
        self._record()
        # Each reset builds a new Road object, so this watches one episode and leaves the package untouched.
        self._physics_step = self.world.road.step
        self.world.road.step = as_hook(self._watched_step)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        trace, row = self._trace, self._row
        applied = self._applied(action)
        given = None if self._road.self_driving else applied
        if self._road.commands:
            level, given = divmod(int(applied), len(self._road.commands))
            self._limits[self.tick + int(self._faults["actuator_ticks"][0])] = ACCELERATION_LIMITS[level]
        observation, reward, terminated, truncated, info = self._env.step(given)
        trace.note(row, self.decision, action, applied, reward)
        self.decision += 1
        if self.world.vehicle.crashed and not trace.closed[row]:  # some roads flag it only as they score the decision
            self._record_collision(self._first_contact(self._obstacles(), -trace.tick_seconds, 0))
        if self.tick != self.decision * trace.ticks_per_decision:
            raise RoadworthyError(f"{self._road.id} does not move its vehicles tick by tick, so it cannot be judged.")
        self.ended = bool(terminated or truncated or trace.closed[row] or self.decision == self._road.max_decisions)
        trace.arrived[row] = self.ended and not trace.collided[row] and has_arrived(self.world, terminated, info)
        return observation, reward, terminated, truncated, info

    def _applied(self, action: Any) -> Any:
        """A lost meta-action is IDLE. Any other is the one before."""
        road, trace, rows = self._road, self._trace, [self._row]
        if not road.domain.has(Size.LOST_SHARE):
            return action
        if not are_lost(self._faults["lost_share"], trace.seeds[rows], np.array([self.decision]))[0]:
            return action
        return road.idle_action if road.commands or not self.decision else trace.actions[self._row, self.decision - 1]

    def _hand_over_to_driver_model(self) -> None:
        """Swap the agent's vehicle for one of highway-env's own drivers. Given an action, it would decide twice."""
        vehicles = self.world.road.vehicles
        place = vehicles.index(self.world.vehicle)
        if hasattr(self.world.vehicle, "speed_index"):  # it wants one of the target speeds, also on a stage
            self.world.vehicle.target_speed = self.world.vehicle.index_to_speed(self.world.vehicle.speed_index)
        vehicles[place] = self.world.vehicle = IDMVehicle.create_from(vehicles[place])

    def _watched_step(self, seconds: float) -> None:
        self._limit, agent = self._limits.pop(self.tick, self._limit), self.world.vehicle
        if self._limit < math.inf:
            agent.action["acceleration"] = held_to(agent.action["acceleration"], self._limit, agent.speed, seconds)
        if isinstance(agent, BicycleVehicle):  # no contact pushes it, so highway-env never takes one off it
            agent.impact = None
        self._physics_step(seconds)
        self.tick += 1
        for vehicle in self.world.road.vehicles:  # newcomers are numbered as they enter, not as they are seen
            self.identity(vehicle)
        if self.after_tick:
            self.after_tick()
        if not self._trace.closed[self._row]:
            self._record()

    def _lane_headed_for(self, along: float, offset: float, old_target: Any) -> Any:
        """By an agent that steers by itself."""
        agent = self.world.vehicle
        turned, lane = agent.heading - agent.lane.heading_at(along), agent.lane_index
        before = -self._map.lanes_between(old_target, lane)
        side = side_entered(offset, agent.lane.width_at(along), math.cos(turned), math.sin(turned), agent.speed, before)
        beside = (*lane[:2], lane[2] + side)
        return beside if beside in self.world.road.network.all_side_lanes(lane) else lane

    def _record(self) -> None:
        agent, trace = self.world.vehicle, self._trace
        (old_lane, old_target), lane = self._lanes, agent.lane_index
        along, offset = agent.lane.local_coordinates(agent.position)
        steers = not hasattr(agent, "target_lane_index")
        target = self._lane_headed_for(along, offset, old_target) if steers else agent.target_lane_index
        self._lanes = lane, target
        target_shift = self._map.lanes_between(lane, target)
        own = trace.values[:, self._row, self.tick]
        own[Own.SPEED] = agent.speed
        own[Own.LANE_SPEED] = agent.speed * np.cos(agent.heading - agent.lane.heading_at(along))
        own[Own.HEADING] = agent.heading
        own[Own.OFFSET] = offset
        own[Own.LANE] = lane[2]
        own[Own.LANE_MOVE] = self._map.lanes_between(old_lane, lane)
        own[Own.TARGET_LANE] = lane[2] + target_shift
        draws_back = steers and not target_shift and not own[Own.LANE_MOVE]
        own[Own.TARGET_MOVE] = 0 if draws_back else self._map.lanes_between(old_target, target)
        own[Own.TARGET_SPEED] = getattr(agent, "target_speed", agent.speed)
        own[Own.SPEED_LIMIT] = np.inf if agent.lane.speed_limit is None else agent.lane.speed_limit
        own[Own.ON_ROAD] = agent.on_road
        own[Own.LANES] = len(self.world.road.network.all_side_lanes(lane))
        crossing = self._crossings.nearest(agent, self.world.road.vehicles) if self._crossings else (np.inf, np.inf)
        own[Own.CROSSING_DISTANCE], own[Own.CROSSING_TIME] = crossing
        own[Own.CLEARANCE] = self._clearance()
        self._record_neighbours(target_shift)
        trace.last_tick[self._row] = self.tick
        if self.tick == 0:
            return
        if contact := self._collision():
            own[Own.CLEARANCE] = 0.0
            self._record_collision(contact)
        elif self._road.ends_with_road and trace.has_lanes and agent.on_road:
            leaving = along + own[Own.LANE_SPEED] * trace.tick_seconds >= agent.lane.length - END_MARGIN
            trace.closed[self._row] = leaving and self._map.is_dead_end(Way.of(agent))

    def _clearance(self) -> float:
        agent = self.world.vehicle
        poses = [
            (*one.position, one.heading, one.LENGTH, one.WIDTH)
            for one in things_on(self.world.road)
            if one is not agent
        ]
        if agent.crashed or not poses:
            return 0.0 if agent.crashed else math.inf
        x, y, heading, length, width = (np.array(poses) - (*agent.position, 0, 0, 0)).T
        cos, sin = math.cos(agent.heading), math.sin(agent.heading)
        return float(clearance(x, y, cos, sin, np.cos(heading), np.sin(heading), length, width).min())

    def identity(self, vehicle: Any) -> int:
        return self._identities.setdefault(vehicle, len(self._identities))

    def _record_neighbours(self, target_shift: int) -> None:
        agent = self.world.vehicle
        around = self._trace.values[len(Own) :, self._row, self.tick].reshape(len(Lane), len(Side), -1, copy=False)
        around[:] = NOBODY
        nearest: dict[tuple[int, bool], Sighting] = {}
        for seen in self._map.sightings(agent, things_on(self.world.road)):
            place = seen.lane_shift, seen.distance >= 0
            if place not in nearest or abs(seen.distance) < abs(nearest[place].distance):
                nearest[place] = seen
        for lane, shift in ((Lane.LEFT, -1), (Lane.OWN, 0), (Lane.RIGHT, 1), (Lane.TARGET, target_shift)):
            for side in Side:
                if (shift, side is Side.AHEAD) in nearest:
                    other, _, distance, lane_heading, offset = nearest[shift, side is Side.AHEAD]
                    gap = abs(distance) - (agent.LENGTH + other.LENGTH) / 2
                    speed = other.speed * math.cos(other.heading - lane_heading)
                    acceleration = other.action["acceleration"] if hasattr(other, "action") else 0.0
                    around[lane, side] = gap, speed, acceleration, self.identity(other), offset

    def _obstacles(self) -> list[Any]:
        """All that the agent can collide with, in highway-env's order."""
        agent, road = self.world.vehicle, self.world.road
        return [one for one in (*road.vehicles, *road.objects) if one is not agent and one.solid and one.collidable]

    def _collision(self) -> Contact | None:
        """highway-env flags most a tick after it has foreseen them, by when it has pushed the bodies about."""
        agent, obstacles, tick_seconds = self.world.vehicle, self._obstacles(), self._trace.tick_seconds
        self._trace.accompanied[self._row] |= bool(obstacles)
        if agent.crashed:
            return self._foreseen or self._first_contact(obstacles, -tick_seconds, 0)
        if agent.impact is not None:
            self._foreseen = self._first_contact(obstacles, 0, tick_seconds)
            return None
        vehicles, body, self._foreseen = self.world.road.vehicles, _body(agent), None
        earlier = vehicles[: vehicles.index(agent)]
        touched = [
            other
            for other in obstacles
            if touched_unflagged(body, _body(other), (other if other in earlier else agent).speed, tick_seconds)
        ]
        return self._first_contact(touched, -tick_seconds, 0) if touched else None

    def _first_contact(self, obstacles: list[Any], earliest: float, latest: float) -> Contact:
        agent = _body(self.world.vehicle)
        found = min((first_contact(agent, _body(other), earliest, latest) for other in obstacles), default=NO_CONTACT)
        # Where no body is near, the road has flagged a crash into its own edge.
        return found if found.miss <= latest - earliest else NO_CONTACT._replace(impact_speed=abs(agent.speed))

    def _record_collision(self, contact: Contact) -> None:
        trace, row = self._trace, self._row
        trace.collided[row] = trace.closed[row] = trace.accompanied[row] = True
        trace.contact[row] = contact.ahead, contact.impact_speed


def _body(thing: Any) -> Body:
    (x, y), heading = thing.position.tolist(), float(thing.heading)
    return Body(x, y, math.cos(heading), math.sin(heading), float(thing.speed), thing.LENGTH, thing.WIDTH)
