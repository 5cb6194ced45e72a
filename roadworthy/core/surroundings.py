"""What a shield is told of an episode, and how it overrides the cruise control."""

import math
from typing import NamedTuple

from roadworthy.core.arrays import Floats

X, Y, VX, VY = range(4)  # the columns of `others`
HEADING, SPEED, TARGET_LANE, TARGET_SPEED, LANES = range(2, 7)  # those of `own`, after X and Y
OTHER_COLUMNS = 4
MOST_AHEAD, MOST_BEHIND_SEEN = 28, 12  # vehicles, the nearest along the road
SIGHT_AHEAD, SIGHT_BEHIND = 200.0, 100.0  # m

# An applied action is a meta-action plus the number of meta-actions times a place here. For that decision the
# vehicle accelerates by no more than this, in m/s², and brakes to a standstill if need be.
ACCELERATION_LIMITS = (math.inf, 2.0, 0.0, -1.0, -2.0, -3.0, -4.0, -5.0, -6.0, -7.0, -8.0)


class Surroundings(NamedTuple):
    """In SI units, with x along the road and y to the right of the centre of lane 0."""

    own: Floats  # [episode, column]: the agent's own state, as it is now
    others: Floats  # [episode, vehicle, column]: as the sensors give them, from the rear. Infinite past the last


def held_to(acceleration: float, limit: float, speed: float, tick_seconds: float) -> float:
    return min(acceleration, max(limit, -max(speed, 0.0) / tick_seconds))
