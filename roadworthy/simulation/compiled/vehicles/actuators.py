"""From an agent's actions to orders for the compiled code, each of two numbers."""

from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from highway_env.envs.common.action import DiscreteAction, action_factory

from roadworthy.core.arrays import Floats
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Actions
from roadworthy.core.surroundings import ACCELERATION_LIMITS
from roadworthy.core.trace import Command
from roadworthy.simulation.roads.road import Road


class Actuator(Protocol):
    def orders(self, actions: Actions) -> Floats:
        """[episode, 3]: the order, and the action as one number for the reward."""


class MetaActions:
    """An order is a Command with a limit on the acceleration, as `obey` takes it."""

    def __init__(self, road: Road) -> None:
        commands = np.array(road.commands or [Command.IDLE])
        levels, actions = np.divmod(np.arange(len(ACCELERATION_LIMITS) * len(commands)), len(commands))
        given = actions if road.commands else np.full(len(actions), np.nan)
        self._orders = np.column_stack([levels * len(Command) + commands[actions], 0.0 * levels, given])

    def orders(self, actions: Actions) -> Floats:
        return self._orders.take(actions, axis=0)


class Controls:
    """An order is an acceleration and a steering angle, worked out by highway-env's own action type."""

    def __init__(self, road: Road) -> None:
        self._type: Any = action_factory(SimpleNamespace(vehicle=SimpleNamespace()), road.config["action"])
        self._levels = None
        if isinstance(self._type, DiscreteAction):
            self._levels = np.linspace(np.float32(-1), np.float32(1), self._type.actions_per_axis)

    def orders(self, actions: Actions) -> Floats:
        if self._levels is not None:
            places = np.unravel_index(actions, (len(self._levels),) * self._type.size)
            axes, given = self._levels[np.array(places)], actions
        elif not np.isfinite(actions).all():
            raise RoadworthyError("The agent gave an action that is not a finite number.")
        else:
            axes, given = actions.T, actions[:, 0] if self._type.size == 1 else np.hypot(*actions.T)
        controls, orders = self._type.get_action(axes), np.empty((len(actions), 3))
        orders[:, 0], orders[:, 1], orders[:, 2] = controls["acceleration"], controls["steering"], given
        return orders


def make_actuator(road: Road) -> Actuator:
    return MetaActions(road) if road.survey.commands else Controls(road)
