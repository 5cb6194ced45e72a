"""A failure as a feature file that fails under plain behave."""

import json
from collections.abc import Sequence
from dataclasses import replace

from roadworthy.core.constraint import Requirement
from roadworthy.core.domain import AGENT_SETTINGS
from roadworthy.evaluation.planning.idle_faults import without_idle_faults, zero_sizes
from roadworthy.evaluation.planning.stated_road import overridden_by
from roadworthy.language.printing.scenarios import explain_constraint
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.language.scenarios.texts import StepText
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.search.escapes import describe
from roadworthy.search.problem import Failure
from roadworthy.simulation.roads.survey import DRAWING

_MOST_EPISODES = 100_000  # that a written feature asks for
_OWN = 2  # the source of a step that stands in the scenario, and not in a Background


def feature_text(
    failure: Failure, scenario: Scenario, agent: str, vocabulary: Vocabulary, by_seed: bool, own_shield: str = ""
) -> str:
    """A failure that also rests on its seed asks for enough episodes to reach that."""
    road, own = failure.road, scenario.named("setting")
    left_out = {*AGENT_SETTINGS, *DRAWING} - own.keys()
    if road.stage:
        left_out |= overridden_by(road.stage, road.domain).keys()
    settings = {
        name: value
        for name, value in road.settings.items()
        if name not in left_out and (name in road.survey.effective_settings or name in own)
    }
    givens = [f'the agent "{agent}"', *([f'the shield "{own_shield}"'] if own_shield else []), f'the road "{road.id}"']
    if settings:
        givens += ["the road settings:", "| setting | value |"]
    givens += [f"| {name} | {json.dumps(value)} |" for name, value in settings.items()]
    # Shrinking can round a fault to 0 or take away all that it acted on, and behave would refuse it.
    givens += [*without_idle_faults(road).steps(), *(road.stage.steps() if road.stage else [])]
    if by_seed and failure.seed < _MOST_EPISODES:
        givens.append(f"{failure.seed + 1} episodes")
    givens += [
        f"{name} is {failure.values.get(name, value):.15g} {vocabulary.parameters[name].dimension.si.symbol}"
        for name, value in scenario.constraint.parameters
        if name not in scenario.idle_parameters()
    ]
    strict = [replace(then, tolerance=None) for then in scenario.constraint.thens if isinstance(then, Requirement)]
    said = explain_constraint(replace(scenario.constraint, thens=tuple(strict)), vocabulary)
    steps = [("given", text) for text in givens] + [(line.split()[0].lower(), line.split(" ", 1)[1]) for line in said]
    tags = [f"@{tag}" for tag in scenario.text.tags]
    head = ["Feature: Found by a hunt", "  It was searched for, so it says nothing of how often this happens.", ""]
    if tags:
        head.append(f"  {' '.join(tags)}")
    head.append(f"  Scenario: {scenario.text.title} ({title_of(failure)})")
    if by_seed:
        head.append(f"    # It fails on seed {failure.seed}; -D seed={failure.seed} starts with that.")
    return "\n".join([*head, f"    # {describe(failure.escape)}", *_lines(steps), ""])


def enforced_text(scenario: Scenario, agent: str) -> str:
    """To follow a failure's scenario, so that it is driven behind the same shield. It keeps its own set-up."""
    text, named = scenario.text, scenario.stated("agent")
    left_out = {named.where if named else "", *map(scenario.where_of, zero_sizes(scenario.domain))}
    kept = [step for step in text.steps if scenario.where(step) not in left_out]
    background = _as_written([step for step in kept if step.source < _OWN])
    own = _as_written([step for step in kept if step.source == _OWN])
    lines = ["", "  Rule: The shield enforced this too"]
    lines += ["", "  Background:", *_lines(background)] if background else []
    lines += ["", f"  {' '.join(f'@{tag}' for tag in text.tags)}", f"  Scenario: {text.title}"]
    return "\n".join([*lines, *_lines([("given", f'the agent "{agent}"'), *own]), ""])


def _as_written(steps: Sequence[StepText]) -> list[tuple[str, str]]:
    rows = {step: [f"| {' | '.join(cells)} |" for _, cells in step.table or []] for step in steps}
    return [(step.clause, text) for step in steps for text in (step.text, *rows[step])]


def _lines(steps: Sequence[tuple[str, str]]) -> list[str]:
    """From the clause and the text of each step or row of a table."""
    lines, clause = [], ""
    for own_clause, text in steps:
        keyword = "And" if own_clause == clause else own_clause.capitalize()
        lines.append(f"      {text}" if text.startswith("|") else f"    {keyword} {text}")
        clause = own_clause
    return lines


def title_of(failure: Failure) -> str:
    *others, last = failure.vehicles or ["no staged vehicle" if failure.searched.stage else "random traffic"]
    vehicles = f"{', '.join(others)} and {last}" if others else last
    return f"{'avoidable' if failure.escape else 'no escape found'}, with {vehicles}"
