"""From a step in the engineer's own words to the same step in those of the grammar."""

import re
from collections.abc import Sequence

from roadworthy.core.units import NUMBER
from roadworthy.language.idioms import BOUND, CLAUSE, IDIOMS, MEASURES, NEIGHBOUR, Rule
from roadworthy.language.paraphrases import PARAPHRASES
from roadworthy.language.synonyms import NAMES
from roadworthy.language.words import split_words
from roadworthy.monitoring.vocabulary import third_person

_MODAL = "(?:shall|must|should|will|has to|needs to|is required to)"
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def _present(verb: str) -> str:
    return {"be": "is", "have": "has"}.get(verb) or third_person(verb)


# Each applies to the text as those above it have left it.
_SPELLING: list[Rule] = [
    *((word, str(number)) for number, word in enumerate(_SMALL_NUMBERS)),
    (rf"{CLAUSE}(ego|agent|{MEASURES}|thw|lead|longitudinal|average|mean|collision rate)", r"the \1"),
    *(
        ("|".join(sorted(map(str.casefold, others), key=len, reverse=True)), name.casefold())
        for name, others in NAMES.items()
    ),
    (r"no (?:crash|accident)", "no collision"),
    (rf"(no|{NUMBER}|between|of) crashes", r"\1 collisions"),
    (
        r"(?:the agent (?:vehicle )?'s|the agent|its own|^its)(?= (?:average|mean|maximum|minimum|"
        + MEASURES
        + ")(?!\\S))",
        "the",
    ),
    (rf"the ({MEASURES}|acceleration|offset) of the agent", r"the \1"),
    (rf"({NEIGHBOUR}) 's (speed|deceleration)|({NEIGHBOUR}) (speed|deceleration)", r"the \2\4 of \1\3"),
    (r"(?:in )?the agent 's lane", lambda m: "in its own lane" if m[0].startswith("in ") else "the agent's lane"),
    (rf"(gap|distance|headway) (?:from|between the agent and) ({NEIGHBOUR})", r"\1 to \2"),
    (rf"(ttc|time to collision|time-to-collision) with ({NEIGHBOUR})", r"\1 to \2"),
    (r"the (?:gap|distance) to (?:any other vehicle|any vehicle|other vehicles)", "the clearance"),
    (r"the (average|mean) distance to the vehicle ahead", "the average gap"),
    (r"the braking forced on the vehicle behind", "the braking forced on the follower"),
    (r"the absolute (lateral \S+|jerk)|the magnitude of the (lateral \S+|jerk)", r"the \1\2"),
    (r"cuts ahead", "cuts in"),
    (r"the r157 gap", "the r157 following distance"),
]
_OBLIGATION: list[Rule] = [
    (
        rf"(?:{_MODAL} (?:not ever|not|never|at no time)|may not|may never|wo not|is not allowed to) (\S+)",
        lambda m: f"never {_present(m[1])}",
    ),
    (rf"{_MODAL}(?: always| at all times)? (\S+)", lambda m: _present(m[1])),
    (r"never is", "is never"),
    (rf"is kept(?= (?:{BOUND}|between|within))", "is"),
    (r"(?<!is )(?<!not )always|at all times|at any time|at any point|throughout the episode|during the episode", ""),
]

_RULES = [
    (re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), to)
    for pattern, to in (*_SPELLING, *_OBLIGATION, *PARAPHRASES, *IDIOMS)
]
KNOWN_WORDS = {word for rule, _ in _RULES for word in re.findall(r"[a-z]{3,}", rule.pattern)}


def reword(text: str, own_names: Sequence[str] = (), *, in_trigger: bool = False) -> str:
    """The names of a project's own quantities are left as they are."""
    text = " ".join(split_words(text))
    kept = sorted((" ".join(split_words(name)) for name in own_names), key=len, reverse=True)
    for place, name in enumerate(kept):
        # Where it only begins a longer name, putting it back restores that.
        text = re.sub(rf"(?<!\S){re.escape(name)}(?!\S)", f"\0{place}\0", text)
    text = text.replace("'s ", " 's ")
    if not in_trigger:  # in a Given or When it could be the vehicle of the step before
        text = re.sub(r"^the (?:vehicle|car) (?!ahead|behind|in |under )", "the agent ", text)
    for rule, to in _RULES:
        if in_trigger and rule.pattern.startswith(r"(?<!\S)(?:^"):  # these speak of a whole Then
            continue
        text = " ".join(rule.sub(to, text).split())
    return re.sub("\0(\\d+)\0", lambda match: kept[int(match[1])], text.replace(" 's ", "'s "))
