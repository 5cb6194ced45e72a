"""Turns of phrase that put a comparison or a rate in another order. Each is a pattern and its replacement."""

import re
from collections.abc import Callable

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER, Dimension, read_number
from roadworthy.language.words import UNITS, split_words

Rule = tuple[str, str | Callable[[re.Match[str]], str]]
_UNIT = "|".join(re.escape(" ".join(unit)) for unit in sorted(UNITS.meanings, key=lambda unit: -len(" ".join(unit))))
AMOUNT = rf"{NUMBER} (?:{_UNIT})(?!\S)"
UPPER = "at most|no more than|less than|below|under|< =|<|≤"
LOWER = "at least|no less than|more than|greater than|above|over|> =|>|≥"
BOUND = f"{UPPER}|{LOWER}"
_IS = "(?:is|stays|remains)"
DENIAL = "(?:does not|never)"
CLAUSE = r"(?:^|(?<=and )|(?<=or )|(?<=unless )|(?<=until )|(?<=while )|(?<=\( ))"
NEIGHBOUR = "the vehicle (?:ahead|behind)"
MEASURES = "speed|acceleration|deceleration|jerk|lateral|time|headway|gap|distance|ttc|time-to-collision|clearance"
_KEEPS = "(?:keeps?|maintains?|holds?|leaves?|has)"


def _is(denial: str | None) -> str:
    return {None: "is", "never": "is never"}.get(denial, "is not")


def _is_time(amount: str) -> bool:
    return UNITS.meanings[split_words(amount)[1:]].dimension is Dimension.TIME


def _keeps_safe_distance(match: re.Match[str]) -> str:
    denial, verb, rule, side = match.groups()
    side = side or "ahead"
    if rule == "rss safe distance":
        rule = f"{rule} {side}"
    elif side != "ahead":
        return match[0]
    return f"the gap {side} {_is(denial)} {'below' if verb.startswith('violate') else 'at least'} the {rule}"


def _which_distance(_: re.Match[str]) -> str:
    raise RoadworthyError(
        'There are several safe distances. Write "the RSS safe distance", "the R157 following distance" or a limit '
        'such as "the time headway is at least 2 s".'
    )


def _which_lane(match: re.Match[str]) -> str:
    raise RoadworthyError(f'Several lanes may be to the {match[1]}. Write "in the {match[1]}most lane" or "in lane 1".')


def _how_far(match: re.Match[str]) -> str:
    raise RoadworthyError(f'This does not say how far. Write "the {match[1]} lane is free within 30 m".')


def _pace(match: re.Match[str]) -> str:
    who, denial, other_denial, way = match.groups()
    speed = "the speed" if who == "the agent" else f"the speed of {who}"
    relation = {"faster than": "above", "slower than": "below"}.get(way, way)
    return f"{speed} {_is(denial or other_denial)} {relation}"


IDIOMS: list[Rule] = [
    (r"^the agent neither ([a-z -]+) nor", r"the agent never \1 and the agent never"),
    (
        r"^the agent (never|does not) (collides?|crash(?:es)?) n?or (?:leaves? the road)",
        "the agent never collides and the agent never leaves the road",
    ),
    (
        rf"(the agent (?:arrives|reaches \S+ \S+)) in (?:under |less than |at most )?(?={NUMBER} "
        rf"(?:s|seconds)(?!\S))({AMOUNT})",
        r"\1 within \2",
    ),
    (r"(the agent (?:arrives|reaches \S+ \S+)) (?:safely|without (?:a collision|colliding|crashing))", r"\1"),
    (
        r"^the (rss safe distance|r157 following distance)((?: to the vehicle ahead)?) is "
        r"(?:maintained|respected|observed|never violated|not violated)",
        r"the agent keeps the \1\2",
    ),
    (
        r"^the speed limit is (?:never|not) exceeded|^the speed limit is (?:respected|obeyed|observed)",
        "the speed is at most the speed limit",
    ),
    (r"the agent is in the (left|right) lane$", _which_lane),
    (r"the (left|right|target) lane is (?:free|clear)$", _how_far),
    (r"^(the agent (?:(?!vehicle|the ).)*? (?:and|or|unless|until|while)) it", r"\1 the agent"),
    (r"^(the agent (?:(?!vehicle |the (?!road)).)*? and) (does not|never|stays|remains|keeps|is)", r"\1 the agent \2"),
    (
        r"during (?:a|any|the) lane change|during lane changes|when changing lanes?|while changing lanes",
        "while changing lane",
    ),
    (r"(?<!collide )(?<!collides )(?<!collided )while (changing lane|following a vehicle)", r"while the agent is \1"),
    (r"(?:there (?:is|are) (?:no|0) collisions?|no collisions? (?:occurs?|happens?))", "the agent does not collide"),
    (r"there is never a collision|the number of collisions is 0$|^no collisions?$", "the agent does not collide"),
    (r"a collision (?:occurs|happens)|there is a collision|collisions occur", "the agent collides"),
    (r"there (?:is|are) (a|another|no|no other) vehicles?", r"\1 vehicle is"),
    (r"a lead vehicle is present|there is a lead vehicle|the vehicle ahead is present", "a vehicle is ahead"),
    (r"there is no lead vehicle", "no vehicle is ahead"),
    (
        rf"the (left|right|target) lane is (?:free|clear) (?:for|within) ({AMOUNT})",
        r"no vehicle is in the \1 lane within \2",
    ),
    # Rates
    (r"the (?:probability|risk|chance) of (?:a )?collision|the collision probability", "the collision rate"),
    (r"the (?:rate|number|frequency) of collisions", "the collision rate"),
    (rf"(the \S+ rate) {DENIAL} exceeds?", r"\1 is at most"),
    (rf"(the \S+ rate) {_IS} (?:< =|<|≤)", r"\1 is at most"),
    (rf"(the \S+ rate) {_IS} (?:> =|>|≥|above|greater than)", r"\1 is at least"),
    (
        rf"^the (collision|crash|accident) rate {_IS} ({UPPER}) ({NUMBER}) (?:collisions? )?(per|in)",
        r"the agent collides \2 \3 times \4",
    ),
    (
        rf"^the (?:collision|crash|accident) rate {_IS} ({UPPER}) ({NUMBER}) (?:%|percent)(?: of episodes)?",
        r"the agent collides in \1 \2 % of episodes",
    ),
    (
        rf"^the (?:success|arrival) rate {_IS} ({LOWER}) ({NUMBER}) (?:%|percent)",
        r"the agent arrives in \1 \2 % of episodes",
    ),
    (
        rf"^(?:there (?:is|are) |the agent has )?({UPPER}) ({NUMBER}) (?:collisions?|crash|accident)(?: occurs?)?",
        r"the agent collides \1 \2 times",
    ),
    (rf"^the agent causes ({UPPER}) ({NUMBER}) collisions?", r"the agent causes a collision \1 \2 times"),
    (
        rf"^({UPPER}) ({NUMBER}) % of (all |the )?episodes (?:end in|end with|have|result in) a collision",
        r"the agent collides in \1 \2 % of \3episodes",
    ),
    (
        rf"^the (?:mean|average) time between collisions (?:{_IS} (?:{LOWER})|exceeds)(?= {NUMBER} "
        rf"(?:thousand |million )?(?:h|hours?|min|minutes?|s|seconds?)$)",
        "the agent collides at most once per",
    ),
    (
        rf"^the (?:mean|average) distance between collisions "
        rf"(?:{_IS} (?:{LOWER})|exceeds)(?= {NUMBER} (?:thousand |million )?(?:km|m|miles?|kilomet\w+)$)",
        "the agent collides at most once per",
    ),
    (
        rf"(?:the agent (?:makes|performs)|there (?:is|are)) ({UPPER}) ({NUMBER}) lane changes?",
        r"the agent changes lane \1 \2 times",
    ),
    (
        rf"the agent ({DENIAL}) (?:makes?|performs?) more than ({NUMBER}) lane changes?",
        r"the agent changes lane at most \2 times",
    ),
    (rf"the number of lane changes {_IS} ({UPPER}) ({NUMBER})", r"the agent changes lane \1 \2 times"),
    # Comparisons. An extreme is on the wrong side of a limit just if some tick is.
    (rf"^the (?:maximum|peak) (.+? (?:{_IS} (?:{UPPER})|{DENIAL} exceeds?))", r"the \1"),
    (
        rf"^the minimum (.+? (?:{_IS} (?:{LOWER})|{DENIAL} (?:drops?|falls?) below|is (?:never|not) "
        rf"(?:below|less than)))",
        r"the \1",
    ),
    (
        rf"the agent (?:({DENIAL}) )?(keeps?|maintains?|respects?|violates?) (?:at least )?(?:the|an?) "
        rf"(rss safe distance|r157 following distance|interstate safe distance)(?: (?:to|from) the vehicle)?(?: "
        rf"(ahead|behind))?",
        _keeps_safe_distance,
    ),
    (rf"the agent {_KEEPS} a safe (?:distance|gap)", _which_distance),
    (rf"the agent {_KEEPS} an? minimum ([a-z -]+?) of (?={NUMBER})({AMOUNT})", r"the agent keeps a \1 of at least \2"),
    (
        rf"the agent {_KEEPS} ({BOUND}) ({AMOUNT}) (?:of )?(headway|time headway|gap|distance|clearance)",
        r"the agent keeps a \3 of \1 \2",
    ),
    (
        rf"the agent (?:keeps|stays|remains) ({LOWER}) ({AMOUNT}) (?:behind|from|away from|to) the vehicle ahead",
        lambda m: f"the {'time headway' if _is_time(m[2]) else 'gap'} ahead is {m[1]} {m[2]}",
    ),
    (
        rf"the agent {_KEEPS} an? ([a-z -]+?) of ({BOUND}) ({AMOUNT}) (?:to|from|behind) ({NEIGHBOUR})",
        r"the \1 to \4 is \2 \3",
    ),
    (rf"the agent {_KEEPS} (?:an?|its|the) ((?:{MEASURES})[a-z -]*?)(?: of)? ({BOUND}|between)", r"the \1 is \2"),
    (
        r"the agent (?:obeys|respects|observes|keeps to|complies with|(?:stays|remains|drives) within) the speed limit",
        "the speed is at most the speed limit",
    ),
    (
        rf"the agent ((?:{DENIAL} )?exceeds?)(?: a speed of)?(?= the speed limit| {NUMBER} "
        rf"(?:km/h|kph|mph|m/s)(?!\S))",
        r"the speed \1",
    ),
    (
        rf"(exceeds?) (the speed limit|the speed of {NEIGHBOUR}) by more than ({NUMBER}) (?:%|percent)(?! of)",
        lambda m: f"{m[1]} {1 + read_number(m[3]) / 100:.12f} times {m[2]}",
    ),
    (
        rf"(exceeds?) ({NUMBER}) (\S+) by more than ({NUMBER}) (?:%|percent)(?! of)",
        lambda m: f"{m[1]} {read_number(m[2]) * (1 + read_number(m[4]) / 100):.12f} {m[3]}",
    ),
    (rf"(exceeds? (?:the speed limit|the speed of {NEIGHBOUR})) by more than", r"\1 plus"),
    (
        rf"{CLAUSE}(the agent|{NEIGHBOUR}) (?:({DENIAL}) )?(?:(?:drives?|travels?|goes|go|moves?)|"
        rf"is(?: (not|never))?(?: (?:driving|travell?ing|going|moving))?)(?: at)? "
        rf"(faster than|slower than|(?:{BOUND})(?= the speed limit| {NUMBER} (?:km/h|kph|mph|m/s)(?!\S)))",
        _pace,
    ),
    (
        r"(the speed(?: of the vehicle \S+)? is(?: not| never)? (?:above|below)) the "
        r"(?:agent|(vehicle (?:ahead|behind)))",
        lambda m: f"{m[1]} the speed of the {m[2]}" if m[2] else f"{m[1]} the speed",
    ),
    (
        rf"{CLAUSE}({NEIGHBOUR}) (?:is stationary|is stopped|is standing still|stands still)",
        r"the speed of \1 is between -0.1 and 0.1 m/s",
    ),
    (
        r"the vehicle ahead (?:stops|comes to a (?:stop|standstill|halt))",
        "the speed of the vehicle ahead drops to 0.1 m/s",
    ),
    (
        rf"the agent (?:({DENIAL}) )?(?:gets?|comes?|is|drives?) closer than ({AMOUNT}) to ({NEIGHBOUR})",
        lambda m: f"the gap to {m[3]} {_is(m[1])} below {m[2]}",
    ),
    (
        rf"the agent (?:({DENIAL}) )?(?:gets?|comes?|is|drives?) closer than ({AMOUNT}) to "
        rf"(?:any|another|any other|a) vehicle",
        lambda m: f"the clearance {_is(m[1])} below {m[2]}",
    ),
    (
        rf"{CLAUSE}the vehicle (ahead|behind) is ({BOUND}|within|closer than) ({AMOUNT})(?: away| \1)?",
        lambda m: f"the gap {m[1]} is {m[2].replace('closer', 'less')} {m[3]}",
    ),
    (
        r"the vehicle behind (?:does not have to|never has to|is not forced to|is never forced to) brake(?: at)? "
        r"more than|the agent (?:does not force|never forces) the vehicle behind to brake(?: at)? more than",
        "the braking forced on the follower is at most",
    ),
    (r"the speed (is|stays|remains) within the speed limit", "the speed is at most the speed limit"),
]
