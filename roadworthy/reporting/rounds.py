"""The record of `roadworthy improve`: one row for each round, as a table and as a plot."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from roadworthy.core.constraint import Requirement
from roadworthy.core.files import as_csv
from roadworthy.core.wording import percent
from roadworthy.evaluation.labels import short_labels
from roadworthy.evaluation.result import Result
from roadworthy.monitoring.verdict import Verdict
from roadworthy.reporting.style import INK, as_png, plotting

Round = dict[str, Any]

_RATE = "violation rate of "


def describe_round(number: int, steps: int, results: Sequence[Result]) -> Round:
    """The figures of the whole pass are from the first scenario's road."""
    totals, labels = results[0].totals, short_labels({id(result): result.scenario.text.title for result in results})
    rates = {
        _RATE + labels[id(result)]: float(max(estimates))
        for result in results
        if (
            estimates := [
                f.estimate
                for f, then in zip(result.findings, result.scenario.constraint.thens, strict=True)
                if isinstance(then, Requirement)
            ]
        )
    }
    return {
        "round": number,
        "steps": steps,
        "scenarios not passed": sum(result.verdict is not Verdict.PASSED for result in results),
        "collision rate": totals.collisions / totals.episodes,
        "mean reward": totals.mean_reward,
        "mean speed": totals.mean_speed,
        **rates,
    }


def as_line(row: Round) -> str:
    rates = ", ".join(
        f"{name.removeprefix(_RATE)} {percent(rate)}" for name, rate in row.items() if name.startswith(_RATE)
    )
    return (
        f"Round {row['round']}, {row['steps']:,} steps: reward {row['mean reward']:.2f}, {row['mean speed']:.2f} m/s, "
        f"collisions {percent(row['collision rate'])}; {rates}; {row['scenarios not passed']} not passed."
    )


def as_table(rounds: Sequence[Round]) -> bytes:
    return as_csv([list(rounds[0]), *(list(row.values()) for row in rounds)])


def as_plot(rounds: Sequence[Round], chosen: int) -> bytes:
    steps = [row["steps"] / 1e6 for row in rounds]
    with plotting():
        figure = Figure((8, 6.5), layout="constrained")
        rates, reward, speed = figure.subplots(3, sharex=True, height_ratios=(2.5, 1, 1))
        for name in (name for name in rounds[0] if name.startswith(_RATE)):
            rates.plot(steps, [100 * row[name] for row in rounds], ".-", label=name.removeprefix(_RATE))
        rates.set_yscale("symlog", linthresh=0.01)
        rates.yaxis.set_major_formatter("{x:g}")
        rates.set(ylim=(0, 100), ylabel="violation rate (%), as each tolerance counts it")
        rates.set_title("Each round, on the seeds for choosing; the dashed one was kept", loc="left")
        figure.legend(loc="outside right upper")
        for axes, name, unit in ((reward, "mean reward", ""), (speed, "mean speed", " (m/s)")):
            axes.plot(steps, [row[name] for row in rounds], ".-", color=INK)
            axes.set_ylabel(name + unit)
        for axes in figure.axes:
            axes.axvline(steps[chosen], color=INK, linestyle="--", linewidth=0.8)
        speed.set_xlabel("decisions of training (millions)")
        return as_png(figure)
