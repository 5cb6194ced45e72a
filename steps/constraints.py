"""The step definitions. Their wording is Roadworthy's language, which `roadworthy phrases` lists.

Every step was understood before the run began, so these three serve all scenarios.
"""

from behave import given, then, when
from behave.runner import Context

from roadworthy.bdd.steps import check_then


@given("{situation}")
def hazardous_situation(context: Context, situation: str) -> None:
    """Selects the decisions to look at, or sets up the agent and the road."""


@when("{action}")
def agent_acts(context: Context, action: str) -> None:
    """Narrows them to those in which this happens."""


@then("{requirement}")
def accident_does_not_happen(context: Context, requirement: str) -> None:
    """Drives the agent through its episodes, and checks this at each of those decisions."""
    check_then(context)
