"""The shield that Roadworthy ships: the least change to an action after which a safe stop remains."""

from collections.abc import Sequence

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import Constraint
from roadworthy.core.policy import Turn
from roadworthy.core.surroundings import Surroundings
from roadworthy.monitoring.terms.shield import SHIELD_PARAMETERS
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.shield.choosing import alternatives, dangers, hand_back
from roadworthy.shield.enforcing import CONDUCT, DISTANCE, Enforcer
from roadworthy.shield.look_ahead import Assumptions, Vehicle
from roadworthy.shield.tracking import Tracker
from roadworthy.simulation.roads.road import Road

_MILDEST = 5  # alternatives, which settle most violations without a look at the rest


def assumptions(stated: Sequence[tuple[str, float]] = ()) -> Assumptions:
    """The defaults, but for the parameters that are stated."""
    return Assumptions(*(float(dict(stated).get(one.name, one.default)) for one in SHIELD_PARAMETERS))


class Guard:
    def __init__(
        self, road: Road, assumed: Assumptions, enforced: Sequence[Constraint] = (), vocabulary: Vocabulary = STANDARD
    ) -> None:
        self._assumed, self._commands = assumed, np.array(road.commands, np.int64)
        self._vehicle = Vehicle(road.target_speeds, road.tick_seconds, road.ticks_per_decision)
        self._alternatives = alternatives(road.commands)
        self._enforcer = Enforcer(enforced, vocabulary, self._commands, self._vehicle)
        self._tracker = Tracker(road.ticks_per_decision * road.tick_seconds)
        self._limited = np.zeros(0, np.bool_)  # by row: the last decision had a limit on the acceleration

    def apply(self, requested: Ints, seen: Surroundings, turn: Turn) -> Ints:
        if (lacking := turn.rows[-1] + 1 - len(self._limited)) > 0:
            self._limited = np.pad(self._limited, (0, lacking))
        if turn.decision == 0:
            self._limited[turn.rows] = False
        seen, options = self._tracker.completed(seen, turn), self._alternatives[requested]
        hand_back(seen.own, options, self._limited[turn.rows], self._commands, self._vehicle)
        applied: Ints = options[np.arange(len(options)), self._dangers(seen, options, lazily=True).argmin(axis=1)]
        if self._enforcer.rules:
            self._enforce(applied, options, requested, seen, turn)
        self._limited[turn.rows] = applied >= len(self._commands)
        return applied

    def _dangers(self, seen: Surroundings, options: Ints, *, lazily: bool) -> Floats:
        return dangers(seen.own, seen.others, options, self._commands, self._assumed, self._vehicle, lazily)

    def _enforce(self, applied: Ints, options: Ints, requested: Ints, seen: Surroundings, turn: Turn) -> None:
        """Choose again where `applied` would violate. A ban or a speed limit yields to nothing."""
        self._enforcer.observe(turn, seen, self._limited[turn.rows])
        first = self._enforcer.violations(seen, turn.rows, turn.decision, requested, applied[:, None].copy())
        failing = np.flatnonzero(first.ticks.any(axis=(0, 2)))
        for ranks in (_MILDEST, options.shape[1]):
            if not len(failing):
                break
            near, tried = Surroundings(seen.own[failing], seen.others[failing]), options[failing, :ranks].copy()
            ticks, excess = self._enforcer.violations(
                near, turn.rows[failing], turn.decision, requested[failing], tried
            )
            danger = self._dangers(near, tried, lazily=False)
            last_to_first = (excess[DISTANCE], ticks[DISTANCE], danger, excess[CONDUCT], ticks[CONDUCT])
            best = np.arange(len(failing)), np.lexsort(last_to_first)[:, 0]
            applied[failing] = tried[best]
            failing = failing[(danger + ticks.sum(axis=0))[best] > 0]
