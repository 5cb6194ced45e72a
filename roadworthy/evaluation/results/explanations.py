"""Findings in plain words, the same on the console, in summary.json and in Allure."""

import math

from roadworthy.core.constraint import Exposure, Requirement, RunRequirement, Then, Tolerance
from roadworthy.core.units import GRAVITY
from roadworthy.core.wording import counted, figure, percent
from roadworthy.evaluation.results.by_cell import in_words
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.summary import Limit
from roadworthy.monitoring.statistics.worst_cell import CellFinding
from roadworthy.monitoring.tallies.circumstances import CIRCUMSTANCES
from roadworthy.monitoring.tallies.tally import Counts, Margin, ThenTally, Totals
from roadworthy.monitoring.terms.averages import AVERAGES
from roadworthy.monitoring.verdict import ENOUGH_EPISODES, Doubt, Finding, Verdict

INCONCLUSIVE = "Inconclusive: "  # starts the message by which Allure sorts a test into that category

_NOTABLE = 0.1  # an excess of this share of the violations is worth a mention
_PER = {Exposure.DISTANCE: (1e6, "per 1,000 km"), Exposure.DURATION: (3600.0, "per hour")}


def plain_verdict(result: Result) -> str:
    """One sentence, without the statistics."""
    counts, agent, episodes = result.tally.counts, result.agent, counted(result.totals.episodes, "episode")
    if result.totals.fixed:
        episodes = "the one episode of a fixed test point"
    broke = f"broke this constraint in {counts.violating_episodes:,} of {episodes}"
    if result.totals.fixed:
        broke = f"broke this constraint in {episodes}"
    cells = [finding.cell for finding in result.findings if finding.cell]
    beyond, suspect = [one for one in cells if one.beyond], [one for one in cells if one.suspect]
    match result.verdict:
        case Verdict.FAILED if beyond and not counts.violations:
            return f"Failed: {agent} missed this requirement at {in_words(beyond[0].cell)}."
        case Verdict.FAILED if beyond:
            return f"Failed: {agent} {broke}, and is beyond its tolerance at {in_words(beyond[0].cell)}."
        case Verdict.PASSED if suspect and not counts.violations:
            return f"Passed: {agent} met this over {episodes}, but looks short of it at {in_words(suspect[0].cell)}."
        case Verdict.PASSED if suspect:
            return (
                f"Passed: {agent} {broke}, within its tolerance, but it looks beyond it at {in_words(suspect[0].cell)}."
            )
        case Verdict.FAILED:
            return f"Failed: {agent} {broke if counts.violations else f'missed this requirement over {episodes}'}."
        case Verdict.PASSED if counts.violations:
            return f"Passed: {agent} {broke}, which is within its tolerance."
        case Verdict.PASSED:
            return f"Passed: {agent} kept to this constraint over {episodes}."
        case Verdict.INCONCLUSIVE:
            return f"Inconclusive: whether {agent} keeps to this constraint does not show in {episodes}."
        case _:
            return "Error: this could not be checked."


def where_violations_are(result: Result) -> list[str]:
    """For each circumstance, the bin whose share of the violations most exceeds its share of what was judged."""
    counts = result.tally.circumstances
    if counts is None or not result.tally.counts.violations:
        return []
    places = []
    for circumstance, (met, violated) in zip(CIRCUMSTANCES, counts.swapaxes(0, 1), strict=True):
        bad, judged = violated / violated.sum(), (met + violated) / (met + violated).sum()
        top = (bad - judged).argmax()
        if bad[top] - judged[top] >= _NOTABLE:
            where = f"{circumstance.name.capitalize()}: {circumstance.labels[top].removeprefix('lane ')}"
            places.append(f"{where}. {bad[top]:.0%} of the violations, but {judged[top]:.0%} of the decisions judged.")
    return places or ["At no particular speed, lane, gap or action."]


def explain_result(result: Result) -> str:
    """Why the scenario got its verdict: the Thens that share it."""
    if result.verdict is Verdict.ERROR:
        return result.error
    steps = result.scenario.then_steps
    return "\n".join(
        f'"{step.text}": {explain(result, place)}' if len(steps) > 1 else explain(result, place)
        for place, step in enumerate(steps)
        if result.findings[place].verdict is result.verdict
    )


def explain(result: Result, place: int) -> str:
    """The finding of one Then."""
    then, tally, finding = (result.scenario.constraint.thens[place], result.tally.thens[place], result.findings[place])
    if finding.doubt is Doubt.UNJUDGED_ACCIDENTS:
        return (
            f"{result.tally.unjudged_accidents:,} of {counted(result.totals.episodes, 'episode')} ended in an accident "
            'that this scenario does not judge, so they are no evidence for it. Add "And the agent does not collide", '
            'or "does not leave the road".'
        )
    if finding.doubt is Doubt.IMPOSSIBLE_BRAKING:
        return (
            f"The agent braked at {result.totals.hardest_braking / GRAVITY:.2g} g, which no car can, since no friction "
            'is stated. Add "Given the road friction is 0.9", or the value for your road.'
        )
    if isinstance(then, RunRequirement):
        sentences = [_average(then, finding, result.totals)]
    elif finding.doubt is Doubt.NEVER_TRIGGERED:
        return _never_judged(result)
    elif finding.doubt in (Doubt.NOTHING_MEASURED, Doubt.MOSTLY_UNFINISHED):
        return _unjudged(tally, finding)
    else:
        sentences = [
            _avoided(result) if finding.of_given else "",
            _how_often(tally.counts, result.tally.when) if tally.counts.triggered_episodes else "",
            _rate(then, finding, result.totals),
            _example(tally),
            *_margins(tally),
        ]
    if finding.cell and finding.cell.beyond and isinstance(then, RunRequirement):
        advice = 'That fails it. To limit only the average over the whole run, end the step with "overall".'
        sentences = [f"Beyond the limit at {_cell(then, finding.cell)}.", advice, *sentences]
    elif finding.cell and finding.cell.beyond:
        sentences = [
            f"Beyond the tolerance at {_cell(then, finding.cell)}.",
            "That fails it, whatever the rate over the whole run.",
            *sentences,
        ]
    elif finding.cell:
        sentences.append(_worst_cell(then, finding.cell, finding.verdict, tally))
    return " ".join(filter(None, [*sentences, _repeats(result.totals), what_would_settle(finding)]))


def _worst_cell(then: Then, cell: CellFinding, verdict: Verdict, tally: ThenTally) -> str:
    if isinstance(then, Requirement) and not tally.counts.violations:
        return f"No cell had a violation, and the least tried is {_cell(then, cell)}."
    if cell.suspect and verdict is not Verdict.FAILED:
        return (
            f"Worst cell: {_cell(then, cell)}. It looks beyond what is allowed, but there are too few episodes to show "
            "that. Run more, or narrow the ranges to it."
        )
    return f"Worst cell: {_cell(then, cell)}."


def _cell(then: Then, cell: CellFinding) -> str:
    values, per = (cell.estimate, *cell.bounds), ""
    if isinstance(then, RunRequirement):
        estimate, lower, upper = map(then.unit.show, values)
    else:
        estimate, lower, upper = (_in_units(value, then.tolerance) for value in values)
        if then.exposure in _PER:
            per = f" {_PER[then.exposure][1]}"
        elif then.exposure is Exposure.TIME_JUDGED:
            per = " of the time"
    episodes = counted(cell.episodes, "episode")
    return f"{in_words(cell.cell)}, with {estimate}{per} in {episodes} (bounds: {lower} to {upper})"


def _average(then: RunRequirement, finding: Finding, totals: Totals) -> str:
    estimate, lower, upper = map(then.unit.show, (finding.estimate, *finding.bounds))
    bounds = "" if totals.fixed else f" over {counted(totals.episodes, 'episode')} (95% bounds: {lower} to {upper})"
    cap = next((one.highest for one in AVERAGES if one.name == then.average), math.inf)
    capped = f" Anything above {then.unit.show(cap)} counts as that much." if math.isfinite(cap) else ""
    return f"{then.average.capitalize()} was {estimate}{bounds}.{capped}"


def _never_judged(result: Result) -> str:
    tally, episodes = result.tally, counted(result.totals.episodes, "episode")
    if not tally.given:
        return f"Never triggered: the Given never held in {episodes}, so nothing was checked."
    if tally.when:
        return (
            f"Triggered {counted(tally.when, 'time')}, but never with an outcome: the episode ended, or was still "
            "settling, first. Shorten the window or the settling time."
        )
    return (
        f"Never triggered. The Given held in {tally.given_episodes.count:,} of {episodes}, but the When never did. "
        "If that is a choice of the agent's, and avoiding it is enough, tag the scenario @may-not-occur."
    )


def _unjudged(tally: ThenTally, finding: Finding) -> str:
    if finding.doubt is Doubt.MOSTLY_UNFINISHED:
        triggers = counted(tally.counts.unfinished + tally.finished, "trigger")
        return (
            f"Mostly unfinished: for {tally.counts.unfinished:,} of {triggers} the episode ended before the window "
            "did. Shorten the window, or lengthen the episodes."
        )
    return (
        f"Nothing to measure in {counted(tally.triggered.count, 'triggered episode')}: there never was such a vehicle, "
        'or "unless" or "until" excused every tick. So this could not have failed.'
    )


def _avoided(result: Result) -> str:
    tally = result.tally
    occurred = f"The Given held in {tally.given_episodes.count:,} of {counted(result.totals.episodes, 'episode')}"
    if tally.when_episodes:
        return f"{occurred}, and the agent avoided the When in all but {tally.when_episodes:,}."
    return f"{occurred}, and the agent always avoided the When."


def _repeats(totals: Totals) -> str:
    if totals.fixed:
        return "This is a fixed test point: every seed gives this one episode, so there is no bound."
    if totals.driven.distinct < totals.episodes:
        return f"Only {totals.driven.distinct:,} of the episodes differ, and identical ones count once towards a pass."
    return ""


def _how_often(counts: Counts, when: int) -> str:
    triggered = counted(counts.triggered_episodes, "triggered episode")
    if not counts.violations:
        return f"Never violated in {counted(when, 'decision')} of {triggered}."
    decisions = counted(when, "decision")
    return f"Violated at {counts.violations:,} of {decisions}, in {counts.violating_episodes:,} of {triggered}."


def _rate(then: Requirement, finding: Finding, totals: Totals) -> str:
    tolerance = then.tolerance
    estimate, lower, upper = (_in_units(value, tolerance) for value in (finding.estimate, *finding.bounds))
    bounds = "" if totals.fixed else f" (95% bounds: {lower} to {upper})"
    if tolerance is None and totals.fixed:
        return ""
    if tolerance is None and finding.verdict is not Verdict.FAILED:
        return f"The rate is at most {upper}{' of those episodes' if finding.of_given else ''} (95% confidence)."
    if tolerance is None:
        return f"That is {estimate}{bounds}."
    per = _PER[tolerance.exposure][1] if tolerance.exposure in _PER else f"of {tolerance.exposure.value}"
    if finding.of_given and tolerance.exposure in (Exposure.TRIGGERED_EPISODES, Exposure.TIME_JUDGED):
        per += " with the Given"
    lead = "Violations were" if finding.of_given else "That is"
    return f"{lead} {estimate} {per}{bounds}, where {_in_units(tolerance.rate, tolerance)} is tolerated."


def _in_units(rate: float, tolerance: Tolerance | None) -> str:
    return figure(rate * _PER[tolerance.exposure][0]) if tolerance and tolerance.exposure in _PER else percent(rate)


def _example(tally: ThenTally) -> str:
    example = tally.counterexample
    return f"Example: seed {example.seed} at {example.seconds:.2f} s, {example.measured}." if example else ""


def _margins(tally: ThenTally) -> list[str]:
    return [_margin(one.worst) for one in tally.margins if one.worst.margin < math.inf and not _is_contact(one.worst)]


def _is_contact(margin: Margin) -> bool:
    """That the clearance was zero in a collision goes without saying."""
    return margin.comparison.quantity == "the clearance" and margin.margin == margin.value == 0


def _margin(margin: Margin) -> str:
    show = margin.comparison.unit.show
    return (
        f"Worst margin: {show(margin.margin)} ({margin.comparison.quantity} was {show(margin.value)}, "
        f"seed {margin.seed} at {margin.seconds:.2f} s)."
    )


def limit_of(then: Then) -> Limit:
    if isinstance(then, RunRequirement):
        is_upper = then.relation.sign < 0
        return Limit(value=then.value, is_upper=is_upper, scale=1 / then.unit.size, unit=then.unit.symbol, of="")
    rate = then.tolerance.rate if then.tolerance else 0
    if then.exposure in _PER:
        return Limit(value=rate, is_upper=True, scale=_PER[then.exposure][0], unit=_PER[then.exposure][1], of="")
    among = then.tolerance.exposure.value if then.tolerance else "episodes"
    return Limit(value=rate, is_upper=True, scale=100, unit="%", of=among)


def what_would_settle(finding: Finding) -> str:
    if finding.doubt in (None, Doubt.UNJUDGED_ACCIDENTS, Doubt.IMPOSSIBLE_BRAKING):  # whose message says it
        return ""
    if not finding.doubt.may_lift:
        return 'More of the same would show nothing. Vary the episodes, with traffic or a range such as "40 to 60 m".'
    cause = "The bounds leave it open"
    if finding.doubt is Doubt.TOO_RARE:
        cause = f"Fewer than {ENOUGH_EPISODES} episodes had the situation and something to measure"
    if finding.episodes_needed is None and finding.doubt is Doubt.TOO_RARE:
        return f"{cause}. Run more episodes."
    if finding.episodes_needed is None:
        return f"{cause}, and the value is too close to the limit for any number of episodes to settle it."
    return f"{cause}: at this rate, {finding.episodes_needed:,} episodes would settle it."


def unjudged_accidents(collisions: int, departures: int, episodes: int) -> list[str]:
    """What happened in the episodes of a run that none of its scenarios limits."""
    kinds = {"collided": (collisions, "collide"), "left the road": (departures, "leave the road")}
    return [
        f"{happened} in {count:,} of {counted(episodes, 'episode')}, and no scenario limits that at every decision. "
        f'Add one with "Then the agent does not {verb}"'
        for happened, (count, verb) in kinds.items()
        if count
    ]
