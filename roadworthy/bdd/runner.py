"""The runner named in behave.ini. It understands and plans everything before behave runs a single hook."""

import gc
import shlex
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from behave import runner
from behave.reporter.junit import JUnitReporter

from roadworthy.api.session import plan_run, record_results
from roadworthy.bdd.formatters import ConsoleFormatter, allure_folders, make_formatters
from roadworthy.bdd.model import Jobs, for_each_agent
from roadworthy.core.errors import Problems, RoadworthyError, python_problem
from roadworthy.core.files import check_writable
from roadworthy.core.sources import digests, noting_sources, with_imports
from roadworthy.core.wording import counted
from roadworthy.evaluation.options import DEFAULT_OUT, Options, read_options
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.running.checkpoints import Checkpoints, with_unfinished_seed
from roadworthy.evaluation.stored import RESULTS, SUMMARY
from roadworthy.language.features.project import Features, open_features, project_folder
from roadworthy.language.features.suite import Suite
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.console import print_acceptance, print_totals
from roadworthy.reporting.publishing import Run, could_not_start, publish
from roadworthy.reporting.terminal import make_console, print_outline, progress, say

_REASONS_SHOWN = 4  # for each agent


class Runner(runner.Runner):
    plans_ahead = True

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self._console = make_console(sys.stdout)
        self._suite = Suite()
        self._trouble = ""  # with a hook of the whole run
        self._report = Run(
            Options(out=Path(config.userdata.get("out") or DEFAULT_OUT).expanduser()),
            allure_folders=allure_folders(config),
            junit_folder=Path(config.junit_directory) if config.junit else None,
        )
        config.reporters = [reporter for reporter in config.reporters if not isinstance(reporter, JUnitReporter)]

    def run(self) -> bool:
        """Returns whether the run failed."""
        gc.set_threshold(100_000)  # collecting during the imports would add a fifth to their time
        try:
            with self.path_manager:
                return self._carry_out(self._prepare())
        except Problems as stop:
            self._report_problems(stop.problems)
        except RoadworthyError as error:
            self._report_problems([error])
        except Exception as error:  # no old pass may stand, whatever went wrong
            self._report_problems([RoadworthyError(f"{type(error).__name__}: {error}")])
            raise
        except KeyboardInterrupt:
            say(
                self._console,
                "Interrupted. No result was written. The same command resumes where this left off.",
                "red",
            )
        return True

    def _prepare(self) -> Features:
        self._report.options = self._read_options()
        self.config.paths = self.config.paths or [self.DEFAULT_DIRECTORY]
        project = project_folder(self.config.paths[0])
        self.base_dir = self.config.base_dir = str(project)
        self.path_manager.add(self.base_dir)
        self.context = runner.Context(self)
        hooks = with_imports([project / self.config.environment_file])
        with noting_sources(hooks):
            try:
                self.load_hooks()
            except Exception as error:
                raise python_problem(error, project / self.config.environment_file) from None
        features = open_features(self.config.paths, project, self.config)
        self._suite = features.suite
        self.features.extend(features.suite.features)
        return replace(features, code=features.code | hooks).insist()

    def _read_options(self) -> Options:
        userdata = dict(self.config.userdata)
        jobs_given = self.config.jobs > 1 or self.config.jobs != self.config.defaults["jobs"]
        if jobs_given and "workers" not in dict(self.config.userdata_defines or ()):
            userdata["workers"] = str(self.config.jobs)
        return with_unfinished_seed(read_options(userdata))

    def _carry_out(self, features: Features) -> bool:
        plan, options = plan_run(self._report, features), self._report.options
        # These take seconds to import, which a typing mistake should not have to wait for.
        from roadworthy.evaluation.running.evaluation import Evaluation, unjudged

        print_outline(self._console, plan.outline(), plan.notes)
        if self.config.dry_run:
            say(self._console, "Dry run: every step, agent and road is usable. Nothing was simulated or written.")
            return False
        check_writable(options.out / RESULTS)
        formatters = make_formatters(self.config)
        self.formatters = [formatter for formatter in formatters if not isinstance(formatter, ConsoleFormatter)]
        checkpoints = Checkpoints(options, digests(features.code | plan.code))
        gc.freeze()  # nothing imported so far needs collecting, in the workers or at exit
        with Evaluation(plan, progress, checkpoints) as evaluation:
            jobs: Jobs = {}
            for check in plan.checks:
                jobs.setdefault(id(check.scenario), []).append((unjudged(check), partial(evaluation.result, check)))
            results = self._run_scenarios({key: jobs[id(scenario)] for key, scenario in self._suite.selected.items()})
            if options.evidence:
                from roadworthy.reporting.attachments import with_evidence

                results = with_evidence(results, features.vocabulary, options, evaluation.workers, progress)
            record_results(self._report, evaluation, results)
        for formatter in formatters:
            if isinstance(formatter, ConsoleFormatter):
                formatter.report(results)
        return self._conclude(results, checkpoints)

    def _run_scenarios(self, jobs: Jobs) -> list[Result]:
        scenarios = [scenario for feature in self.features for scenario in for_each_agent(feature, jobs)]
        failed = self.run_model()
        if self.aborted and not self.hook_failures:
            raise KeyboardInterrupt
        if failed and all(scenario.result("").verdict is Verdict.PASSED for scenario in scenarios):
            self._trouble = self._trouble or "behave reported an error outside the scenarios."
        return [scenario.result(self._trouble) for scenario in scenarios]

    def run_hook(self, hook_name: str, *args: Any) -> bool:
        passed = super().run_hook(hook_name, *args)
        if not passed and hook_name.endswith("_all"):
            self._trouble = f"The hook {hook_name} in environment.py failed."
        return bool(passed)

    def _conclude(self, results: list[Result], checkpoints: Checkpoints) -> bool:
        print_totals(self._console, results, len(self._suite.deselected))
        try:
            summary = publish(self._report)
        except RoadworthyError as error:
            say(self._console, f"{error} The results were not saved; what is there is from an earlier run.", "red")
            return True
        checkpoints.discard()
        for note in self._report.analysis.skipped:
            say(self._console, f"Note: {note}", "dim")
        print_acceptance(self._console, summary, summary.acceptance, _REASONS_SHOWN)
        out = self._report.options.out
        command = "roadworthy report" if out == DEFAULT_OUT else f"roadworthy report {shlex.quote(str(out))}"
        say(self._console, f"Results are in {out / SUMMARY} and {out / RESULTS}; `{command}` turns them into HTML.")
        return any(result.verdict is not Verdict.PASSED for result in results)

    def _report_problems(self, problems: list[RoadworthyError]) -> None:
        """Also in the summary and in Allure, where the results of an earlier run must not pass for this one's."""
        for problem in problems:
            say(self._console, str(problem), "red")
        say(self._console, f"Stopped by {counted(len(problems), 'problem')}. Nothing was checked.")
        if self.config.dry_run:
            return
        results = [
            Result(scenario, error="\n".join(map(str, scenario.problems or problems)))
            for scenario in self._suite.selected.values()
        ]
        with suppress(RoadworthyError):
            publish(replace(self._report, results=results or [could_not_start("\n".join(map(str, problems)))]))
