"""summary.json: one row for each scenario and agent, for scripts to read."""

import hashlib
import json
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from roadworthy.core.constraint import Holds, RunRequirement, Then, literals
from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.stage_checks import harmless_actors, is_harmless_stage
from roadworthy.evaluation.results.by_cell import keys_of_row, keys_of_then
from roadworthy.evaluation.results.explanations import explain, explain_result, limit_of, what_would_settle
from roadworthy.evaluation.results.labels import scope_of
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.results.tested_conditions import amounts_on, kinds_on
from roadworthy.evaluation.stored import pack_seeds
from roadworthy.evaluation.summary import (
    FORMAT,
    Bounds,
    Example,
    KindOfFailure,
    OutlineRow,
    Provenance,
    Rate,
    Row,
    Spread,
    Summary,
    ThenRow,
    WorstMargin,
)
from roadworthy.language.printing.scenarios import reading
from roadworthy.language.scenarios.texts import ScenarioText
from roadworthy.monitoring.statistics.bounds import Interval, Ratio
from roadworthy.monitoring.tallies.tally import IMPACT_STEP, Counterexample, Counts
from roadworthy.monitoring.terms.averages import PROGRESS
from roadworthy.monitoring.terms.goals import ARRIVES
from roadworthy.monitoring.verdict import is_statistical, rate_of_episodes, rate_of_exposure

SEEDS_LISTED = 100


def summarise(results: Sequence[Result], options: Options, provenance: Provenance) -> Summary:
    rows, taken = [], set()
    for result in results:
        text = result.scenario.text
        identity = [Path(text.file).name, text.feature, text.title, result.agent]
        while _digest(identity) in taken:  # two scenarios with one title
            identity.append("again")
        taken.add(_digest(identity))
        rows.append(_row(_digest(identity), result, options.road))
    return Summary(
        format=FORMAT,
        seed=options.seed,
        fresh_seed=options.fresh_seed,
        actions="sampled" if options.sampled else "greedy",
        provenance=provenance,
        results=rows,
    )


def as_written(text: ScenarioText) -> dict[str, Any]:
    """The keys that name a scenario, whether or not it ran."""
    return {
        "feature": text.feature,
        "scenario": text.title,
        "file": text.file,
        "line": text.line,
        "tags": list(text.tags),
        "steps": text.wording,
    }


def _digest(identity: list[str]) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _reading(result: Result, default_road: str) -> list[str]:
    """Empty for a scenario that could not be read or staged."""
    with suppress(RoadworthyError):
        return (
            []
            if result.scenario.problems
            else reading(result.scenario, result.road.id if result.road else default_road)
        )
    return []


def _row(identifier: str, result: Result, default_road: str) -> Row:
    text, totals, tally, road = result.scenario.text, result.totals, result.tally, result.road
    settings = road.settings if road else {}
    lower, upper = _rate_bounds(result, analyses=1)
    return Row(
        id=identifier,
        **as_written(text),
        reading=_reading(result, default_road),
        constraint=result.scenario.meaning,
        statistical=any(map(is_statistical, result.scenario.constraint.thens)),
        agent=result.agent,
        road=road.id if road else "",
        settings=settings,
        traffic=road.traffic if road else {},
        scope=scope_of(road) if road else "",
        engine=result.engine,
        verdict=result.verdict,
        message=explain_result(result),
        episodes=totals.episodes,
        distinct_episodes=totals.driven.distinct,
        fixed_point=totals.fixed,
        decisions=totals.decisions,
        collisions=totals.collisions,
        interventions=totals.interventions,
        shield=result.shield,
        **vars(totals.accidents),
        mean_reward=totals.mean_reward if totals.episodes else None,
        mean_speed=totals.mean_speed if totals.episodes else None,
        km=totals.collisions_per_metre.y / 1000 if totals.collisions_per_metre else 0,
        hours=totals.seconds / 3600,
        collisions_per_1000_km=_rate(result, totals.collisions_per_metre, 1e6),
        given=tally.given,
        when=tally.when,
        **_counts(tally.counts),
        rate_lower=lower,
        rate_upper=upper,
        violating_episodes_per_1000_km=_rate(result, tally.per_metre, 1e6),
        violating_episodes_per_hour=_rate(result, tally.per_second, 3600),
        sequential_rate=Bounds(**_rate_bounds(result, result.analyses)._asdict()) if result.analyses > 1 else None,
        paired_seeds=pack_seeds(tally.counts.violating_seeds),
        collision_seeds=pack_seeds(totals.collision_seeds),
        thens=[_then(result, place) for place in range(len(result.findings))],
        **keys_of_row(result),
        **_circumstances(result),
    )


def _circumstances(result: Result) -> dict[str, Any]:
    """The keys that not every row has."""
    keys: dict[str, Any] = {}
    text, road = result.scenario.text, result.road
    if impacts := [round(steps * IMPACT_STEP, 1) for steps in result.totals.impacts.elements()]:
        keys["impact_speeds"] = Spread(lowest=min(impacts), median=round(median(impacts), 2), highest=max(impacts))
    if result.enforced:
        keys["enforced"] = list(result.enforced)
    if road:
        keys |= {"tested": kinds_on(road), "amounts": amounts_on(road), "traffic_speed": road.survey.traffic_speed}
    if road and (notes := list(harmless_actors(result.scenario, road))):
        keys |= {"notes": notes, "harmless_stage": is_harmless_stage(road)}
    if any(map(_requires_progress, result.scenario.constraint.thens)):
        keys["requires_progress"] = True
    if road and road.space.ranges:
        keys["range_units"] = {one.name: one.unit for one in road.space.ranges}
    if outline := text.outline:
        values = dict(text.examples)
        keys["outline"] = OutlineRow(title=outline.title, line=outline.line, steps=outline.wording, values=values)
    return keys


def _requires_progress(then: Then) -> bool:
    if isinstance(then, RunRequirement):
        return then.average in PROGRESS and then.relation.sign > 0 and then.value > 0
    return (Holds(ARRIVES), False) in literals(then.required)


def _distinct_share(result: Result) -> float:
    return min(one.distinct_share for one in (result.totals.driven, *(then.triggered for then in result.tally.thens)))


def _rate_bounds(result: Result, analyses: int) -> Interval:
    """On violating episodes over triggered ones, or over all if that is how the scenario's tolerance counts."""
    counts = result.tally.counts
    trials = result.totals.episodes if result.scenario.constraint.of_all_episodes else counts.triggered_episodes
    if result.totals.fixed:
        return Interval(0.0, 1.0)
    return rate_of_episodes(counts.violating_episodes, trials, _distinct_share(result), analyses)


def _counts(counts: Counts) -> dict[str, Any]:
    return {**vars(counts), "violating_seeds": list(counts.violating_seeds[:SEEDS_LISTED])}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _rate(result: Result, ratio: Ratio | None, scale: float) -> Rate | None:
    if ratio is None:
        return None
    bounds = (0, math.inf) if result.totals.fixed else rate_of_exposure(ratio, _distinct_share(result), result.analyses)
    estimate, lower, upper = (_finite(value * scale) for value in (ratio.estimate, *bounds))
    return Rate(estimate=estimate, lower=lower, upper=upper)


def _then(result: Result, place: int) -> ThenRow:
    then, finding, tally = result.scenario.constraint.thens[place], result.findings[place], result.tally.thens[place]
    worst = [margins.worst for margins in tally.margins]
    kinds = tally.kinds.largest_first() if tally.kinds else []
    row = ThenRow(
        step=result.scenario.then_steps[place].text,
        verdict=finding.verdict,
        message=explain(result, place),
        **_counts(tally.counts),
        statistical=is_statistical(then),
        distinct_measured_episodes=tally.measured.distinct,
        estimate=_finite(finding.estimate),
        lower=_finite(finding.bounds.lower),
        upper=_finite(finding.bounds.upper),
        episodes_needed=finding.episodes_needed,
        limit=limit_of(then),
        to_settle=what_would_settle(finding),
        margins=[
            WorstMargin(quantity=m.comparison.quantity, margin=_finite(m.margin), seed=m.seed, time=m.seconds)
            for m in worst
        ],
        counterexample=_example(tally.counterexample) if tally.counterexample else None,
        kinds=[KindOfFailure(name=one.name, episodes=one.episodes, share=one.share) for one in kinds],
        **keys_of_then(result, place),
    )
    if isinstance(then, RunRequirement):
        return row.model_copy(update={"shortfall": float(then.relation.sign * (then.value - finding.estimate))})
    return row


def _example(found: Counterexample) -> Example:
    more: dict[str, Any] = {"values": dict(found.values)} if found.values else {}
    applied, requested, _ = found.actions
    if requested:
        more["requested_actions"] = list(requested)
    return Example(seed=found.seed, time=found.seconds, measured=found.measured, actions=list(applied), **more)
