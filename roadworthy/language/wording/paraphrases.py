"""Requirements that are told, and not put as a comparison: how long, how far apart, on average, and in the end."""

import re

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER
from roadworthy.language.wording.patterns import (
    AMOUNT,
    BOUND,
    DENIAL,
    GERUND,
    IS,
    LENGTH,
    MEASURES,
    QUANTITY,
    SPEED,
    STATIONARY,
    TIME,
    UPPER,
    Rule,
    doing,
)

_CHANGES = r"(?:(?:any )?2 )?(?:consecutive |successive )?lane changes"
_EACH_CHANGE = r"(?:(?:every|each|a|any|the) lane change|(?:all |its )?lane changes)"
_NO_LONGER = rf"(?:within|(?:{UPPER}))"
_SHARE = rf"(?:{BOUND}) {NUMBER} %"
_ONE_CLAUSE = r"(?:(?! and | or | unless ).)+"
_TRAVELS = "(?:travels|covers|drives)(?: a distance of)?"
_ARRIVES = (
    r"the agent (?:arrives(?: at \S+ \S+)?|reaches (?:its|the) (?:goal|destination|target)|gets to \S+ "
    r"(?:goal|destination))"
)
OBSTACLE = rf"the (?:obstacle|vehicle(?= ahead)|{STATIONARY} (?:vehicle|obstacle))(?: ahead)?"
_SAFELY = r"(?:safely|successfully|without (?:a collision|collisions?|colliding|crashing))"


def _which_episodes(match: re.Match[str]) -> str:
    raise RoadworthyError(
        f'This can be read in two ways. For the mean, write "the average distance is {match[1]}". '
        'For each episode, set a least speed, as in "the speed is at least 20 m/s".'
    )


def _in_all(match: re.Match[str]) -> str:
    if "in a row" in match[2] or "at a time" in match[2]:
        return f"the agent is {re.sub(' in a row| at a time', '', match[2])} for at most {match[1]}"
    raise RoadworthyError(
        f'This can be read in two ways. For one stretch, write "the agent never spends more than {match[1]} at a time '
        f'{match[2]}". For all of them, write "the agent spends at most 5% of the time {match[2]}".'
    )


def _stopping_distance(match: re.Match[str]) -> str:
    raise RoadworthyError(
        f'A stopping distance needs something to stop for. Write "Given a stationary vehicle {match[1]} ahead" and '
        '"Then the agent stops before the obstacle".'
    )


_LANE_CHANGES: list[Rule] = [
    (
        rf"^(?:the lane change (?:is (?:completed|complete|finished)|completes|ends)|the agent (?:completes"
        rf"|finishes) (?:the lane change|it)) (within {TIME})",
        r"the agent is settled in its lane \1",
    ),
    (rf"^(the minimum (?:time|interval) between {_CHANGES} is) ({TIME})", r"\1 at least \2"),
    (rf"^the (?:duration of {_EACH_CHANGE}|lane change duration)", "each lane change"),
    (
        rf"^(?:no lane change (?:takes|lasts)|{_EACH_CHANGE} (?:{DENIAL} {doing('take last')}|is (?:not|never))) "
        rf"more than ({TIME})"
        rf"|^{_EACH_CHANGE} {DENIAL} exceeds? ({TIME})",
        r"the agent is never changing lane for more than \1\2",
    ),
    (
        rf"^(?:{_EACH_CHANGE} (?:(?:is|are)(?: completed| complete| finished)?|{doing('complete finish take last')})"
        rf"|the agent (?:completes|finishes) {_EACH_CHANGE}) {_NO_LONGER} ({TIME})",
        r"the agent is never changing lane for more than \1",
    ),
    (
        rf"^(?:there (?:is|are) |the agent (?:waits|leaves)(?: for)? )?at least ({TIME})"
        rf"(?: pass(?:es)?| elapses?)? (?:between {_CHANGES}|before changing lanes? again|before (?:the next"
        rf"|another) lane change)",
        r"the agent changes lane at most once in any \1",
    ),
    (
        rf"^(?:the (?:minimum )?(?:time|interval) between {_CHANGES} {IS}|{_CHANGES} (?:are|is)(?: separated by"
        rf"| spaced)?) "
        rf"(?:at least|more than|(?:never|not) (?:less than|below)) ({TIME})(?: apart)?",
        r"the agent changes lane at most once in any \1",
    ),
    (
        rf"^the agent {DENIAL} (?:changes? lanes? twice|(?:makes?|performs?) 2 (?:consecutive )?lane changes) within "
        rf"({TIME})(?: of each other)?",
        r"the agent changes lane at most once in any \1",
    ),
    (
        rf"^the agent {DENIAL} (?:changes? lanes? (?:again|back)|\S+ (?:another|a second) lane change) "
        rf"(?:for(?: at least)?|within|in)(?: the next)? ({TIME})$",
        r"the agent changes lane at most once in any \1 for the next \1",
    ),
]
_STRETCHES: list[Rule] = [
    (
        rf"^(?:(?:an?|any|each|every) )?(?:violations? of the rss safe distance|rss violations?) (?:lasts? (?:for )?"
        rf"(?:{UPPER})|{DENIAL} lasts? (?:for )?more than) ({TIME})",
        r"the gap is never below the rss safe distance for more than \1",
    ),
    (
        rf"^(?:an?|any|each|every) (?:period|interval|stretch) (?:in which|where|during which) ({_ONE_CLAUSE}) "
        rf"(?:lasts|is) (?:{UPPER}) ({TIME})",
        r"\1 for at most \2",
    ),
    (
        rf"^the (?:share|fraction|percentage|proportion) of (?:the )?time (?:in which|where|that|during which) "
        rf"({_ONE_CLAUSE}) (?:is ({_SHARE})|{DENIAL} exceeds? ({NUMBER} %))$",
        lambda m: f"{m[1]} for {m[2] or 'at most ' + m[3]} of the time",
    ),
    (
        rf"^the (?:share|fraction|percentage|proportion) of (?:the )?time (?:spent )?({_ONE_CLAUSE}) "
        rf"(?:is ({_SHARE})|{DENIAL} exceeds? ({NUMBER} %))$",
        lambda m: f"the agent spends {m[2] or 'at most ' + m[3]} of the time {m[1]}",
    ),
    (
        rf"^(?:(?:an?|any|each|every) )?(?:period|interval|stretch)s? with (?:an?|the) ({_ONE_CLAUSE}?) ({BOUND}) "
        rf"({AMOUNT}) lasts? (?:{UPPER}) ({TIME})",
        r"the \1 is \2 \3 for at most \4",
    ),
    (
        rf"^the agent {DENIAL} spends? more than ({TIME}) (?:in a row|at a time) ({_ONE_CLAUSE})$",
        r"the agent is \2 for at most \1",
    ),
    (rf"^the agent {DENIAL} spends? more than ({TIME}) ({_ONE_CLAUSE})$", _in_all),
    (rf"(?:continuously|consecutively) (for (?:{BOUND}|longer than) {TIME})", r"\1"),
    (rf"({TIME}) (?:consecutively|straight|at a stretch|on end|without interruption)", r"\1 in a row"),
    (rf"(has been .+ for (?:at least )?{TIME}) (?:in a row|continuously)", r"\1"),
    (rf"for less than ({TIME})(?= in a row| at a time|$)", r"for at most \1"),
    (
        rf"^the agent spends ({_SHARE}) of (?:the|its) (?:driving )?time ({_ONE_CLAUSE})$",
        r"the agent is \2 for \1 of the time",
    ),
    (
        rf"^the agent {DENIAL} spends? more than ({NUMBER} %) of (?:the|its) (?:driving )?time ({_ONE_CLAUSE})$",
        r"the agent is \2 for at most \1 of the time",
    ),
    (
        rf"^the agent is (?:driving |travell?ing )?(?:with|at) (?:an?|the) ([a-z -]+?)(?: of)? ({BOUND})",
        r"the \1 is \2",
    ),
    (rf"^the agent is (?:with|at) ((?:{MEASURES})[a-z -]*?) ({BOUND})", r"the \1 is \2"),
    (
        r"% of (?:the |its )?(?:total |driving )?(?:time|time steps|timesteps|episode duration|episode time)",
        "% of the time",
    ),
    (rf"during(?= {_SHARE} of the time| {NUMBER} % of the time)", "for"),
]
_OUTCOMES: list[Rule] = [
    (rf"the agent (?:stops|halts|comes to a \S+) (?:within|in(?: (?:{UPPER}))?) ({LENGTH})$", _stopping_distance),
    (
        r"the agent (?:eventually|finally)(?= arrives| reaches (?:its|the) (?:goal|destination)| stops (?:before"
        r"|behind))",
        "the agent",
    ),
    (r"^the agent has (?:reached (?:its|the) (?:goal|destination)|arrived)$", "the agent arrives"),
    (r"^the agent (?:stops|comes to a stop) in time", "the agent stops before the obstacle"),
    (r"the agent (?:completes|finishes) (?:the|its) (?:route|task|mission)", "the agent arrives"),
    (
        r"the agent (?:crosses|clears|(?:passes|gets|drives) through) the intersection|the agent parks",
        "the agent arrives",
    ),
    (r"the agent is (?:stopped|stationary|at a standstill)(?= before| behind| short)", "the agent stops"),
    (
        rf"^the agent (?:fails to|does not) (?:arrive|reach (?:its|the) (?:goal|destination)) in (?:{UPPER}) "
        rf"({NUMBER} % of)",
        r"the agent arrives except in \1",
    ),
    (r"^the agent (?:succeeds|is successful)(?= in .* episodes)", "the agent arrives"),
    (r"^the (?:goal|destination) is reached", "the agent arrives"),
    (rf"({_ARRIVES}) {_SAFELY}", r"\1"),
    (rf"({_ARRIVES}) in ({TIME})", r"\1 within \2"),
    (rf"({_ARRIVES} within {TIME}) {_SAFELY}", r"\1"),
    (
        rf"^the time to (?:reach(?:es)? )?(?:the |its )?(?:goal|destination) (?:is (?:{UPPER})|{DENIAL} exceeds?) "
        rf"({TIME})",
        r"the agent arrives within \1",
    ),
    (r"(?:brakes|decelerates|slows down) to a (?:stop|standstill|halt)(?= before| behind| within| without|$)", "stops"),
    (
        rf"the agent (?:stops|halts|comes to (?:a \S+|rest))(?: safely| in time| completely| fully)? (?:before"
        rf"|behind|short of|ahead of(?! the vehicle ahead)|without(?= {GERUND}))"
        rf"(?: reaching| hitting| colliding with| crashing into| it reaches| it hits| touching)? {OBSTACLE}(?: "
        rf"{_SAFELY})?",
        "the agent stops before the obstacle",
    ),
]
PARAPHRASES = [*_LANE_CHANGES, *_STRETCHES, *_OUTCOMES]

# These finish what all the other rules have left.
LAST: list[Rule] = [
    (
        rf"^the agent {_TRAVELS} ((?:{BOUND}) {LENGTH})(?: per episode)? on average(?: per episode)?",
        r"the average distance is \1",
    ),
    (
        rf"^the agent {_TRAVELS} (?:on average|an average of) ((?:{BOUND}) {LENGTH})(?: per episode)?",
        r"the average distance is \1",
    ),
    (rf"^the agent {_TRAVELS} ((?:{BOUND}) {LENGTH})(?: per episode| in (?:each|every) episode)?$", _which_episodes),
    (r"^the (?:average|mean) distance (?:travell?ed|driven|covered)(?: per episode)?", "the average distance"),
    (r"^the (?:average|mean) (?:episode |episodic |total )?(?:reward|return)(?: per episode)?", "the mean reward"),
    (rf"^the agent averages ((?:{BOUND}) {SPEED})", r"the average speed is \1"),
    (
        rf"^the (?!average|mean|distance (?:is|averages|on))({_ONE_CLAUSE}) (?:averages|is on average|on average is)",
        r"the average \1 is",
    ),
    (rf"^(?={QUANTITY} )the (?!average|mean|distance is)({_ONE_CLAUSE}) on average$", r"the average \1"),
    (r"^the average (?:distance|gap) to the vehicle ahead", "the average gap"),
    (r"^(the (?:average|mean) .+) (?:over|across) (?:all |the |all the )?episodes(.*)", r"\1\2"),
    (r"^(the agent .* per (?!episode).+) on average$", r"\1"),
    (r"^((?!the average|the mean).*(?<! times)(?<! once)(?<! twice)) in (?:every|each|all|any) episodes?$", r"\1"),
    (
        r"^(.+) (?:in 100 % of (?:all |the )?episodes|(?:for )?100 % of the time)$",
        lambda m: m[0] if re.search(r"average|mean|most$|than$|under$|least$|except$", m[1]) else m[1],
    ),
    (r"^(the agent (?:(?! not | never | and | or ).)+) in 0 % of (?:all |the )?episodes$", r"not ( \1 )"),
    (rf"^(the agent changes lanes?(?: left| right)? (?:{UPPER}) (?:once|twice|{NUMBER} times))$", r"\1 per episode"),
    (rf"^(the agent {DENIAL} changes? lanes? more than (?:once|twice|{NUMBER} times))$", r"\1 per episode"),
    (
        rf"(times|once|twice) (?:in|within|over|during|per) (?:any|a) (?:(?:rolling |sliding )?(?:window|period"
        rf"|interval|span) of ({TIME})|(?:rolling |sliding )?({TIME}) (?:window|period|interval|span))",
        r"\1 in any \2\3",
    ),
    (rf"(times|once|twice) per ({TIME}) window", r"\1 in any \2"),
    (r"(times|once|twice) (?:in|within) any(?: 1)? minute", r"\1 in any 60 s"),
    (r"(times|once|twice) in 1 episode", r"\1 per episode"),
    (r"(times|once|twice) (?:an?|each) (minute|hour|km|mile|episode)", r"\1 per \2"),
    (r"(times|once|twice) (?:for|in) every", r"\1 every"),
    (r"(?<=\w )(?:travell?ed|of operation|of travel)$", "driven"),
    (rf"^(.*{DENIAL} .+) in the next ({TIME})$", r"\1 for the next \2"),
    (
        rf"^(the agent (?:brakes|accelerates|stops|changes lanes?|slows down|starts braking)) in (?:the next )?"
        rf"({TIME})$",
        r"\1 within \2",
    ),
    (rf"({NUMBER} \S+) again(?= within)", r"\1"),
]
