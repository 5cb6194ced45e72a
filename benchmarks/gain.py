"""The release agent beside plain PPO, also in traffic that neither trained in: python -m benchmarks.gain PLAIN.zip"""

import sys

from roadworthy.evaluation.evaluation import Evaluation
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.plan import make_plan
from roadworthy.monitoring.bounds import clopper_pearson
from roadworthy.monitoring.terms import STANDARD
from tests.scenes import scenario

EPISODES = 10_000
TRAFFIC = ["4 lanes", "a traffic density of 0.7", "a traffic density of 1.5", "2 lanes", "3 lanes", "6 lanes"]
HEADWAY = "Then the time headway is at least 1 s after the first 3 s 98% of the time"


def main(plain):
    options = Options(agents=f"models/release.zip,{plain}", episodes=EPISODES, seed=5_000_000)
    plan = make_plan([scenario(f"Given {traffic}; {HEADWAY}") for traffic in TRAFFIC], options, STANDARD)
    with Evaluation(plan, confirm=False) as evaluation:
        for result in evaluation.results():
            totals = result.totals
            lower, upper = clopper_pearson(totals.collisions, totals.episodes)
            print(
                f"{result.scenario.text.steps[0].text:26}{result.agent:10}"
                f"collisions {totals.collisions / EPISODES:.2%} "
                f"({lower:.2%} to {upper:.2%}), headway below 1 s {result.findings[0].estimate:.2%} of the time, "
                f"{totals.mean_speed:.1f} m/s, reward {totals.mean_reward:.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
