"""The memory of a number of episodes on one road, and how each is given its conditions."""

from typing import Any

import numpy as np

from roadworthy.core.arrays import Ints
from roadworthy.core.domain import Size
from roadworthy.core.surroundings import MOST_AHEAD, MOST_BEHIND_SEEN, OTHER_COLUMNS
from roadworthy.core.trace import Trace
from roadworthy.simulation.compiled.conditions import road_settings, scene_conditions
from roadworthy.simulation.compiled.coverage import rules_of, slots_needed
from roadworthy.simulation.compiled.records import blank_records, fill
from roadworthy.simulation.compiled.sensing import blank_sensors
from roadworthy.simulation.compiled.worlds import Worlds
from roadworthy.simulation.physics.faults import FAULTS, delay_ticks, fault_table
from roadworthy.simulation.physics.traffic_behind import vehicles_behind
from roadworthy.simulation.roads.initial_state import initial_state
from roadworthy.simulation.roads.road import Road


def ring_size(road: Road, delay: Size) -> int:
    """The decisions for which something must be kept while it is delayed."""
    span = road.domain.size(delay)
    return int(delay_ticks(span.high, road.tick_seconds)) // road.ticks_per_decision + 2 if span else 1


class Batch:
    """Each array has an entry for each row. An episode that starts sets all that it reads, so rows are used again."""

    def __init__(self, road: Road, worlds: Worlds, size: int) -> None:
        self._road, self._worlds, rules = road, worlds, rules_of(road)
        self.scenes = self.seen = worlds.blank_scenes(size)
        self.settings, self.faults = blank_records(rules.settings, size), np.zeros(size, FAULTS)
        self.decisions, self.lengths = np.zeros(size, np.int64), np.full(size, road.max_decisions)
        self.whole_decision = np.full(size, road.ticks_per_decision)
        self.orders = np.zeros((size, ring_size(road, Size.ACTUATOR_DELAY), 2))
        self.held = np.zeros((size, *(road.action_space.shape or ())), road.action_space.dtype)  # the last action
        self.others = np.zeros((size, MOST_BEHIND_SEEN + MOST_AHEAD if road.guarded else 0, OTHER_COLUMNS))
        self.underway: Any = None  # what has been seen and has yet to reach the agent: [row, decision in a ring, ...]
        if road.domain.distorts_sensing:
            identities = slots_needed(road) + (road.max_decisions if rules.lead_in else 0)
            self.seen, self.sensors = (
                worlds.blank_scenes(size),
                blank_sensors(self.faults, identities, road.sensing_reach),
            )

    def set_conditions(self, trace: Trace, rows: Ints) -> None:
        road, seeds = self._road, trace.seeds[rows]
        drawn = trace.space.columns(trace.parameters[rows])
        config, faults = road.config_with(drawn), fault_table(road.domain, drawn, seeds, road.tick_seconds)
        conditions = scene_conditions(road, faults) | {"world": self._worlds.place(drawn)}
        self.faults[rows] = faults
        fill(self.settings, rows, road_settings(road, config))
        fill(self.scenes, rows, conditions)
        if "duration" in drawn:
            self.lengths[rows] = [road.decisions_in(duration) for duration in drawn["duration"].tolist()]
        if road.stage:
            starts = initial_state(road.stage, drawn, len(rows), road.tick_seconds, road.survey.approaches)
            self.scenes["starts"][rows, : starts.shape[1]] = starts
        if road.domain.traffic_behind:
            self.scenes["behind"][rows] = vehicles_behind(seeds, config)
        if road.domain.distorts_sensing:
            fill(self.seen, rows, conditions | {"staged": 0})
            self.sensors.memory[rows] = self.sensors.ghosts[rows] = 0
