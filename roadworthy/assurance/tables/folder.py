"""The files in a folder of hazard tables: which hold tables, and which are skipped or refused."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from roadworthy.assurance.tables.delimited import decoded, delimited_sheet
from roadworthy.assurance.tables.headings import ACCEPTED, column_names, is_heading_row
from roadworthy.assurance.tables.identifiers import begins_with_id
from roadworthy.assurance.tables.layout import Layout, Table, find_tables
from roadworthy.assurance.tables.sheets import MAX_COLUMNS, Row, Sheet, filled_cells
from roadworthy.assurance.tables.skipped import Skipped
from roadworthy.assurance.tables.workbook import workbook_sheets
from roadworthy.core.errors import RoadworthyError

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".xltx", ".xltm", ".ods", ".fods", ".numbers", ".gsheet")

_SAVE_AS_TABLE = "A hazard table must be CSV or xlsx. Save it as one of those"
_NO_HEADINGS = f"No row has the headings of a hazard table. {ACCEPTED}"


def tables_in(place: Path, skipped: Skipped) -> Iterator[tuple[Path, Sheet, list[Table]]]:
    """The tables of each sheet that has any. Everything else goes to `skipped`."""
    without_table: list[Path] = []
    has_table = False
    for file in files_at(place, skipped):
        layouts = [(sheet, find_tables(sheet)) for sheet in _sheets(file, file == place, skipped)]
        for sheet in (sheet for sheet, layout in layouts if not layout.tables):
            _check_upright(sheet)
        if not any(layout.tables for _, layout in layouts):
            _skip_file(file, [sheet for sheet, _ in layouts], skipped)
            if file == place or file.suffix.casefold() in TABLE_SUFFIXES:
                without_table.append(file)
            continue
        has_table = True
        _check_not_empty(layouts)
        for sheet, layout in layouts:
            if not layout.tables:
                skipped.whole_sheet(sheet)
                continue
            skipped.outside_tables(sheet, layout.outside)
            for table in layout.tables:
                skipped.unread_columns(sheet, table)
            yield file, sheet, layout.tables
    if without_table and not has_table:
        raise RoadworthyError(_NO_HEADINGS, str(without_table[0]))


def files_at(place: Path, skipped: Skipped) -> Iterator[Path]:
    if place.is_file():
        yield place
    elif place.is_dir():
        yield from _walk(place, set(), skipped)


def _walk(folder: Path, seen: set[Path], skipped: Skipped) -> Iterator[Path]:
    seen.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise RoadworthyError(f"The folder cannot be read: {error.strerror}.", str(folder)) from None
    for entry in entries:
        if entry.is_dir() and entry.suffix.casefold() not in OTHER_SPREADSHEETS:
            if entry.name in (".git", ".svn"):
                skipped.note(str(entry), "the folder, which belongs to version control")
            elif entry.resolve() not in seen:
                yield from _walk(entry, seen, skipped)
        elif entry.name.startswith(("~$", ".")):  # such as the locks that Excel and LibreOffice leave
            skipped.note(str(entry), "the file, which is hidden or a lock")
        else:
            yield entry


def _sheets(file: Path, is_named: bool, skipped: Skipped) -> list[Sheet]:
    suffix = file.suffix.casefold()
    if suffix == ".xlsx":
        return workbook_sheets(file)
    if suffix in TABLE_SUFFIXES:
        return [delimited_sheet(decoded(file), str(file))]
    if suffix in OTHER_SPREADSHEETS or (is_named and suffix != ".txt"):
        raise RoadworthyError(f"{_SAVE_AS_TABLE}.", str(file))
    if _is_workbook(file):
        raise RoadworthyError(f"{_SAVE_AS_TABLE}, or move it out of the folder.", str(file))
    text = _text_if_any(file)
    lines = _loose_rows(text)
    heading = next(filter(is_heading_row, lines), None)
    if heading and suffix == ".txt":  # as Excel saves "Unicode Text"
        return [delimited_sheet(text, str(file))]
    sheet = Sheet(str(file), lines)
    if heading and any(table.rows for table in find_tables(sheet).tables):
        raise RoadworthyError(f"{_SAVE_AS_TABLE}, or move it out of the folder. {ACCEPTED}", sheet.where(heading))
    skipped.text(str(file), text)
    return [Sheet(str(file), [row for row in lines if len(row.cells) > 3])]


def _is_workbook(file: Path) -> bool:
    """Under another name, as "hara.xlsx.bak" is."""
    if not file.is_file():
        return False
    try:
        with zipfile.ZipFile(file) as archive:
            return "xl/workbook.xml" in archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


def _text_if_any(file: Path) -> str:
    """Nothing from a picture, a document or a device."""
    if not file.is_file():
        return ""
    try:
        text = decoded(file)
    except RoadworthyError:
        if file.suffix.casefold() == ".txt":
            raise
        return ""
    return "" if "\0" in text else text


def _loose_rows(text: str) -> list[Row]:
    """Cut at every separator, to see whether a text of another kind holds a table."""
    lines = (re.split(r"[,;\t|]|</t[dh]>", line.replace('"', "")) for line in text.split("\n"))
    rows = (Row(number, filled_cells(enumerate(cells)), len(cells)) for number, cells in enumerate(lines, 1))
    return [row for row in rows if row.cells]


def _skip_file(file: Path, sheets: list[Sheet], skipped: Skipped) -> None:
    skipped.note(str(file), "the file, which has no hazard table")
    for sheet in sheets:
        skipped.check_later(sheet)
        # Words and three scores from 1 to 10, as in an FMEA under headings in another language.
        for row in sheet.rows:
            if re.search(r"[^\W\d_]{2}.*(?:\t(?:\d|10)){3}(?:\t|$)", "\t".join(row.cells.values())[:1000]):
                raise RoadworthyError(_NO_HEADINGS, sheet.where(row))


def _check_upright(sheet: Sheet) -> None:
    first_column = dict(enumerate(row.text(0) for row in sheet.rows[:MAX_COLUMNS] if 0 in row.cells))
    names = column_names(Row(0, first_column, len(first_column)))
    has_ids = any(begins_with_id(text) for row in sheet.rows[:MAX_COLUMNS] for text in list(row.cells.values())[1:])
    if "hazard" in names and names & {"constraint", "constraint id"} and has_ids:
        raise RoadworthyError(
            "The headings run down the first column. Transpose the table, so that each hazard has a row.", sheet.name
        )


def _check_not_empty(layouts: list[tuple[Sheet, Layout]]) -> None:
    for sheet, layout in layouts:
        if layout.tables and not any(table.rows for table in layout.tables):
            raise RoadworthyError(
                "The table has headings but no hazard. Add rows, or remove it.", sheet.where(layout.tables[0].heading)
            )
