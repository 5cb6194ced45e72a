"""A Then's violating episodes by kind: the sort of collision, the act before it, and the band of a range.

Each episode counts once, by its first violation that begins after the lead-in, or else by its very first.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Ints
from roadworthy.core.trace import ActionLog, Own, Trace
from roadworthy.monitoring.cells import BANDS, Axis
from roadworthy.monitoring.situations import HALF_LENGTH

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

_ACT_OF = np.array([1, 2, 1, 3, 4])  # by Command
_LANE_CHANGE = 2.0  # s for which one counts as the act, if the scenario was not triggered earlier
_UNDER_WAY = 0.5  # s after which a lane change can be seen
_TELLING = 20.0  # Pearson's chi-squared over a range's bands; chance gives as much once in 2,000 times
_UNEVEN = 0.1  # the same for each episode, so that a slight slope splits no kind in a long run
_ANYWHERE = -1  # in the place of a band of a range
_LAST = 1 << 24  # past any rank within a tier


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
        cells = {_ANYWHERE: ""} if axis is None else {axis * BANDS + b: self._band(axis, b) for b in self._bands(axis)}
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
            if cell != _ANYWHERE:
                counts[cell] += count
        unevenness = []
        for axis, found in zip(self.axes, counts.reshape(-1, BANDS), strict=True):
            widths = np.diff(axis.edges(BANDS))
            expected = found.sum() * widths / widths.sum()
            unevenness.append(((found[: len(widths)] - expected) ** 2 / expected).sum())
        least = max(_TELLING, _UNEVEN * counts[:BANDS].sum())
        return int(np.argmax(unevenness)) if max(unevenness, default=0) > least else None


class Classifier:
    """Of the episodes of one trace. `commands` is [episode, decision]."""

    def __init__(self, trace: Trace, commands: Any, axes: tuple[Axis, ...]) -> None:
        self._trace, self._commands, self._axes = trace, commands, axes
        self._moves = trace[Own.TARGET_MOVE]  # also without a violation, so that the channel is recorded

    def kinds(self, violated: Flags, ticks: Ints) -> FailureKinds:
        """Both are [episode, decision], as in a Judgement."""
        trace, lead_in = self._trace, self._ticks_in(LEAD_IN)
        rows = np.flatnonzero(violated.any(axis=1))
        violated = violated[rows]
        begins = violated & (ticks[rows] >= lead_in)
        begins[:, 1:] &= ~violated[:, :-1]
        decisions = np.where(begins.any(axis=1), begins.argmax(axis=1), violated.argmax(axis=1))
        ticks = ticks[rows, decisions]
        lengths = -(-ticks // trace.ticks_per_decision)
        acts, unseen = self._acts(rows, decisions, ticks)
        kinds = self._sorts(rows, ticks) * len(ACTS) + acts
        ranks = np.where(ticks >= lead_in, lengths + unseen * _LAST, 3 * _LAST - ticks)

        order = np.lexsort((trace.seeds[rows], ranks))
        cells, width = self._cells[rows[order]], len(self._axes) * BANDS + 1
        keys = (kinds[order, None] * width + cells + 1).ravel()
        counts, best = np.bincount(keys), np.full(len(SORTS) * len(ACTS) * width, len(order))
        np.minimum.at(best, keys, np.arange(len(order)).repeat(cells.shape[1]))
        found = np.flatnonzero(counts)
        chosen, places = np.unique(order[best[found]], return_inverse=True)
        examples = self._examples(rows[chosen], ranks[chosen], ticks[chosen], decisions[chosen])
        groups = zip(found.tolist(), counts[found].tolist(), places.tolist(), strict=True)
        return FailureKinds(
            self._axes, {(key // width, key % width - 1): (count, examples[place]) for key, count, place in groups}
        )

    def _ticks_in(self, seconds: float) -> int:
        return int(np.ceil(seconds / self._trace.tick_seconds - 1e-9))

    def _sorts(self, rows: Ints, ticks: Ints) -> Ints:
        trace = self._trace
        ahead = trace.contact[rows, 0]
        collides = trace.collided[rows] & (ticks == trace.last_tick[rows])
        return np.where(collides, np.where(ahead >= HALF_LENGTH, 1, np.where(ahead <= -HALF_LENGTH, 3, 2)), 0)

    def _acts(self, rows: Ints, decisions: Ints, ticks: Ints) -> tuple[Ints, Flags]:
        """With whether each is a lane change that has only just begun."""
        triggers = decisions * self._trace.ticks_per_decision
        since = np.maximum(np.minimum(triggers, ticks - self._ticks_in(_LANE_CHANGE)), 0)
        length = self._moves.shape[1]
        began = self._lane_changes[np.searchsorted(self._lane_changes, rows * length + since, "right")] - rows * length
        changes = began <= ticks
        acts = np.where(changes, 0, _ACT_OF[self._commands[rows, decisions]])
        return acts, changes & (ticks - began < self._ticks_in(_UNDER_WAY))

    @cached_property
    def _lane_changes(self) -> Ints:
        """Their beginnings, as places in the flattened [episode, tick], and one past its end."""
        return np.append(np.flatnonzero(self._moves != 0), self._moves.size)

    @cached_property
    def _cells(self) -> Ints:
        """[episode, range], after a column for anywhere."""
        trace = self._trace
        values = trace.space.columns(trace.parameters) if self._axes else {}
        bands = [place * BANDS + axis.slices_of(values[axis.name], BANDS) for place, axis in enumerate(self._axes)]
        return np.column_stack([np.full(len(trace.seeds), _ANYWHERE), *bands])

    def _examples(self, rows: Ints, ranks: Ints, ticks: Ints, decisions: Ints) -> list[Representative]:
        trace = self._trace
        columns = (column.tolist() for column in (rows, ranks, trace.seeds[rows], ticks, decisions))
        return [
            Representative(rank, seed, tick, decision, trace.action_log(row, tick))
            for row, rank, seed, tick, decision in zip(*columns, strict=True)
        ]
