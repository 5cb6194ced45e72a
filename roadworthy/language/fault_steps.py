"""The steps that give the agent's sensors, its actuators or the road a fault."""

import re
from decimal import Decimal

from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.fault_wordings import SENSORS, in_usual_words
from roadworthy.language.ranges import read_ends, rising
from roadworthy.language.setup_text import AMOUNT, PERCENTAGE, clauses, marked, unmarked

OCCLUSION = "occlusion"
TRAFFIC_BEHIND = "traffic behind"

_A, _P = f"({AMOUNT})", f"({PERCENTAGE})"
_READINGS = r"(?:the |all |the agent's )?(?:observations?|sensor (?:data|readings|measurements|inputs?)|measurements)"
_ACTUATORS = r"(?:the |the agent's )?(?:actuators?|actuation|controls?|brakes and steering|steering and brakes|brakes)"
_DELAY = "(?:delay|latency|lag)"
_OTHERS = (
    r"(?:(?:other |surrounding )?vehicles|objects|(?:sensor |vehicle |object )?detections|(?:each|every|a) "
    r"(?:other )?(?:vehicle|detection|object))"
)
_MISSED = (
    rf"(?:is|are|goes|go) (?:randomly )?(?:missed|missing|not detected|not seen|undetected|lost|dropped"
    rf"|invisible)(?: by {SENSORS})?"
)
_MISSES = (
    r"(?:randomly )?(?:miss(?:es)?|drops?|loses?(?: sight of| track of)?|fails? to (?:detect|see)|does not "
    r"(?:detect|see))"
)
_COMMANDS = r"(?:the |all |the agent's |its |each |every |an? )?(?:control |actuator )?(?:commands?|actions?)"
_LOST = r"(?:is|are|gets?) (?:randomly )?(?:lost|dropped|ignored|not executed)"
_GHOST = r"(?:(?:ghost|phantom)(?: vehicle| object| detection| target)?|false[- ](?:positive|detection)(?: detection)?)"
_GROWS = r"(?:growing|grows|increasing|increases|rising|plus|\+)(?: with(?: the)? distance)?(?: by)?"
_OF_DISTANCE = rf"{_P} of(?: the)? (?:distance|range)"
_PER_DISTANCE = rf"({AMOUNT} (?:per|every|for every) (?:#\S+ )?\S+)(?: of(?: the)? distance)?"
_PERSISTS = rf"(?:(?:persisting|persists|lasting|lasts|correlated)(?: for| over)?|a correlation time of) {_A}"
_LASTS = r"(?:for|lasting(?: for)?|lasts(?: for)?|stays for)"
_COMES = (
    "arrives?|reach(?:es)? the (?:agent|actuators?)|responds?|reacts?|takes? effect|(?:is|are) (?:executed"
    "|applied|received)"
)
_JOINTS = "and|with|that|which"


def _stating(name: str, amount: str = _A) -> str:
    """The ways to give a named thing its size: "a delay of 1 s", "the delay is 1 s", "a 1 s delay"."""
    having = rf"(?:there is |(?:the agent|the road|{SENSORS}) (?:has|have) )?(?:an? )?"
    return (
        rf"{having}(?:{name}) (?:of |equal to |(?=between |from )){amount}|{having}{amount} (?:of )?(?:{name})"
        rf"|(?:the |the agent's )?(?:{name}) (?:is(?: (?:limited|reduced|restricted|degraded|lowered) to)?"
        rf"|(?:limited|reduced) to|drops to) {amount}"
    )


def _delay(kind: str, late: str) -> str:
    """`late` is what is delayed."""
    return (
        _stating(f"(?:{kind}) {_DELAY}")
        + rf"|{late} (?:(?:(?:is|are) )?delayed|lags?(?: behind)?) by {_A}"
        + rf"|{late} (?:has|have|(?:{_COMES}) (?:with|after)) (?:an? )?(?:{_DELAY} of {_A}|{_A} (?:of )?{_DELAY})"
        + rf"|{late} (?:{_COMES}) after {_A}"
        + rf"|{late} (?:{_COMES}|is|are) {_A} (?:late|later|old)"
        + rf"|(?:there is )?(?:an? )?(?:{_DELAY} of {_A}|{_A} (?:of )?{_DELAY}) (?:in|on) {late}"
    )


def _error(name: str, size: Size, growth: Size, persistence: Size) -> dict[Size | None, str]:
    noun = rf"(?:gaussian |random )?(?:sensor )?(?:{name}) (?:measurement )?(?:error|noise|uncertainty)"
    return {
        size: rf"(?:{_stating(noun)})(?: standard deviation)?(?: on other vehicles)?"
        rf"|(?:an? )?{noun} with a standard deviation of {_A}",
        growth: rf"{_GROWS} (?:{_OF_DISTANCE}|{_PER_DISTANCE})|{_stating(noun, _OF_DISTANCE)}",
        persistence: _PERSISTS,
    }


# Each kind has the clause that starts its step, and those that may follow. None stands for a clause without a size.
_KINDS: dict[str, dict[Size | None, str]] = {
    "the position error": _error("position", Size.POSITION_ERROR, Size.POSITION_GROWTH, Size.POSITION_PERSISTENCE),
    "the speed error": _error("speed|velocity", Size.SPEED_ERROR, Size.SPEED_GROWTH, Size.SPEED_PERSISTENCE),
    "the sensor range": {
        Size.SENSOR_RANGE: _stating(
            r"(?:maximum |limited |reduced )?(?:(?:sensor |sensor's |radar )?(?:sensor|sensing|detection|perception"
            r"|radar|lidar|camera|sensor's) range|range of the sensors?|visibility|field of view|view distance"
            r"|sight distance)",
            f"(?:only )?{_A}",
        )
        + rf"|{SENSORS} (?:(?:has|have) a (?:maximum )?range of|(?:is|are) limited to) {_A}"
        + rf"|(?:{SENSORS}|the agent) (?:can )?(?:only )?(?:sees?|reach(?:es)?|detects?|perceives?)(?: {_OTHERS})?"
        rf"(?: only)?(?: up to| within)? {_A}(?: away| ahead)?"
        + rf"|(?:{SENSORS}|the agent) (?:cannot|does not|do not) (?:see|detect)(?: {_OTHERS})? (?:beyond|further "
        rf"than|farther than|more than) {_A}(?: away| ahead)?"
        + rf"|{_OTHERS} (?:beyond|further than|farther than|more than) {_A}(?: away)? {_MISSED}"
    },
    OCCLUSION: {
        None: rf"{_OTHERS} (?:can )?(?:hide|occlude) (?:(?:those|(?:the |other )?vehicles) behind them|each other"
        r"|#1 another)|(?:there is |with )?(?:sensor )?occlusion(?: by other vehicles| is (?:on|enabled))?"
        r"|(?:hidden|occluded) vehicles are not (?:seen|detected)"
        rf"|{_OTHERS} (?:are|(?:can|may) be) (?:hidden|occluded) (?:by|behind) (?:others|other vehicles)"
        rf"|{_OTHERS} (?:can |may )?(?:block|obstruct) (?:the (?:agent's |sensor's |sensors' )?view|{SENSORS})"
    },
    "the share of vehicles missed": {
        Size.MISSED_SHARE: rf"(?:{_OTHERS} {_MISSED}|{SENSORS} {_MISSES} {_OTHERS}) {_P} of the time"
        rf"|{_P} of(?: the| all)? {_OTHERS} {_MISSED}|{_P} (?:missed|undetected) {_OTHERS}"
        rf"|{SENSORS} {_MISSES} {_P} of(?: the| all)? {_OTHERS}|"
        + _stating(
            r"(?:sensor |detection )?(?:miss|missed[- ]detection|false[- ]negative|(?<=detection )(?:dropout|drop"
            r"|loss|failure)) (?:rate|probability)",
            _P,
        ),
        Size.MISSED_SECONDS: rf"{_LASTS} {_A}(?: at a time)? on average|on average for {_A}|for an average of {_A}",
    },
    "the dropout": {
        None: rf"the vehicle ahead (?:{_MISSED}|drops out)"
        rf"|(?:{SENSORS}|the agent) {_MISSES} the vehicle ahead",
        Size.DROPOUT_SECONDS: f"for {_A}",
        Size.DROPOUT_START: f"(?:starting )?(?:after|at) {_A}",
    },
    "the ghost vehicle": {
        Size.GHOST_INTERVAL: rf"(?:{SENSORS} (?:reports?|sees?|produces?|detects?) )?(?:(?:an?|#1) "
        rf"{_GHOST}(?: appears| occurs)?|{_GHOST}s(?: appear| occur)?)(?: on average)?(?: once)?"
        rf" (?:per|every|in|a) ({AMOUNT}|second|minute|hour)(?: on average)?",
        Size.GHOST_SECONDS: rf"(?:each )?{_LASTS} {_A}(?: each(?: time)?)?",
    },
    "the perception delay": {
        Size.PERCEPTION_DELAY: _delay(
            "perception|sensor|sensing|observation|measurement|radar|camera|lidar", f"(?:{SENSORS}|{_READINGS})"
        )
        + rf"|the agent (?:sees|perceives|observes|receives|gets) (?:everything|the (?:world|road|traffic)"
        rf"|(?:its )?{_READINGS}) (?:{_A} late|with a {_DELAY} of {_A})"
    },
    "the actuator delay": {
        Size.ACTUATOR_DELAY: _delay("actuator|actuation|command|control|action", f"(?:{_COMMANDS}|{_ACTUATORS})")
        + rf"|(?:there is )?a {_DELAY} of {_A} between (?:the |a )?(?:command|decision) and (?:its |the )?"
        rf"(?:actuation|execution)"
    },
    "the share of commands lost": {
        Size.LOST_SHARE: rf"{_P} (?:lost|dropped) {_COMMANDS}|{_P} of {_COMMANDS} {_LOST}|{_COMMANDS} {_LOST} {_P} "
        rf"of the time|"
        + rf"{_ACTUATORS} (?:drops?|loses?|ignores?) {_P} of {_COMMANDS}|"
        + _stating("(?:command|action) (?:loss|drop)(?: rate| probability)?", _P)
    },
    "the road friction": {
        Size.FRICTION: r"(?:an? (?:wet |icy |dry |snowy |slippery |low-friction )?road(?: surface)? (?:with )?"
        r"|(?:low|poor|reduced) grip with |the road(?: surface)? is (?:wet|icy|dry|snowy|slippery) (?:with )?)?(?:"
        + _stating(
            r"(?:road |road's |t[yi]re-road |(?:road )?surface |low |reduced )?(?:friction(?: coefficient)?"
            r"|coefficient of friction|mu|\u03bc)(?: of the road)?"
        )
        + rf"|(?:an? )?(?:road )?friction(?: coefficient)? {_A})"
    },
    TRAFFIC_BEHIND: {
        None: r"(?:there is (?:also )?)?(?:random )?traffic(?: is)?(?: present)? (?:both )?(?:ahead (?:of )?and "
        r")?behind(?: the agent)?(?: as well| too)?"
        r"|(?:there (?:is|are) )?(?:traffic|(?:other )?vehicles)(?: is| are)?(?: also)?"
        r"(?:(?: coming(?: up)?| approaching| comes?| approach(?:es)?)? from behind(?: is enabled)?| behind the agent)"
    },
}
_DIMENSIONS = {dimension.si.symbol: dimension for dimension in Dimension}
_GROWTHS = {
    Size.POSITION_GROWTH: (Size.POSITION_ERROR, Dimension.LENGTH),
    Size.SPEED_GROWTH: (Size.SPEED_ERROR, Dimension.SPEED),
}
_SHARES = (Size.MISSED_SHARE, Size.LOST_SHARE)
_ABOVE_ZERO = (Size.FRICTION, Size.SENSOR_RANGE, Size.GHOST_INTERVAL)


def read_fault(text: str) -> Choice | None:
    """Its value is the fault's sizes, each with its Span."""
    line = in_usual_words(marked(text))
    for kind, patterns in _KINDS.items():
        found = clauses(line, {size.name if size else "": pattern for size, pattern in patterns.items()}, _JOINTS)
        if not found:
            continue
        head = next(iter(patterns))
        typed = {Size[name]: amount for name, amount in found.items() if name}
        if (head.name if head else "") not in found:
            # "a position error of 1% of the distance" has no part that is the same at every distance.
            if head is None or " error" not in kind or not re.search("error|noise|uncertainty", line):
                continue
            typed[head] = f"#0 {head.unit}"
        if kind == "the dropout" and len(typed) < 2:
            raise RoadworthyError('Say for how long and when, as in "the vehicle ahead is missed for 1 s after 2 s".')
        return Choice("fault", kind, tuple((size, _span(size, typed[size])) for size in Size if size in typed))
    return None


def _span(size: Size, typed: str) -> Span:
    what = f"the {size.label}"
    if size is Size.SPEED_GROWTH and "%" in typed:
        raise RoadworthyError('A speed is no share of a distance. Write "growing by 0.5 m/s per 100 m".')
    if "%" in typed:
        ends = [end / 100 for end in _decimals(typed.replace("%", ""), Dimension.NUMBER, what)]
    elif size in _GROWTHS:
        amount, distance = re.split(r" (?:per|for every|every) (?=(?:#\S+ )?\S+$)", typed)
        error, dimension = _GROWTHS[size]
        length, _ = _decimals(distance, Dimension.LENGTH, "the distance")
        if length <= 0:
            raise RoadworthyError('The distance must be above 0, as in "per 100 m".')
        ends = [end / length for end in _decimals(amount, dimension, f"the {error.label}")]
    else:
        ends = _decimals(typed, _DIMENSIONS[size.unit], what)
    if size in _ABOVE_ZERO and min(map(float, ends)) <= 0:
        raise RoadworthyError(f"The {size.label} must be above 0. Raise it, or leave the step out.")
    if min(ends) < 0:
        raise RoadworthyError(f"The {size.label} cannot be negative. Write 0 or more.")
    if size in _SHARES and max(ends) > 1:
        raise RoadworthyError(f"The {size.label} cannot be above 100%. Lower it.")
    return rising(float(ends[0]), float(ends[1]), what)


def _decimals(typed: str, dimension: Dimension, what: str) -> list[Decimal]:
    """A bare unit, as in "per minute", is one of it."""
    words = unmarked(typed if "#" in typed else f"1 {typed}")
    return [end.decimal(dimension, what) for end in read_ends(words, what)]
