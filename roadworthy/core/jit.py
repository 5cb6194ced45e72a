"""How functions are compiled by Numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from roadworthy.core.code_cache import CodeCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE rules, with no check for zero: a check would stop a loop from vectorising.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A function that Python calls; compiled on first use and kept on disk."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # there is nowhere to keep it
        compiled._cache = CodeCache(function)
    return cast(Function, compiled)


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


def shared(function: Function) -> Function:
    """A function that runs as plain Python for highway-env, and that compiled code calls too."""
    return cast(Function, register_jitable(error_model="numpy")(function))
