"""What stood between the road and the network in training: scaling, frame stacking and image layout."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from roadworthy.agents.files.vec_normalize import Scaling
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Observations, Turn


class Memory:
    """An array with a row for each running episode, which follows the episodes as some of them end."""

    def __init__(self) -> None:
        self._rows, self._values = np.zeros(0, np.int64), np.zeros(0)

    def recall(self, turn: Turn, shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
        """Zeros at the start of an episode."""
        if turn.decision == 0:
            return np.zeros((len(turn.rows), *shape), dtype)
        return self._values[np.searchsorted(self._rows, turn.rows)]

    def keep(self, turn: Turn, values: NDArray[Any]) -> None:
        self._rows, self._values = turn.rows, values


def is_image(space: spaces.Box) -> bool:
    """By Stable-Baselines3's rule."""
    return (
        len(space.shape) == 3 and space.dtype == np.uint8 and bool((space.low == 0).all() & (space.high == 255).all())
    )


@dataclass
class Preprocessor:
    """Prepares one array of the observation. Which of scaling and stacking came first shows in the shapes."""

    source: spaces.Box
    scaling: Scaling | None
    frames: int
    _memory: Memory = field(default_factory=Memory)

    def __post_init__(self) -> None:
        channels_first = is_image(self.source) and np.argmin(self.source.shape) == 0
        self._axis = 0 if channels_first else len(self.source.shape) - 1
        low, high = (np.repeat(ends, self.frames, self._axis) for ends in (self.source.low, self.source.high))
        self._stacked = low.shape
        self._transposed = is_image(self.source) and not self.scaling and np.argmin(self._stacked) != 0
        if self._transposed:
            low, high = low.transpose(2, 0, 1), high.transpose(2, 0, 1)
        self.space = spaces.Box(low, high, dtype=np.float32 if self.scaling else self.source.dtype.type)
        if self.scaling and self.scaling.mean.shape not in (self.source.shape, self._stacked):
            raise RoadworthyError(
                f"The VecNormalize statistics have the shape {self.scaling.mean.shape}, but the observations have "
                f"{self.source.shape}. Name the file that was saved with this model, and check the card's observation."
            )

    def __call__(self, values: NDArray[Any], turn: Turn) -> NDArray[Any]:
        values = np.asarray(values, self.source.dtype)
        scaled_first = self.scaling is not None and self.scaling.mean.shape == self.source.shape
        if self.scaling and scaled_first:
            values = self.scaling(values)
        if self.frames > 1:
            earlier = self._memory.recall(turn, self._stacked, values.dtype)
            kept = np.split(earlier, [self.source.shape[self._axis]], self._axis + 1)[1]
            values = np.concatenate([kept, values], self._axis + 1)
            self._memory.keep(turn, values)
        if self.scaling and not scaled_first:
            values = self.scaling(values)
        return values.transpose(0, 3, 1, 2) if self._transposed else values


@dataclass(frozen=True)
class Pipeline:
    """Prepares a whole observation, by key, or under None if it has no keys."""

    preprocessors: dict[str | None, Preprocessor]
    flattened_keys: tuple[str | None, ...] = ()  # what FlattenObservation joins, in its order
    transposes_grid: bool = False

    @property
    def spaces(self) -> dict[str | None, spaces.Box]:
        return {key: preprocessor.space for key, preprocessor in self.preprocessors.items()}

    def __call__(self, observations: Observations, turn: Turn) -> dict[str | None, NDArray[Any]]:
        raw: Any = observations if isinstance(observations, dict) else {None: observations}
        if self.transposes_grid:
            raw = {None: np.swapaxes(raw[None], -1, -2)}
        if self.flattened_keys:
            raw = {None: np.hstack([np.reshape(raw[key], (len(turn.rows), -1)) for key in self.flattened_keys])}
        return {key: preprocessor(raw[key], turn) for key, preprocessor in self.preprocessors.items()}


@dataclass(frozen=True)
class Wrappers:
    """Those of training, as a card states them."""

    scalings: dict[str | None, Scaling] = field(default_factory=dict)
    frames: int = 1
    flatten: bool | None = None
    grid_axes: str | None = None

    def pipeline(self, parts: dict[str | None, spaces.Box], flatten: bool) -> Pipeline:
        keys = tuple(parts) if flatten else ()
        if flatten:
            flat = spaces.flatten_space(spaces.Tuple(parts.values()))
            assert isinstance(flat, spaces.Box)
            parts = {None: flat}
        preprocessors = {key: Preprocessor(part, self.scalings.get(key), self.frames) for key, part in parts.items()}
        return Pipeline(preprocessors, keys, self.grid_axes == "yx")
