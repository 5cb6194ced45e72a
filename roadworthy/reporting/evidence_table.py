"""One agent's way from each hazard to its constraints, scenarios and evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from roadworthy.assurance.traceability import Listed, Traceability, without_scenario
from roadworthy.core.hazards import Hazard
from roadworthy.core.wording import figure
from roadworthy.evaluation.summary import Limit, Row, ThenRow
from roadworthy.monitoring.verdict import Verdict

_NEGLIGIBLE = 1e-4  # of the upper bound


@dataclass(frozen=True)
class Entry:
    """A scenario, all the rows of an Outline, or one without rows, which was not run."""

    title: str
    rows: Sequence[Row] = ()


@dataclass(frozen=True)
class Branch:
    """A constraint, or the scenarios that have none."""

    id: str
    wording: str
    entries: Sequence[Entry]
    lack: str | None = None  # of evidence, though all passed
    gap: str = ""  # what stands in the place of entries, if there are none


def evidence_of(traced: Traceability, agent: str) -> list[tuple[Hazard | None, list[Branch]]]:
    table: list[tuple[Hazard | None, list[Branch]]] = [
        (hazard, [_branch(traced, hazard, name, agent) for name in hazard.constraints or [""]])
        for hazard in traced.hazards
    ]
    if unlinked := [row for row in traced.rows if row.agent == agent and not traced.hazards_of(row.tags)]:
        table.append((None, [Branch("", "", list(_entries(unlinked)))]))
    return table


def _branch(traced: Traceability, hazard: Hazard, constraint: str, agent: str) -> Branch:
    scenarios = traced.scenarios_of(constraint, agent) if constraint else []
    entries = list(_entries([row for one in scenarios for row in traced.rows_of(one, agent)]))
    titles = {Listed.of_row(one): one.title for one in traced.not_run}
    entries += [Entry(titles.get(one, one.title)) for one in scenarios if not traced.rows_of(one, agent)]
    return Branch(
        constraint,
        hazard.constraints.get(constraint, ""),
        entries,
        traced.lack_of_evidence(hazard, constraint, agent),
        without_scenario(hazard),
    )


def _entries(rows: Sequence[Row]) -> Iterator[Entry]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault((row.file, row.outline.line, *row.outline.values) if row.outline else row.id, []).append(row)
    for group in groups.values():
        yield Entry(group[0].outline.title if group[0].outline else group[0].scenario, group)


def rows_with(state: str, branches: Sequence[Branch]) -> list[Row]:
    """Those that give a hazard its verdict."""
    return [row for branch in branches for entry in branch.entries for row in entry.rows if row.verdict == state]


def amount(value: float | None, limit: Limit) -> str:
    if value is None:
        return "unknown"
    number = figure(value * limit.scale) if limit.unit == "%" else f"{float(f'{value * limit.scale:.4g}'):,.10g}"
    return f"{number}%" if limit.unit == "%" else f"{number} {limit.unit}".strip()


def bounds_in_words(then: ThenRow) -> str:
    """A lower bound that is all but 0 is rounded down to it."""
    assert then.limit is not None
    is_negligible = then.lower is not None and 0 < then.lower < _NEGLIGIBLE * (then.upper or 0)
    return f"{amount(0 if is_negligible else then.lower, then.limit)} to {amount(then.upper, then.limit)}"


def uneven_average(then: ThenRow) -> str:
    """An average is judged over all the ranges together, so it can pass while parts of them miss the limit."""
    if then.shortfall is None or then.map is None or then.limit is None:
        return ""
    sign = 1 if then.limit.is_upper else -1
    known = [value for line in then.map.estimates for value in line if value is not None]
    beyond = [value for value in known if sign * (value - then.limit.value) > 0]
    if not beyond:
        return ""
    worst = amount(max(beyond, key=lambda value: sign * value), then.limit)
    cells = f"{len(beyond)} of its map's {len(known)} cells"
    return f"That is over all the ranges together. It misses the limit in {cells}, at worst with {worst}."


def limit_in_words(then: ThenRow) -> str:
    if then.limit is None:
        return ""
    if not then.statistical:
        return "no violation"
    among = f" of {then.limit.of}" if then.limit.of else ""
    return f"{'at most' if then.limit.is_upper else 'at least'} {amount(then.limit.value, then.limit)}{among}"


def has_figures(then: ThenRow) -> bool:
    """Where nothing was judged, an estimate of 0 would flatter."""
    was_judged = then.shortfall is not None or then.distinct_measured_episodes > 0 or then.violations > 0
    return then.limit is not None and then.estimate is not None and was_judged


def leaning(then: ThenRow) -> str:
    """Of an open Then, by the side of the limit that its estimate is on."""
    if then.verdict is not Verdict.INCONCLUSIVE or not then.statistical or not has_figures(then):
        return ""
    assert then.limit is not None
    assert then.estimate is not None
    if then.estimate == then.limit.value:
        return "Leans neither way."
    is_within = (then.estimate < then.limit.value) == then.limit.is_upper
    return "Leans towards passing." if is_within else "Leans towards failing."
