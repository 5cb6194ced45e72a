"""From hazards through constraints and scenarios to verdicts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from roadworthy.hazards.table import LIKE_AN_ID, Hazard, tag_key
from roadworthy.language.scenario import DRAFT, ScenarioText
from roadworthy.monitoring.verdict import Verdict, worst
from roadworthy.reporting.stored import Row


class Coverage(StrEnum):
    """What stands in the place of a verdict where there is none."""

    NO_SCENARIO = "no scenario"
    NOT_RUN = "not run"


def carries(tags: Iterable[str], constraint: str) -> bool:
    return tag_key(constraint) in map(tag_key, tags)


@dataclass(frozen=True)
class Traceability:
    hazards: Sequence[Hazard]
    scenarios: Sequence[ScenarioText]  # whether they ran or not
    rows: Sequence[Row]

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(row["agent"] for row in self.rows if row["agent"]))

    def hazards_of(self, tags: Sequence[str]) -> list[Hazard]:
        """The gravest first."""
        linked = [hazard for hazard in self.hazards if any(carries(tags, name) for name in hazard.constraints)]
        return sorted(linked, key=lambda hazard: -hazard.rating.level)

    def scenarios_of(self, constraint: str) -> list[ScenarioText]:
        return [scenario for scenario in self.scenarios if carries(scenario.tags, constraint)]

    def rows_of(self, scenario: ScenarioText, agent: str) -> list[Row]:
        """Only while the scenario still says what it said when it ran."""
        key = (scenario.feature, scenario.title, scenario.wording, agent)
        return [row for row in self.rows if (row["feature"], row["scenario"], row["steps"], row["agent"]) == key]

    def of_scenario(self, scenario: ScenarioText, agent: str) -> Verdict | Coverage:
        verdicts = [Verdict(row["verdict"]) for row in self.rows_of(scenario, agent)]
        return worst(verdicts) if verdicts else Coverage.NOT_RUN

    def of_hazard(self, hazard: Hazard, agent: str) -> Verdict | Coverage:
        """Passed only if each of its constraints has a scenario, and all of those ran and passed."""
        per_constraint = [self.scenarios_of(constraint) for constraint in hazard.constraints]
        states = [self.of_scenario(scenario, agent) for found in per_constraint for scenario in found]
        verdicts = [state for state in states if isinstance(state, Verdict) and state is not Verdict.PASSED]
        if verdicts:
            return worst(verdicts)
        if not per_constraint or not all(per_constraint):
            return Coverage.NO_SCENARIO
        return Coverage.NOT_RUN if Coverage.NOT_RUN in states else Verdict.PASSED

    def agents_by_state(self, subject: Hazard | ScenarioText) -> dict[Verdict | Coverage, list[str]]:
        groups: dict[Verdict | Coverage, list[str]] = {}
        for agent in self.agents:
            state = self.of_hazard(subject, agent) if isinstance(subject, Hazard) else self.of_scenario(subject, agent)
            groups.setdefault(state, []).append(agent)
        return groups

    def open_hazards(self, agent: str) -> list[Hazard]:
        """Those above QM that keep the agent from being accepted."""
        return [h for h in self.hazards if h.rating.level > 0 and self.of_hazard(h, agent) is not Verdict.PASSED]

    def accepts(self, agent: str) -> bool:
        passed = all(row["verdict"] == Verdict.PASSED for row in self.rows if row["agent"] == agent)
        return bool(self.hazards) and agent in self.agents and passed and not self.open_hazards(agent)

    def uncovered(self) -> dict[str, Hazard]:
        """The constraints that have no scenario, each with its first hazard."""
        pairs = [
            (name, hazard) for hazard in self.hazards for name in hazard.constraints if not self.scenarios_of(name)
        ]
        return {name: next(hazard for other, hazard in pairs if other == name) for name, _ in pairs}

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
