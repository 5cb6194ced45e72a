"""The geometry of a highway."""

import numpy as np

from roadworthy.core.jit import formula, version_of
from roadworthy.simulation.compiled import world
from roadworthy.simulation.compiled.maths import clip
from roadworthy.simulation.compiled.scene import LANE_WIDTH, SPEED_LIMIT
from roadworthy.simulation.compiled.straight.scene import Highway, HighwayScene
from roadworthy.simulation.compiled.world import LanePosition
from roadworthy.simulation.physics.clearance import LENGTH
from roadworthy.simulation.roads.initial_state import ROAD_LENGTH


@formula
def closest_lane(y: float, lanes: int) -> float:
    return clip(np.ceil(y * (1 / LANE_WIDTH) - 0.5), 0.0, lanes - 1.0) + 0.0  # the sum turns -0.0 into 0.0


@formula
def along_road(x: float) -> bool:
    return (x >= -LENGTH) & (x < ROAD_LENGTH + LENGTH)


@version_of(world.on_road, Highway)
def _on_road(scene: HighwayScene, highway: Highway, slot: int) -> bool:
    return abs(scene.y[slot] - scene.lane[slot] * LANE_WIDTH) <= LANE_WIDTH / 2 and along_road(scene.x[slot])


@version_of(world.reachable, Highway)
def _reachable(scene: HighwayScene, highway: Highway, slot: int, lane: float) -> bool:
    close = abs(scene.y[slot] - lane * LANE_WIDTH) <= 2 * LANE_WIDTH
    return bool(close and 0 <= scene.x[slot] < ROAD_LENGTH + LENGTH)


@version_of(world.distance_along, Highway)
def _distance_along(scene: HighwayScene, highway: Highway, slot: int, other: int) -> float:
    return float(scene.x[other] - scene.x[slot])


@version_of(world.speed_limit, Highway)
def _speed_limit(scene: HighwayScene, highway: Highway, slot: int) -> float:
    return SPEED_LIMIT


@version_of(world.lane_position, Highway)
def _lane_position(scene: HighwayScene, highway: Highway, slot: int) -> LanePosition:
    return LanePosition(scene.x[slot], scene.y[slot] - scene.lane[slot] * LANE_WIDTH, 0.0)


@version_of(world.lane_number, Highway)
def _lane_number(highway: Highway, lane: float) -> int:
    return int(lane)


@version_of(world.lanes_abreast, Highway)
def _lanes_abreast(highway: Highway, lane: float) -> int:
    return highway.lanes


@version_of(world.lanes_between, Highway)
def _lanes_between(highway: Highway, old: float, new: float) -> float:
    return new - old


@version_of(world.lane_count, Highway)
def _lane_count(highway: Highway) -> int:
    return highway.lanes


@version_of(world.lane_width, Highway)
def _lane_width(highway: Highway, lane: float) -> float:
    return LANE_WIDTH


@version_of(world.lane_length, Highway)
def _lane_length(highway: Highway, lane: float) -> float:
    return ROAD_LENGTH


@version_of(world.along_lane, Highway)
def _along_lane(highway: Highway, lane: float, x: float, y: float) -> float:
    return x


@version_of(world.lane_point, Highway)
def _lane_point(highway: Highway, lane: float, along: float) -> tuple[float, float]:
    return along, lane * LANE_WIDTH
