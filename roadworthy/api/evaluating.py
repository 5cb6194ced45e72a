"""`roadworthy.evaluate` and `roadworthy.load_agent`."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from roadworthy.agents.agent import Agent
from roadworthy.agents.code import Code
from roadworthy.agents.discovery import Shielded, agent_names, bare, find_agents
from roadworthy.agents.function import Function
from roadworthy.agents.in_memory import agent_from
from roadworthy.agents.loaded import LoadedAgent, load
from roadworthy.agents.names import SHIELD
from roadworthy.api.evaluation_result import EvaluationResult
from roadworthy.api.keywords import errors_with_keywords, with_keywords
from roadworthy.api.session import plan_run, record_results
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.isolation import generators_preserved
from roadworthy.core.sources import digests, noting_sources, with_imports
from roadworthy.evaluation.options import read_options
from roadworthy.evaluation.running.evaluation import Evaluation, unwatched
from roadworthy.language.features.project import Features, FeatureSource, read_features
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.reporting.publishing import Run, could_not_start, publish
from roadworthy.reporting.terminal import make_console, progress

PathLike = str | os.PathLike[str]


def evaluate(
    agent: object,
    features: FeatureSource = "features",
    *,
    episodes: int | Literal["auto"] = 1_000,
    seed: int | Literal["fresh"] = 0,
    road: str = "highway-v0",
    card: Mapping[str, Any] | PathLike | None = None,
    name: str | None = None,
    batched: bool = False,
    shield: bool | str = False,
    quantities: Iterable[Quantity] = (),
    max_episodes: int = 1_000_000,
    engine: Literal["auto", "compiled", "highway-env"] = "auto",
    actions: Literal["greedy", "sampled"] = "greedy",
    code: PathLike | Sequence[PathLike] = "",
    workers: int = 1,
    scheduler: str | None = None,
    hazards: PathLike | None = None,
    evidence: bool | str = True,
    episode_table: PathLike | None = None,
    out: PathLike | None = None,
    verbose: bool = False,
) -> EvaluationResult:
    """Drive an agent through the scenarios, as behave would. What stops behave raises a RoadworthyError.

    Args:
        agent: a model file, folder or baseline as for `-D agents`; a Stable-Baselines3 model, a torch module, its
            state_dict or a callable; or a list of these, or a dictionary of them by name. It takes the place of
            any that a scenario names.
        features: feature files, folders or Gherkin text; one, or a list.
        card: what the agent was trained with, as a dictionary or a file.
        name: under which the agent is reported.
        batched: a callable takes a batch of observations, and not one.
        shield: put every agent behind the shield, or behind your own "FILE.py:NAME".
        quantities: functions decorated with `roadworthy.quantity`.
        out: a folder in which to save the result as a run.
        verbose: print progress and findings.

    The other keywords are the `-D` settings of the same names.
    """
    settings = {
        "episodes": episodes,
        "seed": seed,
        "road": road,
        "max_episodes": max_episodes,
        "engine": engine,
        "actions": actions,
        "code": code,
        "workers": workers,
        "evidence": evidence,
    }
    optional = {"scheduler": scheduler, "hazards": hazards, "episode_table": episode_table, "out": out}
    if not isinstance(shield, bool):
        optional["shield"] = str(shield)
    run = Run(read_options(settings | {key: value for key, value in optional.items() if value is not None}, mark=""))
    try:
        with generators_preserved(), errors_with_keywords():
            read = read_features(features, quantities)
            result = evaluate_agents(_agents(agent, name, card, batched, bool(shield), run), read, run, verbose)
    except RoadworthyError as error:
        if out is not None:  # an earlier pass there must not stand for this evaluation
            with suppress(RoadworthyError):
                publish(replace(run, results=[could_not_start(str(error))]))
        raise
    if out is not None:
        result.save(out)
    if verbose:
        make_console(sys.stdout).print(str(result), soft_wrap=True)
    return result


def evaluate_agents(agents: Sequence[Agent], features: Features, run: Run, verbose: bool = False) -> EvaluationResult:
    plan = plan_run(run, features, agents)
    plan.notes = [with_keywords(note) for note in plan.notes]
    with Evaluation(plan, progress if verbose else unwatched, keep_episodes=True) as evaluation:
        results = [replace(one, error=with_keywords(one.error)) if one.error else one for one in evaluation.results()]
        record_results(run, evaluation, results)
    assert evaluation.episodes
    return EvaluationResult(run, plan, evaluation.episodes)


def load_agent(agent: PathLike, *, card: Mapping[str, Any] | PathLike | None = None, code: str = "") -> LoadedAgent:
    """A model file or baseline, to call on observations or to evaluate. No code from the file is run."""
    if str(agent).strip().casefold().endswith(SHIELD):
        raise RoadworthyError("A shield needs more than the observation. Use ShieldWrapper, or evaluate(shield=True).")
    with generators_preserved(), errors_with_keywords():
        return load(agent, card=_card(card), code=code)


def _card(card: Mapping[str, Any] | PathLike | None) -> Mapping[str, Any] | Path | None:
    return Path(card) if isinstance(card, str | os.PathLike) else card


def _agents(
    given: object, name: str | None, card: Mapping[str, Any] | PathLike | None, batched: bool, shielded: bool, run: Run
) -> list[Agent]:
    named: list[tuple[str | None, object]] = [(name, given)]
    if isinstance(given, list | tuple):
        named = [(name, one) for one in given]
    elif isinstance(given, Mapping) and not any(hasattr(value, "dtype") for value in given.values()):
        named = [(str(key), one) for key, one in given.items()]
    loaded = [entry for _, one in named if isinstance(one, LoadedAgent) for entry in one.code.entries]
    run.options = run.options.but(code=Code(tuple(dict.fromkeys([*run.options.code.entries, *loaded]))))
    found = {
        place: find_agents(os.fspath(one)) for place, (_, one) in enumerate(named) if isinstance(one, str | os.PathLike)
    }
    usual_names = agent_names(source for sources in found.values() for source in sources)
    agents, code = [], set[Path]()
    with noting_sources(code):
        run.options.code.load()
        for function in (source for source in map(bare, usual_names) if isinstance(source, Function)):
            function.load()
    for place, (own_name, one) in enumerate(named):
        for entry in found.get(place, [one]):
            source = entry.source if isinstance(entry, Shielded) else entry
            label = own_name or (usual_names[entry] if place in found else None)  # type: ignore[index]
            if own_name and len(found.get(place, ())) > 1:
                label = f"{own_name}/{agent_names(found[place])[entry]}"  # type: ignore[index]
            spelled = f"{source.module}:{source.name}" if isinstance(source, Function) else source
            agent = agent_from(spelled, name=label, card=_card(card), batched=batched, code=run.options.code)
            agents.append(agent.behind_shield() if shielded or isinstance(entry, Shielded) else agent)
    code |= with_imports(source.file for source in map(bare, usual_names) if isinstance(source, Function))
    run.sources |= digests(code)
    names = [one.name for one in agents]
    if not names:
        raise RoadworthyError("No agent is given, so nothing would be checked.")
    if twice := next((one for one in names if names.count(one) > 1), None):
        raise RoadworthyError(f'Two agents are called "{twice}". Give a dictionary of them by name.')
    return agents
