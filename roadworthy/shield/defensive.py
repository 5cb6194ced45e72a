"""Paths on which a safe stop remains, but which invite another driver's mistake."""

import math

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import routine
from roadworthy.core.surroundings import HEADING, SPEED, VX, X, Y
from roadworthy.shield.look_ahead import SIDE_MARGIN, STANDING, Assumptions, Vehicle
from roadworthy.simulation.compiled.scene import LANE_WIDTH
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH


@routine
def passing_excess(path: Floats, others: Floats, assumed: Assumptions, vehicle: Vehicle) -> float:
    """m/s over the passing speed. A driver who is passed faster may pull out into the agent's tail."""
    worst = 0.0
    fastest = max(path[0, SPEED], path[min(vehicle.ticks_per_decision, len(path) - 1), SPEED])
    for index in range(len(others)):
        other = others[index]
        if other[X] > path[-1, X] + LENGTH:
            break
        if other[VX] <= STANDING or fastest - other[VX] <= assumed.passing_speed:
            continue
        for tick in range(1, len(path)):
            level = abs(other[X] + other[VX] * tick * vehicle.tick_seconds - path[tick, X]) < LENGTH
            if level and abs(other[Y] - path[tick, Y]) < 1.5 * LANE_WIDTH:
                worst = max(worst, path[tick, SPEED] - other[VX] - assumed.passing_speed)
    return worst


@routine
def straddling(path: Floats, others: Floats) -> float:
    """m by which the stop juts out of its lane with traffic coming, which brakes only for those in its own."""
    offset = abs(path[-1, Y] - round(path[-1, Y] / LANE_WIDTH) * LANE_WIDTH)
    jutting = offset + LENGTH / 2 * abs(math.sin(path[-1, HEADING])) - (LANE_WIDTH - WIDTH) / 2 - SIDE_MARGIN
    for index in range(len(others) if jutting > 0 else 0):
        if others[index, X] < path[0, X] + LENGTH and others[index, VX] > STANDING:
            return float(jutting)
    return 0.0


@routine
def is_run_down(path: Floats, others: Floats, assumed: Assumptions) -> bool:
    """Whether the path stays before a follower that is already too close and fast to brake as assumed."""
    for index in range(len(others)):
        other = others[index]
        if other[X] >= path[0, X]:
            break
        closing = other[VX] - path[0, SPEED]
        if closing > 0 and abs(other[Y] - path[-1, Y]) < WIDTH:
            needed = closing * assumed.follower_response + closing**2 / (2 * assumed.follower_braking)
            if path[0, X] - other[X] < LENGTH + assumed.margin + needed:
                return True
    return False
