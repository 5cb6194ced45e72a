"""Random numbers that depend only on an episode's seed and the decision, never on the batch."""

import numpy as np

from roadworthy.arrays import Floats, Ints

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scrambled(bits: np.typing.NDArray[np.uint64]) -> np.typing.NDArray[np.uint64]:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def uniform_noise(seeds: Ints, decision: int, count: int) -> Floats:
    """[episode, count], strictly between 0 and 1."""
    streams = scrambled((seeds.astype(np.uint64) + np.uint64(1)) * _GOLDEN)
    steps = np.arange(decision * count + 1, (decision + 1) * count + 1, dtype=np.uint64)
    return np.asarray(((scrambled(streams[:, None] + steps * _GOLDEN) >> np.uint64(12)) + 0.5) * 2.0**-52)


def normal_noise(seeds: Ints, decision: int, count: int) -> Floats:
    from scipy.special import ndtri

    return np.asarray(ndtri(uniform_noise(seeds, decision, count)))
