"""How often the confidence bounds and the sequential rule are wrong: python -m benchmarks.bounds [cells [REPEATS]]"""

import sys

from roadworthy.evaluation.options import Options
from tests import coverage


def main():
    print("Each figure must be at most 0.05: too high a lower bound or a wrong pass, then the opposite.")
    for rate in (0.002, 0.02, 0.3):
        print(f"rate of episodes {rate}, 1,000 episodes:", coverage.rate_misses(rate, 1_000, 20_000))
    for case in coverage.RATIOS:
        print(f"{case}, 1,000 episodes:", coverage.ratio_misses(case, 1_000, 1_000))
    for ranges in (2, 7):
        print(f"an average at its limit in {ranges} ranges fails:", coverage.average_failures(ranges, 3_000, 500))
    for rate in (0.001, 0.02):
        print(
            f"episodes=auto, true rate at a tolerance of {rate}:", coverage.sequential_errors(rate, 1_000_000, 10_000)
        )
    for choosing in (0.001, 0.05):
        errors = coverage.sequential_errors(0.001, 1_000_000, 10_000, "of all episodes", choosing)
        print(f"0.001 of all episodes with @may-not-occur, and a When in {choosing} of them:", errors)


def cells(repeats=200):
    print("With cells, the shares of runs that pass, pass with a warning, and fail.")
    auto = Options(episodes="auto", max_episodes=256_000).analyses()
    for ranges in (2, 7):
        for corner in (None, *coverage.CORNERS):
            runs = {"0.1%, 30,000": (0.001, [30_000]), "1%, 3,000": (0.01, [3_000]), "0.1%, auto": (0.001, auto)}
            endings = {
                name: coverage.cell_endings(tolerance, ranges, analyses, repeats, corner)
                for name, (tolerance, analyses) in runs.items()
            }
            print(f"{ranges} ranges, {corner or 'at the tolerance everywhere'}:", endings, flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["cells"]:
        cells(*map(int, sys.argv[2:]))
    else:
        main()
