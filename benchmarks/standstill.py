"""Where vehicles stop, each engine left to itself: python -m benchmarks.standstill [EPISODES]"""

import sys

from scipy.stats import binomtest

import roadworthy

FEATURE = "Feature: F\nScenario: S\nThen the agent does not collide\n"
ROADS = ("intersection-v0", "roundabout-v0", "u-turn-v0")


def rate(episodes):
    bounds = binomtest(int(episodes["collided"].sum()), len(episodes)).proportion_ci()
    return f"{episodes['collided'].mean():.1%} ({bounds.low:.1%} to {bounds.high:.1%})"


def main(count=300):
    print("| road | collisions, compiled | on highway-env | the same length and ending |\n|" + " --- |" * 4)
    for road in ROADS:
        ours, theirs = (
            roadworthy.evaluate("random", FEATURE, road=road, episodes=count, engine=engine, evidence=False).episodes
            for engine in ("compiled", "highway-env")
        )
        same = ((ours["collided"] == theirs["collided"]) & (ours["decisions"] == theirs["decisions"])).sum()
        print(f"| `{road}` | {rate(ours)} | {rate(theirs)} | {same} of {count} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
