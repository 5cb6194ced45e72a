"""What an observation type is to the compiled code: a record of its options, and a version of `observe` for it."""

from typing import Any

from numpy.typing import NDArray

from roadworthy.core.jit import generic
from roadworthy.simulation.compiled.randomness import State
from roadworthy.simulation.compiled.scene import Scene
from roadworthy.simulation.compiled.world import World

View = tuple[type, dict[str, Any]]  # a Protocol, and the values of its fields


@generic
def observe(scene: Scene, world: World, view: Any, generator: State, out: NDArray[Any]) -> None:
    raise NotImplementedError
