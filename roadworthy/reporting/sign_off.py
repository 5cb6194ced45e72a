"""The document that an engineer hands over, made from summary.json alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from roadworthy.agents.names import baseline_in_words, is_baseline
from roadworthy.assurance.acceptance import scope, standing
from roadworthy.assurance.progress import little_driving
from roadworthy.assurance.ranking import Ranking, rankings
from roadworthy.assurance.traceability import Traceability, waivers
from roadworthy.evaluation.results.labels import road_label, setting_in_words
from roadworthy.evaluation.results.provenance import flattened
from roadworthy.evaluation.summary import Summary
from roadworthy.reporting import evidence_table
from roadworthy.reporting.domain_pictures import pictures_of
from roadworthy.reporting.pages import render
from roadworthy.reporting.player import Replays, player_assets
from roadworthy.reporting.scope import Scope

FIGURES_SHOWN = {
    "reward_vs_violations.png": "Mean reward against the share of episodes with a collision",
    "figure5a.png": "Mean violations per episode of the agents with the best reward",
    "figure5b.png": "How often Given, When and a violated Then occurred",
}


def sign_off(
    summary: Summary,
    changes: Mapping[str, Sequence[str]],
    figures: Mapping[str, bytes],
    links: Mapping[str, str],
    day: date | None = None,
    replays: Mapping[str, Replays] | None = None,
) -> str:
    """`changes` are those on disk since the run, by agent. `links` to tests and `replays` go by the row's id."""
    traced, decisions = Traceability.of_summary(summary, changes), standing(summary, changes)
    ranked = rankings(summary.results)
    agents = list(dict.fromkeys([*(one.agent for ranking in ranked for one in ranking.standings), *traced.agents]))
    scenarios_run = Counter(row.agent for row in summary.results)
    agents.sort(key=lambda agent: (-scenarios_run[agent], not decisions[agent].accepted, is_baseline(agent)))
    values: dict[str, Any] = {
        "summary": summary,
        "traced": traced,
        "decisions": decisions,
        "agents": agents,
        "rivals": [agent for agent in agents[1:] if scenarios_run[agent] == scenarios_run[agents[0]]],
        "accepted": {agent: scope(summary, agent) for agent in agents if decisions[agent].accepted},
        "little_driving": {agent: little_driving(summary.results, agent) for agent in agents},
        "waivers": waivers(summary.hazards),
        "scopes": {agent: Scope(agent, summary.results) for agent in agents},
        "evidence": {agent: evidence_table.evidence_of(traced, agent) for agent in agents},
        "pictures": {agent: list(pictures_of([r for r in summary.results if r.agent == agent])) for agent in agents},
        "rankings": [one for one in ranked if len(one.standings) > 1 and (one is ranked[0] or not _is_outline(one))],
        "baselines": {name: baseline_in_words(name) for name in agents if is_baseline(name)},
        "figures": {FIGURES_SHOWN[name]: figures[name] for name in FIGURES_SHOWN if name in figures},
        "provenance": flattened(summary.provenance) | _settings(summary),
        "left_out": _left_out(summary),
        "doubts": dict.fromkeys((row.title, note) for row in summary.results if row.episodes for note in row.notes),
        "links": links,
        "day": day,
        "replays": replays or {},
        "player": player_assets() if replays else "",
        "words": evidence_table,
    }
    return render("sign_off.html", **values)


def _left_out(summary: Summary) -> list[str]:
    """A scenario that ran for one agent was selected, even if another lacks it."""
    ran = {(row.file, row.line, row.scenario) for row in summary.results}
    lines = [f"Not selected: {one.title}" for one in summary.deselected]
    for one in (one for one in summary.not_run if one.agents):
        selected = (one.file, one.line, one.scenario) in ran
        lines.append(f"Not run for {', '.join(one.agents)}: {one.title}" if selected else f"Not selected: {one.title}")
    lines += [f"For {agent}: {line}" for agent, one in summary.acceptance.items() for line in one.of_other_agents]
    return list(dict.fromkeys(lines))


def _is_outline(ranking: Ranking) -> bool:
    return all(row.outline for one in ranking.standings for row in one.rows.values())


def _settings(summary: Summary) -> dict[str, str]:
    """What differs from the defaults: a line for each road, and what each agent brings to all of them."""
    lines: dict[str, set[str]] = {"roads": set()}
    for row in summary.results:
        if not row.episodes:
            continue
        if row.road:
            lines["roads"].add(road_label(row.road, row.traffic))
        if own := [setting_in_words(name, value) for name, value in row.settings.items() if name not in row.traffic]:
            lines.setdefault(f"settings of {row.agent}", set()).add("; ".join(own))
    return {name: "\n".join(sorted(texts)) or "none" for name, texts in lines.items()}
