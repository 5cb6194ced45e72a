"""Numbers in set-up steps, each of which can be a range."""

import re
from decimal import Decimal
from typing import NamedTuple

from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import Span
from roadworthy.core.units import Dimension, Unit, read_count, read_number
from roadworthy.language.words import UNITS, Words

USE_OUTLINE = "Use a Scenario Outline to try several values."


class End(NamedTuple):
    """One end of a range, as typed."""

    number: str
    unit: Unit | None

    def value(self, dimension: Dimension, what: str) -> float:
        """In SI."""
        return Words(f"{self.number} {self.unit.symbol if self.unit else ''}").amount(dimension, what)[0]

    def decimal(self, dimension: Dimension, what: str) -> Decimal:
        """In SI, without the rounding by which 700 ms would differ from 0.7 s."""
        self.value(dimension, what)
        digits = repr(read_number(self.number)) if re.search("[, ]", self.number) else self.number
        return Decimal(digits) * Decimal(repr(self.unit.size if self.unit else 1))


def sees_span(words: Words) -> bool:
    start = words.position
    words.accept("between", "from")
    seen, words.position = words.sees_number(), start
    return seen


def read_ends(words: Words, what: str) -> tuple[End, End]:
    """A number, "20 to 60 m", "from 20 m to 60 m" or "between 20 and 60 m". One unit serves both ends."""
    between = words.accept("between")
    ranged = between or words.accept("from")
    first = second = _end(words, what)
    if ranged:
        words.expect(*(("and", "to") if between else ("to",)))
    if ranged or _accept_to(words):
        second = _end(words, what)
    return End(first.number, first.unit or second.unit), End(second.number, second.unit or first.unit)


def read_span(words: Words, dimension: Dimension, what: str) -> Span:
    low, high = (end.value(dimension, what) for end in read_ends(words, what))
    return rising(low, high, what)


def read_counts(ends: tuple[End, End], what: str) -> Span:
    for end in ends:
        if end.unit:
            end.value(Dimension.NUMBER, what)
    return rising(read_count(ends[0].number), read_count(ends[1].number), what)


def rising(low: float, high: float, what: str) -> Span:
    if low > high:
        raise RoadworthyError(f"The range for {what} is empty, since it ends below its start. Put the lower end first.")
    return Span(low + 0.0, high + 0.0)


def setting_from(span: Span) -> Span | float:
    """A range with equal ends is the plain number."""
    if span.is_range:
        return span
    return int(span.low) if float(span.low).is_integer() else span.low


def _end(words: Words, what: str) -> End:
    if not words.sees_number():
        raise words.unexpected(f"a number for {what}")
    number = words.rest[0]
    words.position += 1
    return End(number, words.look_up(UNITS))


def _accept_to(words: Words) -> bool:
    """Not the "to" of "after 1 s to the left"."""
    start = words.position
    if words.accept("to") and words.sees_number():
        return True
    words.position = start
    return False
