"""summary.json: one row for each scenario and agent, for scripts to read."""

import hashlib
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from roadworthy.campaign.options import Options
from roadworthy.campaign.result import Result
from roadworthy.language.constraint import Exposure, Requirement, RunRequirement
from roadworthy.language.scenario import ScenarioText
from roadworthy.monitoring.bounds import Interval, Ratio, clopper_pearson
from roadworthy.monitoring.tally import Counts
from roadworthy.monitoring.verdict import is_statistical
from roadworthy.reporting.sentences import explain, explain_result
from roadworthy.reporting.stored import FORMAT, Row, Summary, pack_seeds

SEEDS_LISTED = 100


def summarise(
    results: Sequence[Result], deselected: Sequence[ScenarioText], options: Options, provenance: dict[str, Any]
) -> Summary:
    rows, taken = [], set()
    for result in results:
        text = result.scenario.text
        identity = [Path(text.file).name, text.feature, text.title, result.agent]
        while _digest(identity) in taken:  # two scenarios with one title
            identity.append("again")
        taken.add(_digest(identity))
        rows.append({"id": _digest(identity), **_row(result)})
    return {
        "format": FORMAT,
        "seed": options.seed,
        "fresh_seed": options.fresh_seed,
        "actions": "sampled" if options.sampled else "greedy",
        "provenance": provenance,
        "deselected": [{"feature": text.feature, "scenario": text.title} for text in deselected],
        "results": rows,
    }


def _digest(identity: list[str]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _row(result: Result) -> Row:
    text, totals, tally, road = result.scenario.text, result.totals, result.tally, result.road
    settings = json.loads(road.changes) if road else {}
    lower, upper = _rate_bounds(result)
    return {
        "feature": text.feature,
        "scenario": text.title,
        "tags": list(text.tags),
        "steps": text.wording,
        "constraint": result.scenario.meaning,
        "statistical": any(map(is_statistical, result.scenario.constraint.thens)),
        "agent": result.agent,
        "road": road.id if road else "",
        "settings": settings,
        "traffic": road.traffic if road else {},
        "engine": result.engine,
        "verdict": result.verdict.value,
        "message": explain_result(result),
        "episodes": totals.episodes,
        "decisions": totals.decisions,
        "collisions": totals.collisions,
        "mean_reward": totals.mean_reward if totals.episodes else None,
        "mean_speed": totals.mean_speed if totals.episodes else None,
        "km": totals.collisions_per_metre.y / 1000 if totals.collisions_per_metre else 0,
        "hours": totals.seconds / 3600,
        "collisions_per_1000_km": _rate(totals.collisions_per_metre, 1e6),
        "given": tally.given,
        "when": tally.when,
        **_counts(tally.counts),
        "rate_lower": lower,
        "rate_upper": upper,
        "violating_episodes_per_1000_km": _rate(tally.per_metre, 1e6),
        "violating_episodes_per_hour": _rate(tally.per_second, 3600),
        "paired_seeds": pack_seeds(tally.counts.violating_seeds),
        "collision_seeds": pack_seeds(totals.collision_seeds),
        "thens": [_then(result, place) for place in range(len(result.findings))],
    }


def _rate_bounds(result: Result) -> Interval:
    """On violating episodes over triggered ones, or over all if that is how the scenario's tolerance counts."""
    thens, counts = result.scenario.constraint.thens, result.tally.counts
    exposures = {then.tolerance and then.tolerance.exposure for then in thens if isinstance(then, Requirement)}
    trials = result.totals.episodes if exposures == {Exposure.ALL_EPISODES} else counts.triggered_episodes
    return clopper_pearson(counts.violating_episodes, trials)


def _counts(counts: Counts) -> dict[str, Any]:
    return {**vars(counts), "violating_seeds": list(counts.violating_seeds[:SEEDS_LISTED])}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _bounded(*values: float) -> dict[str, float | None]:
    return dict(zip(("estimate", "lower", "upper"), map(_finite, values), strict=True))


def _rate(ratio: Ratio | None, scale: float) -> dict[str, float | None] | None:
    return _bounded(*(value * scale for value in (ratio.estimate, *ratio.interval()))) if ratio else None


def _then(result: Result, place: int) -> dict[str, Any]:
    then, finding, tally = result.scenario.constraint.thens[place], result.findings[place], result.tally.thens[place]
    example = tally.counterexample
    worst = [margins.worst for margins in tally.margins]
    shortfall = (
        {"shortfall": then.relation.sign * (then.value - finding.estimate)} if isinstance(then, RunRequirement) else {}
    )
    return {
        "step": result.scenario.then_steps[place].text,
        "verdict": finding.verdict.value,
        "message": explain(result, place),
        **_counts(tally.counts),
        **_bounded(finding.estimate, *finding.bounds),
        **shortfall,
        "episodes_needed": finding.episodes_needed,
        "margins": [
            {"quantity": m.comparison.quantity, "margin": _finite(m.margin), "seed": m.seed, "time": m.seconds}
            for m in worst
        ],
        "counterexample": example
        and {"seed": example.seed, "time": example.seconds, "measured": example.measured, "actions": example.actions},
    }
