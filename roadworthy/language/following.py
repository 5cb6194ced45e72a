"""A start and the vehicle ahead in one sentence: "the agent follows a vehicle at 100 km/h with a gap of 40 m"."""

import re
from dataclasses import replace

from roadworthy.core.parameters import ZERO
from roadworthy.language.choice import Choice
from roadworthy.language.stage_lines import APART, SPACING, StartLine, read_start_line, read_vehicle_line

_BOTH = re.compile(
    r"(?P<start>the agent.*?)(?: and)?(?: is)? (?:(?P<follows>follows|following|behind)|approach(?:es|ing)|towards?) "
    r"(?:the vehicle ahead|an? (?:(?:lead|leading|(?P<kind>\S+)) )?(?P<noun>vehicle|obstacle))(?P<rest> .*#.*)"
)


def read_following_line(line: str) -> list[Choice] | None:
    """`line` is marked text. Who follows a vehicle has its speed, unless the step gives each its own."""
    line = re.sub(r"^(the agent.*?) (#\S+ \S+) behind (an? .*)", r"\1 behind \3 \2 ahead", line)
    line = re.sub(
        r"^(?:both )?the agent and (?:the vehicle ahead|a lead vehicle) (?:both )?(?:are )?(?:both )?(?:drive"
        r"|driving|travel|travell?ing)",
        "the agent follows a vehicle",
        line,
    )
    line = re.sub(r"(#\S+ \S+) apart$", r"\1 ahead", line)
    line = re.sub(r"(?:at|with) an? (#\S+ \S+) (gap|distance|time gap|time headway|headway)", r"at a \2 of \1", line)
    both = _BOTH.fullmatch(line)
    if not both:
        return None
    is_bare = re.fullmatch("the agent(?: is| drives| is driving| starts)?", both["start"])
    start = [] if is_bare else read_start_line(both["start"])
    subject = f"a {both['kind'] or ''} {both['noun'] or 'vehicle'}".replace("  ", " ")
    rest = re.sub(rf" {APART} ({SPACING})(?: ahead)?", r" \1 ahead", both["rest"])
    keeps_pace = both["follows"] and not both["kind"] and both["noun"] != "obstacle"
    if keeps_pace and not re.search(r"m/s(?!\S)|km/h|mph|speed|per ", rest):
        rest += " at the same speed"
    vehicles = read_vehicle_line(subject + rest)
    if start is None or not vehicles or not vehicles[0].value.is_leader:
        return None
    vehicle = vehicles[0].value
    if start or vehicle.speed in (None, ZERO):
        return [*start, *vehicles]
    if both["follows"] == "behind":
        return vehicles if re.search(r"(?:ing|drives|travels|moves)(?: at)? #", rest) else None
    if not keeps_pace or vehicle.is_relative:
        return None  # the one speed could be either's
    return [
        Choice("stage", "the start", StartLine(None, vehicle.speed)),
        Choice("vehicle", "", vehicle if vehicle.speed.is_range else replace(vehicle, speed=None)),
    ]
