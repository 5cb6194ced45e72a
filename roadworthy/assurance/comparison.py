"""Differences between two agents on the same seeds, and the gate that a new agent must pass."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from scipy.special import bdtr

from roadworthy.core.errors import RoadworthyError, suggestion
from roadworthy.evaluation.stored import unpack_seeds
from roadworthy.evaluation.summary import Row, Summary, ThenRow
from roadworthy.monitoring.statistics.bounds import ALPHA, Interval, clopper_pearson
from roadworthy.monitoring.tallies.tally import SEEDS_KEPT
from roadworthy.monitoring.verdict import Verdict, worst

COLLISIONS = "collisions"


@dataclass(frozen=True)
class Side:
    """One agent's rows in one summary."""

    agent: str
    first_seed: int
    rows: list[Row]


@dataclass(frozen=True)
class Difference:
    """In the share of episodes that violate one constraint, or collide."""

    measure: str
    old: Row
    new: Row
    episodes: int  # that both agents drove
    both: int
    newly_failing: list[int]
    no_longer_failing: int
    repeats: int = 0  # of the episodes, how many only repeat another
    real: bool = False

    @property
    def distinct(self) -> int:
        return self.episodes - self.repeats

    @property
    def rates(self) -> tuple[float, float]:
        return (self.both + self.no_longer_failing) / self.episodes, (
            self.both + len(self.newly_failing)
        ) / self.episodes

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        worse, better = self._in_proportion(len(self.newly_failing)), self._in_proportion(self.no_longer_failing)
        return min(1.0, 2 * float(bdtr(min(worse, better), worse + better, 0.5)))

    def bounds(self, alpha: float = ALPHA) -> Interval:
        """One-sided, on the new share minus the old. Each rests on two exact bounds, which share its error.

        A summary does not say which episodes repeat. The upper bound, on which a gate passes, assumes the worst:
        that those which got better do, and those which got worse do not.
        """

        def share(count: int) -> Interval:
            return clopper_pearson(count, self.distinct, alpha / 2)

        worse, better = len(self.newly_failing), self.no_longer_failing
        return Interval(
            share(self._in_proportion(worse)).lower - share(self._in_proportion(better)).upper,
            share(min(worse, self.distinct)).upper - share(max(better - self.repeats, 0)).lower,
        )

    def _in_proportion(self, count: int) -> int:
        """Of so many episodes, the distinct ones."""
        return round(count * self.distinct / self.episodes)


def sides(summary: Summary, only: str | None = None) -> dict[str, Side]:
    agents: dict[str, list[Row]] = {}
    for row in summary.results:
        agents.setdefault(row.agent, []).append(row)
    if only is not None and only not in agents:
        raise RoadworthyError(f'There is no agent "{only}". {suggestion(only, agents)}')
    return {agent: Side(agent, summary.seed, rows) for agent, rows in agents.items() if only in (None, agent)}


def pair_up(old: dict[str, Side], new: dict[str, Side] | None) -> list[tuple[Side, Side]]:
    """Within one summary, every two agents. Between two: their only agents, or those of the same name."""
    if new is None:
        if len(old) < 2:
            raise RoadworthyError("The summary has one agent. Give a second summary to compare it with.")
        return list(combinations(old.values(), 2))
    if len(old) == 1:
        return list(product(old.values(), new.values()))
    if new.keys() - old.keys():
        raise RoadworthyError("The summaries have different agents. Choose one from each with --old and --new.")
    return [(old[agent], side) for agent, side in new.items()]


def differences(pairs: Sequence[tuple[Side, Side]]) -> list[Difference]:
    """Holm's method keeps the chance of calling any chance difference real below 5%, however many there are."""
    found = [difference for old, new in pairs for difference in _between(old, new)]
    real = set()
    for rank, place in enumerate(sorted(range(len(found)), key=lambda place: found[place].p_value)):
        if found[place].p_value > ALPHA / (len(found) - rank):
            break
        real.add(place)
    return [replace(difference, real=place in real) for place, difference in enumerate(found)]


def gate(difference: Difference, margin: float, comparisons: int) -> Verdict:
    """Passing needs every measure to pass, so only the claim that one is worse needs correcting."""
    old, new = difference.old, difference.new
    if difference.bounds(ALPHA / comparisons).lower > margin:
        return Verdict.FAILED
    verdicts = [Verdict.PASSED if difference.bounds().upper <= margin else Verdict.INCONCLUSIVE, regression(difference)]
    if difference.measure != COLLISIONS:
        # Counting episodes sees neither an average, nor more violations in episodes that violate anyway.
        more_often = new.violations / new.decisions > old.violations / old.decisions + margin
        if more_often or _less_on_average(old, new):
            verdicts.append(Verdict.INCONCLUSIVE)
    return worst(verdicts)


def regression(difference: Difference) -> Verdict:
    """What the scenario's own verdicts say, and each Then's. No margin excuses one that got worse."""
    if difference.measure == COLLISIONS:
        return Verdict.PASSED
    old, new = difference.old, difference.new
    return worst([_regression(old, new), *(_regression(*pair) for pair in zip(old.thens, new.thens, strict=True))])


def _regression(old: Row | ThenRow, new: Row | ThenRow) -> Verdict:
    before, now = old.verdict, new.verdict
    if before is Verdict.PASSED:
        return now
    if before is Verdict.INCONCLUSIVE and now is Verdict.FAILED:
        return Verdict.INCONCLUSIVE
    if now is Verdict.INCONCLUSIVE and old.triggered_episodes and not new.triggered_episodes:
        return Verdict.INCONCLUSIVE  # its violations are gone only because it is no longer put to the test
    return Verdict.PASSED


def _less_on_average(old: Row, new: Row) -> bool:
    """Both miss a requirement on an average, and the new agent by more."""
    return any(
        now.verdict is not Verdict.PASSED and (before.shortfall is None or now.shortfall > before.shortfall)
        for before, now in zip(old.thens, new.thens, strict=True)
        if now.shortfall is not None
    )


def _between(old: Side, new: Side) -> list[Difference]:
    for side in (old, new):
        if broken := next((row for row in side.rows if row.verdict == Verdict.ERROR), None):
            raise RoadworthyError(f'"{broken.scenario}" ended in an error for "{side.agent}". Mend that and run again.')
    unmatched, found, roads = list(new.rows), [], []
    for row in old.rows:
        alike = [other for other in unmatched if other.constraint == row.constraint]
        other = next((other for other in alike if other.road_as_test == row.road_as_test), None)
        if other is None:
            why = (
                f"ran on another road: {row.road_as_test} against {alike[0].road_as_test}"
                if alike
                else "is missing or reworded"
            )
            raise RoadworthyError(f'"{row.scenario}" {why}. Run both agents on the same features and road.')
        unmatched.remove(other)
        if row.road_as_test not in roads:
            roads.append(row.road_as_test)
            found.append(_paired(COLLISIONS, lambda one: one.collision_seeds, old, row, new, other))
        found.append(_paired(row.scenario, lambda one: one.paired_seeds, old, row, new, other))
    if unmatched:
        raise RoadworthyError(f'"{unmatched[0].scenario}" is only in the new summary. Run both on the same features.')
    return found


def _paired(measure: str, packed: Callable[[Row], str], old: Side, old_row: Row, new: Side, new_row: Row) -> Difference:
    seeds = [unpack_seeds(packed(row)) for row in (old_row, new_row)]
    ends = [old.first_seed + old_row.episodes, new.first_seed + new_row.episodes]
    ends += [failing[-1] + 1 for failing in seeds if len(failing) >= SEEDS_KEPT]  # past it, not all are known
    shared = range(max(old.first_seed, new.first_seed), min(ends))
    if not shared:
        raise RoadworthyError("The two runs share no seeds, so they cannot be paired. Use one -D seed for both.")
    before, after = ({seed for seed in failing if seed in shared} for failing in seeds)
    both, worse, better = len(before & after), sorted(after - before), len(before - after)
    distinct = min(_distinct_among(len(shared), row) for row in (old_row, new_row))
    return Difference(measure, old_row, new_row, len(shared), both, worse, better, len(shared) - distinct)


def _distinct_among(episodes: int, row: Row) -> int:
    """Of so many of the row's episodes. A summary from the first release does not count the distinct ones."""
    distinct = row.episodes if row.distinct_episodes is None else row.distinct_episodes
    return min(max(episodes * distinct // row.episodes, 1), episodes)
