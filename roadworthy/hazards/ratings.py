"""How grave a hazard is, by each method of analysis."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from roadworthy.errors import RoadworthyError

ASILS = ("QM", "A", "B", "C", "D")
ALLURE_SEVERITIES = ("trivial", "minor", "normal", "critical", "blocker")
_UNSAFE_CONTROL = {
    "not provided": "not provided",
    "not providing": "not provided",
    "provided": "provided",
    "providing": "provided",
    "too early": "wrong timing",
    "too late": "wrong timing",
    "timing": "wrong timing",
    "order": "wrong timing",
    "too soon": "wrong duration",
    "too long": "wrong duration",
    "duration": "wrong duration",
}


@dataclass(frozen=True, order=True)
class Rating:
    """Ordered by gravity."""

    level: int  # a place in ALLURE_SEVERITIES. 0 is QM, the only level that needs no scenario
    label: str = field(compare=False)
    basis: str = field(compare=False)


def asil(severity: int, exposure: int, controllability: int) -> str:
    """ISO 26262-3's table, which comes down to the sum of the classes."""
    classes = (severity, exposure, controllability)
    return ASILS[max(sum(classes) - 6, 0) if all(classes) else 0]


def rate_hara(cells: Mapping[str, str]) -> Rating:
    s, e, c = (_number(cells, name, 0, top) for name, top in (("severity", 3), ("exposure", 4), ("controllability", 3)))
    level, stated = asil(s, e, c), re.sub(r"^ASIL[ -]?", "", cells.get("asil", "").upper())
    if stated and stated != level:
        raise RoadworthyError(
            f'S{s}, E{e} and C{c} give {level}, but the ASIL is "{stated}". Correct one, or clear it.'
        )
    return Rating(ASILS.index(level), level if level == "QM" else f"ASIL {level}", f"S{s} E{e} C{c}")


def rate_fmea(cells: Mapping[str, str]) -> Rating:
    s, o, d = (_number(cells, name, 1, 10) for name in ("severity", "occurrence", "detection"))
    return Rating(
        1 + (s >= 4) + (s >= 7) + (s >= 9), f"RPN {s * o * d}", f"severity {s}, occurrence {o}, detection {d}"
    )


def rate_stpa(cells: Mapping[str, str]) -> Rating:
    """STPA does not rank its findings, so each counts as one of middle gravity."""
    if not cells["control action"]:
        raise RoadworthyError("The control action is empty. Name one.")
    stated = cells["type"].casefold()
    known = next((words for words in sorted(_UNSAFE_CONTROL, key=_vagueness) if words in stated), None)
    if known is None:
        raise RoadworthyError(
            f'"{cells["type"]}" is no type of unsafe control. Write "not provided", "provided", "too early", '
            '"too late", "stopped too soon" or "applied too long".'
        )
    return Rating(
        2, "STPA", ", ".join(filter(None, [cells["control action"], _UNSAFE_CONTROL[known], cells.get("context")]))
    )


def _vagueness(words: str) -> bool:
    return _UNSAFE_CONTROL[words] == "provided"  # it also stands in "not provided" and "provided too late"


def _number(cells: Mapping[str, str], name: str, low: int, high: int) -> int:
    match = re.fullmatch(rf"{name[0]}? ?(\d{{1,2}})(?:[.,]0+)?(?: ?[(:].*| - .*)?", cells[name], re.IGNORECASE)
    if not match or not low <= int(match[1]) <= high:
        letter = name[0].upper() * (low == 0)
        raise RoadworthyError(f'The {name} is "{cells[name]}". It must be from {letter}{low} to {letter}{high}.')
    return int(match[1])
