"""Reckless agents behind the shield, on the road of published shields: python -m benchmarks.reckless [EPISODES]"""

import json
import sys

import numpy as np

import roadworthy
from benchmarks.shield import FEATURE
from roadworthy.core.trace import Command

LEFT, IDLE, RIGHT, FASTER, SLOWER = Command
LANES, LANE_WIDTH = 3, 4.0
CONFIG = {
    "lanes_count": LANES,
    "action": {"type": "DiscreteMetaAction", "target_speeds": list(range(0, 41, 5))},
    "observation": {"type": "Kinematics", "vehicles_count": 8, "normalize": False},
}
_PRESENT, _X, _Y = range(3)  # the agent's own place is absolute, and the others' relative to it


def always_faster(observations):
    return np.full(len(observations), FASTER)


def weaving(observations):
    """Full speed, and a lane change on half of the road's length."""
    own = observations[:, 0]
    stretch = (own[:, _X] // 30).astype(int) % 8
    return np.array([FASTER, LEFT, FASTER, RIGHT, FASTER, RIGHT, FASTER, LEFT])[stretch]


def overtaking(observations):
    """Full speed, and the lane with the most room ahead, whoever is beside or behind."""
    own, others = observations[:, 0], observations[:, 1:]
    ahead = np.where((others[..., _PRESENT] > 0) & (others[..., _X] > 0), others[..., _X], 300.0)
    lane, shifts = np.rint(own[:, _Y] / LANE_WIDTH), np.rint(others[..., _Y] / LANE_WIDTH)
    room = [
        np.where(shifts == side, ahead, 300.0).min(axis=1) * (lane + side >= 0) * (lane + side < LANES)
        for side in (-1, 0, 1)
    ]
    best = np.argmax(room, axis=0)
    return np.where((room[IDLE] < 60) & (best != IDLE), best, FASTER)


def main(episodes=10_000):
    print("| agent | decisions per second | collisions | with the shield | speed with it, m/s |")
    print("| --- | --- | --- | --- | --- |")
    for agent in (always_faster, weaving, overtaking, "random"):
        for rate in (1, 2, 5):
            config = CONFIG | {"policy_frequency": rate, "simulation_frequency": 10 if rate == 2 else 5}
            table = "".join(f"| {name} | {json.dumps(value)} |\n" for name, value in config.items())
            feature = FEATURE.replace("    When", f"Given the road settings:\n| setting | value |\n{table}When")
            settings = {"road": "highway-fast-v0", "seed": "fresh", "evidence": False, "batched": callable(agent)}
            (bare,) = roadworthy.evaluate(agent, feature, episodes=1_000, **settings).rows
            (row,) = roadworthy.evaluate(agent, feature, episodes=episodes, shield=True, **settings).rows
            cells = [getattr(agent, "__name__", agent), rate, f"{bare.collisions / bare.episodes:.0%}"]
            print("|", " | ".join(map(str, [*cells, row.collisions, f"{row.mean_speed:.1f}"])), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
