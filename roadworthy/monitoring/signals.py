"""Quantities and conditions on every tick of a Trace, each computed once however many scenarios use it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import (
    ALWAYS,
    ROUNDING,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Constraint,
    Event,
    Holds,
    Not,
    Past,
    Relation,
    Repeats,
)
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Trace
from roadworthy.monitoring.vocabulary import Kind, Quantity, Vocabulary, terms_of

_LONGEST = 2**40  # ticks; longer than any episode, and far from overflow
NEVER = 2 * _LONGEST  # the ticks since something that has not happened are this or more


def ticks_in(seconds: float, tick_seconds: float) -> int:
    """Rounded up, but not for a rounding error."""
    return math.ceil(min(seconds / tick_seconds, _LONGEST) - ROUNDING)


@dataclass(frozen=True)
class Clocks:
    """What terms remember, by name. They carry a look-back past the start of a trace."""

    at_start: dict[str, NDArray[Any]] = field(default_factory=dict)  # [episode], on tick 0; NEVER in a new episode
    readings: dict[str, NDArray[Any]] = field(default_factory=dict)  # [episode, tick]

    def since(self, name: str, flags: Flags) -> Ints:
        """As `ticks_since`. The flags must come straight from the trace's channels, without parameters."""
        if name not in self.readings:
            ticks = ticks_since(flags)
            if name in self.at_start:
                ticks = np.minimum(ticks, self.at_start[name][:, None] + np.arange(flags.shape[1]))
            self.readings[name] = ticks
        return self.readings[name]

    def trailing(self, name: str, values: Floats, play: float) -> Floats:
        """Follows the values at a distance of at most `play`, and so moves only where they drift, not jitter."""
        if name not in self.readings:
            self.readings[name] = _trail(values, self._start(name, values[:, 0]), play)
        return self.readings[name]

    def total(self, name: str, values: Floats) -> Floats:
        """Their sum over the ticks since the start of the episode."""
        if name not in self.readings:
            self.readings[name] = np.cumsum(values, axis=1) + (self._start(name, 0.0) - values[:, 0])[:, None]
        return self.readings[name]

    def _start(self, name: str, otherwise: Floats | float) -> Floats:
        carried = self.at_start.get(name, NEVER)
        return np.where(carried < NEVER, carried, otherwise)


@kernel
def _trail(values: Floats, start: Floats, play: float) -> Floats:
    trailing = np.empty(values.shape)
    for episode in range(values.shape[0]):
        level = start[episode]
        for tick in range(values.shape[1]):
            level = min(max(level, values[episode, tick] - play), values[episode, tick] + play)
            trailing[episode, tick] = level
    return trailing


class Signals:
    """`signals["the gap ahead"]` is any quantity or parameter, in SI units; `signals.trace` is the recording."""

    def __init__(
        self,
        trace: Trace,
        vocabulary: Vocabulary,
        parameters: Iterable[tuple[str, float]] = (),
        clocks: Clocks | None = None,
    ) -> None:
        self.clocks = clocks or Clocks()
        self.trace = trace
        self.vocabulary = vocabulary
        self.stated: dict[str, Any] = dict(parameters)
        for name, drawn in trace.space.columns(trace.parameters).items():
            if name in vocabulary.parameters:
                self.stated[name] = drawn[:, None]
        self._values: dict[str, Any] = {name: term.default for name, term in vocabulary.parameters.items()}
        self._values |= self.stated
        self._truths: dict[Condition, Flags] = {}
        self._valid: dict[str, Flags] = {}
        self._known_margins: dict[Condition, list[tuple[Comparison, Floats]]] = {}
        self._onsets: dict[tuple[Condition, bool], Ints] = {}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._values:
            quantities = self.vocabulary.quantities
            if name not in quantities:
                raise RoadworthyError(f'There is no quantity "{name}". {suggestion(name, quantities)}')
            self._values[name] = self._measure(quantities[name])
        values: Floats = self._values[name]
        return values

    def _measure(self, quantity: Quantity) -> Floats:
        with np.errstate(all="ignore"):
            values = np.asarray(quantity.measure(self), np.float64).view()
        if np.isnan(values).any() and np.isnan(values[self.trace.reached]).any():
            raise RoadworthyError(
                f'"{quantity.name}" is not a number (NaN) on some tick, so no comparison with it has an answer. '
                "Make it give a number or infinity there."
            )
        values.flags.writeable = False  # other scenarios read the same array
        return values

    def compared(self, comparison: Comparison) -> Floats:
        return np.abs(self[comparison.quantity]) if comparison.unsigned else self[comparison.quantity]

    def margin(self, comparison: Comparison) -> Floats:
        """[episode, tick]: how far the quantity is on the right side of its bound."""
        values, bound = self.compared(comparison), self.bound(comparison)
        with np.errstate(invalid="ignore"):
            margin = values - bound if comparison.relation.sign > 0 else bound - values
        return margin if comparison.other is None else np.where(values == bound, 0.0, margin)

    def bound(self, comparison: Comparison) -> Floats | float:
        if comparison.other is None:
            return comparison.value
        return self[comparison.other] * comparison.factor + comparison.value

    def holds(self, condition: Condition) -> Flags:
        """[episode, tick]"""
        truths = self._truths.get(condition)
        if truths is None:
            truths = self._truths[condition] = self._evaluate(condition)
        return truths

    def valid(self, condition: Condition) -> Flags:
        """[episode, tick]: where all its terms have something to measure."""
        masks = []
        for term in terms_of(condition, self.vocabulary):
            if term.valid:
                if term.name not in self._valid:
                    self._valid[term.name] = np.ascontiguousarray(term.valid(self))
                masks.append(self._valid[term.name])
        return reduce(np.logical_and, masks) if masks else self.holds(ALWAYS)

    def fact(self, name: str) -> Flags:
        return self.holds(Holds(name))

    def _evaluate(self, condition: Condition) -> Flags:
        match condition:
            case Comparison(relation=relation, value=value, other=None):
                values, bound = self.compared(condition), value + relation.sign * relation.least_margin
                return values >= bound if relation.sign > 0 else values <= bound
            case Comparison():
                return self.margin(condition) >= condition.relation.least_margin
            case Holds(fact):
                return np.ascontiguousarray(self.vocabulary.facts[fact].measure(self), np.bool_)
            case Not(inner):
                return ~self.holds(inner)
            case AllOf(()):
                return np.ones(self.trace.speed.shape, np.bool_)
            case AllOf(inners):
                return reduce(np.logical_and, map(self.holds, inners))
            case AnyOf(inners):
                return reduce(np.logical_or, map(self.holds, inners))
            case Event(inner, on_entry):
                return self.holds(inner) & ~previous(self.holds(inner)) if on_entry else self.holds(inner)
            case Repeats(inner, times, seconds):
                begins = self._beginnings(inner)
                so_far = np.cumsum(begins, axis=1)
                earlier = np.maximum(np.arange(begins.shape[1]) - ticks_in(seconds, self.trace.tick_seconds), 0)
                return np.asarray(begins & (so_far - so_far[:, earlier] > times))
            case Past(inner, seconds, throughout, longer):
                ticks = ticks_in(seconds, self.trace.tick_seconds)
                if longer:
                    ticks = math.floor(seconds / self.trace.tick_seconds + ROUNDING) + 1
                if throughout:
                    return (ticks_since(~self.holds(inner)) >= ticks) & (np.arange(self.trace.speed.shape[1]) >= ticks)
                return ticks_since(self.holds(inner)) < ticks

    def _beginnings(self, act: Holds | Comparison) -> Flags:
        """[episode, tick]: a choice counts at each decision, and anything that lasts, once."""
        holds = self.holds(act) & self.trace.judged
        if isinstance(act, Comparison):
            return np.asarray(holds & ~previous(holds))
        fact = self.vocabulary.facts[act.fact]
        if fact.kind is Kind.CHOICE:
            return np.asarray(holds & ((np.arange(holds.shape[1]) - 1) % self.trace.ticks_per_decision == 0))
        return holds if fact.momentary else holds & ~previous(holds)

    def margins(self, condition: Condition) -> list[tuple[Comparison, Floats]]:
        """Each comparison in the condition with its margin, which is infinite where an alternative holds."""
        if condition not in self._known_margins:
            self._known_margins[condition] = list(self._margins(condition, False, ()))
        return self._known_margins[condition]

    def comparisons(self, condition: Condition) -> list[Comparison]:
        return [comparison for comparison, _ in self.margins(condition)]

    def _margins(
        self, condition: Condition, negated: bool, alternatives: tuple[Condition, ...]
    ) -> Iterator[tuple[Comparison, Floats]]:
        if isinstance(condition, Comparison):
            margin = -self.margin(condition) if negated else self.margin(condition)
            yield (condition, np.where(self.holds(AnyOf(alternatives)), np.inf, margin) if alternatives else margin)
        elif isinstance(condition, Holds) and (approach := self.vocabulary.facts[condition.fact].approach):
            closing = Comparison(approach, Relation.AT_MOST, 0.0, self.vocabulary.quantities[approach].dimension.si)
            yield from self._margins(closing, negated, alternatives)
        elif isinstance(condition, Not):
            yield from self._margins(condition.condition, not negated, alternatives)
        elif isinstance(condition, AllOf | AnyOf):
            inners = condition.conditions
            for place, inner in enumerate(inners):
                others = inners[:place] + inners[place + 1 :] if isinstance(condition, AnyOf) != negated else ()
                yield from self._margins(
                    inner, negated, alternatives + (tuple(map(Not, others)) if negated else others)
                )

    def onset(self, condition: Condition, *, as_given: bool = False) -> Ints:
        """[episode, decision]: the ticks of the decision that pass before the condition triggers it.

        That is 0 unless an event triggers it, and ticks_per_decision if nothing does. States are judged at
        the moment of deciding. Events lie in the decision before for a Given, and in this one for a When.
        """
        onsets = self._onsets.get((condition, as_given))
        if onsets is None:
            onsets = self._onsets[condition, as_given] = self._onset(condition, as_given)
        return onsets

    def _onset(self, condition: Condition, as_given: bool) -> Ints:
        trace, never = self.trace, self.trace.ticks_per_decision
        if isinstance(condition, AllOf | AnyOf):
            onsets = [self.onset(inner, as_given=as_given) for inner in condition.conditions]
            combine = np.maximum if isinstance(condition, AllOf) else np.minimum
            return reduce(combine, onsets) if onsets else np.zeros(trace.rewards.shape, np.int64)
        if isinstance(condition, Not):
            return never * (self.onset(condition.condition, as_given=as_given) < never)
        holds = self.holds(condition)
        kind = self.vocabulary.facts[condition.fact].kind if isinstance(condition, Holds) else Kind.STATE
        if kind is not Kind.EVENT and not isinstance(condition, Event):
            return _at_once_or_never(holds, 0 if kind is Kind.STATE else 1, never)
        during = by_decision(holds & trace.judged, never)
        if as_given:
            return never * ~np.hstack([holds[:, :1], during[:, :-1].any(axis=2)])
        return np.where(during.any(axis=2), during.argmax(axis=2), never)


@kernel
def _at_once_or_never(holds: Flags, tick: int, period: int) -> Ints:
    """The onsets of a condition that is judged so many ticks after the moment of deciding."""
    onsets = np.empty((holds.shape[0], (holds.shape[1] - 1) // period), np.int64)
    for episode in range(onsets.shape[0]):
        for decision in range(onsets.shape[1]):
            onsets[episode, decision] = 0 if holds[episode, decision * period + tick] else period
    return onsets


def by_decision(values: NDArray[Any], ticks_per_decision: int) -> NDArray[Any]:
    """From [episode, tick] to [episode, decision, tick of that decision]."""
    return values[:, 1:].reshape(len(values), -1, ticks_per_decision)


@kernel
def by_tick(flags: Flags, ticks_per_decision: int) -> Flags:
    """From [episode, decision] to [episode, tick]: each decision's flag on all its ticks."""
    spread = np.zeros((flags.shape[0], flags.shape[1] * ticks_per_decision + 1), np.bool_)
    for episode in range(flags.shape[0]):
        for decision in range(flags.shape[1]):
            if flags[episode, decision]:
                spread[episode, decision * ticks_per_decision + 1 : (decision + 1) * ticks_per_decision + 1] = True
    return spread


def ticks_since(flags: Flags) -> Ints:
    """[episode, tick]: 0 where the flag is set, and longer than any episode before it first is."""
    tick = np.arange(flags.shape[1])
    latest: Ints = np.maximum.accumulate(np.where(flags, tick, -NEVER), axis=1)
    return tick - latest


def previous(values: NDArray[Any]) -> NDArray[Any]:
    """[episode, tick]: the value one tick earlier. Tick 0 keeps its own."""
    return np.hstack([values[:, :1], values[:, :-1]])


def signals_by_parameters(
    trace: Trace, vocabulary: Vocabulary, constraints: Iterable[Constraint], clocks: Clocks | None = None
) -> dict[tuple[tuple[str, float], ...], Signals]:
    """Constraints that state the same parameters share their signals. Those under () have the defaults."""
    return {key: Signals(trace, vocabulary, key, clocks) for key in {(), *(one.parameters for one in constraints)}}
