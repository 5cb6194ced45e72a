"""A picture of where, over two ranges of a stage, the agent is safe."""

import textwrap

from matplotlib.artist import Artist
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from roadworthy.reporting.colours import INK, VIOLATION
from roadworthy.reporting.style import as_png, plotting
from roadworthy.search.mapping import FailureMap

_SAFE = "#bfe3cb"


def map_picture(mapped: FailureMap) -> bytes:
    across, up, violated = mapped.across, mapped.up, mapped.violated
    others = [f"{one.name} {at:.3g} {one.unit}".strip() for one, at in mapped.values.items() if one not in (across, up)]
    with plotting():
        figure = Figure((7, 5), layout="constrained")
        axes = figure.subplots()
        extent = (*across.span, *up.span)
        axes.imshow(
            violated, ListedColormap([_SAFE, VIOLATION]), vmin=0, vmax=1, origin="lower", extent=extent, aspect="auto"
        )
        legend: list[Artist] = [Patch(color=_SAFE, label="no violation"), Patch(color=VIOLATION, label="violation")]
        if mapped.through_failure:
            legend += axes.plot(
                mapped.values[across],
                mapped.values[up],
                "o",
                color=INK,
                label="the failure",
                clip_on=False,
            )
        axes.set(
            xlabel=f"{across.name} ({across.unit or 'number'})",
            ylabel=f"{up.name} ({up.unit or 'number'})",
        )
        axes.set_title(
            textwrap.fill(f"With {', '.join(others)}" if others else "Over both ranges", 95), loc="left", fontsize=9
        )
        figure.legend(handles=legend, loc="outside lower center", ncols=3)
        return as_png(figure)
