"""From hazards through constraints and scenarios to verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from roadworthy.assurance.evidence import beyond_target, lack_of_evidence
from roadworthy.assurance.tables.identifiers import LIKE_AN_ID, tag_key
from roadworthy.core.hazards import Hazard
from roadworthy.evaluation.summary import NotRun, Row, Summary
from roadworthy.language.scenarios.scenario import DRAFT
from roadworthy.language.scenarios.texts import ScenarioText
from roadworthy.monitoring.verdict import Verdict, worst


class Coverage(StrEnum):
    """What stands in the place of a verdict where there is none."""

    NO_CONSTRAINT = "no constraint"
    NO_SCENARIO = "no scenario"
    NOT_RUN = "not run"
    TOO_LITTLE_EVIDENCE = "too little evidence"
    OUT_OF_DATE = "out of date"
    WAIVED = "waived"
    VERIFIED_ELSEWHERE = "verified elsewhere"


class Listed(NamedTuple):
    """A scenario, by all that it says."""

    feature: str
    title: str
    steps: tuple[str, ...]
    tags: tuple[str, ...]

    @classmethod
    def of_text(cls, text: ScenarioText) -> "Listed":
        return cls(text.feature, text.title, tuple(text.wording), text.tags)

    @classmethod
    def of_row(cls, row: Row | NotRun) -> "Listed":
        return cls(row.feature, row.scenario, tuple(row.steps), tuple(row.tags))


@dataclass(frozen=True)
class Traceability:
    hazards: Sequence[Hazard]
    scenarios: Sequence[Listed]  # whether they ran or not
    rows: Sequence[Row]
    not_run: Sequence[NotRun] = ()  # each with the agents that it applies to, and was not run for
    out_of_date: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what has changed, by agent

    @classmethod
    def of_summary(cls, summary: Summary, out_of_date: Mapping[str, Sequence[str]] | None = None) -> "Traceability":
        rows, not_run = summary.results, summary.not_run
        scenarios = dict.fromkeys([*map(Listed.of_row, rows), *map(Listed.of_row, not_run)])
        return cls(summary.hazards, list(scenarios), rows, not_run, out_of_date or {})

    @cached_property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(row.agent for row in self.rows if row.agent))

    @cached_property
    def _by_tag(self) -> dict[str, list[Listed]]:
        found: dict[str, list[Listed]] = {}
        for scenario in self.scenarios:
            for tag in set(map(tag_key, scenario.tags)):
                found.setdefault(tag, []).append(scenario)
        return found

    @cached_property
    def _rows(self) -> dict[Listed, dict[str, list[Row]]]:
        """By scenario and agent. The list is empty where it applies and was not run."""
        found: dict[Listed, dict[str, list[Row]]] = {}
        for entry in self.not_run:
            found.setdefault(Listed.of_row(entry), {}).update({agent: [] for agent in entry.agents})
        for row in self.rows:
            found.setdefault(Listed.of_row(row), {}).setdefault(row.agent, []).append(row)
        return found

    def hazards_of(self, tags: Iterable[str]) -> list[Hazard]:
        """The gravest first."""
        keys = set(map(tag_key, tags))
        linked = [hazard for hazard in self.hazards if not keys.isdisjoint(map(tag_key, hazard.constraints))]
        return sorted(linked, key=lambda hazard: -hazard.rating.level)

    def scenarios_of(self, constraint: str, agent: str | None = None) -> list[Listed]:
        """With an agent, without those that name another."""
        found = self._by_tag.get(tag_key(constraint), [])
        return [one for one in found if agent is None or agent in self._rows.get(one, [agent])]

    def rows_of(self, scenario: Listed, agent: str) -> list[Row]:
        """Only while the scenario still says what it said when it ran."""
        return self._rows.get(scenario, {}).get(agent, [])

    def of_scenario(self, scenario: Listed, agent: str) -> Verdict | Coverage:
        verdicts = [row.verdict for row in self.rows_of(scenario, agent)]
        if not verdicts:
            return Coverage.NOT_RUN
        return Coverage.OUT_OF_DATE if self.out_of_date.get(agent) else worst(verdicts)

    def lack_of_evidence(self, hazard: Hazard, constraint: str, agent: str) -> str | None:
        """For a constraint whose scenarios all passed."""
        rows = [row for scenario in self.scenarios_of(constraint, agent) for row in self.rows_of(scenario, agent)]
        passed = rows and all(row.verdict == Verdict.PASSED for row in rows)
        return lack_of_evidence(hazard, rows) if passed else None

    def beyond_target(self, hazard: Hazard, agent: str) -> str | None:
        """For its constraints together."""
        scenarios = dict.fromkeys(one for name in hazard.constraints for one in self.scenarios_of(name, agent))
        return beyond_target(hazard, [row for one in scenarios for row in self.rows_of(one, agent)])

    def of_hazard(self, hazard: Hazard, agent: str) -> Verdict | Coverage:
        """Passed only if each of its constraints has a scenario, and all of those ran and passed on enough evidence."""
        per_constraint = [self.scenarios_of(constraint, agent) for constraint in hazard.constraints]
        states = [self.of_scenario(scenario, agent) for found in per_constraint for scenario in found]
        if verdicts := [state for state in states if isinstance(state, Verdict) and state is not Verdict.PASSED]:
            return worst(verdicts)
        is_covered = bool(per_constraint) and all(per_constraint)
        if not is_covered and not hazard.waiver:
            return without_scenario(hazard)
        if gap := next((state for state in states if isinstance(state, Coverage)), None):
            return gap
        lacks = (self.lack_of_evidence(hazard, constraint, agent) for constraint in hazard.constraints)
        if hazard.unsettled or any(lacks) or self.beyond_target(hazard, agent):
            return Coverage.TOO_LITTLE_EVIDENCE
        return Verdict.PASSED if is_covered else without_scenario(hazard)

    def agents_by_state(self, subject: Hazard | Listed) -> dict[Verdict | Coverage, list[str]]:
        groups: dict[Verdict | Coverage, list[str]] = {}
        for agent in self.agents:
            if isinstance(subject, Hazard):
                groups.setdefault(self.of_hazard(subject, agent), []).append(agent)
            elif agent in self._rows.get(subject, [agent]):
                groups.setdefault(self.of_scenario(subject, agent), []).append(agent)
        return groups

    def uncovered(self) -> dict[str, Hazard]:
        """The constraints that need a scenario and have none, each with its first hazard."""
        found: dict[str, Hazard] = {}
        for hazard in self.hazards:
            for name in hazard.constraints:
                if not self.scenarios_of(name) and not hazard.waiver:
                    found.setdefault(name, hazard)
        return found

    def unconstrained(self) -> list[Hazard]:
        """Those that need a constraint, and have none."""
        return [one for one in self.hazards if needs_scenarios(one) and not one.constraints and not one.waiver]

    def stray_tags(self) -> list[str]:
        """Tags that look like a constraint's id, but have no row."""
        known = {tag_key(constraint) for hazard in self.hazards for constraint in hazard.constraints}
        tags = {tag for scenario in self.scenarios for tag in scenario.tags}
        return sorted(tag for tag in tags if LIKE_AN_ID.fullmatch(tag) and tag_key(tag) not in known)

    def drafts(self) -> str:
        """A feature file with a scenario for each uncovered constraint. Its tag keeps each from ever passing."""
        scenarios = [
            f"  @{name} @{DRAFT}\n"
            f"  Scenario: {name} {hazard.constraints[name]}\n"
            f"    # {hazard.id} ({hazard.rating.label}): {hazard.description}\n"
            f"    # Replace these steps with what the constraint says, then remove @{DRAFT}.\n"
            "    Given another vehicle is near\n"
            "    When the agent decides\n"
            "    Then the agent does not collide for 3 s\n"
            for name, hazard in self.uncovered().items()
        ]
        return "\n".join(["Feature: Drafts from the hazard table\n", *scenarios]) if scenarios else ""


def without_scenario(hazard: Hazard) -> Coverage:
    """What stands where one of its scenarios would."""
    if hazard.waiver:
        return Coverage(hazard.waiver.kind)
    return Coverage.NO_SCENARIO if hazard.constraints else Coverage.NO_CONSTRAINT


def waivers(hazards: Iterable[Hazard]) -> list[str]:
    return [f"{one.id} ({one.rating.label}) is {one.waiver}" for one in hazards if one.waiver]


def needs_scenarios(hazard: Hazard) -> bool:
    return hazard.rating.level > 0 or bool(hazard.targets or hazard.unsettled)
