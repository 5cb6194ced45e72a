"""The state of one episode, and the settings that the compiled code reads.

A Scene is one NumPy record with a column for each property of the vehicles. The columns lie at offsets
known at compile time, so the compiler can see that they do not overlap and vectorises the loops over them.
Vehicles are kept sorted along the road: a *slot* is a place in that order, an *identity* is a vehicle's
place in highway-env's list, and the agent has identity 0.
"""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, get_type_hints

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import formula
from roadworthy.core.stage import MAX_ACTORS
from roadworthy.core.trace import CHANNELS
from roadworthy.simulation.first_contact import Contact
from roadworthy.simulation.initial_state import Start
from roadworthy.simulation.settings import MAX_LANES, MAX_VEHICLES
from roadworthy.simulation.traffic_behind import MOST_BEHIND

AGENT = 0
MAX_SPEED = 40.0  # m/s
LANE_WIDTH = 4.0  # m
SPEED_LIMIT = 30.0  # m/s
VECTOR = 4  # loops run over whole vectors of slots; the spare ones stand infinitely far ahead

_LINE = 64  # bytes in a cache line
_USUAL_CAPACITY, _FULL_CAPACITY = (
    72,
    MAX_VEHICLES + MAX_ACTORS + 24,
)  # slots; multiples of 8, so that columns fill whole lines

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
    steered: Ints  # by the agent or a script, and so not by IDM and MOBIL
    crashed: Ints
    impact_x: Floats  # m by which a contact pushes the vehicle on the next tick
    impact_y: Floats
    impact_from: Ints  # 1 + identity of the vehicle that pushes; 0 if none does


class Workings(Protocol):
    """The columns that are worked out from those."""

    slot_of: Slots  # by identity
    first_lane: Slots  # 1 + the lanes in which other drivers reckon with the vehicle; 0 is no lane
    last_lane: Slots
    leader: Slots  # the vehicle that it follows in its own lane
    vx: Floats  # m/s
    vy: Floats
    leader_x: Floats
    leader_vx: Floats
    leader_vy: Floats
    braking: Floats  # m/s², IDM's term for the leader
    free_acceleration: Floats  # m/s², IDM's term for an empty road
    forward: Floats  # m/s along the road, with the slip angle
    marked: Ints  # 1 or 0; see marks.py
    queue: Slots


class Turns(Protocol):
    """The vehicles that steer on this tick, by their place in the queue."""

    turn_offset: Floats  # m from the centre of the target lane
    turn_heading: Floats
    turn_speed: Floats
    turn_control: Floats  # 0 for a wreck, which does not steer
    turn_slip_sin: Floats
    turn_slip_cos: Floats
    turn_sin: Floats  # of the new heading
    turn_cos: Floats


class Scene(Vehicles, Workings, Turns, Protocol):
    vehicles: Ints  # [column of Vehicles, slot]: the same memory, to swap two vehicles whole
    nearest: Slots  # by 1 + lane
    generator: NDArray[np.uint64]  # see randomness.py
    reading: Floats  # the latest value of each channel of a Trace
    starts: Floats  # [identity, Role], of the staged vehicles
    behind: Floats  # [vehicle, column], of the traffic behind; see traffic_behind.py
    foreseen: Floats  # the Contact for which the agent will be flagged on the next tick, if it is about to be
    acceleration_limit: float  # m/s², on the agent's
    top_speed: float  # m/s, at least that of any vehicle
    ticks: int  # so far
    lanes_changed: bool  # who is in which lane, or in which order, since the leaders were found


@formula
def whole_vectors(count: int) -> int:
    return (count + VECTOR - 1) & -VECTOR


class Highway(NamedTuple):
    """The road, traffic and frequency settings of one episode."""

    lanes: int
    vehicles: int  # with the agent
    slots: int  # vehicles, rounded up to whole vectors
    staged: int  # vehicles, with the agent; 0 without a stage
    tick_seconds: float
    end: float  # m, where a recording ends; infinite if it goes on past the end of the road
    traffic_collides: bool  # highway-fast-v0 checks only the agent for collisions
    self_driving: bool  # the agent's vehicle drives like the traffic
    initial_lane: int  # negative for a random one
    agent_spacing: float
    traffic_spacing: float
    lane_crowding: float
    traffic_behind: bool
    grip: float  # m/s², the most that the friction allows


HIGHWAY = np.dtype(list(get_type_hints(Highway).items()), align=True)


@formula
def highway_of(record: Highway) -> Highway:
    """From a record of the type HIGHWAY. A tuple stays in registers, whereas a record is read again in each loop."""
    return Highway(
        record.lanes,
        record.vehicles,
        record.slots,
        record.staged,
        record.tick_seconds,
        record.end,
        record.traffic_collides,
        record.self_driving,
        record.initial_lane,
        record.agent_spacing,
        record.traffic_spacing,
        record.lane_crowding,
        record.traffic_behind,
        record.grip,
    )


def blank_scenes(episodes: int, slots: int) -> NDArray[Any]:
    """The code is compiled for each size of record, so there are two: usual traffic, and the limit."""
    layout = _layout(_USUAL_CAPACITY if slots + VECTOR <= _USUAL_CAPACITY else _FULL_CAPACITY)
    memory = np.zeros(episodes * layout.itemsize + _LINE, np.uint8)
    start = -memory.ctypes.data % _LINE
    return memory[start : start + episodes * layout.itemsize].view(layout)


@cache
def _layout(capacity: int) -> np.dtype[Any]:
    """Each column starts on a cache line, so that no vector straddles two."""
    types = {Floats: np.float64, Ints: np.int64, Slots: np.uint32}
    columns = get_type_hints(Vehicles) | get_type_hints(Workings) | get_type_hints(Turns)
    formats: dict[str, Any] = {name: np.dtype((types[kind], (capacity,))) for name, kind in columns.items()}
    formats["nearest"], formats["generator"] = np.dtype((np.uint32, (MAX_LANES + 2,))), np.dtype((np.uint64, (6,)))
    formats["reading"], formats["lanes_changed"] = np.dtype((np.float64, (CHANNELS,))), np.dtype(np.bool_)
    formats["starts"], formats["ticks"] = np.dtype((np.float64, (MAX_ACTORS + 1, len(Start)))), np.dtype(np.int64)
    formats["foreseen"], formats["top_speed"] = np.dtype((np.float64, (len(Contact._fields),))), np.dtype(np.float64)
    formats["behind"] = np.dtype((np.float64, (MOST_BEHIND, 4)))
    formats["acceleration_limit"] = np.dtype(np.float64)
    *offsets, size = accumulate((-(-kind.itemsize // _LINE) * _LINE for kind in formats.values()), initial=0)
    formats["vehicles"] = np.dtype((np.int64, (len(get_type_hints(Vehicles)), capacity)))
    layout: Any = {
        "names": list(formats),
        "formats": list(formats.values()),
        "offsets": [*offsets, 0],
        "itemsize": size,
    }
    record: np.dtype[Any] = np.dtype(layout, align=True)
    return record
