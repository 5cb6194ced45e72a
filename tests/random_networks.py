"""Randomly drawn roads of every kind, with every observation, action and traffic, for comparing the two engines."""

from itertools import product

import numpy as np
from gymnasium import spaces

from roadworthy.core.domain import Domain
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, ARMS, RAMP, Actor, Behaviour, Stage, Turn
from roadworthy.simulation.compiled.observers.features import FEATURES
from roadworthy.simulation.roads.catalogue import HIGHWAYS, default_settings
from roadworthy.simulation.roads.road import make_road
from tests.random_roads import pick, random_domain, random_observation, random_stage

ROADS = {
    "highway": ("highway-v0", "highway-fast-v0"),
    "merge": ("merge-v0", "merge-v1", "merge-generic-v0", "merge-generic-v1"),
    "roundabout": ("roundabout-v0", "roundabout-v1", "roundabout-generic-v0", "roundabout-generic-v1"),
    "intersection": ("intersection-v0", "intersection-v1", "intersection-v2"),
    "racetrack": ("racetrack-v0", "racetrack-v1", "racetrack-large-v0", "racetrack-oval-v0"),
    "exit": ("exit-v0", "exit-v1"),
    "two-way": ("two-way-v0",),
    "u-turn": ("u-turn-v0", "u-turn-v1"),
}
OBSERVATIONS = ("Kinematics", "OccupancyGrid", "TimeToCollision", "LidarObservation", "GrayscaleObservation")
ACTIONS = ("DiscreteMetaAction", "DiscreteAction", "ContinuousAction")
TRAFFIC = ("IDM", "Linear", "Aggressive", "Defensive")
RANGES = {"vehicles_count": (0, 5), "lanes_count": (2, 4), "spawn_probability": (0, 1), "other_vehicles": (0, 4)}


def flip(rng):
    return bool(rng.integers(2))


def observation_of(rng, kind, family):
    if kind == "Kinematics":
        is_exit = family == "exit" and flip(rng)
        return random_observation(rng) | {
            "include_obstacles": flip(rng),
            "type": "ExitObservation" if is_exit else kind,
        }
    if kind == "OccupancyGrid":
        features = [str(name) for name in rng.permutation([*FEATURES, "on_road", "on_road"])[: rng.integers(1, 7)]]
        size, step = pick(rng, (None, None), ([[-18, 18], [-18, 18]], [3, 3]), ([[-20, 60], [-10, 10]], [4, 2]))
        options = {"features": pick(rng, None, features), "grid_size": size, "grid_step": step}
        options["features_range"] = pick(rng, None, {"x": [-100, 100], "y": [-40, 40], "vx": [-20, 20]})
        return {"type": kind, **options, **{name: flip(rng) for name in ("align_to_vehicle_axes", "clip", "as_image")}}
    if kind == "TimeToCollision":
        return {"type": kind, "horizon": int(rng.integers(3, 17))}
    if kind == "LidarObservation":
        return {"type": kind, "cells": pick(rng, 5, 16, 64), "maximum_range": pick(rng, 30, 60), "normalize": flip(rng)}
    picture = {"type": kind, "observation_shape": [64, 32], "stack_size": 3, "weights": [0.3, 0.6, 0.1], "scaling": 1.5}
    parts = {"picture": picture, "table": random_observation(rng) | {"order": "sorted"}}
    return pick(rng, picture, picture, {"type": "DictObservation", "observation_configs": parts})


def action_of(rng, kind, family):
    if kind == "DiscreteMetaAction":
        speeds = pick(rng, None, [0, 4.5, 9], [0, 8, 16], [8, 16, 24, 32])
        return {"type": kind, "target_speeds": speeds} | pick(rng, {}, {}, {"lateral": False}, {"longitudinal": False})
    one_axis = [{"lateral": False}, {"longitudinal": False}]
    # The rewards of these two ask whether an action is in a list, which fails for a pair.
    axes = pick(rng, *one_axis, *([] if kind == "ContinuousAction" and family in ("merge", "roundabout") else [{}] * 3))
    options = {"dynamical": flip(rng), "steering_range": pick(rng, [-0.02, 0.02], [-0.1, 0.1], None)}
    options |= {"speed_range": pick(rng, None, [0, 12], [15, 50]), "acceleration_range": pick(rng, None, [-8, 3])}
    return {"type": kind, **axes, **options} | (
        {"actions_per_axis": pick(rng, 3, 5)} if kind == "DiscreteAction" else {}
    )


def junction_stage(rng, family, road_id):
    actors, nearest = [], 0
    for place in range(rng.integers(1, 4)):
        approach = RAMP if family == "merge" else pick(rng, *ARMS[1:])
        behaviours = [Behaviour.NORMAL, Behaviour.HOLDS_SPEED, Behaviour.BRAKES, Behaviour.STANDS_STILL]
        behaviour = pick(rng, *behaviours, *[Behaviour.CUTS_IN] * (3 if family == "merge" else 0))
        speed = ZERO if behaviour is Behaviour.STANDS_STILL else Span(15, 30) if family == "merge" else Span(6, 12)
        gap, nearest = Span(nearest + 6, nearest + 14), nearest + 14
        turn = Turn.STRAIGHT if family == "merge" else pick(rng, *Turn)
        braking = Span(1, 4) if behaviour is Behaviour.BRAKES else ZERO
        actors.append(Actor(f"v{place}", ZERO, speed, gap, behaviour, Span(0, 3), braking, approach, turn))
    return Stage(Actor(AGENT, ZERO, Span(5, 9)), tuple(actors), flip(rng), at_junction=True, usual_speed=flip(rng))


def possible_kinds(family):
    """The pairs of an observation and an action type that highway-env can run."""
    actions = {"racetrack": ACTIONS[1:], "two-way": ACTIONS[:1]}.get(family, (ACTIONS[0], *ACTIONS))
    pairs = product(("Kinematics", *OBSERVATIONS), actions)
    return [pair for pair in pairs if pair[0] != "TimeToCollision" or pair[1] == ACTIONS[0]]


def random_network(rng, family, kinds=None):
    road_id = pick(rng, *ROADS[family])
    defaults, (observation, action) = default_settings(road_id), kinds or pick(rng, *possible_kinds(family))
    simulation, policy = pick(rng, (15, 1), (15, 5), (5, 1), (10, 3))
    weights = {name: value for name, value in defaults.items() if name.endswith("_reward")}
    settings = {name: rng.uniform(0.1, 1) * (-1 if value < 0 else 1) for name, value in weights.items()}
    settings |= {
        "simulation_frequency": simulation,
        "policy_frequency": policy,
        "duration": int(rng.integers(6, 15)),
        "other_vehicles_type": f"highway_env.vehicle.behavior.{pick(rng, 'IDM', 'IDM', *TRAFFIC)}Vehicle",
        "observation": observation_of(rng, observation, family),
        "action": action_of(rng, action, family),
        "lanes_count": int(rng.integers(2, 5)),
        "vehicles_count": int(rng.integers(0, 8)),
        "vehicles_density": rng.uniform(1, 3),
        "other_vehicles": int(rng.integers(0, 8)),
        "initial_vehicle_count": int(rng.integers(0, 11)),
        "spawn_probability": rng.uniform(0, 1) / policy,
        "destination": pick(rng, None, "o1", "o2", "o3"),
        "incoming_vehicle_destination": pick(rng, None, 0, 2),
        "roundabout_lanes": pick(rng, 2, 3),
        "no_lanes": pick(rng, 2, 3),
        **{name: flip(rng) for name in ("normalize_reward", "offroad_terminal", "terminate_off_road")},
        **{name: flip(rng) for name in ("block_lane", "force_decision")},
    }
    settings = {name: value for name, value in settings.items() if name in defaults}
    stage, domain = None, Domain()
    if rng.random() < 0.3 and family in ("merge", "roundabout", "intersection"):
        stage = junction_stage(rng, family, road_id)
    elif rng.random() < 0.3 and road_id in HIGHWAYS:
        stage = random_stage(rng, settings["lanes_count"])
    if rng.random() < 0.4:
        faulty = random_domain(rng, "faults", settings)
        ranges = tuple((name, Span(*RANGES[name])) for name in sorted(RANGES) if name in settings and not stage)
        domain = Domain(ranges, (), faulty.faults, faulty.occlusion, faulty.traffic_behind and road_id in HIGHWAYS)
    road = make_road(road_id, settings, stage, domain)
    return road.at_full_length() if flip(rng) else road


def random_controls(rng, road, most_ticks=240):
    """Mostly gentle, so that the agent stays on the road for a while."""
    decisions, space = min(road.max_decisions, most_ticks // road.ticks_per_decision), road.action_space
    if isinstance(space, spaces.Box):
        return list((rng.uniform(-1.2, 1.2, (decisions, *space.shape)) * pick(rng, 0.05, 0.3, 1)).astype(np.float32))
    return rng.choice(space.n, decisions, p=rng.dirichlet(np.ones(space.n))).tolist()
