"""Runs behave and the roadworthy command as a user would, in a forked process that spares the imports."""

import json
import os
import shutil
import sys
import textwrap
import traceback
from dataclasses import dataclass
from pathlib import Path

from roadworthy.simulation.driving import drive

ROOT = Path(__file__).parent.parent
STUDY = ROOT / "models" / "study"
PAPER = [ROOT / "features" / name for name in ("near_other_vehicles.feature", "ordinary_driving.feature")]
# A small road keeps the cross-check on highway-env short.
QUICK = ("-D", "road=highway-fast-v0", "-D", "episodes=20", "-D", "workers=1", "-D", "agents=always-idle")
QUICK += ("-D", "evidence=off")

NO_COLLISION = """
Feature: Safety
  Scenario: No collision
    When the agent decides
    Then the agent does not collide
"""
# So brief that even a careless agent has no accident in most episodes, which would make a pass inconclusive.
SPEED_LIMIT = """
Feature: Safety
  Scenario: Speed limit
    Given each episode lasts 4 s
    When the agent decides
    Then the speed is at most 30 m/s
"""
FULL_LENGTH = SPEED_LIMIT.replace("    Given each episode lasts 4 s\n", "")


def warm_up():
    import numpy as np
    import torch

    from roadworthy.agents.baselines import Random
    from roadworthy.monitoring.tallies.counting import tally_run
    from roadworthy.monitoring.terms.standard import STANDARD
    from roadworthy.simulation.compiled.engine import CompiledEngine
    from roadworthy.simulation.roads.road import make_road
    from tests.scenes import constraint

    torch.set_num_threads(1)  # these tests fork, and threads do not survive that
    road = make_road("highway-fast-v0")
    trace = drive(CompiledEngine(road), Random(road.action_space), np.arange(2))
    tally_run(trace, [constraint("Then the speed is below 20 m/s")], STANDARD)


@dataclass
class Outcome:
    status: int
    output: str
    out: Path

    @property
    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    @property
    def rows(self):
        return self.summary["results"]

    @property
    def verdicts(self):
        return [row["verdict"] for row in self.rows]

    @property
    def allure(self):
        tests = [json.loads(path.read_text()) for path in (self.out / "allure-results").glob("*-result.json")]
        return sorted(tests, key=lambda test: test["name"])

    def assert_refused(self, *fragments):
        """One clear message, no traceback, no simulation, and nothing left that could pass for a result."""
        assert self.status != 0
        for fragment in fragments:
            assert fragment in self.output, self.output
        assert "Traceback" not in self.output
        assert ": driving" not in self.output
        if (self.out / "summary.json").exists():
            assert set(self.verdicts) == {"error"}
            assert {test["status"] for test in self.allure} == {"broken"}


@dataclass
class Project:
    folder: Path

    @classmethod
    def like_ours(cls, folder):
        for name in ("behave.ini", "environment.py"):
            shutil.copy(ROOT / name, folder)
        shutil.copytree(ROOT / "steps", folder / "steps", ignore=shutil.ignore_patterns("__pycache__"))
        return cls(folder)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    def run(self, feature, *arguments, before=None):
        self.write("features/test.feature", feature)
        return self.behave("features", *QUICK, *arguments, before=before)

    def behave(self, *arguments, before=None):
        from behave.__main__ import main

        return self._forked(lambda: main([str(argument) for argument in arguments]), before)

    def roadworthy(self, *arguments, before=None):
        from roadworthy.cli import app

        return self._forked(lambda: app([str(argument) for argument in arguments]), before)

    def _forked(self, main, before):
        log = self.folder / "output.log"
        child = os.fork()
        if child == 0:
            status = 99
            try:
                os.chdir(self.folder)
                sys.stdout = sys.stderr = sys.__stderr__ = log.open("w", buffering=1)
                if before:
                    before()
                status = main()
            except SystemExit as stop:
                status = stop.code
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                os._exit(int(status or 0))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return Outcome(status, log.read_text(), self.folder / "reports")
