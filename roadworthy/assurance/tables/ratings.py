"""How grave a hazard is, by each method of analysis."""

import re
from collections.abc import Mapping

from roadworthy.assurance.tables.identifiers import is_blank
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.hazards import Rating

ASILS = ("QM", "A", "B", "C", "D")
ALLURE_SEVERITIES = ("trivial", "minor", "normal", "critical", "blocker")
LIKE_A_RATING = re.compile(r"[SEC] ?[0-4]|ASIL[ _-]?[A-D]|QM|[A-D]|\d|10")

# With a decomposition, as in B(D), or a remark.
_STATED_ASIL = re.compile(
    r"(?:ASIL[ _:-]*)?(QM|[A-D])(?: ?\((?:ASIL[ _-]?)?([A-D])\))?(?: ?\((?P<remark>.*)\)|(?::| -) (?P<after>.*))?",
    re.IGNORECASE,
)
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


def asil(severity: int, exposure: int, controllability: int) -> str:
    """ISO 26262-3's table, which comes down to the sum of the classes."""
    classes = (severity, exposure, controllability)
    return ASILS[max(sum(classes) - 6, 0) if all(classes) else 0]


def asil_level(text: str) -> int | None:
    """Decomposition, as in B(D), shares out a requirement. The hazard's own level is the one in the bracket."""
    match = _STATED_ASIL.fullmatch(text)
    if not match:
        return None
    level = max(ASILS.index(name.upper()) for name in match.group(1, 2) if name)
    remarked = re.findall(r"(?:^|ASIL[ -]?)([A-D])(?:$|(?<=..)\b)", match["remark"] or match["after"] or "")
    return None if any(ASILS.index(name) > level for name in remarked) else level


def rate_hara(cells: Mapping[str, str]) -> Rating:
    tops = {"severity": 3, "exposure": 4, "controllability": 3}
    if cells.get("asil") and all(is_blank(cells[name]) for name in tops):
        return rate_asil(cells)
    s, e, c = (_number(cells, name, 0, top) for name, top in tops.items())
    level = asil(s, e, c)
    return Rating(ASILS.index(level), _label(level), f"S{s} E{e} C{c}")


def rate_asil(cells: Mapping[str, str]) -> Rating:
    level = asil_level(cells["asil"])
    if level is None:
        raise RoadworthyError(f'The ASIL is "{cells["asil"]}". It must be one of QM, A, B, C and D.')
    return Rating(level, _label(ASILS[level]), f"stated as {cells['asil']}")


def rate_sotif(cells: Mapping[str, str]) -> Rating:
    """ISO 21448 gives no ASIL, and asks for evidence unless S or C is 0. They rank as at the highest exposure."""
    classes = {name: re.sub(r"^[SC]? ?> ?0$", "3", cells[name]) for name in ("severity", "controllability")}
    s, c = (_number(classes, name, 0, 3) for name in classes)
    level = ASILS.index(asil(s, 4, c))
    if s and c:
        level = max(level, 1)
    written = [f"{name[0].upper()}{number}" for name, number in zip(classes, (s, c), strict=True)]
    if any(">" in cells[name] for name in classes):
        written = [cells[name] for name in classes]
    return Rating(level, "SOTIF", ", ".join(filter(None, [" ".join(written), cells.get("triggering condition")])))


def with_stated_asil(rating: Rating, stated: str) -> Rating:
    """An ASIL must agree with S, E and C. Beside another method, it can only make the rating graver."""
    if is_blank(stated):
        return rating
    level = asil_level(stated)
    if rating.label != _label(ASILS[rating.level]):
        return Rating(level, _label(ASILS[level]), rating.basis) if level and level > rating.level else rating
    if level != rating.level:
        source = re.sub(r"^(S\d) (E\d) (C\d)$", r"\1, \2 and \3", rating.basis)
        if source == rating.basis:
            source = "The row's other columns"
        raise RoadworthyError(
            f'{source} give {ASILS[rating.level]}, but the ASIL is "{stated}". Correct one, or clear it.'
        )
    return rating


def _label(level: str) -> str:
    return level if level == "QM" else f"ASIL {level}"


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
    match = re.fullmatch(rf"{name[0]}? ?(\d{{1,2}})(?:[.,]0+)?(?: ?[(:] ?(.*)| - (.*))?", cells[name], re.IGNORECASE)
    if not match or not low <= int(match[1]) <= high:
        letter = name[0].upper() if low == 0 else ""
        raise RoadworthyError(f'The {name} is "{cells[name]}". It must be from {letter}{low} to {letter}{high}.')
    # A remark is passed over, but not the other end of a range, as in "S1 - S3" and "S2 (S3 at speed)".
    other = re.match(rf"(?:or |to )?(?:{name[0]}(\d+)\b|(\d+)\)?$)", match[2] or match[3] or "", re.IGNORECASE)
    if other and int(match[1]) < int(other[1] or other[2]) <= high:
        raise RoadworthyError(f'The {name} is "{cells[name]}", which names two. Keep the one that holds.')
    return int(match[1])
