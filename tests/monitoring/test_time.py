"""The time operators: on scenes worked out by hand, and on random traces against a naive monitor."""

import numpy as np
import pytest

from roadworthy.core.trace import Limits, Own, blank_trace
from tests.scenes import scene, tally, vehicle

FAST = "the speed is above 15 m/s"
ONCE = "When the agent chooses to brake"


def braking_once(pattern, crash=None):
    """The agent chooses to brake at 0 s. `pattern` says for each half second after that whether it is fast."""
    speeds = [20, *(20 if mark == "+" else 10 for mark in pattern)]
    commands = ["SLOWER"] + ["IDLE"] * (len(pattern) // 2 - 1)
    return scene(len(commands), speed=speeds, commands=commands, crash=crash, lane=[1] * 5 + [2] * (len(speeds) - 5))


@pytest.mark.parametrize(
    ("ending", "pattern", "crash", "outcome"),
    [
        ("", "++----", None, "met"),
        ("", "+-++++", None, "violated"),
        ("", "+-++++", 1, "met"),  # a plain Then has no window for the crash to cut short
        ("for 2 s", "++++--", None, "met"),
        ("for 2 s", "+++-++", None, "violated"),
        ("for 1.6 s", "+++-++", None, "violated"),  # rounded up to four ticks
        ("for 4 s", "++++++", None, "unfinished"),
        ("for 2 s", "++++++", 3, "violated"),
        ("for 2 s", "++++++", 4, "met"),
        ("within 2 s", "---+--", None, "met"),
        ("within 2 s", "----++", None, "violated"),
        ("within 4 s", "------", None, "unfinished"),
        ("within 2 s", "---+++", 3, "violated"),
        ("within 2 s", "-+----", 3, "met"),
        ("within 2 s and then for 1 s", "+--++-", None, "met"),
        ("within 2 s and then for 1 s", "+-+-++", None, "violated"),
        ("within 2 s and then for 2 s", "---+++", None, "unfinished"),
        ("until the lane is 2", "++++--", None, "met"),
        ("until the lane is 2", "+++-++", None, "violated"),
        ("until the lane is 0", "++++++", None, "unfinished"),
        ("until the lane is 0", "++++++", 6, "violated"),
        ("for 3 s unless the lane is 2", "++++--", None, "met"),
        ("for 3 s unless the lane is 2", "+++---", None, "violated"),
        ("after the first 0.5 s", "-+----", None, "met"),
        ("after the first 0.5 s", "+-++++", None, "violated"),
        ("after the first 1 s", "--++++", None, "excused"),
        ("after the first 3 s", "++++++", 2, "violated"),  # settling never excuses a collision
    ],
)
def test_outcome_of_one_trigger(ending, pattern, crash, outcome):
    counts = tally(f"{ONCE}; Then {FAST} {ending}", braking_once(pattern, crash)).counts
    expected = {"met": (0, 0, 1), "violated": (1, 0, 1), "unfinished": (0, 1, 0), "excused": (0, 0, 0)}[outcome]
    assert (counts.violations, counts.unfinished, counts.triggered_episodes) == expected


@pytest.mark.parametrize(
    ("given", "count"),
    [
        (FAST, 3),  # at 0, 1 and 2 s
        ("the speed has been above 15 m/s for 1 s", 1),  # at 2 s
        ("the speed has been above 15 m/s for 2 s", 0),
        ("the speed was below 15 m/s in the last 1 s", 2),  # at 1 and 3 s
        ("the speed has not been below 15 m/s in the last 1 s", 2),
        ("the agent chose to brake in the last 2 s", 2),  # at 1 and 2 s
        (f"{FAST} or the lane is 2", 4),
        (f"not ({FAST} or the lane is 2)", 0),
    ],
)
def test_givens_are_judged_where_the_agent_decides(given, count):
    assert tally(f"Given {given}; Then the agent stops", braking_once("-+++--++")).given == count


def test_a_window_opens_at_the_event_that_triggers_it():
    """The good gap before the cut-in, in the same decision, is no recovery from it."""
    trace = scene(3, own_ahead=vehicle([50, 50, 50, 50, 5, 5, 5], identity=[1, 1, 1, 1, 2, 2, 2]))
    assert tally("When a vehicle cuts in; Then the gap ahead is above 9 m within 1 s", trace).counts.violations == 1
    example = (
        tally("Given a vehicle cuts in; Then the agent brakes during that decision", trace).thens[0].counterexample
    )
    assert example.triggered_at == 2


def test_each_then_has_its_own_tally_and_the_scenario_counts_a_decision_once():
    both = tally(f"Then {FAST}; And the lane is 1; And the speed is below 25 m/s", braking_once("++-+-+"))
    assert [then.counts.violations for then in both.thens] == [2, 1, 0]
    assert both.counts.violations == 2


@pytest.mark.parametrize(
    ("then", "margin"),
    [
        ("the speed is at most 30 m/s", 30 - 27),
        ("the speed is not above 26 m/s", -1),
        ("the speed is at least 20 m/s within 1 s", 24 - 20),
        ("the speed is at most 30 m/s unless (the speed is above 26 m/s and the lane is 1)", 30 - 24),
    ],
)
def test_the_worst_margin(then, margin):
    assert tally(f"Then {then}", scene(speed=[35, 18, 24, 27, 21])).thens[0].margins[0].worst.margin == pytest.approx(
        margin
    )


def naive_outcome(c, b, first, last, collided, period, kind, x, y):
    """Straight from the definitions. c and b are the conditions by tick; x and y are lengths in ticks."""
    cut_short = "violated" if collided else "unfinished"
    if kind == "plain":
        return "met" if all(c[first : min(first + period, last + 1)]) else "violated"
    if kind == "for":
        if not all(c[first : min(first + x, last + 1)]):
            return "violated"
        return "met" if first + x - 1 <= last else cut_short
    if kind == "within":
        if any(c[first : min(first + x, last + 1)]):
            return "met"
        return "violated" if first + x - 1 <= last else cut_short
    if kind == "until":
        for tick in range(first, last + 1):
            if b[tick] or not c[tick]:
                return "met" if b[tick] else "violated"
        return cut_short
    starts = [start for start in range(first, first + x) if all(c[start : min(start + y, last + 1)])]
    if any(start + y - 1 <= last for start in starts):
        return "met"
    return cut_short if starts else "violated"


def naive_margin(values, firsts, last, x, y):
    return min(
        (max(min(values[s : min(s + y, last + 1)]) for s in range(f, min(f + x, last + 1))) for f in firsts),
        default=np.inf,
    )


def random_trace(rng):
    episodes, decisions, period = 6, int(rng.integers(1, 9)), int(rng.integers(1, 5))
    trace = blank_trace(np.arange(episodes), Limits(decisions, 0, 1), period, 0.2, np.zeros((), np.int64))
    for channel in (Own.SPEED, Own.OFFSET, Own.SPEED_LIMIT):
        trace.values[channel] = rng.random(trace.speed.shape) + rng.uniform(0.1, 0.95)
    trace.values[Own.ON_ROAD] = 1
    trace.collided[:] = rng.random(episodes) < 0.4
    ends = rng.integers(1, decisions * period + 1, episodes)
    trace.last_tick[:] = np.where(trace.collided, ends, -(-ends // period) * period)
    return trace


@pytest.mark.parametrize("kind", ["plain", "for", "within", "until", "recovery"])
def test_random_traces_agree_with_a_naive_monitor(kind):
    rng = np.random.default_rng(len(kind))
    for _ in range(80):
        trace, (x, y, back) = random_trace(rng), map(int, rng.integers(1, 8, 3))
        period, throughout = trace.ticks_per_decision, bool(rng.integers(2))
        ending = {"plain": "", "for": f"for {x / 5} s", "within": f"within {x / 5} s"}
        ending |= {"until": "until the lateral offset is above 1.3 m"}
        ending |= {"recovery": f"within {x / 5} s and then for {y / 5} s"}
        given = f"the speed limit has been above 1 m/s {'for' if throughout else 'in the last'} {back / 5} s"
        ours = tally(f"Given {given}; Then the speed is above 1 m/s {ending[kind]}", trace)
        outcomes, margins = [], []
        for row, last in enumerate(trace.last_tick):
            c, b, g = trace.speed[row] > 1, trace[Own.OFFSET][row] > 1.3, trace[Own.SPEED_LIMIT][row] > 1
            looks = {t: g[max(t - back + 1, 0) : t + 1] for t in range(0, last, period)}
            firsts = [t + 1 for t, look in looks.items() if (t >= back and all(look) if throughout else any(look))]
            outcomes.append([naive_outcome(c, b, f, last, trace.collided[row], period, kind, x, y) for f in firsts])
            lengths = {"plain": (1, period), "for": (1, x), "within": (x, 1), "recovery": (x, y)}.get(kind, (1, 1))
            known = [f for f, o in zip(firsts, outcomes[-1], strict=True) if o != "unfinished" or lengths[0] == 1]
            margins.append(naive_margin(trace.speed[row] - 1, known, last, *lengths))
        assert ours.when == sum(map(len, outcomes))
        assert ours.counts.violations == sum(episode.count("violated") for episode in outcomes)
        assert ours.counts.unfinished == sum(episode.count("unfinished") for episode in outcomes)
        assert ours.counts.triggered_episodes == sum(bool({"met", "violated"} & set(episode)) for episode in outcomes)
        assert ours.counts.violating_seeds == tuple(row for row, seen in enumerate(outcomes) if "violated" in seen)
        assert kind == "until" or ours.thens[0].margins[0].worst.margin == pytest.approx(min(margins))
