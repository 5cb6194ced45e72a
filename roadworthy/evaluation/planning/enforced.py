"""What scenarios ask of a shield, and whether it can be done. `roadworthy check` needs no more of it."""

from collections.abc import Iterator

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.surroundings import ACCELERATION_LIMITS
from roadworthy.language.scenarios.scenario import ENFORCED, Scenario
from roadworthy.monitoring.terms.shield import ASSUMED, SHIELD_PARAMETERS
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.shield.enforceable import is_always_guarded, why_unenforceable


def stated_assumptions(scenario: Scenario) -> tuple[tuple[str, float], ...]:
    return tuple((name, value) for name, value in scenario.constraint.parameters if name in ASSUMED)


def shield_problems(scenario: Scenario, vocabulary: Vocabulary) -> Iterator[RoadworthyError]:
    constraint, stated = scenario.constraint, scenario.named("parameter")
    predicted = scenario.is_enforced and not all(map(is_always_guarded, constraint.thens))
    for name, span in scenario.domain.parameters:
        if span.is_range and (predicted or name in ASSUMED):
            message = f"A shield is not told what an episode draws, so {name} cannot be a range. Give one value."
            yield RoadworthyError(message, stated[name].where)
    own_braking, hardest = SHIELD_PARAMETERS[0].name, -ACCELERATION_LIMITS[-1]
    if dict(constraint.parameters).get(own_braking, 0) > hardest:
        yield RoadworthyError(f"The shield brakes by {hardest:g} m/s² at most. Lower this.", stated[own_braking].where)
    if scenario.is_enforced:
        for step, then in zip(scenario.then_steps, constraint.thens, strict=True):
            if reason := why_unenforceable(then, constraint, vocabulary):
                message = f"A shield cannot enforce this: {reason}. Or remove @{ENFORCED}."
                yield RoadworthyError(message, scenario.where(step))
