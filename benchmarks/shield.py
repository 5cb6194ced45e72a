"""Agents with and without the shield: python -m benchmarks.shield [EPISODES [AGENTS [ROAD [SEED]]]]"""

import sys
import time

import roadworthy
from roadworthy.agents.discovery import find_agents

FEATURE = """Feature: Shield
  Scenario: No collision
    When the agent decides
    Then the agent does not collide
"""


def measure(agent, **settings):
    """The row of the summary, and the decisions per second on one core."""
    started = time.process_time()
    (row,) = roadworthy.evaluate(agent, FEATURE, evidence=False, **settings).summary["results"]
    return row, row["decisions"] / (time.process_time() - started)


def main(episodes=30_000, agents="models/study", road="highway-v0", seed="fresh"):
    settings = {"episodes": episodes, "road": road, "seed": seed}
    print("| agent | collisions | with the shield | speed, m/s | with the shield | interventions | pace |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for agent in map(str, find_agents(agents)):
        measure(agent, shield=True, **settings | {"episodes": 10})  # so that no pace includes compiling
        (bare, bare_pace), (row, pace) = measure(agent, **settings), measure(agent, shield=True, **settings)
        collisions = [f"{one['collisions'] / one['episodes']:.3%}" for one in (bare, row)]
        speeds = [f"{one['mean_speed']:.2f}" for one in (bare, row)]
        shares = f"{row['interventions'] / row['decisions']:.1%}", f"{pace / bare_pace:.0%}"
        print("|", " | ".join([bare["agent"], *collisions, *speeds, *shares]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
