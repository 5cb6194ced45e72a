"""Whether a safe stop remains after an action, if the other drivers do the worst that is assumed of them."""

import math
from typing import NamedTuple

import numpy as np

from roadworthy.core.arrays import Floats, Ints
from roadworthy.core.jit import formula, kernel, routine, shared
from roadworthy.core.surroundings import HEADING, LANES, SPEED, TARGET_LANE, TARGET_SPEED, VX, VY, X, Y, held_to
from roadworthy.core.trace import Command
from roadworthy.simulation.compiled.maths import clip, sin_cos
from roadworthy.simulation.compiled.scene import LANE_WIDTH
from roadworthy.simulation.compiled.vehicles.bicycle import slip_sine
from roadworthy.simulation.compiled.vehicles.control import SPEED_GAIN, target_speed_near
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH

MOST_SECONDS = 8.0  # of a prediction, which otherwise ends at the stop
MOVING_OVER = 0.4  # m/s sideways, from which a vehicle counts as being in the next lane too
SWERVING = 1.5  # m/s sideways, from which it is likely to get there, and is not just settling in its own
STANDING = 1.0  # m/s, below which a vehicle starts no lane change
NOTICING = 0.5  # s until a lane change shows
SIDE_MARGIN = 0.4  # m
PATH_COLUMNS = 4  # X, Y, HEADING and SPEED

_held_to = formula(held_to)


class Assumptions(NamedTuple):
    own_braking: float  # m/s², with which the agent would stop
    leader_braking: float  # m/s², at any moment
    follower_braking: float  # m/s², of one whose lane the agent enters
    follower_response: float  # s before that
    margin: float  # m to keep to any vehicle
    reaction_delay: float = 0.0  # s, of the sensors and the actuators together
    passing_speed: float = math.inf  # m/s faster than a moving vehicle in the next lane


class Vehicle(NamedTuple):
    """How the agent's vehicle is driven."""

    target_speeds: Floats
    tick_seconds: float
    ticks_per_decision: int


@routine
def targets_after(own: Floats, command: int, vehicle: Vehicle) -> tuple[float, float]:
    """The target lane and speed."""
    if command in (Command.FASTER.value, Command.SLOWER.value):
        steps = 1 if command == Command.FASTER.value else -1
        return own[TARGET_LANE], target_speed_near(own[SPEED], vehicle.target_speeds, steps)
    side = int(command == Command.LANE_RIGHT.value) - int(command == Command.LANE_LEFT.value)
    return clip(own[TARGET_LANE] + side, 0.0, own[LANES] - 1), own[TARGET_SPEED]


@shared
def blank_path(vehicle: Vehicle) -> Floats:
    return np.empty((int(MOST_SECONDS / vehicle.tick_seconds) + vehicle.ticks_per_decision, PATH_COLUMNS))


@routine
def predict(own: Floats, command: int, limit: float, braking: float, vehicle: Vehicle, path: Floats) -> int:
    """Fill `path` [tick, column] with one decision and then a stop, and return its number of ticks."""
    lane, target_speed = targets_after(own, command, vehicle)
    x, y, heading, speed, dt = own[X], own[Y], own[HEADING], own[SPEED], vehicle.tick_seconds
    for tick in range(len(path)):
        path[tick, X], path[tick, Y], path[tick, HEADING], path[tick, SPEED] = x, y, heading, speed
        stopping = tick >= vehicle.ticks_per_decision
        if stopping and speed <= 1e-9:
            return tick + 1
        offset = y - lane * LANE_WIDTH
        if abs(offset) + abs(heading) > 0.05:
            slip, (sin, cos) = slip_sine(offset, heading, speed), sin_cos(heading)
            straight = math.sqrt(1 - slip * slip)
            x, y = x + speed * (cos * straight - sin * slip) * dt, y + speed * (sin * straight + cos * slip) * dt
            heading += speed * slip * (2 / LENGTH) * dt
        else:
            x += speed * dt
        wanted = 0.0 if stopping else SPEED_GAIN * (target_speed - speed)
        speed += _held_to(wanted, -braking if stopping else limit, speed, dt) * dt
    return len(path)


@routine
def risk(path: Floats, others: Floats, assumed: Assumptions, vehicle: Vehicle) -> float:
    """0 if the path is safe, and else the metres by which it is not."""
    return max(shortfall(path, others, assumed, vehicle, False), _contested(path, others, assumed, vehicle))


@routine
def _contested(path: Floats, others: Floats, assumed: Assumptions, vehicle: Vehicle) -> float:
    """A vehicle on either side of the new lane may move into it at the same time, though not brake as well."""
    shift, worst = path[-1, Y] - path[0, Y], 0.0
    if abs(shift) < 0.75 * LANE_WIDTH:
        return 0.0
    tick = min(vehicle.ticks_per_decision, len(path) - 1)
    for index in range(len(others)):
        other = others[index]
        beside = abs(abs(other[Y] - path[-1, Y]) - LANE_WIDTH) < LANE_WIDTH / 2
        if beside and other[VX] > STANDING and other[X] > path[0, X] - LENGTH:
            closing = max(path[tick, SPEED] - other[VX], 0.0)
            ahead = other[X] + other[VX] * tick * vehicle.tick_seconds - path[tick, X]
            needed = closing * NOTICING + closing**2 / (2 * assumed.own_braking)
            worst = max(worst, LENGTH + assumed.margin + needed - ahead)
    return min(worst, assumed.margin + SIDE_MARGIN)  # it is unlikely, so any real conflict outweighs it


@routine
def shortfall(path: Floats, others: Floats, assumed: Assumptions, vehicle: Vehicle, likely: bool) -> float:
    """Against the vehicles in line with the path.

    `likely` goes by what they will probably do: one that follows already counts, and one that is merely close does not.
    """
    reach = path[-1, X] + LENGTH + assumed.margin + path[0, SPEED] * assumed.reaction_delay
    leftmost, rightmost, worst = min(path[0, Y], path[-1, Y]), max(path[0, Y], path[-1, Y]), 0.0
    for index in range(len(others)):
        other = others[index]
        if other[X] == math.inf:
            break
        left, right = _lateral_extent(other, SWERVING if likely else MOVING_OVER)
        in_line = left - rightmost < LANE_WIDTH - SIDE_MARGIN and leftmost - right < LANE_WIDTH - SIDE_MARGIN
        if in_line and other[X] < reach:
            worst = max(worst, _shortfall_to(path, other, left, right, assumed, vehicle, likely))
    return worst


@formula
def _lateral_extent(other: Floats, moving_over: float) -> tuple[float, float]:
    """Of its centre, up to that of the lane into which it is moving."""
    if abs(other[VY]) < moving_over:
        return other[Y], other[Y]
    if other[VY] > 0:
        return other[Y], max(other[Y], math.ceil(other[Y] / LANE_WIDTH - 0.02) * LANE_WIDTH)
    return min(other[Y], math.floor(other[Y] / LANE_WIDTH + 0.02) * LANE_WIDTH), other[Y]


@formula
def _shortfall_to(
    path: Floats, other: Floats, left: float, right: float, assumed: Assumptions, vehicle: Vehicle, likely: bool
) -> float:
    """A vehicle leads or follows as it lies on the first tick on which the two are in line."""
    worst, leads, speed = 0.0, False, max(other[VX], 0.0)
    until_stopped = speed / assumed.leader_braking
    for tick in range(len(path)):
        reach = WIDTH + (0.0 if likely else SIDE_MARGIN) + LENGTH / 2 * abs(path[tick, HEADING])
        if not left - reach < path[tick, Y] < right + reach:
            continue
        seconds = tick * vehicle.tick_seconds
        behind = path[tick, X] - other[X] - speed * seconds
        if not leads and behind > 0:
            if tick == 0 and not likely and abs(other[Y] - path[0, Y]) < WIDTH:
                return 0.0  # it follows already, and keeping clear is its own task
            closing = max(speed - path[min(vehicle.ticks_per_decision, len(path) - 1), SPEED], 0.0)
            needed = closing * assumed.follower_response + closing**2 / (2 * assumed.follower_braking)
            return max(LENGTH + assumed.margin + needed + speed * assumed.reaction_delay - behind, 0.0)
        leads, braked = True, min(seconds, until_stopped)
        ahead = other[X] + speed * braked - assumed.leader_braking * braked**2 / 2 - path[tick, X]
        worst = max(worst, LENGTH + assumed.margin + path[0, SPEED] * assumed.reaction_delay - ahead)
    return worst


@kernel
def risks(own: Floats, others: Floats, commands: Ints, assumed: Assumptions, vehicle: Vehicle) -> Floats:
    """[episode, command], with no limit on the acceleration."""
    found = np.empty((len(own), len(commands)))
    path = blank_path(vehicle)
    for row in range(len(own)):
        for place, command in enumerate(commands):
            ticks = predict(own[row], command, math.inf, assumed.own_braking, vehicle, path)
            found[row, place] = risk(path[:ticks], others[row], assumed, vehicle)
    return found
