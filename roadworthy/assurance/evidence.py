"""Whether the scenarios that passed for a constraint have a bound behind them, and meet the hazard's target."""

from collections.abc import Sequence

from roadworthy.core.hazards import Hazard, Target
from roadworthy.core.wording import figure, percent
from roadworthy.evaluation.stored import unpack_seeds
from roadworthy.evaluation.summary import Row
from roadworthy.monitoring.statistics.bounds import Interval, clopper_pearson

ENOUGH_TRIGGERED = 300  # distinct episodes without a violation, which bound its rate at 1%


def lack_of_evidence(hazard: Hazard, rows: Sequence[Row]) -> str | None:
    """`rows` are the passed ones of one agent for one of the hazard's constraints."""
    if all(row.harmless_stage for row in rows):
        return f"passed only where no staged vehicle is sure to test it ({rows[0].notes[0].rstrip('.')})"
    rows = [row for row in rows if not row.harmless_stage]
    if hazard.rating.level > 0 and not any(_fewest_episodes(row) >= ENOUGH_TRIGGERED for row in rows):
        most = max(map(_fewest_episodes, rows))
        return (
            f"passed with no bound behind it: that takes a tolerance, an average, or {ENOUGH_TRIGGERED} distinct "
            f"triggered episodes, and it had {most:,}"
        )
    return next(filter(None, (_short_of(target, rows) for target in hazard.targets)), None)


def beyond_target(hazard: Hazard, rows: Sequence[Row]) -> str | None:
    """An episode counts if it violates any of `rows`, which are those of one agent for all the hazard's constraints."""
    for target in hazard.targets:
        runs: dict[str, list[tuple[Row, Interval]]] = {}
        for row, found in _counting(target, rows):
            runs.setdefault(repr((row.road_as_test, row.settings, row.shield)), []).append((row, found))
        for run in runs.values():
            worst, alone = max(run, key=lambda pair: pair[0].violating_episodes)
            together, episodes = _violating([row for row, _ in run]), worst.episodes
            # The worst scenario's bound allows for its exposure and its interim analyses, and grows with the count.
            growth = (
                clopper_pearson(together, episodes).upper / clopper_pearson(worst.violating_episodes, episodes).upper
            )
            if together > worst.violating_episodes and alone.upper * growth > target.rate:
                return (
                    f"occurs in {together:,} of {episodes:,} episodes by its constraints together. That bounds it only "
                    f'at {_shown(alone.upper * growth, target)}, and its target is "{target.text}"'
                )
    return None


def _violating(rows: Sequence[Row]) -> int:
    """The episodes in any of them. Those whose seeds were too many to keep are taken to differ."""
    kept = [unpack_seeds(row.paired_seeds) for row in rows]
    unknown = sum(row.violating_episodes - len(seeds) for row, seeds in zip(rows, kept, strict=True))
    return min(len(set().union(*kept)) + unknown, rows[0].episodes)


def _fewest_episodes(row: Row) -> int:
    """Behind any Then of the scenario. One that is statistical has passed on its bound."""
    plain = [then.distinct_measured_episodes for then in row.thens if not then.statistical]
    return min(plain, default=ENOUGH_TRIGGERED)


def _counting(target: Target, rows: Sequence[Row]) -> list[tuple[Row, Interval]]:
    """Every scenario of ordinary driving must show the target. Without one, every stage must, where it is per episode.

    A stage says nothing of how often its situation arises, so it cannot show a rate per km or hour.
    """
    bounded = [(row, found) for row in rows if (found := _bounds(row, target))]
    ordinary = [(row, found) for row, found in bounded if not row.is_staged]
    return ordinary or [(row, found) for row, found in bounded if target.per == "episode" and not row.fixed_point]


def _short_of(target: Target, rows: Sequence[Row]) -> str | None:
    bounds = [found for _, found in _counting(target, rows)]
    if not bounds:
        return f'has no scenario that counts violations in ordinary driving, as its target of "{target.text}" needs'
    if (lower := max(found.lower for found in bounds)) > target.rate:
        return f'is violated in at least {_shown(lower, target)}, beyond its target of "{target.text}"'
    if (upper := max(found.upper for found in bounds)) > target.rate:
        return f'is bounded only at {_shown(upper, target)}, and its target is "{target.text}". Run more episodes'
    return None


def _bounds(row: Row, target: Target) -> Interval | None:
    per_hour, per_1000_km = row.violating_episodes_per_hour, row.violating_episodes_per_1000_km
    if per_hour is None or per_1000_km is None:  # it has only averages
        return None
    if target.per == "episode":
        sequential = row.sequential_rate
        return Interval(sequential.lower, sequential.upper) if sequential else Interval(row.rate_lower, row.rate_upper)
    rate, scale = (per_1000_km, 1e-3) if target.per == "km" else (per_hour, 1.0)
    return Interval((rate.lower or 0) * scale, float("inf") if rate.upper is None else rate.upper * scale)


def _shown(rate: float, target: Target) -> str:
    if target.per == "episode":
        return f"{percent(rate)} of episodes"
    return f"one episode in {figure(1 / rate)} {'km' if target.per == 'km' else 'hours'}"
