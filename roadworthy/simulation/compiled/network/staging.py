"""Putting vehicles into a network, and taking them out."""

import math

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.network.geometry import heading_at, point_at
from roadworthy.simulation.compiled.network.lanes import locate
from roadworthy.simulation.compiled.network.routes import plan_route
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.scene import GUIDED, NO_ROUTE, OBSTACLE, SPARE_SLOTS, VECTOR, copy_vehicle, count_up
from roadworthy.simulation.compiled.vehicles.bicycle import face
from roadworthy.simulation.compiled.vehicles.drivers import join_traffic, put_vehicle
from roadworthy.simulation.roads.initial_state import ROOM_FOR_ACTORS, Start


@formula
def open_road(scene: NetworkScene) -> None:
    scene.steps = scene.newcomer = 0
    count_up(scene, 0, 0)


@routine
def add_vehicle(scene: NetworkScene, network: Network, x: float, y: float, heading: float, speed: float) -> int:
    """Last in the list. Returns its slot."""
    slot = scene.things
    if slot + SPARE_SLOTS >= len(scene.x):
        raise OverflowError
    put_vehicle(scene, slot, x, y, heading, speed)
    scene.identity[slot], scene.newcomer = scene.newcomer, scene.newcomer + 1
    scene.vehicles = scene.things = slot + 1
    if slot % VECTOR == 0:
        count_up(scene, slot + 1, slot + 1)
    locate(scene, network, slot, slot + 1)
    scene.target_lane[slot] = scene.lane[slot]
    return slot


@routine
def add_in_lane(scene: NetworkScene, network: Network, lane: int, along: float, speed: float) -> int:
    x, y = point_at(network.lanes[lane], along)
    return add_vehicle(scene, network, x, y, heading_at(network.lanes[lane], along), speed)


@formula
def add_traffic(scene: NetworkScene, network: Network, lane: int, along: float, speed: float) -> int:
    slot = add_in_lane(scene, network, lane, along, speed)
    join_traffic(scene, slot)
    return slot


@routine
def remove_vehicle(scene: NetworkScene, network: Network, slot: int) -> None:
    """Only while there are no obstacles."""
    for later in range(slot + 1, scene.vehicles):
        copy_vehicle(scene, later, scene, later - 1)
    scene.agent -= slot < scene.agent
    count_up(scene, scene.vehicles - 1, scene.vehicles - 1)
    locate(scene, network, slot, scene.vehicles)


@routine
def is_free(scene: NetworkScene, x: float, y: float, distance: float) -> bool:
    """Whether no vehicle is closer."""
    for slot in range(scene.vehicles):
        if math.sqrt((scene.x[slot] - x) ** 2 + (scene.y[slot] - y) ** 2) < distance:
            return False
    return True


@routine
def clear_around(scene: NetworkScene, network: Network, x: float, y: float, distance: float) -> None:
    """Of all but the agent and what is staged."""
    for slot in range(scene.vehicles - 1, -1, -1):
        near = math.sqrt((scene.x[slot] - x) ** 2 + (scene.y[slot] - y) ** 2) < distance
        if near and slot != scene.agent and not scene.actor[slot]:
            remove_vehicle(scene, network, slot)


@version_of(world.set_scene, Network)
def _set_scene(scene: NetworkScene, network: Network) -> None:
    if scene.staged:
        _stage(scene, network)
    if scene.direct:
        scene.route[scene.agent] = NO_ROUTE
    vehicles = scene.vehicles
    for obstacle in network.obstacles[: network.obstacle_count]:
        scene.role[add_vehicle(scene, network, obstacle[0], obstacle[1], obstacle[2], 0.0)] = OBSTACLE
    scene.vehicles, scene.newcomer = vehicles, scene.things
    for slot in range(scene.things):
        scene.identity[slot] = slot


@routine
def _stage(scene: NetworkScene, network: Network) -> None:
    """The agent stays where the road has put it."""
    if not math.isnan(scene.starts[0, Start.SPEED.value]):
        scene.speed[scene.agent] = scene.starts[0, Start.SPEED.value]
        face(scene, scene.agent)
    if not scene.random_traffic:
        clear_around(scene, network, 0.0, 0.0, math.inf)
    for actor in range(1, scene.staged):
        start = scene.starts[actor]
        slot = add_in_lane(scene, network, int(start[Start.LANE.value]), start[Start.X.value], start[Start.SPEED.value])
        plan_route(scene, network, slot, int(start[Start.DESTINATION.value]))
        scene.actor[slot], scene.target_speed[slot] = actor, scene.speed[slot] or scene.speed_limit[slot]
        if start[Start.SCRIPTED.value]:
            scene.role[slot] = GUIDED
        clear_around(scene, network, scene.x[slot], scene.y[slot], ROOM_FOR_ACTORS)
