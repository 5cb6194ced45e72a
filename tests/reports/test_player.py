"""The player and the hunt's page, in a real browser."""

import hashlib
import json
import re

import pytest
from playwright.sync_api import expect

from roadworthy.reporting.player import REPLAYS, asset, player_assets, players_html, replays_of
from roadworthy.simulation import film
from roadworthy.simulation.lockstep import Disagreement
from roadworthy.simulation.reference.engine import ReferenceEngine
from tests.browser import HOSTILE, printed, squeezed
from tests.projects import NO_COLLISION, STUDY
from tests.search.test_hunting import CORNER, hunt
from tests.search.test_staging import staged

# An agent that holds 25 m/s closes 45 m at 10 m/s, and so has less than 1 s to a collision after 3.5 s.
CLOSING = staged("| lead | 1 | 45 m | 15 m/s | holds speed |", then="the time to collision is at least 1 s")
SHORTCUTS = "<script>document.addEventListener('keydown', (e) => { window.heard = e.key; e.preventDefault() })</script>"


def page_of(project, players):
    head = f"<!doctype html><meta charset=utf-8><style>{asset('page.css')}</style>{player_assets()}{SHORTCUTS}"
    return project.write("page.html", f"{head}<main class=roadworthy>{players}</main>")


def stored(outcome):
    (source,) = (one["source"] for one in outcome.allure[0]["attachments"] if one["name"] == REPLAYS)
    return json.loads((outcome.out / "allure-results" / source).read_text())


def test_it_steps_scrubs_and_shows_the_escape_and_no_shortcut_hears_its_keys(project, browser):
    outcome = project.run(CLOSING, "-D", "evidence=on")
    page = browser.open(page_of(project, replays_of(outcome.out / "allure-results", outcome.rows[0]["id"]).html))
    clock, player = page.locator(".clock"), page.locator(".player")
    expect(clock).to_have_text("Violation at 3.60 s")
    expect(player).to_contain_text("the time to collision ahead: 0.9 s (limit: 1")
    expect(player).to_contain_text("asked for: keep going")
    for key, time in [("ArrowLeft", "3.40 s"), ("Home", "0.00 s"), ("ArrowRight", "0.20 s"), ("End", "4.00 s")]:
        player.press(key)
        expect(clock).to_have_text(time)
    page.get_by_role("slider").fill("10")
    expect(player).to_contain_text("the time to collision ahead: 2.5 s")
    assert page.locator(".cursor").evaluate("cursor => cursor.style.left") == "50%"
    player.press("Home")
    player.press("Space")
    page.get_by_role("button", name="Pause").press("Space")
    page.get_by_role("button", name="Play").press("Enter")
    expect(clock).to_have_text("Violation at 3.60 s", timeout=20_000)
    page.get_by_role("button", name="Escape").click()
    expect(clock).to_have_text("3.60 s")
    expect(player).to_contain_text(re.compile("applied: (steer|brake)"))
    assert page.evaluate("window.heard") is None
    page.emulate_media(media="print")
    expect(player).to_be_hidden()
    expect(page.locator(".still").last).to_be_visible()
    assert page.locator(".still strong").all_inner_texts()[-2:] == ["Violation at 3.60 s", "The escape at 3.60 s"]


def test_it_shows_what_was_perceived_and_applied_and_text_stays_text(project, browser):
    faults = "And a perception delay of 400 ms\n And 99.9% of commands are lost\n And an actuator delay of 200 ms"
    feature = staged("| lead | 1 | 45 m | 15 m/s | holds speed |", more=faults)
    found = stored(project.run(feature, "-D", "evidence=on", "-D", "agents=always-brake"))
    (replay,) = found["replays"]
    first, second = (look["poses"][0][0] for look in replay["data"]["perceived"][-2:])
    agent = replay["data"]["perceived"][-1]
    assert second - first == pytest.approx(15)
    assert second - agent["agent"][0] == pytest.approx(50 - 10 * (agent["time"] - 0.4))
    text = f"</script>{HOSTILE}"
    replay["title"] = found["kinds"][0]["name"] = replay["data"]["failure"]["quantities"][0]["name"] = text
    page = browser.open(page_of(project, players_html(found)))
    for shown in (text, "asked for: brake", "applied: keep going (the command was lost)", "takes effect 0.2 s later"):
        expect(page.locator(".player")).to_contain_text(shown)
    expect(page.locator(".player .seen")).to_have_count(1)


def test_what_was_perceived_is_remembered_with_the_confirmation(project):
    def without_highway_env():
        ReferenceEngine.step = None

    feature = staged("| lead | 1 | 45 m | 15 m/s | holds speed |", more="And a position error of 1 m")
    first = stored(project.run(feature, "-D", "evidence=on", "-D", "episodes=2"))
    assert first["replays"][0]["data"]["perceived"]
    assert stored(project.run(feature, "-D", "evidence=on", "-D", "episodes=2", before=without_highway_env)) == first


def test_it_shows_what_a_shield_applied_in_the_place_of_what_was_asked_for(project, browser):
    feature = staged("| lead | 1 | 90 m | 15 m/s | holds speed |", then="the shield does not intervene")
    found = stored(project.run(feature, "-D", "evidence=on", "-D", "agents=always-idle+shield"))
    player = browser.open(page_of(project, players_html(found))).locator(".player").first
    expect(player).to_contain_text("asked for: keep going")
    expect(player.locator(".reading").last).to_have_text(re.compile(r"applied: .* \(by the shield\)"))
    player.press("Home")
    expect(player.locator(".reading").last).to_have_text("applied: keep going")


def test_results_without_replays_have_no_player(project):
    outcome = project.run(NO_COLLISION)
    assert replays_of(outcome.out / "allure-results", outcome.rows[0]["id"]) is None
    assert replays_of(outcome.out / "allure-results", "unknown") is None
    (then,) = outcome.rows[0]["thens"]
    assert sum(kind["episodes"] for kind in then["kinds"]) == then["violating_episodes"]


def test_a_replay_that_highway_env_does_not_confirm_is_an_error(project):
    def disagree(*_):
        raise Disagreement("The engines differ.")

    def before():
        film.confirm_once = disagree

    tolerant = NO_COLLISION.replace("does not collide", "does not collide in at least 1% of episodes")
    outcome = project.run(tolerant, "-D", "evidence=on", "-D", "episodes=200", before=before)
    assert (outcome.verdicts, outcome.rows[0]["message"]) == (["error"], "The engines differ.")
    assert outcome.status != 0


def test_the_hunts_page_adds_up_and_fits_a_phone(project, browser):
    hunt(project, CORNER)
    page = browser.open(project.folder / "found" / "hunt.html")
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.get_by_text("Of 1 scenario: 1 violated.")).to_be_in_viewport()
    for text in ("Then the agent does not collide", "The map passes through failure 1"):
        expect(page.locator("main")).to_contain_text(text)
    *parts, total = (int(cell) for cell in page.locator(".counts .number").all_inner_texts())
    assert sum(parts) == total
    expect(page.locator(".clock").first).to_contain_text("Violation at")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.locator("main")).to_contain_text("always-idle has no model file, and so no hash.")


def test_the_hunts_page_opens_with_the_models_hash_and_prints_it_whole(project, browser):
    model = STUDY / "ppo-01.zip"
    hunt(project, CORNER.replace("Scenario: S", f"Scenario: {HOSTILE}"), "--agent", model, "--budget", 4)
    page, digest = browser.open(project.folder / "found" / "hunt.html"), hashlib.sha256(model.read_bytes()).hexdigest()
    expect(page.get_by_text(f"SHA-256 of ppo-01.zip: {digest}")).to_be_in_viewport()
    expect(page.get_by_role("link", name=HOSTILE)).to_be_visible()
    sheets = printed(page, "A4")
    assert digest in sheets[0]
    assert squeezed("| bystander |") in "".join(sheets)  # of the space, which is folded on screen


def test_the_largest_three_kinds_are_replayed_however_many_agents_there_are(project):
    outcome = project.run(NO_COLLISION, "-D", "evidence=on", "-D", "agents=random,always-idle,always-brake,idm")
    (row,) = (row for row in outcome.rows if row["agent"] == "random")
    shown = replays_of(outcome.out / "allure-results", row["id"]).html
    assert re.findall(r"<figcaption><strong>(.*?) \(", shown) == [kind["name"] for kind in row["thens"][0]["kinds"][:3]]
