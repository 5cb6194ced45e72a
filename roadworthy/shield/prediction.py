"""The next decision as a Trace, if the other vehicles hold their velocity."""

import math

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import formula, kernel
from roadworthy.core.surroundings import ACCELERATION_LIMITS, HEADING, LANES, SPEED, TARGET_LANE, TARGET_SPEED, VX, X, Y
from roadworthy.core.trace import NOBODY, Lane, Own, Side
from roadworthy.shield.look_ahead import PATH_COLUMNS, Vehicle, predict, targets_after
from roadworthy.simulation.compiled.scene import LANE_WIDTH, SPEED_LIMIT
from roadworthy.simulation.compiled.straight.lanes import closest_lane
from roadworthy.simulation.physics.clearance import LENGTH

_OWN_CHANNELS, _LANES, _SIDES, _FIELDS = len(Own), len(Lane), len(Side), len(NOBODY)


@kernel
def foresee(
    own: Floats, others: Floats, options: Ints, commands: Ints, vehicle: Vehicle, channels: Ints, values: Floats
) -> None:
    """Fill `values` [place in channels, episode and rank, tick] for the `options` [episode, rank]."""
    path = np.empty((vehicle.ticks_per_decision + 1, PATH_COLUMNS))
    reading = np.zeros(_OWN_CHANNELS + _LANES * _SIDES * _FIELDS)
    wanted = np.zeros(_LANES, np.bool_)
    for channel in channels:
        if channel >= _OWN_CHANNELS:
            wanted[(channel - _OWN_CHANNELS) // (_SIDES * _FIELDS)] = True
    for row in range(len(own)):
        for rank in range(options.shape[1]):
            level, action = divmod(options[row, rank], len(commands))
            predict(own[row], commands[action], ACCELERATION_LIMITS[level], 0.0, vehicle, path)
            before, after = (
                (own[row, TARGET_LANE], own[row, TARGET_SPEED]),
                targets_after(own[row], commands[action], vehicle),
            )
            for tick in range(len(path)):
                _read_own(path[tick], after if tick else before, own[row, LANES], tick > 0, reading)
                for which in range(_LANES):
                    if wanted[which]:
                        _read_neighbours(path[tick, X], others[row], tick * vehicle.tick_seconds, which, reading)
                for place in range(len(channels)):
                    values[place, row * options.shape[1] + rank, tick] = reading[channels[place]]


@formula
def _read_own(state: Floats, targets: tuple[float, float], lanes: float, moving: bool, reading: Floats) -> None:
    lane = closest_lane(state[Y], int(lanes))
    reading[Own.LANE_MOVE.value] = lane - reading[Own.LANE.value] if moving else 0.0
    reading[Own.TARGET_MOVE.value] = targets[0] - reading[Own.TARGET_LANE.value] if moving else 0.0
    reading[Own.SPEED.value], reading[Own.HEADING.value] = state[SPEED], state[HEADING]
    reading[Own.LANE_SPEED.value] = state[SPEED] * math.cos(state[HEADING])
    reading[Own.LANE.value], reading[Own.OFFSET.value] = lane, state[Y] - lane * LANE_WIDTH
    reading[Own.TARGET_LANE.value], reading[Own.TARGET_SPEED.value] = targets
    reading[Own.SPEED_LIMIT.value], reading[Own.ON_ROAD.value], reading[Own.LANES.value] = SPEED_LIMIT, 1.0, lanes


@formula
def _read_neighbours(x: float, others: Floats, seconds: float, which: int, reading: Floats) -> None:
    own_lane, lanes = reading[Own.LANE.value], int(reading[Own.LANES.value])
    lane = reading[Own.TARGET_LANE.value] if which == Lane.TARGET.value else own_lane + which - Lane.OWN.value
    first = _OWN_CHANNELS + which * _SIDES * _FIELDS
    for field in range(_SIDES * _FIELDS):
        reading[first + field] = NOBODY[field % _FIELDS]
    for index in range(len(others)):
        if others[index, X] == math.inf:
            break
        if closest_lane(others[index, Y], lanes) == lane:
            distance = others[index, X] + others[index, VX] * seconds - x
            gap = first if distance >= 0 else first + _FIELDS
            if abs(distance) - LENGTH < reading[gap]:
                reading[gap], reading[gap + 1], reading[gap + 3] = abs(distance) - LENGTH, others[index, VX], index
                reading[gap + 4] = others[index, Y] - lane * LANE_WIDTH
