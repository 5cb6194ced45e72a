"""How functions are compiled by Numba, which is slow to import and so is imported only when it is needed."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE rules, with no check for zero: a check would stop a loop from vectorising.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _dispatcher(function: Function, **options: Any) -> Any:
    import numba

    return numba.njit(function, **options, **_OPTIONS)


class _Kernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        update_wrapper(self, function)

    @cached_property
    def dispatcher(self) -> Any:
        from roadworthy.core.code_cache import CodeCache

        compiled = _dispatcher(self._function, nogil=True)
        with suppress(RuntimeError):  # there is nowhere to keep it
            compiled._cache = CodeCache(self._function)
        return compiled

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.dispatcher(*arguments, **keywords)


def kernel(function: Function) -> Function:
    """A function that only Python calls; compiled on first use and kept on disk."""
    return cast(Function, _Kernel(function))


def routine(function: Function) -> Function:
    """A function that only compiled code calls."""
    return cast(Function, _dispatcher(function, no_cpython_wrapper=True))


def formula(function: Function) -> Function:
    """A small function that is merged into its caller, so that a loop around it can vectorise."""
    return cast(Function, _dispatcher(function, no_cpython_wrapper=True, forceinline=True))


def series(function: Function) -> Function:
    """A formula that may fuse multiplications with additions, which changes only the last bit."""
    return cast(Function, _dispatcher(function, no_cpython_wrapper=True, forceinline=True, fastmath={"contract"}))


def shared(function: Function) -> Function:
    """A function that runs as plain Python for highway-env, and that compiled code calls too."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(error_model="numpy")(function))
