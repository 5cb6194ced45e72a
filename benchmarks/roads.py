"""Each compiled road beside EnvPool, in one run on one core: python -m benchmarks.roads [ROAD ...]"""

import sys
import tempfile
from pathlib import Path
from statistics import median

import envpool
import gymnasium
import torch
from stable_baselines3 import PPO

import roadworthy
from benchmarks.jobs import BATCH, one_core, per_second, random_actions, whole_job
from roadworthy.simulation.roads.road import make_road
from roadworthy.training.ppo import train
from roadworthy.training.recipes import Hyperparameters, Recipe

ROADS = ("highway-v0", "highway-fast-v0", "merge-v0", "roundabout-v0", "intersection-v0", "racetrack-v0")
ROUNDS, SECONDS = 7, 0.3  # the two take turns, since a shared machine's pace drifts
SCENARIOS = [
    "Then the agent does not collide",
    "Then the agent does not leave the road",
    "Given the speed is above 5 m/s; Then the gap ahead is at least 4 m",
    "Then the time to collision is at least 1 s 99% of the time",
    "Then the average speed is at least 5 m/s",
]
CROSSING = "Then the time to collision with crossing traffic is at least 1 s"
PICTURE = {"observation_shape": (128, 64), "stack_size": 4, "weights": [0.2989, 0.587, 0.114], "scaling": 1.75}


def stepping(road_id):
    """Decisions per second, ours and EnvPool's. Both spend a step on each reset, which counts as a decision."""
    envs = roadworthy.make_vec(road_id, BATCH), envpool.make(road_id, "gymnasium", num_envs=BATCH, num_threads=1)
    actions = random_actions(envs[0].single_action_space)
    for env in envs:
        env.reset()
    rounds = [[per_second(env.step, actions, SECONDS) for env in envs] for _ in range(ROUNDS)]
    return [median(paces) for paces in zip(*rounds, strict=True)]


def trained(road_id, folder):
    return train(Recipe("trained", make_road(road_id, {}), Hyperparameters(net_arch=[64, 64])), folder)


def untrained(road_id, folder):
    """It soon crashes, and short episodes cost more to tally."""
    agent = folder / "untrained.zip"
    PPO("MlpPolicy", gymnasium.make(road_id), seed=0).save(agent)
    agent.with_suffix(".yaml").write_text(f"env: {road_id}\nconfig: {{}}\n")
    return agent


def job(road_id, decisions, make_agent):
    """Decisions per second over about so many, for an agent of two 64-unit layers."""
    texts = [*SCENARIOS, CROSSING] if road_id in ("roundabout-v0", "intersection-v0") else SCENARIOS
    with tempfile.TemporaryDirectory() as folder:
        agent = str(make_agent(road_id, Path(folder)))
        trial = roadworthy.evaluate(agent, f"Feature: A\nScenario: B\n{texts[0]}", road=road_id, episodes=100)
        return whole_job(texts, int(decisions / trial.episodes.decisions.mean()), agents=agent, road=road_id)


def pictures():
    """Decisions per second with a Grayscale observation on highway-v0, ours and highway-env's."""
    config = {"observation": {"type": "GrayscaleObservation", **PICTURE}}
    ours = roadworthy.make_vec("highway-v0", 16, config=config)
    theirs = gymnasium.make_vec("highway-v0", 1, config=config)
    actions = random_actions(ours.single_action_space)
    ours.reset(), theirs.reset()
    return per_second(ours.step, actions[:, :16], 3), per_second(theirs.step, actions[:, :1], 6)


def main(*roads):
    torch.set_num_threads(1)
    gymnasium.logger.min_level = gymnasium.logger.ERROR  # which would advise the newest version of each road
    print("| road | stepping | EnvPool | ratio | the whole job | of stepping | untrained |\n|" + " --- |" * 7)
    with one_core():
        for road_id in roads or ROADS:
            ours, pool = stepping(road_id)
            whole, early = (job(road_id, 2 * ours, make_agent) for make_agent in (trained, untrained))
            cells = f"{ours:,.0f} | {pool:,.0f} | {ours / pool:.1f} | {whole:,.0f} | {whole / ours:.2f}"
            print(f"| `{road_id}` | {cells} | {early / ours:.2f} |", flush=True)
        if not roads:
            ours, theirs = pictures()
            print(f"Grayscale: {ours:,.0f} decisions/s, {ours / theirs:.0f} times highway-env's {theirs:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
