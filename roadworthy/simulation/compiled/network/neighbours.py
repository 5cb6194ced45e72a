"""Whom a driver takes to be ahead of it and behind it."""

import math

from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.network.lanes import coordinates_in
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.scene import GUIDED


@version_of(world.is_sorted, Network)
def _is_sorted(network: Network) -> bool:
    return False


@formula
def _along_joined(scene: NetworkScene, network: Network, other: int, index: int) -> float:
    """Of a vehicle that is noticed in the lane or in one that is joined to it, from the start of the lane."""
    lane, place = network.lanes[index], 0
    while not scene.noticed[other] >> lane.joined_lanes[place] & 1:
        place += 1
    return float(coordinates_in(scene, network, other, lane.joined_lanes[place])[0] + lane.joined_starts[place])


@formula
def _neighbours(scene: NetworkScene, network: Network, slot: int, lane: int) -> tuple[int, int]:
    """The leader and the follower."""
    here, joined = coordinates_in(scene, network, slot, lane)[0], network.lanes[lane].joined
    leader, follower, ahead, behind = scene.things, -1, math.inf, -math.inf
    for other in range(scene.things):
        if scene.noticed[other] & joined and other != slot:
            along = _along_joined(scene, network, other, lane)
            if here <= along <= ahead:
                leader, ahead = other, along
            if behind < along < here:
                follower, behind = other, along
    return leader, follower


@version_of(world.leader_in, Network)
def _leader_in(scene: NetworkScene, network: Network, slot: int, lane: int) -> int:
    return _neighbours(scene, network, slot, lane)[0]


@version_of(world.follower_in, Network)
def _follower_in(scene: NetworkScene, network: Network, slot: int, lane: int) -> int:
    return _neighbours(scene, network, slot, lane)[1]


@formula
def watch_leaders(scene: NetworkScene, network: Network) -> None:
    """Note the distance and the velocity of the vehicle that each driver follows in its own lane."""
    for slot in range(scene.vehicles):
        drives = scene.role[slot] < GUIDED
        scene.leader[slot] = leader = _neighbours(scene, network, slot, scene.lane[slot])[0] if drives else scene.things
        scene.leader_distance[slot] = world.distance_along(scene, network, slot, leader)
        scene.leader_vx[slot], scene.leader_vy[slot] = scene.vx[leader], scene.vy[leader]
