"""Collisions outside the release agent's domain, with and without the shield: python -m benchmarks.outside"""

from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.evaluation.running.evaluation import Evaluation
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import scenario

EPISODES = 5_000
AGENTS = "models/release.zip,models/release.zip+shield,idm"
TRAFFIC = ["6 lanes", "a traffic density of 1.5", "a traffic density of 2"]


def main():
    options = Options(agents=AGENTS, episodes=EPISODES, seed=5_000_000)
    scenarios = [scenario(f"Given {traffic}; Then the agent does not collide") for traffic in TRAFFIC]
    with Evaluation(make_plan(scenarios, options, STANDARD), confirm=False) as evaluation:
        for result in evaluation.results():
            totals = result.totals
            print(
                f"{result.scenario.text.steps[0].text:26}{result.agent:16}"
                f"collisions {totals.collisions / totals.episodes:.2%}, {totals.mean_speed:.1f} m/s",
                flush=True,
            )


if __name__ == "__main__":
    main()
