"""The rule packs against their sources, on scenes worked out by hand."""

import pytest

from roadworthy.language.features.project import read_features
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from tests.projects import ROOT
from tests.scenes import scene, vehicle

BRAKING = [30] * 8 + [27.5, 25, 22.5]  # at 5 m/s², after the settling time
TURNING = {"target_lane": [1, 2, 2, 1, 1], "lane": [1, 1, 1, 1, 1]}


def passing(speed, own_speed):
    ahead, behind = vehicle(-4, speed, identity=[1, 1, 1, 2, 2]), vehicle(-4, speed, identity=[3, 3, 3, 1, 1])
    return scene(speed=own_speed, left_ahead=ahead, left_behind=behind)


@pytest.mark.parametrize(
    ("rule", "trace", "violated"),
    [
        ("G2", scene(5, speed=BRAKING, own_ahead=vehicle(55, 30, -3)), False),
        ("G2", scene(5, speed=BRAKING, own_ahead=vehicle(55, 30, -2.5)), True),
        ("G2", scene(5, speed=BRAKING, own_ahead=vehicle(5, 20)), False),
        ("I2", passing(16, 21), False),
        ("I2", passing(16, 22), True),
        ("I2", passing(17, 21), True),
        ("G1", scene(5, own_ahead=vehicle(8.9)), True),  # 20²/20 - 20²/21 + 0.4 * 20 = 8.95 m
        ("G1", scene(5, own_ahead=vehicle(9)), False),
        ("R79-3", scene(heading=[0, 0.02, 0.04, 0.04, 0.04], **TURNING), False),
        ("R79-3", scene(heading=[0, 0.03, 0.06, 0.06, 0.06], **TURNING), True),
    ],
)
def test_a_rule_excuses_what_its_source_does(rule, trace, violated):
    (constraint,) = (one.constraint for one in read_features(ROOT / "rules").scenarios if rule in one.text.tags)
    assert bool(tally_run(trace, [constraint], STANDARD).tallies[0].counts.violations) == violated
