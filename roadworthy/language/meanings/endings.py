"""When a demand applies and for how long: its conditions and its window."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Exposure,
    Holds,
    Not,
    Relation,
    Repeats,
    Requirement,
    any_of,
    literals,
    negation,
    parts,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.trace import Lane
from roadworthy.core.units import Dimension
from roadworthy.language.meanings.agent import Agent, progressive
from roadworthy.language.meanings.claims import Claim, Ending, Mood, Words, as_states, with_atoms
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.goals import ELAPSED, ENDS
from roadworthy.monitoring.terms.states_and_events import CHANGING_LANE, COLLIDES
from roadworthy.monitoring.vocabulary import Kind, Quantity, comes_about, facts_of, forbids_accidents, terms_of

_SWERVES = "the agent collides while changing lane"

# In the order in which they are applied.
SLOTS = (
    "average",
    "overall",
    "count",
    "tolerance",
    "window",
    "again",
    "when",
    "while",
    "unless",
    "settling",
    "episodes",
    "remark",
)


@dataclass(frozen=True)
class Draft:
    """A Then while its endings are applied."""

    then: Requirement
    mood: Mood
    trigger: Condition = ALWAYS
    follows: bool = False  # it is about the time after that trigger
    one_decision: bool = False  # as its stated window
    flipped: bool = False  # the words named the violation, as in "collides in at most 1% of episodes"
    averaged: bool = False
    overall: bool = False
    to_the_end: bool = False
    episodes: int = 0

    @property
    def condition(self) -> Condition:
        return self.then.condition

    def with_then(self, **changes: Any) -> "Draft":
        return replace(self, then=replace(self.then, **changes))

    def without(self, mood: Mood) -> "Draft":
        return replace(self, mood=self.mood & ~mood)

    def excused(self, excuse: Condition) -> "Draft":
        return self.with_then(excuse=any_of([*filter(None, [self.then.excuse]), as_states(excuse)]))


def ending(slot: str) -> Callable[[Callable[..., Any]], Callable[..., Ending]]:
    """For a method that changes a Draft. In the grammar, it gives the Ending that will call it."""

    def production(apply: Callable[..., Any]) -> Callable[..., Ending]:
        return lambda _, *arguments: Ending(slot, apply, arguments)

    return production


class Endings(Agent):
    def is_event(self, condition: Condition) -> bool:
        """Or a choice, or one of several."""
        if isinstance(condition, AnyOf):
            return all(map(self.is_event, condition.conditions))
        return isinstance(condition, Holds) and self.vocabulary.facts[condition.fact].kind is not Kind.STATE

    # Conditions

    @ending("unless")
    def unless(self, draft: Draft, claim: Claim) -> Draft:
        if draft.mood & Mood.PERMITTED and not draft.mood & Mood.DENIED:
            raise RoadworthyError('This asks for nothing. To forbid it, write "must not ... while".')
        return draft.excused(claim.condition)

    @ending("while")
    def whilst(self, draft: Draft, claim: Claim) -> Draft:
        state = with_atoms(claim.condition, progressive)
        if any(getattr(term, "momentary", False) for term in terms_of(state, self.vocabulary)):
            raise RoadworthyError('This takes a single tick, so nothing happens "while" it does. Write it in a When.')
        if draft.then.has_window:
            raise RoadworthyError('"while" could end the window or select it. Write "until", or move it to a Given.')
        if draft.mood & Mood.ONLY:
            return self._only(draft, state)
        if draft.then.exposure is Exposure.TIME_JUDGED:  # the share is of the time in which it holds
            return self._triggered(draft, state)
        return self._while(replace(draft, mood=draft.mood & ~Mood.BRIEF | Mood.LASTING), state)

    def _while(self, draft: Draft, state: Condition) -> Draft:
        if (draft.condition, state) == (Not(Holds(COLLIDES)), Holds(CHANGING_LANE)):
            return draft.with_then(condition=Not(Holds(_SWERVES)))
        return draft.excused(negation(as_states(state)))

    def during(self, claim: Claim) -> Ending:
        return self.whilst(claim)

    def except_during(self, claim: Claim) -> Ending:
        return self.unless(self.in_progress(Claim(claim.condition)))

    def avoids_at_first(self, seconds: float, avoided: Claim) -> Claim:
        return Claim(self.avoids(avoided).condition, endings=(self.in_the_first(seconds),))

    @ending("when")
    def when(self, draft: Draft, claim: Claim) -> Iterator[Draft]:
        """A state may be meant of the moment of an accident, or of the time before it."""
        said = self._only(draft, claim.condition) if draft.mood & Mood.ONLY else self._if(draft, claim.condition)
        yield said
        is_excuse = said.trigger == draft.trigger and not comes_about(claim.condition, self.vocabulary, by_choice=True)
        if is_excuse and forbids_accidents(draft.condition, self.vocabulary) and said.condition != Not(Holds(_SWERVES)):
            yield replace(self._triggered(draft, claim.condition), to_the_end=True)

    @ending("when")
    def only_when(self, draft: Draft, claim: Claim) -> Draft:
        return self._only(draft, claim.condition)

    @ending("when")
    def at_a_speed(self, draft: Draft, limit: Condition) -> Draft:
        if any(fact.collision for fact in facts_of(draft.condition, self.vocabulary)):
            raise RoadworthyError('For how hard a collision is, limit "the impact speed".')
        speed = self.of_speed(limit).condition
        return self._only(draft, speed) if draft.mood & Mood.ONLY else self._if(draft, speed)

    def _only(self, draft: Draft, condition: Condition) -> Draft:
        """To do it only if C is not to do it if not C."""
        if draft.mood & Mood.DENIED or draft.flipped or draft.then.has_window or isinstance(draft.condition, Not):
            raise RoadworthyError('"only" can be read in two ways here. Write "does not ... unless".')
        forbidden = draft.with_then(condition=negation(as_states(draft.condition)))
        return self._if(forbidden.without(Mood.ONLY | Mood.PERMITTED | Mood.LASTING), negation(condition))

    def _if(self, draft: Draft, condition: Condition) -> Draft:
        """It is the scenario's When if it can be, and otherwise looked at on every tick."""
        terms = terms_of(condition, self.vocabulary)
        # A When looks before the decision, when the agent has not yet chosen its target lane.
        comes_later = Holds(CHANGING_LANE) in parts(condition) or any(
            isinstance(term, Quantity) and term.neighbour and term.neighbour[0] == Lane.TARGET for term in terms
        )
        is_state = not comes_about(condition, self.vocabulary, by_choice=True)
        selects = draft.then.has_window or draft.to_the_end or draft.then.exposure is Exposure.TIME_JUDGED
        of_choice = any(fact.kind is Kind.CHOICE for fact in facts_of(draft.condition, self.vocabulary))
        is_of_ticks = comes_later or not (of_choice or draft.then.tolerance)
        if is_state and not selects and (is_of_ticks or not self.context.is_sole):
            return self._while(draft, condition)
        return self._triggered(draft, condition)

    def _triggered(self, draft: Draft, condition: Condition) -> Draft:
        if draft.trigger != ALWAYS:
            raise RoadworthyError("This has two conditions. Put one of them in a Given.")
        return replace(draft, trigger=condition)

    @ending("when")
    def after(self, draft: Draft, claim: Claim) -> Draft:
        return replace(self._triggered(draft, claim.condition), follows=True)

    def within_after(self, seconds: float, claim: Claim) -> tuple[Ending, Ending]:
        return self.within(seconds), self.after(claim)

    def for_after(self, seconds: float, claim: Claim) -> tuple[Ending, Ending]:
        return self.for_a_time(seconds), self.after(claim)

    def leads_to(self, cause: Claim, words: Words | None, effect: Claim) -> Claim:
        return self.in_mood(words, Claim(effect.condition, endings=(self.after(cause),)))

    # Windows

    def _check_unflipped(self, draft: Draft) -> None:
        if draft.flipped:
            raise RoadworthyError('After "for" or "until", say what must hold, and "in at least 99% of episodes".')

    @ending("window")
    def for_the_next(self, draft: Draft, seconds: float) -> Draft:
        self._check_unflipped(draft)
        return draft.with_then(lasting=seconds)

    @ending("window")
    def for_a_time(self, draft: Draft, seconds: float) -> Iterator[Draft]:
        """After a denial of what can last, this may also allow shorter stretches."""
        self._check_unflipped(draft)
        yield draft.with_then(lasting=seconds).without(Mood.LINGERING)
        forbidden = negation(as_states(draft.condition))
        facts = [term for term in terms_of(forbidden, self.vocabulary) if not isinstance(term, Quantity)]
        is_instant = any(fact.momentary or fact.kind is Kind.CHOICE for fact in facts)
        is_plain = self.is_event(forbidden) and not draft.mood & Mood.ABSOLUTE
        is_simple = all(isinstance(part, Comparison | Holds | AnyOf | Not) for part in parts(forbidden))
        if draft.mood & Mood.DENIED and is_simple and not (is_instant or is_plain):
            stretch = self.never_longer(Claim(forbidden, draft.mood), forbidden, seconds)
            yield replace(draft.with_then(condition=stretch.condition), mood=stretch.mood)

    @ending("window")
    def within(self, draft: Draft, seconds: float) -> Iterator[Draft]:
        """ "Does not collide within 3 s" means "for 3 s". With any other denial, or "stays", it could mean either."""
        conditions = draft.condition.conditions if isinstance(draft.condition, AllOf) else [draft.condition]
        never = draft.flipped or all(isinstance(one, Not) and self.is_event(one.condition) for one in conditions)
        is_denied = any(negated for _, negated in literals(draft.condition))
        if never or is_denied or draft.mood & (Mood.DENIED | Mood.LASTING):
            yield draft.with_then(lasting=seconds)
        if not never:
            yield draft.with_then(within=seconds)

    @ending("window")
    def in_the_next(self, draft: Draft, seconds: float) -> Iterator[Draft]:
        """An act is to come within that time. A limit may also be meant for all of it."""
        yield from self.within(seconds).apply(self, draft, seconds)
        if not self.is_event(draft.condition):
            yield draft.with_then(lasting=seconds)

    @ending("window")
    def at_some_time_within(self, draft: Draft, seconds: float) -> Draft:
        self._check_unflipped(draft)
        return draft.with_then(within=seconds)

    @ending("window")
    def within_and_then(self, draft: Draft, within: float, lasting: float) -> Draft:
        self._check_unflipped(draft)
        return draft.with_then(within=within, lasting=lasting)

    @ending("window")
    def until(self, draft: Draft, claim: Claim) -> Draft:
        self._check_unflipped(draft)
        if claim.condition == Holds(ENDS):
            return replace(draft, to_the_end=True)
        return draft.with_then(until=as_states(claim.condition))

    @ending("window")
    def before(self, draft: Draft, claim: Claim) -> Draft:
        if not draft.mood & Mood.DENIED or draft.flipped:
            raise RoadworthyError('This cannot be tested as it stands. Put it in a When, and say "within 1 s".')
        return draft.with_then(until=as_states(self.supposed(claim).condition))

    @ending("window")
    def afterwards(self, draft: Draft) -> Draft:
        if not draft.mood & (Mood.DENIED | Mood.LASTING):
            raise Misfit('Say by when, as in "within 3 s".')
        return replace(draft, to_the_end=True)

    @ending("window")
    def whole_episode(self, draft: Draft) -> Draft:
        return replace(draft, to_the_end=self.context.triggered, mood=draft.mood | Mood.LASTING)

    @ending("window")
    def during_that_decision(self, draft: Draft) -> Draft:
        return replace(draft, one_decision=True)

    @ending("window")
    def at_that_moment(self, draft: Draft) -> Draft:
        return draft.with_then(at_that_moment=True)

    @ending("window")
    def in_the_first(self, draft: Draft, seconds: float) -> Iterator[Draft]:
        """Of the episode or, where there is a trigger, after that."""
        if not (draft.mood & (Mood.DENIED | Mood.LASTING) or isinstance(draft.condition, Not)):
            raise RoadworthyError('This could mean all that time, or once in it. Write "stays", or "within".')
        early = draft.excused(Comparison(ELAPSED, Relation.ABOVE, seconds, Dimension.TIME.si))
        yield replace(early, to_the_end=self.context.triggered)
        if self.context.triggered:
            yield draft.with_then(lasting=seconds)

    @ending("settling")
    def settling(self, draft: Draft, seconds: float) -> Draft:
        return draft.with_then(settling=seconds)

    @ending("settling")
    def after_a_time(self, draft: Draft, seconds: float) -> Draft:
        is_limit = all(isinstance(atom, Comparison) for atom, _ in literals(draft.condition))
        if self.context.triggered or draft.trigger != ALWAYS or not is_limit:
            raise RoadworthyError(
                f'This time could count from several moments. Write "within {seconds:g} s", or "after the first '
                f'{seconds:g} s" of the episode.'
            )
        return draft.with_then(settling=seconds)

    @ending("again")
    def again(self, draft: Draft) -> Draft:
        """A limit is met again as it is met. An act is not done again if it is done once in the window."""
        act, seconds = negation(draft.condition), draft.then.lasting
        if isinstance(act, Holds) and self.vocabulary.facts[act.fact].kind is Kind.CHOICE and seconds:
            return draft.with_then(condition=Not(Repeats(act, 1, seconds)))
        if draft.mood & Mood.DENIED or not isinstance(as_states(draft.condition), Comparison):
            raise RoadworthyError('Limit how often instead, as in "changes lane at most once in any 3 s".')
        return draft

    @ending("average")
    def on_average(self, draft: Draft) -> Draft:
        return replace(draft, averaged=True)
