import re

import gymnasium
import numpy as np
import pytest

from roadworthy.agents.baselines import Constant, Random
from roadworthy.core.errors import RoadworthyError
from roadworthy.simulation.driving import drive
from roadworthy.simulation.reference.domain_env import env_of
from roadworthy.simulation.reference.engine import ReferenceEngine
from roadworthy.simulation.roads.road import OPEN_ENDED_SECONDS, make_road
from roadworthy.simulation.roads.settings import check_settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lane_count": 7}, 'no setting "lane_count". Did you mean "lanes_count"?'),
        ({"lanes_count": 0}, "greater than or equal to 1"),
        ({"lanes_count": "four"}, "valid integer"),
        ({"vehicles_count": 10**9}, "less than or equal to 2000"),
        ({"vehicles_density": float("nan")}, "finite"),
        ({"duration": 0}, "greater than 0"),
        ({"duration": 1e9}, "limit of 200,000 ticks"),
        ({"normalize_reward": "no"}, "valid boolean"),
        ({"policy_frequency": 20}, "nothing would ever move"),
        ({"manual_control": True}, "ignore the agent"),
        ({"controlled_vehicles": 2}, "one agent driving one vehicle"),
        ({"initial_lane_id": 4}, "the lanes are 0 to 3"),
        ({"reward_speed_range": [20, 20]}, "ends are equal"),
        ({"collision_reward": 0.5}, "highway-env cannot run"),
        ({"observation": {"vehicles_count": 7}}, '"observation" has no "type"'),
        ({"observation": {"type": "Kinematic"}}, 'Did you mean "Kinematics"?'),
        ({"observation": {"type": "Kinematics", "see_behnd": True}}, 'Did you mean "see_behind"?'),
        ({"observation": {"type": "Kinematics", "features": ["x", "speed"]}}, "speed"),
        ({"action": {"type": "DiscreteMetaAction", "target_speeds": [25]}}, "at least 2 items"),
        ({"other_vehicles_type": "os.system"}, "must be a driver of highway-env"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(settings, message):
    with pytest.raises(RoadworthyError, match=re.escape(message)):
        make_road("highway-v0", check_settings("highway-v0", settings))


def test_a_card_may_carry_leftovers_but_no_near_miss():
    leftovers = []
    assert check_settings("highway-v0", {"initial_spacing": 2, "other_vehicles": 1}, leftovers) == {}
    assert leftovers == ["initial_spacing", "other_vehicles"]
    with pytest.raises(RoadworthyError, match="lanes_count"):
        check_settings("highway-v0", {"lane_count": 7}, [])


@pytest.mark.parametrize("road_id", ["highway-v9", "os:getcwd", "CartPole-v1"])
def test_only_roads_of_highway_env_can_be_named(road_id):
    with pytest.raises(RoadworthyError, match="highway-env has no road"):
        make_road(road_id)


def test_an_intersection_made_earlier_does_not_change_highway_episodes():
    road = make_road("highway-fast-v0", {"duration": 5})
    engine, policy, seeds = ReferenceEngine(road), Random(road.action_space), np.arange(1)
    before = drive(engine, policy, seeds)
    gymnasium.make(gymnasium.spec("intersection-v0"))
    np.testing.assert_array_equal(drive(engine, policy, seeds).values, before.values)


def test_a_road_that_never_truncates_ends_at_the_stated_cap():
    action = {"type": "DiscreteMetaAction", "target_speeds": [0, 100]}
    road = make_road("merge-v0", {"action": action, "simulation_frequency": 2})
    trace = drive(ReferenceEngine(road), Constant(np.array(4)), np.arange(1))
    assert trace.last_tick[0] * trace.tick_seconds == OPEN_ENDED_SECONDS


@pytest.mark.parametrize(
    ("road_id", "settings", "own", "whole"),
    [("two-way-v0", {}, 15, 15), ("lane-keeping-v0", {}, 200, 200), ("two-way-v0", {"policy_frequency": 5}, 15, 75)],
)
def test_gymnasiums_time_limit_is_the_length_of_an_episode(road_id, settings, own, whole):
    road = make_road(road_id, settings)
    assert (road.max_decisions, road.at_full_length().max_decisions) == (own, whole)
    assert env_of(road.at_full_length()).get_wrapper_attr("_max_episode_steps") == whole


def test_an_occupancy_grid_as_an_image_runs():
    road = make_road("highway-fast-v0", {"observation": {"type": "OccupancyGrid", "as_image": True}, "duration": 1})
    assert drive(ReferenceEngine(road), Random(road.action_space), np.arange(1)).decisions.tolist() == [1]
