"""Few vehicles need attention on any tick. A vector loop marks them, and this lists them without a branch each."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.straight.scene import HighwayScene

_WORD = 64
_BYTES_TO_BITS = np.uint64(0x0102040810204080)  # a product with it has the lowest bit of each byte in its top byte


@formula
def queue_marked(scene: HighwayScene) -> int:
    """Put the slots whose `marked` is 1 in `queue`, in order, and return how many there are."""
    queued, vehicles, eights = 0, scene.vehicles, scene.marked.view(np.uint64)
    for first in range(0, vehicles, _WORD):
        bits, count = np.uint64(0), min(vehicles - first, _WORD)
        for eight in range((count + 7) // 8):
            bits |= eights[np.uint64(first // 8 + eight)] * _BYTES_TO_BITS >> np.uint64(56) << np.uint64(8 * eight)
        bits &= ~np.uint64(0) >> np.uint64(_WORD - count)
        while bits:
            scene.queue[np.uint32(queued)] = first + int(trailing_zeros(bits))
            queued, bits = queued + 1, bits & bits - np.uint64(1)
    return queued
