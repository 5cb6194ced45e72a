"""From one segment to the next: by a vehicle's route, or else to the nearest lane."""

import math

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.network.geometry import coordinates, distance_from, point_at
from roadworthy.simulation.compiled.network.lanes import coordinates_in
from roadworthy.simulation.compiled.network.scene import NO_LANE, Network, NetworkScene
from roadworthy.simulation.compiled.scene import NO_ROUTE
from roadworthy.simulation.physics.clearance import LENGTH


@formula
def segment_of(network: Network, lane: int) -> int:
    return lane - network.lanes[lane].number


@formula
def plan_route(scene: NetworkScene, network: Network, slot: int, destination: int) -> None:
    """To one of the road's exits."""
    scene.route[slot] = network.routes[scene.lane[slot], destination]


@version_of(world.follow_road, Network)
def _follow_road(scene: NetworkScene, network: Network, slot: int) -> None:
    along = coordinates_in(scene, network, slot, scene.target_lane[slot])[0]
    if along > network.lanes[scene.target_lane[slot]].length - LENGTH / 2:
        _take_next_lane(scene, network, slot, along)


@routine
def _take_next_lane(scene: NetworkScene, network: Network, slot: int, along: float) -> None:
    index = scene.target_lane[slot]
    lane, leg = network.lanes[index], network.legs[scene.route[slot]]
    if scene.route[slot] != NO_ROUTE and leg.segment == segment_of(network, index):
        scene.route[slot] = leg.following
        leg = network.legs[leg.following]
    first, end, number = lane.first_onward, lane.first_onward + lane.onward, lane.number
    if scene.route[slot] != NO_ROUTE and first <= leg.segment < end:
        first, end = leg.segment, leg.segment + network.lanes[leg.segment].abreast
        number = number if leg.number == NO_LANE else leg.number
    (x, y), least = point_at(lane, along), math.inf
    for onward in range(first, end):
        candidate = network.lanes[onward]
        if candidate.abreast != lane.abreast or candidate.number == number:  # with as many lanes, it keeps its own
            distance = distance_from(candidate, *coordinates(candidate, x, y))
            if distance < least:
                least, scene.target_lane[slot] = distance, onward


@version_of(world.routed_side, Network)
def _routed_side(scene: NetworkScene, network: Network, slot: int) -> float:
    wanted = network.legs[scene.route[slot]].number
    if scene.route[slot] == NO_ROUTE or wanted == NO_LANE:
        return world.ANY_SIDE
    return float(min(max(wanted - network.lanes[scene.lane[slot]].number, -1), 1))


@version_of(world.destination, Network)
def _destination(scene: NetworkScene, network: Network, slot: int) -> tuple[float, float]:
    if scene.route[slot] == NO_ROUTE:
        return scene.x[slot], scene.y[slot]
    return network.legs[scene.route[slot]].end_x, network.legs[scene.route[slot]].end_y


@version_of(world.shares_road, Network)
def _shares_road(scene: NetworkScene, network: Network, slot: int, other: int) -> bool:
    segments = network.shared_roads[scene.route[slot], segment_of(network, scene.lane[slot])]
    return bool(segments >> segment_of(network, scene.lane[other]) & 1)
