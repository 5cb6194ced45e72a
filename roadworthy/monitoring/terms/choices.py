"""What the agent chose at a decision, and what that did."""

from dataclasses import replace
from functools import partial, reduce
from typing import cast

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.trace import Command, Own
from roadworthy.monitoring.signals import Signals, by_decision, by_tick
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs, Vocabulary

ACCELERATING, BRAKING = "the agent is accelerating", "the agent is braking"

NOTICEABLE_ACCELERATION = 0.5  # m/s²
# A gentler change counts once it has added up to this much, unless it is all but none.
NOTICEABLE_DRIFT = 0.25  # m/s
_LEAST_DRIFT = 0.01  # m/s²

_LEFT, _RIGHT = Command.LANE_LEFT, Command.LANE_RIGHT


def _changes_speed(signals: Signals, sign: int, starts: Ints, ends: Ints) -> Flags:
    """Between those ticks [episode, n]. In reverse, speeding up is accelerating."""
    trace = signals.trace
    before, after = (np.take_along_axis(trace.speed, ticks, axis=1) for ticks in (starts, ends))
    forwards, seconds = np.where(before + after < 0, -sign, sign), (ends - starts) * trace.tick_seconds
    noticeable = forwards * (after - before) > NOTICEABLE_ACCELERATION * seconds
    if trace.commands is not None:  # the speed nears its target for ever, and a slow change is the end of a quick one
        return np.asarray(noticeable)
    drift = signals.clocks.trailing("the speed", trace.speed, NOTICEABLE_DRIFT)
    change = np.take_along_axis(drift, ends, axis=1) - np.take_along_axis(drift, starts, axis=1)
    return np.asarray(noticeable | (forwards * change > _LEAST_DRIFT * seconds))


def _is_changing_speed(signals: Signals, sign: int) -> Flags:
    ticks = np.arange(signals.trace.speed.shape[1])[None]
    return _changes_speed(signals, sign, np.maximum(ticks - 1, 0), ticks)


def _carried_out(signals: Signals, command: Command) -> Flags:
    """[episode, decision]"""
    trace = signals.trace
    period = trace.ticks_per_decision
    if command is Command.IDLE:
        return ~reduce(np.logical_or, (_carried_out(signals, other) for other in Command if other is not command))
    if command in (_LEFT, _RIGHT):
        sideways = trace[Own.TARGET_MOVE] * (1 if command is _RIGHT else -1)
        return np.asarray(by_decision((sideways > 0) & trace.judged, period).any(axis=2))
    sign, ends = 1 if command is Command.FASTER else -1, trace.ends - 1
    if trace.commands is None:
        return _changes_speed(signals, sign, trace.first_ticks[None] - 1, ends)

    def rose(values: Floats) -> Flags:
        return np.asarray(sign * (np.take_along_axis(values, ends, axis=1) - values[:, :-1:period]) > ROUNDING)

    moved = rose(np.abs(trace[Own.TARGET_SPEED]))  # a delayed command moves it later in a decision
    # Where a shield has taken the speed away from its target, the target no longer tells what the vehicle does.
    changed = _changes_speed(signals, sign, trace.first_ticks[None] - 1, ends) | (moved & rose(np.abs(trace.speed)))
    return np.where(trace.overridden, changed, moved)


def _did(signals: Signals, commands: tuple[Command, ...]) -> Flags:
    carried_out = np.logical_or.reduce([_carried_out(signals, one) for one in commands])
    return by_tick(carried_out, signals.trace.ticks_per_decision)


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


def _under_way(rest: str, change: str, sign: int) -> Fact:
    meaning = (
        f"its speed {change} at more than {NOTICEABLE_ACCELERATION} m/s²; without meta-actions also more gently, once "
        f"that has added up to {2 * NOTICEABLE_DRIFT} m/s"
    )
    measure = partial(_is_changing_speed, sign=sign)
    return Fact("the agent", "be", rest, Kind.STATE, meaning, measure, quotes=("the acceleration",))


_SHIELDED = "; with a pedal, or under a shield's limit, the speed"
CHOICES = (
    _under_way("accelerating", "rises", 1),
    _under_way("braking", "falls", -1),
    *map(_choice, _OPTIONS),
    _effect(
        "accelerate", "", f"the command raised the target speed{_SHIELDED} rose", Needs.SPEED_CONTROL, Command.FASTER
    ),
    _effect("brake", "", f"the command lowered the target speed{_SHIELDED} fell", Needs.SPEED_CONTROL, Command.SLOWER),
    _effect(
        "change",
        "lane",
        "the command moved the target lane; if it steers by itself, its body heads over the line",
        _MOVING_OVER,
        _LEFT,
        _RIGHT,
    ),
    _effect("change", "lane left", "it moved the target lane to the left", _MOVING_OVER, _LEFT),
    _effect("change", "lane right", "it moved the target lane to the right", _MOVING_OVER, _RIGHT),
)


def with_one_command(vocabulary: Vocabulary) -> Vocabulary:
    """For an agent with meta-actions, whose decision does one thing."""
    commands = {
        fact.name: set(cast(partial[Flags], fact.measure).keywords["commands"])
        for fact in CHOICES
        if fact.kind is Kind.CHOICE
    }
    rivals = {name: tuple(other for other in commands if not own & commands[other]) for name, own in commands.items()}
    return Vocabulary(
        replace(term, excludes=rivals[term.name]) if isinstance(term, Fact) and term.name in rivals else term
        for term in vocabulary.terms
    )
