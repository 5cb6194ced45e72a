"""A Then that asks for two things, each of which needs its own verdict."""

import re

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER
from roadworthy.language.wording.paraphrases import OBSTACLE
from roadworthy.language.wording.patterns import AMOUNT, IS, LENGTH, LOWER
from roadworthy.language.wording.rewording import reword

_GAP = rf"((?:{LOWER}) {LENGTH})"
_STOPS_SHORT = re.compile(
    r"the agent (?:stops|halts|pulls up|comes to (?:a \S+|rest)) "
    rf"(?:{_GAP} (?:before|behind|short of|from|away from|to) {OBSTACLE}|(?:before the obstacle )?with "
    rf"(?:a gap of {_GAP}|{_GAP} to spare))"
)
_AVERAGE_BETWEEN = re.compile(rf"(the (?:average|mean) .+) {IS} between ({NUMBER})( \S+)? and (?={AMOUNT}$)(\S+) (\S+)")


def split_then(text: str) -> list[str]:
    """The two, or else the text as it is."""
    try:
        said = reword(text)
    except RoadworthyError:
        return [text]
    if stops := _STOPS_SHORT.fullmatch(said):
        return ["the agent stops before the obstacle", f"the gap ahead is {stops[stops.lastindex or 0]}"]
    if between := _AVERAGE_BETWEEN.fullmatch(said):
        average, low, low_unit, high, unit = between.groups()
        return [f"{average} is at least {low}{low_unit or ' ' + unit}", f"{average} is at most {high} {unit}"]
    return [text]
