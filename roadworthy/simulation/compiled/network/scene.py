"""A network as data, and an episode in it.

Lanes are numbered in highway-env's order. So those of one *segment* are consecutive, as are those that leave one node,
and a segment goes by its first lane. A set of lanes is the bits of one integer.
"""

from typing import Annotated, Protocol

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints
from roadworthy.simulation.compiled.scene import Scene

CAPACITIES = (56, 264)  # slots
MOST_LANES, MOST_NAMED, MOST_EXITS, MOST_OBSTACLES, MOST_JOINED = 63, 8, 5, 16, 8
MOST_LEGS, MOST_WAYS, MOST_POINTS = 512, 512, 2**20
GRID = 256  # cells along each side
NOTICED = 1.0  # m beyond a lane's edge, within which its drivers reckon with a vehicle
FORECASTS = 11  # for each vehicle, to settle who yields
NO_LANE = -1
STRAIGHT, SINE, CIRCULAR = range(3)


class Lane(Protocol):
    shape: int
    length: float  # m
    width: float
    x: float  # m, of its start, or of the centre of its circle
    y: float
    cos: float  # of a straight lane, or the axis of a sine
    sin: float
    heading: float  # rad
    amplitude: float  # m
    pulsation: float  # rad/m
    phase: float  # rad, at the start of a sine or a circle
    radius: float  # m
    turn: float  # 1 where the phase of a circle grows, and else -1
    speed_limit: float  # m/s
    priority: int
    forbidden: bool  # to change into
    number: int  # within its segment
    abreast: int  # the lanes of its segment
    opposite: int  # the segment in the other direction, or NO_LANE
    first_onward: int  # of the lanes that leave its end
    onward: int
    joined: int  # the set of lanes in which its drivers look for neighbours
    joined_lanes: Annotated[Ints, MOST_JOINED]  # the same in their order, itself first
    joined_starts: Annotated[Floats, MOST_JOINED]  # m from its own


class Leg(Protocol):
    """One segment of a route. Routes that end alike share their legs."""

    segment: int
    number: int  # of the lane to take, or NO_LANE
    following: int  # the next leg, or NO_ROUTE
    end_x: float  # m, of the whole route
    end_y: float


class Way(Protocol):
    """A lane, with those before it and those that follow it on some route."""

    lanes: Annotated[Ints, MOST_LANES, 2]  # by segment: the lane that continues this one, ahead and behind, or NO_LANE
    starts: Annotated[Floats, MOST_LANES, 2]  # m from the start of this one
    is_last: bool
    segments: int  # the set of those on its path
    first_point: int  # of its path
    points: int


class Network(Protocol):
    lanes: Annotated[list[Lane], MOST_LANES + 1]  # the last stays blank, and stands for one past either end
    lane_count: int
    named: Annotated[Ints, MOST_NAMED]  # the lanes that the road's rules speak of
    obstacles: Annotated[Floats, MOST_OBSTACLES, 3]  # x, y and heading
    obstacle_count: int
    has_priorities: bool
    candidates: Annotated[Ints, GRID, GRID]  # the set of all lanes that come within `near` of a cell
    near: float  # m
    grid_x: float  # m, of its corner
    grid_y: float
    cells_per_x: float  # 1/m
    cells_per_y: float
    legs: Annotated[list[Leg], MOST_LEGS]
    routes: Annotated[Ints, MOST_LANES, MOST_EXITS]  # the first leg, from a lane to an exit
    shared_roads: Annotated[Ints, MOST_LEGS, MOST_LANES]  # by route and segment, a set of segments
    shifts: Annotated[Floats, MOST_LANES, MOST_LANES]  # see `lanes_between`
    way_of: Annotated[NDArray[np.int16], MOST_LANES, MOST_LEGS]
    ways: Annotated[list[Way], MOST_WAYS]
    points: Annotated[Floats, MOST_POINTS, 3]  # see crossing.py; there are none without a junction
    conflicts: Annotated[Floats, MOST_WAYS, MOST_WAYS, 7]  # 1 once it has been worked out, and the Conflict


class NetworkScene(Scene, Protocol):
    lane: NDArray[np.int64]
    target_lane: NDArray[np.int64]
    along: Floats  # m, in its own lane
    offset: Floats
    speed_limit: Floats  # m/s
    target_offset: Floats  # see `aim`
    target_heading: Floats
    noticed: Ints  # the set of lanes whose drivers reckon with it
    forecast: Annotated[Floats, None, FORECASTS, 3]  # see priority.py
    steps: int  # ticks, with those before the agent entered
    newcomer: int  # the identity of the next vehicle to enter
