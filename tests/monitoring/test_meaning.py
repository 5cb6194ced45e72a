"""The fast monitor, the costs and the shield against meaning.py, and that against RTAMT."""

import warnings
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

import roadworthy
from roadworthy.core.trace import Command, Limits, Own, blank_trace
from roadworthy.monitoring import meaning
from roadworthy.monitoring.judging import windows
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.judging.decisions import find_triggers, judge
from roadworthy.monitoring.judging.early_endings import ended_off_road
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.averages import metres_by_decision
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.shield import enforcing
from tests.scenes import constraint, scene

# Two signals that are true or false on each tick, of half a second.
C, NOT_C = "the speed is above 15 m/s", "the speed is below 15 m/s"
B, RISES = "the lateral offset is above 1 m", "the lateral offset rises above 1 m"
CODES = {
    meaning.Outcome.NOT_JUDGED: windows.NOT_JUDGED,
    meaning.Outcome.MET: windows.MET,
    meaning.Outcome.VIOLATED: windows.VIOLATED,
    meaning.Outcome.UNFINISHED: windows.CUT_SHORT,
}
WINDOWS = [
    "during that decision",
    "at that moment",
    "for the next 0.5 s",
    "for the next 1.2 s",
    "at some time within 1.5 s",
    "within 1 s and then for 1 s",
    f"until {B}",
    "until the episode ends",
]
TOLERANCES = [
    "in at least 90% of episodes",
    "in at least 90% of all episodes",
    "90% of the time",
    "except once per 1.5 s",
    "except once per 30 m",
    "except once per 100 km",
]


@cache
def every_trace(decisions, period, signals):
    """Each pattern of true and false, with each way to end: a collision, leaving the road, the road's end, or time."""
    ticks, rows = decisions * period, []
    endings = [(last, "collision") for last in range(1, ticks + 1)]
    endings += [(last, how) for last in range(period, ticks + 1, period) for how in ("off the road", "otherwise")]
    for last, how in endings:
        for bits in product((0, 1), repeat=signals * (last + 1)):
            flags = np.zeros((2, ticks + 1))
            flags[:signals, : last + 1] = np.reshape(bits, (signals, -1))
            rows.append((flags, last, how))
    flags, last, how = map(np.array, zip(*rows, strict=True))
    trace = blank_trace(np.arange(len(rows)), Limits(decisions, 0, 1), period, 0.5, np.zeros((), np.int64))
    trace.values[:] = scene(decisions, period).values
    trace.values[Own.SPEED], trace.values[Own.OFFSET] = 10 + 10 * flags[:, 0], 2 * flags[:, 1]
    trace.values[Own.ON_ROAD][how == "off the road", last[how == "off the road"]] = 0
    trace.last_tick[:], trace.collided[:], trace.accompanied[:] = last, how == "collision", True
    trace.contact[:, 0] = np.where(flags[:, 0, 0], 5, -5)  # so that the agent causes half of the collisions
    return replace(trace, commands=np.where(flags[:, 0, 1::period], Command.IDLE, Command.SLOWER))


def episodes_of(signals):
    trace = signals.trace
    values, facts = cache(lambda name: signals[name].tolist()), cache(lambda name: signals.fact(name).tolist())
    off_road, metres = ended_off_road(trace), metres_by_decision(trace)
    return [
        meaning.Episode(
            STANDARD,
            lambda name, tick, row=row: values(name)[row][tick],
            lambda name, tick, row=row: facts(name)[row][tick],
            trace.tick_seconds,
            trace.ticks_per_decision,
            int(trace.last_tick[row]),
            metres[row].item,
            bool(trace.collided[row]),
            bool(off_road[row]),
        )
        for row in range(len(trace.seeds))
    ]


def specified(scenario, then, signals):
    """[episode, decision]"""
    outcomes = np.zeros(signals.trace.rewards.shape, np.int8)
    for row, episode in enumerate(episodes_of(signals)):
        outcomes[row, episode.decisions] = [
            CODES[meaning.outcome(scenario, then, episode, d)] for d in episode.decisions
        ]
    return outcomes


def assert_agree(steps, trace, can_fail=True):
    scenario, signals = constraint(steps), Signals(trace, STANDARD)
    then = scenario.thens[0]
    scenario = replace(scenario, thens=(then,))
    expected = specified(scenario, then, signals)
    np.testing.assert_array_equal(judge(then, find_triggers(scenario, signals), signals).outcomes, expected)
    (cost,) = costs(trace, [scenario], STANDARD)
    np.testing.assert_array_equal(cost.sum(axis=1), (expected == windows.VIOLATED).sum(axis=1))
    assert (expected == windows.VIOLATED).any() or not can_fail


@pytest.mark.parametrize("ending", ["", f"unless {B}", "after the first 0.5 s", "after the first 1.5 s"])
@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("trigger", ["When the agent decides", f"When {RISES}"])
def test_every_window_and_ending_on_every_trace_of_two_signals(trigger, window, ending):
    excuses_itself = RISES in trigger and B in window + ending
    assert_agree(f"{trigger}; Then {C} {window} {ending}", every_trace(2, 2, 2), can_fail=not excuses_itself)


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize(("decisions", "period"), [(7, 1), (3, 2), (2, 3)])
def test_every_window_on_every_longer_trace_at_each_decision_rate(decisions, period, window):
    assert_agree(f"Then {C} {window} after the first 1 s", every_trace(decisions, period, 1))
    assert_agree(f"When the speed rises above 15 m/s; Then {NOT_C} {window}", every_trace(decisions, period, 1))


@pytest.mark.parametrize(
    "trigger",
    [
        f"Given {B}",
        f"Given {RISES}",
        f"When not ({RISES})",
        f"When {RISES} and {C}",
        f"When {RISES} or {NOT_C}",
        f"Given {B} for the last 1 s",
        f"Given {B} in the last 1.5 s",
        f"Given {B} for more than the last 0.5 s",
        f"Given {B}; When the agent chooses to brake",
    ],
)
def test_every_kind_of_trigger(trigger):
    assert_agree(f"{trigger}; Then {C} for the next 1 s", every_trace(2, 2, 2))


CONDITIONS = [
    C,
    "the agent does not collide",
    "the agent does not cause a collision",
    "the agent does not leave the road",
    "the agent does not choose to brake",
    "the speed is never below 15 m/s for more than 1 s",
    f"{NOT_C} at most once in any 1.5 s",
    "the agent chooses to brake at most once per episode",
]


@pytest.mark.parametrize("window", ["", "for the next 1.5 s", "until the episode ends", "after the first 1 s"])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_every_kind_of_condition(condition, window):
    how_long = "And the speed is never below 15 m/s for more than 2 s"  # which a count of stretches needs
    assert_agree(f"Then {condition} {window}; {how_long}", every_trace(3, 2, 1))


@pytest.mark.parametrize("tolerance", TOLERANCES)
@pytest.mark.parametrize(
    "steps",
    [
        *(f"Then {C} {window}" for window in (*WINDOWS, "after the first 1 s")),
        f"When the speed rises above 15 m/s; Then {C} for the next 1.5 s",
        "Then the agent does not choose to brake",
        "Then the agent does not leave the road",
    ],
)
def test_every_tolerance_adds_up_the_same(steps, tolerance):
    scenario, trace = constraint(f"{steps} {tolerance}"), every_trace(3, 2, 1)
    episodes = episodes_of(Signals(trace, STANDARD))
    x, y = np.array([meaning.exposure(scenario, scenario.thens[0], one) for one in episodes], float).T
    (tally,) = tally_run(trace, [scenario], STANDARD).tallies[0].thens
    if tally.ratio:
        sums = (tally.ratio.x, tally.ratio.y, tally.ratio.xx, tally.ratio.xy)
        assert sums == pytest.approx((x.sum(), y.sum(), x @ x, x @ y))
    else:
        trials = len(episodes) if "all" in tolerance else tally.counts.triggered_episodes
        assert (tally.counts.violating_episodes, trials) == (x.sum(), y.sum())


def test_the_shield_judges_its_predictions_by_the_same_meaning(monkeypatch):
    latest, violations = [], []

    def noted(scenario, signals):
        latest[:] = [scenario]
        return find_triggers(scenario, signals)

    def compared(rule, triggers, signals):
        judgement = judge(rule, triggers, signals)
        np.testing.assert_array_equal(judgement.outcomes, specified(latest[0], rule, signals))
        violations.append((judgement.outcomes == windows.VIOLATED).sum())
        return judgement

    monkeypatch.setattr(enforcing, "find_triggers", noted)
    monkeypatch.setattr(enforcing, "judge", compared)
    steps = "Given another vehicle is near\nThen the agent does not change lane\nAnd the speed is at most 24 m/s"
    feature = f"Feature: F\n@enforced\nScenario: S\n{steps}"
    roadworthy.evaluate("random+shield", feature, episodes=5, road="highway-fast-v0", workers=1)
    assert sum(violations) > 0


# With a decision on every tick. A window starts on the tick after its decision, hence "next".
@pytest.mark.parametrize(
    ("steps", "formula"),
    [
        (f"Then {C}", "next(v > 15)"),
        (f"Then {C} for 2 s", "next(always[0:3](v > 15))"),
        (f"Then {C} within 1.5 s", "next(eventually[0:2](v > 15))"),
        (f"Then {C} within 1.5 s and then for 1 s", "next(eventually[0:2](always[0:1](v > 15)))"),
        (f"Then {C} until {B}", "next((v > 15) until (d > 1))"),
        (f"Then {C} for 1 s unless {B}", "next(always[0:1]((v > 15) or (d > 1)))"),
        (f"Given {B}; Then {C} for 1 s", "(d > 1) implies next(always[0:1](v > 15))"),
        (f"Given {B} in the last 1.5 s; Then {C}", "once[0:2](d > 1) implies next(v > 15)"),
        (f"Given {B} for the last 1 s; Then {C}", "historically[0:1](d > 1) implies next(v > 15)"),
        (f"When {RISES}; Then {C} within 1 s", "next(rise(d > 1) implies eventually[0:1](v > 15))"),
        ("Then the speed is never below 15 m/s for more than 1 s", "next(not(historically[0:2](v < 15)))"),
    ],
)
def test_rtamt_finds_the_same_violations(steps, formula):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import rtamt

    rng, ticks = np.random.default_rng(0), 400
    speed, offset = rng.uniform(10, 22, ticks + 1), rng.uniform(0, 1.8, ticks + 1)
    offset[-1] = 2  # releases every "until"
    scenario, signals = constraint(steps), Signals(scene(ticks, 1, speed=speed, offset=offset), STANDARD)
    specification = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in "vd":
        specification.declare_var(name, "float")
    specification.spec = formula
    specification.parse()
    robustness = specification.evaluate({"time": list(range(ticks + 1)), "v": list(speed), "d": list(offset)})
    inner = np.s_[5:-5]  # RTAMT cuts a window at the ends of a trace, where Roadworthy leaves it unjudged
    expected = np.array([value < 0 for _, value in robustness])[:-1][inner]
    fast = judge(scenario.thens[0], find_triggers(scenario, signals), signals).outcomes
    for outcomes in (fast, specified(scenario, scenario.thens[0], signals)):
        np.testing.assert_array_equal(outcomes[0, inner] == windows.VIOLATED, expected)
    assert 0 < expected.sum() < len(expected)
