"""All the parses of a step, by Lark's Earley parser, and all that they mean."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import GeneratorType
from typing import Any, NamedTuple

from lark.common import LexerConf, ParserConf
from lark.exceptions import UnexpectedInput
from lark.grammar import Rule, Symbol
from lark.load_grammar import load_grammar
from lark.parsers import xearley
from lark.parsers.earley_forest import SymbolNode, TokenNode

from roadworthy.core.errors import RoadworthyError
from roadworthy.language.parsing.lexicon import Token, Tokens

GRAMMAR_FILE = Path(__file__).parents[1] / "grammar.lark"
STARTS = ("situation", "then", "range", "lane_cell", "gap_cell", "approach_cell", "behaviour_cell")
TOO_INVOLVED = "The step can be parsed in too many ways, or is nested too deep. Split it with And."
_MOST_WORK = 30_000  # terminals tried, or meanings worked out; ten times what a step of 50 words takes
_FORESTS_KEPT = 1_000


class Misfit(RoadworthyError):
    """The parse makes no sense, as "at most 3 s" makes none of a speed, and so is no reading of the step.

    Any other RoadworthyError is a reading that cannot be judged. That refuses the step, whatever its other readings.
    """

    def __init__(self, message: str = "", where: str = "") -> None:
        super().__init__(message, where)


class Failure(NamedTuple):
    """In the place of a meaning."""

    message: str
    is_misfit: bool
    width: int  # of the words that gave it


class Progress(NamedTuple):
    understood: int  # words
    expected: list[str]  # terminals, in the order of the grammar


class Parser:
    """Lark's scanner looks terminals up in the Tokens of a step, so a phrase can be several things at once."""

    def __init__(self) -> None:
        grammar, _ = load_grammar(GRAMMAR_FILE.read_text(encoding="utf-8"), str(GRAMMAR_FILE), [], False)
        terminals, rules, _ = grammar.compile(list(STARTS), set())
        self.rules: list[Rule] = rules
        self.literals = {terminal.pattern.value: terminal.name for terminal in terminals}
        symbols = {symbol for rule in rules for symbol in rule.expansion}
        self._needs = [(rule, frozenset(symbol.name for symbol in rule.expansion)) for rule in rules]
        self._forests: dict[Any, SymbolNode | None] = {}
        scanning = LexerConf([], re)
        scanning.terminals_by_name = dict.fromkeys(symbol.name for symbol in symbols)  # type: ignore[assignment]
        self._earley = xearley.Parser(scanning, ParserConf([], {}, []), self._no_scanner, False, tree_class=None)
        self._earley.TERMINALS = {symbol for symbol in symbols if symbol.is_term}
        self._earley.NON_TERMINALS = symbols - self._earley.TERMINALS

    def forest(self, tokens: Tokens, start: str) -> SymbolNode | None:
        """None if there is no parse. Steps that differ only in their numbers share one."""
        shape = start, tuple(frozenset((name, token.stop) for name, token in found.items()) for found in tokens)
        if shape not in self._forests:
            if len(self._forests) >= _FORESTS_KEPT:
                self._forests.clear()
            self._forests[shape] = self._parse(tokens, start, self._usable(tokens), {})
        return self._forests[shape]

    def progress(self, tokens: Tokens, start: str) -> Progress:
        """Of a step that has no parse."""
        tried: dict[int, list[str]] = {}
        self._parse([*tokens, {}], start, self.rules, tried)
        understood = max(tried)
        order = {name: place for place, name in enumerate(self.literals.values())}
        return Progress(understood, sorted(set(tried[understood]), key=lambda name: (order.get(name, -1), name)))

    def _usable(self, tokens: Tokens) -> list[Rule]:
        """The rules whose words the step has. Leaving out the others changes no parse, and saves most of the time."""
        present, usable = {name for found in tokens for name in found}, []
        absent = {terminal.name for terminal in self._earley.TERMINALS} - present
        waiting = [(rule, needs) for rule, needs in self._needs if absent.isdisjoint(needs)]
        while ready := [rule for rule, needs in waiting if needs <= present]:
            waiting = [(rule, needs) for rule, needs in waiting if not needs <= present]
            present |= {rule.origin.name for rule in ready}
            usable += ready
        return usable

    def _parse(self, tokens: Tokens, start: str, rules: list[Rule], tried: dict[int, list[str]]) -> SymbolNode | None:
        work = iter(range(_MOST_WORK * (len(rules) // 500 + 1)))

        def scan(terminal: Symbol, _: str, place: int) -> Token | None:
            if next(work, None) is None:
                raise RoadworthyError(TOO_INVOLVED)
            tried.setdefault(place, []).append(terminal.name)
            return tokens[place].get(terminal.name)

        earley = copy.copy(self._earley)
        earley.term_matcher, earley.predictions = scan, defaultdict(list)
        for rule in rules:
            earley.predictions[rule.origin].append(rule)
        try:
            forest: SymbolNode = earley.parse("." * len(tokens), start)
        except UnexpectedInput:
            return None
        return forest

    @staticmethod
    def _no_scanner() -> None:
        """Each parse brings its own."""


@cache
def the_parser() -> Parser:
    return Parser()


class Interpreter:
    """Gives each node of a forest its distinct meanings, by the methods of `meanings`.

    A constant can take the place of a method, and a generator has several readings. A rule with neither passes on
    its one child, and a rule whose name starts with "_" all of its children.
    """

    def __init__(self, tokens: Tokens, meanings: object) -> None:
        self._tokens, self._meanings = tokens, meanings
        self._known: dict[int, list[Any]] = {}
        self._work = 0

    def meanings(self, forest: SymbolNode) -> list[Any]:
        """Each is a Failure, or what a method gave."""
        try:
            return [one if isinstance(one, Failure) else one[0] for one in self._of_node(forest)]
        except RecursionError:
            raise RoadworthyError(TOO_INVOLVED) from None

    def _of_node(self, node: SymbolNode) -> list[Any]:
        """For a whole rule, tuples of what it hands its parent. For a part of one, such a tuple for each symbol."""
        if id(node) not in self._known:
            found: list[Any] = []
            for packed in node:
                for parts in self._parts(packed, node):
                    whole = isinstance(parts, Failure) or node.is_intermediate
                    found += [parts] if whole else self._of_rule(packed.rule, parts, node.end - node.start)
            self._known[id(node)] = _distinct(found)
        return self._known[id(node)]

    def _parts(self, packed: Any, node: SymbolNode) -> Iterator[Any]:
        last = packed.right
        if isinstance(last, TokenNode):
            symbol = packed.rule.expansion[node.s[1] - 1 if node.is_intermediate else -1]
            lasts: list[Any] = [() if symbol.filter_out else (self._tokens[last.token.start_pos][symbol.name].value,)]
        else:
            lasts = self._of_node(last)
        for before in self._of_node(packed.left) if packed.left else [()]:
            for one in lasts:
                self._work += 1
                if self._work > _MOST_WORK:
                    raise RoadworthyError(TOO_INVOLVED)
                failures = [part for part in (before, one) if isinstance(part, Failure)]
                yield max(failures, key=lambda failure: failure.is_misfit) if failures else (*before, one)

    def _of_rule(self, rule: Rule, parts: tuple[tuple[Any, ...], ...], width: int) -> Iterator[Any]:
        remaining = iter(parts)
        absent = rule.options.empty_indices or [False] * len(parts)  # an absent [option] is None
        children = tuple(child for is_absent in absent for child in ((None,) if is_absent else next(remaining)))
        method = None if rule.origin.name.startswith("_") else getattr(self._meanings, name_of(rule), None)
        if method is None:
            yield children
            return
        try:
            meaning = method(*children) if callable(method) else method
            for reading in meaning if isinstance(meaning, GeneratorType) else [meaning]:
                yield (reading,)
        except RoadworthyError as error:
            yield Failure(error.message, isinstance(error, Misfit), width)


def name_of(rule: Rule) -> str:
    """Of the method that gives its meaning."""
    return str(rule.alias or rule.options.template_source or rule.origin.name)


def _distinct(meanings: list[Any]) -> list[Any]:
    """Of each kind of failure, the one that tells most is kept."""
    failures = [one for one in meanings if isinstance(one, Failure)]
    kept = {one.is_misfit: one for one in sorted(failures, key=lambda one: (bool(one.message), one.width))}
    return [*dict.fromkeys(one for one in meanings if not isinstance(one, Failure)), *kept.values()]
