"""The reward of highway-v0, and the endings that come before the time is up."""

from collections.abc import Mapping
from typing import Any, Protocol, get_type_hints

import numpy as np

from roadworthy.core.jit import routine
from roadworthy.simulation.compiled.lanes import on_road
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene


class Scoring(Protocol):
    """Of the type SCORING. It lacks lane_change_reward, since highway-env never applies it on these roads."""

    collision: float
    right_lane: float
    high_speed: float
    on_road: float
    slow: float  # m/s, where the reward for speed starts
    fast: float  # m/s, where it is whole
    normalised: bool
    ends_off_road: bool


SCORING = np.dtype(list(get_type_hints(Scoring).items()), align=True)


def scoring(config: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of Scoring."""
    slow, fast = config["reward_speed_range"]
    return {
        "collision": config["collision_reward"],
        "right_lane": config["right_lane_reward"],
        "high_speed": config["high_speed_reward"],
        "on_road": config.get("on_road_reward", 0),
        "slow": slow,
        "fast": fast,
        "normalised": config["normalize_reward"],
        "ends_off_road": config["offroad_terminal"],
    }


@routine
def score(scene: Scene, highway: Highway, rules: Scoring) -> tuple[float, bool]:
    """The reward for the decision that has just ended, and whether it terminates the episode."""
    slot = scene.slot_of[AGENT]
    crashed = scene.crashed[slot] != 0
    if not on_road(scene, slot):
        return 0.0, crashed or rules.ends_off_road
    rightness = scene.target_lane[slot] / max(highway.lanes - 1, 1)
    haste = clip((scene.speed[slot] * scene.cos[slot] - rules.slow) / (rules.fast - rules.slow), 0.0, 1.0)
    reward = rules.collision * crashed + rules.right_lane * rightness + rules.high_speed * haste + rules.on_road
    if rules.normalised:
        reward = (reward - rules.collision) / (rules.high_speed + rules.right_lane - rules.collision)
    return reward, crashed
