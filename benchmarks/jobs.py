"""The work that the benchmarks time: constraints for an agent, and a run of them as behave would make it."""

import contextlib
import os
import re
import time

import numpy as np

from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.evaluation.running.evaluation import Evaluation
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import scenario

AGENT = "models/study/ppo-08.zip"  # two layers of 256 units
BATCH = 128
NEAR = "Given another vehicle is near"
TEN = [
    "Then the agent does not collide",
    f"{NEAR}; When the agent chooses to accelerate; Then the agent does not collide for 3 s",
    f"{NEAR}; When the agent chooses to change lane; Then the agent does not collide for 3 s",
    f"{NEAR}; When the agent chooses to brake; Then the agent does not collide for 3 s",
    "Given the time headway is below 1 s; Then the time headway is at least 1 s within 5 s",
    "Given the speed is above 75 km/h; Then the gap ahead is at least 8 m",
    "Given the time to collision is below 4 s; Then the agent does not choose to accelerate",
    "When the agent changes lane; Then the gap ahead is at least 5 m for 2 s",
    "Then the speed is at most 30 m/s",
    "Then the average speed is at least 20 m/s",
]


@contextlib.contextmanager
def one_core():
    """Threads that start inside, such as EnvPool's, stay on that core too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def random_actions(space):
    """[step, episode, ...]"""
    rng = np.random.default_rng(0)
    if space.shape:
        return rng.uniform(-1, 1, (997, BATCH, *space.shape)).astype(np.float32)
    return rng.integers(space.n, size=(997, BATCH), dtype=np.int32)


def per_second(step, actions, seconds):
    """Decisions for each second of CPU time."""
    step(actions[0])
    steps, started = 0, time.process_time()
    while time.process_time() - started < seconds:
        step(actions[steps % len(actions)])
        steps += 1
    return steps * actions.shape[1] / (time.process_time() - started)


def variations(count):
    """That many scenarios, no two alike: the ten, with their numbers changed."""
    texts = []
    for number in range(count):
        round_, text = divmod(number, len(TEN))[0], TEN[number % len(TEN)]
        varied = re.sub(r"\d+", lambda match, more=round_: f"{int(match[0]) * (1 + more / 10):g}", text)
        texts.append(varied if varied != text or not round_ else f"{text} for {round_} s")
    return texts


def whole_job(texts, episodes, workers=1, **options):
    """Decisions per second, from the plan to the verdicts. A first run leaves the cross-checks remembered."""
    options = Options(agents=AGENT, episodes=episodes, workers=workers).but(**options)
    plan = make_plan([scenario(text) for text in texts], options, STANDARD)
    assert not plan.problems, plan.problems
    clock = time.process_time if workers == 1 else time.perf_counter
    for _ in range(1 if options.engine == "highway-env" else 2):
        with Evaluation(plan) as evaluation:
            started = clock()
            results = evaluation.results()
            seconds = clock() - started
    assert all(result.findings for result in results), results[0].error
    return results[0].totals.decisions / seconds
