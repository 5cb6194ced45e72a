"""Numbers with their units, and the limits that are made of them."""

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from roadworthy.core.constraint import AllOf, Comparison, Condition, Relation, negation
from roadworthy.core.units import Dimension, Unit, read_number
from roadworthy.language.meanings.claims import Claims
from roadworthy.language.parsing.parser import Misfit

PLAIN = Dimension.NUMBER.si
PERCENT = Unit("%", Dimension.NUMBER, 0.01)
SUBJECT = ""  # the quantity of a limit, until that is said of one
_MIRRORED = dict(zip(Relation, reversed(Relation), strict=True))


class Amount(NamedTuple):
    digits: str
    unit: Unit

    @property
    def value(self) -> float:
        """In SI."""
        return float(self.exact) if self.unit is PERCENT else read_number(self.digits) * self.unit.size

    @property
    def exact(self) -> Decimal:
        """Without the rounding by which 700 ms would differ from 0.7 s."""
        number = read_number(self.digits)
        return Decimal(repr(number) if "," in self.digits else self.digits) * Decimal(repr(self.unit.size))

    def of(self, dimension: Dimension, what: str) -> "Amount":
        check_unit(self.unit, dimension, what)
        return self


def check_unit(unit: Unit, dimension: Dimension, what: str) -> None:
    fix = f"Give it in {dimension.si.symbol}." if dimension.si.symbol else "Leave the unit out."
    if unit is PLAIN and dimension is not Dimension.NUMBER:
        raise Misfit(f"The number has no known unit, but {what} is {dimension.noun}. {fix}")
    if unit.dimension is not dimension or unit is PERCENT:
        noun = "a share" if unit is PERCENT else unit.dimension.noun
        raise Misfit(f'"{unit.symbol}" is {noun}, but {what} is {dimension.noun}. {fix}')


def mirrored(limit: Comparison) -> Comparison:
    return replace(limit, relation=_MIRRORED[limit.relation])


def limit_at(relation: Relation, level: Comparison) -> Comparison:
    return replace(level, relation=relation)


class Amounts(Claims):
    """A level is a Comparison whose relation is not yet known. A limit is a Condition on SUBJECT."""

    half = 0.5
    once = 1.0
    twice = 2.0
    fifty_percent = Amount("50", PERCENT)

    def amount(self, digits: str | Amount, unit: Unit | None = None) -> Amount:
        return digits if isinstance(digits, Amount) else Amount(digits, unit or PLAIN)

    def number(self, digits: str) -> float:
        return read_number(digits)

    def percent(self, digits: str) -> Amount:
        return Amount(digits, PERCENT)

    def permille(self, digits: str) -> Amount:
        return self.out_of(digits, "1000")

    def out_of(self, digits: str, of: str) -> Amount:
        whole = read_number(of, large=True)
        if whole <= 0:
            raise Misfit
        return Amount(f"{100 * read_number(digits) / whole:.12g}", PERCENT)

    def seconds(self, amount: Amount) -> float:
        if amount.unit.dimension is Dimension.LENGTH:
            raise Misfit('A window is a time. For a distance, write a condition: "while a vehicle is within 10 m".')
        return self.positive(amount.of(Dimension.TIME, "a window").value)

    def one_of_unit(self, unit: Unit) -> float:
        if unit.dimension is not Dimension.TIME:
            raise Misfit
        return unit.size

    def negative(self, amount: Amount) -> Amount:
        if amount.digits.startswith(("-", "+")):
            raise Misfit
        return amount._replace(digits=f"-{amount.digits}")

    def share_factor(self, amount: Amount) -> float:
        return amount.value

    def fixed_level(self, amount: Amount) -> Comparison:
        return Comparison(SUBJECT, Relation.AT_LEAST, amount.value, amount.unit)

    def multiple(self, factor: float, level: Comparison) -> Comparison:
        if factor <= 0:
            raise Misfit("A factor must be above 0.")
        scaled = float(f"{level.factor * factor:.12g}") if level.other else 1.0
        return replace(level, value=level.value * factor, factor=scaled)

    def shifted(self, level: Comparison, amount: Amount) -> Comparison:
        if level.other is None:
            raise Misfit
        return self._moved(level, amount, 1)

    def _moved(self, level: Comparison, amount: Amount, sign: int) -> Comparison:
        if amount.unit is PERCENT:
            return self.multiple(1 + sign * amount.value, level)
        check_unit(amount.unit, level.unit.dimension, level.other or "the limit")
        unit = amount.unit if level.other else level.unit
        return replace(level, value=level.value + sign * amount.value, unit=unit)

    def relation(self, word: str) -> Relation:
        return Relation({"less than": "below", "more than": "above"}.get(word, word))

    direction = relation

    def or_beyond(self, words: str) -> Relation:
        return Relation.AT_LEAST if words == "or more" else Relation.AT_MOST

    def limit(self, relation: Relation, level: Comparison) -> Comparison:
        return limit_at(relation, level)

    def level_or_beyond(self, level: Comparison, relation: Relation) -> Comparison:
        return limit_at(relation, level)

    def between(self, low: Comparison | Amount, high: Comparison | Amount) -> Condition:
        """One unit serves both ends."""
        low, high = (self.fixed_level(end) if isinstance(end, Amount) else end for end in (low, high))
        if low.unit is PLAIN and not (low.other or high.other):
            low = replace(low, value=low.value * high.unit.size, unit=high.unit)
        return AllOf((limit_at(Relation.AT_LEAST, low), limit_at(Relation.AT_MOST, high)))

    def outside(self, low: Amount, high: Amount) -> Condition:
        return negation(self.between(low, high))

    def equal_to(self, level: Comparison) -> Condition:
        return self.between(level, level)

    def within_of_zero(self, level: Comparison) -> Condition:
        if level.unit.dimension is Dimension.TIME:
            raise Misfit  # that is a window
        if level.other or level.unit.dimension is Dimension.LENGTH:
            return limit_at(Relation.AT_MOST, level)
        return self.between(replace(level, value=-level.value), level)

    def within_of(self, amount: Amount, level: Comparison) -> Condition:
        return self.between(self._moved(level, amount, -1), self._moved(level, amount, 1))

    def offset_limit(self, relation: Relation, amount: Amount, direction: Relation, level: Comparison) -> Comparison:
        """As in "no more than 10 m/s below the speed limit"."""
        if direction is Relation.ABOVE:
            return limit_at(relation, self._moved(level, amount, 1))
        return mirrored(limit_at(relation, self._moved(level, amount, -1)))
