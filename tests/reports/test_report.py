"""The evidence in a test, and the built report in a real browser."""

import hashlib
import io
import json
import shlex
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import HOSTILE
from tests.projects import NO_COLLISION, SPEED_LIMIT

MIXED = f"""
Feature: Mixed
  Rule: All
    @SC-1
    Scenario: Crash {HOSTILE}
      Then the agent does not collide
    Scenario: Same crash
      Then the agent does not collide for 1 s
    Scenario: Limit
      Given each episode lasts 4 s
      Then the speed is at most 30 m/s
    Scenario: Never
      When the agent chooses to brake
      Then the agent does not collide
"""


def attachments(outcome):
    return {
        one["name"].split()[0]: (outcome.out / "allure-results" / one["source"]).read_bytes()
        for one in outcome.allure[0]["attachments"]
    }


@pytest.mark.parametrize("road", ["highway-fast-v0", "intersection-v0"])
def test_a_failure_comes_with_a_replay_and_a_command_that_reproduces_it(project, road):
    outcome = project.run(NO_COLLISION, "-D", "evidence=on", "-D", f"road={road}", "-D", "episodes=8")
    found = attachments(outcome)
    example = json.loads(found["Data"])["replays"][0]["data"]
    assert found.keys() == {"Whether", "Replay", "Timeline", "Command", "Data", "Distribution"}
    animation = Image.open(io.BytesIO(found["Replay"]))
    animation.seek(animation.n_frames - 1)
    colours = {colour for _, colour in animation.convert("RGB").getcolors()}
    assert animation.n_frames > 5
    assert {(0x1F, 0x6F, 0xD0), (0xF0, 0x8C, 0x00), (0xD6, 0x2F, 0x2F)} <= colours  # agent, other vehicle, violation
    replayed = project.roadworthy(*shlex.split(found["Command"].decode())[1:])
    assert f"seed {example['seed']}: the agent collides at {example['violation']:.2f} s" in replayed.output
    assert Image.open(project.folder / "replay.gif").n_frames > 5


def test_exit_status_summary_junit_and_allure_agree(project):
    for feature, verdicts in [
        (MIXED, ["failed", "failed", "passed", "inconclusive"]),
        (SPEED_LIMIT, ["passed"]),
        ("Feature: F", ["error"]),
    ]:
        outcome = project.run(feature, "--junit")
        cases = ElementTree.parse(outcome.out / "TESTS-roadworthy.xml").findall("testcase")
        assert outcome.verdicts == verdicts
        assert [case[0].get("type", "passed") for case in cases] == verdicts
        statuses = [{"inconclusive": "broken", "error": "broken"}.get(verdict, verdict) for verdict in verdicts]
        assert [test["status"] for test in sorted(outcome.allure, key=lambda test: test["start"])] == statuses
        assert (outcome.status == 0) == (verdicts == ["passed"])


def test_provenance_is_in_the_summary_and_in_allures_environment(project):
    outcome = project.run(SPEED_LIMIT, "-D", "seed=5")
    provenance, environment = (
        outcome.summary["provenance"],
        (outcome.out / "allure-results/environment.properties").read_text(),
    )
    digest = hashlib.sha256((project.folder / "features/test.feature").read_bytes()).hexdigest()
    assert (provenance["files"]["features/test.feature"], provenance["seeds"]) == (digest, "5 to 24")
    assert provenance["cross_check"].startswith("passed")
    assert digest in environment


def test_the_built_report_in_a_browser(project, browser):
    project.write("hazards/hara.csv", f"hazard,S,E,C,constraint id\nH-1 {HOSTILE},3,4,3,SC-1")
    project.run(MIXED, "-D", "episodes=19")
    project.roadworthy("report")
    project.run(MIXED, "-D", "evidence=on")
    project.roadworthy("report")
    page = browser.open_report(project)  # building it again adds nothing to the history
    assert len((project.folder / "reports/history.jsonl").read_text().splitlines()) == 2
    expect(page.get_by_text("always-idle is not accepted.")).to_be_in_viewport()
    expect(page.locator("#sign-off")).to_contain_text(HOSTILE)
    app = page.locator("#app")
    app.get_by_text("Categories").first.click()
    expect(app.get_by_text("Inconclusive", exact=True)).to_be_visible()
    for title in ("Same crash", "Crash <script>"):
        page.locator("#sign-off .evidence").get_by_role("link", name=title).click()
        for name in ("Replay of seed", "Timeline"):
            app.get_by_text(name).first.click()
        page.wait_for_function(
            "[...document.querySelectorAll('#app img')].filter(i => i.naturalWidth >= 500).length == 2"
        )
    expect(app.get_by_text("Blocker").first).to_be_visible()
