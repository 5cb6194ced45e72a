"""A picture of where, over two ranges of a stage, the agent is safe."""

import textwrap

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from roadworthy.errors import RoadworthyError, suggestion
from roadworthy.evidence.style import INK, VIOLATION, as_png, plotting
from roadworthy.language.stage import UNITS, Stage
from roadworthy.search.quarry import Failure, Quarry
from roadworthy.simulation.casting import values_at

CELLS = 40  # along each range
_SAFE = "#bfe3cb"


def chosen_ranges(stage: Stage, names: list[str] | None) -> list[int]:
    """Their places among the stage's ranges: those named, or else the first two of the first vehicle that has two."""
    known = [variable.name.casefold() for variable in stage.ranges]
    for name in names or []:
        if name.casefold() not in known:
            raise RoadworthyError(f'There is no range "{name}". {suggestion(name, known)}', "--map")
    measured = [place for place, variable in enumerate(stage.ranges) if variable.aspect != "lane"]
    of_actors = [place for place in measured if stage.ranges[place].actor != stage.agent.name]
    return (
        [known.index(name.casefold()) for name in names]
        if names
        else (of_actors if len(of_actors) > 1 else measured)[:2]
    )


def safety_map(quarry: Quarry, axes_ranges: list[int], through: Failure | None) -> bytes:
    """The other ranges stay where the failure `through` has them, or else in their middle."""
    ranges = quarry.stage.ranges
    centre = np.full(len(ranges), 0.5)
    found = {variable[:2]: variable.span.low for variable in through.stage.numbers()} if through else {}
    for place, variable in enumerate(ranges):
        whole, (low, high) = variable.aspect == "lane", variable.span
        centre[place] = (
            (found[variable[:2]] + 0.5 * whole - low) / (high + whole - low) if variable[:2] in found else 0.5
        )
    grid = np.stack(np.meshgrid(*[(np.arange(CELLS) + 0.5) / CELLS] * 2), axis=-1).reshape(-1, 2)
    points = np.tile(centre, (len(grid), 1))
    points[:, axes_ranges] = grid
    violated = quarry.try_points(points).violated.reshape(CELLS, CELLS)
    (across, up), values = (ranges[place] for place in axes_ranges), values_at(quarry.stage, centre[None])[0]
    others = [
        f"{one.name} {value:.3g} {UNITS[one.aspect]}".strip()
        for one, value in zip(ranges, values, strict=True)
        if one not in (across, up)
    ]
    with plotting():
        figure = Figure((7, 5), layout="constrained")
        axes = figure.subplots()
        extent = (*across.span, *up.span)
        axes.imshow(
            violated, ListedColormap([_SAFE, VIOLATION]), vmin=0, vmax=1, origin="lower", extent=extent, aspect="auto"
        )
        legend: list[Artist] = [Patch(color=_SAFE, label="no violation"), Patch(color=VIOLATION, label="violation")]
        if through:
            legend += axes.plot(
                *values[axes_ranges], "o", color=INK, label="a failure that the hunt found", clip_on=False
            )
        axes.set(
            xlabel=f"{across.name} ({UNITS[across.aspect] or 'number'})",
            ylabel=f"{up.name} ({UNITS[up.aspect] or 'number'})",
        )
        axes.set_title(
            textwrap.fill(f"With {', '.join(others)}" if others else "Over both ranges", 95), loc="left", fontsize=9
        )
        figure.legend(handles=legend, loc="outside lower center", ncols=3)
        return as_png(figure)
