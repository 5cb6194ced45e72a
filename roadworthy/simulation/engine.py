"""The interface of an engine. Driving, replaying, filming and the cross-check use nothing else."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.policy import Actions
from roadworthy.core.surroundings import Surroundings
from roadworthy.core.trace import Trace

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

AUTO = "auto"
COMPILED = "compiled"
HIGHWAY_ENV = "highway-env"

AfterTick = Callable[[], None]
# What the agent perceived, by the tick of arrival: x, y and heading, its own first. Empty without a fault of sensing.
Looks = dict[int, Floats]


class Transition(NamedTuple):
    """With one entry for each row that was stepped, as highway-env's own `step` would give it."""

    observations: Any
    rewards: Floats
    terminated: Flags
    truncated: Flags
    crashed: Flags
    speed: Floats  # m/s
    success: Flags  # on a road whose info has is_success


class Poses(NamedTuple):
    """Of all the vehicles of one episode, in the order of highway-env's list."""

    agent: int  # its identity
    identity: Ints  # stays with a vehicle through the episode
    x: Floats  # m
    y: Floats
    heading: Floats  # rad
    speed: Floats  # m/s
    lane: Floats  # its place in highway-env's list of all lanes
    target_lane: Floats
    crashed: Flags
    push: Floats  # [vehicle, 2]: m by which a contact will move it on the next tick; NaN without one
    skid: tuple[float, float] = (0.0, 0.0)  # the agent's lateral speed and yaw rate, in the dynamical model


class Engine(Protocol):
    """Runs the episodes of a Trace, and records each in its row."""

    road: "Road"
    one_at_a_time: bool

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Any:
        """Start these rows from their seeds and parameters, and give their observations.

        On some roads the traffic drives for some ticks before the agent enters.
        """

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        """One decision of each."""

    def poses(self, row: int) -> Poses: ...

    def surroundings(self, rows: Ints) -> Surroundings:
        """On a road that is `guarded`."""
