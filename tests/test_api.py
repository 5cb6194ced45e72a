"""roadworthy.evaluate and its kin, as a researcher would call them."""

import json
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure

import roadworthy
from roadworthy import RoadworthyError, evaluate
from tests.models import plain_loop, save, untrained
from tests.projects import FULL_LENGTH, NO_COLLISION, PAPER, ROOT, SPEED_LIMIT

FAST = {"road": "highway-fast-v0", "episodes": 20}
BOTH = NO_COLLISION + FULL_LENGTH.replace("Feature: Safety", "")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def figures(rows):
    return [{key: value for key, value in row.items() if key not in ("id", "agent", "file")} for row in rows]


def test_every_form_of_one_model_gives_the_rows_of_behave(project):
    model = untrained(seed=3)
    path = save(model, project.folder / "mine.zip")
    expected = figures(project.run(BOTH, "-D", f"agents={path}").rows)
    network = torch.nn.Sequential(*model.policy.mlp_extractor.policy_net, model.policy.action_net)
    torch.save(network.state_dict(), "weights.pt")
    project.write("weights.yaml", "env: highway-fast-v0\nnetwork: {activation: Tanh}")
    torch.onnx.export(
        torch.nn.Sequential(torch.nn.Flatten(), network), (torch.zeros(1, 5, 5),), "net.onnx", dynamo=False
    )
    one, loaded = lambda seen: model.predict(seen, deterministic=True)[0], roadworthy.load_agent(path)
    for agent in (path, model, network, "weights.pt", "net.onnx", one, loaded):
        assert figures(evaluate(agent, "features", **FAST).summary["results"]) == expected, agent
    assert figures(evaluate(one, "features", batched=True, **FAST).summary["results"]) == expected


def test_the_summary_is_the_one_that_behave_writes(project):
    project.write("hazards/hara.csv", "hazard id,hazard,S,E,C,constraint id\nH-1,Crash,S3,E4,C3,SC-1\n")
    written = project.run(BOTH).summary
    summary = evaluate("always-idle", "features", **FAST).summary
    del written["provenance"]["files"]["environment.py"]
    assert summary == written


def test_it_needs_no_project_and_leaves_no_trace(tmp_path, capfd):
    (tmp_path / "behave.ini").write_text("[behave]\ndefault_tags = @none\n[behave.userdata]\nepisodes = 3")
    (tmp_path / "steps").mkdir()
    (tmp_path / "steps" / "pipeline.py").write_text("raise SystemExit")
    before, threads = sorted(tmp_path.rglob("*")), torch.get_num_threads()
    torch.set_num_threads(3)
    draws = []
    for evaluating in (False, True):
        random.seed(1), np.random.seed(1), torch.manual_seed(1)  # noqa: NPY002
        if evaluating:
            result = evaluate(lambda _: random.randrange(5) + int(torch.rand(1) * 0), BOTH, **FAST)
        draws.append((random.random(), np.random.random(), torch.rand(1).item()))  # noqa: NPY002
    assert torch.get_num_threads() == 3
    torch.set_num_threads(threads)
    assert draws[0] == draws[1]
    assert [row.episodes for row in result.rows] == [20, 20]
    assert (sorted(tmp_path.rglob("*")), tuple(capfd.readouterr())) == (before, ("", ""))


def test_a_failure_is_false_and_says_what_the_console_says(project):
    result, console = evaluate("always-idle", BOTH, **FAST), project.run(BOTH).output
    assert (bool(result), result.passed, result.verdict) == (False, False, "failed")
    with pytest.raises(AssertionError) as failure:
        result.assert_passed()
    (line,) = (line for line in str(failure.value).splitlines() if "always-idle  failed" in line)
    assert line in console
    evaluate("always-idle", SPEED_LIMIT, **FAST).assert_passed()


def test_what_was_never_triggered_has_not_passed():
    result = evaluate("always-idle", SPEED_LIMIT.replace("agent decides", "agent brakes"), **FAST)
    assert (result.passed, result.verdict) == (False, "inconclusive")


def test_the_agent_given_is_the_one_evaluated():
    naming = NO_COLLISION.replace("    When", '    Given the agent "idm"\n    When')
    assert [(row.agent, row.verdict) for row in evaluate("always-idle", naming, **FAST).rows] == [
        ("always-idle", "failed")
    ]


@pytest.mark.parametrize(
    ("agent", "features", "settings", "message"),
    [
        ("idm", "Feature: F\n Scenario: S\n  Then the agent does not colide", {}, "<text>:3: Unknown step"),
        ("idm", "nowhere", {}, "neither a .feature file nor a folder"),
        ("idm", [], {}, "nothing would be checked"),
        ([], BOTH, {}, "nothing would be checked"),
        ("imd", BOTH, {}, 'Did you mean "idm"'),
        ("idm", BOTH, {"episodes": 0}, "episodes=0: It must be a whole number from 1"),
        ("idm", BOTH, {"episode_table": "model.zip"}, "must end in"),
        ([lambda _: 1, lambda _: 3], BOTH, {}, "Two agents are called"),
    ],
)
def test_bad_input_raises_one_message(agent, features, settings, message):
    with pytest.raises(RoadworthyError, match=message):
        evaluate(agent, features, **settings)


def test_the_table_of_episodes_is_highway_envs_own(tmp_path):
    kept = evaluate({"=idle": "always-idle"}, BOTH, road="highway-fast-v0", episodes=3, seed=7).episodes
    for row in kept.itertuples():
        theirs = plain_loop(lambda _: 1, "highway-fast-v0", {}, [row.seed])
        assert (row.reward, row.collided, row.decisions) == pytest.approx(tuple(theirs.values()))
        assert row.metres == pytest.approx(25 * row.seconds, rel=0.01)
    assert kept["No collision"].tolist() == kept.collided.astype(int).tolist()
    evaluate({"=idle": "always-idle"}, BOTH, road="highway-fast-v0", episodes=3, seed=7, episode_table="t.csv")
    written = pd.read_csv(tmp_path / "t.csv")
    assert set(written.agent) == {"'=idle"}
    pd.testing.assert_frame_equal(written.drop(columns="agent"), kept.drop(columns="agent"))


def test_behave_writes_the_table_on_request(project):
    rows = project.run(BOTH, "-D", "episode_table=all.csv", "-D", "agents=idm,random", "-D", "episodes=300").rows
    sums = pd.read_csv(project.folder / "all.csv").groupby("agent").sum(numeric_only=True)
    assert [sums.loc[row["agent"], row["scenario"]] for row in rows] == [row["violations"] for row in rows]


def test_a_saved_result_is_a_run_and_only_a_file_can_be_accepted(project):
    project.write("hazards/hara.csv", "hazard id,hazard,S,E,C,constraint id\nH-1,Crash,S3,E4,C3,SC-1\n")
    project.write(
        "features/a.feature", NO_COLLISION.replace("  Scen", "  @SC-1\n  Scen").rstrip() + " in 70% of episodes"
    )
    settings = {"road": "highway-fast-v0", "episodes": 100, "evidence": False, "out": "reports"}
    assert evaluate("always-brake", **settings).passed
    assert project.roadworthy("accept").status == 0
    assert evaluate(lambda _: 4, **settings).passed
    assert "in memory" in project.roadworthy("accept").output
    assert evaluate("always-brake", SPEED_LIMIT, **settings).passed
    assert "was not run" in project.roadworthy("accept").output
    with pytest.raises(RoadworthyError):
        evaluate("nobody", **settings)
    assert "nothing was checked" in project.roadworthy("accept").output


def test_a_file_that_a_function_reads_while_it_drives_counts(project):
    project.write("action.json", "4")
    project.write("lazy.py", "import json\ndef act(_):\n    return json.load(open('action.json'))")
    files = project.run(NO_COLLISION, "-D", "agents=lazy.py:act", "-D", "episodes=1").summary["provenance"]["files"]
    assert "action.json" in files


def test_own_quantities_and_titles_as_text_in_a_notebook():
    half = roadworthy.quantity("the half", unit="m/s")(lambda signals: signals["the speed"] / 2)
    feature = "Feature: F\n Scenario: <img src=x>\n  Given each episode lasts 4 s\n  Then the half is below 13 m/s"
    result = evaluate("always-idle", feature, quantities=[half], **FAST)
    assert result.passed
    assert "&lt;img src=x&gt;" in result._repr_html_()


def test_two_projects_can_be_read_in_one_process(project):
    project.write("features/a.feature", SPEED_LIMIT)
    assert evaluate("always-idle", project.folder / "features", **FAST).passed
    assert len(evaluate("always-idle", PAPER, **FAST).rows) == 7


def test_spawned_workers_give_the_same_summary(tmp_path):
    """As on macOS and Windows, with an agent and a quantity that exist only in the caller's memory."""
    script = f"""
import json, roadworthy
from roadworthy.evaluation.running import workers

if __name__ == "__main__":
    workers.START_METHOD = "spawn"
    half = roadworthy.quantity("the half", unit="m/s")(lambda signals: signals["the speed"] / 2)
    feature = {NO_COLLISION + "    And the half is below 13 m/s"!r}
    agents = {{"file": {str(ROOT / "models/release.zip")!r}, "function": lambda seen: 4}}
    for count in (1, 2):
        settings = dict(road="highway-fast-v0", episodes=260, workers=count)
        result = roadworthy.evaluate(agents, feature, quantities=[half], **settings)
        print(json.dumps(result.summary["results"]))
"""
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    alone, spawned = map(json.loads, done.stdout.splitlines())
    assert alone == spawned
    assert [row["episodes"] for row in spawned] == [260, 260]


def test_the_callback_logs_bounds_and_keeps_the_safest_without_changing_the_training(tmp_path):
    def trained(callback):
        env = roadworthy.make_vec("highway-fast-v0", 8, config={"policy_frequency": 5}, api="sb3")
        model = PPO("MlpPolicy", env, n_steps=32, batch_size=64, n_epochs=2, learning_rate=0.01, seed=0)
        model.set_logger(configure(str(tmp_path), ["csv"]))
        return model.learn(1024, callback).policy.state_dict()

    plain = trained(None)
    callback = roadworthy.SafetyCallback(NO_COLLISION, every=256, keep="best", **FAST)
    assert all(torch.equal(weights, plain[name]) for name, weights in trained(callback).items())
    log = pd.read_csv("progress.csv").dropna(subset="safety/passed")
    assert len(log) == 5
    assert (log["safety/#1/upper"] >= log["safety/collision_rate"]).all()
    assert callback.safest.rows[0].collisions / 20 == log["safety/collision_rate"].min()
    (kept,) = evaluate("best.zip", NO_COLLISION, **FAST).rows
    assert kept.settings == {"policy_frequency": 5}
    with pytest.raises(RoadworthyError, match="exists"):
        roadworthy.SafetyCallback(NO_COLLISION, keep="best")


def test_every_public_name_shows_and_loads():
    assert {"evaluate", "load_agent", "make_vec", "CostWrapper", "quantity", "SafetyCallback"} <= set(dir(roadworthy))
    assert all(getattr(roadworthy, name).__name__ == name for name in dir(roadworthy))
