"""An agent's policy behind a shield."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from roadworthy.core.arrays import Ints
from roadworthy.core.errors import RoadworthyError
from roadworthy.core.policy import Observations, Overridden, Policy, Turn
from roadworthy.core.surroundings import Surroundings
from roadworthy.simulation.roads.catalogue import HIGHWAYS
from roadworthy.simulation.roads.road import Road


class Shield(Protocol):
    def apply(self, requested: Ints, seen: Surroundings, turn: Turn) -> Ints:
        """The applied action of each episode."""


@dataclass(frozen=True)
class ShieldedPolicy:
    agent: Policy
    shield: Shield

    @property
    def one_at_a_time(self) -> bool:
        return self.agent.one_at_a_time

    def act(self, observations: Observations, turn: Turn) -> Overridden:
        assert turn.surroundings is not None
        requested = np.asarray(self.agent.act(observations, turn), np.int64)
        return Overridden(requested, self.shield.apply(requested, turn.surroundings, turn))


def check_covered(road: Road) -> None:
    if road.self_driving:
        raise RoadworthyError(
            "The driver model takes no actions, so a shield has none to change. Leave the shield out."
        )
    if road.id not in HIGHWAYS:
        raise RoadworthyError(f"A shield covers {' and '.join(HIGHWAYS)}, not {road.id}. Leave the shield out.")
    if not road.commands:
        raise RoadworthyError(
            f"A shield covers agents with a DiscreteMetaAction, not a {road.config['action']['type']}. Leave it out."
        )
