"""Whether a violation has to do with another vehicle, so that a replay shows none that is beside the point."""

from roadworthy.core.constraint import AllOf, Constraint, Requirement
from roadworthy.monitoring.terms.states_and_events import CHANGING_LANE
from roadworthy.monitoring.vocabulary import LEAVES_THE_ROAD, Kind, Vocabulary, terms_of

_OF_THE_AGENT_ALONE = {
    *("the speed", "the speed limit", "the acceleration", "the deceleration", "the jerk"),
    *("the lateral acceleration", "the lateral jerk", "the lateral offset", "the lane"),
    *("the time since the last lane change", "the time since the start"),
    *(LEAVES_THE_ROAD, CHANGING_LANE, "the agent is settled in its lane"),
    *("the agent reverses", "the agent stops", "the agent arrives"),
}


def concerns_others(constraint: Constraint, then: Requirement, vocabulary: Vocabulary) -> bool:
    """Any term that is not known to be of the agent alone may."""
    choices = {name for name, fact in vocabulary.facts.items() if fact.kind is Kind.CHOICE}
    terms = terms_of(AllOf((constraint.trigger, *then.parts)), vocabulary)
    return bool({term.name for term in terms} - _OF_THE_AGENT_ALONE - choices)
