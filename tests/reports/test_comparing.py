import csv
import json
import re
import shutil
from io import StringIO

import numpy as np
import pytest
from rich.console import Console
from scipy.stats import binomtest

from roadworthy.assurance.comparison import Difference, gate
from roadworthy.cli import comparing as command
from roadworthy.evaluation.summary import Summary
from tests.projects import NO_COLLISION, ROOT, SPEED_LIMIT

STORED = json.loads((ROOT / "tests/first_release/summary.json").read_text())


def run_into(project, folder, agent, feature=NO_COLLISION, *more):
    project.run(feature, "-D", f"agents={agent}", "-D", "episodes=600", *more)
    shutil.move(project.folder / "reports", project.folder / folder)


def test_the_gate_passes_only_what_is_shown_to_be_no_worse(project):
    run_into(project, "careful", "always-brake")
    run_into(project, "careless", "always-idle")
    worse = project.roadworthy("compare", "careful", "careless/summary.json")
    assert worse.status == 1
    assert all(text in worse.output for text in ("really worse", "newly failing seeds: 0, ", "Gate failed"))
    assert project.roadworthy("compare", "careless", "careful").status == 0
    assert project.roadworthy("compare", "careful", "careful").status == 0
    assert project.roadworthy("compare", "careful", "careful", "--margin", "0.1%").status == 3


def test_each_row_names_its_road(project):
    two_roads = NO_COLLISION + "  Scenario: Narrow\n    Given 2 lanes\n    Then the speed is at most 30 m/s"
    project.run(two_roads, "-D", "agents=always-idle,always-brake")
    said = " ".join(project.roadworthy("compare", "reports").output.split())
    rows = re.findall(r"(collisions|No collision|Narrow): .*?, on (highway-fast-v0(?: \(2 lanes\))?)", said, re.I)
    assert sorted((name.lower(), road.removeprefix("highway-fast-v0")) for name, road in rows) == [
        ("collisions", ""),
        ("collisions", " (2 lanes)"),
        ("narrow", " (2 lanes)"),
        ("no collision", ""),
    ]


def test_an_agent_cannot_pass_the_gate_by_crawling(project):
    feature = "Feature: F\n Scenario: Pace\n  Given each episode lasts 4 s\n  Then the average speed is at least 23 m/s"
    run_into(project, "fast", "always-idle", feature)
    run_into(project, "slow", "always-brake", feature)
    assert project.roadworthy("compare", "fast", "slow").status == 1


@pytest.mark.parametrize(
    ("feature", "more", "message"),
    [
        (SPEED_LIMIT, (), "is missing or reworded"),
        (NO_COLLISION.replace("When", "Given 2 lanes\n    When"), (), "ran on another road"),
        (NO_COLLISION, ("-D", "seed=600"), "share no seeds"),
        (NO_COLLISION, ("-D", "road=nowhere"), "ended in an error"),
    ],
)
def test_runs_that_cannot_be_compared_are_refused(project, feature, more, message):
    run_into(project, "old", "always-brake")
    run_into(project, "new", "always-brake", feature, *more)
    project.roadworthy("compare", "old", "new").assert_refused(message)


def difference(worse, better, episodes):
    return Difference("collisions", {}, {}, episodes, 0, list(range(worse)), better)


def test_differences_are_tested_on_the_seeds_where_the_agents_differ():
    assert difference(12, 3, 1000).p_value == pytest.approx(binomtest(3, 15).pvalue)
    assert difference(0, 0, 1000).p_value == 1


def test_an_agent_worse_by_just_the_margin_rarely_passes():
    draws = np.random.default_rng(0).multinomial(2000, [0.015, 0.005, 0.98], 1000)
    verdicts = [gate(difference(worse, better, 2000), 0.01, 1) for worse, better, _ in draws]
    assert max(verdicts.count("passed"), verdicts.count("failed")) <= 50


def test_figures_rank_by_collisions_per_km_and_keep_text_as_text(project):
    feature = NO_COLLISION.replace("No collision", "=1+1 $x^$")
    outcome = project.run(
        feature, "-D", "agents=random,always-idle,always-brake", "-D", "episodes=200", "-D", "evidence=on"
    )
    folder = outcome.out / "comparison"
    headings, *rows = csv.reader((folder / "table6.csv").read_text("utf-8-sig").splitlines())
    assert "'=1+1 $x^$" in headings
    rates = {row["agent"]: row["collisions"] / row["km"] for row in outcome.rows}
    assert [row[1] for row in rows] == sorted(rates, key=rates.get)
    assert len(list(folder.glob("*.png"))) == len(list(folder.glob("*.csv"))) == 4
    assert "4 of 6 differences are real" in project.roadworthy("compare", "reports").output
    project.run(feature)
    assert not list(folder.iterdir())


def test_a_missed_average_is_never_shown_as_no_violations(project):
    feature = "Feature: F\n Scenario: Pace\n  Given each episode lasts 4 s\n  Then the average speed is at least 23 m/s"
    outcome = project.run(feature, "-D", "agents=always-idle,always-brake", "-D", "episodes=200", "-D", "evidence=on")
    table = csv.DictReader((outcome.out / "comparison" / "table6.csv").read_text("utf-8-sig").splitlines())
    assert {row["agent"]: row["Pace"] for row in table} == {"always-idle": "passed", "always-brake": "failed"}
    assert "0 FAIL" not in outcome.output
    assert "Pace: passed to failed" in project.roadworthy("compare", "reports").output


@pytest.mark.parametrize(
    "arguments",
    [("--new", "a", "--margin", "0.5%"), ("--old", "a"), ("--new", "a"), ("--new", ""), ("--margin", "1%")],
)
def test_the_options_of_a_gate_without_a_gate_are_a_usage_error(project, arguments):
    outcome = project.roadworthy("compare", "run", *arguments)
    assert outcome.status == 2
    assert "are for a gate" in outcome.output


def row(agent="a", verdict="passed", violating="", triggered=1000, thens=None, **more):
    """Of a run of 1,000 episodes. `violating` is packed: the first seed, and the steps to the others."""
    whole = STORED["results"][0]
    thens = [whole["thens"][0] | {"verdict": one, "triggered_episodes": triggered} for one in thens or [verdict]]
    counts = {"episodes": 1000, "decisions": 30_000, "violations": len(violating.split())}
    seeds = {"paired_seeds": violating, "collision_seeds": "", "triggered_episodes": triggered}
    names = {"scenario": "S", "constraint": ["C"], "agent": agent, "road": "highway-v0", "traffic": {}}
    return whole | names | counts | seeds | {"verdict": verdict, "message": "Why.", "thens": thens} | more


def gate_between(project, old, new, *arguments):
    for name, rows in (("old.json", old), ("new.json", new)):
        project.write(name, json.dumps(STORED | {"results": rows}))
    return project.roadworthy("compare", "old.json", "new.json", *arguments)


NEVER = {"verdict": "inconclusive", "triggered": 0}
ONCE = {"verdict": "failed", "violating": "7"}


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ({}, {}, 0),
        (ONCE, ONCE, 0),
        (ONCE, {}, 0),
        (NEVER, NEVER, 0),
        ({}, NEVER, 3),
        ({}, {"verdict": "inconclusive"}, 3),
        (ONCE, NEVER, 3),
        (NEVER, ONCE, 3),
        ({}, ONCE, 1),
        (ONCE | {"thens": ["failed", "passed"]}, ONCE | {"thens": ["failed", "inconclusive"]}, 3),
        (ONCE | {"thens": ["failed", "passed"]}, ONCE | {"thens": ["passed", "failed"]}, 1),
        # No violation in n episodes bounds the change at 3.7 / n, so a margin of 1% needs 368.
        ({}, {"distinct_episodes": 368}, 0),
        ({}, {"distinct_episodes": 367}, 3),
        ({"distinct_episodes": 1}, {}, 3),
    ],
)
def test_no_margin_excuses_a_verdict_that_got_worse_or_too_few_distinct_episodes(project, old, new, status):
    outcome = gate_between(project, [row(**old)], [row(**new)])
    assert (outcome.status, "Gate " in outcome.output) == (status, True), outcome.output


def test_a_scenario_that_no_longer_triggers_leaves_the_gate_inconclusive(project):
    feature = "Feature: F\n Scenario: S\n  When the agent chooses to accelerate\n  Then the delta-v is at most 40 m/s"
    run_into(project, "old", "random", feature)
    run_into(project, "new", "always-brake", feature)
    outcome = project.roadworthy("compare", "old", "new")
    assert outcome.status == 3
    assert "was passed, is now inconclusive" in outcome.output


def test_an_agent_that_the_new_run_lacks_leaves_the_gate_inconclusive(project):
    outcome = gate_between(project, [row("a"), row("b")], [row("a")])
    assert (outcome.status, "Missing from the new summary: b." in outcome.output) == (3, True)
    assert gate_between(project, [row("a"), row("b")], [row("a")], "--new", "a").status == 0


def test_improvements_that_may_be_repeats_do_not_offset_new_violations():
    alike = {"measure": "collisions", "old": {}, "new": {}, "episodes": 2000, "both": 0, "no_longer_failing": 500}
    assert gate(Difference(**alike, newly_failing=list(range(100))), 0.01, 1) == "passed"
    assert gate(Difference(**alike, newly_failing=list(range(100)), repeats=499), 0.01, 1) == "inconclusive"


def test_a_single_summary_is_read_once(monkeypatch):
    reads, console = [], Console(file=StringIO())
    summary = Summary.model_validate(STORED | {"results": [row("a"), row("b")]})
    monkeypatch.setattr(command, "read_summary", lambda file: reads.append(file) or summary)
    command.compare_all(console, "all")
    assert command.run_gate(console, "gate", "gate", "a", "b", 0.01) == "passed"
    assert reads == ["all", "gate"]
