"""The runner named in behave.ini. It understands and plans everything before behave runs a single hook."""

import shlex
import sys
import time
from contextlib import closing, suppress
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from behave import runner
from behave.formatter._registry import select_formatter_class
from behave.formatter.base import StreamOpener

from roadworthy.bdd.formatters import AllureFormatter, ConsoleFormatter, Run
from roadworthy.bdd.model import AgentScenario
from roadworthy.bdd.project import load_steps, project_folder
from roadworthy.bdd.suite import Suite, read_suite
from roadworthy.campaign.options import Options, read_options
from roadworthy.campaign.result import Result
from roadworthy.errors import RoadworthyError
from roadworthy.files import check_writable
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenario import Scenario, ScenarioText
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.allure_results import RESULTS
from roadworthy.reporting.console import print_totals
from roadworthy.reporting.summary import SUMMARY, write_summary
from roadworthy.reporting.terminal import counted, make_console, progress, say


class Stopped(Exception):
    """Carries every problem that was found before the run could start."""

    def __init__(self, problems: list[RoadworthyError]) -> None:
        self.problems = list({str(problem): problem for problem in problems}.values())


class Runner(runner.Runner):
    plans_ahead = True

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self._console = make_console(sys.stdout)
        self._options = Options(out=Path(config.userdata.get("out") or Options.out).expanduser())
        self._suite = Suite()
        self._trouble = ""  # with a hook of the whole run
        self._started = time.time()

    def run(self) -> bool:
        """Returns whether the run failed."""
        try:
            with self.path_manager:
                return self._run()
        except Stopped as stop:
            problems = stop.problems
        except RoadworthyError as error:
            problems = [error]
        except KeyboardInterrupt:
            problems = [RoadworthyError("Interrupted.")]
        self._report_problems(problems)
        return True

    def _run(self) -> bool:
        self._options = self._read_options()
        self.config.paths = self.config.paths or [self.DEFAULT_DIRECTORY]
        project = project_folder(self.config.paths[0])
        self.base_dir = self.config.base_dir = str(project)
        self.path_manager.add(self.base_dir)
        self.context = runner.Context(self)
        self.load_hooks()
        vocabulary = load_steps(project)
        self._suite = read_suite(self.config, Grammar(vocabulary))
        self.features.extend(self._suite.features)
        if self._suite.problems:
            raise Stopped(self._suite.problems)
        return self._carry_out(vocabulary)

    def _read_options(self) -> Options:
        userdata = dict(self.config.userdata)
        jobs_given = self.config.jobs > 1 or self.config.jobs != self.config.defaults["jobs"]
        if jobs_given and "workers" not in dict(self.config.userdata_defines or ()):
            userdata["workers"] = str(self.config.jobs)
        return read_options(userdata)

    def _carry_out(self, vocabulary: Vocabulary) -> bool:
        # These take seconds to import, which a typing mistake should not have to wait for.
        from roadworthy.campaign.campaign import Campaign, unjudged
        from roadworthy.campaign.plan import make_plan

        plan = make_plan(list(self._suite.selected.values()), self._options, vocabulary)
        if plan.problems:
            raise Stopped(plan.problems)
        for line in [plan.outline(self._options), *(f"Note: {note}" for note in plan.notes)]:
            say(self._console, line)
        if not self.config.dry_run:
            check_writable(self._options.out / RESULTS)
        with closing(Campaign(self._options, vocabulary, lambda drive: progress(drive.agent.name))) as campaign:
            jobs: dict[int, list[tuple[Result, Any]]] = {}
            for check in plan.checks:
                jobs.setdefault(id(check.scenario), []).append((unjudged(check), partial(campaign.result, check)))
            scenarios = [scenario for feature in self.features for scenario in self._expand(feature, jobs)]
            formatters = self._make_formatters()
            self.formatters = [item for item in formatters if not hasattr(item, "report")]
            failed = self.run_model()
        if self.config.dry_run:
            say(self._console, "Dry run: every step, agent and road is usable. Nothing was simulated or written.")
            return bool(failed)
        if failed and all(scenario.result("").verdict is Verdict.PASSED for scenario in scenarios):
            self._trouble = self._trouble or "behave reported an error outside the scenarios."
        results = [scenario.result(self._trouble) for scenario in scenarios]
        self._publish(results, formatters)
        print_totals(self._console, results, len(self._suite.deselected))
        out = self._options.out
        command = "roadworthy report" + f" {shlex.quote(str(out))}" * (out != Options.out)
        say(self._console, f"Results are in {out / SUMMARY} and {out / RESULTS}; `{command}` turns them into HTML.")
        return any(result.verdict is not Verdict.PASSED for result in results)

    def _expand(self, container: Any, jobs: dict[int, list[tuple[Result, Any]]]) -> list[AgentScenario]:
        """Put a scenario for each agent in the place of each selected one, and return them in file order."""
        items, made = [], []
        for item in container.run_items:
            if item.type == "rule":
                items.append(item)
                made += self._expand(item, jobs)
                continue
            for written in item.scenarios if item.type == "scenario_outline" else [item]:
                selected = self._suite.selected.get(id(written))
                copies = [AgentScenario(written, *job) for job in jobs[id(selected)]] if selected else []
                items += copies or [written]
                made += copies
        container.run_items, container.scenarios = items, [item for item in items if item.type != "rule"]
        return made

    def run_hook(self, hook_name: str, *args: Any) -> bool:
        passed = super().run_hook(hook_name, *args)
        if not passed and hook_name.endswith("_all"):
            self._trouble = f"The hook {hook_name} in environment.py failed."
        return bool(passed)

    def _make_formatters(self) -> list[Any]:
        """Those asked for, with our Allure formatter in the place of allure-behave's and the console by default."""
        default_folder = str(self._options.out / RESULTS)
        formatters = [AllureFormatter(StreamOpener(default_folder), self.config)]
        openers = chain(self.config.outputs, repeat(StreamOpener(stream=sys.stdout)))
        on_console = False
        for name, opener in zip(self.config.format, openers, strict=False):
            formatter = select_formatter_class(name)
            if formatter.__name__ == AllureFormatter.__name__:
                formatters.append(AllureFormatter(StreamOpener(opener.name or default_folder), self.config))
            else:
                formatters.append(formatter(opener, self.config))
                on_console |= not opener.name
        return (
            formatters if on_console else [*formatters, ConsoleFormatter(StreamOpener(stream=sys.stdout), self.config)]
        )

    def _publish(self, results: list[Result], formatters: list[Any]) -> None:
        write_summary(results, self._options)
        for formatter in formatters:
            if hasattr(formatter, "report"):
                formatter.report(Run(results, self._started, time.time()))

    def _report_problems(self, problems: list[RoadworthyError]) -> None:
        """Also in the summary and in Allure, where the results of an earlier run must not pass for this one's."""
        for problem in problems:
            say(self._console, str(problem), "red")
        say(self._console, f"Stopped by {counted(len(problems), 'problem')}. Nothing was checked.")
        if self.config.dry_run:
            return
        stand_in = Scenario(ScenarioText("", 0, "Roadworthy", "The run could not start", "", (), ()))
        results = [
            Result(scenario, error="\n".join(map(str, scenario.problems or problems)))
            for scenario in self._suite.selected.values() or [stand_in]
        ]
        with suppress(RoadworthyError):
            self._publish(results, [item for item in self._make_formatters() if isinstance(item, AllureFormatter)])
