"""A user's function in the place of the shield that Roadworthy ships."""

from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.errors import RoadworthyError, python_problem
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import ACCELERATION_LIMITS, Surroundings, X


class Perceived(NamedTuple):
    """In SI units, with x along the road and y to the right of the centre of lane 0."""

    x: float
    y: float
    heading: float
    speed: float
    target_lane: float
    target_speed: float
    lanes: float
    vehicles: Floats  # [vehicle, (x, y, vx, vy)], from the rear


class Loadable(Protocol):
    @property
    def file(self) -> Path | None: ...

    def load(self) -> Any: ...


@dataclass(frozen=True)
class OwnShield:
    function: Loadable
    actions: int  # how many the agent has

    def apply(self, requested: Ints, seen: Surroundings, turn: Turn) -> Ints:
        function, applied = self.function.load(), []
        for own, others, action in zip(seen.own.tolist(), seen.others, requested.tolist(), strict=True):
            try:
                answer = function(Perceived._make((*own, others[np.isfinite(others[:, X])])), action)
            except Exception as error:
                raise python_problem(error, self.function.file) from None
            applied.append(self._applied(answer))
        return np.array(applied, np.int64)

    def _applied(self, answer: Any) -> int:
        action, limit = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, np.inf)
        is_action = isinstance(action, Integral) and not isinstance(action, bool) and 0 <= int(action) < self.actions
        if not (is_action and isinstance(limit, Real) and float(limit) >= ACCELERATION_LIMITS[-1]):
            raise RoadworthyError(
                f"The shield gave {answer!r:.60}. Return an action from 0 to {self.actions - 1}, or a pair of that "
                f"and a limit on the acceleration of {ACCELERATION_LIMITS[-1]:g} m/s² or more.",
                str(self.function),
            )
        level = next(place for place, one in enumerate(ACCELERATION_LIMITS) if one <= float(limit))
        return int(action) + self.actions * level
