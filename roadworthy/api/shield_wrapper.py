"""The shield as a Gymnasium wrapper, for deployment on highway-env itself."""

from collections.abc import Callable
from typing import Any, SupportsFloat

import gymnasium
import numpy as np

from roadworthy.agents.function import GivenFunction
from roadworthy.core.errors import Problems, RoadworthyError
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import ACCELERATION_LIMITS, held_to
from roadworthy.evaluation.planning.enforced import shield_problems, stated_assumptions
from roadworthy.evaluation.planning.shielding import ShieldSetup, own_shield
from roadworthy.language.features.project import FeatureSource, read_features
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.shield.guard import assumptions
from roadworthy.simulation.reference.surroundings import surroundings_on
from roadworthy.simulation.roads.road import road_of

_ANY_DURATION = {"duration": 40}  # the shield does not depend on it, and a Road has a limit
_ROW = np.zeros(1, np.int64)


class ShieldWrapper(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Wrap a highway-env environment, before any wrapper that changes or repeats its actions.

    `features` give the shield's assumptions and the scenarios tagged @enforced. `shield` is a function of your own
    in its place, or "FILE.py:NAME". `info["intervened"]` says whether the action was changed or limited.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        features: FeatureSource | None = None,
        shield: Callable[..., Any] | str | None = None,
    ) -> None:
        super().__init__(env)
        self._vocabulary, self._setup = STANDARD, ShieldSetup(assumptions())
        if shield is not None:
            if features is not None:
                raise RoadworthyError("A shield of your own reads no features. Give one of the two.")
            own = GivenFunction(shield, "shield=") if callable(shield) else own_shield(str(shield))
            self._setup = ShieldSetup(assumptions(), own=own)
        elif features is not None:
            self._read(features)
        self._fit()
        self._decision: int | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._fit()  # a reset may change the settings
        self._decision = 0
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        if self._decision is None:
            raise RoadworthyError("Call reset() before step().")
        if not self.action_space.contains(action):
            raise RoadworthyError(f"{action!r:.60} is not an action in {self.action_space}. Give one that is.")
        seen = surroundings_on(self.env.unwrapped)
        (applied,) = self._shield.apply(np.array([int(action)]), seen, Turn(_ROW, _ROW, self._decision)).tolist()
        self._decision += 1
        level, given = divmod(applied, self._actions)
        observation, reward, terminated, truncated, info = self._step_within(given, ACCELERATION_LIMITS[level])
        return observation, reward, terminated, truncated, info | {"intervened": applied != int(action)}

    def _step_within(self, action: int, limit: float) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        world: Any = self.env.unwrapped
        road, agent, physics_step = world.road, world.vehicle, world.road.step

        def limited_step(seconds: float) -> None:
            agent.action["acceleration"] = held_to(agent.action["acceleration"], limit, agent.speed, seconds)
            physics_step(seconds)

        road.step = limited_step
        try:
            return self.env.step(action)
        finally:
            road.step = physics_step

    def _fit(self) -> None:
        road = road_of(self.env, _ANY_DURATION)
        self._shield, self._actions = self._setup.on(road, self._vocabulary), len(road.commands)

    def _read(self, source: FeatureSource) -> None:
        features = read_features(source, ())
        scenarios, self._vocabulary = features.scenarios, features.vocabulary
        if problems := [problem for one in scenarios for problem in shield_problems(one, self._vocabulary)]:
            raise Problems(problems)
        stated: dict[str, float] = {}
        for scenario in scenarios:
            if named := scenario.stated("shield"):
                message = f'This names a shield of your own. Give shield="{named.value}" in the place of the features.'
                raise RoadworthyError(message, named.where)
            for name, value in stated_assumptions(scenario):
                if stated.setdefault(name, value) != value:
                    message = f"Another scenario gives {name} another value, and there is one shield. Keep one."
                    raise RoadworthyError(message, scenario.named("parameter")[name].where)
        enforced = tuple((one.text.title, one.constraint) for one in scenarios if one.is_enforced)
        self._setup = ShieldSetup(assumptions(list(stated.items())), enforced)
