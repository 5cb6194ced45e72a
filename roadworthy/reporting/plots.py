"""The plots of one test: a counterexample's timeline, and the distribution of the margins."""

from collections.abc import Sequence

import numpy as np

from roadworthy.core.constraint import Comparison, Constraint, Requirement
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.circumstances import CIRCUMSTANCES, bin_centres, circumstances
from roadworthy.monitoring.tallies.counterexamples import quoted_quantities
from roadworthy.monitoring.tallies.tally import Counterexample, Margins
from roadworthy.reporting.charts import Panel, as_svg
from roadworthy.reporting.relevance import concerns_others

_MOST_PANELS = 4
_MARGIN_BARS = 30


def quantities_shown(
    constraint: Constraint, then: Requirement, signals: Signals, first: int, last: int
) -> dict[str, list[Comparison]]:
    """Those that have a value between these ticks, each with its bounds. The Then's come first."""
    bounds: dict[str, list[Comparison]] = {}
    for comparison in [
        *signals.comparisons(then.condition),
        *(p for p in constraint.parts if isinstance(p, Comparison)),
    ]:
        bounds.setdefault(comparison.quantity, []).append(comparison)
    limits = {bound.other for found in bounds.values() for bound in found}  # drawn with what they limit
    quoted = [name for name in quoted_quantities(then, signals) if name not in limits]
    gap = ["the gap ahead"] if concerns_others(constraint, then, signals.vocabulary) else []
    names = dict.fromkeys([*bounds, *quoted, *gap, "the speed"])
    return {name: bounds.get(name, []) for name in names if np.isfinite(signals[name][0, first : last + 1]).any()}


def timeline(constraint: Constraint, then: Requirement, example: Counterexample, signals: Signals, first: int) -> bytes:
    """The quantities against their thresholds from tick `first` to the violation, and the actions below them."""
    bounds, tick_seconds = quantities_shown(constraint, then, signals, first, example.tick), signals.trace.tick_seconds
    start = first * tick_seconds
    across, shown = (start, example.seconds + 0.02 * (example.seconds - start) + 0.01), np.s_[first : example.tick + 1]
    panels = [_quantity(name, bounds[name], signals, shown, across) for name in list(bounds)[:_MOST_PANELS]]
    panels.append(_actions(signals, first, example.tick, across))
    for panel in panels:
        panel.box("window", example.triggered_at, example.seconds)
        panel.mark("moment", example.seconds)
    panels[-1].x_label = "time (s); shaded from the decision that triggered the scenario to the violation, in red"
    return as_svg(panels)


def _quantity(
    name: str, bounds: Sequence[Comparison], signals: Signals, shown: slice, across: tuple[float, float]
) -> Panel:
    trace = signals.trace
    unit = bounds[0].unit if bounds else signals.vocabulary.quantities[name].dimension.si
    times = np.arange(trace.speed.shape[1], dtype=np.float64)[shown] * trace.tick_seconds
    values = signals[name][0, shown] / unit.size
    limits = [np.broadcast_to(signals.bound(bound), trace.speed.shape)[0, shown] / unit.size for bound in bounds]
    drawn = np.concatenate([values, *limits])
    drawn = drawn[np.isfinite(drawn)]
    highest = max((limit[np.isfinite(limit)].max(initial=0) for limit in limits), default=0)
    if highest > 0 and drawn.max() > 8 * highest > 2 * abs(values[-1]):  # a time to collision can be enormous
        drawn = np.minimum(drawn, 4 * highest)
    title = _with_unit(name, unit.symbol)
    if bounds:
        title += f"; dashed: {', '.join(dict.fromkeys(bound.other or unit.show(bound.value) for bound in bounds))}"
    panel = Panel.around(title, across, drawn.round(3).tolist())
    for limit in limits:
        panel.plot("limit", times, limit)
    panel.plot("value", times, values)
    return panel


def _actions(signals: Signals, first: int, last: int, across: tuple[float, float]) -> Panel:
    trace, labels, chosen = signals.trace, CIRCUMSTANCES[-1].labels, circumstances(signals)[-1, 0]
    decisions = np.flatnonzero((trace.first_ticks + trace.ticks_per_decision > first) & (trace.first_ticks <= last))
    period = trace.ticks_per_decision * trace.tick_seconds
    panel = Panel("what the agent chose at each decision", across, (len(labels) - 1, 0), dict(enumerate(labels)))
    if trace.intervened[0, decisions].any():
        panel.title += "; grey: the shield intervened"
    for decision in decisions.tolist():
        start, end, row = decision * period, (decision + 0.94) * period, int(chosen[decision])
        if trace.intervened[0, decision]:
            panel.box("shield", start, end)
        panel.box("action", start, end, (row - 0.2, row + 0.2))
    return panel


def margin_distribution(margins: Sequence[Margins]) -> bytes:
    return as_svg([_histogram(one) for one in margins])


def _histogram(margins: Margins) -> Panel:
    comparison, counts = margins.worst.comparison, np.array(list(margins.bins.values()))
    centres = bin_centres(margins.bins) / comparison.unit.size
    order = np.argsort(centres)
    top = centres[order][np.searchsorted(counts[order].cumsum(), 0.99 * counts.sum())]  # the last bar takes the rest
    low, high = float(min(centres.min(), 0)), float(max(top, 0))
    width = max(high - low, 1e-3) / _MARGIN_BARS
    bars, place = np.unique(np.floor(np.minimum(centres, top) / width), return_inverse=True)
    heights = np.bincount(place, counts).tolist()
    bound = comparison.other or comparison.unit.show(comparison.value)
    title = f"Episodes by their worst margin: {comparison.quantity} against {bound}"
    panel = Panel.around(title, (low - 1.5 * width, high + 1.5 * width), [0, 3, *heights], height=150)
    panel.x_label = f"{_with_unit('margin', comparison.unit.symbol)}; red is past the bound"
    for bar, height in zip(bars.tolist(), heights, strict=True):
        visible = max(height, panel.up[1] / 100)  # or a rare violation would be thinner than a pixel
        panel.box("past" if bar < 0 else "within", bar * width, (bar + 0.92) * width, (0, visible))
    panel.mark("zero", 0)
    return panel


def _with_unit(name: str, symbol: str) -> str:
    return f"{name} ({symbol})" if symbol else name
