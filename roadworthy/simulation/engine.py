"""What the two engines have in common, and what they ask of an agent."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from roadworthy.arrays import Ints
from roadworthy.simulation.trace import Trace

COMPILED = "compiled"
HIGHWAY_ENV = "highway-env"
AGENT_SETTINGS = ("observation", "action", "policy_frequency")  # what belongs to the agent, not to the road

Observations = NDArray[Any] | dict[str, Any] | tuple[Any, ...]


class Masked(NamedTuple):
    """Observations, with the actions that are allowed in each."""

    observations: Observations
    allowed: NDArray[Any]


def map_parts(function: Callable[[Any], Any], observation: Any) -> Any:
    """Apply the function to each array of an observation, which may be a dict or tuple of them."""
    if isinstance(observation, dict):
        return {key: map_parts(function, part) for key, part in observation.items()}
    if isinstance(observation, tuple):
        return tuple(map_parts(function, part) for part in observation)
    return function(observation)


class Policy(Protocol):
    def act(self, observations: Observations, seeds: Ints, decision: int) -> NDArray[Any]:
        """One action for each running episode. Row i of `observations` is from the episode of `seeds[i]`."""


class Engine(Protocol):
    def drive(self, policy: Policy, seeds: Ints) -> Trace:
        """Run one whole episode for each seed."""
