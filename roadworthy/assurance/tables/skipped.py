"""What was not read: named in a few sentences, and refused if it looks like hazards that would be lost."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from roadworthy.assurance.tables.headings import ACCEPTED, column_names, has_values, is_history
from roadworthy.assurance.tables.identifiers import ID_IN_TEXT, family, tag_key
from roadworthy.assurance.tables.layout import Table
from roadworthy.assurance.tables.ratings import asil_level
from roadworthy.assurance.tables.remarks import fully_read
from roadworthy.assurance.tables.sheets import Row, Sheet, excerpt, row_numbers, uncomputed_error
from roadworthy.core.errors import RoadworthyError

HAZARD_FAMILIES = frozenset({"h", "he", "hz", "haz", "fm", "uca"})
CONSTRAINT_FAMILIES = frozenset({"sc", "sg"})

_CLASS = re.compile(r"([SEC]) ?[0-4](?: ?[(:].*| - .*)?", re.DOTALL)
_CLASSES_IN_TEXT = re.compile(r"\b(?:S[0-3]\b.{1,60}?\b[EC][0-4]|ASIL\W{0,4}[A-D]|S[0-3]E[0-4]C[0-3])\b", re.DOTALL)
_PROSE = re.compile(r"[^\W\d_]{2}")
_CITED = re.compile(rf"[\[(]({ID_IN_TEXT.pattern})[\]),]")  # as STPA refers to a hazard
_OF_HAZARDS = {"hazard", "control action", "behaviour", "triggering condition"}
_RATED = {"severity", "exposure", "controllability", "occurrence", "detection"}


@dataclass
class Known:
    """What the tables that were read say, with each id as its `tag_key`."""

    levels: dict[str, int] = field(default_factory=dict)  # of hazards, and the gravest for each constraint
    constraints: dict[str, set[str]] = field(default_factory=dict)  # of each hazard
    hazard_families: set[str] = field(default_factory=lambda: set(HAZARD_FAMILIES))
    constraint_families: set[str] = field(default_factory=lambda: set(CONSTRAINT_FAMILIES))
    descriptions: set[str] = field(default_factory=set)

    def ids_among(self, names: Iterable[str]) -> list[str]:
        families = self.hazard_families | self.constraint_families
        return [tag_key(name) for name in names if family(name) in families and not _CLASS.fullmatch(name)]

    def lacks(self, ids: Iterable[str]) -> bool:
        return any(name not in self.levels for name in ids)


@dataclass
class Skipped:
    """It is judged once every table is read, since a summary of hazards that are read elsewhere loses nothing."""

    _sentences: dict[tuple[str, str], list[int]] = field(default_factory=dict)  # with the rows that they are about
    _rows: list[tuple[Sheet, Sequence[Row]]] = field(default_factory=list)
    _tables: list[tuple[Sheet, Table]] = field(default_factory=list)
    _texts: list[tuple[str, str]] = field(default_factory=list)

    def sentences(self) -> list[str]:
        return [
            f"{name}: skipped {what.replace('{rows}', row_numbers(numbers))}."
            for (name, what), numbers in self._sentences.items()
        ]

    def note(self, name: str, what: str) -> None:
        self._sentences.setdefault((name, what), [])

    def rows(self, sheet: Sheet, what: str, *rows: Row) -> None:
        """`what` has "{rows}" in the place of their numbers."""
        self._sentences.setdefault((sheet.name, what), []).extend(row.number for row in rows)

    def whole_sheet(self, sheet: Sheet) -> None:
        self.note(sheet.name, "the sheet, which has no hazard table")
        self.check_later(sheet)

    def check_later(self, sheet: Sheet) -> None:
        self._rows.append((sheet, sheet.rows))

    def outside_tables(self, sheet: Sheet, rows: Sequence[Row]) -> None:
        if rows:
            self.rows(sheet, "{rows}, outside the table", *rows)
            self._rows.append((sheet, rows))

    def unread_columns(self, sheet: Sheet, table: Table) -> None:
        filled = set(table.columns.headings).union(*(row.cells.keys() | row.uncomputed for row in table.rows))
        if places := sorted(filled - table.columns.read - fully_read(table)):
            listed = ", ".join(map(table.columns.title, places))
            self.note(sheet.name, f"column {listed}" if len(places) == 1 else f"columns {listed}")
        if filled - table.columns.read:
            self._tables.append((sheet, table))

    def text(self, name: str, text: str) -> None:
        self._texts.append((name, text))

    def about_hazards(self, known: Known) -> Iterator[str]:
        """Rows of no table that cite a hazard, or stand under a heading for hazards and are none of the known."""
        for sheet, rows in self._rows:
            under_heading, found = False, []
            for row in rows:
                cells = list(row.cells.values())
                is_known = _leading_ids(cells, known) or any(cell.casefold() in known.descriptions for cell in cells)
                cited = known.ids_among(_CITED.findall(" ".join(cells)))
                if len(cells) > 1 and (under_heading or cited) and not is_known:
                    found.append(row.number)
                under_heading |= len(cells) > 1 and bool(column_names(row) & _OF_HAZARDS) and not has_values(row)
            if found:
                yield (
                    f"{sheet.name} may state hazards in {row_numbers(found)}, but has no table there that can be read. "
                    "Give each hazard or unsafe control action a row in such a table, or move this out of the folder."
                )

    def refuse_lost_hazards(self, known: Known) -> None:
        for sheet, rows in self._rows:
            _check_rows(sheet, rows, known)
        for sheet, table in self._tables:
            _check_columns(sheet, table, known)
        for name, text in self._texts:
            if lost := _rated_in_text(text, known):
                raise RoadworthyError(
                    f"This seems to rate the hazard {lost}, but is no table. Save it as CSV or xlsx, or move it out of "
                    f"the folder. {ACCEPTED}",
                    name,
                )


def _check_rows(sheet: Sheet, rows: Sequence[Row], known: Known) -> None:
    headings: set[str] = set()
    for row in rows:
        cells = list(row.cells.values())
        if _states_more(cells, known) or _is_rated(cells, headings, known):
            raise RoadworthyError(
                f"The row {excerpt(', '.join(cells))} looks like a hazard or constraint, but is in no table that can "
                f"be read. {ACCEPTED}",
                sheet.where(row),
            )
        if not cells and (len(row.uncomputed) > 2 or headings & {"hazard", "hazard id"}):
            raise RoadworthyError(uncomputed_error(row, min(row.uncomputed)).message, sheet.where(row))
        if len(names := column_names(row)) > 1:
            headings = names


def _leading_ids(cells: Iterable[str], known: Known) -> list[str]:
    matches = (ID_IN_TEXT.match(line.removeprefix("@")) for cell in cells for line in cell.split("\n"))
    return known.ids_among(match[0] for match in matches if match)


def _states_more(cells: Sequence[str], known: Known) -> bool:
    """Whether it has an id that no table has, or gives a known one another constraint or a graver ASIL."""
    ids = _leading_ids(cells, known)
    if known.lacks(ids) or any(_rated_in_text(cell, known) for cell in cells):
        return True
    hazards = [name for name in ids if name in known.constraints]
    if len(hazards) == 1 and not set(ids) - {hazards[0]} <= known.constraints[hazards[0]]:
        return True
    stated = [asil_level(cell) or 0 for cell in cells if cell.upper().startswith("ASIL")]
    classes = {cell[0]: int(re.findall(r"\d", cell)[0]) for cell in cells if _CLASS.fullmatch(cell)}
    if len(classes) == 3 and all(classes.values()):
        stated.append(sum(classes.values()) - 6)
    return bool(ids) and max(stated, default=0) > max(known.levels[name] for name in ids)


def _is_rated(cells: Sequence[str], headings: set[str], known: Known) -> bool:
    """Whether it rates something that has no known id. A legend has its words after each class, not before."""
    if _leading_ids(cells, known) or any(cell.casefold() in known.descriptions for cell in cells[:2]):
        return False
    classes = [place for place, cell in enumerate(cells) if _CLASS.fullmatch(cell)]
    asils = [place for place, cell in enumerate(cells) if cell != "QM" and len(cell) > 1 and asil_level(cell)]
    numbers = [place for place, cell in enumerate(cells) if re.fullmatch(r"\d|10", cell)]
    words = [
        place
        for place, cell in enumerate(cells)
        if _PROSE.search(cell) and asil_level(cell) is None and not _CLASS.fullmatch(cell) and not _is_heading(cell)
    ]
    if not words:
        return False
    if headings & {"hazard", "behaviour", "triggering condition"} and headings & (_RATED | {"asil"}):
        return True
    if len({cells[place][0] for place in classes}) > 1:
        return words[0] < classes[0] or classes[1] == classes[0] + 1
    if len(asils) == 1 and words[0] < asils[0]:
        return not re.search(r"(?i)asil|integrity|level|target|highest|max", cells[words[0]])
    return len(headings & _RATED) > 1 and len(numbers) > 1 and words[0] < numbers[-1]


def _is_heading(cell: str) -> bool:
    return bool(column_names(Row(0, {0: cell}, 1)))


def _rated_in_text(text: str, known: Known) -> str | None:
    """An id that no table has, in a text that also has ratings."""
    if not _CLASSES_IN_TEXT.search(text):
        return None
    return next((name for name in ID_IN_TEXT.findall(text) if known.lacks(known.ids_among([name]))), None)


def _check_columns(sheet: Sheet, table: Table, known: Known) -> None:
    """For a constraint that is only in a skipped column, and for a second table beside the first."""
    columns = table.columns
    unrelated = {
        place
        for place, heading in columns.headings.items()
        if is_history(heading.text) or re.search(r"(?i)scenario|situation", heading.text)  # SC-1 may be a scenario
    }
    used = {family(name) for row in table.rows for name in _ids_of(row.cells, columns.read)}
    constraint_families = known.constraint_families & used
    for row in table.rows:
        unread = {place: row.text(place) for place in row.cells.keys() - columns.read - unrelated}
        has_rating = any(_CLASS.fullmatch(text) or text.startswith("ASIL") for text in unread.values())
        for place, text in unread.items():
            ids = _leading_ids([text], known)
            if not known.lacks(ids):
                continue
            is_constraint = family(ids[0]) in constraint_families
            if is_constraint or (has_rating and family(ids[0]) in known.hazard_families & used):
                raise RoadworthyError(
                    f"Column {columns.title(place)} is not read, but has {excerpt(text)}, which no column that is "
                    f"read has. Move it to one. {ACCEPTED}",
                    sheet.where(row),
                )


def _ids_of(cells: Mapping[int, str], places: frozenset[int]) -> list[str]:
    matches = (ID_IN_TEXT.match(text.removeprefix("@")) for place, text in cells.items() if place in places)
    return [match[0] for match in matches if match]
