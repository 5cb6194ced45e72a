"""Random numbers that depend only on an episode's seed and their own name, never on the batch or on each other."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Floats, Ints

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def scrambled(bits: Any) -> Any:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def at_place(sequence: Any, place: Any) -> Any:
    return sequence + (place + np.uint64(1)) * _GOLDEN


def uniform_from(bits: Any) -> Any:
    return ((bits >> np.uint64(12)) + 0.5) * 2.0**-52


class Stream(NamedTuple):
    """A sequence of random numbers for each seed, which can be read at any place."""

    key: int
    first: int = 0  # the place in the sequence at which it begins

    @classmethod
    def named(cls, name: str) -> "Stream":
        return cls(int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], "little"))

    def sequences(self, seeds: Ints) -> NDArray[np.uint64]:
        """[episode], for compiled code to draw from."""
        return np.asarray(scrambled((seeds.astype(np.uint64) + np.uint64(1)) * _GOLDEN + np.uint64(self.key)))

    def uniform(self, seeds: Ints, draw: int | Ints = 0, count: int = 1) -> Floats:
        """[episode, count], strictly between 0 and 1. Successive draws take `count` numbers each."""
        places = np.reshape(draw, (-1, 1)) * count + np.arange(count) + self.first
        return np.asarray(uniform_from(scrambled(at_place(self.sequences(seeds)[:, None], places.astype(np.uint64)))))

    def normal(self, seeds: Ints, draw: int = 0, count: int = 1) -> Floats:
        from scipy.special import ndtri

        return np.asarray(ndtri(self.uniform(seeds, draw, count)))


# Stored seeds and replay commands rest on the numbers of these two, so they keep their places.
ACTION_NOISE = Stream(0)  # with one draw for each decision


def stage_stream(place: int, ranges: int) -> Stream:
    """Of one of a stage's ranges, beyond any decision that an episode reaches."""
    return Stream(0, 2**40 * ranges + place)
