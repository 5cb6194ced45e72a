"""Domains and faults through whole runs."""

import re
import shlex

import pytest

from tests.projects import ROOT

RELEASE = ("-D", f"agents={ROOT / 'models/release.zip'}")


def feature(givens, then="the agent does not collide"):
    return "Feature: F\n Scenario: S\n" + "".join(f"  Given {given}\n" for given in givens) + f"  Then {then}\n"


DOMAIN = ["2 to 4 lanes", "a traffic density of 1 to 2", "6 other vehicles", "traffic behind the agent as well"]
FAULTS = ["a position error of 0 to 2 m", "a perception delay of 0 to 600 ms", "20% of commands are lost"]


def test_both_engines_count_the_same_and_the_replay_command_carries_the_values(project):
    text = feature([*DOMAIN, *FAULTS])
    (theirs,) = project.run(text, *RELEASE, "-D", "episodes=8", "-D", "engine=highway-env").rows
    (ours,) = project.run(text, *RELEASE, "-D", "episodes=8").rows
    assert all(ours[key] == theirs[key] for key in ("decisions", "collisions", "violating_seeds"))
    assert "2 to 4 lanes" in ours["scope"]
    assert "perception delay" in ours["scope"]
    outcome = project.run(text, "-D", "agents=random", "-D", "evidence=on")
    example = outcome.rows[0]["thens"][0]["counterexample"]
    assert 2 <= example["values"]["lanes_count"] <= 4
    (attachment,) = (one for one in outcome.allure[0]["attachments"] if one["name"].startswith("Command"))
    command = (outcome.out / "allure-results" / attachment["source"]).read_text()
    assert re.search(r'"lanes_count": [234]\b', command)
    seconds = float(re.search(r"--violation-at (\S+)", command)[1])
    assert f"collides at {seconds:.2f} s" in project.roadworthy(*shlex.split(command)[1:]).output


def test_a_bad_corner_fails_what_the_average_would_pass(project):
    stage = [
        "the agent starts in lane 1 at 25 m/s",
        "a vehicle 60 m ahead in the agent's lane at 22.9 to 26 m/s holds speed",
    ]
    (row,) = project.run(feature(stage, "the agent does not collide in 90% of episodes"), "-D", "episodes=2000").rows
    assert (row["verdict"], row["rate_upper"] < 0.1) == ("failed", True)


def test_a_range_of_a_parameter_is_drawn_for_each_episode(project):
    givens = ["the agent starts in lane 1 at 25 m/s", "a vehicle 30 m ahead in the agent's lane at 25 m/s holds speed"]
    (row,) = project.run(feature([*givens, "near means 0 to 40 m"], "no vehicle is near"), "-D", "episodes=1000").rows
    assert row["violating_episodes"] == pytest.approx(250, abs=45)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("a position error of -1 m", "negative"),
        ("the road friction is 0", "friction"),
        ("a perception delay of 45 s", "does not fit in an episode"),
        ("an actuator delay of 1 to 45 s", "does not fit in an episode"),
        ("5 to 2 lanes", "empty"),
        ("0 to 2 lanes", "lanes_count"),
    ],
)
def test_what_cannot_be_simulated_is_refused_with_its_line(project, given, message):
    project.run(feature([given])).assert_refused("test.feature:3: ", message)
    assert message in project.roadworthy("check").output


@pytest.mark.parametrize(
    ("given", "agent"),
    [("a position error of 9 m", "idm"), ("the vehicle ahead is missed for 0.5 s after 2.2 s", "random")],
)
def test_a_fault_that_would_have_no_effect_is_an_error(project, given, agent):
    assert project.run(feature([given]), "-D", f"agents={agent}").verdicts == ["error"]


def test_comfort_without_friction_says_so(project):
    comfort = "the lateral acceleration is below 3 m/s²"
    assert "34 m/s²" in project.run(feature([], comfort)).output
    assert "34 m/s²" not in project.run(feature(["the road friction is 0.9"], comfort)).output


def test_the_hunt_searches_a_domain_and_writes_features_that_fail(project):
    project.write("features/test.feature", feature([*DOMAIN, *FAULTS]))
    outcome = project.roadworthy("hunt", "--agent", "always-brake", "--budget", 60, "-D", "road=highway-fast-v0")
    assert outcome.status == 1, outcome.output
    found = project.behave("found", "-D", "episodes=1", "-D", "workers=1", "-D", "evidence=off")
    assert set(found.verdicts) == {"failed"}, found.output


@pytest.mark.parametrize("road", ["merge-v0", "intersection-v0"])
def test_an_agent_arrives_and_a_collision_is_no_arrival(project, road):
    text = feature([f'the road "{road}"'], "the agent arrives")
    (row,) = project.run(text, "-D", "episodes=3", "-D", "agents=idm").rows
    assert row["collisions"] <= row["violating_episodes"] < 3  # it may also run out of time


@pytest.mark.parametrize("road", ["two-way-v0", "u-turn-v0"])
def test_the_driver_model_drives_where_highway_env_expects_target_speeds(project, road):
    text = feature([f'the road "{road}"'], "the speed is at most 40 m/s")
    assert project.run(text, "-D", "episodes=2", "-D", "agents=idm").verdicts == ["passed"]
