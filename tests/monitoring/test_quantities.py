"""Each quantity on a scene worked out by hand, with a constraint that it violates and one that it meets."""

from math import inf

import pytest

from roadworthy.core.units import Dimension
from roadworthy.monitoring.terms.standard import STANDARD
from tests.scenes import measure, scene, vehicle, violations

FOLLOWING = scene(own_ahead=vehicle(30, speed=15), own_behind=vehicle(12, speed=24, acceleration=-3))
BRAKING = scene(speed=[20, 20, 20, 19, 16])
SLOW = scene(speed=12.5, own_ahead=vehicle(20, speed=10))
OVERTAKEN = scene(left_behind=vehicle(40, speed=26), right_behind=vehicle(40, speed=50))

# The value on the last tick.
CASES = [
    ("the speed", BRAKING, 16),
    ("the acceleration", BRAKING, -6),
    ("the deceleration", BRAKING, 6),
    ("the jerk", BRAKING, 8),
    ("the lateral acceleration", scene(heading=[0, 0, 0, 0, -0.05]), 2),
    ("the lateral offset", scene(offset=-0.8), 0.8),
    ("the lane", scene(lane=2), 2),
    ("the speed limit", FOLLOWING, 30),
    ("the time since the last lane change", scene(target_lane=[1, 2, 2, 2, 2]), 2),
    ("the time since the start", BRAKING, 2),
    ("the clearance", scene(clearance=1.5), 1.5),
    ("the gap ahead", FOLLOWING, 30),
    ("the gap behind", FOLLOWING, 12),
    ("the time headway ahead", FOLLOWING, 30 / 20),
    ("the time headway behind", FOLLOWING, 12 / 24),
    ("the time to collision ahead", FOLLOWING, 30 / 5),
    ("the time to collision behind", FOLLOWING, 12 / 4),
    ("the closing speed ahead", FOLLOWING, 5),
    ("the closing speed behind", FOLLOWING, 4),
    ("the relative speed ahead", FOLLOWING, -5),
    ("the relative speed behind", FOLLOWING, 4),
    ("the speed of the vehicle ahead", FOLLOWING, 15),
    ("the speed of the vehicle behind", FOLLOWING, 24),
    ("the deceleration of the vehicle ahead", scene(own_ahead=vehicle(30, acceleration=-3)), 3),
    ("the impact speed", scene(crash=4, contact=(5, 12)), 12),
    ("the delta-v", scene(crash=4, contact=(5, 12)), 6),
    ("the lateral jerk", scene(heading=[0, 0, 0, 0, -0.05]), 4),
    ("the acceleration", scene(speed=[-1, -1, -1, -1, -3]), 4),
    ("the deceleration", scene(speed=[-3, -3, -3, -3, -1]), 4),
    ("the deceleration needed to avoid a crash", FOLLOWING, 25 / 60),
    ("the braking forced on the follower", FOLLOWING, 3),
    ("the braking forced on the follower", scene(target_lane=2, offset=1.5, target_behind=vehicle(9, 25, -5)), 5),
    ("the distance to crossing traffic", scene(crossing_distance=14), 14),
    ("the time to collision with crossing traffic", scene(crossing_time=2.5), 2.5),
    ("the RSS safe distance ahead", FOLLOWING, 20 + 3.5 / 2 + 23.5**2 / 8 - 15**2 / 16),
    ("the RSS safe distance behind", FOLLOWING, 24 * 2 + 3.5 * 2 + 31**2 / 8 - 20**2 / 16),
    ("the R157 following distance", SLOW, 12.5 * 1.45),
    ("the R157 cut-in time", FOLLOWING, 5 / 12 + 0.35),
    ("the R79 critical distance in the left lane", OVERTAKEN, 6 * 0.4 + 36 / 6 + 20),
    ("the R79 critical distance in the right lane", OVERTAKEN, (130 / 3.6 - 20) * 0.4 + (130 / 3.6 - 20) ** 2 / 6 + 20),
    ("the interstate safe distance", FOLLOWING, 400 / 20 - 225 / 21 + 8),
]
for lane in ("left", "right", "target"):
    beside = scene(**{f"{lane}_ahead": vehicle(30, speed=15), f"{lane}_behind": vehicle(12, speed=24)})
    families = [case for case in CASES if case[1] is FOLLOWING and f"{case[0]} in the left lane" in STANDARD.quantities]
    CASES += [(f"{name} in the {lane} lane", beside, value) for name, _, value in families]


def test_every_quantity_has_a_case():
    assert {name for name, _, _ in CASES} == STANDARD.quantities.keys()


@pytest.mark.parametrize(("name", "trace", "value"), CASES, ids=[case[0] for case in CASES])
def test_value_and_verdicts(name, trace, value):
    values = measure(name, trace)
    assert values[-1] == pytest.approx(value)
    unit, highest = STANDARD.quantities[name].dimension.si.symbol, max(values[1:])
    assert violations(f"Then {name} is at most {highest + 0.01} {unit}", trace) == 0
    assert violations(f"Then {name} is at most {highest - 0.01} {unit}", trace) > 0


@pytest.mark.parametrize(
    ("name", "trace", "value"),
    [
        ("the gap ahead", scene(), inf),
        ("the gap ahead", scene(own_ahead=vehicle(-2)), 0),
        ("the time headway ahead", scene(speed=0, own_ahead=vehicle(0)), inf),
        ("the time headway ahead", scene(speed=-1, own_ahead=vehicle(5)), inf),
        ("the time to collision ahead", scene(own_ahead=vehicle(5, speed=20)), inf),
        ("the time to collision ahead", scene(), inf),
        ("the relative speed ahead", scene(), 0),
        ("the RSS safe distance ahead", scene(), 0),
        ("the RSS safe distance ahead", scene(speed=1, own_ahead=vehicle(5, speed=30)), 0),
        ("the R157 following distance", scene(speed=0), 2),
        ("the time since the last lane change", scene(), inf),
        ("the braking forced on the follower", scene(target_lane=2, offset=0.5, target_behind=vehicle(9, 25, -5)), 0),
    ],
)
def test_edge_cases(name, trace, value):
    assert measure(name, trace)[-1] == value


def test_comparisons_allow_for_rounding():
    cruising = scene(speed=30 + 1e-12)
    assert violations("Then the speed is at most 30 m/s", cruising) == 0
    assert violations("Then the speed is above 30 m/s", cruising) == 2
    assert violations("Then the speed is at most the speed limit", cruising) == 0


@pytest.mark.parametrize(
    ("bound", "count"),
    [("the RSS safe distance", 2), ("0.3 times the RSS safe distance", 0), ("the RSS safe distance minus 50 m", 0)],
)
def test_one_quantity_against_another(bound, count):
    assert violations(f"Then the gap ahead is at least {bound}", FOLLOWING) == count


def test_parameters_change_the_rss_distance():
    lenient = "Given the RSS response time is 0 s; And the RSS minimum braking is 8 m/s²"
    assert violations(f"{lenient}; Then the gap ahead is at least the RSS safe distance", FOLLOWING) == 0
    distance = measure("the RSS safe distance ahead", FOLLOWING, [("the RSS response time", 0)])[0]
    assert distance == pytest.approx(400 / 8 - 225 / 16)
    assert STANDARD.parameters["the RSS response time"].dimension is Dimension.TIME
