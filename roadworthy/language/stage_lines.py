"""A start or a staged vehicle in one sentence. Their lanes are settled once the whole scenario is read."""

import re
from dataclasses import dataclass

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import Behaviour
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.road_steps import read_road
from roadworthy.language.setup_text import AMOUNT, clauses, unmarked
from roadworthy.language.staging import read_conduct, read_lanes, read_speeds, read_stage_span

_A = f"({AMOUNT})"
_MOVING = r"(?:driving|drives|travell?ing|travels|moving|moves|cruising|cruises|going|approaching|approaches)"
_AT_SPEED = rf"(?:at|with|doing)(?: an?(?: constant| steady| initial)?(?: speed of)?)? {_A}"
JOINTS = "and|is|that|which|then|suddenly"

_START = {
    "verb": r"(?:is )?(?:initially )?(?:driving|drives|travell?ing|travels|moving|cruising|cruises|starts)|is",
    "speed": rf"{_AT_SPEED}|has an initial speed of {_A}",
    "lane": rf"(?:in|on) lane {_A}",
    "side": r"(?:in|on) the (left|right|middle|centre|center)(?:-?most|-hand)? lane",
}
_VEHICLE = re.compile(
    r"(?P<there>there is )?(?:(?:an?|another|#1)(?: second| third| other)? "
    r"(?P<kind>(?:\S+ )??)(?P<noun>vehicle|obstacle)"
    r"|the vehicle (?P<lead>ahead)(?= is | starts ))(?P<rest>(?: .*)?)"
)
STANDING = ("stationary", "stopped", "parked", "stalled", "broken-down", "standing", "static")
ADJECTIVES = ("", "slow", "slower", "slow-moving", "fast", "faster", "lead", "leading", "following", *STANDING)
_OF_AGENT = r"(?: (?:of )?(?:the agent|it))?"
_SPEED = r"(?:between |from )?#\S+ (?:(?:to|and) #\S+ )?(?:m/s|km/h|kph|mph)(?!\S)"
TIMING = rf"(?: (?:at|after|with|by) (?!{_SPEED}){AMOUNT})*"
CLAUSES = {
    "verb": rf"{_MOVING}|starts|follows|following",
    "ahead": rf"(?:at )?{_A} (?:ahead|in front){_OF_AGENT}"
    rf"|(?:ahead|in front){_OF_AGENT} (?:at a (?:distance|gap) of|by) {_A}",
    "behind": rf"(?:at |from )?{_A} behind{_OF_AGENT}|behind{_OF_AGENT} (?:at a (?:distance|gap) of|by) {_A}",
    "alongside": rf"(?:alongside|beside|next to|level with){_OF_AGENT}",
    "lane": rf"(?:in|on) lane {_A}",
    "own": r"(?:in|on) (?:the (?:agent's(?: own)?|same|ego|agent)|its) lane(?: as the agent)?"
    r"|block(?:s|ing) the (?:agent's )?lane",
    "side": r"(?:in|on) the (?:adjacent |next )?(left|right|middle|centre|center)(?:-hand| adjacent)? lane"
    rf"|(?:in the (?:adjacent |next )?lane |#1 lane )?(?:to|on) (?:the|its|the agent's) (left|right){_OF_AGENT}",
    "adjacent": r"in (?:the|an) (?:adjacent|next|neighbouring) lane",
    "speed": _AT_SPEED,
    "same": r"at (?:the same speed(?: as the agent)?|the agent's speed)",
    "stands": rf"stands(?: still)?|standing still|at a standstill|(?:has )?(?:{'|'.join(STANDING)})",
    "holds": r"(?:holds|keeps|holding|keeping|maintains)(?: its)? speed|at(?: a)? constant speed",
    "normal": r"(?:drives|driving) normally",
    "brakes": rf"(?:brakes|braking|decelerates|decelerating)(?: hard)?"
    rf"({TIMING}(?: to a (?:stop|standstill))?{TIMING})",
    "cuts in": r"(?:(?:cuts|cutting) in(?: front of the agent)?"
    r"|(?:cuts|cutting|changes|merges|moves) into the (?:agent's|ego) lane)"
    rf"((?: from the (?:left|right))?{TIMING}(?: from the (?:left|right))?)",
    "time": f"after {_A}",
    "cuts out": rf"(?:cuts|cutting) out((?: to the (?:left|right))?{TIMING}(?: to the (?:left|right))?)",
}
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


USUAL_START = StartLine(None, Span(25.0, 25.0))


def read_start_line(line: str) -> list[Choice] | None:
    """`line` is marked text. Without one exact speed or a range of them, it is a condition."""
    line = re.sub(
        r"^(?:the agent(?:'s)?|the) (?:initial|starting|start) (?:speed|velocity)(?: of the agent)? is ",
        "the agent starts at ",
        line,
    )
    line = re.sub(r"^the agent(?:'s)? speed is initially ", "the agent starts at ", line)
    road = re.search(r" (?:on|of) (an? (?:(?! at | in ).)*)", line)
    settings = read_road(road[1]) if road else None
    if road and (settings or re.fullmatch("a (?:motorway|highway|freeway)", road[1])):
        line = line.replace(road[0], "")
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
    subject = _VEHICLE.fullmatch(re.sub(r"^(?:a|the) follower ", "a following vehicle ", line))
    kind = (subject["kind"] or "").strip() if subject else ""
    found = clauses(subject["rest"], CLAUSES, JOINTS) if subject and kind in ADJECTIVES else None
    if not subject or not found or not (place := only_one(found, "ahead", "behind", "alongside")):
        return None
    if kind in STANDING or subject["noun"] == "obstacle":
        found["stands"] = ""
    conduct, speed = only_one(found, *CONDUCTS), only_one(found, "speed", "same")
    if not speed and conduct != "stands":
        if re.match(r"there is |.* is ", line) and not conduct:
            return None
        if place == "alongside" and "#" not in line:
            return None
        raise RoadworthyError('Say how fast the vehicle starts, as in "at 80 km/h" or "at the same speed".')
    speeds = read_speeds(unmarked(found["speed"])) if speed == "speed" else None
    if conduct == "stands":
        if speed and speeds != ZERO:
            raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
        speeds = ZERO
    if (subject["lead"] or kind.startswith("lead")) and place != "ahead":
        return None
    if (kind == "following" or re.search(" follow", subject["rest"])) and place != "behind":
        return None
    vehicle = VehicleLine(_lane(found, place), speeds, _gap(found, place), conduct_in(found, conduct))
    return [Choice("vehicle", "", vehicle)]


def read_conduct_line(line: str) -> list[Choice] | None:
    """What a vehicle of an earlier line does. Without a time, it is a condition."""
    line = re.sub("^the vehicle in front ", "the vehicle ahead ", line)
    if not line.startswith("the vehicle ahead "):
        return None
    acts = {name: CLAUSES[name] for name in ("brakes", "cuts out", "time")}
    found = clauses(line.removeprefix("the vehicle ahead "), acts, JOINTS)
    conduct = only_one(found, "brakes", "cuts out") if found else None
    if not (found and conduct and re.search(r"#\S+ (?:s|ms|seconds?)(?!\S)", line)):
        return None
    return [Choice("conduct", "", conduct_in(found, conduct))]


def only_one(found: dict[str, str], *names: str) -> str | None:
    """Which of these clauses the step has."""
    present = [name for name in names if name in found]
    if len(present) > 1:
        raise RoadworthyError("A vehicle has one place, one lane, one speed and one behaviour. Keep one of each.")
    return present[0] if present else None


def _side(word: str | None) -> str | None:
    return "middle" if word in ("centre", "center") else word


def _gap(found: dict[str, str], place: str) -> Span | None:
    if place == "alongside":
        return None
    gap = read_stage_span(unmarked(found[place]), Dimension.LENGTH, "the gap")
    if gap.low < 0 or (place == "behind" and gap.low == 0):
        raise RoadworthyError('The gap must be above 0. Say "ahead", "behind" or "alongside" for its direction.')
    return gap if place == "ahead" else Span(-gap.high, -gap.low)


def _lane(found: dict[str, str], place: str) -> Span | str:
    stated = only_one(found, "lane", "own", "side")
    sides = {*re.findall("left|right", found.get("cuts in", "")), *([found["side"]] if "side" in found else [])}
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
        f"{conduct} {sides} {re.sub('(?:to|from) the (?:left|right)|to a (?:stop|standstill)', '', typed)}"
    )
    read = read_conduct(words)
    words.expect_end()
    return read
