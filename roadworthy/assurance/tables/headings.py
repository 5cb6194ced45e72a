"""What a column's heading means, however it is written."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from roadworthy.assurance.tables.sheets import Row

# A column's name and its standard headings. They win over any other spelling in the same table.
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
ACCEPTED = (
    'A table needs the headings "hazard", "constraint id" or "constraint", and those of one rating: "severity", '
    '"exposure" and "controllability"; "ASIL"; "triggering condition", "severity" and "controllability"; "severity", '
    '"occurrence" and "detection"; or "control action" and "type". docs/hazards.md lists other spellings.'
)

# The patterns are for a heading's words in the singular, without spaces.
_HAZARD = (
    r"(?:potential|vehiclelevel|vehicle|system(?:level)?)?"
    r"(?:hazard(?:ous)?(?:event)?|haz(?:event)?|hz|he|failuremode|fm|unsafecontrolaction|uca|위험원|위험사건|고장모드)"
)
_CONSTRAINT = (
    r"(?:(?:safety|system(?:level)?|controller)?constraint|(?:safety)?goal|sc|sg|(?:안전)?제약(?:조건)?|안전목표)"
)
_REQUIREMENT = r"(?:(?:functional)?(?:safety|sotif)?(?:requirement|req)|fsr|(?:안전)?요구사항)"
_TRIGGER = r"(?:(?:potential)?trigger(?:ing)?(?:condition|event)?|tc|유발조건)"
_BEHAVIOUR = r"(?:potential(?:ly)?)?(?:hazardous|malfunctioning|unintended)behaviou?r"
_ID = r"(?:id|identifier|no|nr|num|number|ref|reference|tag|code|번호)"
_TEXT = r"(?:description|desc|text|name|title|wording|statement|내용|설명)?"
_CLASS = r"(?:class|classification|rating|rank|ranking|level|score|value|등급)?"
_OF_ASIL = (
    r"(?:class|classification|rating|rated|rank|ranking|level|value|result|resulting|resultant|determined|"
    r"determination|assigned|assignment|assessed|assessment|calculated|calc|computed|derived|stated|final|initial|"
    r"overall|required|target|hazard|event|hara|he|risk|category|grade|score|iso26262|lvl|등급|수준)*"
)
_SPELLINGS = {
    "hazard id": rf"{_HAZARD}{_ID}|(?:h|hara|fmea){_ID}|{_ID}(?:of)?{_HAZARD}|identifier",
    "hazard": rf"{_HAZARD}{_TEXT}|descriptionof(?:the)?{_HAZARD}",
    "constraint id": rf"{_CONSTRAINT}{_ID}|{_ID}(?:of)?{_CONSTRAINT}|(?:scenario)?tag",
    "constraint": rf"{_CONSTRAINT}{_TEXT}",
    "further constraints": (
        rf"(?:additional|further|other|second|secondary|more){_CONSTRAINT}{_ID}?"
        rf"|(?:safety)?(?:constraint|goal)(?:\d{_ID}?|{_ID}\d)"
    ),
    "requirement id": rf"{_REQUIREMENT}{_ID}",
    "requirement": rf"{_REQUIREMENT}{_TEXT}",
    "severity": rf"s?(?:severity|sev|심각도)(?:ofharm)?s?{_CLASS}|s{_CLASS}",
    "exposure": rf"(?:e|prob(?:ability)?(?:of)?)?(?:exposure|expo?|노출도)(?:probability|e)?{_CLASS}|e{_CLASS}",
    "controllability": rf"c?(?:controll?ability|ctrl|contr?|통제가능성|제어가능성)c?{_CLASS}|c{_CLASS}",
    "asil": rf"{_OF_ASIL}(?:asil|automotivesafetyintegritylevel|(?:safety)?integritylevel)(?:qm)?{_OF_ASIL}",
    "occurrence": rf"o?(?:occurr?ence|occur|occ)o?{_CLASS}|o{_CLASS}",
    "detection": rf"d?(?:detection|detectability|detect|det)d?{_CLASS}|d{_CLASS}",
    "control action": r"controlaction|ca",
    "type": r"(?:uca)?type(?:ofuca)?|guideword",
    "context": r"context",
    "trigger id": rf"(?:{_TRIGGER}|{_BEHAVIOUR}|hb|sotif){_ID}",
    "triggering condition": rf"{_TRIGGER}{_TEXT}",
    "behaviour": rf"{_BEHAVIOUR}{_TEXT}",
    "description": r"description|설명",
    "target": (
        r"(?:validation|safety|risk|quantitative|rate)?target(?:value)?|acceptance(?:criterion|criteria|target|rate)"
        r"|(?:target|tolerable|tolerated|acceptable|allowed|allowable|max|maximum)+"
        r"(?:hazard|failure|collision|crash|violation|event|occurrence)?(?:rate|probability|frequency)|thr"
        r"|목표(?:발생률|빈도|율)|(?:수용|허용|합격)기준|검증목표"
    ),
}
_BRACKET = re.compile(r"[(\[{]([^(\[{]*?)[)\]}]")
_VALUE = re.compile(r"(?:[^\W\d]{1,4}[-_ ]?)?\d+(?:\.\d+)?")
_LONGEST_HEADING = 200


class Match(IntEnum):
    """How closely a heading gives a column's name."""

    NAME = 0
    STANDARD = 1
    SPELLING = 2


class Meaning(NamedTuple):
    name: str
    match: Match


def _letters(heading: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", heading.casefold())


_STANDARD = {_letters(other): Meaning(name, Match.STANDARD) for name, others in HEADINGS.items() for other in others}
_STANDARD |= {_letters(name): Meaning(name, Match.NAME) for name in HEADINGS}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _SPELLINGS.items()}
_ANY_PATTERN = re.compile("|".join(_SPELLINGS.values()))


@lru_cache(maxsize=4096)
def meaning(heading: str) -> Meaning | None:
    if len(heading) > _LONGEST_HEADING:
        return None
    if heading.endswith("#") and (numbered := _spelled(heading)):
        return Meaning(numbered, Match.SPELLING)
    if standard := _STANDARD.get(_letters(heading.replace("\n", " "))):
        return standard
    heading = unicodedata.normalize("NFKC", heading)
    outside = _BRACKET.sub(" ", heading)
    name = _spelled(outside)
    if name is None:
        # In two languages, or with a unit or a hint: "Schwere (S)", "Severity / 심각도", "Target rate per hour".
        parts = re.split(r"[\n/:,]| - |[ _]per[ _]| in |%|\bFIT\b", outside)
        brackets = [inner for inner in _BRACKET.findall(heading) if inner in ("S", "E", "C", "ASIL")]
        names = {_spelled(part) for part in (*parts, *brackets)} - {None}
        if len(names) == 1 and not _is_remark(heading):
            name = names.pop()
    return Meaning(name, Match.SPELLING) if name else None


def _spelled(heading: str) -> str | None:
    words = re.findall(r"[^\W_]+", heading.casefold().replace("#", " no "))
    for letters in ("".join(words), "".join(map(_singular, words))):
        if _ANY_PATTERN.fullmatch(letters):
            return next(name for name, pattern in _PATTERNS.items() if pattern.fullmatch(letters))
    return None


def _singular(word: str) -> str:
    return re.sub(r"(?<=[^su])s$", "", re.sub(r"ies$", "y", word))


def _is_remark(heading: str) -> bool:
    return is_history(heading) or bool(re.search(r"(?i)rationale|reason|justif|comment|note|remark|근거", heading))


def is_history(heading: str) -> bool:
    """Whether the column is about how things were, or will be after a measure."""
    words = r"\b(?:old|previous|prev|former|legacy|was|before|after|residual)\b|supersed|replac|decompos|mitigat"
    return bool(re.search(words, heading.casefold().replace("_", " ")))


def column_names(row: Row) -> set[str]:
    return {found.name for found in map(meaning, row.cells.values()) if found}


def is_heading_row(row: Row) -> bool:
    """Whether it names enough columns to be meant as headings, even if some are missing."""
    if len(row.cells) < 3 or has_values(row):
        return False
    return len(column_names(row)) >= 3


def has_values(row: Row) -> bool:
    """Whether it has an id, a class or a number, as a row of data does, and too few headings to outweigh that."""
    return any(_VALUE.fullmatch(cell) for cell in row.cells.values()) and len(column_names(row)) < 4
