"""merge-v0 and merge-generic-v0."""

from typing import Annotated, Any, Protocol

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled.maths import rescaled
from roadworthy.simulation.compiled.network.scene import Network, NetworkScene
from roadworthy.simulation.compiled.network.staging import add_in_lane, add_traffic, open_road
from roadworthy.simulation.compiled.randomness import choice, uniform
from roadworthy.simulation.compiled.roads.rules import Config, Rules, populate, score
from roadworthy.simulation.compiled.roads.terms import is_lane_change
from roadworthy.simulation.compiled.scene import DIRECT, LANE_WIDTH
from roadworthy.simulation.roads import junctions

_NAMED = ("a", "b", 0), ("j", "k", 0), ("b", "c", 0)
_MAIN, _RAMP, _BESIDE_RAMP = range(3)
_EXITS = junctions.MERGE.exits
_LENGTHS = ("before_merge_length", "converge_merge_length", "parallel_merge_length", "after_merge_length")
_TRIES, _ROOM = 10, 15.0  # to find a place so many metres from all others in a lane


class Settings(Protocol):
    random_vehicles: int  # negative for the three of merge-v0
    merge_end: float  # m
    finish: float
    collision_reward: float
    right_lane_reward: float
    high_speed_reward: float
    lane_change_reward: float
    merging_speed_reward: float
    reward_speed_range: Annotated[Floats, 2]


def _generic(config: Config) -> dict[str, Any]:
    merge_end = sum(config[name] for name in _LENGTHS[:3])
    finish = merge_end + config["after_merge_length"] - 90
    return {"random_vehicles": config["vehicles_count"], "merge_end": merge_end, "finish": finish}


MERGE = Rules(Settings, lambda config: 5, lambda config: {"random_vehicles": -1, "finish": 370}, _NAMED, _EXITS)
GENERIC_MERGE = Rules(
    Settings, lambda config: config["vehicles_count"] + 2, _generic, _NAMED, _EXITS, ("lanes_count", *_LENGTHS)
)


@version_of(populate, Settings)
def _populate(scene: NetworkScene, network: Network, settings: Settings) -> None:
    main, generator = network.named[_MAIN], scene.generator
    lanes = network.lanes[main].abreast
    open_road(scene)
    add_in_lane(scene, network, main + lanes - 1, 30.0, 30.0)
    if settings.random_vehicles < 0:
        for along, speed in ((90.0, 29.0), (70.0, 31.0), (5.0, 31.5)):
            lane, shift = main + choice(generator, lanes), uniform(generator, -5.0, 5.0)
            add_traffic(scene, network, lane, along + shift, speed + uniform(generator, -1.0, 1.0))
    for _ in range(settings.random_vehicles):
        for _ in range(_TRIES):
            number, along = choice(generator, lanes), uniform(generator, 0.0, settings.merge_end)
            if _has_room(scene, number, along):
                add_traffic(scene, network, main + number, along, 30.0 + uniform(generator, -2.0, 2.0))
                break
    merging = add_traffic(scene, network, network.named[_RAMP], 110.0 if settings.random_vehicles < 0 else 60.0, 20.0)
    scene.target_speed[merging] = 30.0


@formula
def _has_room(scene: NetworkScene, number: int, x: float) -> bool:
    taken = False
    for slot in range(scene.vehicles):
        taken |= scene.y[slot] == number * LANE_WIDTH and abs(scene.x[slot] - x) <= _ROOM
    return not taken


@version_of(score, Settings)
def _score(scene: NetworkScene, network: Network, settings: Settings, action: float) -> tuple[float, bool, bool]:
    agent, held_up = scene.agent, 0.0
    for slot in range(scene.vehicles):
        lane = scene.lane[slot]
        if lane == network.named[_BESIDE_RAMP] + 2 and network.lanes[lane].number == 2 and scene.role[slot] < DIRECT:
            held_up += (scene.target_speed[slot] - scene.speed[slot]) / scene.target_speed[slot]
    slow, fast = settings.reward_speed_range[0], settings.reward_speed_range[1]
    reward = (
        settings.collision_reward * scene.crashed[agent]
        + settings.right_lane_reward * network.lanes[scene.lane[agent]].number
        + settings.high_speed_reward * rescaled(scene.speed[agent], slow, fast)
        + settings.lane_change_reward * is_lane_change(action)
        + settings.merging_speed_reward * held_up
    )
    worst = settings.collision_reward + settings.merging_speed_reward
    passed = scene.x[agent] > settings.finish
    return rescaled(reward, worst, settings.high_speed_reward + settings.right_lane_reward), passed, passed
