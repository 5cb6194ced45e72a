"""The built report of a run that gave no verdicts."""

from playwright.sync_api import expect

from tests.browser import HOSTILE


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
