"""Roadworthy on highway-v0 beside highway-env and PyDSMC, in one run: python -m benchmarks.speed"""

import contextlib
import io
import tempfile
import time

import gymnasium
import pydsmc
import torch
from rich.console import Console
from rich.table import Table
from stable_baselines3 import PPO

import roadworthy
from benchmarks.jobs import AGENT, BATCH, TEN, one_core, per_second, random_actions, variations, whole_job


def stepping(**settings):
    env = roadworthy.make_vec("highway-v0", BATCH, config=settings)
    env.reset()
    return per_second(env.step, random_actions(env.single_action_space), 3)


def plain_loop(episodes):
    """What a user would write with Gymnasium and Stable-Baselines3."""
    env, model, decisions = gymnasium.make("highway-v0"), PPO.load(AGENT), 0
    started = time.perf_counter()
    for seed in range(episodes):
        (observation, _), over = env.reset(seed=seed), False
        while not over:
            observation, _, terminated, truncated, _ = env.step(model.predict(observation, deterministic=True)[0])
            decisions, over = decisions + 1, terminated or truncated
    return decisions / (time.perf_counter() - started)


class WithoutInfo(gymnasium.Wrapper):
    """PyDSMC cannot read the nested info of highway-env."""

    def step(self, action):
        return *self.env.step(action)[:4], {}

    def reset(self, **arguments):
        return self.env.reset(**arguments)[0], {}


def pydsmc_job(episodes):
    """With one property, the chance of a crash."""
    lengths, model = [], PPO.load(AGENT)

    def crashed(_, steps):
        lengths.append(len(steps))
        return float(steps[-1].terminated)

    with tempfile.TemporaryDirectory() as logs, contextlib.redirect_stderr(io.StringIO()):
        envs = pydsmc.create_eval_envs(
            num_threads=1,
            num_envs_per_thread=1,
            env_seed=0,
            gym_id="highway-v0",
            wrappers=[WithoutInfo],
            vecenv_cls=gymnasium.vector.SyncVectorEnv,
        )
        evaluator = pydsmc.Evaluator(env=envs, log_dir=logs)
        evaluator.register_property(
            pydsmc.create_custom_property(name="crash", check_fn=crashed, binomial=True, bounds=(0, 1))
        )
        started = time.perf_counter()
        evaluator.eval(
            agent=model,
            episode_limit=episodes,
            num_initial_episodes=episodes,
            num_episodes_per_policy_run=episodes,
            deterministic=True,
        )
        return sum(lengths) / (time.perf_counter() - started)


def main():
    torch.set_num_threads(1)
    with one_core():
        ours, crowded = stepping(), stepping(vehicles_count=500)
        job = whole_job(TEN, 8_000)
        one, fifty = whole_job(TEN[:1], 4_000), whole_job(variations(50), 4_000)
        plain, statistical = plain_loop(4), pydsmc_job(1)
    both, reference = whole_job(TEN, 8_000, workers=2), whole_job(TEN, 4, workers=2, engine="highway-env")
    table = Table("work", "decisions/s", "against", "decisions/s", "ratio")
    for work, speed, against, other, ratio in [
        ("the whole job", job, "stepping", ours, None),
        ("the whole job, two cores", both, "one core", job, None),
        ("500 vehicles: time per vehicle", crowded, "50 vehicles", ours, (ours * 51) / (crowded * 501)),
        ("fifty scenarios: time", fifty, "one scenario", one, one / fifty),
        ("the whole job", job, "a plain loop on highway-env", plain, None),
        ("the whole job", job, "PyDSMC on highway-env", statistical, None),
        ("engine=highway-env, two cores", reference, "a plain loop on highway-env", plain, None),
    ]:
        table.add_row(work, f"{speed:,.1f}", against, f"{other:,.1f}", f"{ratio or speed / other:,.2f}")
    Console(width=130).print(table)


if __name__ == "__main__":
    main()
