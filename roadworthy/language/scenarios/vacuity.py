"""Scenarios that would pass whatever the agent did, as far as their words alone show."""

from collections.abc import Sequence

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    Comparison,
    Condition,
    Event,
    Exposure,
    Holds,
    Not,
    Past,
    Repeats,
    Requirement,
    RunRequirement,
    Then,
    conjuncts,
    literals,
    negation,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.monitoring.satisfiability import can_hold, only_choices
from roadworthy.monitoring.terms.choices import BRAKING
from roadworthy.monitoring.terms.goals import ARRIVES, as_outcome
from roadworthy.monitoring.vocabulary import (
    Fact,
    Kind,
    Quantity,
    Vocabulary,
    comes_about,
    facts_of,
    is_of_accident,
    terms_of,
)

CANNOT_FAIL = "This Then can never fail, so a pass would mean nothing. Look at its numbers and comparisons."
_CRASH_PULSE = ("the deceleration", "the jerk")  # an episode is judged up to its crash, so these never show it


def can_fail(then: Requirement, trigger: Condition, vocabulary: Vocabulary, lanes: int | None = None) -> bool:
    known = ALWAYS if then.lasting or then.until else only_choices(trigger, vocabulary)
    return can_hold(AllOf((known, Not(then.condition), Not(then.until or Not(ALWAYS)))), vocabulary, lanes)


def check_trigger(
    condition: Condition, earlier: Sequence[Condition], givens: Sequence[Condition], clause: str, vocabulary: Vocabulary
) -> None:
    """`givens` are those before a When. Their events lie before the decision, so they cannot contradict it."""
    states = [one for one in givens if all(fact.kind is not Kind.EVENT for fact in facts_of(one, vocabulary))]
    if not can_hold(AllOf((*earlier, condition, *states)), vocabulary):
        company = " together with the steps before it" if can_hold(condition, vocabulary) else ""
        raise RoadworthyError(
            f"This {clause.capitalize()} can never hold{company}, so nothing would be checked. "
            "Look at its numbers and comparisons."
        )


def check_then(then: Then, trigger: Condition, settling: float, vocabulary: Vocabulary) -> None:
    if not isinstance(then, RunRequirement):
        _check_requirement(then, trigger, vocabulary)
    elif settling or can_hold(Not(trigger), vocabulary):
        raise RoadworthyError(
            "An average is taken over the whole run, so it would ignore this scenario's Given and When. "
            "Give it a scenario of its own."
        )
    elif then.relation.sign > 0 and vocabulary.averages[then.average].lowest - then.value >= then.relation.least_margin:
        raise RoadworthyError(CANNOT_FAIL)


def _check_requirement(then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> None:
    if not can_fail(then, trigger, vocabulary):
        raise RoadworthyError(CANNOT_FAIL)
    of_accidents = all(is_of_accident(atom, negated, vocabulary) for atom, negated in literals(then.required))
    if of_accidents and Holds(ARRIVES) in conjuncts(trigger):
        raise RoadworthyError("Only an agent without an accident arrives, so this can never fail. Leave out the When.")
    _check_outcome(then, trigger, vocabulary)
    _check_look_back(then, trigger, vocabulary)
    _check_sign(then, trigger)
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


def check_counts(then: Then, thens: Sequence[Then], vocabulary: Vocabulary) -> None:
    """One stretch can last all the episode, unless it is of a change of speed or another of the `thens` limits it."""
    requirements = [one for one in thens if isinstance(one, Requirement)]
    limited = [one.required for one in requirements if one.exposure is Exposure.TIME_JUDGED]
    limited += [part for one in requirements for part in parts(one.required) if isinstance(part, Past) and part.longer]
    for part in parts(then.required) if isinstance(then, Requirement) else ():
        if isinstance(part, Repeats) and part.times:
            term = terms_of(part.condition, vocabulary)[0]
            if _can_last(term) and term not in terms_of(AllOf(tuple(limited)), vocabulary):
                raise RoadworthyError(
                    "A count would take one stretch without end for once. Limit how long each lasts as well, in a "
                    'line like "And the time headway is never below 1 s for more than 3 s".'
                )


def _can_last(term: Quantity | Fact) -> bool:
    if isinstance(term, Quantity):
        return term.dimension not in (Dimension.ACCELERATION, Dimension.JERK)
    return not (term.momentary or term.kind is Kind.CHOICE)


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
    if of_a_stretch and comes_about(trigger, vocabulary, by_choice=True) and not then.has_window:
        raise RoadworthyError(
            "This would be judged only in the decision that triggers it, and not in the time after. "
            'Add "for the next 10 s", or leave out the event or choice that triggers it.'
        )


def _check_sign(then: Requirement, trigger: Condition) -> None:
    """The acceleration is negative when braking, so a limit on its wrong side says nothing of braking."""
    limits = [atom for atom, _ in literals(then.required) if isinstance(atom, Comparison)]
    if len(limits) != 1 or limits[0].quantity != "the acceleration" or limits[0].other:
        return
    limit, size = limits[0], limits[0].unit.show(abs(limits[0].value))
    judged = [*conjuncts(trigger), *conjuncts(negation(then.excuse or Not(ALWAYS)))]
    if limit.relation.sign < 0 < limit.value and any(map(_is_braking, judged)):
        raise RoadworthyError(
            f'This can never fail while the agent brakes. Write "the deceleration is at most {size}".'
        )
    if then.within and not then.lasting and limit.relation.sign > 0 > limit.value:
        raise RoadworthyError(f'This holds without any braking. Write "the deceleration is at least {size}".')


def _is_braking(condition: Condition) -> bool:
    size = condition.condition if isinstance(condition, Event) else condition
    is_slowing = isinstance(size, Comparison) and size.quantity == "the deceleration" and size.relation.sign > 0
    acts = (BRAKING, "the agent brakes", "the agent chooses to brake")
    return is_slowing or (isinstance(condition, Holds) and condition.fact in acts)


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
