"""A vehicle on a ramp or an arm, in one sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO
from roadworthy.core.stage import RAMP, Actor, Behaviour, Turn
from roadworthy.core.units import Dimension
from roadworthy.language.choice import Choice
from roadworthy.language.placement import check_room, free_name
from roadworthy.language.setup_text import AMOUNT, clauses, unmarked
from roadworthy.language.stage_lines import (
    ADJECTIVES,
    CLAUSES,
    CONDUCTS,
    JOINTS,
    STANDING,
    TIMING,
    conduct_in,
    only_one,
)
from roadworthy.language.staging import APPROACHES, JUNCTIONS, TURNS, read_speeds, read_stage_span

_SUBJECT = re.compile(
    r"(?:there is )?(?:an?|another|#1)(?: second| third| other)? (?P<kind>(?:\S+ )??)(?P<noun>vehicle|obstacle) "
    r"(?P<rest>.*)"
)
# The agent comes from the south, so its left is the west.
_SIDES = {
    "left": "west arm",
    "right": "east arm",
    "opposite": "north arm",
    "oncoming": "north arm",
    "merging": RAMP,
    **{side: f"{side} arm" for side in ("south", "west", "north", "east")},
}
_APPROACH = "|".join(sorted(APPROACHES, key=len, reverse=True))
_CLAUSES = {
    **{name: CLAUSES[name] for name in ("speed", "time", *CONDUCTS)},
    "verb": rf"{CLAUSES['verb']}|coming|comes",
    "approach": rf"(?:on|in|from) (?:the|an?) ({_APPROACH})",
    "side": r"from (?:the|the agent's) (left|right|south|west|north|east)|from the (opposite) (?:direction|side|arm)"
    r"|(oncoming)",
    "distance": rf"(?:at )?({AMOUNT}) (?:before|from|short of) the (?:{'|'.join(JUNCTIONS)})",
    "turn": f"({'|'.join(sorted(TURNS, key=len, reverse=True))})",
    "cuts in": rf"(?:(?:cuts|cutting) in|merges|merging)({TIMING})",
}


def read_junction_line(line: str) -> list[Choice] | None:
    """`line` is marked text. The actor has no name yet."""
    subject = _SUBJECT.fullmatch(line)
    if not subject or "#" not in subject["rest"] or (kind := subject["kind"].strip()) not in (*ADJECTIVES, *_SIDES):
        return None
    found = clauses(subject["rest"], _CLAUSES, JOINTS)
    if not found or not (kind in _SIDES or found.keys() & {"approach", "side", "distance"}):
        return None
    approach = _approach(found, kind)
    if "distance" not in found:
        raise RoadworthyError('Say where the vehicle starts, as in "60 m before the junction".')
    if kind in STANDING or subject["noun"] == "obstacle":
        found["stands"] = ""
    conduct = only_one(found, *CONDUCTS)
    if "speed" not in found and conduct != "stands":
        raise RoadworthyError('Say how fast the vehicle starts, as in "at 10 m/s".')
    speed = read_speeds(unmarked(found["speed"])) if "speed" in found else ZERO
    if conduct == "stands" and speed != ZERO:
        raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
    behaviour, time, braking = conduct_in(found, conduct)
    if conduct is None and approach == RAMP:  # one that only held its speed would never leave the ramp
        behaviour = Behaviour.CUTS_IN
    distance = read_stage_span(unmarked(found["distance"]), Dimension.LENGTH, "the distance")
    turn = TURNS[found["turn"]] if "turn" in found else Turn.STRAIGHT
    return [Choice("vehicle", "", Actor("", ZERO, speed, distance, behaviour, time, braking, approach, turn))]


def _approach(found: dict[str, str], kind: str) -> str:
    named = {APPROACHES.get(found.get("approach", "")), _SIDES.get(found.get("side", "")), _SIDES.get(kind)}
    approaches = [one for one in named if one]
    if len(approaches) > 1:
        raise RoadworthyError("This gives the vehicle two places to come from. Keep one.")
    if not approaches:
        raise RoadworthyError(
            'Say where the vehicle comes from: "on the ramp", "on the west arm", "from the left", "from the right" '
            'or "oncoming".'
        )
    return approaches[0]


def named_by_approach(actor: Actor, others: Sequence[Actor]) -> Actor:
    check_room(others)
    return replace(actor, name=free_name(actor.approach.removesuffix(" arm"), others))
