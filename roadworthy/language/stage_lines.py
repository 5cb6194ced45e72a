"""A start or a staged vehicle in one sentence. Their lanes are settled once the whole scenario is read."""

import re
from dataclasses import dataclass

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import Behaviour
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.road_steps import KIND_OF_ROAD, read_road
from roadworthy.language.setup_text import AMOUNT, clauses, unmarked
from roadworthy.language.staging import read_conduct, read_lanes, read_speeds, read_stage_span

_A = f"({AMOUNT})"
_MOVING = (
    r"(?:driving|drives|travell?ing|travels|moving|moves|cruising|cruises|going|approaching|approaches"
    r"|closing(?: in)?|closes in|overtaking|overtakes|passing)"
)
APART = (
    r"(?:(?:at|with) an?(?: initial| constant)? (?:distance|gap|time gap|time headway|headway) of|by"
    r"|at(?= #\S+ m(?!\S)))"
)
_AT_SPEED = (
    rf"(?:at|with|doing|going|has)(?: an?(?: constant| steady| initial)?(?: speed of)?| speed| a speed)? "
    rf"{_A}(?: speed)?"
)
JOINTS = "and|is|that|which|then|suddenly|abruptly|initially|located|positioned|placed"

_START = {
    "verb": r"(?:is )?(?:initially )?(?:driving|drives|travell?ing|travels|moving|cruising|cruises|approaches"
    r"|approaching|starts(?: off| out)?|sets off|begins|going)|is(?: initially)?",
    "speed": rf"(?:is (?=going|doing))?{_AT_SPEED}",
    "lane": rf"(?:in|on) lane {_A}",
    "side": r"(?:in|on) the (left|right|middle|centre|center)(?:-?most|-hand)? lane",
}
_INITIAL = "(?:initial|starting|start)"
_VEHICLE = re.compile(
    r"(?P<there>there is )?(?:(?:an?|another|#1)(?: second| third| other)? "
    r"(?P<kind>(?:\S+ ){0,2}?)(?P<noun>vehicle|obstacle)"
    r"|the vehicle (?P<lead>ahead)(?= is | starts | drives | travels | #))(?P<rest>(?: .*)?)"
)
STANDING = (
    "stationary",
    "stopped",
    "parked",
    "stalled",
    "broken-down",
    "standing",
    "static",
    "disabled",
    "broken down",
)
ADJECTIVES = (
    "",
    "neighbouring",
    "neighboring",
    "adjacent",
    "tailgating",
    "slow",
    "slower",
    "slow-moving",
    "fast",
    "faster",
    "lead",
    "leading",
    "following",
    "preceding",
    "target",
    "cut-in",
    "slow moving",
    "slower-moving",
    "fast-moving",
    *STANDING,
)
_OF_AGENT = r"(?: (?:of )?(?:the agent|it))?"
_SPEED = r"(?:between |from )?#\S+ (?:(?:to|and) #\S+ )?(?:m/s|km/h|mph)(?!\S)"
TIMING = rf"(?: (?:at|after|with|by) (?!{_SPEED}){AMOUNT})*"
_FROM = "(?: from the (?:left|right)(?: lane)?)?"
CLAUSES = {
    "verb": rf"{_MOVING}|starts|follows|following|sits|sitting|waiting",
    "ahead": rf"(?:at |{APART} )?{_A} (?:ahead|in front){_OF_AGENT}"
    rf"|(?:ahead|in front){_OF_AGENT} {APART} {_A}",
    "behind": rf"(?:at |from )?{_A} behind{_OF_AGENT}|behind{_OF_AGENT} {APART} {_A}",
    "alongside": rf"(?:alongside|beside|next to|level with){_OF_AGENT}",
    "lane": rf"(?:in|on) lane {_A}",
    "own": r"(?:in|on) (?:the (?:agent's(?: own)?|same|ego|agent)|its(?: own)?|the current) lane(?: as the agent)?"
    r"|block(?:s|ing) the (?:agent(?:'s)? )?lane",
    "side": r"(?:in|on) the (?:adjacent |next |neighbou?ring )?(left|right|middle|centre|center)(?:-hand"
    r"| adjacent)? lane"
    rf"|(?:in the (?:adjacent |next )?lane |#1 lane )?(?:to|on) (?:the|its|the agent's) (left|right){_OF_AGENT}",
    "adjacent": r"in (?:the|an) (?:adjacent|next|neighbou?ring) lane",
    "speed": _AT_SPEED,
    "slower": rf"(?:at )?{_A} slower(?: than the agent)?",
    "faster": rf"(?:at )?{_A} faster(?: than the agent)?",
    "same": r"at (?:the same speed(?: as the agent)?|the agent's speed)",
    "stands": rf"stands(?: still)?|standing still|at a standstill|at rest|(?:has )?(?:{'|'.join(STANDING)})",
    "holds": r"(?:holds|keeps|holding|keeping|maintains)(?: its)? speed|at(?: a)? (?:constant|steady) speed"
    r"|(?:holds|keeps|maintains) a constant speed",
    "normal": r"(?:drives|driving) normally",
    "brakes": rf"(?:brakes|braking|decelerates|decelerating|slows down|slams on (?:the|its) brakes|applies (?:the"
    rf"|its) brakes|(?:starts|begins) (?:braking|to brake|to decelerate)"
    r"|(?:performs|makes|does) (?:an? )?emergency (?:stop|braking|brake))(?: hard| suddenly| sharply| abruptly)?"
    rf"({TIMING}(?: to a (?:stop|standstill))?{TIMING})",
    "cuts in": r"(?:(?:cuts|cutting) in(?:(?: in)? front of the agent| ahead of the agent)?|performs a cut-in"
    r"|(?:cuts|cutting|changes|changing|merges|merging|moves|swerves|pulls)(?: lanes?)? (?:in)?to "
    r"the agent(?:'s)? lane)"
    rf"({_FROM}{TIMING}{_FROM})",
    "from": r"from the (left|right)(?: lane)?",
    "time": f"after {_A}",
    "cuts out": rf"(?:(?:cuts|cutting|swerves) out|leaves the lane|changes lanes?(?= to the (?:left|right)))"
    rf"((?: to the (?:left|right))?{TIMING}(?: to the (?:left|right))?)",
}
_LENGTH = r"((?:between |from )?#\S+ (?:(?:to|and) #\S+ )?(?:m|ft))(?!\S)"
SPACING = r"(?:(?:between |from )?#\S+ (?:(?:to|and) #\S+ )?(?:m|ft|s))(?!\S)"
_VEHICLE_WORDINGS = (
    (rf"(?:at|with) an? ({SPACING}) (gap|distance|time gap|time headway|headway)", r"at a \2 of \1"),
    (r"^(?:a|the) (?:follower|following vehicle) ", "a following vehicle "),
    (rf"^(an? (?:\S+ )?vehicle) ({_SPEED})", r"\1 at \2"),
    (
        rf"^((?:there is )?an? (?:(?:\S+ )?obstacle|(?:{'|'.join(STANDING)}) vehicle)(?: is)?) {APART} "
        rf"{_LENGTH}(?!.*(?:ahead|in front|behind|junction))",
        r"\1 \2 ahead",
    ),
    (rf"^(a following vehicle(?:(?! behind).)*) {APART} ({SPACING})(?! behind)", r"\1 \2 behind"),
    (r"^a tailgater ", "a following vehicle "),
    (r"(#\S+ s) later", r"after \1"),
    (r"^a leader ", "a lead vehicle "),
    (rf"^the (?=vehicle {_LENGTH} (?:ahead|in front|behind))", "a "),
    (r"^the (?=(?:obstacle|(?:stationary|stopped) vehicle) is )", "a "),
    (r"^(after #\S+ \S+) (.+)", r"\2 \1"),
    (r"(?:at|with) a (?:constant )?(?:deceleration|rate)(?: rate)? of", "at"),
    (
        r"(?:down )?(?:to|until) (?:a )?(?:standstill|halt|stop)\b|until it stops|until (?:it is )?stationary",
        "to a stop",
    ),
    (
        rf"^((?:.* (?:lead|leading|preceding) vehicle|the vehicle ahead)(?:(?! ahead| in front).)*) {APART} "
        rf"({SPACING})(?! ahead| in front)",
        r"\1 \2 ahead",
    ),
    (rf"^(the vehicle ahead is|.* (?:lead|leading) vehicle(?: is)?) {_LENGTH} away", r"\1 \2 ahead"),
    (rf"^((?:(?! behind).)*) {_LENGTH} (?:(?:down|up) the road|further on|downstream)", r"\1 \2 ahead"),
    (
        rf"(vehicle(?: is)?) (ahead|behind)(?: of the agent)?((?: (?!#\S+ m )\S+)+?) {APART} {_LENGTH}(?! ahead"
        rf"| behind)",
        r"\1\3 \4 \2",
    ),
)
CONDUCTS = ("stands", "holds", "normal", "brakes", "cuts in", "cuts out")


@dataclass(frozen=True)
class StartLine:
    lane: Span | str | None  # its number, or left, right or middle
    speed: Span


@dataclass(frozen=True)
class VehicleLine:
    lane: Span | str  # its number, or own, left, right or middle
    speed: Span | None  # None is the agent's
    gap: Span | None
    conduct: tuple[Behaviour, Span, Span]
    is_relative: bool = False  # the speed is by how much it is faster than the agent
    is_headway: bool = False  # the gap is a time

    @property
    def is_leader(self) -> bool:
        return self.lane == "own" and self.gap is not None and self.gap.low >= 0


USUAL_START = StartLine(None, Span(25.0, 25.0))


def read_start_line(line: str) -> list[Choice] | None:
    """`line` is marked text. Without one exact speed or a range of them, it is a condition."""
    line = re.sub(
        rf"^(?:(?:the agent(?:'s)? |the |an )?{_INITIAL}(?: agent| ego)? speed(?: of the agent)? (?:is|of)"
        r"|(?:the agent(?:'s)? speed|the speed(?: of the agent)?) is(?: initially|(?= #))) ",
        "the agent starts at ",
        line,
    )
    line = re.sub(
        "^the agent (?:starts|is initially) (?:from rest|at rest|from (?:a )?standstill|stationary)",
        "the agent starts at #0 m/s",
        line,
    )
    line = re.sub(r"^the agent starts from (?=#\S+ \S+$)", "the agent starts at ", line)
    line = re.sub(
        r"^the agent (?:is|drives|is driving)(?= in the (?:middle|centre|center) lane)", "the agent starts", line
    )
    line = re.sub(rf"^(the agent (?:is )?{_MOVING}) (?=between #)", r"\1 at ", line)
    road = re.search(r" (?:on|of) ((?:an?|the(?! \S+ lane)) (?:(?! at | in ).)*)", line)
    settings = read_road(road[1]) if road else None
    if road and settings:
        line = line.replace(road[0], "")
        settings = [one for one in settings if (one.topic, one.value) != (KIND_OF_ROAD, "highway")]
    found = clauses(line.removeprefix("the agent "), _START) if line.startswith("the agent ") else None
    if not found or {"lane", "side"} <= found.keys():
        return None
    if "speed" not in found and not (line.startswith("the agent starts ") and {"lane", "side"} & found.keys()):
        return None
    speed = read_speeds(unmarked(found["speed"])) if "speed" in found else USUAL_START.speed
    lane = read_lanes(unmarked(found["lane"])) if "lane" in found else _side(found.get("side"))
    return [*(settings or []), Choice("stage", "the start", StartLine(lane, speed))]


def read_vehicle_line(line: str) -> list[Choice] | None:
    """`line` is marked text. Without a place and either a speed or a behaviour, it is a condition."""
    line = _in_usual_words(line)
    subject = _VEHICLE.fullmatch(line)
    kind = (subject["kind"] or "").strip() if subject else ""
    kind = re.sub(r"(?<=.) (?:lead|leading|target)$", "", kind)
    found = clauses(subject["rest"], CLAUSES, JOINTS) if subject and kind in ADJECTIVES else None
    if not subject or not found or not (place := only_one(found, "ahead", "behind", "alongside")):
        return None
    if kind in STANDING or subject["noun"] == "obstacle":
        found["stands"] = ""
    conduct, speed = only_one(found, *CONDUCTS), only_one(found, "speed", "same", "slower", "faster")
    if not speed and conduct != "stands":
        if re.match(r"there is |.* is ", line) and not conduct:
            return None
        if place == "alongside" and "#" not in line:
            return None
        raise RoadworthyError('Say how fast the vehicle starts, as in "at 80 km/h" or "at the same speed".')
    speeds = read_speeds(unmarked(found["speed"])) if speed == "speed" else None
    if speed in ("slower", "faster"):
        speeds = read_speeds(unmarked(found[speed]))
        speeds = speeds if speed == "faster" else Span(-speeds.high, -speeds.low)
    if conduct == "stands":
        if speed and speeds != ZERO:
            raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
        speeds = ZERO
    if (subject["lead"] or kind.startswith("lead")) and place != "ahead":
        return None
    if (kind == "following" or re.search(" follow", subject["rest"])) and place != "behind":
        return None
    if "from" in found and conduct != "cuts in":
        return None
    acts, is_relative = conduct_in(found, conduct), speed in ("slower", "faster")
    vehicle = VehicleLine(_lane(found, place), speeds, _gap(found, place), acts, is_relative, _is_time(found[place]))
    if (
        speed != "same"
        and acts[1] != ZERO
        and re.search(rf"cut(?:s|ting) in{_FROM} (?:at )?{AMOUNT} (?:ahead|in front)", line)
    ):
        raise RoadworthyError(
            'A gap is the one at the start, and changes until the cut-in. Leave out the time, or write "a vehicle '
            '20 m ahead in the left lane at 80 km/h cuts in after 1 s".'
        )
    return [Choice("vehicle", "", vehicle)]


def read_conduct_line(line: str) -> list[Choice] | None:
    """What a vehicle of an earlier line does. Without a time, it is a condition."""
    line = _in_usual_words(line)
    if not line.startswith("the vehicle ahead "):
        return None
    acts = {name: CLAUSES[name] for name in ("brakes", "cuts out", "time")}
    found = clauses(line.removeprefix("the vehicle ahead "), acts, JOINTS)
    conduct = only_one(found, "brakes", "cuts out") if found else None
    if not (found and conduct and re.search(r"#\S+ (?:s|ms)(?!\S)|#.* to a stop|to a stop .*#", line)):
        return None
    return [Choice("conduct", "", conduct_in(found, conduct))]


def _in_usual_words(line: str) -> str:
    for pattern, to in _VEHICLE_WORDINGS:
        line = re.sub(pattern, to, line)
    return line


def only_one(found: dict[str, str], *names: str) -> str | None:
    """Which of these clauses the step has."""
    present = [name for name in names if name in found]
    if len(present) > 1:
        raise RoadworthyError("A vehicle has one place, one lane, one speed and one behaviour. Keep one of each.")
    return present[0] if present else None


def _side(word: str | None) -> str | None:
    return "middle" if word in ("centre", "center") else word


def _is_time(amount: str) -> bool:
    return amount.endswith(" s")


def _gap(found: dict[str, str], place: str) -> Span | None:
    if place == "alongside":
        return None
    dimension = Dimension.TIME if _is_time(found[place]) else Dimension.LENGTH
    gap = read_stage_span(unmarked(found[place]), dimension, "the gap")
    if gap.low < 0 or (place == "behind" and gap.low == 0):
        raise RoadworthyError('The gap must be above 0. Say "ahead", "behind" or "alongside" for its direction.')
    return gap if place == "ahead" else Span(-gap.high, -gap.low)


def _lane(found: dict[str, str], place: str) -> Span | str:
    stated = only_one(found, "lane", "own", "side")
    sides = {
        *re.findall("left|right", found.get("cuts in", "")),
        *(found[name] for name in ("side", "from") if name in found),
    }
    if len(sides) > 1 or (sides and stated in ("lane", "own")):
        raise RoadworthyError("The vehicle's lane is given twice. Keep one of the two.")
    if stated == "lane":
        return read_lanes(unmarked(found["lane"]))
    if not sides and (place == "alongside" or "cuts in" in found or "adjacent" in found):
        raise RoadworthyError('Say on which side the vehicle starts: "in the left lane" or "in the right lane".')
    return _side(next(iter(sides), None)) or "own"


def conduct_in(found: dict[str, str], conduct: str | None) -> tuple[Behaviour, Span, Span]:
    if conduct in (None, "holds", "stands", "normal"):
        if "time" in found:
            raise RoadworthyError('Say what the vehicle does at that time, as in "cuts in after 1 s".')
        steady = {"stands": Behaviour.STANDS_STILL, "normal": Behaviour.NORMAL}
        return steady.get(conduct or "", Behaviour.HOLDS_SPEED), ZERO, ZERO
    typed = found[conduct or ""] + (f" after {found['time']}" if "time" in found else "")
    sides = " ".join(re.findall("to the (?:left|right)", typed))
    words = unmarked(
        f"{conduct} {sides} {re.sub('(?:to|from) the (?:left|right)(?: lane)?|to a (?:stop|standstill)', '', typed)}"
    )
    read = read_conduct(words)
    words.expect_end()
    return read
