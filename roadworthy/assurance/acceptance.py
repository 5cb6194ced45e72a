"""Whether an agent is accepted. It is decided once, as a run ends, and everything that shows it reads that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from roadworthy.assurance.freshness import changes_since
from roadworthy.assurance.progress import unjudged_crawling
from roadworthy.assurance.traceability import Traceability, needs_scenarios, waivers
from roadworthy.core.files import files_in, looks_like_feature
from roadworthy.core.wording import counted
from roadworthy.evaluation.planning.enforced_rules import enforcing_in_words, rules_behind
from roadworthy.evaluation.results.explanations import unjudged_accidents
from roadworthy.evaluation.summary import Decision, NotRun, Row, Summary
from roadworthy.monitoring.verdict import Verdict

_OUTCOMES = {Verdict.FAILED: "failed", Verdict.INCONCLUSIVE: "is inconclusive", Verdict.ERROR: "ended in an error"}
_EARLIER_RULES = "An earlier release made this run, and did not record what acceptance rests on. Run behave again."
_IN_MEMORY = "It was evaluated in memory, so nothing ties this result to a file. Save it, and evaluate that."
_SEVERAL_SHIELDS = (
    "Its scenarios ran behind {} different shields, so no one shield has passed them all. "
    "State the same assumptions of the shield for every scenario."
)


def decide(
    summary: Summary, out: Path, problems: Sequence[str] = (), in_memory: Collection[str] = ()
) -> dict[str, Decision]:
    """`problems` are those of the project's features and tables that were not read or run. `in_memory` names agents."""
    traced, changes = Traceability.of_summary(summary), changes_since(summary, out, probing=False)
    decisions = {}
    for agent in summary.agents:
        rows = [row for row in summary.results if row.agent == agent]
        reasons = [*_scenarios(traced, rows, agent), *problems, *_hazards(traced, agent), *_accidents(rows)]
        if len(shields := {row.shield for row in rows if row.shield}) > 1:
            reasons.append(_SEVERAL_SHIELDS.format(len(shields)))
        reasons += [*_foreign_rules(summary, rows), *unjudged_crawling(rows)]
        if agent in in_memory:
            reasons.insert(0, _IN_MEMORY)
        decisions[agent] = _decision(summary, agent, [*changes[agent], *reasons])
    return decisions


def standing(summary: Summary, changes: Mapping[str, Sequence[str]]) -> dict[str, Decision]:
    """The decisions of a stored run, as far as they still hold after the `changes` on disk."""
    if not summary.acceptance:
        return {agent: _decision(summary, agent, [_EARLIER_RULES]) for agent in summary.agents}
    return {
        agent: _decision(summary, agent, [*changes.get(agent, []), *summary.acceptance[agent].reasons])
        for agent in summary.agents
    }


def scope(summary: Summary, agent: str) -> str:
    """What an agent's acceptance is for."""
    roads = dict.fromkeys(
        f"{row.scope} ({counted(row.collisions, 'collision')} in {counted(row.episodes, 'episode')})"
        for row in summary.results
        if row.agent == agent
    )
    sampled = ", with sampled actions" if summary.actions == "sampled" else ""
    enforcing = enforcing_in_words(row for row in summary.results if row.agent == agent)
    return "; and ".join(roads) + sampled + (f"; all behind a shield that {enforcing}" if enforcing else "")


def _decision(summary: Summary, agent: str, reasons: list[str]) -> Decision:
    exceptions = {"waivers": waivers(summary.hazards), "of_other_agents": _of_other_agents(summary, agent)}
    stated = {key: sentences for key, sentences in exceptions.items() if sentences}
    return Decision(accepted=not reasons, reasons=list(dict.fromkeys(reasons)), **stated)


def _of_other_agents(summary: Summary, agent: str) -> list[str]:
    own: list[Row | NotRun] = [row for row in summary.results if row.agent == agent]
    own += [one for one in summary.not_run if agent in one.agents]
    its_own = {(one.file, one.line) for one in own}
    every: list[Row | NotRun] = [*summary.results, *summary.not_run]
    others = (one for one in every if (one.file, one.line) not in its_own)
    return list(
        dict.fromkeys(f'"{one.title}" ({one.file}:{one.line}) names another agent, and was not run.' for one in others)
    )


def _scenarios(traced: Traceability, rows: Sequence[Row], agent: str) -> Iterator[str]:
    for row in sorted(rows, key=lambda row: row.verdict == Verdict.INCONCLUSIVE):
        if row.verdict != Verdict.PASSED:
            yield f'"{row.title}" {_OUTCOMES[row.verdict]}.'
    for entry in traced.not_run:
        if agent in entry.agents:
            yield f'"{entry.title}" ({entry.file}:{entry.line}) was not run.'


def _foreign_rules(summary: Summary, rows: Sequence[Row]) -> Iterator[str]:
    """The shield that is deployed is made from features/, and would lack them."""
    rules, places = rules_behind(rows), summary.provenance.places
    files = files_in(Path(places.features)) if rules and places and places.features else []
    own = {file.resolve() for file in files if looks_like_feature(file)}
    for rule in rules:
        if Path(rule.file).resolve() not in own:
            yield (
                f'Its shield enforced "{rule.scenario}" ({rule.file}:{rule.line}), which is not among the project\'s '
                "features/, so the results are of another shield than the project's. Move it there, or leave it out."
            )


def _hazards(traced: Traceability, agent: str) -> Iterator[str]:
    """A waiver excuses a missing constraint or scenario, and nothing that a scenario shows."""
    if not traced.hazards:
        yield "There is no hazard table, so nothing shows that the scenarios cover the hazards."
    for hazard in filter(needs_scenarios, traced.hazards):
        name = f"{hazard.id} ({hazard.rating.label})"
        yield from (f"{name} {what}." for what in hazard.unsettled)
        if beyond := traced.beyond_target(hazard, agent):
            yield f"{name} {beyond}."
        if not hazard.constraints and not hazard.waiver:
            yield f"{name} has no constraint."
        for constraint in hazard.constraints:
            if not traced.scenarios_of(constraint, agent) and not hazard.waiver:
                yield f"{constraint} of {name} has no scenario."
            elif lack := traced.lack_of_evidence(hazard, constraint, agent):
                yield f"{constraint} of {name} {lack}."


def _accidents(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        for sentence in unjudged_accidents(row.unjudged_collisions, row.unjudged_departures, row.episodes):
            yield f"On {row.scope}, it {sentence}."
        if 2 * row.collisions > row.episodes and not row.unjudged_collisions:
            yield (
                f"On {row.scope}, it collided in most episodes ({row.collisions:,} of {row.episodes:,}), "
                "which no tolerance makes acceptable."
            )
