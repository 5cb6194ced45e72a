"""Everything that a run will do, settled before anything is simulated."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from roadworthy.agents.agent import Agent, load_agent
from roadworthy.agents.card import is_of_another, statistics_beside
from roadworthy.agents.discovery import Source, agent_names, find_agents
from roadworthy.agents.function import Function
from roadworthy.core.constraint import Constraint
from roadworthy.core.domain import UNLIMITED_GRIP
from roadworthy.core.errors import Problems, RoadworthyError, located
from roadworthy.core.policy import Policy
from roadworthy.core.sources import noting_sources, with_imports
from roadworthy.evaluation.applicability import (
    Dimensions,
    check_times,
    episodes_asked,
    meaningless_phrase,
    unbounded,
    unsettleable,
)
from roadworthy.evaluation.fault_checks import (
    judges_comfort_without_friction,
    rounded_delays,
    unreached_fault,
    unseen_ghost,
)
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.roads import choose_road
from roadworthy.evaluation.stage_checks import harmless_actors
from roadworthy.language.scenario import Scenario
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.simulation.compiled.engine import uncovered
from roadworthy.simulation.engine import HIGHWAY_ENV
from roadworthy.simulation.engines import choose_engine
from roadworthy.simulation.road import Road


@dataclass(eq=False)
class AgentRun:
    """One agent on one road. Its episodes are driven once, for all its constraints."""

    agent: Agent
    road: Road
    policy: Policy
    engine: str
    constraints: list[Constraint] = field(default_factory=list)
    least_episodes: int = 0
    fixed: bool = False  # nothing in the stage or the agent is drawn from the seed, unless a function does so


@dataclass(frozen=True, eq=False)
class Check:
    """One scenario for one agent."""

    scenario: Scenario
    run: AgentRun
    problem: RoadworthyError | None = None  # why this agent cannot be judged on it


@dataclass
class Plan:
    options: Options
    vocabulary: Vocabulary
    checks: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know, though it stops nothing
    problems: list[RoadworthyError] = field(default_factory=list)  # any one of them stops the run
    code: set[Path] = field(default_factory=set)  # the user's files that loading the agents and their code took

    @property
    def runs(self) -> list[AgentRun]:
        return list(dict.fromkeys(check.run for check in self.checks))

    def insist(self) -> None:
        """Raises the problems, even those that concern a single check."""
        if problems := [*self.problems, *(check.problem for check in self.checks if check.problem)]:
            raise Problems(problems)

    def code_files(self) -> list[Path]:
        """The user's own files that driving needs."""
        functions = [one.agent.source.module for one in self.runs if isinstance(one.agent.source, Function)]
        return [
            Path(entry) for entry in dict.fromkeys([*self.options.code.entries, *functions]) if entry.endswith(".py")
        ]

    def outline(self) -> str:
        """One line on what is about to run."""
        runs, options = self.runs, self.options
        scenarios, agents = (len({id(check.scenario) for check in self.checks}), len({one.agent for one in runs}))
        roads = ", ".join(dict.fromkeys(one.road.id for one in runs))
        engines = " and ".join(dict.fromkeys(one.engine for one in runs))
        most = " or ".join(
            dict.fromkeys("1" if one.fixed else f"{options.analyses(one.least_episodes)[-1]:,}" for one in runs)
        )
        episodes = f"{most} episodes" if options.episodes else f"episodes until settled (at most {most})"
        seed = f"the fresh seed {options.seed}" if options.fresh_seed else f"seed {options.seed}"
        sampled = ", with sampled actions" if options.sampled else ""
        who = f"Scenarios: {scenarios}. Agents: {agents}{sampled}."
        return f"{who} Road: {roads}, {episodes} from {seed}. Engine: {engines}."

    def not_run_for(self, scenario: Scenario) -> list[str]:
        """The agents that it applies to, and that this plan does not check it for."""
        agents = dict.fromkeys(one.agent for one in self.runs)
        checked = {check.run.agent for check in self.checks if check.scenario.text is scenario.text}
        applies: Container[Source | None] = [agent.source for agent in agents]
        if scenario.stated("agent"):
            with suppress(RoadworthyError):  # if it names none that exists, it may have meant any
                applies = _sources(scenario, Options())
        return [agent.name for agent in agents if agent not in checked and agent.source in applies]

    def notify(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except RoadworthyError as error:
            if str(error) not in map(str, self.problems):
                self.problems.append(error)


def make_plan(
    scenarios: Sequence[Scenario], options: Options, vocabulary: Vocabulary, agents: Sequence[Agent] = ()
) -> Plan:
    """`agents` that are already loaded take the place of those that the options and the scenarios name."""
    plan = Plan(options, vocabulary)
    with noting_sources(plan.code):
        options.code.load()
    plan.code |= with_imports(options.code.files())
    drivers = [agents] * len(scenarios) if agents else _named_agents(scenarios, plan)
    if plan.problems:
        return plan
    runs: dict[tuple[Agent, Road], AgentRun] = {}
    for scenario, found in zip(scenarios, drivers, strict=True):
        for agent in found:
            for note in agent.notes:
                plan.notify(note)
            if unstated := _unstated_statistics(agent):
                plan.notify(f"{unstated} lies beside {agent.name}, but is not used: its card states no vec_normalize.")
            with plan.collecting():
                road = choose_road(scenario, agent, options.road, plan.notify)
                if (agent, road) not in runs:
                    runs[agent, road] = _start_run(agent, road, options, plan)
                plan.checks.append(_join_run(scenario, runs[agent, road], vocabulary))
    for check in plan.checks:
        scenario, run = check.scenario, check.run
        if judges_comfort_without_friction(scenario, run.road, vocabulary):
            plan.notify(f"{scenario.text.where}: {UNLIMITED_GRIP}")
        for note in (*rounded_delays(scenario, run.road), *harmless_actors(scenario, run.road)):
            plan.notify(note)
        _check_ghosts(check, plan)
        too_few = unsettleable(scenario, options, run.least_episodes, Dimensions.of(run.road), vocabulary)
        for warning in unbounded(scenario) if run.fixed else too_few:
            plan.notify(str(warning))
    return plan


def _check_ghosts(check: Check, plan: Plan) -> None:
    """One episode is a replay, and a run that goes on until it is settled may stop at its first analysis."""
    analyses = plan.options.analyses(check.run.least_episodes)
    with plan.collecting():
        if analyses[-1] > 1 and (problem := unseen_ghost(check.scenario, check.run.road, analyses[-1])):
            raise problem
        if warning := unseen_ghost(check.scenario, check.run.road, analyses[0]):
            plan.notify(str(warning))


def _named_agents(scenarios: Sequence[Scenario], plan: Plan) -> list[Sequence[Agent]]:
    """For each scenario."""
    sources: list[list[Source]] = []
    for scenario in scenarios:
        with plan.collecting():
            sources.append(_sources(scenario, plan.options))
    agents: dict[Source, Agent] = {}
    for source, name in agent_names(source for found in sources for source in found).items():
        with plan.collecting():
            if isinstance(source, Function):
                with noting_sources(plan.code):
                    source.load()
                plan.code |= with_imports([source.file])
            agents[source] = load_agent(source, name)
    return [] if plan.problems else [[agents[source] for source in found] for found in sources]


def _unstated_statistics(agent: Agent) -> str | None:
    """An off-policy model that was loaded and saved again may no longer show that it was trained with them."""
    if not isinstance(agent.source, Path) or (agent.card and agent.card.vec_normalize is not None):
        return None
    return next((path.name for path in statistics_beside(agent.source) if not is_of_another(path, agent.source)), None)


def _sources(scenario: Scenario, options: Options) -> list[Source]:
    if named := scenario.stated("agent"):
        with located(named.where):
            return find_agents(named.value, [Path(), Path(scenario.text.file).parent])
    with located(f"-D agents={options.agents}"):
        return find_agents(options.agents)


def _start_run(agent: Agent, road: Road, options: Options, plan: Plan) -> AgentRun:
    policy, road = agent.on(road, options.code, options.sampled)
    engine, lacking = choose_engine(road, options.engine), uncovered(road)
    if lacking and options.engine != HIGHWAY_ENV:
        plan.notify(f"{agent.name} runs on highway-env itself, since the compiled engine does not cover {lacking}.")
    draws = agent.draws_actions(options.sampled) or road.domain.is_random
    shuffles = "shuffled" in str(road.config["observation"]) and not isinstance(agent.source, str)
    return AgentRun(
        agent, road, policy, engine, fixed=bool(road.stage and road.stage.is_fixed) and not (draws or shuffles)
    )


def _join_run(scenario: Scenario, run: AgentRun, vocabulary: Vocabulary) -> Check:
    check_times(scenario, Dimensions.of(run.road))
    least_episodes = episodes_asked(scenario)
    problem = meaningless_phrase(scenario, run.road, vocabulary) or unreached_fault(scenario, run.road)
    if problem is None:
        run.least_episodes = max(run.least_episodes, least_episodes)
        if scenario.constraint not in run.constraints:
            run.constraints.append(scenario.constraint)
    return Check(scenario, run, problem)
