"""two-way-v0."""

from typing import Any, Protocol

from roadworthy.core.jit import version_of
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, add_traffic, open_road
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import about
from roadworthy.simulation.compiled.scene import LANE_KEEPER

_NAMED = ("a", "b", 1), ("b", "a", 0)
_OWN, _ONCOMING = range(2)


class Settings(Protocol):
    top_speed_index: int
    high_speed_reward: float
    left_lane_reward: float


def _derived(config: Config) -> dict[str, Any]:
    return {"top_speed_index": len(config["action"].get("target_speeds") or range(3)) - 1}


TWO_WAY = Rules(Settings, lambda config: 6, _derived, _NAMED)


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    open_road(scene)
    add_in_lane(scene, network, network.named[_OWN], 30.0, 30.0)
    for mean in (70.0, 110.0, 150.0):
        along = about(scene, mean, 10.0)
        scene.role[add_traffic(scene, network, network.named[_OWN], along, about(scene, 24.0, 2.0))] = LANE_KEEPER
    for mean in (200.0, 300.0):
        along = about(scene, mean, 10.0)
        slot = add_traffic(scene, network, network.named[_ONCOMING], along, about(scene, 20.0, 5.0))
        scene.role[slot], scene.target_lane[slot] = LANE_KEEPER, network.named[_ONCOMING]


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    rightmost = network.lanes[scene.lane[scene.agent]].abreast - 1
    leftness = (rightmost - network.lanes[scene.target_lane[scene.agent]].number) / rightmost
    reward = settings.high_speed_reward * scene.speed_index / settings.top_speed_index
    return reward + settings.left_lane_reward * leftness, False, False
