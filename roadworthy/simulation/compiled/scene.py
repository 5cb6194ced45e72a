"""The state of one episode, as far as both worlds have it in common.

A Scene is one record with a column for each property of the vehicles. A *slot* is a place in those columns. A
*place* is one in highway-env's list, in which obstacles follow the vehicles. An *identity* stays with a vehicle
through the episode, and rises along that list.
"""

import math
from itertools import accumulate
from typing import Annotated, Any, NamedTuple, Protocol, get_type_hints

import numpy as np
from numba.core.codegen import get_host_cpu_features
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import formula, routine
from roadworthy.core.stage import MAX_ACTORS
from roadworthy.core.trace import CHANNELS
from roadworthy.simulation.compiled.randomness import STATE_WORDS, State
from roadworthy.simulation.compiled.records import OVERLAY
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.physics.first_contact import Contact
from roadworthy.simulation.roads.initial_state import Start

MAX_SPEED = 40.0  # m/s
LANE_WIDTH = 4.0  # m
SPEED_LIMIT = 30.0  # m/s, on the highways
OBSTACLE_LENGTH = 2.0  # m; it is as wide as a vehicle
NO_ROUTE = 0
# Loops run over whole vectors of slots. The spare ones stand infinitely far ahead.
VECTOR = 8 if "+avx512f" in get_host_cpu_features() else 4
LOOK_PAST = 4  # slots beyond its own, at most, that a loop reads
SPARE_SLOTS = 16

# Roles. A DRIVER follows its leader and changes lane, and a LANE_KEEPER only follows. One that is GUIDED steers itself
# to the lane that the agent or a script sets. The agent turns the wheel of one that is DIRECT.
DRIVER, LANE_KEEPER, GUIDED, DIRECT, OBSTACLE = range(5)

Slots = NDArray[np.uint32]  # unsigned, which spares each lookup the test for a negative index


class Vehicles(Protocol):
    """The columns that move with a vehicle from one slot to another."""

    identity: Ints
    x: Floats  # m
    y: Floats
    heading: Floats  # rad
    cos: Floats  # of the heading
    sin: Floats
    speed: Floats  # m/s
    vx: Floats
    vy: Floats
    acceleration: Floats  # m/s²
    lane: NDArray[Any]  # each world has its own type for these. The lane to the right of one is one more
    target_lane: NDArray[Any]
    target_speed: Floats  # m/s
    exponent: Floats  # IDM's delta
    timer: Floats  # s since a lane change was last considered
    role: Ints
    crashed: Ints
    impact_x: Floats  # m by which a contact pushes the vehicle on the next tick
    impact_y: Floats
    impact_from: Ints  # 1 + identity of the vehicle that pushes; 0 if none does


class Gains(Protocol):
    """More of those, where the traffic drives by the linear model."""

    linear: Ints  # 0 for one that drives by IDM all the same
    speed_gain: Floats  # 1/s
    closing_gain: Floats  # 1/s
    distance_gain: Floats  # 1/s²
    heading_gain: Floats  # 1/s
    offset_gain: Floats  # 1/s²


class Journeys(Protocol):
    """More still, in a network."""

    route: Ints  # the leg with which it goes on, or NO_ROUTE
    yielding: Ints
    actor: Ints  # its row in `starts`; 0 for one that is not staged


class Workings(Protocol):
    """The columns that are worked out from those."""

    slot_of: Slots  # by place
    leader: Slots  # the vehicle that it follows in its own lane
    leader_distance: Floats  # m along the lane, centre to centre
    leader_vx: Floats
    leader_vy: Floats
    braking: Floats  # m/s², the model's term for the leader
    free_acceleration: Floats  # m/s², its term for an empty road
    slip_sin: Floats  # of the angle between the heading and the velocity
    chosen_side: Ints  # -1 or 1 where it has just found a better lane, and else 0
    queue: Slots
    distances: Floats  # m, of the vehicles in the queue


class Manner(NamedTuple):
    """The parameters that all the drivers of one class share."""

    acceleration: float  # m/s², the comfortable one
    closing_weight: float  # s²/m
    jam_distance: float  # m, centre to centre
    time_gap: float  # s
    least_gain: float  # m/s², for which a lane is changed


class Conditions(Protocol):
    """What Python sets before an episode starts."""

    world: int  # its place in the array of them
    moving_columns: int  # how many of the Vehicles, Gains and Journeys are in use
    tick_seconds: float
    ticks_per_decision: int
    actuator_ticks: int
    friction: float  # m/s², the most that it allows
    ends_with_road: bool
    self_driving: bool  # the agent's vehicle drives like the traffic
    direct: bool  # the agent gives an acceleration and a steering angle
    dynamical: bool  # and its vehicle has tyres that slip
    stated_speed_range: Annotated[Floats, 2]  # m/s
    has_linear_traffic: bool
    usual_gains: Annotated[Floats, 3]  # the first three Gains
    idm_manner: Manner
    linear_manner: Manner
    staged: int  # vehicles, with the agent; 0 without a stage
    random_traffic: bool
    starts: Annotated[Floats, MAX_ACTORS + 1, len(Start)]


class Progress(Protocol):
    generator: Annotated[State, STATE_WORDS]
    reading: Annotated[Floats, CHANNELS]  # the latest value of each channel of a Trace
    foreseen: Annotated[Floats, len(Contact._fields)]  # for which the agent will be flagged on the next tick, or NaN
    vehicles: int  # with the agent
    things: int  # with the obstacles
    agent: int  # its place
    ticks: int  # so far; negative while the traffic drives before the agent has entered
    next_order_tick: int
    begun: bool
    terminated: bool
    grip: float  # m/s²: the friction, once the agent has entered
    top_speed: float  # m/s, at least that of any vehicle
    lanes_at_start: int
    recorded_lane: float  # the agent's, on the tick before
    recorded_target_lane: float
    speed_index: int  # the place of the agent's target speed among those that it has
    acceleration_limit: float  # m/s², on the agent's
    pedal: float  # m/s², under direct control
    wheel: float  # rad
    lowest_speed: float  # m/s
    highest_speed: float
    lateral_speed: float  # m/s, in the dynamical model
    yaw_rate: float  # rad/s


VEHICLE_COLUMNS, WITH_GAINS, WITH_JOURNEYS = accumulate(len(get_type_hints(one)) for one in (Vehicles, Gains, Journeys))


class Scene(Conditions, Progress, Workings, Journeys, Gains, Vehicles, Protocol):
    """The fields are laid out from the last of these classes to the first."""

    columns: Annotated[Ints, WITH_JOURNEYS, None, OVERLAY]  # [column, slot]: the same memory, to move a vehicle whole


@formula
def agent_slot(scene: Scene) -> int:
    return int(np.int64(scene.slot_of[scene.agent]))


@formula
def length_of(scene: Scene, slot: int) -> float:
    return OBSTACLE_LENGTH if scene.role[slot] == OBSTACLE else LENGTH


@formula
def slots_of(scene: Scene) -> int:
    """Those in use, and the spare ones in their last vector. The compiler is told that there are no more than fit."""
    return min(scene.things + VECTOR - 1, len(scene.x)) & -VECTOR


@routine
def count_up(scene: Scene, vehicles: int, things: int) -> None:
    """With so many in the first slots, leave the next ones spare: at rest, infinitely far ahead."""
    scene.vehicles, scene.things = vehicles, things
    for column in range(scene.moving_columns):
        for slot in range(things, slots_of(scene) + LOOK_PAST):
            scene.columns[column, slot] = 0
    for slot in range(things, slots_of(scene) + LOOK_PAST):
        scene.x[slot], scene.cos[slot] = math.inf, 1.0


@formula
def copy_vehicle(source: Scene, slot: int, target: Scene, new_slot: int) -> None:
    for column in range(source.moving_columns):
        target.columns[column, new_slot] = source.columns[column, slot]
