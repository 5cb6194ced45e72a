"""A scenario's set-up, said back in canonical steps."""

import json
from typing import Any

from roadworthy.core.domain import in_full
from roadworthy.core.parameters import Span
from roadworthy.language.scenario import Scenario
from roadworthy.monitoring.terms import STANDARD
from roadworthy.monitoring.vocabulary import Vocabulary

_SETTING_STEPS = {
    "lanes_count": "{} lanes",
    "vehicles_count": "{} other vehicles",
    "vehicles_density": "a traffic density of {}",
}


def explain_setup(scenario: Scenario, vocabulary: Vocabulary = STANDARD, default_road: str = "") -> list[str]:
    """The texts of its Givens. A line that starts with "|" is a row of the table of the step before it."""
    named = ("agent", "shield", "road")
    steps = [f"the {topic} {_quoted(one.value)}" for topic in named if (one := scenario.stated(topic))]
    if episodes := scenario.stated("episodes"):
        steps.append(f"{episodes.value} episodes")
    rows = []
    for name, stated in scenario.named("setting").items():
        if name in _SETTING_STEPS and type(stated.value) in (int, float, Span):
            steps.append(_SETTING_STEPS[name].format(_written(stated.value)))
        else:
            rows.append(f"| {name} | {_written(stated.value)} |")
    if rows:
        steps += ["the road settings:", "| setting | value |", *rows]
    for name, stated in scenario.named("parameter").items():
        unit = vocabulary.parameters[name].dimension.si.symbol
        steps.append(f"{name} is {_written(stated.value)} {unit}".strip())
    stage = scenario.stage_by_name(default_road)
    return [*steps, *scenario.domain.steps(), *(stage.steps() if stage else [])]


def _quoted(name: str) -> str:
    return f"'{name}'" if '"' in name else f'"{name}"'


def _written(value: Any) -> str:
    if isinstance(value, Span):
        return in_full(value)
    if isinstance(value, float):
        return in_full(Span(value, value))
    return "none" if value is None else json.dumps(value, ensure_ascii=False, default=str).replace("|", "\\|")
