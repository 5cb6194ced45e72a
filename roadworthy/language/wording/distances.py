"""Where the agent is among other vehicles: the distances that it keeps, and who is present."""

import re

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER
from roadworthy.language.wording.patterns import (
    AMOUNT,
    BOUND,
    CLAUSE,
    END,
    LENGTH,
    LOWER,
    MAYBE_DENIED,
    NEIGHBOUR,
    SIDE_LANE,
    SPACING,
    SPEED,
    STATIONARY,
    TIME,
    Rule,
    being,
    doing,
)

_KEEPS = doing("keep maintain hold leave have")
_NOUN = r"(?:time headway|time gap|headway|gap|distance|clearance|ttc|time to collision)"
_ANY = r"(?:any other|any|another|a|(?:all |the )?(?:other|surrounding)|all) vehicles?(?! ahead| behind| in the)"
_OTHER = rf"(?P<other>{NEIGHBOUR}(?: {SIDE_LANE})?|{_ANY}|crossing traffic)"
_TO = r"(?:to|from|with|away from|of|behind(?= the vehicle ahead)|ahead of(?= the vehicle behind))"
_NEAR = rf"(?P<bound>{BOUND}|within|closer than) (?P<size>{SPACING}|the rss safe distance)"
_PLACED = (
    rf"(?:{MAYBE_DENIED}{doing('keep maintain hold leave have stay remain get come drive approach')}"
    rf"|is(?: (?P<never>not|never))?)"
)
_RULES = "rss safe distance|r157 following distance|interstate safe distance"
_BOUNDS = {"within": "at most", "closer than": "below"}
_CLOSES = (
    "the agent (?:approaches|closes in on|is closing (?:in )?on|is catching up with) "
    "(?:the vehicle ahead|a(?: slower|nother)? vehicle(?: ahead)?)"
)
STANDING = "is between -0.1 and 0.1 m/s"


def _spacing(match: re.Match[str]) -> str:
    """The unit tells a gap from a time headway."""
    found = match.groupdict("")
    other, noun = found.get("other") or "the vehicle ahead", found.get("noun") or "gap"
    if re.fullmatch(_ANY, other):
        quantity = "the clearance" if noun in ("gap", "distance", "clearance") else f"the {noun} to {other}"
    elif other == "crossing traffic":
        quantity = f"the {noun} to {other}"
    else:
        quantity = f"the {'gap' if noun == 'clearance' else noun} to {other}"
    if "rss" in found["size"] and other != "the vehicle ahead":
        return match[0]
    bound = _BOUNDS.get(found["bound"], found["bound"])
    return f"{quantity} {being(found.get('denial') or found.get('never'))} {bound} {found['size']}"


def _extreme(match: re.Match[str]) -> str:
    bound = "at least " if match[1] == "minimum" else "at most "
    return f"a {match[2]}of {bound}{match[4]}" if match[3] in ("", bound) else match[0]


def _cut_in(match: re.Match[str]) -> str:
    is_time = re.fullmatch(TIME, match["size"])
    if is_time and not match["noun"]:
        return match[0]
    noun = "time headway" if is_time and match["noun"] in ("gap", "distance") else match["noun"] or "gap"
    return (
        f"{'cut' if match[1] == 'cut in' else 'cuts'} in with the {noun} "
        f"{_BOUNDS.get(match['bound'], match['bound'])} {match['size']}"
    )


def _keeps_safe_distance(match: re.Match[str]) -> str:
    rule, side = match["rule"], match["side"] or "ahead"
    place = f"{side}{match['lane'] or ''}"
    if rule == "rss safe distance":
        rule = f"{rule} {place}"
    elif place != "ahead":
        return match[0]
    relation = "below" if re.match("violate|breach|infringe|undercut", match["verb"]) else "at least"
    return f"the gap {place} {being(match['denial'])} {relation} the {rule}"


def _which_distance(_: re.Match[str]) -> str:
    raise RoadworthyError(
        'There are several safe distances. Write "the RSS safe distance", "the R157 following distance" or a limit '
        'such as "the time headway is at least 2 s".'
    )


def _which_lane(match: re.Match[str]) -> str:
    raise RoadworthyError(f'Several lanes may be to the {match[1]}. Write "in the {match[1]}most lane" or "in lane 1".')


def _how_far(match: re.Match[str]) -> str:
    raise RoadworthyError(f'This does not say how far. Write "{match[0]} within 30 m".')


def _described(match: re.Match[str]) -> str:
    """Only the nearest vehicle ahead is measured."""
    state = "is below the speed" if match[1] == "slower" else STANDING
    near = f"a vehicle is {match[2] or match[3]} ahead and " if match[2] or match[3] else ""
    return f"( {near}the speed of the vehicle ahead {state} )" if near else f"the speed of the vehicle ahead {state}"


_KEEPING: list[Rule] = [
    (
        rf"^(?:the ({_RULES})(?: to the vehicle ahead)? is (?:never|not) violated|the agent (?:never|does not) "
        rf"violates? the ({_RULES})"
        rf"(?: to the vehicle ahead)?)(?= for (?:more|longer) than)",
        r"the gap is never below the \1\2",
    ),
    (
        rf"there is(?: (never|not))? ((?:an? (?:minimum )?{_NOUN} of )?(?:(?:{BOUND}) )?{SPACING}(?: of {_NOUN})?) "
        rf"(?:to|between the agent and) (?={NEIGHBOUR})the",
        lambda m: f"the agent {'never ' if m[1] else ''}keeps {m[2]} to the",
    ),
    (
        rf"^((?:an?|the) .*(?:{_NOUN}|speed).*) is (?:maintained|kept|respected|observed)((?: (?:to|from) .+)?)$",
        r"the agent keeps \1\2",
    ),
    (
        rf"^(the (?:{_RULES})(?: to {NEIGHBOUR})?) is (?:never|not) (?:violated|breached|infringed)",
        r"the agent keeps \1",
    ),
    (
        rf"the ({_RULES})(?: to the vehicle ahead)? is violated|an rss violation occurs",
        lambda m: f"the gap is below the {m[1] or 'rss safe distance'}",
    ),
    (
        rf"(?:the ({_RULES})(?: to the vehicle ahead)? is (?:restored|regained|re-established)|the agent (?:restores"
        rf"|regains|re-establishes) the ({_RULES}))(?= within)",
        r"the gap is at least the \1\2",
    ),
    (
        r"^(?:there (?:is|are) )?no rss (?:safe distance )?violations?(?: occurs?)?",
        "the agent keeps the rss safe distance",
    ),
    (
        rf"the agent {MAYBE_DENIED}(?P<verb>{doing('keep maintain respect observe violate breach infringe undercut')}"
        rf"|compl(?:y|ies) with) (?:(?:a (?:gap|distance) of )?at least )?(?:(?:the|an?|its) )?(?P<rule>{_RULES})"
        rf"(?: (?:to|from) the vehicle)?(?: (?P<side>ahead|behind))?(?P<lane> {SIDE_LANE})?",
        _keeps_safe_distance,
    ),
    (
        rf"the agent (?:obeys|follows|respects|observes|keeps|keeps to|complies with) the ({TIME}) rule",
        r"the time headway is at least \1",
    ),
    (rf"an? (?:safe|safety) ({_NOUN})(?= of )", r"a \1"),
    (rf"the agent {_KEEPS} a safe (?:distance|gap)", _which_distance),
    (rf"an? (minimum|maximum) ((?:[a-z-]+ ){{1,3}}?)of ((?:at \S+ )?)({AMOUNT})", _extreme),
    (rf"({_KEEPS}|restores?) ({BOUND}) (?:an? )?({SPACING}) (?:of )?({_NOUN})", r"\1 a \4 of \2 \3"),
    (
        rf"({doing('keep maintain leave')}) (?:(?:an? )?({SPACING}) (?:of )?({_NOUN})|an? ({_NOUN}) of ({SPACING}))",
        r"\1 a \3\4 of at least \2\5",
    ),
    (
        rf"the agent {MAYBE_DENIED}{_KEEPS} (?:an?|its|the) (?P<noun>{_NOUN})(?: of)? {_NEAR} {_TO} {_OTHER}",
        _spacing,
    ),
]
_BEING_NEAR: list[Rule] = [
    (rf"({_KEEPS} .+) between the agent and ({NEIGHBOUR})", r"\1 to \2"),
    (r"(?:nearer|more closely|closer) than", "closer than"),
    (rf"({doing('keep maintain leave')}) ({SPACING})(?= (?:to|from|behind) the vehicle)", r"\1 at least \2"),
    (
        rf"the agent (?:keeps|stays) (?:to|in|at|on) the lane centre (?:to )?within ({LENGTH})",
        r"the lateral offset is at most \1",
    ),
    (r"no closer than", "at least"),
    (r"(?:further|farther)(?: away)? than", "more than"),
    (rf"(closer) to ({NEIGHBOUR}|{_ANY}) than ({SPACING}|the rss safe distance)", r"closer than \3 to \2"),
    (
        rf"the agent (?:keeps|stays) (?:clear of|away from) ({NEIGHBOUR}|{_ANY}) by ((?:{LOWER}) {SPACING})",
        r"the agent keeps \2 from \1",
    ),
    (rf"the agent {_PLACED} {_NEAR} {_TO} {_OTHER}", _spacing),
    (rf"the agent {_PLACED} (?P<bound>closer than) (?P<size>the rss safe distance)(?! to| from| of)", _spacing),
    (
        rf"the agent {MAYBE_DENIED}{doing('keep stay remain')} (?P<bound>{LOWER}) (?P<size>{SPACING}) behind{END}",
        _spacing,
    ),
    (
        r"is (not |never )?following(?= (?:the vehicle ahead |a vehicle |another vehicle )?(?:at|with|closer|within))",
        lambda m: f"{'never ' if m[1] else ''}follows",
    ),
    (
        rf"the agent {MAYBE_DENIED}(?:follows?|tailgates?|approach(?:es)?(?= the vehicle ahead))(?: the vehicle "
        rf"ahead| a vehicle| another vehicle)?"
        rf"(?: at| with| by)?(?: an? (?P<noun>{_NOUN})(?: of)?)? {_NEAR}",
        _spacing,
    ),
    (
        rf"the agent {MAYBE_DENIED}drives? with an? (?P<noun>{_NOUN})(?: of)? {_NEAR}(?: {_TO} {_OTHER})?",
        _spacing,
    ),
    (
        rf"{CLAUSE}(?P<other>the vehicle (?P<side>ahead|behind)(?: {SIDE_LANE})?) (?:is(?: (?P<never>not|never))?"
        rf"|{MAYBE_DENIED}(?:gets?|comes?)) "
        rf"{_NEAR}(?: away| (?P=side)| (?:of|from|to) the agent)?",
        _spacing,
    ),
    (
        rf"the agent {_PLACED} (?P<bound>within|{BOUND}) (?P<size>{LENGTH}) (?:of|from|off) the lane centre",
        lambda m: (
            f"the lateral offset {being(m['denial'] or m['never'])} {m['bound'].replace('within', 'at most')} "
            f"{m['size']}"
        ),
    ),
    (
        rf"the agent {MAYBE_DENIED}(?:deviates?|drifts?|strays?)(?: from the lane centre(?: by)? ({BOUND}) ({LENGTH})"
        rf"|(?: by)? ({BOUND}) ({LENGTH}) from the lane centre)",
        lambda m: f"the lateral offset {being(m['denial'])} {m[2] or m[4]} {m[3] or m[5]}",
    ),
    (rf"{_CLOSES}{END}", "the closing speed ahead is above 0 m/s"),
    (rf"{_CLOSES} (?:at|with) a (?:closing|relative) speed(?: of)?(?= (?:{BOUND}) )", "the closing speed ahead is"),
    (
        rf"the agent (?:closes|is closing) (?:in )?on the vehicle ahead (?:at|by)(?= (?:{BOUND}) )",
        "the closing speed ahead is",
    ),
]
_PRESENCE: list[Rule] = [
    (r"the agent is in the (left|right) lane$", _which_lane),
    (
        rf"the (?:road|lane) is (free|clear|empty) ((?:for|within) (?:at least |the next )?{LENGTH}) ahead",
        r"the road ahead is \1 \2",
    ),
    (r"the (?:road|lane|agent's lane) ahead(?= is)|the agent's lane(?= is)", "the road ahead"),
    (rf"the (?:(?:left|right|target) lane|road ahead) is (?:free|clear|empty|occupied){END}", _how_far),
    (
        rf"the (?:(left|right|target) lane|road ahead) is (free|clear|empty|occupied) (?:for|within)(?: at least"
        rf"| more than| the next)? ({LENGTH})",
        lambda m: (
            f"{'a' if m[2] == 'occupied' else 'no'} vehicle is {f'in the {m[1]} lane' if m[1] else 'ahead'} "
            f"within {m[3]}"
        ),
    ),
    (r"(?:there (?:is|are)|the agent has) (?:not any|no other|no)(?: other)? vehicles?", "no vehicle is"),
    (r"(?:there is|the agent has) (?:a|another|at least 1) vehicle", "a vehicle is"),
    (r"(?:there is )?(?:nobody|no 1|nothing)(?: is)?(?= ahead| behind| within)", "no vehicle is"),
    (r"the agent is (?:beside|alongside|next to) (?:a|another) vehicle", "a vehicle is alongside"),
    (r"there is no(?: other)? traffic(?= ahead| behind| within)", "no vehicle is"),
    (rf"(no vehicle is (?:ahead|behind)) for(?: the next| at least)?(?= {LENGTH})", r"\1 within"),
    (rf"the (?:nearest|closest) vehicle is ((?:{BOUND}|within) {LENGTH})(?: away)?", r"the clearance is \1"),
    (r"(vehicle(?: is)?(?: within \S+ \S+)? (?:to|on) the (?:left|right)) (?:side )?of the agent", r"\1"),
    (r"there (?:is|are) not (?:a|any|another) vehicles?", "no vehicle is"),
    (rf"(vehicle is) (ahead|behind) ((?:{BOUND}|within|closer than) {LENGTH}) (?:\2|away)", r"\1 \2 \3"),
    (r"there are(?: other)? vehicles", "a vehicle is"),
    (
        rf"(a|another|no) vehicle (?:is following|follows) the agent(?:{END}|(?= within)"
        rf"| at(?= (?:less than|at most) {LENGTH}))",
        r"\1 vehicle is behind",
    ),
    (r"no (?:other )?vehicles are", "no vehicle is"),
    (rf"{CLAUSE}(a|no) vehicle(?= ahead| behind| within)(?!.* (?:is|brakes|cuts|exists)(?!\S))", r"\1 vehicle is"),
    (
        r"(a|no|the) vehicle (ahead|behind) (?:is present|exists)",
        lambda m: f"{m[1].replace('the', 'a')} vehicle is {m[2]}",
    ),
    (r"(a|no|another) vehicle (?:approaches|is approaching) from behind$", r"\1 faster vehicle is behind"),
    (r"(?:there is )?(?:a|another) faster vehicle (?:is )?behind$", "the closing speed behind is above 0 m/s"),
    (r"(a|no) vehicle (ahead|behind) is(?= within| closer| less)", r"\1 vehicle is \2"),
    (
        r"(vehicle is(?: ahead| behind)?) (?:present|detected|driving|travell?ing)(?= ahead| behind| within| in "
        r"| alongside|$)",
        r"\1",
    ),
    (rf"{CLAUSE}a vehicle ahead(?= brakes| slows| decelerates| stops)", "the vehicle ahead"),
    (
        rf"(?:there is )?a (slower|{STATIONARY}) vehicle (?:is )?(?:(within {LENGTH}) )?ahead(?: (within {LENGTH}))?"
        rf"(?: in its own lane)?{END}",
        _described,
    ),
    (
        rf"(?<!.)the agent (?:follows|is following) (?:a vehicle(?: ahead)?|another vehicle|the vehicle ahead) "
        rf"at(?: a speed(?: of)?)? ((?:{BOUND}) {SPEED})$",
        r"the agent is following a vehicle and the speed is \1",
    ),
    (r"the agent (?:is|gets) cut off(?: by (?:a|another) vehicle)?", "a vehicle cuts in"),
    (rf"the agent is (?:driving |stuck )?behind (?:a|another) vehicle{END}", "the agent is following a vehicle"),
    (
        rf"(cuts? in|merges(?: in)?(?= ahead)|cuts into the agent's lane)(?: ahead)?(?: at| with)?"
        rf"(?: an? (?P<noun>{_NOUN})(?: of)?)? {_NEAR}(?: ahead| away| (?:of|from|to) the agent)?",
        _cut_in,
    ),
    (
        r"the agent (?:is following|follows|is (?:driving |stuck )?behind) a slower (?:lead )?vehicle(?: ahead)?",
        "( the agent is following a vehicle and the speed of the vehicle ahead is below the speed )",
    ),
]
_KIND = r"(?: (?:to|the|vehicle|ahead|behind|in|left|right|target|lane))*"
_COMPARED = r"(?: (?!for |within |and |or |last |unless |until |while |times |the )[a-z]+)+"
BY_UNIT: list[Rule] = [
    (
        rf"the ((?:average |mean )?)(?:gap|distance)(?={_KIND}{_COMPARED} (?:{NUMBER} and )?{TIME})",
        r"the \1time headway",
    ),
    (rf"the ((?:average |mean )?)headway(?={_KIND}{_COMPARED} (?:{NUMBER} and )?{LENGTH})", r"the \1gap"),
]
DISTANCES = [*_KEEPING, *_BEING_NEAR, *_PRESENCE]
