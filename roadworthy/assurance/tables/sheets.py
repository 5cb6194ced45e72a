"""A sheet of a workbook, or a text file, as rows of text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from roadworthy.core.errors import RoadworthyError
from roadworthy.language.parsing.words import plain_marks

MAX_ROWS = 50_000
MAX_COLUMNS = 200
ERROR_VALUE = re.compile(r"#(?:[A-Z/0]+[!?]|N/A|NV|#+)|Err:\d+")  # such as #REF!, in any language


@dataclass(frozen=True)
class Row:
    """A place is a column's number, from 0."""

    number: int
    cells: dict[int, str]  # by place, without the empty ones. A cell may have several lines
    width: int  # with the empty cells
    merged: Mapping[int, str] = field(default_factory=dict)  # what a merged cell brings down from a row above
    uncomputed: frozenset[int] = frozenset()  # the places of formulas that have no value
    struck: frozenset[int] = frozenset()

    def text(self, place: int) -> str:
        return one_line(self.cells.get(place, ""))


@dataclass(frozen=True)
class Sheet:
    name: str  # such as "hara.csv" or "hara.xlsx[Lateral]"
    rows: list[Row]  # without the empty ones
    delimited: bool = False  # so a separator in a text shifts the cells after it

    def where(self, row: Row) -> str:
        return f"{self.name}:{row.number}"


def uncomputed_error(row: Row, place: int) -> RoadworthyError:
    return RoadworthyError(
        f"Cell {column_letters(place)}{row.number} is a formula with no computed value. "
        "Open the table in a spreadsheet and save it again, or type the value."
    )


def filled_rows(rows: Iterable[Row], name: str) -> list[Row]:
    kept = list(islice((row for row in rows if row.cells or row.uncomputed), MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise RoadworthyError(f"The table has more than the limit of {MAX_ROWS:,} rows. Split it.", name)
    return kept


def filled_cells(texts: Iterable[tuple[int, str]]) -> dict[int, str]:
    tidied = ((place, _tidy(text)) for place, text in texts if text)
    return {place: text for place, text in tidied if text}


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(one_line, plain_marks(text).splitlines())))


def one_line(text: str) -> str:
    return " ".join(text.split())


def column_letters(place: int) -> str:
    """As a spreadsheet names the column: A for 0, AA for 26."""
    before, last = divmod(place, 26)
    letter = chr(ord("A") + last)
    return column_letters(before - 1) + letter if before else letter


def row_numbers(numbers: Sequence[int]) -> str:
    """Such as "row 3" or "rows 1-4, 9"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    listed = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)
    return f"row {listed}" if listed.isdigit() else f"rows {listed}"


def excerpt(text: str, length: int = 60) -> str:
    line = one_line(text)
    return f'"{line}"' if len(line) <= length else f'"{line[:length]}..."'
