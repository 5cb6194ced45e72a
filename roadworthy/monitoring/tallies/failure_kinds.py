"""A Then's violating episodes by kind: the sort of collision, the act before it, and the band of a range."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from roadworthy.core.trace import ActionLog
from roadworthy.monitoring.statistics.cells import BANDS, Axis

LEAD_IN = 3.0  # s before a violation that its replay should have
KINDS_SHOWN = 3
SORTS = ("Violation without a collision", "Collision at the front", "Collision at the side", "Collision at the rear")
ACTS = (
    "after a lane change began",
    "after choosing to steer, with no lane change",
    "while keeping going",
    "after choosing to accelerate",
    "after choosing to brake",
)

_TELLING = 20.0  # Pearson's chi-squared over a range's bands; chance gives as much once in 2,000 times
_UNEVEN = 0.1  # the same for each episode, so that a slight slope splits no kind in a long run
ANYWHERE = -1  # in the place of a band of a range


class Representative(NamedTuple):
    """The least is shown: it has its lead-in, and ends soon after, since highway-env must replay it."""

    rank: int
    seed: int
    tick: int  # of the violation
    decision: int  # that triggered it
    actions: ActionLog  # up to that tick


class FailureKind(NamedTuple):
    name: str
    episodes: int
    share: float  # of the violating episodes
    representative: Representative


Group = tuple[int, Representative]  # with the number of its episodes


@dataclass(frozen=True)
class FailureKinds:
    """Every range is counted, since only the whole run shows which tells most."""

    axes: tuple[Axis, ...]
    groups: dict[tuple[int, int], Group] = field(hash=False)  # by sort and act, and by range and band

    def __add__(self, other: "FailureKinds") -> "FailureKinds":
        groups = dict(self.groups)
        for key, (count, example) in other.groups.items():
            earlier, best = groups.get(key, (0, example))
            groups[key] = earlier + count, min(best, example)
        return FailureKinds(self.axes, groups)

    def largest_first(self) -> list[FailureKind]:
        axis = self._most_telling()
        cells = {ANYWHERE: ""} if axis is None else {axis * BANDS + b: self._band(axis, b) for b in self._bands(axis)}
        groups = {key: group for key, group in sorted(self.groups.items()) if key[1] in cells}
        total = sum(count for count, _ in groups.values())
        kinds = [
            FailureKind(f"{SORTS[kind // len(ACTS)]}, {ACTS[kind % len(ACTS)]}{cells[cell]}", count, count / total, one)
            for (kind, cell), (count, one) in groups.items()
        ]
        return sorted(kinds, key=lambda kind: -kind.episodes)

    def _bands(self, axis: int) -> range:
        return range(len(self.axes[axis].edges(BANDS)) - 1)

    def _band(self, place: int, band: int) -> str:
        axis = self.axes[place]
        return f", with {axis.name} {axis.span(band, band + 1, BANDS).written(axis.unit)}"

    def _most_telling(self) -> int | None:
        """The range along which the failures lie least evenly, unless that is slight or chance explains it."""
        counts = np.zeros(len(self.axes) * BANDS)
        for (_, cell), (count, _) in self.groups.items():
            if cell != ANYWHERE:
                counts[cell] += count
        unevenness = []
        for axis, found in zip(self.axes, counts.reshape(-1, BANDS), strict=True):
            widths = np.diff(axis.edges(BANDS))
            expected = found.sum() * widths / widths.sum()
            unevenness.append(((found[: len(widths)] - expected) ** 2 / expected).sum())
        least = max(_TELLING, _UNEVEN * counts[:BANDS].sum())
        return int(np.argmax(unevenness)) if max(unevenness, default=0) > least else None
