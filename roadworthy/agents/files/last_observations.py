"""Whether an off-policy model was trained under VecNormalize, told from the last observations in its file.

Under VecNormalize, `_last_obs` is `_last_original_obs` scaled. Without it they differ too: `_last_original_obs` is
then the observation of the step before. So the question is whether `_last_obs` is a raw observation like the other.
Where that is in doubt, it counts as scaled, since one line in the card settles it.
"""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadworthy.agents.files.pickles import as_array, read_inertly

_SCALED_CONSTANT = (1e-9, 0.011)  # what VecNormalize makes of a feature that is always 1, such as presence
_ONE_STEP = 0.8  # the distance between two raw observations, over their size; a scaled one lies further off


def observations_were_scaled(data: dict[str, Any]) -> bool:
    """`data` is the JSON in a model's file. An untrained model has no last observations."""
    seen, raw = data.get("_last_obs"), data.get("_last_original_obs")
    if seen is None or raw is None or seen == raw:
        return False
    try:
        seen, raw = _arrays(seen), _arrays(raw)
        with np.errstate(all="ignore"):
            return any(_is_scaled(seen[key], raw[key]) for key in seen)
    except Exception:  # a pickle can go wrong in any way
        return True


def _arrays(field: dict[str, Any]) -> dict[str | None, NDArray[Any]]:
    """By the key of the observation, or None for one that has no keys."""
    content = read_inertly(base64.b64decode(field[":serialized:"]))
    return {key: as_array(part) for key, part in (content or {None: content}).items()}


def _is_scaled(seen: NDArray[Any], raw: NDArray[Any]) -> bool:
    if seen.dtype != raw.dtype or seen.shape != raw.shape:
        return True
    if seen.dtype != np.float32:  # which is all that VecNormalize gives
        return False
    if ((seen == raw) & (raw != 0)).any():  # scaling leaves no value but 0 as it was, but by chance or clipping
        return _flattens_a_constant(seen, raw)
    if _is_grid(raw):
        return not _is_grid(seen)
    if np.abs(raw).max() <= 1 < np.abs(seen).max():  # highway-env keeps them within 1, unless told otherwise
        return True
    return bool(np.linalg.norm(seen - raw) > _ONE_STEP * min(np.linalg.norm(seen), np.linalg.norm(raw)))


def _flattens_a_constant(seen: NDArray[Any], raw: NDArray[Any]) -> bool:
    """In every environment that ran (the rows), and beside a value as far out as scaled ones lie."""
    low, high = _SCALED_CONSTANT
    flattened = (raw == 1) & (seen > low) & (seen < high)
    return bool(flattened.all(axis=0).any() and (seen.min() <= -1 or seen.max() > 1))


def _is_grid(values: NDArray[Any]) -> bool:
    """Of occupancy or of times to collision, whose cells may all change in one step."""
    return bool(np.isin(values, (0, 0.5, 1)).all())
