"""`roadworthy init` and `roadworthy card`."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
import typer.main
import yaml

from roadworthy.cli import app
from tests.models import save, untrained
from tests.projects import ROOT, SPEED_LIMIT

WIDE = {"observation": {"type": "Kinematics", "vehicles_count": 8}}


def test_a_wheel_in_a_read_only_place_makes_a_project_that_runs(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    installed, folder = tmp_path / "site packages", tmp_path / "my project"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed)
    before = sorted(installed.rglob("*"))
    environment = os.environ | {"PYTHONPATH": str(installed), "PYTHONDONTWRITEBYTECODE": "1"}
    script = "import roadworthy.cli as cli; assert 'site packages' in cli.__file__; cli.app()"
    subprocess.run([sys.executable, "-c", script, "init", folder], cwd=tmp_path, env=environment, check=True)
    subprocess.run([sys.executable, "-m", "behave", "features/", "-D", "episodes=20"], cwd=folder, env=environment)
    rows = json.loads((folder / "reports" / "summary.json").read_text())["results"]
    assert {(row["agent"], row["episodes"] >= 20) for row in rows} == {("starter", True)}
    assert sorted(installed.rglob("*")) == before


def test_init_overwrites_nothing(project):
    mine = project.write("new/behave.ini", "mine")
    project.roadworthy("init", "new").assert_refused("new/behave.ini", "nothing was written")
    assert (mine.read_text(), list(mine.parent.iterdir())) == ("mine", [mine])


def test_card_is_a_draft_that_lists_its_assumptions_even_where_the_defaults_fit(project):
    faster = {"action": {"type": "DiscreteMetaAction", "target_speeds": [10, 20, 40]}}
    save(untrained(config=faster), project.folder / "mine.zip", env=None)
    outcome = project.roadworthy("card", "mine.zip")
    assert all(said in outcome.output for said in ("PPO", "shape (5, 5)", "one of 5 actions", "it assumes"))
    text = (project.folder / "mine.yaml").read_text()
    assert yaml.safe_load(text) == {"env": "highway-v0", "config": {}, "draft": True}
    assumed = ["env: highway-v0", "policy_frequency: 1 ", "lanes_count: 4 ", "target_speeds: [20.0, 25.0, 30.0]"]
    assumed += ["features: [presence, x, y, vx, vy]", "y: [-16, 16]", "absolute: false", "frame_stack: 1"]
    assert [line for line in assumed if line not in text] == []
    project.roadworthy("card", "mine.zip").assert_refused("The card is a draft")
    project.write("mine.yaml", text.replace("draft: true\n", ""))
    assert "The shapes fit highway-v0" in project.roadworthy("card", "mine.zip").output


@pytest.mark.parametrize("road", ["roundabout-v0", "parking-v0", "racetrack-v0", "two-way-v0"])
def test_card_is_a_draft_for_a_road_that_is_named_too(project, road):
    model = untrained(env=road, policy="MultiInputPolicy" if road == "parking-v0" else "MlpPolicy")
    save(model, project.folder / "mine.zip", env=None)
    assert project.roadworthy("card", "mine.zip", "--road", road).status == 0
    assert yaml.safe_load((project.folder / "mine.yaml").read_text()) == {"env": road, "config": {}, "draft": True}


def test_every_command_has_help(project):
    for command in ["", *typer.main.get_command(app).commands]:
        outcome = project.roadworthy(*command.split(), "--help")
        assert (outcome.status, "Usage" in outcome.output) == (0, True), outcome.output


def test_a_card_with_guesses_is_refused_until_somebody_has_checked_it(project):
    save(untrained(config=WIDE), project.folder / "mine.zip", env=None)
    assert "vehicles_count: 8" in project.roadworthy("card", "mine.zip").output
    project.run(SPEED_LIMIT, "-D", "agents=mine.zip").assert_refused("mine.yaml: The card is a draft")
    card = project.folder / "mine.yaml"
    card.write_text(card.read_text().replace("draft: true\n", ""))
    assert project.run(SPEED_LIMIT, "-D", "agents=mine.zip").status == 0


def test_card_checks_the_card_that_there_is_and_leaves_it(project):
    save(untrained(), project.folder / "mine.zip", config=WIDE)
    before = (project.folder / "mine.yaml").read_text()
    project.roadworthy("card", "mine.zip").assert_refused("(5, 5)", "(8, 5)")
    assert (project.folder / "mine.yaml").read_text() == before


@pytest.mark.parametrize("road", ["merge", "roundabout", "intersection"])
def test_each_example_runs_with_its_own_agent_and_road(project, road):
    outcome = project.behave(ROOT / "examples" / road, "-D", "episodes=1000", "-D", "workers=1")
    assert {(row["agent"], row["road"]) for row in outcome.rows} == {(f"{road}-ppo", f"{road}-v0")}
    assert set(outcome.verdicts) <= {"passed", "inconclusive"}  # 0.1% takes more episodes
