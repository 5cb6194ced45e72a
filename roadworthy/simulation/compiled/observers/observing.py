"""The observations of a batch of scenes: by compiled code, or else by highway-env's own observer."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from roadworthy.core.arrays import Ints
from roadworthy.simulation.compiled import kernels
from roadworthy.simulation.compiled.observers import VIEWS
from roadworthy.simulation.compiled.observers.stand_ins import BorrowedObserver
from roadworthy.simulation.compiled.records import blank_records, fill
from roadworthy.simulation.compiled.worlds import Worlds
from roadworthy.simulation.roads.road import Road


class Observer(Protocol):
    def look(self, scenes: NDArray[Any], seen: NDArray[Any], rows: Ints) -> Any:
        """At these rows of `seen`, which is what the sensors make of `scenes`."""


class CompiledObserver:
    def __init__(self, road: Road, worlds: Worlds) -> None:
        options, space = road.config["observation"], road.observation_space
        fields, values = VIEWS[options["type"]](options, road.config)
        self._view, self._worlds = blank_records(fields, 1), worlds.records
        self._shape, self._type = space.shape or (), space.dtype
        fill(self._view, 0, values)

    def look(self, scenes: NDArray[Any], seen: NDArray[Any], rows: Ints) -> Any:
        observations = np.empty((len(rows), *self._shape), self._type)
        kernels.look(scenes, self._worlds, rows, seen, self._view, observations)
        return observations


def make_observer(road: Road, worlds: Worlds) -> Observer:
    if road.config["observation"]["type"] in VIEWS:
        return CompiledObserver(road, worlds)
    return BorrowedObserver(road, worlds.layouts)
