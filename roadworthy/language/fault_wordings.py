"""Other ways to give a fault its size, put as the steps of faults expect it. All of this is marked text."""

import re

from roadworthy.core.units import read_number
from roadworthy.language.setup_text import AMOUNT, PERCENTAGE, clauses

SENSORS = r"(?:the |the agent's )?(?:sensors?|perception|radar|lidar|camera)(?: system| module| sensor| pipeline)?"

_OF_OTHERS = r"(?: (?:of|to) (?:the )?(?:other |surrounding )?vehicles)?"
_SENSED = (
    r"(?:the )?(?:(?:measured|perceived|observed|sensed|reported|estimated|sensor|radar|lidar|other vehicles') )?"
    rf"(position|distance|range|speed)s?(?: (?:sensors?|measurements?|readings?|estimates?|data))?{_OF_OTHERS}"
)
_NOISE = {
    "noise": r"(?:(?:an?|zero-mean|gaussian|random|white|additive|sensor|measurement|observation) )*"
    r"(?:noise|noisy|(?<=measurement )error|error(?= of|$))",
    "size": rf"(?:(?:an? )?standard deviation(?: of| is)? |of |by )?({AMOUNT})(?: standard deviation| of)?",
    "what": rf"(?:(?:on|in|to) )?{_SENSED}",
    "where": rf"(?:(?:on|in|to) )?(?:{SENSORS}|(?:the |the agent's )?(?:observations?|sensor (?:readings|data"
    rf"|measurements)))",
}
_JOINTS = (
    "there|an?|reports?|measures?|measured|perceived|is|are|has|have|with|added|applied|adds|subject to"
    "|affected by|corrupted by|contains?"
)
_MORE = re.compile(r" (?:and |that |which )?(?:grow|increas|rising|plus|persist|last|correlat|with a correlation)")
_ONE_IN = re.compile(
    r"#(\d{1,9}) (?:in|out of)(?: every)? #([1-9]\d{0,8})(?= (?:commands|actions|vehicles|detections))"
)
_DETECTED = re.compile(
    r"^(?:(?:the|a) )?detection (?:probability|rate) (?:is|of) #(\S+) %$"
    rf"|^{SENSORS} (?:only )?detects? #(\S+) % of (?:the |all )?(?:other )?vehicles$"
)
_OFTEN = re.compile(r"(?:twice|#([1-9]\d{0,5}) times) (?:per|a|an|every) (minute|hour)")
_CHANCE = re.compile(
    rf"(?:with|at) (?:an? )?(?:(?:probability|chance|rate)(?: of)? ({PERCENTAGE}|#\S+)|({PERCENTAGE}) (?:probability"
    rf"|chance))"
)


def in_usual_words(line: str) -> str:
    line = re.sub(rf"(?:(?<=of )|(?<=by )|(?<=is ))up to (?={AMOUNT}$)", "#0 to ", line) if _is_delay(line) else line
    line = _ONE_IN.sub(lambda m: f"#{100 * int(m[1]) / int(m[2]):.12g} % of", line)
    line = re.sub(rf"^(?:there is )?an? ({PERCENTAGE}) (?:probability|chance) that (.+)", r"\2 \1 of the time", line)
    line = re.sub(
        rf"^({SENSORS}) (?:has|have) an? ({PERCENTAGE}) (?:probability|chance) of missing (.+)",
        r"\1 misses \3 \2 of the time",
        line,
    )
    line = re.sub(
        rf"^(.+) (?:has|have) an? ({PERCENTAGE}) (?:probability|chance) of being (.+)", r"\1 is \3 \2 of the time", line
    )
    line = re.sub(
        rf"^the (?:probability|chance) of missing a vehicle is ({PERCENTAGE}|#\S+)$",
        r"vehicles are missed with probability \1",
        line,
    )
    line = _DETECTED.sub(lambda m: f"vehicles are missed #{100 - read_number(m[1] or m[2]):.12g} % of the time", line)
    line = _OFTEN.sub(_once_per, line)
    return _naming_noise(_CHANCE.sub(_share_of_time, line))


def _once_per(match: re.Match[str]) -> str:
    return f"once per #{(60 if match[2] == 'minute' else 3600) / int(match[1] or 2):.12g} s"


def _is_delay(line: str) -> bool:
    return bool(re.search("delay|latency|lag", line))


def _share_of_time(match: re.Match[str]) -> str:
    chance = match[1] or match[2]
    if "%" not in chance:
        chance = f"#{100 * read_number(chance[1:]):.12g} %"
    return f"{chance} of the time"


def _naming_noise(line: str) -> str:
    """As "a position error of ...". Where nothing else says what is noisy, the unit does."""
    more = _MORE.search(line)
    head, rest = (line[: more.start()], line[more.start() :]) if more else (line, "")
    found = clauses(head, _NOISE, _JOINTS) if re.search("nois|error", head) else None
    if not found or not {"noise", "size"} <= found.keys() or not (found.get("what") or "nois" in head):
        return line
    is_length = re.search(r" c?m$", found["size"])
    what = found.get("what") or ("position" if is_length else "speed")
    return f"a {'speed' if what == 'speed' else 'position'} error of {found['size']}{rest}"
