"""What the player draws of one failure, as plain data. templates/player.js reads it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.constraint import Constraint, Requirement
from roadworthy.core.trace import Neighbour
from roadworthy.monitoring.judging.decisions import find_triggers, judge
from roadworthy.monitoring.judging.windows import VIOLATED
from roadworthy.monitoring.signals import Signals, ticks_in
from roadworthy.monitoring.tallies.counterexamples import counterexample_at, quoted_quantities
from roadworthy.monitoring.tallies.failure_kinds import LEAD_IN
from roadworthy.monitoring.tallies.tally import Counterexample
from roadworthy.monitoring.vocabulary import Vocabulary
from roadworthy.reporting.animation import Strip, meta_action_in_words, other_vehicle
from roadworthy.reporting.plots import quantities_shown
from roadworthy.reporting.relevance import concerns_others
from roadworthy.simulation.film import Film, agent_place
from roadworthy.simulation.roads.road import Road

MOST_FRAMES = 200
MOST_QUANTITIES = 3
REACH = 70.0  # m from the agent, past which nothing is in view

_ESCAPE_LEAD_IN = 1.0  # s before it departs from the failure
_PER_METRE, _PER_RADIAN = 20, 100  # poses are whole numbers of these
_STRAIGHT = 0.01  # m by which a point may lie off the line between its neighbours, and be left out

Data = dict[str, Any]


@dataclass(frozen=True)
class FilmedFailure:
    film: Film
    constraint: Constraint
    then: Requirement
    example: Counterexample
    signals: Signals

    @classmethod
    def find(
        cls,
        film: Film,
        constraint: Constraint,
        vocabulary: Vocabulary,
        tick: int,
        only: tuple[Requirement, int] | None = None,
    ) -> "FilmedFailure | None":
        """The violation on that tick, if the film has one. `only` names its Then and its triggering decision."""
        signals = Signals(film.trace, vocabulary, constraint.parameters)
        for then in [only[0]] if only else constraint.thens:
            if isinstance(then, Requirement):
                outcomes, ticks, _ = judge(then, find_triggers(constraint, signals), signals)
                for decision in np.flatnonzero((outcomes[0] == VIOLATED) & (ticks[0] == tick)).tolist():
                    if not only or decision == only[1]:
                        example = counterexample_at(then, signals, quoted_quantities(then, signals), 0, decision, tick)
                        return cls(film, constraint, then, example, signals)
        return None

    @property
    def first(self) -> int:
        """The tick from which it is shown."""
        return max(ticks_in(self.example.triggered_at - LEAD_IN, self.film.trace.tick_seconds), 0)

    @property
    def other(self) -> int | None:
        """The vehicle that the agent has just hit, or else the one that the scenario is about, if any."""
        trace, quantities, tick = self.film.trace, self.signals.vocabulary.quantities, self.example.tick
        parts = self.signals.comparisons(self.then.condition)
        places = [place for part in parts if (place := quantities[part.quantity].neighbour)]
        hit = trace.collided[0] and tick == trace.last_tick[0]
        if places and not hit:
            return int(Neighbour(trace, *places[0]).identity[0, tick])
        if hit or concerns_others(self.constraint, self.then, self.signals.vocabulary):
            return other_vehicle(self.film, tick)
        return None


def action_in_words(road: Road, action: Any) -> str:
    """The one place where the player's actions are decoded, both those asked for and those applied."""
    if road.self_driving:
        return "driver model"
    if road.commands:
        return meta_action_in_words(road.commands, int(action))
    return ", ".join(f"{value:.2g}" for value in np.ravel(action))


def replay_data(failure: FilmedFailure, escape: Film | None = None, branch: float = math.inf) -> Data:
    """`branch` is the time at which the escape departs from the failure."""
    example, film, tick_seconds = failure.example, failure.film, failure.film.trace.tick_seconds
    first = max(min(failure.first, round(min(branch, example.seconds) / tick_seconds)), 0)
    films = [film, escape] if escape else [film]
    path = np.vstack([one.agent_path()[first:] for one in films])
    strips = [strip for lane in film.scenery.network.lanes_list() if len((strip := Strip(lane, path)).along) > 1]
    failed = _clip(failure, film, first)
    data: Data = {
        "seed": example.seed,
        "measured": example.measured,
        "trigger": round(example.triggered_at, 4),
        "violation": round(example.seconds, 4),
        "lanes": [
            {"edges": [_polyline(edge) for edge in strip.edges], "lines": [int(style) for style in strip.styles]}
            for strip in strips
            if _comes_into_view(strip.edges[0], path)
        ],
        "objects": [{"outline": _polyline(one.polygon()), "solid": bool(one.solid)} for one in film.scenery.objects],
        "failure": failed,
    }
    if film.looks:
        data["perceived"] = _perceived(film, first)
    if delay := int(film.faults["actuator_ticks"][0]):
        data["actuatorDelay"] = round(delay * tick_seconds, 2)
    if escape:
        clip = data["escape"] = _clip(failure, escape, max(first, ticks_in(branch - _ESCAPE_LEAD_IN, tick_seconds)))
        # Until it departs, it replays what was applied, which may not be what the agent asked for.
        for decision in range(clip["firstDecision"], round(branch / clip["period"])):
            for key in ("asked", "causes"):
                clip[key][decision - clip["firstDecision"]] = failed[key][decision - failed["firstDecision"]]
    return data


def _clip(failure: FilmedFailure, film: Film, first: int) -> Data:
    """Its frames are evenly spaced, and one of them is the tick of the violation."""
    trace, road = film.trace, film.road
    last, period = int(trace.last_tick[0]), trace.ticks_per_decision * trace.tick_seconds
    step = max(math.ceil((last - first) / MOST_FRAMES), 1)
    ticks = np.arange(first + (failure.example.tick - first) % step, last + 1, step)
    decisions = range(first // trace.ticks_per_decision, int(trace.decisions[0]))
    return {
        "start": round(float(ticks[0] * trace.tick_seconds), 6),
        "step": round(step * trace.tick_seconds, 8),
        "frames": len(ticks),
        "vehicles": _vehicles(film, ticks, failure.other),
        "quantities": _quantities(failure, film, ticks),
        "period": round(period, 8),
        "firstDecision": decisions.start,
        "asked": [action_in_words(road, trace.requested[0, decision]) for decision in decisions],
        "applied": [action_in_words(road, trace.actions[0, decision]) for decision in decisions],
        "causes": [_cause(film, decision) for decision in decisions],
    }


def _cause(film: Film, decision: int) -> str:
    """Why what was applied may not be what was asked for."""
    if film.lost[decision]:
        return "the command was lost"
    return "by the shield" if film.trace.intervened[0, decision] else ""


def _vehicles(film: Film, ticks: Ints, other: int | None) -> list[Data]:
    """Each from when it first comes into view to when it last is. The agent is the first."""
    poses: dict[int, dict[int, tuple[float, float, float]]] = {}
    in_view: dict[int, list[int]] = {film.frames[0].agent: []}
    for number, frame in enumerate(film.frames[tick] for tick in ticks):
        agent = agent_place(frame)
        near = np.hypot(frame.x - frame.x[agent], frame.y - frame.y[agent]) < REACH
        for place, identity in enumerate(frame.identity.tolist()):
            poses.setdefault(identity, {})[number] = frame.x[place], frame.y[place], frame.heading[place]
            if near[place]:
                in_view.setdefault(identity, []).append(number)
    vehicles = []
    for identity, numbers in in_view.items():
        x, y, heading = np.array([poses[identity][number] for number in range(numbers[0], numbers[-1] + 1)]).T
        role = "agent" if identity == film.frames[0].agent else "other" if identity == other else "traffic"
        track = [_changes(x * _PER_METRE), _changes(y * _PER_METRE), _changes(heading * _PER_RADIAN)]
        vehicles.append({"role": role, "from": numbers[0], "frames": len(x), "track": track})
    return vehicles


def _changes(values: Floats) -> list[int]:
    """The first value and then each difference, without the zeros at the end."""
    return list(np.trim_zeros(np.diff(np.rint(values).astype(np.int64), prepend=0), "b").tolist())


def _quantities(failure: FilmedFailure, film: Film, ticks: Ints) -> list[Data]:
    signals = Signals(film.trace, failure.signals.vocabulary, failure.constraint.parameters)
    shown = quantities_shown(failure.constraint, failure.then, failure.signals, failure.first, failure.example.tick)
    found = []
    for name, bounds in list(shown.items())[:MOST_QUANTITIES]:
        unit = bounds[0].unit if bounds else signals.vocabulary.quantities[name].dimension.si
        limits = {
            bound.other or unit.show(bound.value): np.broadcast_to(signals.bound(bound), film.trace.speed.shape)
            for bound in bounds
        }
        found.append(
            {
                "name": name,
                "unit": unit.symbol,
                "values": _rounded(signals[name][0, ticks] / unit.size),
                "limits": [{"name": k, "values": _rounded(v[0, ticks] / unit.size)} for k, v in limits.items()],
            }
        )
    return found


def _rounded(values: Floats) -> list[float | None]:
    """None where there is nothing to measure. The last value stands for all that repeat it."""
    rounded = [float(f"{value:.4g}") if math.isfinite(value) else None for value in values.round(3).tolist()]
    while len(rounded) > 1 and rounded[-1] == rounded[-2]:
        rounded.pop()
    return rounded


def _perceived(film: Film, first: int) -> list[Data]:
    """What each decision was taken on, with where the agent was when it was sensed."""
    trace, looks, found = film.trace, film.looks, []
    for tick in range(first - first % trace.ticks_per_decision, int(trace.last_tick[0]), trace.ticks_per_decision):
        poses = looks[max(arrival for arrival in looks if arrival <= tick)]
        own, others = poses[0, :2], poses[1:]
        near = others[np.hypot(*(others[:, :2] - own).T) < REACH]
        time, agent = round(tick * trace.tick_seconds, 4), own.round(2).tolist()
        found.append({"time": time, "agent": agent, "poses": near.round(2).tolist()})
    return found


def _comes_into_view(edge: Floats, path: Floats) -> bool:
    return bool(((edge > path.min(axis=0) - REACH) & (edge < path.max(axis=0) + REACH)).all(axis=1).any())


def _polyline(points: Floats | Sequence[Any]) -> list[list[float]]:
    line = np.asarray(points, np.float64)
    kept = [0]
    for place in range(1, len(line) - 1):
        (x, y), (u, v) = line[place] - line[kept[-1]], line[place + 1] - line[kept[-1]]
        if abs(x * v - y * u) > _STRAIGHT * math.hypot(u, v):
            kept.append(place)
    return list(line[[*kept, -1]].round(2).tolist())
