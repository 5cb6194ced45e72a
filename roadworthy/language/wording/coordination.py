"""Gives each joined clause the subject that it shares with the one before: "shall not crash or leave the road"."""

import re

from roadworthy.core.units import NUMBER
from roadworthy.language.wording.patterns import ACCELERATION, BARE, BOUND, FINITE, MODAL, NEIGHBOUR, QUANTITY, TIME

_JOINT = re.compile(r" (and|or|nor|but|unless|until|while) ")
_AUXILIARY = rf"(?:{MODAL}|does)(?: not| never| neither)?|is not allowed to|never|neither"
_CLAUSE = re.compile(
    rf"(?P<subject>the agent|{NEIGHBOUR}|{QUANTITY})(?: (?P<auxiliary>{_AUXILIARY}))? "
    rf"(?P<verb>is never|is not|is neither|{FINITE}|{BARE})(?!\S)"
)
_OWN_AUXILIARY = re.compile(rf"(?:{MODAL}|does|never|is|stays|remains|keeps|maintains)(?!\S)")
_VERB = re.compile(rf"(?:(?P<finite>{FINITE})|{BARE})(?!\S)")
_LIMIT = re.compile(rf"(?:{BOUND}|faster than|slower than) (?:{NUMBER}|the )")
_PACE = "(?:accelerat|decelerat|brak)es?"
_SHARED_SIZE = re.compile(rf"({_PACE}) (n?or {_PACE})((?: at| by| with)? (?:{BOUND}) {ACCELERATION})")
# Such an ending could belong to both clauses or to the last, and the first reading asks less.
_ENDING = re.compile(rf"within (?:the next )?{TIME}|%| per |except|unless|until")
_HOW_MUCH = re.compile(r"for (?:more|longer) than|for over|times|once|twice")


def with_subjects(match: re.Match[str]) -> str:
    text = _SHARED_SIZE.sub(r"\1\3 \2\3", match[0])
    first, *rest = _JOINT.split(text)
    clauses, before = [first], _CLAUSE.match(first)
    others_named = "vehicle" in first
    for place in range(0, len(rest), 2):
        joint, clause = rest[place : place + 2]
        if before and clause.startswith(("it ", "its ")) and not others_named:
            clause = re.sub("^its", "the", re.sub("^it ", f"{before['subject']} ", clause))
        elif before and joint in ("and", "or", "nor", "but"):
            joint, clause = _completed(before, joint, clause, " ".join(rest[place + 1 :]))
        clauses += [joint, clause]
        before = _CLAUSE.match(clause) or (before if re.match(NUMBER, clause) else None)
        others_named |= "vehicle" in clause
    return re.sub(r"(?<!\S)neither(?!\S)", "never", " ".join(clauses))


def _completed(before: re.Match[str], joint: str, clause: str, ending: str) -> tuple[str, str]:
    """Where there is no single reading, the clause stays without a subject, and is refused for that."""
    subject, auxiliary = before["subject"], before["auxiliary"] or ""
    denied = bool(re.search(r"\b(?:not|never|neither)\b", f"{auxiliary} {before['verb']}"))
    verb, is_alternative = _VERB.match(clause), joint in ("or", "nor")
    if denied and is_alternative:
        if _HOW_MUCH.search(ending) and not re.match("collide|crash", before["verb"]):
            return joint, clause
        if _LIMIT.match(clause):
            return "and", f"{before[0]} {clause}"
        if verb and bool(verb["finite"]) == (auxiliary in ("never", "neither")) and not clause.startswith("is "):
            return "and", f"{subject} {auxiliary} {clause}"
        return joint, clause
    if joint == "nor":
        return joint, clause
    joint = "and" if joint == "but" else joint
    if _OWN_AUXILIARY.match(clause) and not (auxiliary == "never" and clause.startswith("maintains")):
        return joint, f"{subject} {clause}"
    if re.match(rf"not {BARE} ", f"{clause} ") and re.match(MODAL, auxiliary):
        return joint, f"{subject} shall {clause}"
    if _LIMIT.match(clause) and not denied:
        return joint, f"{before[0]} {clause}"
    if verb and (is_alternative or not _ENDING.search(ending)):
        if verb["finite"] and auxiliary != "never":
            return joint, f"{subject} {clause}"
        if not denied:
            return joint, f"{subject} {auxiliary} {clause}"
    return joint, clause
