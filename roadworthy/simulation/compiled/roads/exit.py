"""exit-v0."""

from typing import Annotated, Any, Protocol

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import version_of
from roadworthy.simulation.compiled.maths import clip, rescaled
from roadworthy.simulation.compiled.network.routes import plan_route
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, add_traffic, open_road
from roadworthy.simulation.compiled.randomness import uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import START_SPEED, haste, roughly, spacing
from roadworthy.simulation.compiled.scene import LANE_KEEPER
from roadworthy.simulation.physics.traffic_behind import lane_crowding

_NAMED = ("0", "1", 0), ("1", "2", 0), ("2", "exit", 0)
_BEFORE, _BESIDE, _RAMP = range(3)


class Settings(Protocol):
    vehicles_count: int
    ego_spacing: float
    vehicles_density: float
    lane_crowding: float
    collision_reward: float
    goal_reward: float
    high_speed_reward: float
    right_lane_reward: float
    reward_speed_range: Annotated[Floats, 2]
    normalize_reward: bool


def _derived(config: Config) -> dict[str, Any]:
    return {"lane_crowding": lane_crowding(config["lanes_count"])}


EXIT = Rules(Settings, lambda config: config["vehicles_count"] + 1, _derived, _NAMED, ("3",), ("lanes_count",))


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    first, step = network.named[_BEFORE], spacing(settings.ego_spacing, START_SPEED, settings.lane_crowding)
    lanes, x = network.lanes[first].abreast, 3 * step + roughly(scene, step)
    open_road(scene)
    add_in_lane(scene, network, first, x, START_SPEED)
    for _ in range(settings.vehicles_count):
        # A lane is as likely as its number is high.
        drawn, number = uniform(scene.generator, 0.0, lanes * (lanes - 1) / 2), 1
        while number * (number + 1) / 2 <= drawn:
            number += 1
        speed = network.lanes[first + number].speed_limit
        along = x + roughly(scene, spacing(1 / settings.vehicles_density, speed, settings.lane_crowding))
        slot, x = add_traffic(scene, network, first + number, along, speed), max(x, along)
        plan_route(scene, network, slot, 0)
        scene.role[slot] = LANE_KEEPER


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent, beside = scene.agent, network.named[_BESIDE]
    lane = scene.target_lane[agent]
    leaves = lane in (beside + network.lanes[beside].abreast - 1, network.named[_RAMP])
    reward = (
        settings.collision_reward * scene.crashed[agent]
        + settings.goal_reward * leaves
        + settings.high_speed_reward * haste(scene.speed[agent], settings.reward_speed_range)
        + settings.right_lane_reward * network.lanes[lane].number
    )
    if settings.normalize_reward:
        reward = clip(rescaled(reward, settings.collision_reward, settings.goal_reward), 0.0, 1.0)
    return reward, False, leaves
