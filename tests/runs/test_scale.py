"""Clusters, workers that die, and runs that are interrupted: always the same summary, or a clear error."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from roadworthy.agents.baselines import Random
from roadworthy.evaluation.running.chunks import Job
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.simulation.roads.road import make_road
from tests.projects import NO_COLLISION, QUICK, SPEED_LIMIT, STUDY

LONG = ("-D", f"agents={STUDY / 'ppo-09.zip'}", "-D", "episodes=9000", "-D", "evidence=off")


def at_chunk(number, act):
    """Makes the main process do something as it merges that chunk."""

    def install():
        from roadworthy.evaluation.running.evaluation import Evaluation

        run_chunks = Evaluation._run_chunks

        def watched(self, *arguments):
            for place, tally in enumerate(run_chunks(self, *arguments)):
                if place == number:
                    act(self)
                yield tally

        Evaluation._run_chunks = watched

    return install


@contextmanager
def cluster(folder, workers, preload=None):
    """A real scheduler and workers on 127.0.0.1, each in an empty folder of its own."""
    dask, address_file, processes = [sys.executable, "-m", "dask"], folder / "scheduler.json", []
    local = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        address_file,
    ]
    worker = [*dask, "worker", *local, "--nthreads", "1", "--no-nanny", *(["--preload", preload] if preload else [])]
    try:
        for number, command in enumerate([[*dask, "scheduler", *local, "--port", "0"], *[worker] * workers]):
            (home := folder / f"machine-{number}").mkdir()
            processes.append(subprocess.Popen(command, cwd=home, stderr=(home / "log").open("w")))
        deadline = time.monotonic() + 90
        while not all("Registered to" in (folder / f"machine-{n + 1}" / "log").read_text() for n in range(workers)):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield json.loads(address_file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_summary_of_a_local_run(project, tmp_path_factory):
    project.write(
        "steps/mine.py",
        "from roadworthy import quantity\nhalf = quantity('the half', 'm/s')(lambda s: s['the speed'] / 2)",
    )
    project.write("cautious.py", "def drive(observation):\n    return 4")
    feature = (
        NO_COLLISION + '  Scenario: Own code\n    Given the agent "cautious.py:drive"\n'
        "    And 2 other vehicles\n    Then the half is below 12 m/s"
    )
    arguments = (*LONG, "-D", "episodes=3000")
    local = project.run(feature, *arguments).summary
    with cluster(tmp_path_factory.mktemp("cluster"), 2) as (address, workers):
        kill = at_chunk(2, lambda _: os.kill(workers[0].pid, signal.SIGKILL))
        remote = project.run(feature, *arguments, "-D", f"scheduler={address}", before=kill)
        assert workers[0].wait(5) == -signal.SIGKILL
    assert remote.summary == local


def test_a_worker_with_other_versions_is_refused(project, tmp_path_factory):
    preload = project.write(
        "older.py", "from roadworthy.core.versions import fingerprint\nfingerprint()['highway-env'] = '1.8.2'"
    )
    with cluster(tmp_path_factory.mktemp("cluster"), 1, preload) as (address, _):
        project.run(SPEED_LIMIT, "-D", f"scheduler={address}").assert_refused("A worker has highway-env 1.8.2")


def test_a_local_worker_that_dies_is_retried(project):
    whole = project.run(NO_COLLISION, *LONG).summary
    kill = at_chunk(3, lambda evaluation: os.kill(next(iter(evaluation.workers._pool._processes)), signal.SIGKILL))
    assert project.run(NO_COLLISION, *LONG, "-D", "workers=2", before=kill).summary == whole


def test_episodes_that_kill_every_worker_are_reported(project):
    project.write("fatal.py", "import os, multiprocessing\ndef drive(observation):\n    os._exit(1)")
    outcome = project.run(SPEED_LIMIT, "-D", "agents=fatal.py:drive,always-idle", "-D", "workers=2")
    assert outcome.verdicts == ["error", "passed"]
    assert "worker process died" in outcome.output


def stop_with(sign):
    def stop(evaluation):
        time.sleep(0.3)
        os.kill(os.getpid(), sign)

    def install():
        from roadworthy.evaluation.running import checkpoints

        checkpoints.EVERY_SECONDS = 0
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits SIG_IGN
        at_chunk(5, stop)()

    return install


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_last_report_and_resumes_to_the_same_summary(project, sign):
    whole = project.run(NO_COLLISION, *LONG).summary
    earlier = project.run(SPEED_LIMIT)
    files = {path: path.read_bytes() for path in earlier.out.rglob("*") if path.is_file()}
    stopped = project.run(NO_COLLISION, *LONG, before=stop_with(sign))
    assert stopped.status != 0
    assert "Traceback" not in stopped.output
    assert {path: path.read_bytes() for path in files} == files
    resumed = project.run(NO_COLLISION, *LONG, "-D", "workers=2")
    assert "from 5,000 saved episodes" in resumed.output
    assert resumed.summary == whole
    assert not (resumed.out / "unfinished").exists()


@pytest.mark.parametrize(
    ("feature", "change"),
    [(SPEED_LIMIT, ()), (NO_COLLISION, ("-D", "seed=1")), (NO_COLLISION, ("-D", f"agents={STUDY / 'ppo-10.zip'}"))],
)
def test_saved_work_is_not_used_for_anything_else(project, feature, change):
    project.run(NO_COLLISION, *LONG, before=stop_with(signal.SIGINT))
    assert "saved episodes" not in project.run(feature, *LONG, *change).output


def test_saved_work_is_for_the_same_shield_alone(project):
    free = "Feature: F\nScenario: S\nThen the speed is at most 27 m/s"
    enforced = free.replace("Scenario", "@enforced\nScenario")
    shielded = (*LONG, "-D", "agents=random+shield", "-D", "episodes=6000")
    project.run(enforced, *shielded, before=stop_with(signal.SIGINT))
    assert "saved episodes" not in project.run(free, *shielded).output
    resumed = project.run(enforced, *shielded)
    assert ("saved episodes" in resumed.output, resumed.verdicts) == (True, ["passed"])


def test_a_finished_pass_is_never_reused_even_if_another_ended_in_an_error(project):
    project.write("bad.py", "def drive(observation):\n    return 9")
    outcome = project.run(SPEED_LIMIT, "-D", "agents=always-idle,bad.py:drive")
    assert outcome.verdicts == ["passed", "error"]
    assert not (outcome.out / "unfinished").exists()


def test_an_interrupted_fresh_seed_is_kept_until_its_run_ends(project):
    project.run(NO_COLLISION, *LONG, "-D", "seed=fresh", before=stop_with(signal.SIGINT))
    resumed = project.run(NO_COLLISION, *LONG, "-D", "seed=fresh")
    assert "saved episodes" in resumed.output
    assert resumed.summary["seed"] != project.behave("features", *QUICK, "-D", "seed=fresh").summary["seed"]


def test_a_full_disk_leaves_the_last_results_whole(project):
    def limit_file_size():
        import resource

        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    out = project.run(NO_COLLISION).out
    files = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    outcome = project.run(SPEED_LIMIT, "-D", "evidence=on", before=limit_file_size)
    assert outcome.status == 1
    assert "The results were not saved" in outcome.output
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file() and path.suffix != ".tally"} == files


@pytest.mark.parametrize(("name", "resumes"), [("notes.py", True), ("factors.py", False), ("late.txt", False)])
def test_saved_work_does_not_outlive_a_change_in_what_the_steps_use(project, name, resumes):
    project.write("factors.py", "SHARE = 1")
    project.write("late.txt", "1")
    function = "lambda s: s['the speed'] * factors.SHARE * float(open('late.txt').read())"
    project.write("steps/mine.py", f"import factors, roadworthy\npace = roadworthy.quantity('the pace')({function})")
    feature = "Feature: F\n Scenario: S\n  Then the pace is below 50"
    project.run(feature, *LONG, before=stop_with(signal.SIGINT))
    project.write(name, "SHARE = 1  # edited" if name.endswith(".py") else "0.5")
    assert ("saved episodes" in project.run(feature, *LONG).output) == resumes


def test_a_chunk_of_large_pictures_is_small():
    picture = {"type": "GrayscaleObservation", "observation_shape": [512, 256], "stack_size": 4, "weights": [1, 0, 0]}
    road = make_road("highway-fast-v0", {"observation": picture, "vehicles_count": 0})
    job = Job(road, "compiled", Random(road.action_space), (), STANDARD)
    assert max(map(len, job.chunks(range(1000)))) == 2**22 // (512 * 256 * 4)
