"""What a project's steps/ and environment.py call."""

from typing import Any

from roadworthy.bdd.model import AgentScenario
from roadworthy.core.errors import RoadworthyError

_NO_RUNNER = "behave did not find behave.ini, which names Roadworthy's runner. Run it from the folder of that file."


def require_runner(context: Any) -> None:
    """behave's own runner would pass over a mistyped line, and knows nothing of agents."""
    if not hasattr(context._runner, "plans_ahead"):
        raise RoadworthyError(_NO_RUNNER)


def check_then(context: Any) -> None:
    """Drive the scenario's agent, unless that has been done, and assert the verdict of the current Then."""
    if not isinstance(context.scenario, AgentScenario):
        raise RoadworthyError(_NO_RUNNER)
    context.scenario.check_next_then()
