"""u-turn-v0."""

from typing import Annotated, Protocol

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.network.routes import plan_route
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, add_traffic, open_road
from roadworthy.simulation.compiled.roads.rules import Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import about, haste
from roadworthy.simulation.compiled.vehicles.drivers import draw_behaviour
from roadworthy.simulation.compiled.world import on_road

_NAMED = ("a", "b", 0), ("a", "b", 1), ("b", "c", 1), ("b", "c", 0), ("c", "d", 0), ("c", "d", 1)
_TRAFFIC = (25.0, 13.5), (56.0, 14.5), (0.5, 4.5), (17.5, 5.5), (1.0, 3.5), (30.0, 5.5)  # m and m/s, in those lanes


class Settings(Protocol):
    collision_reward: float
    left_lane_reward: float
    high_speed_reward: float
    on_road_reward: float
    reward_speed_range: Annotated[Floats, 2]
    normalize_reward: bool


U_TURN = Rules(Settings, lambda config: 7, named=_NAMED, exits=("d",))


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    open_road(scene)
    plan_route(scene, network, add_in_lane(scene, network, network.named[0], 0.0, 16.0), 0)
    for place, (mean, speed) in enumerate(_TRAFFIC):
        along = about(scene, mean, 2.0)
        slot = add_traffic(scene, network, network.named[place], along, about(scene, speed, 2.0))
        plan_route(scene, network, slot, 0)
        if place == 0:
            draw_behaviour(scene, slot)


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent, lane = scene.agent, network.lanes[scene.lane[scene.agent]]
    reward = (
        settings.collision_reward * scene.crashed[agent]
        + settings.left_lane_reward * lane.number / max(lane.abreast - 1, 1)
        + settings.high_speed_reward * haste(scene.speed[agent], settings.reward_speed_range)
        + settings.on_road_reward
    )
    if settings.normalize_reward:
        reward = rescaled(reward, settings.collision_reward, settings.high_speed_reward + settings.left_lane_reward)
    return reward * on_road(scene, network, agent), False, False
