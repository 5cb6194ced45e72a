"""From constraints and a Trace to tallies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import ROUNDING, Comparison, Constraint, Exposure, Requirement, RunRequirement
from roadworthy.core.trace import Trace
from roadworthy.monitoring.judging.decisions import Judgement, episode_margins, find_triggers, judge, judged_together
from roadworthy.monitoring.judging.measurability import measured
from roadworthy.monitoring.judging.windows import CUT_SHORT, MET, VIOLATED, Outcomes, count_circumstances
from roadworthy.monitoring.signals import Signals, signals_by_parameters
from roadworthy.monitoring.statistics.bounds import Ranges, Ratio
from roadworthy.monitoring.statistics.cells import Cells, Placement
from roadworthy.monitoring.tallies.accidents import Judged, accidents_judged, count_accidents, ended_in_accident
from roadworthy.monitoring.tallies.circumstances import BINS, circumstances, margin_bins
from roadworthy.monitoring.tallies.classifying import Classifier
from roadworthy.monitoring.tallies.counterexamples import quoted_quantities, soonest
from roadworthy.monitoring.tallies.distinct_episodes import Episodes, fingerprints
from roadworthy.monitoring.tallies.episodes import EpisodeRecords
from roadworthy.monitoring.tallies.exposure import check_within, driven, occurrences, ranges_of, ticks_in_violation
from roadworthy.monitoring.tallies.tally import (
    IMPACT_STEP,
    SEEDS_KEPT,
    Counts,
    Margin,
    Margins,
    RunTally,
    Tally,
    ThenTally,
    Totals,
)
from roadworthy.monitoring.terms.averages import metres, seconds
from roadworthy.monitoring.terms.quantities import hardest_braking
from roadworthy.monitoring.vocabulary import Vocabulary


class _Chunk:
    """What all constraints need of a trace, worked out once."""

    def __init__(self, signals: Signals) -> None:
        self.trace = trace = signals.trace
        self.driven = {Exposure.DISTANCE: metres(trace), Exposure.DURATION: seconds(trace)}
        self.circumstances = circumstances(signals)
        self.judged: list[Judged] = []
        self.accidents = ended_in_accident(signals)
        self.violations: list[Ints | None] = []  # of each constraint
        self.placement = Placement.of(trace.space, trace.parameters)
        self.classifier = Classifier(trace, self.circumstances[-1], self.placement.axes if self.placement else ())
        self._fingerprints = fingerprints(trace)
        self.all_episodes = Episodes.among(np.ones(len(trace.seeds), np.bool_), self._fingerprints)

    def episodes(self, chosen: Any) -> Episodes:
        return self.all_episodes if chosen.all() else Episodes.among(chosen, self._fingerprints)

    def ratio(self, x: Floats, y: Floats, ranges: Ranges) -> tuple[Ratio, Cells | None]:
        return Ratio.of(x, y, ranges), self.placement.ratio(x, y, ranges) if self.placement else None

    def rate(self, episodes: Any, exposure: Exposure) -> Ratio:
        """Of the flagged episodes, per metre or per second."""
        return Ratio.of(episodes, self.driven[exposure], Ranges(0, 1, driven(exposure, self.trace.extent)))


def tally_run(trace: Trace, constraints: Sequence[Constraint], vocabulary: Vocabulary) -> RunTally:
    return monitor(trace, constraints, vocabulary)[0]


def monitor(trace: Trace, constraints: Sequence[Constraint], vocabulary: Vocabulary) -> tuple[RunTally, EpisodeRecords]:
    signals = signals_by_parameters(trace, vocabulary, constraints)
    chunk = _Chunk(signals[()])
    tallies = tuple(_tally(one, signals[one.parameters], chunk) for one in constraints)
    totals = Totals(
        driven=chunk.all_episodes,
        decisions=int(trace.decisions.sum()),
        collisions=int(trace.collided.sum()),
        interventions=int(np.count_nonzero(trace.intervened & trace.taken)),
        reward=float(trace.rewards.sum()),
        seconds=float(chunk.driven[Exposure.DURATION].sum()),
        metres=float(chunk.driven[Exposure.DISTANCE].sum()),
        collisions_per_metre=chunk.rate(trace.collided, Exposure.DISTANCE),
        collision_seeds=_lowest(trace.seeds[trace.collided]),
        impacts=Counter(np.rint(trace.contact[trace.collided, 1] / IMPACT_STEP).astype(int).tolist()),
        accidents=count_accidents(signals[()], chunk.judged),
        hardest_braking=hardest_braking(trace),
        has_friction=trace.has_friction,
    )
    records = EpisodeRecords(
        seeds=trace.seeds,
        parameters=trace.parameters,
        decisions=trace.decisions,
        seconds=chunk.driven[Exposure.DURATION],
        metres=chunk.driven[Exposure.DISTANCE],
        reward=trace.rewards.sum(axis=1),
        collided=trace.collided,
        violations=tuple(chunk.violations),
    )
    return RunTally(totals, tallies), records


def _tally(constraint: Constraint, signals: Signals, chunk: _Chunk) -> Tally:
    trace = signals.trace
    triggers = find_triggers(constraint, signals)
    thens, judgements, unjudged = [], [], chunk.accidents
    for then in constraint.thens:
        if isinstance(then, RunRequirement):
            counts = Counts(triggered_episodes=len(trace.seeds))
            ratio, cells = chunk.ratio(*_average(then, signals))
            thens.append(ThenTally(counts, ratio, triggered=chunk.all_episodes, cells=cells))
        else:
            judgements.append(judge(then, triggers, signals))
            thens.append(_tally_then(then, constraint, judgements[-1], signals, chunk))
            unjudged = unjudged & ~accidents_judged(then, judgements[-1], signals)
    tally = Tally(
        given=int(np.count_nonzero(triggers.given)),
        when=int(np.count_nonzero(triggers.opens)),
        given_episodes=chunk.episodes(triggers.given.any(axis=1)),
        when_episodes=int(np.count_nonzero(triggers.opens.any(axis=1))),
        unjudged_accidents=int(np.count_nonzero(unjudged)),
        counts=thens[0].counts,
        thens=tuple(thens),
    )
    if not judgements:
        chunk.violations.append(None)
        return tally
    outcomes = judged_together(judgements)
    violations = np.count_nonzero(outcomes == VIOLATED, axis=1)
    chunk.violations.append(violations)
    violating = violations > 0
    given_time = None
    if constraint.may_not_occur:
        ticks, most = triggers.given.sum(axis=1) * trace.ticks_per_decision, trace.extent.ticks
        given_time = Ratio.of(np.zeros(len(ticks)), ticks, Ranges(0, most, most, 1))
    return replace(
        tally,
        counts=thens[0].counts if len(thens) == 1 else _count(outcomes, trace),
        per_metre=chunk.rate(violating, Exposure.DISTANCE),
        per_second=chunk.rate(violating, Exposure.DURATION),
        given_time=given_time,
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


def _tally_then(
    then: Requirement, constraint: Constraint, judgement: Judgement, signals: Signals, chunk: _Chunk
) -> ThenTally:
    counts, violated = _count(judgement.outcomes, signals.trace), judgement.outcomes == VIOLATED
    finished = violated | (judgement.outcomes == MET)
    chunk.judged.append((constraint, then, violated.any(axis=1)))
    ratio, cells = None, None
    if then.exposure in (Exposure.TIME_JUDGED, Exposure.DISTANCE, Exposure.DURATION):
        x: Any
        y: Any
        if then.exposure is Exposure.TIME_JUDGED:
            x, y = ticks_in_violation(then, violated, finished, judgement, signals)
        else:
            x, y = occurrences(then, constraint, violated, judgement, signals), chunk.driven[then.exposure]
        ranges = ranges_of(then, constraint, signals.trace.extent, signals.vocabulary)
        check_within(ranges, x, y, "this tolerance")
        ratio, cells = chunk.ratio(x, y, ranges)
    elif chunk.placement:
        trials = np.ones(len(finished), np.bool_) if then.of_all_episodes else finished.any(axis=1)
        cells = chunk.placement.share(violated.any(axis=1), trials)
    quoted = quoted_quantities(then, signals)  # also without a violation, so that their channels are recorded
    return ThenTally(
        counts=counts,
        ratio=ratio,
        margins=tuple(_worst(*margins, judgement, signals) for margins in signals.margins(then.condition)),
        counterexample=soonest(then, judgement, signals, quoted) if counts.violations else None,
        finished=int(np.count_nonzero(finished)),
        triggered=chunk.episodes(finished.any(axis=1)),
        measured_parts=tuple(map(chunk.episodes, measured(then, judgement, signals))),
        cells=cells,
        kinds=chunk.classifier.kinds(violated, judgement.ticks) if counts.violations else None,
    )


def _average(then: RunRequirement, signals: Signals) -> tuple[Floats, Floats, Ranges]:
    average = signals.vocabulary.averages[then.average]
    x, y, ranges = average.measure(signals)
    x, y = np.maximum(x.sum(axis=1), average.lowest), y.sum(axis=1)
    check_within(ranges, x, y, then.average)
    return x, y, ranges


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
