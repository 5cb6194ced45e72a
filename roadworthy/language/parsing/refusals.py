"""What to tell somebody whose step has no parse. Nothing here decides what a step means."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

from roadworthy.language.parsing.lexicon import Lexicon, Tokens, listed_in
from roadworthy.language.parsing.parser import Progress, the_parser
from roadworthy.language.parsing.words import Word

_CLASSES = {
    "ACT": 'an act ("collide")',
    "STATE": 'a state ("on the road")',
    "EVENT": 'an event ("collision")',
    "QUANTITY": 'a quantity ("speed")',
    "PARAMETER": "a parameter",
    "QUOTED": "a name in quotes",
    "NUMBER": "a number",
    "UNIT": "a unit",
}
# Of all that can come next, these are named first.
_USUAL = (
    "agent, is, does, below, above, at least, at most, ahead, behind, for, within, until, unless, while, and, or, "
    "after the first, in, except, at, after"
)
_SHOWN = 12  # of the things that can come next
_WORDS_TRIED = 400  # in all the sentences that are parsed in search of a near one


def beyond_the_product(text: str, words: Sequence[Word]) -> str | None:
    """Why no wording would do, if the step has a word that shows it."""
    spelled = [word.text for word in words]
    if reason := listed_in("untestable", spelled):
        return f'"{text}" cannot be tested. {reason}.'
    if step := listed_in("vague", spelled):
        return f'"{text}" names no limit that can be tested. Say exactly what you mean, as in "{step}".'
    return None


def unknown_step(text: str, words: Sequence[Word], start: str, lexicon: Lexicon, parses: Callable[[str], bool]) -> str:
    spelled = [word.text for word in words]
    tokens = lexicon.tokens(spelled)
    progress = the_parser().progress(tokens, start)
    unknown = _unknown(spelled, tokens, lexicon)
    sentences = [f'Unknown step "{text}".']
    if unknown:
        sentences.append(f'"{spelled[unknown[0]]}" is not a word of the language.')
    if the_parser().forest(tokens, start):
        sentences.append("Its words are understood, but their units or subjects do not go together.")
    elif progress.understood:
        sentences.append(f'It is understood as far as "{text[: words[progress.understood - 1].end]}".')
        sentences.append(f"Next can come {_listed(progress)}." if progress.expected else "It must end there.")
    else:
        sentences.append(f"It can begin with {_listed(progress)}.")
    repairs = islice(_repairs(text, words, unknown, progress, lexicon), _WORDS_TRIED // (len(words) + 1))
    sentences.append(
        next((advice for step, advice in repairs if parses(step)), "`roadworthy phrases` lists the language.")
    )
    return " ".join(sentences)


def _unknown(words: Sequence[str], tokens: Tokens, lexicon: Lexicon) -> list[int]:
    known = lexicon.known_words
    return [place for place, word in enumerate(words) if word not in known and not tokens[place]]


def _next_phrases(progress: Progress) -> list[str]:
    expected = set(progress.expected)
    return [phrase for phrase, terminal in the_parser().literals.items() if terminal in expected and phrase != ","]


def _listed(progress: Progress) -> str:
    phrases = _next_phrases(progress)
    usual = [phrase for phrase in _USUAL.split(", ") if phrase in phrases]
    classes = [words for name, words in _CLASSES.items() if name in progress.expected]
    things = [*classes[:3], *(f'"{phrase}"' for phrase in dict.fromkeys([*usual, *phrases]))]
    return ", ".join(things[:_SHOWN]) + (" and more" if len(things) > _SHOWN else "")


def _repairs(
    text: str, words: Sequence[Word], unknown: list[int], progress: Progress, lexicon: Lexicon
) -> Iterator[tuple[str, str]]:
    """The step with one change, from the least to the greatest, and how to offer that."""

    def changed(first: int, stop: int, to: str = "") -> tuple[str, str]:
        before, after = text[: words[first - 1].end] if first else "", text[words[stop].start :] if words[stop:] else ""
        step = " ".join(filter(None, (before, to, after)))
        if to:
            return step, f'Did you mean "{step}"?'
        left_out = text[words[first].start : words[stop - 1].end]
        return step, f'The nearest step that is understood is "{step}", which leaves out "{left_out}".'

    place = progress.understood
    for wrong in unknown[:1] or range(max(place - 1, 0), min(place + 2, len(words))):
        for spelling in get_close_matches(words[wrong].text, lexicon.known_words - {words[wrong].text}, 3, 0.75):
            if abs(len(spelling) - len(words[wrong].text)) < 2:  # "detected" is no slip for "undetected"
                yield changed(wrong, wrong + 1, spelling)
    for article in range(max(place - 1, 0), min(place + 3, len(words))):
        if words[article].text in ("a", "an", "its"):
            yield changed(article, article + 1, "the")
    for phrase in ("is", "at", "of", "in"):
        if words[place:] and phrase in _next_phrases(progress):
            yield changed(place, place, phrase)
    yield from (changed(place, stop) for stop in range(place + 1, len(words) + 1))
    yield from (changed(first, len(words)) for first in reversed(range(1, place)))
