"""From a step in the engineer's own words to the same step in those of the grammar.

The rules only move and replace words. The grammar must read all that is left, so what they do not know is refused.
"""

import re
from collections.abc import Sequence
from functools import cache

from roadworthy.core.errors import RoadworthyError
from roadworthy.language.wording.distances import BY_UNIT, DISTANCES
from roadworthy.language.wording.figures import in_figures
from roadworthy.language.wording.idioms import IDIOMS
from roadworthy.language.wording.obligation import OBLIGATION
from roadworthy.language.wording.paraphrases import LAST, PARAPHRASES
from roadworthy.language.wording.rates import RATES
from roadworthy.language.wording.speech import as_written
from roadworthy.language.wording.spelling import SPELLING
from roadworthy.language.words import split_words

# Each applies to the text as those before it have left it.
_RULES = (*SPELLING, *OBLIGATION, *PARAPHRASES, *RATES, *DISTANCES, *IDIOMS, *LAST, *BY_UNIT)
_CAPPED = re.compile(r"\b(?:limited|restricted|capped) (?:to|at)\b")


def known_words() -> set[str]:
    return {word for pattern, _ in _RULES for word in re.findall(r"(?<!<)(?<!\\)\b[a-z]{3,}", pattern)}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")


@cache
def needed_words(pattern: str) -> list[str]:
    """Those outside its groups. To compile all the rules takes half a second, and few have their words in a step."""
    outside, groups = re.sub(r"\\.|\[.*?\]", "#", pattern), 1
    while groups:
        outside, groups = re.subn(r"\([^()]*\)", "#", outside)
    return [] if "|" in outside else re.findall(r"[a-z]+(?![?*{])", outside)


def reword(text: str, own_names: Sequence[str] = (), *, in_trigger: bool = False) -> str:
    """The names of a project's own quantities are left as they are."""
    text = " ".join(split_words(text))
    kept = sorted((" ".join(split_words(name)) for name in own_names), key=len, reverse=True)
    for place, name in enumerate(kept):
        # Where it only begins a longer name, putting it back restores that.
        text = re.sub(rf"(?<!\S){re.escape(name)}(?!\S)", f"\0{place}\0", text)
    text = in_figures(as_written(text)).replace("'s ", " 's ")
    if not in_trigger:  # in a Given or When it could be the vehicle of the step before
        text = re.sub(r"^(?:the )?(?:vehicle|car) (?!ahead|behind|in |under )", "the agent ", text)
    elif _CAPPED.search(text):
        raise RoadworthyError(
            'A Given or When limits nothing: it selects decisions. For that, write "is at most". To weaken braking, '
            'write "Given the road friction is 0.4".'
        )
    for pattern, to in _RULES:
        if (in_trigger and pattern.startswith("^")) or not all(word in text for word in needed_words(pattern)):
            continue
        text, changes = _compiled(pattern).subn(to, text)
        if changes:
            text = " ".join(text.split())
    return re.sub("\0(\\d+)\0", lambda match: kept[int(match[1])], text.replace(" 's ", "'s "))
