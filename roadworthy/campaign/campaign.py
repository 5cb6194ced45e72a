"""Carries out a plan: each pass is driven when its first result is asked for."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import islice

from roadworthy.agents.function import FunctionPolicy
from roadworthy.campaign.chunks import Job, is_deterministic, run_chunk
from roadworthy.campaign.cluster import Cluster
from roadworthy.campaign.crosscheck import Replay, check_engine, confirm, is_confirmed
from roadworthy.campaign.options import Options
from roadworthy.campaign.plan import Check, Pass
from roadworthy.campaign.result import Result
from roadworthy.campaign.savings import Progress, Savings
from roadworthy.campaign.workers import Workers
from roadworthy.errors import RoadworthyError
from roadworthy.language.vocabulary import Vocabulary
from roadworthy.monitoring.tally import PassTally
from roadworthy.monitoring.verdict import find, is_statistical
from roadworthy.simulation.engine import COMPILED
from roadworthy.simulation.lockstep import Disagreement
from roadworthy.simulation.road import Road

ALIKE = 20  # episodes without a difference, from which on they are taken for one

Tell = Callable[[str, int, int], None]  # what is going on, how many are done, and how many planned
Watcher = Callable[[str], AbstractContextManager[Tell]]


def unwatched(_: str) -> AbstractContextManager[Tell]:
    return nullcontext(lambda stage, done, planned: None)


class Campaign:
    def __init__(
        self,
        options: Options,
        vocabulary: Vocabulary,
        watch: Watcher = unwatched,
        savings: Savings | None = None,
        cluster: Cluster | None = None,
        replays: bool = True,
    ) -> None:
        """Without `replays`, counterexamples are not confirmed on highway-env, and must not be shown."""
        self._replays = replays
        self._savings, self._cluster = savings, cluster
        self._options, self._vocabulary, self._watch = options, vocabulary, watch
        self.workers = Workers(options.workers, options.code)
        self._outcomes: dict[Pass, PassTally | RoadworthyError] = {}
        self._seconds: dict[Pass, float] = {}
        self._probed: set[Road] = set()

    def result(self, check: Check) -> Result:
        drive, constraint = check.drive, check.scenario.constraint
        result = unjudged(check)
        outcome = check.problem or self._outcome(drive)
        if isinstance(outcome, RoadworthyError):
            return replace(result, error=str(outcome), disagreed=isinstance(outcome, Disagreement))
        tally = outcome.tallies[drive.constraints.index(constraint)]
        looks = len(self._options.looks(drive.least_episodes))
        findings = find(constraint, tally, outcome.totals, looks)
        return replace(
            result,
            totals=outcome.totals,
            tally=tally,
            findings=tuple(findings),
            looks=looks,
            seconds=self._seconds[drive] / len(drive.constraints),
        )

    def close(self) -> None:
        self.workers.close()
        if self._cluster:
            self._cluster.close()

    def _outcome(self, drive: Pass) -> PassTally | RoadworthyError:
        """One agent's failure to drive does not cost the others their results."""
        if drive not in self._outcomes:
            started = time.monotonic()
            try:
                with self._watch(drive.agent.name) as tell:
                    self._outcomes[drive] = self._run(drive, tell)
            except RoadworthyError as error:
                self._outcomes[drive] = error
            except Exception as error:
                self._outcomes[drive] = RoadworthyError(
                    f"{drive.agent.name} could not be driven on {drive.road.id} ({type(error).__name__}: {error})."
                )
            self._seconds[drive] = time.monotonic() - started
        return self._outcomes[drive]

    def _run(self, drive: Pass, tell: Tell) -> PassTally:
        looks = self._options.looks(drive.least_episodes)
        if drive.engine == COMPILED and drive.road not in self._probed:
            tell("compiling and cross-checking", 0, looks[0])
            check_engine(drive.road)
            self._probed.add(drive.road)
        job = Job(drive.road, drive.engine, drive.policy, tuple(drive.constraints), self._vocabulary)
        tally = None if self._is_fixed(drive, job) else self._drive(drive, job, looks, tell)
        if tally is None or (tally.totals.driven.distinct == 1 and tally.totals.episodes >= ALIKE):
            tell("driving", 0, 1)
            (tally,) = self._run_chunks(job.packed(), job.chunks(range(self._options.seed, self._options.seed + 1)))
            tally = replace(tally, totals=replace(tally.totals, fixed=True))
        if drive.engine == COMPILED and self._replays:
            tell("replaying on highway-env", tally.totals.episodes, tally.totals.episodes)
            self._confirm_counterexamples(drive.road, tally)
        return tally

    def _is_fixed(self, drive: Pass, job: Job) -> bool:
        if drive.fixed and isinstance(drive.policy, FunctionPolicy):
            seeds = range(self._options.seed, self._options.seed + ALIKE)
            return all(self.workers.map(is_deterministic, [(job.packed(), seeds)]))
        return drive.fixed

    def _drive(self, drive: Pass, job: Job, looks: list[int], tell: Tell) -> PassTally:
        packed, first = job.packed(), self._options.seed
        opening: PassTally | None = None
        total = None
        if self._savings and (saved := self._savings.load(drive)):
            # The user's code can read anything, so the saved work counts only if it still begins the same.
            (opening,) = self._run_chunks(packed, islice(job.chunks(range(first, first + looks[0])), 1))
            total = saved.total if opening == saved.opening else None
        stage = f"driving on from {total.totals.episodes:,} saved episodes" if total else "driving"
        try:
            for look in looks:
                done = total.totals.episodes if total else 0
                tell(stage, done, look)
                for tally in self._run_chunks(packed, job.chunks(range(first + done, first + look))):
                    opening, total = opening or tally, total + tally if total else tally
                    tell(stage, total.totals.episodes, look)
                    self._save(drive, opening, total, now=False)
                if (
                    total
                    and total.totals.episodes == look
                    and (look == looks[-1] or _is_settled(drive, total, len(looks)))
                ):
                    break
        finally:
            self._save(drive, opening, total, now=True)
        assert total is not None
        if self._savings:
            self._savings.complete(drive)
        return total

    def _run_chunks(self, packed_job: bytes, chunks: Iterator[range]) -> Iterator[PassTally]:
        if self._cluster:
            return self._cluster.run_chunks(packed_job, chunks)
        return self.workers.map(run_chunk, ((packed_job, seeds) for seeds in chunks))

    def _save(self, drive: Pass, opening: PassTally | None, total: PassTally | None, *, now: bool) -> None:
        if self._savings and opening and total:
            self._savings.save(drive, Progress(opening, total), now=now)

    def _confirm_counterexamples(self, road: Road, tally: PassTally) -> None:
        """One replay for each seed, as far as the latest violation shown from it."""
        examples = [then.counterexample for one in tally.tallies for then in one.thens if then.counterexample]
        latest = {example.seed: example for example in sorted(examples)}
        replays = [Replay(road, seed, example.actions) for seed, example in latest.items()]
        longest_first = sorted(replays, key=lambda replay: -len(replay.actions))
        list(self.workers.map(confirm, [replay for replay in longest_first if not is_confirmed(*replay)]))


def unjudged(check: Check) -> Result:
    drive = check.drive
    return Result(check.scenario, drive.agent.name, drive.agent.digests, drive.agent.files, drive.road, drive.engine)


def _is_settled(drive: Pass, tally: PassTally, looks: int) -> bool:
    return not any(
        is_statistical(then) and finding.doubt is not None and finding.doubt.may_lift
        for constraint, one in zip(drive.constraints, tally.tallies, strict=True)
        for then, finding in zip(constraint.thens, find(constraint, one, tally.totals, looks), strict=True)
    )
