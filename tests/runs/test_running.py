"""`behave features/` from end to end."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.models import plain_loop, save, untrained
from tests.projects import FULL_LENGTH, NO_COLLISION, PAPER, QUICK, ROOT, SPEED_LIMIT, STUDY

SCENARIOS = [
    "Scenario: Near\n Given another vehicle is near\n When the agent chooses to brake\n"
    " Then the agent does not collide for 3 s",
    "Scenario: Gap\n Given the speed is above 75 km/h\n Then the gap ahead is at least 8 m",
    "Scenario: Pace\n Then the average speed is at least 15 m/s",
]
SEVERAL = "Feature: Several\n" + "\n".join(SCENARIOS)
SMALL = {
    "vehicles_count": 8,
    "duration": 12,
    "policy_frequency": 2,
    "observation": {"type": "Kinematics", "vehicles_count": 4},
}


def test_the_shipped_features_run_on_a_shipped_agent_in_a_real_process(tmp_path):
    arguments = [*PAPER, "-D", f"out={tmp_path}", "-D", "agents=models/study/ppo-01.zip", "-D", "episodes=200"]
    done = subprocess.run([sys.executable, "-m", "behave", *arguments], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    assert "Example: seed" in done.stdout
    assert all(heading in done.stdout for heading in ("SC-1", "SC-3", "collisions", "mean reward"))
    assert len(list(tmp_path.glob("allure-results/*-result.json"))) == len(
        json.loads((tmp_path / "summary.json").read_text())["results"]
    )


def shipped(folder, *arguments):
    command = [sys.executable, "-m", "behave", *arguments, "-D", f"out={folder}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    return done.returncode, json.loads((folder / "summary.json").read_text())["results"]


def test_a_fresh_clone_is_green(tmp_path):
    status, rows = shipped(tmp_path, "features/")
    assert (status, [row["verdict"] for row in rows]) == (0, ["passed"] * 19)


def test_every_blind_baseline_fails_the_shipped_features(tmp_path):
    status, rows = shipped(tmp_path, *PAPER, "-D", "agents=always-brake,always-idle,random", "-D", "episodes=500")
    assert status == 1
    assert {row["agent"] for row in rows if row["verdict"] == "failed"} == {"always-brake", "always-idle", "random"}


def test_both_engines_give_the_numbers_of_a_plain_gymnasium_loop(project):
    model = untrained(config=SMALL, seed=3)
    save(model, project.folder / "mine.zip", config=SMALL)
    expected = plain_loop(lambda o: model.predict(o, deterministic=True)[0], "highway-fast-v0", SMALL, range(42, 50))
    arguments = ["-D", "agents=mine.zip", "-D", "road=card", "-D", "seed=42", "-D", "episodes=8"]
    rows = {
        engine: project.run(SEVERAL, *arguments, "-D", f"engine={engine}").rows
        for engine in ("compiled", "highway-env")
    }
    for engine, (row, *_) in rows.items():
        assert row["engine"] == engine
        assert {key: row[key] for key in expected} == pytest.approx(expected)
    for ours, theirs in zip(*rows.values(), strict=True):
        for key in ("given", "when", "violations", "unfinished", "triggered_episodes", "violating_seeds", "message"):
            assert ours[key] == theirs[key]


def test_the_summary_is_the_same_for_any_workers_and_any_order(project):
    arguments = ["-D", f"agents={STUDY / 'ppo-01.zip'},random", "-D", "episodes=600"]
    one = project.run(SEVERAL, *arguments).summary
    assert project.run(SEVERAL, *arguments, "-D", "workers=3").summary == one
    backwards = project.run("Feature: Several\n" + "\n".join(reversed(SCENARIOS)), *arguments, "-D", "workers=2").rows
    assert [row["scenario"] for row in backwards] == ["Pace", "Pace", "Gap", "Gap", "Near", "Near"]
    forwards = [row | {"line": 0} for row in one["results"]]
    assert all(row | {"line": 0} in forwards for row in backwards)


def test_a_pass_exits_0_with_its_bound_and_a_failure_gives_an_example(project):
    passed = project.run(SPEED_LIMIT)
    assert (passed.status, passed.verdicts) == (0, ["passed"])
    assert passed.rows[0]["rate_upper"] == pytest.approx(1 - 0.05 ** (1 / 20))
    assert "at most 13.9% (95% confidence). Worst margin: 5 m/s" in passed.output
    failed = project.run(NO_COLLISION)
    row = failed.rows[0]
    assert (failed.status, row["verdict"], row["violations"]) == (1, "failed", row["collisions"])
    assert f"in {row['collisions']} of 20 triggered episodes" in failed.output
    assert f"seed {row['thens'][0]['counterexample']['seed']} at" in failed.output
    assert "the agent collided at 25 m/s" in failed.output


def test_a_scenario_that_never_triggers_is_inconclusive_unless_it_may_not_occur(project):
    feature = "Feature: F\n{}\nScenario: S\n When the agent chooses to brake\n Then the agent does not collide"
    outcome = project.run(feature.format(""), "-D", "episodes=100")
    assert (outcome.status, outcome.verdicts, outcome.allure[0]["status"]) == (1, ["inconclusive"], "broken")
    brief = feature.format("@may-not-occur").replace(" When", " Given each episode lasts 4 s\n When")
    assert project.run(brief, "-D", "episodes=100").status == 0


def test_a_scenario_keeps_its_agent_and_road_and_its_episodes_are_a_minimum(project):
    outcome = project.run("""
        Feature: Set-up
          Background:
            Given the agent \u201calways-brake\u201d
            And the road "highway-v0"
            And the road settings:
              | setting        | value |
              | vehicles_count | 3     |
              | duration       | 5     |
          Scenario: More
            Given 50 episodes
            Then the speed is at most 25 m/s
          Scenario: Fewer
            Given 5 episodes
            And the agent "random"
            And 2 other vehicles
            Then the speed is at most 30 m/s
    """)
    facts = [(r["agent"], r["road"], r["episodes"], r["settings"]["vehicles_count"]) for r in outcome.rows]
    assert facts == [("always-brake", "highway-v0", 50, 3), ("random", "highway-v0", 20, 2)]


def test_an_agent_brings_its_senses_but_not_its_traffic(project):
    save(untrained(config=SMALL), project.folder / "mine.zip", config=SMALL | {"initial_spacing": 2})
    outcome = project.run(FULL_LENGTH, "-D", "agents=mine.zip")
    assert outcome.rows[0]["settings"].keys() == {"observation", "policy_frequency"}
    assert "does not use: initial_spacing" in outcome.output


def test_a_missing_card_and_a_fallback_to_highway_env_are_announced(project):
    save(untrained(env="parking-v0", policy="MultiInputPolicy"), project.folder / "bare.zip", env=None)
    short = FULL_LENGTH.replace("When", "Given each episode lasts 2 s\nWhen")
    outcome = project.run(short, "-D", "agents=bare.zip", "-D", "road=parking-v0", "-D", "episodes=1")
    assert "bare has no card" in outcome.output
    assert "the compiled engine does not cover the road parking-v0" in outcome.output
    assert outcome.rows[0]["engine"] == "highway-env"


def test_features_kept_outside_the_project_run(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "outside.feature"
    elsewhere.write_text(SPEED_LIMIT)
    assert project.behave(elsewhere, *QUICK).verdicts == ["passed"]


def test_outlines_rules_tags_and_other_languages(project):
    feature = """
        # language: ko
        기능: 안전
          @sweep
          Rule: 차로
            시나리오 개요: <lanes> 차로
              조건 <lanes> lanes
              그리고 each episode lasts 4 s
              그러면 the speed is at least <lanes>0 m/s
              예:
                | lanes |
                | 2     |
                | 3     |
          Rule: 그 밖
            시나리오: 선택 안 됨
              그러면 a step that nobody reads
    """
    outcome = project.run(feature, "--tags", "@sweep")
    assert [(row["tags"], row["verdict"]) for row in outcome.rows] == [(["sweep"], "passed"), (["sweep"], "failed")]
    assert [test["status"] for test in outcome.allure] == ["passed", "failed"]
    assert "1 scenario not selected" in outcome.output


@pytest.mark.parametrize("selection", [["features/test.feature:6"], ["features", "-n", "^Gap$"]])
def test_one_scenario_can_be_selected(project, selection):
    project.write("features/test.feature", SEVERAL)
    assert [row["scenario"] for row in project.behave(*selection, *QUICK).rows] == ["Gap"]


def test_every_then_gets_its_verdict(project):
    outcome = project.run(
        NO_COLLISION + "    And the speed is at most 30 m/s\n    And the speed is below 1 m/s", "-f", "plain"
    )
    assert [then["verdict"] for then in outcome.rows[0]["thens"]] == ["failed", "passed", "failed"]
    assert [step["status"] for step in outcome.allure[0]["steps"]] == ["passed", "failed", "passed", "failed"]
    assert "the speed is at most 30 m/s ... passed" in outcome.output


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_is_honoured_as_workers(project, jobs):
    project.write("features/test.feature", SPEED_LIMIT)

    def announce_workers():
        from roadworthy.evaluation.running.workers import Workers

        start = Workers.__init__
        Workers.__init__ = lambda self, count, *rest: print(f"{count} workers") or start(self, count, *rest)

    outcome = project.behave(
        "features", "-D", "agents=always-idle", "-D", "episodes=9", "--jobs", jobs, before=announce_workers
    )
    assert f"{jobs} workers" in outcome.output


def test_auto_runs_until_the_tolerance_is_settled_or_the_cap(project):
    feature = SPEED_LIMIT.rstrip() + " in at least 99.8% of episodes"
    fixed = project.run(feature)
    assert fixed.verdicts == ["inconclusive"]
    assert "20 episodes cannot show this tolerance" in fixed.output
    assert "1,497 episodes would settle it" in fixed.output
    auto = project.run(feature, "-D", "episodes=auto").rows[0]
    assert (auto["verdict"], auto["episodes"]) == ("passed", 4000)  # ln(0.05 / 11 looks) / ln(0.998) = 2,695
    capped = project.run(feature, "-D", "episodes=auto", "-D", "max_episodes=1200").rows[0]
    assert (capped["verdict"], capped["episodes"]) == ("inconclusive", 1200)


def test_fresh_seeds_are_recorded_and_can_be_run_again(project):
    first, second = (project.run(NO_COLLISION, "-D", "seed=fresh").summary for _ in range(2))
    assert first["fresh_seed"] and 2**40 <= first["seed"] != second["seed"]
    assert project.run(NO_COLLISION, "-D", f"seed={first['seed']}").rows == first["results"]


def test_crawling_fails_a_requirement_on_progress(project):
    feature = "Feature: F\n Scenario: S\n  Given each episode lasts 4 s\n  Then the average speed is at least 23 m/s"
    outcome = project.run(feature, "-D", "agents=always-brake,always-idle", "-D", "episodes=1000")
    assert outcome.verdicts == ["failed", "passed"]


def test_the_driver_model_is_judged_alike_on_both_engines(project):
    arguments = ["-D", "agents=idm", "-D", "episodes=2"]
    ours, theirs = (project.run(SEVERAL, *arguments, "-D", f"engine={e}").rows for e in ("compiled", "highway-env"))
    assert ours[0]["when"] > 0
    said = [[row["message"].partition(", seed ")[0] for row in rows] for rows in (ours, theirs)]  # margins can tie
    assert said[0] == said[1]


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
def test_a_quantity_from_steps_works_in_every_clause_and_worker(project, engine):
    project.write(
        "steps/mine.py",
        """
        from roadworthy import quantity

        @quantity("the stopping distance", unit="m")
        def stopping_distance(signals):
            return signals["the speed"] ** 2 / (2 * 5)
    """,
    )
    feature = """
        Feature: F
          Scenario: S
            Given the stopping distance is above 60 m
            When the stopping distance is below the gap ahead or the agent decides
            Then the stopping distance is at most 200 ft
    """
    outcome = project.run(feature, "-D", f"engine={engine}", "-D", "workers=2", "-D", "episodes=2")
    assert outcome.rows[0]["thens"][0]["margins"][0]["margin"] == pytest.approx(60.96 - 62.5)
    assert project.roadworthy("check").status == 0
    assert "the stopping distance" in project.roadworthy("phrases").output


def test_a_dry_run_writes_nothing(project):
    outcome = project.run(SPEED_LIMIT, "--dry-run")
    assert (outcome.status, outcome.out.exists()) == (0, False)
    project.run(SPEED_LIMIT.replace("speed is", "sped is"), "--dry-run").assert_refused("Unknown step")


def test_the_rule_packs_run_and_tell_drivers_apart(project):
    shutil.copytree(ROOT / "rules", project.folder / "rules")
    outcome = project.behave("rules", *QUICK, "-D", "agents=always-idle,idm", "-D", "episodes=200")
    verdicts = {(row["scenario"].split()[0], row["agent"]): row["verdict"] for row in outcome.rows}
    assert "error" not in verdicts.values()
    assert verdicts["RSS-1", "always-idle"] == verdicts["G1", "always-idle"] == "failed"
    assert verdicts["G3", "idm"] == verdicts["I3", "idm"] == "passed"


def test_an_agent_sees_any_road_at_the_scale_that_it_was_trained_with(project):
    project.write("mine.py", "def drive(seen):\n    open('seen', 'a').write(f'{seen[0][2]} ')\n    return 1")
    project.write("mine.yaml", "env: highway-v0\nconfig: {lanes_count: 2}")
    start = "Given the agent starts in lane 1 at 25 m/s\n  And no other traffic\n  When"
    project.run(SPEED_LIMIT.replace("When", start), "-D", "agents=mine.py:drive")
    assert set((project.folder / "seen").read_text().split()) == {"0.5"}  # 4 m, over two lanes of 4 m


def test_the_scale_of_a_picture_travels_with_the_agent(project):
    picture = {"type": "GrayscaleObservation", "observation_shape": [16, 8], "stack_size": 1, "weights": [1, 0, 0]}
    project.write("mine.py", "def drive(seen):\n    return 1")
    project.write("mine.yaml", json.dumps({"env": "highway-v0", "config": {"observation": picture, "scaling": 1.75}}))
    (row,) = project.run(SPEED_LIMIT, "-D", "agents=mine.py:drive", "-D", "episodes=1").rows
    assert row["settings"]["observation"]["scaling"] == 1.75
