"""Text files with separated values, in the encodings and dialects that spreadsheets save."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

import charset_normalizer

from roadworthy.assurance.tables.headings import is_heading_row
from roadworthy.assurance.tables.identifiers import LIKE_AN_ID
from roadworthy.assurance.tables.ratings import LIKE_A_RATING
from roadworthy.assurance.tables.sheets import Row, Sheet, filled_cells, filled_rows
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import read_bytes

SEPARATORS = ",;\t|"
# EUC-KR is the part of cp949 that everyday Korean uses. The rest of cp949 would also match Windows-1252's "Ä" or
# curly apostrophe before a letter.
ENCODINGS = ["utf_8", "utf_16", "euc_kr", "cp1252"]

_STATED_SEPARATOR = re.compile(r'"?sep=([^"\n])"?[,;\t]*(?=\n)', re.IGNORECASE)
_UNCLOSED = 'A quote (") opens in this row and does not close where its cell ends. Close it, or remove it.'


def decoded(path: Path) -> str:
    content = read_bytes(path)
    # A table is too little prose for letter statistics, which take some valid UTF-8 for Windows-1252. With a sample
    # of one byte, the choice rests on which encodings can decode the whole file.
    match = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, threshold=100, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise RoadworthyError('The file is not text in a known encoding. Save it again as "CSV UTF-8".', str(path))
    return io.StringIO(str(match).removeprefix("\ufeff"), newline=None).read()


def delimited_sheet(text: str, name: str) -> Sheet:
    separators = SEPARATORS
    if stated := _STATED_SEPARATOR.match(text):
        separators, text = stated[1], text[stated.end() :]
    lines = io.StringIO(text).readlines()
    separator = max(separators, key=lambda separator: _fit(lines, separator))
    return Sheet(name, filled_rows(_rows(lines, separator, name), name), delimited=True)


def _fit(lines: list[str], separator: str) -> tuple[bool, int]:
    """The right separator shows in the headings, or else cuts the most cells."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    count = 0
    try:
        for cells in reader:
            if len(cells) > 2 and is_heading_row(Row(0, filled_cells(enumerate(cells)), len(cells))):
                return True, len(cells)
            count += len(cells[1:])
    except csv.Error:
        pass  # _rows gives the line, if this is the separator
    return False, count


def _rows(lines: list[str], separator: str, name: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start, width = 0, 0
    try:
        for cells in reader:
            record = lines[start : reader.line_num]
            row = Row(start + 1, filled_cells(enumerate(cells)), len(cells))
            if '"' in record[0] and _has_open_quote(record, cells, separator, width):
                raise RoadworthyError(_UNCLOSED, f"{name}:{row.number}")
            yield row
            start = reader.line_num
            if is_heading_row(row):
                width = row.width
    except csv.Error as error:
        cause = _UNCLOSED if reader.line_num > start + 1 else f"This is not CSV ({error}). Export it again."
        raise RoadworthyError(cause, f"{name}:{start + 1}") from None


def _has_open_quote(record: list[str], cells: list[str], separator: str, width: int) -> bool:
    """Text after a closing quote, as in `"Cut-in" ahead`, is harmless in a whole row on one line."""
    try:
        unpadded = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in record]
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if len(record) > 1 or "end of data" in str(error):
            return True
        return len(cells) < width and any(separator in cell for cell in cells)
    return any(_holds_rows(cell, separator, width) for cell in cells if "\n" in cell)


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a cell of several lines is rows of the table, between two stray quotes."""
    lines = [line.split(separator) for line in cell.split("\n")]
    for pieces in lines[1:]:
        begins_a_row = not pieces[0] or (LIKE_AN_ID.fullmatch(pieces[0]) and not LIKE_A_RATING.fullmatch(pieces[0]))
        if len(pieces) > 2 and begins_a_row and any(not piece or _is_rating(piece) for piece in pieces[1:-1]):
            return True
    # From a column to the same one in the next row, there is a separator between each two headings.
    after = [piece for pieces in lines for piece in pieces[1:]]
    if len(after) < max(width - 1, 3):
        return False
    if sum(map(_is_rating, after)) >= 3:
        return True
    is_prose = any(piece.startswith(" ") for piece in after) and separator != "\t"
    is_list_of_ids = all(LIKE_AN_ID.fullmatch(piece.strip()) for piece in after if piece)
    unspaced = sum(not piece.startswith(" ") for piece in after)
    return not is_list_of_ids and (not is_prose or unspaced >= max(width - 1, 3))


def _is_rating(piece: str) -> bool:
    return bool(LIKE_A_RATING.fullmatch(piece.strip()))
