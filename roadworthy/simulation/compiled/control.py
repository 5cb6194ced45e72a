"""The agent's vehicle: what each meta-action does, and the cruise control that follows it."""

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.core.surroundings import ACCELERATION_LIMITS, held_to
from roadworthy.core.trace import Command
from roadworthy.simulation.compiled.lanes import reachable
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import AGENT, Highway, Scene

SPEED_GAIN = 1 / 0.6  # 1/s
_COMMANDS = len(Command)
_held_to = formula(held_to)


@routine
def target_speed_near(speed: float, target_speeds: Floats, steps: int) -> float:
    """The target speed `steps` above the one nearest to `speed`. highway-env takes them as evenly spaced."""
    last = len(target_speeds) - 1.0
    share = (speed - target_speeds[0]) / (target_speeds[-1] - target_speeds[0])
    return float(target_speeds[int(clip(clip(np.rint(share * last), 0.0, last) + steps, 0.0, last))])


@routine
def obey(scene: Scene, highway: Highway, target_speeds: Floats, order: int) -> None:
    """`order` is a Command, plus the number of Commands times a place in ACCELERATION_LIMITS."""
    slot, command = scene.slot_of[AGENT], order % _COMMANDS
    scene.acceleration_limit = ACCELERATION_LIMITS[order // _COMMANDS]
    if command in (Command.FASTER.value, Command.SLOWER.value):
        steps = 1 if command == Command.FASTER.value else -1
        scene.target_speed[slot] = target_speed_near(scene.speed[slot], target_speeds, steps)
    elif command != Command.IDLE.value:
        side = 1.0 if command == Command.LANE_RIGHT.value else -1.0
        lane = clip(scene.target_lane[slot] + side, 0.0, highway.lanes - 1.0)
        if reachable(scene, slot, lane):
            scene.target_lane[slot] = lane


@formula
def hold_target_speed(scene: Scene, highway: Highway) -> None:
    slot = scene.slot_of[AGENT]
    wanted = SPEED_GAIN * (scene.target_speed[slot] - scene.speed[slot])
    scene.acceleration[slot] = _held_to(wanted, scene.acceleration_limit, scene.speed[slot], highway.tick_seconds)
