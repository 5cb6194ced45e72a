"""What one agent's results hold for, how far it drove, and what lies outside that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from roadworthy.agents.names import SHIELD
from roadworthy.core.wording import counted
from roadworthy.evaluation.planning.enforced_rules import enforcing_in_words
from roadworthy.evaluation.results.labels import road_label
from roadworthy.evaluation.results.tested_conditions import FAULTS, Kind
from roadworthy.evaluation.summary import Row

_ROADS_NAMED = 4  # on the first screen


@dataclass(frozen=True)
class Driving:
    """On one road or several."""

    label: str
    roads: Sequence[Row]  # one for each, since the scenarios on a road share its episodes

    @property
    def episodes(self) -> int:
        return sum(row.episodes for row in self.roads)

    @property
    def km(self) -> float:
        return sum(row.km for row in self.roads)

    @property
    def collisions(self) -> int:
        return sum(row.collisions for row in self.roads)

    @property
    def departures(self) -> int:
        return sum(row.departures for row in self.roads)

    @property
    def mean_speed(self) -> float:
        """m/s, over all the time driven."""
        hours = sum(row.hours for row in self.roads)
        return sum((row.mean_speed or 0) * row.hours for row in self.roads) / hours if hours else 0.0

    @property
    def share_intervened(self) -> float:
        return sum(row.interventions for row in self.roads) / max(sum(row.decisions for row in self.roads), 1)

    @property
    def impact_speeds(self) -> str:
        spreads = [row.impact_speeds for row in self.roads if row.impact_speeds]
        if not self.collisions:
            return ""
        if len(spreads) < sum(1 for row in self.roads if row.collisions):
            return "not recorded"
        lowest, highest = min(one.lowest for one in spreads), max(one.highest for one in spreads)
        if lowest == highest:
            return f"{lowest:.1f} m/s"
        median = f", median {spreads[0].median:.1f}" if len(spreads) == 1 else ""
        return f"{lowest:.1f} to {highest:.1f} m/s{median}"


class Scope:
    def __init__(self, agent: str, rows: Sequence[Row]) -> None:
        self.agent = agent
        self.enforcing = enforcing_in_words(row for row in rows if row.agent == agent)
        roads: dict[str, Row] = {}
        for row in rows:
            key = json.dumps([row.road_as_test, row.settings], sort_keys=True)
            if row.agent == agent and row.episodes > (roads[key].episodes if key in roads else 0):
                roads[key] = row
        self._traffic = [row for row in roads.values() if not row.is_staged]
        self._traffic.sort(key=lambda row: (row.outline is not None, len(row.traffic)))
        self.stages = [row for row in roads.values() if row.is_staged]
        self.doubted = [row for row in rows if row.agent == agent and row.episodes and row.notes]
        self.total = Driving("In all", [*self._traffic, *self.stages])

    @property
    def each_road(self) -> list[Driving]:
        lines = [Driving(road_in_words(row), [row]) for row in self._traffic]
        return lines + [Driving(f"{row.title}: {road_in_words(row)}", [row]) for row in self.stages]

    @property
    def in_brief(self) -> list[Driving]:
        """However many roads there are, this fits on the first screen."""
        if len(self.total.roads) <= _ROADS_NAMED:
            return self.each_road
        lines = self.each_road[: min(_ROADS_NAMED, len(self._traffic))]
        if others := self._traffic[_ROADS_NAMED:]:
            lines.append(Driving(counted(len(others), "more road"), others))
        if self.stages:
            lines.append(Driving(counted(len(self.stages), "staged situation"), self.stages))
        return lines

    @property
    def faults(self) -> list[str]:
        return [kind for kind in FAULTS if any(kind in row.tested for row in self.total.roads)]

    @property
    def shielded(self) -> bool:
        return self.agent.endswith(SHIELD)

    @property
    def not_checked(self) -> list[str]:
        """The kinds of condition that can be tested, and were not."""
        tested = {kind for row in self.total.roads for kind in row.tested}
        if not all(row.harmless_stage for row in self.stages):
            tested.add(Kind.STAGES)
        for kind, name in ((Kind.LANES, "lanes"), (Kind.DENSITY, "density")):
            values = {row.amounts[name] for row in self._traffic if name in row.amounts}
            if len(values) > 1 or any(" to " in value for value in values):
                tested.add(kind)
        return [kind for kind in Kind if kind not in tested]


def road_in_words(row: Row) -> str:
    """The first release recorded only the settings."""
    return row.scope or road_label(row.road, row.traffic)
