"""Step text as a row of words, whatever word processor it has been through."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import NUMBER, UNIT_SPELLINGS, Dimension, Unit, read_number

Meaning = TypeVar("Meaning")

MAX_STEP_CHARACTERS = 1_000

# What word processors leave behind, and the control characters with which text could command a terminal.
INVISIBLE = "\u00ad\u200b\u2060\ufeff" + "".join(map(chr, [*range(9), *range(14, 28), 127]))

_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u2018\u2019\u201a", "'")
    | dict.fromkeys("\u2010\u2011\u2013\u2212", "-")
    | dict.fromkeys(INVISIBLE, "")
)
_PLAIN_WORDS = re.compile("[a-z ]*")
_WORD = re.compile(rf"{NUMBER}|[^\W\d][\w/^'-]*|\S")


def plain_marks(text: str) -> str:
    """With straight quotes and hyphens, and without invisible characters."""
    return text.translate(_PLAIN_MARKS)


def split_words(text: str) -> tuple[str, ...]:
    if _PLAIN_WORDS.fullmatch(text):  # as most of the thousands of phrases are
        return tuple(text.split())
    plain = " ".join(unicodedata.normalize("NFKC", plain_marks(text)).casefold().split())
    plain = re.sub(r" ?([/^]) ?", r"\1", plain.rstrip(". ")).replace("n't", " not")
    return tuple(word for word in _WORD.findall(plain) if word != ",")


class Phrases(Generic[Meaning]):
    """Phrases and what they mean, for looking up the longest one that a text goes on with."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self.meanings = {split_words(phrase): meaning for phrase, meaning in meanings.items()}
        self.longest = max(map(len, self.meanings), default=0)


UNITS = Phrases({spelling: unit for unit, spellings in UNIT_SPELLINGS.items() for spelling in spellings})
SYMBOLS = {" ".join(words): " ".join(split_words(unit.symbol)) for words, unit in UNITS.meanings.items()}


class Unexpected(RoadworthyError):
    """The text does not go on as the grammar allows. `position` counts the words understood before that."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


class Words:
    """A cursor over the words of one step."""

    def __init__(self, text: str, *, in_trigger: bool = False) -> None:
        if len(text) > MAX_STEP_CHARACTERS:
            raise RoadworthyError(f"The step is longer than {MAX_STEP_CHARACTERS:,} characters. Split it with And.")
        self.in_trigger = in_trigger  # in a Given or When
        self.words = split_words(text)
        self.position = 0

    @property
    def rest(self) -> tuple[str, ...]:
        return self.words[self.position :]

    def sees(self, *phrases: str) -> bool:
        return self._length_of(phrases) > 0

    def accept(self, *phrases: str) -> bool:
        """Step over the longest of the phrases, if the text goes on with one."""
        length = self._length_of(phrases)
        self.position += length
        return length > 0

    def expect(self, *phrases: str) -> None:
        if not self.accept(*phrases):
            raise self.unexpected(f'"{phrases[0]}"')

    def look_up(self, phrases: Phrases[Meaning]) -> Meaning | None:
        rest = self.rest
        for length in range(min(phrases.longest, len(rest)), 0, -1):
            if rest[:length] in phrases.meanings:
                self.position += length
                return phrases.meanings[rest[:length]]
        return None

    def sees_amount(self, dimension: Dimension, *after: str) -> bool:
        """Whether the text goes on with one of the phrases, and then a number with a unit of that kind."""
        start = self.position
        found = (not after or self.accept(*after)) and self.sees_number()
        self.position += 1
        unit = self.look_up(UNITS) if found else None
        self.position = start
        return unit is not None and unit.dimension is dimension

    def sees_number(self) -> bool:
        return bool(self.rest and re.fullmatch(NUMBER, self.rest[0]))

    def number(self, *, large: bool = False) -> float:
        if not self.sees_number():
            raise self.unexpected("a number")
        self.position += 1
        return read_number(self.words[self.position - 1], large=large)

    def amount(self, dimension: Dimension, what: str) -> tuple[float, Unit]:
        """A number with its unit: the value in SI, and the unit as typed. `what` names the thing measured."""
        value = self.number()
        typed = self.words[self.position - 1]
        unit = self.look_up(UNITS) or Dimension.NUMBER.si
        if unit.dimension is dimension:
            return value * unit.size, unit
        fix = f'Write "{typed} {dimension.si.symbol}'.strip() + '"'
        if unit.dimension is Dimension.NUMBER:
            if self.sees("vehicle", "car") or self.sees_number():  # as in "2 car lengths" and "1 1/2 s"
                fix = f"Give it as one number in {dimension.si.symbol}"
            others = ", ".join(unit.symbol for unit in UNIT_SPELLINGS if unit.dimension is dimension)
            raise RoadworthyError(f'"{typed}" has no known unit, but {what} is {dimension.noun} ({others}). {fix}.')
        raise RoadworthyError(f'"{unit.symbol}" is {unit.dimension.noun}, but {what} is {dimension.noun}. {fix}.')

    def duration(self, what: str) -> float:
        if self.sees_amount(Dimension.LENGTH):
            raise RoadworthyError(
                f'This is a distance, but {what} is a time. Give it in seconds, or write a condition such as "while a '
                'vehicle is within 10 m".'
            )
        seconds, _ = self.amount(Dimension.TIME, what)
        if seconds <= 0:
            raise RoadworthyError(f"{what.capitalize()} must be longer than 0 s. Lengthen it, or leave it out.")
        return seconds

    def expect_end(self) -> None:
        if self.rest:
            raise self.unexpected("the end of the step")

    def unexpected(self, wanted: str) -> Unexpected:
        found = f'found "{" ".join(self.rest)}"' if self.rest else "the step ends"
        return Unexpected(f"Expected {wanted}, but {found}.", self.position)

    def _length_of(self, phrases: Iterable[str]) -> int:
        rest = self.rest
        options = (tuple(phrase.split()) for phrase in phrases)
        return max((len(option) for option in options if rest[: len(option)] == option), default=0)
