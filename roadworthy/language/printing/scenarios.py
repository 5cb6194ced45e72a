"""A whole scenario said back in canonical steps: its reading."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from roadworthy.core.constraint import AllOf, Constraint
from roadworthy.core.domain import in_full
from roadworthy.core.parameters import Span
from roadworthy.language.meanings.setup import Choice
from roadworthy.language.printing.constraints import explain_condition, explain_then
from roadworthy.language.scenarios.scenario import MAY_NOT_OCCUR, Scenario
from roadworthy.language.scenarios.windows import trigger_kind
from roadworthy.monitoring.vocabulary import Kind, Vocabulary

_SETTING_STEPS = {
    "lanes_count": "{} lanes",
    "vehicles_count": "{} other vehicles",
    "vehicles_density": "a traffic density of {}",
}


def reading(scenario: Scenario, default_road: str = "") -> list[str]:
    """Its steps, each with its keyword, and the rows of their tables."""
    setup = [line if line.startswith("|") else f"Given {line}" for line in explain_setup(scenario, default_road)]
    return [*setup, *explain_constraint(scenario.constraint, scenario.vocabulary)]


def explain_scenario(scenario: Scenario, default_road: str = "") -> str:
    tag = f" @{MAY_NOT_OCCUR}" if scenario.constraint.may_not_occur else ""
    lines = [f"{'    ' if line.startswith('|') else '  '}{line}" for line in reading(scenario, default_road)]
    return "\n".join([f"{scenario.text.where}: {scenario.text.title}{tag}", *lines, ""])


def explain_constraint(constraint: Constraint, vocabulary: Vocabulary) -> Iterator[str]:
    """Its steps, without the parameters, which belong to the set-up."""
    for keyword, trigger in (("Given", constraint.given), ("When", constraint.when)):
        for condition in trigger.conditions if isinstance(trigger, AllOf) else [trigger]:
            yield f"{keyword} {explain_condition(condition, vocabulary)}"
    could_last = trigger_kind(constraint.trigger, vocabulary) is not Kind.STATE
    for then in constraint.thens:
        yield f"Then {explain_then(then, vocabulary, of_decision=could_last)}"


def explain_choices(choices: Sequence[Choice]) -> str:
    """Of a set-up step that could also be a condition."""
    for choice in choices:
        if (choice.topic, choice.name) == ("start", "speed"):
            return f"the agent starts at {choice.value.written('m/s')}"
        if choice.topic == "vehicle" and (vehicle := choice.value)["gap"] and vehicle["side"] is not None:
            speed = vehicle["speed"].written("m/s") if isinstance(vehicle["speed"], Span) else "the agent's speed"
            return f"a vehicle {vehicle['gap'].written('m')} {vehicle['side'].name.lower()} at {speed}"
    return " and ".join(f"{choice.name or choice.topic} ..." for choice in choices)


def explain_setup(scenario: Scenario, default_road: str = "") -> list[str]:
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
        unit = scenario.vocabulary.parameters[name].dimension.si.symbol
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
