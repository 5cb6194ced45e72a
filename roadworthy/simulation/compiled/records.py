"""NumPy records, laid out from the annotations of a class.

A record reaches compiled code as one pointer, and its fields lie at offsets known at compile time. So the compiler
can see that its arrays do not overlap, and vectorises the loops over them.
"""

from functools import cache
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

OVERLAY = "overlay"  # marks an array that has no memory of its own, and lies over the first fields
_LINE = 64  # bytes in a cache line


@cache
def record_type(fields: type, capacity: int = 0) -> np.dtype[Any]:
    """`Annotated[Floats, 3]` is an array of that shape, with `capacity` for None. A bare `Floats` has that length.

    Arrays come first, in their order and each on a cache line of its own, so that no vector straddles two.
    """
    hints = get_type_hints(fields, include_extras=True)
    kinds = {name: _kind(hint, capacity) for name, hint in hints.items()}
    names, offsets, size = sorted(kinds, key=lambda name: not kinds[name].shape), [], 0
    for name in names:
        if OVERLAY in get_args(hints[name]):
            offsets.append(0)
            continue
        offsets.append(size := _rounded_up(size, _LINE if kinds[name].shape else 8))
        size += kinds[name].itemsize
    size = _rounded_up(size, _LINE if kinds[names[0]].shape else 8)
    layout: Any = {"names": names, "formats": [kinds[name] for name in names], "offsets": offsets, "itemsize": size}
    record: np.dtype[Any] = np.dtype(layout, align=True)
    return record


def blank_records(fields: type, count: int, capacity: int = 0) -> NDArray[Any]:
    layout = record_type(fields, capacity)
    memory = np.zeros(count * layout.itemsize + _LINE, np.uint8)
    start = -memory.ctypes.data % _LINE
    return memory[start : start + count * layout.itemsize].view(layout)


def fill(records: NDArray[Any], rows: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        records[name][rows] = value


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


def _kind(hint: Any, capacity: int) -> np.dtype[Any]:
    hint, *shape = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if not get_args(hint):
        return np.dtype(hint) if hint in (bool, int, float) else record_type(hint)
    element = get_args(hint)[-1]
    element = get_args(element)[0] if get_args(element) else element
    sizes = tuple(size or capacity for size in shape or [None] if size != OVERLAY)
    return np.dtype((element if issubclass(element, np.generic) else record_type(element), sizes))
