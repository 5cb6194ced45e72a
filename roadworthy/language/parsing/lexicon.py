"""The phrases of the grammar, the vocabulary and lexicon.toml, and where they stand in a step."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from roadworthy.core.constraint import Holds, Not
from roadworthy.core.units import UNIT_SPELLINGS
from roadworthy.language.parsing.words import number_at, split_words
from roadworthy.monitoring.vocabulary import Fact, Vocabulary, third_person

Phrase = tuple[str, ...]
_PLAIN_WORDS = re.compile("[a-z ]*")
_PLACE = re.compile(r"( of the vehicle)?( ahead| behind)?( in the \w+ lane)?$")


class Token(NamedTuple):
    """One way to read some words, as the parser's scanner expects it."""

    stop: int  # the place after its last word
    value: Any

    def end(self) -> int:
        return self.stop

    def group(self, _: int) -> str:
        return ""


Tokens = list[dict[str, Token]]  # for each word, by terminal: the longest phrase that starts with it


@cache
def entries() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parents[1] / "lexicon.toml").read_text(encoding="utf-8"))


def synonyms(listed: str) -> Iterator[str]:
    """Each phrase of an entry, with its alternatives written out."""
    for pattern in filter(str.strip, listed.split(",")):
        for parts in product(*(part.split("|") for part in re.split("[()]", pattern))):
            yield " ".join("".join(parts).split())


def verb_forms(phrase: str) -> tuple[str, str, str, str]:
    """After "it", in the past, after "has", and with -ing."""
    verb, space, rest = phrase.partition(" ")
    stem = verb.removesuffix("e")
    past = f"{verb[:-1]}ied" if re.search("[^aeiou]y$", verb) else f"{stem}ed"
    forms = entries()["irregular"].get(verb, f"{past}, {past}, {stem}ing").split(", ")
    present, past, participle, gerund = (form + space + rest for form in (third_person(verb), *forms))
    return present, past, participle, gerund


def stem_of(name: str) -> str:
    """Of a quantity: "gap" for "the gap ahead in the left lane"."""
    return _PLACE.sub("", name.removeprefix("the "), count=1)


def _words(phrase: str) -> Phrase:
    if _PLAIN_WORDS.fullmatch(phrase):  # as most of the thousands are
        return tuple(phrase.split())
    return tuple(word.text for word in split_words(phrase))


class Lexicon:
    def __init__(self, literals: Mapping[str, str], vocabulary: Vocabulary) -> None:
        """`literals` has the terminal of each quoted phrase of the grammar."""
        self._meanings: dict[Phrase, dict[str, Any]] = defaultdict(dict)
        self._own: set[Phrase] = set()
        self._add_literals(literals)
        self._add_quantities(vocabulary)
        self._add_facts(vocabulary.facts.values())
        for unit, spellings in UNIT_SPELLINGS.items():
            self._add(spellings, "UNIT", unit)
        for name, parameter in vocabulary.parameters.items():
            self._add([name], "PARAMETER", parameter)
        self._add(["it"], "IT", None)
        self._add(["its"], "ITS", None)
        self._add(["the vehicle", "the car"], "THE_VEHICLE", None)
        self._beginnings = {phrase[:length] for phrase in self._meanings for length in range(1, len(phrase))}

    @property
    def known_words(self) -> set[str]:
        return {word for phrase in self._meanings for word in phrase}

    def tokens(self, words: Sequence[str]) -> Tokens:
        tokens = [dict(self._starting(words, start)) for start in range(len(words))]
        for start, found in enumerate(tokens):
            if "QUANTITY" in found and tuple(words[start : found["QUANTITY"].stop]) in self._own:
                # The name that a project gives its own quantity means nothing else.
                tokens[start + 1 : found["QUANTITY"].stop] = [{}] * (found["QUANTITY"].stop - start - 1)
        for start in reversed(range(len(words) - 1)):
            if words[start] == ",":
                tokens[start] = tokens[start + 1] | tokens[start]
        return tokens

    def _starting(self, words: Sequence[str], start: int) -> Iterator[tuple[str, Token]]:
        if number := number_at(words, start):
            yield "NUMBER", Token(number[1], number[0])
        if len(words[start]) > 2 and words[start][0] == words[start][-1] in "\"'":
            yield "QUOTED", Token(start + 1, words[start][1:-1].strip())
        for stop in range(start + 1, len(words) + 1):
            phrase = tuple(words[start:stop])
            for terminal, value in self._meanings.get(phrase, {}).items():
                yield terminal, Token(stop, value)
            if phrase not in self._beginnings:
                return

    def _add(self, phrases: Iterable[str], terminal: str | None, value: Any) -> None:
        for phrase in phrases if terminal else ():
            self._meanings[_words(phrase)][str(terminal)] = value

    def _add_literals(self, literals: Mapping[str, str]) -> None:
        for literal, terminal in literals.items():
            self._add([literal, *synonyms(entries()["words"].get(literal, ""))], terminal, literal)
        for verb, others in entries()["verbs"].items():
            present, _, _, gerund = verb_forms(verb)
            for phrase in (verb, *synonyms(others)):
                *finite, its_gerund = verb_forms(phrase)
                self._add([phrase, *finite], literals.get(present), present)
                self._add([its_gerund], literals.get(gerund), gerund)

    def _add_quantities(self, vocabulary: Vocabulary) -> None:
        for stem, others in entries()["quantities"].items():
            self._add([stem, *synonyms(others)], "QUANTITY", stem)
        for name, term in vocabulary.quantities.items():
            if term.parameters is None:
                self._add([name, name.removeprefix("the ")], "QUANTITY", name)
                self._own.add(_words(name))
            else:
                self._add([stem_of(name)], "QUANTITY", stem_of(name))

    def _add_facts(self, facts: Iterable[Fact]) -> None:
        acts = {name: list(synonyms(others)) for name, others in entries()["acts"].items()}
        for fact in (fact for fact in facts if fact.subject == "the agent"):
            if fact.verb == "be":
                self._add([fact.rest], "STATE", Holds(fact.name))
            else:
                acts.setdefault(fact.name, []).append(f"{fact.verb} {fact.rest}".strip())
        for name, phrases in acts.items():
            for phrase in phrases:
                present, past, participle, gerund = verb_forms(phrase)
                self._add([phrase, present], "ACT", Holds(name))
                self._add([past, participle], "ACTED", Holds(name))
                self._add([gerund], "ACTING", Holds(name))
        for table, terminal in (("states", "STATE"), ("kept", "KEPT"), ("events", "EVENT")):
            for name, others in entries()[table].items():
                holds = Holds(name.removeprefix("not "))
                self._add(synonyms(others), terminal, Not(holds) if name.startswith("not ") else holds)


def listed_in(table: str, words: Sequence[str]) -> str | None:
    """The first entry of that table of which the words contain a phrase."""

    def contains(phrase: str) -> bool:
        return f" {' '.join(_words(phrase))} " in f" {' '.join(words)} "

    found = (key for key, listed in entries()[table].items() if any(map(contains, synonyms(listed))))
    return next(found, None)
