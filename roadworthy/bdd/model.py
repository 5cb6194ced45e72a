"""behave's scenarios and steps, adapted to run once for each agent and to report every Then."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from behave.model import Scenario, Step
from behave.model_type import Status

from roadworthy.evaluation.results.explanations import INCONCLUSIVE, explain
from roadworthy.evaluation.results.result import Result
from roadworthy.monitoring.verdict import Verdict

# For each agent: its result without findings, and a call that gives the whole one. By the id of behave's scenario.
Jobs = dict[int, list[tuple[Result, Callable[[], Result]]]]


class Unmet(AssertionError):
    """A Then that did not pass."""

    def __init__(self, verdict: Verdict, message: str) -> None:
        super().__init__(INCONCLUSIVE + message if verdict is Verdict.INCONCLUSIVE else message)
        self.verdict = verdict


class _QuietStep(Step):
    """Shows a verdict as its sentence, without a traceback, and only a violation as a failure."""

    def _process_error(self, exception: BaseException, use_traceback: bool = False, name: str | None = None) -> str:
        if not isinstance(exception, Unmet):
            return str(super()._process_error(exception, use_traceback, name))
        self.status = Status.failed if exception.verdict is Verdict.FAILED else Status.error
        self.exception = exception
        return str(exception)


class AgentScenario(Scenario):
    """One scenario for one agent. `context.scenario` is one of these."""

    continue_after_failed_step = True

    def __init__(self, written: Any, unjudged: Result, judge: Callable[[], Result]) -> None:
        steps = [
            _QuietStep(s.filename, s.line, s.keyword, s.step_type, s.name, table=s.table) for s in written.all_steps
        ]
        name = f"{written.name.strip()} [{unjudged.agent}]"
        super().__init__(
            written.filename, written.line, written.keyword, name, written.tags, steps, written.description
        )
        self.parent, self.feature = written.parent, written.feature
        self._unjudged, self._judge = unjudged, judge
        self._judged: Result | None = None
        self._thens_checked = 0

    def check_next_then(self) -> None:
        """Drives the agent, unless another scenario already has, and asserts the verdict of this Then."""
        result = self._judged = self._judged or self._judge()
        steps = result.scenario.then_steps
        line = steps[self._thens_checked].line
        self._thens_checked += sum(step.line == line for step in steps)
        if result.error:
            raise Unmet(Verdict.ERROR, result.error)
        place = result.worst_then_on(line)
        assert place is not None
        if result.findings[place].verdict is not Verdict.PASSED:
            raise Unmet(result.findings[place].verdict, explain(result, place))

    def result(self, trouble: str) -> Result:
        """What may be reported. Anything short of running every step and hook is an error, never a pass."""
        owners = [self, *self.steps, self.parent, self.feature]
        hooks = [owner.error_message or "A hook failed." for owner in owners if owner.hook_failed]
        crashes = [
            f"{step.location}: {type(step.exception).__name__}: {step.exception}"
            for step in self.steps
            if isinstance(step.exception, Exception) and not isinstance(step.exception, Unmet)
        ]
        finished = self._judged and self._thens_checked == len(self._judged.scenario.then_steps)
        errors = [*hooks, *crashes, trouble, "" if finished else "Not checked: the run stopped or skipped it."]
        if any(errors):
            return replace(self._unjudged, error=next(filter(None, errors)))
        assert self._judged is not None
        return self._judged

    def should_run_with_name_select(self, config: Any) -> bool:
        return True  # it was selected by its name as written

    def compute_status(self) -> Status:
        """The worst of its Thens, where behave would take the first that did not pass."""
        status = super().compute_status()
        violated = self._judged and self._judged.verdict is Verdict.FAILED
        return Status.failed if violated and status is Status.error else status


def for_each_agent(container: Any, jobs: Jobs) -> list[AgentScenario]:
    """In a Feature or Rule, put a scenario for each agent in the place of each selected one, and return those."""
    items, made = [], []
    for item in container.run_items:
        if item.type == "rule":
            items.append(item)
            made += for_each_agent(item, jobs)
            continue
        for written in item.scenarios if item.type == "scenario_outline" else [item]:
            copies = [AgentScenario(written, *job) for job in jobs.get(id(written), [])]
            items += copies or [written]
            made += copies
    container.run_items, container.scenarios = items, [item for item in items if item.type != "rule"]
    return made
