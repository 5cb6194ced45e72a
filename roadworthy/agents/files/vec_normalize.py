"""The statistics that VecNormalize saves, read without running its pickle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.agents.files.pickles import as_array, read_inertly
from roadworthy.core.arrays import Floats
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.files import read_bytes

MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Scaling:
    mean: Floats
    deviation: Floats
    limit: float

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.clip((values - self.mean) / self.deviation, -self.limit, self.limit), np.float32)

    def is_like(self, other: "Scaling") -> bool:
        return all(np.array_equal(value, vars(other)[name]) for name, value in vars(self).items())


def read_statistics(path: Path) -> dict[str | None, Scaling]:
    """By the key of the observation, or None for one that has no keys. Empty if only rewards were scaled."""
    content = read_bytes(path, MAX_BYTES, "The statistics")
    try:
        fields = read_inertly(content).state
        if not fields["norm_obs"]:
            return {}
        moments = fields["obs_rms"]
        scalings = {
            key: Scaling(
                as_array(one.state["mean"]).astype(np.float64),
                np.sqrt(as_array(one.state["var"]).astype(np.float64) + float(fields["epsilon"])),
                float(fields["clip_obs"]),
            )
            for key, one in ({None: moments} if getattr(moments, "state", None) else moments).items()
        }
    except Exception:  # a pickle can go wrong in any way
        raise RoadworthyError("This is not a file written by VecNormalize.save(). Save it again.", str(path)) from None
    if not all(np.isfinite(one.mean).all() and (one.deviation > 0).all() for one in scalings.values()):
        raise RoadworthyError("The statistics hold NaN or infinity. Use an earlier save.", str(path))
    return scalings
