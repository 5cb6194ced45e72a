"""From the steps of a scenario to its constraint and its set-up, with every problem found on the way."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    Comparison,
    Condition,
    Constraint,
    Holds,
    Not,
    Requirement,
    Then,
    conjuncts,
    literals,
    parts,
)
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.parameters import Span
from roadworthy.core.stage import Behaviour
from roadworthy.core.trace import Lane, Side
from roadworthy.language.grammar import Ambiguous, Grammar
from roadworthy.language.meanings.agent import STOPS
from roadworthy.language.meanings.claims import as_states
from roadworthy.language.meanings.context import AHEAD, Context, Place
from roadworthy.language.meanings.demands import Demand, Trigger, Unsettled
from roadworthy.language.meanings.quantities import LANES, SPEED, Details
from roadworthy.language.meanings.setup import KIND_OF_ROAD, TRAFFIC_BEHIND, Choice
from roadworthy.language.meanings.vehicles import CUT_IN, LEADER_BRAKES
from roadworthy.language.parsing.words import as_typed
from roadworthy.language.printing.constraints import explain_condition, explain_then
from roadworthy.language.printing.scenarios import explain_choices
from roadworthy.language.scenarios.choices import Choices
from roadworthy.language.scenarios.placement import is_leader
from roadworthy.language.scenarios.scenario import DRAFT, MAY_NOT_OCCUR, Scenario
from roadworthy.language.scenarios.tables import read_actors, read_settings
from roadworthy.language.scenarios.texts import ScenarioText, StepText
from roadworthy.language.scenarios.vacuity import check_avoidable, check_counts, check_then, check_trigger
from roadworthy.language.scenarios.windows import with_window
from roadworthy.monitoring.satisfiability import can_hold
from roadworthy.monitoring.terms.goals import STOPS_IN_TIME, Outcome, as_outcome
from roadworthy.monitoring.terms.quantities import place_name
from roadworthy.monitoring.vocabulary import Kind, comes_about, terms_of

_PLACES = [(place_name(lane, side), (lane, side)) for lane in Lane for side in Side]
_NEAR = {"vehicle is near": Lane.OWN, "near on the left": Lane.LEFT, "near on the right": Lane.RIGHT}
_PLACES += [(words, (lane, side)) for words, lane in _NEAR.items() for side in Side]
_PLACES += [(words, AHEAD) for words in ("following a vehicle", CUT_IN, LEADER_BRAKES)]
_ONLY_GIVEN = ("start", "stage", "agent", "shield", "road", KIND_OF_ROAD)
_WRITE_GIVEN = (
    'This sets the situation up. Write it with "Given". A When is a condition, such as "the vehicle ahead brakes" or '
    '"the speed is at least 20 m/s".'
)


def understand(text: ScenarioText, grammar: Grammar) -> Scenario:
    """The constraint of the result is only usable if it has no problems."""
    return _Reader(text, grammar).read()


class _Reader:
    def __init__(self, text: ScenarioText, grammar: Grammar) -> None:
        self._grammar, self._vocabulary = grammar, grammar.vocabulary
        self._scenario = Scenario(text, grammar.vocabulary)
        self._choices = Choices(self._scenario)
        self._context = Context()
        self._triggers: dict[str, list[Condition]] = {"given": [], "when": []}
        self._settling = 0.0
        self._spoken_of: set[Place] = set()  # by conditions
        self._staged_whens: list[tuple[StepText, str | None]] = []  # with the event that shows each, if one does
        self._demands: list[tuple[StepText, Demand]] = []
        self._thens: list[Then] = []

    @property
    def _trigger(self) -> Condition:
        return AllOf((*self._triggers["given"], *self._triggers["when"]))

    @contextmanager
    def _noting_problems(self, step: StepText | None = None) -> Iterator[None]:
        try:
            with located(self._scenario.where(step) if step else self._scenario.text.where):
                yield
        except RoadworthyError as error:
            self._scenario.problems.append(error)

    def read(self) -> Scenario:
        scenario, text = self._scenario, self._scenario.text
        after_then = False
        for step in text.steps:
            with self._noting_problems(step):
                self._read_step(step, after_then)
            after_then |= step.clause == "then"
        self._finish_setup()
        for step, event in self._staged_whens:
            with self._noting_problems(step):
                self._add_staged_when(step, event)
        for step, demand in self._demands:
            with self._noting_problems(step):
                self._add_then(step, demand)
        for step, then in zip(scenario.then_steps, self._thens, strict=True):
            with self._noting_problems(step):
                check_counts(then, self._thens, self._vocabulary)
        parameters = {
            name: one.value if isinstance(one.value, Span) else Span(one.value, one.value)
            for name, one in sorted(scenario.named("parameter").items())
        }
        tags = [tag.casefold() for tag in text.tags]
        scenario.constraint = Constraint(
            given=AllOf(tuple(self._triggers["given"])),
            when=AllOf(tuple(self._triggers["when"])),
            thens=tuple(self._thens),
            parameters=tuple((name, span.low) for name, span in parameters.items()),
            may_not_occur=MAY_NOT_OCCUR in tags,
        )
        scenario.meaning += [
            f"{name} is {span.written() if span.is_range else format(span.low, 'g')}"
            for name, span in parameters.items()
        ]
        scenario.meaning += [f"@{MAY_NOT_OCCUR}"] * scenario.constraint.may_not_occur
        with self._noting_problems():
            if not after_then:
                raise RoadworthyError(
                    "The scenario has no Then, so it would check nothing. Add one that says what must hold."
                )
            if scenario.constraint.may_not_occur and not scenario.problems:
                check_avoidable(scenario.constraint.when, self._vocabulary)
        if DRAFT in tags:
            message = f"This scenario is a draft, which cannot pass. Write its steps, then remove @{DRAFT}."
            scenario.problems.append(RoadworthyError(message, text.where))
        return scenario

    def _read_step(self, step: StepText, after_then: bool) -> None:
        if after_then and step.clause != "then":
            raise RoadworthyError(
                f"A {step.clause.capitalize()} cannot follow a Then. Move it up, or start a new scenario."
            )
        meaning = self._meaning(step)
        self._context = replace(self._context, named=self._grammar.named_after(step.text, self._context.named))
        if not isinstance(meaning, Trigger) and isinstance(meaning[0], Choice):
            self._set_up(step, meaning)
            return
        self._scenario.meaning.append(f"{step.clause} {as_typed(step.text)}")
        if step.table:
            raise RoadworthyError("This step takes no table, so the table would be ignored. Remove it.")
        if isinstance(meaning, Trigger):
            self._add_trigger(step, meaning)
            self._note(meaning.condition)
            return
        for demand in meaning:
            is_whole = len(meaning) == 1 and demand.trigger == ALWAYS
            said = step if is_whole else replace(step, text=explain_then(demand.then, self._vocabulary))
            if demand.trigger != ALWAYS:
                self._add_own_trigger(said, demand, is_sole=len(meaning) == 1 and self._is_sole(step))
            if demand.episodes:
                self._choices.add(Choice("episodes", "", demand.episodes), self._scenario.where(step), step.source)
            self._demands.append((said, demand))
            self._context = replace(self._context, quantity=None)

    def _is_sole(self, step: StepText) -> bool:
        return all(other.clause == "given" or other is step for other in self._scenario.text.steps)

    def _meaning(self, step: StepText) -> Any:
        context = replace(self._context, clause=step.clause, is_sole=self._is_sole(step))
        try:
            return self._grammar.read(step.text, "then" if step.clause == "then" else "situation", context)
        except Ambiguous as error:
            raise RoadworthyError(self._with_both(error.readings)) from None
        except RoadworthyError:
            other = self._grammar.meaning(step.text, "situation") if step.clause == "then" else None
            if other and not isinstance(other, Trigger):
                raise RoadworthyError(
                    "A set-up step must be a Given. Move it there or, for a demand, state a limit."
                ) from None
            raise

    def _with_both(self, readings: list[Any]) -> str:
        said = [f'"{words}"' for words in dict.fromkeys(map(self._in_words, readings))]
        if len(said) == 1:
            return (
                "This joins two demands, and has a condition or an ending. Put brackets around all that it belongs "
                f"to, or start a new line with And. If it belongs to one of them, write {said[0]}."
            )
        return f"This can be read in {'two' if len(said) == 2 else 'several'} ways. Write {', or '.join(said)}."

    def _in_words(self, meaning: Any) -> str:
        """A line that can be pasted in the place of the step."""
        if isinstance(meaning, Trigger):
            settling = f" after the first {meaning.settling:g} s" if meaning.settling else ""
            return explain_condition(meaning.condition, self._vocabulary) + settling
        demands: Any = meaning.demands if isinstance(meaning, Unsettled) else meaning
        if isinstance(demands[0], Choice):
            return explain_choices(demands)
        lines = []
        for demand in demands:
            then, trigger = demand.then, AllOf((self._trigger, demand.trigger))
            with suppress(RoadworthyError):
                then = with_window(demand, trigger, self._vocabulary)
            words = explain_then(then, self._vocabulary, bracketed=demand.trigger != ALWAYS)
            if demand.trigger != ALWAYS:
                is_state = len(demands) > 1 and not comes_about(demand.trigger, self._vocabulary, by_choice=True)
                condition = explain_condition(demand.trigger, self._vocabulary, bracketed=True)
                words += f" {'while' if is_state else 'when'} {condition}"
            lines.append(words)
        return lines[0] if len(lines) == 1 else " and ".join(f"({words})" for words in lines)

    # Set-up

    def _set_up(self, step: StepText, choices: tuple[Choice, ...]) -> None:
        if choices[0].topic == "table":
            is_traffic = choices[0].name == "the traffic"
            actors = [Choice("stage", "the traffic", read_actors(step.table, self._grammar))] if is_traffic else []
            choices = tuple(actors or read_settings(step.table, self._grammar))
        elif step.table:
            raise RoadworthyError('This step takes no table. Put settings under "Given the road settings:".')
        if step.clause == "when" and any(one.topic in _ONLY_GIVEN or one.name == TRAFFIC_BEHIND for one in choices):
            raise RoadworthyError(_WRITE_GIVEN)
        for choice in choices:
            self._choices.add(choice, f"{self._scenario.text.file}:{choice.line or step.line}", step.source)
            if step.clause == "when" and (choice.topic == "vehicle" or choice.name == "the dropout"):
                self._staged_whens.append((step, _event_of(choice.value) if choice.topic == "vehicle" else None))
        self._note_stage()

    def _note_stage(self) -> None:
        setup, vehicles = self._scenario.setup, [one.value for one in self._choices.vehicles]
        start, mixed = setup.get(("start", "speed")), setup.get(("stage", "random traffic"))
        others = (mixed and mixed.value) or ("fault", TRAFFIC_BEHIND) in setup
        self._context = replace(
            self._context,
            places=frozenset(self._spoken_of | {place for vehicle in vehicles if (place := _place_of(vehicle))}),
            cut_in=self._context.cut_in or any(one["conduct"] is Behaviour.CUTS_IN for one in vehicles),
            staged=bool(vehicles),
            alone=len(vehicles) + len(self._scenario.actors) == 1 and not others,
            top_speed=start.value.high if start else self._context.top_speed,
            triggered=self._context.triggered or bool(self._staged_whens),
        )

    def _finish_setup(self) -> None:
        scenario = self._scenario
        steps = [step for step in scenario.trigger_steps if step.clause == "given"]
        try:
            self._choices.finish(list(zip(self._triggers["given"], map(scenario.where, steps), strict=True)))
        except RoadworthyError as error:
            scenario.problems.append(error)
            scenario.setup = {key: stated for key, stated in scenario.setup.items() if key[0] != "stage"}

    def _add_staged_when(self, step: StepText, event: str | None) -> None:
        """It is a Given, if the Thens are as fit to hold before its act as after it. Or else its event is the When."""
        demands = [demand for _, demand in self._demands]
        from_then_on = [demand for demand in demands if not self._fits_throughout(demand.then)]
        if not from_then_on:
            return
        timed = all(one.lasting or (isinstance(one.then, Requirement) and one.then.has_window) for one in demands)
        if not (event and timed and from_then_on == demands and len(self._staged_whens) == 1):
            raise RoadworthyError(_WRITE_GIVEN)
        self._add_trigger(replace(step, text=event), Trigger(Holds(event)))

    def _fits_throughout(self, then: Then) -> bool:
        if not isinstance(then, Requirement) or as_outcome(then.required) or then.condition == Holds(STOPS):
            return not (isinstance(then, Requirement) and then.has_window)
        return not then.has_window and all(
            (isinstance(atom, Holds) and negated and self._vocabulary.facts[atom.fact].kind is Kind.EVENT)
            or (isinstance(atom, Comparison) and (atom.other or atom.quantity not in (SPEED, "the lane")))
            for atom, negated in literals(then.required)
        )

    # Conditions and demands

    def _note(self, condition: Condition) -> None:
        """What later steps can refer to."""
        names = [term.name for term in terms_of(condition, self._vocabulary)]
        self._spoken_of |= {place for name in names for words, place in _PLACES if name.endswith(words)}
        compared = {part.quantity for part in parts(condition) if isinstance(part, Comparison)}
        limits = [part for part in conjuncts(as_states(condition)) if isinstance(part, Comparison) and not part.other]
        tops = [one.value for one in limits if one.quantity == SPEED and one.relation.sign < 0]
        self._context = replace(
            self._context,
            places=self._context.places | self._spoken_of,
            cut_in=self._context.cut_in or CUT_IN in names,
            quantity=next(iter(compared)) if len(compared) == 1 else None,
            triggered=can_hold(Not(self._trigger), self._vocabulary),
            top_speed=min(tops, default=math.inf),
        )

    def _add_trigger(self, step: StepText, trigger: Trigger) -> None:
        givens = self._triggers["given"] if step.clause == "when" else []
        check_trigger(trigger.condition, self._triggers[step.clause], givens, step.clause, self._vocabulary)
        self._triggers[step.clause].append(trigger.condition)
        self._settling = max(self._settling, trigger.settling)
        self._scenario.trigger_steps.append(step)

    def _add_own_trigger(self, step: StepText, demand: Demand, *, is_sole: bool) -> None:
        when = explain_condition(demand.trigger, self._vocabulary)
        if not is_sole:
            raise RoadworthyError(
                "This Then has a trigger of its own, which would mix with the other Whens and Thens. "
                f'Give it a scenario of its own: "When {when}", "Then {step.text}".'
            )
        self._add_trigger(replace(step, clause="when", text=when, keyword="When"), Trigger(demand.trigger))

    def _add_then(self, step: StepText, demand: Demand) -> None:
        then = with_window(demand, self._trigger, self._vocabulary)
        if isinstance(then, Requirement):
            then = self._stopping_in_the_end(replace(then, settling=max(then.settling, self._settling)))
        check_then(then, self._trigger, self._settling, self._vocabulary)
        self._thens.append(then)
        self._scenario.then_steps.append(step)

    def _stopping_in_the_end(self, then: Requirement) -> Requirement:
        """On a stage that blocks its lane, "the agent stops" is not meant of every tick."""
        conducts = [
            Behaviour.STANDS_STILL if one.value["standing"] else one.value["conduct"]
            for one in self._choices.vehicles
            if is_leader(one.value)
        ]
        is_blocked = Behaviour.STANDS_STILL in conducts or Behaviour.BRAKES in conducts
        if is_blocked and then.condition == Holds(STOPS) and not then.has_window:
            return replace(then, condition=Outcome(STOPS_IN_TIME).condition)
        return then


def _place_of(vehicle: Details) -> Place | None:
    """Where it is measured, which for one that cuts in is ahead."""
    if vehicle["conduct"] is Behaviour.CUTS_IN:
        return AHEAD
    lane = LANES.get(vehicle["lane"] or "own", (Lane.OWN,))[0]
    return (lane, vehicle["side"] or Side.AHEAD) if vehicle.keys() & {"side", "alongside"} else None


def _event_of(vehicle: Details) -> str | None:
    if vehicle["conduct"] is Behaviour.CUTS_IN:
        return CUT_IN
    return LEADER_BRAKES if vehicle["conduct"] is Behaviour.BRAKES and is_leader(vehicle) else None
