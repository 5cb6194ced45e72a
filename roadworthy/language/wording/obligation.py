"""From "shall", "is not allowed to" and other orders of words to plain statements in the present."""

import re

from roadworthy.core.units import NUMBER
from roadworthy.language.wording.coordination import with_subjects
from roadworthy.language.wording.patterns import (
    BARE,
    BOUND,
    CLAUSE,
    EXTREMES,
    FINITE,
    GERUND,
    MEASURES,
    MODAL,
    NEIGHBOUR,
    QUANTITY,
    SPEED,
    TIME,
    VERBS,
    Rule,
    present,
)

_EPISODE = "(?:episode|scenario|simulation|drive|test|journey|trip)"
# These say no more than a Then does by itself, unless a passing trigger narrows it to one decision.
ALL_ALONG = (
    rf"at all times|at (?:any|every) (?:point in time|time step|timestep|time|point|moment|instant|step)"
    rf"|(?:throughout|during|for the (?:whole |entire |full )?duration of) the (?:whole |entire )?{_EPISODE}"
    rf"|(?:for|over) the (?:whole|entire) {_EPISODE}|all the time|the whole time|throughout$"
)
_NEVER = r"at no (?:time|point|moment)|under no circumstances?|in no case"
_SUBJECT = rf"the agent|{NEIGHBOUR}|{QUANTITY}"
_FORBIDDEN = r"(?:is|are) (?:(?:not|never) (?:allowed|permitted|supposed)|forbidden) to"
_CAN = r"(?:may|can|is (?:allowed|permitted) to)"
_BASE = {present(verb): verb for verb in VERBS.values()}
_SHARE = rf"(?:(?:{BOUND}) )?{NUMBER} % of (?:all |the )?(?:episodes|time)"
_ONGOING = "cutting|slowing|decelerating|leaving|exceeding|maintaining|keeping|violating|approaching|overtaking|passing"
_STATES = "following|going|driving|travell?ing|moving|changing|braking|accelerating|decelerating|approaching"


def _denied(match: re.Match[str]) -> str:
    verb = VERBS.get(match[1]) or _BASE.get(match[1], match[1])
    return f"never {present(verb)}"


_FRONTED: list[Rule] = [
    (
        rf"^(?:it {MODAL} be (?:ensured|guaranteed)|it is (?:required|expected)|(?:the agent (?:{MODAL} )?)?"
        rf"(?:ensures?|guarantees?|makes? sure)|verify|check) that",
        "",
    ),
    (
        rf"^it (?:is (?:forbidden|not allowed)|{MODAL} (?:not|never) happen|never happens) that ({_SUBJECT}) "
        rf"({FINITE})((?: (?!and |or )\S+)*)$",
        r"\1 shall never \2\3",
    ),
    (r"^it is (?:forbidden|not allowed|not permitted) for the agent to", "the agent shall never"),
    (
        rf"^the agent (?:{MODAL} (?:not|never)|does not|never) (?:lets?|allows?) (?:the|its) (.+?)(?: to)? ({BARE})",
        r"the \1 shall never \2",
    ),
    (rf"^(?:at|for) (?:speeds|a speed)(?: of)? ((?:{BOUND}) {SPEED})(?= the )", r"while the speed is \1"),
    (r"^(?:always|at all times) (.+)", r"\1"),
    (rf"^({_SUBJECT}) {_CAN} (.+) but (?:never|not) (for (?:more|longer) than {TIME}.*)", r"\1 shall never \2 \3"),
    (rf"^(?:{_NEVER}|never) (?:{MODAL}|may|does) (?:the )?(.+?) ({BARE})", r"the \1 shall never \2"),
    (rf"^(?:{_NEVER}|never) is ({_SUBJECT})", r"\1 is never"),
    (rf"^(?:{_NEVER}) ({_SUBJECT}) (?:{MODAL} )?(\S+)", lambda m: f"{m[1]} shall never {_BASE.get(m[2], m[2])}"),
    (
        rf"^((?:in|for) {_SHARE}|within {TIME}(?! of| after)|for the next {TIME}|on average|in (?:every|each|all) "
        rf"episodes?) (.+)",
        r"\2 \1",
    ),
    (rf"^(?:does|{MODAL}|may) (the agent) (.+ in {_SHARE})$", r"\1 \2"),
    (
        rf"^({QUANTITY}) and (?:the )?((?:lateral )?(?:{MEASURES})(?: (?:{MEASURES}|to|collision))*)(?: both)? "
        rf"({MODAL} (?:(?! and | or |within|%| per ).)+)$",
        lambda m: m[0] if re.search(EXTREMES + "|lateral", m[1]) else f"{m[1]} {m[3]} and the {m[2]} {m[3]}",
    ),
    (
        r"^(the agent (?:\S+ )?(?:keeps?|maintains?|has|have|drives?)) on average (an? .+|(?:faster|slower|at) .+ "
        r"(?:km/h|m/s|mph))$",
        r"\1 \2 on average",
    ),
    (rf"^({_SHARE}) (the .+)", lambda m: f"{m[2]} {'for' if m[1].endswith('time') else 'in'} {m[1]}"),
]
_WHILE: list[Rule] = [
    (
        rf"^({GERUND}(?: \S+)*?) (?:is|{MODAL} be) (?:forbidden|prohibited|avoided|(?:not|never) (?:allowed"
        rf"|permitted))$",
        r"the agent avoids \1",
    ),
    (rf"^(?:there (?:is|{MODAL} be) )?no (?={GERUND} |{GERUND}$)(\S+)", r"the agent avoids \1"),
    (r"(?:during|throughout) (?:(?:a|any|the|each|every) lane change|(?:all )?lane changes)", "while changing lane"),
    (rf"when(?= (?:{_STATES})(?!\S))", "while"),
    (
        rf"^(the (?!agent).+ (?:{BOUND}) .+) at (?:speeds|a speed)(?: of)? ((?:{BOUND}) {SPEED})$",
        r"\1 while the speed is \2",
    ),
    (r"while changing lanes", "while changing lane"),
    (r"while following(?= the agent(?!\S)| the (?!vehicle)|$)", "while following a vehicle"),
    (rf"^({QUANTITY}) (while (?:(?!is )\S+ )+?)((?:{MODAL}|does|never|{FINITE}) (?:(?! and | or ).)+)$", r"\1 \3 \2"),
    (
        rf"^(while (?:(?! and | or ).)+?) ((?:the agent|{QUANTITY}) (?:{MODAL}|does|never|{FINITE})"
        rf"(?: (?!and |or )\S+)+)$",
        r"\2 \1",
    ),
    (
        rf"(?<!collide )(?<!collides )(?<!collided )while (changing lane)|while ((?!changing)(?:{_STATES})|stationary)",
        r"while the agent is \1\2",
    ),
    (rf"(?<!.)(?:while (the agent is)|({_STATES})(?! distance| time| gap))", lambda m: m[1] or f"the agent is {m[2]}"),
]
_MODALS: list[Rule] = [
    (r"(?:do|does) never", "does not"),
    (r"(?<!to )do not", "does not"),
    (r"cannot|ca not|can not|can never|may not|may never|wo not", "shall not"),
    (rf"either(?= {BARE} | {FINITE} )", ""),
    (rf"^({QUANTITY}) it(?= is | {MODAL} )", r"\1"),
    (r"(the agent) not", r"\1 does not"),
    (r"(shall|must|should)( not| never)? to", r"\1\2"),
    (r"(?:manages? to|successfully|safely)(?= stops? | avoid| arrive| reach| comes? to)", ""),
    (r"(?<!not )(?:always|consistently|constantly|also)|(?<=not )ever|(?<=never )ever", ""),
    (rf"{_CAN}(?: only)?(?= .*(?:for|by|brake|decelerate|be|at|drive|go|lanes?) at most )", "shall"),
    (r"^.+$|.+", with_subjects),
    (rf"(?:(?:{MODAL} )?(?:avoids?|refrains? from)|is (?:prohibited|forbidden) from) ({GERUND})", _denied),
    (rf"(?:{MODAL} (?:not|never|{_NEVER})|{_FORBIDDEN}|does not (?:have|need) to) (\S+)", _denied),
    (rf"{MODAL}(?: at all times)? (\S+)", lambda m: m[1] if re.fullmatch(FINITE, m[1]) else present(m[1])),
    (rf"does not ({FINITE})", lambda m: f"does not {_BASE.get(m[1], m[1])}"),
    (rf"{CLAUSE}({_SUBJECT}|a vehicle)( never)? ({BARE})", lambda m: f"{m[1]}{m[2] or ''} {present(m[3])}"),
    (r"never is", "is never"),
    (r"is (not |never )?driven(?= faster| slower| at| above| below)", lambda m: f"{'never ' if m[1] else ''}drives"),
    (rf"is (not |never )?({_ONGOING})", lambda m: f"{'never ' if m[1] else ''}{present(VERBS[m[2]])}"),
    (rf"is (?:kept|maintained|held)(?: at)?(?= (?:{BOUND}|between|within))", "is"),
    (rf"(?:lies|keeps)(?= (?:below|above|under|over|between|within) {NUMBER}(?! \S+ (?:of|to|from|behind)))", "stays"),
    (rf"(?<!not )(?:{ALL_ALONG})", ""),
    (
        rf"{CLAUSE}({QUANTITY})(?<! of)(?<! to)(?<! in) ({BOUND}|between(?! 2 [a-z]{{3}}))(?= {NUMBER}| the )",
        r"\1 is \2",
    ),
]
OBLIGATION = [*_FRONTED, *_WHILE, *_MODALS]
