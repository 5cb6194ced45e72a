"""Which scenarios a shield can enforce: those that one predicted decision settles."""

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    Comparison,
    Condition,
    Constraint,
    Holds,
    Not,
    Past,
    Requirement,
    Then,
    conjuncts,
    parts,
)
from roadworthy.core.trace import Lane, Side
from roadworthy.monitoring.terms.states_and_events import COLLIDES
from roadworthy.monitoring.vocabulary import Fact, Kind, Needs, Vocabulary, terms_of

SPEED = "the speed"
_OWN_STATE = (SPEED, "the speed limit", "the lane", "the lateral offset", "the time since the last lane change")
_DISTANCES = ("the gap", "the time headway", "the time to collision")
_BANNED = ("the agent changes lane", "the agent accelerates")
_CHOOSES = "the agent chooses to "
_ENFORCEABLE = (
    'It enforces "does not change lane", "does not accelerate", "does not collide", an upper limit on the speed, and '
    "a lower limit on a gap, a time headway or a time to collision"
)


def is_always_guarded(then: Then) -> bool:
    return isinstance(then, Requirement) and conjuncts(then.required) == [Not(Holds(COLLIDES))]


def why_unenforceable(then: Then, constraint: Constraint, vocabulary: Vocabulary) -> str | None:
    if not isinstance(then, Requirement):
        return "an average is of the whole run, and no single decision violates it"
    if is_always_guarded(then):
        return None
    for part in conjuncts(then.required):
        if reason := _beyond_control(part, vocabulary):
            return reason
    if then.has_window:
        return (
            'it judges one decision at a time, and "for", "within" and "until" reach past that. Say when it applies '
            'in a Given, such as "the time since the last lane change is below 5 s"'
        )
    return _unforeseen(AllOf((constraint.trigger, then.excuse or ALWAYS)), vocabulary)


def _beyond_control(part: Condition, vocabulary: Vocabulary) -> str | None:
    atom, denied = (part.condition, True) if isinstance(part, Not) else (part, False)
    if isinstance(atom, Holds) and denied:
        if atom.fact == COLLIDES or atom.fact.startswith(_BANNED):
            return None
        if (deed := atom.fact.removeprefix(_CHOOSES)).startswith(("change lane", "accelerate")):
            instead = f"the agent does not {deed}"
            return f'"chooses to" reads what the agent asked for, which no shield changes. Write "{instead}"'
    if isinstance(atom, Comparison):
        is_upper = (atom.relation.sign < 0) != denied
        if atom.quantity == SPEED and is_upper:
            return _unforeseen(atom, vocabulary)
        if atom.quantity.startswith(_DISTANCES) and not is_upper:
            if vocabulary.quantities[atom.quantity].neighbour == (Lane.OWN, Side.BEHIND):
                return "the distance that a follower keeps is not in its hands"
            return _unforeseen(atom, vocabulary)
    return f"it can only veto, brake and evade. {_ENFORCEABLE}"


def _unforeseen(condition: Condition, vocabulary: Vocabulary) -> str | None:
    if any(isinstance(part, Past) for part in parts(condition)):
        return "it keeps no record to look back on, but for the time since the last lane change"
    for term in terms_of(condition, vocabulary):
        if isinstance(term, Fact):
            foreseen = term.kind is not Kind.EVENT and Needs.SHIELD not in term.needs
        else:
            foreseen = term.name in _OWN_STATE or term.neighbour is not None
        if not foreseen:
            return f'it does not predict "{term.name}". Use the speed, the lane, or the gaps and speeds of neighbours'
    return None
