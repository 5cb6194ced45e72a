"""Failures cut down to the fewest vehicles and the roundest numbers, with those that are alike put together."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from roadworthy.search.problem import Failure, Problem
from roadworthy.simulation.roads.road import Road

MOST_SHRUNK = 8
_STEPS = (10, 5, 1, 0.5, 0.1, 0.01, 0.001)  # the roundest first


def distinct(problem: Problem, failures: Sequence[Failure]) -> list[tuple[Failure, int]]:
    """The simplest of each kind, with the number of shrunk failures of that kind; the avoidable ones first."""
    by_class = ([one for one in failures if bool(one.escape) is avoidable] for avoidable in (True, False))
    chosen = [one for one in chain.from_iterable(zip_longest(*by_class)) if one][:MOST_SHRUNK]
    kinds: dict[tuple[object, ...], list[Failure]] = {}
    for failure in (_fewest_vehicles(problem, one) for one in chosen):
        kind = (failure.escape is None, *failure.vehicles, failure.collided)
        kinds.setdefault(kind, []).append(failure)
    groups = sorted(kinds.values(), key=lambda alike: (alike[0].escape is None, len(alike[0].vehicles)))
    return [(_roundest(problem, min(alike, key=lambda one: one.tick)), len(alike)) for alike in groups]


def _still_failing(problem: Problem, searched: Road, values: dict[str, float], failure: Failure) -> Failure | None:
    """In the same way: as avoidable, or as unavoidable."""
    found = problem.failure_at(values, failure.seed, searched)
    return found if found and bool(found.escape) == bool(failure.escape) else None


def _fewest_vehicles(problem: Problem, failure: Failure) -> Failure:
    """Until no single one can go."""
    stage = failure.searched.stage
    if stage is None:
        return failure
    for actor in stage.actors:
        fewer = replace(stage, actors=tuple(one for one in stage.actors if one is not actor))
        if smaller := _still_failing(problem, replace(failure.searched, stage=fewer), failure.values, failure):
            return _fewest_vehicles(problem, smaller)
    return failure


def _roundest(problem: Problem, failure: Failure) -> Failure:
    """Each number stays within the range that it came from."""
    for searched in (one for one in failure.searched.space.ranges if not one.whole):
        candidates = dict.fromkeys(round(round(failure.values[searched.name] / step) * step, 3) for step in _STEPS)
        allowed = (float(one) for one in candidates if searched.span.low <= one <= searched.span.high)
        rounder = (
            _still_failing(problem, failure.searched, failure.values | {searched.name: one}, failure) for one in allowed
        )
        failure = next(filter(None, rounder), failure)
    return failure
