"""Simulations of how often the bounds and the sequential rule are wrong, where the truth is known."""

from dataclasses import replace

import numpy as np

from roadworthy.core.parameters import ParameterSpace, Range, Span
from roadworthy.core.streams import Stream
from roadworthy.evaluation.options import Options
from roadworthy.monitoring.statistics.bounds import Ranges, Ratio, clopper_pearson
from roadworthy.monitoring.statistics.cells import Placement
from roadworthy.monitoring.tallies.distinct_episodes import Episodes
from roadworthy.monitoring.tallies.tally import Counts, Tally, ThenTally, Totals
from roadworthy.monitoring.verdict import find
from tests.scenes import constraint


def _rare_but_long(rng, n):
    """One episode in a hundred is in violation all the time, which is the worst case for a normal interval."""
    return 600.0 * (rng.random(n) < 0.01), np.full(n, 600.0)


def _common_and_short(rng, n):
    judged = rng.integers(1, 601, n)
    return rng.binomial(judged, rng.beta(1, 19, n)), judged


def _crashes_per_metre(rng, n):
    crashed = rng.random(n) < 0.02
    return crashed, np.where(crashed, rng.uniform(0, 900, n), 900)


def _speed(rng, n):
    seconds = np.where(rng.random(n) < 0.1, 10.0, 40.0)
    return seconds * np.where(seconds < 40, 30, rng.uniform(18, 24, n)), seconds


# How to draw episodes, what is known of them beforehand, and the true ratio.
RATIOS = {
    "share of time, rare and long": (_rare_but_long, Ranges(0, 600, 600, 1), 0.01),
    "share of time, common and short": (_common_and_short, Ranges(0, 600, 600, 1), 0.05),
    "collisions per metre": (_crashes_per_metre, Ranges(0, 1, 1800), 0.02 / (0.98 * 900 + 0.02 * 450)),
    "average speed": (_speed, Ranges(0, 1800, 40, 45), (0.1 * 300 + 0.9 * 840) / 37),
}


def _misses(intervals, truth):
    lower, upper = np.array(intervals).T
    return float((lower > truth).mean()), float((upper < truth).mean())


def ratio_misses(case, episodes, repeats):
    """How often the lower bound is too high, and the upper one too low."""
    draw, ranges, truth = RATIOS[case]
    rng = np.random.default_rng(0)
    return _misses([Ratio.of(*draw(rng, episodes), ranges).interval() for _ in range(repeats)], truth)


def rate_misses(rate, episodes, repeats):
    events = np.random.default_rng(0).binomial(episodes, rate, repeats)
    return _misses([clopper_pearson(count, episodes) for count in events], rate)


def counted(violating, triggered, given):
    """The tally of a scenario with one trigger in each triggered episode."""
    counts = Counts(violating, 0, triggered, violating)
    then = ThenTally(counts, finished=triggered, triggered=Episodes(triggered))
    return Tally(given, triggered, Episodes(given), triggered, counts, (then,))


def sequential_errors(rate, cap, repeats, ending="of episodes", choosing=None):
    """How often episodes=auto ends in a pass, and in a failure, when the tolerance is exactly the true rate.

    With `choosing`, the scenario is @may-not-occur, and its When occurs in that share of the episodes. The rate is
    then of all episodes.
    """
    rng, analyses = np.random.default_rng(0), Options(episodes="auto", max_episodes=cap).analyses()
    then = f"Then the agent does not collide in at least {100 - 100 * rate:.6f}% {ending}"
    rule = constraint(f"When the agent brakes; {then}", ["may-not-occur"] if choosing else [])
    endings = []
    for _ in range(repeats):
        triggers = rng.binomial(np.diff([0, *analyses]), choosing or 1)
        violations = rng.binomial(triggers, rate / (choosing or 1))
        for size, triggered, events in zip(
            analyses, triggers.cumsum().tolist(), violations.cumsum().tolist(), strict=True
        ):
            verdict = find(rule, counted(events, triggered, size), Totals(Episodes(size)), len(analyses))[0].verdict
            if verdict != "inconclusive":
                break
        endings.append(verdict)
    return endings.count("passed") / repeats, endings.count("failed") / repeats


_SIDE = 0.05**0.5
# Each is a twentieth of the domain: where it begins along the first ranges, and how wide it is.
CORNERS = {
    "one range, at its end": ([0.0], 0.05),
    "one range, across a border": ([0.3625], 0.05),
    "a pair, at their ends": ([0.0, 0.0], _SIDE),
    "a pair, across borders": ([0.5 - _SIDE / 2 + 0.05] * 2, _SIDE),
}


def cell_endings(tolerance, ranges, analyses, repeats, corner=None):
    """The shares of runs that pass silently, that pass with a warning, and that fail.

    The true rate is the tolerance everywhere, or else ten times that in the corner and nothing elsewhere.
    """
    rng = np.random.default_rng(0)
    space = ParameterSpace(tuple(Range(str(n), Span(0, 1), "", False, Stream.named(str(n))) for n in range(ranges)))
    rule = constraint(f"Then the agent does not collide in at least {100 - 100 * tolerance:.6f}% of episodes")
    steps = np.diff([0, *analyses]).tolist()
    # The trials are placed once, since that takes most of the time. Violations are drawn apart from them.
    trials = [_placed(space, rng.random((step, ranges)), violating=False) for step in steps]
    start, width = CORNERS[corner] if corner else ([], 1)
    endings = []
    for _ in range(repeats):
        cells, events = None, 0
        for size, step, background in zip(analyses, steps, trials, strict=True):
            points = rng.random((rng.binomial(step, tolerance / 2 if corner else tolerance), ranges))
            points[:, : len(start)] = start + width * points[:, : len(start)]
            added = background + _placed(space, points, violating=True)
            cells, events = cells + added if cells else added, events + len(points)
            tally = counted(events, size, size)
            tally = replace(tally, thens=(replace(tally.thens[0], cells=cells),))
            (finding,) = find(rule, tally, Totals(Episodes(size)), len(analyses))
            if not finding.may_change:
                break
        endings.append("warned" if finding.verdict == "passed" and finding.cell.suspect else finding.verdict)
    return tuple(endings.count(ending) / repeats for ending in ("passed", "warned", "failed"))


def average_failures(ranges, episodes, repeats):
    """The share of runs that fail, as a whole or in a cell, when the true average is at its limit everywhere."""
    rng = np.random.default_rng(0)
    space = ParameterSpace(tuple(Range(str(n), Span(0, 1), "", False, Stream.named(str(n))) for n in range(ranges)))
    (draw, known, truth), driven, failures = RATIOS["average speed"], Episodes(episodes), 0
    rule = constraint(f"Then the average speed is at least {truth} m/s")
    for _ in range(repeats):
        x, y = draw(rng, episodes)
        cells = Placement.of(space, rng.random((episodes, ranges))).ratio(x, y, known)
        then = ThenTally(ratio=Ratio.of(x, y, known), triggered=driven, cells=cells)
        failures += find(rule, Tally(thens=(then,)), Totals(driven))[0].verdict == "failed"
    return failures / repeats


def _placed(space, points, *, violating):
    flags = np.full(len(points), violating)
    return Placement.of(space, points).share(flags, ~flags)
