"""Reads one step: its one meaning, or a refusal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from roadworthy.core.errors import RoadworthyError, nearest
from roadworthy.core.trace import Lane, Side
from roadworthy.language.meanings.context import AGENT, QUANTITY, VEHICLE, Antecedents, Context
from roadworthy.language.meanings.demands import Unsettled
from roadworthy.language.meanings.staging import Staging
from roadworthy.language.parsing.lexicon import Lexicon, Tokens
from roadworthy.language.parsing.parser import Failure, Interpreter, the_parser
from roadworthy.language.parsing.refusals import beyond_the_product, unknown_step
from roadworthy.language.parsing.words import plain_text, split_words
from roadworthy.monitoring.vocabulary import Vocabulary

MAX_STEP_CHARACTERS = 1_000
_READINGS_SHOWN = 3
_NOUNS = {"agent": AGENT} | dict.fromkeys(["vehicle", "vehicles", "obstacle", "leader", "follower", "anybody"], VEHICLE)


class Ambiguous(RoadworthyError):
    """`readings` are meanings. Whoever can say them back gives the message."""

    def __init__(self, readings: Sequence[Any]) -> None:
        super().__init__("This can be read in more than one way.")
        self.readings = list(readings)[:_READINGS_SHOWN]


class Grammar:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(the_parser().literals, self.vocabulary)

    def read(self, text: str, start: str, context: Context = Context()) -> Any:  # noqa: B008 (it is frozen)
        """What the text means as that rule of the grammar."""
        text = plain_text(text)
        if len(text) > MAX_STEP_CHARACTERS:
            raise RoadworthyError(f"The step is longer than {MAX_STEP_CHARACTERS:,} characters. Split it with And.")
        found = self._meanings(text, start, context)
        failures = sorted((one for one in found if isinstance(one, Failure)), key=lambda one: one.is_misfit)
        readings = [one for one in found if not isinstance(one, Failure)]
        if len(readings) > 1 or any(isinstance(one, Unsettled) for one in readings):
            raise Ambiguous(readings)
        if failures and not failures[0].is_misfit:
            raise RoadworthyError(failures[0].message)
        if readings:
            return readings[0]
        words = split_words(text)
        raise RoadworthyError(
            beyond_the_product(text, words)
            or (failures and failures[0].message)
            or unknown_step(text, words, start, self._lexicon, lambda other: bool(self.meaning(other, start, context)))
        )

    def meaning(self, text: str, start: str, context: Context = Context()) -> Any:  # noqa: B008
        """As `read`, but None in the place of a refusal, which is quicker."""
        try:
            found = self._meanings(plain_text(text), start, context) if len(text) <= MAX_STEP_CHARACTERS else []
        except RoadworthyError:
            return None
        kept = [one for one in found if not (isinstance(one, Failure) and one.is_misfit)]
        return kept[0] if len(kept) == 1 and not isinstance(kept[0], Failure | Unsettled) else None

    def respelled(self, text: str) -> str:
        """With each unknown word replaced by the known one nearest to it."""
        known = self._lexicon.known_words
        words = [word.text for word in split_words(plain_text(text[:MAX_STEP_CHARACTERS]))]
        return " ".join(
            word if word in known or not word.isalpha() else nearest(word, known, 0.7) or word for word in words
        )

    def named_after(self, text: str, before: frozenset[str]) -> frozenset[str]:
        """The kinds of thing to which an "it" in the next step could refer."""
        tokens = self._tokens(plain_text(text))
        named = frozenset(kind for _, kind in _mentions(tokens))
        return named | before if not named or "IT" in tokens[0] else named

    def _tokens(self, text: str) -> Tokens:
        return self._lexicon.tokens([word.text for word in split_words(text)])

    def _meanings(self, text: str, start: str, context: Context) -> list[Any]:
        tokens = self._tokens(text)
        forest = the_parser().forest(tokens, start)
        if forest is None:
            return []
        mentions = list(_mentions(tokens))
        for place, found in enumerate(tokens):
            for pronoun in found.keys() & {"IT", "ITS", "THE_VEHICLE"}:
                before = tuple(kind for at, kind in mentions if at < place)
                found[pronoun] = found[pronoun]._replace(value=Antecedents(context.named.union(before), before))
        if _looks_behind(tokens):
            context = replace(context, places=context.places | {(Lane.OWN, Side.BEHIND)})
        return Interpreter(tokens, Staging(self.vocabulary, context)).meanings(forest)


def _mentions(tokens: Tokens) -> Iterator[tuple[int, str]]:
    """Each noun with its place, taking the longest phrase first. "The ego vehicle" and "no vehicle" name no other."""
    place, is_denied = 0, False
    while place < len(tokens):
        found = {name: token for name, token in tokens[place].items() if name != "THE_VEHICLE"}
        stop = max((token.stop for token in found.values()), default=place + 1)
        kinds = {QUANTITY if name == "QUANTITY" else _NOUNS.get(t.value) for name, t in found.items() if t.stop == stop}
        yield from ((place, kind) for kind in (AGENT, VEHICLE, QUANTITY) if kind in kinds and not is_denied)
        is_denied = any(token.value == "no" or (is_denied and token.value == "other") for token in found.values())
        place = stop


def _looks_behind(tokens: Tokens) -> bool:
    """Whether the step speaks of a follower. To be "behind the leader" is to speak of none."""
    words = [{token.value for token in found.values()} for found in [*tokens, {}]]
    return any(
        "follower" in here or ("behind" in here and not ({"the", "a", "another"} & after or "IT" in found))
        for here, after, found in zip(words, words[1:], [*tokens[1:], {}], strict=False)
    )
