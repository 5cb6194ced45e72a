import io
import pickle
from dataclasses import replace

import numpy as np
import pytest

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ParameterSpace, Range, Span
from roadworthy.core.streams import Stream
from roadworthy.evaluation.results.by_cell import keys_of_row, keys_of_then, pair_map
from roadworthy.evaluation.results.explanations import explain
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.running.checkpoints import _TallyUnpickler
from roadworthy.monitoring.statistics.cell_scan import band_spans, scan_of
from roadworthy.monitoring.statistics.cells import Axis, Placement
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.verdict import find
from tests.coverage import CORNERS, average_failures, cell_endings
from tests.scenes import scenario, scene

LANES = Range("lanes_count", Span(2, 5), "", True, Stream.named("lanes"))
DENSITY = Range("vehicles_density", Span(0.5, 1.5), "", False, Stream.named("density"))
SPACE = ParameterSpace((LANES, DENSITY))


def repeated(tally, times):
    half = repeated(tally + tally, times // 2) if times > 1 else None
    return tally if half is None else half + tally if times % 2 else half


def result_of(text, times=400, tags=(), space=SPACE):
    """Each of the 20 pairs of bands so many times. The agent speeds in one of them: 2 lanes at the lowest density."""
    understood, total = scenario(text, tags), None
    for lanes in (2, 3, 4, 5):
        for density in (0.6, 0.8, 1.0, 1.2, 1.4):
            trace = scene(speed=35 if (lanes, density) == (2, 0.6) else 20)
            trace = replace(trace, space=space, parameters=np.array([[lanes, density][: len(space.ranges)]]))
            one = tally_run(trace, [understood.constraint], STANDARD)
            total = total + one if total else one
    total = repeated(total, times)
    findings = tuple(find(understood.constraint, total.tallies[0], total.totals))
    return Result(understood, totals=total.totals, tally=total.tallies[0], findings=findings)


SLOW = "Then the speed is at most 30 m/s"


@pytest.mark.parametrize("tags", [(), ("may-not-occur",)])
@pytest.mark.parametrize(
    "tolerance",
    [
        "in at least 90% of episodes",
        "in at least 90% of all episodes",
        "at least 90% of the time",
        "except 200 times per hour",
        "except 3 times per km",
    ],
)
def test_a_bad_cell_fails_a_rate_that_is_tolerable_overall(tolerance, tags):
    text = f"When the speed is above 1 m/s; {SLOW} {tolerance}"
    assert result_of(text, tags=tags, space=ParameterSpace()).verdict == "passed"
    result = result_of(text, tags=tags)
    assert result.verdict == "failed"
    assert explain(result, 0).startswith("Beyond the tolerance at lanes 2, traffic density 0.5 to 0.7, with ")
    cell = keys_of_row(result)["worst_cell"]
    assert (cell.episodes, cell.beyond_tolerance) == (400, True)
    assert cell.lower > result.scenario.constraint.thens[0].tolerance.rate


def test_an_average_is_judged_in_its_cells_unless_it_says_overall():
    assert result_of("Then the average speed is at most 25 m/s").verdict == "failed"
    assert result_of("Then the average speed is at most 37 m/s").verdict == "passed"
    result = result_of("Then the average speed is at most 25 m/s overall")
    assert result.verdict == "passed"
    assert "Worst cell: lanes 2, traffic density 0.5 to 0.7, with 35 m/s in 400 episodes" in explain(result, 0)


def test_a_pass_with_a_suspect_cell_says_so_and_asks_for_more_episodes():
    result = result_of(f"{SLOW} in at least 70% of episodes", times=5)  # five of five has a chance of 0.3^5 = 0.24%
    assert result.verdict == "passed"
    assert result.findings[0].may_change
    assert "looks beyond what is allowed" in explain(result, 0)


def test_bands_and_maps_have_the_rates_of_their_episodes():
    result = result_of(SLOW)
    lanes = keys_of_then(result, 0)["bands"]["lanes_count"]
    assert [(band.low, band.episodes, band.estimate) for band in lanes[:2]] == [(2, 2000, 0.2), (3, 2000, 0)]
    expected = np.zeros((5, 4))
    expected[0, 0] = 1
    assert np.array_equal(pair_map(result, 0, DENSITY.name, LANES.name).estimates, expected)
    with pytest.raises(RoadworthyError, match="lanes_count, vehicles_density"):
        pair_map(result, 0, "lanes", DENSITY.name)


def test_fixed_ranges_have_no_cells():
    result = result_of(SLOW, space=ParameterSpace((replace(LANES, span=Span(2, 2)),)))
    assert keys_of_row(result) == keys_of_then(result, 0) == {}


def test_cells_survive_a_checkpoint():
    tally = result_of(f"{SLOW} at least 90% of the time; And the agent does not collide").tally
    assert _TallyUnpickler(io.BytesIO(pickle.dumps(tally, protocol=5))).load() == tally


def test_whole_ranges_are_cut_as_evenly_as_possible():
    assert band_spans(Axis("", "", 1, 7, True)) == [(1, 2), (3, 3), (4, 5), (6, 6), (7, 7)]


@pytest.mark.parametrize("ranges", [1, 2, 5, 13])
def test_every_cell_counts_the_episodes_within_it_however_they_are_merged(ranges):
    rng = np.random.default_rng(ranges)
    spans = [Span(1, int(high)) for high in rng.integers(2, 60, ranges)]
    space = ParameterSpace(tuple(Range(str(n), s, "", n % 3 < 2, Stream.named(str(n))) for n, s in enumerate(spans)))
    values, bad = space.draw(np.arange(500)), rng.random(500) < 0.3
    whole, first, second = (
        Placement.of(space, values[part]).share(bad[part], np.ones(500)[part])
        for part in (slice(500), slice(99), slice(99, 500))
    )
    assert first + second == whole != first
    scan = scan_of(whole.axes)
    sums = scan.sums(whole)
    for place in rng.integers(sums.shape[1], size=100):
        columns = [(values[:, int(axis.name)], span) for axis, span in scan.cell(place)]
        inside = np.all([(span.low <= column) & (column <= span.high) for column, span in columns], axis=0)
        assert sums[:, place].tolist() == [bad[inside].sum(), inside.sum()]


@pytest.mark.parametrize("analyses", [[3_000], [1_000, 2_000, 4_000]])
def test_the_verdict_keeps_its_error_rate(analyses):
    passed, warned, failed = cell_endings(0.01, 2, analyses, 200)
    assert max(passed + warned, failed) <= 0.05 + 2 * (0.05 * 0.95 / 200) ** 0.5


@pytest.mark.parametrize("corner", CORNERS)
def test_a_corner_at_ten_times_the_tolerance_is_caught(corner):
    assert cell_endings(0.01, 2, [6_000], 30, corner)[2] >= 0.95


def test_auto_goes_on_until_a_corner_would_stand_out():
    assert cell_endings(0.01, 2, [1_000, 2_000, 4_000, 8_000], 100, "a pair, across borders")[2] >= 0.95


@pytest.mark.parametrize("ranges", [1, 3])
def test_an_average_in_cells_keeps_its_error_rate(ranges):
    assert average_failures(ranges, 3_000, 60) <= 0.05
