"""How functions are compiled by Numba, which is slow to import and so is imported only when it is needed."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast, get_type_hints

Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE rules, with no check for zero: a check would stop a loop from vectorising.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
# What only compiled code calls makes no arrays, and so need not count the references to those that it is given.
_INNER = {"no_cpython_wrapper": True, "_nrt": False}
_VERSIONS: dict[Callable[..., Any], dict[frozenset[str], Callable[..., Any]]] = {}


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
    return cast(Function, _dispatcher(function, forceinline=False, **_INNER))  # or it would follow its caller


def formula(function: Function) -> Function:
    """A small function that is merged into its caller, so that a loop around it can vectorise."""
    return cast(Function, _dispatcher(function, forceinline=True, **_INNER))


def series(function: Function) -> Function:
    """A formula that may fuse multiplications with additions, which changes only the last bit."""
    return cast(Function, _dispatcher(function, forceinline=True, fastmath={"contract"}, **_INNER))


def shared(function: Function) -> Function:
    """A function that runs as plain Python for highway-env, and that compiled code calls too."""
    from numba.extending import register_jitable

    return cast(Function, register_jitable(error_model="numpy", forceinline=False)(function))


def generic(function: Function) -> Function:
    """A formula with a version for each kind of record among its arguments, chosen as it is compiled.

    Its own body is the version for any record that has none.
    """
    from numba.extending import overload

    versions = _VERSIONS[function] = {}

    def choose(*types: Any) -> Any:
        kinds = (frozenset(getattr(one, "fields", ())) for one in types)
        return next((versions[kind] for kind in kinds if kind in versions), function)

    overload(function, jit_options={"forceinline": True, **_INNER, **_OPTIONS}, strict=False)(choose)
    return function


def version_of(function: Callable[..., Any], record: type) -> Callable[[Function], Function]:
    """Of a generic function, for records with the fields of that class."""

    def register(version: Function) -> Function:
        _VERSIONS[function][frozenset(get_type_hints(record))] = version
        return version

    return register
