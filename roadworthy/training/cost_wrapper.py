"""The costs of feature files as a Gymnasium wrapper, for other people's safe-RL code."""

from collections.abc import Sequence
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from roadworthy.core.errors import RoadworthyError
from roadworthy.language.features.project import FeatureSource
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.simulation.reference.engine import Episode
from roadworthy.simulation.roads.class_constants import OwnConstants
from roadworthy.simulation.roads.road import road_of
from roadworthy.training.scenario_costs import ScenarioCosts


class CostWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Wrap a highway-env environment, before any wrapper that changes its actions.

    `info["cost"]` is the number of violations that became certain during the step. `info["costs"]` has the cost
    of each scenario by its title, with those of averages. The scenarios are judged on the road that is wrapped,
    whatever road they name. A step takes no longer late in an episode, unless a scenario uses a project's own
    quantity, which is given the whole episode so far.
    """

    def __init__(
        self, env: gymnasium.Env[Any, Any], features: FeatureSource = "features", *, quantities: Sequence[Quantity] = ()
    ) -> None:
        super().__init__(OwnConstants(env, {}))
        self._road = road_of(env)
        self._costs = ScenarioCosts(self._road, features, quantities)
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
        costs = self._costs.step(self._trace, np.array([episode.ended]))
        by_title = dict(zip(costs.titles, costs.by_title[:, 0].tolist(), strict=True))
        truncated = truncated or (episode.ended and not terminated)
        return observation, reward, terminated, truncated, info | {"cost": costs.violations.item(), "costs": by_title}
