"""What a Trace records of the traffic around the agent, from the tables that `simulation.geometry` has filled."""

import math

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine, version_of
from roadworthy.core.trace import NOBODY, Side
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.network.geometry import heading_at
from roadworthy.simulation.compiled.network.lanes import coordinates_in
from roadworthy.simulation.compiled.network.routes import segment_of
from roadworthy.simulation.compiled.network.scene import NO_LANE, Network, NetworkScene
from roadworthy.simulation.compiled.recording import FIELDS, PLACES, SIDES, shift_of, speed_along
from roadworthy.simulation.compiled.scene import length_of
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.physics.conflicts import Traveller, find_conflict, has_yet_to_cross, time_to_touch

_FAR = 8  # lanes


@formula
def _way_of(scene: NetworkScene, network: Network, slot: int) -> int:
    return int(network.way_of[scene.lane[slot], scene.route[slot]])


@version_of(world.is_last_lane, Network)
def _is_last_lane(scene: NetworkScene, network: Network) -> bool:
    return network.ways[_way_of(scene, network, scene.agent)].is_last


@version_of(world.read_neighbours, Network)
def _read_neighbours(scene: NetworkScene, network: Network, places: int, target_shift: float, fields: Floats) -> None:
    shifts = 0  # a bit for each number of lanes away at which a neighbour is wanted
    for place in range(PLACES):
        shifts |= (places >> place & 1) << min(abs(int(shift_of(place, target_shift))), _FAR)
        for field in range(FIELDS if places >> place & 1 else 0):
            fields[place * FIELDS + field] = NOBODY[field]
    way = network.ways[_way_of(scene, network, scene.agent)]
    for other in range(scene.things):
        segment = segment_of(network, scene.lane[other])
        oncoming = way.lanes[segment, 0] == NO_LANE
        segment = network.lanes[segment].opposite if oncoming else segment
        for sighting in range(2 if other != scene.agent and segment != NO_LANE else 0):  # on a loop, it is seen twice
            index = way.lanes[segment, sighting]
            if index == NO_LANE:
                break
            if not oncoming and not shifts >> min(abs(scene.lane[other] - index), _FAR) & 1:
                continue
            lane, (along, offset) = network.lanes[index], coordinates_in(scene, network, other, index)
            shift = np.rint(offset / lane.width) if oncoming else float(scene.lane[other] - index)
            distance = way.starts[segment, sighting] + along - scene.along[scene.agent]
            for place in range(Side.AHEAD.value if distance >= 0 else Side.BEHIND.value, PLACES, SIDES):
                first, gap = place * FIELDS, abs(distance) - (LENGTH + length_of(scene, other)) / 2
                if places >> place & 1 and shift == shift_of(place, target_shift) and gap < fields[first]:
                    fields[first], fields[first + 1] = gap, speed_along(scene, other, heading_at(lane, along))
                    fields[first + 2], fields[first + 3] = scene.acceleration[other], scene.identity[other]
                    fields[first + 4] = offset - shift * lane.width


@version_of(world.crossing_traffic, Network)
def _crossing_traffic(scene: NetworkScene, network: Network) -> tuple[float, float]:
    distance, time, agent = math.inf, math.inf, scene.agent
    for other in range(scene.vehicles):
        conflict = network.conflicts[_way_of(scene, network, agent), _way_of(scene, network, other)]
        if not conflict[0]:
            _work_out(scene, network, other, conflict)
        if has_yet_to_cross(conflict[1:], scene.along[agent], scene.along[other]):
            apart = math.sqrt((scene.x[other] - scene.x[agent]) ** 2 + (scene.y[other] - scene.y[agent]) ** 2) - LENGTH
            distance = min(distance, max(apart, 0.0))
            ours, theirs = _traveller(scene, network, agent), _traveller(scene, network, other)
            time = min(time, time_to_touch(conflict[1:], ours, theirs))
    return distance, time


@routine
def _work_out(scene: NetworkScene, network: Network, other: int, conflict: Floats) -> None:
    ours, theirs = network.ways[_way_of(scene, network, scene.agent)], network.ways[_way_of(scene, network, other)]
    following = ours.segments >> segment_of(network, scene.lane[other]) & 1
    following |= theirs.segments >> segment_of(network, scene.lane[scene.agent]) & 1
    path, other_path = _traveller(scene, network, scene.agent).path, _traveller(scene, network, other).path
    find_conflict(path, other_path, following != 0, conflict[1:])
    conflict[0] = 1


@formula
def _traveller(scene: NetworkScene, network: Network, slot: int) -> Traveller:
    way = network.ways[_way_of(scene, network, slot)]
    return Traveller(
        network.points[way.first_point : way.first_point + way.points], scene.along[slot], scene.speed[slot]
    )
