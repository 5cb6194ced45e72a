"""A scenario's set-up in plain words."""

from roadworthy.language.scenario import Scenario


def explain_setup(scenario: Scenario) -> list[str]:
    judged = {*scenario.trigger_steps, *scenario.then_steps}
    return [step.text for step in scenario.text.steps if step not in judged]
