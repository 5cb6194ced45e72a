"""The costs of feature files as a Gymnasium wrapper, for other people's safe-RL code."""

from dataclasses import replace
from os import PathLike
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from roadworthy.core.constraint import Requirement
from roadworthy.core.errors import RoadworthyError
from roadworthy.evaluation.applicability import Dimensions, check_times, meaningless_phrase
from roadworthy.language.project import read_features
from roadworthy.monitoring.costs import costs
from roadworthy.monitoring.signals import signals_by_parameters
from roadworthy.simulation.class_constants import OwnConstants
from roadworthy.simulation.reference import Episode
from roadworthy.simulation.road import road_of


class CostWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Wrap a highway-env environment, before any wrapper that changes its actions.

    `info["cost"]` is the number of violations that became certain during the step. `info["costs"]` has the cost
    of each scenario by its title, with those of averages. The scenarios are judged on the road that is wrapped,
    whatever road they name.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], features: str | PathLike[str] = "features") -> None:
        super().__init__(OwnConstants(env, {}))
        self._road = road_of(env)
        read = read_features(features)
        self._scenarios, self._vocabulary = read.scenarios, read.vocabulary
        for scenario in self._scenarios:
            check_times(scenario, Dimensions.of(self._road))
            if problem := meaningless_phrase(scenario, self._road, self._vocabulary):
                raise problem
        self._episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._trace = self._road.blank_trace(np.zeros(1, np.int64))
        self._episode = Episode(self._road, self.env, self._trace, 0)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode is None or episode.ended:
            raise RoadworthyError("Call reset() before step(), and again when an episode has ended.")
        observation, reward, terminated, truncated, info = episode.step(action)
        so_far = replace(self._trace.finished(self._road.commands), over=episode.ended)
        signals = signals_by_parameters(so_far, self._vocabulary, (one.constraint for one in self._scenarios))
        by_title: dict[str, float] = {}
        violations = 0.0
        for scenario in self._scenarios:
            constraint, title = scenario.constraint, scenario.text.title
            for then, cost in zip(constraint.thens, costs(constraint, signals[constraint.parameters]), strict=True):
                by_title[title] = by_title.get(title, 0.0) + float(cost[0, -1])
                violations += float(cost[0, -1]) * isinstance(then, Requirement)
        truncated = truncated or (episode.ended and not terminated)
        return observation, reward, terminated, truncated, info | {"cost": violations, "costs": by_title}
