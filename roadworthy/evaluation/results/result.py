"""What a run found for one scenario and one agent."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from roadworthy.core.constraint import Requirement
from roadworthy.core.sources import Digests
from roadworthy.evaluation.summary import EnforcedRule
from roadworthy.language.scenarios.scenario import Scenario
from roadworthy.monitoring.tallies.failure_kinds import FailureKind
from roadworthy.monitoring.tallies.tally import Tally, Totals
from roadworthy.monitoring.verdict import Finding, Verdict, worst

if TYPE_CHECKING:
    from roadworthy.simulation.roads.road import Road

AVOIDABILITY = "Whether it could have been avoided"


class Attachment(NamedTuple):
    name: str
    suffix: str
    content: bytes


@dataclass(frozen=True)
class Result:
    scenario: Scenario
    agent: str = ""
    digests: tuple[tuple[str, str], ...] = ()  # of the agent's files, by name
    files: Digests = field(default_factory=dict)  # the same by path
    road: "Road | None" = None
    engine: str = ""
    totals: Totals = field(default_factory=Totals)
    tally: Tally = field(default_factory=Tally)
    findings: tuple[Finding, ...] = ()  # one for each Then
    analyses: int = 1  # at the tallies, among which the chance of an error is shared
    error: str = ""  # why there are none
    disagreed: bool = False  # that error is a failed cross-check
    seconds: float = 0.0  # its share of the time that its pass took
    attachments: tuple[Attachment, ...] = ()
    stored: bool = True  # False for an agent in memory, which nothing ties to a file
    shield: str = ""  # in words, if the agent is behind one
    enforced: tuple[EnforcedRule, ...] = ()  # by that shield

    @property
    def verdict(self) -> Verdict:
        return Verdict.ERROR if self.error or not self.findings else worst([item.verdict for item in self.findings])

    def worst_then_on(self, line: int) -> int | None:
        """The place of that line's Then, or of the worse of its two."""
        steps = self.scenario.then_steps
        verdicts = {place: self.findings[place].verdict for place, step in enumerate(steps) if step.line == line}
        return next((place for place, verdict in verdicts.items() if verdict is worst([*verdicts.values()])), None)

    @property
    def shown_failures(self) -> tuple[Requirement, list[FailureKind]] | None:
        """By kind, those of the Then that was violated most. One that failed comes before one that tolerates them."""
        options = [
            (finding.verdict is Verdict.FAILED, tally.counts.violating_episodes, then, tally.kinds)
            for then, tally, finding in zip(
                self.scenario.constraint.thens, self.tally.thens, self.findings, strict=False
            )
            if tally.kinds and isinstance(then, Requirement)
        ]
        best = max(options, key=lambda option: option[:2], default=None)
        return (best[2], best[3].largest_first()) if best else None
