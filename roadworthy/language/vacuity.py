"""Scenarios that would pass whatever the agent did, as far as their words alone show."""

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    Comparison,
    Condition,
    Exposure,
    Holds,
    Not,
    Past,
    Repeats,
    Requirement,
    conjuncts,
    literals,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.aftermath import comes_about, is_of_accident
from roadworthy.monitoring.logic import can_hold, only_choices
from roadworthy.monitoring.outcomes import ARRIVES, as_outcome
from roadworthy.monitoring.vocabulary import Fact, Kind, Quantity, Vocabulary, facts_of, terms_of

CANNOT_FAIL = "This Then can never fail, so a pass would mean nothing. Look at its numbers and comparisons."
_CRASH_PULSE = ("the deceleration", "the jerk")  # an episode is judged up to its crash, so these never show it


def can_fail(then: Requirement, trigger: Condition, vocabulary: Vocabulary, lanes: int | None = None) -> bool:
    known = ALWAYS if then.lasting or then.until else only_choices(trigger, vocabulary)
    return can_hold(AllOf((known, Not(then.condition), Not(then.until or Not(ALWAYS)))), vocabulary, lanes)


def check_requirement(then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    if not can_fail(then, trigger, vocabulary):
        raise RoadworthyError(CANNOT_FAIL)
    of_accidents = all(is_of_accident(atom, negated, vocabulary) for atom, negated in literals(then.required))
    if of_accidents and Holds(ARRIVES) in conjuncts(trigger):
        raise RoadworthyError("Only an agent without an accident arrives, so this can never fail. Leave out the When.")
    _check_outcome(then, trigger, vocabulary)
    _check_look_back(then, trigger, vocabulary)
    of_collisions = any(fact.collision for fact in facts_of(trigger, vocabulary, denied=False))
    _check_severity(then, of_collisions, vocabulary)
    if then.exposure is Exposure.TIME_JUDGED and (moment := _one_tick(then, vocabulary)):
        raise RoadworthyError(
            f"{moment} takes a single tick, so it is a tiny share of the time however often it happens. "
            'Write "in at least 99.9% of episodes" or "except once per 1,000 km".'
        )
    at_impact = [term.name for term in terms_of(then.required, vocabulary) if _is_at_impact(term)]
    if at_impact and then.within and not of_collisions:
        raise RoadworthyError(
            f'{at_impact[0].capitalize()} is 0 until a collision, so with "within" this holds at once. Leave that out.'
        )


def check_avoidable(when: Condition, vocabulary: Vocabulary) -> None:
    """For @may-not-occur."""
    terms = terms_of(when, vocabulary)
    other = next((term for term in terms if not (isinstance(term, Fact) and term.kind is Kind.CHOICE)), None)
    if other:
        raise RoadworthyError(
            f'@may-not-occur is for a When that the agent can choose to avoid, and "{other.name}" is not its choice. '
            'Remove the tag, or move that to a Given and keep only choices, as in "When the agent changes lane".'
        )
    if not terms:
        raise RoadworthyError(
            '@may-not-occur needs a When that the agent can choose to avoid, such as "When the agent changes lane". '
            "Add one, or remove the tag."
        )


def _check_outcome(then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    outcome = as_outcome(then.required)
    if outcome and (then.settling or can_hold(Not(trigger), vocabulary)):
        raise RoadworthyError(
            f'"{outcome.goal}" is judged once in each episode, so it would ignore a Given, a When or a settling '
            "time. Give it a scenario with only set-up steps."
        )
    if outcome and then.exposure not in (None, Exposure.TRIGGERED_EPISODES, Exposure.ALL_EPISODES):
        raise RoadworthyError(f'"{outcome.goal}" is judged once in each episode. Write "in at least 90% of episodes".')


def _check_look_back(then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    """A limit on how long or how often would be judged only as the trigger comes, before it could be broken."""
    of_a_stretch = any(
        isinstance(part, Repeats) or (isinstance(part, Past) and part.longer) for part in parts(then.required)
    )
    if of_a_stretch:
        check_lasting(then, trigger, vocabulary)


def check_lasting(then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    """For a Then that speaks of more than the moment."""
    if comes_about(trigger, vocabulary, by_choice=True) and not then.has_window:
        raise RoadworthyError(
            "This would be judged only in the decision that triggers it, and not in the time after. "
            'Add "for the next 10 s", or leave out the event or choice that triggers it.'
        )


def _is_at_impact(term: Quantity | Fact) -> bool:
    return isinstance(term, Quantity) and term.at_impact


def _one_tick(then: Requirement, vocabulary: Vocabulary) -> str | None:
    """What it forbids that lasts no longer than a tick."""
    for atom, negated in literals(then.condition):
        if isinstance(atom, Repeats):
            return "Exceeding a count"
        if isinstance(atom, Holds) and negated and (fact := vocabulary.facts[atom.fact]).momentary:
            return "A collision" if fact.collision else f'"{fact.name}"'
    for atom, negated in literals(then.required):
        if isinstance(atom, Comparison):
            quantity, is_least = vocabulary.quantities[atom.quantity], (atom.relation.sign > 0) != negated
            if quantity.at_impact or (quantity.zero_at_contact and is_least and not atom.other and atom.value <= 0):
                return "A collision"
    return None


def _check_severity(then: Requirement, of_collisions: bool, vocabulary: Vocabulary) -> None:
    for part in conjuncts(then.condition):
        if not (of_collisions or any(fact.collision for fact in facts_of(part, vocabulary))):
            continue
        advice = 'Write "the impact speed" or "the delta-v".'
        for term in terms_of(part, vocabulary):
            if isinstance(term, Quantity) and term.signed_speed:
                raise RoadworthyError(
                    f"{term.name.capitalize()} has a sign and looks one way, so it does not tell how hard a "
                    f"collision is. {advice}"
                )
        for atom, negated in literals(part):
            if isinstance(atom, Comparison) and atom.quantity in _CRASH_PULSE and (atom.relation.sign < 0) != negated:
                raise RoadworthyError(
                    f"{atom.quantity.capitalize()} is measured only up to a collision, so it does not tell how hard "
                    f"that is. {advice}"
                )
