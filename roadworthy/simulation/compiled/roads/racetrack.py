"""racetrack-v0, and the large and the oval one."""

from typing import Any, Protocol

from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.network.geometry import point_at
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, is_free, open_road
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.world import on_road

_NAMED = ("a", "b", 0), ("b", "c", 0)
_FIRST, _SECOND = range(2)


class Settings(Protocol):
    starting_lanes: int
    other_vehicles: int
    lane_centering_reward: float
    lane_centering_cost: float
    action_reward: float
    collision_reward: float
    on_road_reward: float
    terminate_off_road: bool


def _derived(config: Config) -> dict[str, Any]:
    return {"starting_lanes": config.get("no_lanes", 2)}


def _lacking(config: Config) -> str | None:
    return "an oval of a random size" if 0 in (config.get("length"), config.get("no_lanes")) else None


RACETRACK = Rules(
    Settings,
    lambda config: config["other_vehicles"] + 1,
    _derived,
    _NAMED,
    layout=("speed_limit", "length", "no_lanes"),
    idm_only=True,
    lacking=_lacking,
)


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    generator, second = scene.generator, network.named[_SECOND]
    open_road(scene)
    number = choice(generator, settings.starting_lanes)
    lane = network.named[_FIRST] + number
    add_in_lane(scene, network, lane, uniform(generator, 20.0, 50.0), network.lanes[lane].speed_limit)
    if settings.other_vehicles == 0:
        return
    along = uniform(generator, 0.0, network.lanes[second].length)
    add_in_lane(scene, network, second + number, along, uniform(generator, 6.0, 9.0))
    for _ in range(choice(generator, settings.other_vehicles)):
        lane = _random_lane(scene, network)
        along, speed = uniform(generator, 0.0, network.lanes[lane].length), uniform(generator, 6.0, 9.0)
        x, y = point_at(network.lanes[lane], along)
        if is_free(scene, x, y, 20.0):
            add_in_lane(scene, network, lane, along, speed)


@formula
def _random_lane(scene: NetworkScene, network: Network) -> int:
    """First a segment, since one leaves each node."""
    segments = lane = 0
    for index in range(network.lane_count):
        segments += network.lanes[index].number == 0
    for _ in range(choice(scene.generator, segments)):
        lane += network.lanes[lane].abreast
    return lane + choice(scene.generator, network.lanes[lane].abreast)


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent = scene.agent
    if not on_road(scene, network, agent):
        return 0.0, settings.terminate_off_road, False
    reward = (
        settings.lane_centering_reward / (1 + settings.lane_centering_cost * scene.offset[agent] ** 2)
        + settings.action_reward * abs(action)
        + settings.collision_reward * scene.crashed[agent]
        + settings.on_road_reward
    )
    return rescaled(reward, settings.collision_reward, 1.0), False, False
