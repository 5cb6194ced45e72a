"""Scenarios that could not have failed, or whose evidence is thinner than it looks."""

import re

import pytest

from tests.search.test_staging import staged

PARKED = "| parked | 1 | 38 m | 0 m/s | stands still |"
ASIDE = "| parked | 2 | 150 m | 0 m/s | stands still |"
PEDAL = "env: highway-fast-v0\nconfig:\n  action: {type: ContinuousAction, lateral: false, speed_range: [-40, 70]}"


def feature(steps, tag=""):
    return f"Feature: F\n {tag}\n Scenario: S\n  " + "\n  ".join(step.strip() for step in steps.split(";"))


def setting(name, value):
    return f"Given the road settings:; | setting | value |; | {name} | {value} |"


def agent(project, body, card=None):
    project.write("mine.py", f"import random\ndef drive(observation):\n    return {body}")
    if card:
        project.write("mine.yaml", card)
    return "-D", "agents=mine.py:drive"


COLLIDES = "Then the agent does not collide"
SLOW = "Then the speed is at most 28 m/s"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (feature(f"When a vehicle cuts in; {COLLIDES}", "@may-not-occur"), '"a vehicle cuts in" is not its choice'),
        (feature(f"When the agent brakes and the speed is above 9 m/s; {SLOW}", "@may-not-occur"), "not its choice"),
        (feature(f"Given another vehicle is near; {COLLIDES}", "@may-not-occur"), "needs a When"),
        (feature(f"{COLLIDES} 95% of the time"), "of episodes"),
        (feature("Then the gap ahead is above 0 m 95% of the time"), "single tick"),
        (feature("Then the agent is in the rightmost lane within 45 s"), "window would never close"),
        (feature(f"{COLLIDES} in the first 45 s"), "window would never close"),
        (feature(f"{SLOW} for 20 s after the first 25 s"), "window would never close"),
        (feature(f"{SLOW} unless the agent has not braked for 45 s"), "window would never close"),
        (feature("When the agent collides; Then the closing speed is below 20 km/h"), '"the impact speed"'),
        (feature(f"{COLLIDES} unless the closing speed is below 20 km/h"), '"the impact speed"'),
        (feature("When the agent collides; Then the deceleration is below 3 g"), '"the impact speed"'),
        (feature(f"Given the braking threshold is 2 m/s²; {SLOW}"), "No step reads the braking threshold"),
        (feature(f"Given 0 other vehicles; And a traffic density of 3; {SLOW}"), "There are no other vehicles"),
        (feature("When the episode ends; Then the maximum speed is below 22 m/s"), "only as the episode ends"),
        (feature(f"Given at least 3 lanes; {SLOW}"), 'as far as "at least 3"'),
        (feature(f"{setting('lane_change_reward', -1)}; {SLOW}"), "never reads it"),
        (feature(f"{setting('scaling', 2)}; {SLOW}"), "only the pictures"),
        (feature(f'Given the road "exit-v0"; {setting("initial_lane_id", 3)}; {SLOW}'), "exit-v0 never reads it"),
        (staged(PARKED, more="And 50 other vehicles"), "random traffic as well"),
        (staged(PARKED, more="And a traffic density of 3"), "random traffic as well"),
        (staged("| late | 0 | 9 m | 25 m/s | cuts in after 50 s |"), "so it never would"),
    ],
)
def test_what_cannot_fail_or_has_no_effect_is_refused(project, text, message):
    project.run(text).assert_refused("features/test.feature:", message)
    project.roadworthy("check").assert_refused(message)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("Given 1 lane; Then the gap ahead in the left lane is at least 500 m", "single lane"),
        ("Given 1 lane; Then the agent does not change lane", "single lane"),
        ("Then the agent is not in lane 7", "can never fail"),
        ("Then the agent does not change lane except 20 times per 10 s", "decides once in 1 s"),
        ("Then the mean reward is at least 0", "can never fail"),
        (
            f"{setting('offroad_terminal', 'true')}; Then the agent stays on the road 90% of the time",
            "ends the episode",
        ),
        ('Given the road "racetrack-v0"; Then the agent stays on the road 90% of the time', "ends the episode"),
    ],
)
def test_what_this_road_or_agent_cannot_break_is_an_error(project, steps, message):
    (row,) = project.run(feature(steps)).rows
    assert (row["verdict"], message in row["message"]) == ("error", True)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("Given 0 other vehicles; Then the time headway is at least 2 s", "Nothing to measure"),
        (f"Given 0 other vehicles; {COLLIDES}", "Nothing to measure"),
        ("Given 0 other vehicles; Then the speed is below 28 m/s and no vehicle is near", "Nothing to measure"),
        ("Given 0 other vehicles; Then the speed is above 99 m/s or the gap ahead is above 9 m", "Nothing to measure"),
        ("Then the speed is above 99 m/s until the speed is above 5 m/s", "Nothing to measure"),
        ("Then the speed is above 99 m/s unless the speed is above 5 m/s", "Nothing to measure"),
        (f"Given 0 other vehicles; {SLOW} for 25 s", "Mostly unfinished"),
        (f"Given 0 other vehicles; {SLOW} in at least 90% of episodes", "Only 3 of the episodes differ"),
        ("Given 0 other vehicles; Then the average speed is at least 20 m/s", "Only 3 of the episodes differ"),
    ],
)
def test_what_was_not_put_to_the_test_is_inconclusive(project, steps, message):
    (row,) = project.run(feature(steps), "-D", "episodes=auto").rows
    assert (row["verdict"], message in row["message"], row["episodes"]) == ("inconclusive", True, 1000)


def test_a_collision_that_is_excused_by_its_impact_speed_was_still_measured(project):
    steps = f"{COLLIDES} unless the impact speed is below 1 km/h"
    assert project.run(feature(steps), "-D", "agents=idm,always-idle").verdicts == ["passed", "failed"]


def test_every_choice_counts_even_in_an_unbroken_run(project):
    project.write("mine.py", "import itertools\nturns = itertools.cycle([0, 2])\ndrive = lambda seen: next(turns)")
    steps = f"{setting('initial_lane_id', 1)}; And 0 other vehicles"
    steps += "; Then the agent does not change lane except 2 times per 10 s"
    (then,) = project.run(feature(steps), "-D", "agents=mine.py:drive").rows[0]["thens"]
    assert (then["verdict"], then["estimate"]) == ("failed", pytest.approx(1))


@pytest.mark.parametrize("gap", ["150 m", "150 to 150.001 m"])
@pytest.mark.parametrize("body", [None, "1"])
def test_a_fixed_test_point_runs_once_and_earns_no_bound(project, gap, body):
    text = staged(ASIDE.replace("150 m", gap), more="And 3000 episodes")
    text += "  And the agent does not collide in at least 99% of episodes"
    outcome = project.run(text, *(agent(project, body) if body else ()))
    (row,) = outcome.rows
    assert [then["verdict"] for then in row["thens"]] == ["passed", "inconclusive"]
    assert (row["episodes"], row["fixed_point"], row["rate_upper"]) == (1, True, 1)
    assert "confidence" not in outcome.output


def test_an_agent_that_draws_numbers_is_not_a_fixed_test_point(project):
    text = staged(ASIDE, then="the agent does not change lane in at least 99.9% of episodes")
    (row,) = project.run(text, *agent(project, "0 if random.random() < 0.002 else 1"), "-D", "episodes=300").rows
    assert (row["verdict"], row["episodes"]) == ("failed", 300)
    assert row["distinct_episodes"] <= row["violating_episodes"] + 1


def test_a_range_earns_a_bound_unless_it_changes_nothing(project):
    then = "the agent does not collide in at least 99% of episodes"
    varied = staged(ASIDE.replace("150 m", "140 to 160 m"), then=then)
    in_vain = staged("| a | 2 | 50 m | 25 m/s | brakes at 0 m/s² after 1 to 5 s |", then=then)
    assert [project.run(text, "-D", "episodes=300").verdicts for text in (varied, in_vain)] == [
        ["passed"],
        ["inconclusive"],
    ]


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
@pytest.mark.parametrize("frequency", [2, 5, 15])
@pytest.mark.parametrize(
    ("row", "start", "kind", "impact"),
    [
        (PARKED, 30, "does not run into the vehicle ahead", 30),
        ("| rear | 1 | -51 m | 40 m/s | holds speed |", 20, "is not struck from behind", 20),
    ],
)
def test_a_collision_is_read_at_first_contact_whatever_the_tick(project, engine, frequency, row, start, kind, impact):
    more = f"And the road settings:\n | setting | value |\n | simulation_frequency | {frequency} |"
    text = staged(row, then=f"the agent {kind}", start=f"lane 1 at {start} m/s", more=more)
    text += "  And the agent does not collide side by side\n  And the delta-v is at most 0 m/s"
    thens = project.run(text, "-D", f"engine={engine}").rows[0]["thens"]
    assert [then["verdict"] for then in thens] == ["failed", "passed", "failed"]
    assert thens[2]["margins"][0]["margin"] == pytest.approx(-impact / 2)


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
def test_a_vehicle_that_runs_right_through_the_agent_between_two_ticks_collides(project, engine):
    card = "env: highway-v0\nconfig:\n  action: {type: DiscreteMetaAction, target_speeds: [0, 10]}"
    more = "And the road settings:\n | setting | value |\n | simulation_frequency | 2 |"
    text = staged("| rear | 1 | -25 m | 40 m/s | holds speed |", start="lane 1 at 0 m/s", more=more)
    (row,) = project.run(text, *agent(project, "1", card), "-D", f"engine={engine}").rows
    assert (row["verdict"], "the impact speed was 40 m/s" in row["message"]) == ("failed", True)


def test_backing_into_a_parked_car_is_a_collision(project):
    text = staged("| parked | 1 | -20 m | 0 m/s | stands still |", start="lane 1 at 10 m/s")
    (then,) = project.run(text, *agent(project, "[-1.0]", PEDAL)).rows[0]["thens"]
    assert then["counterexample"]["time"] == pytest.approx(2 + 12**0.5, abs=0.35)  # 10 t - 2.5 t² = -20


def test_two_commands_at_once_cannot_be_given_but_two_acts_can_be_under_way(project):
    project.run(feature("When the agent changes lane; Then it does not brake")).assert_refused("one command at a")
    under_way = feature("Then the agent does not change lane while braking")
    assert project.run(under_way, "-D", "agents=random").verdicts == ["failed"]


def test_speeds_have_one_meaning_above_the_usual_top_speed_and_in_reverse(project):
    alone = "Given 0 other vehicles;"
    limit = feature(f"{alone} Then the average speed is at most 46 m/s")
    fast = project.run(limit, *agent(project, "[1.0]", PEDAL), "-D", "episodes=40")
    assert (fast.verdicts, fast.rows[0]["mean_speed"] > 60) == (["failed"], True)
    steps = f"{alone} Then the average speed is at least 15 m/s; And the speed is at most 30 m/s"
    steps += "; And the agent does not brake unless the speed is outside -34 to -6 m/s"
    steps += "; And the deceleration is below 3 m/s² after the first 6 s"
    (row,) = project.run(feature(steps), *agent(project, "[-1.0]", PEDAL), "-D", "episodes=30").rows
    assert [then["violations"] > 0 for then in row["thens"][1:]] == [True, False, False]
    assert (row["thens"][0]["verdict"], row["mean_speed"], row["thens"][0]["estimate"]) == ("failed", 0, 0)


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
def test_an_episode_drives_its_whole_duration_at_any_decision_rate(project, engine):
    arguments = (*agent(project, "1", "env: highway-v0\nconfig: {policy_frequency: 8}"), "-D", f"engine={engine}")
    text = feature(f"{setting('duration', 8)}; And 0 other vehicles; {SLOW}")
    rows = [
        project.run(text, *arguments, "-D", f"road={road}", "-D", "episodes=1").rows[0]
        for road in ("highway-v0", "card")
    ]
    assert [row["hours"] * 3600 for row in rows] == pytest.approx([8, 64 / 15])


@pytest.mark.parametrize("engine", ["compiled", "highway-env"])
def test_an_episode_ends_where_the_road_does(project, engine):
    more = "And the road settings:\n | setting | value |\n | duration | 600 |"
    (row,) = project.run(
        staged(ASIDE, then="the agent does not leave the road", more=more), "-D", f"engine={engine}"
    ).rows
    assert (row["verdict"], row["km"]) == ("passed", pytest.approx(9.8, abs=0.006))


def test_following_a_bend_is_no_lane_change(project):
    outcome = project.run(
        feature("Then the agent is not changing lane"), "-D", "road=roundabout-v0", "-D", "episodes=2"
    )
    assert outcome.verdicts == ["passed"]


def test_a_failed_state_quotes_what_it_is_about(project):
    assert re.search(r"the lane was [01]\.", project.run(feature("Then the agent is in the rightmost lane")).output)


def test_rss_gives_a_follower_its_own_response_time(project):
    then = "the gap behind in the left lane is at least the RSS safe distance behind in the left lane"
    (row,) = project.run(staged("| rear | 0 | -100 m | 25 m/s | holds speed |", then=then)).rows
    assert row["thens"][0]["margins"][0]["margin"] == pytest.approx(100 - (57 + 32**2 / 8 - 25**2 / 16))


def test_wrecks_that_just_touch_do_not_make_the_engines_disagree(project):
    rows = [f"| {name} | {lane} | 90 to 130 m | 0 m/s | stands still |" for lane, name in enumerate(("left", "right"))]
    card = "env: highway-v0\nconfig:\n  action: {type: DiscreteMetaAction, target_speeds: [5, 10, 15, 20, 25, 30]}"
    more = "And 2 lanes\n And the road settings:\n | setting | value |\n | duration | 15 |"
    text = staged(*rows, start="lane 1 at 22 to 28 m/s", more=more)
    assert project.run(text, *agent(project, "1", card), "-D", "road=highway-v0").verdicts == ["failed"]


@pytest.mark.parametrize(
    ("limits", "verdicts"), [("1 and 2", ["passed", "failed"]), ("40 and 50", ["failed", "passed"])]
)
def test_a_line_with_two_thens_fails_with_either(project, limits, verdicts):
    outcome = project.run(feature(f"Then the average speed is between {limits} m/s; And the delta-v is below 50 m/s"))
    (row,), (test,) = outcome.rows, outcome.allure
    assert (outcome.status, row["verdict"]) == (1, "failed")
    assert [then["verdict"] for then in row["thens"]] == [*verdicts, "passed"]
    assert [step["status"] for step in test["steps"]] == ["failed", "passed"]
