"""Whether the agent could have avoided a violation: a search among sequences of its own actions.

An escape that is found is proof. That none is found is not, since the search tries only simple manoeuvres.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Ints
from roadworthy.core.constraint import Constraint, Holds
from roadworthy.core.domain import UNLIMITED_GRIP, Size
from roadworthy.core.policy import Actions
from roadworthy.core.trace import Own, Trace
from roadworthy.monitoring.terms.shield import INTERVENES
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.manoeuvres import STEERED_BY, Departure, Watched, in_words, manoeuvres
from roadworthy.search.scoring import score
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.driving import Recorder
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import Road

AFTERMATH = 5.0  # s after the violation that an escape must also get through, so that it is no mere delay
MOST_BRANCHES = 12  # decisions at which a departure is tried: the last ones, and some spread over the rest
MOST_TICKS, MOST_VEHICLE_TICKS = 5_000, 500_000  # of an episode, past which a search would take minutes

_SIMPLEST = 32  # manoeuvres, which are tried before the rest


@dataclass(frozen=True)
class Escape:
    seconds: float  # the last decision at which one was found
    manoeuvre: str
    actions: tuple[Any, ...]  # from the start of the episode
    steers_without_friction: bool


def can_search(road: Road) -> bool:
    if uncovered(road) or road.self_driving:
        return False
    ticks = road.max_decisions * road.ticks_per_decision
    return ticks <= MOST_TICKS and ticks * road.vehicles <= MOST_VEHICLE_TICKS


def is_about_shield(constraint: Constraint) -> bool:
    """Planned actions pass no shield, so any would seem to escape such a constraint."""
    return Holds(INTERVENES.name) in constraint.parts


def find_escape(
    road: Road, seed: int, actions: Sequence[Any], constraint: Constraint, vocabulary: Vocabulary
) -> Escape | None:
    """`actions` lead up to the violation. An escape does not violate the constraint, collide or leave the road."""
    if is_about_shield(constraint):
        return None
    period = road.ticks_per_decision * road.tick_seconds
    road = replace(road, max_decisions=min(len(actions) + math.ceil(AFTERMATH / period), road.max_decisions))
    engine, earlier = Watched(make_engine(_without_pictures(road))), np.array(actions, road.action_space.dtype)
    recorder = Recorder(engine, partial(_judged, constraint=constraint, vocabulary=vocabulary))
    for branch in _branches(len(actions)):
        # The first that is safe is taken, and is mostly among the simplest.
        for plans in filter(len, np.split(manoeuvres(road, road.max_decisions - branch), [_SIMPLEST])):
            tried = recorder.run(Departure(engine, earlier[:branch], plans), np.full(len(plans), seed))
            safe = np.flatnonzero(tried.safe & (tried.left_road_at <= branch * road.ticks_per_decision))
            if len(safe):
                words, taken = in_words(road, plans[safe[0]]), tried.actions[safe[0], : tried.decisions[safe[0]]]
                steers = "steer" in words and bool(road.commands) and not road.domain.has(Size.FRICTION)
                return Escape(branch * period, words, tuple(taken.tolist()), steers)
    return None


class _Tried(NamedTuple):
    """Each is [plan], or starts with that."""

    safe: Flags
    left_road_at: Ints  # the last tick on which it did, or 0
    actions: Actions
    decisions: Ints


def _judged(trace: Trace, constraint: Constraint, vocabulary: Vocabulary) -> _Tried:
    safe = ~trace.collided & ~score(trace, constraint, vocabulary).violated
    left_road_at = np.zeros(len(safe), np.int64)
    if not trace.meta_actions:  # with which a vehicle keeps to its lanes
        trace.channels_read.update(STEERED_BY)
        leaves = (np.diff(trace[Own.ON_ROAD]) < 0) & trace.judged[:, 1:]
        left_road_at = (leaves * np.arange(1, leaves.shape[1] + 1)).max(axis=1, initial=0)
    return _Tried(safe, left_road_at, trace.requested, trace.decisions)


def _without_pictures(road: Road) -> Road:
    """Drawing them takes nearly all the time, and no manoeuvre looks at them."""
    return road.observing_kinematics() if "Grayscale" in str(road.config["observation"]) else road


def describe(escape: Escape | None) -> str:
    if escape is None:
        return "No escape was found among the agent's own actions, which does not prove that there is none."
    caveat = f" {UNLIMITED_GRIP}" if escape.steers_without_friction else ""
    return f"It was avoidable. The last escape found starts at {escape.seconds:.1f} s: {escape.manoeuvre}.{caveat}"


def _branches(decisions: int) -> list[int]:
    """The latest first."""
    recent = range(max(decisions - MOST_BRANCHES // 2, 0), decisions)
    spread = np.linspace(0, recent.start, MOST_BRANCHES // 2, endpoint=False).astype(int).tolist()
    return sorted({*recent, *spread}, reverse=True)
