"""The manoeuvres that an escape is sought among, and how an agent with pedals and a wheel carries them out.

A manoeuvre is a command for each decision. Meta-actions are commands already. For any other agent, a simple driver
turns each command into one of the agent's own actions.
"""

from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.policy import Actions, Observations, Turn
from roadworthy.core.surroundings import Surroundings
from roadworthy.core.trace import COMMAND_WORDS, Command, Own, Trace
from roadworthy.simulation.controls import axes_of, nearest_actions
from roadworthy.simulation.engine import AfterTick, Engine, Poses, Transition
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.roads.road import Road

STEERED_BY = tuple(map(int, (Own.SPEED, Own.LANE_SPEED, Own.HEADING, Own.OFFSET, Own.LANE_MOVE)))  # channels

_PHASE_SECONDS = (1, 2)
_FULL_THROTTLE = 100.0  # m/s², beyond any range of the actions
_SIDEWAYS = 3.5  # m/s, at which a lane is changed in about a second
_STEEPEST = 0.5  # rad against the lane
_QUICKEST, _QUICKEST_WITH_TYRES = 0.2, 0.5  # s in which a heading is reached; the dynamical model would sway
_CRAWL = 1.0  # m/s
_WORDS = dict(enumerate(COMMAND_WORDS)) | {Command.IDLE.value: "follow the lane"}


def commands_of(road: Road) -> tuple[Command, ...]:
    if road.commands:
        return road.commands
    has_pedals, has_wheel = axes_of(road)
    pedals = (Command.SLOWER, Command.FASTER) if has_pedals else ()
    wheel = (Command.LANE_LEFT, Command.LANE_RIGHT) if has_wheel else ()
    return Command.IDLE, *pedals, *wheel


def manoeuvres(road: Road, length: int) -> Ints:
    """[plan, decision] of places in `commands_of`: one, a second, then a third that is held; the simplest first."""
    period = road.ticks_per_decision * road.tick_seconds
    phases = sorted({1, *(max(round(seconds / period), 1) for seconds in _PHASE_SECONDS)})
    plans = {
        ((first,) * phase + (second,) * phase + (last,) * length)[:length]
        for phase in phases
        for first, second, last in product(range(len(commands_of(road))), repeat=3)
    }
    return np.array(sorted(plans, key=lambda plan: (len(list(groupby(plan))), plan)))


def in_words(road: Road, manoeuvre: Ints) -> str:
    words = _WORDS if not road.commands and axes_of(road)[1] else COMMAND_WORDS
    return ", then ".join(words[commands_of(road)[place]] for place, _ in groupby(manoeuvre.tolist()))


class Watched:
    """An engine that shows the trace that it is writing."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self.road, self.one_at_a_time = engine, engine.road, engine.one_at_a_time
        self.trace: Trace

    def reset(self, trace: Trace, rows: Ints, after_tick: AfterTick | None = None) -> Any:
        self.trace = trace
        return self._engine.reset(trace, rows, after_tick)

    def step(self, rows: Ints, actions: Actions, after_tick: AfterTick | None = None) -> Transition:
        return self._engine.step(rows, actions, after_tick)

    def poses(self, row: int) -> Poses:
        return self._engine.poses(row)

    def surroundings(self, rows: Ints) -> Surroundings:
        return self._engine.surroundings(rows)


@dataclass(frozen=True)
class Departure:
    """A policy that takes the agent's `earlier` actions, and then one manoeuvre in each row."""

    engine: Watched
    earlier: Actions  # [decision, ...]
    plans: Ints  # [row, decision from then on]
    one_at_a_time = False

    def act(self, observations: Observations, turn: Turn) -> Actions:
        road, trace = self.engine.road, self.engine.trace
        if turn.decision < len(self.earlier):
            return np.repeat(self.earlier[None, turn.decision], len(turn.rows), axis=0)
        chosen = np.asarray(self.plans[turn.rows, turn.decision - len(self.earlier)])
        if road.commands:
            return chosen
        commands, tick = np.array(commands_of(road))[chosen], turn.decision * road.ticks_per_decision
        period = road.ticks_per_decision * road.tick_seconds
        stopping = -trace[Own.SPEED][turn.rows, tick] / period  # to brake any harder would be to reverse
        acceleration = np.select([commands == Command.SLOWER, commands == Command.FASTER], [stopping, _FULL_THROTTLE])
        seconds = max(period, _QUICKEST_WITH_TYRES if road.config["action"].get("dynamical") else _QUICKEST)
        return nearest_actions(road, acceleration, _steering(trace, turn.rows, tick, commands, seconds))


def _steering(trace: Trace, rows: Ints, tick: int, commands: Ints, seconds: float) -> Floats:
    """rad. Towards the centre of the nearest lane, unless the command is to move over."""
    speed = np.maximum(trace[Own.SPEED][rows, tick], _CRAWL)
    centring = np.clip(-trace[Own.OFFSET][rows, tick] / (2.5 * seconds), -_SIDEWAYS, _SIDEWAYS)
    sideways = np.select(
        [commands == Command.LANE_LEFT, commands == Command.LANE_RIGHT], [-_SIDEWAYS, _SIDEWAYS], centring
    )
    wanted = np.clip(sideways / speed, -_STEEPEST, _STEEPEST)
    yaw_rate = (wanted - _heading_in_lane(trace, rows, tick)) / seconds
    slip = np.arcsin(np.clip(yaw_rate * LENGTH / 2 / speed, -0.9, 0.9))
    return np.asarray(np.arctan(2 * np.tan(slip)))


def _heading_in_lane(trace: Trace, rows: Ints, tick: int) -> Floats:
    """rad to the right. The speed along the lane gives its size, and the drift of the rear axle its side."""
    speed, before = trace[Own.SPEED][rows, tick], max(tick - 1, 0)
    cosine = np.divide(trace[Own.LANE_SPEED][rows, tick], speed, out=np.ones(len(rows)), where=speed != 0)
    moved, turned = (trace[one][rows, tick] - trace[one][rows, before] for one in (Own.OFFSET, Own.HEADING))
    crossed = trace[Own.LANE_MOVE][rows, tick]
    side = np.sign(np.where(crossed != 0, crossed, moved - np.sin(turned) * LENGTH / 2))
    return np.asarray(side * np.arccos(np.clip(cosine, -1, 1)))
