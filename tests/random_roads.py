"""Randomly drawn road settings and actions, for comparing the two engines."""

from dataclasses import replace

import numpy as np

from roadworthy.core.domain import Domain, Size
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, Actor, Behaviour, Stage
from roadworthy.simulation.compiled.observers.features import FEATURES
from roadworthy.simulation.roads.road import make_road

KINDS = ("ordinary", "dense", "standstill", "road end", "staged", "domain", "faults", "staged with faults")


def pick(rng, *options):
    return options[rng.integers(len(options))]


def random_observation(rng):
    options = {"type": "Kinematics", "vehicles_count": int(rng.integers(1, 9))}
    options |= {name: bool(rng.integers(2)) for name in ("absolute", "normalize", "clip", "see_behind")}
    options |= {"observe_intentions": bool(rng.integers(2)), "order": pick(rng, "sorted", "sorted", "shuffled")}
    if rng.integers(2):
        options["features"] = [str(name) for name in rng.permutation(FEATURES)[: rng.integers(2, 14)]]
    if rng.integers(2):
        options["features_range"] = {"x": [-50, 120], "vx": [-20, 20], "heading": [-0.5, 0.5]}
    return options


def random_action(rng):
    speeds = pick(rng, None, [10, 15, 20, 25, 30], [20, 30], [15, 18, 35], [25, 45])
    return {"type": "DiscreteMetaAction", "target_speeds": speeds} | pick(
        rng, {}, {}, {}, {"lateral": False}, {"longitudinal": False}
    )


def random_road(rng, kind, most_vehicles=12):
    lanes = int(rng.integers(1, 6))
    simulation, policy = pick(rng, (15, 1), (15, 5), (5, 1), (5, 2), (10, 3), (8, 0.5), (12, 12))
    settings = {
        "lanes_count": lanes,
        "vehicles_count": int(rng.integers(0, most_vehicles + 1)),
        "vehicles_density": rng.uniform(0.6, 2),
        "ego_spacing": rng.uniform(1, 3),
        "initial_lane_id": pick(rng, None, int(rng.integers(lanes))),
        "duration": int(rng.integers(4, 14)),
        "simulation_frequency": simulation,
        "policy_frequency": policy,
        "collision_reward": rng.uniform(-10, -0.1),
        "right_lane_reward": rng.uniform(0, 1),
        "high_speed_reward": rng.uniform(0, 1),
        "lane_change_reward": rng.uniform(-1, 0),
        "on_road_reward": pick(rng, 0, 0.3),
        "reward_speed_range": pick(rng, [20, 30], [10, 35]),
        "normalize_reward": bool(rng.integers(2)),
        "offroad_terminal": bool(rng.integers(2)),
        "neighbour_vehicles_connected_lanes": bool(rng.integers(2)),
        "observation": random_observation(rng),
        "action": random_action(rng),
    }
    if kind in ("dense", "standstill"):
        settings |= {"vehicles_count": most_vehicles, "vehicles_density": rng.uniform(2.5, 7), "ego_spacing": 5}
    if kind == "standstill":
        settings |= {"action": {"type": "DiscreteMetaAction", "target_speeds": [0, 12.5, 25]}, "duration": 14}
    if kind == "road end":
        # The agent starts about four spacings along the road, which is 10 km long.
        settings["ego_spacing"] = rng.uniform(9_650, 9_950) / (4 * 37 * np.exp(-lanes / 8))
    stage = random_stage(rng, lanes) if "staged" in kind else None
    domain = random_domain(rng, kind, settings)
    road = make_road(pick(rng, "highway-v0", "highway-v0", "highway-fast-v0"), settings, stage, domain)
    road = replace(road, guarded="faults" in kind)
    return road.at_full_length() if lanes % 2 else road


USUAL_SIZES = {
    **dict.fromkeys([Size.POSITION_ERROR, Size.SPEED_ERROR, Size.POSITION_PERSISTENCE, Size.SPEED_PERSISTENCE], 1),
    **dict.fromkeys([Size.MISSED_SECONDS, Size.DROPOUT_START, Size.DROPOUT_SECONDS, Size.GHOST_SECONDS], 2),
    **dict.fromkeys([Size.PERCEPTION_DELAY, Size.ACTUATOR_DELAY], 1.2),
    **dict.fromkeys([Size.MISSED_SHARE, Size.LOST_SHARE], 0.2),
    Size.POSITION_GROWTH: 0.02,
    Size.SPEED_GROWTH: 0.02,
    Size.SENSOR_RANGE: 70,
    Size.GHOST_INTERVAL: 3,
    Size.FRICTION: 0.5,
}


def random_domain(rng, kind, settings):
    ranges, faults = {}, {}
    if kind == "domain":
        ranges = {"vehicles_count": (0, 8), "vehicles_density": (0.5, 2), "duration": (3, 9), "ego_spacing": (1, 3)}
        ranges |= {"lanes_count": (settings["lanes_count"], 6), "collision_reward": (-3, -1)}
        ranges = {name: Span(*ends) for name, ends in sorted(ranges.items()) if rng.random() < 0.7}
    for size in Size if kind == "domain" or "faults" in kind else ():
        if rng.random() < 0.4:
            low = USUAL_SIZES[size] * rng.uniform(0.2, 1)
            faults[size] = Span(low, pick(rng, low, 2 * low))
    flags = [bool(faults) and rng.random() < 0.4 for _ in range(2)]
    return Domain(tuple(ranges.items()), (), tuple(faults.items()), *flags)


def random_stage(rng, lanes):
    """Round numbers as often as ranges, since they bring exact ties."""

    def number(*round_ones):
        low = pick(rng, *round_ones)
        return Span(low, low + pick(rng, 0, 4))

    own = int(rng.integers(lanes))
    places = [(lane, gap) for lane in range(lanes) for gap in (-40, -20, None, 20, 40) if (lane, gap) != (own, None)]
    actors = []
    for place in rng.permutation(len(places))[: rng.integers(1, 5)]:
        lane, gap = places[place]
        impossible = {Behaviour.CUTS_IN: own, Behaviour.CUTS_OUT_LEFT: 0, Behaviour.CUTS_OUT_RIGHT: lanes - 1}
        behaviour = pick(rng, *(one for one in Behaviour if impossible.get(one) != lane))
        speed = ZERO if behaviour is Behaviour.STANDS_STILL else number(15, 20, 25, 30)
        braking = number(2, 5) if behaviour is Behaviour.BRAKES else ZERO
        actors.append(
            Actor(f"v{place}", Span(lane, lane), speed, gap and number(gap), behaviour, number(0, 1), braking)
        )
    return Stage(Actor(AGENT, Span(own, own), number(20, 25)), tuple(actors), bool(rng.integers(2)))


def random_actions(rng, road, kind):
    """Careful in a standstill, so that the agent lives to stand still; otherwise anything."""
    weights = [0.1, 0.1, 0.1, 0.05, 0.65] if kind == "standstill" else rng.dirichlet(np.ones(len(road.commands)))
    actions = rng.choice(len(road.commands), road.max_decisions, p=weights)
    if road.guarded:
        actions += len(road.commands) * rng.choice([0, 0, 0, 1, 2, 6, 10], len(actions))
    return actions.tolist()
