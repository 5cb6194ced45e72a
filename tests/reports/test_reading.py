"""Nobody signs words that are not the ones judged."""

from tests.reports.test_acceptance import page

FEATURE = """
Feature: F
  Scenario: Canonical
    Then the speed is at most 40 m/s
  Scenario: Own words
    Given a two-lane motorway
    When the ego changes lane
    Then it shall never crash
"""
READING = ["Given 2 lanes", "When the agent changes lane", "Then the agent does not collide until the episode ends"]


def test_the_reading_is_in_every_row_and_is_what_check_explains(project):
    rows = project.run(FEATURE).rows
    assert [row["reading"] for row in rows] == [["Then the speed is at most 40 m/s"], READING]
    explained = [line.strip() for line in project.roadworthy("check", "--explain").output.splitlines()]
    assert "\n".join(READING) in "\n".join(explained)


def test_the_pages_show_the_reading_only_where_it_differs_from_the_steps(project):
    canonical, own = project.run(FEATURE).allure
    assert "Read as" not in canonical["descriptionHtml"]
    assert "\n".join(READING) in own["descriptionHtml"]
    assert page(project).count("Read as") == 1
    assert "the agent does not collide until the episode ends" in page(project)


def test_a_column_of_examples_can_be_for_a_tag_alone(project):
    outline = """
    Feature: F
      @SC-<goal>
      Scenario Outline: Limit
        Then the speed is at most <limit> m/s
        Examples:
          | goal | limit |
          | 1    | 40    |
          | 2    | 41    |
    """
    assert [row["tags"] for row in project.run(outline).rows] == [["SC-1"], ["SC-2"]]
