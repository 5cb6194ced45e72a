"""The seeds of training episodes, which no evaluation can use: -D seed stops at 2**53."""

from collections.abc import Iterator
from itertools import count

MAX_RUN_SEED = 2**28
_TRAINING = 2**62
_EPISODES_PER_RUN = 2**32


def training_seeds(run_seed: int) -> Iterator[int]:
    return count(_TRAINING + run_seed * _EPISODES_PER_RUN)
