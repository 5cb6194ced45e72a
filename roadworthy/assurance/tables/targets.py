"""Target rates: how rarely a hazard may occur, as people write it."""

import math
import re
import unicodedata
from collections.abc import Iterable

from roadworthy.assurance.tables.identifiers import is_blank
from roadworthy.assurance.tables.sheets import one_line
from roadworthy.core.hazards import Per, Target

# Each unit's pattern, and its size in what the rate is per.
_UNITS: dict[str, tuple[Per, float]] = {
    r"episodes?|runs?|trials?|에피소드": ("episode", 1),
    r"kms?|kilomet(?:er|re)s?": ("km", 1),
    r"miles?|mi": ("km", 1.609344),
    r"h|hrs?|hours?|시간": ("hour", 1),
}
_SHARES: dict[str, tuple[Per, float]] = {
    "%": ("episode", 1e-2),
    "percent": ("episode", 1e-2),
    "‰": ("episode", 1e-3),
    "ppm": ("episode", 1e-6),
    "fit": ("hour", 1e-9),
}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "만": 1e4, "million": 1e6, "mio": 1e6, "billion": 1e9}
_WORDS = {"once": 1, "one": 1, "a": 1, "twice": 2, "two": 2, "ten": 10}

_NUMBER = r"(?:\d{1,3}(?:[,' ]\d{3})+|\d+(?:\.\d{3}){2,}|\d*[.,]\d+|\d+)(?:e[-+]?\d{1,3})?"
_AMOUNT = rf"(?:{_NUMBER}|{'|'.join(_WORDS)})"
_SCALE = "|".join(_SCALES)
_UNIT = "|".join(_UNITS)
_EVENTS = r"(?:(?:hazardous )?(?:event|collision|crash|accident|failure|violation|occurrence|incident|time)(?:e?s)?)"
_SUBJECT = rf"(?:(?:{_EVENTS}|hazard|residual|risk|target|rate|probability|of|is|must|shall|be|p|λ)\b:? ?)*"
_AT_MOST = r"(?:<=?|=<?|[≤≦⩽]|(?:less|fewer|lower) than|below|under|at most|not? more than|up to|max(?:imum|\.)?)"
_SHARE = "|".join(_SHARES)
_RATE = re.compile(
    rf"{_SUBJECT}(?:{_AT_MOST} ?)?(?P<count>{_AMOUNT}) ?(?:(?P<share>{_SHARE})s?)? ?{_EVENTS}? ?"
    rf"(?:(?:/|:|per|in every|in|every|out of|of(?: all| the)?) ?(?P<size>{_AMOUNT})? ?"
    rf"(?P<scales>(?:(?:{_SCALE})\b ?)*)(?:(?:driving|operating|driven) )?(?P<unit>{_UNIT})?"
    r"(?: driven| of (?:driving|operation))?)?(?: ?(?:or (?:less|fewer|lower)|at most|이하|미만))?\.?"
)
_OTHER_QUANTITY = re.compile(r"[(\[](?:m|s|ms|m/s.{0,2}|km/h|kph|mph)[)\]]")


def read_targets(cell: str, heading: str) -> list[Target] | None:
    """None unless all of the cell is rates. The heading may give the unit: "Target rate (per hour)"."""
    unit = _heading_unit(heading)
    if whole := _target(one_line(cell), unit):
        return [whole]
    parts = map(one_line, re.split(r"[;\n]|, (?=\D|\d\S*[%/e]|1 )| and ", cell))
    found = [_target(part, unit) for part in parts if not is_blank(part)]
    return list(filter(None, found)) if all(found) else None


def is_of_rates(heading: str) -> bool:
    """A "Target (m/s)" is of something else."""
    return not _OTHER_QUANTITY.search(heading)


def strictest(targets: Iterable[Target]) -> tuple[Target, ...]:
    """One for each unit."""
    lowest: dict[Per, Target] = {}
    for target in targets:
        if target.per not in lowest or target.rate < lowest[target.per].rate:
            lowest[target.per] = target
    return tuple(lowest.values())


def _plain(text: str) -> str:
    """In small letters, with each power of ten as in 1e-7."""
    text = re.sub(r"[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").casefold()
    text = re.sub(r"(?<=\d) ?[x\u00d7*·] ?10(?:\^|\*\*|(?=-))[({]?([-+]?\d+)[)}]?", r"e\1", text)
    text = re.sub(r"(?<![\d.,])10(?:\^|\*\*|(?=-\d\d?(?!\d| ?[%m])))[({]?([-+]?\d+)[)}]?", r"1e\1", text)
    return re.sub(r" ?\b(h|km)\^?-1\b", r"/\1", text)


def _heading_unit(heading: str) -> str:
    """What goes after a bare number: "/h" for "Target rate [1/h]"."""
    plain = _plain(one_line(heading)).replace("_", " ")
    plain = re.sub(r"\b(hour|year|dai|annual)(?:ly)\b|\b(annual)\b", r"per \1\2", plain)
    stated = re.search(rf"(?:/|\bper\b)[^)\]]*|%|\b(?:{_SHARE})\b|(?<=[(\[])(?:{_UNIT})\b", plain)
    return stated[0].strip() if stated else ""


def _target(text: str, heading_unit: str) -> Target | None:
    match = _RATE.fullmatch(_plain(text))
    if match and heading_unit and not match["unit"] and match["share"] != "fit":
        is_ratio = match["size"] or match["scales"]
        if heading_unit in ("%", "percent", "ppm") and (is_ratio or match["share"]):
            pass  # the cell has its own way of giving a share
        elif is_ratio:  # "1 in 10,000" under "per km"
            match = _RATE.fullmatch(f"{match[0]} {re.sub(r'^(/|per) ?', '', heading_unit)}")
        else:
            match = _RATE.fullmatch(f"{match[0]} {heading_unit}")
    if match is None:
        return None
    per, rate = _SHARES.get(match["share"], ("episode", 1.0))
    size = _size(match["size"] or "1", bool(match["scales"]))
    size *= math.prod(_SCALES[scale] for scale in (match["scales"] or "").split())
    if match["unit"]:
        per, length = next(unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, match["unit"]))
        size *= length
    if size == 0 or (match["share"] == "fit" and per != "hour"):
        return None
    rate = float(f"{rate * _number(match['count']) / size:.12g}")
    # Half of the episodes or more is a rate of success, such as 99.9%.
    if not 0 < rate < (0.5 if per == "episode" else math.inf):
        return None
    return Target(rate, per, text)


def _size(text: str, is_scaled: bool) -> float:
    """Nobody writes "per 1.000 km" for one kilometre."""
    if not is_scaled and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        return float(text.replace(".", ""))
    return _number(text)


def _number(text: str) -> float:
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"[1-9]\d{0,2}(?:[,' ]\d{3})+|\d+(?:\.\d{3}){2,}", text):
        return float(re.sub(r"\D", "", text))
    try:
        return float(text.replace(",", ".").replace(" ", ""))
    except ValueError:
        return math.nan
