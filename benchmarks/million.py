"""Times behave on the paper's road, and notes its peak memory: python -m benchmarks.million [EPISODES ...]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.jobs import AGENT
from tests.projects import PAPER


def run(episodes):
    with tempfile.TemporaryDirectory() as out:
        arguments = [*PAPER, "-D", f"agents={AGENT}", "-D", f"episodes={episodes}", "-D", f"out={out}"]
        started = time.perf_counter()
        behave = subprocess.Popen(
            [sys.executable, "-m", "behave", *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        usage = os.wait4(behave.pid, 0)[2]
        seconds, row = time.perf_counter() - started, json.loads(Path(out, "summary.json").read_text())["results"][0]
    work = f"{row['episodes']:,} episodes, {row['decisions']:,} decisions"
    print(f"{work}: {seconds:.1f} s, largest process {usage.ru_maxrss / 1024:.0f} MB", flush=True)


if __name__ == "__main__":
    for count in sys.argv[1:] or (1_000, 100_000, 1_000_000):
        run(count)
