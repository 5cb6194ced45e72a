"""What the two engines have in common, and what they ask of an agent."""

from typing import Any, Protocol

from numpy.typing import NDArray

from roadworthy.arrays import Ints
from roadworthy.simulation.trace import Trace

COMPILED = "compiled"
HIGHWAY_ENV = "highway-env"

Observations = NDArray[Any] | dict[str, NDArray[Any]]


class Policy(Protocol):
    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        """One action for each running episode. Row i of `observations` is from the episode of `seeds[i]`."""


class Engine(Protocol):
    def drive(self, policy: Policy, seeds: Ints) -> Trace:
        """Run one whole episode for each seed."""
