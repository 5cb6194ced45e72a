"""A road described in a sentence: "a three-lane motorway with 20 other vehicles"."""

import re

from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.ranges import read_counts, read_ends, read_span, setting_from
from roadworthy.language.setup_text import AMOUNT, clauses, marked, unmarked
from roadworthy.language.words import MAX_STEP_CHARACTERS

_A = f"({AMOUNT})"
KIND_OF_ROAD = "kind of road"
_HIGHWAY = "motorway|highway|freeway|expressway|autobahn|interstate"
_ROAD = f"(?:road|(?:dual )?carriageway|{_HIGHWAY})(?: section| segment| road| scenario| environment)?"
# By how the ids of highway-env's roads start.
_KINDS = {
    "highway": _HIGHWAY,
    "roundabout": "roundabout",
    "intersection": "(?:unsignali[sz]ed |#4 way )?(?:intersection|crossroads)",
    "merge": f"(?:(?:{_HIGHWAY}) )?(?:on-ramp merge|merge|merging)|(?:{_HIGHWAY}) with an on-ramp",
    "parking": "parking lot|vehicle park",
    "racetrack": "race ?track",
}
_OTHERS = "(?:(?:other|surrounding|background|traffic|npc) )?vehicles?"
_BUSY = (
    "(?:(?:light|medium|moderate|normal|dense|heavy|busy|congested|rush-hour)(?= .*density| traffic "
    "(?:of|with) #) )?"
)  # the number that follows says how
_RUN = "(?:episode|simulation|scenario|run|test|drive)"
_TRIES = "(?:(?:test|simulated|random|randomi[sz]ed|independent|simulation) )?(?:episodes|runs)"
_THE_ROAD = (
    r"(?:(?:the road is |there is |the agent (?:is |drives |is driving |travels |is travell?ing |operates )"
    r"(?:on|along) |on )?"
    rf"(?:an?|the) )?(?:straight )?{_BUSY}"
)
_ARRIVING = (
    "the agent (?:approaches|is approaching|enters|is entering|is (?:at|in)|(?:drives|is driving) (?:through"
    "|in)) (?:an?|the) "
)
_CLAUSES = {
    "road": rf"{_THE_ROAD}{_ROAD}",
    "lanes_count": rf"{_THE_ROAD}{_A} lane(?: straight)? {_ROAD}|(?:there (?:are|is) |the {_ROAD} (?:is with"
    rf"|consists of) |a )?{_A} lanes?(?: wide| (?:in each|per) direction)?"
    rf"|(?:the )?(?:number of lanes|lane count|lanes) is {_A}|the {_ROAD} is {_A} lanes wide",
    "vehicles_count": rf"(?:there (?:are|is) )?{_A} {_OTHERS}(?: are)?(?: present| on the {_ROAD}| in traffic"
    rf"| around (?:the agent|it)| nearby)?"
    rf"|(?:the )?(?:number of {_OTHERS}|vehicle count) is {_A}|(?:the )?traffic (?:consists of|has) {_A} {_OTHERS}"
    rf"|{_BUSY}traffic (?:of|with) {_A} {_OTHERS}",
    "empty": rf"(?:the agent (?:is |drives |is driving )on )?an empty {_ROAD}|(?:the {_ROAD} )?is empty|no other "
    rf"vehicles"
    rf"|there are no other vehicles(?: on the {_ROAD})?|(?:there is )?no traffic|the agent is alone on the {_ROAD}"
    rf"|without(?: other)? (?:traffic|vehicles)",
    "vehicles_density": rf"(?:the |a )?(?:traffic |vehicles? )?density(?: of (?:the )?traffic| factor)? (?:is |of "
    rf"|equal to )?{_A}"
    rf"|{_BUSY}traffic (?:with |at |of )?(?:a )?density(?: of)? {_A}"
    rf"|the agent (?:drives|is driving|operates|is) in {_BUSY}traffic (?:with|at|of) (?:a )?density(?: of)? {_A}"
    rf"|(?:the )?traffic (?:has|is {_BUSY}(?:with|at)) (?:a )?density(?: of)? {_A}",
    "episodes": rf"(?:(?:we|i) (?:run|simulate)(?: the agent for)?|the (?:agent|simulation|test) (?:drives|runs"
    rf"|completes|is (?:run|tested|evaluated|simulated))"
    rf"(?: for| over| on| in| across)?|over|across) (#\S+) {_TRIES}|(#\S+) {_TRIES} (?:are|have been) (?:run"
    rf"|simulated|driven|executed)"
    rf"|the number of episodes is (#\S+)|(#\S+) {_TRIES}(?= \S)|(#\S+) (?!episodes){_TRIES}",
    "duration": rf"(?:(?:the |each |an? |every )?{_RUN}s? (?:lasts?(?: for)?|lasting|runs? for|of)|the agent drives for"
    rf"|(?:the |an? )?(?:{_RUN} (?:duration|length)|duration(?: of (?:the|each|an) {_RUN})?) (?:is|of)) {_A}"
    rf"|(?:the |each |every )?{_RUN}s? (?:is|are) {_A} long|an? {_A} {_RUN}|(#\S+ s) each"
    rf"|for (#\S+ (?:s|min))",
}


def read_road(line: str) -> list[Choice] | None:
    """`line` is marked text."""
    if re.match(r"(?:and|with|has|at|of|that|in|is|for|have|having) ", line):
        return None
    if kind := _kind(line):
        return [Choice(KIND_OF_ROAD, "", kind)]
    line = re.sub(rf"\ban empty (?={AMOUNT} lane )", "no traffic on a ", line)
    line = re.sub(r"(?<=with )no other traffic|(?<=and )no other traffic", "no traffic", line)
    found = clauses(line, _CLAUSES, "and|with|has|have|having|at|of|that|in|containing|contains") or {}
    found.pop("road", None)
    return [_setting(name, typed) for name, typed in found.items()] or None


def names_road(text: str) -> bool:
    """Whether it says no more than the kind of road, as a description may."""
    return len(text) <= MAX_STEP_CHARACTERS and _kind(marked(text)) is not None


def _kind(line: str) -> str | None:
    pattern = f"(?:{_THE_ROAD}|{_ARRIVING})(?:{{}})(?: scenario| environment)?"
    return next((kind for kind, names in _KINDS.items() if re.fullmatch(pattern.format(names), line)), None)


def _setting(name: str, typed: str) -> Choice:
    words = unmarked(typed)
    if name == "empty":
        return Choice("setting", "vehicles_count", 0)
    if name == "episodes":
        return Choice("episodes", "", setting_from(read_counts(read_ends(words, "the episodes"), "the episodes")))
    if name == "vehicles_density":
        density = read_span(words, Dimension.NUMBER, "the traffic density")
        return Choice("setting", name, density if density.is_range else density.low)
    if name == "duration":
        return Choice("setting", name, setting_from(read_span(words, Dimension.TIME, "the duration")))
    return Choice("setting", name, setting_from(read_counts(read_ends(words, f'"{name}"'), f'"{name}"')))
