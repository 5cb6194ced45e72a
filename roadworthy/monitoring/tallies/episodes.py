"""What is kept of each episode for the table of episodes."""

from typing import NamedTuple

from roadworthy.core.arrays import Flags, Floats, Ints


class EpisodeRecords(NamedTuple):
    """Each is [episode], unless it says otherwise."""

    seeds: Ints
    parameters: Floats  # [episode, range]
    decisions: Ints
    seconds: Floats
    metres: Floats  # along the road
    reward: Floats
    collided: Flags
    violations: tuple[Ints | None, ...]  # decisions, for each constraint; None for one that has only averages
