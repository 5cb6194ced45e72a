"""One way to write each unit, sign, name and limit. These rules come first."""

import re

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER
from roadworthy.language.wording.patterns import (
    ACCELERATION,
    AMOUNT,
    BOUND,
    CLAUSE,
    EXTREMES,
    MEASURES,
    NEIGHBOUR,
    SPEED,
    TIME,
    Rule,
    any_of,
)
from roadworthy.language.wording.synonyms import NAMES
from roadworthy.language.words import SYMBOLS

_UNIT = any_of(map(re.escape, SYMBOLS))
_VEHICLE = "(?:vehicle|car)"
_ROLES = rf"ego(?:-vehicle)?|agent|leader|follower|(?:lead|leading|preceding|front|rear|host|subject) {_VEHICLE}"
_NOUNS = (
    rf"{MEASURES}|{EXTREMES}|thw|time-to-collision|longitudinal|velocity|following distance|rss|number|probability"
    rf"|(?:collision|crash|accident|success|at-fault collision) (?:rate|probability)|{_VEHICLE} (?:ahead"
    rf"|in front|behind)"
)
_OWNED = rf"(?:{EXTREMES}|{MEASURES}|top|braking|collision rate|success rate)"
_NO_LIMIT = rf"(?! {AMOUNT}| than | the speed| the rss)"  # "or above 30 m/s" starts another comparison
_COUNTED = rf"{NUMBER}(?: %|(?: (?:times?|collisions?|lane changes?))?)"


def _within(match: re.Match[str]) -> str:
    """After a denial, "in less than 2 s" may say how long the act takes."""
    is_denied = re.search(r"\b(?:not|never)\b(?!.*(?:twice|times|changes))", match.string[: match.start()])
    return match[0] if is_denied and match[0].startswith("in ") else f"within {match[1]}"


def _from_the_start(match: re.Match[str]) -> str:
    """Only an arrival is timed from there. Any other window opens at each decision."""
    return match[1] if re.search("arriv|goal|destination", match.string) else match[0]


def _at_first(match: re.Match[str]) -> str:
    """Without a denial, it could mean once in that time."""
    is_denied = re.search(r"\b(?:no|not|never)\b", match.string) and not re.search(
        "%| and | or |except|times", match.string
    )
    return f"while the time since the start is at most {match[1]}" if is_denied else match[0]


def _whose(_: re.Match[str]) -> str:
    raise RoadworthyError(
        "This could be the agent's or the other vehicle's. Write \"the agent's\" or \"the leader's\"."
    )


_SIGNS: list[Rule] = [
    (rf"(?:({NUMBER}) [x\u00d7*] )?10 \^ (-?\d\d?)", lambda m: f"{m[1] or 1}e{m[2]}"),
    (r"(\d+)-(?=[a-z])(\S+)", r"\1 \2"),
    (
        rf"({NUMBER}|per|every) (?:- )?(?:(consecutive|continuous|straight) )?({_UNIT})",
        lambda m: f"{m[1]} {SYMBOLS[m[3]]}{' in a row' if m[2] else ''}",
    ),
    (r"> =|= >|≥", "at least"),
    (r"< =|= <|≤", "at most"),
    (r">", "above"),
    (r"<", "below"),
    (r"\+ / -|plus or minus|plus/minus", "±"),
    (r"&", "and"),
    (r"that vehicle 's", _whose),
    (
        r"(greater|more|higher|bigger|less|lower|smaller) or equal (?:than|to)",
        lambda m: "at most" if m[1] in ("less", "lower", "smaller") else "at least",
    ),
    (r"(?<!\d )max(?: \.)?|maximal", "maximum"),
    (r"(?<!\d )(?<!per )(?<!every )min(?: \.)?|minimal", "minimum"),
    (r"(ttc|thw|time to collision|time-to-collision|time headway) \( (?:ttc|thw) \)", r"\1"),
]
_ARTICLES: list[Rule] = [
    (rf"{CLAUSE}({_ROLES}|{_NOUNS})(?! (?:occurs?|of {NUMBER}))", r"the \1"),
    (
        rf"(to|of|with|from|behind|than|hits?|into|between|and|when|if) ({_ROLES}|{_VEHICLE} (?:ahead|in front)"
        rf"|lane cent(?:re|er))",
        r"\1 the \2",
    ),
    (r"(exceeds?|than|above|below|under|obeys?|respects?|keeps?|maintains?) (speed limit|rss)", r"\1 the \2"),
    (
        r"(keeps?|maintains?|leaves?|has|have) ((?:minimum |safe )?(?:distance|gap|headway|time headway|time gap))",
        r"\1 a \2",
    ),
    (r"by (ego|agent)", r"by the \1"),
    (r"(leaves?|on|off|reach(?:es)?) (road|goal|destination)(?! users?)", r"\1 the \2"),
    (rf"its (leader|follower|(?:lead|leading|preceding) {_VEHICLE})", r"the \1"),
    (r"(with|hits?|into) other (vehicle|car)", r"\1 another \2"),
]
_OWNERS: list[Rule] = [
    (r"no (?:crash|accident)", "no collision"),
    (
        rf"(no|{NUMBER}|between|of|any|all|without|avoids?|causes?|at-fault|side|rear-end|frontal) crashes|^crashes",
        lambda m: f"{m[1] or ''} collisions",
    ),
    (rf"({NUMBER}|at-fault|side|rear-end|frontal|the|of|without|any) (?:crash|accident)", r"\1 collision"),
    (r"(makes?|has|have|causes?) (?:crash|accident|collision)$", r"\1 a collision"),
    (r"(?:crash|accident|collision)[- ]free|free (?:of|from) collisions", "collision-free"),
    (
        rf"({NUMBER}|the|all|every|each|any|a|per|of|no|collision-free|successful) (?:test |simulation |simulated "
        rf")?run(s?)",
        r"\1 episode\2",
    ),
    (r"(a|any|no) (?:lead|leading|preceding) vehicle(?: ahead)?|(a|no) leader", r"\1\2 vehicle ahead"),
    (r"(to|from|behind|with) (?:a|any) vehicle (ahead|behind)", r"\1 the vehicle \2"),
    (r"the vehicle (ahead|behind) (?:in its own lane|(?:of )?it)", r"the vehicle \1"),
    (r"the (?:nearest|closest|next) vehicle (ahead|behind)", r"the vehicle \1"),
    (rf"(?:(?:(?<=the )|(?<=its ))({EXTREMES}) )(?:ego|agent|vehicle) (?={MEASURES})(\S+)", r"\1 \2"),
    (rf"(?:the agent(?: 's)?|its own|^its)(?= {_OWNED}(?!\S))", "the"),
    (
        rf"the ((?:(?:{EXTREMES}) )?(?:lateral )?(?:{MEASURES}|offset|time headway|collision rate)) of the agent",
        r"the \1",
    ),
    (rf"({NEIGHBOUR})(?: 's)? (speed|deceleration)", r"the \2 of \1"),
    (r"(?:in )?the agent (?:'s )?lane", lambda m: "in its own lane" if m[0].startswith("in ") else "the agent's lane"),
]
_QUANTITIES: list[Rule] = [
    (
        rf"(gap|distance|headway|ttc|time to collision|clearance|(?:closing|relative) speed) "
        rf"(?:from|with|towards?|between the agent and|between itself and|with respect to|relative to) ({NEIGHBOUR}"
        rf"|(?:any|all|the nearest"
        r"|other|another) [a-z ]*?vehicles?)",
        r"\1 to \2",
    ),
    (rf"(gap|distance|headway|ttc|time to collision) between ({NEIGHBOUR}) and the agent", r"\1 to \2"),
    (r"(gap|distance|headway|ttc|time to collision) between the (?:2 )?vehicles", r"\1"),
    (r"clearance (?=to the vehicle (?:ahead|behind))to", "gap to"),
    (
        r"(?:gap|distance|clearance) to (?:any other|any|another|(?:the |all |any )?(?:other|surrounding)|all|the "
        r"(?:nearest|closest)) vehicles?(?! ahead| behind| in the)",
        "clearance",
    ),
    (
        r"the (front|forward|rear) (gap|distance|time headway|headway|time gap|ttc)",
        lambda m: f"the {m[2]} {'behind' if m[1] == 'rear' else 'ahead'}",
    ),
    (r"the (average|mean) distance (?:to the vehicle )?ahead", "the average gap"),
    (r"(?:lateral )?(?:offset|deviation|distance|error|position error) (?:from|to) the lane centre", "lateral offset"),
    (r"the braking forced on the vehicle behind", "the braking forced on the follower"),
    (
        r"the deceleration (?:of|imposed on|forced on|induced in) the vehicle behind",
        "the braking forced on the follower",
    ),
    (
        rf"(?:the |^)((?:(?:{EXTREMES}) )?)braking(?= (?:is|shall|must|should|never|does|stays|remains) )",
        r"the \1deceleration",
    ),
    (r"(?:absolute value|magnitude) of (?:the |its )?((?:lateral )?\S+)", r"absolute \1"),
    (r"((?:lateral )?(?:acceleration|jerk)) magnitude", r"absolute \1"),
    (r"absolute (lateral \S+|jerk|deceleration)", r"\1"),
    (r"(cuts?|cutting) ahead", r"\1 in"),
    (
        r"(?:an?|the) (?:minimum )?(?:safe|safety) (?:longitudinal )?(?:distance|gap) (?:as )?(?:defined|required"
        r"|given|specified|prescribed) (?:by|in) (?:the )?rss(?: model)?",
        "the rss safe distance",
    ),
    (
        r"(?:an?|the) (?:safe|safety) (?:distance|gap) (?:according to|under|per) (?:the )?rss(?: model)?",
        "the rss safe distance",
    ),
    (
        r"the rss(?: model| rule| envelope| safety envelope| constraint| safety margin)?(?! [a-z]+ distance| safe"
        r"| response| acc| mini| maxi| violation)",
        "the rss safe distance",
    ),
    (r"rate of change of (?:the |its )?((?:lateral )?)acceleration", r"\1jerk"),
    (r"(.*speed .*) the limit", r"\1 the speed limit"),
    (r"the new (?:follower|following vehicle)", "the vehicle behind in the target lane"),
    (r"a lane change is (?:in progress|ongoing|under way|underway)", "the agent is changing lane"),
    (r"the new (?:leader|lead vehicle)", "the vehicle ahead in the target lane"),
    (r"(the (?:delta-v|impact speed)) (?:in|of|at|during) (?:a|every|each|the) collision", r"\1"),
    (r"(stays?|remains?|keeps?) in lane(?! \d)", r"\1 in its lane"),
    (r"(?:the|its) top speed", "the maximum speed"),
    (r"the r157 gap", "the r157 following distance"),
]
_LIMITS: list[Rule] = [
    (
        rf"(?<!not )(?<!is )(?<!without )(?<!avoid )(?<!avoids )(?<!from )(?<!be )(?<!no )(?<=\S )"
        rf"(?:of )?exceeding(?= {NUMBER})",
        "more than",
    ),
    (rf"(?:that|which) exceeds(?= {NUMBER})", "more than"),
    (rf"({BOUND}|faster than|slower than) a speed of(?= {NUMBER})", r"\1"),
    (r"(?:suddenly|abruptly) ((?:brakes|decelerates) .*\d.*|cuts in)", r"\1"),
    (r"(brakes|decelerates) (?:suddenly|abruptly|hard|sharply|heavily)(?= (?:at|with|by) .*\d)", r"\1"),
    (
        r"(?:immediately|at once|straight away|right away|without delay)(?= *$| brakes?| starts?| slows?"
        r"| decelerates?)",
        "",
    ),
    (r"(?<!is )(?<!be )(?<!does )not (more|less) than", lambda m: "at most" if m[1] == "more" else "at least"),
    (rf"(?:not exceeding|a maximum(?! of)|(?<!the )(?<!a )maximum(?: of)?)(?= {NUMBER})", "at most"),
    (rf"(?<!the )(?<!a )minimum(?: of)?(?= {NUMBER})", "at least"),
    (
        rf"(?<!for )({AMOUNT}|{_COUNTED}|once|twice) (?:or less|at most|maximum(?=$))(?! {NUMBER}| once| twice)",
        r"at most \1",
    ),
    (
        rf"(?<!for )({AMOUNT}|{NUMBER} %) (?:or more|at least|at the least|minimum(?=$))(?! {NUMBER}| once| twice)",
        r"at least \1",
    ),
    (rf"strictly ({BOUND})", r"\1"),
    (rf"for ({TIME}) (?:at most|or less|maximum)", r"for at most \1"),
    (
        rf"({NUMBER} % of (?:all |the )?(?:episodes|time)) or (more|less)",
        lambda m: f"at {'least' if m[2] == 'more' else 'most'} {m[1]}",
    ),
    (rf"({BOUND}) an? ({AMOUNT}) ({MEASURES})$", r"a \3 \1 \2"),
    (rf"(?:for|during|in) the first ({TIME})(?: of the episode)?$", _at_first),
    (r"(the (?:impact speed|delta-v)) if any", r"\1"),
    (r"(?:gets|goes|comes) down to", "drops to"),
    (r"the remaining (gap|distance)", r"the \1"),
    (r"(.+) 0 times(?: per episode)?$", r"not ( \1 )"),
    (r"(attain|achieve)(s?)(?= a speed| \d)", lambda m: "reaches" if m[2] else "reach"),
    (r"(make|makes) it to", lambda m: "reaches" if m[1] == "makes" else "reach"),
    (r"(arrives?) there", r"\1"),
    (r"(stay|hang|keep)(s?) back(?= at least| more than)", r"follow\2 at"),
    (r"(crawl|creep)(s?)(?: along)?(?= at| below| under)", r"drive\2"),
    (rf"doing(?= (?:(?:{BOUND}|between {NUMBER} and) )?{SPEED})", "driving at"),
    (rf"(the speed .*) that of ({NEIGHBOUR})", r"\1 the speed of \2"),
    (r"for above|during more than", "for more than"),
    (r"at least as (?:large|big|long|high|great) as", "at least"),
    (r"(go|goes|rises?|is|be) beyond", r"\1 above"),
    (r"within a (?:radius|distance|range) of(?! \S+ (?:to|and) )", "within"),
    (r"is (?:reduced|decreased) (to|below)", r"drops \1"),
    (
        r"(?:for the (?:rest|remainder) of|(?:until|till) the end of) the (?:episode|scenario|simulation|drive|test)",
        "until the episode ends",
    ),
    (rf"(?<!for )({TIME}) (?:afterwards|later|thereafter)$", r"\1"),
    (r"(.*(?:jerk|lateral acceleration).*) in (?:magnitude|absolute value|absolute terms|either direction)", r"\1"),
    (r"the (acceleration .*) in (?:magnitude|absolute value|absolute terms|either direction)", r"the absolute \1"),
    (r"(is|be|stays?|remains?|takes?|lasts?) longer than", r"\1 more than"),
    (rf"(?:between|(?:with)?in the range(?: of)?|within) ({NUMBER}) -({NUMBER})", r"between \1 and \2"),
    (
        rf"(?:(?:with)?in the range(?: of| from| between)?|between|within(?= (?:{NUMBER}|{SPEED}|{ACCELERATION}) "
        rf"(?:and|to) {NUMBER})) "
        rf"({AMOUNT}|{NUMBER}) (?:to|and) ({AMOUNT})",
        r"between \1 and \2",
    ),
    (
        rf"(?:(?:with)?in (?:at most|less than|under|below)|after at most|(?:no|not) later than|within a period of) "
        rf"({TIME})",
        _within,
    ),
    (rf"(within {TIME}) (?:of|after|from) the (?:start|beginning)(?: of the episode)?$", _from_the_start),
    (rf"(?:during|over|in) the (?:next|following) ({TIME})(?= *$)", r"in the next \1"),
    (
        rf"(for|within) the (?:following|subsequent) ({TIME})|(for) an?(?:other| further) ({TIME})",
        r"\1\3 the next \2\4",
    ),
    (rf"for a (?:period|duration) (?:of )?((?:(?:{BOUND}|longer than) )?{TIME})", r"for \1"),
]


SPELLING: list[Rule] = [
    *_SIGNS,
    *_ARTICLES,
    *(
        (any_of(others) + (_NO_LIMIT if name.startswith("or ") else ""), name.casefold())
        for name, others in NAMES.items()
    ),
    *_OWNERS,
    *_QUANTITIES,
    *_LIMITS,
]
