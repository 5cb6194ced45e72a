"""What steps mean, however they are typed, and what is said about those that cannot be used."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadworthy.core.constraint import Exposure, Holds, Not, Requirement, Tolerance
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import read_count, read_number
from tests.scenes import GRAMMAR, constraint, scenario, then_of


@pytest.mark.parametrize(
    ("text", "si"),
    [
        *((f"the gap ahead is below 8{unit}", 8) for unit in ("m", " m", " metres", " meters", " Metre")),
        ("the gap ahead is below 100 ft", 30.48),
        *((f"the speed is below 72{unit}", 20) for unit in (" km/h", "km/h", " kph", " km / h", " KM/H")),
        ("the speed is below 50 mph", 22.352),
        ("the speed is below -1.5m/s", -1.5),
        *((f"the deceleration is below 4 {unit}", 4) for unit in ("m/s²", "m/s^2", "m/s2")),
        ("the deceleration is below 0.5g", 4.903325),
        *((f"the time headway is below {time}", 1.5) for time in ("1.5 s", "1500ms", "1.5 seconds", "1,5 s")),
    ],
)
def test_units_are_read_as_people_type_them(text, si):
    assert then_of(text).condition.value == pytest.approx(si)


@pytest.mark.parametrize(
    "text",
    [
        "THE Agent does NOT collide for 3 S",
        "the  agent   does not collide for 3s.",
        "the\u00a0agent doesn\u2019t collide for 3\u202fs",
        "the agent never collides for 3 seconds",
        "the agent does not collide within 3 s",
        "not the agent collides for 3,000 ms",
    ],
)
def test_spelling_changes_nothing(text):
    assert then_of(text) == Requirement(Not(Holds("the agent collides")), lasting=3)


@pytest.mark.parametrize(("text", "value"), [("1,000", 1000), ("1 000", 1000), ("12,500", 12500), ("1e6", 10**6)])
def test_counts_may_group_thousands(text, value):
    assert read_count(text) == value
    assert scenario(f"Given {text} episodes").stated("episodes").value == value


@pytest.mark.parametrize(("read", "text"), [(read_number, "1,500"), (read_count, "1.000"), (read_number, "99,999")])
def test_ambiguous_numbers_are_refused(read, text):
    with pytest.raises(RoadworthyError, match="could mean"):
        read(text)


@pytest.mark.parametrize(
    ("text", "exposure", "rate"),
    [
        ("the agent does not collide in at least 99.9% of episodes", Exposure.TRIGGERED_EPISODES, 0.001),
        ("the agent does not collide for 3 s in at least 99,9 % of all episodes", Exposure.ALL_EPISODES, 0.001),
        ("the time headway is at least 1 s 99% of the time", Exposure.TIME_JUDGED, 0.01),
        ("the time headway is at least 1 s for at least 99% of the time", Exposure.TIME_JUDGED, 0.01),
        ("the agent does not collide except once per 1,000 km", Exposure.DISTANCE, 1e-6),
        ("the agent does not collide more than twice per 10 hours", Exposure.DURATION, 2 / 36000),
    ],
)
def test_tolerances(text, exposure, rate):
    assert then_of(text).tolerance == Tolerance(exposure, pytest.approx(rate))


def test_an_event_allowed_so_often_is_the_violation():
    wanted = then_of("the agent does not collide except once per 1,000 km")
    assert then_of("the agent collides at most once per 1,000 km") == wanted


def test_a_denial_covers_the_look_back():
    assert GRAMMAR.read("no vehicle has cut in in the last 3 s", "situation") == GRAMMAR.read(
        "not (a vehicle cuts in in the last 3 s)", "situation"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Then the agent does not colide", 'Did you mean "the agent does not collide"?'),
        ("Then the agent does not leave a road", 'Did you mean "the agent does not leave the road"?'),
        ("Then the friction is at least 0.5", 'understood as far as "the". Next can come'),
        ("Then the sped is at most 30 m/s", 'Did you mean "the speed is at most 30 m/s"?'),
        ("Then the agent does not collide too often", '"the agent does not collide", which leaves out "too often"'),
        ("Then the speed is at most 30", "has no known unit"),
        ("Then the speed is at most 30 m", '"m" is a distance, but the speed is a speed'),
        ("Then the agent does not collide for 3", "a window is a time"),
        ("Then the agent does not collide for 0 s", "longer than 0 s"),
        ("Then the gap ahead is at least the speed", "Compare quantities of one kind"),
        ("Then the agent brakes or the agent stops and the agent reverses", "can be read in two ways"),
        ("Then the speed is not above 20 m/s within 3 s", "can be read in two ways"),
        ("Then the agent does not collide in at least 101% of episodes", "leave it out"),
        ("Then the agent is changing lane at most once per 10 km", "must follow an event"),
        ("Given the speed must be above 20 m/s; Then the agent brakes", "belong in a demand"),
        ("Given the agent braked; Then the agent brakes", "after the past tense"),
        ("Given another vehicle is near", "no Then"),
        ("Then the agent brakes; When the agent decides", "cannot follow a Then"),
        ("When the agent starts at 20 m/s; Then the agent brakes", 'with "Given"'),
        ("Given 3 lanes; And 4 lanes; Then the agent brakes", "already set at test.feature:1"),
        ("Given another vehicle is near; Then the average speed is above 20 m/s", "scenario of its own"),
        ("Given the speed is above 30 m/s; And the speed is below 72 km/h; Then the agent brakes", "can never hold"),
        ("Given the gap ahead is below 0 m; Then the agent brakes", "can never hold"),
        ("Given the speed is between 30 and 20 m/s; Then the agent brakes", "can never hold"),
        ("Given the gap ahead has been below -1 m for 2 s; Then the agent brakes", "can never hold"),
        ("When the agent chooses to brake and the agent chooses to accelerate; Then the agent stops", "never hold"),
        ("Then the gap ahead is at least 0 m", "can never fail"),
        ("Then the speed is at most the speed", "can never fail"),
        ("Then the speed is above 20 m/s or the speed is below 25 m/s", "can never fail"),
        ("Then the agent decides", "can never fail"),
        ("When the agent chooses to brake; Then the agent does not choose to accelerate", "can never fail"),
        ("Then the average speed is at least 0 m/s", "can never fail"),
        ("Then " + "(" * 400 + "the agent brakes" + ")" * 400, "nested"),
    ],
)
def test_problems_name_their_cause(text, message):
    assert any(message in str(problem) for problem in scenario(text).problems), scenario(text).problems


@pytest.mark.parametrize(
    "text",
    [
        "Given the speed is above 20 m/s; Then the speed is above 20 m/s",
        "Given the speed is at least 20 m/s; And the speed is at most 20 m/s; Then the gap ahead is above 0 m",
        "Given the agent stops; When the agent does not stop; Then the agent does not collide",
        "When the agent chooses to brake; Then the agent does not choose to accelerate for 3 s",
    ],
)
def test_what_can_both_hold_and_fail_is_accepted(text):
    assert len(constraint(text).thens) == 1


def test_every_problem_of_a_scenario_is_reported_with_its_line():
    found = scenario("Given another vehicle is neer; When the agent decides; Then the speed is below 3").problems
    assert [problem.where for problem in found] == ["test.feature:1", "test.feature:3"]


WORDS = "the agent speed gap is not has been below at least 1 0 -2 1,5 s m m/s % for within and or ( ) unless until"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["Given", "When", "Then"]), st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3)))
def test_any_text_is_understood_or_refused_cleanly(keyword, words):
    text = " ".join(" ".join(words).replace(";", " ").split())
    understood = scenario(f"{keyword} the speed {text}; Then the agent brakes")
    assert understood.problems or understood.constraint.thens
