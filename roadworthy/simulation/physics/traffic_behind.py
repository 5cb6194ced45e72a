"""Traffic behind the agent, spaced as highway-env spaces that ahead. Some of it is faster, so that it catches up."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.streams import Stream

MOST_BEHIND = 12  # vehicles; those that would start before the road does are left out
DISTANCE, LANE, SPEED, EXPONENT = range(4)
SPACING_AT_REST = 12.0  # m, and one more for each m/s
_SLOWEST, _FASTEST = 21.0, 27.0  # m/s
_STREAM = Stream.named("traffic behind")


def lane_crowding(lanes: Any) -> Any:
    """The factor by which more lanes bring vehicles closer along the road."""
    return np.exp(-5 / 40 * lanes)


def vehicles_behind(seeds: Ints, config: Mapping[str, Any]) -> Floats:
    """[episode, vehicle, column], the nearest first. Distances are from the rearmost of the other vehicles."""
    lanes, density = (np.reshape(config[name], (-1, 1)) for name in ("lanes_count", "vehicles_density"))
    spacing, lane, speed, exponent = (_STREAM.uniform(seeds, column, MOST_BEHIND) for column in range(4))
    speed = _SLOWEST + (_FASTEST - _SLOWEST) * speed
    steps = (SPACING_AT_REST + speed) * lane_crowding(lanes) / density * (0.9 + 0.2 * spacing)
    return np.stack([steps.cumsum(axis=1), np.floor(lane * lanes), speed, 3.5 + exponent], axis=2)
