"""Drivers that are bad on purpose, each with meta-actions at 1 and 5 Hz and with pedals."""

from functools import cache

import numpy as np

from roadworthy.core.trace import Command
from roadworthy.evaluation.planning.stated_road import stated_road
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD
from roadworthy.monitoring.verdict import find
from roadworthy.simulation.driving import Replay, drive
from roadworthy.simulation.engines import make_engine
from tests.scenes import scenario

SPEEDS = [0, 5, 10, 15, 20, 25, 30]
CONTROLS = {
    "1 Hz": {"action": {"type": "DiscreteMetaAction", "target_speeds": SPEEDS}, "policy_frequency": 1},
    "5 Hz": {"action": {"type": "DiscreteMetaAction", "target_speeds": SPEEDS}, "policy_frequency": 5},
    "pedals": {"action": {"type": "ContinuousAction"}, "policy_frequency": 5},
}


def _weaving(first, second, side):
    """A lane over and back in 4 s. At 25 m/s, a steering angle of 0.04 cos(πt / 2) moves it 4 m."""
    return (
        lambda t: {0: first, 2: second}.get(t % 4, Command.IDLE),
        lambda t: (0, side * 0.05 * np.cos(np.pi * (t + 0.1) / 2)),
    )


# From the time to a command, and to a pedal and a steering angle. Meta-actions keep to the lanes, and to the way.
DRIVERS = {
    "holding": (lambda t: Command.IDLE, lambda t: (0, 0)),  # it tailgates or crashes, by what is ahead
    "speeding": (lambda t: Command.FASTER, lambda t: (0.5 * (t < 2), 0)),
    "creeping": (lambda t: Command.FASTER if t == 4 else Command.IDLE, lambda t: (0.02, 0)),
    "fading": (lambda t: Command.SLOWER if t == 4 else Command.IDLE, lambda t: (-0.02, 0)),
    "crawling": (lambda t: Command.SLOWER, lambda t: (-1.0 * (t < 5), 0)),
    "weaving left": _weaving(Command.LANE_LEFT, Command.LANE_RIGHT, -1),
    "weaving right": _weaving(Command.LANE_RIGHT, Command.LANE_LEFT, 1),
    "circling": (None, lambda t: (0, 1)),
    "straying": (None, lambda t: (0, -0.03)),
    "reversing": (None, lambda t: (-1, 0)),
}


def controls_of(driver):
    return [name for name in CONTROLS if DRIVERS[driver][name == "pedals"]]


@cache
def _episodes(road, driver, pedals, count):
    period = road.ticks_per_decision * road.tick_seconds
    actions = [DRIVERS[driver][pedals](round(decision * period, 6)) for decision in range(road.max_decisions)]
    seeds = np.arange(count if road.stage is None or not road.stage.is_fixed else 1)
    actions = np.array([actions] * len(seeds), np.float32 if pedals else np.int64)
    return drive(make_engine(road), Replay(actions), seeds)


def judged(steps, driver, controls="1 Hz"):
    """The finding of each Then."""
    read = scenario(steps)
    assert not read.problems, [str(problem) for problem in read.problems]
    road_id = read.stated("road").value if read.stated("road") else "highway-v0"
    duration = {"duration": 12} if road_id == "highway-v0" else {}
    road = stated_road(read, road_id, duration | CONTROLS[controls], "").at_full_length()
    count = read.stated("episodes").value if read.stated("episodes") else 300
    counted = tally_run(_episodes(road, driver, controls == "pedals", count), [read.constraint], STANDARD)
    return find(read.constraint, counted.tallies[0], counted.totals)


def verdict(*arguments):
    return judged(*arguments)[0].verdict
