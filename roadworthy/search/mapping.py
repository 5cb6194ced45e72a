"""Where, over two ranges, the agent violates a constraint."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.parameters import Range
from roadworthy.search.problem import Failure, Problem
from roadworthy.simulation.roads.road import Road

CELLS = 40  # along each range


@dataclass(frozen=True)
class FailureMap:
    across: Range
    up: Range
    violated: Flags  # [cell up, cell across]
    values: dict[Range, float]  # of every range, at the point that the map passes through
    through_failure: bool


def chosen_ranges(road: Road, names: Sequence[str]) -> list[int]:
    """Their places among the road's ranges: those named, or else the first two that are not the agent's."""
    ranges = road.space.ranges
    known = [one.name.casefold() for one in ranges]
    for name in names:
        if name.casefold() not in known:
            raise RoadworthyError(f'There is no range "{name}". {suggestion(name, known)}', "--map")
    if names:
        return [known.index(name.casefold()) for name in names]
    measured = [place for place, one in enumerate(ranges) if not one.whole]
    of_others = [place for place in measured if ranges[place].name != "agent speed"]
    return (of_others if len(of_others) > 1 else measured)[:2]


def map_failures(problem: Problem, axes: list[int], through: Failure | None) -> FailureMap:
    """The other ranges stay where the failure `through` has them, or else in their middle."""
    ranges = problem.space.ranges
    centre = np.array([one.share_at(through.values[one.name]) if through else 0.5 for one in ranges])
    lines = np.tile((np.arange(CELLS) + 0.5) / CELLS, (2, 1))
    if through:  # its own row and column are tried at its very values, since it often lies on the edge of the red
        lines[[0, 1], np.minimum(centre[axes] * CELLS, CELLS - 1).astype(int)] = centre[axes]
    grid = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
    points = np.tile(centre, (len(grid), 1))
    points[:, axes] = grid
    values = dict(zip(ranges, problem.values_at(centre).values(), strict=True))
    violated = problem.try_points(
        points, np.full(len(points), through.seed if through else problem.seed)
    ).violated.reshape(CELLS, CELLS)
    return FailureMap(ranges[axes[0]], ranges[axes[1]], violated, values, through is not None)
