"""The compiled engine is never taken on trust: episodes of it are stepped on highway-env too."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from roadworthy.core.checksums import read_checked, write_checked
from roadworthy.core.files import cache_folder
from roadworthy.core.streams import ACTION_NOISE
from roadworthy.core.versions import fingerprint
from roadworthy.simulation.class_constants import describe_changes
from roadworthy.simulation.compiled.engine import CompiledEngine
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.engine import Looks
from roadworthy.simulation.lockstep import run_in_lockstep
from roadworthy.simulation.road import Road

# A tick of n vehicles costs highway-env about n * (n + 50) units of work, of which it does this many in a second.
_WORK_PER_SECOND = 500_000
_CANDIDATES = 32


class Sample(NamedTuple):
    road: Road
    seed: int
    actions: tuple[int, ...]


def check_engine(road: Road) -> None:
    confirm_once(*_probe(road))


def _probe(road: Road) -> Sample:
    """About a second's worth of an episode with varied actions, which ends in a collision if one is found."""
    work = road.vehicles * (road.vehicles + 50) * road.ticks_per_decision
    decisions = min(max(_WORK_PER_SECOND // work, 1), road.max_decisions)
    seeds = np.arange(_CANDIDATES)
    varied = (ACTION_NOISE.uniform(seeds, 0, decisions) * max(len(road.commands), 1)).astype(np.int64)
    trace = drive(CompiledEngine(road), Replay(varied), seeds, decisions=decisions)
    # An engine that missed collisions would still bring vehicles into contact, so that counts as well.
    contact = trace.collided | ((trace.ahead().gap <= 0) & trace.judged).any(axis=1)
    actions = [tuple(row[:count].tolist()) for row, count in zip(trace.actions, trace.decisions, strict=True)]
    row = max(range(_CANDIDATES), key=lambda row: (contact[row], len(set(actions[row])), len(actions[row])))
    return Sample(road, int(trace.seeds[row]), actions[row])


def confirm_once(road: Road, seed: int, actions: Sequence[int]) -> Looks:
    """Raises Disagreement unless highway-env gives the same episode. A pass is remembered, with what was perceived."""
    receipt = _receipt(road, seed, actions)
    if (stored := read_checked(receipt)) is not None:
        return {int(tick): np.array(poses) for tick, poses in json.loads(stored).items()}
    looks = run_in_lockstep(road, seed, actions).looks
    write_checked(receipt, json.dumps({tick: poses.tolist() for tick, poses in looks.items()}).encode())
    return looks


def is_confirmed(road: Road, seed: int, actions: Sequence[int]) -> bool:
    return read_checked(_receipt(road, seed, actions)) is not None


def _receipt(road: Road, seed: int, actions: Sequence[int]) -> Path:
    """Named after all that the compiled engine gives for the episode and all that highway-env's answer rests on."""
    digest = hashlib.sha256(repr((road.key, seed, actions, fingerprint(), describe_changes())).encode())
    engine, row, trace = CompiledEngine(road), np.zeros(1, np.int64), road.blank_trace(np.array([seed]))
    digest.update(engine.reset(trace, row).tobytes())
    for action in actions[: road.max_decisions]:
        for array in (*engine.step(row, np.array([action])), *engine.poses(0)[1:]):
            digest.update(array.tobytes())
    for array in (trace.values, trace.last_tick, trace.collided, trace.contact):
        digest.update(array.tobytes())
    return cache_folder() / "confirmed" / digest.hexdigest()[:32]
