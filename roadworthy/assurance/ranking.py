"""Which agent is safer. Raw counts flatter one that crashes early or decides slowly, so rates rank them."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from roadworthy.evaluation.results.labels import road_label, short_labels
from roadworthy.evaluation.summary import Rate, Row


@dataclass(frozen=True)
class Standing:
    agent: str
    rows: dict[str, Row]  # by the label of their scenario

    @property
    def totals(self) -> Row:
        """Any of its rows, for the figures of the whole run."""
        return next(iter(self.rows.values()))

    @property
    def collision_rate(self) -> Rate:
        """Per 1,000 km, with its bounds."""
        return self.totals.collisions_per_1000_km or Rate(estimate=None, lower=None, upper=None)

    @property
    def mean_reward(self) -> float:
        """Only a row without episodes has none, and those are not ranked."""
        return math.nan if self.totals.mean_reward is None else self.totals.mean_reward

    @property
    def most_violated(self) -> str:
        """The label of the scenario that it violates for the largest share of the time."""
        return max(self.rows, key=lambda label: self.rows[label].violations / self.rows[label].decisions)

    @property
    def share_in_violation(self) -> float:
        """Of the decisions, and so of the time driven, for its worst constraint."""
        worst = self.rows[self.most_violated]
        return worst.violations / worst.decisions


@dataclass(frozen=True)
class Ranking:
    road: str
    titles: dict[str, str]  # of the scenarios, by their labels
    standings: list[Standing]  # the safest first


def rankings(rows: Sequence[Row]) -> list[Ranking]:
    """One for each road, with the road that has the most results first."""
    roads: dict[str, list[Row]] = {}
    for row in rows:
        if row.episodes:
            roads.setdefault(json.dumps(row.road_as_test, sort_keys=True), []).append(row)
    return [_rank(on_road) for on_road in sorted(roads.values(), key=len, reverse=True)]


def _rank(rows: Sequence[Row]) -> Ranking:
    titles = {_scenario_key(row): row.title for row in rows}
    labels = short_labels(titles)
    agents: dict[str, dict[str, Row]] = {}
    for row in rows:
        agents.setdefault(row.agent, {})[labels[_scenario_key(row)]] = row
    standings = [Standing(agent, own) for agent, own in agents.items()]
    standings.sort(key=lambda one: (_or_infinite(one.collision_rate.estimate), one.share_in_violation))
    road = road_label(rows[0].road, rows[0].traffic)
    return Ranking(road, {labels[where]: title for where, title in titles.items()}, standings)


def _or_infinite(rate: float | None) -> float:
    return float("inf") if rate is None else rate


def _scenario_key(row: Row) -> tuple[str, ...]:
    return row.feature, row.scenario, *row.steps
