"""What the sign-off page says, and how it reads in Chromium, on screen and on paper."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from roadworthy.assurance.ranking import rankings
from roadworthy.evaluation.stored import read_summary
from roadworthy.evaluation.summary import Limit
from roadworthy.reporting.allure_report import _without_repeats
from roadworthy.reporting.evidence_table import leaning
from roadworthy.reporting.scope import Scope
from tests.projects import ROOT
from tests.reports.test_report import HOSTILE

in_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") and shutil.which("npx")), reason="needs Chromium and Node.js"
)
FROZEN = ROOT / "tests" / "first_release"
PRINTED_WIDTHS = (703, 725)  # px, of A4 and Letter inside the margins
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
CUT_OFF = """() => [...document.querySelectorAll('#sign-off *')].filter(one =>
    !one.closest('svg') && one.checkVisibility() && (one.getBoundingClientRect().right > innerWidth + 1
    || (one.matches('td, th') && one.scrollWidth > one.clientWidth + 1))).map(one => one.outerHTML.slice(0, 80))"""


@pytest.fixture
def visit(project):
    """Builds the report and opens it. It must make no request, raise no error and run none of the users' text."""
    with sync_playwright() as playwright:
        requests, errors, pages = [], [], []

        def opened():
            assert project.roadworthy("report").status == 0
            flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            pages.append(page := browser.new_page(viewport={"width": 1280, "height": 720}))
            page.on("request", lambda request: requests.append(request.url))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto((project.folder / "reports/report/index.html").as_uri())
            return page

        yield opened
        assert [page.evaluate("window.ran") for page in pages] == [None]
    assert errors == [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []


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


def test_time_in_violation_is_that_of_the_worst_constraint():
    row = read_summary(FROZEN).results[0]
    rows = [row.model_copy(update={"scenario": f"SC-{n}", "violations": n, "decisions": 100}) for n in (0, 54, 3)]
    standing = rankings(rows)[0].standings[0]
    assert (standing.share_in_violation, standing.most_violated) == (0.54, "SC-54")


def test_a_picture_is_embedded_once():
    page = _without_repeats('d("data/attachments/a.gif","QUJD"),d("data/attachments/b.gif","QUJD")')
    assert page.count("QUJD") == 1
    assert page.endswith('window.allureReportData["data/attachments/a.gif"])')


@in_chromium
def test_several_roads_and_agents_on_screen_and_on_paper(project, visit):
    project.write("hazards/hara.csv", f"hazard,S,E,C,constraint id,status\nH-1 Crash,3,4,3,SC-1,waived: {HOSTILE}")
    summary = project.run(SEVERAL_ROADS, "-D", "agents=always-idle,always-brake").summary
    page = visit()
    front = page.locator("#sign-off")
    expect(page.locator("#first-screen")).to_be_in_viewport(ratio=1)
    expect(page.locator("#first-screen")).to_contain_text(HOSTILE)
    assert "@1.1" not in front.text_content()
    expect(page.locator("#agent-1 .outline th")).to_contain_text(["lanes", "note"])
    expect(page.locator("#agent-1 .map")).to_be_visible()
    expect(page.locator("#agent-1 .curve").first).to_be_visible()

    second = page.locator("#agent-2 > summary")
    for key, is_open in (("Enter", True), ("Space", False)):
        second.press(key)
        expect(page.locator("#agent-2")).to_have_js_property("open", is_open)
    page.keyboard.press("End")
    expect(page.locator("#app")).to_be_in_viewport(ratio=0.9)

    own = front.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    tests = list({*front.locator("a").evaluate_all("all => all.map(one => one.hash.slice(1))")} - {*own, "app"})
    assert len(tests) == len(summary["results"])
    assert page.evaluate("ids => ids.every(id => allureReportData[`data/test-results/${id}.json`])", tests)
    page.locator("#agent-1 .evidence").get_by_role("link", name="Wall").press("Enter")
    expect(page.locator("#app").get_by_text("Violated at 20 of 20 decisions").first).to_be_visible()
    expect(page.locator("#app")).to_be_in_viewport(ratio=0.9)
    page.go_back()
    expect(page.locator("#agent-1 .evidence").get_by_role("link", name="Wall")).to_be_in_viewport()

    page.emulate_media(color_scheme="dark")
    expect(front).to_have_css("background-color", "rgb(23, 26, 31)")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(front).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("body > :not(#sign-off):visible")).to_have_count(0)
    expect(page.locator(".evidence:visible")).to_have_count(2)
    expect(front.get_by_text(summary["provenance"]["files"]["features/test.feature"])).to_be_visible()
    for width in PRINTED_WIDTHS:
        page.set_viewport_size({"width": width, "height": 1000})
        assert page.evaluate(CUT_OFF) == []


@in_chromium
def test_a_refused_run(project, visit):
    project.run(f"Feature: F\n Scenario: S\n  Then the agent {HOSTILE}")
    page = visit()
    expect(page.locator("#first-screen .lead")).to_be_in_viewport()
    expect(page.locator("#sign-off")).to_contain_text("This run accepts no agent")
    expect(page.locator("#sign-off .passed")).to_have_count(0)


@in_chromium
def test_an_agent_that_ends_in_an_error(project, visit):
    project.write("mine.py", f"def drive(observation):\n    raise ValueError({HOSTILE!r})")
    project.run("Feature: F\n Scenario: S\n  Then the agent does not collide", "-D", "agents=mine:drive")
    page = visit()
    expect(page.locator("#first-screen")).to_contain_text("ended in an error")
    expect(page.locator(".evidence")).to_contain_text(HOSTILE)


@in_chromium
def test_an_unavoidable_failure_is_one_click_from_its_verdict(project, visit):
    project.run(f"Feature: F{WALL}", "-D", "evidence=on", "-D", "episodes=4")
    page = visit()
    expect(page.locator("#first-screen")).to_contain_text("25.0 m/s")
    page.locator(".evidence").get_by_role("link", name="failed").click()
    expect(page.locator(":focus")).to_be_in_viewport()
    page.locator(".evidence").get_by_role("link", name="Wall").click()
    page.locator("#app").get_by_text("Whether").first.click()
    expect(page.locator("#app").get_by_text("No escape was found").first).to_be_visible()
