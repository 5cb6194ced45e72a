"""What the sign-off page says."""

import json

import pytest

from roadworthy.assurance.ranking import rankings
from roadworthy.evaluation.stored import read_summary
from roadworthy.evaluation.summary import Limit, RateMap
from roadworthy.reporting.allure_report import _shortened, _without_repeats
from roadworthy.reporting.evidence_table import bounds_in_words, leaning, uneven_average
from roadworthy.reporting.scope import Scope
from tests.browser import HOSTILE
from tests.projects import ROOT

FROZEN = ROOT / "tests" / "first_release"
WALL = """
  Scenario: Wall
    Given the road settings:
      | setting     | value |
      | lanes_count | 1     |
    And the agent starts in lane 0 at 25 m/s
    And the traffic:
      | vehicle | lane | gap      | speed | behaviour    |
      | stopped | 0    | 5 to 8 m | 0 m/s | stands still |
    Then the agent does not collide
"""
SEVERAL_ROADS = f"""
Feature: Several roads
  @SC-1
  Scenario Outline: Lanes
    Given <lanes> lanes
    Then the speed is at most 30 m/s
    And the gap ahead is at least 5 m
    Examples:
      | lanes | note |
      | 2     | {HOSTILE} |
      | 4     | wide |
  Scenario: Faults
    Given a position error of 0 to 1 m
    And a traffic density of 0.5 to 1
    Then the agent does not collide in at least 50% of episodes
  Scenario: Speed
    Then the average speed is at least 10 m/s
{WALL}"""


def test_the_scope_counts_each_road_once_and_names_what_was_not_checked(project):
    summary = read_summary(project.run(SEVERAL_ROADS + "  Scenario: Again\n    Then the speed is below 31 m/s").out)
    scope = Scope("always-idle", summary.results)
    assert (scope.total.episodes, scope.faults) == (5 * 20, ["sensor noise"])
    assert (scope.in_brief[-1].collisions, scope.in_brief[-1].impact_speeds) == (20, "25.0 m/s")
    assert {"occlusion", "traffic from behind"} <= set(scope.not_checked)
    assert not {"sensor noise", "staged situations", "other numbers of lanes"} & set(scope.not_checked)


def test_an_old_summary_claims_no_condition_and_no_impact_speed():
    scope = Scope("always-idle", read_summary(FROZEN).results)
    assert (scope.faults, scope.total.impact_speeds, len(scope.not_checked)) == ([], "not recorded", 13)


@pytest.mark.parametrize(
    ("estimate", "is_upper", "said"),
    [(1, True, "passing"), (3, True, "failing"), (1, False, "failing"), (3, False, "passing"), (2, True, "neither")],
)
def test_an_open_verdict_leans_to_the_side_of_its_estimate(estimate, is_upper, said):
    then = read_summary(FROZEN).results[0].thens[0]
    limit = Limit(value=2, is_upper=is_upper, scale=1, unit="", of="")
    verdict = type(then.verdict).INCONCLUSIVE
    changes = {"verdict": verdict, "statistical": True, "estimate": estimate, "limit": limit, "violations": 0}
    assert said in leaning(then.model_copy(update=changes | {"distinct_measured_episodes": 9}))
    assert leaning(then.model_copy(update=changes | {"distinct_measured_episodes": 0, "shortfall": None})) == ""


@pytest.mark.parametrize(
    ("is_upper", "value", "said"),
    [(False, 21, "2 of its map's 3 cells, at worst with 17 m/s"), (True, 21, "1 of its map's 3"), (False, 17, "")],
)
def test_an_average_names_the_cells_that_miss_its_limit(is_upper, value, said):
    bands = [(0, 1), (1, 2)]
    cells = RateMap(rows="a", columns="b", row_bands=bands, column_bands=bands, estimates=[[17, 20], [30, None]])
    limit = Limit(value=value, is_upper=is_upper, scale=1, unit="m/s", of="")
    then = read_summary(FROZEN).results[0].thens[0].model_copy(update={"shortfall": -1, "map": cells, "limit": limit})
    assert said in uneven_average(then) if said else uneven_average(then) == ""


@pytest.mark.parametrize(("lower", "said"), [(2e-15, "0% to 0.2%"), (1e-5, "0.001% to 0.2%")])
def test_a_vanishing_lower_bound_is_rounded_down(lower, said):
    limit = Limit(value=0.01, is_upper=True, scale=100, unit="%", of="episodes")
    then = read_summary(FROZEN).results[0].thens[0]
    assert bounds_in_words(then.model_copy(update={"lower": lower, "upper": 0.002, "limit": limit})) == said


def test_time_in_violation_is_that_of_the_worst_constraint():
    row = read_summary(FROZEN).results[0]
    rows = [row.model_copy(update={"scenario": f"SC-{n}", "violations": n, "decisions": 100}) for n in (0, 54, 3)]
    standing = rankings(rows)[0].standings[0]
    assert (standing.share_in_violation, standing.most_violated) == (0.54, "SC-54")


def test_a_picture_is_embedded_once():
    page = _without_repeats('d("data/attachments/a.gif","QUJD"),d("data/attachments/b.gif","QUJD")')
    assert page.count("QUJD") == 1
    assert page.endswith('window.allureReportData["data/attachments/a.gif"])')


def test_the_history_keeps_what_allure_shows_of_it():
    kept = {"id": "a", "historyId": "t", "status": "failed"}
    run = {"uuid": "u", "testResults": {"t": kept | {"message": "Why", "labels": []}}}
    older, latest = map(json.loads, _shortened([b"damaged", *[json.dumps(run).encode()] * 2]).splitlines())
    assert (older, latest) == ({"uuid": "u", "testResults": {"t": kept}}, run)
