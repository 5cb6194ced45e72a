"""The violation that comes soonest in a chunk of episodes, and what was so at that moment."""

import numpy as np

from roadworthy.core.arrays import Floats
from roadworthy.core.constraint import Comparison, Holds, Requirement
from roadworthy.core.trace import Command
from roadworthy.core.units import Dimension, Unit
from roadworthy.monitoring.judging.decisions import Judgement
from roadworthy.monitoring.judging.windows import VIOLATED
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.tally import Counterexample
from roadworthy.monitoring.vocabulary import Kind

Quoted = dict[str, tuple[Unit, Floats]]  # by name: the unit to show it in, and [episode, tick]


def quoted_quantities(then: Requirement, signals: Signals) -> Quoted:
    """Those that tell how a Then stood."""
    vocabulary = signals.vocabulary
    units: dict[str, Unit] = {}
    for part in then.parts:
        if isinstance(part, Comparison):
            units |= {name: part.unit for name in (part.quantity, part.other) if name}
        elif isinstance(part, Holds):
            for name in vocabulary.facts[part.fact].quotes:
                units.setdefault(name, vocabulary.quantities[name].dimension.si)
    return {name: (unit, signals[name]) for name, unit in units.items()}


def soonest(then: Requirement, judgement: Judgement, signals: Signals, quoted: Quoted) -> Counterexample:
    ticks = np.where(judgement.outcomes == VIOLATED, judgement.ticks, np.iinfo(np.int64).max)
    row, decision = map(int, np.unravel_index(ticks.argmin(), ticks.shape))
    return counterexample_at(then, signals, quoted, row, decision, int(ticks[row, decision]))


def counterexample_at(
    then: Requirement, signals: Signals, quoted: Quoted, row: int, decision: int, tick: int
) -> Counterexample:
    trace = signals.trace
    return Counterexample(
        tick=tick,
        seed=int(trace.seeds[row]),
        triggered_at=decision * trace.ticks_per_decision * trace.tick_seconds,
        seconds=tick * trace.tick_seconds,
        measured=_describe(then, signals, quoted, row, tick),
        actions=trace.action_log(row, tick),
        values=tuple(trace.space.by_name(trace.parameters[row]).items()),
    )


def _describe(then: Requirement, signals: Signals, quoted: Quoted, row: int, tick: int) -> str:
    trace, show_speed = signals.trace, Dimension.SPEED.si.show
    found = [f"{name} was {unit.show(values[row, tick])}" for name, (unit, values) in quoted.items()]
    facts = [signals.vocabulary.facts[part.fact] for part in then.parts if isinstance(part, Holds)]
    if trace.commands is not None and any(fact.kind is Kind.CHOICE for fact in facts):
        place = row, (tick - 1) // trace.ticks_per_decision
        changed = ", which the shield overrode" if trace.intervened[place] else ""
        found.append(f"the command was {Command(trace.commands[place]).name}{changed}")
    speed = show_speed(trace.speed[row, tick])
    if trace.collided[row] and tick == trace.last_tick[row]:
        found.insert(0, f"the agent collided at {speed}")
        if "the impact speed" not in quoted:
            found.insert(1, f"the impact speed was {show_speed(trace.contact[row, 1])}")
    return ", ".join(found) or f"the speed was {speed}"
