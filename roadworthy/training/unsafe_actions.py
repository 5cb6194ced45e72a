"""Which of an agent's own actions the shield's look-ahead calls unsafe, as a signal to learn from."""

from collections.abc import Sequence

import numpy as np

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.domain import Size
from roadworthy.core.surroundings import VX, Surroundings, X
from roadworthy.core.trace import Command
from roadworthy.shield.look_ahead import Assumptions, Vehicle, risks
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.road import Road

# The agent stops by SLOWER alone, and leaves room for a follower that hardly brakes. Other drivers are taken to be
# milder than the shield takes them: the costs teach the rest, and a harsher label would make the agent crawl.
_ASSUMED = Assumptions(own_braking=5.0, leader_braking=3.0, follower_braking=1.0, follower_response=2.0, margin=2.0)
_BOLD = (Command.LANE_LEFT, Command.LANE_RIGHT, Command.FASTER)
_AS_GOOD = 0.5  # m, within which an action is no worse than the best


def can_look_ahead(road: Road) -> bool:
    return road.id in HIGHWAYS and Command.SLOWER in road.commands


def unsafe_actions(surroundings: Surroundings, road: Road, earlier: Sequence[Floats] | None = None) -> Flags:
    """[episode, action]. Where none is safe, those of the least risk count as safe.

    Sensors can miss a vehicle. So for an agent with a memory, a lane change or an acceleration must also be safe by
    the vehicles of each `earlier` decision, had they driven straight on. Where vehicles are missed, such
    an agent does not act on its first look alone.
    """
    vehicle = Vehicle(road.target_speeds, road.tick_seconds, road.ticks_per_decision)
    commands = np.array(road.commands, np.int64)
    found, bold = risks(*surroundings, commands, _ASSUMED, vehicle), np.isin(commands, _BOLD)
    if earlier is not None and not earlier and road.domain.has(Size.MISSED_SHARE):
        found[:, bold] += 2 * _AS_GOOD
    for age, others in enumerate(earlier or (), 1):
        expected = others.copy()
        expected[..., X] += expected[..., VX] * age * road.ticks_per_decision * road.tick_seconds
        remembered = risks(surroundings.own, expected, commands[bold], _ASSUMED, vehicle)
        found[:, bold] = np.maximum(found[:, bold], remembered)
    return np.asarray(found > found.min(axis=1, keepdims=True) + _AS_GOOD)
