"""What a road adds to its world: its start, its reward and its ending. Each road has a version for its own settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from roadworthy.core.jit import generic
from roadworthy.simulation.compiled.scene import Scene
from roadworthy.simulation.compiled.world import World
from roadworthy.simulation.roads.geometry import LaneIndex

Config = Mapping[str, Any]  # highway-env's, in which a setting that is a range has a value for each episode


@dataclass(frozen=True)
class Rules:
    settings: type  # a Protocol, whose fields have the names of highway-env's settings unless they are `derived`
    most_vehicles: Callable[[Config], int]  # at the start, with the agent
    derived: Callable[[Config], dict[str, Any]] = lambda config: {}
    named: tuple[LaneIndex, ...] = ()  # becomes `Network.named`
    exits: tuple[str, ...] = ()  # the nodes to which routes are planned
    layout: tuple[str, ...] = ()  # the settings that shape the lanes
    lead_in: int = 0  # s for which the traffic drives before the agent enters; such a road keeps adding traffic
    in_town: bool = False  # the traffic keeps shorter distances
    idm_only: bool = False  # the road ignores other_vehicles_type
    lacking: Callable[[Config], str | None] = lambda config: None  # settings that the compiled code cannot follow


@generic
def populate(scene: Scene, world: World, settings: Any) -> None:
    """The same vehicles, from the same draws, as highway-env's reset."""
    raise NotImplementedError


@generic
def admit_agent(scene: Scene, world: World, settings: Any) -> None:
    """After the lead-in."""


@generic
def score(scene: Scene, world: World, settings: Any, action: float) -> tuple[float, bool, bool]:
    """A decision's reward, whether it ends the episode short of a crash, and whether the road's goal is reached."""
    raise NotImplementedError


@generic
def renew_traffic(scene: Scene, world: World, settings: Any) -> None:
    """After each decision."""
