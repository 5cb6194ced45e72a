"""Step text as a row of words and numbers, whatever word processor it has been through."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from roadworthy.core.units import NUMBER

# What word processors leave behind, and the control characters with which text could command a terminal.
INVISIBLE = "\u00ad\u200b\u2060\ufeff" + "".join(map(chr, [*range(9), *range(14, 28), 127]))
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-")
    | dict.fromkeys(INVISIBLE, "")
)
_WORD = re.compile(
    rf"""(?P<quoted>"[^"]+"|(?<!\S)'[^']+'(?!\w))
    |(?<=\w)-(?=[^\W\d])|\.[.\s]*$  # a hyphen in a word, and the final full stop
    |(?P<word>\+/?-|(?<=[\w%])-|{NUMBER.replace(" ", "[ ]")}|n't|'s\b|\w+?(?=n't)|[^\W\d]\w*(?:\ ?[/^]\ ?\w+)*|\S)""",
    re.VERBOSE | re.IGNORECASE,
)
_DIGITS = re.compile(NUMBER)
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: value for value, word in enumerate([*_SMALL.split(), "seventeen", "eighteen", "nineteen"])}
_NUMBER_WORDS |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}


class Word(NamedTuple):
    text: str  # in lower case, unless it is in quotes
    start: int  # in the step
    end: int


def plain_marks(text: str) -> str:
    """With straight quotes and hyphens, and without invisible characters."""
    return text.translate(_PLAIN_MARKS)


def plain_text(text: str) -> str:
    return " ".join(plain_marks(text).split())


def split_words(text: str) -> list[Word]:
    """Of a `plain_text`."""
    words = []
    for found in _WORD.finditer(text):
        if found["quoted"]:
            words.append(Word(found["quoted"], *found.span()))
        elif found["word"]:
            word = unicodedata.normalize("NFKC", found["word"]).casefold().replace(" ", "")
            words.append(Word("not" if word == "n't" else word, *found.span()))
    return words


def as_typed(text: str) -> str:
    """Its words without case, spacing and commas, as summaries have them under `constraint`."""
    plain = unicodedata.normalize("NFKC", plain_text(text)).casefold()
    plain = re.sub(r" ?([/^]) ?", r"\1", plain.rstrip(". ")).replace("n't", " not")
    return " ".join(word for word in re.findall(rf"{NUMBER}|[^\W\d][\w/^'-]*|\S", plain) if word != ",")


def number_at(words: Sequence[str], start: int) -> tuple[str, int] | None:
    """The digits of a number that begins there, in figures or in words, and the place after it."""
    word, after = words[start], start + 1
    if word == "half" and words[after : after + 1] in (["a"], ["an"]):
        return "0.5", after + 1
    if _DIGITS.fullmatch(word):
        if words[after:] and words[after] in _MULTIPLES and re.fullmatch(r"\d+(\.\d{1,2})?", word):
            return f"{float(word) * _MULTIPLES[words[after]]:.0f}", after + 1
        return word, after
    if word in _MULTIPLES and word != "k":
        return str(_MULTIPLES[word]), after
    below_hundred = _in_words(words, start)
    if below_hundred is None:
        return None
    value, after = below_hundred
    if words[after : after + 3] == ["and", "a", "half"]:
        return f"{value}.5", after + 3
    if words[after:] and words[after] in _MULTIPLES:
        value, after = value * _MULTIPLES[words[after]], after + 1
        if rest := _in_words(words, after + (words[after : after + 1] == ["and"])):
            value, after = value + rest[0], rest[1]
    return str(value), after


def _in_words(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """A number below a hundred, and the place after it."""
    first, second = (_NUMBER_WORDS.get(word) for word in [*words[start : start + 2], "", ""][:2])
    if first is None:
        return None
    if first >= 20 and second is not None and 0 < second < 10:
        return first + second, start + 2
    return first, start + 1
