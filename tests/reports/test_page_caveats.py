"""What the sign-off page says beside a verdict, so that it is not read for more than it is."""

from tests.reports.test_acceptance import HARA, SAFE, page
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


def test_an_acceptance_says_that_the_agent_hardly_drove_and_that_a_stage_may_test_nothing(project):
    project.write("hazards/hara.csv", HARA)
    outcome = project.run(STANDING)
    for text in (outcome.output, project.roadworthy("accept").output, first_screen(project)):
        assert "Accepted: always-idle" in text
        assert "always-idle drove very little" in text
    assert "cannot be reached" in outcome.rows[0]["notes"][0]
    assert "a staged vehicle may test nothing" in first_screen(project)
    assert "cannot be reached" in page(project).partition('id="not-checked"')[2]
    assert "Left the road" not in first_screen(project)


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


def test_leaving_the_road_has_a_column_and_a_replay_without_another_vehicle(project):
    outcome = project.run(OFF_THE_ROAD, "-D", "agents=random", "-D", "evidence=on", "-D", "episodes=4")
    assert "Left the road" in first_screen(project)
    clip = stored(outcome)["replays"][0]["data"]["failure"]
    assert [one["name"] for one in clip["quantities"]] == ["the lateral offset", "the speed"]
    assert "other" not in [one["role"] for one in clip["vehicles"]]
