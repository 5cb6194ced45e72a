"""The table under "the road settings:"."""

import re
from typing import Any

import yaml

from roadworthy.core.domain import WHOLE_SETTINGS
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import parse_yaml
from roadworthy.core.units import NUMBER, Dimension, read_number
from roadworthy.language.choice import Choice
from roadworthy.language.ranges import USE_OUTLINE, read_counts, read_ends, read_span, setting_from
from roadworthy.language.setup_text import AMOUNT, marked, unmarked
from roadworthy.language.staging import Table
from roadworthy.language.words import MAX_STEP_CHARACTERS, plain_marks

_FREQUENCIES = ("simulation_frequency", "policy_frequency")
_SWITCHES = (
    *("normalize_reward", "offroad_terminal", "manual_control", "real_time_rendering"),
    *("show_trajectories", "render_agent", "offscreen_rendering"),
)


def read_settings(table: Table | None) -> list[Choice]:
    rows = [(line, cells) for line, cells in table or [] if any(cells)]
    headings = [heading.casefold() for heading in rows[0][1]] if rows else []
    if sorted(headings) != ["setting", "value"] or len(rows) < 2:
        raise RoadworthyError('This step needs a table under it: "| setting | value |", and a row for each setting.')
    choices = []
    for line, cells in rows[1:]:
        row = dict(zip(headings, map(plain_marks, cells), strict=True))
        name = "_".join(row["setting"].casefold().split())
        choices.append(Choice("setting", name, _value(name, row["value"]), line))
    return choices


def _value(name: str, text: str) -> Any:
    if re.fullmatch(NUMBER, text, re.IGNORECASE):
        number = read_number(text)
        return int(number) if number.is_integer() else number
    if not text:
        raise RoadworthyError(f'The setting "{name}" has no value. Give one, or remove the row.')
    if _is_range(text):
        return _range(name, text)
    keywords = {"none": None, "true": True, "false": False}
    try:
        value = keywords[text.casefold()] if text.casefold() in keywords else parse_yaml(text)
    except yaml.YAMLError:
        raise RoadworthyError(
            f'The value of "{name}" cannot be read. Write a number, true or false, a word, or a list like [20, 30].'
        ) from None
    if _holds_range(value):
        raise RoadworthyError(f'A range cannot stand inside the value of "{name}". {USE_OUTLINE}')
    return value


def _is_range(text: str) -> bool:
    if len(text) > MAX_STEP_CHARACTERS or re.search(r"[][{}]", text):
        return False
    switch = re.fullmatch(r"(?i)(?:from |between )?(?:true|false) ?(?:to|and|-) ?(?:true|false)", text)
    return bool(switch or (re.fullmatch(AMOUNT, marked(text)) and marked(text).count("#") == 2))


def _holds_range(value: Any) -> bool:
    waiting, seen = [value], set()  # by its aliases, a YAML value can hold itself
    while waiting:
        part = waiting.pop()
        if isinstance(part, str) and _is_range(part):
            return True
        if isinstance(part, dict | list) and id(part) not in seen:
            seen.add(id(part))
            waiting += part.values() if isinstance(part, dict) else part
    return False


def _range(name: str, text: str) -> Any:
    what, words = f'"{name}"', unmarked(marked(text))
    if name in _FREQUENCIES or name in _SWITCHES or "." in name or "#" not in marked(text):
        raise RoadworthyError(f"The setting {what} cannot be a range. {USE_OUTLINE}")
    if name in WHOLE_SETTINGS or name.endswith(("_count", "_vehicles")):
        return setting_from(read_counts(read_ends(words, what), what))
    timed = name == "duration" and any(end.unit for end in read_ends(unmarked(marked(text)), what))
    return setting_from(read_span(words, Dimension.TIME if timed else Dimension.NUMBER, what))
