"""Terms that the rewards and the starts of several roads have."""

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula
from roadworthy.core.trace import Command
from roadworthy.simulation.compiled.maths import clip, rescaled
from roadworthy.simulation.compiled.randomness import normal, uniform
from roadworthy.simulation.compiled.scene import Scene
from roadworthy.simulation.physics.traffic_behind import SPACING_AT_REST

START_SPEED = 25.0  # m/s, of the agent on a highway


@formula
def haste(speed: float, speed_range: Floats) -> float:
    return clip(rescaled(speed, speed_range[0], speed_range[1]), 0.0, 1.0)


@formula
def is_lane_change(action: float) -> bool:
    """highway-env goes by the number, whatever the actions are."""
    return action in (float(Command.LANE_LEFT.value), float(Command.LANE_RIGHT.value))


@formula
def about(scene: Scene, mean: float, deviation: float) -> float:
    return mean + normal(scene.generator) * deviation


@formula
def spacing(factor: float, speed: float, lane_crowding: float) -> float:
    """m from one vehicle to the next on a highway."""
    return factor * (SPACING_AT_REST + speed) * lane_crowding


@formula
def roughly(scene: Scene, distance: float) -> float:
    return distance * uniform(scene.generator, 0.9, 1.1)
