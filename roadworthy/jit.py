"""How functions are compiled by Numba, and where the machine code is kept."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from roadworthy.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE rules, with no check for zero: a check would stop a loop from vectorising.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _source_digest() -> str:
    simulation = Path(__file__).parent / "simulation"
    sources = [
        Path(__file__),
        simulation / "trace.py",
        simulation / "clearance.py",
        simulation / "casting.py",
        *sorted(simulation.glob("compiled/*.py")),
    ]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


# Numba notices edits only in the file of a cached function, not in those of the functions that it calls.
# A folder named after all the sources keeps an edited engine from running stale code.
_CODE_FOLDER = str(cache_folder() / "compiled" / _source_digest())


def kernel(function: Function) -> Function:
    """A function that Python calls; compiled on first use and kept on disk."""
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CODE_FOLDER
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # there is nowhere to keep it
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))
    finally:
        numba.config.CACHE_DIR = usual_folder


def routine(function: Function) -> Function:
    """A function that only compiled code calls."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def formula(function: Function) -> Function:
    """A small function that is merged into its caller, so that a loop around it can vectorise."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def series(function: Function) -> Function:
    """A formula that may fuse multiplications with additions, which changes only the last bit."""
    options = {"no_cpython_wrapper": True, "forceinline": True, "fastmath": {"contract"}, **_OPTIONS}
    return cast(Function, numba.njit(function, **options))
