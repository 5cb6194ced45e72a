"""Turns of phrase that compare a quantity without naming it first: "never drives faster than 130 km/h"."""

import re

from roadworthy.core.units import NUMBER, read_number
from roadworthy.language.wording.distances import STANDING
from roadworthy.language.wording.patterns import (
    ACCELERATION,
    AMOUNT,
    BOUND,
    CLAUSE,
    DENIAL,
    END,
    EXTREMES,
    IS,
    LOWER,
    MAYBE_DENIED,
    MEASURES,
    NEIGHBOUR,
    QUANTITY,
    SPEED,
    TIME,
    UPPER,
    Rule,
    being,
    doing,
)

_MEASURE = rf"(?:(?:{EXTREMES}) )?(?:{MEASURES})(?: (?:{MEASURES}|offset|to|collision|the|vehicle|ahead|behind))*"
_OTHER_SPEED = rf"the speed limit|the speed of {NEIGHBOUR}"
_MOVES = doing("drive travel go move cruise")
_MARGIN = rf"({SPEED}|{NUMBER} %)"
_SPACINGS = "(?:time )?(?:headway|gap)|distance|ttc|time to collision"


def _pace(match: re.Match[str]) -> str:
    speed = "the speed" if match["who"] == "the agent" else f"the speed of {match['who']}"
    relation = {"faster than": "above", "slower than": "below"}.get(match["way"], match["way"])
    return f"{speed} {being(match['denial'] or match['never'])} {relation}"


def _beyond(reference: str, margin: str, sign: int = 1) -> str:
    if not margin.endswith("%"):
        return f"{reference} {'plus' if sign > 0 else 'minus'} {margin}"
    factor = 1 + sign * read_number(margin[:-2]) / 100
    if re.fullmatch(AMOUNT, reference):
        number, unit = reference.rsplit(" ", 1)
        return f"{read_number(number) * factor:.12f} {unit}"
    return f"{factor:.12f} times {reference}"


def _by_margin(match: re.Match[str]) -> str:
    """As in "more than 5 m/s below the limit", which is below the limit minus 5 m/s."""
    bound, margin, way, reference = match.groups()
    sign = 1 if way in ("above", "over", "faster than") else -1
    mirrored = {"more than": "below", "at least": "at most", "at most": "at least", "less than": "above"}
    reference = {"the agent": "the speed"}.get(reference, re.sub(f"^(?={NEIGHBOUR})", "the speed of ", reference))
    return f"{bound.replace('more than', 'above') if sign > 0 else mirrored[bound]} {_beyond(reference, margin, sign)}"


_SPEEDS: list[Rule] = [
    (r"(?:the )?speed limit of (?=\d)(\S+ \S+)", r"\1"),
    (
        r"^the speed limit is (?:(?:never|not) (?:exceeded|violated|broken)|respected|obeyed|observed)",
        "the speed is at most the speed limit",
    ),
    (rf"^an? ({_MEASURE}) of ({AMOUNT}) is (never|not) exceeded", r"the \1 is \3 above \2"),
    (
        r"the agent (?:obeys|respects|observes|keeps to|adheres to|sticks to|complies with|(?:stays|remains"
        r"|drives|keeps)"
        rf" within)(?= the speed limit| {SPEED}(?! of))|the speed {IS} within(?= the speed limit)",
        "the speed is at most",
    ),
    (rf"({doing('break violate')}) the speed limit", "exceeds the speed limit"),
    (rf"the agent ({DENIAL}) speeds?{END}", r"the agent \1 exceeds the speed limit"),
    (r"the agent is speeding(?! up)", "the agent exceeds the speed limit"),
    ("does not exceeds", "does not exceed"),
    (
        rf"the agent ((?:{DENIAL} )?exceeds?) (?:an?|the) (?:maximum )?({_MEASURE}) of (?:at most )?(?={NUMBER})(\S+)",
        r"the \2 \1 \3",
    ),
    (rf"the agent ((?:{DENIAL} )?exceeds?)(?= {_OTHER_SPEED}| {SPEED})", r"the speed \1"),
    (
        rf"(exceeds?) ({_OTHER_SPEED}|{AMOUNT}) by more than ({AMOUNT}|{NUMBER} %(?! of))",
        lambda m: f"{m[1]} {_beyond(m[2], m[3])}",
    ),
    (
        rf"(?<!not )(?<!never )exceeds ({_OTHER_SPEED}) by at most {_MARGIN}(?! of)",
        lambda m: f"is at most {_beyond(m[1], m[2])}",
    ),
    (
        rf"(at most|at least|more than|less than) {_MARGIN} (above|over|faster than|below|under|slower than) "
        rf"({_OTHER_SPEED}|{NEIGHBOUR}|the agent)",
        _by_margin,
    ),
    (
        rf"({NUMBER}) % of ({_OTHER_SPEED}|the rss safe distance)",
        lambda m: f"{read_number(m[1]) / 100:.12f} times {m[2]}",
    ),
    (r"(half|twice)(?: of)?(?= the (?:speed|rss))", lambda m: "0.5 times" if m[1] == "half" else "2 times"),
    (
        rf"the agent ({DENIAL}) {doing('drop fall go')} (below|under) an? ({_MEASURE}) of",
        lambda m: f"the {m[3]} {being(m[1])} below",
    ),
    (
        rf"the agent ({DENIAL}) {doing('drop fall slow')}(?: down)?(?: to)?(?= (?:{UPPER}) {SPEED})",
        r"the agent \1 drives",
    ),
    (
        rf"{CLAUSE}(?P<who>the agent|{NEIGHBOUR}) (?:{MAYBE_DENIED}(?:{_MOVES}|{doing('stay remain keep')})"
        r"|is(?: (?P<never>not|never))?(?: (?:driving|travell?ing|going|moving|cruising))?)"
        r"(?: (?:at|with)(?: a speed(?: of)?| speeds(?: of)?)?)? "
        rf"(?P<way>faster than|slower than|(?:{BOUND})(?= (?:\S+ times )?the speed| {SPEED})"
        rf"|between(?= {NUMBER}(?: \S+)? and {SPEED}))",
        _pace,
    ),
    (
        rf"(the speed(?: of {NEIGHBOUR})? is(?: not| never)? (?:{BOUND})) (?:that of )?(?:the agent(?: 's)?"
        rf"|({NEIGHBOUR})(?: 's)?)",
        lambda m: f"{m[1]} the speed of {m[2]}" if m[2] else f"{m[1]} the speed",
    ),
    (
        r"(the speed(?: of the vehicle \S+)? is(?: not| never)?) (faster|slower) than",
        lambda m: f"{m[1]} {'above' if m[2] == 'faster' else 'below'}",
    ),
    (
        rf"{CLAUSE}({NEIGHBOUR}) (?:is stationary|is stopped|is standing still|stands still|is at a standstill"
        rf"|has stopped)",
        rf"the speed of \1 {STANDING}",
    ),
    (
        rf"the vehicle ahead (?:slows|slows down|brakes|decelerates)(?: to)?(?= (?:{UPPER}) {SPEED})",
        "the speed of the vehicle ahead drops to",
    ),
    (
        r"the vehicle ahead (?:stops|comes to a (?:stop|standstill|halt))",
        "the speed of the vehicle ahead drops to 0.1 m/s",
    ),
    (
        rf"the agent ({DENIAL}) overtakes?(?: (?:another|any|any other|a|other) vehicles?)?{END}",
        "not ( the agent passes on the left or the agent passes on the right )",
    ),
    (
        rf"the agent overtakes(?: (?:another|a) vehicle)?(?:{END}|(?= within))",
        "( the agent passes on the left or the agent passes on the right )",
    ),
    (
        r"the agent (?:only (?:overtakes|passes)(?: other vehicles)?|(?:overtakes|passes)(?: other vehicles)? only) "
        r"on the (left|right)$",
        lambda m: f"the agent does not pass on the {'right' if m[1] == 'left' else 'left'}",
    ),
    (
        rf"({doing('perform make execute')}) an? overtak(?:e|ing)(?: manoeuvre| maneuver)?",
        lambda m: "overtakes" if m[1].endswith("s") else "overtake",
    ),
    (r"while the agent is driving$", ""),
    (r"(?:there is )?a cut-in(?: occurs| happens)?$", "a vehicle cuts in"),
    (
        r"(?:the agent (?:drives|is driving|acts|is in control|is (?:evaluated|tested|run|simulated|deployed)|runs"
        r"|operates|is operating|is active|is engaged|takes an action|selects an action|chooses an action|makes a "
        r"decision)"
        r"(?: normally| autonomously| in traffic| through traffic| (?:a|an|1|the) (?:full |whole )?episode)?"
        r"|(?:the|an?) (?:episode|simulation|scenario|test) (?:runs|is run|is running|is executed|is simulated"
        r"|starts running|is played)|(?:i|we) run the (?:agent|simulation|scenario|test))$",
        "the agent decides",
    ),
    (rf"the agent is (?:moving|in motion){END}", "the agent does not stop"),
]
_REACHING: list[Rule] = [
    (rf"(restores|regains|recovers|re-establishes) an? ({AMOUNT}) ({_SPACINGS})", r"\1 a \3 of \2"),
    (
        rf"the agent (?:restores|regains|recovers|re-establishes|increases|opens) (?:an?|the|its) ((?:{_SPACINGS})"
        rf"(?: to {NEIGHBOUR})?) "
        rf"(?:of|to) (?:(at least|more than|above) )?({AMOUNT})(?= within)",
        lambda m: f"the {m[1]} is {m[2] or 'at least'} {m[3]}",
    ),
    (
        r"the agent (?:returns|gets back|drops back|slows down|slows)(?: to)? (below|under|at most) the speed "
        r"limit(?= within)",
        r"the speed is \1 the speed limit",
    ),
    (
        rf"the (deceleration|acceleration) reaches (?:at least )?({ACCELERATION})(?= within)",
        lambda m: m[0] if "-" in m[2] else f"the {m[1]} is at least {m[2]}",
    ),
    (rf"the agent (?:responds|reacts) (within {TIME}) by braking", r"the agent brakes \1"),
    (rf"the agent (?:is|gets) back to an? ({AMOUNT}) ({_SPACINGS})(?= within)", r"the \2 is at least \1"),
    (r"the agent (?:is|gets) back in (?:its|a|the) lane", "the agent is settled in its lane"),
    (r"(?:recovers|is restored|comes back|goes back|gets back|is back|increases back)(?: up)?(?: to)?", "returns to"),
    (
        rf"(the (?:{_SPACINGS})(?: to {NEIGHBOUR})?) (?:returns to|reaches) (?={AMOUNT} within)(\S+)",
        r"\1 is at least \2",
    ),
    (
        rf"the (?:agent (?:reaches|accelerates(?: back)? to|rises to|speeds up to|returns to|regains|resumes)"
        rf"(?: a speed of)?|speed reaches) "
        rf"(?:(at least|more than|above) )?({SPEED})(?= within)",
        lambda m: f"the speed is {m[1] or 'at least'} {m[2]}",
    ),
    (
        rf"the agent (?:slows|slows down|brakes|decelerates|reduces (?:its )?speed)(?: to(?: ({UPPER}))?| (below)) "
        rf"({SPEED})(?= within)",
        lambda m: f"the speed is {m[1] or m[2] or 'at most'} {m[3]}",
    ),
    (
        r"the agent (?:moves off|drives off|pulls away|starts moving|resumes driving)(?: again)?(?= within)",
        "the speed is above 0.1 m/s",
    ),
]
_BRAKING: list[Rule] = [
    (
        rf"({doing('perform make execute apply')}) (?:an? )?(?:braking(?: manoeuvre| maneuver)?|deceleration)(?: of"
        rf"| at| with)?(?= (?:{BOUND}) {ACCELERATION})",
        lambda m: "brakes at" if m[1].endswith("s") else "brake at",
    ),
    (
        rf"({doing('apply use')}) ((?:{BOUND}) {ACCELERATION}) of (?:braking|deceleration)",
        lambda m: f"{'brakes' if m[1].endswith('s') else 'brake'} at {m[2]}",
    ),
    (rf"the vehicle ahead has a deceleration(?: of)?(?= (?:{BOUND}) )", "the deceleration of the vehicle ahead is"),
    (
        rf"(brakes?|decelerates?|accelerates?) (?:at|with) an? (?:rate|deceleration|acceleration)(?: of)?"
        rf"(?= (?:{BOUND}) )",
        r"\1 at",
    ),
    (
        rf"^(?:hard |harsh |emergency )?braking(?: of| at)? (?:more than|above|over) ({ACCELERATION})"
        rf"(?: occurs| happens)?(?= (?:{UPPER}) (?:once|twice|{NUMBER} times) )",
        r"the deceleration is above \1",
    ),
    (rf"(brakes?|decelerates?|accelerates?) faster than(?= {ACCELERATION})", r"\1 more than"),
    (
        rf"(?:the vehicle behind (?:{DENIAL} (?:brakes?|decelerates?)|is (?:not|never) forced to (?:brake|decelerate))"
        rf"|the agent {DENIAL} (?:forces?|causes?|makes?) the vehicle behind (?:to )?(?:brake|decelerate))(?: at| by"
        rf"| with)? more than",
        "the braking forced on the follower is at most",
    ),
    (r"the vehicle behind is forced to brake(?: at| with)? at most", "the braking forced on the follower is at most"),
]
_LIMITS: list[Rule] = [
    (
        rf"the agent {MAYBE_DENIED}(?:{doing('keep maintain hold leave have')}|(?:drives?|travels?) (?:at|with)) "
        rf"(?:(?:an?|its|the) )?(?P<measure>{_MEASURE})(?: of| at)? (?P<bound>{BOUND}|between|within)",
        lambda m: f"the {m['measure']} {being(m['denial'])} {m['bound']}",
    ),
    (rf"the agent avoids (?:an? )?({_MEASURE})s?(?: of)? ({BOUND})", r"the \1 is never \2"),
    (rf"({QUANTITY}) peaks at(?= (?:{UPPER}) )", r"\1 is"),
    (rf"(the (?:{_SPACINGS})) reaches(?= at most {AMOUNT}$)", r"\1 drops to"),
    (
        rf"the vehicle behind has an? ((?:time )?headway|gap|ttc|time to collision)(?: of)?(?= (?:{BOUND}) )",
        r"the \1 behind is",
    ),
    (rf"the agent limits (?:its|the) ({_MEASURE}) to(?: at most)?", r"the \1 is at most"),
    (rf"the agent (?:keeps|maintains|holds) ({BOUND}|between(?: {NUMBER} and)?)(?= {SPEED})", r"the speed is \1"),
    (
        rf"the agent ({DENIAL}) {doing('apply use reach experience produce')} (?:an? )?({_MEASURE})(?: of)? ({LOWER})",
        lambda m: f"the {m[2]} {being(m[1])} {m[3]}",
    ),
    (
        rf"^the (minimum|maximum) ({_MEASURE}) is ({AMOUNT})$",
        lambda m: f"the {m[2]} is at {'least' if m[1] == 'minimum' else 'most'} {m[3]}",
    ),
    # An extreme is on the wrong side of a limit just if some tick is.
    (
        rf"^the (?:maximum|peak|highest|top) (?!.*average)(.+? (?:{IS} (?:{UPPER}|within)|{DENIAL} exceeds?"
        rf"|is (?:never|not) (?:above|more than)))",
        r"the \1",
    ),
    (
        rf"^the (?:minimum|lowest|smallest) (?!.*average)(.+? (?:{IS} (?:{LOWER})|exceeds|{DENIAL} "
        rf"{doing('drop fall go')} below|is (?:never|not) "
        rf"(?:below|less than)))",
        r"the \1",
    ),
    (
        rf"the absolute acceleration (?:{IS} (?:{UPPER})|{DENIAL} exceeds?|is (?:never|not) (?:above|more than)) "
        rf"({ACCELERATION}){END}",
        r"the acceleration is within ± \1",
    ),
    (
        rf"({QUANTITY}) (?:{IS} (?:within|between|at most)|{DENIAL} exceeds?) ± ({AMOUNT})(?! of)",
        r"\1 is between -\2 and \2",
    ),
    (
        rf"the agent (?:stays|remains|keeps|drives) (within {SPEED} of) (the speed limit|{SPEED}|{NEIGHBOUR})",
        lambda m: f"the speed is {m[1]} {re.sub('^the vehicle', 'the speed of the vehicle', m[2])}",
    ),
    (rf"within ± (?={AMOUNT} of )(\S+)", r"within \1"),
    (r"(?<=\w )(is|stays|remains) at (at least|at most)", r"\1 \2"),
]
IDIOMS = [*_REACHING, *_SPEEDS, *_BRAKING, *_LIMITS]
