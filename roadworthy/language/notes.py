"""Steps in note form, such as "sensor range 60 m" and "TTC never under 1 s", given back their small words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from roadworthy.core.errors import RoadworthyError
from roadworthy.language.grammar import Grammar
from roadworthy.language.setup_text import plain
from roadworthy.language.texts import StepText
from roadworthy.language.words import Unexpected

_ARTICLES = ("", "the ", "a ", "an ")
_SUBJECTS = ("the agent ", "the agent is ")
_HAS_START = re.compile(r"(?:the|an?|another|there|it|its|if|when) ", re.IGNORECASE)
_OWNED = re.compile(r"(?:speed|acceleration|deceleration) (?!error|noise|limit|of )", re.IGNORECASE)
# What a verb would stand before.
_PREDICATE = re.compile(
    r" (?=[-+±<>≤≥.\d]|(?:never|not|always|within|below|above|under|over|at|between|from|less|more|no|up|back|in|on|off"
    r"|(?:slow|fast|clos|great|high|low|short|long)er|ahead|behind|collision-free|limited|present|\w+ed|\w+ing"
    r"|lost)\b)",
    re.IGNORECASE,
)
_MOST_GAPS = 4
_LONGEST = 150  # characters


def completed(steps: Sequence[StepText], grammar: Grammar) -> list[StepText]:
    """A step is completed only if it cannot be read without, and all the ways that can be read mean the same."""
    done: list[StepText] = []
    for step in steps:
        if step.clause != "then" and done and _OWNED.match(step.text) and _is_of_another(done[-1]):
            step = replace(step, text=f"that vehicle's {step.text}")  # which is refused
        elif not step.table and len(step.text) <= _LONGEST and grammar.is_unknown(step.text, step.clause):
            # In a Given or When, a missing subject could be the vehicle of an earlier step.
            is_agent = step.clause == "then" or not any(re.search("vehicle|obstacle", plain(one.text)) for one in done)
            step = replace(step, text=_completion(step, grammar, may_be_agent=is_agent))
        done.append(step)
    return done


def _is_of_another(step: StepText) -> bool:
    return bool(
        re.match(
            r"(?:there is )?(?:an? |another |the )?(?:[a-z-]+ )?(?:vehicle|leader|follower|lead)\b", plain(step.text)
        )
    )


def _completion(step: StepText, grammar: Grammar, *, may_be_agent: bool) -> str:
    meanings, refused = {}, []
    for text in _candidates(step.text, may_be_agent):
        try:
            meanings[text] = grammar.meaning(text, step.clause)
        except Unexpected:
            continue
        except RoadworthyError:
            refused.append(text)
    if not meanings:
        return refused[0] if refused else step.text  # its refusal says more than "unknown step"
    first, *others = meanings
    return first if all(meanings[other] == meanings[first] for other in others) else step.text


def _candidates(text: str, may_be_agent: bool) -> Iterator[str]:
    gaps = [gap.start() for gap in _PREDICATE.finditer(text)][:_MOST_GAPS]
    with_verbs = [f"{text[:gap]} {verb}{text[gap:]}" for gap in gaps for verb in ("is", "are", "of")]
    for article in ("",) if _HAS_START.match(text) else _ARTICLES:
        if article != "an " or text[:1].casefold() in "aeiou":
            yield from (article + one for one in (text, *with_verbs))
    if may_be_agent and not _HAS_START.match(text):
        yield from (subject + text for subject in _SUBJECTS)
