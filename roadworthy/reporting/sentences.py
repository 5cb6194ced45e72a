"""Findings in plain words, the same on the console, in summary.json and in Allure."""

import math

from roadworthy.campaign.result import Result
from roadworthy.language.constraint import Exposure, Requirement, RunRequirement, Then, Tolerance
from roadworthy.monitoring.profile import CIRCUMSTANCES
from roadworthy.monitoring.tally import Counts, Margin, ThenTally
from roadworthy.monitoring.verdict import ENOUGH_EPISODES, Finding, Verdict
from roadworthy.reporting.terminal import counted

INCONCLUSIVE = "Inconclusive: "  # starts the message by which Allure sorts a test into that category

_NOTABLE = 0.1  # an excess of this share of the violations is worth a mention
_PER = {Exposure.DISTANCE: (1e6, "per 1,000 km"), Exposure.DURATION: (3600.0, "per hour")}


def figure(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if not math.isfinite(value) or value == 0:
        return f"{value:g}"
    decimals = max(0, 2 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float) -> str:
    return f"{figure(100 * share)}%"


def plain_verdict(result: Result) -> str:
    """One sentence, without the statistics."""
    counts, agent, episodes = result.tally.counts, result.agent, counted(result.totals.episodes, "episode")
    broke = f"broke this constraint in {counts.violating_episodes:,} of {episodes}"
    match result.verdict:
        case Verdict.FAILED:
            return f"Failed: {agent} {broke if counts.violations else f'missed this requirement over {episodes}'}."
        case Verdict.PASSED if counts.violations:
            return f"Passed: {agent} {broke}, which is within its tolerance."
        case Verdict.PASSED:
            return f"Passed: {agent} kept to this constraint over {episodes}."
        case Verdict.INCONCLUSIVE:
            return f"Inconclusive: {episodes} do not show whether {agent} keeps to this constraint."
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
        f'"{step.text}": ' * (len(steps) > 1) + explain(result, place)
        for place, step in enumerate(steps)
        if result.findings[place].verdict is result.verdict
    )


def explain(result: Result, place: int) -> str:
    """The finding of one Then."""
    then, tally, finding = (result.scenario.constraint.thens[place], result.tally.thens[place], result.findings[place])
    if isinstance(then, RunRequirement):
        sentences = [_average(then, finding, result.totals.episodes)]
    elif not tally.counts.triggered_episodes:
        return _never_judged(result, finding)
    else:
        sentences = [
            _how_often(tally.counts, result.tally.when),
            _rate(then, finding),
            _example(tally),
            *_margins(tally),
        ]
    return " ".join(filter(None, [*sentences, _what_would_settle(then, tally.counts, finding)]))


def _average(then: RunRequirement, finding: Finding, episodes: int) -> str:
    estimate, lower, upper = map(then.unit.show, (finding.estimate, *finding.bounds))
    over = counted(episodes, "episode")
    return f"{then.average.capitalize()} was {estimate} over {over} (95% bounds: {lower} to {upper})."


def _never_judged(result: Result, finding: Finding) -> str:
    tally, episodes = result.tally, counted(result.totals.episodes, "episode")
    occurred = f"The Given held in {tally.given_episodes:,} of {episodes}"
    if finding.verdict is Verdict.PASSED:
        return (
            f"{occurred}, and the agent always avoided the When. It would occur in at most "
            f"{percent(finding.bounds.upper)} of such episodes (95% confidence)."
        )
    if not tally.given:
        return f"Never triggered: the Given never held in {episodes}, so nothing was checked."
    if tally.when:
        return (
            f"Triggered {counted(tally.when, 'time')}, but never with an outcome: the episode ended, or was still "
            "settling, first. Shorten the window or the settling time."
        )
    if result.scenario.constraint.may_not_occur:
        return f"Never triggered. {occurred}, and @may-not-occur needs {ENOUGH_EPISODES}. Run more episodes."
    return f"Never triggered. {occurred}, but the When never did. If avoiding it is enough, tag it @may-not-occur."


def _how_often(counts: Counts, when: int) -> str:
    triggered = counted(counts.triggered_episodes, "triggered episode")
    if not counts.violations:
        return f"Never violated in {counted(when, 'decision')} of {triggered}."
    decisions = counted(when, "decision")
    return f"Violated at {counts.violations:,} of {decisions}, in {counts.violating_episodes:,} of {triggered}."


def _rate(then: Requirement, finding: Finding) -> str:
    tolerance = then.tolerance
    if tolerance is None and finding.verdict is Verdict.PASSED:
        return f"The rate is at most {percent(finding.bounds.upper)} (95% confidence)."
    estimate, lower, upper = (_in_units(value, tolerance) for value in (finding.estimate, *finding.bounds))
    if tolerance is None:
        return f"That is {estimate} (95% bounds: {lower} to {upper})."
    per = _PER[tolerance.exposure][1] if tolerance.exposure in _PER else f"of {tolerance.exposure.value}"
    tolerated = _in_units(tolerance.rate, tolerance)
    return f"That is {estimate} {per} (95% bounds: {lower} to {upper}), where {tolerated} is tolerated."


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


def _what_would_settle(then: Then, counts: Counts, finding: Finding) -> str:
    if finding.verdict is not Verdict.INCONCLUSIVE:
        return ""
    of_all = isinstance(then, Requirement) and then.tolerance and then.tolerance.exposure is Exposure.ALL_EPISODES
    too_rare = of_all and counts.triggered_episodes < ENOUGH_EPISODES
    cause = f"Fewer than {ENOUGH_EPISODES} episodes triggered it" if too_rare else "The bounds leave it open"
    if finding.episodes_needed is None:
        return f"{cause}, and the value is too close to the limit for any number of episodes to settle it."
    return f"{cause}: at this rate, {finding.episodes_needed:,} episodes would settle it."
