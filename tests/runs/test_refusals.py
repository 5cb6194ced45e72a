"""Runs that must not pass: each gets one clear message, before any simulation."""

import json
import re
import subprocess
import sys

import pytest

from tests.models import save, untrained
from tests.projects import NO_COLLISION, QUICK, SPEED_LIMIT

THEN = "Then the speed is at most 30 m/s"
SETTINGS = "Feature: F\n Scenario: S\n  Given the road settings:\n   | setting | value |\n   {}\n  " + THEN

BAD_FEATURES = [
    (f"Feature: F\n Scenario: S\n  Gven another vehicle is near\n  {THEN}", ":3: ", 'Did you mean "Given"?'),
    (f"Feature: F\n Scenario: S\n  Gven another vehicel is near\n  {THEN}", ":3: ", 'Did you mean "Given"?'),
    (f"Feature: F\n Scenario: S\n  Givenanother vehicle is near\n  {THEN}", ":3: ", "would be read as description"),
    (f"Feature: F\n Scenario: S\n  another vehicle is near\n  {THEN}", ":3: ", "Start it with Given"),
    (f"Feature: F\n Background:\n  Gvien 3 lanes\n Scenario: S\n  {THEN}", ":3: ", 'Did you mean "Given"?'),
    (f"Feature: F\n Scenario: S\n  {THEN}\n  Adn the agent brakes", ":4: ", 'Did you mean "And"?'),
    (f"Feature: F\n Scenaro: A\n  {THEN}\n Scenario: S\n  {THEN}", ":2: ", 'Did you mean "Scenario:"?'),
    (f"Feature: F\n Scenario A\n  {THEN}\n Scenario: S\n  {THEN}", ":3: ", "A step must stand under"),
    (f"Feature: F\n Scenario: Empty\n Scenario: S\n  {THEN}", ":2: ", "no Then"),
    ("Feature: F\n Scenario: S\n  When the agent decides", ":2: ", "no Then"),
    (f"Feature: F\n Scenario Outline: S\n  {THEN}\n  Examples:\n   | a |", ":4: ", "no rows of Examples"),
    (f"Feature: F\n Scenario Outline: S\n  {THEN}", ":2: ", "no rows of Examples"),
    *[
        (f"Feature: F\n Scenario: S\n  {mark} {THEN}\n  {THEN}", ":3: ", "without the mark")
        for mark in ("-", "1.", "•")
    ],
    (f"Feature: F\n Scenario Outline: On <n>\n  {THEN}\n  Examples:\n   | n |\n   | 2 |", ":5: ", 'No step has "<n>"'),
    ("Feature: F", ":1: ", "has no scenario"),
    ("", ": ", 'no "Feature:"'),
    (f"# language: xx\nFeature: F\n Scenario: S\n  {THEN}", ":1: ", "not a Gherkin language"),
    ("Feature: F\n Scenario: S\n  Then the agent does not colide", ":3: ", '"the agent does not collide"'),
    (f'Feature: F\n Scenario: S\n  {THEN}\n  """\n  more\n  """', ":5: ", "triple quotes"),
    (f"Feature: F\n Scenario: S\n  {THEN}\n   | a |", ":3: ", "takes no table"),
    (f"Feature: F\n Scenario: S\n  {THEN} for 0.01 s", ":3: ", "shorter than a tick"),
    (f"Feature: F\n Scenario: S\n  Given 0 episodes\n  {THEN}", ":3: ", "from 1 to"),
    (f'Feature: F\n Scenario: S\n  Given the road "hihgway-v0"\n  {THEN}', ":3: ", 'Did you mean "highway-v0"?'),
    (SETTINGS.format("| lane_count | 7 |"), ":5: ", 'Did you mean "lanes_count"?'),
    (SETTINGS.format("| vehicles_count | 30"), ":5: ", "last character would be lost"),
    (SETTINGS.format("| policy_frequency | 50 |"), ":5: ", "nothing would ever move"),
    ("Feature: Sécurité".encode("cp1252"), ": ", "not UTF-8"),
]


@pytest.mark.parametrize(("feature", "place", "message"), BAD_FEATURES)
def test_bad_features_stop_behave_and_check_alike(project, feature, place, message):
    project.run(feature).assert_refused(f"features/test.feature{place}", message)
    project.roadworthy("check").assert_refused(f"features/test.feature{place}", message)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tags", "@nothing"], "select no scenario"),
        (["-D", "episode=5"], 'Did you mean "episodes"?'),
        (["-D", "episodes=0"], "whole number from 1"),
        (["-D", "episodes=many"], 'or "auto"'),
        (["-D", "seed=-1"], "whole number from 0"),
        (["-D", "workers=0"], "whole number from 1"),
        (["-D", "engine=compile"], 'Did you mean "compiled"?'),
        (["-D", "road=motorway"], "highway-env has no road"),
        (["-D", "road=parking-v0", "-D", "engine=compiled"], "does not cover the road parking-v0"),
        (["-D", "agents="], "No agent is named"),
        (["-D", "agents=always-idle,missing.zip"], 'There is no agent "missing.zip"'),
        (["-D", "agents=features"], "holds no model"),
        (["-D", "agents=always-idle,behave.ini"], "behave.ini: This is not a whole Stable-Baselines3 zip"),
        (["-D", "out=behave.ini"], "cannot be written"),
    ],
)
def test_bad_arguments(project, arguments, message):
    project.run(SPEED_LIMIT, *arguments).assert_refused(message)


@pytest.mark.parametrize(
    ("card", "messages"),
    [
        ({"config": {"observation": {"type": "Kinematics", "vehicles_count": 10}}}, ["(5, 5)", "(10, 5)"]),
        ({"config": {"action": {"type": "DiscreteMetaAction", "lateral": False}}}, ["one of 5", "one of 3"]),
        ({"env": "parking-v0"}, ["another kind of road", "-D road=card"]),
        ({"policy_frequency": 5}, ['Indent it under "config:"']),
    ],
)
def test_a_model_that_does_not_fit_its_road(project, card, messages):
    save(untrained(), project.folder / "mine.zip", **card)
    project.run(SPEED_LIMIT, "-D", "agents=mine.zip").assert_refused("mine.", *messages)


def test_a_missing_path_and_a_misnamed_file(project):
    project.behave("nowhere", *QUICK).assert_refused("neither a .feature file nor a folder")
    project.write("features/more.feature.txt", NO_COLLISION)
    project.run(SPEED_LIMIT).assert_refused("more.feature.txt: This file would be skipped")


def test_a_refused_run_leaves_no_old_pass_standing_and_loses_no_result(project):
    good = project.run(SPEED_LIMIT).summary
    for _ in range(2):
        outcome = project.run(SPEED_LIMIT, "-D", "agents=missing.zip")
        outcome.assert_refused("missing.zip")
    assert json.loads((outcome.out / "summary.previous.json").read_text()) == good


def test_behaves_own_runner_cannot_pass(project):
    outcome = project.run(SPEED_LIMIT, "--runner", "behave.runner:Runner", "-f", "plain")
    assert outcome.status == 1
    assert "did not find behave.ini" in outcome.output


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("signals.trace.speed * float('nan')", "NaN"),
        ("signals['the sped']", "the speed"),
    ],
)
def test_an_exception_in_a_projects_quantity_is_one_message(project, body, message):
    header = "from roadworthy import quantity\n@quantity('the risk')\ndef risk(signals):\n"
    project.write("steps/mine.py", f"{header}    return {body}\n")
    outcome = project.run("Feature: F\n Scenario: S\n  Then the risk is below 1", "-f", "plain")
    assert (outcome.status, outcome.verdicts) == (1, ["error"])
    assert message in outcome.rows[0]["message"]
    assert "Traceback" not in outcome.output


def test_a_phrase_without_meaning_for_the_agent_is_an_error_not_a_pass(project):
    config = {"action": {"type": "DiscreteMetaAction", "lateral": False}}
    save(untrained(config=config), project.folder / "mine.zip", config=config)
    outcome = project.run(
        SPEED_LIMIT + "  Scenario: S\n    Then the agent does not change lane", "-D", "agents=mine.zip"
    )
    assert outcome.verdicts == ["passed", "error"]
    assert "no control over its steering" in outcome.output


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.upper(),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "  ").replace("collide", "collide."),
        lambda text: text.replace("When ", "When\t").replace("Scenario:", "scenario :"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_result(project, saved):
    clean, messy = project.run(NO_COLLISION).rows[0], project.run(saved(NO_COLLISION).encode()).rows[0]
    assert messy["message"] == clean["message"]


def test_a_tolerance_per_distance_that_the_episodes_cannot_cover(project):
    project.write("features/a.feature", NO_COLLISION.rstrip() + " except once per 100,000 km")
    project.roadworthy("check").assert_refused("a.feature:4: 30,000 episodes cannot", "km without a violation")


def test_the_episodes_that_check_asks_for_are_those_that_the_verdict_needs(project):
    feature = NO_COLLISION.rstrip() + " except once per 100 km"
    project.write("features/test.feature", feature)
    asked = int(re.search(r"Given (\d+) episodes", project.roadworthy("check", "-D", "episodes=50").output)[1])
    arguments = ("-D", "road=highway-v0", "-D", "agents=idm", "-D")
    assert project.run(feature, *arguments, f"episodes={asked}").verdicts == ["passed"]
    assert project.run(feature, *arguments, f"episodes={asked * 4 // 5}").verdicts == ["inconclusive"]


def test_check_reports_every_problem_without_loading_torch(project):
    project.write("features/a.feature", NO_COLLISION.rstrip() + " in at least 99.999% of episodes")
    project.write(
        "features/b.feature", "Feature: F\n Scenario: S\n  When the agent decids\n  Then the speed is below 3"
    )
    script = "import atexit, sys; from roadworthy.cli import app; atexit.register(lambda: print(*sys.modules)); app()"
    done = subprocess.run([sys.executable, "-c", script, "check"], cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert all(place in done.stdout for place in ("a.feature:4: 30,000 episodes cannot", "b.feature:3", "b.feature:4"))
    assert not {"torch", "numba", "highway_env"} & set(done.stdout.split())
