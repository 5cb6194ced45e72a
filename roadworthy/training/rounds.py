"""What one round of `roadworthy improve` came to."""

from collections.abc import Sequence
from dataclasses import dataclass

from roadworthy.core.constraint import Requirement
from roadworthy.evaluation.results.labels import short_labels
from roadworthy.evaluation.results.result import Result
from roadworthy.monitoring.verdict import Verdict


@dataclass(frozen=True)
class Round:
    """The figures of whole episodes are from the first scenario's road."""

    number: int
    steps: int
    not_passed: int  # scenarios
    failed: int  # of those
    collision_rate: float
    mean_reward: float
    mean_speed: float
    violation_rates: dict[str, float]  # by the label of their scenario, each as its tolerance counts it


def describe_round(number: int, steps: int, results: Sequence[Result]) -> Round:
    totals, labels = results[0].totals, short_labels({id(result): result.scenario.text.title for result in results})
    rates = {}
    for result in results:
        thens = zip(result.scenario.constraint.thens, result.findings, strict=True)
        if estimates := [finding.estimate for then, finding in thens if isinstance(then, Requirement)]:
            rates[labels[id(result)]] = float(max(estimates))
    not_passed = sum(result.verdict is not Verdict.PASSED for result in results)
    collision_rate = totals.collisions / totals.episodes
    failed = sum(result.verdict is Verdict.FAILED for result in results)
    return Round(number, steps, not_passed, failed, collision_rate, totals.mean_reward, totals.mean_speed, rates)
