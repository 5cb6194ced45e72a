"""The state of one episode, and the settings that the compiled code reads.

A Scene is one NumPy record with a column for each property of the vehicles. The columns lie at offsets
known at compile time, so the compiler can see that they do not overlap and vectorises the loops over them.
Vehicles are kept sorted along the road: a *slot* is a place in that order, an *identity* is a vehicle's
place in highway-env's list, and the agent has identity 0.
"""

from typing import Any, NamedTuple, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from roadworthy.arrays import Floats, Ints
from roadworthy.simulation.settings import MAX_LANES, MAX_VEHICLES

AGENT = 0
MAX_SPEED = 40.0  # m/s
LANE_WIDTH = 4.0  # m
ROAD_LENGTH = 10_000.0  # m
SPEED_LIMIT = 30.0  # m/s
VECTOR = 4  # loops run over whole vectors of slots; the spare ones stand infinitely far ahead

Slots = NDArray[np.uint32]  # unsigned, which spares each lookup the test for a negative index


class Vehicles(Protocol):
    """The columns that move with a vehicle when it overtakes another, by slot."""

    identity: Ints
    x: Floats  # m along the road
    y: Floats  # m to the right of the centre of lane 0
    heading: Floats  # rad
    cos: Floats  # of the heading
    sin: Floats
    speed: Floats  # m/s
    acceleration: Floats  # m/s²
    lane: Floats
    target_lane: Floats
    target_speed: Floats  # m/s
    exponent: Floats  # IDM's delta
    timer: Floats  # s since a lane change was last considered
    crashed: Ints
    impact_x: Floats  # m by which a contact pushes the vehicle on the next tick
    impact_y: Floats
    impact_from: Ints  # 1 + identity of the vehicle that pushes; 0 if none does


class Workings(Protocol):
    """The columns that each tick works out anew."""

    slot_of: Slots  # by identity
    first_lane: Slots  # 1 + the lanes in which other drivers reckon with the vehicle; 0 is no lane
    last_lane: Slots
    leader: Slots
    leader_x: Floats
    leader_vx: Floats
    leader_vy: Floats
    braking: Floats  # m/s², IDM's term for the leader
    free_acceleration: Floats  # m/s², IDM's term for an empty road
    slip: Floats  # the sine of the slip angle
    wants_turn: Ints
    queue: Slots  # the vehicles that have a lane change to consider or to go on with


class Scene(Vehicles, Workings, Protocol):
    vehicles: Ints  # [column of Vehicles, slot]: the same memory, to swap two vehicles whole
    nearest: Slots  # by 1 + lane
    generator: NDArray[np.uint64]  # see randomness.py


class Highway(NamedTuple):
    """The road, traffic and frequency settings."""

    lanes: int
    vehicles: int  # with the agent
    slots: int  # vehicles, rounded up to whole vectors
    tick_seconds: float
    traffic_collides: bool  # highway-fast-v0 checks only the agent for collisions
    self_driving: bool  # the agent's vehicle drives like the traffic
    initial_lane: int  # negative for a random one
    agent_spacing: float
    traffic_spacing: float
    lane_crowding: float  # the factor by which more lanes bring vehicles closer along the road


def blank_scenes(episodes: int, slots: int) -> NDArray[Any]:
    """The code is compiled for each size of record, so there are two: usual traffic, and the limit."""
    capacity = 120 if slots + VECTOR <= 120 else MAX_VEHICLES + 8
    columns = get_type_hints(Vehicles) | get_type_hints(Workings)
    types = {Floats: np.float64, Ints: np.int64, Slots: np.uint32}
    packed = np.dtype(
        [(name, types[kind], (capacity,)) for name, kind in columns.items()]
        + [("nearest", np.uint32, (MAX_LANES + 2,)), ("generator", np.uint64, (6,))],
        align=True,
    )
    fields: dict[str, Any] = dict(packed.fields or {})
    fields["vehicles"] = (np.dtype((np.int64, (len(get_type_hints(Vehicles)), capacity))), 0)
    layout: Any = {
        "names": list(fields),
        "formats": [field[0] for field in fields.values()],
        "offsets": [field[1] for field in fields.values()],
    }
    return np.zeros(episodes, np.dtype(layout, align=True))
