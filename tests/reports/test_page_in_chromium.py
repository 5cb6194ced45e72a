"""The built report, on screen and on paper."""

import re

import pytest
from playwright.sync_api import expect

from roadworthy.reporting.player import REPLAYS
from tests.browser import HOSTILE, PAPER, Browser, cut_off, printed, squeezed
from tests.projects import STUDY, Project
from tests.reports.test_page import SEVERAL_ROADS

AGENTS = ("ppo-06", "always-idle")
# The contrast of a text with the page as WCAG defines it, and whether a filter changes either.
CONTRAST = """(text) => {
    const luminance = (colour) => colour.match(/\\d+/g).slice(0, 3)
        .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((sum, value, n) => sum + value * [0.2126, 0.7152, 0.0722][n], 0.05);
    for (let one = text; one; one = one.parentElement) if (getComputedStyle(one).filter !== "none") return 0;
    const paper = getComputedStyle(text.closest("#sign-off")).backgroundColor;
    return luminance(getComputedStyle(text).color) / luminance(paper);
}"""


@pytest.fixture(scope="module")
def several_roads(tmp_path_factory, _warm):
    """The project and the summary of a run of two agents, whose report is built."""
    project = Project.like_ours(tmp_path_factory.mktemp("several_roads"))
    project.write("hazards/hara.csv", f"hazard,S,E,C,constraint id,status\nH-1 Crash,3,4,3,SC-1,waived: {HOSTILE}")
    agents = f"agents={STUDY / 'ppo-06.zip'},always-idle"
    summary = project.run(SEVERAL_ROADS, "-D", agents, "-D", "evidence=on", "-D", "episodes=6").summary
    browser = Browser()
    browser.open_report(project)
    browser.close()
    return project, summary


@pytest.fixture
def page(several_roads, browser):
    return browser.open(several_roads[0].folder / "reports/report/index.html")


def test_the_first_screen_an_outline_and_the_ranges(page):
    first_screen = page.locator("#first-screen")
    expect(first_screen).to_be_in_viewport(ratio=1)
    for text in (HOSTILE, "with 2 lanes", "sensor noise", "Wall", "occlusion"):
        expect(first_screen).to_contain_text(text)
    assert "@1.1" not in page.locator("#sign-off").text_content()
    expect(page.locator("#agent-1 .outline th")).to_contain_text(["lanes", "note"])
    expect(page.locator("#agent-1 .outline a.state")).to_have_count(2 * 3)  # of each row, and of its two Thens
    expect(page.locator("#agent-1 .map")).to_be_visible()
    expect(page.locator("#agent-1 .curve").first).to_be_visible()


def test_enter_space_and_end_work_also_after_a_visit_to_allure(page):
    link = page.locator("#agent-1 .evidence").get_by_role("link", name="Wall")
    page.keyboard.press("Space")
    page.wait_for_function("scrollY > 500")
    link.press("Enter")
    expect(page.locator("#app")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#app").get_by_text("Violated at 6 of 6 decisions").first).to_be_visible()
    page.go_back()
    expect(link).to_be_in_viewport()

    player = page.locator("#agent-1 .player").first
    player.press("Home")
    start = player.locator(".clock").inner_text()
    player.press("Space")
    expect(player.locator(".clock")).not_to_have_text(start)
    player.press("End")
    expect(player.get_by_role("button", name="Play")).to_be_visible()
    assert player.get_by_role("slider").evaluate("slider => slider.value === slider.max")

    for key, is_open in (("Enter", True), ("Space", False)):
        page.locator("#agent-2 > summary").press(key)
        expect(page.locator("#agent-2")).to_have_js_property("open", is_open)
    page.keyboard.press("End")
    expect(page.locator("#app")).to_be_in_viewport(ratio=0.9)


def test_every_link_leads_to_its_test(page, several_roads):
    front, app = page.locator("#sign-off"), page.locator("#app")
    own = front.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    tests = {*front.locator("a").evaluate_all("all => all.map(one => one.hash.slice(1))")} - {*own, "app"}
    assert len(tests) == len(several_roads[1]["results"])
    page.locator("#agent-2 > summary").click()
    for section in front.locator("details.agent").all():
        agent = section.locator("summary").inner_text().split()[0]
        for link in section.locator("td.scenario > a, td[data-label=note] > a").all():
            link.dispatch_event("click")
            title = re.compile(rf"{re.escape(link.inner_text())}\)? \[{agent}\]$")
            expect(app.get_by_test_id("test-result-info-title")).to_have_text(title)
            tests.remove(link.get_attribute("href")[1:])
    assert not tests


def test_a_verdict_in_the_ranking_opens_the_player_of_a_folded_agent(page):
    page.locator(".ranking tr:last-child a[href^='#replays']").first.click()
    expect(page.locator("#agent-2 :focus .scene").first).to_be_in_viewport(ratio=1)


def test_dark_mode_and_a_phone(page):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#sign-off")).to_have_css("background-color", "rgb(23, 26, 31)")
    for text in (".plot span", ".axis span", ".key", ".steps", ".state", "a"):
        assert page.locator(f"#agent-1 {text}").first.evaluate(CONTRAST) > 4.5, text
    assert cut_off(page, 1280) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_replays_are_embedded_once(page):
    tests = page.evaluate("Object.entries(allureReportData).filter(([name]) => name.startsWith('data/test-results'))")
    shown = " ".join(page.evaluate("texts => texts.map(atob)", [text for _, text in tests]))
    assert "Replay of seed" in shown
    assert REPLAYS not in shown


@pytest.mark.parametrize("paper", PAPER)
def test_on_paper_nothing_is_cut_and_allure_is_left_out(page, several_roads, paper):
    provenance = several_roads[1]["provenance"]
    page.emulate_media(color_scheme="dark")
    page.locator("#agent-1 .evidence").get_by_role("link", name="Wall").click()
    expect(page.locator("#app").get_by_text("History").first).to_be_visible()
    sheets = printed(page, paper)
    text = "".join(sheets)

    hashes = [*provenance["files"].values(), *provenance["agents"]["ppo-06"].values()]
    cells = page.locator("#sign-off :is(td, th, li, dd):not(.outline > td), .still > *").all_text_contents()
    assert [one for one in (*hashes, *cells) if squeezed(one) not in text] == []
    assert all(squeezed(f"{agent} not accepted") in text for agent in AGENTS)
    assert text.count("Violationat") == page.locator("figure.replay").count() > 3
    assert page.locator(".strip").evaluate_all("all => all.every(strip => strip.querySelectorAll('.scene').length > 2)")
    assert not any(control in text for control in ("History", "Overview", "Categories", "Play"))
    assert all(f"Page{number}of{len(sheets)}" in sheet for number, sheet in enumerate(sheets, 1))
    assert "NameandroleDateSignature" in sheets[-1]


def test_a_refused_run(project, browser):
    project.run(f"Feature: F\n Scenario: S\n  Then the agent {HOSTILE}")
    page = browser.open_report(project)
    expect(page.locator("#first-screen .lead")).to_be_in_viewport()
    expect(page.locator("#sign-off")).to_contain_text(HOSTILE)
    expect(page.locator("#sign-off")).to_contain_text("This run accepts no agent")
    expect(page.locator("#sign-off .passed")).to_have_count(0)


def test_an_agent_that_ends_in_an_error(project, browser):
    project.write("mine.py", f"def drive(observation):\n    raise ValueError({HOSTILE!r})")
    project.run("Feature: F\n Scenario: S\n  Then the agent does not collide", "-D", "agents=mine:drive")
    page = browser.open_report(project)
    expect(page.locator("#first-screen")).to_contain_text("ended in an error")
    expect(page.locator(".evidence")).to_contain_text(HOSTILE)
    expect(page.locator("#sign-off .passed")).to_have_count(0)


def test_an_unavoidable_failure_is_one_click_from_its_verdict(page):
    wall = page.locator("#agent-1 .evidence tr", has_text="Wall")
    wall.get_by_role("link", name="failed").click()
    expect(page.locator(":focus .scene").first).to_be_in_viewport(ratio=1)
    expect(page.locator(":focus figcaption").first).to_contain_text("No escape was found")
    expect(page.locator(":focus").get_by_role("button", name="Escape")).to_have_count(0)
    wall.get_by_role("link", name="Wall").click()
    expect(page.locator("#app").get_by_text("No escape was found").first).to_be_visible()
