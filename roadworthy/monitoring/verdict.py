"""From a tally to a verdict, with the bounds that it rests on.

Every episode counts towards a failure, since all were drawn fairly. Towards a pass, identical ones count once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from roadworthy.core.constraint import ROUNDING, Constraint, Exposure, Relation, Requirement, RunRequirement, Then
from roadworthy.core.units import GRAVITY
from roadworthy.monitoring.statistics.bounds import ALPHA, Interval, Ratio, clopper_pearson
from roadworthy.monitoring.statistics.worst_cell import ALPHA_OF_CELLS, CellFinding, may_hide_corner, worst_cell
from roadworthy.monitoring.tallies.distinct_episodes import Episodes
from roadworthy.monitoring.tallies.tally import Tally, ThenTally, Totals

ENOUGH_EPISODES = 100  # in which a situation occurred, before its rarity may count in the agent's favour
SELDOM = 0.05  # of the episodes with the Given; under @may-not-occur, a When this rare need not have been judged
HARDEST_BRAKING = 1.5 * GRAVITY  # m/s², which no car outdoes
_HOPELESS = 1e12  # episodes

Bounds = Callable[[float], Interval]  # on that many times the evidence


class Verdict(StrEnum):
    """From the best to the worst."""

    PASSED = "passed"
    INCONCLUSIVE = "inconclusive"
    FAILED = "failed"
    ERROR = "error"


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index)


class Doubt(Enum):
    """Why a Then is inconclusive."""

    NEVER_TRIGGERED = auto()
    NOTHING_MEASURED = auto()
    MOSTLY_UNFINISHED = auto()
    TOO_RARE = auto()
    OPEN_BOUNDS = auto()
    REPEATED_EPISODES = auto()
    FIXED_POINT = auto()
    UNJUDGED_ACCIDENTS = auto()
    IMPOSSIBLE_BRAKING = auto()

    @property
    def may_lift(self) -> bool:
        """With more episodes."""
        return self in (Doubt.NEVER_TRIGGERED, Doubt.TOO_RARE, Doubt.OPEN_BOUNDS)


@dataclass(frozen=True)
class Finding:
    """The verdict of one Then, on its rate of violation or on its average."""

    verdict: Verdict
    estimate: float
    bounds: Interval
    episodes_needed: int | None = None  # in all, to settle it if things go on as they have
    doubt: Doubt | None = None
    of_given: bool = False  # under @may-not-occur, the rate is over all that the Given held in
    cell: CellFinding | None = None  # the worst, where the road has ranges
    may_hide_corner: bool = False  # too few episodes for a bad one to stand out

    @property
    def may_change(self) -> bool:
        """Whether more episodes are called for."""
        if self.verdict is Verdict.PASSED:
            return self.may_hide_corner or (self.cell is not None and self.cell.suspect)
        return self.doubt is not None and self.doubt.may_lift

    def doubted(self, doubt: Doubt) -> "Finding":
        return replace(self, verdict=Verdict.INCONCLUSIVE, doubt=doubt, episodes_needed=None)


def find(constraint: Constraint, tally: Tally, totals: Totals, analyses: int = 1) -> list[Finding]:
    """`analyses` is the number of interim analyses at which a run may stop. They share the chance of an error."""
    findings = []
    for then, then_tally in zip(constraint.thens, tally.thens, strict=True):
        evidence = _Evidence(then_tally, tally, totals, analyses)
        if isinstance(then, RunRequirement):
            findings.append(evidence.with_cells(then, evidence.on_average(then)))
            continue
        finding = evidence.on_triggers(then)
        if constraint.may_not_occur and finding.verdict is Verdict.INCONCLUSIVE and evidence.can_count_avoiding(then):
            finding = evidence.on_avoiding(then)
        findings.append(evidence.with_cells(then, finding))
    doubt = _doubt_of_episodes(tally, totals)
    return [one.doubted(doubt) if doubt and one.verdict is Verdict.PASSED else one for one in findings]


def _doubt_of_episodes(tally: Tally, totals: Totals) -> Doubt | None:
    """What makes them no evidence for a pass, whatever the Then."""
    if 2 * tally.unjudged_accidents > totals.episodes:
        return Doubt.UNJUDGED_ACCIDENTS
    return Doubt.IMPOSSIBLE_BRAKING if totals.hardest_braking > HARDEST_BRAKING and not totals.has_friction else None


def is_statistical(then: Then) -> bool:
    """Whether its verdict rests on confidence bounds."""
    return isinstance(then, RunRequirement) or then.tolerance is not None


def rate_of_episodes(
    violating: float, trials: float, distinct_share: float, analyses: int = 1, lower_alpha: float = ALPHA
) -> Interval:
    lower = clopper_pearson(violating, trials, lower_alpha / analyses).lower
    return Interval(lower, clopper_pearson(violating * distinct_share, trials * distinct_share, ALPHA / analyses).upper)


def rate_of_exposure(ratio: Ratio, distinct_share: float, analyses: int = 1, lower_alpha: float = ALPHA) -> Interval:
    return Interval(ratio.lower(analyses, lower_alpha), ratio.times(distinct_share).upper())


@dataclass(frozen=True)
class _Evidence:
    """For one Then."""

    own: ThenTally
    scenario: Tally
    totals: Totals
    analyses: int

    def with_cells(self, then: Then, finding: Finding) -> Finding:
        """Avoiding the When changes nothing here: it never dilutes a rate of which there are violations."""
        if self.own.cells is None or self.totals.fixed:
            return finding
        share = min(self.own.triggered.distinct_share, self.totals.driven.distinct_share)
        cell = worst_cell(then, self.own.cells, share, self.analyses)
        if cell and cell.beyond:
            return replace(finding, verdict=Verdict.FAILED, doubt=None, episodes_needed=None, cell=cell)
        if isinstance(then, Requirement) and then.tolerance:
            hidden = may_hide_corner(self.own.cells, finding.bounds.upper, then.tolerance.rate)
            return replace(finding, cell=cell, may_hide_corner=hidden)
        return replace(finding, cell=cell)

    def on_average(self, then: RunRequirement) -> Finding:
        ratio, share = self.own.ratio, self.totals.driven.distinct_share
        assert ratio is not None

        alpha = ALPHA - ALPHA_OF_CELLS if self.own.cells and not then.overall else ALPHA

        def bounds(factor: float) -> Interval:
            if then.relation.sign > 0:
                return Interval(ratio.times(factor * share).lower(), ratio.times(factor).upper(alpha))
            return rate_of_exposure(ratio.times(factor), share, lower_alpha=alpha)

        return self._against(ratio.estimate, bounds, then.relation, then.value, self.totals.driven)

    def on_triggers(self, then: Requirement) -> Finding:
        triggered = self.own.triggered
        if not triggered.count:
            return Finding(Verdict.INCONCLUSIVE, 0.0, Interval(0.0, 1.0), doubt=Doubt.NEVER_TRIGGERED)
        # The situation, and a vehicle to measure against, must not be so rare that this is what passes it.
        floor = min(ENOUGH_EPISODES, triggered.distinct / 2)
        of_all_driving = then.exposure in (Exposure.DISTANCE, Exposure.DURATION)
        if then.of_all_episodes or (of_all_driving and triggered.count < self.totals.episodes):
            floor = ENOUGH_EPISODES
        finding = self._on_rate(then, triggered, self.own.ratio, self.own.measured, floor)
        if finding.verdict is not Verdict.FAILED and self._flaw:
            return finding.doubted(self._flaw)
        return finding

    def can_count_avoiding(self, then: Requirement) -> bool:
        """Not in the place of triggers that were common but never judged, nor to dilute the rate among triggers."""
        if self._flaw and self.scenario.when_episodes > SELDOM * self.scenario.given_episodes.count:
            return False
        among_triggers = then.exposure in (Exposure.TRIGGERED_EPISODES, Exposure.TIME_JUDGED)
        return bool(self.scenario.given) and not (among_triggers and self.own.counts.violations)

    def on_avoiding(self, then: Requirement) -> Finding:
        given = self.scenario.given_episodes
        ratio = self.scenario.given_time if then.exposure is Exposure.TIME_JUDGED else self.own.ratio
        finding = self._on_rate(then, given, ratio, given, ENOUGH_EPISODES)
        if not then.tolerance and given.distinct < ENOUGH_EPISODES:
            finding = finding.doubted(self._if_repeated(given, Doubt.TOO_RARE))
        return replace(finding, of_given=True)

    @property
    def _flaw(self) -> Doubt | None:
        if self.own.counts.unfinished > self.own.finished:
            return Doubt.MOSTLY_UNFINISHED
        return None if self.own.measured.count else Doubt.NOTHING_MEASURED

    def _on_rate(
        self, then: Requirement, among: Episodes, ratio: Ratio | None, occasions: Episodes, floor: float
    ) -> Finding:
        violating, driven = self.own.counts.violating_episodes, self.totals.driven
        trials = driven if then.of_all_episodes else among
        alpha = ALPHA - ALPHA_OF_CELLS if self.own.cells and then.tolerance else ALPHA

        def bounds(factor: float) -> Interval:
            if ratio:
                return rate_of_exposure(
                    ratio.times(factor), min(among.distinct_share, driven.distinct_share), self.analyses, alpha
                )
            return rate_of_episodes(
                violating * factor, trials.count * factor, trials.distinct_share, self.analyses, alpha
            )

        estimate = ratio.estimate if ratio else violating / trials.count
        if then.tolerance is None:
            verdict = Verdict.FAILED if violating else Verdict.PASSED
            return Finding(verdict, estimate, Interval(0.0, 1.0) if self.totals.fixed else bounds(1))
        return self._against(estimate, bounds, Relation.AT_MOST, then.tolerance.rate, occasions, floor)

    def _against(
        self, estimate: float, bounds: Bounds, relation: Relation, limit: float, occasions: Episodes, floor: float = 0
    ) -> Finding:
        if self.totals.fixed:
            finding = Finding(Verdict.FAILED, estimate, Interval(-float("inf"), float("inf")))
            return finding if relation.sign * (estimate - limit) < -ROUNDING else finding.doubted(Doubt.FIXED_POINT)

        def verdict_after(factor: float) -> Verdict:
            lower, upper = bounds(factor)
            least_favourable, most_favourable = (lower, upper) if relation.sign > 0 else (upper, lower)
            if relation.sign * (most_favourable - limit) < 0:
                return Verdict.FAILED
            shown = relation.sign * (least_favourable - limit) >= 0 and occasions.distinct * factor >= floor
            return Verdict.PASSED if shown else Verdict.INCONCLUSIVE

        finding = Finding(verdict_after(1), estimate, bounds(1))
        if finding.verdict is not Verdict.INCONCLUSIVE:
            return finding
        doubt = self._if_repeated(occasions, Doubt.TOO_RARE if occasions.distinct < floor else Doubt.OPEN_BOUNDS)
        needed = _episodes_needed(verdict_after, self.totals.episodes) if doubt.may_lift else None
        return replace(finding, doubt=doubt, episodes_needed=needed)

    def _if_repeated(self, occasions: Episodes, otherwise: Doubt) -> Doubt:
        if self.totals.fixed:
            return Doubt.FIXED_POINT
        return Doubt.REPEATED_EPISODES if occasions.distinct_share < 0.5 else otherwise


def _episodes_needed(verdict_after: Callable[[float], Verdict], episodes: int) -> int | None:
    too_few, enough = episodes, 2 * episodes
    while verdict_after(enough / episodes) is Verdict.INCONCLUSIVE:
        if enough > _HOPELESS:
            return None
        too_few, enough = enough, 2 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        open_still = verdict_after(middle / episodes) is Verdict.INCONCLUSIVE
        too_few, enough = (middle, enough) if open_still else (too_few, middle)
    return enough
