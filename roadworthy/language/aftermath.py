"""How long a Then without a window lasts after an event, such as a cut-in."""

import re

from roadworthy.core.constraint import Atom, Comparison, Condition, Event, Exposure, Holds, Requirement, literals
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.requirements import to_the_end
from roadworthy.language.setup_text import plain
from roadworthy.language.wording.obligation import ALL_ALONG
from roadworthy.monitoring.outcomes import ARRIVES, ENDS
from roadworthy.monitoring.situations import LEAVES_THE_ROAD
from roadworthy.monitoring.vocabulary import Kind, Vocabulary, facts_of, limits_collision

_EVER = re.compile(r"\b(?:never|always|at no time)\b")
ABSOLUTE = re.compile(rf"{_EVER.pattern}|\b(?:{ALL_ALONG})\b")
# Words that speak of more than a moment.
LASTING = re.compile(
    rf"{ABSOLUTE.pattern}|\b(?:(?:stay|remain|keep|maintain)s?|maintained|kept)\b"
    r"|^(?:the )?(?:minimum|maximum|min|max|peak|smallest|lowest|highest)\b"
)
# Any denial but the plain "is not".
_FORBIDDING = re.compile(r"(?<!\bis )\bnot\b|(?<!\bis)n't|\bcannot\b|\bavoids?\b")


def covering_aftermath(text: str, then: Requirement, trigger: Condition, vocabulary: Vocabulary) -> Requirement:
    """After an event, "does not collide" and "stays above" are not meant for the rest of that one decision."""
    facts = facts_of(trigger, vocabulary, denied=False)
    is_last = any(fact.collision or fact.name in (ENDS, ARRIVES) for fact in facts)
    happens = comes_about(trigger, vocabulary, by_choice=False)
    if is_last or not happens or then.has_window or then.exposure is Exposure.TIME_JUDGED:
        return then
    others = [atom for atom, negated in literals(then.required) if not is_of_accident(atom, negated, vocabulary)]
    if 0 < len(others) < len(list(literals(then.required))):
        raise RoadworthyError(
            "An accident can come long after the event, whereas the rest may be meant at once. "
            'Add "for the next 5 s", or start a new line with And.'
        )
    typed = plain(text)
    lasts = LASTING.search(typed) or _FORBIDDING.search(typed)
    if not others or (lasts and all(isinstance(atom, Comparison) for atom in others)):
        return to_the_end(then)
    if _EVER.search(typed):
        raise RoadworthyError(
            'This does not say for how long after the event. Add "for the next 5 s" or "until the episode ends".'
        )
    return then


def is_of_accident(atom: Atom, negated: bool, vocabulary: Vocabulary) -> bool:
    return limits_collision(atom, negated, vocabulary) or (negated and atom == Holds(LEAVES_THE_ROAD))


def comes_about(trigger: Condition, vocabulary: Vocabulary, *, by_choice: bool) -> bool:
    """Whether it rests on an event or, with `by_choice`, also on a choice."""
    kinds = (Kind.EVENT, Kind.CHOICE) if by_choice else (Kind.EVENT,)
    return any(fact.kind in kinds for fact in facts_of(trigger, vocabulary, denied=False)) or any(
        isinstance(atom, Event) and not negated for atom, negated in literals(trigger)
    )
