"""From a tally to a verdict, with the bounds that it rests on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from roadworthy.language.constraint import Constraint, Exposure, Relation, Requirement, RunRequirement, Then
from roadworthy.monitoring.bounds import ALPHA, Interval, Ratio, clopper_pearson
from roadworthy.monitoring.tally import Tally, ThenTally

ENOUGH_EPISODES = 100  # in which a situation occurred, before its rarity may count in the agent's favour
_HOPELESS = 1e12  # episodes


class Verdict(StrEnum):
    """From the best to the worst."""

    PASSED = "passed"
    INCONCLUSIVE = "inconclusive"
    FAILED = "failed"
    ERROR = "error"


def worst(verdicts: Sequence[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index)


@dataclass(frozen=True)
class Finding:
    """The verdict of one Then, on its rate of violation or on its average."""

    verdict: Verdict
    estimate: float
    bounds: Interval
    episodes_needed: int | None = None  # in all, to settle it if things go on as they have


def find(constraint: Constraint, tally: Tally, episodes: int, looks: int = 1) -> list[Finding]:
    """`looks` is how often a run may look at its tallies to see whether it can stop. They share the error."""
    return [
        _find(then, then_tally, episodes, ALPHA / looks, tally if constraint.may_not_occur else None)
        for then, then_tally in zip(constraint.thens, tally.thens, strict=True)
    ]


def is_statistical(then: Then) -> bool:
    """Whether its verdict rests on confidence bounds, so that more episodes can settle it."""
    return isinstance(then, RunRequirement) or then.tolerance is not None


def _find(then: Then, tally: ThenTally, episodes: int, alpha: float, avoidable: Tally | None) -> Finding:
    if isinstance(then, RunRequirement):
        assert tally.ratio is not None
        return _of_ratio(tally.ratio, then.relation, then.value, episodes)
    counts = tally.counts
    if avoidable and not avoidable.when and avoidable.given_episodes >= ENOUGH_EPISODES:
        return Finding(Verdict.PASSED, 0.0, clopper_pearson(0, avoidable.given_episodes, alpha))
    if not counts.triggered_episodes:
        return Finding(Verdict.INCONCLUSIVE, 0.0, Interval(0.0, 1.0))
    if then.tolerance and tally.ratio:
        return _of_ratio(tally.ratio, Relation.AT_MOST, then.tolerance.rate, episodes)
    return _of_episodes(then, tally, episodes, alpha)


def _of_episodes(then: Requirement, tally: ThenTally, episodes: int, alpha: float) -> Finding:
    violating, triggered, tolerance = (tally.counts.violating_episodes, tally.counts.triggered_episodes, then.tolerance)
    if tolerance is None:
        verdict = Verdict.FAILED if violating else Verdict.PASSED
        return Finding(verdict, violating / triggered, clopper_pearson(violating, triggered, alpha))
    of_all = tolerance.exposure is Exposure.ALL_EPISODES
    trials = episodes if of_all else triggered

    def verdict_after(factor: float) -> Verdict:
        if of_all and triggered * factor < ENOUGH_EPISODES:
            return Verdict.INCONCLUSIVE
        return _against(clopper_pearson(violating * factor, trials * factor, alpha), Relation.AT_MOST, tolerance.rate)

    return _settled(verdict_after, violating / trials, clopper_pearson(violating, trials, alpha), episodes)


def _of_ratio(ratio: Ratio, relation: Relation, limit: float, episodes: int) -> Finding:
    # These bounds hold however often one looks, so the looks need not share the error.
    return _settled(
        lambda factor: _against(ratio.times(factor).interval(), relation, limit),
        ratio.estimate,
        ratio.interval(),
        episodes,
    )


def _against(bounds: Interval, relation: Relation, limit: float) -> Verdict:
    least_favourable, most_favourable = bounds if relation.sign > 0 else bounds[::-1]
    if relation.sign * (least_favourable - limit) >= 0:
        return Verdict.PASSED
    return Verdict.FAILED if relation.sign * (most_favourable - limit) < 0 else Verdict.INCONCLUSIVE


def _settled(verdict_after: Callable[[float], Verdict], estimate: float, bounds: Interval, episodes: int) -> Finding:
    """`verdict_after(factor)` is the verdict on that many times the evidence."""
    verdict = verdict_after(1)
    if verdict is not Verdict.INCONCLUSIVE:
        return Finding(verdict, estimate, bounds)
    too_few, enough = episodes, 2 * episodes
    while verdict_after(enough / episodes) is Verdict.INCONCLUSIVE:
        if enough > _HOPELESS:
            return Finding(verdict, estimate, bounds)
        too_few, enough = enough, 2 * enough
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        open_still = verdict_after(middle / episodes) is Verdict.INCONCLUSIVE
        too_few, enough = (middle, enough) if open_still else (too_few, middle)
    return Finding(verdict, estimate, bounds, enough)
