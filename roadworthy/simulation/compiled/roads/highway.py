"""highway-v0 and highway-fast-v0."""

from typing import Annotated, Any, Protocol

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import START_SPEED, haste, roughly, spacing
from roadworthy.simulation.compiled.scene import SPEED_LIMIT, agent_slot
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.compiled.straight.staging import put_in_lane
from roadworthy.simulation.compiled.vehicles.drivers import draw_behaviour, join_traffic
from roadworthy.simulation.compiled.world import on_road
from roadworthy.simulation.physics.traffic_behind import lane_crowding


class Settings(Protocol):
    """highway-env never applies lane_change_reward on these roads."""

    vehicles_count: int
    initial_lane: int  # negative for a random one
    ego_spacing: float
    vehicles_density: float
    lane_crowding: float
    collision_reward: float
    right_lane_reward: float
    high_speed_reward: float
    on_road_reward: float
    reward_speed_range: Annotated[Floats, 2]
    normalize_reward: bool
    offroad_terminal: bool


def _derived(config: Config) -> dict[str, Any]:
    lane = config["initial_lane_id"]
    return {"initial_lane": -1 if lane is None else lane, "lane_crowding": lane_crowding(config["lanes_count"])}


HIGHWAY = Rules(Settings, lambda config: config["vehicles_count"] + 1, _derived, layout=("lanes_count",))


@version_of(populate, Settings)
def _populate(scene: HighwayScene, highway: Highway, settings: Settings) -> None:
    """The places after the agent's are left free for any staged vehicles."""
    generator, first_random, factor = scene.generator, max(scene.staged, 1), 1 / settings.vehicles_density
    lane = settings.initial_lane if settings.initial_lane >= 0 else choice(generator, highway.lanes)
    step = spacing(settings.ego_spacing, START_SPEED, settings.lane_crowding)
    x = 3 * step + roughly(scene, step)
    put_in_lane(scene, 0, x, float(lane), START_SPEED)
    scene.vehicles = first_random + settings.vehicles_count
    for place in range(first_random, scene.vehicles):
        lane, speed = choice(generator, highway.lanes), uniform(generator, 0.7 * SPEED_LIMIT, 0.8 * SPEED_LIMIT)
        x += roughly(scene, spacing(factor, speed, settings.lane_crowding))
        put_in_lane(scene, place, x, float(lane), speed)
        join_traffic(scene, place)
        draw_behaviour(scene, place)


@version_of(score, Settings)
def _score(scene: HighwayScene, highway: Highway, settings: Settings, action: float) -> tuple[float, bool, bool]:
    slot = agent_slot(scene)
    if not on_road(scene, highway, slot):
        return 0.0, settings.offroad_terminal, False
    reward = (
        settings.collision_reward * scene.crashed[slot]
        + settings.right_lane_reward * scene.target_lane[slot] / max(highway.lanes - 1, 1)
        + settings.high_speed_reward * haste(scene.vx[slot], settings.reward_speed_range)
        + settings.on_road_reward
    )
    if settings.normalize_reward:
        reward = rescaled(reward, settings.collision_reward, settings.high_speed_reward + settings.right_lane_reward)
    return reward, False, False
