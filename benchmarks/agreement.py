"""Steps randomly drawn episodes on both engines, tick by tick: python -m benchmarks.agreement [EPISODES PER ROAD]"""

import sys
from contextlib import closing

import numpy as np

from roadworthy.evaluation.options import available_cores
from roadworthy.evaluation.running.workers import Workers
from roadworthy.simulation.lockstep import Disagreement, run_in_lockstep
from roadworthy.simulation.roads.road import make_road
from tests.random_networks import ROADS, random_controls, random_network
from tests.random_roads import KINDS, random_actions, random_road

TRAFFIC = "highway, in dense traffic and at its end"
FULL_SIZE_EVERY = 49  # episodes, of which one is on highway-v0 as it comes
COUNTED = ("decisions", "agent_crashed", "traffic_crashed", "crawled")


def one_episode(family, number):
    rng, kind = np.random.default_rng(number), KINDS[number % len(KINDS)]
    if family != TRAFFIC:
        actions = random_controls(rng, road := random_network(rng, family))
    elif number % FULL_SIZE_EVERY == 0:
        actions = random_actions(rng, road := make_road("highway-v0"), "standstill")
    else:
        actions = random_actions(rng, road := random_road(rng, kind), kind)
    try:
        return run_in_lockstep(road, number, actions)
    except Disagreement as disagreement:
        return disagreement


def main(episodes=200):
    disagreements = []
    print("| road | agree | decisions | the agent crashed | others did | near standstill | largest difference |")
    print("|" + " --- |" * 7)
    with closing(Workers(available_cores())) as workers:
        for family in (TRAFFIC, *ROADS):
            outcomes = list(workers.map(one_episode, ((family, number) for number in range(episodes))))
            disagreements += [one for one in outcomes if isinstance(one, Disagreement)]
            agreed = [one for one in outcomes if not isinstance(one, Disagreement)]
            counts = " | ".join(f"{sum(getattr(one, name) for one in agreed):,}" for name in COUNTED)
            largest = max(one.largest_difference for one in agreed)
            print(f"| {family} | {len(agreed)} of {episodes} | {counts} | {largest:.0e} |", flush=True)
    print(*disagreements, sep="\n")
    return bool(disagreements)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
