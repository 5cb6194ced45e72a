"""An agent behind the shield under each fault: python -m benchmarks.shield_faults [EPISODES [AGENT]]"""

import sys

import roadworthy
from benchmarks.shield import FEATURE

GIVENS = (
    ("traffic behind the agent as well",),
    ("a position error of 0.5 m",),
    ("vehicles are missed 10% of the time",),
    ("a ghost vehicle appears once per 10 s",),
    ("5% of commands are lost",),
    ("a perception delay of 0.6 s",),
    ("a perception delay of 0.6 s", "the shield's reaction delay is 0.6 s"),
    ("an actuator delay of 0.4 s",),
    ("an actuator delay of 0.4 s", "the shield's reaction delay is 0.4 s"),
    ("the road friction is 0.5",),
)


def main(episodes=2_000, agent="models/study/ppo-06.zip"):
    print("| Given | collisions with the shield |")
    print("| --- | --- |")
    for givens in GIVENS:
        feature = FEATURE.replace("    When", "".join(f"Given {step}\n" for step in givens) + "When")
        (row,) = roadworthy.evaluate(agent, feature, episodes=episodes, seed="fresh", evidence=False, shield=True).rows
        print(f"| {', and '.join(givens)} | {row.collisions / row.episodes:.2%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
