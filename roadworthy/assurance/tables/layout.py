"""Where the tables are on a sheet, and which rows are titles, footers or notes."""

import re
from dataclasses import dataclass, field, replace

from roadworthy.assurance.tables.columns import STPA, Columns, Heading, are_two_rows, find_columns, one_row, two_rows
from roadworthy.assurance.tables.headings import is_heading_row
from roadworthy.assurance.tables.identifiers import begins_with_id
from roadworthy.assurance.tables.ratings import LIKE_A_RATING
from roadworthy.assurance.tables.sheets import ERROR_VALUE, Row, Sheet, uncomputed_error
from roadworthy.core.errors import RoadworthyError, located

_LABEL = re.compile(
    r"(?:notes?|remarks?|comments?|legend|key|totals?|count|sum|source|author|date|status|confidential|signature|"
    r"(?:revision|change|version)(?: history| log)?|rev\.?|page|end(?: of \w+)?|비고|합계|작성자?|승인|검토)"
    r"(?: ?:.*| \d.*| \(.*)?|(?:prepared|approved|reviewed|checked|created|generated|exported|printed|signed)"
    r"(?::| by\b| on\b| at\b| from\b| \d|$).*|(?:#|©|\* |//|[SEC]\d ?=).*",
    re.IGNORECASE | re.DOTALL,
)
_RATINGS = {"severity", "exposure", "controllability", "occurrence", "detection", "asil", "control action"}


@dataclass
class Table:
    heading: Row
    columns: Columns
    rows: list[Row] = field(default_factory=list)


@dataclass
class Layout:
    tables: list[Table] = field(default_factory=list)
    outside: list[Row] = field(default_factory=list)  # the rows of no table


def find_tables(sheet: Sheet) -> Layout:
    layout = Layout()
    table: Table | None = None
    in_footer = False
    place = 0
    while place < len(sheet.rows):
        row = sheet.rows[place]
        with located(sheet.where(row)):
            begun, height = _table_at(sheet.rows[place : place + 2])
        place += height
        if begun:
            table, in_footer = begun, False
            layout.tables.append(table)
        elif table is None or is_heading_row(row):
            table = None
            layout.outside.append(row)
        elif _has_no_value(row, table.columns):
            table.rows.append(row)  # to be refused with its cell
        elif _is_label(row, table.columns):
            is_one_remark = ":" in "".join(row.cells.values()).rstrip(":")  # unlike "Legend:", which heads more rows
            in_footer = in_footer or not is_one_remark
            layout.outside.append(row)
        elif _is_title(row, table.columns) or (in_footer and not _resumes(row, table.columns)):
            layout.outside.append(row)
        else:
            in_footer = False
            table.rows.append(row)
    return layout


def _table_at(rows: list[Row]) -> tuple[Table | None, int]:
    """The table whose headings begin in the first of two rows, and how many rows to move on."""
    row, below = rows[0], rows[-1]
    readings: list[tuple[dict[int, Heading], list[Row]]] = []
    if are_two_rows(row, below):
        readings.append((two_rows(row, below), rows))
    if is_heading_row(row):
        readings.append((one_row(row), [row]))
    if not readings:
        return None, 1
    alone_below = _columns_if_any(below) if below is not row else None
    problems = []
    for headings, taken in readings:
        try:
            columns = find_columns(headings)
        except RoadworthyError as problem:
            if _is_meant_for_hazards(headings):
                problems.append(problem)
            continue
        if below in taken and alone_below and (alone_below.single, alone_below.read) == (columns.single, columns.read):
            return None, 1  # the upper row adds nothing, so it is a title
        for heading in taken:
            if heading.uncomputed:
                raise uncomputed_error(heading, min(heading.uncomputed))
        return Table(replace(row, width=max(heading.width for heading in taken)), columns), len(taken)
    if problems and not alone_below:
        raise problems[0]
    return None, 1


def _columns_if_any(row: Row) -> Columns | None:
    try:
        return find_columns(one_row(row))
    except RoadworthyError:
        return None


def _is_meant_for_hazards(headings: dict[int, Heading]) -> bool:
    """Not a legend of the classes, or a list of safety goals: what is in their rows decides about those."""
    names = {heading.meaning.name for heading in headings.values() if heading.meaning}
    if names & {"hazard", "behaviour", "triggering condition"}:
        return len(names) >= 3 and bool(names & (_RATINGS | {"constraint", "constraint id"}))
    return bool(names & {"constraint", "constraint id"}) and bool(names & (_RATINGS - {"asil"}))


def _has_no_value(row: Row, columns: Columns) -> bool:
    return any(place in row.uncomputed or ERROR_VALUE.fullmatch(row.cells.get(place, "")) for place in columns.read)


def _is_label(row: Row, columns: Columns) -> bool:
    """Such as "Approved by" or "Legend", which a footer begins with."""
    first = next(iter(row.cells.values()), "")
    if not _LABEL.fullmatch(first) or not row.cells.keys() & columns.read:
        return False
    return not _resumes(row, columns)


def _is_title(row: Row, columns: Columns) -> bool:
    """A row with nothing in the columns that are read, or only words where the hazard's id would be."""
    if not row.cells.keys() & columns.read:
        return True
    place = columns.single.get("hazard id")
    if place != min(columns.read) or row.cells.keys() != {place}:
        return False
    return not begins_with_id(row.text(place)) and not row.text(place).isdigit()


def _resumes(row: Row, columns: Columns) -> bool:
    """Whether it has a rating, or a constraint's id, in the table's column for that."""
    rated = [row.text(columns.single[name]) for name in columns.method.needs]
    if any(map(LIKE_A_RATING.fullmatch, rated)) and sum(map(bool, rated)) * 2 > len(rated):
        return True
    if columns.method is STPA and all(rated):
        return True
    ids, wording = (row.text(columns.single.get(name, -1)) for name in ("constraint id", "constraint"))
    is_tag = ids.islower() or not _LABEL.fullmatch(ids)
    return (bool(ids) and is_tag) or begins_with_id(wording)
