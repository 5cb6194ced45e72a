"""What the engines ask of an agent."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from roadworthy.core.arrays import Ints
from roadworthy.core.surroundings import Surroundings

Observations = NDArray[Any] | dict[str, Any] | tuple[Any, ...]  # each array has a row for each episode
Actions = NDArray[Any]


class Masked(NamedTuple):
    """Observations, with the actions that are allowed in each."""

    observations: Observations
    allowed: NDArray[Any]


class Turn(NamedTuple):
    """Which episodes are to decide, in the order of their observations."""

    rows: Ints  # ascending. An episode keeps its row until it ends, so a policy's memory goes by it
    seeds: Ints  # for the policy's random numbers; two episodes may share one
    decision: int  # 0 starts them
    surroundings: Surroundings | None = None  # on a road that is `guarded`


class Overridden(NamedTuple):
    """A policy's answer where a shield stands between the agent and the vehicle."""

    requested: Actions
    applied: Actions


class Policy(Protocol):
    @property
    def one_at_a_time(self) -> bool:
        """Whether it must see each episode to its end before the next begins."""

    def act(self, observations: Observations, turn: Turn) -> Actions | Overridden: ...


def map_parts(function: Callable[..., Any], observation: Any, *others: Any) -> Any:
    """Apply the function to each array of an observation, which may be a dict or tuple of them.

    It is also given the same array of each of the `others`.
    """
    if isinstance(observation, dict):
        return {key: map_parts(function, part, *(one[key] for one in others)) for key, part in observation.items()}
    if isinstance(observation, tuple):
        return tuple(map_parts(function, *parts) for parts in zip(observation, *others, strict=True))
    return function(observation, *others)


def put_rows(observations: Any, rows: Any, new: Any) -> None:
    map_parts(lambda part, new_part: part.__setitem__(rows, new_part), observations, new)


def rows_of(observations: Any, rows: Any) -> Any:
    return map_parts(lambda part: part[rows], observations)
