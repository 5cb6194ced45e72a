"""Feature files as people save them, parsed by behave, with no line dropped in silence."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from behave import i18n
from behave.parser import Parser, ParserError

from roadworthy.core.errors import RoadworthyError, nearest, suggestion
from roadworthy.core.files import read_text
from roadworthy.language.grammar import Grammar
from roadworthy.language.meanings.demands import Demand, Trigger
from roadworthy.language.meanings.setup import KIND_OF_ROAD
from roadworthy.language.parsing.words import INVISIBLE, as_typed
from roadworthy.language.printing.constraints import explain_condition, explain_then

_CLAUSES = ("given", "when", "then", "and", "but")
_HEADINGS = ("feature", "rule", "background", "scenario", "scenario_outline", "examples")
_NUMBERING = re.compile(r"(?i)(?:.* )?(?:id|no\.?|nr\.?|#|number|case|row|test|ref\.?)")
_ODD_SPACES = re.compile(r"[^\S\r\n ]")
_LIST_MARK = re.compile(r"^(?:\(?\w{1,2}[.)](?= )|[^\w|])+")  # a bullet, a number or a quotation mark
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


class _CarefulParser(Parser):
    """Takes keywords in any letter case, and notes the lines that behave would file away as description."""

    def __init__(self, language: str | None) -> None:
        super().__init__(language)
        self.prose: list[tuple[int, str]] = []

    def action(self, line: str) -> None:
        before = self._description_lines()
        language = re.fullmatch(r"\s*#\s*language\s*:\s*(\S*)\s*", line, re.IGNORECASE)
        if language and not self.feature:
            known = {name.casefold(): name for name in i18n.languages}
            if language[1].casefold() not in known:
                raise RoadworthyError(f'"{language[1]}" is not a Gherkin language. {suggestion(language[1], known)}')
            line = f"# language: {known[language[1].casefold()]}"
        super().action(line)
        if self._description_lines() > before:
            self.prose.append((self.line, line.strip()))

    def _description_lines(self) -> int:
        return sum(len(owner.description) for owner in (self.feature, self.statement) if owner is not None)

    def match_keyword(self, keyword: str, line: str) -> str | None:
        heading, colon, _ = line.partition(":")
        aliases = (alias.casefold() for alias in self.keywords[keyword])
        return heading if colon and " ".join(heading.casefold().split()) in aliases else None

    def action_table(self, line: str) -> Any:
        if line.strip().startswith("|") and not line.strip().endswith("|"):
            raise RoadworthyError('This row does not end with "|", so its last character would be lost. Add one.')
        return super().action_table(line)

    def action_multiline_text(self, line: str) -> Any:
        raise RoadworthyError("No step takes a text in triple quotes, so this would be ignored. Make it a # comment.")

    def keywords_of(self, kinds: Iterable[str]) -> list[str]:
        return [word.strip() for kind in kinds for word in self.keywords[kind] if word.strip() != "*"]


def read_feature(
    filename: str, language: str | None, grammar: Grammar, text: str | None = None
) -> tuple[Any, list[RoadworthyError]]:
    """behave's Feature, or None if the file does not parse, and what is wrong with the file's structure."""
    parser = _CarefulParser(language)
    try:
        feature = _parse(parser, filename, read_text(Path(filename)) if text is None else text)
    except RoadworthyError as error:
        return None, [error]
    return feature, [*_lost_lines(parser, filename, grammar), *_hollow_parts(feature, filename)]


def _parse(parser: _CarefulParser, filename: str, text: str) -> Any:
    text = _INVISIBLE.sub("", _ODD_SPACES.sub(" ", text))
    try:
        feature = parser.parse(text, filename)
    except RoadworthyError as error:
        raise RoadworthyError(error.message, f"{filename}:{parser.line}") from None
    except ParserError as error:
        line = text.splitlines()[parser.line - 1].strip()
        raise RoadworthyError(_parse_failure(parser, error, line), f"{filename}:{parser.line}") from None
    if feature is None:
        raise RoadworthyError(
            'The file has no "Feature:", so it would check nothing. Write one, or delete it.', filename
        )
    return feature


def _parse_failure(parser: _CarefulParser, error: ParserError, line: str) -> str:
    if line.startswith("|"):
        return "This row does not fit here. A table stands under a step or Examples, with as many cells in every row."
    word = re.split(r"[\s:]", line)[0]
    keyword = nearest(word, parser.keywords_of(_CLAUSES + _HEADINGS))
    if keyword and keyword.casefold() != word.casefold():
        return f'"{word}" is not a Gherkin keyword. Did you mean "{keyword}"?'
    if parser.feature is None:
        return (
            f'The file must start with "{parser.keywords["feature"][0]}:". Put a # before this line if it is a comment.'
        )
    reason = (
        str(error.args[0]).partition("REASON: ")[2] or "Start it with a keyword such as And, or with # for a comment."
    )
    return f'"{line}" cannot stand here. {reason}'


def _lost_lines(parser: _CarefulParser, filename: str, grammar: Grammar) -> Iterator[RoadworthyError]:
    for number, line in parser.prose:
        unlisted = _LIST_MARK.sub("", line)
        if unlisted != line and _meant_as_more(unlisted, parser, grammar):
            advice: str | None = "Start it with its keyword, without the mark before that."
        else:
            advice = _meant_as_more(line, parser, grammar)
        if advice:
            message = f'"{line}" would be read as description and not be checked. {advice}'
            yield RoadworthyError(message, f"{filename}:{number}")


def _meant_as_more(line: str, parser: _CarefulParser, grammar: Grammar) -> str | None:
    """Advice, if a line of description looks like a step, heading or table that has gone wrong."""
    word, _, rest = line.partition(" ")
    keyword = nearest(word.rstrip(":,"), parser.keywords_of(_CLAUSES), 0.5)
    heading = nearest(line.partition(":")[0], parser.keywords_of(_HEADINGS), 0.8) if ":" in line else None
    if line.startswith("|"):
        return "A table must stand under a step or under Examples."
    if heading:
        return f'Did you mean "{heading}:"? It may also stand in the wrong place.'
    # A description often states the requirement, as in "The ego vehicle shall not crash."
    if _is_step(line, grammar, word_for_word=True):
        return "Start it with Given, When or Then, or reword it if it is only description."
    glued = next(
        (line[len(key) :] for key in parser.keywords_of(_CLAUSES) if line.casefold().startswith(key.casefold())), ""
    )
    is_article = word.casefold() in ("the", "a", "an")
    readings = [rest, glued, *([grammar.respelled(rest)] if keyword and not is_article else [])]
    if not any(_is_step(one, grammar, word_for_word=is_article or not keyword) for one in readings if one):
        return None
    if keyword == word:
        return 'A step must stand under a "Scenario:" or "Background:" line; look for a mistake in that line.'
    return f'Did you mean "{keyword or "Given"}"?'


def _is_step(text: str, grammar: Grammar, *, word_for_word: bool) -> bool:
    """After some keyword. `word_for_word` leaves out a requirement in other words, and the mere kind of a road."""
    meaning = grammar.meaning(text, "then") or grammar.meaning(text, "situation")
    if not (meaning and word_for_word):
        return meaning is not None
    if isinstance(meaning, Trigger):
        said = explain_condition(meaning.condition, grammar.vocabulary)
    elif isinstance(meaning[0], Demand):
        said = " ".join(explain_then(demand.then, grammar.vocabulary) for demand in meaning)
    else:
        return bool(meaning[0].topic != KIND_OF_ROAD)
    words = {word for word in as_typed(text).split() if word.isalpha()}
    return words <= {*as_typed(said).split(), "never", "within"}


def _hollow_parts(feature: Any, filename: str) -> Iterator[RoadworthyError]:
    for part in [feature, *feature.rules]:
        if not part.run_items:
            yield RoadworthyError(
                f"This {part.keyword} has no scenario, so it would check nothing. Add one.", f"{filename}:{part.line}"
            )
        for outline in (item for item in part.run_items if item.type == "scenario_outline"):
            empty = [examples for examples in outline.examples if not (examples.table and examples.table.rows)]
            for hollow in empty or ([] if outline.examples else [outline]):
                message = "There are no rows of Examples here, so nothing would be checked. Add some."
                yield RoadworthyError(message, f"{filename}:{hollow.line}")
            yield from _idle_columns(outline, filename)


def _idle_columns(outline: Any, filename: str) -> Iterator[RoadworthyError]:
    """A column of numbers that no step reads would seem to have been tested. One of words may be a remark."""
    tables = [step.table for step in outline.steps if step.table]
    cells = [cell for table in tables for row in (table.headings, *table.rows) for cell in row]
    tags = [tag for examples in outline.examples for tag in examples.tags]
    written = " ".join([*(step.name for step in outline.steps), *cells, *outline.tags, *tags])
    for table in (examples.table for examples in outline.examples if examples.table):
        for name in table.headings:
            numbers = all(re.match(r"[-+.]?\d", row[name]) for row in table.rows)
            if table.rows and numbers and f"<{name}>" not in written and not _NUMBERING.fullmatch(name):
                message = f'No step has "<{name}>", so this column would have no effect. Use it, or leave it out.'
                yield RoadworthyError(message, f"{filename}:{table.line}")
