"""The search: CMA-ES down the constraint's margin, started again from a new place after each avoidable failure."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from cmaes import CMA

from roadworthy.core.arrays import Floats, Ints
from roadworthy.search.problem import Failure, Problem

POPULATION = 12
INITIAL_SAMPLES = 24  # uniform episodes, from the closest of which a descent starts
FIRST_STEP = 0.25  # of each range
PATIENCE = 6  # generations without coming closer, after which a descent is given up
ENOUGH_AVOIDABLE = 24  # failures, after which more would only repeat them
MOST_EXAMINED = 240  # failures for which an escape is sought
EXAMINED_PER_BATCH = 3
SEEDS_AT_ONCE = 48  # where there is no range to search


@dataclass
class SearchResult:
    episodes: int = 0
    violating: int = 0
    collisions: int = 0
    departures: int = 0  # episodes that left the road
    triggered: int = 0  # episodes in which Given and When occurred
    judged: Ints = field(default_factory=lambda: np.zeros(1, np.int64))  # for each Then, episodes with an outcome
    failures: list[Failure] = field(default_factory=list)  # those that were examined
    first_avoidable: int | None = None  # the episodes that it took

    @property
    def avoidable(self) -> list[Failure]:
        return [failure for failure in self.failures if failure.escape]


def search(problem: Problem, budget: int, rng: np.random.Generator, enough: int = ENOUGH_AVOIDABLE) -> SearchResult:
    searched, dimensions = SearchResult(), len(problem.space.ranges)

    def try_batch(points: Floats) -> Floats:
        points = np.clip(points, 0, 1)[: budget - searched.episodes, :dimensions]
        seeds = problem.seeds(searched.episodes, len(points))
        violated, _, closeness, triggered, judged, collided, departed = problem.try_points(points, seeds)
        searched.collisions += int(collided.sum())
        searched.departures += int(departed.sum())
        searched.triggered, searched.judged = (
            searched.triggered + int(triggered.sum()),
            searched.judged + judged.sum(axis=0),
        )
        searched.episodes, searched.violating = (
            searched.episodes + len(points),
            searched.violating + int(violated.sum()),
        )
        for row in np.flatnonzero(violated)[: min(EXAMINED_PER_BATCH, MOST_EXAMINED - len(searched.failures))]:
            searched.failures += filter(None, [problem.failure_at(problem.values_at(points[row]), int(seeds[row]))])
        if searched.avoidable and searched.first_avoidable is None:
            searched.first_avoidable = searched.episodes
        # Failures without an escape lie beyond the avoidable ones, so the search is turned back towards their edge.
        return np.where(violated, np.median(closeness[~violated]) if not violated.all() else 0, closeness)

    if not dimensions and not problem.varies_with_seed:
        try_batch(np.zeros((1, 0)))
    if not dimensions and problem.varies_with_seed:
        while searched.episodes < budget and len(searched.avoidable) < enough:
            try_batch(np.zeros((SEEDS_AT_ONCE, 0)))
    while dimensions and searched.episodes < budget and len(searched.avoidable) < enough:
        avoidable_before = len(searched.avoidable)
        descent = _descent(max(dimensions, 2), rng)
        with suppress(StopIteration):
            points = next(descent)
            while (
                len(closeness := try_batch(points)) == len(points)
                and len(searched.avoidable) == avoidable_before
                and searched.episodes < budget
            ):
                points = descent.send(closeness)
    return searched


def _descent(dimensions: int, rng: np.random.Generator) -> Generator[Floats, Floats, None]:
    """Yields batches of points, and is sent how close each came. Points past the end of a range count as on it."""
    samples = rng.random((INITIAL_SAMPLES, dimensions))
    closeness = yield samples
    optimiser = CMA(samples[closeness.argmin()], FIRST_STEP, population_size=POPULATION, seed=int(rng.integers(2**31)))
    best, stale = closeness.min(), 0
    while stale < PATIENCE and not optimiser.should_stop():
        points = np.array([optimiser.ask() for _ in range(POPULATION)])
        closeness = yield points
        outside = np.abs(points - np.clip(points, 0, 1)).sum(axis=1)
        optimiser.tell(list(zip(points, (closeness + 1e-3 * outside).tolist(), strict=True)))
        best, stale = min(best, closeness.min()), 0 if closeness.min() < best - 0.01 else stale + 1
