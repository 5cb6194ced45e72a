"""Which lane of a network a vehicle is in."""

import math

from numba.cpython.unsafe.numbers import trailing_zeros

from roadworthy.core.jit import formula, routine, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.maths import wrap_angle
from roadworthy.simulation.compiled.network.geometry import (
    coordinates,
    distance_from,
    heading_at,
    is_within,
    offset_from_circle,
    point_at,
)
from roadworthy.simulation.compiled.network.scene import CIRCULAR, GRID, NOTICED, Network, NetworkScene
from roadworthy.simulation.compiled.scene import DIRECT
from roadworthy.simulation.compiled.world import LanePosition
from roadworthy.simulation.physics.clearance import LENGTH


@routine
def locate(scene: NetworkScene, network: Network, first: int, end: int) -> None:
    """For these slots, the closest lane. Only a vehicle that is near none of its cell's lanes needs a look at all."""
    for slot in range(first, end):
        x, y = scene.x[slot], scene.y[slot]
        column, row = (x - network.grid_x) * network.cells_per_x, (y - network.grid_y) * network.cells_per_y
        inside = (column >= 0) & (column < GRID) & (row >= 0) & (row < GRID)
        lanes, everywhere = network.candidates[int(column), int(row)] if inside else 0, (1 << network.lane_count) - 1
        while _closest_among(scene, network, slot, lanes) > network.near and lanes != everywhere:
            lanes = everywhere
        scene.speed_limit[slot] = network.lanes[scene.lane[slot]].speed_limit
        if scene.role[slot] >= DIRECT:
            scene.target_lane[slot] = scene.lane[slot]


@formula
def _closest_among(scene: NetworkScene, network: Network, slot: int, lanes: int) -> float:
    """Returns the distance, in which a radian between the headings counts as a metre."""
    x, y, least, noticed = scene.x[slot], scene.y[slot], math.inf, 0
    while lanes:
        index = trailing_zeros(lanes)
        lanes &= lanes - 1
        lane = network.lanes[index]
        if lane.shape == CIRCULAR and abs(offset_from_circle(lane, x, y)) > max(least, lane.width / 2 + NOTICED):
            continue
        along, offset = coordinates(lane, x, y)
        noticed |= is_within(lane, along, offset, NOTICED) << index
        distance = distance_from(lane, along, offset)
        if distance < least:
            distance += abs(wrap_angle(scene.heading[slot] - heading_at(lane, along)))
            if distance < least:
                least, scene.lane[slot], scene.along[slot], scene.offset[slot] = distance, index, along, offset
    scene.noticed[slot] = noticed
    return least


@formula
def coordinates_in(scene: NetworkScene, network: Network, slot: int, lane: int) -> tuple[float, float]:
    if lane == scene.lane[slot]:
        return scene.along[slot], scene.offset[slot]
    return coordinates(network.lanes[lane], scene.x[slot], scene.y[slot])


@version_of(world.on_road, Network)
def _on_road(scene: NetworkScene, network: Network, slot: int) -> bool:
    return is_within(network.lanes[scene.lane[slot]], scene.along[slot], scene.offset[slot], 0.0)


@version_of(world.reachable, Network)
def _reachable(scene: NetworkScene, network: Network, slot: int, index: int) -> bool:
    lane, (along, offset) = network.lanes[index], coordinates_in(scene, network, slot, index)
    return not lane.forbidden and abs(offset) <= 2 * lane.width and 0 <= along < lane.length + LENGTH


@version_of(world.distance_along, Network)
def _distance_along(scene: NetworkScene, network: Network, slot: int, other: int) -> float:
    if other >= scene.things:
        return math.inf
    return float(coordinates_in(scene, network, other, scene.lane[slot])[0] - scene.along[slot])


@version_of(world.speed_limit, Network)
def _speed_limit(scene: NetworkScene, network: Network, slot: int) -> float:
    return float(scene.speed_limit[slot])


@version_of(world.lane_position, Network)
def _lane_position(scene: NetworkScene, network: Network, slot: int) -> LanePosition:
    along = scene.along[slot]
    return LanePosition(along, scene.offset[slot], heading_at(network.lanes[scene.lane[slot]], along))


@version_of(world.lane_number, Network)
def _lane_number(network: Network, lane: int) -> int:
    return network.lanes[lane].number


@version_of(world.lanes_abreast, Network)
def _lanes_abreast(network: Network, lane: int) -> int:
    return network.lanes[lane].abreast


@version_of(world.lanes_between, Network)
def _lanes_between(network: Network, old: float, new: int) -> float:
    return float(network.shifts[int(old), new])


@version_of(world.lane_count, Network)
def _lane_count(network: Network) -> int:
    return network.lane_count


@version_of(world.lane_width, Network)
def _lane_width(network: Network, lane: int) -> float:
    return network.lanes[lane].width


@version_of(world.lane_length, Network)
def _lane_length(network: Network, lane: int) -> float:
    return network.lanes[lane].length


@version_of(world.along_lane, Network)
def _along_lane(network: Network, lane: int, x: float, y: float) -> float:
    return coordinates(network.lanes[lane], x, y)[0]


@version_of(world.lane_point, Network)
def _lane_point(network: Network, lane: int, along: float) -> tuple[float, float]:
    return point_at(network.lanes[lane], along)
