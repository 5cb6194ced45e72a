"""A road described in a sentence: "a three-lane motorway with 20 other vehicles"."""

import re

from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.ranges import read_counts, read_ends, read_span, setting_from
from roadworthy.language.setup_text import AMOUNT, clauses, unmarked

_A = f"({AMOUNT})"
_ROAD = "(?:road|motorway|highway|freeway|carriageway|expressway)"
_THE_ROAD = r"(?:the road is |the agent (?:is |drives |is driving )on |on )?(?:an?|the)(?: straight)?"
_CLAUSES = {
    "road": rf"{_THE_ROAD} {_ROAD}",
    "lanes_count": rf"{_THE_ROAD} {_A} lane(?: straight)? {_ROAD}|(?:there (?:are|is) )?{_A} lanes?(?: wide)?"
    rf"|(?:the )?(?:number of lanes|lane count) is {_A}|the {_ROAD} is {_A} lanes wide",
    "vehicles_count": rf"(?:there (?:are|is) )?{_A} (?:other|surrounding) vehicles?(?: are)?(?: on the {_ROAD})?"
    rf"|(?:the )?number of other vehicles is {_A}|traffic of {_A} vehicles",
    "empty": rf"an empty {_ROAD}|the {_ROAD} is empty|no other vehicles|there are no other vehicles on the {_ROAD}",
    "vehicles_density": rf"(?:the |a )?(?:traffic |vehicle )?density (?:is |of |= )?{_A}",
    "duration": rf"(?:(?:the |each |an |every )?episodes? (?:lasts?(?: for)?|runs? for|of)"
    rf"|(?:the |an? )?(?:episode duration|episode length|duration) (?:is|of)) {_A}"
    rf"|(?:the |each |every )?episodes? (?:is|are) {_A} long",
}


def read_road(line: str) -> list[Choice] | None:
    """`line` is marked text."""
    if re.match(r"(?:and|with|has|at|of|that) ", line):
        return None
    found = clauses(line, _CLAUSES, "and|with|has|at|of|that") or {}
    found.pop("road", None)
    return [_setting(name, typed) for name, typed in found.items()] or None


def _setting(name: str, typed: str) -> Choice:
    words = unmarked(typed)
    if name == "empty":
        return Choice("setting", "vehicles_count", 0)
    if name == "vehicles_density":
        density = read_span(words, Dimension.NUMBER, "the traffic density")
        return Choice("setting", name, density if density.is_range else density.low)
    if name == "duration":
        return Choice("setting", name, setting_from(read_span(words, Dimension.TIME, "the duration")))
    return Choice("setting", name, setting_from(read_counts(read_ends(words, f'"{name}"'), f'"{name}"')))
