"""The columns beside the analysis proper: a hazard's assumptions, and whether it is waived or verified elsewhere."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from roadworthy.assurance.tables.columns import Columns
from roadworthy.assurance.tables.identifiers import is_blank
from roadworthy.assurance.tables.layout import Table
from roadworthy.assurance.tables.sheets import ERROR_VALUE, Row, excerpt, one_line
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Waiver

_STATUS = re.compile(r"(?i)(?:hazard |verification )?(?:status|disposition)|waivers?")
_ASSUMPTIONS = re.compile(r"(?i)assumptions?(?: of use)?")
_WAIVER = re.compile(r"(?i)(waived|verified elsewhere)(?:\.?|\s*:(.*)|\s+[-\u2013\u2014]\s(.*))")
_APPROVER = re.compile(r"(?i)(?:waiver )?(?:(?:approved|signed(?: off)?) by|approver)")
_APPROVED_ON = re.compile(r"(?i)(?:waiver )?(?:approved (?:on|at)|approval date|date (?:of approval|approved))")
_DATES = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%d %b %Y")


def waiver_in(row: Row, columns: Columns) -> Waiver | None:
    """Only unmistakable words waive a hazard. Any other status leaves it to be shown."""
    cells = {place: text for place in _places(_STATUS, columns) if (text := _text(row, place))}
    found = {place: match for place, text in cells.items() if (match := _WAIVER.fullmatch(text))}
    if not found:
        return None
    place, match = next(iter(found.items()))
    kind, reason = match[1].lower(), (match[2] or match[3] or "").strip()
    if place in row.struck:
        raise RoadworthyError(f"{excerpt(match[0])} is struck out. Delete it, or remove the strike-through.")
    if len({one[1].lower() for one in found.values()}) > 1:
        raise RoadworthyError("The hazard is both waived and verified elsewhere. Keep one.")
    who, when = ([_text(row, place) for place in _places(one, columns)] or [""] for one in (_APPROVER, _APPROVED_ON))
    waiver = Waiver("waived" if kind == "waived" else "verified elsewhere", reason)
    is_stated = not any(is_blank(text) or ERROR_VALUE.fullmatch(text) for text in (reason, who[0]))
    day = _past_day(when[0])
    return replace(waiver, approved_by=who[0], approved_on=day) if is_stated and day else waiver


def _past_day(text: str) -> str:
    for form in _DATES:
        with suppress(ValueError):
            if (day := datetime.strptime(text, form).date()) <= date.today():
                return day.isoformat()
    return ""


def assumptions_in(row: Row, columns: Columns) -> tuple[str, ...]:
    cells = (_text(row, place) for place in _places(_ASSUMPTIONS, columns))
    return tuple(text for text in cells if text and not is_blank(text))


def fully_read(table: Table) -> set[int]:
    """Of these columns. One that also has other statuses is still named as skipped."""
    read = {place for one in (_ASSUMPTIONS, _APPROVER, _APPROVED_ON) for place in _places(one, table.columns)}
    for place in _places(_STATUS, table.columns):
        cells = [text for row in table.rows if (text := _text(row, place))]
        if cells and all(map(_WAIVER.fullmatch, cells)):
            read.add(place)
    return read


def _places(pattern: re.Pattern[str], columns: Columns) -> list[int]:
    headings = {place: one.text.replace("_", " ") for place, one in columns.headings.items()}
    return [place for place, text in headings.items() if place not in columns.read and pattern.fullmatch(text)]


def _text(row: Row, place: int) -> str:
    return row.text(place) or one_line(row.merged.get(place, ""))
