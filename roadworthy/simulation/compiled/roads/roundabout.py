"""roundabout-v0 and roundabout-generic-v0."""

from typing import Any, Protocol

from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.network.geometry import point_at
from roadworthy.simulation.compiled.network.routes import plan_route
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, add_traffic, is_free, open_road
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import about, is_lane_change
from roadworthy.simulation.compiled.scene import GUIDED
from roadworthy.simulation.compiled.vehicles.control import speed_index
from roadworthy.simulation.compiled.vehicles.drivers import draw_behaviour
from roadworthy.simulation.compiled.world import on_road
from roadworthy.simulation.roads import junctions

_SEGMENTS = "we sx", "sx se", "ee nx", "nx ne", "eer ees", "ner nes", "wer wes", "ser ses"  # traffic starts on 7
_NAMED = tuple((segment.split()[0], segment.split()[1], 0) for segment in _SEGMENTS)
_RING, _EAST_ARM, _SOUTH_ARM = 0, 4, 7
_EXITS = junctions.ROUNDABOUT.exits
_NORTH, _DRAWN_EXITS = _EXITS.index("nxs"), tuple(map(_EXITS.index, ("exr", "sxr", "nxr", "wxr")))
_TRIES, _ROOM = 10, 7.0  # to find a place so many metres from all others


class Settings(Protocol):
    random_vehicles: int  # negative for the four of roundabout-v0
    incoming_exit: int  # negative for a random one
    collision_reward: float
    high_speed_reward: float
    lane_change_reward: float
    on_road_reward: float
    normalize_reward: bool


def _derived(config: Config) -> dict[str, Any]:
    stated, is_generic = config["incoming_vehicle_destination"], "vehicles_count" in config
    incoming = -1 if stated is None else min(stated, 3) % (4 if is_generic else 3)
    return {"random_vehicles": config.get("vehicles_count", -1), "incoming_exit": incoming}


ROUNDABOUT = Rules(Settings, lambda config: 5, _derived, _NAMED, _EXITS)
GENERIC_ROUNDABOUT = Rules(
    Settings,
    lambda config: config["vehicles_count"] + 1,
    _derived,
    _NAMED,
    _EXITS,
    ("roundabout_radius", "roundabout_lanes"),
)


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    arm, ring = network.named[_SOUTH_ARM], network.named[_RING]
    open_road(scene)
    along = 125.0 if settings.random_vehicles < 0 else network.lanes[arm].length - 2.5
    plan_route(scene, network, add_in_lane(scene, network, arm, along, 8.0), _NORTH)
    if settings.random_vehicles < 0:
        for lane, mean in ((ring + 1, 5.0), (ring, 20.0), (ring, -20.0), (network.named[_EAST_ARM], 50.0)):
            along = about(scene, mean, 2.0)
            slot = add_traffic(scene, network, lane, along, about(scene, 16.0, 2.0))
            _send_on(scene, network, slot, settings.incoming_exit if slot == 1 else -1, 3)
    for _ in range(settings.random_vehicles):
        for _ in range(_TRIES):
            lane = network.named[choice(scene.generator, _SOUTH_ARM)]
            lane += choice(scene.generator, network.lanes[lane].abreast)
            along = uniform(scene.generator, 5.0, max(5.0, network.lanes[lane].length - 5.0))
            x, y = point_at(network.lanes[lane], along)
            if is_free(scene, x, y, _ROOM):
                slot = add_traffic(scene, network, lane, along, about(scene, 14.0, 2.0))
                _send_on(scene, network, slot, settings.incoming_exit, 4)
                break


@formula
def _send_on(scene: NetworkScene, network: Network, slot: int, stated_exit: int, exits: int) -> None:
    plan_route(scene, network, slot, _DRAWN_EXITS[stated_exit if stated_exit >= 0 else choice(scene.generator, exits)])
    draw_behaviour(scene, slot)


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent = scene.agent
    gear = scene.speed_index if scene.role[agent] == GUIDED else speed_index(scene.speed[agent], 20.0, 30.0, 3)
    reward = (
        settings.collision_reward * scene.crashed[agent]
        + settings.high_speed_reward * gear / 2
        + settings.lane_change_reward * is_lane_change(action)
        + settings.on_road_reward
    )
    if settings.normalize_reward:
        reward = rescaled(reward, settings.collision_reward, settings.high_speed_reward)
    return reward * on_road(scene, network, agent), False, False
