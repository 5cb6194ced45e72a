"""Hazard tables: one row for each hazard and safety constraint, under headings in any order."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from roadworthy.errors import RoadworthyError, located
from roadworthy.hazards.ratings import Rating, rate_fmea, rate_hara, rate_stpa
from roadworthy.hazards.sheets import Rows, csv_readings, xlsx_sheets

HEADINGS = {
    "hazard id": ("id", "hazard no", "uca id", "failure mode id", "위험원 ID"),
    "hazard": ("hazard description", "hazardous event", "failure mode", "unsafe control action", "위험원"),
    "constraint id": ("safety constraint id", "sc id", "safety goal id", "tag", "제약 ID"),
    "constraint": ("safety constraint", "safety goal", "안전 제약"),
    "severity": ("s", "심각도"),
    "exposure": ("e", "노출도"),
    "controllability": ("c", "통제 가능성"),
    "asil": (),
    "occurrence": ("o", "발생도"),
    "detection": ("d", "검출도"),
    "control action": (),
    "type": ("uca type", "type of unsafe control", "type of unsafe control action"),
    "context": (),
}
METHODS: dict[tuple[str, ...], Callable[[Mapping[str, str]], Rating]] = {
    ("severity", "exposure", "controllability"): rate_hara,
    ("severity", "occurrence", "detection"): rate_fmea,
    ("control action", "type"): rate_stpa,
}
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")

LIKE_AN_ID = re.compile(r"[^\W\d]+[-_]?\d[\w.-]*")
_LEADING_ID = re.compile(rf"@?({LIKE_AN_ID.pattern})[\s:]+(.*)")


@dataclass
class Hazard:
    id: str
    description: str
    rating: Rating
    where: str
    constraints: dict[str, str] = field(default_factory=dict)  # their wording by their id


def tag_key(text: str) -> str:
    """Under which a tag and a constraint's id are the same."""
    return text.removeprefix("@").casefold()


def hazard_files(place: Path) -> list[Path]:
    """Not the lock files that Excel and LibreOffice leave beside an open table."""
    files = [place] if place.is_file() else sorted(place.rglob("*.*"))
    files = [file for file in files if not file.name.startswith(("~$", "."))]
    for file in files:
        if file.suffix.casefold() in (".xls", ".xlsm", ".ods", ".numbers") or (file == place and not _is_table(file)):
            raise RoadworthyError("A hazard table must be CSV or xlsx. Save it as one of those.", str(file))
    return [file for file in files if _is_table(file)]


def _is_table(file: Path) -> bool:
    return file.suffix.casefold() in TABLE_SUFFIXES


def read_hazards(place: Path) -> list[Hazard]:
    """From a file, or from every table in a folder. A hazard on several rows gets its gravest rating."""
    hazards: dict[str, Hazard] = {}
    for file in hazard_files(place):
        for row in (row for name, rows in _tables(file) for row in _read_table(name, rows)):
            known = hazards.setdefault(row.id.casefold(), row)
            if known.description.casefold() != row.description.casefold():
                raise RoadworthyError(
                    f'"{row.id}" is another hazard at {known.where}. Give each its own id.', row.where
                )
            known.rating = max(known.rating, row.rating)
            known.constraints |= row.constraints
    return list(hazards.values())


def _tables(file: Path) -> list[tuple[str, Rows]]:
    """Each from its headings down. Sheets of a workbook that have none, such as a cover, are passed over."""
    if file.suffix.casefold() == ".xlsx":
        found = [(f"{file}[{title}]", _from_headings(rows)) for title, rows in xlsx_sheets(file).items()]
    else:
        found = [(str(file), next(filter(None, map(_from_headings, csv_readings(file))), []))]
    if not any(rows for _, rows in found):
        raise RoadworthyError(
            'No row has the headings "hazard" and "constraint id" with those of a rating. docs/hazards.md lists them.',
            str(file),
        )
    return [(name, rows) for name, rows in found if rows]


def _letters(heading: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", heading.casefold())


_MEANINGS = {_letters(spelling): name for name, others in HEADINGS.items() for spelling in (name, *others)}


def _from_headings(rows: Rows) -> Rows:
    for place, (_, cells) in enumerate(rows):
        names = {_MEANINGS.get(_letters(cell)) for cell in cells} - {None}
        if len(names) >= 3 and names & {"hazard", "constraint", "constraint id"}:
            return rows[place:]
    return []


def _read_table(name: str, rows: Rows) -> Iterator[Hazard]:
    (number, headings), *body = rows
    with located(f"{name}:{number}"):
        columns, rate = _columns(headings)
        if not body:
            raise RoadworthyError("The table has headings but no hazard. Add rows, or remove it.")
    above: dict[str, str] = {}
    for number, cells in body:
        row = {column: cells[place] if place < len(cells) else "" for column, place in columns.items()}
        if cells[: len(headings)] == headings:  # repeated for printing
            continue
        with located(f"{name}:{number}"):
            if any(cells[len(headings) :]):
                raise RoadworthyError("The row has more cells than there are headings. Put text with commas in quotes.")
            if not row.get("hazard") and row.get("hazard id", "") in ("", above.get("hazard id")):
                # Merged cells: a further constraint for the hazard above.
                row |= {
                    key: text
                    for key, text in above.items()
                    if not row[key] and not key.startswith(("constraint", "asil"))
                }
            yield _hazard(row, rate(row), f"{name}:{number}")
        above = row


def _columns(headings: list[str]) -> tuple[dict[str, int], Callable[[Mapping[str, str]], Rating]]:
    named = [(_MEANINGS[key], place) for place, key in enumerate(map(_letters, headings)) if key in _MEANINGS]
    columns: dict[str, int] = {}
    for name, place in named:
        exact = [_letters(headings[at]) == _letters(name) for at in (columns.get(name, place), place)]
        if name in columns and exact[0] == exact[1]:
            raise RoadworthyError(
                f'Two columns are the {name}: "{headings[columns[name]]}" and "{headings[place]}". Rename one.'
            )
        columns[name] = place if name not in columns or exact[1] else columns[name]
    if not columns.keys() & {"constraint", "constraint id"}:
        raise RoadworthyError(
            'There is no column "constraint id". Add it, with the tags that scenarios carry, such as SC-1.'
        )
    method = max(METHODS, key=lambda needed: len(columns.keys() & set(needed)) / len(needed))
    if missing := [name for name in (*method, *["hazard"] * (METHODS[method] is not rate_stpa)) if name not in columns]:
        raise RoadworthyError(f'There is no column "{missing[0]}". A table needs "hazard" and {", ".join(method)}.')
    return columns, METHODS[method]


def _hazard(row: Mapping[str, str], rating: Rating, where: str) -> Hazard:
    description = row.get("hazard", rating.basis)
    if not description:
        raise RoadworthyError("The hazard is empty. Describe it.")
    identity, description = (row["hazard id"], description) if row.get("hazard id") else _split_id(description)
    ids, wording = row.get("constraint id", ""), row.get("constraint", "")
    if wording and not ids:
        ids, wording = _split_id(wording)
        if not ids:
            raise RoadworthyError('The constraint has no id for scenarios to carry as a tag. Give one, such as "SC-1".')
    constraints = {name.removeprefix("@"): wording for name in re.split(r"[,;/\s]+", ids) if name}
    return Hazard(identity or description, description, rating, where, constraints)


def _split_id(text: str) -> tuple[str, str]:
    match = _LEADING_ID.fullmatch(f"{text} ")
    return (match[1].rstrip("."), match[2].strip() or text) if match else ("", text)
