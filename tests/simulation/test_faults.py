"""Ranges and faults, against plain highway-env, formulas and scenes worked out by hand."""

import math
from collections import deque

import gymnasium
import numpy as np
import pytest

from roadworthy.agents.baselines import Constant, Random
from roadworthy.core.trace import Own
from roadworthy.evaluation.planning.stated_road import stated_road
from roadworthy.simulation.driving import drive, replay
from roadworthy.simulation.engines import make_engine
from roadworthy.simulation.reference.domain_env import env_of
from tests.scenes import scenario

ENGINES = pytest.mark.parametrize("engine", ["compiled", "highway-env"])
RAW = {"observation": {"type": "Kinematics", "normalize": False, "vehicles_count": 5, "see_behind": True}}
IDLE, SLOWER = 1, 4


def road_of(givens, road="highway-fast-v0", **settings):
    understood = scenario(f"Given {givens.replace('; ', '; And ')}; Then the agent does not collide")
    assert not understood.problems, list(map(str, understood.problems))
    return stated_road(understood, road, settings, "")


def lead(*gaps, lane="the agent's"):
    """They keep the agent's speed, so that what it should see of them never changes."""
    vehicles = [f"a vehicle {gap} m ahead in {lane} lane at 25 m/s holds speed" for gap in gaps]
    return "; ".join(["the agent starts in lane 1 at 25 m/s", *vehicles])


def observed(road, episodes=1, engine="compiled", action=IDLE):
    """[episode, decision, vehicle, feature]"""
    seen = [[] for _ in range(episodes)]

    class Watching:
        one_at_a_time = False

        def act(self, observations, turn):
            for row, observation in zip(turn.rows, observations, strict=True):
                seen[row].append(observation)
            return np.full(len(turn.rows), action)

    drive(make_engine(road, engine), Watching(), np.arange(episodes))
    return np.array(seen)


@ENGINES
def test_an_episode_of_a_domain_is_highway_envs_own_under_its_values(engine):
    road = road_of("2 to 5 lanes; a traffic density of 0.5 to 1.5; 3 to 9 other vehicles", duration=6)
    trace = drive(make_engine(road, engine), Random(road.action_space), np.arange(5))
    for row, (lanes, count, density) in enumerate(trace.parameters.tolist()):
        config = {"lanes_count": int(lanes), "vehicles_count": int(count), "vehicles_density": density, "duration": 6}
        env = gymnasium.make("highway-fast-v0", config=config)
        env.reset(seed=row)
        rewards = [env.step(action)[1] for action in trace.actions[row, : trace.decisions[row]]]
        np.testing.assert_allclose(trace.rewards[row, : len(rewards)], rewards, atol=1e-9)


def test_ranges_are_drawn_evenly_and_a_new_one_changes_no_other():
    seeds, few = np.arange(20_000), road_of("2 to 5 lanes; a traffic density of 0.5 to 1.5")
    lanes, density = few.space.draw(seeds).T
    np.testing.assert_allclose(np.bincount(lanes.astype(int))[2:] / len(seeds), 0.25, atol=0.01)
    np.testing.assert_allclose(np.quantile(density, [0, 0.3, 1]), [0.5, 0.8, 1.5], atol=0.01)
    assert abs(np.corrcoef(lanes, density)[0, 1]) < 0.03
    more = road_of("2 to 5 lanes; a traffic density of 0.5 to 1.5; 5 to 9 other vehicles; a speed error of 0 to 1 m/s")
    np.testing.assert_array_equal(more.space.columns(more.space.draw(seeds))["vehicles_density"], density)


@ENGINES
@pytest.mark.parametrize(
    "nothing",
    [
        "a position error of 0 m; a speed error of 0 m/s; vehicles are missed 0% of the time; a sensor range of 900 m",
        "a perception delay of 0 s; an actuator delay of 0 s; 0% of commands are lost; the road friction is 1000",
    ],
)
def test_a_fault_of_size_zero_gives_the_very_same_episodes(engine, nothing):
    plain, faulty = (road_of(f"6 other vehicles{more}", duration=4) for more in ("", f"; {nothing}"))
    np.testing.assert_array_equal(observed(faulty, 2, engine, SLOWER), observed(plain, 2, engine, SLOWER))
    first, second = (drive(make_engine(one, engine), Random(one.action_space), np.arange(3)) for one in (plain, faulty))
    np.testing.assert_array_equal(first.values, second.values)


def test_errors_have_the_size_growth_and_persistence_that_were_asked():
    fault = "a position error of 0.5 m, growing by 1 m per 100 m, persisting for 2 s; a speed error of 0.3 m/s"
    seen = observed(road_of(f"{lead(45, 145)}; {fault}", **RAW), 400)
    errors = seen[:, :, 1:3, 1:4] - [[50, 0, 0], [150, 0, 0]]
    np.testing.assert_allclose(errors.std(axis=(0, 1)), [[1, 1, 0.3], [2, 2, 0.3]], rtol=0.04)
    np.testing.assert_allclose(errors.mean(axis=(0, 1)), 0, atol=0.1)
    persistence = [np.corrcoef(errors[:, 1:, 0, k].ravel(), errors[:, :-1, 0, k].ravel())[0, 1] for k in (0, 2)]
    np.testing.assert_allclose(persistence, [math.exp(-1 / 2), 0], atol=0.03)
    assert np.ptp(seen[:, :, 0, 2:]) == 25  # the agent knows its own state


def test_vehicles_are_missed_as_often_and_as_long_as_asked():
    road = road_of(f"{lead(45)}; vehicles are missed 20% of the time, for 2 s on average", policy_frequency=5, **RAW)
    missed = observed(road, 400)[:, :, 1, 0] == 0
    ends = (missed[:, :-1] & ~missed[:, 1:]).sum()
    assert missed.mean() == pytest.approx(0.2, abs=0.015)
    assert 0.2 * missed[:, :-1].sum() / ends == pytest.approx(2.1, rel=0.08)  # looks 0.2 s apart miss the shortest


@ENGINES
@pytest.mark.parametrize(
    ("fault", "distances"),
    [
        ("a sensor range of 80 m", [[35, 75, 0]] * 5),
        ("vehicles hide those behind them", [[35, 0, 0]] * 5),
        ("the vehicle ahead is missed for 2 s after 1 s", [[35, 75, 95], *[[75, 95, 0]] * 2, *[[35, 75, 95]] * 2]),
    ],
)
def test_what_is_beyond_hidden_or_dropped_is_not_seen(engine, fault, distances):
    seen = observed(road_of(f"{lead(30, 70, 90)}; {fault}", duration=5, **RAW), engine=engine)
    np.testing.assert_allclose(seen[0, :, 1:4, 1], distances, atol=1e-4)


def test_a_vehicle_in_the_next_lane_hides_only_what_lies_on_its_line():
    aside = "; ".join(f"a vehicle {gap} m ahead in the left lane at 25 m/s holds speed" for gap in (15, 21, 55))
    seen = observed(road_of(f"{lead()}; {aside}; vehicles hide those behind them", duration=1, **RAW))
    # The line to (26, -4) is at y = -3.46 at the first one's front, x = 22.5, so within its body; to (60, -4), not.
    assert seen[0, 0, 1:4, 1].tolist() == [20, 60, 0]


def test_ghosts_come_at_their_rate_and_cannot_be_hit():
    road = road_of("0 other vehicles; a ghost vehicle appears once per 20 s", **RAW)
    seen = observed(road, 1_000)
    assert seen.shape[1] == 30
    assert seen[:, 1:, 1, 0].mean() == pytest.approx(1 - math.exp(-1 / 20), rel=0.07)
    ghosts = seen[:, :, 1][seen[:, :, 1, 0] == 1]
    assert ((ghosts[:, 1] >= 20) & (ghosts[:, 1] <= 60) & (ghosts[:, 2] == 0) & (ghosts[:, 3] < 0)).all()


@ENGINES
@pytest.mark.parametrize("ticks", [1, 5, 13])
def test_delays_are_those_of_a_wrapper_that_steps_tick_by_tick(engine, ticks):
    settings, actions = {"vehicles_count": 4, "duration": 6}, [0, 4, 2, 3, 1, 1]
    road = road_of(f"a perception delay of {ticks * 200} ms; an actuator delay of {ticks * 200} ms", **settings)
    env = gymnasium.make("highway-fast-v0", config=settings | {"policy_frequency": 5})
    history, waiting = [env.reset(seed=3)[0]], deque([IDLE] * ticks)
    ours = make_engine(road, engine)
    ours.reset(road.blank_trace(np.array([3])), row := np.zeros(1, int))
    for action in actions:
        waiting += [action, IDLE, IDLE, IDLE, IDLE]
        history += [env.step(waiting.popleft())[0] for _ in range(5)]
        seen = ours.step(row, np.array([action])).observations[0]
        np.testing.assert_allclose(seen, history[max(len(history) - 1 - ticks, 0)], atol=1e-6)


def test_a_lost_command_is_idle_and_is_still_what_the_agent_chose():
    road = road_of("0 other vehicles; 10% of commands are lost")
    trace = drive(make_engine(road), Constant(np.array(SLOWER)), np.arange(1_000))
    assert (trace.actions == IDLE).mean() == pytest.approx(0.1, abs=0.006)
    assert (trace.commands == SLOWER).all()
    assert (trace.speed[:, 5] == 25).tolist() == (trace.actions[:, 0] == IDLE).tolist()


@ENGINES
def test_a_lost_continuous_command_repeats_the_last(engine):
    road = road_of("0 other vehicles; 50% of commands are lost", action={"type": "ContinuousAction"}, duration=12)
    trace = drive(make_engine(road, engine), Random(road.action_space), np.arange(1))
    lost = (trace.actions != trace.requested).any(axis=2)[0]
    assert 0 < lost.sum() < len(lost)
    np.testing.assert_array_equal(trace.actions[0, lost], np.vstack([[0, 0], trace.actions[0, :-1]])[lost])


@ENGINES
def test_friction_gives_the_stopping_distance_of_the_formula_and_limits_turning(engine):
    grip, stopping = 0.4 * 9.80665, {"action": {"type": "DiscreteMetaAction", "target_speeds": [0, 25]}}
    road = road_of(f"{lead()}; no other traffic; the road friction is 0.4", "highway-v0", duration=12, **stopping)
    speed = replay(make_engine(road, engine), 0, [SLOWER] * 12).speed[0]
    tail = (0.6 * grip) ** 2 / (2 * grip)  # below 0.6 s of braking, the cruise control eases off
    assert speed[:-1].sum() / 15 == pytest.approx(25**2 / (2 * grip) + tail + 25 / 30, abs=0.1)
    turning = replay(make_engine(road, engine), 0, [0] + [IDLE] * 7)
    assert np.abs(np.diff(turning[Own.HEADING][0]) * 15 * 25).max() == pytest.approx(grip, rel=0.02)
    assert (turning[Own.LANE][0, -1], turning[Own.OFFSET][0, -1]) == pytest.approx((0, 0), abs=0.01)


def test_traffic_behind_leaves_that_ahead_as_it_was():
    poses = []
    for more in ("", "; traffic behind the agent as well"):
        engine = make_engine(road := road_of(f"3 lanes{more}"))
        engine.reset(road.blank_trace(np.array([5])), np.zeros(1, int))
        poses.append(engine.poses(0).x)
    np.testing.assert_array_equal(poses[1][:21], poses[0])
    assert len(poses[1][21:]) >= 4
    assert 0 <= poses[1][21:].min() <= poses[1][21:].max() < poses[0][0] - 10


@pytest.mark.parametrize("road_id", ["merge-v0", "intersection-v0", "racetrack-v0", "two-way-v0"])
@pytest.mark.parametrize("kind", ["Kinematics", "OccupancyGrid", "LidarObservation", "TimeToCollision"])
def test_blind_sensors_show_an_empty_road_in_any_observation(road_id, kind):
    if kind == "TimeToCollision" and road_id == "racetrack-v0":
        pytest.skip("that observation needs target speeds")
    env = env_of(road_of("vehicles are missed 100% of the time", road_id, observation={"type": kind}))
    seen, _ = env.reset(seed=1)
    world = env.unwrapped
    assert len(world.road.vehicles) > 1
    world.road.vehicles, world.road.objects = [world.vehicle], []
    np.testing.assert_array_equal(seen, type(world.observation_type).observe(world.observation_type))
