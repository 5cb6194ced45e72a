"""What a run found for one scenario and one agent."""

from dataclasses import dataclass, field

from roadworthy.language.scenario import Scenario
from roadworthy.monitoring.tally import Tally, Totals
from roadworthy.monitoring.verdict import Finding, Verdict, worst


@dataclass(frozen=True)
class Result:
    scenario: Scenario
    agent: str = ""
    road: str = ""
    settings: str = "{}"  # JSON of those that differ from the road's defaults
    engine: str = ""
    totals: Totals = field(default_factory=Totals)
    tally: Tally = field(default_factory=Tally)
    findings: tuple[Finding, ...] = ()  # one for each Then
    error: str = ""  # why there are none

    @property
    def verdict(self) -> Verdict:
        return Verdict.ERROR if self.error or not self.findings else worst([item.verdict for item in self.findings])
