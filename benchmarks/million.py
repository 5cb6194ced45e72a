"""Times behave and notes its peak memory: python -m benchmarks.million [highway|merge|roundabout|intersection ...]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.jobs import AGENT
from tests.projects import PAPER


def run(example, episodes):
    with tempfile.TemporaryDirectory() as out:
        features = [*PAPER, "-D", f"agents={AGENT}"] if example == "highway" else [f"examples/{example}"]
        arguments = [*features, "-D", f"episodes={episodes}", "-D", f"out={out}"]
        started = time.perf_counter()
        behave = subprocess.Popen(
            [sys.executable, "-m", "behave", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        usage = os.wait4(behave.pid, 0)[2]
        seconds, row = time.perf_counter() - started, json.loads(Path(out, "summary.json").read_text())["results"][0]
    work = f"{example}, {row['episodes']:,} episodes, {row['decisions']:,} decisions"
    print(f"{work}: {seconds:.1f} s, largest process {usage.ru_maxrss / 1024:.0f} MB", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("highway", "merge", "roundabout", "intersection"):
        for count in (100_000, 1_000_000):
            run(name, count)
