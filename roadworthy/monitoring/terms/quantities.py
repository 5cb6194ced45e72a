"""The quantities of the agent's own motion, and those between it and its neighbours."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Flags, Floats, Ints
from roadworthy.core.constraint import ROUNDING
from roadworthy.core.jit import kernel
from roadworthy.core.trace import Lane, Neighbour, Own, Side, Trace
from roadworthy.core.units import Dimension
from roadworthy.monitoring.signals import NEVER, Signals, previous
from roadworthy.monitoring.vocabulary import Needs, Quantity

TARGET_MOVED = "the target lane moved"  # a clock
NOTICED_OFFSET = 1.0  # m from the lane's centre, at which drivers in the next lane start to reckon with a vehicle


class Pair(NamedTuple):
    """The agent and one neighbour, as the one in front and the one behind. Each array is [episode, tick]."""

    gap: Floats
    front_speed: Floats
    rear_speed: Floats
    present: Flags
    side: Side

    @property
    def closing_speed(self) -> Floats:
        return np.where(self.present, self.rear_speed - self.front_speed, 0.0)


def pair(signals: Signals, lane: Lane = Lane.OWN, side: Side = Side.AHEAD) -> Pair:
    other = Neighbour(signals.trace, lane, side)
    speeds = (other.speed, signals.trace[Own.LANE_SPEED])
    front, rear = speeds if side is Side.AHEAD else speeds[::-1]
    return Pair(np.maximum(other.gap, 0.0), front, rear, np.isfinite(other.gap), side)


def is_present(signals: Signals, lane: Lane = Lane.OWN, side: Side = Side.AHEAD) -> Flags:
    return np.isfinite(Neighbour(signals.trace, lane, side).gap)


def has_company(signals: Signals) -> Flags:
    """Whether there was anything to collide with."""
    return signals.trace.accompanied[:, None].repeat(signals.trace.speed.shape[1], axis=1)


def at_collision(signals: Signals) -> Flags:
    trace = signals.trace
    flags = np.zeros(trace.speed.shape, np.bool_)
    flags[trace.collided, trace.last_tick[trace.collided]] = True
    return flags


def for_each_neighbour(
    name: str,
    dimension: Dimension,
    meaning: str,
    formula: Callable[[Signals, Pair], Floats],
    lowest: float,
    *,
    zero_at_contact: bool = False,
    signed_speed: bool = False,
) -> Iterator[Quantity]:
    """One quantity for each lane and side."""
    for lane in (Lane.OWN, Lane.LEFT, Lane.RIGHT, Lane.TARGET):
        for side in Side:
            yield Quantity(
                f"{name} {place_name(lane, side)}",
                dimension,
                meaning if (lane, side) == (Lane.OWN, Side.AHEAD) else "",
                partial(_of_pair, formula=formula, lane=lane, side=side),
                lowest,
                Needs.LANES | Needs.SIDE_LANES if lane in (Lane.LEFT, Lane.RIGHT) else Needs.LANES,
                neighbour=(lane, side),
                valid=partial(is_present, lane=lane, side=side),
                zero_at_contact=zero_at_contact and lane is Lane.OWN,
                signed_speed=signed_speed,
            )


def place_name(lane: Lane, side: Side) -> str:
    return side.name.lower() if lane is Lane.OWN else f"{side.name.lower()} in the {lane.name.lower()} lane"


def _of_pair(signals: Signals, formula: Callable[[Signals, Pair], Floats], lane: Lane, side: Side) -> Floats:
    return formula(signals, pair(signals, lane, side))


def _time_to_cover(gap: Floats, speed: Floats) -> Floats:
    return np.where(speed > 0, gap / speed, np.inf)


def _headway(signals: Signals, pair: Pair) -> Floats:
    return _time_to_cover(pair.gap, signals.trace.speed if pair.side is Side.AHEAD else pair.rear_speed)


def _relative_speed(_: Signals, pair: Pair) -> Floats:
    return 0.0 - pair.closing_speed if pair.side is Side.AHEAD else pair.closing_speed


def _rate(signals: Signals, values: Floats) -> Floats:
    rate: Floats = (values - previous(values)) / signals.trace.tick_seconds
    return rate


def _speed_of_other(_: Signals, pair: Pair) -> Floats:
    return np.where(pair.present, pair.front_speed if pair.side is Side.AHEAD else pair.rear_speed, np.inf)


def _acceleration(signals: Signals) -> Floats:
    speed = signals.trace.speed
    return np.where(speed + previous(speed) < 0, -_rate(signals, speed), _rate(signals, speed))


def hardest_braking(trace: Trace) -> float:
    """m/s², in any episode, short of a collision."""
    return float(_most_slowing(trace.speed, trace.last_tick - trace.collided)) / trace.tick_seconds


@kernel
def _most_slowing(speed: Floats, last_tick: Ints) -> float:
    most = 0.0
    for episode in range(len(speed)):
        for tick in range(last_tick[episode]):
            most = max(most, abs(speed[episode, np.uint64(tick)]) - abs(speed[episode, np.uint64(tick + 1)]))
    return most


def _sideways(signals: Signals) -> Floats:
    """The acceleration to the right."""
    return signals.trace.speed * _rate(signals, signals.trace[Own.HEADING])


def _impact_speed(signals: Signals) -> Floats:
    return np.where(at_collision(signals), signals.trace.contact[:, 1:], 0.0)


def _has_crossing_traffic(signals: Signals) -> Flags:
    return np.isfinite(signals.trace[Own.CROSSING_DISTANCE])


IMPACT_SPEED = Quantity(
    "the impact speed",
    Dimension.SPEED,
    "the size of the relative velocity just before contact, from any side; 0 without a collision",
    _impact_speed,
    lowest=0,
    valid=has_company,
    at_impact=True,
)


def _deceleration_needed(signals: Signals) -> Floats:
    ahead = pair(signals)
    return np.where(ahead.closing_speed > ROUNDING, ahead.closing_speed**2 / (2 * ahead.gap), 0.0)


def _braking_of_follower(signals: Signals) -> Floats:
    trace = signals.trace
    intruding = trace[Own.OFFSET] * np.sign(trace[Own.TARGET_LANE] - trace[Own.LANE]) >= NOTICED_OFFSET
    in_target_lane = np.where(intruding, -trace.behind(Lane.TARGET).acceleration, 0.0)
    return np.maximum(np.maximum(-trace.behind().acceleration, in_target_lane), 0.0)


def ticks_since_target_moved(signals: Signals) -> Ints:
    return signals.clocks.since(TARGET_MOVED, signals.trace[Own.TARGET_MOVE] != 0)


def _time_since_lane_change(signals: Signals) -> Floats:
    ticks = ticks_since_target_moved(signals)
    return np.where(ticks < NEVER, (ticks + 1) * signals.trace.tick_seconds, np.inf)


QUANTITIES = (
    Quantity(
        "the speed",
        Dimension.SPEED,
        "the agent's; negative in reverse, but a Then's upper limit holds either way",
        lambda s: s.trace.speed,
    ),
    Quantity(
        "the acceleration",
        Dimension.ACCELERATION,
        "the change of the speed over the last tick; negative when braking, also in reverse",
        _acceleration,
    ),
    Quantity(
        "the deceleration",
        Dimension.ACCELERATION,
        "how hard the agent brakes; 0 when it does not",
        lambda s: np.maximum(-s["the acceleration"], 0.0),
        lowest=0,
    ),
    Quantity(
        "the jerk",
        Dimension.JERK,
        "the size of the change of the acceleration over the last tick",
        lambda s: np.abs(_rate(s, _rate(s, s.trace.speed))),
        lowest=0,
    ),
    Quantity(
        "the lateral acceleration",
        Dimension.ACCELERATION,
        "the speed times the rate of turning, either way; without a stated friction, a lane change peaks at 34 m/s²",
        lambda s: np.abs(_sideways(s)),
        lowest=0,
    ),
    Quantity(
        "the lateral jerk",
        Dimension.JERK,
        "the size of the change of that over the last tick; without a stated friction, a lane change peaks at "
        "34 m/s² sideways",
        lambda s: np.abs(_rate(s, _sideways(s))),
        lowest=0,
    ),
    Quantity(
        "the lateral offset",
        Dimension.LENGTH,
        "from the centre of the lane, either way",
        lambda s: np.abs(s.trace[Own.OFFSET]),
        lowest=0,
        needs=Needs.LANES,
    ),
    Quantity(
        "the lane",
        Dimension.NUMBER,
        'the number of the agent\'s lane, 0 being the leftmost; also "the agent is in lane 0"',
        lambda s: s.trace[Own.LANE],
        lowest=0,
        needs=Needs.LANES,
    ),
    Quantity(
        "the speed limit",
        Dimension.SPEED,
        "of the agent's lane; 30 m/s on highway-v0",
        lambda s: s.trace[Own.SPEED_LIMIT],
        lowest=0,
        needs=Needs.LANES,
        valid=lambda s: np.isfinite(s.trace[Own.SPEED_LIMIT]),
    ),
    Quantity(
        "the time since the last lane change",
        Dimension.TIME,
        "since that lane change began; infinite before the first",
        _time_since_lane_change,
        lowest=0,
        needs=Needs.LANES | Needs.SIDE_LANES,
    ),
    Quantity(
        "the clearance",
        Dimension.LENGTH,
        "between the agent's body and the nearest other vehicle or obstacle, in any direction; 0 in a collision",
        lambda s: s.trace[Own.CLEARANCE],
        lowest=0,
        valid=lambda s: np.isfinite(s.trace[Own.CLEARANCE]),
        zero_at_contact=True,
    ),
    IMPACT_SPEED,
    replace(
        IMPACT_SPEED,
        name="the delta-v",
        meaning="half the impact speed: the change of velocity of each of two equal cars that do not rebound",
        measure=lambda s: s[IMPACT_SPEED.name] / 2,
    ),
    *for_each_neighbour(
        "the gap",
        Dimension.LENGTH,
        "bumper to bumper along the lane; never negative, and infinite if there is no vehicle",
        lambda _, pair: pair.gap,
        lowest=0,
        zero_at_contact=True,
    ),
    *for_each_neighbour(
        "the time headway",
        Dimension.TIME,
        "the gap over the speed of whichever is behind; infinite unless that one moves forward",
        _headway,
        lowest=0,
        zero_at_contact=True,
    ),
    *for_each_neighbour(
        "the time to collision",
        Dimension.TIME,
        "the gap over the closing speed; infinite unless closing",
        lambda _, pair: _time_to_cover(pair.gap, pair.closing_speed),
        lowest=0,
        zero_at_contact=True,
    ),
    *for_each_neighbour(
        "the closing speed",
        Dimension.SPEED,
        "how fast the gap shrinks; 0 if there is no vehicle",
        lambda _, pair: pair.closing_speed,
        lowest=-np.inf,
        signed_speed=True,
    ),
    *for_each_neighbour(
        "the relative speed",
        Dimension.SPEED,
        "the other vehicle's speed minus the agent's, along the lane; 0 if there is no vehicle",
        _relative_speed,
        lowest=-np.inf,
        signed_speed=True,
    ),
    *for_each_neighbour(
        "the speed of the vehicle",
        Dimension.SPEED,
        "along the lane; infinite if there is none",
        _speed_of_other,
        lowest=-np.inf,
    ),
    Quantity(
        "the deceleration of the vehicle ahead",
        Dimension.ACCELERATION,
        "how hard the next vehicle in the agent's lane brakes; 0 when it does not, or there is none",
        lambda s: np.maximum(-s.trace.ahead().acceleration, 0.0),
        lowest=0,
        needs=Needs.LANES,
        valid=is_present,
    ),
    Quantity(
        "the deceleration needed to avoid a crash",
        Dimension.ACCELERATION,
        "to come down to the speed of the vehicle ahead within the gap: closing speed² / (2 gap)",
        _deceleration_needed,
        lowest=0,
        needs=Needs.LANES,
        valid=is_present,
    ),
    Quantity(
        "the braking forced on the follower",
        Dimension.ACCELERATION,
        "how hard the vehicle behind brakes, in the agent's lane or in the one that it is pushing into",
        _braking_of_follower,
        lowest=0,
        needs=Needs.LANES,
        valid=lambda s: is_present(s, Lane.OWN, Side.BEHIND) | is_present(s, Lane.TARGET, Side.BEHIND),
    ),
    Quantity(
        "the distance to crossing traffic",
        Dimension.LENGTH,
        "in a straight line less a vehicle's length, to the nearest vehicle that has yet to cross or join the "
        "agent's path; infinite if there is none",
        lambda s: s.trace[Own.CROSSING_DISTANCE],
        lowest=0,
        needs=Needs.CROSSINGS,
        valid=_has_crossing_traffic,
    ),
    Quantity(
        "the time to collision with crossing traffic",
        Dimension.TIME,
        "if all hold their speed along their routes; infinite if there is none within 10 s",
        lambda s: s.trace[Own.CROSSING_TIME],
        lowest=0,
        needs=Needs.CROSSINGS,
        valid=_has_crossing_traffic,
    ),
)
