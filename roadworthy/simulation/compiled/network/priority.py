"""Right of way: twice a second, of any two vehicles that would meet within 3 s, one is told to stop."""

import math

from roadworthy.core.arrays import Floats
from roadworthy.core.jit import formula, routine
from roadworthy.simulation.compiled.maths import sin_cos
from roadworthy.simulation.compiled.network.geometry import heading_at, point_at
from roadworthy.simulation.compiled.network.scene import FORECASTS, Network, NetworkScene
from roadworthy.simulation.compiled.scene import DIRECT, GUIDED, NO_ROUTE
from roadworthy.simulation.compiled.vehicles.direct_control import Motion, motion_of, moved
from roadworthy.simulation.physics.clearance import LENGTH, WIDTH

FREQUENCY = 2  # Hz
FORECAST_STEP = 0.25  # s
_HALF_LENGTH, _HALF_WIDTH = 1.5 * LENGTH / 2, 0.9 * WIDTH / 2  # m, of the box that a vehicle is given


@routine
def give_way(scene: NetworkScene, network: Network) -> None:
    for slot in range(scene.vehicles):
        if scene.yielding[slot]:
            scene.yielding[slot], scene.target_speed[slot] = 0, scene.speed_limit[slot]
        if scene.role[slot] == DIRECT:
            _forecast_by_steering(scene, slot)
        else:
            _forecast_by_route(scene, network, slot)
    for a in range(scene.vehicles):
        for b in range(a + 1, scene.vehicles):
            if _would_meet(scene.forecast[a], scene.forecast[b]):
                slot = _lesser(scene, network, a, b)
                if slot != scene.agent or scene.role[slot] < GUIDED:
                    scene.yielding[slot], scene.target_speed[slot] = 1, 0.0


@formula
def _forecast_by_route(scene: NetworkScene, network: Network, slot: int) -> None:
    """At its present speed. Each segment of such a road has one lane."""
    for step in range(FORECASTS):
        along, leg = scene.along[slot] + scene.speed[slot] * FORECAST_STEP * (step + 1), network.legs[scene.route[slot]]
        lane = network.lanes[scene.lane[slot] if scene.route[slot] == NO_ROUTE else leg.segment]
        while leg.following != NO_ROUTE and along > lane.length:
            along, leg = along - lane.length, network.legs[leg.following]
            lane = network.lanes[leg.segment]
        pose = scene.forecast[slot, step]
        (pose[0], pose[1]), pose[2] = point_at(lane, along), heading_at(lane, along)


@routine
def _forecast_by_steering(scene: NetworkScene, slot: int) -> None:
    x, y, heading, speed, lateral_speed, yaw_rate, _, steering, crashed, pushed = motion_of(scene, slot)
    motion = Motion(x, y, heading, speed, lateral_speed, yaw_rate, 0.0, steering, crashed, pushed)
    for step in range(FORECASTS):
        motion, pose = moved(scene, slot, motion, FORECAST_STEP), scene.forecast[slot, step]
        pose[0], pose[1], pose[2] = motion.x, motion.y, motion.heading


@formula
def _would_meet(a: Floats, b: Floats) -> bool:
    for step in range(FORECASTS):
        near = (a[step, 0] - b[step, 0]) ** 2 + (a[step, 1] - b[step, 1]) ** 2 <= LENGTH**2
        if near and (_reaches_into(a[step], b[step]) or _reaches_into(b[step], a[step])):
            return True
    return False


@routine
def _reaches_into(a: Floats, b: Floats) -> bool:
    """By a corner, the middle of a side or its centre. highway-env turns the second box the wrong way."""
    (sin, cos), (box_sin, box_cos) = sin_cos(a[2]), sin_cos(b[2])
    for ahead in (-_HALF_LENGTH, 0.0, _HALF_LENGTH):
        for aside in (-_HALF_WIDTH, 0.0, _HALF_WIDTH):
            x, y = cos * ahead - sin * aside + a[0] - b[0], sin * ahead + cos * aside + a[1] - b[1]
            if abs(box_cos * x - box_sin * y) <= _HALF_LENGTH and abs(box_sin * x + box_cos * y) <= _HALF_WIDTH:
                return True
    return False


@formula
def _lesser(scene: NetworkScene, network: Network, a: int, b: int) -> int:
    """The one on the lane of lower priority, or else the one that has the other further ahead."""
    priority, other_priority = network.lanes[scene.lane[a]].priority, network.lanes[scene.lane[b]].priority
    if priority != other_priority:
        return a if priority < other_priority else b
    dx, dy = scene.x[b] - scene.x[a], scene.y[b] - scene.y[a]
    return a if scene.cos[a] * dx + scene.sin[a] * dy > -(scene.cos[b] * dx + scene.sin[b] * dy) else b


@formula
def is_due(scene: NetworkScene) -> bool:
    return scene.steps % math.floor(1 / scene.tick_seconds / FREQUENCY) == 0
