"""The agent's vehicle under meta-actions: what each does, and the cruise control that follows it."""

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.core.surroundings import ACCELERATION_LIMITS, held_to
from roadworthy.core.trace import Command
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import DRIVER, GUIDED, Scene, agent_slot
from roadworthy.simulation.compiled.world import World, follow_road, lane_number, lanes_abreast, reachable
from roadworthy.simulation.roads.initial_state import Start

SPEED_GAIN = 1 / 0.6  # 1/s
_COMMANDS = len(Command)
_held_to = formula(held_to)


@formula
def speed_index(speed: float, lowest: float, highest: float, count: int) -> int:
    """The place of the nearest among so many target speeds. highway-env takes them as evenly spaced."""
    return int(clip(np.rint((speed - lowest) / (highest - lowest) * (count - 1.0)), 0.0, count - 1.0))


@formula
def _index_near(speed: float, target_speeds: Floats, steps: int) -> int:
    count = len(target_speeds)
    return min(max(speed_index(speed, target_speeds[0], target_speeds[-1], count) + steps, 0), count - 1)


@routine
def target_speed_near(speed: float, target_speeds: Floats, steps: int) -> float:
    """The target speed `steps` above the one nearest to `speed`."""
    return float(target_speeds[_index_near(speed, target_speeds, steps)])


@formula
def take_command(scene: Scene, slot: int, target_speeds: Floats) -> None:
    """At the start of an episode."""
    scene.speed_index, scene.acceleration_limit = _index_near(scene.speed[slot], target_speeds, 0), np.inf
    scene.role[slot], scene.target_speed[slot] = GUIDED, target_speeds[scene.speed_index]
    if scene.self_driving:
        scene.role[slot], scene.target_speed[slot] = DRIVER, scene.target_speed[slot] or scene.speed[slot]
    elif scene.staged and not np.isnan(scene.starts[0, Start.SPEED.value]):
        scene.target_speed[slot] = scene.speed[slot]


@routine
def obey(scene: Scene, world: World, target_speeds: Floats, order: int) -> None:
    """`order` is a Command, plus the number of Commands times a place in ACCELERATION_LIMITS."""
    slot, command = agent_slot(scene), order % _COMMANDS
    scene.acceleration_limit = ACCELERATION_LIMITS[order // _COMMANDS]
    follow_road(scene, world, slot)
    if command in (Command.FASTER.value, Command.SLOWER.value):
        scene.speed_index = _index_near(scene.speed[slot], target_speeds, 1 if command == Command.FASTER.value else -1)
        scene.target_speed[slot] = target_speeds[scene.speed_index]
    elif command != Command.IDLE.value:
        side, lane = 1 if command == Command.LANE_RIGHT.value else -1, scene.target_lane[slot]
        exists = 0 <= lane_number(world, lane) + side < lanes_abreast(world, lane)
        if exists and reachable(scene, world, slot, lane + side):
            scene.target_lane[slot] = lane + side


@formula
def hold_target_speed(scene: Scene, slot: int) -> None:
    wanted = SPEED_GAIN * (scene.target_speed[slot] - scene.speed[slot])
    scene.acceleration[slot] = _held_to(wanted, scene.acceleration_limit, scene.speed[slot], scene.tick_seconds)
