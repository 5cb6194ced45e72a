"""A Then that carries its own trigger: "if the vehicle ahead brakes, the agent brakes within 1 s"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from roadworthy.core.constraint import AllOf, AnyOf, Condition, Event, Not, Requirement, parts
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.aftermath import covering_aftermath
from roadworthy.language.grammar import Grammar
from roadworthy.language.setup_text import plain
from roadworthy.language.words import MAX_STEP_CHARACTERS
from roadworthy.monitoring.vocabulary import Kind, facts_of

_IF = (
    r"(?:if|when|while|whenever|after|once|as soon as|every time|each time|in case of|in the event of|in the event "
    r"that|following)"
)
_LEADING = re.compile(rf"{_IF} (.+)", re.IGNORECASE)
_TRAILING = re.compile(rf" {_IF} | of (?=(?:an?|any|each|every|the) )", re.IGNORECASE)
_SUBJECT = re.compile(r",? (?:then )?(?=(?:the|it|its|ego|agent|no|there) )|, (?:then )?| then ", re.IGNORECASE)
_IN_CASE = r"(?:if|when|while)"
_ONLY = re.compile(rf"(.+?),? only {_IN_CASE} (.+)|(.+? )only (.+?) {_IN_CASE} (.+)", re.IGNORECASE)
_DEADLINE = re.compile(r"(within .+?) (?:of|after) (.+), (.+)", re.IGNORECASE)
_EVENTS = {
    "cut[- ]in": "a vehicle cuts in",
    "lane change": "the agent changes lane",
    "collision": "the agent collides",
    "crash": "the agent collides",
}


class Reaction(NamedTuple):
    when: str | None  # None where the Then holds all of it
    then: str


def read_reaction(text: str, grammar: Grammar, *, is_alone: bool) -> Reaction | None:
    """None unless the text falls into a When and a Then in exactly one way. `is_alone`: the scenario has no other."""
    if len(text) > MAX_STEP_CHARACTERS:
        return None
    with suppress(RoadworthyError):
        grammar.meaning(text, "then")
        return None
    text = re.sub(r"(?i)\bafter changing lanes?\b", "after a lane change", " ".join(text.split()).rstrip("."))
    readings = {one for one in _splits(text) if _is_readable(*one, grammar)}
    if len(readings) != 1 or grammar.understands(text):
        return None
    ((when, then),) = readings
    trigger, demand = grammar.trigger(when)[0], grammar.then(then)
    if not isinstance(demand, Requirement):
        return Reaction(when, then)
    leading = _LEADING.match(text)
    if demand.has_window and re.search(rf"\bwhile {re.escape(when)}", text, re.IGNORECASE):
        return None  # it could end the window
    if not leading and isinstance(demand.required, AllOf | AnyOf) and re.search(r"(?<!\d) (?:and|or) ", then):
        raise RoadworthyError(f'"{when}" could belong to all of this, or to its last part. Put it first, or in a When.')
    demand = covering_aftermath(then, demand, trigger, grammar.vocabulary)
    if _is_passing(trigger, grammar) and isinstance(demand.required, Not) and not demand.has_window:
        raise RoadworthyError(f'This does not say for how long. Write "when {when}, {then} for the next 5 s".')
    if "target lane" in when.casefold() and not demand.has_window:
        # A When looks before the decision, when the agent has not yet chosen its target lane.
        if when.startswith("not ("):
            return Reaction(None, f"{then} unless {when.removeprefix('not ')}")
        if leading:
            raise RoadworthyError(f'The target lane is known only after the decision. Write "{then} while {when}".')
        return Reaction(None, f"{then} while {when}")
    if not (is_alone or _is_passing(trigger, grammar)) and grammar.understands(f"{then} while {when}"):
        return Reaction(None, f"{then} while {when}")
    return Reaction(when, then)


def _is_passing(trigger: Condition, grammar: Grammar) -> bool:
    """Whether it is something that happens, and after which the episode goes on."""
    facts = facts_of(trigger, grammar.vocabulary, denied=False)
    happens = any(fact.kind is not Kind.STATE and not fact.collision for fact in facts)
    return happens or any(isinstance(part, Event) for part in parts(trigger))


def _splits(text: str) -> Iterator[tuple[str, str]]:
    if only := _ONLY.fullmatch(text):
        act = re.sub(r"\b(?:may|can|is allowed to)\b", "shall", only[1] or only[3] + only[4])
        if not re.search(r"\b(?:not|never)\b|n't", act):
            yield f"not ({_with_agent(only[2] or only[5], act)})", f"not ({act})"
        return
    if deadline := _DEADLINE.fullmatch(text):
        text = f"{deadline[3]} {deadline[1]} after {deadline[2]}"
    if leading := _LEADING.fullmatch(text):
        rest = leading[1]
        for cut in _SUBJECT.finditer(rest):
            when, then = _as_clause(rest[: cut.start()]), rest[cut.end() :]
            yield when, _with_agent(then, when)
        return
    for cut in _TRAILING.finditer(text):
        then = text[: cut.start()].rstrip(",")
        if cut[0].casefold() != " of " or re.search(r"within \S+ ?\S*$", then):
            yield _with_agent(_as_clause(text[cut.end() :]), then), then


def _as_clause(text: str) -> str:
    for noun, clause in _EVENTS.items():
        if re.fullmatch(rf"(?:an?|any|each|every|the) {noun}(?: occurs| happens)?", text, re.IGNORECASE):
            return clause
    for ongoing, verb in (
        ("braking", "brakes"),
        ("cutting in", "cuts in"),
        ("dropping", "drops"),
        ("falling", "falls"),
    ):
        text = re.sub(rf"(?<! is)(?<! starts)(?<! begins)(?<! the) {ongoing}\b(?! forced)", f" {verb}", text)
    return text


def _with_agent(clause: str, before: str) -> str:
    """The agent is "it" only where no other vehicle has been named."""
    if plain(before).startswith("the agent ") and "vehicle" not in plain(before):
        return re.sub(r"^it ", "the agent ", clause)
    return clause


def _is_readable(when: str, then: str, grammar: Grammar) -> bool:
    if re.match(r"its |the (?:vehicle|car) (?!ahead|behind|in )", then) and "vehicle" in plain(when):
        return False  # it could be the vehicle of the trigger
    try:
        grammar.trigger(when)
        grammar.then(then)
    except RoadworthyError:
        return False
    return True
