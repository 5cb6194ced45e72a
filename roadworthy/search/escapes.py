"""Whether the agent could have avoided a violation: a search among sequences of its own actions.

An escape that is found is proof. That none is found is not, since the search tries only simple manoeuvres.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, product

import numpy as np

from roadworthy.core.arrays import Flags, Ints
from roadworthy.core.constraint import Constraint, Holds
from roadworthy.core.domain import UNLIMITED_GRIP, Size
from roadworthy.core.trace import COMMAND_WORDS, Trace
from roadworthy.monitoring.shield_terms import INTERVENES
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.scoring import score
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.driving import Recorder, Replay
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.road import Road

AFTERMATH = 5.0  # s after the violation that an escape must also get through, so that it is no mere delay
MOST_BRANCHES = 12  # decisions at which a departure is tried: the last ones, and some spread over the rest
MOST_TICKS, MOST_VEHICLE_TICKS = 5_000, 500_000  # of an episode, past which a search would take minutes

_PHASE_SECONDS = (1, 2)
_SIMPLEST = 32  # manoeuvres, which are tried before the rest


@dataclass(frozen=True)
class Escape:
    seconds: float  # the last decision at which one was found
    manoeuvre: str
    actions: tuple[int, ...]  # from the start of the episode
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
    road: Road, seed: int, actions: Sequence[int], constraint: Constraint, vocabulary: Vocabulary
) -> Escape | None:
    """`actions` lead up to the violation. An escape neither violates the constraint nor collides."""
    if is_about_shield(constraint):
        return None
    period = road.ticks_per_decision * road.tick_seconds
    road = replace(road, max_decisions=min(len(actions) + math.ceil(AFTERMATH / period), road.max_decisions))
    recorder = Recorder(make_engine(road), partial(_are_safe, constraint=constraint, vocabulary=vocabulary))
    for branch in _branches(len(actions)):
        manoeuvres = _manoeuvres(road, road.max_decisions - branch, period)
        # The first that is safe is taken, and is mostly among the simplest.
        for some in filter(len, np.split(manoeuvres, [_SIMPLEST])):
            plans = np.hstack([np.tile(np.array(actions[:branch], np.int64), (len(some), 1)), some])
            safe = np.flatnonzero(recorder.run(Replay(plans), np.full(len(plans), seed)))
            if len(safe):
                words = [COMMAND_WORDS[road.commands[action]] for action, _ in groupby(some[safe[0]].tolist())]
                steers = any("steer" in word for word in words) and not road.domain.has(Size.FRICTION)
                return Escape(branch * period, ", then ".join(words), tuple(plans[safe[0]].tolist()), steers)
    return None


def _are_safe(trace: Trace, constraint: Constraint, vocabulary: Vocabulary) -> Flags:
    return ~trace.collided & ~score(trace, constraint, vocabulary).violated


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


def _manoeuvres(road: Road, length: int, period: float) -> Ints:
    """[plan, decision]: one action, then a second, then a third that is held; the simplest first."""
    phases = sorted({1, *(max(round(seconds / period), 1) for seconds in _PHASE_SECONDS)})
    plans = {
        ((first,) * phase + (second,) * phase + (last,) * length)[:length]
        for phase in phases
        for first, second, last in product(range(len(road.commands)), repeat=3)
    }
    return np.array(sorted(plans, key=lambda plan: (len(list(groupby(plan))), plan)))
