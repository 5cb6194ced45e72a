"""The HTML that we write ourselves. Every value is escaped, so users' text stays text."""

import base64
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from roadworthy.core.hazards import Hazard
from roadworthy.core.wording import counted, figure, percent
from roadworthy.evaluation.results.explanations import plain_verdict, where_violations_are
from roadworthy.evaluation.results.result import AVOIDABILITY, Result
from roadworthy.evaluation.summary import Rate, Row


def _with_bounds(rate: Rate | None) -> str:
    if not rate or rate.estimate is None:
        return "unknown"
    upper = "no bound" if rate.upper is None else figure(rate.upper)
    return f"{figure(rate.estimate)} ({figure(rate.lower or 0)} to {upper})"


def _inline(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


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
    templates.filters |= {kind: partial(_inline, kind) for kind in ("png", "gif")} | {"counted": counted}
    return templates


def description(result: Result, row: Row, hazards: Sequence[Hazard]) -> str:
    """Of one test."""
    values: dict[str, Any] = {"row": row, "hazards": hazards, "prose": result.scenario.text.description}
    values |= {"sentence": plain_verdict(result), "concentration": where_violations_are(result)}
    values["avoidability"] = next((one.content.decode() for one in result.attachments if one.name == AVOIDABILITY), "")
    values["given_episodes"] = result.tally.given_episodes.count
    return render("test.html", **values)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)
