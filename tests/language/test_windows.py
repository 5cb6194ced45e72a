"""How long a Then lasts, by the kinds of its When and of its words."""

import pytest

from tests.scenes import constraint, scenario, scene, vehicle, violations

DECISION, TO_THE_END, REFUSED = " during that decision", " until the episode ends", None
WHENS = {
    "state": ["When the agent decides", "When another vehicle is near ahead", "When the agent collides"],
    "choice": ["When the agent changes lane", "Given the agent chooses to brake", "When the agent does not brake"],
    "event": ["When a vehicle cuts in", "Given the leader brakes", "When the TTC drops below 3 s"],
}
THENS = {
    "accident": ["the agent does not leave the road", "the delta-v is below 3 m/s"],
    "lasting": ["the gap never falls below 5 m", "the gap is always above 5 m", "the ego keeps a gap of 5 m"],
    "other": ["the gap shall be at least 5 m", "the gap shall not be below 5 m", "the agent must not accelerate"],
}
TABLE = {
    "accident": {"state": DECISION, "choice": TO_THE_END, "event": TO_THE_END},
    "lasting": {"state": DECISION, "choice": TO_THE_END, "event": TO_THE_END},
    "other": {"state": DECISION, "choice": DECISION, "event": REFUSED},
}


@pytest.mark.parametrize(("kind", "when"), [(kind, when) for kind in WHENS for when in WHENS[kind]])
@pytest.mark.parametrize(("sort", "then"), [(sort, then) for sort in THENS for then in THENS[sort]])
def test_the_table(kind, when, sort, then):
    steps, window = f"{when}; Then {then}", TABLE[sort][kind]
    if window is REFUSED:
        assert '"for the next 5 s", "within 5 s", "during that decision"' in scenario(steps).problems[0].message
    else:
        assert constraint(steps) == constraint(steps + window)


def test_a_trigger_inside_the_then_gives_the_same_window():
    for then in ("if a vehicle cuts in, we do not collide", "we do not collide after a cut-in"):
        assert constraint(f"Then {then}") == constraint("When a vehicle cuts in; Then we do not collide")
    assert "for how long" in scenario("Then the ego must not brake after changing lane").problems[0].message


def test_parts_that_would_last_differently_need_a_line_each():
    (problem,) = scenario("When the agent brakes; Then we do not collide and the gap is above 5 m").problems
    assert "Start a new line" in problem.message


@pytest.mark.parametrize("period", [1, 2, 4])
def test_a_crash_after_the_decision_violates_at_any_decision_rate(period):
    lane = [1] + [2] * 8
    crashed = scene(8 // period, period, crash=6, target_lane=lane)
    steps = "When the agent changes lane; Then it does not collide"
    assert violations(steps, crashed) == 1
    assert violations(steps + DECISION, crashed) == 0
    assert violations(steps, scene(8 // period, period, target_lane=lane)) == 0


def test_at_that_moment_is_the_tick_of_the_event():
    cut_in = scene(2, own_ahead=vehicle([50, 12, 4, 4, 4], identity=[1, 2, 2, 2, 2]))
    steps = "When a vehicle cuts in; Then the gap is above 10 m"
    assert (violations(f"{steps} at that moment", cut_in), violations(steps + DECISION, cut_in)) == (0, 1)
