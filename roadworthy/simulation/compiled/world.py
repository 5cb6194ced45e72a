"""What the rest of the engine asks of a world. `straight` and `network` each have a version of every function."""

from typing import Any, NamedTuple

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import generic
from roadworthy.simulation.compiled.scene import Scene

World = Any  # a record
Lane = Any  # a number, of the type of `Scene.lane`
ANY_SIDE = 2.0


class LanePosition(NamedTuple):
    along: float  # m from the start of the lane
    offset: float  # m to the right of its centre
    heading: float  # rad, of the lane there


@generic
def is_sorted(world: World) -> bool:
    """Whether the slots are in the order of x, along which all lanes run. Otherwise a vehicle's slot is its place."""
    raise NotImplementedError


@generic
def set_scene(scene: Scene, world: World) -> None:
    """Add what is staged, and the obstacles, to the vehicles that the road has started with."""
    raise NotImplementedError


@generic
def arrange(scene: Scene, world: World) -> None:
    """Find the lanes and the order of vehicles that were put in the slots of their places."""
    raise NotImplementedError


@generic
def decide(scene: Scene, world: World) -> None:
    """The target lanes and the accelerations of the traffic, for one tick."""
    raise NotImplementedError


@generic
def aim(scene: Scene, world: World, slot: int) -> tuple[float, float]:
    """Once it has decided: a vehicle's metres to the right of its target lane, and that lane's heading just ahead."""
    raise NotImplementedError


@generic
def settle(scene: Scene, world: World) -> None:
    """After a move: the lanes, the order and the contacts."""
    raise NotImplementedError


@generic
def follow_road(scene: Scene, world: World, slot: int) -> None:
    """At the end of its target lane, a vehicle aims for the next."""


@generic
def leader_in(scene: Scene, world: World, slot: int, lane: Lane) -> int:
    """The next vehicle ahead in `lane`. If there is none, the first spare slot, which is infinitely far.

    It is safe to ask about the lane beside the outermost, though the answer means nothing.
    """
    raise NotImplementedError


@generic
def follower_in(scene: Scene, world: World, slot: int, lane: Lane) -> int:
    """The next vehicle behind in `lane`, or -1."""
    raise NotImplementedError


@generic
def distance_along(scene: Scene, world: World, slot: int, other: int) -> float:
    """m from a vehicle's centre to another's, along the lane of the first."""
    raise NotImplementedError


@generic
def speed_limit(scene: Scene, world: World, slot: int) -> float:
    raise NotImplementedError


@generic
def reachable(scene: Scene, world: World, slot: int, lane: Lane) -> bool:
    raise NotImplementedError


@generic
def on_road(scene: Scene, world: World, slot: int) -> bool:
    raise NotImplementedError


@generic
def lane_position(scene: Scene, world: World, slot: int) -> LanePosition:
    """In its own lane."""
    raise NotImplementedError


@generic
def routed_side(scene: Scene, world: World, slot: int) -> float:
    """-1, 0 or 1, where a vehicle's route names a lane."""
    return ANY_SIDE


@generic
def destination(scene: Scene, world: World, slot: int) -> tuple[float, float]:
    """Without a route, where the vehicle is."""
    return scene.x[slot], scene.y[slot]


@generic
def shares_road(scene: Scene, world: World, slot: int, other: int) -> bool:
    """Whether the other is on the segment before the vehicle's, or up to three further along its route."""
    return True


@generic
def lane_number(world: World, lane: Lane) -> int:
    """0 is the leftmost of those that lie side by side."""
    raise NotImplementedError


@generic
def lanes_abreast(world: World, lane: Lane) -> int:
    raise NotImplementedError


@generic
def lanes_between(world: World, old: Lane, new: Lane) -> float:
    """How many lanes `new` is to the right of where `old` leads."""
    raise NotImplementedError


@generic
def lane_count(world: World) -> int:
    """Of the whole road."""
    raise NotImplementedError


@generic
def lane_width(world: World, lane: Lane) -> float:
    raise NotImplementedError


@generic
def lane_length(world: World, lane: Lane) -> float:
    raise NotImplementedError


@generic
def along_lane(world: World, lane: Lane, x: float, y: float) -> float:
    raise NotImplementedError


@generic
def lane_point(world: World, lane: Lane, along: float) -> tuple[float, float]:
    raise NotImplementedError


@generic
def is_last_lane(scene: Scene, world: World) -> bool:
    """Whether the road ends where the agent's lane does."""
    return True


@generic
def read_neighbours(scene: Scene, world: World, places: int, target_shift: float, fields: Floats) -> None:
    """Fill `fields` with those of a Trace's neighbours, for each place whose bit is set in `places`."""
    raise NotImplementedError


@generic
def crossing_traffic(scene: Scene, world: World) -> tuple[float, float]:
    """The agent's least distance to it, and the least time to a collision."""
    raise NotImplementedError
