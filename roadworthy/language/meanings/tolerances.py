"""How often a demand may fail, or something may happen: shares, rates and counts, also of events as nouns."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from roadworthy.core.constraint import (
    ROUNDING,
    AllOf,
    Comparison,
    Condition,
    Exposure,
    Holds,
    Not,
    Relation,
    Repeats,
    Tolerance,
    any_of,
    literals,
    negation,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.units import Dimension, Unit, read_count, read_number
from roadworthy.language.meanings.agent import progressive
from roadworthy.language.meanings.amounts import PERCENT, PLAIN, Amount
from roadworthy.language.meanings.claims import Claim, Ending, Mood, Words, after_no, as_states, deny
from roadworthy.language.meanings.endings import Draft, Endings, ending
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.blame import CAUSES
from roadworthy.monitoring.terms.goals import ARRIVES
from roadworthy.monitoring.terms.states_and_events import COLLIDES
from roadworthy.monitoring.vocabulary import facts_of, forbids_accidents

_DRIVEN = {Dimension.LENGTH: Exposure.DISTANCE, Dimension.TIME: Exposure.DURATION}
_LONGEST_WINDOW = 60.0  # s; a longer time cannot be meant as a stretch of one episode


class Share(NamedTuple):
    relation: Relation | None
    percent: float
    exposure: Exposure


class Times(NamedTuple):
    relation: Relation | None
    number: float


class Per(NamedTuple):
    word: str
    amount: float  # metres, seconds or episodes
    exposure: Exposure


class Tolerances(Endings):
    success = Claim(Holds(ARRIVES))

    # Shares

    def whole(self, *words: str) -> Exposure:
        if words == ("the time",):
            return Exposure.TIME_JUDGED
        return Exposure.ALL_EPISODES if "all" in words else Exposure.TRIGGERED_EPISODES

    def share(self, relation: Relation | None, amount: Amount, whole: Exposure, beyond: Relation | None) -> Share:
        if relation and beyond:
            raise Misfit
        if beyond is Relation.AT_LEAST:
            beyond = Relation.ABOVE  # after a denial, "in 1% or more" is as "in more than 1%"
        return Share(relation or beyond, read_number(amount.digits), whole)

    def share_or_beyond(self, amount: Amount, relation: Relation, whole: Exposure) -> Share:
        return self.share(None, amount, whole, relation)

    def share_in_numbers(
        self, relation: Relation | None, some: str, of: str, whole: Exposure, beyond: Relation | None
    ) -> Share:
        return self.share(relation, self.out_of(some, of), whole, beyond)

    def episodes_out_of(self, relation: Relation | None, some: str, of: str) -> Share:
        return self.share_in_numbers(relation, some, of, Exposure.TRIGGERED_EPISODES, None)

    def _held_in(self, draft: Draft, percent: float, exposure: Exposure) -> Draft:
        if draft.then.tolerance:
            raise Misfit("A Then has one tolerance. Keep one of the two.")
        if percent == 100:
            return draft
        if not 0 < percent < 100:
            raise RoadworthyError("A tolerance must lie between 0% and 100%. To allow no violation, leave it out.")
        return draft.with_then(tolerance=Tolerance(exposure, (100 - round(percent, 12)) / 100)).without(Mood.LINGERING)

    def _forbidding(self, draft: Draft) -> Draft:
        """For words that name the violation."""
        if draft.mood & Mood.DENIED or any(negated for _, negated in literals(draft.condition)):
            raise RoadworthyError(
                '"at most" must follow what should not happen, as in "the agent collides in at most 1% of episodes". '
                'After what must hold, write "in at least 99% of episodes".'
            )
        flipped = draft.with_then(condition=negation(as_states(draft.condition))).without(Mood.PERMITTED | Mood.LASTING)
        return replace(flipped, flipped=True)

    @ending("tolerance")
    def shared(self, draft: Draft, share: Share) -> Iterator[Draft]:
        relation, percent, exposure = share
        is_denied = bool(draft.mood & Mood.DENIED)
        if relation in (Relation.AT_MOST, Relation.BELOW) or (percent == 0 and not relation):
            yield self._held_in(self._forbidding(draft), 100 - percent, exposure)
            return
        # After a denial, a small share is that in which it may fail: "does not collide in more than 5% of episodes".
        may_fail = is_denied and (relation is Relation.ABOVE or (relation is None and percent < 50))
        is_of_accident = forbids_accidents(draft.condition, self.vocabulary)
        if may_fail and not (is_of_accident and percent >= 50):
            yield self._held_in(draft, 100 - percent, exposure)
            if relation and percent < 50:
                return
        yield self._held_in(draft, percent, exposure)
        asks_for_accident = forbids_accidents(negation(draft.condition), self.vocabulary) and self.is_event(
            draft.condition
        )
        if relation is None and not is_denied and (percent < 50 or asks_for_accident):
            yield self._held_in(self._forbidding(draft), 100 - percent, exposure)

    @ending("tolerance")
    def except_share(self, draft: Draft, share: Share) -> Draft:
        if share.relation and share.relation.sign > 0:
            raise Misfit
        return self._held_in(draft, 100 - share.percent, share.exposure)

    @ending("remark")
    def in_every_episode(self, draft: Draft) -> Draft:
        if draft.then.tolerance or draft.averaged or self.has_average(draft.condition):
            raise RoadworthyError(
                "This cannot be tested: a share, a rate or an average is taken over all episodes together. For that, "
                'leave out the episode. For each one, limit a stretch or a count: "never ... for more than 2 s".'
            )
        return draft

    def has_average(self, condition: Condition) -> bool:
        averages = self.vocabulary.averages
        return any(isinstance(atom, Comparison) and atom.quantity in averages for atom, _ in literals(condition))

    @ending("episodes")
    def over_episodes(self, draft: Draft, digits: str) -> Draft:
        """It asks for that many, unless it could say in how many something is to happen."""
        is_ban = draft.mood & Mood.DENIED or isinstance(draft.condition, Not)
        has_count = any(isinstance(atom, Repeats) for atom, _ in literals(draft.condition))
        if has_count or not (is_ban or draft.then.tolerance or self.has_average(draft.condition)):
            raise Misfit('Give the number of episodes in a step of its own, as in "Given 500 episodes".')
        return replace(draft, episodes=read_count(digits))

    @ending("remark")
    def with_confidence(self, draft: Draft, amount: Amount) -> Draft:
        if read_number(amount.digits) != 95 or not (draft.then.tolerance or self.has_average(draft.condition)):
            raise RoadworthyError("Bounds are always at 95%, and are of a tolerance or an average. Leave this out.")
        return draft

    # Counts and rates

    def times_limit(self, relation: Relation | None, number: float) -> Times:
        return Times(relation, number)

    def level_or_beyond_times(self, number: float, relation: Relation) -> Times:
        return Times(relation, number)

    def span(self, word: str, digits: str | None, unit: Unit) -> Per:
        amount = (read_number(digits, large=True) if digits else 1) * unit.size
        if unit.dimension not in _DRIVEN or amount <= 0:
            raise Misfit('Write a rate like "once per 1,000 km" or "3 times per 10 hours".')
        return Per(word, amount, _DRIVEN[unit.dimension])

    def span_of_episodes(self, word: str, digits: str | None) -> Per:
        return Per(word, read_count(digits) if digits else 1, Exposure.TRIGGERED_EPISODES)

    def _rate(self, draft: Draft, number: float, per: Per) -> Draft:
        if number < 0 or draft.then.tolerance:
            raise Misfit
        if per.exposure is Exposure.TRIGGERED_EPISODES:
            if not forbids_accidents(draft.condition, self.vocabulary) or number >= per.amount:
                raise RoadworthyError('This rate cannot be tested. Write a share, as in "in at most 1% of episodes".')
            return self._held_in(draft, 100 - 100 * number / per.amount, per.exposure)
        is_short = per.exposure is Exposure.DURATION and per.amount <= _LONGEST_WINDOW + ROUNDING
        if (
            is_short
            and per.word != "per"
            and any(fact.collision for fact in facts_of(draft.condition, self.vocabulary))
        ):
            raise RoadworthyError(
                "An episode ends at its first collision, so a count of collisions in a window can never fail. "
                'Write "the agent collides in at most 1% of episodes" or "... at most once per 10 hours".'
            )
        rated = draft.with_then(tolerance=Tolerance(per.exposure, number / per.amount)) if number else draft
        return replace(rated, averaged=False).without(Mood.LINGERING)

    @ending("tolerance")
    def except_count(self, draft: Draft, times: Times, per: Per) -> Draft:
        if times.relation and times.relation.sign > 0:
            raise Misfit
        return self._rate(draft, times.number, per)

    @ending("count")
    def counted(self, draft: Draft, times: Times, per: Per) -> Iterator[Draft]:
        """A count in every such stretch of an episode, or a rate over all the driving."""
        relation = times.relation or Relation.AT_LEAST
        if draft.mood & Mood.DENIED and relation.sign > 0:
            relation = relation.opposite
        elif relation.sign < 0:
            draft = self._forbidding(draft)
        else:
            raise Misfit('Only an upper limit on a count can be tested, as in "at most twice in any 10 s".')
        act = negation(as_states(draft.condition))
        is_stretch = isinstance(act, Comparison) and not self.has_average(act) and not self._of_collision(act)
        if not (is_stretch or self.is_event(act) or draft.mood & Mood.DENIED):
            raise RoadworthyError(
                '"at most once per ..." must follow an event, as in "the agent collides at most once per 1,000 km". '
                'After what must hold, write "except once per ...".'
            )
        is_countable = is_stretch or (self.is_event(act) and not self._of_collision(act))
        is_episode = per.exposure is Exposure.TRIGGERED_EPISODES and per.amount == 1
        is_time = per.exposure is Exposure.DURATION and not draft.averaged
        is_sure = per.word in ("in", "in any", "within") or bool(draft.mood & Mood.ABSOLUTE)
        is_short = per.amount <= _LONGEST_WINDOW + ROUNDING
        as_count = is_countable and (
            (is_episode and not draft.averaged) or (is_time and (is_sure or is_short or per.word == "every"))
        )
        if is_countable and is_sure and not (as_count or draft.averaged):
            raise RoadworthyError('A count is taken in a time or an episode. For an average, write "except once per".')
        if as_count:
            yield self._count(
                draft, act, times.number - (relation is Relation.BELOW), math.inf if is_episode else per.amount
            )
        if not as_count or (is_time and not is_sure and (per.word != "every" or not is_short)):
            yield self._rate(draft, times.number, per)

    @ending("window")
    def counted_in_episode(self, draft: Draft, times: Times) -> Iterator[Draft]:
        """A count without a span is of the whole episode, and so takes the place of a window."""
        if not times.relation or any(fact.collision for fact in facts_of(draft.condition, self.vocabulary)):
            raise Misfit('Say in how much driving, as in "at most once per 1,000 km".')
        count = self.counted(times, Per("per", 1, Exposure.TRIGGERED_EPISODES))
        yield from count.apply(self, draft, *count.arguments)

    def _of_collision(self, act: Condition) -> bool:
        if isinstance(act, Comparison):
            return self.vocabulary.quantities[act.quantity].at_impact
        return any(fact.collision for fact in facts_of(act, self.vocabulary))

    def _count(self, draft: Draft, act: Condition, times: float, seconds: float) -> Draft:
        if not isinstance(act, Holds | Comparison):
            raise RoadworthyError("A count in a window is of one thing. Give each its own Then.")
        if not times.is_integer() or times < 0:
            raise RoadworthyError("A count in a window is a whole number of times.")
        return replace(draft.with_then(condition=Not(Repeats(act, int(times), seconds))), flipped=False)

    # Events as nouns

    def any_of(self, *claims: Claim) -> Claim:
        """A list of what is to be avoided or counted."""
        listed = tuple(part for claim in claims for part in claim.parts or [claim])
        return listed[0] if len(listed) == 1 else Claim(any_of(one.bare for one in listed), parts=listed, joint="or")

    def no_event(self, events: Claim, words: Words | None = None) -> Claim:
        return self.there_is_no_event(words or (), events)

    def there_is_no_event(self, words: Words, events: Claim) -> Claim:
        return self.in_mood(after_no(words), Claim(events.condition))

    def event_occurs(self, events: Claim, words: Words | None) -> Claim:
        return self.in_mood(words, Claim(events.condition))

    def there_is_event(self, words: Words, events: Claim) -> Claim:
        return self.event_occurs(events, words)

    def forbidden(self, events: Claim, words: Words) -> Claim:
        return self.in_mood(words, deny(Claim(events.condition, Mood.BINDING)))

    def event_in_progress(self, events: Claim, words: Words) -> Claim:
        return self.event_occurs(events.changed(progressive), words)

    def event_lasts(self, every: str | None, events: Claim, words: Words | None, limit: Condition) -> Claim:
        under_way = self.event_in_progress(events, (*(words or ()), *["not"] * (every == "no")))
        return self.stretch(under_way, limit)

    def event_has(self, every: str | None, events: Claim, words: Words | None, held: Claim) -> Claim:
        """As in "every collision has an impact speed below 4 m/s"."""
        if events.condition != Holds(COLLIDES) or not self._of_collision(held.bare):
            raise Misfit
        return self.in_mood(after_no(words) if every == "no" else words, held)

    def is_completed(self, every: str | None, events: Claim, words: Words | None, seconds: float) -> Claim:
        if every == "no" or {"not", "never", "must not"} & set(words or ()):
            raise Misfit
        return self.event_lasts(None, events, words, Comparison("", Relation.AT_MOST, seconds, Dimension.TIME.si))

    def completes(self, every: str | None, events: Claim, seconds: float) -> Claim:
        return self.is_completed(every, events, None, seconds)

    def tally(self, times: Times, events: Claim, *rest: Any) -> Claim:
        *words, per = rest
        counted = Claim(events.condition, endings=(self.counted(times, per),))
        return self.in_mood(words[0] if words else None, counted)

    def tally_in_episode(self, times: Times, events: Claim) -> Claim:
        return Claim(events.condition, endings=(self.counted_in_episode(times),))

    def tally_occurs(self, tally: Claim, words: Words | None = None) -> Claim:
        return self.in_mood(words, tally)

    def there_is_tally(self, words: Words, tally: Claim) -> Claim:
        return self.in_mood(words, tally)

    def _caused(self, claim: Claim) -> Claim:
        if claim.condition not in (Holds(COLLIDES), Holds(CAUSES)):
            raise Misfit("Blame is judged only of collisions.")
        return replace(claim, condition=Holds(CAUSES))

    def causes_none(self, events: Claim) -> Claim:
        return self.avoids(self._caused(events))

    def causes_tally(self, tally: Claim) -> Claim:
        return self._caused(tally)

    def waits(self, limit: Condition, events: Claim) -> Claim:
        if not isinstance(limit, Comparison) or limit.relation.sign < 0 or limit.unit.dimension is not Dimension.TIME:
            raise Misfit
        once = self.counted(Times(Relation.AT_MOST, 1.0), Per("in any", limit.value, Exposure.DURATION))
        return Claim(events.condition, endings=(once,))

    def are_apart(self, events: Claim, words: Words, limit: Condition) -> Claim:
        return self.in_mood(words, self.waits(limit, events))

    def spends(self, share: Share, claim: Claim) -> Claim:
        if share.exposure is not Exposure.TIME_JUDGED:
            raise Misfit
        return Claim(claim.bare, endings=(self.shared(share),))

    def share_of_outcome(self, share: Share, words: Words | None, outcome: Claim) -> Claim:
        if share.exposure is Exposure.TIME_JUDGED or {"not", "never", "must not"} & set(words or ()):
            raise Misfit
        return Claim(outcome.condition, self.in_mood(words, outcome).mood, (self.shared(share),))

    def _limit_of(self, said: Claim) -> Comparison:
        """Of what is said of a rate."""
        limit = as_states(said.bare)
        if isinstance(limit, AllOf) and all(isinstance(end, Comparison) and not end.value for end in limit.conditions):
            limit = limit.conditions[-1]  # "is 0"
        if not isinstance(limit, Comparison) or limit.other:
            raise Misfit("A rate takes one limit, which is a number.")
        return limit

    def _as_demand(self, events: Claim, said: Claim, tolerance: Ending) -> Claim:
        return Claim(events.condition, said.mood & Mood.BINDING, (tolerance,))

    def rate_is(self, events: Claim, said: Claim, per: Per | None = None) -> Claim:
        limit = self._limit_of(said)
        if per and limit.unit is PLAIN:
            return self.number_is(events, None, said, per._replace(word="per"))
        is_per_episode = per is None or per[1:] == (1, Exposure.TRIGGERED_EPISODES)
        if limit.unit not in (PLAIN, PERCENT) or not is_per_episode or (limit.unit is PLAIN and limit.value >= 1):
            raise Misfit('Give the rate as a share of the episodes, as in "1%", or as in "once per 1,000 km".')
        percent = float(f"{100 * limit.value:.12g}")
        return self._as_demand(events, said, self.shared(Share(limit.relation, percent, Exposure.TRIGGERED_EPISODES)))

    def number_is(self, events: Claim, per: Per | None, said: Claim, later: Per | None) -> Claim:
        limit = self._limit_of(said)
        if limit.unit is PLAIN and limit.relation is Relation.AT_MOST and limit.value == 0:
            return self.no_event(events)
        if limit.unit is not PLAIN or bool(per) == bool(later):
            raise Misfit('Say in how much driving, as in "per 1,000 km" or "per episode".')
        return self._as_demand(events, said, self.counted(Times(limit.relation, limit.value), per or later))

    def interval_is(self, word: str, events: Claim, said: Claim) -> Claim:
        """As in "the mean time between collisions is at least 1 hour"."""
        limit, dimension = self._limit_of(said), Dimension.TIME if word == "time" else Dimension.LENGTH
        if limit.relation.sign < 0 or limit.unit.dimension is not dimension or limit.value <= 0:
            raise Misfit(f"The mean {word} between events takes a lower limit, which is {dimension.noun}.")
        once = self.except_count(Times(None, 1.0), Per("per", limit.value, _DRIVEN[dimension]))
        return self._as_demand(Claim(negation(events.condition)), said, once)
