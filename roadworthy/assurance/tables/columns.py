"""From one or two rows of headings to a table's columns, and its method of analysis."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from roadworthy.assurance.tables.headings import ACCEPTED, Match, Meaning, column_names, has_values, meaning
from roadworthy.assurance.tables.ratings import rate_asil, rate_fmea, rate_hara, rate_sotif, rate_stpa
from roadworthy.assurance.tables.sheets import MAX_COLUMNS, Row, column_letters, excerpt, one_line
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Rating


@dataclass(frozen=True)
class Method:
    rate: Callable[[Mapping[str, str]], Rating]
    needs: tuple[str, ...]
    may_have: tuple[str, ...] = ()


HARA = Method(rate_hara, ("severity", "exposure", "controllability"))
FMEA = Method(rate_fmea, ("severity", "occurrence", "detection"))
STPA = Method(rate_stpa, ("control action", "type"), ("context",))
SOTIF = Method(rate_sotif, ("severity", "controllability"), ("triggering condition",))
STATED_ASIL = Method(rate_asil, ("asil",))

REPEATABLE = ("asil", "target", "further constraints")
# Columns that are read only in place of another, which the table lacks.
_STAND_INS = (
    ("behaviour", "hazard"),
    ("requirement id", "constraint id"),
    ("requirement", "constraint"),
)


@dataclass(frozen=True)
class Heading:
    text: str
    meaning: Meaning | None


@dataclass(frozen=True)
class Columns:
    method: Method
    headings: dict[int, Heading]  # by place
    single: dict[str, int]  # the place of each column that is read, by its name
    repeated: dict[str, list[int]]  # of those in REPEATABLE
    read: frozenset[int]

    def title(self, place: int) -> str:
        return excerpt(self.headings[place].text) if place in self.headings else column_letters(place)

    def is_standard(self, name: str) -> bool:
        found = self.headings[self.single[name]].meaning if name in self.single else None
        return found is not None and found.match < Match.SPELLING


def one_row(row: Row) -> dict[int, Heading]:
    return {place: Heading(row.text(place), meaning(text)) for place, text in row.cells.items()}


def are_two_rows(upper: Row, lower: Row) -> bool:
    """Whether the lower row goes on with headings, or with their units, that the upper one began."""
    if lower.number != upper.number + 1 or len(upper.cells) < 2 or not column_names(upper) or has_values(upper):
        return False
    if all(re.fullmatch(r"[(\[].*[)\]]", text) for text in lower.cells.values()):
        return bool(lower.cells)
    if has_values(lower) or upper.cells == lower.cells:
        return False
    # A letter alone may be an ASIL in a row of data.
    named = [text for text in lower.cells.values() if meaning(text) and text not in ("C", "D")]
    return bool(named) and (len(named) > 1 or len(named) * 2 >= len(lower.cells))


def two_rows(upper: Row, lower: Row) -> dict[int, Heading]:
    """A heading in the upper row spans the empty cells to its right, as a merged cell does."""
    headings, group = {}, ""
    for place in sorted(upper.cells.keys() | lower.cells.keys()):
        group, own = upper.cells.get(place, group), lower.cells.get(place, "")
        text = one_line(f"{group} {own}")
        found, together = meaning(own), meaning(text)
        if not own:
            found = meaning(group)
        elif together and (found is None or found.name != together.name):
            found = Meaning(together.name, Match.SPELLING)
        elif found is None and place in upper.cells and (place + 1 in upper.cells or place + 1 not in lower.cells):
            found = meaning(group)
        headings[place] = Heading(text, found)
    return headings


def find_columns(headings: dict[int, Heading]) -> Columns:
    candidates: dict[str, list[tuple[Match, int]]] = {}
    for place, heading in headings.items():
        if heading.meaning:
            candidates.setdefault(heading.meaning.name, []).append((heading.meaning.match, place))
    method = _method(set(candidates))
    _choose_stand_ins(candidates, method, headings)
    if not candidates.keys() & {"constraint", "constraint id"}:
        raise RoadworthyError(
            f'There is no column "constraint id". Add it, with the tags that scenarios carry, such as SC-1. {ACCEPTED}'
        )
    needed = method.needs if method is STPA else (*method.needs, "hazard")
    if missing := [name for name in needed if name not in candidates]:
        raise RoadworthyError(f'There is no column "{missing[0]}". {ACCEPTED}')
    names = ("hazard id", "hazard", "constraint id", "constraint", *method.needs, *method.may_have)
    single = {name: _closest(name, candidates[name], headings) for name in names if name in candidates}
    repeated = {name: [place for _, place in candidates.get(name, [])] for name in REPEATABLE}
    if repeated["asil"]:
        single["asil"] = _closest("asil", candidates["asil"], headings)
    read = frozenset(single.values()).union(*repeated.values())
    if max(read) >= MAX_COLUMNS:
        raise RoadworthyError(
            f"The column {excerpt(headings[max(read)].text)} is past the limit of {MAX_COLUMNS} columns. Move it left."
        )
    return Columns(method, headings, single, repeated, read)


def _method(names: set[str]) -> Method:
    """The first that has all its columns, or else the nearest."""
    methods = [HARA, FMEA, STPA]
    if names & {"triggering condition", "behaviour"}:
        methods.append(SOTIF)
    if "asil" in names and len(names.intersection(HARA.needs)) < 2:  # with two, the third is under another heading
        methods.append(STATED_ASIL)
    return max(methods, key=lambda method: len(names.intersection(method.needs)) / len(method.needs))


def _choose_stand_ins(
    candidates: dict[str, list[tuple[Match, int]]], method: Method, headings: dict[int, Heading]
) -> None:
    if method is STPA:  # there, "Hazards" refers to another table's hazards
        for name in candidates.keys() & {"hazard", "hazard id"}:
            candidates[name] = [
                (match, place)
                for match, place in candidates[name]
                if match < Match.SPELLING or re.search(r"(?i)uca|unsafe", headings[place].text)
            ]
            if not candidates[name]:
                del candidates[name]
    stand_ins: list[tuple[str, str]] = list(_STAND_INS)
    if any(match < Match.SPELLING for name in ("constraint", "constraint id") for match, _ in candidates.get(name, [])):
        stand_ins = [pair for pair in stand_ins if not pair[0].startswith("requirement")]
    if method is SOTIF:
        stand_ins += [("trigger id", "hazard id"), ("triggering condition", "hazard")]
    if method is not STPA and "hazard id" in candidates:
        stand_ins.append(("description", "hazard"))
        if headings[candidates["hazard id"][0][1]].text.endswith("#"):  # "Hazard #" may be all that names it
            stand_ins.append(("hazard id", "hazard"))
    for stand_in, name in stand_ins:
        if stand_in in candidates:
            candidates.setdefault(name, candidates[stand_in])


def _closest(name: str, candidates: list[tuple[Match, int]], headings: dict[int, Heading]) -> int:
    """Between two loose spellings, the first is taken, unless it is a rating or the ids of constraints."""
    (match, place), *others = sorted(candidates)
    is_optional = name in ("hazard id", "hazard", "constraint", "context", "triggering condition")
    if others and others[0][0] == match and name != "asil" and not (match is Match.SPELLING and is_optional):
        raise RoadworthyError(
            f'Two columns are the {name}: "{headings[place].text}" and "{headings[others[0][1]].text}". Rename one.'
        )
    return place
