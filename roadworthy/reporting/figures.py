"""The paper's Table 6 and Figures 5a and 5b, and reward against violations, as CSV and as pictures."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from roadworthy.agents.names import is_baseline
from roadworthy.assurance.ranking import Ranking, Standing
from roadworthy.core.files import as_csv
from roadworthy.core.wording import figure as number
from roadworthy.evaluation.stored import FIGURES
from roadworthy.evaluation.summary import Row
from roadworthy.monitoring.statistics.bounds import clopper_pearson
from roadworthy.reporting.colours import AGENT, INK, OTHER, SERIES, TRAFFIC, VIOLATION
from roadworthy.reporting.style import as_png, plotting

CHOSEN = 3  # the agents with the best reward, as in the paper
MOST_DRAWN = 8  # constraints; the CSV files have them all


def comparison_files(ranking: Ranking) -> dict[str, bytes]:
    """Their contents by file name."""
    trained = [one for one in ranking.standings if not is_baseline(one.agent)] or ranking.standings
    chosen = sorted(trained, key=lambda one: -one.mean_reward)[:CHOSEN]
    labels = list(ranking.titles)[:MOST_DRAWN]
    uncounted = {label for one in chosen for label, row in one.rows.items() if not row.counts_violations}
    counted = [label for label in labels if label not in uncounted] or labels
    with plotting():
        pictures = [
            _table6_picture(ranking, labels),
            _figure5a(chosen, counted),
            _figure5b(chosen, counted),
            _trade_off(ranking),
        ]
        files = {f"{name}.png": as_png(picture) for name, picture in zip(FIGURES, pictures, strict=True)}
    tables = [_table6(ranking), _per_episode(ranking), _ratios(ranking), _trade_off_table(ranking)]
    return files | {f"{name}.csv": as_csv(table) for name, table in zip(FIGURES, tables, strict=True)}


def _cell(row: Row | None, form: str = "{}") -> str:
    return "" if row is None else form.format(row.violations) if row.counts_violations else str(row.verdict)


def _table6(ranking: Ranking) -> list[list[Any]]:
    rates = ["collisions per 1,000 km", "share of time in violation of the worst constraint"]
    table: list[list[Any]] = [
        ["rank", "agent", "episodes", *ranking.titles.values(), "mean reward", "mean speed", *rates]
    ]
    for rank, one in enumerate(ranking.standings, 1):
        counts = [_cell(one.rows.get(label)) for label in ranking.titles]
        figures = [
            one.mean_reward,
            one.totals.mean_speed,
            one.collision_rate.estimate,
            one.share_in_violation,
        ]
        table.append([rank, one.agent, one.totals.episodes, *counts, *figures])
    return table


def _per_episode(ranking: Ranking) -> list[list[Any]]:
    rows = (row for one in ranking.standings for row in one.rows.values())
    return [
        ["agent", "constraint", "violations per episode"],
        *([r.agent, r.scenario, r.violations / r.episodes] for r in rows),
    ]


def _ratios(ranking: Ranking) -> list[list[Any]]:
    rows = (row for one in ranking.standings for row in one.rows.values())
    shares = ([r.agent, r.scenario, *(count / r.decisions for count in (r.given, r.when, r.violations))] for r in rows)
    return [["agent", "constraint", "given / decisions", "when / decisions", "violations / decisions"], *shares]


def _trade_off_table(ranking: Ranking) -> list[list[Any]]:
    table: list[list[Any]] = [["agent", "baseline", "mean reward", "measure", "share of episodes", "lower", "upper"]]
    for one in ranking.standings:
        counts = {
            "collisions": one.totals.collisions,
            **{r.scenario: r.violating_episodes for r in one.rows.values()},
        }
        for measure, count in counts.items():
            share = [count / one.totals.episodes, *clopper_pearson(count, one.totals.episodes)]
            table.append([one.agent, is_baseline(one.agent), one.mean_reward, measure, *share])
    return table


def _table6_picture(ranking: Ranking, labels: list[str]) -> Figure:
    cells = [
        [
            one.agent,
            *(_cell(one.rows.get(label), "{:,}") for label in labels),
            f"{one.mean_reward:.2f}",
            number(one.collision_rate.estimate or 0),
        ]
        for one in ranking.standings
    ]
    figure = Figure((max(8, 3.4 + 0.72 * len(labels)), 0.27 * len(cells) + 0.9))
    axes = figure.add_axes((0.02, 0.02, 0.96, 1 - 0.45 / figure.get_figheight()))
    axes.axis("off")
    axes.set_title("Violations of each constraint and mean reward, the safest agent first", loc="left")
    table = axes.table(
        cells,
        colLabels=["agent", *labels, "mean reward", "collisions/1,000 km"],
        loc="center",
        cellLoc="right",
        edges="B",
    )
    table.auto_set_font_size(False)
    table.auto_set_column_width(range(len(cells[0])))
    table.scale(1, 1.35)
    for cell in table.get_celld().values():
        cell.PAD = 0.2
    return figure


def _bars(axes: Axes, labels: list[str], series: dict[str, list[float]], colours: Sequence[str]) -> None:
    """On a log scale, where a value of zero has no bar and is written out."""
    width = 0.8 / len(series)
    positive = [value for values in series.values() for value in values if value > 0] or [1]
    floor = 10 ** np.floor(np.log10(min(positive)) - 0.3)
    for place, ((name, values), colour) in enumerate(zip(series.items(), colours, strict=False)):
        spots = np.arange(len(labels)) + (place + 0.5) * width - 0.4
        axes.bar(spots, values, width * 0.92, label=name, color=colour)
        for spot in spots[np.array(values) == 0]:
            axes.text(spot, 0, "0", ha="center", va="bottom", fontsize=8, transform=axes.get_xaxis_transform())
    axes.set(yscale="log", ylim=(floor, max(positive) * 2), xticks=range(len(labels)), xticklabels=labels)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axes.minorticks_off()


def _values(one: Standing, labels: list[str], measure: Callable[[Row], float]) -> list[float]:
    return [measure(one.rows[label]) if label in one.rows else np.nan for label in labels]


def _figure5a(chosen: list[Standing], labels: list[str]) -> Figure:
    figure = Figure((8, 3.3), layout="constrained")
    axes = figure.subplots()
    series = {
        f"{one.agent} (reward {one.mean_reward:.2f})": _values(one, labels, lambda row: row.violations / row.episodes)
        for one in chosen
    }
    _bars(axes, labels, series, SERIES)
    axes.set_ylabel("violations per episode")
    axes.set_title("Mean violations of the agents with the best reward", loc="left")
    figure.legend(loc="outside lower center", ncols=CHOSEN)
    return figure


def _figure5b(chosen: list[Standing], labels: list[str]) -> Figure:
    figure = Figure((8, 1.7 * len(chosen) + 0.8), layout="constrained")
    clauses: dict[str, Callable[[Row], float]] = {
        "Given held": lambda row: row.given / row.decisions,
        "Given and When held": lambda row: row.when / row.decisions,
        "Then violated": lambda row: row.violations / row.decisions,
    }
    for axes, one in zip(figure.subplots(len(chosen), squeeze=False)[:, 0], chosen, strict=True):
        _bars(
            axes,
            labels,
            {name: _values(one, labels, share) for name, share in clauses.items()},
            (TRAFFIC, AGENT, VIOLATION),
        )
        axes.set_ylabel("share of decisions")
        axes.set_title(one.agent, loc="left", fontsize=9)
    ends = [end for axes in figure.axes for end in axes.get_ylim()]
    for axes in figure.axes:
        axes.set_ylim(min(ends), max(ends))
    figure.suptitle("How often Given, When and a violated Then occurred", x=0.01, ha="left")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(clauses))
    return figure


def _trade_off(ranking: Ranking) -> Figure:
    figure = Figure((8, 4.8), layout="constrained")
    axes = figure.subplots()
    lowest = min(0.3 / one.totals.episodes for one in ranking.standings)
    names = []
    for one in ranking.standings:
        collisions, episodes, reward = one.totals.collisions, one.totals.episodes, one.mean_reward
        lower, upper = clopper_pearson(collisions, episodes)
        baseline, rate = is_baseline(one.agent), max(collisions / episodes, lowest)
        axes.plot(
            [100 * max(lower, lowest), 100 * upper], [reward] * 2, color=OTHER if baseline else AGENT, linewidth=1
        )
        marker, colour = "<" if not collisions else "s" if baseline else "o", OTHER if baseline else AGENT
        axes.plot(
            100 * rate, reward, marker, color=colour, markersize=5, label="baseline" if baseline else "trained agent"
        )
        names.append((reward, 100 * upper, one.agent))
    axes.set(xscale="log", xlim=(70 * lowest, 115), ylabel="mean reward")
    axes.set_xlabel("episodes with a collision (%), with 95% bounds; a triangle is none seen")
    axes.set_xticks([tick for tick in 10.0 ** np.arange(-8, 3) if tick > 70 * lowest])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axes.set_title("Reward against collisions: safer is further left", loc="left")
    _name_points(axes, names)
    handles = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    axes.legend(handles.values(), handles, loc="lower left")
    return figure


def _name_points(axes: Axes, names: list[tuple[float, float, str]]) -> None:
    """In a column to the right of the plot, each moved down as far as the one above it needs."""
    bottom, top = axes.get_ylim()
    line, height = (top - bottom) / max(26, len(names)), np.inf
    for left, (reward, right, name) in zip(range(len(names), 0, -1), sorted(names, reverse=True), strict=True):
        height = max(min(reward, height - line), bottom + (left - 0.5) * line)
        leader = {"arrowstyle": "-", "color": "#d0d5db", "linewidth": 0.6, "relpos": (0, 0.5)}
        place: dict[str, Any] = {"xytext": (1.03, height), "textcoords": ("axes fraction", "data")}
        axes.annotate(name, (right, reward), va="center", color=INK, arrowprops=leader, zorder=0, **place)
