"""A whole scenario, as it was understood: its constraint, its set-up and its problems."""

from dataclasses import dataclass, field, replace
from typing import Any

from roadworthy.core.constraint import ALWAYS, AllOf, Constraint
from roadworthy.core.domain import Domain, Size
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.parameters import ZERO, Span
from roadworthy.core.stage import AGENT, Actor, Stage
from roadworthy.language.meanings.setup import OCCLUSION, TRAFFIC_BEHIND
from roadworthy.language.scenarios.texts import ScenarioText, StepText
from roadworthy.monitoring.terms.shield import ASSUMED
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.vocabulary import Vocabulary, terms_of

MAY_NOT_OCCUR = "may-not-occur"
DRAFT = "draft"
ENFORCED = "enforced"
_JUNCTION_ROADS = ("merge", "roundabout", "intersection")  # how their ids start


@dataclass(frozen=True)
class Stated:
    """A value from a set-up step, and where that stands."""

    value: Any
    where: str
    source: int


@dataclass
class Scenario:
    text: ScenarioText
    vocabulary: Vocabulary = STANDARD
    constraint: Constraint = Constraint(ALWAYS, ALWAYS, ())  # noqa: RUF009 (it is frozen)
    trigger_steps: list[StepText] = field(default_factory=list)  # the Givens and Whens that set nothing up
    then_steps: list[StepText] = field(default_factory=list)  # one for each Then; two can share a line
    setup: dict[tuple[str, str], Stated] = field(default_factory=dict)  # by topic and name
    problems: list[RoadworthyError] = field(default_factory=list)
    meaning: list[str] = field(default_factory=list)  # the words of the constraint, by which two runs are paired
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

    def idle_parameters(self) -> dict[str, Stated]:
        """Those that it sets, and neither its steps nor a shield read."""
        read = [term.parameters for term in terms_of(AllOf(tuple(self.constraint.parts)), self.vocabulary)]
        return {
            name: stated
            for name, stated in self.named("parameter").items()
            if name not in ASSUMED and not any(names is None or name in names for names in read)
        }

    def where(self, step: StepText) -> str:
        return f"{self.text.file}:{step.line}"
