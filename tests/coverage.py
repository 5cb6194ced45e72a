"""Simulations of how often the bounds and the sequential rule are wrong, where the truth is known."""

import numpy as np

from roadworthy.evaluation.options import Options
from roadworthy.monitoring.bounds import Ranges, Ratio, clopper_pearson
from roadworthy.monitoring.repeats import Episodes
from roadworthy.monitoring.tally import Counts, Tally, ThenTally, Totals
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
