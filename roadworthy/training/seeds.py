"""Three ranges of seeds that never meet: for training, for choosing among rounds, and, below 2**53, for verdicts."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

MAX_RUN_SEED = 2**28
CHOOSING_SEEDS = 2**61
_TRAINING = 2**62
_EPISODES_PER_RUN = 2**32
_OF_VECTORS = _TRAINING + 2**61  # past those of any recipe


def training_seeds(run_seed: int, used: int = 0) -> Iterator[int]:
    return count(_TRAINING + run_seed * _EPISODES_PER_RUN + used)


def vector_seeds(first: Sequence[int | None] = ()) -> Iterator[int]:
    """Those given, and then a stretch for training that they decide. With none given, chance decides it."""
    stated = [int(seed) for seed in first if seed is not None]
    (place,) = np.random.SeedSequence(stated or None).generate_state(1, np.uint64)
    later = count(_OF_VECTORS + int(place) % 2**60)
    return chain([next(later) if seed is None else int(seed) for seed in first], later)
