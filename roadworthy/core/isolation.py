"""What belongs to the whole process, and so to whoever called us: thread counts and random generators."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def single_threaded_torch() -> Iterator[None]:
    """Small networks gain nothing from more threads, and their last bit would depend on the number."""
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else 1
    if torch and threads > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if torch and threads > 1:
            torch.set_num_threads(threads)


@contextmanager
def generators_preserved() -> Iterator[None]:
    torch = sys.modules.get("torch")
    of_python, of_numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    of_torch = torch.get_rng_state() if torch else None
    try:
        yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)  # noqa: NPY002
        if torch:
            torch.set_rng_state(of_torch)
