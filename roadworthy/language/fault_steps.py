"""The steps that give the agent's sensors, its actuators or the road a fault."""

import re
from decimal import Decimal

from roadworthy.core.domain import Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.ranges import read_ends, rising
from roadworthy.language.setup_text import AMOUNT, PERCENTAGE, clauses, marked, unmarked

OCCLUSION = "occlusion"
TRAFFIC_BEHIND = "traffic behind"

_A, _P = f"({AMOUNT})", f"({PERCENTAGE})"
_SENSORS = r"(?:the |the agent's )?(?:sensors?|perception|radar|lidar|camera)"
_OTHERS = r"(?:(?:other |surrounding )?vehicles|objects|detections|(?:each|every|a) vehicle)"
_MISSED = r"(?:is|are|goes|go) (?:missed|not detected|not seen|undetected|lost|dropped|invisible)"
_COMMANDS = r"(?:the |all |the agent's )?(?:control )?(?:commands|actions)"
_LOST = r"(?:are|get) (?:lost|dropped)"
_GHOST = r"(?:ghost|phantom)(?: vehicle| object| detection| target)?"
_GROWS = r"(?:growing|grows|increasing|increases|rising|plus|\+)(?: with(?: the)? distance)?(?: by)?"
_OF_DISTANCE = rf"{_P} of(?: the)? (?:distance|range)"
_PER_DISTANCE = rf"({AMOUNT} (?:per|every|for every) (?:#\S+ )?\S+)(?: of(?: the)? distance)?"
_PERSISTS = rf"(?:(?:persisting|persists|lasting|lasts|correlated)(?: for| over)?|a correlation time of) {_A}"
_LASTS = r"(?:for|lasting(?: for)?|lasts(?: for)?|stays for)"
_JOINTS = "and|with|that|which"


def _stating(name: str, amount: str = _A) -> str:
    """The ways to give a named thing its size: "a delay of 1 s", "the delay is 1 s", "a 1 s delay"."""
    having = rf"(?:there is |(?:the agent|the road|{_SENSORS}) (?:has|have) )?(?:an? )?"
    return (
        rf"{having}(?:{name}) (?:of |(?=between |from )){amount}|{having}{amount} (?:of )?(?:{name})"
        rf"|(?:the |the agent's )?(?:{name}) (?:is|=) {amount}"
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
        Size.SENSOR_RANGE: _stating(r"(?:sensor|sensing|detection|perception|radar|lidar) range", f"(?:only )?{_A}")
        + rf"|{_SENSORS} range is (?:limited|reduced) to {_A}|{_SENSORS} (?:has|have) a range of {_A}"
        + rf"|(?:{_SENSORS}|the agent) (?:can )?(?:only )?(?:sees?|reach(?:es)?)(?: only| up to)? {_A}"
        + rf"|{_OTHERS} (?:beyond|further than) {_A} {_MISSED}"
    },
    OCCLUSION: {
        None: rf"{_OTHERS} (?:can )?(?:hide|occlude) (?:(?:those|(?:the |other )?vehicles) behind them|each other"
        r"|#1 another)|(?:there is |with )?(?:sensor )?occlusion(?: by other vehicles| is (?:on|enabled))?"
        r"|(?:hidden|occluded) vehicles are not (?:seen|detected)"
        rf"|{_OTHERS} (?:are|can be) (?:hidden|occluded) (?:by|behind) (?:others|other vehicles)"
    },
    "the share of vehicles missed": {
        Size.MISSED_SHARE: rf"(?:{_OTHERS} {_MISSED}|{_SENSORS} miss(?:es)? {_OTHERS}) {_P} of the time"
        rf"|{_P} of(?: the| all)? {_OTHERS} {_MISSED}"
        rf"|{_SENSORS} (?:miss(?:es)?|drops?|loses?) {_P} of(?: the| all)? {_OTHERS}|"
        + _stating(r"(?:miss|missed detection|false[- ]negative) (?:rate|probability)", _P),
        Size.MISSED_SECONDS: rf"{_LASTS} {_A}(?: at a time)? on average|on average for {_A}|for an average of {_A}",
    },
    "the dropout": {
        None: rf"the vehicle ahead (?:{_MISSED}|drops out)"
        rf"|(?:{_SENSORS}|the agent) (?:miss(?:es)?|loses?(?: sight of| track of)?) the vehicle ahead",
        Size.DROPOUT_SECONDS: f"for {_A}",
        Size.DROPOUT_START: f"(?:starting )?(?:after|at) {_A}",
    },
    "the ghost vehicle": {
        Size.GHOST_INTERVAL: rf"(?:(?:an?|#1) {_GHOST}(?: appears)?|{_GHOST}s(?: appear)?)(?: on average)?(?: once)?"
        rf" (?:per|every|in) ({AMOUNT}|second|minute|hour)(?: on average)?",
        Size.GHOST_SECONDS: rf"(?:each )?{_LASTS} {_A}(?: each(?: time)?)?",
    },
    "the perception delay": {
        Size.PERCEPTION_DELAY: _stating(r"(?:perception|sensor|sensing|observation) (?:delay|latency|lag)")
        + rf"|(?:{_SENSORS}|(?:the )?observations?|(?:the )?sensor data) (?:(?:is|are) delayed|lags?) by {_A}"
    },
    "the actuator delay": {
        Size.ACTUATOR_DELAY: _stating(r"(?:actuator|actuation|command|control) (?:delay|latency|lag)")
        + rf"|(?:{_COMMANDS}|(?:the )?actuators?|actuation) (?:(?:is|are) delayed|lags?) by {_A}"
        + rf"|{_COMMANDS} take effect {_A} (?:late|later)"
    },
    "the share of commands lost": {
        Size.LOST_SHARE: rf"{_P} of {_COMMANDS} {_LOST}|{_COMMANDS} {_LOST} {_P} of the time|"
        + _stating("command loss(?: rate)?", _P)
    },
    "the road friction": {
        Size.FRICTION: r"(?:an? (?:wet |icy |dry |snowy |slippery )?road with "
        r"|the road is (?:wet|icy|dry|snowy|slippery) with )?(?:"
        + _stating(r"(?:road |road's |tyre-road |surface )?(?:friction(?: coefficient)?|coefficient of friction)")
        + rf"|(?:road )?friction {_A})"
    },
    TRAFFIC_BEHIND: {
        None: r"(?:random )?traffic (?:both )?(?:ahead (?:of )?and )?behind(?: the agent)?(?: as well| too)?"
        r"|there is (?:also traffic behind(?: the agent)?|traffic behind(?: the agent)? (?:as well|too))"
    },
}
_NOISE = re.compile(
    r"(?:there is |(?:(?:the )?(?:measured )?(?P<before>position|speed|velocity)s?(?: sensors?| measurements?)?"
    rf"|{_SENSORS}|(?:the )?observations?) (?:has|have) )?(?:zero-mean )?(?:gaussian |sensor )+noise"
    rf" (?:with a (?:standard deviation|sigma) of|of) (?P<size>{AMOUNT})"
    r"(?: on (?:the )?(?P<after>position|speed|velocity)s?)?(?P<rest>.*)"
)
_DIMENSIONS = {dimension.si.symbol: dimension for dimension in Dimension}
_GROWTHS = {
    Size.POSITION_GROWTH: (Size.POSITION_ERROR, Dimension.LENGTH),
    Size.SPEED_GROWTH: (Size.SPEED_ERROR, Dimension.SPEED),
}
_SHARES = (Size.MISSED_SHARE, Size.LOST_SHARE)
_ABOVE_ZERO = (Size.FRICTION, Size.SENSOR_RANGE, Size.GHOST_INTERVAL)


def read_fault(text: str) -> Choice | None:
    """Its value is the fault's sizes, each with its Span."""
    line = _naming_noise(marked(text))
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


def _naming_noise(line: str) -> str:
    """As "a position error of ...". Where nothing else says what is noisy, the unit does."""
    noise = _NOISE.fullmatch(line)
    if not noise:
        return line
    by_unit = "position" if re.search(r" (?:c?m|met(?:re|er)s?)$", noise["size"]) else "speed"
    return f"a {noise['before'] or noise['after'] or by_unit} error of {noise['size']}{noise['rest']}"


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
