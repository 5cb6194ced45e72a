"""A When that sets something up, as in "When the lead vehicle brakes at 6 m/s² after 3 s"."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from roadworthy.core.constraint import Comparison, Holds, Requirement, literals
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.stage import Actor, Behaviour
from roadworthy.language.choice import Choice
from roadworthy.language.conditions import CUT_IN, LEADER_BRAKES
from roadworthy.language.fault_steps import TRAFFIC_BEHIND
from roadworthy.language.grammar import Grammar
from roadworthy.language.stage_lines import VehicleLine
from roadworthy.language.texts import StepText
from roadworthy.monitoring.outcomes import as_outcome
from roadworthy.monitoring.vocabulary import Kind

_EVENTS = {Behaviour.BRAKES: LEADER_BRAKES, Behaviour.CUTS_IN: CUT_IN}


def with_setup_given(steps: Sequence[StepText], grammar: Grammar) -> list[StepText]:
    """Such a When becomes a Given. Where every Then counts its time from it, its event is the When.

    Any other is left, and refused later: a start could be meant as a condition, and a Then could be meant from then on.
    """
    thens = [step.text for step in steps if step.clause == "then"]
    done: list[StepText] = []
    for step in steps:
        choices = _set_up_by(step, grammar)
        if not choices or any(
            one.topic in ("stage", "agent", "shield") or one.name == TRAFFIC_BEHIND for one in choices
        ):
            done.append(step)
            continue
        given, acts = replace(step, clause="given"), [act for one in choices if (act := _act(one))]
        kinds = {_kind(text, grammar) for text in thens} - {None}
        if not acts or kinds <= {"always"}:
            done.append(given)
        elif kinds == {"window"} and len(acts) == 1 and acts[0] in _EVENTS.values():
            done += [given, replace(step, text=acts[0])]
        else:
            done.append(step)
    return done


def _set_up_by(step: StepText, grammar: Grammar) -> list[Choice] | None:
    if step.clause != "when":
        return None
    with suppress(RoadworthyError):
        grammar.trigger(step.text)
        return None
    with suppress(RoadworthyError):
        return grammar.setup(step.text, step.table)
    return None


def _act(choice: Choice) -> str | None:
    """What happens at some time in the episode: the event that shows it, if there is one."""
    value = choice.value
    if choice.topic == "conduct":
        return _EVENTS.get(value[0], "another")
    if isinstance(value, VehicleLine) and value.conduct[0].timed:
        is_seen = value.conduct[0] is Behaviour.CUTS_IN or value.is_leader
        return _EVENTS.get(value.conduct[0], "another") if is_seen else "another"
    return "another" if isinstance(value, VehicleLine | Actor) or choice.name == "the dropout" else None


def _kind(text: str, grammar: Grammar) -> str | None:
    """Whether the Then has a window, or is as fit to hold before the act as after it."""
    try:
        then = grammar.then(text)
    except RoadworthyError:
        return None
    if not isinstance(then, Requirement) or as_outcome(then.required):
        return "always"
    if then.has_window:
        return "window"
    facts = grammar.vocabulary.facts
    for atom, negated in literals(then.required):
        if isinstance(atom, Holds) and not (negated and facts[atom.fact].kind is Kind.EVENT):
            return "from then on"
        if isinstance(atom, Comparison) and atom.quantity in ("the speed", "the lane") and not atom.other:
            return "from then on"
    return "always"
