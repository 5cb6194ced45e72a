"""Set-up steps that have a second reading among the other steps of their scenario."""

import re
from collections.abc import Sequence

from roadworthy.core.constraint import (
    Comparison,
    Condition,
    conjuncts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.stage import Actor
from roadworthy.language.setup_text import plain
from roadworthy.language.stage_lines import VehicleLine

_BY_IT = re.compile(r"\b(?:ahead of|in front of|behind|alongside|beside|next to|level with|(?:left|right) of) it\b")
_CLOSING_AT = re.compile(r"\bclos(?:es|ing)(?: in)? (?:at|with) ")
_NEARING = re.compile(r"\b(?:approach|clos(?:es|ing)|overtak|pass(?:es|ing))")


def check_referent(text: str, before: Sequence[str]) -> None:
    """Places are measured from the agent, so "behind it" must not be able to mean another vehicle."""
    typed = plain(text)
    if own := re.match(r"the agent's (position|speed) (?:error|noise|uncertainty)", typed):
        raise RoadworthyError(
            f"The agent knows its own {own[1]} exactly. For its view of other vehicles, "
            f'write "a {own[1]} error of ...".'
        )
    found = _BY_IT.search(typed)
    if not found or typed.startswith("the agent "):
        return
    named = re.findall("vehicle|obstacle", " ".join([*map(plain, before), typed[: found.start()]]))
    if len(named) > 1:
        raise RoadworthyError(
            f'"{found[0]}" could be measured from the agent or from the vehicle before. Measure from the agent, '
            f'and write "{found[0].removesuffix("it")}the agent".'
        )


def check_likeness(text: str, earlier: Sequence[object]) -> None:
    """The same speed or lane means the agent's, so no vehicle that is staged `earlier` may have another."""
    typed, lines = plain(text), [one for one in earlier if isinstance(one, VehicleLine)]
    if typed.startswith("the vehicle ahead ") and any(one.is_leader for one in lines):
        raise RoadworthyError(
            'There is already a vehicle ahead, which this would not replace. For a second, write "another vehicle". '
            "To vary the first, stage it in each scenario."
        )
    if re.search("the same speed(?! as the agent)", typed) and any(one.speed is not None for one in lines):
        raise RoadworthyError(
            "The same speed could be the agent's or that of the vehicle before. Write \"at the agent's speed\", "
            "or give the number."
        )
    if re.search("(?:the same|its) lane(?! as the agent)", typed) and any(one.lane != "own" for one in lines):
        raise RoadworthyError(
            "This lane could be the agent's or that of the vehicle before. Write \"in the agent's lane\", "
            '"in the left lane" or "in the right lane".'
        )


def check_placed(text: str, vehicle: Actor, agent: Actor, start_lane: object, lanes: object) -> None:
    """A vehicle's left and right are seen from the agent, whereas those of `start_lane` are the road's."""
    typed = plain(text)
    side = re.search(r"(?:vehicle|obstacle)\b.* in the (left|right) lane", typed)
    if side and start_lane in ("left", "right") and lanes != 2:
        raise RoadworthyError(
            f'"The {side[1]} lane" could be that of the road, or the one beside the agent. Write '
            f'"in the adjacent {side[1]} lane" or "in lane 1"; 0 is the leftmost.'
        )
    falls_back = vehicle.gap is not None and vehicle.gap.high < 0 and vehicle.speed.high <= agent.speed.low
    if vehicle.gap and vehicle.gap.low > 0 and re.match(r"(?!the agent ).*\bapproach", typed):
        raise RoadworthyError('A vehicle ahead drives the same way as the agent. Give its speed, as in "at 10 m/s".')
    if not re.search("faster|slower", typed) and (_CLOSING_AT.search(typed) or (falls_back and _NEARING.search(typed))):
        raise RoadworthyError(
            "This could be the vehicle's own speed, or the difference to the agent's. Write \"driving at 30 m/s\" "
            'or "driving 10 m/s faster".'
        )


def check_staged_range(text: str, condition: Condition, *, has_start: bool) -> None:
    """For a Given on a stage, where a range in a condition would seem to be tried."""
    limited = {part.quantity for part in conjuncts(condition) if isinstance(part, Comparison)}
    staged = {"the gap ahead", "the speed of the vehicle ahead", *([] if has_start else ["the speed"])}
    if limited & staged and "between" in plain(text):
        raise RoadworthyError(
            "This would select decisions, and try no such range. To try it, put it in the line of the vehicle, "
            'or write "the agent starts at 20 to 30 m/s". To select, write it with "When".'
        )
