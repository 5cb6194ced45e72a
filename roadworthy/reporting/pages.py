"""The HTML that we write ourselves. Every value is escaped, so users' text stays text."""

import base64
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from roadworthy.campaign.result import Result
from roadworthy.comparing.ranking import rankings
from roadworthy.hazards.table import Hazard
from roadworthy.hazards.traceability import Traceability
from roadworthy.reporting.provenance import flattened
from roadworthy.reporting.sentences import figure, percent, plain_verdict, where_violations_are
from roadworthy.reporting.stored import Row, Summary


def _with_bounds(rate: Mapping[str, float | None] | None) -> str:
    if not rate or rate["estimate"] is None:
        return "unknown"
    upper = "no bound" if rate["upper"] is None else figure(rate["upper"])
    return f"{figure(rate['estimate'])} ({figure(rate['lower'] or 0)} to {upper})"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("roadworthy.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"figure": figure, "percent": percent, "count": "{:,}".format, "with_bounds": _with_bounds}
    templates.filters["png"] = lambda content: f"data:image/png;base64,{base64.b64encode(content).decode()}"
    return templates


def description(result: Result, row: Row, hazards: Sequence[Hazard]) -> str:
    """Of one test."""
    values: dict[str, Any] = {"row": row, "hazards": hazards, "prose": result.scenario.text.description}
    values |= {"sentence": plain_verdict(result), "concentration": where_violations_are(result)}
    values["given_episodes"] = result.tally.given_episodes
    return _templates().get_template("test.html").render(values)


def sign_off(summary: Summary, traced: Traceability, figures: Mapping[str, bytes], links: Mapping[str, str]) -> str:
    """`links` gives the address of each row's test, by the row's id."""
    ranked = rankings(summary["results"])
    order = [one.agent for ranking in ranked for one in ranking.standings]
    values: dict[str, Any] = {
        "summary": summary,
        "traced": traced,
        "rankings": ranked,
        "figures": figures,
        "links": links,
    }
    values |= {"agents": list(dict.fromkeys([*order, *traced.agents])), "provenance": flattened(summary["provenance"])}
    values["accepted"] = [agent for agent in traced.agents if traced.accepts(agent)]
    return _templates().get_template("sign_off.html").render(values)
