"""The scenarios that a shield enforces, as a run records them and as a report names them."""

from collections.abc import Iterable, Sequence

from roadworthy.evaluation.summary import EnforcedRule, Row
from roadworthy.language.scenarios.scenario import Scenario

_OF_THE_ROAD = ("road", "setting", "stage", "fault")  # the topics of set-up that no shield is told


def enforced_rule(scenario: Scenario, elsewhere: Sequence[Scenario]) -> EnforcedRule:
    """`elsewhere` are the scenarios that the agent drives on other roads than this one's."""
    text = scenario.text
    rule = ", ".join(
        [f"{step.clause} {step.text}" for step in scenario.trigger_steps]
        + [" and ".join(step.text for step in scenario.then_steps)]
    )
    note = ""
    if any(_lacks_setup(other, scenario) for other in elsewhere):
        steps = ", ".join(f'"{step}"' for step in _road_steps(scenario))
        note = (
            f'{text.where}: The shield enforces "{text.title}" on every road of this run, also without {steps}, '
            f"since it is not told a scenario's set-up. Other scenarios may pass only because of this rule: {rule}."
        )
    return EnforcedRule(scenario=text.title, file=text.file, line=text.line, rule=rule, note=note)


def rules_behind(rows: Iterable[Row]) -> list[EnforcedRule]:
    return list({(one.file, one.line): one for row in rows for one in row.enforced}.values())


def enforcing_in_words(rows: Iterable[Row]) -> str:
    """To follow "a shield that". It is empty if that enforced nothing."""
    named = " and ".join(f'"{one.scenario}" ({one.rule})' for one in rules_behind(rows))
    return f"enforces {named} on every road, whatever a scenario sets up" if named else ""


def _lacks_setup(other: Scenario, scenario: Scenario) -> bool:
    return any(
        key not in other.setup or other.setup[key].value != stated.value
        for key, stated in scenario.setup.items()
        if key[0] in _OF_THE_ROAD
    )


def _road_steps(scenario: Scenario) -> list[str]:
    apart = {stated.where for (topic, _), stated in scenario.setup.items() if topic not in _OF_THE_ROAD}
    apart |= {scenario.where(step) for step in scenario.trigger_steps}
    return [
        step.text.rstrip(":")
        for step in scenario.text.steps
        if step.clause == "given" and scenario.where(step) not in apart
    ]
