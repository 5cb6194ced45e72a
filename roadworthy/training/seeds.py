"""Three ranges of seeds that never meet: for training, for choosing among rounds, and, below 2**53, for verdicts."""

from collections.abc import Iterator
from itertools import count

MAX_RUN_SEED = 2**28
CHOOSING_SEEDS = 2**61
_TRAINING = 2**62
_EPISODES_PER_RUN = 2**32


def training_seeds(run_seed: int, used: int = 0) -> Iterator[int]:
    return count(_TRAINING + run_seed * _EPISODES_PER_RUN + used)
