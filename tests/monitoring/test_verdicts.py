import numpy as np
import pytest
from scipy.stats import binomtest

from roadworthy.agents.baselines import Random
from roadworthy.monitoring.statistics.bounds import Ranges, Ratio, clopper_pearson
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.tallies.distinct_episodes import Episodes
from roadworthy.monitoring.tallies.tally import Totals
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.verdict import find
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.driving import drive
from roadworthy.simulation.roads.road import make_road
from tests import coverage
from tests.scenes import constraint, scene, tally


def finding(ending, violating, triggered, episodes=None, given_episodes=0, tags=()):
    rule = constraint(f"When the agent brakes; Then the agent does not collide {ending}", tags)
    counted = coverage.counted(violating, triggered, given_episodes or triggered)
    return find(rule, counted, Totals(Episodes(episodes or triggered)))[0]


@pytest.mark.parametrize(("events", "trials"), [(0, 100), (8, 100), (1, 3), (50, 50)])
def test_bounds_are_one_sided_clopper_pearson(events, trials):
    lower = binomtest(events, trials, alternative="greater").proportion_ci().low
    upper = binomtest(events, trials, alternative="less").proportion_ci().high
    assert clopper_pearson(events, trials) == pytest.approx((lower, upper))


@pytest.mark.parametrize(
    ("ending", "violating", "triggered", "episodes", "verdict"),
    [
        ("", 0, 1, 1000, "passed"),
        ("", 1, 1000, 1000, "failed"),
        ("", 0, 0, 1000, "inconclusive"),
        ("in at least 99.9% of episodes", 0, 2995, 2995, "passed"),
        ("in at least 99.9% of episodes", 0, 2994, 9000, "inconclusive"),
        ("in at least 99.9% of episodes", 3, 1000, 1000, "inconclusive"),
        ("in at least 99.9% of episodes", 4, 1000, 1000, "failed"),
        ("in at least 99.9% of all episodes", 2, 100, 10000, "passed"),
        ("in at least 99.9% of all episodes", 0, 99, 10000, "inconclusive"),
        ("in at least 99.9% of all episodes", 20, 20, 1000, "failed"),
    ],
)
def test_verdicts(ending, violating, triggered, episodes, verdict):
    assert finding(ending, violating, triggered, episodes).verdict == verdict


def test_an_open_tolerance_says_how_many_episodes_would_settle_it():
    assert finding("in at least 99.9% of episodes", 0, 100).episodes_needed == 2995  # ln 0.05 / ln 0.999
    assert finding("in at least 99.9% of episodes", 0, 50, episodes=100).episodes_needed == 5989
    assert finding("in at least 99% of all episodes", 0, 10, episodes=1000).episodes_needed == 10_000


@pytest.mark.parametrize(("given_episodes", "verdict"), [(100, "passed"), (99, "inconclusive")])
def test_may_not_occur_needs_a_hundred_episodes_with_the_given(given_episodes, verdict):
    assert finding("", 0, 0, 1000, given_episodes, tags=["may-not-occur"]).verdict == verdict
    assert finding("", 0, 0, 1000, given_episodes).verdict == "inconclusive"


@pytest.mark.parametrize("ending", ["of episodes", "of all episodes"])
@pytest.mark.parametrize("triggered", [0, 3])
def test_may_not_occur_passes_a_tolerance_only_on_its_bound_and_a_few_triggers_are_no_worse(ending, triggered):
    def verdict(percent, violating=0):
        return finding(f"in at least {percent}% {ending}", violating, triggered, 1000, 1000, ["may-not-occur"]).verdict

    assert (verdict(99), verdict(99.99)) == ("passed", "inconclusive")  # 1,000 clean episodes show 0.3%
    assert not triggered or verdict(99.99, violating=3) == "failed"


def test_may_not_occur_does_not_dilute_a_rate_among_triggers():
    assert finding("in at least 90% of episodes", 3, 3, 1000, 1000, ["may-not-occur"]).verdict == "failed"
    assert finding("in at least 90% of episodes", 1, 5, 1000, 1000, ["may-not-occur"]).verdict == "inconclusive"


@pytest.mark.parametrize("ending", ["of episodes", "of all episodes"])
@pytest.mark.parametrize("choosing", [0.002, 0.05])
def test_may_not_occur_keeps_the_error_rate_of_the_sequential_rule(ending, choosing):
    passed, failed = coverage.sequential_errors(0.002, 16_000, 300, ending, choosing)
    assert passed <= 0.05
    assert failed <= 0.05 or ending == "of episodes"  # among its triggers, the rate really is beyond the tolerance


def test_one_collision_in_a_few_thousand_km_is_beyond_one_in_a_million():
    ratio = Ratio.of(np.arange(3000) == 0, np.full(3000, 865.0), Ranges(0, 1, 1800))
    assert ratio.lower() == pytest.approx((1 - 0.975 ** (1 / 3000)) / 1800)
    assert ratio.lower() > 1e-9


@pytest.mark.parametrize(
    ("then", "trace", "estimate"),
    [
        ("the speed is above 15 m/s 99% of the time", scene(speed=[20, 20, 10, 20, 20]), 1 / 4),
        ("the speed is above 15 m/s except once per 1 km", scene(4, 1, speed=[20, 10, 10, 20, 10]), 2 / 25),
        (
            "the speed is above 25 m/s except once per 1 s",
            scene(4),
            5 / 4,
        ),  # a run counts for each second that it starts
        ("the agent does not choose to brake except once per 1 h", scene(3, commands=["SLOWER"] * 3), 3 / 3),
        (
            "the agent does not choose to brake for 9 s except once per 1 h",
            scene(3, commands=["IDLE", "SLOWER", "SLOWER"]),
            2 / 3,
        ),
        ("the agent does not stop except once per 1 h", scene(3, speed=[1, 0, 0, 0, 1, 0, 0]), 2 / 3),
        (
            "no vehicle cuts in except once per 1 h",
            scene(own_ahead=([50, 40, 30, 20, 20], 20, 0, [1, 2, 3, 4, 4])),
            3 / 2,
        ),
        ("the average speed is above 1 m/s", scene(speed=44.5), 44.5),
        ("the agent does not collide for 3 s except once per 1 hour", scene(crash=3), 1 / 1.5),
        ("the average speed is above 1 m/s", scene(speed=[0, 10, 20, 30, -5]), 55 / 4),
        ("the average distance is above 1 m", scene(), 40),
        ("the mean reward is above 1", scene(reward=0.25), 0.5),
    ],
)
def test_exposures_and_averages_on_a_scene_worked_out_by_hand(then, trace, estimate):
    assert tally(f"Then {then}", trace).thens[0].ratio.estimate == pytest.approx(estimate)


@pytest.mark.parametrize("case", coverage.RATIOS)
def test_bounds_on_ratios_cover(case):
    assert max(coverage.ratio_misses(case, episodes=300, repeats=150)) <= 0.05


@pytest.mark.parametrize("rate", [0.002, 0.02])
def test_the_sequential_rule_keeps_its_error_rate(rate):
    """With the true rate exactly at the tolerance, either settled verdict is an error."""
    passed, failed = coverage.sequential_errors(rate, cap=64_000, repeats=1000)
    assert 0 < max(passed, failed) <= 0.05


def test_fixed_size_bounds_on_a_rate_cover():
    assert 0.01 < max(coverage.rate_misses(0.02, episodes=1000, repeats=4000)) <= 0.05


def test_tallies_merge_to_the_same_whatever_the_cut():
    road = make_road("highway-fast-v0")
    constraints = [constraint("Given another vehicle is near; Then the time headway ahead is above 1 s within 2 s")]

    def of(*seeds):
        trace = drive(CompiledEngine(road), Random(road.action_space), np.arange(*seeds))
        return tally_run(trace, constraints, STANDARD).tallies[0]

    a, b, c = of(0, 70), of(70, 75), of(75, 300)
    whole = of(0, 300)
    for merged in ((a + b) + c, a + (b + c), c + a + b):
        assert (merged.when, merged.counts, merged.thens) == (whole.when, whole.counts, whole.thens)
        assert merged.per_metre.interval() == pytest.approx(whole.per_metre.interval())
        np.testing.assert_array_equal(merged.circumstances, whole.circumstances)
