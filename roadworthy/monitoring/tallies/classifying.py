"""Which kind of failure each violating episode of a Trace is, and which episode stands for each kind.

An episode counts once, by its first violation that begins after the lead-in, or else by its very first.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Own, Trace
from roadworthy.monitoring.signals import ticks_in
from roadworthy.monitoring.statistics.cells import BANDS, Axis
from roadworthy.monitoring.tallies.failure_kinds import ACTS, ANYWHERE, LEAD_IN, SORTS, FailureKinds, Representative
from roadworthy.monitoring.terms.states_and_events import HALF_LENGTH

_LANE_CHANGE = 2.0  # s for which one counts as the act, if the scenario was not triggered earlier
_UNDER_WAY = 0.5  # s after which a lane change can be seen
_NO_COLLISION, _FRONT, _SIDE, _REAR = range(len(SORTS))
_CHANGED_LANE, _ACT_OF = 0, (1, 2, 1, 3, 4)  # places in ACTS, the second by Command
_ACTS, _KINDS = len(ACTS), len(SORTS) * len(ACTS)
_TIER = 1 << 24  # past any rank within one
_ROW, _KIND, _RANK, _TICK, _DECISION = range(5)  # the columns of a table of failures


class _Episodes(NamedTuple):
    lane_moves: Floats  # [episode, tick] of the target lane
    commands: NDArray[np.uint8]  # [episode, decision]
    last_tick: Ints
    collisions: Ints  # [episode]: the sort of that on the last tick
    ticks_per_decision: int
    lead_in: int  # ticks, as are the next two
    lane_change: int
    under_way: int


class Classifier:
    def __init__(self, trace: Trace, commands: NDArray[np.uint8], axes: tuple[Axis, ...]) -> None:
        self._trace, self._commands, self._axes = trace, commands, axes
        self._moves = trace[Own.TARGET_MOVE]  # also without a violation, so that the channel is recorded

    def kinds(self, violated: Flags, ticks: Ints) -> FailureKinds:
        """Both are [episode, decision], as in a Judgement."""
        trace, failures = self._trace, _failures(violated, ticks, self._episodes)
        groups = _groups(failures, self._seeds, self._cells, len(self._axes) * BANDS).tolist()
        examples = {}
        for place in {group[-1] for group in groups}:
            row, _, rank, tick, decision = failures[place].tolist()
            examples[place] = Representative(rank, int(trace.seeds[row]), tick, decision, trace.action_log(row, tick))
        return FailureKinds(self._axes, {(kind, cell): (count, examples[best]) for kind, cell, count, best in groups})

    @cached_property
    def _seeds(self) -> Ints:
        return np.array(self._trace.seeds, np.int64)

    @cached_property
    def _episodes(self) -> _Episodes:
        trace, ahead = self._trace, self._trace.contact[:, 0]
        sorts = np.where(ahead >= HALF_LENGTH, _FRONT, np.where(ahead <= -HALF_LENGTH, _REAR, _SIDE))
        return _Episodes(
            np.ascontiguousarray(self._moves),
            np.ascontiguousarray(self._commands),
            trace.last_tick,
            np.where(trace.collided, sorts, _NO_COLLISION),
            trace.ticks_per_decision,
            *(ticks_in(seconds, trace.tick_seconds) for seconds in (LEAD_IN, _LANE_CHANGE, _UNDER_WAY)),
        )

    @cached_property
    def _cells(self) -> Ints:
        """[episode, range], after a column for anywhere."""
        trace = self._trace
        values = trace.space.columns(trace.parameters) if self._axes else {}
        bands = [place * BANDS + axis.slices_of(values[axis.name], BANDS) for place, axis in enumerate(self._axes)]
        return np.column_stack([np.full(len(trace.seeds), ANYWHERE), *bands])


@kernel
def _failures(violated: Flags, ticks: Ints, episodes: _Episodes) -> Ints:
    """[violating episode, column]. The lowest rank has its lead-in, shows its lane change if any, and ends soonest."""
    table, count = np.empty((len(violated), 5), np.int64), 0
    for row in range(len(violated)):
        chosen = -1
        for decision in range(violated.shape[1]):
            if violated[row, decision] and (decision == 0 or not violated[row, decision - 1]):
                has_lead_in = ticks[row, decision] >= episodes.lead_in
                if chosen < 0 or has_lead_in:
                    chosen = decision
                if has_lead_in:
                    break
        if chosen < 0:
            continue
        tick = ticks[row, chosen]
        began = max(min(chosen * episodes.ticks_per_decision, tick - episodes.lane_change), 0) + 1
        while began <= tick and episodes.lane_moves[row, began] == 0:
            began += 1
        act = _CHANGED_LANE if began <= tick else _ACT_OF[episodes.commands[row, chosen]]
        sort = episodes.collisions[row] if tick == episodes.last_tick[row] else _NO_COLLISION
        rank = -(-tick // episodes.ticks_per_decision)
        if tick < episodes.lead_in:
            rank = 3 * _TIER - tick
        elif 0 <= tick - began < episodes.under_way:
            rank += _TIER
        failure, count = table[count], count + 1
        failure[_ROW], failure[_KIND], failure[_RANK] = row, sort * _ACTS + act, rank
        failure[_TICK], failure[_DECISION] = tick, chosen
    return table[:count]


@kernel
def _groups(failures: Ints, seeds: Ints, cells: Ints, bands: int) -> Ints:
    """[group, 4]: its kind, its cell, the number of its failures, and the place of the one that stands for it."""
    groups, count = np.zeros((_KINDS * (bands + 1), 4), np.int64), 0
    known = np.full((_KINDS, bands + 1), -1)  # ANYWHERE is the last
    for place in range(len(failures)):
        row, kind, rank = failures[place, _ROW], failures[place, _KIND], failures[place, _RANK]
        for cell in cells[row]:
            if known[kind, cell] < 0:
                known[kind, cell], count = count, count + 1
            group = groups[known[kind, cell]]
            best = failures[group[3]]
            if group[2] == 0 or (rank, seeds[row]) < (best[_RANK], seeds[best[_ROW]]):
                group[0], group[1], group[3] = kind, cell, place
            group[2] += 1
    return groups[:count]
