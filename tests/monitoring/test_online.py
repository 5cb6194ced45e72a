"""The costs of episodes under way against those of the same episodes once they are whole."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import roadworthy
from roadworthy.agents.baselines import Random
from roadworthy.core.constraint import AllOf, Comparison, Holds, Past, Relation, Requirement
from roadworthy.core.trace import Command
from roadworthy.language.features.own_quantities import with_quantity
from roadworthy.monitoring.judging import online
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.judging.online import OnlineMonitor
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.roads.road import make_road
from tests.scenes import constraint

SENTENCES = [
    "Then the agent does not collide",
    "When the agent chooses to accelerate; Then the agent does not collide for 3 s",
    "When the agent chooses to brake; Then the speed is below 24 m/s for 2.4 s",
    "When the agent changes lane; Then the speed is above 27 m/s within 2.2 s",
    "Then the speed is above 24 m/s within 1.4 s and then for 1.8 s",
    "When the vehicle ahead brakes; Then the agent brakes within 1 s unless the time headway is at least 3 s",
    "When the agent accelerates; Then the speed is above 21 m/s until the agent changes lane",
    "When the agent brakes; Then the agent does not collide until the speed is above 29.5 m/s",
    "Then the time headway is at least 1 s until the speed is below 21 m/s, after the first 3.4 s",
    "Then the agent does not collide until the agent changes lane, after the first 6 s",
    "Then the time headway is at least 2 s, after the first 4.6 s",
    "Then the speed is below 27 m/s for 2 s, after the first 5 s",
    "Given the vehicle ahead brakes; Then the speed is below 24 m/s during that decision",
    "Given the agent passes on the left; Then the speed is below 22 m/s for 1.2 s",
    "Given the agent has changed lane in the last 2 s; Then the agent does not change lane",
    "Given the speed has been above 24 m/s for 3 s; Then the agent does not brake for 2 s",
    "Given the agent has not changed lane for 2 s; Then the jerk is below 1 m/s3",
    "Then the speed is below 22 m/s unless the agent is changing lane",
    "Then the agent is settled in its lane within 1 s",
    "Then the agent does not collide while changing lane",
    "Given the time since the last lane change is below 4 s; Then the speed is below 24 m/s",
    "Given the jerk is above 1 m/s3; Then the lateral jerk is below 2 m/s3",
    "Given the near distance is 30 m; And another vehicle is near; Then the agent does not brake",
    "When the speed drops below 24 m/s; Then the agent does not brake for 2 s",
    "Given the speed rises above 24 m/s; Then the agent does not accelerate during that decision",
    "When the agent brakes at 2 m/s2 or more; Then the speed is above 24 m/s during that decision",
    "When the vehicle ahead brakes; Then the speed is below 24 m/s at that moment",
    "When the agent chooses to brake; Then the speed stays below 24 m/s",
    "Then the speed is never above 24 m/s for more than 1.4 s",
    "Then the agent changes lane at most once in 3 s",
    "Then the agent arrives within 9 s",
    "Then the agent does not cause a collision for 2 s",
    "Then the average time headway is at least 2 s",
    "Then the average speed is at least 25 m/s; And the average distance is at least 300 m",
    "Then the mean reward is at least 10; And the speed is below 28 m/s",
]
PACES = [(5, 1), (5, 5), (15, 2)]  # ticks and decisions in a second


@roadworthy.quantity("the top speed so far", "m/s")
def top_speed(signals):
    return np.maximum.accumulate(signals["the speed"], axis=1)


VOCABULARY = with_quantity(STANDARD, top_speed)


@cache
def episodes(pace):
    settings = {"simulation_frequency": pace[0], "policy_frequency": pace[1], "duration": 14, "vehicles_count": 12}
    road = make_road("highway-fast-v0", settings)
    rng, restless = np.random.default_rng(0), np.linspace(0.1, 1, 60)[:, None] / pace[1]
    actions = rng.integers(len(Command), size=(60, road.max_decisions))
    actions[rng.random(actions.shape) > restless] = Command.IDLE
    return road, drive(make_engine(road), Replay(actions), rng.permutation(60))


def compare(constraints, pace, rows=12):
    """Plays each episode into the next free row, over what the last one left there. Gives the costs."""
    road, whole = episodes(pace)
    expected = np.array(costs(whole, constraints, VOCABULARY))
    monitor = OnlineMonitor(constraints, VOCABULARY, road.extent, road.commands)
    live, period = road.blank_trace(np.zeros(rows, np.int64)), road.ticks_per_decision
    episode, done, started, row = np.arange(rows), np.zeros(rows, np.int64), rows, np.arange(rows)
    while started < len(whole.seeds) + rows:
        ticks = done[:, None] * period + np.arange(period + 1)
        live.values[:, row[:, None], ticks] = whole.values[:, episode[:, None], ticks]
        live.note(row, done, whole.requested[episode, done], whole.actions[episode, done], whole.rewards[episode, done])
        over = done + 1 == whole.decisions[episode]
        live.last_tick[:] = np.minimum(ticks[:, -1], whole.last_tick[episode])
        live.collided[:], live.contact[:] = over & whole.collided[episode], whole.contact[episode]
        live.arrived[:] = over & whole.arrived[episode]
        np.testing.assert_allclose(monitor.step(live, over), expected[:, episode, done], atol=1e-12)
        done = np.where(over, 0, done + 1)
        episode[over] = (started + np.arange(over.sum())) % len(whole.seeds)
        started += over.sum()
    return expected


@pytest.mark.parametrize("pace", PACES, ids=str)
@pytest.mark.parametrize("sentence", SENTENCES)
def test_each_kind_of_sentence_costs_the_same_online(sentence, pace):
    assert compare([constraint(sentence)], pace).any(axis=(1, 2)).all()


@pytest.mark.parametrize("pace", PACES, ids=str)
def test_all_together_with_a_quantity_that_looks_back_over_the_whole_episode(pace):
    plain = constraint("Then the speed is below 28 m/s")
    own = replace(plain, thens=(Requirement(replace(plain.thens[0].condition, quantity=top_speed.name)),))
    assert compare([plain, own, *map(constraint, SENTENCES)], pace)[1].any()


@pytest.mark.parametrize("seed", range(40))
def test_random_constraints_cost_the_same_online(seed):
    rng, plain = np.random.default_rng(seed), constraint(SENTENCES[0])

    def pick(*options):
        return options[rng.integers(len(options))]

    def seconds():
        return rng.integers(1, 12) / 5

    def condition():
        kind = pick("fact", "quantity", "quantity", "past")
        if kind == "past":
            return Past(condition(), seconds(), throughout=pick(True, False))
        if kind == "fact":
            return Holds(pick(*STANDARD.facts))
        name, value = pick(("the speed", 24), ("the jerk", 0.5), ("the time since the last lane change", 3))
        return Comparison(name, pick(*Relation), value, STANDARD.quantities[name].dimension.si)

    def then():
        windows = {"lasting": seconds()}, {"within": seconds()}, {"within": seconds(), "lasting": seconds()}
        return Requirement(condition(), settling=pick(0, 2 * seconds()), **pick({}, {"until": condition()}, *windows))

    for _ in range(3):
        given, when = (pick(AllOf(()), condition()) for _ in range(2))
        compare([replace(plain, given=given, when=when, thens=(then(), then()))], pick(*PACES), rows=30)


@pytest.mark.parametrize("name", [*STANDARD.quantities, *STANDARD.facts])
def test_no_term_looks_back_further_than_the_monitor_keeps(name):
    if name in STANDARD.facts:
        conditions = [Holds(name)]
    else:
        unit = STANDARD.quantities[name].dimension.si
        conditions = [Comparison(name, Relation.ABOVE, value, unit) for value in (0.1, 2, 25)]
    plain = constraint("Then the speed is below 1 m/s")
    compare([replace(plain, when=condition) for condition in conditions], (5, 5), rows=60)


def test_the_work_of_a_step_does_not_grow_with_the_episode(monkeypatch):
    road, sizes, judged = (
        make_road("highway-fast-v0", {"duration": 200, "vehicles_count": 0}),
        [],
        online.triggered_thens,
    )

    def noted(trace, *arguments):
        sizes.append(trace.values.size)
        return judged(trace, *arguments)

    monkeypatch.setattr(online, "triggered_thens", noted)
    monitor = OnlineMonitor([constraint(one) for one in SENTENCES], STANDARD, road.extent, road.commands)
    trace = drive(make_engine(road), Random(road.action_space), np.arange(1))
    for decision in range(1, 201):
        monitor.step(replace(trace, last_tick=np.array([decision * road.ticks_per_decision])), np.array([False]))
    assert max(sizes) == sizes[10] < trace.values.size / 20
