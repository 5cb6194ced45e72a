"""Steps randomly drawn episodes on both engines, tick by tick: python -m benchmarks.agreement [EPISODES]"""

import sys
from collections import Counter
from contextlib import closing

import numpy as np

from roadworthy.evaluation.options import available_cores
from roadworthy.evaluation.workers import Workers
from roadworthy.simulation.lockstep import Disagreement, run_in_lockstep
from roadworthy.simulation.road import make_road
from tests.random_roads import KINDS, random_actions, random_road

FULL_SIZE_EVERY = 49  # episodes, of which one is on highway-v0 as it comes


def one_episode(number):
    rng, kind = np.random.default_rng(number), KINDS[number % len(KINDS)]
    full_size = number % FULL_SIZE_EVERY == 0
    road = make_road("highway-v0") if full_size else random_road(rng, kind)
    try:
        return run_in_lockstep(road, number, random_actions(rng, road, "standstill" if full_size else kind))
    except Disagreement as disagreement:
        return disagreement


def main(episodes=2_000):
    with closing(Workers(available_cores())) as workers:
        outcomes = list(workers.map(one_episode, ((number,) for number in range(episodes))))
    disagreements = [outcome for outcome in outcomes if isinstance(outcome, Disagreement)]
    agreements = [vars(outcome) for outcome in outcomes if outcome not in disagreements]
    print(*disagreements, f"{len(agreements)} of {episodes} episodes agree.", sep="\n")
    print(f"largest difference: {max(agreement.pop('largest_difference') for agreement in agreements):.1e}")
    for name, total in sum(map(Counter, agreements), Counter(tied_pushes=0)).items():
        print(f"{name.replace('_', ' ')}: {total:,}")
    return bool(disagreements)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
