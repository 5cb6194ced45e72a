"""Differences between two agents on the same seeds, and the gate that a new agent must pass."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product

from scipy.special import bdtr

from roadworthy.errors import RoadworthyError, suggestion
from roadworthy.monitoring.bounds import ALPHA, Interval, clopper_pearson
from roadworthy.monitoring.tally import SEEDS_KEPT
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting.stored import Row, Summary, traffic_of, unpack_seeds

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
    real: bool = False

    @property
    def rates(self) -> tuple[float, float]:
        return (self.both + self.no_longer_failing) / self.episodes, (
            self.both + len(self.newly_failing)
        ) / self.episodes

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        worse, better = len(self.newly_failing), self.no_longer_failing
        return min(1.0, 2 * float(bdtr(min(worse, better), worse + better, 0.5)))

    def bounds(self, alpha: float = ALPHA) -> Interval:
        """One-sided, on the new share minus the old. Each rests on two exact bounds, which share its error."""
        worse = clopper_pearson(len(self.newly_failing), self.episodes, alpha / 2)
        better = clopper_pearson(self.no_longer_failing, self.episodes, alpha / 2)
        return Interval(worse.lower - better.upper, worse.upper - better.lower)


def sides(summary: Summary, only: str | None = None) -> dict[str, Side]:
    agents: dict[str, list[Row]] = {}
    for row in summary["results"]:
        agents.setdefault(row["agent"], []).append(row)
    if only is not None and only not in agents:
        raise RoadworthyError(f'There is no agent "{only}". {suggestion(only, agents)}')
    return {agent: Side(agent, summary["seed"], rows) for agent, rows in agents.items() if only in (None, agent)}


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
    verdicts = [Verdict.PASSED if difference.bounds().upper <= margin else Verdict.INCONCLUSIVE]
    if difference.measure != COLLISIONS:
        # Counting episodes sees neither an average, nor more violations in episodes that violate anyway.
        if new["statistical"] and old["verdict"] == Verdict.PASSED:
            verdicts.append(Verdict(new["verdict"]))
        more_often = new["violations"] / new["decisions"] > old["violations"] / old["decisions"] + margin
        verdicts += [Verdict.INCONCLUSIVE] * (more_often or _less_on_average(old, new))
    return worst(verdicts)


def _less_on_average(old: Row, new: Row) -> bool:
    """Both miss a requirement on an average, and the new agent by more."""
    pairs = zip(old["thens"], new["thens"], strict=True)
    return any(b["verdict"] != Verdict.PASSED and b["shortfall"] > a["shortfall"] for a, b in pairs if "shortfall" in b)


def _between(old: Side, new: Side) -> list[Difference]:
    for side in (old, new):
        if broken := next((row for row in side.rows if row["verdict"] == Verdict.ERROR), None):
            raise RoadworthyError(
                f'"{broken["scenario"]}" ended in an error for "{side.agent}". Mend that and run again.'
            )
    unmatched, found, roads = list(new.rows), [], []
    for row in old.rows:
        alike = [other for other in unmatched if other["constraint"] == row["constraint"]]
        other = next((other for other in alike if traffic_of(other) == traffic_of(row)), None)
        if other is None:
            why = (
                f"ran on another road: {traffic_of(row)} against {traffic_of(alike[0])}"
                if alike
                else "is missing or reworded"
            )
            raise RoadworthyError(f'"{row["scenario"]}" {why}. Run both agents on the same features and road.')
        unmatched.remove(other)
        if traffic_of(row) not in roads:
            roads.append(traffic_of(row))
            found.append(_paired(COLLISIONS, "collision_seeds", old, row, new, other))
        found.append(_paired(row["scenario"], "paired_seeds", old, row, new, other))
    if unmatched:
        raise RoadworthyError(
            f'"{unmatched[0]["scenario"]}" is only in the new summary. Run both on the same features.'
        )
    return found


def _paired(measure: str, key: str, old: Side, old_row: Row, new: Side, new_row: Row) -> Difference:
    seeds = [unpack_seeds(row[key]) for row in (old_row, new_row)]
    ends = [old.first_seed + old_row["episodes"], new.first_seed + new_row["episodes"]]
    ends += [failing[-1] + 1 for failing in seeds if len(failing) >= SEEDS_KEPT]  # past it, not all are known
    shared = range(max(old.first_seed, new.first_seed), min(ends))
    if not shared:
        raise RoadworthyError("The two runs share no seeds, so they cannot be paired. Use one -D seed for both.")
    before, after = ({seed for seed in failing if seed in shared} for failing in seeds)
    return Difference(
        measure, old_row, new_row, len(shared), len(before & after), sorted(after - before), len(before - after)
    )
