"""The runner named in behave.ini. It understands and plans everything before behave runs a single hook."""

import gc
import shlex
import sys
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from behave import runner
from behave.reporter.junit import JUnitReporter

from roadworthy.assurance.analysis import hazard_files, read_analysis
from roadworthy.assurance.tables.identifiers import tag_key
from roadworthy.bdd.formatters import ConsoleFormatter, allure_folders, make_formatters
from roadworthy.bdd.model import Jobs, for_each_agent
from roadworthy.core.errors import RoadworthyError, python_problem
from roadworthy.core.files import check_writable, files_in, looks_like_feature, short_path
from roadworthy.core.sources import digests, noting_sources, with_imports
from roadworthy.core.wording import counted
from roadworthy.evaluation.checkpoints import Checkpoints, with_unfinished_seed
from roadworthy.evaluation.options import Options, read_options
from roadworthy.evaluation.result import Result
from roadworthy.evaluation.stored import RESULTS, SUMMARY
from roadworthy.language.grammar import Grammar
from roadworthy.language.project import FEATURES, STEPS, hazard_tables, load_steps, project_folder
from roadworthy.language.scenario import Scenario
from roadworthy.language.suite import Suite, read_suite, read_unselected
from roadworthy.monitoring.verdict import Verdict
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.reporting.console import print_acceptance, print_totals
from roadworthy.reporting.publishing import Run, could_not_start, publish
from roadworthy.reporting.terminal import make_console, progress, say

_REASONS_SHOWN = 4  # for each agent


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
        self._required: list[Scenario] = []  # for acceptance, of each agent that they apply to
        self._code: set[Path] = set()
        self._trouble = ""  # with a hook of the whole run
        self._report = Run(
            Options(out=Path(config.userdata.get("out") or Options.out).expanduser()),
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

    def _prepare(self) -> Vocabulary:
        report = self._report
        report.options = self._read_options()
        self.config.paths = self.config.paths or [self.DEFAULT_DIRECTORY]
        project = project_folder(self.config.paths[0])
        self.base_dir = self.config.base_dir = str(project)
        self.path_manager.add(self.base_dir)
        self.context = runner.Context(self)
        with noting_sources(self._code):
            try:
                self.load_hooks()
            except Exception as error:
                raise python_problem(error, project / self.config.environment_file) from None
            vocabulary = load_steps(project)
        grammar = Grammar(vocabulary)
        self._suite = read_suite(self.config, grammar)
        self.features.extend(self._suite.features)
        if self._suite.problems:
            raise Stopped(self._suite.problems)
        self._read_project(project, grammar)
        return vocabulary

    def _read_project(self, project: Path, grammar: Grammar) -> None:
        """What acceptance rests on, whichever scenarios were selected."""
        report, suite = self._report, self._suite
        tables, features = hazard_tables(project, report.options), Path(short_path(project / FEATURES))
        self._code |= with_imports([*(project / STEPS).glob("*.py"), project / self.config.environment_file])
        files = [
            *(Path(feature.filename) for feature in self.features),
            *filter(looks_like_feature, files_in(features)),
        ]
        report.sources = digests([*files, *hazard_files(tables), *self._code, *(project / STEPS).glob("*.py")])
        report.places = {"features": str(features), "steps": short_path(project / STEPS), "hazards": str(tables)}
        report.analysis, report.deselected = read_analysis(tables), [scenario.text for scenario in suite.deselected]
        rest = read_unselected(features, suite, self.config, grammar)
        report.problems = [f"Not run: {problem}" for problem in rest.problems]
        of_project = {file.resolve() for file in files_in(features)}
        constraints = {tag_key(name) for hazard in report.analysis.hazards for name in hazard.constraints}
        self._required = [
            scenario
            for scenario in (*suite.selected.values(), *suite.deselected, *rest.deselected)
            if Path(scenario.text.file).resolve() in of_project or constraints & set(map(tag_key, scenario.text.tags))
        ]

    def _read_options(self) -> Options:
        userdata = dict(self.config.userdata)
        jobs_given = self.config.jobs > 1 or self.config.jobs != self.config.defaults["jobs"]
        if jobs_given and "workers" not in dict(self.config.userdata_defines or ()):
            userdata["workers"] = str(self.config.jobs)
        return with_unfinished_seed(read_options(userdata))

    def _carry_out(self, vocabulary: Vocabulary) -> bool:
        # These take seconds to import, which a typing mistake should not have to wait for.
        from roadworthy.evaluation.cluster import Cluster
        from roadworthy.evaluation.evaluation import Evaluation, unjudged
        from roadworthy.evaluation.plan import make_plan
        from roadworthy.reporting.attachments import with_evidence

        options = self._report.options
        plan = make_plan(list(self._suite.selected.values()), options, vocabulary)
        if plan.problems:
            raise Stopped(plan.problems)
        self._report.sources |= digests(plan.code)
        self._report.not_run = [(one.text, agents) for one in self._required if (agents := plan.not_run_for(one))]
        for line in [plan.outline(options), *(f"Note: {note}" for note in plan.notes)]:
            say(self._console, line)
        if self.config.dry_run:
            say(self._console, "Dry run: every step, agent and road is usable. Nothing was simulated or written.")
            return False
        check_writable(options.out / RESULTS)
        formatters = make_formatters(self.config)
        self.formatters = [formatter for formatter in formatters if not isinstance(formatter, ConsoleFormatter)]
        cluster = Cluster(options.scheduler, plan.code_files(options)) if options.scheduler else None
        checkpoints = Checkpoints(options, digests(self._code | plan.code))
        gc.freeze()  # nothing imported so far needs collecting, in the workers or at exit
        with closing(Evaluation(options, vocabulary, progress, checkpoints, cluster)) as evaluation:
            jobs: Jobs = {}
            for check in plan.checks:
                jobs.setdefault(id(check.scenario), []).append((unjudged(check), partial(evaluation.result, check)))
            results = self._run_scenarios({key: jobs[id(scenario)] for key, scenario in self._suite.selected.items()})
            if options.evidence:
                results = with_evidence(results, vocabulary, options, evaluation.workers, progress)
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
            summary = publish(replace(self._report, results=results))
        except RoadworthyError as error:
            say(self._console, f"{error} The results were not saved; what is there is from an earlier run.", "red")
            return True
        checkpoints.discard()
        for note in self._report.analysis.skipped:
            say(self._console, f"Note: {note}", "dim")
        print_acceptance(self._console, summary, summary.acceptance, _REASONS_SHOWN)
        out = self._report.options.out
        command = "roadworthy report" if out == Options.out else f"roadworthy report {shlex.quote(str(out))}"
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
