"""The Surroundings on highway-env itself."""

from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.surroundings import (
    MOST_AHEAD,
    MOST_BEHIND_SEEN,
    OTHER_COLUMNS,
    SIGHT_AHEAD,
    SIGHT_BEHIND,
    Surroundings,
)


def things_on(road: Any) -> list[Any]:
    """Its vehicles, and then its obstacles."""
    return [*road.vehicles, *(one for one in road.objects if one.solid)]


def surroundings_on(world: Any) -> Surroundings:
    """Faulty sensors leave what they perceive on the unwrapped environment, where no wrapper can hide it."""
    perceived = getattr(world, "perceived_vehicles", None)
    return Surroundings(own_state(world)[None], (other_vehicles(world) if perceived is None else perceived)[None])


def own_state(world: Any) -> Floats:
    agent = world.vehicle
    lanes = len(world.road.network.all_side_lanes(agent.lane_index))
    return np.array(
        [*agent.position, agent.heading, agent.speed, agent.target_lane_index[2], agent.target_speed, lanes]
    )


def other_vehicles(world: Any) -> Floats:
    """With obstacles. Those in the road's lists, which for the moment may be what faulty sensors make of them."""
    x = world.vehicle.position[0]
    others = [(*one.position, *one.velocity) for one in things_on(world.road) if one is not world.vehicle]
    states = sorted(others, key=lambda state: state[0])
    behind = [state for state in states if -SIGHT_BEHIND <= state[0] - x < 0][-MOST_BEHIND_SEEN:]
    seen = behind + [state for state in states if 0 <= state[0] - x <= SIGHT_AHEAD][:MOST_AHEAD]
    table = np.full((MOST_BEHIND_SEEN + MOST_AHEAD, OTHER_COLUMNS), np.inf)
    table[: len(seen)] = np.reshape(seen, (-1, OTHER_COLUMNS))
    return table
