"""Episodes until a first avoidable failure, by the hunt and by uniform sampling: python -m benchmarks.hunt

Most agents fail the shipped situations far more often than 1 in 1,000. So for each pair, one range is cut from
one end until a uniform sample shows the wanted rarity, and the cut that leaves the most of the space is used.
"""

from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from roadworthy.core.parameters import Span
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.language.features.project import read_features
from roadworthy.search.optimising import search
from roadworthy.search.problem import Problem

AGENTS = "models/release.zip,models/study/ppo-08.zip,models/study/ppo-07.zip,models/study/ppo-01.zip,always-brake"
SAMPLE = 40_000
RARITY = 3e-4
LEAST_FAILURES = 3  # in the sample, after the cut
REPEATS = 20
BUDGET = 20_000  # for one repeat; one that finds nothing counts as this


def rarer(problem, rng):
    """The quarry with one range cut, and a word on the cut; or None, and why there is no such cut."""
    ranges, stage = problem.space.ranges, problem.road.stage
    points = rng.random((SAMPLE, len(ranges)))
    violated, options = problem.try_points(points).violated, []
    for place, variable in enumerate(ranges):
        for flipped in (False, True):
            order = np.argsort(-points[:, place] if flipped else points[:, place])
            failures = violated[order].cumsum()
            kept = np.flatnonzero((failures >= LEAST_FAILURES) & (failures <= RARITY * np.arange(1, SAMPLE + 1)))
            options += [(kept[-1], variable, flipped, points[order[kept[-1]], place])] if len(kept) else []
    if not options:
        return None, f"{violated.mean():.3%} of uniform episodes fail, and no single cut makes that rare"
    _, variable, flipped, share = max(options, key=lambda option: option[0])
    low, high = variable.span
    cut = float(low + share * (high - low))
    span = Span(cut, high) if flipped else Span(low, cut)
    name, aspect = variable.name.rsplit(" ", 1)
    agent, *actors = (
        replace(one, **{aspect: span}) if one.name == name else one for one in (stage.agent, *stage.actors)
    )
    stage = replace(stage, agent=agent, actors=tuple(actors))
    return replace(
        problem, road=replace(problem.road, stage=stage)
    ), f"{variable.name} {span.low:.1f} to {span.high:.1f}"


def uniform(problem, rng):
    """The episodes until the first avoidable failure, and how many were run and failed in all."""
    failures = 0
    for start in range(0, BUDGET, 1_000):
        points = rng.random((1_000, len(problem.space.ranges)))
        violated = problem.try_points(points).violated
        failures += violated.sum()
        for row in np.flatnonzero(violated):
            if problem.failure_at(problem.values_at(points[row]), problem.seed).escape:
                return start + row + 1, start + 1_000, failures
    return BUDGET, BUDGET, failures


def main():
    features = read_features("situations")
    scenarios, vocabulary = features.scenarios, features.vocabulary
    for check in make_plan(scenarios, Options(agents=AGENTS), vocabulary).checks:
        run, rng = check.run, np.random.default_rng(0)
        pair = f"{Path(check.scenario.text.file).stem}, {run.agent.name}"
        problem, cut = rarer(Problem(run.road, run.policy, check.scenario.constraint, vocabulary, 0), rng)
        if problem is None:
            print(f"{pair}: {cut}", flush=True)
            continue
        waits, episodes, failures = zip(*(uniform(problem, rng) for _ in range(REPEATS)), strict=True)
        hunted = median(search(problem, BUDGET, rng, enough=1).first_avoidable or BUDGET for _ in range(REPEATS))
        print(
            f"{pair} ({cut}): 1 in {sum(episodes) / max(sum(failures), 1):,.0f} fails; uniform {median(waits):,.0f}, "
            f"hunt {hunted:,.0f}, ratio {hunted / median(waits):.3f}",
            flush=True,
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
