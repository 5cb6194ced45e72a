"""What the sign-off page says beside a verdict, so that it is not read for more than it is."""

import pytest

from tests.reports.test_acceptance import HARA, SAFE, page, reasons
from tests.reports.test_player import stored

STANDING = """
Feature: F
  @SC-1
  Scenario: Far
    Given the agent starts in lane 0 at 0 to 1 m/s
    And a stopped vehicle 1000 m ahead
    And the road settings:
      | setting | value                                                   |
      | action  | {"type": "DiscreteMetaAction", "target_speeds": [0, 9]} |
    Then the agent does not collide in at least 50% of episodes
"""
WAITING = ("-D", "agents=always-brake", "-D", "road=roundabout-v0", "-D", "episodes=400")
OFF_THE_ROAD = """
Feature: F
  Scenario: On the road
    Given the road settings:
      | setting | value                        |
      | action  | {"type": "ContinuousAction"} |
    Then the agent does not leave the road
"""
PROTOTYPE = """
  Scenario: Slow
    Then the speed is at most 1 m/s
  Scenario: Prototype
    Given the agent "always-brake+shield"
    Then the speed is at most 40 m/s
"""
OUTLINE = """
  Scenario: Refused
    Given a position error of 0 m
    Then the speed is at most 40 m/s
  @SC-1 @later
  Scenario Outline: Lanes
    Given <lanes> lanes
    Then the speed is at most 40 m/s
    Examples:
      | lanes |
      | 2     |
"""


def first_screen(project):
    return page(project).partition("</header>")[0]


def test_a_stage_whose_vehicles_are_all_out_of_reach_is_no_evidence(project):
    project.write("hazards/hara.csv", HARA)
    outcome = project.run(STANDING)
    assert outcome.status == 0
    assert "no staged vehicle is sure to test it" in reasons(project, outcome, "always-idle")
    assert "cannot be reached" in outcome.rows[0]["notes"][0]
    assert "a staged vehicle may test nothing" in first_screen(project)
    assert "staged situations" in first_screen(project).partition("Not checked")[2]
    assert "cannot be reached" in page(project).partition('id="not-checked"')[2]
    assert "Left the road" not in first_screen(project)


def test_one_vehicle_within_reach_makes_a_stage_count_and_standing_still_there_is_said(project):
    project.write("hazards/hara.csv", HARA)
    outcome = project.run(
        STANDING.replace("m ahead", "m ahead\n    And a vehicle 20 m behind at 10 m/s drives normally")
    )
    assert reasons(project, outcome, "always-idle") == ""
    for text in (outcome.output, project.roadworthy("accept").output, first_screen(project)):
        assert "always-idle drove very little" in text


@pytest.mark.parametrize(
    ("progress", "accepted"),
    [
        ("Then the speed is at most 20 m/s", False),
        ("Then the average speed is at most 20 m/s", False),
        ('Given the road "merge-v0"\n    Then the average speed is at least 0.01 m/s', False),
        ("Then the average speed is at least 0.01 m/s", True),
        ("Then the average distance is at least 0.1 m", True),
    ],
)
def test_an_agent_that_waits_before_a_roundabout_is_accepted_only_where_that_is_stated(project, progress, accepted):
    project.write("hazards/hara.csv", HARA)
    outcome = project.run(f"{SAFE} Scenario: Progress\n    {progress}\n", *WAITING)
    found = reasons(project, outcome, "always-brake")
    assert (found == "") == accepted == ("standing still" not in found)


def test_the_first_screen_is_about_an_agent_that_ran_the_most_scenarios(project):
    project.run(SAFE + PROTOTYPE)
    assert "The reasons against always-idle, which ran the most scenarios" in first_screen(project)
    assert "always-brake+shield</a> (a baseline)" in first_screen(project)
    assert "Not run for always-brake+shield: Slow" in page(project)
    assert "Not selected" not in page(project)


def test_an_acceptance_of_another_agent_does_not_pass_for_that_of_the_first(project):
    project.write("hazards/hara.csv", HARA)
    own = '  Scenario: Slow\n    Given the agent "always-idle"\n    Then the speed is at most 1 m/s\n'
    project.run(SAFE + own, "-D", "agents=idm,always-idle", "-D", "episodes=60")
    assert all(
        text in first_screen(project) for text in ("lead failed", "always-idle is not accepted", "Accepted: idm")
    )


def test_what_did_not_drive_is_named_by_its_values_and_is_not_in_the_provenance(project):
    project.write("hazards/hara.csv", HARA)
    project.run(SAFE + OUTLINE, "--tags=-later")
    assert "Not selected: Lanes (lanes 2)" in page(project)
    assert "-- @" not in page(project)
    assert "position error" not in page(project).partition("<h2>Provenance")[2]


def test_the_console_names_a_row_of_an_outline_by_its_values(project):
    output = project.run(SAFE + OUTLINE).output
    assert "Lanes (lanes 2)  features/test.feature" in output
    assert ": Lanes (lanes 2)" in output


def test_leaving_the_road_has_a_column_and_a_replay_without_another_vehicle(project):
    outcome = project.run(OFF_THE_ROAD, "-D", "agents=random", "-D", "evidence=on", "-D", "episodes=4")
    assert "Left the road" in first_screen(project)
    clip = stored(outcome)["replays"][0]["data"]["failure"]
    assert [one["name"] for one in clip["quantities"]] == ["the lateral offset", "the speed"]
    assert "other" not in [one["role"] for one in clip["vehicles"]]
