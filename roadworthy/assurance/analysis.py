"""Hazard tables: one row for each hazard and safety constraint, under headings in any order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from roadworthy.assurance.tables.folder import files_at, tables_in
from roadworthy.assurance.tables.identifiers import ID_IN_TEXT, family, tag_key
from roadworthy.assurance.tables.rows import read_tables
from roadworthy.assurance.tables.sheets import excerpt
from roadworthy.assurance.tables.skipped import Known, Skipped
from roadworthy.assurance.tables.targets import strictest
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Hazard


@dataclass(frozen=True)
class Analysis:
    hazards: list[Hazard]
    skipped: list[str]  # a sentence for each file, sheet, or group of rows or columns that was not read
    unread: list[str] = field(default_factory=list)  # the same for what may state hazards, and bars acceptance


def read_analysis(place: Path) -> Analysis:
    """From a file, or from every table in a folder. A hazard on several rows gets its gravest rating."""
    skipped = Skipped()
    by_id: dict[str, Hazard] = {}
    for _, sheet, tables in tables_in(place, skipped):
        for row in read_tables(sheet, tables, skipped):
            first = by_id.setdefault(row.id.casefold(), row)
            if first is not row:
                _add_row(first, row)
    hazards = list(by_id.values())
    for hazard in hazards:
        _check_approval(hazard)
    known = _known(hazards)
    skipped.refuse_lost_hazards(known)
    notes = [*skipped.sentences(), *_unread_mentions(hazards, known), *_rewordings(hazards)]
    return Analysis(hazards, notes, list(skipped.about_hazards(known)))


def hazard_files(place: Path) -> list[Path]:
    """Every file that `read_analysis` looks into."""
    return list(files_at(place, Skipped()))


def _add_row(hazard: Hazard, row: Hazard) -> None:
    if hazard.description.casefold() != row.description.casefold():
        raise RoadworthyError(f'"{row.id}" is another hazard at {hazard.where}. Give each its own id.', row.where)
    _add_waiver(hazard, row)
    hazard.assumptions = tuple(dict.fromkeys([*hazard.assumptions, *row.assumptions]))
    hazard.unsettled += row.unsettled
    hazard.rating = max(hazard.rating, row.rating)
    hazard.targets = strictest([*hazard.targets, *row.targets])
    for name, wording in row.constraints.items():
        earlier = hazard.constraints.get(name, "")
        if _differ(name, earlier, wording):
            raise RoadworthyError(
                f'"{name}" is already the constraint {excerpt(earlier)} of {hazard.id}. Give each its own id.',
                row.where,
            )
        hazard.constraints[name] = max(wording, earlier, key=lambda text: len(_words(name, text)))


def _add_waiver(hazard: Hazard, row: Hazard) -> None:
    """Words on one row must not waive the constraints or situations of another."""
    first, later = hazard.waiver, row.waiver
    if first and later and first.kind == later.kind:
        reason = first.reason if later.reason in first.reason else f"{first.reason}; {later.reason}"
        hazard.waiver = replace(first if later.approved_by else later, reason=reason)
    elif stated := first or later:
        raise RoadworthyError(
            f"{hazard.id} is {stated.kind} on only some of its rows, which begin at {hazard.where}. "
            "State it on each, or make that part a hazard of its own.",
            row.where,
        )


def _check_approval(hazard: Hazard) -> None:
    if hazard.waiver and not hazard.waiver.approved_by:
        hazard.unsettled += (
            f"is {excerpt(str(hazard.waiver))} ({hazard.where}), which counts only with a reason, a name under "
            '"approved by", and a past date such as 2026-03-31 under "approved on"',
        )
        hazard.waiver = None


def _words(name: str, wording: str) -> str:
    return "".join(f" {word} " for word in re.findall(r"\w+|[<>≤≥]", wording.casefold().replace(name.casefold(), "")))


def _differ(name: str, one: str, other: str) -> bool:
    """Not if one is empty, or is a part of the other."""
    shorter, longer = sorted((_words(name, one), _words(name, other)), key=len)
    return shorter not in longer


def _known(hazards: list[Hazard]) -> Known:
    known = Known()
    for hazard in hazards:
        constraints = set(map(tag_key, hazard.constraints))
        known.constraints[tag_key(hazard.id)] = constraints
        known.descriptions.add(hazard.description.casefold())
        if ID_IN_TEXT.fullmatch(hazard.id):
            known.hazard_families.add(family(hazard.id))
        known.constraint_families.update(family(name) for name in constraints if ID_IN_TEXT.fullmatch(name))
        for name in (tag_key(hazard.id), *constraints):
            known.levels[name] = max(known.levels.get(name, 0), hazard.rating.level)
    return known


def _unread_mentions(hazards: list[Hazard], known: Known) -> Iterator[str]:
    """Ids that a wording refers to, as in "replaces SC-0", and that no table has."""
    for hazard in hazards:
        mentioned = ID_IN_TEXT.findall(" ".join(dict.fromkeys(hazard.constraints.values())))
        for name in dict.fromkeys(mentioned):
            if family(name) in known.constraint_families and tag_key(name) not in known.levels:
                yield f"{hazard.where}: skipped {name}, which is only mentioned in another constraint's wording."


def _rewordings(hazards: list[Hazard]) -> Iterator[str]:
    """One tag covers a constraint under every hazard, however each of them words it."""
    first: dict[str, tuple[str, str]] = {}
    named = set()
    for hazard in hazards:
        for name, wording in hazard.constraints.items():
            if not wording or tag_key(name) in named:
                continue
            earlier, where = first.setdefault(tag_key(name), (wording, hazard.where))
            if _differ(name, earlier, wording):
                named.add(tag_key(name))
                yield f"{hazard.where}: skipped that {name} has other words at {where}. It counts as one constraint."
