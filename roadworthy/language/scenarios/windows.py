"""How long a Then lasts if it states no window. docs/language.md has this as a table."""

from roadworthy.core.constraint import Condition, Exposure, Holds, Requirement, Then, conjuncts, literals
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.meanings.demands import Demand
from roadworthy.language.printing.constraints import explain_then
from roadworthy.monitoring.terms.goals import ARRIVES, ENDS, as_outcome, to_the_end
from roadworthy.monitoring.vocabulary import (
    Kind,
    Vocabulary,
    comes_about,
    facts_of,
    forbids_only_collisions,
    is_of_accident,
)


def trigger_kind(trigger: Condition, vocabulary: Vocabulary) -> Kind:
    """No time follows a collision, so a Then after one is about that moment, as after a state."""
    sure = [vocabulary.facts[part.fact] for part in conjuncts(trigger) if isinstance(part, Holds)]
    if any(fact.collision or fact.name in (ENDS, ARRIVES) for fact in sure):
        return Kind.STATE
    if comes_about(trigger, vocabulary, by_choice=False):
        return Kind.EVENT
    return Kind.CHOICE if any(fact.kind is Kind.CHOICE for fact in facts_of(trigger, vocabulary)) else Kind.STATE


def _is_of_a_time(demand: Demand, vocabulary: Vocabulary) -> bool:
    """And not of one moment."""
    then = demand.then
    if not isinstance(then, Requirement) or forbids_only_collisions(then, vocabulary):
        return False
    is_share = then.exposure is Exposure.TIME_JUDGED
    acts = [fact for fact in facts_of(then.required, vocabulary, denied=True) if fact.kind is not Kind.STATE]
    return demand.lasting is not False or is_share or bool(acts)


def with_window(demand: Demand, trigger: Condition, vocabulary: Vocabulary) -> Then:
    then, kind = demand.then, trigger_kind(trigger, vocabulary)
    if {Holds(ENDS), Holds(ARRIVES)} & set(conjuncts(trigger)) and _is_of_a_time(demand, vocabulary):
        raise RoadworthyError("This would be judged only as the episode ends. For all of it, leave out the When.")
    if not isinstance(then, Requirement) or then.has_window or demand.one_decision or as_outcome(then.required):
        return then
    of_accidents = [is_of_accident(atom, negated, vocabulary) for atom, negated in literals(then.required)]
    if kind is Kind.STATE and not demand.follows:
        return then
    if all(of_accidents) or demand.lasting:
        return to_the_end(then)
    if any(of_accidents) or demand.lasting is None:
        raise RoadworthyError(
            "A part of this lasts until the episode ends, and the rest may be meant at once. Start a new line with "
            'And, or put brackets around all of it and add "for the next 5 s".'
        )
    if kind is Kind.CHOICE and not demand.follows:
        return then
    said = explain_then(to_the_end(then), vocabulary)
    raise RoadworthyError(
        f'This does not say for how long after the event. Write "{said}", or give it the window '
        '"for the next 5 s", "within 5 s", "during that decision" or "at that moment".'
    )
