"""A whole scenario: from its steps to a constraint and a set-up, with every problem found on the way."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from roadworthy.core.constraint import (
    ALWAYS,
    AllOf,
    Condition,
    Constraint,
    Holds,
    Not,
    RunRequirement,
    Then,
    parts,
)
from roadworthy.core.domain import Domain, Size
from roadworthy.core.errors import RoadworthyError, located
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, Actor, Stage
from roadworthy.language.aftermath import covering_aftermath
from roadworthy.language.ambiguity import check_target, check_then, check_trigger
from roadworthy.language.choice import Choice
from roadworthy.language.context import standing_alone
from roadworthy.language.fault_steps import OCCLUSION, TRAFFIC_BEHIND
from roadworthy.language.grammar import Grammar
from roadworthy.language.junction_lines import named_by_approach
from roadworthy.language.notes import completed
from roadworthy.language.placement import (
    NO_LANE_AT_JUNCTION,
    check_junction_only,
    find_leader,
    place_agent,
    place_vehicle,
)
from roadworthy.language.reactions import read_reaction
from roadworthy.language.road_steps import KIND_OF_ROAD
from roadworthy.language.setup_ambiguity import check_likeness, check_placed, check_referent, check_staged_range
from roadworthy.language.setup_text import marked, plain
from roadworthy.language.stage_lines import USUAL_START, StartLine, VehicleLine
from roadworthy.language.staged_whens import with_setup_given
from roadworthy.language.texts import ScenarioText, StepText
from roadworthy.language.two_thens import split_then
from roadworthy.language.vacuity import CANNOT_FAIL, check_avoidable, check_lasting, check_requirement
from roadworthy.language.wording.obligation import ALL_ALONG
from roadworthy.language.words import split_words
from roadworthy.monitoring.logic import can_hold
from roadworthy.monitoring.shield_terms import ASSUMED
from roadworthy.monitoring.vocabulary import Kind, Vocabulary, terms_of

__all__ = ["Scenario", "ScenarioText", "Stated", "StepText", "understand"]

MAY_NOT_OCCUR = "may-not-occur"
DRAFT = "draft"
ENFORCED = "enforced"
_JUNCTION_ROADS = ("merge", "roundabout", "intersection")  # how their ids start
_ALL_ALONG = re.compile(rf"\b(?:{ALL_ALONG})\b")
_IN_A_LANE = re.compile(r"the agent (?:is|drives|is driving) (?:in|on) (?:lane #(\S+)|the \S+ lane)")


@dataclass(frozen=True)
class Stated:
    """A value from a set-up step, and where that stands."""

    value: Any
    where: str
    source: int


@dataclass
class Scenario:
    text: ScenarioText
    constraint: Constraint = Constraint(ALWAYS, ALWAYS, ())  # noqa: RUF009 (it is frozen)
    trigger_steps: list[StepText] = field(default_factory=list)  # the Givens and Whens that set nothing up
    then_steps: list[StepText] = field(
        default_factory=list
    )  # one for each of the constraint's Thens; two can share a line
    setup: dict[tuple[str, str], Stated] = field(default_factory=dict)  # by topic and name
    problems: list[RoadworthyError] = field(default_factory=list)
    meaning: list[str] = field(
        default_factory=list
    )  # the constraint in plain words, whatever the agent, road or spelling
    lane_is_stated: bool = False  # the one in which the agent starts

    def stated(self, topic: str) -> Stated | None:
        return self.setup.get((topic, ""))

    def named(self, topic: str) -> dict[str, Stated]:
        return {name: stated for (kind, name), stated in self.setup.items() if kind == topic}

    @property
    def is_enforced(self) -> bool:
        return ENFORCED in map(str.casefold, self.text.tags)

    def for_any_agent(self) -> "Scenario":
        return replace(self, setup={key: stated for key, stated in self.setup.items() if key[0] != "agent"})

    @property
    def actors(self) -> tuple[Actor, ...]:
        traffic = self.setup.get(("stage", "the traffic"))
        return traffic.value if traffic else ()

    @property
    def stage(self) -> Stage | None:
        return self.stage_by_name()

    def stage_by_name(self, default_road: str = "") -> Stage | None:
        """As far as the name of the road tells, which takes no import of highway-env."""
        named = self.stated("road")
        return self.stage_on(has_junction=(named.value if named else default_road).startswith(_JUNCTION_ROADS))

    def stage_on(self, *, has_junction: bool) -> Stage | None:
        """A table of traffic replaces the random traffic, unless the scenario asks for both."""
        stated, actors = self.named("stage"), self.actors
        if not stated:
            return None
        values = {name: one.value for name, one in stated.items()}
        start, random_traffic = values.get("the start"), values.get("random traffic", not actors)
        only_the_agent = not (actors or self.lane_is_stated) and (start or not random_traffic)
        if any(one.approach for one in actors) or (has_junction and only_the_agent):
            agent = Actor(AGENT, ZERO, start.speed if start else ZERO)
            return Stage(agent, actors, random_traffic, at_junction=True, usual_speed=start is None)
        if start is None:
            example = "at 8 m/s" if has_junction and not actors else "in lane 1 at 25 m/s"
            message = f'A staged situation needs a start. Add a step like "Given the agent starts {example}".'
            if not actors and not has_junction:
                message += " Off the highways and junctions, state the number of vehicles in the road settings instead."
            raise RoadworthyError(message, next(iter(stated.values())).where)
        return Stage(start, actors, random_traffic)

    @property
    def domain(self) -> Domain:
        faults = self.named("fault")
        sizes = [pair for stated in faults.values() for pair in stated.value]
        return Domain(
            settings=self._ranges("setting"),
            parameters=self._ranges("parameter"),
            faults=tuple(sorted(sizes, key=lambda pair: pair[0].name)),
            occlusion=OCCLUSION in faults,
            traffic_behind=TRAFFIC_BEHIND in faults,
        )

    def where_of(self, size: Size) -> str:
        """The step that states this size, or else the scenario."""
        return next((one.where for one in self.named("fault").values() if size in dict(one.value)), self.text.where)

    def _ranges(self, topic: str) -> tuple[tuple[str, Span], ...]:
        return tuple(
            sorted((name, one.value) for name, one in self.named(topic).items() if isinstance(one.value, Span))
        )

    def idle_parameters(self, vocabulary: Vocabulary) -> dict[str, Stated]:
        """Those that it sets, and neither its steps nor a shield read."""
        read = [term.parameters for term in terms_of(AllOf(tuple(self.constraint.parts)), vocabulary)]
        return {
            name: stated
            for name, stated in self.named("parameter").items()
            if name not in ASSUMED and not any(names is None or name in names for names in read)
        }

    def where(self, step: StepText) -> str:
        return f"{self.text.file}:{step.line}"


def understand(text: ScenarioText, grammar: Grammar) -> Scenario:
    """The constraint of the result is only usable if it has no problems."""
    return _Reader(text, grammar).read()


class _Reader:
    def __init__(self, text: ScenarioText, grammar: Grammar) -> None:
        self._grammar = grammar
        self._scenario = Scenario(text)
        self._steps = with_setup_given(standing_alone(completed(text.steps, grammar), grammar), grammar)
        self._triggers: dict[str, list[Condition]] = {"given": [], "when": []}
        self._thens: list[Then] = []
        self._settling = 0.0
        self._vehicles: list[Stated] = []  # those staged in one line each

    def read(self) -> Scenario:
        scenario, text = self._scenario, self._scenario.text
        after_then = False
        for step in self._steps:
            try:
                with located(scenario.where(step)):
                    self._read_step(step, after_then)
            except RoadworthyError as error:
                scenario.problems.append(error)
            after_then |= step.clause == "then"
        try:
            self._choose_road()
            self._place_stage()
        except RoadworthyError as error:
            scenario.problems.append(error)
            scenario.setup = {key: stated for key, stated in scenario.setup.items() if key[0] != "stage"}
        if not after_then:
            message = "The scenario has no Then, so it would check nothing. Add one that says what must hold."
            scenario.problems.append(RoadworthyError(message, text.where))
        parameters = {
            name: one.value if isinstance(one.value, Span) else Span(one.value, one.value)
            for name, one in sorted(scenario.named("parameter").items())
        }
        scenario.constraint = Constraint(
            given=AllOf(tuple(self._triggers["given"])),
            when=AllOf(tuple(self._triggers["when"])),
            thens=tuple(self._thens),
            parameters=tuple((name, span.low) for name, span in parameters.items()),
            may_not_occur=MAY_NOT_OCCUR in map(str.casefold, text.tags),
        )
        scenario.meaning += [
            f"{name} is {span.written() if span.is_range else format(span.low, 'g')}"
            for name, span in parameters.items()
        ]
        if scenario.constraint.may_not_occur:
            scenario.meaning.append(f"@{MAY_NOT_OCCUR}")
        if scenario.constraint.may_not_occur and not scenario.problems:
            try:
                check_avoidable(scenario.constraint.when, self._grammar.vocabulary)
            except RoadworthyError as error:
                scenario.problems.append(RoadworthyError(error.message, text.where))
        if DRAFT in map(str.casefold, text.tags):
            message = f"This scenario is a draft, which cannot pass. Write its steps, then remove @{DRAFT}."
            scenario.problems.append(RoadworthyError(message, text.where))
        return scenario

    def _read_step(self, step: StepText, after_then: bool) -> None:
        if after_then and step.clause != "then":
            raise RoadworthyError(
                f"A {step.clause.capitalize()} cannot follow a Then. Move it up, or start a new scenario."
            )
        if step.clause != "then":
            check_referent(step.text, [other.text for other in self._steps[: self._steps.index(step)]])
        if choices := self._grammar.setup(step.text, step.table, step.clause == "given"):
            if step.clause != "given":
                raise RoadworthyError("A set-up step must be a Given. Move it above the When.")
            for choice in choices:
                self._settle(choice, step)
        elif step.clause == "then":
            self._read_then(step)
        else:
            condition, settling = self._read_trigger(step)
            before = AllOf((*self._triggers["given"], *self._triggers["when"]))
            check_trigger(step, condition, before, self._grammar.vocabulary)
            self._add_trigger(condition, settling, step.clause)
            self._scenario.trigger_steps.append(step)
        if not choices:
            self._scenario.meaning.append(" ".join((step.clause, *split_words(step.text))))
        if step.table and not choices:
            raise RoadworthyError("This step takes no table, so the table would be ignored. Remove it.")

    def _read_trigger(self, step: StepText) -> tuple[Condition, float]:
        try:
            return self._grammar.trigger(step.text)
        except RoadworthyError:
            if step.clause == "when" and self._grammar.setup(step.text, None):
                raise RoadworthyError(
                    'This sets the situation up. Write it with "Given". A When is a condition, such as "the vehicle '
                    'ahead brakes" or "the speed is at least 20 m/s".'
                ) from None
            raise

    def _read_then(self, step: StepText) -> None:
        is_alone = all(other.clause == "given" or other is step for other in self._steps)
        when, then = read_reaction(step.text, self._grammar, is_alone=is_alone) or (None, step.text)
        if when:
            if not is_alone:
                raise RoadworthyError(
                    "This Then has a trigger of its own, which would mix with the other Whens and Thens. "
                    f'Give it a scenario of its own: "When {when}", "Then {then}".'
                )
            self._add_trigger(*self._grammar.trigger(when), "when")
            self._scenario.trigger_steps.append(replace(step, clause="when", text=when, keyword="When"))
        for part in split_then(then) if not when and self._grammar.is_unknown(then, "then") else [then]:
            self._add_then(self._grammar.then(part), replace(step, text=part))

    def _settle(self, choice: Choice, step: StepText) -> None:
        """A scenario overrides its Background, but nothing may contradict its own neighbours."""
        where = f"{self._scenario.text.file}:{choice.line or step.line}"
        if choice.topic == "vehicle":
            check_likeness(step.text, [one.value for one in self._vehicles])
            self._vehicles.append(Stated(choice.value, where, step.source))
            return
        if choice.topic == "conduct":
            with located(where):
                place = find_leader([one.value for one in self._vehicles])
            leader = self._vehicles[place]
            self._vehicles[place] = replace(leader, value=replace(leader.value, conduct=choice.value))
            return
        earlier = self._scenario.setup.get((choice.topic, choice.name))
        if earlier and earlier.source == step.source and earlier.value != choice.value:
            raise RoadworthyError(
                f"{choice.name or 'The ' + choice.topic} is already set at {earlier.where}. Keep one of the two, "
                "or use a Scenario Outline to try both.",
                where,
            )
        self._scenario.setup[choice.topic, choice.name] = Stated(choice.value, where, step.source)

    def _choose_road(self) -> None:
        """A step such as "a roundabout" does, unless another names one of that kind."""
        setup = self._scenario.setup
        if kind := setup.pop((KIND_OF_ROAD, ""), None):
            road = setup.setdefault(("road", ""), replace(kind, value=f"{kind.value}-v0"))
            if not road.value.startswith(kind.value):
                raise RoadworthyError(f'The road is "{road.value}", at {road.where}. Keep one of the two.', kind.where)

    def _place_stage(self) -> None:
        """Steps in one line name lanes by the agent's and the road's, which a later step may state."""
        setup = self._scenario.setup
        lanes = stated.value if (stated := setup.get(("setting", "lanes_count"))) else None
        if start := setup.get(("stage", "the start")):
            self._scenario.lane_is_stated = start.value.lane is not None
        in_lines = [one.value for one in self._vehicles]
        if any(isinstance(one, Actor) and one.approach for one in (*self._scenario.actors, *in_lines)):
            self._place_at_junction()
            return
        if self._vehicles:
            givens = [step for step in self._scenario.trigger_steps if step.clause == "given"]
            for step, condition in zip(givens, self._triggers["given"], strict=True):
                with located(self._scenario.where(step)):
                    check_staged_range(step.text, condition, has_start=start is not None)
            setup.setdefault(("stage", "the start"), replace(self._vehicles[0], value=USUAL_START))
        start = setup.get(("stage", "the start"))
        if start is None:
            return
        agent = start.value
        if isinstance(agent, StartLine):
            with located(start.where):
                agent = place_agent(agent, lanes)
            if start.value.lane is None:
                self._refuse_lane_condition(agent.lane)
            setup["stage", "the start"] = replace(start, value=agent)
        for line in self._vehicles:
            others = traffic.value if (traffic := setup.get(("stage", "the traffic"))) else ()
            with located(line.where):
                actors = (*others, place_vehicle(line.value, agent, lanes, others))
                text = next(step.text for step in self._steps if self._scenario.where(step) == line.where)
                check_placed(text, actors[-1], agent, start.value.lane, lanes)
            setup["stage", "the traffic"] = replace(line, value=actors)

    def _place_at_junction(self) -> None:
        scenario, setup = self._scenario, self._scenario.setup
        if table := setup.get(("stage", "the traffic")):
            with located(table.where):
                check_junction_only(table.value)
        for line in self._vehicles:
            with located(line.where):
                if isinstance(line.value, Actor):
                    actor = named_by_approach(line.value, scenario.actors)
                else:
                    actor = place_vehicle(line.value, place_agent(USUAL_START, None), None, scenario.actors)
                check_junction_only([actor])
            setup["stage", "the traffic"] = replace(line, value=(*scenario.actors, actor))
        if start := setup.get(("stage", "the start")):
            if scenario.lane_is_stated:
                raise RoadworthyError(NO_LANE_AT_JUNCTION, start.where)
            setup["stage", "the start"] = replace(start, value=Actor(AGENT, ZERO, start.value.speed))
        for step in scenario.trigger_steps:
            if step.clause == "given" and _IN_A_LANE.fullmatch(marked(step.text)):
                raise RoadworthyError(
                    "This is a condition, and places nothing: at a junction the agent starts where the road puts it. "
                    'Write it with "When", or leave it out.',
                    scenario.where(step),
                )

    def _refuse_lane_condition(self, usual: Span) -> None:
        """It would seem to place the agent, and only select the decisions after it has driven there."""
        for step in self._scenario.trigger_steps:
            named = _IN_A_LANE.fullmatch(marked(step.text))
            if step.clause == "given" and named and named[1] != usual.written():
                raise RoadworthyError(
                    f"This is a condition, and the stage would start the agent in lane {usual.written()}. "
                    'Say where it starts, as in "Given the agent starts in lane 0 at 25 m/s".',
                    self._scenario.where(step),
                )

    def _add_trigger(self, condition: Condition, settling: float, clause: str) -> None:
        vocabulary = self._grammar.vocabulary
        together = [*self._triggers[clause], condition]
        if clause == "when":
            together.append(self._as_seen_by_when(AllOf(tuple(self._triggers["given"]))))
        if not can_hold(AllOf(tuple(together)), vocabulary):
            company = " together with the steps before it" if can_hold(condition, vocabulary) else ""
            raise RoadworthyError(
                f"This {clause.capitalize()} can never hold{company}, so nothing would be checked. "
                "Look at its numbers and comparisons."
            )
        self._triggers[clause].append(condition)
        self._settling = max(self._settling, settling)

    def _as_seen_by_when(self, given: AllOf) -> AllOf:
        """The Givens without events: in a Given they lie before the decision, and in a When after it."""
        facts = self._grammar.vocabulary.facts
        return AllOf(
            tuple(
                inner
                for inner in given.conditions
                if not any(isinstance(part, Holds) and facts[part.fact].kind is Kind.EVENT for part in parts(inner))
            )
        )

    def _add_then(self, then: Then, step: StepText) -> None:
        vocabulary = self._grammar.vocabulary
        trigger = AllOf((*self._triggers["given"], *self._triggers["when"]))
        if isinstance(then, RunRequirement):
            if self._settling or can_hold(Not(trigger), vocabulary):
                raise RoadworthyError(
                    "An average is taken over the whole run, so it would ignore this scenario's Given and When. "
                    "Give it a scenario of its own."
                )
            lowest = vocabulary.averages[then.average].lowest
            if then.relation.sign > 0 and lowest - then.value >= then.relation.least_margin:
                raise RoadworthyError(CANNOT_FAIL)
        else:
            then = replace(then, settling=max(then.settling, self._settling))
            then = covering_aftermath(step.text, then, trigger, vocabulary)
            check_requirement(then, trigger, vocabulary)
            if _ALL_ALONG.search(plain(step.text)):
                check_lasting(then, trigger, vocabulary)
        lines = [one.value for one in self._vehicles if isinstance(one.value, VehicleLine)]
        has_follower = any(line.lane == "own" and not line.is_leader for line in lines)
        check_then(step.text, then, trigger, vocabulary, has_follower=has_follower)
        start = self._scenario.setup.get(("stage", "the start"))
        check_target(step.text, then, trigger, start.value.speed if start else ZERO, vocabulary)
        self._thens.append(then)
        self._scenario.then_steps.append(step)
