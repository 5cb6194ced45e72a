"""Lagrange multipliers: each Then's penalty grows while it misses its tolerance, and shrinks while it has room."""

import math
from dataclasses import dataclass

from roadworthy.core.constraint import Exposure, Requirement, RunRequirement, Then
from roadworthy.monitoring.tallies.tally import ThenTally

STEP = 0.02  # of a weight's logarithm in one update
MEMORY = 0.97  # of the running rate, from one update to the next
AIM = 0.3  # of a tolerance, since it is the upper bound that must come within it
LOOSE = 0.1  # a tolerance above this is for something common, such as not arriving in time, and is aimed at closely
CUSHION = 0.015  # by which an average is aimed past its limit, for the same reason
STRICT = 1e-4  # the share of episodes aimed at where none may violate
FIRST, LEAST, MOST = 1.0, 0.05, 20.0  # weights, in rewards for one violation


LEAST_FOR_EPISODES = 8.0  # a rare failure shows too seldom for its weight to follow it


def least_weight(then: Then) -> float:
    by_episodes = isinstance(then, Requirement) and then.exposure in (
        Exposure.TRIGGERED_EPISODES,
        Exposure.ALL_EPISODES,
    )
    is_common = isinstance(then, Requirement) and then.tolerance and then.tolerance.rate > LOOSE
    return LEAST_FOR_EPISODES if by_episodes and not is_common else LEAST


@dataclass
class Penalty:
    weight: float = FIRST
    level: float | None = None  # the running rate or average, on seeds that are new to the agent

    def update(self, then: Then, tally: ThenTally, episodes: int) -> None:
        level = _level(then, tally, episodes)
        if math.isnan(level):
            return
        self.level = level if self.level is None else MEMORY * self.level + (1 - MEMORY) * level
        factor = math.exp(STEP * min(max(_excess(then, self.level), -1), 1))
        self.weight = min(max(self.weight * factor, least_weight(then)), MOST)


def _level(then: Then, tally: ThenTally, episodes: int) -> float:
    if tally.ratio:
        return tally.ratio.estimate
    of_all = isinstance(then, Requirement) and then.of_all_episodes
    return tally.counts.violating_episodes / (episodes if of_all else max(tally.counts.triggered_episodes, 1))


def _excess(then: Then, level: float) -> float:
    """Positive if the aim is missed, and about 1 if it is missed clearly."""
    if isinstance(then, RunRequirement):
        return then.relation.sign * (then.value - level) / (CUSHION * max(abs(then.value), 1)) + 1
    if then.tolerance is None:
        return level / STRICT - 1
    if then.tolerance.rate > LOOSE:
        return (level - then.tolerance.rate) / ((1 - AIM) * LOOSE) + 1
    return level / (AIM * then.tolerance.rate) - 1
