"""Putting vehicles on a highway: staged ones, and traffic behind the agent."""

import math

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.scene import GUIDED, LANE_WIDTH, count_up
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.compiled.vehicles.drivers import join_traffic, put_vehicle
from roadworthy.simulation.physics.traffic_behind import DISTANCE, EXPONENT, LANE, SPEED
from roadworthy.simulation.roads.initial_state import Start


@formula
def put_in_lane(scene: HighwayScene, place: int, x: float, lane: float, speed: float) -> None:
    put_vehicle(scene, place, x, lane * LANE_WIDTH, 0.0, speed)
    scene.identity[place] = place
    scene.lane[place] = scene.target_lane[place] = lane


@version_of(world.set_scene, Highway)
def _set_scene(scene: HighwayScene, highway: Highway) -> None:
    if scene.staged:
        _stage(scene)
    vehicles = _add_traffic_behind(scene) if scene.traffic_behind else scene.vehicles
    count_up(scene, vehicles, vehicles)


@routine
def _stage(scene: HighwayScene) -> None:
    """In the places that the road has left free. The random traffic moves on to begin beyond the furthest."""
    drawn_x, furthest = scene.x[0], 0.0
    for place in range(scene.staged):
        start = scene.starts[place]
        put_in_lane(scene, place, start[Start.X.value], start[Start.LANE.value], start[Start.SPEED.value])
        furthest = max(furthest, start[Start.X.value])
        if start[Start.SCRIPTED.value]:
            scene.role[place] = GUIDED
    for place in range(scene.staged, scene.vehicles):
        scene.x[place] += furthest - drawn_x


@routine
def _add_traffic_behind(scene: HighwayScene) -> int:
    """Returns the number of vehicles with it."""
    rear, vehicles = math.inf, scene.vehicles
    for place in range(vehicles):
        rear = min(rear, scene.x[place])
    for start in scene.behind:
        if start[DISTANCE] <= rear:
            put_in_lane(scene, vehicles, rear - start[DISTANCE], start[LANE], start[SPEED])
            join_traffic(scene, vehicles)
            scene.exponent[vehicles] = start[EXPONENT]
            vehicles += 1
    return vehicles
