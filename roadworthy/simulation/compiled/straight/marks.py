"""Few vehicles need attention on any tick. A vector loop marks them, and this lists them without a branch each."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.straight.scene import HighwayScene

_WORD = 64


@formula
def queue_marked(scene: HighwayScene) -> int:
    """Put the slots whose `marked` is 1 in `queue`, in order, and return how many there are."""
    queued, slots, vehicles = 0, scene.slots, scene.vehicles
    for first in range(0, slots, _WORD):
        bits = 0
        for bit in range(min(_WORD, slots - first)):
            bits |= scene.marked[np.uint64(first + bit)] << bit
        while bits:
            slot = first + trailing_zeros(bits)
            scene.queue[np.uint32(queued)] = slot
            queued += slot < vehicles
            bits &= bits - 1
    return queued
