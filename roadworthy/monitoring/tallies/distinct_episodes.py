"""Episodes that are alike, which add nothing to the evidence for a pass however often they are driven."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Flags
from roadworthy.core.streams import scrambled
from roadworthy.core.trace import Own, Trace

MOST_TOLD_APART = 10_000  # distinct episodes, past which repeats are no longer looked for
_DECIMALS = 9

Fingerprints = NDArray[np.uint64]


@dataclass(frozen=True)
class Episodes:
    """A number of episodes, and how many of them differ."""

    count: int = 0
    fingerprints: frozenset[int] | None = None  # None where each counts as distinct

    @classmethod
    def among(cls, chosen: Flags, fingerprints: Fingerprints | None) -> "Episodes":
        count = int(np.count_nonzero(chosen))
        return cls(count) if fingerprints is None else cls._kept(count, frozenset(fingerprints[chosen].tolist()))

    @classmethod
    def _kept(cls, count: int, fingerprints: frozenset[int]) -> "Episodes":
        return cls(count, fingerprints if len(fingerprints) < MOST_TOLD_APART else None)

    def __add__(self, other: "Episodes") -> "Episodes":
        if self.fingerprints is None or other.fingerprints is None:
            return Episodes(self.count + other.count)
        return self._kept(self.count + other.count, self.fingerprints | other.fingerprints)

    @property
    def distinct(self) -> int:
        return self.count if self.fingerprints is None else len(self.fingerprints)

    @property
    def distinct_share(self) -> float:
        return self.distinct / self.count if self.count else 1.0


def fingerprints(trace: Trace) -> Fingerprints | None:
    """[episode]: a hash of what the agent did and met at each decision. Where on the road that was plays no part."""
    if not trace.may_repeat:
        return None
    ends = np.minimum(trace.first_ticks + trace.ticks_per_decision - 1, trace.last_tick[:, None])
    channels = (*(trace[one] for one in (Own.SPEED, Own.LANE, Own.OFFSET, Own.CLEARANCE)), trace.ahead().gap)
    states = np.stack([np.take_along_axis(channel, ends, axis=1) for channel in channels], axis=2)
    judging = trace.parameters[:, None, [one.of_judgement for one in trace.space.ranges]].repeat(ends.shape[1], axis=1)
    values = np.concatenate([states, trace.actions.reshape(*ends.shape, -1), judging], axis=2, dtype=np.float64)
    bits = (values.round(_DECIMALS) + 0.0).view(np.uint64)  # the sum turns -0.0 into 0.0
    places = scrambled(np.arange(1, bits[0].size + 1, dtype=np.uint64)).reshape(bits[0].shape)
    return np.asarray(scrambled(bits + places).sum(axis=(1, 2), where=trace.taken[..., None]))
