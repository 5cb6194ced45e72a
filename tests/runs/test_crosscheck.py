"""Errors planted in the compiled engine must make the run refuse its own result."""

import functools
import os
import shutil
import subprocess
import sys

import pytest

import roadworthy
from roadworthy.simulation.compiled import worlds
from tests.projects import NO_COLLISION, QUICK, ROOT, SPEED_LIMIT, Outcome


def assert_result_refused(outcome):
    assert (outcome.status, outcome.verdicts) == (1, ["error"])
    assert "disagrees with highway-env" in outcome.output
    assert "-D engine=highway-env" in outcome.output


def test_an_edit_to_the_source_is_caught_although_the_engine_passed_before(project):
    assert project.run(SPEED_LIMIT).status == 0
    shutil.copytree(ROOT / "roadworthy", project.folder / "planted" / "roadworthy")
    source = project.folder / "planted/roadworthy/simulation/compiled/vehicles/idm.py"
    source.write_text(source.read_text().replace("speed * manner.time_gap", "speed * (manner.time_gap + 1e-4)"))
    environment = os.environ | {"PYTHONPATH": str(project.folder / "planted")}
    command = [sys.executable, "-m", "behave", "features", *QUICK]
    done = subprocess.run(command, cwd=project.folder, env=environment, capture_output=True, text=True)
    assert_result_refused(Outcome(done.returncode, done.stdout, project.folder / "reports"))


def test_an_engine_that_hides_collisions_is_caught(project):
    def plant():
        from roadworthy.simulation.compiled import kernels

        advance = kernels.advance

        def forgetful(scenes, *more):
            advance(scenes, *more)
            scenes["crashed"], more[-1].collided[:] = 0, False

        kernels.advance = forgetful

    assert_result_refused(project.run(NO_COLLISION, before=plant))


def test_an_error_that_only_the_counterexample_shows_is_caught_in_its_replay(project):
    def plant():
        from roadworthy.simulation.compiled import kernels

        start = kernels.start

        def faster_from_seed_500(scenes, worlds, rows, settings, seeds):
            start(scenes, worlds, rows, settings, seeds)
            scenes["speed"][rows[seeds[rows] >= 500], 0] += 0.01

        kernels.start = faster_from_seed_500

    outcome = project.run(NO_COLLISION, before=plant)
    assert outcome.verdicts == ["failed"], outcome.output
    assert_result_refused(project.run(NO_COLLISION, "-D", "seed=500", before=plant))


@pytest.mark.parametrize(
    ("road", "field", "change"),
    [
        ("intersection-v0", "priority", lambda old: -old),
        ("roundabout-v0", "radius", lambda old: old + 1e-4),
        ("merge-v0", "amplitude", lambda old: old * 1.0001),
        ("racetrack-v0", "speed_limit", lambda old: old * 0.5),
    ],
)
def test_an_error_in_a_network_is_caught(road, field, change, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    read = worlds._read_networks.__wrapped__

    def misread(*arguments):
        records = read(*arguments)
        records["lanes"][field] = change(records["lanes"][field])
        return records

    text = "Feature: F\nScenario: S\nThen the speed is at most 41 m/s\n"
    assert roadworthy.evaluate("random", text, road=road, episodes=100).verdict != "error"
    monkeypatch.setattr(worlds, "_read_networks", functools.cache(misread))
    result = roadworthy.evaluate("random", text, road=road, episodes=100)
    assert not result.passed
    assert "disagrees with highway-env" in result.rows[0].message


def test_a_check_that_passed_is_remembered(project):
    def without_highway_env():
        from roadworthy.simulation import crosscheck

        crosscheck.run_in_lockstep = None

    first = project.run(NO_COLLISION).rows
    assert project.run(NO_COLLISION, before=without_highway_env).rows == first
