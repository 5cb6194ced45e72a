"""What belongs to the whole process, and so to whoever called us: thread counts and random generators."""

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from threadpoolctl import threadpool_limits


@contextmanager
def single_threaded_torch() -> Iterator[None]:
    """Small networks gain nothing from more threads, and their last bit would depend on the number."""
    torch = sys.modules.get("torch")
    threads = torch.get_num_threads() if torch else 1
    if torch:
        torch.set_num_threads(1)  # threadpoolctl cannot reach the MKL inside torch
    try:
        yield
    finally:
        if torch:
            torch.set_num_threads(threads)


@contextmanager
def single_threaded() -> Iterator[None]:
    with single_threaded_torch(), threadpool_limits(1):
        yield


def stay_single_threaded() -> None:
    """For a worker. A forked one would wait for ever for its parent's threads."""
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")  # for a torch that is yet to be imported
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    threadpool_limits(1)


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
