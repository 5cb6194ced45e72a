import os

import pytest

from tests.projects import NO_COLLISION, SPEED_LIMIT

TWINS = SPEED_LIMIT + "  Scenario: Speed limit\n    Then the speed is at most 20 m/s"


def test_each_agent_and_each_of_two_equal_titles_is_a_test_with_a_stable_id(project):
    first, second = (project.run(TWINS, "-D", "agents=always-idle,random").allure for _ in range(2))
    assert len({test["historyId"] for test in first}) == 4
    assert {test["historyId"] for test in first} == {test["historyId"] for test in second}
    assert {"name": "engine", "value": "compiled", "excluded": True} in first[0]["parameters"]


def test_a_second_run_replaces_only_our_own_files(project):
    project.run(TWINS)
    foreign = project.write("reports/allure-results/notes.txt", "mine")
    assert [test["status"] for test in project.run(NO_COLLISION).allure] == ["failed"]
    assert foreign.read_text() == "mine"


def test_allures_usual_command_line_works(project):
    outcome = project.run(SPEED_LIMIT, "-f", "allure_behave.formatter:AllureFormatter", "-o", "elsewhere")
    assert outcome.status == 0
    assert len(list((project.folder / "elsewhere").glob("*-result.json"))) == 1
    assert "Never violated" in outcome.output


@pytest.mark.parametrize("hook", ["before_all", "before_feature", "before_scenario", "after_scenario", "after_all"])
def test_an_error_in_a_hook_is_broken(project, hook):
    project.write("environment.py", f"def {hook}(context, *_):\n    raise OSError('no licence')")
    outcome = project.run(SPEED_LIMIT)
    assert (outcome.status, outcome.verdicts, outcome.allure[0]["status"]) == (1, ["error"], "broken")


def test_a_scenario_that_a_hook_skips_does_not_pass(project):
    project.write("environment.py", "def before_scenario(context, scenario):\n    scenario.skip()")
    outcome = project.run(SPEED_LIMIT)
    assert (outcome.status, outcome.verdicts) == (1, ["error"])


def test_without_node_the_report_says_so_and_leaves_the_results(project):
    project.run(SPEED_LIMIT)
    outcome = project.roadworthy("report", before=lambda: os.environ.update(PATH=""))
    assert "needs Node.js" in outcome.output
    assert len(outcome.allure) == 1


def test_the_tags_of_an_outline_are_kept_as_written(project):
    feature = """
        @team/safety
        Feature: F
          @allure.link.spec:https://example.org/spec/a?b=c#d @allure.issue:https://example.org/<limit> @row-<row.id>
          Scenario Outline: S
            Then the speed is at most <limit> m/s

            @allure.tms:https://example.org/first
            Examples:
              | limit |
              | 35    |

            @SC/2
            Examples:
              | limit |
              | 36    |
    """
    outcome = project.run(feature)
    links = [sorted(link["url"].removeprefix("https://example.org") for link in one["links"]) for one in outcome.allure]
    assert links == [["/35", "/first", "/spec/a?b=c#d"], ["/36", "/spec/a?b=c#d"]]
    assert outcome.rows[1]["tags"] == [
        "SC/2",
        "allure.issue:https://example.org/36",
        "allure.link.spec:https://example.org/spec/a?b=c#d",
        "row-2.1",
        "team/safety",
    ]
