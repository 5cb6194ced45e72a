"""A highway, and an episode on it. The agent has the first place, and a vehicle's identity is its place."""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.stage import MAX_ACTORS
from roadworthy.simulation.compiled.scene import Scene, Slots
from roadworthy.simulation.physics.traffic_behind import MOST_BEHIND
from roadworthy.simulation.roads.settings import MAX_LANES, MAX_VEHICLES

# The code is compiled for each size of record, so there are two: usual traffic, and the limit.
CAPACITIES = (88, MAX_VEHICLES + MAX_ACTORS + 32)  # slots; multiples of 8, so that columns fill whole cache lines


class Highway(Protocol):
    lanes: int
    traffic_collides: bool  # highway-fast-v0 checks only the agent for collisions


class HighwayScene(Scene, Protocol):
    lane: Floats
    target_lane: Floats
    first_lane: Slots  # 1 + the lanes in which other drivers reckon with the vehicle; 0 is no lane
    last_lane: Slots
    band: Floats  # see `band_of`; as it was when the leaders were found
    marked: Ints  # 1 or 0; see marks.py. As wide as the other columns, or a short loop that sets it is not vectorised
    noticed: Annotated[NDArray[np.uint64], CAPACITIES[-1] // 64 + 1, MAX_LANES + 2]  # a bit for each slot, by 1 + lane
    traffic_behind: bool
    behind: Annotated[Floats, MOST_BEHIND, 4]  # see traffic_behind.py
    lanes_changed: bool  # who is in which lane, or in which order, since the leaders were found
