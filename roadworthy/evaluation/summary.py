"""What summary.json holds.

A field with a default may be absent, as in a summary of an earlier release, and is written only if it was given.
So a new field needs a default, and one that claims nothing in an agent's favour.
"""

import json
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer, model_validator

from roadworthy.core.hazards import Hazard
from roadworthy.core.sources import Digests
from roadworthy.monitoring.verdict import Verdict

FORMAT = 1

Number = int | float  # a plain float would write 0 back as 0.0
Actions = Literal["greedy", "sampled"]
Settings = dict[str, Any]  # highway-env's, which differ from road to road


def _without_keyword(line: str) -> str:
    return " ".join(line.replace(",", "").casefold().split()[1:])


def outline_title(scenario: str, values: dict[str, str]) -> str:
    """A row of an Outline goes by its values, where behave numbers it."""
    if not values:
        return scenario
    written = ", ".join(f"{name} {value}" for name, value in values.items())
    return f"{scenario.rpartition(' -- @')[0] or scenario} ({written})"


class _Stored(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, allow_inf_nan=False, defer_build=True)


class Bounds(_Stored):
    lower: Number
    upper: Number


class Rate(_Stored):
    """None stands for a value that is unknown or infinite."""

    estimate: Number | None
    lower: Number | None
    upper: Number | None


class WorstMargin(_Stored):
    quantity: str
    margin: Number | None
    seed: int
    time: Number  # s


class Example(_Stored):
    """A counterexample."""

    seed: int
    time: Number  # s
    measured: str
    actions: list[Any]  # in the form of the road's action space, as they were applied
    requested_actions: list[Any] | None = None  # if the agent gave others
    values: dict[str, Number] = Field(default_factory=dict)  # of the ranges, in SI units


class KindOfFailure(_Stored):
    name: str
    episodes: int
    share: Number  # of the Then's violating episodes


class Band(Rate):
    low: Number
    high: Number
    episodes: int


class WorstCell(Rate):
    step: str
    where: str
    ranges: dict[str, Bounds]
    episodes: int
    beyond_tolerance: bool  # shown to be, which fails the Then
    suspect: bool  # it looks so, but is not shown to be


class Limit(_Stored):
    """What a Then's estimate is held against. Without a tolerance it is 0."""

    value: Number  # in SI units, as the estimate is
    is_upper: bool
    scale: Number  # from those to `unit`
    unit: str
    of: str  # what a share is of


class RateMap(_Stored):
    """A Then's estimate over the bands of two ranges."""

    rows: str
    columns: str
    row_bands: list[tuple[Number, Number]]
    column_bands: list[tuple[Number, Number]]
    estimates: list[list[Number | None]]


class Spread(_Stored):
    lowest: Number
    median: Number
    highest: Number


class OutlineRow(_Stored):
    """The Scenario Outline as written, and the values that one row of its Examples puts in."""

    title: str
    line: int
    steps: list[str]
    values: dict[str, str]


class EnforcedRule(_Stored):
    """An @enforced scenario, which the shield applies on every road."""

    scenario: str
    file: str
    line: int
    rule: str  # its steps, without the set-up
    note: str = ""  # if it was enforced on roads that lack its set-up


class ThenRow(_Stored):
    step: str
    verdict: Verdict
    message: str
    violations: int
    unfinished: int
    triggered_episodes: int
    violating_episodes: int
    violating_seeds: list[int]
    statistical: bool = False
    distinct_measured_episodes: int = 0
    estimate: Number | None
    lower: Number | None
    upper: Number | None
    shortfall: Number | None = None  # only of a requirement on the whole run
    episodes_needed: int | None
    margins: list[WorstMargin]
    counterexample: Example | None
    kinds: list[KindOfFailure] = Field(default_factory=list)  # the largest first
    worst_cell: WorstCell | None = None
    bands: dict[str, list[Band]] = Field(default_factory=dict)
    limit: Limit | None = None
    to_settle: str = ""  # what would, if it is inconclusive
    map: RateMap | None = None


class Row(_Stored):
    """One scenario and one agent."""

    id: str
    feature: str
    scenario: str
    file: str = ""
    line: int = 0
    tags: list[str]
    steps: list[str]
    reading: list[str] = Field(default_factory=list)  # the steps in canonical words, which are the ones judged
    constraint: list[str]
    statistical: bool
    agent: str
    road: str
    settings: Settings
    traffic: Settings
    scope: str = ""
    engine: str
    verdict: Verdict
    message: str
    episodes: int
    distinct_episodes: int | None = None
    fixed_point: bool = False
    decisions: int
    collisions: int
    interventions: int = 0  # decisions at which a shield changed the action
    shield: str = ""  # its assumptions and what it enforces, or the user's function
    enforced: list[EnforcedRule] = Field(default_factory=list)
    departures: int = 0
    unjudged_collisions: int = 0
    unjudged_departures: int = 0
    mean_reward: Number | None
    mean_speed: Number | None
    km: Number
    hours: Number
    collisions_per_1000_km: Rate | None
    given: int
    when: int
    violations: int
    unfinished: int
    triggered_episodes: int
    violating_episodes: int
    violating_seeds: list[int]
    rate_lower: Number
    rate_upper: Number
    violating_episodes_per_1000_km: Rate | None
    violating_episodes_per_hour: Rate | None
    sequential_rate: Bounds | None = None  # corrected for the interim analyses, if there were any
    paired_seeds: str  # see pack_seeds
    collision_seeds: str
    thens: list[ThenRow]
    worst_cell: WorstCell | None = None
    impact_speeds: Spread | None = None  # m/s
    tested: list[str] = Field(default_factory=list)  # see conditions.Kind
    amounts: dict[str, str] = Field(default_factory=dict)  # the road's lanes and density
    range_units: dict[str, str] = Field(default_factory=dict)
    outline: OutlineRow | None = None
    notes: list[str] = Field(default_factory=list)  # on staged vehicles that may test nothing
    harmless_stage: bool = False  # that is so of all its vehicles
    traffic_speed: Number | None = None  # m/s, at which the road's other vehicles start
    requires_progress: bool = False  # an agent that stands still cannot pass it

    @property
    def title(self) -> str:
        return outline_title(self.scenario, self.outline.values if self.outline else {})

    @property
    def reworded(self) -> list[str]:
        """The lines of the reading that are not among the steps, whatever their keyword, case and spacing."""
        written = set(map(_without_keyword, self.steps))
        return [line for line in self.reading if _without_keyword(line) not in written]

    @property
    def road_as_test(self) -> Settings:
        """Its id, and the settings that are not the agent's own."""
        return {"road": self.road, **self.traffic}

    @property
    def is_staged(self) -> bool:
        return "staged" in self.traffic

    @property
    def counts_violations(self) -> bool:
        """A scenario that only has requirements on the whole run has none to count, even when it fails."""
        return any(then.shortfall is None for then in self.thens)


class Places(_Stored):
    """Where the project's files lie. Each is empty if the run had no such place."""

    features: str = ""
    steps: str = ""
    hazards: str = ""
    run_from: str = ""  # the folder that the others start from, as seen from the results


class Behaviour(_Stored):
    """A function, and the digest of its actions on some roads."""

    module: str
    function: str
    code: list[str]
    roads: list[tuple[str, Settings]]
    digest: str


class Provenance(_Stored):
    agents: dict[str, dict[str, str]]  # the SHA-256 of each one's files, by name
    agent_files: dict[str, Digests] = Field(default_factory=dict)  # the same by path
    shields: dict[str, list[str]] = Field(default_factory=dict)  # by agent, in words
    files: Digests
    roads: list[str]
    seeds: str
    episodes: int | str
    actions: Actions
    engines: list[str]
    cross_check: str
    versions: dict[str, str]
    places: Places | None = None
    behaviour: dict[str, Behaviour] = Field(default_factory=dict)  # by agent


class Deselected(_Stored):
    feature: str
    scenario: str
    values: dict[str, str] = Field(default_factory=dict)  # of its row, if it is of an Outline

    @property
    def title(self) -> str:
        return outline_title(self.scenario, self.values)


class NotRun(Deselected):
    file: str
    line: int
    tags: list[str]
    steps: list[str]
    agents: list[str]  # whose acceptance needs it; none if it names another


class Copies(_Stored):
    """The folders that hold these results in other formats."""

    junit: list[str] = Field(default_factory=list)
    allure: list[str] = Field(default_factory=list)


class Decision(_Stored):
    accepted: bool
    reasons: list[str]  # why not
    waivers: list[str] = Field(default_factory=list)  # the hazards that are waived or verified elsewhere, and why
    of_other_agents: list[str] = Field(default_factory=list)  # the project's scenarios that name another

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.accepted == bool(self.reasons):
            raise ValueError("an agent is accepted exactly if there is no reason against it")
        return self


class Summary(_Stored):
    format: int
    seed: int
    fresh_seed: bool
    actions: Actions
    provenance: Provenance
    results: list[Row] = Field(min_length=1)
    deselected: list[Deselected] = Field(default_factory=list)
    not_run: list[NotRun] = Field(default_factory=list)
    hazards: list[Hazard] = Field(default_factory=list)
    skipped_in_hazard_tables: list[str] = Field(default_factory=list)
    copies: Copies = Field(default_factory=Copies)
    acceptance: dict[str, Decision] = Field(default_factory=dict)  # the first release recorded none

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(row.agent for row in self.results if row.agent))

    def as_dict(self) -> dict[str, Any]:
        """As summary.json holds it."""
        return self.model_dump(mode="json", exclude_unset=True)

    @field_serializer("hazards")
    def _with_unknown_keys(self, hazards: list[Hazard]) -> Any:
        """pydantic keeps those on a dataclass, but would not write them."""
        return json.loads(json.dumps(hazards, default=vars))

    @model_validator(mode="after")
    def _records_what_acceptance_rests_on(self) -> Self:
        """Else the defaults that let an old summary open would hide that an accepted agent's files have changed."""
        if self.acceptance:
            recorded = self.acceptance.keys() & self.provenance.agents.keys() & self.provenance.agent_files.keys()
            if self.provenance.places is None or not recorded.issuperset(self.agents):
                raise ValueError("each agent needs its decision and its files")
        return self
