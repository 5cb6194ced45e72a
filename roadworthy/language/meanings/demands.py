"""Whole steps: a Given or When as a condition, and a Then as the demands that it makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import GeneratorType
from typing import Any, NamedTuple

from roadworthy.core.constraint import (
    ALWAYS,
    AnyOf,
    Atom,
    Comparison,
    Condition,
    Event,
    Holds,
    Relation,
    Requirement,
    RunRequirement,
    Then,
    conjuncts,
    literals,
)
from roadworthy.core.errors import RoadworthyError
from roadworthy.language.meanings.claims import Claim, Ending, Mood, as_states, is_gentle, with_atoms
from roadworthy.language.meanings.endings import SLOTS, Draft, ending
from roadworthy.language.meanings.quantities import SPEED
from roadworthy.language.meanings.tolerances import Tolerances
from roadworthy.language.parsing.parser import Misfit
from roadworthy.monitoring.terms.goals import GOALS, Outcome, to_the_end

_TWO_DEMANDS = "This joins two demands, and has a condition or an ending. Start a new line with And."


class Trigger(NamedTuple):
    condition: Condition
    settling: float = 0.0


@dataclass(frozen=True)
class Demand:
    """A Then, and what its window depends on where it states none. See scenarios/windows.py."""

    then: Then
    lasting: bool | None = False  # it says "never", "always", "stays", "remains" or "keeps"; None if only a part does
    one_decision: bool = False
    trigger: Condition = ALWAYS  # its own
    follows: bool = False  # it says "after" of that trigger
    episodes: int = 0


Demands = tuple[Demand, ...]


class Unsettled(NamedTuple):
    """A line that joins two demands and qualifies one, which is refused even if no other parse is found."""

    demands: Demands


class Steps(Tolerances):
    def trigger(self, settling: Ending | None, claim: Claim) -> Trigger:
        if settling and settling != self.settling(*settling.arguments):
            raise Misfit('For the start of an episode, write "after the first 3 s".')
        return Trigger(self.supposed(claim).condition, settling.arguments[0] if settling else 0.0)

    def settled_trigger(self, claim: Claim, settling: Ending) -> Trigger:
        return self.trigger(settling, claim)

    def state_of_agent(self, claim: Claim) -> Trigger:
        """As in "When following a vehicle"."""
        return self.trigger(None, self.predicates_alone(claim))

    def only_settling(self, settling: Ending) -> Trigger:
        return self.trigger(settling, Claim(ALWAYS))

    def _split(self, items: Sequence[Any]) -> tuple[Claim, tuple[Ending, ...]]:
        claim = next(item for item in items if isinstance(item, Claim))
        groups = [[item] if isinstance(item, Ending) else item for item in items if item is not claim]
        return claim, tuple(ending for group in groups for ending in group)

    def bracketed(self, *items: Any) -> Claim:
        claim, endings = self._split(items)
        if claim.parts and (claim.endings or endings):
            raise RoadworthyError(_TWO_DEMANDS)
        mood = claim.mood if endings else claim.mood & ~Mood.DENIED
        return Claim(claim.condition, mood | Mood.MARKED, claim.endings + endings)

    def demands(self, *items: Any) -> Iterator[Demands]:
        claim, endings = self._split(items)
        if not claim.parts:
            yield from self._demands(claim, endings)
            return
        *others, last = claim.parts
        apart = [part for part in claim.parts if part.endings or self._stands_alone(part.condition)]
        if apart and endings:
            raise RoadworthyError(_TWO_DEMANDS)
        if apart:
            yield from self._each([self._demands(part, ()) for part in claim.parts])
            return
        yield from self._demands(claim, endings)
        # A share of "does not A or B" is of the episodes with neither.
        if any(claim.joint == "and" or one.slot not in ("tolerance", "episodes", "remark") for one in endings):
            yield from self._each([self._demands(self.both(others), ()), self._demands(last, endings)])

    def _each(self, parts: Sequence[Iterator[Demands]]) -> Iterator[Demands]:
        first, *others = parts
        rests = list(self._each(others)) if others else [()]
        yield from ((*one, *rest) for one in first for rest in rests)

    def two_demands(self, first: Demands, second: Demands | Unsettled) -> Unsettled:
        return Unsettled((*first, *(second.demands if isinstance(second, Unsettled) else second)))

    def two_demands_of_agent(self, first: Demands, *items: Any) -> Iterator[Unsettled]:
        yield from (self.two_demands(first, second) for second in self.demands(*items))

    def _stands_alone(self, condition: Condition) -> bool:
        """Whether it is judged once in an episode or a run, and not on each tick."""
        goals = [(Holds(goal), False) for goal in GOALS]
        return self.has_average(condition) or any(literal in goals for literal in literals(condition))

    def _demands(self, claim: Claim, endings: tuple[Ending, ...]) -> Iterator[Demands]:
        if claim.has(Mood.PAST):
            raise Misfit('Say how long ago, after the past tense: "for the last 2 s" or "in the last 2 s".')
        if claim.has(Mood.SUPPOSED):
            raise Misfit('Write a window, such as "for 3 s", or a limit: "is never below 1 s for more than 3 s".')
        endings = tuple(sorted(claim.endings + endings, key=lambda one: SLOTS.index(one.slot)))
        if len({one.slot for one in endings}) < len(endings):
            raise Misfit("A Then has at most one window, one tolerance and one condition of each kind.")
        drafts = [Draft(Requirement(claim.condition), claim.mood)]
        for _, apply, arguments in endings:
            applied = [apply(self, draft, *arguments) for draft in drafts]
            drafts = [draft for one in applied for draft in (one if isinstance(one, GeneratorType) else [one])]
        for draft in drafts:
            self._check_asks(draft)
            lasting = None if draft.mood & Mood.LASTING and draft.mood & Mood.BRIEF else bool(draft.mood & Mood.LASTING)
            yield tuple(
                Demand(then, lasting, draft.one_decision, draft.trigger, draft.follows, draft.episodes)
                for then in self._thens(draft)
            )

    def _check_asks(self, draft: Draft) -> None:
        atoms, then = [atom for atom, negated in literals(draft.condition) if not negated], draft.then
        is_limit = all(isinstance(atom, Comparison) and atom.relation is Relation.AT_MOST for atom in atoms)
        if draft.mood & (Mood.PERMITTED | Mood.ONLY) and not (atoms and is_limit):
            raise Misfit('This asks for nothing. Write "must", "must not", or "only if".')
        if draft.mood & Mood.LINGERING:
            raise RoadworthyError('Say for how long it may stay so, with "for more than 3 s", or write "is never".')
        if not then.within and any(isinstance(atom, Event) and atom.on_entry for atom in atoms):
            raise RoadworthyError('This does not say by when. Add "within 3 s", or write "is" for at once.')
        if then.within and any(map(is_gentle, atoms)):
            raise RoadworthyError(
                "This holds if the agent does nothing. Ask for the act within that time, and limit its size in a Then "
                "of its own."
            )

    def _thens(self, draft: Draft) -> Iterator[Then]:
        condition = as_states(draft.condition)
        if draft.averaged and not self.has_average(condition):
            condition = with_atoms(condition, self._as_average)
        if self.has_average(condition):
            yield from (self._average(part, draft) for part in conjuncts(condition))
            return
        then = replace(draft.then, condition=condition)
        if self._stands_alone(condition):
            if not isinstance(condition, Holds) or then.excuse or replace(then, within=None).has_window:
                raise RoadworthyError(
                    "Arriving and stopping are judged once in each episode. Give that a Then of its own, with no "
                    'exception, and no window but "within".'
                )
            then = replace(then, condition=Outcome(condition.fact, then.within).condition, within=None)
        else:
            required = with_atoms(condition, _limited_both_ways)
            excuse = then.excuse and with_atoms(then.excuse, _limited_both_ways)
            then = replace(then, condition=AnyOf((required, excuse)) if excuse else required, excuse=excuse)
        yield to_the_end(then) if draft.to_the_end else then

    @ending("overall")
    def overall(self, draft: Draft) -> Draft:
        if not (draft.averaged or self.has_average(draft.condition)):
            raise Misfit('"overall" goes with an average. A tolerance holds in each cell of the ranges too.')
        return replace(draft, overall=True)

    def _as_average(self, atom: Atom) -> Condition:
        if not isinstance(atom, Comparison):
            raise Misfit('"on average" goes with a limit on a quantity, or with a rate.')
        return replace(atom, quantity=self.averaged(atom.quantity))

    def _average(self, limit: Condition, draft: Draft) -> RunRequirement:
        is_plain = draft.then == Requirement(draft.condition) and not (draft.to_the_end or draft.one_decision)
        if not (isinstance(limit, Comparison) and self.has_average(limit) and is_plain) or limit.other:
            raise RoadworthyError(
                "This cannot be tested: an average is one number for the whole run. It takes a fixed limit, and no "
                "window, exception or tolerance."
            )
        average = self.vocabulary.averages[limit.quantity]
        if draft.mood & Mood.ABSOLUTE:
            raise RoadworthyError(
                "An average is one number for the whole run, in which good episodes can hide bad ones. For that, "
                f'write "{average.name} is {limit.relation.value} {limit.unit.show(limit.value)}". For a limit at all '
                'times, leave out "average".'
            )
        if limit.value >= average.highest:
            raise RoadworthyError(
                f"{average.name.capitalize()} counts nothing above {limit.unit.show(average.highest)}, so this limit "
                "would not be tested. Lower it."
            )
        return RunRequirement(average.name, limit.relation, limit.value, limit.unit, draft.overall)


def _limited_both_ways(atom: Atom) -> Condition:
    """A limit on the speed holds in reverse too, whereas a least speed is met only forwards."""
    if isinstance(atom, Comparison) and atom.quantity == SPEED and (atom.other or atom.value > 0):
        return replace(atom, unsigned=atom.relation.sign < 0)
    return atom
