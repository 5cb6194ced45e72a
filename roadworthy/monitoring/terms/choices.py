"""What the agent chose at a decision, and what that did."""

from functools import partial, reduce

import numpy as np

from roadworthy.core.arrays import Flags
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.trace import Command, Own, Trace
from roadworthy.monitoring.signals import Signals, by_decision, by_tick
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs

NOTICEABLE_ACCELERATION = 0.5  # m/s² over a decision, where no target speed tells what the vehicle does

_LEFT, _RIGHT = Command.LANE_LEFT, Command.LANE_RIGHT


def _carried_out(trace: Trace, command: Command) -> Flags:
    """[episode, decision]"""
    period = trace.ticks_per_decision
    if command is Command.IDLE:
        return ~reduce(np.logical_or, (_carried_out(trace, other) for other in Command if other is not command))
    if command in (_LEFT, _RIGHT):
        sideways = trace[Own.TARGET_MOVE] * (1 if command is _RIGHT else -1)
        return np.asarray(by_decision((sideways > 0) & trace.judged, period).any(axis=2))
    sign = 1 if command is Command.FASTER else -1
    starts, ends = trace.first_ticks - 1, trace.ends - 1
    before, after = trace.speed[:, :-1:period], np.take_along_axis(trace.speed, ends, axis=1)
    change = np.where(before + after < 0, before - after, after - before)  # in reverse, speeding up is accelerating
    noticeable = sign * change > NOTICEABLE_ACCELERATION * (ends - starts) * trace.tick_seconds
    if trace.commands is None:
        return np.asarray(noticeable)
    target = np.abs(trace[Own.TARGET_SPEED])  # a delayed command moves it later in a decision
    moved = sign * (np.take_along_axis(target, ends, axis=1) - target[:, :-1:period]) > ROUNDING
    # Where a shield has taken the speed away from its target, the target no longer tells what the vehicle does.
    return np.asarray(np.where(trace.overridden, noticeable | (moved & (sign * change > ROUNDING)), moved))


def _did(signals: Signals, commands: tuple[Command, ...]) -> Flags:
    trace = signals.trace
    return by_tick(np.logical_or.reduce([_carried_out(trace, one) for one in commands]), trace.ticks_per_decision)


def _chose(signals: Signals, commands: tuple[Command, ...]) -> Flags:
    trace = signals.trace
    if trace.commands is None:  # highway-env's driver model, whose choice is what it does
        return _did(signals, commands)
    return by_tick(np.logical_or.reduce([trace.commands == one for one in commands]), trace.ticks_per_decision)


_STEERING = Needs.STEERING | Needs.LANES
_MOVING_OVER = _STEERING | Needs.SIDE_LANES
_OPTIONS: dict[str, tuple[tuple[Command, ...], Needs]] = {
    "to accelerate": ((Command.FASTER,), Needs.SPEED_CONTROL),
    "to brake": ((Command.SLOWER,), Needs.SPEED_CONTROL),
    "to change lane": ((_LEFT, _RIGHT), _STEERING),
    "to change lane left": ((_LEFT,), _STEERING),
    "to change lane right": ((_RIGHT,), _STEERING),
    "to keep going": ((Command.IDLE,), Needs.NOTHING),
}


def _choice(rest: str) -> Fact:
    commands, needs = _OPTIONS[rest]
    excludes = tuple(
        f"the agent chooses {other}" for other, (rivals, _) in _OPTIONS.items() if not set(rivals) & set(commands)
    )
    meaning = f"the command {' or '.join(command.name for command in commands)}, even where it has no effect"
    measure = partial(_chose, commands=commands)
    return Fact("the agent", "choose", rest, Kind.CHOICE, meaning, measure, needs | Needs.COMMANDS, excludes)


def _effect(verb: str, rest: str, meaning: str, needs: Needs, *commands: Command) -> Fact:
    measure = partial(_did, commands=commands)
    return Fact("the agent", verb, rest, Kind.CHOICE, meaning, measure, needs)


_SHIELDED = "; under a shield's limit or just after it, the speed"
CHOICES = (
    *map(_choice, _OPTIONS),
    _effect(
        "accelerate", "", f"the command raised the target speed{_SHIELDED} rose", Needs.SPEED_CONTROL, Command.FASTER
    ),
    _effect("brake", "", f"the command lowered the target speed{_SHIELDED} fell", Needs.SPEED_CONTROL, Command.SLOWER),
    _effect("change", "lane", "the command moved the target lane", _MOVING_OVER, _LEFT, _RIGHT),
    _effect("change", "lane left", "it moved the target lane to the left", _MOVING_OVER, _LEFT),
    _effect("change", "lane right", "it moved the target lane to the right", _MOVING_OVER, _RIGHT),
)
