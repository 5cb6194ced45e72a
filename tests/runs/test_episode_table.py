"""The table of episodes as a file."""

import os
from pathlib import Path

import pytest

from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.plan import make_plan
from roadworthy.evaluation.running.evaluation import Evaluation
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import scenario

FULL = Path("/dev/full")


def evaluation(file, agent):
    options = Options(agents=agent, road="highway-fast-v0", episodes=50, workers=1, episode_table=file)
    return Evaluation(make_plan([scenario("Then the agent does not collide")], options, STANDARD), confirm=False)


def test_two_runs_at_once_each_write_a_whole_table(tmp_path):
    file = tmp_path / "episodes.csv"

    def agents():
        return [line.partition(",")[0] for line in file.read_text().splitlines()[1:]]

    with evaluation(file, "always-idle") as first:
        with evaluation(file, "always-brake") as second:
            first.results(), second.results()
        assert agents() == ["always-brake"] * 50
    assert agents() == ["always-idle"] * 50
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.skipif(not FULL.exists(), reason="needs a device that is always full")
def test_a_full_disk_gives_the_usual_message_and_no_table(tmp_path):
    with evaluation(tmp_path / "episodes.csv", "always-idle") as running, FULL.open("wb") as full:
        os.dup2(full.fileno(), running.episodes._draft.fileno())
        (result,) = running.results()
    assert "cannot be written: No space left" in result.error
    assert not (tmp_path / "episodes.csv").exists()
