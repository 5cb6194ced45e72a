"""The runner named in behave.ini. It understands and plans everything before behave runs a single hook."""

import gc
import shlex
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from behave import runner
from behave.reporter.junit import JUnitReporter

from roadworthy.bdd.formatters import ConsoleFormatter, allure_folders, make_formatters
from roadworthy.bdd.model import Jobs, for_each_agent
from roadworthy.bdd.project import STEPS, hazard_tables, load_steps, project_folder
from roadworthy.bdd.suite import Suite, read_suite
from roadworthy.campaign.options import Options, read_options
from roadworthy.campaign.result import Result
from roadworthy.campaign.savings import Savings, with_unfinished_seed
from roadworthy.errors import RoadworthyError
from roadworthy.files import check_writable
from roadworthy.hazards.table import hazard_files, read_hazards
from roadworthy.hazards.traceability import Traceability
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenario import Scenario, ScenarioText
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.console import print_totals
from roadworthy.reporting.publishing import Run, publish
from roadworthy.reporting.stored import RESULTS, SUMMARY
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
        self._suite = Suite()
        self._trouble = ""  # with a hook of the whole run
        self._report = Run(
            Options(out=Path(config.userdata.get("out") or Options.out).expanduser()),
            started=time.time(),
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
        except Stopped as stop:
            self._report_problems(stop.problems)
        except RoadworthyError as error:
            self._report_problems([error])
        except KeyboardInterrupt:
            say(
                self._console,
                "Interrupted. No result was written. The same command resumes where this left off.",
                "red",
            )
        return True

    def _prepare(self) -> Vocabulary:
        report = self._report
        report.options = self._read_options()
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
        tables = hazard_tables(project, report.options)
        report.hazards, report.deselected = read_hazards(tables), self._suite.deselected
        report.sources = [*(Path(feature.filename) for feature in self.features), *hazard_files(tables)]
        report.sources += [*(project / STEPS).glob("*.py"), *report.options.code.files()]
        return vocabulary

    def _read_options(self) -> Options:
        userdata = dict(self.config.userdata)
        jobs_given = self.config.jobs > 1 or self.config.jobs != self.config.defaults["jobs"]
        if jobs_given and "workers" not in dict(self.config.userdata_defines or ()):
            userdata["workers"] = str(self.config.jobs)
        return with_unfinished_seed(read_options(userdata))

    def _carry_out(self, vocabulary: Vocabulary) -> bool:
        # These take seconds to import, which a typing mistake should not have to wait for.
        from roadworthy.campaign.campaign import Campaign, unjudged
        from roadworthy.campaign.cluster import Cluster
        from roadworthy.campaign.plan import make_plan
        from roadworthy.evidence.gathering import with_evidence

        options = self._report.options
        plan = make_plan(list(self._suite.selected.values()), options, vocabulary)
        if plan.problems:
            raise Stopped(plan.problems)
        for line in [plan.outline(options), *(f"Note: {note}" for note in plan.notes)]:
            say(self._console, line)
        if self.config.dry_run:
            say(self._console, "Dry run: every step, agent and road is usable. Nothing was simulated or written.")
            return False
        check_writable(options.out / RESULTS)
        formatters = make_formatters(self.config)
        self.formatters = [formatter for formatter in formatters if not isinstance(formatter, ConsoleFormatter)]
        cluster = Cluster(options.scheduler, plan.code_files(options)) if options.scheduler else None
        savings = Savings(options, (path for path in self._report.sources if path.suffix == ".py"))
        gc.freeze()  # nothing imported so far needs collecting, in the workers or at exit
        with closing(Campaign(options, vocabulary, progress, savings, cluster)) as campaign:
            jobs: Jobs = {}
            for check in plan.checks:
                jobs.setdefault(id(check.scenario), []).append((unjudged(check), partial(campaign.result, check)))
            results = self._run_scenarios({key: jobs[id(scenario)] for key, scenario in self._suite.selected.items()})
            if options.evidence:
                results = with_evidence(results, vocabulary, options, campaign.workers, progress)
            for formatter in formatters:
                if isinstance(formatter, ConsoleFormatter):
                    formatter.report(results)
            return self._conclude(results, savings)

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

    def _conclude(self, results: list[Result], savings: Savings) -> bool:
        print_totals(self._console, results, len(self._suite.deselected))
        try:
            traced = publish(replace(self._report, results=results))
        except RoadworthyError as error:
            say(self._console, f"{error} The results were not saved; what is there is from an earlier run.", "red")
            return True
        savings.discard()
        self._mention_gaps(traced)
        out = self._report.options.out
        command = "roadworthy report" + f" {shlex.quote(str(out))}" * (out != Options.out)
        say(self._console, f"Results are in {out / SUMMARY} and {out / RESULTS}; `{command}` turns them into HTML.")
        return any(result.verdict is not Verdict.PASSED for result in results)

    def _mention_gaps(self, traced: Traceability) -> None:
        if uncovered := traced.uncovered():
            say(self._console, f"Note: these features have no scenario for {', '.join(uncovered)} of the hazard table.")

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
            publish(replace(self._report, results=results))
