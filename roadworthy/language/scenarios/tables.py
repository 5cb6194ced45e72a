"""The tables under "the road settings:" and "the traffic:"."""

import re
from dataclasses import replace
from typing import Any

import yaml

from roadworthy.core.domain import WHOLE_SETTINGS
from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.core.files import parse_yaml
from roadworthy.core.parameters import ZERO
from roadworthy.core.stage import AGENT, ARMS, COLUMNS, MAX_ACTORS, RAMP, Actor, Behaviour, Turn
from roadworthy.core.units import NUMBER, Dimension, read_number
from roadworthy.language.grammar import Grammar
from roadworthy.language.meanings.quantities import Details
from roadworthy.language.meanings.setup import USE_OUTLINE, Choice, Range, setting_from
from roadworthy.language.meanings.staging import in_any_order, speeds
from roadworthy.language.parsing.words import plain_marks
from roadworthy.language.scenarios.placement import conduct_of
from roadworthy.language.scenarios.texts import Table

_FREQUENCIES = ("simulation_frequency", "policy_frequency")
_SWITCHES = (
    *("normalize_reward", "offroad_terminal", "manual_control", "real_time_rendering"),
    *("show_trajectories", "render_agent", "offscreen_rendering"),
)
_BEHAVIOURS = (
    '"drives normally", "holds speed", "stands still", "brakes at 6 m/s² after 2 s", "cuts in after 1 s" or '
    '"cuts out to the left after 1 s"'
)


def read_settings(table: Table | None, grammar: Grammar) -> list[Choice]:
    rows = [(line, cells) for line, cells in table or [] if any(cells)]
    headings = [heading.casefold() for heading in rows[0][1]] if rows else []
    if sorted(headings) != ["setting", "value"] or len(rows) < 2:
        raise RoadworthyError('This step needs a table under it: "| setting | value |", and a row for each setting.')
    choices = []
    for line, cells in rows[1:]:
        row = dict(zip(headings, map(plain_marks, cells), strict=True))
        name = "_".join(row["setting"].casefold().split())
        choices.append(Choice("setting", name, _value(name, row["value"], grammar), line))
    return choices


def _value(name: str, text: str, grammar: Grammar) -> Any:
    if re.fullmatch(NUMBER, text, re.IGNORECASE):
        number = read_number(text)
        return int(number) if number.is_integer() else number
    if not text:
        raise RoadworthyError(f'The setting "{name}" has no value. Give one, or remove the row.')
    if ranged := _range_in(text, grammar):
        return _range(name, ranged)
    keywords = {"none": None, "true": True, "false": False}
    try:
        value = keywords[text.casefold()] if text.casefold() in keywords else parse_yaml(text)
    except yaml.YAMLError:
        raise RoadworthyError(
            f'The value of "{name}" cannot be read. Write a number, true or false, a word, or a list like [20, 30].'
        ) from None
    if _holds_range(value, grammar):
        raise RoadworthyError(f'A range cannot stand inside the value of "{name}". {USE_OUTLINE}')
    if name in _SWITCHES and isinstance(value, str):
        raise RoadworthyError(f'The setting "{name}" is true or false. {USE_OUTLINE}')
    return value


def _range_in(text: str, grammar: Grammar) -> Range | None:
    found: Range | None = grammar.meaning(text, "range")
    return found if found and found.low is not found.high else None


def _holds_range(value: Any, grammar: Grammar) -> bool:
    waiting, seen = [value], set()  # by its aliases, a YAML value can hold itself
    while waiting:
        part = waiting.pop()
        if isinstance(part, str) and _range_in(part, grammar):
            return True
        if isinstance(part, dict | list) and id(part) not in seen:
            seen.add(id(part))
            waiting += part.values() if isinstance(part, dict) else part
    return False


def _range(name: str, value: Range) -> Any:
    what = f'"{name}"'
    if name in _FREQUENCIES or name in _SWITCHES or "." in name:
        raise RoadworthyError(f"The setting {what} cannot be a range. {USE_OUTLINE}")
    if name in WHOLE_SETTINGS or name.endswith(("_count", "_vehicles")):
        return setting_from(value.counts(what))
    timed = name == "duration" and value.dimension is not Dimension.NUMBER
    return setting_from(value.span(Dimension.TIME if timed else Dimension.NUMBER, what))


def read_actors(table: Table | None, grammar: Grammar) -> tuple[Actor, ...]:
    rows = [(line, cells) for line, cells in table or [] if any(cells)]
    headings = [heading.casefold().replace("behavior", "behaviour") for heading in rows[0][1]] if rows else []
    if unknown := next((heading for heading in headings if heading not in COLUMNS), None):
        raise RoadworthyError(f'The traffic has no column "{unknown}". {suggestion(unknown, COLUMNS)}')
    if sorted(headings) != sorted(COLUMNS) or len(rows) < 2:
        raise RoadworthyError(
            f'This step needs a table under it: "| {" | ".join(COLUMNS)} |", and a row for each vehicle.'
        )
    if len(rows) - 1 > MAX_ACTORS:
        raise RoadworthyError(f"The table has more than the limit of {MAX_ACTORS} vehicles.")
    actors: list[Actor] = []
    for line, cells in rows[1:]:
        row = dict(zip(headings, cells, strict=True))
        try:
            actors.append(_actor(row, grammar))
        except RoadworthyError as error:
            raise RoadworthyError(f'In line {line}, for "{row["vehicle"]}": {error.message}') from None
        if not row["vehicle"] or row["vehicle"].casefold() in [AGENT, *(one.name.casefold() for one in actors[:-1])]:
            raise RoadworthyError(f'The vehicle in line {line} needs a name of its own, other than "{AGENT}".')
    return tuple(actors)


def _actor(row: dict[str, str], grammar: Grammar) -> Actor:
    if grammar.meaning(row["lane"], "lane_cell") is None and not re.search(r"\d", row["lane"]):
        raise RoadworthyError(f"The lane is a number, the ramp or an arm. {suggestion(row['lane'], (RAMP, *ARMS))}")
    place: Details = grammar.read(row["lane"], "lane_cell")
    does: Details | None = grammar.meaning(row["behaviour"], "behaviour_cell")
    if does is None:
        raise RoadworthyError(f"The behaviour must be like {_BEHAVIOURS}.")
    if does["turn"] and not place["approach"]:
        raise RoadworthyError(f'Only a vehicle on an arm can be {does["turn"]}. Put the arm in its lane: "west arm".')
    behaviour, time, braking = conduct_of(does)
    standing = behaviour is Behaviour.STANDS_STILL
    speed = ZERO if standing and row["speed"] in ("", "0") else speeds(grammar.read(row["speed"], "range"))
    if standing and speed != ZERO:
        raise RoadworthyError("A vehicle that stands still has the speed 0 m/s.")
    actor = Actor(row["vehicle"], place["lane"] or ZERO, speed, None, behaviour, time, braking)
    if gap := grammar.read(row["gap"], "approach_cell" if place["approach"] else "gap_cell"):
        actor = replace(actor, gap=in_any_order(gap, Dimension.LENGTH, "the gap"))
    return replace(actor, approach=place["approach"] or "", turn=does["turn"] or Turn.STRAIGHT)
