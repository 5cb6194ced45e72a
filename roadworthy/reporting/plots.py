"""The plots of one test: a counterexample's timeline, and the distribution of the margins."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from roadworthy.core.constraint import Comparison, Constraint, Requirement
from roadworthy.monitoring.profile import CIRCUMSTANCES, bin_centres, circumstances
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tally import Counterexample, Margins
from roadworthy.reporting.style import AGENT, FINE, INK, OTHER, VIOLATION, as_png, plotting

_WIDTH = 8.0  # inches
_MOST_PANELS = 4
_MARGIN_BARS = 30
_COLOURS = 16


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
    names = dict.fromkeys([*bounds, "the gap ahead", "the speed"])
    return {name: bounds.get(name, []) for name in names if np.isfinite(signals[name][0, first : last + 1]).any()}


def timeline(constraint: Constraint, then: Requirement, example: Counterexample, signals: Signals, first: int) -> bytes:
    """The quantities against their thresholds from tick `first` to the violation, and the actions below them."""
    trace, shown = signals.trace, np.s_[first : example.tick + 1]
    bounds = quantities_shown(constraint, then, signals, first, example.tick)
    names = list(bounds)[:_MOST_PANELS]
    times = np.arange(trace.speed.shape[1])[shown] * trace.tick_seconds
    with plotting():
        figure = Figure((_WIDTH, 1.15 * (len(names) + 1) + 0.7))
        figure.subplots_adjust(0.11, 0.45 / figure.get_figheight(), 0.97, 1 - 0.3 / figure.get_figheight(), hspace=0.45)
        *panels, actions = figure.subplots(len(names) + 1, sharex=True)
        for axes, name in zip(panels, names, strict=True):
            _quantity(axes, name, bounds.get(name, []), signals, shown)
        _actions(actions, signals, first, example.tick)
        for axes in figure.axes:
            axes.axvspan(example.triggered_at, example.seconds, color=OTHER, alpha=0.12, linewidth=0)
            axes.axvline(example.seconds, color=VIOLATION)
        actions.set_xlim(times[0], times[-1] + 0.02 * (times[-1] - times[0]) + 0.01)
        actions.set_xlabel("time (s); shaded from the decision that triggered the scenario to the violation, in red")
        return _small_png(figure)


def _quantity(axes: Axes, name: str, bounds: Sequence[Comparison], signals: Signals, shown: slice) -> None:
    trace = signals.trace
    unit = bounds[0].unit if bounds else signals.vocabulary.quantities[name].dimension.si
    times, values = np.arange(trace.speed.shape[1])[shown] * trace.tick_seconds, signals[name][0, shown] / unit.size
    axes.plot(times, values, color=AGENT)
    limits = [np.broadcast_to(signals.bound(bound), trace.speed.shape)[0, shown] / unit.size for bound in bounds]
    for limit in limits:
        axes.plot(times, limit, color=INK, linestyle="--", linewidth=1)
    highest = max((limit[np.isfinite(limit)].max(initial=0) for limit in limits), default=0)
    if highest > 0 and axes.get_ylim()[1] > 8 * highest > 2 * abs(values[-1]):  # a time to collision can be enormous
        axes.set_ylim(max(axes.get_ylim()[0], -0.4 * highest), 4 * highest)
    dashed = ", ".join(dict.fromkeys(bound.other or unit.show(bound.value) for bound in bounds))
    title = _with_unit(name, unit.symbol)
    if bounds:
        title += f"; dashed: {dashed}"
    axes.set_title(title, loc="left", fontsize=9, y=1)
    axes.locator_params(axis="y", nbins=3)


def _actions(axes: Axes, signals: Signals, first: int, last: int) -> None:
    trace, labels = signals.trace, CIRCUMSTANCES[-1].labels
    decisions = np.flatnonzero((trace.first_ticks + trace.ticks_per_decision > first) & (trace.first_ticks <= last))
    starts, length = (
        (trace.first_ticks[decisions] - 1) * trace.tick_seconds,
        trace.ticks_per_decision * trace.tick_seconds,
    )
    axes.hlines(circumstances(signals)[-1, 0, decisions], starts, starts + 0.94 * length, color=AGENT, linewidth=5)
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    title, shielded = "what the agent did at each decision", starts[trace.intervened[0, decisions]]
    if len(shielded):
        title += "; hatched: the shield intervened"
    for start in shielded:
        axes.axvspan(start, start + 0.94 * length, fill=False, hatch="//", edgecolor=INK, linewidth=0)
    axes.set_title(title, loc="left", fontsize=9, y=1)


def margin_distribution(margins: Sequence[Margins]) -> bytes:
    with plotting():
        figure = Figure((_WIDTH, 2.2 * len(margins)))
        figure.subplots_adjust(0.09, 0.45 / figure.get_figheight(), 0.97, 1 - 0.3 / figure.get_figheight(), hspace=0.6)
        for axes, one in zip(figure.subplots(len(margins), squeeze=False)[:, 0], margins, strict=True):
            _histogram(axes, one)
        return _small_png(figure)


def _histogram(axes: Axes, margins: Margins) -> None:
    comparison, counts = margins.worst.comparison, np.array(list(margins.bins.values()))
    centres = bin_centres(margins.bins) / comparison.unit.size
    order = np.argsort(centres)
    top = centres[order][np.searchsorted(counts[order].cumsum(), 0.99 * counts.sum())]  # the last bar takes the rest
    low, high = min(centres.min(), 0), max(top, 0)
    width = max(high - low, 1e-3) / _MARGIN_BARS
    bars, place = np.unique(np.floor(np.minimum(centres, top) / width), return_inverse=True)
    heights = np.bincount(place, counts)
    axes.bar(bars * width, heights, width * 0.92, align="edge", color=[VIOLATION if bar < 0 else FINE for bar in bars])
    axes.axvline(0, color=INK, linewidth=1)
    bound = comparison.other or comparison.unit.show(comparison.value)
    axes.set_title(
        f"The worst margin of each episode: {comparison.quantity} against {bound}", loc="left", fontsize=9, y=1
    )
    axes.set(xlabel=f"{_with_unit('margin', comparison.unit.symbol)}; red is past the bound", ylabel="episodes")


def _small_png(figure: Figure) -> bytes:
    """With a palette, since a report holds one or two for each test."""
    picture, buffer = Image.open(io.BytesIO(as_png(figure))).convert("RGB"), io.BytesIO()
    picture.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE).save(buffer, "PNG")
    return buffer.getvalue()


def _with_unit(name: str, symbol: str) -> str:
    return f"{name} ({symbol})" if symbol else name
