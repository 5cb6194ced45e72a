"""Carries out a plan: each agent's run is driven when its first result is asked for."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Self

from roadworthy.agents.agent import Agent
from roadworthy.agents.function import Function
from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.planning.plan import AgentRun, Check, Plan
from roadworthy.evaluation.results.behaviour import behaviour_of
from roadworthy.evaluation.results.result import Result
from roadworthy.evaluation.running.checkpoints import Checkpoints, Progress
from roadworthy.evaluation.running.chunks import ChunkResult, Job, is_deterministic, run_chunk
from roadworthy.evaluation.running.cluster import Cluster
from roadworthy.evaluation.running.episode_table import EpisodeTable
from roadworthy.evaluation.running.workers import Workers
from roadworthy.evaluation.summary import Behaviour
from roadworthy.monitoring.tallies.tally import RunTally
from roadworthy.monitoring.verdict import find, is_statistical
from roadworthy.simulation.crosscheck import Sample, check_engine, confirm_once, is_confirmed
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.lockstep import Disagreement
from roadworthy.simulation.roads.road import Road

ALIKE = 20  # episodes without a difference, from which on they are taken for one

ReportProgress = Callable[[str, int, int], None]  # what is going on, how many are done, and how many planned
Watcher = Callable[[str], AbstractContextManager[ReportProgress]]


def unwatched(_: str) -> AbstractContextManager[ReportProgress]:
    return nullcontext(lambda stage, done, planned: None)


class Evaluation:
    """The one way from a plan to results, for behave, the commands and Python alike. Use it in a `with`."""

    def __init__(
        self,
        plan: Plan,
        watch: Watcher = unwatched,
        checkpoints: Checkpoints | None = None,
        *,
        keep_episodes: bool = False,
        confirm: bool = True,
    ) -> None:
        """Without `confirm`, counterexamples are not replayed on highway-env, and must not be shown."""
        self._plan, self._options, self._watch, self._confirm = plan, plan.options, watch, confirm
        self._cluster = Cluster(plan.options.scheduler, plan.code_files()) if plan.options.scheduler else None
        self.workers = Workers(plan.options.workers, plan.options.code)
        self.episodes = EpisodeTable(plan) if keep_episodes or plan.options.episode_table else None
        self.files_read: set[Path] = set()  # by the user's own code, while it drove
        self._checkpoints = None if self.episodes else checkpoints  # they hold no single episodes
        self._outcomes: dict[AgentRun, RunTally | RoadworthyError] = {}
        self._seconds: dict[AgentRun, float] = {}
        self._probed: set[Road] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self.workers.close()
        if self._cluster:
            self._cluster.close()
        if self.episodes:
            self.episodes.close(complete=error is None)

    def results(self) -> list[Result]:
        return [self.result(check) for check in self._plan.checks]

    def behaviour(self) -> dict[str, Behaviour]:
        """Of each agent that is a stored function, and drove."""
        roads: dict[Agent, list[Road]] = {}
        for run, outcome in self._outcomes.items():
            if isinstance(outcome, RunTally) and run.agent.is_stored:
                roads.setdefault(run.agent, []).append(run.road)
        found = {}
        for agent, driven in roads.items():
            if isinstance(agent.source, Function):
                with suppress(RoadworthyError):  # it may be written for its stage alone
                    found[agent.name] = behaviour_of(agent.source, self._options.code, driven)
        return found

    def result(self, check: Check) -> Result:
        run, constraint = check.run, check.scenario.constraint
        result = unjudged(check)
        outcome = check.problem or self._outcome(run)
        if isinstance(outcome, RoadworthyError):
            return replace(result, error=str(outcome), disagreed=isinstance(outcome, Disagreement))
        tally = outcome.tallies[run.constraints.index(constraint)]
        analyses = len(self._options.analyses(run.least_episodes))
        findings = find(constraint, tally, outcome.totals, analyses)
        return replace(
            result,
            totals=outcome.totals,
            tally=tally,
            findings=tuple(findings),
            analyses=analyses,
            seconds=self._seconds[run] / len(run.constraints),
        )

    def _outcome(self, run: AgentRun) -> RunTally | RoadworthyError:
        """One agent's failure to drive does not cost the others their results."""
        if run not in self._outcomes:
            started = time.monotonic()
            try:
                with self._watch(run.agent.name) as report_progress:
                    self._outcomes[run] = self._run(run, report_progress)
            except RoadworthyError as error:
                self._outcomes[run] = error
            except Exception as error:
                self._outcomes[run] = RoadworthyError(
                    f"{run.agent.name} could not be driven on {run.road.id} ({type(error).__name__}: {error})."
                )
            self._seconds[run] = time.monotonic() - started
        return self._outcomes[run]

    def _run(self, run: AgentRun, report_progress: ReportProgress) -> RunTally:
        analyses = self._options.analyses(run.least_episodes)
        if run.engine == COMPILED and run.road not in self._probed:
            report_progress("compiling and cross-checking", 0, analyses[0])
            check_engine(run.road)
            self._probed.add(run.road)
        own_code = run.runs_own_code or bool(self._options.code.entries)
        job = Job(run.road, run.engine, run.policy, tuple(run.constraints), self._plan.vocabulary, own_code)
        tally = None if self._is_fixed(run, job) else self._drive(run, job, analyses, report_progress)
        if tally is None or (tally.totals.driven.distinct == 1 and tally.totals.episodes >= ALIKE):
            report_progress("driving", 0, 1)
            (chunk,) = self._run_chunks(job.packed(), job.chunks(range(self._options.seed, self._options.seed + 1)))
            one = self._take(run, chunk) if tally is None else chunk.tally
            tally = replace(one, totals=replace(one.totals, fixed=True))
        if run.engine == COMPILED and self._confirm:
            report_progress("replaying on highway-env", tally.totals.episodes, tally.totals.episodes)
            self._confirm_counterexamples(run.road, tally)
        return tally

    def _is_fixed(self, run: AgentRun, job: Job) -> bool:
        if run.fixed and run.runs_own_code:
            seeds = range(self._options.seed, self._options.seed + ALIKE)
            return all(self.workers.map(is_deterministic, [(job.packed(), seeds)]))
        return run.fixed

    def _drive(self, run: AgentRun, job: Job, analyses: list[int], report_progress: ReportProgress) -> RunTally:
        packed, first = job.packed(), self._options.seed
        opening: RunTally | None = None
        total = None
        if self._checkpoints and (saved := self._checkpoints.load(run)):
            # The user's code can read anything, so the saved work counts only if it still begins the same.
            (chunk,) = self._run_chunks(packed, islice(job.chunks(range(first, first + analyses[0])), 1))
            opening = self._take(run, chunk)
            total = saved.total if opening == saved.opening else None
        stage = f"driving on from {total.totals.episodes:,} saved episodes" if total else "driving"
        try:
            for size in analyses:
                done = total.totals.episodes if total else 0
                report_progress(stage, done, size)
                for chunk in self._run_chunks(packed, job.chunks(range(first + done, first + size))):
                    tally = self._take(run, chunk)
                    opening, total = opening or tally, total + tally if total else tally
                    report_progress(stage, total.totals.episodes, size)
                    self._save(run, opening, total, now=False)
                if (
                    total
                    and total.totals.episodes == size
                    and (size == analyses[-1] or _is_settled(run, total, len(analyses)))
                ):
                    break
        finally:
            self._save(run, opening, total, now=True)
        assert total is not None
        if self._checkpoints:
            self._checkpoints.complete(run)
        return total

    def _run_chunks(self, packed_job: bytes, chunks: Iterator[range]) -> Iterator[ChunkResult]:
        if self._cluster:
            return self._cluster.run_chunks(packed_job, chunks)
        return self.workers.map(run_chunk, ((packed_job, seeds) for seeds in chunks))

    def _take(self, run: AgentRun, chunk: ChunkResult) -> RunTally:
        self.files_read |= chunk.files
        if self.episodes:
            self.episodes.add(run, chunk.episodes)
        return chunk.tally

    def _save(self, run: AgentRun, opening: RunTally | None, total: RunTally | None, *, now: bool) -> None:
        if self._checkpoints and opening and total:
            self._checkpoints.save(run, Progress(opening, total), now=now)

    def _confirm_counterexamples(self, road: Road, tally: RunTally) -> None:
        """One replay for each seed, as far as the latest violation shown from it."""
        examples = [then.counterexample for one in tally.tallies for then in one.thens if then.counterexample]
        latest = {example.seed: example for example in sorted(examples)}
        replays = [Sample(road, seed, example.actions.applied) for seed, example in latest.items()]
        longest_first = sorted(replays, key=lambda replay: -len(replay.actions))
        list(self.workers.map(confirm_once, [replay for replay in longest_first if not is_confirmed(*replay)]))


def unjudged(check: Check) -> Result:
    run = check.run
    agent = run.agent
    shield = run.shield.description() if run.shield else ""
    return Result(
        check.scenario,
        agent.name,
        agent.digests,
        agent.files,
        run.road,
        run.engine,
        stored=agent.is_stored,
        shield=shield,
        enforced=run.enforced,
    )


def _is_settled(run: AgentRun, tally: RunTally, analyses: int) -> bool:
    return not any(
        is_statistical(then) and finding.may_change
        for constraint, one in zip(run.constraints, tally.tallies, strict=True)
        for then, finding in zip(constraint.thens, find(constraint, one, tally.totals, analyses), strict=True)
    )
