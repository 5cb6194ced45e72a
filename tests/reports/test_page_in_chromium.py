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
def report(tmp_path_factory, _warm):
    """The page and the summary of two agents on several roads. Opening it takes seconds, so the tests share it."""
    project, browser = Project.like_ours(tmp_path_factory.mktemp("several_roads")), Browser()
    project.write("hazards/hara.csv", f"hazard,S,E,C,constraint id,status\nH-1 Crash,3,4,3,SC-1,waived: {HOSTILE}")
    agents = f"agents={STUDY / 'ppo-06.zip'},always-idle"
    summary = project.run(SEVERAL_ROADS, "-D", agents, "-D", "evidence=on", "-D", "episodes=4").summary
    yield browser.open_report(project), summary
    browser.close()


@pytest.fixture
def page(report):
    page = report[0]
    page.set_viewport_size({"width": 1280, "height": 720})
    page.emulate_media(color_scheme="light")
    page.evaluate("document.getElementById('agent-2').open = false; document.activeElement.blur(); scrollTo(0, 0)")
    return page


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
    expect(page.locator("#app").get_by_text("Violated at 4 of 4 decisions").first).to_be_visible()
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

    link.press("End")
    expect(page.locator("#app")).to_be_in_viewport(ratio=0.9)
    for key, is_open in (("Enter", True), ("Space", False)):
        page.locator("#agent-2 > summary").press(key)
        expect(page.locator("#agent-2")).to_have_js_property("open", is_open)


def test_every_link_leads_to_its_test(page, report):
    front, app = page.locator("#sign-off"), page.locator("#app")
    own = front.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    tests = {*front.locator("a").evaluate_all("all => all.map(one => one.hash.slice(1))")} - {*own, "app"}
    assert len(tests) == len(report[1]["results"])
    for section in front.locator("details.agent").all():
        agent = section.locator("summary").text_content().split()[0]
        for link in section.locator("td.scenario > a, td[data-label=note] > a").all():
            link.dispatch_event("click")
            title = re.compile(rf"{re.escape(link.text_content())}\)? \[{agent}\]$")
            expect(app.get_by_test_id("test-result-info-title")).to_have_text(title)
            tests.remove(link.get_attribute("href")[1:])
    assert not tests


def test_a_verdict_in_the_ranking_opens_the_player_of_a_folded_agent(page):
    page.locator(".ranking tr", has_text="always-idle").locator("a[href^='#replays']").first.click()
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
def test_on_paper_nothing_is_cut_and_allure_is_left_out(page, report, paper):
    provenance = report[1]["provenance"]
    page.emulate_media(color_scheme="dark")
    page.locator("#agent-1 .evidence").get_by_role("link", name="Wall").click()
    expect(page.locator("#app").get_by_text("History").first).to_be_visible()
    sheets = printed(page, paper)
    text = "".join(sheets)

    hashes = [*provenance["files"].values(), *provenance["agents"]["ppo-06"].values()]
    cells = page.locator("#sign-off :is(td, th, li, dd):not(.outline > td), .still > *").all_text_contents()
    assert [one for one in (*hashes, *cells) if squeezed(one) not in text] == []
    assert all(squeezed(f"{agent} not accepted") in text for agent in AGENTS)
    assert text.count("violationat") == page.locator("figure.replay").count() > 3
    assert page.locator(".strip").evaluate_all("all => all.every(strip => strip.querySelectorAll('.scene').length > 2)")
    assert not any(control in text for control in ("history", "overview", "retries", "poweredby", "play"))
    assert all(f"page{number}of{len(sheets)}" in sheet for number, sheet in enumerate(sheets, 1))
    assert squeezed("Name and role Date Signature") in sheets[-1]


def test_an_unavoidable_failure_is_one_click_from_its_verdict(page):
    wall = page.locator("#agent-1 .evidence tr", has_text="Wall")
    wall.get_by_role("link", name="failed").click()
    expect(page.locator(":focus .scene").first).to_be_in_viewport(ratio=1)
    expect(page.locator(":focus figcaption").first).to_contain_text("No escape was found")
    expect(page.locator(":focus").get_by_role("button", name="Escape")).to_have_count(0)
    wall.get_by_role("link", name="Wall").click()
    page.locator("#app").get_by_text("Whether").first.click()
    expect(page.locator("#app").get_by_text("No escape was found").first).to_be_visible()
