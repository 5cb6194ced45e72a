"""Reads one step, and for a step that cannot be read, finds the nearest one that can."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar

from roadworthy.core.constraint import ALWAYS, Condition, Then
from roadworthy.core.errors import RoadworthyError, nearest
from roadworthy.language.choice import Choice
from roadworthy.language.conditions import EVERY_DECISION, RELATIONS, ConditionGrammar
from roadworthy.language.conjugation import Tense
from roadworthy.language.requirements import ThenGrammar, read_settling
from roadworthy.language.setup import SETUP_STEPS, SetupGrammar
from roadworthy.language.staging import Table
from roadworthy.language.vague import exact_step
from roadworthy.language.wording.rewording import known_words, reword
from roadworthy.language.words import MAX_STEP_CHARACTERS, UNITS, Unexpected, Words, split_words
from roadworthy.monitoring.vocabulary import Average, Quantity, Vocabulary

Meaning = TypeVar("Meaning")

_CLOSE = 0.8
_COMMON_WORDS = {"the", "a", "agent", "is", "does", "at", "least", "most", "below", "above"}
_JOINING_WORDS = (
    "and or not unless until within for then after first last except once twice times per between plus minus "
    "episodes all time of in has been decides exceeds lanes settings traffic density means starts random well "
    "drops falls rises becomes while next episode any"
)


def _gist(phrase: str) -> str:
    """Without the words that make any two phrases look alike."""
    return " ".join(word for word in split_words(phrase) if word.isalpha() and word not in _COMMON_WORDS)


class Grammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._conditions = ConditionGrammar(vocabulary)
        self._thens = ThenGrammar(vocabulary, self._conditions)
        self._setup = SetupGrammar(vocabulary)
        self._own_names = [term.name for term in vocabulary.quantities.values() if term.parameters is None]

    def setup(self, text: str, table: Table | None, given: bool = True) -> list[Choice] | None:
        return self._helpfully(text, lambda text: self._setup.read(text, table, given))

    def trigger(self, text: str) -> tuple[Condition, float]:
        """A Given or a When: its condition, and the settling time that it gives the scenario."""
        return self._helpfully(text, partial(self._in_any_words, self._trigger, in_trigger=True))

    def then(self, text: str) -> Then:
        return self._helpfully(text, partial(self._in_any_words, self._then, in_trigger=False))

    def understands(self, text: str, *, reworded: bool = True) -> bool:
        """Whether the text would be a valid step after some keyword: in any words, or as it stands."""
        readers: list[Callable[[str], object]] = [
            partial(self._in_any_words, self._then, in_trigger=False) if reworded else self._then,
            partial(self._in_any_words, self._trigger, in_trigger=True) if reworded else self._trigger,
            lambda text: self._setup.read(text, None),
        ]
        for read in readers:
            try:
                if read(text) is not None:
                    return True
            except RoadworthyError:
                continue
        return " ".join(split_words(text)).removesuffix(" :") in ("the road settings", "the traffic")

    def meaning(self, text: str, clause: str) -> list[Choice] | tuple[Condition, float] | Then:
        """As a step of that clause. It is quicker to refuse than the readers above, and gives no advice."""
        if clause == "then":
            return self._in_any_words(self._then, text, in_trigger=False)
        choices = self._setup.read(text, None, clause == "given")
        return choices or self._in_any_words(self._trigger, text, in_trigger=True)

    def is_unknown(self, text: str, clause: str) -> bool:
        """Whether it is neither read, nor refused for what it means."""
        try:
            self.meaning(text, clause)
        except RoadworthyError as error:
            return isinstance(error, Unexpected)
        return False

    def respelled(self, text: str) -> str:
        """With each unknown word replaced by the known one nearest to it."""
        return " ".join(
            word if word in self._known_words or not word.isalpha() else nearest(word, self._known_words, 0.7) or word
            for word in split_words(text)
        ).replace(" %", "%")

    def _in_any_words(self, read: Callable[[str], Meaning], text: str, *, in_trigger: bool) -> Meaning:
        """What reads as it stands is never reworded, so no synonym can change its meaning."""
        try:
            return read(text)
        except RoadworthyError:
            if len(text) > MAX_STEP_CHARACTERS:
                raise
            return read(reword(text, self._own_names, in_trigger=in_trigger))

    def _trigger(self, text: str) -> tuple[Condition, float]:
        words = Words(text, in_trigger=True)
        if words.look_up(self._thens.averages):
            raise RoadworthyError("An average over the whole run can only stand in a Then.")
        settling = read_settling(words)
        condition = ALWAYS if settling and not words.rest else self._conditions.read(words)
        settling = settling or read_settling(words)
        if words.sees("for", "within", "until", "unless"):
            raise RoadworthyError(
                f'"{words.rest[0]}" belongs in a Then. A Given or When can look back ("has been ... for 2 s", '
                '"... in the last 2 s"), and exclude with "and not".'
            )
        words.expect_end()
        return condition, settling

    def _then(self, text: str) -> Then:
        words = Words(text)
        then = self._thens.read(words)
        words.expect_end()
        return then

    def _helpfully(self, text: str, read: Callable[[str], Meaning]) -> Meaning:
        try:
            return read(text)
        except Unexpected as error:
            raise RoadworthyError(
                f'Unknown step "{text}". {error.message} {self._advice(text, error.position)}'
            ) from None

    def _advice(self, text: str, understood: int) -> str:
        respelled = self.respelled(text)
        if split_words(respelled) != split_words(text) and self.understands(respelled):
            return f'Did you mean "{respelled}"?'
        if step := exact_step(text):
            return f'Say exactly what you mean, as in "{step}".'
        words = split_words(reword(text, self._own_names))
        starts = [place for place in range(min(understood + 1, len(words))) if words[place] in ("the", "a", "no")]
        clause = " ".join(words[max([0, *(s for s in starts if words[s - 1] in ("and", "or", "unless", "until"))]) :])
        examples = {_gist(example): example for example in reversed(self._examples)}
        if closest := nearest(_gist(clause), examples, _CLOSE):
            return f'The nearest phrase is "{examples[closest]}"; `roadworthy phrases` lists them all.'
        return "`roadworthy phrases` lists what can be said."

    @cached_property
    def _examples(self) -> list[str]:
        facts = [text for text, (_, mood) in self._conditions.sayings.items() if mood.tense is Tense.PRESENT]
        numbers = [
            f"{term.name} is {relation} 5 {term.dimension.si.symbol}".strip()
            for term in self.vocabulary.terms
            if isinstance(term, Quantity | Average)
            for relation in ("below", "above", "at least", "at most")
        ]
        return [EVERY_DECISION, *facts, *numbers, *SETUP_STEPS]

    @cached_property
    def _known_words(self) -> set[str]:
        conditions = self._conditions
        books = (
            conditions.facts,
            conditions.quantities,
            self._thens.averages,
            self._setup.parameters,
            RELATIONS,
            UNITS,
        )
        listed = {word for book in books for phrase in book.meanings for word in phrase}
        listed.discard("sped")  # far more often a slip for "speed"
        return listed | set(_JOINING_WORDS.split()) | known_words()
