"""From the rows of one table to hazards."""

import re
from collections.abc import Iterator, Mapping

from roadworthy.assurance.tables.columns import HARA, STATED_ASIL, Columns
from roadworthy.assurance.tables.headings import ACCEPTED, is_history
from roadworthy.assurance.tables.identifiers import begins_with_id, is_blank, read_constraints, split_id, tag_key
from roadworthy.assurance.tables.layout import Table
from roadworthy.assurance.tables.ratings import asil_level, with_stated_asil
from roadworthy.assurance.tables.remarks import assumptions_in, waiver_in
from roadworthy.assurance.tables.sheets import (
    ERROR_VALUE,
    Row,
    Sheet,
    column_letters,
    excerpt,
    one_line,
    uncomputed_error,
)
from roadworthy.assurance.tables.skipped import Skipped
from roadworthy.assurance.tables.targets import is_of_rates, read_targets, strictest
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.hazards import Hazard, Rating


def read_tables(sheet: Sheet, tables: list[Table], skipped: Skipped) -> Iterator[Hazard]:
    """A hazard for each row."""
    above: dict[str, str] = {}
    for table, before in zip(tables, [None, *tables], strict=False):
        if before is None or before.columns.headings != table.columns.headings:
            above = {}
        for row in table.rows:
            with located(sheet.where(row)):
                _check_cells(sheet, table, row)
                above = _named_cells(row, table.columns, above)
                hazard = _hazard(above, row, table.columns, sheet.where(row))
                _add_targets(hazard, sheet, row, table.columns, skipped)
                hazard.waiver, hazard.assumptions = waiver_in(row, table.columns), assumptions_in(row, table.columns)
                _check_unread_ratings(row, table.columns, hazard.rating)
            if row.struck & table.columns.read:
                skipped.rows(sheet, "the strike-through in {rows}. What is struck out counts until it is deleted", row)
            yield hazard


def _check_cells(sheet: Sheet, table: Table, row: Row) -> None:
    if sheet.delimited and max(row.cells) >= table.heading.width:
        raise RoadworthyError("The row has more cells than there are headings. Put text with commas in quotes.")
    for place in sorted(table.columns.read):
        text = row.text(place)
        if place in row.uncomputed or (sheet.delimited and re.match(r'=(?:"|\$?[A-Z]+[$\d(])', text)):
            raise uncomputed_error(row, place)
        if ERROR_VALUE.fullmatch(text):
            raise RoadworthyError(f"Cell {column_letters(place)}{row.number} holds the error {text}. Correct it.")


def _named_cells(row: Row, columns: Columns, above: Mapping[str, str]) -> dict[str, str]:
    """The row's text by the name of the column, with what it takes over from the row above."""
    cells = {name: row.text(place) for name, place in columns.single.items()}
    has_own_hazard = bool(cells.get("hazard"))
    # A merged ASIL may be the gravest of several rows, and a merged id may head several hazards.
    uninherited = set() if columns.method is STATED_ASIL else {"asil"}
    for name, place in columns.single.items():
        if not cells[name] and name not in uninherited and not (name == "hazard id" and has_own_hazard):
            cells[name] = one_line(row.merged.get(place, ""))
    if not has_own_hazard and cells.get("hazard id", "") in ("", above.get("hazard id")):
        if cells.get("hazard", "") not in ("", above.get("hazard")):
            return cells
        # A further constraint or situation for the hazard above.
        if columns.method is HARA and not any(cells[name] or above.get(name) for name in HARA.needs):
            uninherited = set()
        for name, text in above.items():
            if not cells[name] and name not in uninherited and not name.startswith("constraint"):
                cells[name] = text
    return cells


def _hazard(cells: Mapping[str, str], row: Row, columns: Columns, where: str) -> Hazard:
    rating = _rating(cells, row, columns)
    description = cells.get("hazard", rating.basis)
    if not description:
        raise RoadworthyError("The hazard is empty. Describe it.")
    identity, description = (cells["hazard id"], description) if cells.get("hazard id") else split_id(description)
    return Hazard(identity or description, description, rating, where, _constraints(row, columns))


def _rating(cells: Mapping[str, str], row: Row, columns: Columns) -> Rating:
    try:
        rating = columns.method.rate(cells)
    except RoadworthyError as error:
        if len(row.cells) > 2 and not re.search(r"\d", "".join(row.cells.values())):
            raise RoadworthyError(f"{error.message} Or are these the headings of another table? {ACCEPTED}") from None
        raise
    for place in columns.repeated["asil"]:
        if row.text(place).casefold() not in ("tbd", "tbc", "?"):
            rating = with_stated_asil(rating, row.text(place))
    return rating


def _cell(row: Row, place: int | None) -> str:
    """With its lines."""
    return "" if place is None else row.cells.get(place) or row.merged.get(place, "")


def _constraints(row: Row, columns: Columns) -> dict[str, str]:
    ids, wording = (_cell(row, columns.single.get(name)) for name in ("constraint id", "constraint"))
    constraints = read_constraints(ids, wording)
    is_only_worded = columns.single.get("constraint id") not in row.cells or not columns.is_standard("constraint id")
    if ids and is_only_worded and columns.is_standard("constraint") and begins_with_id(wording):
        # The ids are merged down from above or loosely headed, so those in the wording count as well.
        named = read_constraints("", wording)
        keys = set(map(tag_key, named))
        constraints = {name: text for name, text in constraints.items() if tag_key(name) not in keys} | named
    for place in columns.repeated["further constraints"]:
        constraints = constraints | read_constraints("", _cell(row, place)) | constraints
    return constraints


def _add_targets(hazard: Hazard, sheet: Sheet, row: Row, columns: Columns, skipped: Skipped) -> None:
    for place in columns.repeated["target"]:
        cell, heading = _cell(row, place), columns.headings[place].text
        if is_blank(cell):
            continue
        if not is_of_rates(heading):
            skipped.rows(sheet, f"the words under {columns.title(place)} in {{rows}}, which give no rate", row)
        elif targets := read_targets(cell, heading):
            hazard.targets = strictest([*hazard.targets, *targets])
        else:
            hazard.unsettled += (
                f"has the target {excerpt(cell)} ({hazard.where}), which cannot be read. Write the most that is "
                'tolerated, above 0, such as "0.01%", "1 per 1,000,000 km" or "1e-7 per hour", and put any other words '
                "in another column",
            )


def _check_unread_ratings(row: Row, columns: Columns, rating: Rating) -> None:
    """A column that is skipped must not rate the hazard more gravely than those that are read."""
    classes = set()
    for place in row.cells.keys() - columns.read:
        text = row.text(place)
        heading = columns.headings[place].text if place in columns.headings else ""
        level = asil_level(text) if "asil" in f"{heading} {text}".casefold() else None
        is_class = columns.method is STATED_ASIL and re.fullmatch(r"[SEC][0-4]", text)
        if (level is None and not is_class) or is_history(heading):
            continue
        if is_class:
            classes.add(text[0])
        is_goals_own = re.search(
            r"(?i)goal|constraint|requirement|\b(?:sg|sc|fsr|max)", heading
        )  # over all its hazards
        if len(classes) > 1 or (level and level > rating.level and not is_goals_own):
            raise RoadworthyError(
                f'Column {columns.title(place)} rates the hazard "{text}", but its heading is not known. {ACCEPTED}'
            )
