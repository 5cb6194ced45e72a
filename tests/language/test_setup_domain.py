"""Ranges and faults in set-up steps."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadworthy.core.domain import Domain, Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.language.scenarios.reader import understand
from roadworthy.language.scenarios.tables import read_settings
from roadworthy.reporting.phrases import SETUP_STEPS
from tests.scenes import GRAMMAR, scenario


def set_up(*steps):
    return scenario(";".join([*(f"Given {step}" for step in steps), "Then the agent does not collide"]))


def understood(*steps):
    read = set_up(*steps)
    assert not read.problems, [str(problem) for problem in read.problems]
    return read


def setting(name, value):
    return read_settings([(1, ["setting", "value"]), (2, [name, value])], GRAMMAR)[0].value


@pytest.mark.parametrize("text", ["2 to 5", "2-5", "2 \u2013 5", "between 2 and 5", "from two to five"])
def test_a_range_is_read_however_it_is_typed(text):
    assert understood(f"{text} lanes").domain.settings == (("lanes_count", Span(2, 5)),)
    assert setting("duration", text) == setting("duration", f"{text} s") == Span(2, 5)


def test_equal_ends_are_a_plain_number():
    read = understood("3 to 3 lanes")
    assert (repr(read.named("setting")["lanes_count"].value), read.domain) == ("3", Domain())


@pytest.mark.parametrize("text", ["10 to 20 m", "10m-20m", "1000 cm to 20 m", "between 10 m and 20 m"])
def test_a_ranged_parameter_stands_in_the_constraint_with_its_low_end(text):
    read = understood(f"near means {text}")
    ((name, span),) = read.domain.parameters
    assert (span, read.constraint.parameters) == (Span(10, 20), ((name, 10),))


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("a position error of 50 cm plus 1% of the distance", {"POSITION_ERROR": 0.5, "POSITION_GROWTH": 0.01}),
        ("a position error of 2% of the distance", {"POSITION_ERROR": 0, "POSITION_GROWTH": 0.02}),
        ("the speed noise is 1 m/s and persists for 2 s", {"SPEED_ERROR": 1, "SPEED_PERSISTENCE": 2}),
        ("a speed error of 0 m/s, growing by 1 m/s per km", {"SPEED_ERROR": 0, "SPEED_GROWTH": 0.001}),
        ("the sensor range is limited to 50-80 m", {"SENSOR_RANGE": (50, 80)}),
        ("cars are missed 1% to 5% of the time", {"MISSED_SHARE": (0.01, 0.05)}),
        ("the lead vehicle is not detected after 2 s for 1 s", {"DROPOUT_START": 2, "DROPOUT_SECONDS": 1}),
        ("a ghost vehicle appears once per minute", {"GHOST_INTERVAL": 60}),
        ("a 700 ms sensor latency", {"PERCEPTION_DELAY": 0.7}),
        ("commands are delayed by 0 to 200 ms", {"ACTUATOR_DELAY": (0, 0.2)}),
        ("two percent of the commands are dropped", {"LOST_SHARE": 0.02}),
        ("a wet road with a friction coefficient of 0.4", {"FRICTION": 0.4}),
    ],
)
def test_faults_have_their_sizes_in_si(text, sizes):
    read = understood("3 lanes", text)
    spans = {Size[name]: ends if isinstance(ends, tuple) else (ends, ends) for name, ends in sizes.items()}
    assert dict(read.domain.faults) == spans
    assert {read.where_of(size) for size in spans} == {"test.feature:2"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5 to 2 lanes", "is empty"),
        ("2 to 3.5 lanes", "whole number"),
        ("100 to 200 episodes", "Scenario Outline"),
        ("a position error of -1 m", "negative"),
        ("a position error of 1 s", "is a distance"),
        ("a perception delay of 300", "no known unit"),
        ("a perception delay of 300 to 100 ms", "is empty"),
        ("the road friction is 0 to 1", "above 0"),
        ("a sensor range of 0 m", "above 0"),
        ("101% of commands are lost", "above 100%"),
        ("the vehicle ahead is missed for 1 s", "how long and when"),
        ("a sensor range of 80 m in a tunnel", "Unknown step"),
    ],
)
def test_bad_sizes_are_refused_in_their_step(text, cause):
    (problem,) = set_up("10 other vehicles", text).problems
    assert cause in problem.message
    assert "test.feature:2" in str(problem)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("policy_frequency", "1 to 5"),
        ("offroad_terminal", "false to true"),
        ("offroad_terminal", "0 to 1"),
        ("reward_speed_range", "[10 to 20, 30]"),
        ("observation", "{vehicles_count: 5-10}"),
    ],
)
def test_some_settings_cannot_be_ranges(name, value):
    with pytest.raises(RoadworthyError, match="Scenario Outline"):
        setting(name, value)


def test_a_scenario_replaces_the_whole_fault_of_its_background():
    both = set_up("a position error of 1 m, persisting for 2 s", "a position error of 3 m")
    assert "already set" in both.problems[0].message
    first, *rest = both.text.steps
    text = replace(both.text, steps=(first, *(replace(step, source=2) for step in rest)))
    assert understand(text, GRAMMAR).domain.faults == ((Size.POSITION_ERROR, Span(3, 3)),)


@pytest.mark.parametrize("text", [step for step in SETUP_STEPS if not step.endswith(":")])
def test_every_listed_step_sets_something_up(text):
    assert GRAMMAR.read(text, "situation")[0].topic


SPANS = st.lists(st.floats(1e-30, 1), min_size=1, max_size=2).map(lambda ends: Span(min(ends), max(ends)))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.fixed_dictionaries(dict.fromkeys(Size, SPANS)), st.booleans(), st.booleans())
def test_a_domain_reads_back_from_its_steps(sizes, occlusion, behind):
    faults = tuple(sorted(sizes.items(), key=lambda pair: pair[0].name))
    domain = Domain(faults=faults, occlusion=occlusion, traffic_behind=behind)
    assert understood(*domain.steps()).domain == domain
