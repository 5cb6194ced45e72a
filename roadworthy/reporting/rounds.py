"""The record of `roadworthy improve`: one row for each round, as a table and as a plot."""

from collections.abc import Sequence
from dataclasses import astuple

from matplotlib.figure import Figure

from roadworthy.core.files import as_csv
from roadworthy.core.wording import percent
from roadworthy.reporting.colours import INK
from roadworthy.reporting.style import as_png, plotting
from roadworthy.training.rounds import Round


def as_line(one: Round) -> str:
    rates = ", ".join(f"{label} {percent(rate)}" for label, rate in one.violation_rates.items())
    return (
        f"Round {one.number}, {one.steps:,} steps: reward {one.mean_reward:.2f}, {one.mean_speed:.2f} m/s, "
        f"collisions {percent(one.collision_rate)}; {rates}; {one.failed} failed, {one.not_passed} not passed."
    )


def as_table(rounds: Sequence[Round]) -> bytes:
    headings = [
        "round",
        "steps",
        "scenarios not passed",
        "scenarios failed",
        "collision rate",
        "mean reward",
        "mean speed",
    ]
    headings += [f"violation rate of {label}" for label in rounds[0].violation_rates]
    return as_csv([headings, *([*astuple(one)[:-1], *one.violation_rates.values()] for one in rounds)])


def as_plot(rounds: Sequence[Round], chosen: int) -> bytes:
    steps = [one.steps / 1e6 for one in rounds]
    with plotting():
        figure = Figure((8, 6.5), layout="constrained")
        rates, reward, speed = figure.subplots(3, sharex=True, height_ratios=(2.5, 1, 1))
        for label in rounds[0].violation_rates:
            rates.plot(steps, [100 * one.violation_rates[label] for one in rounds], ".-", label=label)
        rates.set_yscale("symlog", linthresh=0.01)
        rates.yaxis.set_major_formatter("{x:g}")
        rates.set(ylim=(0, 100), ylabel="violation rate (%), as each tolerance counts it")
        rates.set_title("Each round, on the seeds for choosing; the dashed one was kept", loc="left")
        figure.legend(loc="outside right upper")
        reward.plot(steps, [one.mean_reward for one in rounds], ".-", color=INK)
        speed.plot(steps, [one.mean_speed for one in rounds], ".-", color=INK)
        reward.set_ylabel("mean reward")
        speed.set_ylabel("mean speed (m/s)")
        for axes in figure.axes:
            axes.axvline(steps[chosen], color=INK, linestyle="--", linewidth=0.8)
        speed.set_xlabel("decisions of training (millions)")
        return as_png(figure)
