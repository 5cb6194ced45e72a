"""The costs of feature files on one road, as `make_vec` and CostWrapper put them in their infos."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats
from roadworthy.core.constraint import Requirement
from roadworthy.core.trace import EVERYTHING, Own, Trace
from roadworthy.evaluation.planning.applicability import Dimensions, check_times, meaningless_phrase
from roadworthy.language.features.project import FeatureSource, read_features
from roadworthy.monitoring.judging.costs import costs
from roadworthy.monitoring.judging.horizon import uses_own_quantity
from roadworthy.monitoring.judging.online import OnlineMonitor
from roadworthy.monitoring.vocabulary import Quantity
from roadworthy.simulation.driving import channels_read
from roadworthy.simulation.engine import Engine
from roadworthy.simulation.roads.road import Road


class StepCosts(NamedTuple):
    violations: Floats  # [episode]: those that became certain during the step
    titles: list[str]
    by_title: Floats  # [title, episode], with the costs of averages


class ScenarioCosts:
    """The scenarios are judged on this road, whatever road they name."""

    def __init__(self, road: Road, features: FeatureSource, quantities: Sequence[Quantity] = ()) -> None:
        read = read_features(features, quantities)
        self._vocabulary = read.vocabulary
        for scenario in read.scenarios:
            check_times(scenario, Dimensions.of(road))
            if problem := meaningless_phrase(scenario, road, self._vocabulary):
                raise problem
        self._constraints = [scenario.constraint for scenario in read.scenarios]
        self._monitor = OnlineMonitor(self._constraints, self._vocabulary, road.extent, road.commands)
        thens = [(scenario.text.title, then) for scenario in read.scenarios for then in scenario.constraint.thens]
        self._titles = list(dict.fromkeys(title for title, _ in thens))
        self._counts_violations = np.array([isinstance(then, Requirement) for _, then in thens], np.float64)
        self._thens_by_title = np.array([[title == one for title, _ in thens] for one in self._titles], np.float64)

    def channels(self, engine: Engine) -> tuple[int, ...]:
        """Those that the trace must have."""
        if any(uses_own_quantity(one, self._vocabulary) for one in self._constraints):
            return EVERYTHING
        read = channels_read(engine, partial(costs, constraints=self._constraints, vocabulary=self._vocabulary))
        return read or (Own.SPEED.value,)  # a trace without channels records no rewards either

    def step(self, trace: Trace, over: Flags) -> StepCosts:
        """Once after each decision."""
        by_then = self._monitor.step(trace, over)
        return StepCosts(self._counts_violations @ by_then, self._titles, self._thens_by_title @ by_then)
