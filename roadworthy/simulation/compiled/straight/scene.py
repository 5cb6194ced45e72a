"""A highway, and an episode on it. The agent has the first place, and a vehicle's identity is its place."""

from typing import Annotated, Protocol

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.stage import MAX_ACTORS
from roadworthy.simulation.compiled.scene import Scene, Slots
from roadworthy.simulation.settings import MAX_LANES, MAX_VEHICLES
from roadworthy.simulation.traffic_behind import MOST_BEHIND

# The code is compiled for each size of record, so there are two: usual traffic, and the limit.
CAPACITIES = (72, MAX_VEHICLES + MAX_ACTORS + 24)  # slots; multiples of 8, so that columns fill whole cache lines


class Highway(Protocol):
    lanes: int
    traffic_collides: bool  # highway-fast-v0 checks only the agent for collisions
    settled: float  # m and rad, within which a vehicle is on its lane's centre line and is not steered


class HighwayScene(Scene, Protocol):
    lane: Floats
    target_lane: Floats
    first_lane: Slots  # 1 + the lanes in which other drivers reckon with the vehicle; 0 is no lane
    last_lane: Slots
    marked: Ints  # 1 or 0; see marks.py
    nearest: Annotated[Slots, MAX_LANES + 2]  # by 1 + lane
    traffic_behind: bool
    behind: Annotated[Floats, MOST_BEHIND, 4]  # see traffic_behind.py
    lanes_changed: bool  # who is in which lane, or in which order, since the leaders were found
