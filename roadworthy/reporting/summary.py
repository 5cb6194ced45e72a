"""summary.json: one row for each scenario and agent, for scripts to read."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roadworthy.campaign.options import Options
from roadworthy.campaign.result import Result
from roadworthy.files import write_atomically
from roadworthy.language.constraint import Exposure, Requirement
from roadworthy.monitoring.bounds import Interval, clopper_pearson
from roadworthy.monitoring.tally import Counts
from roadworthy.reporting.sentences import explain, explain_result

FORMAT = 1
SUMMARY = "summary.json"
PREVIOUS_SUMMARY = "summary.previous.json"


def write_summary(results: Sequence[Result], options: Options) -> None:
    """A run that simulated nothing must not leave an old pass standing, nor destroy an old result."""
    path = options.out / SUMMARY
    if not any(result.totals.episodes for result in results) and _has_findings(path):
        write_atomically(options.out / PREVIOUS_SUMMARY, path.read_bytes())
    summary = {
        "format": FORMAT,
        "seed": options.seed,
        "fresh_seed": options.fresh_seed,
        "actions": "sampled" if options.sampled else "greedy",
        "results": [row(result) for result in results],
    }
    write_atomically(path, json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def _has_findings(path: Path) -> bool:
    try:
        return any(old["episodes"] for old in json.loads(path.read_bytes())["results"])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def row(result: Result) -> dict[str, Any]:
    text, totals, tally = result.scenario.text, result.totals, result.tally
    lower, upper = rate_bounds(result)
    return {
        "feature": text.feature,
        "scenario": text.title,
        "tags": list(text.tags),
        "agent": result.agent,
        "road": result.road,
        "settings": json.loads(result.settings),
        "engine": result.engine,
        "verdict": result.verdict.value,
        "message": explain_result(result),
        "episodes": totals.episodes,
        "decisions": totals.decisions,
        "collisions": totals.collisions,
        "mean_reward": totals.mean_reward if totals.episodes else None,
        "mean_speed": totals.mean_speed if totals.episodes else None,
        "given": tally.given,
        "when": tally.when,
        **_counts(tally.counts),
        "rate_lower": lower,
        "rate_upper": upper,
        "thens": [_then(result, place) for place in range(len(result.findings))],
    }


def rate_bounds(result: Result) -> Interval:
    """On violating episodes over triggered ones, or over all if that is how the scenario's tolerance counts."""
    thens, counts = result.scenario.constraint.thens, result.tally.counts
    exposures = {then.tolerance and then.tolerance.exposure for then in thens if isinstance(then, Requirement)}
    trials = result.totals.episodes if exposures == {Exposure.ALL_EPISODES} else counts.triggered_episodes
    return clopper_pearson(counts.violating_episodes, trials)


def _counts(counts: Counts) -> dict[str, Any]:
    return {**vars(counts), "violating_seeds": list(counts.violating_seeds)}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _then(result: Result, place: int) -> dict[str, Any]:
    finding, tally = result.findings[place], result.tally.thens[place]
    example = tally.counterexample
    return {
        "step": result.scenario.then_steps[place].text,
        "verdict": finding.verdict.value,
        "message": explain(result, place),
        **_counts(tally.counts),
        "estimate": _finite(finding.estimate),
        "lower": _finite(finding.bounds.lower),
        "upper": _finite(finding.bounds.upper),
        "episodes_needed": finding.episodes_needed,
        "margins": [
            {
                "quantity": margin.comparison.quantity,
                "margin": _finite(margin.margin),
                "seed": margin.seed,
                "time": margin.seconds,
            }
            for margin in tally.margins
        ],
        "counterexample": example
        and {"seed": example.seed, "time": example.seconds, "measured": example.measured, "actions": example.actions},
    }
