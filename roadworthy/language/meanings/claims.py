"""What a clause claims, and what denying it, joining it and looking back make of that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from itertools import groupby
from typing import Any, NamedTuple

from roadworthy.core.constraint import (
    AllOf,
    AnyOf,
    Atom,
    Comparison,
    Condition,
    Event,
    Holds,
    Not,
    Past,
    Relation,
    all_of,
    any_of,
    literals,
    negation,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.context import InContext
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.vocabulary import comes_about, forbids_accidents


class Mood(Flag):
    """How a claim was said."""

    PLAIN = 0
    MARKED = auto()  # by a word of its own such as "does", so that it takes over none from the predicate before it
    DENIED = auto()
    BINDING = auto()  # "must"
    PERMITTED = auto()  # "may", which asks for nothing without "only" or a limit
    ONLY = auto()  # waits for its "if"
    ABSOLUTE = auto()  # "never", "always"
    LASTING = auto()  # those, and "stays", "remains", "keeps"
    BRIEF = auto()  # one of the parts that it joins is not lasting
    LINGERING = auto()  # "does not stay", which waits for its "for more than"
    PAST = auto()  # waits for its look back
    SUPPOSED = auto()  # it can only be a condition


class Ending(NamedTuple):
    """What qualifies a Then. It has at most one for each slot; see endings.py."""

    slot: str
    apply: Callable[..., Any]
    arguments: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Claim:
    condition: Condition
    mood: Mood = Mood.PLAIN
    endings: tuple[Ending, ...] = ()  # its own, as in "the collision rate is at most 1%"
    parts: tuple["Claim", ...] = ()  # the demands that it joins, unless brackets have made them one
    joint: str = ""  # the word between those

    def said(self, mood: Mood) -> "Claim":
        return replace(self, mood=self.mood | mood, parts=tuple(part.said(mood) for part in self.parts))

    def changed(self, change: Callable[[Atom], Condition]) -> "Claim":
        parts = tuple(part.changed(change) for part in self.parts)
        return replace(self, condition=with_atoms(self.condition, change), parts=parts)

    def has(self, mood: Mood) -> bool:
        return bool(self.mood & mood)

    @property
    def bare(self) -> Condition:
        """For where only a condition fits."""
        if self.endings:
            raise Misfit("A rate, a count or a window belongs to a whole Then. Give it a line of its own.")
        return self.condition


Words = tuple[str, ...]


def with_atoms(condition: Condition, change: Callable[[Atom], Condition]) -> Condition:
    match condition:
        case Not(inner):
            return negation(with_atoms(inner, change))
        case AllOf(inners):
            return all_of(with_atoms(inner, change) for inner in inners)
        case AnyOf(inners):
            return any_of(with_atoms(inner, change) for inner in inners)
    return change(condition)


def as_states(condition: Condition) -> Condition:
    """For what is looked at on every tick anyway: "drops below" is then "is below"."""

    def state(atom: Atom) -> Condition:
        if isinstance(atom, Past):
            return replace(atom, condition=as_states(atom.condition))
        return atom.condition if isinstance(atom, Event) else atom

    return with_atoms(condition, state)


def is_gentle(atom: Atom) -> bool:
    """Whether it is like "brakes at less than 2 m/s²", which even the hardest braking does as it begins."""
    size = atom.condition if isinstance(atom, Event) and not atom.on_entry else None
    return isinstance(size, Comparison) and size.relation.sign < 0


def deny(claim: Claim) -> Claim:
    if claim.joint == "and":
        raise RoadworthyError("The denial could be of each part, or of all at once. Start a new line with And.")
    if claim.has(Mood.DENIED | Mood.ABSOLUTE):
        raise RoadworthyError('Two denials, or "not always", leave open what is asked. Say what must hold.')
    if any(is_gentle(atom) for atom, _ in literals(claim.condition)):
        raise RoadworthyError("Even hard braking or speeding up can begin gently. Name a least size, or a quantity.")
    mood = claim.mood | Mood.DENIED
    if claim.has(Mood.LASTING):
        mood = mood & ~Mood.LASTING | Mood.LINGERING
    crossed = with_atoms(claim.condition, lambda a: a.condition if isinstance(a, Event) and a.on_entry else a)
    return Claim(negation(crossed), mood, claim.endings)


def after_no(words: Words | None) -> Words:
    """Those of a clause whose subject has "no". The lexicon lists "ever" with "never", which it means there."""
    return words if words and "never" in words else (*(words or ()), "not")


_MOODS = {
    "must": Mood.BINDING,
    "must not": Mood.BINDING,
    "may": Mood.PERMITTED,
    "only": Mood.ONLY,
    "never": Mood.ABSOLUTE | Mood.LASTING,
    "always": Mood.ABSOLUTE | Mood.LASTING,
    "stays": Mood.LASTING,
    "has": Mood.PAST,
    "was": Mood.PAST,
}


class Claims(InContext):
    def words(self, *words: str | Words) -> Words:
        return tuple(word for one in words for word in ([one] if isinstance(one, str) else one))

    mood = adverb = being = words

    def in_mood(self, words: Words | None, claim: Claim) -> Claim:
        """The word nearest to the verb applies first."""
        for word in reversed(words or ()):
            if word == "need not":
                raise RoadworthyError('This asks for nothing. To forbid it, write "must not".')
            if word in ("does", "must", "must not", "may") and claim.has(Mood.PAST):
                raise Misfit  # "run" in "does not run" is no participle
            if word in ("not", "never", "must not"):
                claim = deny(claim)
            is_ban = word == "may" and claim.has(Mood.DENIED)
            claim = claim.said(Mood.MARKED | (Mood.BINDING if is_ban else _MOODS.get(word, Mood.PLAIN)))
        return claim

    def at_all_times(self, claim: Claim) -> Claim:
        return claim.said(Mood.LASTING)

    def fact(self, condition: Condition) -> Claim:
        return Claim(condition)

    def fact_of_the_past(self, condition: Condition) -> Claim:
        return Claim(condition, Mood.PAST)

    # Joining

    def both(self, claims: Sequence[Claim], joint: str = "and") -> Claim:
        """As demands that must each be met."""
        if len(claims) == 1:
            return claims[0]
        endings = tuple(ending for claim in claims for ending in claim.endings)
        parts = tuple(part for claim in claims for part in claim.parts or [claim])
        return Claim(all_of(claim.condition for claim in claims), self._mood_of(claims), endings, parts, joint)

    def either(self, claims: Sequence[Claim]) -> Claim:
        if len(claims) == 1:
            return claims[0]
        return Claim(any_of(claim.bare for claim in claims), self._mood_of(claims))

    def _mood_of(self, claims: Sequence[Claim]) -> Mood:
        mood = Mood.PLAIN
        for claim in claims:
            lasts = claim.has(Mood.LASTING) or forbids_accidents(claim.condition, self.vocabulary)
            mood |= claim.mood | (Mood.PLAIN if lasts else Mood.BRIEF)
        return mood

    def _joined(self, claims: Sequence[Claim], joints: Sequence[str]) -> Iterator[Claim]:
        """Where "and" meets "or", either can bind more tightly."""
        for outer in dict.fromkeys(joints or ["and"]):
            groups = [[claims[0]]]
            for joint, claim in zip(joints, claims[1:], strict=True):
                if joint == outer:
                    groups.append([])
                groups[-1].append(claim)
            inner, whole = (self.either, self.both) if outer == "and" else (self.both, self.either)
            yield whole([inner(group) for group in groups])

    def claims(self, *items: Any) -> Iterator[Claim]:
        claims, joints = items[::2], items[1::2]
        yield from self._joined(claims, joints)
        first, *others = claims
        # "The gap must never be below 5 m or the TTC drops below 1 s" may forbid both.
        is_ban = first.has(Mood.DENIED) and first.has(Mood.BINDING | Mood.ABSOLUTE)
        if is_ban and "or" in joints and not all(other.has(Mood.DENIED) for other in others):
            yield self.both([claim if claim.has(Mood.DENIED) else deny(claim) for claim in claims])

    def predicates(self, first: Claim, *items: Any) -> Iterator[Claim]:
        """Those without a word such as "must" or "does" of their own share that of the one before."""
        claims, joints, shared = [first], list(items[::2]), Mood.BINDING | Mood.ABSOLUTE | Mood.LASTING | Mood.PAST
        escaped = None
        for place, claim in enumerate(items[1::2]):
            before = claims[-1]
            if before.has(Mood.DENIED) and joints[place] != "and":
                # "Does not A or B" forbids both.
                claims.append((claim if claim.has(Mood.DENIED) else deny(claim)).said(before.mood & shared))
                joints[place] = "denied or"
            elif joints[place] == "nor":
                raise Misfit
            elif claim.has(Mood.MARKED | Mood.LASTING):
                claims.append(claim)
            elif before.has(Mood.DENIED):
                escaped = place + 1  # "never A and B" may ask for B, or forbid it
                claims.append(claim)
            else:
                claims.append(claim.said(before.mood & shared))
        if [joint for joint, _ in groupby(joints)] == ["denied or"]:
            yield self.both(claims, "or")
            return
        joints = ["and" if joint == "denied or" else joint for joint in joints]
        yield from self._joined(claims, joints)
        if escaped:
            yield from self._joined([*claims[:escaped], deny(claims[escaped]), *claims[escaped + 1 :]], joints)

    def at_the_same_time(self, first: Claim, *items: Any) -> Claim:
        if set(items[::2]) != {"and"} or any(other.has(Mood.MARKED) for other in items[1::2]):
            raise Misfit
        others = [other.bare for other in items[1::2]]
        if first.has(Mood.DENIED):
            return Claim(negation(all_of([negation(first.bare), *others])), first.mood)
        return Claim(all_of([first.bare, *others]), first.mood)

    def either_of(self, words: Words | None, first: Claim, second: Claim) -> Claim:
        return self.in_mood(words, self.either([first, second]))

    def neither(self, first: Claim, second: Claim) -> Claim:
        return self.both([deny(first), deny(second)], "or")

    def neither_of(self, words: Words | None, first: Claim, second: Claim) -> Claim:
        return self.in_mood(words, self.neither(first, second)).said(Mood.MARKED)

    def negated(self, claim: Claim) -> Claim:
        return Claim(negation(claim.bare), claim.mood & ~Mood.LASTING | Mood.DENIED)

    # Looking back

    def _looking_back(self, claim: Claim, condition: Condition) -> Claim:
        if claim.parts:
            raise RoadworthyError("The time could belong to all of this, or to its last part. Put brackets around it.")
        return Claim(condition, claim.mood & ~(Mood.PAST | Mood.LINGERING | Mood.ABSOLUTE))

    def at_some_time(self, claim: Claim, seconds: float) -> Claim:
        """A denial covers the look back: "has not ... in the last 3 s" is never."""
        if claim.has(Mood.DENIED):
            return self._looking_back(claim, Not(Past(negation(claim.bare), seconds, throughout=False)))
        lasts = claim.has(Mood.LASTING) and not any(isinstance(atom, Past) for atom, _ in literals(claim.bare))
        if lasts or forbids_accidents(claim.bare, self.vocabulary):
            return self.throughout(claim, seconds)
        return self._looking_back(claim, Past(claim.bare, seconds, throughout=False))

    def during_the_last(self, claim: Claim, seconds: float) -> Iterator[Claim]:
        """A state could also have held all that time."""
        yield self.at_some_time(claim, seconds)
        if not (claim.has(Mood.DENIED) or comes_about(claim.bare, self.vocabulary, by_choice=True)):
            yield self.throughout(claim, seconds)

    def throughout(self, claim: Claim, seconds: float, longer: bool = False) -> Claim:
        return self._looking_back(claim, Past(as_states(claim.bare), seconds, throughout=True, longer=longer))

    def longer_than(self, claim: Claim, seconds: float) -> Claim:
        return self.throughout(claim, seconds, longer=True)

    def has_lasted(self, claim: Claim, seconds: float, longer: bool = False) -> Claim:
        """In the present tense this is a look back only in a condition. In a demand, "for 3 s" is a window."""
        if claim.parts and not claim.has(Mood.PAST):
            raise Misfit
        self._check_can_last(claim.bare)
        lasted = self.throughout(claim, seconds, longer)
        return lasted if claim.has(Mood.PAST) else lasted.said(Mood.SUPPOSED)

    def stretch(self, claim: Claim, limit: Condition) -> Claim:
        """As in "is never below 1 s for more than 3 s", or "is below 1 s for at most 3 s"."""
        if not isinstance(limit, Comparison) or limit.other or limit.unit.dimension is not Dimension.TIME:
            raise Misfit
        seconds = self.positive(limit.value)
        is_denied = claim.has(Mood.DENIED) and not claim.has(Mood.PAST)
        if is_denied and limit.relation is Relation.ABOVE:
            return self.never_longer(claim, negation(claim.bare), seconds)
        if limit.relation.sign < 0 and not claim.has(Mood.DENIED | Mood.PAST):
            return self.never_longer(claim, claim.bare, seconds)
        if limit.relation.sign < 0:
            raise Misfit
        return self.has_lasted(claim, seconds, longer=limit.relation is Relation.ABOVE)

    def too_long(self, claim: Claim, seconds: float) -> Claim:
        return self.stretch(claim, Comparison("", Relation.ABOVE, seconds, Dimension.TIME.si))

    def never_longer(self, claim: Claim, condition: Condition, seconds: float) -> Claim:
        self._check_can_last(condition)
        stretch = Not(Past(as_states(condition), seconds, throughout=True, longer=True))
        never = self._looking_back(claim, stretch).said(Mood.DENIED)
        return replace(never, mood=never.mood & ~Mood.PERMITTED)

    def _check_can_last(self, condition: Condition) -> None:
        for atom, negated in literals(condition):
            if isinstance(atom, Holds) and not negated and self.vocabulary.facts[atom.fact].momentary:
                raise Misfit(f'"{atom.fact}" takes a single tick, and cannot last. Write "for the next 3 s".')

    def positive(self, seconds: float) -> float:
        if seconds <= 0:
            raise RoadworthyError("A time must be longer than 0 s. Lengthen it, or leave it out.")
        return seconds

    # Conditions

    def supposed(self, claim: Claim) -> Claim:
        """A claim that says when a demand applies."""
        if claim.has(Mood.BINDING | Mood.PERMITTED | Mood.ONLY | Mood.ABSOLUTE):
            raise Misfit('"must", "never" and "always" belong in a demand, and this is a condition. Say what is so.')
        if claim.has(Mood.PAST):
            raise Misfit('Say how long ago, after the past tense: "for the last 2 s" or "in the last 2 s".')
        for atom, _ in literals(claim.bare):
            if isinstance(atom, Comparison) and atom.quantity in self.vocabulary.averages:
                raise Misfit("An average over the whole run can only be demanded, in a Then.")
            if is_gentle(atom):
                raise RoadworthyError("Even hard braking or speeding up can begin gently. Name a least size.")
            if isinstance(atom, Event) and atom.on_entry and not isinstance(atom.condition, Comparison):
                raise Misfit('Reaching a lane is not told from being in it. Write "is in", or "changes lane".')
        return claim

    happening = supposed
