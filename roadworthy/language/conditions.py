"""The grammar of a condition, which is the same in Given, When and Then."""

from dataclasses import replace

from roadworthy.core.constraint import ALWAYS, AllOf, AnyOf, Comparison, Condition, Event, Holds, Not, Relation
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.conjugation import BEING, Mood, Tense, conjugated, sayings
from roadworthy.language.durations import in_time
from roadworthy.language.places import read_presence
from roadworthy.language.wording.synonyms import OPPOSITES, PREDICATES
from roadworthy.language.words import Phrases, Words
from roadworthy.monitoring.situations import BRAKING_THRESHOLD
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
_EXCEEDING = Phrases(conjugated("exceed"))
_FALLING, _RISING = (
    Phrases(conjugated("drop", "fall", "decrease", "shrink", "dip", "sink")),
    Phrases(conjugated("rise", "increase", "climb", "grow")),
)
_BECOMING = Phrases(conjugated("become", "go", "get", "return"))
_OR_BEYOND = Phrases({"or more": Relation.AT_LEAST, "or less": Relation.AT_MOST})

LEADER_BRAKES = "the vehicle ahead brakes"
CUT_IN = "a vehicle cuts in"
SIZES = {
    LEADER_BRAKES: "the deceleration of the vehicle ahead",
    "the agent brakes": "the deceleration",
    "the agent accelerates": "the acceleration",
}


class ConditionGrammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.sayings = {
            text: (fact.name, mood)
            for fact in vocabulary.facts.values()
            for text, mood in sayings(fact, PREDICATES.get(fact.name, ()))
        }
        for name, predicates in OPPOSITES.items():
            for said, mood in conjugated(*predicates).items():
                if mood.tense is Tense.PRESENT and not mood.never:
                    self.sayings[f"the agent {said}"] = name, Mood(mood.tense, not mood.negated)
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
            return in_time(words, inner, Mood(Tense.PRESENT), self._vocabulary)
        if words.accept(EVERY_DECISION):
            return ALWAYS
        if words.accept("the agent is in lane", "the agent is not in lane"):
            negated = words.words[words.position - 3] == "not"
            lane = self._relation_to(words, self._vocabulary.quantities["the lane"])
            return in_time(words, lane, Mood(Tense.PRESENT, negated), self._vocabulary)
        return self._statement(words)

    def _statement(self, words: Words) -> Condition:
        condition, mood = read_presence(words) or self._fact(words) or self._measurement(words)
        if isinstance(condition, Event) and not words.in_trigger:
            # A Then looks at every tick anyway, and what is already below a limit has not kept to it.
            condition = condition.condition
        return in_time(words, condition, mood, self._vocabulary)

    def _fact(self, words: Words) -> tuple[Condition, Mood] | None:
        saying = words.look_up(self.facts)
        if saying is None:
            return None
        name, mood = saying
        start = words.position
        if name == CUT_IN and words.accept("with") and (quantity := words.look_up(self.quantities)):
            if relation := words.look_up(RELATIONS):
                return Event(AllOf((Holds(name), self._comparison(words, quantity, relation)))), mood
            raise words.unexpected('"below", "above", "at least" or "at most"')
        words.position = start
        words.accept("at", "with", "by")
        if name in SIZES:
            words.look_up(RELATIONS)
        sized = name in SIZES and words.sees_amount(Dimension.ACCELERATION)
        if not sized and words.words[start : start + 1] == ("at",) and words.sees("least", "most"):
            words.position += 1
            sized = name in SIZES and words.sees_amount(Dimension.ACCELERATION)
        words.position = start
        return (self._sized(words, name, mood) if sized else Holds(name)), mood

    def _sized(self, words: Words, name: str, mood: Mood) -> Event:
        """As in "brakes at 6 m/s² or more"."""
        if not words.sees("at least", "at most"):
            words.accept("at", "with", "by")
        if words.sees_number() and not {"more", "less"} & set(words.rest):
            raise RoadworthyError('Hardly anything is exactly that size. Add "or more" or "or less".')
        size = self._relation_to(words, self._vocabulary.quantities[SIZES[name]])
        assert isinstance(size, Comparison)
        if size.relation.sign < 0 and (words.in_trigger or mood.negated or name == LEADER_BRAKES):
            raise RoadworthyError(
                f'Even hard braking or speeding up can begin gently. Write "{size.quantity} is '
                f'{size.relation.value} {size.unit.show(size.value)}", or name a least size.'
            )
        if name != LEADER_BRAKES:
            return Event(size)
        if size.value < self._vocabulary.parameters[BRAKING_THRESHOLD].default:
            raise RoadworthyError(f'That is too gentle to count as braking. Compare "{size.quantity}" instead.')
        return Event(AllOf((Holds(name), size)))

    def _measurement(self, words: Words) -> tuple[Condition, Mood]:
        quantity = words.look_up(self.quantities)
        if quantity is None:
            raise words.unexpected("a quantity or an event")
        if mood := words.look_up(_EXCEEDING):
            return self._comparison(words, quantity, Relation.ABOVE), mood
        if mood := words.look_up(_BEING):
            return self._relation_to(words, quantity), mood
        for verbs, sign in ((_FALLING, -1), (_RISING, 1), (_BECOMING, 0)):
            if mood := words.look_up(verbs):
                return self._crossing(words, quantity, mood, sign), mood._replace(never=mood.negated)
        raise words.unexpected('"is" and a comparison')

    def _crossing(self, words: Words, quantity: Quantity, mood: Mood, sign: int) -> Condition:
        """As in "drops below 3 s". `sign` is the direction of the verb, if it has one."""
        start = words.position
        words.accept("back")
        if sign and words.sees("more than", "less than", "greater than", "at least", "at most"):
            raise RoadworthyError(
                'This could be the size of the change, which is not measured. For the value reached, put "to" before '
                f'"{" ".join(words.rest[:2])}".'
            )
        if words.accept("to") and sign and words.sees_number() and not {"more", "less"} & set(words.rest):
            reached: Condition = self._comparison(words, quantity, Relation.AT_LEAST if sign > 0 else Relation.AT_MOST)
        else:
            reached = self._relation_to(words, quantity)
        if not isinstance(reached, Comparison) or reached.relation.sign == -sign:
            words.position = start
            raise words.unexpected('"drops below" or "rises above"')
        is_demand = not (words.in_trigger or mood.negated or {"unless", "until"} & set(words.words[:start]))
        if is_demand and not {"within", "most", "less", "last"} & set(words.rest):
            raise RoadworthyError('This does not say by when. Add "within 3 s", or write "is" for at once.')
        return reached if mood.negated else Event(reached, on_entry=True)

    def _relation_to(self, words: Words, quantity: Quantity) -> Condition:
        if relation := words.look_up(RELATIONS):
            return self._comparison(words, quantity, relation)
        start = words.position
        if words.sees_number() and {"more", "less"} & set(words.rest):
            value, unit = words.amount(quantity.dimension, quantity.name)
            if relation := words.look_up(_OR_BEYOND):
                return Comparison(quantity.name, relation, value, unit)
            words.position = start
        if words.sees_amount(quantity.dimension, "within"):
            words.expect("within")
            slack, _ = words.amount(quantity.dimension, quantity.name)
            if words.accept("of"):
                centre = self._comparison(words, quantity, Relation.AT_LEAST)
                high = replace(centre, relation=Relation.AT_MOST, value=centre.value + slack)
                return AllOf((replace(centre, value=centre.value - slack), high))
            words.position = start
        if quantity.lowest == 0 and quantity.dimension is not Dimension.TIME and words.accept("within"):
            return self._comparison(words, quantity, Relation.AT_MOST)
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
            value, unit = words.amount(quantity.dimension, quantity.name)
            if value < 0 and quantity.name.startswith("the deceleration"):
                raise RoadworthyError("A deceleration is positive when braking. Leave out the minus sign.")
            return Comparison(quantity.name, relation, value, unit)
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
