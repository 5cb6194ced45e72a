"""CSV and xlsx files as rows of text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from roadworthy.errors import RoadworthyError
from roadworthy.files import read_text
from roadworthy.language.words import plain_marks

MAX_ROWS = 20_000
MAX_COLUMNS = 200
MAX_UNPACKED_BYTES = 100_000_000
SEPARATORS = ",;\t|"

Rows = list[tuple[int, list[str]]]  # those that are not empty, with their numbers


def csv_readings(path: Path) -> Iterator[Rows]:
    """The file cut at each possible separator. Which is right shows in the headings."""
    text = read_text(path)
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield _tidied(((reader.line_num, cells) for cells in reader), path)
        except csv.Error as error:
            raise RoadworthyError(f"This is not CSV ({error}). Export it again.", f"{path}:{reader.line_num}") from None


def xlsx_sheets(path: Path) -> dict[str, Rows]:
    import openpyxl

    try:
        if sum(member.file_size for member in zipfile.ZipFile(path).infolist()) > MAX_UNPACKED_BYTES:
            raise RoadworthyError(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB.", str(path))
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # about styles that it skips
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state too few rows
            return {sheet.title: _tidied(enumerate(sheet.iter_rows(values_only=True), 1), path) for sheet in sheets}
    except RoadworthyError:
        raise
    except Exception:  # openpyxl raises many kinds for a damaged file
        raise RoadworthyError("This is not a readable xlsx workbook. Save it again, or as CSV.", str(path)) from None


def _tidied(rows: Iterable[tuple[int, Sequence[object]]], path: Path) -> Rows:
    texts = ((number, [_text(cell) for cell in cells[:MAX_COLUMNS]]) for number, cells in rows)
    kept = list(islice(((number, cells) for number, cells in texts if any(cells)), MAX_ROWS + 1))
    if len(kept) > MAX_ROWS:
        raise RoadworthyError(f"The table has more than the limit of {MAX_ROWS:,} rows. Split it.", str(path))
    return kept


def _text(cell: object) -> str:
    return "" if cell is None else " ".join(plain_marks(str(cell)).split())
