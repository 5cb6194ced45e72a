"""What highway-env's own driver lacks, when it takes the place of the agent's vehicle."""

from typing import Any, SupportsFloat

import gymnasium


class KeptTargetSpeeds(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The reward of two-way-v0 reads the agent's choice of target speed. A driver keeps the one that it starts with."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        started = self.env.reset(seed=seed, options=options)
        self._first = self._world.vehicle
        return started

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        driver = self._world.vehicle
        driver.speed_index, driver.target_speeds = self._first.speed_index, self._first.target_speeds
        return self.env.step(action)

    @property
    def _world(self) -> Any:
        return self.env.unwrapped
