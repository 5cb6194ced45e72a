"""The actions that the shield may apply in the place of a request, and how dangerous each is."""

import math
from collections.abc import Sequence

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import kernel, routine
from roadworthy.core.surroundings import ACCELERATION_LIMITS, SPEED, Y
from roadworthy.core.trace import Command
from roadworthy.shield.defensive import is_run_down, passing_excess, straddling
from roadworthy.shield.look_ahead import Assumptions, Vehicle, blank_path, predict, risk, shortfall, targets_after
from roadworthy.simulation.compiled.vehicles.control import SPEED_GAIN

HAND_BACK = 1  # the place in ACCELERATION_LIMITS with which the speed is regained
_IMMINENT = 1_000.0  # the danger from which a collision is expected, and not merely possible

_EXPECTED_BRAKING = 1.0  # m/s², of a leader
_EMERGENCY_BRAKING = 6.0  # m/s², of a follower
_OVERLAP_WEIGHT = 10.0  # of a metre that is expected to lack, against one that may
_SWERVE_WEIGHT = 3.0  # of a metre sideways on a path that is expected to collide anyway
_INVITED_WEIGHT = 0.1  # of what only invites another driver's mistake


def alternatives(commands: Sequence[Command]) -> Ints:
    """[request, rank]: applied actions, from the least change to the greatest."""
    count, levels, idle = len(commands), range(len(ACCELERATION_LIMITS)), commands.index(Command.IDLE)
    sides = [action for action, one in enumerate(commands) if one in (Command.LANE_LEFT, Command.LANE_RIGHT)]
    table = []
    for request, command in enumerate(commands):
        straight = request if command is Command.SLOWER else idle
        evasions = sorted(sides, key=lambda side: side != request)
        braking = [straight + count * level for level in levels[1:]]
        table.append([request, idle, *braking, *(side + count * level for level in levels for side in evasions)])
    return np.array(table, np.int64)


@kernel
def hand_back(own: Floats, options: Ints, recovering: Flags, commands: Ints, vehicle: Vehicle) -> None:
    """Limit those `options` [episode, rank] with which the cruise control would leap back to its target speed."""
    for row in range(len(own)):
        for rank in range(options.shape[1] if recovering[row] else 0):
            if options[row, rank] < len(commands):
                _, target = targets_after(own[row], commands[options[row, rank]], vehicle)
                if SPEED_GAIN * (target - own[row, SPEED]) > ACCELERATION_LIMITS[HAND_BACK]:
                    options[row, rank] += len(commands) * HAND_BACK


@kernel
def dangers(
    own: Floats, others: Floats, options: Ints, commands: Ints, assumed: Assumptions, vehicle: Vehicle, lazily: bool
) -> Floats:
    """[episode, rank]: 0 where a safe stop remains. `lazily` leaves those after the first such one infinite."""
    found, path = np.full(options.shape, math.inf), blank_path(vehicle)
    for row in range(len(own)):
        for rank in range(options.shape[1]):
            level, action = divmod(options[row, rank], len(commands))
            ticks = predict(own[row], commands[action], ACCELERATION_LIMITS[level], assumed.own_braking, vehicle, path)
            found[row, rank] = _danger(path[:ticks], others[row], assumed, vehicle)
            if lazily and found[row, rank] == 0:
                break
    return found


@routine
def _danger(path: Floats, others: Floats, assumed: Assumptions, vehicle: Vehicle) -> float:
    """Among unsafe paths, what the traffic is likely to do counts before the worst that it may do."""
    invited = passing_excess(path, others, assumed, vehicle) + straddling(path, others)
    invited += is_run_down(path, others, assumed)
    possible = risk(path, others, assumed, vehicle) + _INVITED_WEIGHT * invited
    if possible == 0:
        return 0.0
    likely = Assumptions(
        assumed.own_braking, _EXPECTED_BRAKING, _EMERGENCY_BRAKING, 0.0, 0.0, assumed.reaction_delay, math.inf
    )
    overlap = shortfall(path, others, likely, vehicle, True)
    if overlap == 0:
        return min(possible, _IMMINENT - 1)
    # A vehicle that turns advances less, which alone would favour turning into one alongside.
    swerve: float = abs(path[-1, Y] - path[0, Y])
    return possible + _IMMINENT + _OVERLAP_WEIGHT * overlap + _SWERVE_WEIGHT * swerve
