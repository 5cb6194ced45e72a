"""PPO with each Then's violations as costs, and more practice on the training seeds that failed."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import Constraint, Requirement
from roadworthy.core.trace import Trace
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.averages import metres_by_decision
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.simulation.engine import Engine
from roadworthy.training.penalties import FIRST, Penalty, least_weight
from roadworthy.training.rollouts import Experience, experience, explore
from roadworthy.training.seeds import training_seeds
from roadworthy.training.updates import learn_from

REPLAYED_SHARE = 0.25  # of the episodes of an update
FULL_PROGRESS = 30.0  # m/s, at which a decision earns 1 for its distance
FAILURES_KEPT = 4_000
RARE = 0.1  # a Then that fails in more of the episodes than this needs no seeds picked for it


@dataclass
class TrainingRoad:
    """One road, with the constraints that are judged on it."""

    engine: Engine
    constraints: Sequence[Constraint]
    episodes: int  # in each update
    penalties: list[Penalty] = field(default_factory=list)  # one for each Then
    failures: deque[int] = field(default_factory=lambda: deque(maxlen=FAILURES_KEPT))

    def __post_init__(self) -> None:
        self.thens = [then for constraint in self.constraints for then in constraint.thens]
        self.penalties = [Penalty(max(FIRST, least_weight(then))) for then in self.thens]


@dataclass
class Learner:
    """Without `constrained`, it is plain PPO on the road's reward."""

    model: PPO
    roads: Sequence[TrainingRoad]
    vocabulary: Vocabulary
    run_seed: int
    constrained: bool = True
    look_ahead_coef: float = 0.0
    progress_share: float = 0.0
    seeds_used: int = 0

    def update(self, progress: float) -> None:
        """`progress` goes from 0 to 1 over the budget, and the learning rate falls with it."""
        set_random_seed((self.run_seed * 1_000_003 + self.seeds_used) % 2**32)  # so that a resumed run draws the same
        learn_from(self.model, [self._collect(road) for road in self.roads], progress, self.look_ahead_coef)

    def _collect(self, road: TrainingRoad) -> Experience:
        known = np.unique(np.array(road.failures, np.int64))
        again = np.random.default_rng(self.seeds_used).permutation(known)[: int(REPLAYED_SHARE * road.episodes)]
        count = road.episodes - len(again)
        fresh = np.array(list(islice(training_seeds(self.run_seed, self.seeds_used), count)))
        self.seeds_used += count
        seeds = np.concatenate([fresh, again])
        rollout = explore(self.model, road.engine, seeds)
        trace, rewards = rollout.trace, rollout.trace.rewards
        if self.constrained:
            progress = metres_by_decision(trace) / (FULL_PROGRESS * trace.ticks_per_decision * trace.tick_seconds)
            rewards = rewards + self.progress_share * (progress - rewards)
            found = costs(trace, road.constraints, self.vocabulary)
            rewards = rewards - sum(penalty.weight * cost for penalty, cost in zip(road.penalties, found, strict=True))
            self._note_failures(road, seeds, found)
            # Seeds that are known to be hard would overstate the rates.
            tallies = tally_run(_first_episodes(trace, count), road.constraints, self.vocabulary).tallies
            thens = [then for one in tallies for then in one.thens]
            for penalty, then, tally in zip(road.penalties, road.thens, thens, strict=True):
                penalty.update(then, tally, count)
        return experience(self.model, rollout, rewards * (1 - self.model.gamma))

    def _note_failures(self, road: TrainingRoad, seeds: Ints, found: Sequence[Floats]) -> None:
        for then, cost in zip(road.thens, found, strict=True):
            failed = seeds[cost.any(axis=1)]
            if isinstance(then, Requirement) and len(failed) <= max(RARE * len(seeds), 4):
                road.failures.extend(failed.tolist())

    def state(self) -> dict[str, Any]:
        """All that it takes to go on exactly as if there had been no stop. It loads with `weights_only`."""
        return {
            "policy": self.model.policy.state_dict(),
            "optimiser": self.model.policy.optimizer.state_dict(),
            "steps": self.model.num_timesteps,
            "seeds_used": self.seeds_used,
            "roads": [([vars(one) for one in road.penalties], list(road.failures)) for road in self.roads],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model.policy.load_state_dict(state["policy"])
        self.model.policy.optimizer.load_state_dict(state["optimiser"])
        self.model.num_timesteps, self.seeds_used = state["steps"], state["seeds_used"]
        for road, (penalties, failures) in zip(self.roads, state["roads"], strict=True):
            road.penalties = [Penalty(**fields) for fields in penalties]
            road.failures.extend(failures)


def _first_episodes(trace: Trace, count: int) -> Trace:
    arrays = {name: value for name, value in vars(trace).items() if isinstance(value, np.ndarray)}
    first: dict[str, Any] = {one.name: arrays[one.name][:count] for one in fields(trace) if one.name in arrays}
    first["values"] = trace.values[:, :count]
    return replace(trace, **first)
