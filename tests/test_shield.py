"""The shield: what it may know, what it enforces, and that it is the same everywhere."""

import json
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import roadworthy
from roadworthy.agents.baselines import Random
from roadworthy.cli.replaying import read_actions
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.stage import AGENT, Actor, Behaviour, Stage
from roadworthy.core.trace import ActionLog
from roadworthy.evaluation.planning.shielding import ShieldSetup
from roadworthy.language.features.project import read_features
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.reporting.animation import meta_action_in_words
from roadworthy.shield.policy import ShieldedPolicy
from roadworthy.simulation.driving import drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.film import film
from roadworthy.simulation.roads.road import make_road
from tests.projects import QUICK

FAST = "highway-fast-v0"
DECIDES = "When the agent decides"
NO_COLLISION = f"{DECIDES}\nThen the agent does not collide"
SPEED_LIMIT = f"{DECIDES}\nThen the speed is at most 26 m/s"
NO_WEAVING = f"Given the time since the last lane change is below 5 s\n{DECIDES}\nThen the agent does not change lane"
NO_PUSHING = f"Given another vehicle is near\n{DECIDES}\nThen the agent does not accelerate"


@pytest.fixture(autouse=True)
def _outside_any_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def feature(*scenarios, tag="@enforced"):
    return "Feature: F\n" + "".join(f"{tag}\nScenario: S{n}\n{steps}\n" for n, steps in enumerate(scenarios))


def rows(agent, text, **settings):
    return roadworthy.evaluate(agent, text, **{"episodes": 50, "evidence": False} | settings).rows


def shielded_trace(road, seeds, text=None, engine="compiled"):
    scenarios = read_features(text or feature(NO_COLLISION), ()).scenarios
    policy = ShieldedPolicy(Random(road.action_space), ShieldSetup.of(scenarios[0], scenarios, None).on(road, STANDARD))
    return drive(make_engine(replace(road, guarded=True), engine), policy, np.array(seeds))


def test_what_is_scripted_for_later_changes_no_action():
    def actions(seconds):
        lead = Actor("lead", Span(0, 0), Span(22, 22), Span(40, 40), Behaviour.BRAKES)
        lead = replace(lead, time=Span(seconds, seconds), braking=Span(6, 6))
        stage = Stage(Actor(AGENT, Span(0, 0), Span(25, 25)), (lead,), False)
        trace = shielded_trace(make_road("highway-v0", {"lanes_count": 1}, stage), range(50))
        assert not trace.collided.any()
        return trace.actions

    sooner, later = actions(5), actions(20)
    assert np.array_equal(sooner[:, :6], later[:, :6])
    assert not np.array_equal(sooner[:, :20], later[:, :20])


@pytest.mark.parametrize("ban", [NO_WEAVING, f"{DECIDES}\nThen the agent does not change lane"])
def test_a_random_agent_keeps_to_enforced_limits_and_bans(ban):
    text = feature(SPEED_LIMIT, ban, NO_PUSHING)
    assert all(row.violations and not row.interventions for row in rows("random", text, road=FAST))
    found = rows("random+shield", text, episodes=10_000, seed=10_000)
    assert [(row.agent, row.violations) for row in found] == [("random+shield", 0)] * 3


@pytest.mark.parametrize(
    ("traffic", "limit"),
    [
        ("no other traffic", "the speed is at most 60 km/h"),
        ("no other traffic", "the speed is not above 5 m/s"),
        ("a vehicle 60 m ahead in the agent's lane at 30 m/s", "the gap ahead is at least 100 m"),
        ("a vehicle 60 m ahead in the agent's lane at 30 m/s", "the time headway is at least 5 s"),
    ],
)
def test_it_brakes_towards_a_limit_that_one_decision_cannot_reach(traffic, limit):
    stage = f"Given 1 lane\nAnd the agent starts in lane 0 at 30 m/s\nAnd {traffic}"
    (row,) = rows("always-idle+shield", feature(f"{stage}\nThen {limit} after the first 10 s"), road=FAST)
    assert (row.verdict, row.violations) == ("passed", 0)


def test_an_enforced_headway_is_violated_far_less():
    steps = f"{DECIDES}\nThen the time headway is at least 2 s, after the first 5 s"
    (free,), (enforced,) = (rows("always-idle+shield", feature(steps, tag=tag), road=FAST) for tag in ("", "@enforced"))
    assert enforced.violations < free.violations / 5


@pytest.mark.parametrize("seed", range(3))
def test_both_engines_and_the_wrapper_agree(seed):
    road, text = make_road(FAST), feature(SPEED_LIMIT, NO_WEAVING)
    compiled, reference = (shielded_trace(road, [seed], text, engine) for engine in ("compiled", "highway-env"))
    assert np.array_equal(compiled.actions, reference.actions)
    env = roadworthy.ShieldWrapper(gymnasium.make(FAST), text)
    env.reset(seed=seed)
    infos = [env.step(action)[-1] for action in compiled.requested[0]]
    assert [info["intervened"] for info in infos] == compiled.intervened[0].tolist()
    assert [info["speed"] for info in infos] == pytest.approx(compiled.speed[0, 5::5])


def test_the_wrapper_takes_an_episode_of_any_length():
    env = roadworthy.ShieldWrapper(
        gymnasium.make(FAST, config={"duration": 10**9}), shield=lambda seen, action: (1, -3)
    )
    env.reset(seed=0)
    assert env.step(3)[-1]["speed"] == pytest.approx(25 - 3)


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        ("the agent does not choose to change lane", 'Write "the agent does not change lane"'),
        ("the speed is at least 20 m/s", "only veto, brake and evade"),
        ("the agent does not change lane for 3 s", "one decision at a time"),
        ("the average speed is at least 21 m/s", "whole run"),
        ("the speed is at most 26 m/s unless the jerk is above 3 m/s³", 'does not predict "the jerk"'),
    ],
)
def test_what_cannot_be_enforced_is_refused(then, reason):
    with pytest.raises(RoadworthyError, match=reason):
        rows("random+shield", feature(f"{DECIDES}\nThen {then}"))


@pytest.mark.parametrize(
    ("agent", "road", "reason"), [("idm", FAST, "takes no actions"), ("random", "merge-v0", "not merge-v0")]
)
def test_what_it_does_not_cover_is_refused(agent, road, reason):
    with pytest.raises(RoadworthyError, match=reason):
        rows(agent, feature(NO_COLLISION), road=road, shield=True)


def test_other_assumptions_are_another_run():
    usual, wide = rows("random+shield", feature(NO_COLLISION, f"Given the shield's margin is 20 m\n{NO_COLLISION}"))
    assert "margin 1.5 m" in usual.shield
    assert "margin 20 m" in wide.shield
    assert wide.interventions > usual.interventions


def test_interventions_are_judged_and_replayed(tmp_path):
    text = feature(f"{DECIDES}\nThen the shield does not intervene", tag="")
    bare, row = rows(["random", "random+shield"], text, road=FAST, evidence=True, out=tmp_path)
    assert "it has no shield" in bare.message
    assert row.violations == row.interventions > 0
    assert list(tmp_path.rglob("*.gif"))
    assert "random+shield" in json.loads((tmp_path / "summary.json").read_text())["provenance"]["shields"]
    road = make_road(FAST)
    shot = film(road, "highway-env", 0, ActionLog(tuple(read_actions("26", road))))
    assert shot.trace.intervened[0, 0]
    assert meta_action_in_words(road.commands, int(shot.trace.actions[0, 0])) == "keep going, at most -3 m/s²"


def test_a_shield_of_ones_own_stays_on_the_compiled_engine(tmp_path):
    (tmp_path / "halting.py").write_text("def halt(seen, action):\n    return 1, -5\n")
    (row,) = rows("random", feature(NO_COLLISION), shield=f"{tmp_path}/halting.py:halt")
    assert (row.engine, row.interventions) == ("compiled", row.decisions)
    assert "SHA-256" in row.shield


def test_workers_change_nothing():
    text = feature(SPEED_LIMIT, f"Given vehicles are missed 5% of the time\n{NO_WEAVING}")
    one, two = (rows("random+shield", text, road=FAST, episodes=1_500, workers=count) for count in (1, 2))
    assert [(row.interventions, row.mean_speed) for row in one] == [(row.interventions, row.mean_speed) for row in two]


def test_an_acceptance_is_for_one_shield_and_not_for_the_bare_agent(project):
    crash = "@SC-1\nScenario: {}\n{}Then the agent does not collide in at least 90% of episodes\n"
    project.write("hazards/h.csv", "hazard id,hazard,S,E,C,constraint id,constraint\nH-1,Crash,S1,E4,C2,SC-1,None\n")
    settings = (*QUICK, "-D", "agents=always-idle+shield", "-D", "episodes=100")
    project.write("features/test.feature", "Feature: F\n" + crash.format("A", ""))
    assert project.behave("features", *settings).status == 0
    assert [project.roadworthy("accept", "--agent", name).status for name in ("always-idle+shield", "always-idle")] == [
        0,
        1,
    ]
    wide = crash.format("B", "Given the shield's margin is 5 m\n")
    project.write("features/test.feature", "Feature: F\n" + crash.format("A", "") + wide)
    assert project.behave("features", *settings).verdicts == ["passed", "passed"]
    refused = project.roadworthy("accept", "--agent", "always-idle+shield")
    assert (refused.status, "behind 2 different shields" in refused.output) == (1, True)


def test_enforcing_spares_no_agent_without_a_shield():
    found = rows(["random", "random+shield"], feature(SPEED_LIMIT), road=FAST)
    assert [row.verdict for row in found] == ["failed", "passed"]


HAZARD = "hazard id,hazard,S,E,C,constraint id,constraint\nH-1,Crash,S1,E4,C2,SC-1,None\n"
CRASH = "@SC-1\nScenario: Crash\nThen the agent does not collide in at least 90% of episodes\n"
SHIELDED = (*QUICK, "-D", "agents=always-idle+shield", "-D", "episodes=100")


def test_a_rule_that_is_enforced_beyond_its_setup_is_named_wherever_the_agent_is_accepted(project):
    limit = "the speed is at most 18 m/s after the first 5 s"
    ice = f"@enforced\nScenario: Ice\nGiven the road friction is 0.9\nAnd 5 other vehicles\nThen {limit}\n"
    project.write("hazards/h.csv", HAZARD)
    project.write("features/test.feature", f"Feature: F\n{CRASH}{ice}")
    outcome = project.behave("features", *SHIELDED)
    said, (rule,) = " ".join(outcome.output.split()), outcome.rows[0]["enforced"]
    assert 'also without "the road friction is 0.9", "5 other vehicles"' in rule["note"]
    assert rule["note"] in said
    assert f'enforces "Ice" ({limit}) on every road' in said.partition("Accepted:")[2]
    project.roadworthy("report")
    page = (project.folder / "reports/report/index.html").read_text()
    assert f"({limit}) on every road" in page.partition("<dt>Shield</dt>")[2].partition("</dd>")[0]


def test_a_setup_that_every_road_shares_needs_no_note():
    text = (
        feature(f"Given 2 lanes\n{SPEED_LIMIT}") + f"Scenario: B\nGiven 2 lanes\nAnd 5 other vehicles\n{NO_COLLISION}"
    )
    assert [rule.note for row in rows("random+shield", text, road=FAST) for rule in row.enforced] == ["", ""]


def test_a_rule_from_outside_the_features_earns_no_acceptance(project):
    project.write("hazards/h.csv", HAZARD)
    project.write("features/test.feature", f"Feature: F\n{CRASH}")
    project.write("trial/limit.feature", feature(SPEED_LIMIT))
    assert project.behave("features", "trial", *SHIELDED).verdicts == ["passed", "passed"]
    refused = project.roadworthy("accept")
    assert refused.status == 1
    assert 'enforced "S0" (trial/limit.feature:3), which is not among' in " ".join(refused.output.split())


def test_the_wrapper_does_not_replace_a_shield_that_a_feature_names():
    with pytest.raises(RoadworthyError, match="names a shield of your own"):
        roadworthy.ShieldWrapper(gymnasium.make(FAST), feature(f'Given the shield "own.py:guard"\n{NO_COLLISION}'))
