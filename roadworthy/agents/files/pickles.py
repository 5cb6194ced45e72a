"""Pickles, read without running them.

The unpickler here knows no real class. Arrays of plain numbers are rebuilt from their bytes, and everything
else becomes an inert stand-in that only keeps its fields.
"""

import io
import pickle
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray


class StandIn(dict[Any, Any]):
    arguments: tuple[Any, ...] = ()
    state: Any = None
    kind = ""

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __call__(self, *arguments: Any) -> "StandIn":
        return StandIn(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def extend(self, _: Any) -> None:
        """Pickles of lists and deques add their items through this."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return type("StandIn", (StandIn,), {"kind": name})


def read_inertly(content: bytes) -> Any:
    """A pickle can go wrong in any way, so this and `as_array` may raise any exception."""
    return _Unpickler(io.BytesIO(content)).load()


def as_array(stand_in: StandIn) -> NDArray[Any]:
    if stand_in.kind == "_frombuffer":
        data, number_type, shape, order, *axes = stand_in.arguments
        if order == "K":  # a transposed array, stored in the order of its memory
            return np.frombuffer(data, _number_type(number_type)).reshape(shape).transpose(axes[0])
    else:
        _, shape, number_type, fortran, data = stand_in.state
        order = "F" if fortran else "C"
    return np.frombuffer(data, _number_type(number_type)).reshape(shape, order=order)


def _number_type(stand_in: StandIn) -> str:
    code = f"{stand_in.state[1]}{stand_in.arguments[0]}"
    if not re.fullmatch(r"[<>|][fiub][1248]", code):
        raise ValueError(code)
    return code
