"""The compiled engine is never taken on trust: episodes of it are stepped on highway-env too."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Discrete

from roadworthy.core.arrays import Ints
from roadworthy.core.checksums import read_checked, write_checked
from roadworthy.core.files import cache_folder
from roadworthy.core.policy import Actions, map_parts
from roadworthy.core.streams import ACTION_NOISE
from roadworthy.core.trace import Own
from roadworthy.core.versions import fingerprint
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.engine import Looks
from roadworthy.simulation.lockstep import run_in_lockstep
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.class_constants import describe_changes
from roadworthy.simulation.roads.road import Road

# A tick of n vehicles costs highway-env about n * (n + 50) units of work, of which it does this many in a second.
_WORK_PER_SECOND = 500_000
_CANDIDATES = 32
_NETWORK_TICKS, _MORE_IN_A_NETWORK = 200, 2  # at most in one episode; episodes


class Sample(NamedTuple):
    road: Road
    seed: int
    actions: tuple[Any, ...]


def check_engine(road: Road) -> None:
    for sample in _probes(road):
        confirm_once(*sample)


def _probes(road: Road) -> list[Sample]:
    """About a second's worth of episodes with varied actions. One ends in a collision, if such a one is found.

    Episodes in a network are short and unlike each other, so the longest are taken too.
    """
    work = road.vehicles * (road.vehicles + 50) * road.ticks_per_decision
    decisions = min(max(_WORK_PER_SECOND // work, 1), road.max_decisions)
    if road.id not in HIGHWAYS:
        decisions = min(decisions, max(_NETWORK_TICKS // road.ticks_per_decision, 1))
    seeds = np.arange(_CANDIDATES)
    trace = drive(CompiledEngine(road), Replay(_varied_actions(road, seeds, decisions)), seeds, decisions=decisions)
    # An engine that missed collisions would still bring vehicles into contact, so that counts as well.
    contact = trace.collided | ((trace[Own.CLEARANCE] <= 0) & trace.judged).any(axis=1)
    actions = [row[:count] for row, count in zip(trace.actions, trace.decisions, strict=True)]
    rows = [max(seeds, key=lambda row: (contact[row], len(np.unique(actions[row])), len(actions[row])))]
    if road.id not in HIGHWAYS:
        rows += [row for row in np.argsort(-trace.decisions, kind="stable") if row != rows[0]][:_MORE_IN_A_NETWORK]
    return [Sample(road, int(row), tuple(actions[row].tolist())) for row in rows]


def _varied_actions(road: Road, seeds: Ints, decisions: int) -> Actions:
    """Continuous ones range from gentle to harsh among the episodes, since harsh ones soon leave the road."""
    space = road.action_space
    if isinstance(space, Discrete):
        return (ACTION_NOISE.uniform(seeds, 0, decisions) * (1 if road.self_driving else space.n)).astype(np.int64)
    (size,) = space.shape or ()
    noise = 2 * ACTION_NOISE.uniform(seeds, 0, decisions * size).reshape(len(seeds), decisions, size) - 1
    return np.asarray(noise * np.geomspace(0.02, 1, len(seeds))[:, None, None], space.dtype)


def confirm_once(road: Road, seed: int, actions: Sequence[Any]) -> Looks:
    """Raises Disagreement unless highway-env gives the same episode. A pass is remembered, with what was perceived."""
    receipt = _receipt(road, seed, actions)
    if (stored := read_checked(receipt)) is not None:
        return {int(tick): np.array(poses) for tick, poses in json.loads(stored).items()}
    looks = run_in_lockstep(road, seed, actions).looks
    write_checked(receipt, json.dumps({tick: poses.tolist() for tick, poses in looks.items()}).encode())
    return looks


def is_confirmed(road: Road, seed: int, actions: Sequence[Any]) -> bool:
    return read_checked(_receipt(road, seed, actions)) is not None


def _receipt(road: Road, seed: int, actions: Sequence[Any]) -> Path:
    """Named after all that the compiled engine gives for the episode and all that highway-env's answer rests on."""
    digest = hashlib.sha256(repr((road.key, seed, actions, fingerprint(), describe_changes())).encode())
    engine, row, trace = CompiledEngine(road), np.zeros(1, np.int64), road.blank_trace(np.array([seed]))

    def note(*arrays: Any) -> None:
        map_parts(lambda array: digest.update(np.asarray(array).tobytes()), arrays)

    note(engine.reset(trace, row))
    for action in actions[: road.max_decisions]:
        note(*engine.step(row, np.array([action], road.action_space.dtype)), *engine.poses(0))
    note(trace.values, trace.last_tick, trace.collided, trace.contact, trace.closed, trace.arrived)
    return cache_folder() / "confirmed" / digest.hexdigest()[:32]
