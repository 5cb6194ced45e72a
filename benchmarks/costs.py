"""What seven scenarios' costs take from the speed of make_vec and CostWrapper: python -m benchmarks.costs"""

import time

import gymnasium
import numpy as np

import roadworthy
from tests.projects import PAPER

ROUNDS, STEPS = 7, 40
LONG_EPISODE = 3_000  # decisions


def seconds_of(env, actions):
    start = time.process_time()
    for chosen in actions:
        env.step(chosen)
    return time.process_time() - start


def compare(road, size, api):
    """The two take turns, so that a busy machine slows both alike."""
    envs = [roadworthy.make_vec(road, size, api=api, features=features) for features in (None, PAPER)]
    actions = np.random.default_rng(0).integers(5, size=(ROUNDS + 1, STEPS, size))
    for env in envs:
        env.reset()
    plain, costed = np.array([[seconds_of(env, batch) for env in envs] for batch in actions])[1:].T
    rates = (STEPS * size / np.median(seconds) for seconds in (plain, costed))
    print(
        f"{road:16}{api:10}{size:6,} envs {next(rates):10,.0f} steps/s without {next(rates):10,.0f} with"
        f"   ratio {np.median(plain / costed):.2f}"
    )


def wrapper_seconds():
    """[decision]: the time that CostWrapper spends on the costs, on an empty road."""
    config = {"duration": LONG_EPISODE, "vehicles_count": 0, "action": {"type": "DiscreteMetaAction"}}
    env = roadworthy.CostWrapper(gymnasium.make("highway_env:highway-fast-v0", config=config), PAPER)
    seconds, step = [], env._costs.step

    def timed(*arguments):
        start = time.process_time()
        costs = step(*arguments)
        seconds.append(time.process_time() - start)
        return costs

    env._costs.step = timed
    env.reset(seed=0)
    while not any(env.step(1)[2:4]):
        pass
    return seconds


def main():
    for road in ("highway-v0", "highway-fast-v0"):
        for api in ("gymnasium", "sb3"):
            for size in (64, 256, 1_024):
                compare(road, size, api)
    seconds = wrapper_seconds()
    early, late = 1e6 * np.median(seconds[10:210]), 1e6 * np.median(seconds[-200:])
    print(f"CostWrapper: {early:.0f} µs a step early, and {late:.0f} µs after {len(seconds):,} decisions")


if __name__ == "__main__":
    main()
