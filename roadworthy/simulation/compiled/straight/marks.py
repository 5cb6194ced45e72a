"""Few vehicles need attention on any tick. A vector loop marks them, and this lists them without a branch each."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from roadworthy.core.jit import formula
from roadworthy.simulation.compiled.scene import VECTOR
from roadworthy.simulation.compiled.straight.scene import HighwayScene

_WORD = 64


@formula
def queue_marked(scene: HighwayScene) -> int:
    """Put the slots whose `marked` is 1 in `queue`, in order, and return how many there are."""
    queued, vehicles = 0, scene.vehicles
    for first in range(0, vehicles, _WORD):
        bits, count = np.uint64(0), min(vehicles - first, _WORD)
        for place in range((count + VECTOR - 1) & -VECTOR):
            bits |= np.uint64(scene.marked[np.uint64(first + place)]) << np.uint64(place)
        bits &= ~np.uint64(0) >> np.uint64(_WORD - count)
        while bits:
            scene.queue[np.uint32(queued)] = first + int(trailing_zeros(bits))
            queued, bits = queued + 1, bits & bits - np.uint64(1)
    return queued
