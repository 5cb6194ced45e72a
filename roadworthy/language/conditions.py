"""The grammar of a condition, which is the same in Given, When and Then."""

from roadworthy.core.constraint import ALWAYS, AllOf, AnyOf, Comparison, Condition, Holds, Not, Past, Relation
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.conjugation import BEING, Mood, Tense, sayings, verb_forms
from roadworthy.language.words import Phrases, Words
from roadworthy.monitoring.vocabulary import Quantity, Vocabulary

RELATION_SPELLINGS = {
    Relation.BELOW: ["below", "less than", "under", "<"],
    Relation.ABOVE: ["above", "more than", "greater than", "over", ">"],
    Relation.AT_LEAST: ["at least", "no less than", ">=", "≥"],
    Relation.AT_MOST: ["at most", "no more than", "<=", "≤"],
}
RELATIONS = Phrases({word: relation for relation, words in RELATION_SPELLINGS.items() for word in words})
EVERY_DECISION = "the agent decides"
MAX_DEPTH = 20

_BEING = Phrases(BEING)
_EXCEEDING = Phrases(verb_forms("exceed"))


class ConditionGrammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.sayings = {text: (fact.name, mood) for fact in vocabulary.facts.values() for text, mood in sayings(fact)}
        self.facts = Phrases(self.sayings)
        self.quantities = Phrases(
            {name: term for term in vocabulary.quantities.values() for name in (term.name, *term.aliases)}
        )

    def read(self, words: Words, depth: int = 0) -> Condition:
        terms, joiners = [self._term(words, depth)], set()
        while words.sees("and", "or") and not words.sees("and then"):
            joiners.add(words.rest[0])
            words.position += 1
            terms.append(self._term(words, depth))
        if len(joiners) > 1:
            raise RoadworthyError(
                '"and" and "or" in one condition can be read in two ways. Add brackets, or start a new line with And.'
            )
        if not joiners:
            return terms[0]
        return AllOf(tuple(terms)) if "and" in joiners else AnyOf(tuple(terms))

    def _term(self, words: Words, depth: int) -> Condition:
        if depth > MAX_DEPTH:
            raise RoadworthyError(f"The condition is nested more than {MAX_DEPTH} deep. Split it with And.")
        if words.accept("not"):
            return Not(self._term(words, depth + 1))
        if words.accept("("):
            inner = self.read(words, depth + 1)
            words.expect(")")
            return _in_time(words, inner, Mood(Tense.PRESENT))
        if words.accept(EVERY_DECISION):
            return ALWAYS
        if words.accept("the agent is in lane", "the agent is not in lane"):
            negated = words.words[words.position - 3] == "not"
            lane = self._relation_to(words, self._vocabulary.quantities["the lane"])
            return _in_time(words, lane, Mood(Tense.PRESENT, negated))
        return self._statement(words)

    def _statement(self, words: Words) -> Condition:
        if saying := words.look_up(self.facts):
            name, mood = saying
            return _in_time(words, Holds(name), mood)
        quantity = words.look_up(self.quantities)
        if quantity is None:
            raise words.unexpected("a quantity or an event")
        if exceeding := words.look_up(_EXCEEDING):
            return _in_time(words, self._comparison(words, quantity, Relation.ABOVE), exceeding)
        being = words.look_up(_BEING)
        if being is None:
            raise words.unexpected('"is" and a comparison')
        return _in_time(words, self._relation_to(words, quantity), being)

    def _relation_to(self, words: Words, quantity: Quantity) -> Condition:
        if relation := words.look_up(RELATIONS):
            return self._comparison(words, quantity, relation)
        if words.accept("between"):
            return self._range(words, quantity)
        # A measured value is hardly ever exactly anything, so only counts such as the lane go without a word.
        if words.accept("equal to", "exactly") or (quantity.dimension is Dimension.NUMBER and words.sees_number()):
            start = words.position
            low = self._comparison(words, quantity, Relation.AT_LEAST)
            words.position = start
            return AllOf((low, self._comparison(words, quantity, Relation.AT_MOST)))
        raise words.unexpected('"below", "above", "at least", "at most" or "between"')

    def _range(self, words: Words, quantity: Quantity) -> Condition:
        start = words.position
        if words.sees_number() and words.rest[1:2] == ("and",):  # "between 20 and 30 m/s" shares its unit
            number = words.number()
            words.expect("and")
            high = self._comparison(words, quantity, Relation.AT_MOST)
            low = Comparison(quantity.name, Relation.AT_LEAST, number * high.unit.size, high.unit)
            if high.other is None:
                return AllOf((low, high))
            words.position = start
        low = self._comparison(words, quantity, Relation.AT_LEAST)
        words.expect("and")
        return AllOf((low, self._comparison(words, quantity, Relation.AT_MOST)))

    def _comparison(self, words: Words, quantity: Quantity, relation: Relation) -> Comparison:
        factor = 1.0
        if words.sees_number() and words.rest[1:2] == ("times",):
            factor = words.number()
            words.expect("times")
            if factor <= 0:
                raise RoadworthyError('The number before "times" must be above 0.')
        elif words.sees_number():
            return Comparison(quantity.name, relation, *words.amount(quantity.dimension, quantity.name))
        other = words.look_up(self.quantities)
        if other is None:
            raise words.unexpected("a value with its unit, or another quantity")
        if other.dimension is not quantity.dimension:
            raise RoadworthyError(
                f"{quantity.name.capitalize()} is {quantity.dimension.noun}, but {other.name} is "
                f"{other.dimension.noun}. Compare quantities of one kind."
            )
        value, unit = 0.0, quantity.dimension.si
        if words.sees("plus", "minus"):
            sign = 1 if words.rest[0] == "plus" else -1
            words.position += 1
            value, unit = words.amount(quantity.dimension, quantity.name)
            value *= sign
        return Comparison(quantity.name, relation, value, unit, other.name, factor)


def _in_time(words: Words, condition: Condition, mood: Mood) -> Condition:
    """Add what the step says about the past. A denial covers it: "has not ... in the last 3 s" is never."""
    if words.accept("in the last", "within the last", "during the last"):
        condition = Past(condition, words.duration("a look back"), throughout=False)
    elif words.accept("for the last") or (mood.tense is Tense.PAST and words.accept("for")):
        # "has not changed lane for 3 s" also means never in that time.
        denied = Not(condition) if mood.negated else condition
        return Past(denied, words.duration("a look back"), throughout=True)
    elif mood.tense is Tense.PAST:
        raise words.unexpected('"for 2 s" or "in the last 2 s" after the past tense')
    return Not(condition) if mood.negated else condition
