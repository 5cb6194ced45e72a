"""Hand-built traces, and scenarios from a few lines of text."""

from dataclasses import replace

import numpy as np

from roadworthy.core.trace import NOBODY, Command, Lane, Limits, Own, Side, blank_trace, neighbour_channel
from roadworthy.language.grammar import Grammar
from roadworthy.language.scenarios.reader import understand
from roadworthy.language.scenarios.texts import ScenarioText, StepText
from roadworthy.monitoring.signals import Signals
from roadworthy.monitoring.tallies.counting import tally_run
from roadworthy.monitoring.terms.standard import STANDARD

GRAMMAR = Grammar(STANDARD)


def scenario(text, tags=()):
    steps, clause = [], None
    for number, line in enumerate(text.replace(";", "\n").strip().splitlines(), 1):
        if line.strip().startswith("|"):
            row = number, [cell.strip() for cell in line.strip().strip("|").split("|")]
            steps[-1] = replace(steps[-1], table=[*(steps[-1].table or []), row])
            continue
        keyword, _, rest = line.strip().partition(" ")
        clause = clause if keyword == "And" else keyword.lower()
        steps.append(StepText(clause, rest, number))
    return understand(ScenarioText("test.feature", 1, "Feature", "Scenario", "", tuple(tags), tuple(steps)), GRAMMAR)


def constraint(text, tags=()):
    understood = scenario(text, tags)
    assert not understood.problems, [str(problem) for problem in understood.problems]
    return understood.constraint


def then_of(text):
    return GRAMMAR.read(text, "then")[0].then


def vehicle(gap, speed=20.0, acceleration=0.0, identity=1, offset=0.0):
    return gap, speed, acceleration, identity, offset


def scene(
    decisions=2, period=2, tick=0.5, crash=None, contact=(5, 10), commands=None, reward=0.0, arrived=False, **given
):
    """One episode: at 20 m/s in the middle of three empty lanes, unless told otherwise.

    Keywords are channels of Own (`speed=`) or neighbours (`own_ahead=vehicle(...)`), each a number or a value
    for every tick from 0.
    """
    trace = blank_trace(np.array([7]), Limits(decisions, 0, 1), period, tick, np.zeros((), np.int64))
    lane, speed = given.get("lane", 1), given.get("speed", 20)
    own = {"speed": speed, "lane_speed": speed, "lane": lane, "target_lane": lane, "target_speed": 20}
    own |= {
        "clearance": 2,
        "speed_limit": 30,
        "on_road": 1,
        "lanes": 3,
        "crossing_distance": np.inf,
        "crossing_time": np.inf,
    } | given
    for channel in Own:
        trace.values[channel, 0] = own.get(channel.name.lower(), 0)
    for moved, of in ((Own.LANE_MOVE, Own.LANE), (Own.TARGET_MOVE, Own.TARGET_LANE)):
        trace.values[moved, 0, 1:] = np.diff(trace.values[of, 0])
    for place in Lane:
        for side in Side:
            for field, values in enumerate(given.get(f"{place.name}_{side.name}".lower(), NOBODY)):
                trace.values[neighbour_channel(place, side) + field, 0] = values
    trace.last_tick[0] = crash or decisions * period
    trace.collided[0], trace.contact[0], trace.rewards[0] = bool(crash), contact, reward
    trace.accompanied[0], trace.arrived[0] = True, arrived
    names = commands or ["IDLE"] * decisions
    return replace(trace, commands=np.array([[Command[name] for name in names]]))


def tally(text, trace):
    return tally_run(trace, [constraint(text)], STANDARD).tallies[0]


def violations(text, trace):
    return tally(text, trace).counts.violations


def measure(name, trace, parameters=()):
    return Signals(trace, STANDARD, parameters)[name][0].tolist()
