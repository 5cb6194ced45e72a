"""From constraints and a Trace to tallies."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from roadworthy.arrays import Flags, Floats, Ints
from roadworthy.errors import RoadworthyError
from roadworthy.language.constraint import (
    ROUNDING,
    Comparison,
    Constraint,
    Exposure,
    Holds,
    Not,
    Requirement,
    RunRequirement,
)
from roadworthy.language.units import Dimension
from roadworthy.language.vocabulary import Kind, Vocabulary
from roadworthy.monitoring.averages import TOP_SPEED, metres, seconds
from roadworthy.monitoring.bounds import Ranges, Ratio
from roadworthy.monitoring.judging import Judgement, episode_margins, find_triggers, judge, judged_together
from roadworthy.monitoring.profile import BINS, circumstances, margin_bins
from roadworthy.monitoring.signals import Signals, by_decision, signals_by_parameters
from roadworthy.monitoring.situations import COLLISIONS
from roadworthy.monitoring.tally import (
    SEEDS_KEPT,
    Counterexample,
    Counts,
    Margin,
    Margins,
    PassTally,
    Tally,
    ThenTally,
    Totals,
)
from roadworthy.monitoring.windows import CUT_SHORT, MET, VIOLATED, Outcomes, count_circumstances
from roadworthy.simulation.trace import Command, Trace

_AVOIDING_COLLISIONS = [Not(Holds(fact.name)) for fact in COLLISIONS]
_SLACK = 1e-6


class _Chunk:
    """What all constraints need of a trace, worked out once."""

    def __init__(self, signals: Signals) -> None:
        self.trace = trace = signals.trace
        self.metres, self.seconds, self.circumstances = metres(trace), seconds(trace), circumstances(signals)
        self._longest = trace.limits.decisions * trace.ticks_per_decision * trace.tick_seconds

    def rate(self, occurrences: Any, exposure: Exposure, most: int = 1) -> Ratio:
        """Per metre or per second, of something that occurs up to `most` times in an episode."""
        if exposure is Exposure.DURATION:
            return Ratio.of(occurrences, self.seconds, Ranges(0, most, self._longest))
        return Ratio.of(occurrences, self.metres, Ranges(0, most, self._longest * TOP_SPEED))


def tally_pass(trace: Trace, constraints: Sequence[Constraint], vocabulary: Vocabulary) -> PassTally:
    signals = signals_by_parameters(trace, vocabulary, constraints)
    chunk = _Chunk(signals[()])
    totals = Totals(
        episodes=len(trace.seeds),
        decisions=int(trace.decisions.sum()),
        collisions=int(trace.collided.sum()),
        reward=float(trace.rewards.sum()),
        seconds=float(chunk.seconds.sum()),
        metres=float(trace.speed.sum(where=trace.judged) * trace.tick_seconds),
        collisions_per_metre=chunk.rate(trace.collided, Exposure.DISTANCE),
        collision_seeds=_lowest(trace.seeds[trace.collided]),
    )
    return PassTally(totals, tuple(_tally(one, signals[one.parameters], chunk) for one in constraints))


def _tally(constraint: Constraint, signals: Signals, chunk: _Chunk) -> Tally:
    trace = signals.trace
    triggers = find_triggers(constraint, signals)
    thens, judgements = [], []
    for then in constraint.thens:
        if isinstance(then, RunRequirement):
            thens.append(ThenTally(Counts(triggered_episodes=len(trace.seeds)), _average(then, signals)))
        else:
            judgements.append(judge(then, triggers, signals))
            thens.append(_tally_then(then, judgements[-1], signals, chunk))
    given, when = int(np.count_nonzero(triggers.given)), int(np.count_nonzero(triggers.opens))
    given_episodes = int(np.count_nonzero(triggers.given.any(axis=1)))
    if not judgements:
        return Tally(given, when, given_episodes, thens[0].counts, tuple(thens))
    outcomes = judged_together(judgements)
    violating = (outcomes == VIOLATED).any(axis=1)
    return Tally(
        given,
        when,
        given_episodes,
        counts=thens[0].counts if len(thens) == 1 else _count(outcomes, trace),
        thens=tuple(thens),
        per_metre=chunk.rate(violating, Exposure.DISTANCE),
        per_second=chunk.rate(violating, Exposure.DURATION),
        circumstances=count_circumstances(chunk.circumstances, outcomes, BINS),
    )


def _lowest(seeds: Ints) -> tuple[int, ...]:
    return tuple(sorted(seeds.tolist())[:SEEDS_KEPT])


def _count(outcomes: Outcomes, trace: Trace) -> Counts:
    violated = outcomes == VIOLATED
    violating = violated.any(axis=1)
    return Counts(
        violations=int(np.count_nonzero(violated)),
        unfinished=int(np.count_nonzero(outcomes == CUT_SHORT)),
        triggered_episodes=int(np.count_nonzero(violating | (outcomes == MET).any(axis=1))),
        violating_episodes=int(np.count_nonzero(violating)),
        violating_seeds=_lowest(trace.seeds[violating]),
    )


def _tally_then(then: Requirement, judgement: Judgement, signals: Signals, chunk: _Chunk) -> ThenTally:
    counts = _count(judgement.outcomes, signals.trace)
    return ThenTally(
        counts=counts,
        ratio=_exposure(then, judgement, signals, chunk),
        margins=tuple(_worst(*margins, judgement, signals) for margins in signals.margins(then.condition)),
        counterexample=_soonest(then, judgement, signals) if counts.violations else None,
    )


def _average(then: RunRequirement, signals: Signals) -> Ratio:
    x, y, ranges = signals.vocabulary.averages[then.average].measure(signals)
    x, y = x.sum(axis=1), y.sum(axis=1)
    if x.min() < ranges.x_low - _SLACK or x.max() > ranges.x_high + _SLACK:
        raise RoadworthyError(
            f"On this road an episode can leave the range that is known for {then.average}, so it has no honest "
            "confidence bound. Require a speed or a distance instead."
        )
    return Ratio.of(x, y, ranges)


def _exposure(then: Requirement, judgement: Judgement, signals: Signals, chunk: _Chunk) -> Ratio | None:
    trace, exposure = signals.trace, then.tolerance and then.tolerance.exposure
    violated = judgement.outcomes == VIOLATED
    most_ticks = trace.limits.decisions * trace.ticks_per_decision
    if exposure is Exposure.TIME_JUDGED:
        bad, judged = _ticks_in_violation(then, judgement, signals)
        return Ratio.of(bad, judged, Ranges(0, most_ticks, most_ticks, 1))
    if exposure not in (Exposure.DISTANCE, Exposure.DURATION):
        return None
    if then.condition in _AVOIDING_COLLISIONS:  # one collision is one occurrence, however many windows it is in
        occurrences, most = violated.any(axis=1), 1
    else:
        occurrences, most = _runs(violated), (trace.limits.decisions + 1) // 2
    return chunk.rate(occurrences, exposure, most)


def _runs(flags: Flags) -> Floats:
    """[episode]: how many unbroken runs of flags there are."""
    return np.asarray(flags[:, 0] + (flags[:, 1:] & ~flags[:, :-1]).sum(axis=1))


def _ticks_in_violation(then: Requirement, judgement: Judgement, signals: Signals) -> tuple[Floats, Floats]:
    """[episode]: those, and the ticks judged. A window's outcome counts for its whole decision."""
    trace, (outcomes, _, windows) = signals.trace, judgement
    period, violated = trace.ticks_per_decision, outcomes == VIOLATED
    if then.has_window:
        return violated.sum(axis=1) * period, (violated | (outcomes == MET)).sum(axis=1) * period
    tick, opens = trace.first_ticks[:, None] + np.arange(period), windows.opens[..., None]
    judged = (opens > 0) & (tick >= opens) & by_decision(trace.judged, period)
    failing = judged & ~by_decision(signals.holds(then.condition), period)
    blamed = (violated & (windows.opens == 0)).sum(axis=1)  # a collision in the settling time is one bad tick
    return failing.sum(axis=(1, 2)) + blamed, judged.sum(axis=(1, 2)) + blamed


def _worst(comparison: Comparison, margins: Floats, judgement: Judgement, signals: Signals) -> Margins:
    trace = signals.trace
    worst, ticks = episode_margins(margins, judgement)
    row = int(worst.argmin())
    value = float(signals[comparison.quantity][row, ticks[row]])
    closest = Margin(
        float(worst[row]), int(trace.seeds[row]), float(ticks[row] * trace.tick_seconds), value, comparison
    )
    # A window that was violated at the very bound, as by a collision, still belongs on the wrong side of it.
    touched = (np.abs(worst) <= ROUNDING) & (judgement.outcomes == VIOLATED).any(axis=1)
    return Margins(closest, margin_bins(np.where(touched, -2 * ROUNDING, worst)))


def _soonest(then: Requirement, judgement: Judgement, signals: Signals) -> Counterexample:
    trace = signals.trace
    ticks = np.where(judgement.outcomes == VIOLATED, judgement.ticks, np.iinfo(np.int64).max)
    row, decision = map(int, np.unravel_index(ticks.argmin(), ticks.shape))
    tick = int(ticks[row, decision])
    actions = trace.actions[row, : -(-tick // trace.ticks_per_decision)]
    return Counterexample(
        tick=tick,
        seed=int(trace.seeds[row]),
        triggered_at=decision * trace.ticks_per_decision * trace.tick_seconds,
        seconds=tick * trace.tick_seconds,
        measured=_describe(then, signals, row, tick),
        actions=tuple(actions.tolist()),
    )


def _describe(then: Requirement, signals: Signals, row: int, tick: int) -> str:
    """What the Then is about, as it was on one tick."""
    trace, parts = signals.trace, then.parts
    units = {
        name: part.unit
        for part in parts
        if isinstance(part, Comparison)
        for name in (part.quantity, part.other)
        if name
    }
    found = [f"{name} was {unit.show(signals[name][row, tick])}" for name, unit in units.items()]
    facts = [signals.vocabulary.facts[part.fact] for part in parts if isinstance(part, Holds)]
    if trace.commands is not None and any(fact.kind is Kind.CHOICE for fact in facts):
        found.append(f"the command was {Command(trace.commands[row, (tick - 1) // trace.ticks_per_decision]).name}")
    speed = Dimension.SPEED.si.show(trace.speed[row, tick])
    if trace.collided[row] and tick == trace.last_tick[row]:
        found.insert(0, f"the agent collided at {speed}")
    return ", ".join(found) or f"the speed was {speed}"
