"""The text of a set-up step in one spelling, so that a short pattern covers many ways to type it."""

import re

from roadworthy.core.units import NUMBER, UNIT_SPELLINGS
from roadworthy.language.synonyms import NAMES
from roadworthy.language.words import UNITS, Words, plain_marks

SUBJECTS = {name: NAMES[name] for name in ("the agent", "vehicle", "vehicles")} | {
    "the vehicle ahead": (*NAMES["the vehicle ahead"], *(f"the vehicle {ahead}" for ahead in NAMES["ahead"]))
}

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(_NUMBER_WORDS.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_NUMBER_WORD = re.compile(rf"\b(?:({_TENS.replace(' ', '|')})[- ](?=\w))?({'|'.join(_NUMBERS)})\b")
_CANONICAL = {synonym.casefold(): name for name, synonyms in SUBJECTS.items() for synonym in synonyms}
_SYNONYM = re.compile(rf"\b(?:{'|'.join(sorted(_CANONICAL, key=len, reverse=True))})\b")
_TYPED_UNIT = "|".join(re.escape(spelling) for spellings in UNIT_SPELLINGS.values() for spelling in spellings)
_DASH = re.compile(rf"(\d ?(?:{_TYPED_UNIT}|m/s2|%)?)(?:-| - | ?\u2014 ?)(?=\.?\d)")

# These match `marked` text, in which "#" starts each number.
_UNIT = "|".join(re.escape(" ".join(unit)) for unit in sorted(UNITS.meanings, key=len, reverse=True))
_END = rf"#\S+(?: (?:{_UNIT})(?!\S))?"
AMOUNT = rf"(?:between {_END} (?:and|to) {_END}|(?:from )?{_END} to {_END}|{_END})"
PERCENTAGE = r"(?:between #\S+(?: %)? (?:and|to) |(?:from )?#\S+(?: %)? to )?#\S+ %"


def plain(text: str) -> str:
    """With digits for number words, "to" for the dash of a range, and one name for each subject."""
    text = " ".join(plain_marks(text).casefold().split())
    text = _NUMBER_WORD.sub(lambda found: str(_NUMBERS.get(found[1], 0) + _NUMBERS[found[2]]), text)
    text = re.sub(r"\b(?:a )?single[- ]lane\b", "a 1 lane", text)
    text = re.sub(r"(?<=\d)-(?=lane|to-\d)|(?<=\d-to)-", " ", text)
    text = re.sub(r"(?<=\d) ?per ?cent\b", "%", text)
    text = re.sub(r"\bego-(?=vehicle|car)", "ego ", text)
    return _SYNONYM.sub(lambda found: _CANONICAL[found[0]], _DASH.sub(r"\1 to ", text))


def setup_words(text: str) -> Words:
    Words(text)  # refuses a step that is too long
    return Words(plain(text))


def marked(text: str) -> str:
    """The words with one space between them, and "#" before each number."""
    words = (word for word in setup_words(text).words if word not in ("(", ")"))
    return " ".join(f"#{word.replace(' ', '')}" if re.fullmatch(NUMBER, word) else word for word in words)


def unmarked(part: str) -> Words:
    return Words(part.replace("#", ""))


def clauses(text: str, patterns: dict[str, str], joints: str = "and") -> dict[str, str] | None:
    """What each pattern's group caught, if the text is nothing but these clauses, each once and in any order."""
    found: dict[str, str] = {}
    text = text.strip()
    while text:
        matches = {
            name: match
            for name, pattern in patterns.items()
            if name not in found and (match := re.match(rf"(?:(?:{joints}) )*(?:{pattern})(?: |$)", text))
        }
        if not matches:
            return None
        name = max(matches, key=lambda name: matches[name].end())
        found[name] = next((group for group in matches[name].groups() if group), "")
        text = text[matches[name].end() :]
    return found
