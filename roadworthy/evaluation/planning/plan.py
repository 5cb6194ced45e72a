"""Everything that a run will do, settled before anything is simulated."""

from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from roadworthy.agents.agent import Agent, load_agent
from roadworthy.agents.cards.card import is_of_another, statistics_beside
from roadworthy.agents.discovery import Named, Shielded, agent_names, bare, find_agents
from roadworthy.agents.function import Function
from roadworthy.agents.names import SHIELD
from roadworthy.core.constraint import Constraint
from roadworthy.core.domain import UNLIMITED_GRIP
from roadworthy.core.errors import Problems, RoadworthyError, located
from roadworthy.core.policy import Policy
from roadworthy.core.sources import noting_sources, with_imports
from roadworthy.evaluation.options import Options
from roadworthy.evaluation.planning.applicability import (
    Dimensions,
    check_times,
    episodes_asked,
    meaningless_phrase,
    unbounded,
    unsettleable,
)
from roadworthy.evaluation.planning.enforced import shield_problems, stated_assumptions
from roadworthy.evaluation.planning.enforced_rules import enforced_rule
from roadworthy.evaluation.planning.fault_checks import (
    judges_comfort_without_friction,
    rounded_delays,
    unreached_fault,
    unseen_ghost,
)
from roadworthy.evaluation.planning.roads import choose_road
from roadworthy.evaluation.planning.shielding import ShieldSetup, own_shield
from roadworthy.evaluation.planning.stage_checks import harmless_actors, unstageable
from roadworthy.evaluation.summary import EnforcedRule
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.shield.policy import ShieldedPolicy
from roadworthy.simulation.compiled.coverage import uncovered
from roadworthy.simulation.engine import HIGHWAY_ENV
from roadworthy.simulation.engines import choose_engine
from roadworthy.simulation.roads.road import Road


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
    shield: ShieldSetup | None = None
    enforced: tuple[EnforcedRule, ...] = ()  # by that shield

    @property
    def runs_own_code(self) -> bool:
        return self.agent.runs_own_code or bool(self.shield and self.shield.own)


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
        functions += [one.shield.own.module for one in self.runs if one.shield and isinstance(one.shield.own, Function)]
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
        applies: Container[Named | None] = [agent.source for agent in agents]
        if scenario.stated("agent"):
            with suppress(RoadworthyError):  # if it names none that exists, it may have meant any
                applies = _sources(scenario, Options())
        return [agent.name for agent in agents if agent not in checked and _is_among(agent, applies)]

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
    plan.problems += [problem for scenario in scenarios for problem in shield_problems(scenario, vocabulary)]
    if plan.problems:
        return plan
    usual = _own_shield(drivers, plan)
    enforced = [
        (one, found)
        for one, found in zip(scenarios, drivers, strict=True)
        if one.is_enforced and not one.stated("shield")
    ]
    runs: dict[tuple[Agent, Road, ShieldSetup | None], AgentRun] = {}
    for scenario, found in zip(scenarios, drivers, strict=True):
        own = _named_shield(scenario, found, plan) or usual
        if (scenario.is_enforced or stated_assumptions(scenario)) and (own or not any(one.shielded for one in found)):
            unread = "the shield is your own" if own else f"no agent is named with {SHIELD}"
            plan.notify(f"@enforced and the shield's assumptions have no effect in {scenario.text.file}: {unread}.")
        for agent in found:
            for note in agent.notes:
                plan.notify(note)
            its_rules = [one for one, its_agents in enforced if agent in its_agents]
            shield = ShieldSetup.of(scenario, its_rules, own) if agent.shielded else None
            if unstated := _unstated_statistics(agent):
                plan.notify(f"{unstated} lies beside {agent.name}, but is not used: its card states no vec_normalize.")
            with plan.collecting():
                road = choose_road(scenario, agent, options.road, plan.notify)
                if (agent, road, shield) not in runs:
                    runs[agent, road, shield] = _start_run(agent, road, shield, plan)
                plan.checks.append(_join_run(scenario, runs[agent, road, shield], vocabulary))
    _record_enforced(plan)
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


def _record_enforced(plan: Plan) -> None:
    guarded = [check for check in plan.checks if check.run.shield and not check.run.shield.own]
    for agent in dict.fromkeys(check.run.agent for check in guarded):
        checks = [check for check in guarded if check.run.agent == agent]
        rules = tuple(
            enforced_rule(check.scenario, [other.scenario for other in checks if other.run.road != check.run.road])
            for check in checks
            if check.scenario.is_enforced
        )
        for check in checks:
            check.run.enforced = rules
        for rule in rules:
            if rule.note:
                plan.notify(rule.note)


def _check_ghosts(check: Check, plan: Plan) -> None:
    """One episode is a replay, and a run that goes on until it is settled may stop at its first analysis."""
    analyses = plan.options.analyses(check.run.least_episodes)
    with plan.collecting():
        if analyses[-1] > 1 and (problem := unseen_ghost(check.scenario, check.run.road, analyses[-1])):
            raise problem
        if warning := unseen_ghost(check.scenario, check.run.road, analyses[0]):
            plan.notify(str(warning))


def _is_among(agent: Agent, named: Container[Named | None]) -> bool:
    """What is asked of an agent is also asked of it behind a shield."""
    return agent.source in named or (agent.shielded and agent.source is not None and Shielded(agent.source) in named)


def _own_shield(drivers: Sequence[Sequence[Agent]], plan: Plan) -> Function | None:
    if spelling := plan.options.shield:
        with plan.collecting(), located(f"-D shield={spelling}"):
            if not any(agent.shielded for found in drivers for agent in found):
                raise RoadworthyError(
                    f"No agent is behind a shield, so this would have no effect. Add {SHIELD} to one."
                )
            return _load_shield(spelling, Path(), plan)
    return None


def _named_shield(scenario: Scenario, agents: Sequence[Agent], plan: Plan) -> Function | None:
    if named := scenario.stated("shield"):
        if not any(agent.shielded for agent in agents):
            plan.notify(f"{named.where}: This shield has no effect: no agent is named with {SHIELD}.")
        elif plan.options.shield not in ("", named.value):
            plan.notify(f"{named.where}: This shield takes the place of -D shield={plan.options.shield}.")
        with plan.collecting(), located(named.where):
            return _load_shield(named.value, Path(scenario.text.file).parent, plan)
    return None


def _load_shield(spelling: str, folder: Path, plan: Plan) -> Function:
    with noting_sources(plan.code):
        function = own_shield(spelling, folder)
    plan.code |= with_imports([function.file])
    return function


def _named_agents(scenarios: Sequence[Scenario], plan: Plan) -> list[Sequence[Agent]]:
    """For each scenario."""
    sources: list[list[Named]] = []
    for scenario in scenarios:
        with plan.collecting():
            sources.append(_sources(scenario, plan.options))
    agents: dict[Named, Agent] = {}
    for source, name in agent_names(source for found in sources for source in found).items():
        with plan.collecting():
            if isinstance(function := bare(source), Function):
                with noting_sources(plan.code):
                    function.load()
                plan.code |= with_imports([function.file])
            agents[source] = load_agent(source, name)
    return [] if plan.problems else [[agents[source] for source in found] for found in sources]


def _unstated_statistics(agent: Agent) -> str | None:
    """An off-policy model that was loaded and saved again may no longer show that it was trained with them."""
    if not isinstance(agent.source, Path) or (agent.card and agent.card.vec_normalize is not None):
        return None
    return next((path.name for path in statistics_beside(agent.source) if not is_of_another(path, agent.source)), None)


def _sources(scenario: Scenario, options: Options) -> list[Named]:
    if named := scenario.stated("agent"):
        with located(named.where):
            return find_agents(named.value, [Path(), Path(scenario.text.file).parent])
    with located(f"-D agents={options.agents}"):
        return find_agents(options.agents)


def _start_run(agent: Agent, road: Road, shield: ShieldSetup | None, plan: Plan) -> AgentRun:
    options = plan.options
    policy, road = agent.on(road, options.code, options.sampled)
    if shield:
        with located(agent.spelling):
            policy, road = ShieldedPolicy(policy, shield.on(road, plan.vocabulary)), replace(road, guarded=True)
    engine, lacking = choose_engine(road, options.engine), uncovered(road)
    if lacking and options.engine != HIGHWAY_ENV:
        plan.notify(f"{agent.name} runs on highway-env itself, since the compiled engine does not cover {lacking}.")
    draws = agent.draws_actions(options.sampled) or road.domain.is_random
    shuffles = "shuffled" in str(road.config["observation"]) and not isinstance(agent.source, str)
    fixed = road.is_fixed_point and not (draws or shuffles)
    return AgentRun(agent, road, policy, engine, fixed=fixed, shield=shield)


def _join_run(scenario: Scenario, run: AgentRun, vocabulary: Vocabulary) -> Check:
    check_times(scenario, Dimensions.of(run.road))
    least_episodes = episodes_asked(scenario)
    problem = meaningless_phrase(scenario, run.road, vocabulary, run.agent.shielded)
    problem = problem or unreached_fault(scenario, run.road) or unstageable(scenario, run.road)
    if problem is None:
        run.least_episodes = max(run.least_episodes, least_episodes)
        if scenario.constraint not in run.constraints:
            run.constraints.append(scenario.constraint)
    return Check(scenario, run, problem)
