"""The text of a set-up step in one spelling, so that a short pattern covers many ways to type it."""

import re
from functools import cache

from roadworthy.core.units import NUMBER, UNIT_SPELLINGS
from roadworthy.language.wording.figures import in_figures
from roadworthy.language.wording.patterns import any_of
from roadworthy.language.wording.speech import as_written
from roadworthy.language.wording.synonyms import NAMES
from roadworthy.language.words import SYMBOLS, Words, plain_marks

_SHARED = ("vehicle", "vehicles", "the agent", "speed", "leftmost", "rightmost", "episodes", "a stop")
_NAMES = {name: NAMES[name] for name in _SHARED} | {
    "the vehicle ahead": (*NAMES["the vehicle ahead"], *(f"the vehicle {ahead}" for ahead in NAMES["ahead"]))
}
_SYNONYMS = [(re.compile(rf"\b{any_of(others)}\b"), name) for name, others in _NAMES.items()]
_NO_ARTICLE = re.compile(
    r"(?:^|(?<=of )|(?<=behind )|(?<=to ))(?=(?:ego|agent)\b)|^(?=(?:lead|front) (?:vehicle|car) (?!#|\d))"
)
_TYPED_UNIT = "|".join(re.escape(spelling) for spellings in UNIT_SPELLINGS.values() for spelling in spellings)
_DASH = re.compile(rf"(\d ?(?:{_TYPED_UNIT}|m/s2|%)?)(?:-| - | ?\u2014 ?)(?=\.?\d)")

# These match `marked` text, in which "#" starts each number.
_SPELLED_UNIT = re.compile(rf"(#\S+) ({any_of(map(re.escape, SYMBOLS))})(?!\S)")
_END = rf"#\S+(?: {any_of(map(re.escape, dict.fromkeys(SYMBOLS.values())))}(?!\S))?"
AMOUNT = rf"(?:(?:between {_END} (?:and|to) |(?:from )?{_END} to )?{_END})"
PERCENTAGE = r"(?:between #\S+(?: %)? (?:and|to) |(?:from )?#\S+(?: %)? to )?#\S+ %"
_VARIES = "(?:ranges|varies|is varied|is drawn|is sampled|is chosen|is random|is anywhere|is somewhere|lies)"
_EVENLY = "(?: (?:uniformly|randomly|evenly|at random))?"
_WORDINGS = [
    (re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), to)
    for pattern, to in (
        (r"(?:with)?in the range(?: of| from)?", "from"),
        (r"(?:that |which )(?:ranges|varies)(?= from| between)|(?:ranging|varying|anywhere)(?= from| between)", ""),
        (rf"{_VARIES}{_EVENLY}(?= from | between )", "is"),
        (r"is set (?:to|at)|equals|is equal to|is fixed at|(?<!t )=|:(?= #)", "is"),
        (r"(?:exactly|only|just)(?= #)", ""),
        (r"(?:at (?:t =|time|t)|starting after|starting at t =) (#\S+ s)", r"after \1"),
        (r"(#\S+ s) (?:into|after the start of) the (?:episode|scenario|test|simulation)", r"after \1"),
        (r"^an? (?:initial )?(?:ego|agent)(?: vehicle)? speed of", "the agent starts at"),
        (r"(density is) at", r"\1"),
        (r"consisting of|comprising|that consists of", "with"),
        (r"std(?: \.)?(?: dev(?: \.)?)?|stddev|sigma|\u03c3|sd", "standard deviation"),
    )
] + [(re.compile(" +"), " "), (re.compile("^ | $"), "")]


def plain(text: str) -> str:
    """With digits for number words, "to" for the dash of a range, and one name for each subject."""
    text = " ".join(plain_marks(text).casefold().split())
    text = re.sub(r"\b(?:a )?single[- ]lane\b", "a 1 lane", in_figures(as_written(text)))
    text = re.sub(r"(?<=\d)-(?=[a-z])|(?<=\d-to)-", " ", text)
    text = _NO_ARTICLE.sub("the ", re.sub(r"\bego-(?=vehicle|car)", "ego ", text))
    for synonym, name in _SYNONYMS:
        text = synonym.sub(name, text)
    return _DASH.sub(r"\1 to ", text)


def setup_words(text: str) -> Words:
    Words(text)  # refuses a step that is too long
    return Words(plain(text))


def marked(text: str) -> str:
    """The words with one space between them, "#" before each number, and the symbol of its unit after it."""
    words = (word for word in setup_words(text).words if word not in ("(", ")"))
    line = " ".join(f"#{word.replace(' ', '')}" if re.fullmatch(NUMBER, word) else word for word in words)
    line = _SPELLED_UNIT.sub(lambda found: f"{found[1]} {SYMBOLS[found[2]]}", line)
    for wording, to in _WORDINGS:
        line = wording.sub(to, line)
    return line


def unmarked(part: str) -> Words:
    return Words(part.replace("#", ""))


@cache  # there are more patterns than `re` keeps
def _clause(pattern: str, joints: str) -> re.Pattern[str]:
    return re.compile(f"(?:(?:{joints}) )*(?:{pattern})(?: |$)")


def _leading(clause: re.Pattern[str], text: str) -> re.Match[str] | None:
    return clause.fullmatch(text) or clause.match(text)


def clauses(text: str, patterns: dict[str, str], joints: str = "and") -> dict[str, str] | None:
    """What each pattern's group caught, if the text is nothing but these clauses, each once and in any order."""
    found: dict[str, str] = {}
    text = text.strip()
    while text:
        matches = {
            name: match
            for name, pattern in patterns.items()
            if name not in found and (match := _leading(_clause(pattern, joints), text))
        }
        if not matches:
            return None
        name = max(matches, key=lambda name: matches[name].end())
        found[name] = next((group for group in matches[name].groups() if group), "")
        text = text[matches[name].end() :]
    return found
