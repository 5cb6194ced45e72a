"""The statistics that VecNormalize saves, read without running its pickle.

The unpickler here knows no real class. Arrays of plain numbers are rebuilt from their bytes, and everything
else becomes an inert stand-in that only keeps its fields.
"""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.arrays import Floats
from roadworthy.errors import RoadworthyError

MAX_BYTES = 100_000_000

_NUMBER_TYPES = ("f4", "f8")


class _StandIn(dict[Any, Any]):
    arguments: tuple[Any, ...] = ()
    state: Any = None
    kind = ""

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __call__(self, *arguments: Any) -> "_StandIn":
        return _StandIn(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __hash__(self) -> int:  # type: ignore[override]
        return id(self)

    def extend(self, _: Any) -> None:
        """Pickles of lists and deques add their items through this."""


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return type("StandIn", (_StandIn,), {"kind": name})


def _array(stand_in: _StandIn) -> Floats:
    if stand_in.kind == "_frombuffer":
        data, number_type, shape, order = stand_in.arguments[:4]
    else:
        _, shape, number_type, fortran, data = stand_in.state
        order = "F" if fortran else "C"
    code, byte_order = number_type.arguments[0], number_type.state[1]
    if code not in _NUMBER_TYPES or byte_order not in ("<", ">"):
        raise ValueError(code)
    return np.frombuffer(data, byte_order + code).reshape(shape, order=order).astype(np.float64)


@dataclass(frozen=True)
class Scaling:
    mean: Floats
    deviation: Floats
    limit: float

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.clip((values - self.mean) / self.deviation, -self.limit, self.limit), np.float32)


def read_statistics(path: Path) -> dict[str | None, Scaling]:
    """By the key of the observation, or None for one that has no keys. Empty if only rewards were scaled."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise RoadworthyError(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.", str(path))
        content = path.read_bytes()
    except OSError as error:
        raise RoadworthyError(f"The statistics cannot be read: {error.strerror}.", str(path)) from None
    try:
        fields = _Unpickler(io.BytesIO(content)).load().state
        if not fields["norm_obs"]:
            return {}
        moments = fields["obs_rms"]
        scalings = {
            key: Scaling(
                _array(one.state["mean"]),
                np.sqrt(_array(one.state["var"]) + float(fields["epsilon"])),
                float(fields["clip_obs"]),
            )
            for key, one in ({None: moments} if getattr(moments, "state", None) else moments).items()
        }
    except Exception:  # a pickle can go wrong in any way
        raise RoadworthyError("This is not a file written by VecNormalize.save(). Save it again.", str(path)) from None
    if not all(np.isfinite(one.mean).all() and (one.deviation > 0).all() for one in scalings.values()):
        raise RoadworthyError("The statistics hold NaN or infinity. Use an earlier save.", str(path))
    return scalings
